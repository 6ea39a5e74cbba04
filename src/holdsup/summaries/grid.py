"""Quantiles stored on an ascending grid of levels, along the last axis."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats

TOLERANCE = 1e-6
"""Levels this close are one level, so that float32 and `np.arange` grids match typed ones."""


def spans(levels: Floats, wanted: ArrayLike) -> bool:
    """Whether every wanted level can be had without extrapolating."""
    return bool(
        np.min(wanted) >= levels[0] - TOLERANCE and np.max(wanted) <= levels[-1] + TOLERANCE
    )


def interpolate(values: Floats, levels: Floats, level: float) -> Floats:
    """The stored quantile, or the line between its two neighbours. The grid must span `level`."""
    nearest = np.abs(levels - level).argmin()
    if abs(levels[nearest] - level) <= TOLERANCE:
        return values[..., nearest]
    above = np.searchsorted(levels, level)
    share = (level - levels[above - 1]) / (levels[above] - levels[above - 1])
    return values[..., above - 1] + share * (values[..., above] - values[..., above - 1])


def shared_levels(grids: Iterable[Floats]) -> Floats:
    """The levels that every grid stores."""
    shared, *others = grids
    for levels in others:
        shared = shared[(np.abs(shared[:, np.newaxis] - levels) <= TOLERANCE).any(axis=1)]
    return shared


def count_crossing(values: Floats) -> int:
    """How many cells have a quantile below that of a lower level."""
    return int((values < np.fmax.accumulate(values, axis=-1)).any(axis=-1).sum())
