"""Where a method stands that lacks some cases, so that skipping hard ones gains it nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from holdsup.arrays import TIE, Floats, observed_mean, ratio
from holdsup.cards import Card
from holdsup.inference.composite import Composite
from holdsup.inference.contrasts import headlines_of
from holdsup.inference.draws import JointDraws, Resample, distances, headline_of
from holdsup.inference.intervals import card_ends
from holdsup.scores import as_compared

Shared = Callable[[int, int], Floats]
"""For methods a < b, their values on the cases that both have: 2 × ... × metric."""


def _unbounded(values: Floats, cards: Sequence[Card]) -> Floats:
    """On a scale without ends: the logarithm of a loss, and the logit of a share."""
    least, most = card_ends(cards)
    with np.errstate(divide="ignore", invalid="ignore"):
        above = np.where(np.isfinite(least), np.log(values - least), 0.0)
        below = np.where(np.isfinite(most), np.log(most - values), 0.0)
    return np.where(np.isinf(least) & np.isinf(most), values, above - below)


def _bounded(values: Floats, cards: Sequence[Card]) -> Floats:
    """The inverse of `_unbounded`."""
    least, most = card_ends(cards)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.select(
            [np.isfinite(most - least), np.isfinite(least), np.isfinite(most)],
            [
                least + (most - least) / (1 + np.exp(-values)),
                least + np.exp(values),
                most - np.exp(-values),
            ],
            values,
        )


def _cases_behind(sample: Resample) -> Floats:
    """Method × site × metric: the cases on which each value was measured."""
    return np.where(np.isnan(sample.values), 0.0, sample.cases[..., None])


def _beside_the_complete(
    own: Floats, cases: Floats, shared: Shared, cards: Sequence[Card]
) -> Floats:
    """Values (method × ... × metric) in which a method with fewer `cases` stands to the most
    complete ones as it does on the cases that they share.

    That relation is the plain difference, unless the one on a scale without ends moves it less: a
    difference alone can carry a loss to 0, and a ratio alone makes much of a near-perfect score.
    """
    anchor = (cases == cases.max(axis=0)) & (cases > 0)
    total, anchors = np.where(anchor, own, 0.0), anchor.astype(float)
    for a, b in combinations(range(len(own)), 2):
        both = shared(a, b)
        for method, rival, (ours, theirs) in (a, b, both), (b, a, both[::-1]):
            with np.errstate(invalid="ignore"):
                free = _unbounded(np.stack([own[rival], ours, theirs]), cards)
                within = _bounded(free[0] + free[1] - free[2], cards) - own[rival]
            step = np.where(np.abs(within) < np.abs(ours - theirs), within, ours - theirs)
            known = anchor[rival] & ~np.isnan(step)
            total[method] += np.where(known, own[rival] + step, 0.0)
            anchors[method] += known
    moved = np.clip(ratio(total, anchors), *card_ends(cards))
    return np.where(np.abs(moved - own) > TIE * np.abs(own), moved, own)


def relative_skill(own: Floats, shared: Shared) -> Floats:
    """Method × metric: the geometric mean, over all methods, of the ratio of two mean losses on
    the cases that the pair shares.

    A pair that shares none is passed over, and so is one whose ratio would be 0 or infinite, or one
    lucky zero would decide. A method that is left with no rival has no skill, unless it is perfect.
    """
    logs = np.zeros((len(own), *own.shape))
    for a, b in combinations(range(len(own)), 2):
        ours, theirs = shared(a, b)
        logs[a, b] = np.log(
            np.where(ours == theirs, 1.0, ratio(np.where(ours, ours, np.nan), theirs))
        )
        logs[b, a] = -logs[a, b]
    met = (~np.isnan(logs)).sum(axis=1) > min(len(own) - 1, 1)
    return np.where(own == 0, 0.0, np.where(met, np.exp(observed_mean(logs, 1)), np.nan))


@dataclass(frozen=True)
class Placed:
    """What ranks: values `by_site` with their `mass` in the mean, and `headlines` by metric.

    `score` is the composite of those, and `pooled_score` that of all rows together. If `relative`,
    they rest on the methods' `skill`. `mean` is each method's own mean over the sites, and `own`
    its own headlines.
    """

    composite: Composite
    by_site: Floats
    mass: Floats
    headlines: Floats
    score: Floats
    pooled_score: Floats
    skill: Floats | None
    relative: bool
    mean: Resample
    own: Floats


def place_methods(draws: JointDraws, composite: Composite, by_skill: bool) -> Placed:
    sample, cards = draws.by_site, draws.cards
    mean = headline_of(distances(sample, cards), draws.independent_sites)
    own, cases = sample.or_pooled(mean.values[:, 0]), _cases_behind(sample)

    @cache
    def shared(a: int, b: int) -> tuple[Floats, Floats, Floats]:
        pair = draws.pair_values(a, b)
        means = headlines_of(distances(pair, cards))
        return pair.values, means, pair.pooled.values[:, 0] if pair.pooled else means

    def on_shared_cases(part: int, values: Floats, counts: Floats, of: Sequence[Card]) -> Floats:
        if draws.complete and ((counts == counts.max(axis=0)) | (counts == 0)).all():
            return values
        return _beside_the_complete(values, counts, lambda a, b: shared(a, b)[part], of)

    totals, skill, relative = (
        cases.sum(axis=1),
        None,
        by_skill and (draws.evened_out or not draws.complete),
    )
    if by_skill:
        skill = relative_skill(own, lambda a, b: shared(a, b)[1] if relative else own[[a, b]])
        # In the metrics' units, as the tests of a composite need them.
        level = np.nan_to_num(observed_mean(ratio(own, skill), 0, totals), nan=1.0)
        headlines = pooled = skill * level if relative else own
        if draws.baseline is not None:
            of_baseline = skill[draws.methods.index(draws.baseline)]
            skill = skill / np.where(of_baseline > 0, of_baseline, 1.0)
    else:
        headlines = pooled = on_shared_cases(1, own, totals, [card.as_compared for card in cards])
        if sample.pooled is not None:
            values, rows = sample.pooled.values[:, 0], _cases_behind(sample.pooled)[:, 0]
            pooled = as_compared(on_shared_cases(2, values, rows, cards), cards)[0]
    score, pooled_score = composite.scores(headlines), composite.scores(pooled)
    if relative and skill is not None and len(cards) == 1:
        score = pooled_score = skill[:, 0]
    return Placed(
        composite,
        on_shared_cases(0, sample.values, cases, cards),
        # A value that was placed by the cases that it shares stands for the whole site.
        np.where(sample.ratios, sample.site_mass, sample.site_mass.max(axis=0)),
        headlines,
        score,
        pooled_score,
        skill,
        relative,
        mean,
        own,
    )
