"""Tests of paired differences whose standard errors are known, with Holm's correction."""

from collections.abc import Iterable

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, ratio
from holdsup.inference.contrasts import Contrast
from holdsup.inference.max_t import Band
from holdsup.inference.multiple import clear_of_zero, holm

DELONG = "DeLong's test"


def holm_band(found: Iterable[tuple[Contrast, Floats, Floats]], alpha: float) -> Band:
    """For each pair: a contrast in one metric, with the errors and degrees of freedom to use."""
    from scipy.special import stdtr

    rows = [(c.difference[:, 0], c.bias[:, 0], c.cases[:, 0], *rest) for c, *rest in found]
    difference, bias, cases, error, freedom = map(np.array, zip(*rows, strict=True))
    clear = np.maximum(np.abs(difference) - np.where(difference > 0, bias[..., 0], bias[..., 1]), 0)
    p = 2 * stdtr(freedom, -np.where(clear == 0, 0 * error, ratio(clear, error)))
    return band_of(difference, error, freedom, cases, p, holm(p[:, -1]), alpha, bias)


def band_of(
    difference: Floats,
    error: Floats,
    freedom: Floats,
    cases: Ints,
    p: Floats,
    deciding: Floats,
    alpha: float,
    bias: Floats | None = None,
) -> Band:
    """From arrays of pair × contrast. The last contrasts have the adjusted p of `deciding`, and all
    others are one family. An interval leaves out 0 only where the test does."""
    from scipy.special import stdtrit

    adjusted = np.column_stack([holm(p[:, :-1].ravel()).reshape(len(p), -1), deciding])
    tested, (too_high, too_low) = ~np.isnan(p), (0, 0) if bias is None else bias.transpose(2, 0, 1)
    family = np.r_[np.full(p.shape[1] - 1, tested[:, :-1].sum()), tested[:, -1].sum()]
    distinct, which = np.unique(freedom, return_inverse=True)

    def ends(levels: Floats, claimed: Bools) -> tuple[Floats, Floats]:
        levels, column = np.unique(levels, return_inverse=True)
        reach = stdtrit(distinct[:, None], 1 - levels / 2)[which, column]
        reach = np.where(tested, reach * error, np.nan)
        low, high = difference - reach - too_high, difference + reach + too_low
        low, high = np.where(claimed, [low, high], [np.minimum(low, 0), np.maximum(high, 0)])
        return clear_of_zero(difference, low, high, claimed)

    return Band(
        difference,
        *ends(alpha / np.maximum(family, 1), adjusted <= alpha),
        p,
        adjusted,
        cases,
        np.zeros(p.shape, dtype=bool),
        error[:, -1],
        freedom[:, -1],
        np.array(ends(np.full(p.shape[1], alpha), p <= alpha))[..., -1],
        None,
    )
