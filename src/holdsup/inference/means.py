"""Weighted means of scores by question, and the covariance that shared questions give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints, observed_mean, ratio
from holdsup.cards import Card
from holdsup.inference.covariance import Figures, freedom_of, hidden_by_mean, of_differences
from holdsup.inference.draws import joint_freedom
from holdsup.inference.intervals import card_ends, score_interval

UNSEEN = 4.5
"""No difference is taken as steadier than if so many questions had gone one way or the other.
Five that all favour one model are then the fewest that can show a lead."""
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
    """Each method's `value`, and what each of the `units` adds to its noise and to its weight.

    `fourth` is the root of a unit's term in `freedom_of`. The variance, third moment and degrees of
    freedom that are `stated` belong to totals. `swing` is that of the weightiest question.
    """

    value: Floats
    cases: Floats
    swing: Floats
    stated: Floats
    influence: Floats
    weight: Floats
    fourth: Floats
    units: Ints | None

    def times(self, share: float) -> "Mean":
        stated = self.stated * np.array([share**2, share**3, share**2, share**4, 1])[:, None]
        influence, weight, fourth = (x * share for x in (self.influence, self.weight, self.fourth))
        return Mean(
            self.value * share,
            self.cases,
            self.swing * share,
            stated,
            influence,
            weight,
            fourth,
            self.units,
        )


def _summed(
    by_question: Sequence[Floats], cluster: Ints | None
) -> tuple[list[Floats], Ints | None]:
    if cluster is None or not len(cluster):
        return list(by_question), cluster
    order = np.argsort(cluster, kind="stable")
    units, starts = np.unique(cluster[order], return_index=True)
    return [np.add.reduceat(each[:, order], starts, axis=1) for each in by_question], units


def _stated(stratum: Stratum, card: Card) -> Floats:
    """By method: the variance and third moment of a total, its two sums of `freedom_of`, and its
    number of questions. A share's skew is that of right and wrong answers."""
    totals, variance, third = stratum.totals, stratum.errors**2, np.zeros(1)
    size = np.nan_to_num(stratum.sizes, nan=np.inf)
    if card.range == (0, 1):
        third = variance**2 * ratio(1 - 2 * totals, totals * (1 - totals), 0.0)
    weight = 1 / np.minimum(size, 1e9)
    moments = np.broadcast_arrays(variance, third, weight, ratio(weight**2, size - 1, 0.0), size)
    return np.where(np.isnan(totals), 0.0, moments)


def mean_of(stratum: Stratum, card: Card) -> Mean:
    """A method that was asked only some questions is placed by how it stands there to those that
    were asked all, so that easy questions gain it nothing."""
    scores, asked = stratum.scores, ~np.isnan(stratum.scores)
    cases = asked.sum(axis=1)
    weight, whole = asked * ratio(1.0, cases, 0.0)[:, None], asked.all(axis=1)
    partial, ease = (cases > 0) & ~whole, np.zeros((1, 1))
    if partial.any() and whole.any():
        ease = partial[:, None] * (scores[whole].mean(axis=0) - scores[whole].mean())
    value = observed_mean(scores - ease, 1)
    residual = np.where(asked, scores - ease - value[:, None], 0.0)
    influence = residual * weight + ease / max(scores.shape[1], 1)
    (influence, weight), units = _summed((influence, weight), stratum.cluster)
    hidden = hidden_by_mean(weight, (weight**2).sum(axis=1, keepdims=True))
    if (lone := np.isnan(hidden)).any():
        # One unit shows no spread, so its distance from the other methods stands in.
        apart = np.nan_to_num(value - observed_mean(value))[:, None]
        influence, hidden = np.where(lone, apart * weight, influence), np.where(lone, 1, hidden)
    size = np.where(cases > 0, cases, stratum.sizes)
    root = np.sqrt(hidden)
    return Mean(
        np.where(cases > 0, value, stratum.totals).clip(*card_ends([card])),
        np.nan_to_num(size),
        np.nan_to_num(stratum.swing / size),
        _stated(stratum, card),
        influence * root,
        weight,
        weight * np.sqrt(root),
        units,
    )


def weighted(means: Sequence[Mean], shares: Floats) -> Mean:
    if len(means) == 1:
        return means[0]
    parts = [mean.times(share) for mean, share in zip(means, shares / shares.sum(), strict=True)]
    value, cases, swing, stated, *by_unit, units = zip(*parts, strict=True)
    clusters = None if units[0] is None else np.concatenate(units)
    (influence, weight, fourth), clusters = _summed(list(map(np.hstack, by_unit)), clusters)
    return Mean(
        np.sum(value, 0),
        np.sum(cases, 0),
        np.max(swing, 0),
        np.sum(stated, 0),
        influence,
        weight,
        fourth,
        clusters,
    )


def figures_of(mean: Mean, card: Card, alpha: float) -> tuple[Figures, Floats]:
    """And the covariance."""
    influence, (own, third, squares, fourths, size) = mean.influence, mean.stated
    covariance = influence @ influence.T + np.diag(own)
    variance, mixed = of_differences(covariance), (influence * influence) @ influence.T
    cubes = mixed.diagonal() + third
    skew = ratio(cubes[:, None] - cubes + 3 * (mixed.T - mixed), variance**1.5, 0.0).clip(-1, 1)
    least = UNSEEN * np.maximum(mean.swing[:, None], mean.swing) ** 2
    # The skew is of the variance that was seen.
    skew *= ratio(variance, np.maximum(variance, least), 0.0) ** 1.5
    skew[np.abs(skew) < _SLIGHT_SKEW] = 0
    squares = squares + np.square(mean.weight).sum(axis=1)
    freedom = freedom_of(squares, fourths + np.square(np.square(mean.fourth)).sum(axis=1))
    freedom = np.nan_to_num(freedom, nan=np.inf, posinf=np.inf)
    units = np.count_nonzero(mean.weight, axis=1) + size
    error = np.sqrt(np.where(units > 1, covariance.diagonal(), np.nan))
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


def with_joint_freedom(headline: Figures, by_site: Sequence[Figures], weights: Floats) -> Figures:
    """If one site has most of a pair's variance, the pair has no more freedom than that site."""
    if len(by_site) == 1:
        return headline
    variances = np.stack([site.variance for site in by_site], axis=1) * weights[:, None] ** 2
    freedom = joint_freedom(variances, np.stack([site.freedom for site in by_site], axis=1), True)
    return headline._replace(freedom=np.fmin(headline.freedom, freedom))
