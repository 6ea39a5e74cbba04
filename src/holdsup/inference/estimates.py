"""The values that rank, from whatever evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from holdsup.arrays import TIE, Floats, Ints
from holdsup.cards.registry import Card
from holdsup.errors import Note
from holdsup.inference.composite import Composite
from holdsup.inference.covariance import Covariances
from holdsup.inference.draws import JointDraws
from holdsup.inference.findings import COMPOSITE
from holdsup.inference.placement import Placed, place_methods
from holdsup.mcda.pooling import POOLINGS, RAW_MEAN
from holdsup.mcda.standings import Recipe, Standings
from holdsup.mcda.weights import weigh
from holdsup.rankings.convert import competition_ranks
from holdsup.scores import Scores, merit
from holdsup.wording import count, listing


@dataclass(frozen=True)
class Estimates:
    """`standings` hold the values and the order within each dataset.

    `score` is each method's figure, which `headline` names. Evidence that was resampled has
    `draws`, and the values as they are `placed` for ranking. Other evidence from cases has
    `covariances`. `leaderboard` has further figures by method, under their names in the ranking.
    """

    standings: Standings
    headline: str
    score: Floats
    place: Ints
    notes: tuple[Note, ...]
    draws: JointDraws | None = None
    placed: Placed | None = None
    covariances: Covariances | None = None
    leaderboard: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def from_cases(self) -> bool:
        return self.draws is not None or self.covariances is not None

    @property
    def order(self) -> Ints:
        """The methods' indices, best first."""
        return np.argsort(self.place, kind="stable")

    @property
    def best_first(self) -> tuple[str, ...]:
        return tuple(self.standings.methods[index] for index in self.order)

    @property
    def mean_rank(self) -> Floats:
        standings = self.standings
        # Among sites it only describes, so each counts once.
        return (standings.varied(dataset_weights={}) if self.from_cases else standings).mean_rank

    @property
    def own_means(self) -> Floats | None:
        """Method × metric: the headlines from cases, each method's on its own."""
        if self.covariances:
            return self.score[:, None]
        placed, draws = self.placed, self.draws
        if not (placed and draws):
            return None
        plain = draws.alone.pooled if draws.evened_out else None
        return plain.values[:, 0] if plain else placed.own

    @property
    def blend(self) -> tuple[Floats, Floats] | None:
        """If several metrics are combined after pooling: method × metric on [0, 1], and weights."""
        standings = self.standings
        if len(standings.metrics) == 1 or standings.recipe.pool != RAW_MEAN:
            return None
        if self.placed:
            combined = self.placed.composite.run(self.placed.headlines)
            return combined.normalized, combined.weights
        scaled = standings.scaled_means(standings.dataset_weights)
        return scaled, weigh(scaled, standings.recipe.weights, standings.metrics)

    @property
    def skill(self) -> Floats | None:
        """Each method's relative skill, if it was asked for and there is one metric."""
        skill = self.placed.skill if self.placed else None
        return skill[:, 0] if skill is not None and skill.shape[1] == 1 else None

    @classmethod
    def of_standings(cls, standings: Standings, notes: Sequence[Note]) -> "Estimates":
        first, *others = standings.scores.cards
        if standings.pools_runs:
            headline = f"interquartile mean {first.measure}"
        elif standings.recipe.pool != RAW_MEAN:
            headline = POOLINGS[standings.recipe.pool].label
        else:
            headline = "composite of means" if others else f"mean {first.measure}"
        notes = (*notes, *_provisional_note(standings))
        return cls(standings, headline, standings.score, standings.place, notes)

    @classmethod
    def of_draws(
        cls, draws: JointDraws, composite: Composite, by_skill: bool = False
    ) -> "Estimates":
        """`by_skill` asks for relative skill, which ranks if some method lacks cases."""
        return cls._of_placed(draws, place_methods(draws, composite, by_skill))

    @classmethod
    def of_covariances(cls, joint: Covariances, notes: Sequence[Note]) -> "Estimates":
        scores = Scores.from_array(
            joint.stacked("value"), [joint.card], methods=joint.methods, datasets=joint.sites
        )
        weights = dict(zip(joint.sites, joint.weights.tolist(), strict=True))
        standings = Standings(scores, Recipe(pool=RAW_MEAN, dataset_weights=weights))
        score, standings.provisional = (
            joint.headline.value,
            standings.provisional | joint.provisional,
        )
        place = standings.provisional_last(competition_ranks(merit(score, joint.card)))
        notes = (*notes, *_provisional_note(standings))
        return cls(standings, joint.named, score, place, notes, covariances=joint)

    def held_to(self, charged: "Estimates") -> "Estimates":
        """A method that lacks cases leads only if it does with those `charged` to it."""
        draws, own, theirs, leader = self.draws, self.placed, charged.placed, self.order[0]
        assert draws and own and theirs and charged.draws
        skipped = int((charged.draws.by_site.cases - draws.by_site.cases)[leader].sum())
        if not skipped or charged.place[leader] == 1:
            return self
        ranked = self._of_placed(draws, replace(theirs, mean=own.mean, own=own.own))
        message = (
            f"{draws.methods[leader]} has no prediction for {count(skipped, 'case')}, and would "
            "lead only without them. So the ranking counts missing predictions as errors."
        )
        notes = *ranked.notes, Note("skips_decide", message)
        return replace(ranked, notes=notes)

    @classmethod
    def _of_placed(cls, draws: JointDraws, placed: Placed) -> "Estimates":
        (first, *others), composite = draws.cards, placed.composite
        scores = Scores.from_array(
            placed.by_site, draws.cards, methods=draws.methods, datasets=draws.sites
        )
        # Where the metrics weigh the sites in different ways, rows are what they have in common.
        alike = len(set(draws.weighted_by)) == 1
        sizes = draws.by_site.cases.max(axis=0) * 1.0
        weights = np.fmax.reduce(placed.mass, axis=(0, 2)) if alike else sizes
        weights = np.where(weights > 0, weights, 1.0)
        by_name = dict(zip(draws.sites, weights.tolist(), strict=True))
        standings = Standings(
            replace(scores, shares=np.nan_to_num(placed.mass / weights[:, None])),
            replace(composite.recipe, pool=RAW_MEAN, dataset_weights=by_name),
        )
        figure = f"{'relative' if placed.relative else 'mean'} {first.measure}"
        merits = np.nan_to_num(merit(placed.score, composite.card), nan=-np.inf)
        place = standings.provisional_last(competition_ranks(merits))
        pooling = _pooled_note(draws, composite.card, placed)
        notes = (*draws.notes, *pooling, *_provisional_note(standings))
        return cls(
            standings, COMPOSITE if others else figure, placed.score, place, notes, draws, placed
        )


def _provisional_note(standings: Standings) -> Iterator[Note]:
    if thin := list(compress(standings.methods, standings.provisional)):
        message = (
            f"Listed last as provisional, with under half the results of the best-covered method: "
            f"{listing(thin, 4)}."
        )
        yield Note("provisional", message)


def _pooled_note(draws: JointDraws, card: Card, placed: Placed) -> Iterator[Note]:
    def leaders(scores: Floats) -> list[str]:
        turned = merit(scores, card)
        best = np.fmax.reduce(turned)
        return list(compress(draws.methods, turned >= best - TIE * abs(best)))

    within, together, cards = leaders(placed.score), leaders(placed.pooled_score), draws.cards
    if within and together and not set(within) & set(together):
        name = cards[0].measure if len(cards) == 1 else card.id
        targeted = any(each.target is not None for each in cards)
        flaw = "lets opposite errors cancel" if targeted else "also rewards telling the sites apart"
        yield Note(
            "pooled_leader_differs",
            f"With all rows pooled, {listing(together)} would lead on {name}, not "
            f"{listing(within)}. A pooled figure {flaw}, so the ranking "
            "uses the mean within sites.",
        )
