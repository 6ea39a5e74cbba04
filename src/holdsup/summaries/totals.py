"""Sums, means and extremes of cells, by group and with weights, within each draw."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError
from holdsup.summaries.draws import copy_of_cells, in_blocks
from holdsup.summaries.groups import groups_of, weights_of
from holdsup.summaries.output import Output
from holdsup.summaries.selector import Aggregate
from holdsup.wording import listing

if TYPE_CHECKING:
    import xarray as xr

_UFUNCS = {"sum": np.add, "mean": np.add, "min": np.minimum, "max": np.maximum}


def reduced(output: Output, request: Aggregate) -> Output:
    """The output reduced along its `over`. A NaN makes its own total NaN, and no other."""
    import xarray as xr

    values, over = output.values, list(output.over)
    if request.by is None and request.weights is None:
        reduce = getattr(values.astype(float, copy=False), request.how)
        return replace(output, values=reduce(over, skipna=False, keep_attrs=True))
    if request.by is None:
        codes, labels = xr.DataArray(np.zeros(values.sizes[over[-1]], int), dims=over[-1]), None
    else:
        codes, labels = groups_of(output, request)
    weights = None if request.weights is None else weights_of(output, request)
    dim = str(codes.dims[0])
    if not codes.size:
        raise InputError(f"{output.name} has no cells along {dim!r}. Check how it was filtered.")

    def total(array: xr.DataArray, *factors: xr.Variable) -> xr.DataArray:
        by_group = xr.apply_ufunc(
            partial(_by_group, codes=codes.to_numpy(), ufunc=_UFUNCS[request.how]),
            array,
            *(factor.set_dims({**factor.sizes, dim: codes.size}) for factor in factors),
            input_core_dims=[[dim]] * (1 + len(factors)),
            output_core_dims=[[dim]],
            exclude_dims={dim},
            dask="parallelized",
            output_dtypes=[float],
            dask_gufunc_kwargs={"output_sizes": {dim: int(codes.max()) + 1}, "allow_rechunk": True},
            keep_attrs="override",
        ).transpose(*array.dims)
        rest = [each for each in over if each != dim or labels is None]
        reduce = getattr(by_group, request.how.replace("mean", "sum"))
        return reduce(rest, skipna=False, keep_attrs=True) if rest else by_group

    result = total(values) if weights is None else total(values, weights.variable)
    if request.how == "mean":
        each = xr.Variable((), 1.0) if weights is None else weights.variable
        cells = each.set_dims({**each.sizes, **{name: values.sizes[name] for name in over}})
        mass = total(xr.DataArray(cells)).variable
        if (empty := mass == 0).any():
            where = ""
            if labels is not None:
                at = empty.any([name for name in empty.dims if name != dim]).to_numpy()
                where = f" in {listing(repr(str(label)) for label in labels[at])}"
            raise InputError(
                f"{output.name}: all weights of a mean are 0{where}. Give some cell a weight."
            )
        result = result.copy(data=(result.variable / mass).data)
    by = None
    if labels is not None:
        by = str(codes.name)
        if by == "stat" or (by != dim and by in values.dims):
            raise InputError(f"{output.name}: {by!r} names a dimension. Rename the groups.")
        result = result.drop_vars(by, errors="ignore").rename({dim: by}).assign_coords({by: labels})
    weighted_by = None if weights is None else str(weights.name)
    return replace(output, values=result, by=by, weighted_by=weighted_by)


def _by_group(values: Floats, *weights: Floats, codes: Ints, ufunc: np.ufunc) -> Floats:
    """(..., cell) to (..., group), a cache-sized block at a time."""
    order = np.argsort(codes, kind="stable")
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    shape = values.shape[:-1]
    out = np.empty((math.prod(shape), len(starts)))
    for rows in in_blocks(np.arange(len(out)), len(codes)):
        block = copy_of_cells(values, rows, shape).astype(float, copy=False)
        # Infinite draws give inf − inf, which is rightly NaN.
        with np.errstate(invalid="ignore"):
            for factor in weights:
                block *= copy_of_cells(np.broadcast_to(factor, values.shape), rows, shape)
            out[rows] = ufunc.reduceat(block.take(order, axis=1), starts, axis=1)
    return out.reshape(*shape, len(starts))
