"""Tests of paired differences that need no draws, with Holm's correction."""

from collections.abc import Callable, Iterable

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, ratio
from holdsup.inference.contrasts import Contrast
from holdsup.inference.intervals import t_quantile
from holdsup.inference.max_t import Band
from holdsup.inference.multiple import clear_of_zero, holm

DELONG = "DeLong's test"
Ends = Callable[[float, slice], Floats]
"""Gives 2 × pair × contrast: at this level, the intervals of these contrasts."""


def holm_band(found: Iterable[tuple[Contrast, Floats, Floats]], alpha: float) -> Band:
    """For each pair: a contrast in one metric, with the errors and degrees of freedom to use."""
    from scipy.special import stdtr

    rows = [(c.difference[:, 0], c.bias[:, 0], c.cases[:, 0], *rest) for c, *rest in found]
    difference, bias, cases, error, freedom = map(np.array, zip(*rows, strict=True))
    clear = np.maximum(np.abs(difference) - np.where(difference > 0, bias[..., 0], bias[..., 1]), 0)
    p = 2 * stdtr(freedom, -np.where(clear == 0, 0 * error, ratio(clear, error)))
    ends = t_ends(difference, error, freedom, bias)
    return band_of(difference, ends, error[:, -1], freedom[:, -1], cases, p, holm(p[:, -1]), alpha)


def t_ends(difference: Floats, error: Floats, freedom: Floats, bias: Floats | None = None) -> Ends:
    def ends(level: float, contrasts: slice) -> Floats:
        reach = t_quantile(freedom[:, contrasts], 1 - level / 2) * error[:, contrasts]
        below, above = (0, 0) if bias is None else bias[:, contrasts].transpose(2, 0, 1)
        return difference[:, contrasts] + np.array([-reach - below, reach + above])

    return ends


def band_of(
    difference: Floats,
    ends: Ends,
    error: Floats,
    freedom: Floats,
    cases: Ints,
    p: Floats,
    deciding: Floats,
    alpha: float,
) -> Band:
    """From arrays of pair × contrast. The last contrast has the `error`, the `freedom` and the
    adjusted p of `deciding`, and all others are one family.

    An interval leaves out 0 only where the test does.
    """
    adjusted = np.column_stack([holm(p[:, :-1].ravel()).reshape(len(p), -1), deciding])
    tested, last = ~np.isnan(p), slice(-1, None)

    def in_step(level: float, own: slice, claimed: Bools) -> Floats:
        low, high = np.where(tested[:, own], ends(level, own), np.nan)
        low, high = np.where(
            claimed[:, own], [low, high], [np.minimum(low, 0), np.maximum(high, 0)]
        )
        return np.array(clear_of_zero(difference[:, own], low, high, claimed[:, own]))

    families = (
        in_step(alpha / max(tested[:, own].sum(), 1), own, adjusted <= alpha)
        for own in (slice(-1), last)
    )
    low, high = np.concatenate(list(families), axis=-1)
    alone, permuted = in_step(alpha, last, p <= alpha)[..., 0], np.zeros(p.shape, dtype=bool)
    return Band(difference, low, high, p, adjusted, cases, permuted, error, freedom, alone, None)
