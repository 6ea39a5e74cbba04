"""Finding an output's chains, and checking as many of its cells as were asked for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.summaries import circular, convergence
from holdsup.summaries.diagnostics import Diagnostics, alarms
from holdsup.summaries.draws import copy_of_cells, in_blocks
from holdsup.summaries.output import Output
from holdsup.summaries.rules import Representation
from holdsup.summaries.selector import OutputSelector
from holdsup.summaries.statistics import in_whole_cells, warn
from holdsup.wording import printable

if TYPE_CHECKING:
    import xarray as xr

# An output of up to MOST_UNSCREENED values is checked in full. Of a larger one, the most suspect
# cells are: as many as hold SUSPECT_VALUES values, and at least FEWEST_SUSPECTS.
MOST_UNSCREENED = 4_000_000
SUSPECT_VALUES, FEWEST_SUSPECTS = 400_000, 10


def can_diagnose(output: Output) -> bool:
    known = _has_chains(output) or "divergences" in output.values.attrs
    return known and output.representation is Representation.DRAWS


def diagnose(output: Output, request: OutputSelector) -> Diagnostics:
    """The diagnostics of draws that are in memory."""
    values = output.values.transpose(*output.cell_dims, *output.core_dims).to_numpy()
    found, worst = _diagnose(values, output.values.attrs.get("divergences"), output, request)
    if worst is None or not output.cell_dims:
        return found
    cell = np.unravel_index(worst, values.shape[: len(output.cell_dims)])
    labels = [output.values.get_index(d)[at] for d, at in zip(output.cell_dims, cell, strict=True)]
    return replace(found, worst_cell=printable(", ".join(map(str, labels))))


def warning_when_computed(output: Output, request: OutputSelector) -> xr.DataArray:
    """The same lazy draws, of which each chunk raises its own alarms once it is computed."""
    import xarray as xr

    return xr.apply_ufunc(
        partial(_pass_and_warn, output=output.without_cells(), request=request),
        in_whole_cells(output),
        xr.Variable((), output.values.attrs.get("divergences", 0)),
        input_core_dims=[output.core_dims, []],
        output_core_dims=[output.core_dims],
        dask="parallelized",
        output_dtypes=[output.values.dtype],
        keep_attrs="override",
    )


def _pass_and_warn(
    values: Floats, divergences: Any, output: Output, request: OutputSelector
) -> Floats:
    for note in alarms({output.name: _diagnose(values, divergences, output, request)[0]}):
        warn(note)
    return values


def _has_chains(output: Output) -> bool:
    values = output.values
    return "chain" in values.dims or (
        "chain" in values.coords and values["chain"].dims in ((), ("draw",))
    )


def _diagnose(
    values: Floats, divergences: Any, output: Output, request: OutputSelector
) -> tuple[Diagnostics, int | None]:
    """From (cell..., [chain,] draw) to diagnostics and the flat index of the highest R-hat."""
    found = Diagnostics(divergences=None if divergences is None else int(divergences))
    if not _has_chains(output) or not values.size:
        return found, None
    chains = _equally_long(_chains(values, output))
    length, n_cells = chains[0].shape[-1], math.prod(chains[0].shape[:-1])
    found = replace(found, chains=len(chains), chain_length=length, cells=n_cells, cells_checked=0)
    if length < convergence.FEWEST_DRAWS:
        return found, None
    cells, n_draws = np.arange(n_cells), len(chains) * length
    if request.diagnose == "auto" and n_cells * n_draws > MOST_UNSCREENED:
        cells = convergence.most_suspect(chains, max(SUSPECT_VALUES // n_draws, FEWEST_SUSPECTS))
    rhat, bulk, tail = np.hstack(
        [
            _of_block(_block(chains, some, output.period), request.skipna)
            for some in in_blocks(cells, n_draws)
        ]
    )
    checked = int((~np.isnan(rhat)).sum())
    found = replace(found, cells_checked=checked, screened=len(cells) < n_cells)
    if not checked:
        return found, None
    return replace(
        found,
        rhat=float(np.nanmax(rhat)),
        ess_bulk=float(np.nanmin(bulk)),
        ess_tail=float(np.nanmin(tail)),
    ), int(cells[np.nanargmax(rhat)])


def _chains(values: Floats, output: Output) -> list[Floats]:
    """Each chain as (cell..., draw), without a copy where its draws lie together."""
    if "chain" in output.core_dims:
        return list(np.moveaxis(values, -2, 0))
    labels = np.broadcast_to(output.values["chain"], values.shape[-1])
    codes = np.unique(labels, return_inverse=True)[1]
    if (np.diff(codes) < 0).any():
        values = values[..., np.argsort(codes, kind="stable")]
    return np.split(values, np.bincount(codes).cumsum()[:-1], axis=-1)


def _equally_long(chains: Sequence[Floats]) -> list[Floats]:
    """Cut to the shortest. One that is too short to compare must not blind the check of others."""
    usable = [chain for chain in chains if chain.shape[-1] >= convergence.FEWEST_DRAWS] or chains
    length = min(chain.shape[-1] for chain in usable)
    return [chain[..., :length] for chain in usable]


def _block(chains: Sequence[Floats], cells: Ints, period: float | None) -> Floats:
    """A copy of these cells as (cell, chain, draw); angles as turns from their mean."""
    shape = chains[0].shape[:-1]
    block = np.stack([copy_of_cells(chain, cells, shape) for chain in chains], axis=1, dtype=float)
    if period is None:
        return block
    with np.errstate(invalid="ignore"):
        centre, _ = circular.mean_and_sd(block.reshape(len(block), -1), period, skipna=True)
        return circular.difference(block, np.nan_to_num(centre).reshape(-1, 1, 1), period)


def _of_block(block: Floats, skipna: bool) -> Floats:
    """As `rhat_and_ess`. A cell with NaN draws has a summary, and so a check, only if `skipna`."""
    missing = np.isnan(block)
    lengths = block.shape[2] - missing.sum(axis=2).max(axis=1)
    fewest = convergence.FEWEST_DRAWS if skipna else block.shape[2]
    if skipna and missing.any():
        block = np.take_along_axis(block, missing.argsort(axis=2, kind="stable"), axis=2)
    out = np.full((3, len(block)), np.nan)
    for length in np.unique(lengths[lengths >= fewest]):
        out[:, lengths == length] = convergence.rhat_and_ess(block[lengths == length, :, :length])
    return out
