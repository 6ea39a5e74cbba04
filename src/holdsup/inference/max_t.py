"""Max-t tests of paired differences: the pairs overall, each method's rivals, and all the rest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, ratio
from holdsup.inference.contrasts import Contrast
from holdsup.inference.multiple import clear_of_zero, holm

_SLACK = 1e-9
"""A permuted statistic this near the observed one is as extreme."""
_STEPPED_CELLS = 60_000_000
"""Of pairs × draws, which the steps after the first must hold."""
_CELLS_IN_A_STEP = 2**17


@dataclass(frozen=True)
class Band:
    """Arrays of pair × contrast, of which the last decides. `p` is NaN where there was no test.

    By pair, the deciding contrast has an interval of its own, `alone`, and a one-sided `p_out` that
    allows for all rivals of the one that is behind, unless Bonferroni's must serve.
    """

    difference: Floats
    low: Floats
    high: Floats
    p: Floats
    p_adjusted: Floats
    cases: Ints
    permuted: Bools
    error: Floats
    freedom: Floats
    alone: Floats
    p_out: Floats | None


class _Statistics(NamedTuple):
    difference: Floats
    error: Floats
    freedom: Floats
    z: Floats
    p: Floats
    cases: Ints
    permuted: Bools
    bias: Floats
    skew: Floats


def _beyond(null: Floats, z: Floats) -> Floats:
    return (1 + (null >= z[..., None] - _SLACK).sum(axis=-1)) / (1 + null.shape[-1])


def skewed_tail(t: Floats, freedom: Floats, skew: Floats) -> Floats:
    """The one-sided p of t ≥ 0, for noise of this skew in the direction of the difference.

    Skewed noise has a variance that moves with its mean: a sample short of large losses looks
    both better and steadier than it is. So on the side of the long tail the error is the one that
    would hold at the interval's end, as in Wilson's interval.
    """
    from scipy.special import stdtr

    return stdtr(freedom, -t / np.sqrt(1 + t * np.maximum(-skew, 0)))


def skewed_reach(reach: Floats, skew: Floats) -> Floats:
    """In standard errors, the interval's end that goes with that test, on the side of this skew."""
    pull = np.nan_to_num(reach) * np.maximum(skew, 0) / 2
    return reach * (pull + np.hypot(1, pull))


def _statistics(contrast: Contrast) -> tuple[_Statistics, Floats]:
    """And the noise in standard errors. Each t is put on the normal scale by its freedom."""
    from scipy.special import ndtri

    difference, freedom = contrast.difference.ravel(), contrast.freedom.ravel()
    cases, noise = contrast.cases.ravel(), contrast.noise.reshape(len(difference), -1)
    tested = ~np.isnan(difference) & (freedom >= 1)
    error = np.where(tested, np.sqrt((noise**2).mean(axis=-1)), np.nan)
    null = np.nan_to_num(noise) * ratio(1.0, np.nan_to_num(error), 0.0)[:, None]
    bias, permuted = contrast.bias.reshape(-1, 2), contrast.permuted.ravel()
    skew = np.where(permuted, 0.0, contrast.skew.ravel())
    beyond_bias = np.maximum(np.abs(difference) - np.where(difference > 0, *bias.T), 0)
    t = ratio(beyond_bias, error)
    tail = skewed_tail(t, freedom, skew * np.sign(difference))
    # No spread at all: every unit differs alike, which a sign test can weigh.
    alike = np.where(beyond_bias == 0, 0.5, 0.5 ** np.minimum(freedom + 1, cases))
    z = -ndtri(np.where(error == 0, alike, tail))
    p = np.where(error == 0, np.minimum(2 * alike, 1), _beyond(np.abs(null), z))
    p = np.where(tested, p, np.nan)
    return _Statistics(difference, error, freedom, z, p, cases, permuted, bias, skew), null


def single_step(largest: Floats, z: Floats) -> Floats:
    return (1 + len(largest) - np.searchsorted(np.sort(largest), z - _SLACK)) / (1 + len(largest))


def step_down(nulls: Callable[[Ints], Floats], z: Floats, n_draws: int) -> Floats:
    """Westfall and Young's: each z against the largest noise of itself and the smaller ones.

    `nulls` gives test × draw sizes of noise for some of the tests, in an array that may be changed.
    """
    order, p, largest = np.argsort(np.nan_to_num(z, nan=-np.inf)), np.empty(len(z)), None
    step = max(_CELLS_IN_A_STEP // n_draws, 1)
    for start in range(0, len(z), step):
        null = nulls(part := order[start : start + step])
        for row in null:
            largest = row if largest is None else np.maximum(row, largest, out=row)
        p[start : start + step] = _beyond(null, z[part].astype(null.dtype))
    return np.maximum.accumulate(np.where(np.isnan(z[order]), 0, p)[::-1])[::-1][np.argsort(order)]


def _critical(largest: Floats, alpha: float) -> float:
    beyond = int(alpha * (1 + len(largest)) + _SLACK)
    return float(np.partition(largest, -beyond)[-beyond]) + _SLACK if beyond else np.inf


def _ends(found: _Statistics, critical: Floats, claimed: Bools) -> tuple[Floats, Floats]:
    from scipy.special import ndtr, stdtrit

    reach, error = -stdtrit(found.freedom, ndtr(-critical)), found.error
    flat = np.where(claimed | (found.difference == 0), 0.0, np.nan)

    def margin(side: int) -> Floats:
        errors = np.where(error > 0, error, np.nan) * skewed_reach(reach, side * found.skew)
        return found.bias[..., int(side > 0)] + np.where(error == 0, flat, errors)

    ends = found.difference - margin(-1), found.difference + margin(1)
    return clear_of_zero(found.difference, *ends, claimed)


def max_t_band(contrasts: Iterable[Contrast], pairs: Ints, n_draws: int, alpha: float) -> Band:
    """`pairs` is pair × 2, with a contrast for each. The deciding ones are tested step by step.

    Differences without spread add nothing to a maximum, so they pay Bonferroni's price.
    """
    overall, elsewhere = np.zeros((2, n_draws))
    # For each method and sign, the largest noise that is of that sign against it.
    against = np.zeros((pairs.max() + 1, 2, n_draws))
    rows, nulls, own = [], [], []
    for (a, b), contrast in zip(pairs.tolist(), contrasts, strict=True):
        statistics, null = _statistics(contrast)
        size, both = np.abs(null), np.array([null[-1], -null[-1]])
        np.maximum(overall, size[-1], out=overall)
        np.maximum(elsewhere, size[:-1].max(axis=0, initial=0), out=elsewhere)
        np.maximum(against[a], both, out=against[a])
        np.maximum(against[b], both[::-1], out=against[b])
        rows.append(statistics)
        own.append(_critical(size[-1], alpha))
        if len(pairs) * n_draws <= _STEPPED_CELLS:
            nulls.append(size[-1].copy())
    found = _Statistics(*map(np.array, zip(*rows, strict=True)))
    last = _Statistics._make(array[:, -1] for array in found)
    adjusted, tested = single_step(elsewhere, found.z), ~np.isnan(found.p)
    adjusted[:, -1] = (
        step_down(lambda part: np.array([nulls[i] for i in part]), last.z, n_draws)
        if nulls
        else single_step(overall, last.z)
    )
    price = np.minimum(found.p * tested[:, :-1].sum(), 1)
    price[:, -1] = holm(last.p)
    adjusted = np.maximum(adjusted, np.where(found.error == 0, price, found.p))
    critical = np.full(found.p.shape, _critical(elsewhere, alpha))
    critical[:, -1] = _critical(overall, alpha)
    return Band(
        found.difference,
        *_ends(found, critical, adjusted <= alpha),
        found.p,
        adjusted,
        found.cases,
        found.permuted,
        last.error,
        last.freedom,
        np.array(_ends(last, np.array(own), last.p <= alpha)),
        _ruling_out(last, pairs, against),
    )


def _ruling_out(last: _Statistics, pairs: Ints, against: Floats) -> Floats:
    """Pair × 2: for each of the two, were it the one behind. The noise counts with both signs,
    since z allows for its skew already."""
    p_out = np.empty(pairs.shape)
    for method, largest in enumerate(against):
        own = pairs == method
        z, p, error = (each[own.any(axis=1)] for each in (last.z, last.p, last.error))
        bonferroni = np.minimum(p / 2 * (~np.isnan(p)).sum(), 1)
        p_out[own] = np.where(
            error == 0, bonferroni, np.maximum(single_step(largest.ravel(), z), p / 2)
        )
    return p_out
