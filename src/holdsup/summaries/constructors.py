"""Outputs from what models return: plain arrays, pandas Series or labelled arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.errors import InputError
from holdsup.summaries.steps import same_cells

if TYPE_CHECKING:
    import xarray as xr

Dims = str | Sequence[str] | None


def _as_array(values: Any) -> Any:
    try:
        return values if hasattr(values, "shape") else np.asarray(values)
    except ValueError:
        raise InputError("Values must come in rows of equal length. Write NaN for a gap.") from None


def from_point(values: Any, *, dims: Dims = None) -> xr.DataArray:
    """One value for each cell.

    Args:
        values: A number, array, pandas Series or frame, or DataArray. Labels are kept.
        dims: A name for each axis. By default named axes keep their names, and the others are
            `cell`, `cell_1`, ... A DataArray keeps all of its own.

    Example:
        >>> from holdsup.summaries import from_point
        >>> dict(from_point([3.0, 5.0], dims="store").sizes)
        {'store': 2}
    """
    import xarray as xr

    array = xr.DataArray(_as_array(values))
    if dims is None and isinstance(values, xr.DataArray):
        return array
    names = [dims] if isinstance(dims, str) else dims
    if names is None:
        names = [
            (f"cell_{axis}" if axis else "cell") if dim == f"dim_{axis}" else str(dim)
            for axis, dim in enumerate(array.dims)
        ]
    if len(names) != array.ndim:
        raise InputError(f"dims must name each of {array.ndim} axes; got {list(names)}.")
    return array.rename(dict(zip(array.dims, names, strict=True)))


def from_draws(draws: Any, *, dims: Dims = None) -> xr.DataArray:
    """Joint draws along the first axis.

    Args:
        draws: Draws × any axes of cells. The first axis is named `draw`.
        dims: A name for each other axis; by default `cell`, `cell_1`, ...

    Example:
        >>> from holdsup.summaries import from_draws
        >>> dict(from_draws([[1, 10], [2, 20], [3, 30]], dims="store").sizes)
        {'draw': 3, 'store': 2}
    """
    if np.ndim(draws := _as_array(draws)) == 0:
        raise InputError("Draws need a first axis that runs over them; got a single number.")
    if dims is None:
        dims = [f"cell_{axis}" if axis else "cell" for axis in range(np.ndim(draws) - 1)]
    return from_point(draws, dims=["draw", *([dims] if isinstance(dims, str) else dims)])


def from_quantiles(predictions: Mapping[float, Any], *, dims: Dims = None) -> xr.DataArray:
    """The predictions at each level, as from one quantile regressor a level.

    Args:
        predictions: From each level, strictly between 0 and 1, to its value in each cell.
        dims: A name for each axis of the cells, as in `from_point`.

    Example:
        >>> from holdsup.summaries import from_quantiles, summarize
        >>> output = from_quantiles({0.1: [1, 2], 0.5: [3, 5], 0.9: [6, 9]})
        >>> summarize(output, summary="median").values.tolist()
        [[3.0, 5.0]]
    """
    return _stacked("quantile", predictions, dims)


def from_moments(mean: Any, sd: Any, *, dims: Dims = None) -> xr.DataArray:
    """A normal distribution for each cell, as from a Gaussian process.

    Args:
        mean, sd: The mean and standard deviation of each cell. A single number serves all cells.
        dims: A name for each axis of the cells, as in `from_point`.

    Example:
        >>> from holdsup.summaries import from_moments, summarize
        >>> summarize(from_moments([0, 10], 1), summary="eti_95").values.round(2).tolist()
        [[-1.96, 8.04], [1.96, 11.96]]
    """
    return _stacked("moment", {"mean": mean, "sd": sd}, dims)


def from_interval(
    lower: Any, upper: Any, *, alpha: float, point: Any = None, dims: Dims = None
) -> xr.DataArray:
    """Intervals that each miss with probability `alpha`, as from conformal prediction.

    Args:
        lower, upper: The ends of each cell's interval.
        alpha: Strictly between 0 and 1; 0.2 is an 80% interval.
        point: Each cell's point prediction. Without it, summaries take the midpoint.
        dims: A name for each axis of the cells, as in `from_point`.

    Example:
        >>> from holdsup.summaries import from_interval, summarize
        >>> output = from_interval([1, 2], [3, 8], alpha=0.2)
        >>> summarize(output, summary="point").values.tolist()
        [[2.0, 5.0]]
    """
    bounds = {"lower": lower, "upper": upper} | ({} if point is None else {"point": point})
    return _stacked("bound", bounds, dims).assign_attrs(alpha=alpha)


def _stacked(dim: str, layers: Mapping[Any, Any], dims: Dims) -> xr.DataArray:
    import xarray as xr

    if not layers:
        raise InputError("There are no predictions. Give at least one level.")
    arrays = [from_point(layer, dims=dims if np.ndim(layer) else None) for layer in layers.values()]
    stacked = xr.concat(
        xr.broadcast(*same_cells(*arrays)), dim, coords="minimal", compat="override"
    )
    return stacked.assign_coords({dim: list(layers)})
