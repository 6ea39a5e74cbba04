"""The statistics of each representation, cell by cell."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats
from holdsup.errors import InputError, Note
from holdsup.summaries import circular, draws, exceedance, grid
from holdsup.summaries.names import Summary
from holdsup.summaries.output import Output
from holdsup.summaries.rules import UNSUPPORTED, CapabilityWarning, Representation, SummaryWarning
from holdsup.wording import count

if TYPE_CHECKING:
    import xarray as xr

Report = Callable[[Note], Any]


def warn(note: Note) -> None:
    if note.code == UNSUPPORTED:
        warnings.warn(f"{note.code} - {note.message}", CapabilityWarning, stacklevel=5)
    else:
        warnings.warn(note.message, SummaryWarning, stacklevel=5)


def in_whole_cells(output: Output) -> xr.DataArray:
    """The values, in chunks that split no cell if they are lazy."""
    values = output.values
    if values.chunks and any(len(values.chunksizes[dim]) > 1 for dim in output.core_dims):
        return values.chunk({dim: -1 if dim in output.core_dims else "auto" for dim in values.dims})
    return values


def statistics(
    output: Output, summaries: Sequence[Summary], *, skipna: bool = False
) -> tuple[xr.DataArray, list[Note]]:
    """An array with a leading `stat` dimension, and what the values gave cause to note.

    A Dask array stays lazy, so its notes come later, as warnings from the chunks that cause them.
    """
    import xarray as xr

    values, notes = in_whole_cells(output), list[Note]()
    stats = [stat for summary in summaries for stat in summary.stats]
    layout = output.without_cells()
    report = warn if values.chunks else notes.append
    result = xr.apply_ufunc(
        partial(_kernel, output=layout, summaries=summaries, skipna=skipna, report=report),
        values,
        input_core_dims=[output.core_dims],
        output_core_dims=[["stat"]],
        dask="parallelized",
        output_dtypes=[float],
        dask_gufunc_kwargs={"output_sizes": {"stat": len(stats)}},
        keep_attrs=False,
    )
    return result.assign_coords(stat=stats).transpose("stat", ...), notes


def _kernel(
    values: Floats, output: Output, summaries: Sequence[Summary], skipna: bool, report: Report
) -> Floats:
    if output.representation is Representation.DRAWS:
        stats = _of_draws(values, output, summaries, skipna, report)
    elif output.representation is Representation.POINT:
        stats = np.array([values] * len(summaries), dtype=float)
    elif output.representation is Representation.MOMENTS:
        stats = _of_moments(values.astype(float), output, summaries)
    else:
        stats = _of_ordered(values.astype(float), output, summaries, report)
    if output.period is not None:
        angles = np.array([summary.family != "sd" for summary in summaries for _ in summary.stats])
        stats[angles] = circular.in_range(stats[angles], output.period, signed=output.signed)
    return np.moveaxis(stats, 0, -1)


def _of_draws(
    values: Floats, output: Output, summaries: Sequence[Summary], skipna: bool, report: Report
) -> Floats:
    axes = tuple(range(-len(output.core_dims), 0))
    stats = draws.describe(values, summaries, axes, skipna=skipna, period=output.period)
    undefined = np.isnan(stats).any(axis=0)
    if not (skipna or undefined.any()):
        return stats
    missing = np.isnan(values).sum(axis=axes)
    if missing.any():
        found = f"{count(missing.sum(), 'NaN draw')} in {count((missing > 0).sum(), 'cell')}"
        if skipna:
            report(Note("nan_draws_left_out", f"{output.name}: left out {found}."))
        else:
            message = f"{output.name}: {found}, whose statistics are NaN. skipna leaves them out."
            report(Note("nan_draws", message))
    has_draws = ~np.isnan(values).all(axis=axes) if skipna else missing == 0
    if output.period and (cancelled := (np.isnan(stats).any(axis=0) & has_draws).sum()):
        message = f"{output.name}: the angles cancel out in {count(cancelled, 'cell')}."
        report(Note("no_mean_direction", f"{message} There is no mean to centre on."))
    return stats


def _of_moments(values: Floats, output: Output, summaries: Sequence[Summary]) -> Floats:
    from scipy.special import ndtri

    mean, sd, transform = values[..., 0], values[..., 1], output.transform
    if (sd < 0).any():
        raise InputError(f"{output.name} has a negative sd. Check the order of its moments.")
    rows: list[Floats] = []
    for summary in summaries:
        if summary.family == "sd":
            rows.append(sd * abs(transform.scale or np.nan))
            continue
        if summary.is_tail:
            rows.append(exceedance.of_moments(mean, sd, transform, summary))
            continue
        z = ndtri(summary.levels) * (-1 if transform.decreasing else 1)
        rows.extend(transform.inverse(mean + each * sd if each else mean) for each in z)
    return np.array(rows)


def _of_ordered(
    values: Floats, output: Output, summaries: Sequence[Summary], report: Report
) -> Floats:
    """Quantiles, and intervals as a grid of two levels."""
    levels = output.levels
    ordered, point = values[..., : len(levels)], values[..., len(levels) :]
    if output.period is not None:
        ordered = circular.unroll(ordered, output.period)
    if crossing := grid.count_crossing(ordered):
        what = "quantiles" if output.representation is Representation.QUANTILES else "bounds"
        message = f"{output.name}: the {what} cross in {count(crossing, 'cell')}."
        report(Note("crossing", f"{message} They are used as given; sorting them repairs that."))
    rows: list[Floats] = []
    for summary in summaries:
        if summary.family == "point" and point.shape[-1]:
            rows.append(point[..., 0])
        elif summary.is_tail:
            rows.append(exceedance.of_quantiles(ordered, levels, summary))
            if (unplaced := np.isnan(rows[-1]) & ~np.isnan(ordered).any(axis=-1)).any():
                report(_off_the_grid(output, summary, ordered[unplaced]))
        else:
            wanted = levels if summary.family == "interval" else summary.levels
            rows.extend(grid.interpolate(ordered, levels, level) for level in wanted)
    return np.array(rows)


def _off_the_grid(output: Output, summary: Summary, quantiles: Floats) -> Note:
    """What can still be said of the cells whose quantiles do not place the value."""
    levels, gaps = output.levels, quantiles - summary.threshold
    if summary.family == "p_above":
        levels, gaps = 1 - levels[::-1], -gaps
    rare, usual = (gaps >= 0).all(axis=-1), (gaps < 0).all(axis=-1)
    cases = {
        f"it is at most {levels[0]:g}": rare,
        f"it is at least {levels[-1]:g}": usual,
        "the quantiles cross at that value": ~(rare | usual),
    }
    found = [f"in {count(at.sum(), 'cell')} {what}" for what, at in cases.items() if at.any()]
    return Note(
        "outside_quantiles",
        f"{output.name}: {summary.name} is undefined where the quantiles do not place "
        f"{summary.threshold:.15g}, as they are never extrapolated: {'; '.join(found)}.",
    )
