"""Statistics of draws in NumPy arrays, along an axis.

A NaN draw makes its cell's statistics NaN, unless `skipna` leaves it out. Several statistics come
along a new first axis, so `low, high = eti(draws, 0.95)`.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats, Ints, ratio
from holdsup.errors import InputError
from holdsup.summaries import circular
from holdsup.summaries.names import Summary

Axis = int | tuple[int, ...]

# Cells are copied and sorted in blocks of this many values, which stay in the processor's cache.
_BLOCK = 2**17


def mean(draws: ArrayLike, axis: Axis = 0, *, skipna: bool = False) -> Floats:
    return describe(draws, [Summary("mean", "mean")], axis, skipna=skipna)[0]


def sd(draws: ArrayLike, axis: Axis = 0, *, skipna: bool = False) -> Floats:
    """The standard deviation with n − 1; NaN for a single draw."""
    return describe(draws, [Summary("sd", "sd")], axis, skipna=skipna)[0]


def quantiles(
    draws: ArrayLike, levels: ArrayLike, axis: Axis = 0, *, skipna: bool = False
) -> Floats:
    """Linear quantiles, shaped as by `np.quantile`."""
    wanted = [Summary("q", "q", level) for level in np.ravel(levels)]
    values = describe(draws, wanted, axis, skipna=skipna)
    return values.reshape(np.shape(levels) + values.shape[1:])


def eti(draws: ArrayLike, probability: float, axis: Axis = 0, *, skipna: bool = False) -> Floats:
    """The equal-tailed interval."""
    return describe(draws, [Summary("eti", "eti", probability)], axis, skipna=skipna)


def hdi(draws: ArrayLike, probability: float, axis: Axis = 0, *, skipna: bool = False) -> Floats:
    """The narrowest pair of order statistics floor(probability · n) apart; the lowest on a tie."""
    return describe(draws, [Summary("hdi", "hdi", probability)], axis, skipna=skipna)


def describe(
    draws: ArrayLike,
    summaries: Sequence[Summary],
    axis: Axis = 0,
    *,
    skipna: bool = False,
    period: float | None = None,
) -> Floats:
    """All the summaries from one sort of each cell; on a circle if there is a `period`."""
    for summary in summaries:
        if not 0 <= summary.probability <= 1:
            raise InputError(f"A probability must be from 0 to 1; got {summary.probability}.")
    values = np.asarray(draws)
    axes = (axis,) if isinstance(axis, int) else axis
    values = np.moveaxis(values, axes, range(-len(axes), 0))
    shape = values.shape[: -len(axes)]
    n_cells, n_draws = math.prod(shape), math.prod(values.shape[-len(axes) :])
    out = np.full((sum(len(summary.stats) for summary in summaries), n_cells), np.nan)
    for cells in in_blocks(np.arange(n_cells), n_draws) if n_draws else ():
        block = copy_of_cells(values, cells, shape).reshape(-1, n_draws)
        block = np.ascontiguousarray(block, dtype=float)
        # Infinite draws give inf − inf, which is rightly NaN.
        with np.errstate(invalid="ignore"):
            if period is None:
                out[:, cells] = _on_line(block, summaries, skipna)
            else:
                out[:, cells] = _on_circle(block, summaries, skipna, period)
    return out.reshape(len(out), *shape)


def in_blocks(cells: Ints, values_a_cell: int) -> Iterator[Ints]:
    step = max(1, _BLOCK // values_a_cell)
    return (cells[start : start + step] for start in range(0, len(cells), step))


def copy_of_cells(values: Floats, cells: Ints, shape: tuple[int, ...]) -> Floats:
    """These flat indices into the leading axes of this `shape`. Reshaping could copy all cells."""
    return values[np.newaxis][np.unravel_index(cells, (1, *shape))]


def _on_line(block: Floats, summaries: Sequence[Summary], skipna: bool) -> Floats:
    """(cell, draw) to (stat, cell). Sorts the block in place, unless counting is enough."""
    if summaries and all(each.is_tail for each in summaries) and not np.isnan(block).any():
        return np.array([_share_beyond(block, summary) for summary in summaries])
    block.sort()
    holed = np.isnan(block[:, -1])
    out = _of_sorted(block, summaries)
    out[:, holed] = np.nan
    if skipna and holed.any():
        # NaN sorts last, so cells with equally many draws left are again a rectangle.
        counts = (~np.isnan(block)).sum(axis=1)
        for n in np.unique(counts[holed & (counts > 0)]):
            out[:, counts == n] = _of_sorted(block[counts == n, :n], summaries)
    return out


def _on_circle(block: Floats, summaries: Sequence[Summary], skipna: bool, period: float) -> Floats:
    centre, spread = circular.mean_and_sd(block, period, skipna=skipna)
    deviations = circular.difference(block, centre[:, np.newaxis], period)
    out = circular.wrap(centre + _on_line(deviations, summaries, skipna), period)
    families = np.array([summary.family for summary in summaries for _ in summary.stats])
    out[np.isin(families, ("mean", "point"))] = centre
    out[families == "sd"] = spread
    return out


def _of_sorted(block: Floats, summaries: Sequence[Summary]) -> Floats:
    # Summing equal draws can round; they must have exactly their value as mean and 0 as sd.
    centre = np.where(block[:, 0] == block[:, -1], block[:, 0], block.mean(axis=1))
    rows: list[Floats] = []
    for summary in summaries:
        if summary.family in ("mean", "point"):
            rows.append(centre)
        elif summary.family == "sd":
            centred = block - centre[:, np.newaxis]
            rows.append(np.sqrt(ratio(np.vecdot(centred, centred), block.shape[1] - 1)))
        elif summary.family == "hdi":
            rows.extend(_narrowest(block, summary.probability))
        elif summary.is_tail:
            rows.append(_share_beyond(block, summary))
        else:
            rows.extend(_quantile(block, level) for level in summary.levels)
    return np.array(rows).reshape(-1, len(block))


def _share_beyond(block: Floats, summary: Summary) -> Floats:
    beyond = np.greater if summary.family == "p_above" else np.less
    return beyond(block, summary.threshold).mean(axis=1)


def _quantile(block: Floats, level: float) -> Floats:
    position = level * (block.shape[1] - 1)
    below, above = block[:, math.floor(position)], block[:, math.ceil(position)]
    between = below + (above - below) * (position - math.floor(position))
    return np.where(np.isinf(below), below, between)


def _narrowest(block: Floats, probability: float) -> tuple[Floats, Floats]:
    n = block.shape[1]
    span = min(max(math.floor(probability * n), 1), n - 1)
    widths = block[:, span:] - block[:, : n - span]
    first, cells = widths.argmin(axis=1), np.arange(len(block))
    return block[cells, first], block[cells, first + span]
