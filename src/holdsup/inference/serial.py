"""The noise of a mean over dates that depend on each other, or over units that do not.

Over dates, the variance is read from the slowest cosines of the series. How much of the mean's
variance they hold, and with how many degrees of freedom, follows from a working correlation.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from holdsup.arrays import TIE, Bools, Floats, ratio
from holdsup.inference.contrasts import skew_of_sum
from holdsup.inference.max_t import skewed_tail
from holdsup.inference.paired import wilcoxon

FEWEST_UNITS = 6
_FULLY_SKEWED = 2.5
"""The t beyond which skew widens the error no further."""
PLAIN_P = {"dates": 0.2, "series": 0.1}
"""A claim needs this of the plain mean. Its sign alone would be a coin's toss if one model is the
better in quiet weeks or on most series, and the other at the peak or on a few."""
_FAR_OUT = 7
"""Median absolute deviations, which is nearly five standard deviations of a normal."""
_LEAST_SCALE = 0.2
"""Of the mean scale. Otherwise an off-season, in which all models are sure, would decide."""


@dataclass(frozen=True)
class Dependence:
    """Dates that are under `horizon` apart share outcomes. A horizon of 0 is independence.

    If errors are `lasting`, a model's good and bad spells count as noise too.
    """

    horizon: int = 0
    lasting: bool = False

    @property
    def fewest(self) -> int:
        return max(2 * self.horizon + 1, 5) if self.horizon else FEWEST_UNITS

    def correlation(self, dates: int) -> Floats:
        """By lag."""
        lags = np.arange(dates)
        overlap = np.maximum(1 - lags / self.horizon, 0)
        return np.maximum(overlap, persistence(dates) ** lags) if self.lasting else overlap


def persistence(dates: int) -> float:
    """It is fixed, since an estimate from so few dates is lowest when it matters most."""
    return float(np.interp(dates, [12, 52], [0.6, 0.7]))


class Means(NamedTuple):
    """Each `value` is a mean over cases, with its standard `error` and `skew`. `units` are as many
    independent ones as would vary as much. With too few, `freedom` is 0 and the error NaN."""

    value: Floats
    error: Floats
    freedom: Floats
    skew: Floats
    units: Floats


def _correlated(series: Floats, correlation: Floats) -> Floats:
    """The product with the correlation matrix, which for years of hours would not fit in memory."""
    from scipy.linalg import matmul_toeplitz, toeplitz

    if len(correlation) <= 1000:
        return series @ toeplitz(correlation)
    return matmul_toeplitz(correlation, series.T).T


@lru_cache(maxsize=256)
def _cosines(dates: int, dependence: Dependence) -> tuple[Floats, float, float]:
    """Cosine × date, scaled so that their squares sum to one date's variance; the degrees of
    freedom of that sum; and the sum of all correlations."""
    waves = np.arange(1, min(np.clip(dates // 4, 10, 13), dates - 1) + 1)[:, None]
    cosines = np.cos(np.pi * waves * (np.arange(dates) + 0.5) / dates)
    correlation = dependence.correlation(dates)
    held = _correlated(cosines, correlation) @ cosines.T
    total = _correlated(np.ones((1, dates)), correlation).sum()
    return cosines / np.sqrt(held.trace()), held.trace() ** 2 / (held**2).sum(), total


def _reined_in(lead: Floats) -> Floats:
    """A unit on which the loser blew up would add more to the variance than to the lead."""
    middle = lower_median(lead)[..., None]
    far = middle + _FAR_OUT * lower_median(np.abs(lead - middle))[..., None]
    return np.where(middle > 0, np.minimum(lead, far), lead)


def _p_of_plain(lead: Means) -> Floats:
    from scipy.special import ndtr

    return np.where(lead.value > 0, 2 * ndtr(-ratio(lead.value, lead.error, np.inf)), 1.0)


def _with_plain(p: Floats, plain: Floats, unit: str, among_many: Bools | bool) -> Floats:
    """For a test `among_many`, what is asked of the plain mean grows with the correction."""
    return np.maximum(p, np.where(plain > PLAIN_P[unit], plain, plain / 2 * among_many))


def lower_median(values: Floats) -> Floats:
    """Along the last axis, of what is not NaN. Of two in the middle, it is the lower."""
    seen = (~np.isnan(values)).sum(axis=-1, keepdims=True)
    return np.take_along_axis(np.sort(values), (seen - 1) // 2, -1)[..., 0]


class _Dates(NamedTuple):
    """Series × date without gaps: the `evened` means, and their `weight` in the plain mean."""

    evened: Floats
    weight: Floats
    cases: Floats
    dependence: Dependence

    def noise(self, evened: Floats) -> tuple[Floats, Means]:
        """The standard error of their even mean, and their plain one."""
        dates, mean = evened.shape[-1], evened.mean(axis=-1)
        cosines, freedom, total = _cosines(dates, self.dependence)
        spread = np.linalg.norm((residuals := evened - mean[:, None]) @ cosines.T, axis=-1)
        spread[spread <= TIE * np.abs(mean)] = 0.0
        shared = _correlated(self.weight, self.dependence.correlation(dates))
        plain = Means(
            (evened * self.weight).sum(axis=-1),
            spread * np.sqrt((shared * self.weight).sum(axis=-1)),
            np.full(len(mean), freedom),
            skew_of_sum(residuals),
            np.full(len(mean), dates**2 / total),
        )
        return spread * np.sqrt(total) / dates, plain

    def p(self, surprise: Floats) -> Floats:
        """That of the evened mean, and that of the plain one. `surprise` is 2 × series."""
        side, dates = np.sign((self.evened * self.weight).sum(axis=-1)), self.evened.shape[-1]
        lead = _reined_in(side[:, None] * self.evened)
        (error, plain), mean = self.noise(lead), lead.mean(axis=-1).clip(0)
        loss = np.where(side > 0, *surprise) / self.weight.sum(axis=-1)
        t = ratio(mean, np.hypot(error, unseen := (loss > 0) * (loss + mean) / dates), 0.0)
        # A calm spell hides the rare large losses of a narrow model, and so its skew. That counts
        # most where a date has few cases, and where no allowance for overlap leaves room for it.
        caution = 2 / np.minimum(np.sqrt(self.cases / dates), min(self.dependence.horizon, 3))
        caution *= np.minimum(ratio(_FULLY_SKEWED, t, 1.0), 1)
        p = 2 * skewed_tail(t, plain.freedom, plain.skew * caution)
        # No spread at all: every date differs alike, which a sign test can weigh.
        p = np.where(
            (error == 0) & (mean > 0), np.maximum(2 * 0.5**plain.units, p * (unseen > 0)), p
        )
        return np.array([p, _p_of_plain(plain)]).clip(0, 1)


def _over_units(totals: Floats, counts: Floats) -> Means:
    cases, units = counts.sum(axis=-1), (counts > 0).sum(axis=-1) * 1.0
    value = ratio(totals.sum(axis=-1), cases)
    residuals = totals - counts * value[..., None]
    error = ratio(np.linalg.norm(residuals, axis=-1) * np.sqrt(ratio(units, units - 1)), cases)
    enough = units >= FEWEST_UNITS
    error = np.where(enough, np.where(error <= TIE * np.abs(value), 0.0, error), np.nan)
    return Means(value, error, (units - 1) * enough, skew_of_sum(residuals), units)


def floored(scale: Floats, counts: Floats) -> Floats:
    """Each date's scale, or 1 for a series in which all are 0."""
    scale = np.where(counts > 0, scale, 0.0)
    mean = ratio(scale.sum(axis=-1), (counts > 0).sum(axis=-1), 0.0)[..., None]
    return np.where(mean > 0, np.maximum(scale, _LEAST_SCALE * mean), 1.0)


def _closed_up(
    totals: Floats, counts: Floats, dependence: Dependence, scale: Floats | float
) -> Iterator[tuple[Bools, _Dates]]:
    """The series that have enough dates, by how many they have, less those without cases."""
    dated, scales = counts > 0, floored(np.broadcast_to(scale, totals.shape), counts)
    lengths = dated.sum(axis=-1)
    for length in np.unique(lengths[lengths >= dependence.fewest]).tolist():
        kept = dated & (series := lengths == length)[..., None]
        sums, cases, own = (each[kept].reshape(-1, length) for each in (totals, counts, scales))
        mass, total = cases * own, cases.sum(axis=-1)
        yield series, _Dates(sums / mass, mass / total[:, None], total, dependence)


def _over_dates(totals: Floats, counts: Floats, closed: Iterable[tuple[Bools, _Dates]]) -> Means:
    found = np.full((len(Means._fields), *totals.shape[:-1]), np.nan)
    for series, dates in closed:
        found[:, series] = dates.noise(dates.evened)[1]
    means = Means(*found)
    value = ratio(totals.sum(axis=-1), counts.sum(axis=-1))
    return means._replace(value=value, freedom=np.nan_to_num(means.freedom))


def means_over(
    totals: Floats, counts: Floats, dependence: Dependence, scale: Floats | float = 1.0
) -> Means:
    """From the sums of scores and the numbers of cases, by ... × unit.

    A date's `scale` must have been known on that date.
    """
    if not dependence.horizon:
        return _over_units(totals, counts)
    return _over_dates(totals, counts, _closed_up(totals, counts, dependence, scale))


def means_and_p(
    totals: Floats,
    counts: Floats,
    dependence: Dependence,
    scale: Floats | float = 1.0,
    surprise: Floats | float = 0.0,
    among_many: Bools | bool = False,
) -> tuple[Means, Floats]:
    """Mean differences, and the two-sided p that each is 0, with each date relative to its scale.

    `surprise` is 2 × ...: by how much a difference could fall below 0, and rise above it, on a date
    whose outcome lies beyond both forecasts. The noise allows for one such date, seen or not.
    """
    closed = list(_closed_up(totals, counts, dependence, scale))
    found = np.full((2, *totals.shape[:-1]), np.nan)
    for series, dates in closed:
        found[:, series] = dates.p(np.broadcast_to(surprise, found.shape)[:, series])
    return _over_dates(totals, counts, closed), _with_plain(found[0], found[1], "dates", among_many)


def p_over_series(leads: Floats, among_many: Bools | bool = False) -> Floats:
    """By signed ranks, as over datasets, of ... × series with NaN for a gap."""
    p, effect = wilcoxon(leads)
    lead, there = _reined_in(np.sign(effect)[..., None] * leads), ~np.isnan(leads)
    plain = _over_units(np.nan_to_num(lead), there * 1.0)
    return np.where(
        plain.freedom > 0, _with_plain(p, _p_of_plain(plain), "series", among_many), np.nan
    )
