"""The intervals of single estimates."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import TIE, Floats, ratio
from holdsup.cards.registry import Card
from holdsup.inference.draws import Resample
from holdsup.inference.findings import Estimate, records
from holdsup.inference.max_t import skewed_reach
from holdsup.summaries.draws import eti, sd


def card_ends(cards: Sequence[Card]) -> tuple[Floats, Floats]:
    """The least and the greatest value of each metric, infinite where it has none."""
    ends = np.array([card.range for card in cards], dtype=float)
    return np.fmax(ends[:, 0], -np.inf), np.fmin(ends[:, 1], np.inf)


def wilson(share: Floats, trials: ArrayLike, z: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's score interval for a proportion."""
    pull = ratio(np.square(z), trials)
    half = np.sqrt(pull * np.maximum(share * (1 - share), 0) + pull**2 / 4)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)


def trials_like(sample: Resample, cards: Sequence[Card], alpha: float) -> Floats:
    """How many trials have a proportion as doubtful as each value; NaN if its draws never vary."""
    from scipy.special import ndtri, stdtrit

    least, most = card_ends(cards)
    span = np.where(np.isfinite(most - least), most - least, np.nan)
    share = (sample.values - least) / span
    error = sd(sample.draws, -1, skipna=True) * sample.stretch / span
    error *= stdtrit(np.maximum(sample.site_freedom, 1), 1 - alpha / 2) / ndtri(1 - alpha / 2)
    return ratio(share * (1 - share), np.where(error > TIE, error**2, 0.0))


def central_range(draws: Floats, alpha: float) -> tuple[Floats, Floats]:
    """The equal-tailed interval of the draws that are defined."""
    low, high = eti(draws, 1 - alpha, axis=-1, skipna=True)
    return low, high


def intervals(
    sample: Resample, cards: Sequence[Card], alpha: float, level: float | None = None
) -> tuple[Floats, Floats]:
    """Each value's own interval: Wilson's, or percentiles widened for few units.

    With a smaller `level`, it is stretched to that: the draws do not reach so far into the tails.
    """
    from scipy.special import ndtri, stdtrit

    if sample.ends is not None:
        return sample.ends[0], sample.ends[1]
    values, freedom = sample.values, sample.site_freedom
    least, most = card_ends(cards)
    z, t = ndtri(1 - alpha / 2), stdtrit(np.maximum(freedom, 1), 1 - (level or alpha) / 2)
    factor = sample.stretch * t / z
    if level:
        # The trials allow for few units at alpha already.
        z = z * t / stdtrit(np.maximum(freedom, 1), 1 - alpha / 2)
    low, high = (values + (end - values) * factor for end in central_range(sample.draws, alpha))
    if np.any(skewed := np.asarray(sample.skewed)):
        # The cube root of a skewed mean is near normal (Wilson and Hilferty).
        roots, reach = np.cbrt(values), central_range(np.cbrt(sample.draws), alpha)
        cubes = [(roots + (end - roots) * factor) ** 3 for end in reach]
        low, high = np.where(skewed, cubes, [low, high])
    low, high = np.where(freedom < 1, least, low), np.where(freedom < 1, most, high)
    bounded = np.isfinite(most - least)
    start, span = np.where(bounded, least, 0.0), np.where(bounded, most - least, 1.0)
    score_low, score_high = wilson((values - start) / span, sample.trials, z)
    counted = ~np.isnan(score_low)
    low = np.where(counted, start + span * score_low, low) - np.asarray(sample.bias)
    high = np.where(counted, start + span * score_high, high)
    ends = np.minimum(np.maximum(low, least), values), np.maximum(np.minimum(high, most), values)
    low, high = (np.where(np.isfinite(end), end, np.nan) for end in ends)
    return low, high


def t_quantile(freedom: Floats, level: float) -> Floats:
    """For many degrees of freedom, of which few differ."""
    from scipy.special import stdtrit

    distinct, which = np.unique(freedom, return_inverse=True)
    return stdtrit(distinct, level)[which]


def t_interval(value: Floats, error: Floats, freedom: Floats, alpha: float) -> Floats:
    """The value and the ends of Student's interval, on a new first axis."""
    from scipy.special import stdtrit

    reach = stdtrit(freedom, 1 - alpha / 2) * error
    return np.array([value, value - reach, value + reach])


def implied_error(width: Floats, alpha: float) -> Floats:
    """The standard error that a normal interval of this width would have."""
    from scipy.special import ndtri

    return width / (2 * ndtri(1 - alpha / 2))


def with_intervals(
    value: Floats,
    error: Floats,
    freedom: Floats,
    cards: Sequence[Card],
    alpha: float,
    skew: Floats | float = 0.0,
) -> Floats:
    """The same for values `as_compared`, within their ranges, and longer on the side of any `skew`.

    Several metrics are the last axis.
    """
    _, low, high = t_interval(value, error, freedom, alpha)
    reach = ratio(high - value, error, 0.0)
    down, up = (skewed_reach(reach, side * np.asarray(skew)) - reach for side in (-1, 1))
    figures = np.array([value, low - down * error, high + up * error])
    return figures.clip(*card_ends([card.as_compared for card in cards]))


def score_interval(
    value: Floats, error: Floats, freedom: Floats, units: Floats, card: Card, alpha: float
) -> tuple[Floats, Floats]:
    """Student's interval or, for a bounded metric, Wilson's for as many trials as vary alike."""
    from scipy.special import stdtrit

    if not card.bounded:
        _, low, high = with_intervals(value, error, freedom, [card], alpha)
        return low, high
    least, most = card_ends([card])
    share, variance = (value - least) / (most - least), (error / (most - least)) ** 2
    trials = np.where(variance == 0, units, ratio(share * (1 - share), variance))
    low, high = wilson(share, trials, stdtrit(freedom, 1 - alpha / 2))
    return np.minimum(least + (most - least) * low, value), np.maximum(
        least + (most - least) * high, value
    )


def estimates_of(
    sample: Resample,
    methods: Sequence[str],
    sites: Sequence[str | None],
    cards: Sequence[Card],
    alpha: float,
) -> Callable[[], tuple[Estimate, ...]]:
    """What makes a record for each method, site and metric. It does not hold on to the draws."""
    low, high = intervals(sample, cards, alpha)
    values, (m, s, k) = sample.values, np.indices(sample.values.shape).reshape(3, -1)
    cases = sample.cases[m, s]
    reasons = np.where(np.isnan(high - low), "too few cases for an interval", np.array(None))
    undefined = np.isnan(values)
    reasons[undefined] = np.where(cases > 0, "undefined", "no cases")[undefined.ravel()]
    for at in (at for at in sample.reasons if undefined[at]):
        reasons[at] = sample.reasons[at]
    return partial(
        records,
        Estimate,
        np.array(methods, dtype=object)[m],
        np.array(sites, dtype=object)[s],
        np.array([card.id for card in cards], dtype=object)[k],
        values.ravel(),
        low.ravel(),
        high.ravel(),
        cases.astype(int),
        None
        if sample.events is None
        else sample.by_method_and_site(sample.events)[m, s].astype(int),
        np.isfinite(sample.draws).mean(axis=-1).ravel(),
        reasons.ravel(),
    )
