"""Correction for testing many hypotheses."""

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats


def holm(p: ArrayLike) -> Floats:
    """Holm's adjusted p-values along the last axis. A NaN is no test, and stays NaN."""
    p = np.asarray(p, dtype=float)
    order = np.argsort(p, axis=-1)
    remaining = (~np.isnan(p)).sum(axis=-1, keepdims=True) - np.arange(p.shape[-1])
    stepped = np.maximum.accumulate(np.take_along_axis(p, order, -1) * remaining, axis=-1)
    adjusted = np.empty(p.shape)
    np.put_along_axis(adjusted, order, np.minimum(stepped, 1), -1)
    return adjusted
