"""Model outputs from files: ArviZ netCDF, Stan CSV and tables."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from holdsup import limits
from holdsup.declaring import column_of, takes
from holdsup.errors import InputError, Note, Setting
from holdsup.options import DrawReading, Where
from holdsup.sources import stan
from holdsup.sources.draw_tables import OutputColumns, outputs_of
from holdsup.summaries import fits
from holdsup.summaries.bundle import GROUPS
from holdsup.tables import cells
from holdsup.tables.reading import read_each, read_rows
from holdsup.tables.table import selected
from holdsup.tables.totals import totals_among, totals_note
from holdsup.wording import listing

_NETCDF = (".nc", ".nc4", ".netcdf", ".cdf", ".h5", ".hdf5")


@dataclass(frozen=True)
class ReadOutputs:
    """A bundle for `summarize`, and what reading it left out."""

    bundle: xr.DataTree | xr.Dataset | dict[str, xr.DataArray]
    notes: tuple[Note, ...] = ()

    def set_period(self, period: float) -> None:
        """Declare every output circular, which a table has no way to say."""
        if not 0 < period < np.inf:
            raise InputError(f"A period must be a positive number, such as 360; got {period}.")
        bundles: list[Any] = [self.bundle]
        if isinstance(self.bundle, xr.DataTree):
            bundles = [node.data_vars for node in self.bundle.subtree]
        for bundle in bundles:
            for array in bundle.values():
                array.attrs["period"] = period

    def without_totals(self, dims: Sequence[str]) -> "ReadOutputs":
        """Less the labels such as 'Total' in a table, which a sum over `dims` would count twice."""
        if not isinstance(self.bundle, dict):
            return self
        arrays, dropped = dict(self.bundle), []
        for name, array in self.bundle.items():
            for dim in (dim for dim in dims if dim in array.coords):
                totals = totals_among(array[dim].values.astype(str).tolist())
                arrays[name] = arrays[name].drop_sel({dim: totals}) if totals else arrays[name]
                dropped += totals
        return ReadOutputs(arrays, (*self.notes, totals_note(dropped))) if dropped else self


@takes(DrawReading)
def read_outputs(sources: Any, options: DrawReading) -> ReadOutputs:
    """Model outputs, as a `bundle` for `summarize`.

    Args:
        sources: One netCDF file, a Stan file for each chain, or tables and frames to be stacked.

    Example:
        >>> from holdsup.io.draws import read_outputs
        >>> read_outputs({"draw": [0, 1, 2], "beta": [0.1, 0.4, 0.2]}).bundle["beta"].dims
        ('draw',)
    """
    many = list(sources) if isinstance(sources, list | tuple) else [sources]
    columns, where, group = options.columns or OutputColumns(), options.where, options.group
    if any(isinstance(s, str | os.PathLike) and Path(s).suffix.lower() in _NETCDF for s in many):
        if len(many) > 1 or columns != OutputColumns() or options.sheet:
            raise InputError(
                "A netCDF file describes itself. Give it alone, with no column options."
            )
        return ReadOutputs(_read_netcdf(os.fspath(many[0]), group, where or {}))
    if group is not None:
        raise InputError("Only a netCDF file has groups. Leave out ", Setting("group"), ".")
    tables = [table for source in many for table in read_each([source], options)]
    settings = [stan.settings_of(table) for table in tables]
    if any(settings):
        if where or columns != OutputColumns():
            raise InputError(
                "A Stan file describes itself. Leave out ",
                Setting("where"),
                " and the column options; ",
                Setting("output"),
                " picks variables.",
            )
        arrays, notes = stan.read_chains(tables, settings)
    else:
        arrays, notes = outputs_of(read_rows(tables, options), columns)
    return ReadOutputs(arrays, (*(note for table in tables for note in table.notes), *notes))


def _read_netcdf(path: str, group: str | None, where: Where) -> xr.DataTree | xr.Dataset:
    if not os.path.isfile(path):
        raise InputError(f"{path}: there is no such file. Check the path.")
    try:
        tree = xr.open_datatree(path, engine="h5netcdf", decode_timedelta=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path}: not a readable netCDF-4 file ({error}). Save it again with to_netcdf."
        ) from None
    with tree:
        held = {node.path.lstrip("/"): node.to_dataset() for node in tree.subtree if node.data_vars}
        names = [group] if group else ["", *GROUPS["expected"], *GROUPS["predictive"]]
        chosen = {name: held[name] for name in names if name in held}
        if not chosen:
            raise InputError(
                f"{path}: there is no group {group or 'posterior'!r} with variables. "
                "Name one with ",
                Setting("group"),
                f"; it has {listing(held, 12) or 'none'}.",
            )
        for dim, _ in map(column_of, where):
            if not any(dim in dataset.dims for dataset in chosen.values()):
                raise InputError(
                    f"{path}: there is no dimension {dim!r} to filter. Check ",
                    Setting("where"),
                    ".",
                )
        reports = {fits.sampler_group(name) for name in chosen} & set(held)
        kept = {name: _filtered(held[name], where, path) for name in (*chosen, *reports)}
        chosen = {name: fits.with_divergences(name, kept) for name in chosen}
        limits.check_size(
            f"{path}: values",
            sum(array.size for dataset in chosen.values() for array in dataset.values()),
            limits.NETCDF_VALUES,
            "Use ",
            Setting("group"),
            " or ",
            Setting("where"),
            ", or open it in Python with chunks, which summarize keeps lazy.",
        )
        loaded = {name: dataset.load() for name, dataset in chosen.items()}
    return (
        loaded[group] if group else xr.DataTree.from_dict({f"/{k}": v for k, v in loaded.items()})
    )


def _filtered(dataset: xr.Dataset, where: Where, path: str) -> xr.Dataset:
    for key, wanted in where.items():
        if (dim := column_of(key)[0]) not in dataset.dims:
            continue
        labels = np.array([cells.as_text(label) for label in dataset.get_index(dim)], object)
        dataset = dataset.isel({dim: selected(labels, key, wanted, path)})
    return dataset
