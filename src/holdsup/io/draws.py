"""Model outputs from files: ArviZ netCDF, Stan CSV and tables."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from holdsup import limits
from holdsup.declaring import as_list, column_of, takes
from holdsup.errors import InputError, Note, Setting
from holdsup.options import DrawReading, Filtering, Where
from holdsup.progress import progress_bar
from holdsup.sources import stan
from holdsup.sources.draw_tables import OutputColumns, groups_and_weights, outputs_of
from holdsup.summaries import Aggregate, fits
from holdsup.summaries.bundle import GROUPS
from holdsup.tables import cells
from holdsup.tables.header import UNNAMED
from holdsup.tables.keys import ordered_codes, refuse_duplicates
from holdsup.tables.labels import filled_codes
from holdsup.tables.paths import each_source
from holdsup.tables.reading import read_each, read_one, read_rows
from holdsup.tables.table import selected
from holdsup.tables.totals import totals_among, totals_note, without_totals
from holdsup.wording import fold, listing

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
@progress_bar("Reading")
def read_outputs(sources: Any, options: DrawReading) -> ReadOutputs:
    """Model outputs, as a `bundle` for `summarize`.

    Args:
        sources: One netCDF file, a Stan file for each chain, or tables and frames to be stacked.

    Example:
        >>> from holdsup.io.draws import read_outputs
        >>> read_outputs({"draw": [0, 1, 2], "beta": [0.1, 0.4, 0.2]}).bundle["beta"].dims
        ('draw',)
    """
    many = each_source(sources)
    columns, where, group = options.columns or OutputColumns(), options.where, options.group
    # Outside tables, groups and weights are coordinates that the outputs already have.
    described = replace(columns, by=None, weights=None) != OutputColumns()
    if any(isinstance(s, str | os.PathLike) and Path(s).suffix.lower() in _NETCDF for s in many):
        if len(many) > 1 or described or options.sheet:
            raise InputError(
                "A netCDF file describes itself. Give it alone, with no column options."
            )
        return ReadOutputs(_read_netcdf(os.fspath(many[0]), group, where or {}))
    if group is not None:
        raise InputError("Only a netCDF file has groups. Leave out ", Setting("group"), ".")
    tables = [table for source in many for table in read_each([source], options)]
    settings = [stan.settings_of(table) for table in tables]
    if any(settings):
        if where or described:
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


def read_lookup(
    source: Any, request: Aggregate, options: Filtering
) -> tuple[Aggregate, tuple[Note, ...]]:
    """The request with the columns that its `by` and `weights` name, and the notes of reading.

    The table has a row for each label along one of the dimensions that are aggregated.
    """
    table = read_one(source, options)
    asked = {
        field: name
        for field, name in (("by", request.by), ("weights", request.weights))
        if isinstance(name, str)
    }
    if not asked:
        raise InputError(
            f"Name the columns to take from {table.name} with ",
            Setting("by"),
            " or ",
            Setting("weights"),
            ".",
        )
    taken = [table.column(name) for name in asked.values()]
    others = [c for c in table.columns if c not in taken and not UNNAMED.fullmatch(c)]
    keys = {dim: column for dim in request.over if (column := table.find(dim))}
    if not keys and len(others) == len(request.over) == 1:
        keys = {request.over[0]: others[0]}
    dim, key = next(iter(keys.items()), None) or ("", table.column(request.over[0]))
    notes = list(table.notes)
    table = without_totals(table, [key], notes)
    filled_codes(table, key)
    codes, labels = ordered_codes(table, key)
    refuse_duplicates(table, codes, (), lambda row: f"the same {dim}, {labels[codes[row]]!r}")
    # The cells that were filtered out of the outputs are not missing from them.
    kept = np.ones(len(table), dtype=bool)
    for condition, wanted in (options.where or {}).items():
        name, negated = column_of(condition)
        if column := key if fold(name) == fold(dim) else table.find(name):
            rows, held = table.codes(column)
            named = np.any([cells.matching(held, text) for text in as_list(wanted)], axis=0)
            kept &= named[rows] != negated
    entries = groups_and_weights(table, asked.get("by"), asked.get("weights"))
    index = pd.Index(labels[codes], name=dim)
    found = {f: pd.Series(entries[name], index, name=name)[kept] for f, name in asked.items()}
    return request.model_copy(update=found), tuple(notes)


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
