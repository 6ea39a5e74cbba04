"""Weighted means of scores by question, and the covariance that shared questions give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, observed_mean, ratio
from holdsup.cards import Card
from holdsup.inference.clusters import Clusters, hidden_by_mean
from holdsup.inference.covariance import Figures, of_differences
from holdsup.inference.draws import joint_freedom
from holdsup.inference.intervals import card_ends, score_interval

UNSEEN = 4.5
"""No difference is taken as steadier than if so many questions had gone one way or the other.
Five that all favour one model are then the fewest that can show a lead."""
_ENOUGH_SHARED = 6
_BOUNDED_FREEDOM = 5
_SLIGHT_SKEW = 0.03
"""Below this it is passed over, so that usual cases get the plain paired t-test."""


@dataclass(frozen=True)
class Stratum:
    """Method × question `scores`, with NaN for a question that was not asked.

    A method with none may have one of `totals`, with its standard error and number of questions.
    Questions with one number in `cluster` are not independent, in whatever stratum they are.
    `swing` is the least by which a question can change when an answer does.
    """

    scores: Floats
    totals: Floats
    errors: Floats
    sizes: Floats
    swing: float
    cluster: Ints | None = None


class Mean(NamedTuple):
    """Each method's `value`, and method × unit arrays `by_unit`, for these clusters or questions.

    They are what a unit adds to the noise, and its weight. Then come, for questions, the root of
    its term in Satterthwaite's sum; for clusters, its plain residual and its squared weights.
    `stated` belongs to totals, and `swing` to the weightiest question.
    """

    value: Floats
    cases: Floats
    swing: Floats
    stated: Floats
    by_unit: list[Floats]
    clusters: Ints | None

    def times(self, share: float) -> "Mean":
        stated = self.stated * np.array([share**2, share**3, share**2, share**4, 1])[:, None]
        by_unit = [x * share**power for x, power in zip(self.by_unit, (1, 1, 1, 2), strict=False)]
        return Mean(
            self.value * share, self.cases, self.swing * share, stated, by_unit, self.clusters
        )


def _summed(by_question: list[Floats], cluster: Ints | None) -> tuple[list[Floats], Ints | None]:
    if cluster is None or not len(cluster):
        return by_question, cluster
    order = np.argsort(cluster, kind="stable")
    units, starts = np.unique(cluster[order], return_index=True)
    return [np.add.reduceat(each[:, order], starts, axis=1) for each in by_question], units


def _stated(stratum: Stratum, card: Card) -> Floats:
    """By method: the variance and third moment of a total, its two sums for the freedom, and its
    number of questions. A share's skew is that of right and wrong answers."""
    totals, variance, third = stratum.totals, stratum.errors**2, np.zeros(1)
    size = np.nan_to_num(stratum.sizes, nan=np.inf)
    if card.range == (0, 1):
        third = variance**2 * ratio(1 - 2 * totals, totals * (1 - totals), 0.0)
    weight = 1 / np.minimum(size, 1e9)
    moments = np.broadcast_arrays(variance, third, weight, ratio(weight**2, size - 1, 0.0), size)
    return np.where(np.isnan(totals), 0.0, moments)


def fullest(asked: Bools) -> tuple[Bools, Bools]:
    """Of method × question: the methods that were asked the same as the one that was asked most,
    and the others that share enough of those questions to be compared on them."""
    most = asked[asked.sum(axis=1).argmax()]
    same, shared = (asked == most).all(axis=1), (asked & most).sum(axis=1)
    return same, ~same & (shared >= np.minimum(asked.sum(axis=1), _ENOUGH_SHARED).clip(1))


def mean_of(stratum: Stratum, card: Card, centre: Floats) -> Mean:
    """A method that was asked other questions is placed by how it stands to those that were asked
    most, on the questions that they share, so that easy ones gain it nothing.

    A lone unit shows no spread, so its distance from its method's `centre` stands in.
    """
    scores, asked = stratum.scores, ~np.isnan(stratum.scores)
    (whole, placed), ease = fullest(asked), np.zeros((1, 1))
    if placed.any():
        usual = scores[whole].mean(axis=0)
        asked[placed] &= ~np.isnan(usual)
        scores, ease = (
            np.where(asked, scores, np.nan),
            placed[:, None] * np.nan_to_num(usual - np.nanmean(usual)),
        )
    cases = asked.sum(axis=1)
    weight, value = asked * ratio(1.0, cases, 0.0)[:, None], observed_mean(scores - ease, 1)
    residual = np.where(asked, scores - ease - value[:, None], 0.0)
    influence = residual * weight + ease / max(cases.max(), 1)
    squares = [] if stratum.cluster is None else [weight**2]
    (influence, weight, *squares), clusters = _summed(
        [influence, weight, *squares], stratum.cluster
    )
    hidden = hidden_by_mean(weight, (weight**2).sum(axis=1, keepdims=True))
    if (lone := np.isnan(hidden)).any():
        apart = np.nan_to_num(value - centre)[:, None]
        influence, hidden = np.where(lone, apart * weight, influence), np.where(lone, 1, hidden)
    size = np.where(cases > 0, cases, stratum.sizes)
    root = np.sqrt(hidden)
    return Mean(
        np.where(cases > 0, value, stratum.totals).clip(*card_ends([card])),
        np.nan_to_num(size),
        # So few questions cannot vary by more than all of them.
        np.nan_to_num(stratum.swing / size * np.sqrt(np.minimum(size / UNSEEN, 1))),
        _stated(stratum, card),
        [
            influence * root,
            weight,
            *([influence, *squares] if squares else [weight * np.sqrt(root)]),
        ],
        clusters,
    )


def weighted(means: Sequence[Mean], shares: Floats) -> Mean:
    if len(means) == 1:
        return means[0]
    parts = [mean.times(share) for mean, share in zip(means, shares / shares.sum(), strict=True)]
    value, cases, swing, stated, by_unit, clusters = zip(*parts, strict=True)
    summed, units = _summed(
        [np.hstack(own) for own in zip(*by_unit, strict=True)],
        None if clusters[0] is None else np.concatenate(clusters),
    )
    return Mean(
        np.sum(value, 0), np.sum(cases, 0), np.max(swing, 0), np.sum(stated, 0), summed, units
    )


def _evened(weight: Floats, sums: Floats, squares: Floats) -> Floats:
    """All methods are evened alike, and as their differences call for, so that they stay paired."""
    asked, used = (np.asarray(weight.any(axis=axis)) for axis in (1, 0))
    if (units := int(used.sum())) < 2:
        return sums
    methods, sums = len(sums), sums[:, used]
    shared = (np.tile(each[asked][:, used].mean(axis=0), methods) for each in (weight, squares))
    clusters = Clusters(np.repeat(np.arange(methods), units), *shared)
    apart = (sums - sums[asked].mean(axis=0) * (asked.sum() > 1)) * asked[:, None]
    return clusters.evened(sums.ravel(), clusters.pull(apart.ravel())).reshape(methods, -1)


def figures_of(mean: Mean, card: Card, alpha: float) -> tuple[Figures, Floats]:
    """And the covariance."""
    (influence, weight, *rest), (own, third, squares, fourths, size) = mean.by_unit, mean.stated
    covariance, units = (
        influence @ influence.T + np.diag(own),
        np.count_nonzero(weight, axis=1) + size,
    )
    variance, mixed = of_differences(covariance), (influence * influence) @ influence.T
    alone = covariance.diagonal()
    cubes = mixed.diagonal() + third
    skew = ratio(cubes[:, None] - cubes + 3 * (mixed.T - mixed), variance**1.5, 0.0).clip(-1, 1)
    if mean.clusters is None:
        # Satterthwaite's, were the questions alike but for their weights. For equal ones, n - 1.
        fourths = fourths + np.square(np.square(rest[0])).sum(axis=1)
        freedom = ratio((squares + np.square(weight).sum(axis=1)) ** 2, fourths, np.inf)
    else:
        evened, freedom = _evened(weight, *rest), units - 1
        other = evened @ evened.T + np.diag(own)
        variance, alone = (
            np.maximum(variance, of_differences(other)),
            np.maximum(alone, other.diagonal()),
        )
    least = UNSEEN * np.maximum(mean.swing[:, None], mean.swing) ** 2
    # The skew is of the variance that was seen.
    skew *= ratio(variance, np.maximum(variance, least), 0.0) ** 1.5
    skew[np.abs(skew) < _SLIGHT_SKEW] = 0
    error, freedom = np.sqrt(np.where(units > 1, alone, np.nan)), np.maximum(freedom, 1)
    figures = Figures(
        mean.value,
        *score_interval(mean.value, error, freedom, units, card, alpha),
        mean.cases.astype(int),
        units,
        np.maximum(variance, least),
        np.minimum(freedom[:, None], freedom),
        skew,
        np.broadcast_to(0.0, variance.shape),
    )
    return figures, covariance


def with_joint_freedom(
    headline: Figures, by_site: Sequence[Figures], weights: Floats, bounded: bool
) -> Figures:
    """If one site has most of a pair's variance, the pair has no more freedom than that site.

    But a site of very few questions that are right or wrong is `bounded`: it was given about as
    much variance as it can have.
    """
    variances = np.stack([site.variance for site in by_site], axis=1) * weights[:, None] ** 2
    freedom = joint_freedom(variances, np.stack([site.freedom for site in by_site], axis=1), True)
    least = _BOUNDED_FREEDOM if bounded else 1
    return headline._replace(freedom=np.fmin(headline.freedom, freedom).clip(least))


def with_pooled_floor(by_site: Sequence[Figures]) -> list[Figures]:
    """Among graded scores, a task that happens to hold no outright failure shows neither the
    variance nor the skew. So its questions are taken to vary at least as those of all tasks do."""
    units = np.array([np.minimum(site.units[:, None], site.units) for site in by_site])
    units = np.where(np.isfinite(units), units, 0)
    pooled = observed_mean(np.array([site.variance for site in by_site]) * units, 0, units)
    floors = np.nan_to_num(ratio(pooled, units))
    return [
        site._replace(variance=np.maximum(site.variance, floor))
        for site, floor in zip(by_site, floors, strict=True)
    ]
