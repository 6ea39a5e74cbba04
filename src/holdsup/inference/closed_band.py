"""Tests of paired differences whose standard errors are known, with Holm's correction."""

from collections.abc import Iterable

import numpy as np

from holdsup.arrays import Floats, ratio
from holdsup.inference.contrasts import Contrast
from holdsup.inference.max_t import Band
from holdsup.inference.multiple import clear_of_zero, holm

DELONG = "DeLong's test"


def holm_band(found: Iterable[tuple[Contrast, Floats, Floats]], alpha: float) -> Band:
    """For each pair: a contrast in one metric, with the errors and degrees of freedom to use."""
    from scipy.special import stdtr, stdtrit

    rows = [(c.difference[:, 0], c.bias[:, 0], c.cases[:, 0], *rest) for c, *rest in found]
    difference, bias, cases, error, freedom = map(np.array, zip(*rows, strict=True))
    clear = np.maximum(np.abs(difference) - np.where(difference > 0, bias[..., 0], bias[..., 1]), 0)
    p = 2 * stdtr(freedom, -np.where(clear == 0, 0 * error, ratio(clear, error)))
    at_sites = p[:, :-1]
    adjusted = np.column_stack([holm(at_sites.ravel()).reshape(at_sites.shape), holm(p[:, -1])])
    tested = ~np.isnan(p)
    family = np.r_[np.full(at_sites.shape[1], tested[:, :-1].sum()), tested[:, -1].sum()]

    def ends(level: Floats | float, claimed: Floats) -> tuple[Floats, Floats]:
        reach = np.where(tested, stdtrit(freedom, 1 - level / 2) * error, np.nan)
        low, high = difference - reach - bias[..., 0], difference + reach + bias[..., 1]
        return clear_of_zero(difference, low, high, claimed <= alpha)

    return Band(
        difference,
        *ends(alpha / np.maximum(family, 1), adjusted),
        p,
        adjusted,
        cases,
        np.zeros(p.shape, dtype=bool),
        error[:, -1],
        freedom[:, -1],
        np.array(ends(alpha, p))[..., -1],
        None,
    )
