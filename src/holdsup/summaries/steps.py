"""What happens to an output's values before and after they are summarized."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.errors import InputError, Note
from holdsup.summaries.bundle import Selected
from holdsup.summaries.output import Output, on_a_line
from holdsup.summaries.rules import Representation, can_aggregate
from holdsup.summaries.selector import Aggregate
from holdsup.summaries.totals import reduced
from holdsup.summaries.transforms import IDENTITY

if TYPE_CHECKING:
    import xarray as xr


def elementwise(function: Callable[..., Any], *arrays: xr.DataArray) -> xr.DataArray:
    """Apply a NumPy function to arrays with the same labels, lazily if they are lazy."""
    import xarray as xr

    return xr.apply_ufunc(
        function,
        *(array.astype(float, copy=False) for array in same_cells(*arrays)),
        dask="parallelized",
        output_dtypes=[float],
        keep_attrs="override",
    )


def same_cells(first: xr.DataArray, *others: xr.DataArray) -> list[xr.DataArray]:
    """The arrays with their labels in the order of the first; an error if their labels differ."""
    aligned = [first]
    for other in others:
        for dim in set(first.dims) & set(other.dims):
            ours, theirs = first.indexes.get(dim), other.indexes.get(dim)
            if first.sizes[dim] == other.sizes[dim]:
                if ours is None or theirs is None or ours.equals(theirs):
                    continue
                if theirs.is_unique and theirs.isin(ours).all():
                    other = other.isel({dim: theirs.get_indexer(ours)})
                    continue
            raise InputError(
                f"Two arrays that go together differ along {dim!r} ({first.sizes[dim]} and "
                f"{other.sizes[dim]} labels). Give both the same cells."
            )
        aligned.append(other)
    return aligned


def invert(selected: Selected) -> Output:
    """The output in original units. Moments keep their transform, for the ends of intervals."""
    output, transform = selected.output, selected.output.transform
    if transform is IDENTITY:
        return output
    if transform.scale is None and output.representation in _MEDIAN_WHEN_INVERTED:
        point_is = "difference of medians" if selected.reference else "median"
        output = replace(output, point_is=point_is)
    if output.representation is Representation.MOMENTS:
        return output
    inverse = transform.inverse
    if selected.reference is None:
        values = elementwise(inverse, output.values)
    else:
        reference = selected.reference.values
        values = elementwise(lambda d, r: inverse(d + r) - inverse(r), output.values, reference)
    if output.representation is Representation.QUANTILES and transform.decreasing:
        values = values.assign_coords(quantile=1 - output.levels).sortby("quantile")
    if output.representation is Representation.INTERVAL and transform.decreasing:
        swapped = values.isel(bound=[1, 0, 2][: values.sizes["bound"]])
        values = swapped.assign_coords(bound=values["bound"].to_numpy())
    return replace(output, values=values, transform=IDENTITY)


_MEDIAN_WHEN_INVERTED = (Representation.POINT, Representation.MOMENTS)


def reduced_dims(output: Output, request: Aggregate) -> tuple[str, ...]:
    """The output's dimensions that the request names, by either of their names."""
    over = request.over
    return tuple(dim for dim in output.cell_dims if dim in over or output.binding.get(dim) in over)


def aggregate(output: Output, request: Aggregate | None) -> Output:
    """Reduce cells within each draw. A NaN makes its total NaN, never a smaller number."""
    if request is None or not (over := reduced_dims(output, request)):
        return output
    notes = list(output.notes)
    if output.period is not None:
        notes.append(on_a_line(output.name, f"the {request.how} of angles is not an angle."))
    if (verdict := can_aggregate(output.representation, over, request.how)).flagged:
        notes.append(Note("aggregated_points", f"{output.name}: {verdict.reason}"))
    return replace(
        reduced(replace(output, over=over), request),
        period=None,
        point_is=output.point_is and f"{request.how} of medians",
        notes=tuple(notes),
    )


def thin(output: Output, n_draws: int, seed: int) -> xr.DataArray:
    """The first `n_draws` of one seeded permutation of the (chain, draw) pairs.

    The permutation depends on nothing but the seed and the numbers of chains and draws, so all
    outputs of a bundle keep the same pairs.
    """
    import xarray as xr

    dims = output.core_dims
    shape = [output.values.sizes[dim] for dim in dims]
    chosen = np.random.default_rng(seed).permutation(math.prod(shape))[:n_draws]
    labelled = output.values.assign_coords({dim: output.values[dim] for dim in dims})
    labels = [name for name in ("chain", "draw") if name in labelled.coords and labelled[name].ndim]
    source = labelled.rename({name: f"source_{name}" for name in labels})
    index = {
        f"source_{dim}": xr.DataArray(positions, dims="draw")
        for dim, positions in zip(dims, np.unravel_index(chosen, shape), strict=True)
    }
    return source.isel(index).transpose("draw", ...)
