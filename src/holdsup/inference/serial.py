"""The noise of a mean over dates that depend on each other, or over units that do not.

Over dates, the variance is read from the slowest cosines of the series. How much of the mean's
variance they hold, and with how many degrees of freedom, follows from a working correlation.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from holdsup.arrays import TIE, Floats, ratio
from holdsup.inference.max_t import skewed_tail

FEWEST_UNITS = 6
_FULLY_SKEWED = 2.5
"""The t beyond which skew widens the error no further."""
_LEAST_SCALE = 0.02
"""Of the mean scale. A date on which all models are sure would otherwise outweigh all others."""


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
    """Each `value` is a mean over cases, with its standard `error`. The test is of the `evened`
    mean, in which all dates count alike whatever their scale. `units` are as many independent ones
    as would vary as much. `freedom` is 0, and the errors NaN, where there are too few."""

    value: Floats
    error: Floats
    evened: Floats
    evened_error: Floats
    freedom: Floats
    skew: Floats
    units: Floats

    def p(self) -> Floats:
        """Two-sided, that the mean is 0. It is 1 if the two means point different ways."""
        side = np.sign(self.evened)
        t = ratio(np.abs(self.evened), self.evened_error)
        p = 2 * skewed_tail(t, self.freedom, side * self.skew)
        # No spread at all: every unit differs alike, which a sign test can weigh.
        p = np.where(self.evened_error == 0, np.minimum(2 * 0.5**self.units, 1), p)
        return np.where(self.freedom > 0, np.where(side * self.value > 0, p, 1.0), np.nan)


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


def _skew(residuals: Floats) -> Floats:
    squares = residuals**2
    return ratio((squares * residuals).sum(axis=-1), squares.sum(axis=-1) ** 1.5, 0.0)


def _over_dates(totals: Floats, counts: Floats, scale: Floats, dependence: Dependence) -> Means:
    """Of series × date without gaps."""
    dates, cases = totals.shape[-1], counts.sum(axis=-1)
    cosines, freedom, total = _cosines(dates, dependence)
    mass = counts * scale
    evened = totals / mass
    mean, weight = evened.mean(axis=-1), mass / cases[:, None]
    residuals = evened - mean[:, None]
    spread = np.linalg.norm(residuals @ cosines.T, axis=-1)
    spread[spread <= TIE * np.abs(mean)] = 0.0
    level = weight.sum(axis=-1)
    of_weights = (_correlated(weight, dependence.correlation(dates)) * weight).sum(axis=-1)
    error = spread * np.sqrt(total) / dates
    # A calm spell hides the rare large losses of a narrow model, and so its skew. That counts most
    # where a date has few cases, and where no allowance for overlap leaves room for it.
    caution = 2 / np.minimum(np.sqrt(cases / dates), min(dependence.horizon, 3))
    caution *= np.minimum(ratio(_FULLY_SKEWED * error, np.abs(mean), 1.0), 1)
    return Means(
        totals.sum(axis=-1) / cases,
        spread * np.sqrt(of_weights),
        mean * level,
        error * level,
        np.full(len(mean), freedom),
        _skew(residuals) * caution,
        np.full(len(mean), dates**2 / total),
    )


def _over_units(totals: Floats, counts: Floats) -> Means:
    cases, units = counts.sum(axis=-1), (counts > 0).sum(axis=-1) * 1.0
    value = ratio(totals.sum(axis=-1), cases)
    residuals = totals - counts * value[:, None]
    error = ratio(np.linalg.norm(residuals, axis=-1) * np.sqrt(ratio(units, units - 1)), cases)
    enough = units >= FEWEST_UNITS
    error = np.where(enough, np.where(error <= TIE * np.abs(value), 0.0, error), np.nan)
    return Means(value, error, value, error, (units - 1) * enough, _skew(residuals), units)


def floored(scale: Floats, counts: Floats) -> Floats:
    """Each date's scale, or 1 for a series in which all are 0."""
    scale = np.where(counts > 0, scale, 0.0)
    mean = ratio(scale.sum(axis=-1), (counts > 0).sum(axis=-1), 0.0)[..., None]
    return np.where(mean > 0, np.maximum(scale, _LEAST_SCALE * mean), 1.0)


def means_over(
    totals: Floats, counts: Floats, dependence: Dependence, scale: Floats | float = 1.0
) -> Means:
    """From the sums of scores and the numbers of cases, by ... × unit.

    A date's `scale` must have been known on that date. Dates without cases are closed up.
    """
    shape, size = totals.shape[:-1], totals.shape[-1]
    totals, counts, scales = (
        np.broadcast_to(each, totals.shape).reshape(-1, size) for each in (totals, counts, scale)
    )
    if not dependence.horizon:
        return Means(*(each.reshape(shape) for each in _over_units(totals, counts)))
    dated, scales = counts > 0, floored(scales, counts)
    lengths, found = dated.sum(axis=-1), np.full((len(Means._fields), len(totals)), np.nan)
    found[0], found[4] = ratio(totals.sum(axis=-1), counts.sum(axis=-1)), 0.0
    for length in np.unique(lengths[lengths >= dependence.fewest]).tolist():
        rows = lengths == length
        kept = dated & rows[:, None]
        closed = (each[kept].reshape(-1, length) for each in (totals, counts, scales))
        found[:, rows] = _over_dates(next(closed), next(closed), next(closed), dependence)
    return Means(*found.reshape(len(found), *shape))
