"""The max-t band, under which a whole family of differences holds at once."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, ratio
from holdsup.inference.contrasts import Contrast

_SLACK = 1e-9
"""A permuted statistic this near the observed one is as extreme."""


@dataclass(frozen=True)
class Band:
    """Arrays of pair × contrast. `p` is NaN where there was no test."""

    difference: Floats
    low: Floats
    high: Floats
    p: Floats
    p_adjusted: Floats
    cases: Ints
    permuted: Bools


def max_t_band(contrasts: Iterable[Contrast], n_draws: int, alpha: float) -> Band:
    """Single-step max-t. Each t is first put on the normal scale by its degrees of freedom.

    Skewed noise has a variance that moves with its mean: a sample short of large losses looks
    both better and steadier than it is. So on the side of the long tail the error is the one that
    would hold at the interval's end, as in Wilson's interval.
    """
    from scipy.special import ndtr, ndtri, stdtr, stdtrit

    largest = np.zeros(n_draws)
    rows = []
    for contrast in contrasts:
        difference, freedom = contrast.difference.ravel(), contrast.freedom.ravel()
        cases, noise = contrast.cases.ravel(), contrast.noise.reshape(-1, n_draws)
        tested = ~np.isnan(difference) & (freedom >= 1)
        error = np.where(tested, np.sqrt((noise**2).mean(axis=-1)), np.nan)
        null = np.abs(noise) * ratio(1.0, np.nan_to_num(error), 0.0)[:, None]
        np.maximum(largest, null.max(axis=0), out=largest)
        bias, permuted = contrast.bias.reshape(-1, 2), contrast.permuted.ravel()
        skew = np.where(permuted, 0.0, (np.copysign(null, noise) * null**2).mean(axis=-1))
        beyond_bias = np.maximum(np.abs(difference) - np.where(difference > 0, *bias.T), 0)
        t = ratio(beyond_bias, error)
        tail = stdtr(freedom, -t / np.sqrt(1 + t * np.maximum(-skew * np.sign(difference), 0)))
        # No spread at all: every unit differs alike, which a sign test can weigh.
        alike = np.where(beyond_bias == 0, 0.5, 0.5 ** np.minimum(freedom + 1, cases))
        z = -ndtri(np.where(error == 0, alike, tail))
        p = (1 + (null >= z[:, None] - _SLACK).sum(axis=-1)) / (1 + n_draws)
        p = np.where(tested, np.where(error == 0, np.minimum(2 * alike, 1), p), np.nan)
        rows.append((difference, error, freedom, z, p, cases, permuted, bias, skew))
    columns = map(np.array, zip(*rows, strict=True))
    difference, error, freedom, z, p, cases, permuted, bias, skew = columns
    largest.sort()
    adjusted = (1 + n_draws - np.searchsorted(largest, z - _SLACK)) / (1 + n_draws)
    # Differences without spread add nothing to the maximum, so they pay Bonferroni's price.
    floor = np.where(error == 0, np.minimum(p * (~np.isnan(p)).sum(), 1), p)
    adjusted = np.maximum(adjusted, floor)
    beyond = int(alpha * (1 + n_draws) + _SLACK)
    critical = largest[-beyond] + _SLACK if beyond else np.inf
    reach = -stdtrit(freedom, ndtr(-critical))
    flat = np.where((adjusted <= alpha) | (difference == 0), 0.0, np.nan)

    def margin(side: int) -> Floats:
        pull = np.nan_to_num(reach) * np.maximum(side * skew, 0) / 2
        errors = reach * (pull + np.hypot(1, pull))
        return bias[..., int(side > 0)] + np.where(
            error == 0, flat, np.where(error > 0, error, np.nan) * errors
        )

    return Band(
        difference, difference - margin(-1), difference + margin(1), p, adjusted, cases, permuted
    )
