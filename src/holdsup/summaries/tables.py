"""Summaries as tables, and `summary.json`."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from holdsup import limits
from holdsup.arrays import plain
from holdsup.errors import InputError, Note
from holdsup.files import PathLike
from holdsup.progress import progress_bar
from holdsup.summaries.diagnostics import Diagnostics
from holdsup.writing import write_files

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

MOST_VALUES = 10_000_000


@dataclass(frozen=True)
class ScoreSummaryTable:
    """One output's summary. A row is a cell: its label along each of `dims`, then its statistics.

    `flagged` marks points that were aggregated. `draws` has the thinned draws of each row.

    Example:
        >>> from holdsup.summaries import from_draws, summarize, summary_tables
        >>> output = from_draws([[1, 10], [3, 30]], dims="store")
        >>> (table,) = summary_tables(summarize(output, summary="mean"))
        >>> table.columns, table.rows
        (('store', 'mean'), ((0, 2.0), (1, 20.0)))
    """

    variable: str
    dims: tuple[str, ...]
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    representation: str
    units: str
    kind: str | None = None
    aggregated: str | None = None
    flagged: bool = False
    period: float | None = None
    alpha: float | None = None
    point_is: str | None = None
    draws: tuple[tuple[float | None, ...], ...] | None = None
    notes: tuple[Note, ...] = ()
    diagnostics: Diagnostics | None = None

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        frame = pd.DataFrame(list(self.rows), columns=list(self.columns))
        return frame.astype(dict.fromkeys(self.columns[len(self.dims) :], float))

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON. A field that does not apply, such as `period` on a line, is absent."""
        return {key: value for key, value in plain(self).items() if value is not None}


@progress_bar("Making tables")
def summary_tables(result: xr.DataArray | xr.Dataset | xr.DataTree) -> list[ScoreSummaryTable]:
    """A table for each output in what `summarize` or `counterfactual` returned.

    Args:
        result: The summaries, with at most 10 million values, thinned draws included.

    Example:
        >>> from holdsup.summaries import from_point, summarize, summary_tables
        >>> result = summarize({"sales": from_point([3, 5]), "cost": from_point([1, 2])})
        >>> [table.variable for table in summary_tables(result)]
        ['sales', 'cost']
    """
    import xarray as xr

    arrays: dict[Any, xr.DataArray]
    if isinstance(result, xr.DataTree):
        arrays = {
            f"{node.path}/{name}".lstrip("/"): array
            for node in result.subtree
            for name, array in node.data_vars.items()
        }
    else:
        arrays = {result.name: result} if isinstance(result, xr.DataArray) else dict(result)
    size = sum(
        array.size + getattr(array.attrs.get("draws"), "size", 0) for array in arrays.values()
    )
    remedy = "Aggregate, or choose fewer outputs or draws."
    limits.check_size("Values in the summary tables", size, MOST_VALUES, remedy)
    return [_table(str(name), array) for name, array in arrays.items()]


def diagnostics_of(tables: Sequence[ScoreSummaryTable]) -> dict[str, Diagnostics]:
    return {table.variable: table.diagnostics for table in tables if table.diagnostics}


@progress_bar("Making tables")
def summary_json(tables: list[ScoreSummaryTable], notes: tuple[Note, ...] = ()) -> str:
    """The text of `summary.json`. `notes` are those that concern no one table."""
    document = {"tables": [table.to_dict() for table in tables], "notes": plain(notes)}
    return json.dumps({"schema_version": 1, **document}, allow_nan=False, ensure_ascii=False) + "\n"


def write_summary(
    result: xr.DataArray | xr.Dataset | xr.DataTree, path: PathLike, *, force: bool = False
) -> None:
    """Save what `summarize` or `counterfactual` returned as `summary.json`.

    Args:
        result: The summaries, with at most 10 million values, thinned draws included.
        path: The file to write. Missing folders are made.
        force: Replace the file even if it is not as holdsup wrote it.

    Example:
        >>> from holdsup.summaries import from_draws, summarize, write_summary
        >>> write_summary(summarize(from_draws([1, 2, 3])), "summary.json")
    """
    write_files({Path(path): summary_json(summary_tables(result))}, force=force)


def _table(variable: str, array: xr.DataArray) -> ScoreSummaryTable:
    attrs = array.attrs
    if "stat" not in array.dims or "stats" not in attrs:
        raise InputError(f"{variable} is not a summary. Pass what summarize returned.")
    stats = [stat for stat in array["stat"].to_numpy().tolist() if stat in attrs["stats"].split()]
    dims = tuple(str(dim) for dim in array.dims if dim != "stat")
    cells = itertools.product(*(_labels(array, dim) for dim in dims))
    numbers = _by_cell(array.sel(stat=stats), dims, "stat")
    draws = None
    if "draws" in attrs:
        draws = _by_cell(attrs["draws"].reindex_like(array), dims, "draw")
    return ScoreSummaryTable(
        variable=variable,
        dims=dims,
        columns=(*dims, *stats),
        rows=tuple((*cell, *row) for cell, row in zip(cells, numbers, strict=True)),
        flagged=bool(attrs.get("flagged")),
        draws=draws,
        diagnostics=Diagnostics.from_attrs(attrs),
        notes=tuple(
            Note(*line.split(": ", 1)) for line in attrs.get("notes", "").split("\n") if line
        ),
        **{key: attrs[key] for key in _COPIED if key in attrs},
    )


_COPIED = ("representation", "units", "kind", "aggregated", "period", "alpha", "point_is")


def _by_cell(array: xr.DataArray, dims: tuple[str, ...], last: str) -> tuple[tuple[Any, ...], ...]:
    values = array.transpose(*dims, last).to_numpy()
    return tuple(map(tuple, plain(values.reshape(math.prod(values.shape[:-1]), values.shape[-1]))))


def _labels(array: xr.DataArray, dim: str) -> list[Any]:
    index = array.get_index(dim)
    return plain(index.to_numpy()) if index.dtype.kind in "biuf" else _as_text(index)


def _as_text(index: pd.Index) -> list[str]:
    # Dates at midnight lose their time only if the whole index is converted at once.
    return [str(label) for label in (index.astype(str) if index.dtype.kind == "M" else index)]
