"""Scores and a recipe give the order within each dataset and over all of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, observed_mean
from holdsup.cards import Card
from holdsup.errors import InputError, Setting, check_choice
from holdsup.mcda.aggregate import AGGREGATIONS, aggregate
from holdsup.mcda.context import SCALES, registry_context
from holdsup.mcda.normalize import NORMALIZATIONS, Scaling
from holdsup.mcda.pipeline import check_options, fill_missing, normalize_all, scalings_for
from holdsup.mcda.pooling import POOLINGS, POOLS, RAW_MEAN, interquartile_mean, mean_rank
from holdsup.mcda.weights import weigh
from holdsup.rankings import competition_ranks, dense_ranks
from holdsup.scores import MISSING, Cells, Scores, as_compared, from_target, merit, worst_values


@dataclass(frozen=True)
class Recipe:
    """Every choice on the way from Scores to a ranking.

    Args:
        weights: A scheme's name, or a weight for each metric by its name.
        aggregation, normalization, scale, missing, pool: As in `holdsup.compare`.
        dataset_weights: Weights by a dataset's exact name; the others keep 1.
        stretch: Scale even a range that is narrower than the metric's resolution to the whole of
            [0, 1], as `run` does. That is 1% of a bounded range or of an error, and a factor of 2
            for a cost.

    Example:
        >>> from holdsup.mcda import Recipe
        >>> Recipe(aggregation="topsis").pool
        'mean_rank'
    """

    weights: str | Mapping[str, float] = "equal"
    aggregation: str = "saw"
    normalization: str | None = None
    scale: str = "observed"
    missing: str = "auto"
    pool: str = "mean_rank"
    dataset_weights: Mapping[str, float] = field(default_factory=dict)
    stretch: bool = False

    def __post_init__(self) -> None:
        check_choice(Setting("aggregation"), self.aggregation, AGGREGATIONS)
        check_choice(Setting("scale"), self.scale, SCALES)
        check_choice(Setting("missing"), self.missing, MISSING)
        check_choice(Setting("pool"), self.pool, POOLS)
        if self.normalization is not None:
            check_choice(Setting("normalization"), self.normalization, NORMALIZATIONS)
        if self.missing == "available":
            check_options(self.aggregation, self.missing)


def _with_resolution(scaling: Scaling, card: Card) -> Scaling:
    low, high = card.range
    resolution = 0.0 if low is None or high is None else (high - low) / 100
    factor = 2.0 if card.is_cost else 1.01 if 0 in card.range and not card.bounded else 1.0
    return replace(scaling, resolution=resolution, factor=factor)


class Standings:
    """The ranking that a recipe gives, computed when first asked for.

    Arrays are method × dataset [× metric], as in Scores; `score` and `place` have one entry a
    method.

    Args:
        scores: What is ranked.
        recipe: How; by default as `holdsup.compare` does.

    Example:
        >>> from holdsup import Scores, mcda
        >>> scores = Scores.from_array([[0.7, 0.6], [0.9, 0.8]], ["accuracy"], methods=["a", "b"])
        >>> mcda.Standings(scores).best_first
        ('b', 'a')
    """

    def __init__(self, scores: Scores, recipe: Recipe | None = None) -> None:
        self.scores, self.recipe = scores, recipe or Recipe()
        self.methods, self.metrics = scores.methods, scores.metrics

    @classmethod
    def of(cls, given: "Scores | Standings") -> "Standings":
        return given if isinstance(given, Standings) else cls(given)

    def varied(self, **changes: Any) -> "Standings":
        """The standings under other choices, sharing the work that those leave as it is."""
        other = Standings(self.scores, replace(self.recipe, **changes))
        changed = {name for name, value in changes.items() if value != getattr(self.recipe, name)}
        for name, reads in (
            ("cells", {"missing", "dataset_weights"}),
            ("_scaled", {"normalization", "scale", "stretch"}),
            ("_within", {"weights", "aggregation"}),
        ):
            if changed & reads:
                break
            other.__dict__[name] = getattr(self, name)
        return other

    @cached_property
    def cells(self) -> Cells:
        cells = self.scores.cells(self.recipe.missing)
        cells = cells.take_datasets(self._weights_of(cells) > 0)
        if not cells.datasets:
            raise InputError(
                "No dataset has scores for two methods, so nothing can be ranked. "
                "Check that the datasets are named alike for all methods."
            )
        return cells

    def _weights_of(self, cells: Cells) -> Floats:
        return np.array([self.recipe.dataset_weights.get(name, 1.0) for name in cells.datasets])

    @cached_property
    def dataset_weights(self) -> Floats:
        return self._weights_of(self.cells)

    def _normalize(self, values: Floats) -> Floats:
        cards = self.cells.cards
        context = registry_context(cards, scale=self.recipe.scale)
        context["normalization"] = self.recipe.normalization or context["normalization"]
        polarity = [card.polarity for card in cards]
        scalings = scalings_for(len(cards), polarity, self.metrics, **context)
        if not self.recipe.stretch:
            scalings = list(map(_with_resolution, scalings, cards))
        return normalize_all(values, scalings)

    @cached_property
    def _scaled(self) -> Floats:
        # The private arrays have datasets first, since each is a batch for the array functions.
        z = self._normalize(self.cells.values.swapaxes(0, 1))
        if self.recipe.missing == "impute":
            z = fill_missing(z, "impute")
        return np.where(self.cells.failed.swapaxes(0, 1), 0.0, z)

    @property
    def normalized(self) -> Floats:
        """On [0, 1], with 0 for a failure and NaN for what is not there."""
        return self._scaled.swapaxes(0, 1)

    @cached_property
    def weights(self) -> Floats:
        """The weight of each metric on each dataset."""
        return weigh(self._scaled, self.recipe.weights, self.metrics)

    def _combined(self, weights: Floats) -> tuple[Floats, Floats]:
        """The composites and the dense ranks under (..., datasets, metrics) weights."""
        composite = aggregate(self._scaled, weights, self.recipe.aggregation)
        composite[~weights.any(axis=-1)] = np.nan
        ranks = dense_ranks(composite, scale=1.0)
        if self.cells.failed.any():
            failures = (self.cells.failed.swapaxes(0, 1) @ (weights > 0)[..., None].astype(float))[
                ..., 0
            ]
            ranks = dense_ranks(-(ranks * (len(self.metrics) + 1) + failures))
        return composite, ranks

    @cached_property
    def _within(self) -> dict[str, Floats]:
        cells = self.cells
        if len(self.metrics) > 1:
            composite, ranks = self._combined(self.weights)
            values = composite
        else:
            # One metric is ranked as it is: scaling could only lose digits.
            composite, values = (
                self._scaled[..., 0],
                merit(cells.values[..., 0].T, cells.cards[0]),
            )
            values = np.where(
                cells.ranked.T & np.isnan(values), observed_mean(values, 1)[:, None], values
            )
            ranks = dense_ranks(
                np.where(cells.failed[..., 0].T, -np.inf, values),
                scale=abs(cells.cards[0].target or 0),
            )
        crashed = (cells.failed.any(axis=2) & np.isnan(cells.values).all(axis=2)).T
        return {
            "composite": composite,
            "ranks": ranks,
            "values": np.where(crashed, -np.inf, values),
        }

    @property
    def ranks(self) -> Floats:
        """Dense ranks within each dataset, NaN where a method is absent."""
        return self._within["ranks"].T

    @property
    def observed_ranks(self) -> Floats:
        """The ranks that are evidence: NaN also where all of a method's values are imputed."""
        imputed = np.isnan(self.cells.values).all(axis=2) & ~self.cells.failed.any(axis=2)
        return np.where(imputed, np.nan, self.ranks)

    @property
    def composite(self) -> Floats:
        return self._within["composite"].T

    @property
    def values(self) -> Floats:
        """What paired tests subtract: larger is better, and a run that failed whole is -inf."""
        return self._within["values"].T

    @cached_property
    def used(self) -> Bools:
        """Of the scores' datasets, those that are ranked."""
        return np.isin(self.scores.datasets, self.cells.datasets)

    @property
    def compared(self) -> Floats:
        """The values `as_compared`. A failure is the worst value on its dataset."""
        cells = self.cells
        values = np.where(cells.failed, worst_values(cells.values, cells.cards), cells.values)
        return as_compared(values, cells.cards)[0]

    @property
    def own_values(self) -> Floats | None:
        """Those of the only metric."""
        return self.compared[..., 0] if len(self.metrics) == 1 else None

    @property
    def own_runs(self) -> Floats | None:
        """Of the only metric, method × dataset × repeat `as_compared`; None without repeats."""
        scores, cells = self.scores, self.cells
        if len(self.metrics) > 1 or scores.values.shape[3] == 1:
            return None
        runs = scores.runs(self.recipe.missing)[:, self.used]
        runs = as_compared(runs.swapaxes(2, 3), cells.cards)[0][..., 0]
        return np.where(cells.ranked[..., None], runs, np.nan)

    @property
    def pools_runs(self) -> bool:
        """Whether the headline is the interquartile mean of the runs, in the metric's units."""
        repeated = len(self.metrics) == 1 and self.scores.values.shape[3] > 1
        return self.recipe.pool == "iqm" and repeated and self.recipe.normalization is None

    def raw_means(self, dataset_weights: Floats) -> Floats:
        """Each metric's mean `as_compared`, over the datasets that all methods have.

        A failure is the worst value on its dataset.
        """
        cells, values = self.cells, self.compared
        complete = ~(np.isnan(values) & (cells.shares > 0)).any(axis=0)
        if not complete.any(axis=0).all():
            raise InputError(
                "The raw mean needs a dataset on which every method has the metric. Pool the "
                "datasets another way."
            )
        weights = complete * dataset_weights[:, None] * cells.shares
        return observed_mean(values, 1, weights)

    def scaled_means(self, dataset_weights: Floats) -> Floats:
        """The `raw_means` on [0, 1], as they are combined."""
        return self._normalize(from_target(self.raw_means(dataset_weights), self.cells.cards))

    def pooled(
        self, dataset_weights: Floats | None = None, weights: Floats | None = None
    ) -> Floats:
        """The headline figure, under other dataset weights or (..., metrics) weights if given."""
        shares = self.dataset_weights if dataset_weights is None else dataset_weights
        if self.recipe.pool == RAW_MEAN:
            if len(self.metrics) == 1:
                return self.raw_means(shares)[:, 0]
            z = self.scaled_means(shares)
            chosen = weigh(z, self.recipe.weights if weights is None else weights, self.metrics)
            return aggregate(z, chosen, self.recipe.aggregation)
        if self.pools_runs and (runs := self.own_runs) is not None:
            return interquartile_mean(runs, shares)
        within = self._within
        if weights is not None:
            chosen = weigh(self._scaled, weights[..., None, :], self.metrics)
            within = dict(zip(("composite", "ranks"), self._combined(chosen), strict=True))
        pooling = POOLINGS[self.recipe.pool]
        return pooling.pool(within[pooling.of], shares)

    @property
    def _in_own_units(self) -> bool:
        """Whether the headline is a value of the only metric."""
        return self.pools_runs or (self.recipe.pool == RAW_MEAN and len(self.metrics) == 1)

    def merit_of(self, score: Floats) -> Floats:
        """A headline figure turned so that larger is better; an undefined one is the worst."""
        if self._in_own_units:
            score = merit(score, self.cells.cards[0].as_compared)
        elif self.recipe.pool != RAW_MEAN:
            score = POOLINGS[self.recipe.pool].sign * score
        return np.where(np.isnan(score), -np.inf, score)

    @cached_property
    def provisional(self) -> Bools:
        """The methods on under half as many datasets as the best-covered one."""
        if len(self.methods) == 1 or not np.isnan(self.scores.values[..., 0]).any():
            return np.zeros(len(self.methods), dtype=bool)
        covered = self.cells.ranked.sum(axis=1)
        return 2 * covered < covered.max()

    def provisional_last(self, places: Floats) -> Ints:
        """These (..., methods) places with the provisional methods after all others."""
        if self.provisional.any():
            places = competition_ranks(-places - len(self.methods) * self.provisional)
        return places.astype(int)

    def place_of(self, score: Floats) -> Ints:
        """Competition ranks of headline figures."""
        places = competition_ranks(self.merit_of(score), scale=0.0 if self._in_own_units else 1.0)
        return self.provisional_last(places)

    @cached_property
    def score(self) -> Floats:
        return self.pooled()

    @cached_property
    def place(self) -> Ints:
        return self.place_of(self.score)

    @cached_property
    def mean_rank(self) -> Floats:
        return mean_rank(self.ranks.T, self.dataset_weights)

    @cached_property
    def order(self) -> Ints:
        """The methods' indices, best first."""
        return np.argsort(self.place, kind="stable")

    @property
    def best_first(self) -> tuple[str, ...]:
        return tuple(self.methods[index] for index in self.order)

    def firsts(self, place: Ints | None = None) -> tuple[str, ...]:
        """The methods in first place."""
        return tuple(
            self.methods[i] for i in np.flatnonzero((self.place if place is None else place) == 1)
        )
