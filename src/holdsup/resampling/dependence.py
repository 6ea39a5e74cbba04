"""How far a block bootstrap understates the error of a mean over few, dependent dates.

A circular block bootstrap's variance is a quadratic form in the series, so under a working
autocorrelation its bias and its degrees of freedom (Satterthwaite's) follow from two traces. Both
are taken in the Fourier basis, in which the form is diagonal.
"""

from functools import lru_cache

import numpy as np

from holdsup.arrays import Floats, ratio

_PERSISTENCES = np.linspace(0, 0.98, 50)


def fewest_dates(block: int) -> int:
    """Below this, the few distinct resamples have no tails, and false claims abound."""
    return max(2 * block + 1, 5)


@lru_cache(maxsize=4096)
def correction(n_dates: int, block: int, persistence: float) -> tuple[float, float]:
    """The factor that makes the bootstrap's spread unbiased, and its degrees of freedom.

    Scores k dates apart are taken to correlate at the greater of 1 − k/block, from overlapping
    horizons, and persistence^k. With too few dates there is no freedom.
    """
    if n_dates < fewest_dates(block):
        return 1.0, 0.0
    lags = np.arange(n_dates)
    power = _periodogram(np.maximum(1 - lags / block, persistence**lags))
    whole, rest = divmod(n_dates, block)
    kept = whole * _window(block, n_dates) + _window(rest, n_dates)
    parts = (kept * power)[1:] / n_dates**2
    return float(np.sqrt(power[0] / parts.sum())), max(parts.sum() ** 2 / (parts**2).sum(), 1.0)


def persistence_of(totals: Floats, counts: Floats) -> float:
    """A cautious lag-one autocorrelation of scores, from their sums by site × date.

    It is the greater of the estimate from all sites' series and that from their pooled series,
    plus a standard error. Each is the value under which von Neumann's ratio is the expected one.
    """
    residuals = totals - counts * ratio(totals.sum(-1), counts.sum(-1), 0.0)[:, np.newaxis]
    dated = counts.any(axis=0)
    if (n_dates := int(dated.sum())) < 3:
        return 0.0
    series = np.vstack([residuals, residuals.sum(axis=0)])[:, dated]
    roughness = ratio((np.diff(series) ** 2).sum(axis=-1), (series**2).sum(axis=-1))
    if np.isnan(roughness[-1]):
        return 0.0
    smoothest = min(np.nanmean(roughness[:-1]), roughness[-1])
    estimate = np.interp(-smoothest, -_expected_roughness(n_dates), _PERSISTENCES)
    cautious = estimate + np.sqrt((1 - estimate**2) / n_dates)
    return round(float(min(cautious, 1 - 2 / n_dates, _PERSISTENCES[-1])), 2)


@lru_cache(maxsize=64)
def _expected_roughness(n_dates: int) -> Floats:
    of_mean = _periodogram(_PERSISTENCES[:, np.newaxis] ** np.arange(n_dates))[:, 0]
    return 2 * (n_dates - 1) * (1 - _PERSISTENCES) / (n_dates - of_mean)


def _periodogram(autocorrelation: Floats) -> Floats:
    """The expected periodogram of a series of unit variance, as long as the last axis."""
    n = autocorrelation.shape[-1]
    return 2 * np.fft.fft(autocorrelation * (1 - np.arange(n) / n)).real - 1


def _window(length: int, n_dates: int) -> Floats:
    return np.abs(np.fft.fft(np.ones(length), n_dates)) ** 2 if length else np.zeros(n_dates)
