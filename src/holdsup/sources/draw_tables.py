"""Outputs from tables of draws, quantiles, intervals, moments or points."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from holdsup import limits
from holdsup.arrays import Ints
from holdsup.errors import InputError, Note, Setting
from holdsup.sources.stan import DIVERGENT, divergent_rows, gather, with_chains
from holdsup.summaries import Representation, from_interval, from_moments
from holdsup.summaries.rules import as_representation
from holdsup.tables.cells import is_missing, is_number
from holdsup.tables.header import UNNAMED
from holdsup.tables.keys import (
    first_of,
    first_rows,
    is_blank,
    joint_codes,
    ordered_codes,
    refuse_duplicates,
    without,
)
from holdsup.tables.labels import refuse_misspelt
from holdsup.tables.table import Table
from holdsup.tables.totals import without_totals
from holdsup.wording import listing

DRAW_COLUMNS = ("draw", ".draw", "sample_id", "sample", "iteration", ".iteration", "draw__")
LEVEL_COLUMNS = ("quantile_level", "quantile")
_CHAIN = ("chain", ".chain", "chain__")
_VALUE = ("value", ".value", "predicted", "prediction", ".prediction", ".epred", "point")
_VARIABLE = ("variable", ".variable", "parameter")
_FRACTION = re.compile(r"[.,]\d*[1-9]")
_SD = ("sd", "std")
_LOWER, _UPPER = ("lower", ".lower"), ("upper", ".upper")


@dataclass(frozen=True)
class OutputColumns:
    """What a table's columns hold, where their names do not say. `alpha` belongs to intervals.

    The columns `by` and `weights` become coordinates of those names, to aggregate with.
    """

    value: str | None = None
    draw: str | None = None
    quantile: str | None = None
    representation: str | None = None
    alpha: float | None = None
    by: str | None = None
    weights: str | None = None


@dataclass(frozen=True)
class _Axis:
    """One or more dimensions, with each row's position among the product of their labels."""

    coords: dict[str, Any]
    codes: Ints


def outputs_of(table: Table, columns: OutputColumns) -> tuple[dict[str, xr.DataArray], list[Note]]:
    """The outputs in a table. Columns that tell rows apart become dimensions."""
    notes: list[Note] = []
    draw = _column(table, columns.draw, DRAW_COLUMNS)
    level = _column(table, columns.quantile, LEVEL_COLUMNS)
    rep = _representation(table, columns, draw, level)
    for name in filter(None, (columns.by, columns.weights)):
        table.column(name)
    if columns.alpha is not None and rep is not Representation.INTERVAL:
        raise InputError(
            f"{table.name} holds {rep.value}, and ", Setting("alpha"), " describes an interval."
        )
    if rep is Representation.DRAWS:
        return _draws(_numbered(table, draw, notes), draw, columns, notes), notes
    if rep is Representation.QUANTILES:
        level = level or table.column("quantile")
        table = _numbered(table, level, notes)
        levels, codes = np.unique(table.numbers(level).round(7), return_inverse=True)
        value, axis = _value_column(table, columns, [level]), _Axis({"quantile": levels}, codes)
        return _long(table, [value], axis, [level], columns, notes), notes
    return _side_by_side(table, rep, columns, notes), notes


def _column(table: Table, named: str | None, usual: Sequence[str]) -> str | None:
    return table.column(named) if named else first_of(table, usual)


def _representation(
    table: Table, columns: OutputColumns, draw: str | None, level: str | None
) -> Representation:
    if columns.representation:
        return as_representation(columns.representation)
    fits = {
        Representation.DRAWS: columns.draw,
        Representation.QUANTILES: columns.quantile,
    }
    if not any(fits.values()):
        fits = {
            Representation.DRAWS: draw or table.find("lp__"),
            Representation.QUANTILES: level,
            Representation.INTERVAL: first_of(table, _LOWER) and first_of(table, _UPPER),
            Representation.MOMENTS: table.find("mean") and first_of(table, _SD),
        }
    found = [rep for rep, column in fits.items() if column]
    if len(found) != 1:
        problem = f"the columns fit {listing(found)}" if found else "no column says what it holds"
        raise InputError(
            f"{table.name}: {problem} ({listing(map(repr, table.columns), 12)}). Name the column "
            "with ",
            Setting("draw_col"),
            " or ",
            Setting("quantile_col"),
            ", or give ",
            Setting("representation"),
            ".",
        )
    return found[0]


def _numbered(table: Table, column: str | None, notes: list[Note]) -> Table:
    if column is None:
        return without_totals(table, [], notes)
    table = without_totals(table, [column], notes)
    return without(table, is_blank(table, column), f"no {column!r}", notes)


def _draws(
    table: Table, draw: str | None, columns: OutputColumns, notes: list[Note]
) -> dict[str, xr.DataArray]:
    axis, lengths = _draw_axis(table, draw)
    used = [draw, *map(table.find, (*DRAW_COLUMNS, *_CHAIN, *DIVERGENT))]
    if len(first_rows(axis.codes)) == len(table):
        arrays = _one_row_a_draw(table, axis, columns, used, notes)
    else:
        arrays = _long(table, [_value_column(table, columns, used)], axis, used, columns, notes)
    divergent = divergent_rows(table)
    divergences = None if divergent is None else len(np.unique(axis.codes[divergent]))
    return with_chains(arrays, lengths, divergences, notes)


def _draw_axis(table: Table, draw: str | None) -> tuple[_Axis, list[int]]:
    """The axis, and the length of each chain. Chains of equal length stay apart; others pool."""
    chain = first_of(table, _CHAIN)
    parts = [ordered_codes(table, chain)[0]] if chain else []
    parts.append(ordered_codes(table, draw)[0] if draw else np.arange(len(table)))
    codes = joint_codes(parts, len(table))
    lengths = np.bincount(parts[0][first_rows(codes)]).tolist() if chain else []
    if len(set(lengths)) == 1:
        coords = {"chain": np.arange(len(lengths)), "draw": np.arange(lengths[0])}
        return _Axis(coords, codes), lengths
    return _Axis({"draw": np.arange(codes.max() + 1)}, codes), lengths


def _one_row_a_draw(
    table: Table, axis: _Axis, columns: OutputColumns, used: Sequence[str | None], notes: list[Note]
) -> dict[str, xr.DataArray]:
    others = [name for name in _named(table) if name not in used and not name.endswith("__")]
    if columns.value or first_of(table, _VALUE):
        # A long table of one cell.
        return _long(table, [_value_column(table, columns, used)], axis, used, columns, notes)
    names = [name for name in others if table.is_numeric(name)]
    if not names:
        raise InputError(f"{table.name}: no column holds numbers to summarize. Check the file.")
    text = [name for name in others if name not in names]
    if varying := [name for name in text if len(table.codes(name)[1]) > 1]:
        raise InputError(
            f"{table.name}: each draw has one row, and its {listing(map(repr, varying))} varies "
            "and is not a number. If that names cells, number the draws within each cell; "
            "otherwise write plain numbers, or remove it."
        )
    if text:
        message = f"Left out {listing(map(repr, text))}: empty, or the same text in every row."
        notes.append(Note("columns_left_out", message))
    rows = first_rows(axis.codes).reshape([len(labels) for labels in axis.coords.values()])
    return gather({name: table.numbers(name)[rows] for name in names}, list(axis.coords))


def _named(table: Table) -> list[str]:
    """The columns but for a saved index, which holds no values."""
    return [name for name in table.columns if not UNNAMED.fullmatch(name)]


def _value_column(table: Table, columns: OutputColumns, used: Sequence[str | None]) -> str:
    if value := _column(table, columns.value, _VALUE):
        return value
    used = [*used, *_describing(table, columns)]
    numeric = [name for name in _named(table) if name not in used and table.is_numeric(name)]
    if len(numeric) != 1:
        raise InputError(
            f"{table.name}: cannot tell which column holds the values. Name one of "
            f"{listing(map(repr, numeric or table.columns), 12)} with ",
            Setting("value_col"),
            ".",
        )
    return numeric[0]


def _side_by_side(
    table: Table, rep: Representation, columns: OutputColumns, notes: list[Note]
) -> dict[str, xr.DataArray]:
    """A row for each cell, with its bounds or moments in columns."""
    if rep is Representation.POINT:
        values = [_value_column(table, columns, [])]
    elif rep is Representation.MOMENTS:
        values = [table.column(columns.value or "mean"), first_of(table, _SD) or table.column("sd")]
    elif columns.alpha is None:
        raise InputError(
            f"{table.name} holds intervals. Say how often they miss: ",
            Setting("alpha", 0.2),
            " for 80% intervals.",
        )
    else:
        point = _column(table, columns.value, _VALUE)
        ends = [first_of(table, names) or table.column(names[0]) for names in (_LOWER, _UPPER)]
        values = [*ends, point] if point else ends
    single = _Axis({}, np.zeros(len(table), dtype=np.int64))
    layers = [_long(table, [value, *values], single, [], columns, []) for value in values[1:]]
    first = _long(table, values, single, [], columns, notes)
    arrays = {}
    for index, (name, array) in enumerate(first.items()):
        rest = [list(layer.values())[index] for layer in layers]
        name = "value" if rest and name == values[0] else name
        if rep is Representation.MOMENTS:
            array = from_moments(array, *rest)
        elif columns.alpha is not None:
            point_array = rest[1] if len(rest) > 1 else None
            array = from_interval(array, rest[0], point=point_array, alpha=columns.alpha)
        arrays[name] = array
    return arrays


def _long(
    table: Table,
    values: list[str],
    axis: _Axis,
    used: Sequence[str | None],
    columns: OutputColumns,
    notes: list[Note],
) -> dict[str, xr.DataArray]:
    """The first of `values` as an array for each variable, or as one named for its column."""
    variable = first_of(table, _VARIABLE)
    used = [*used, *values, variable, *_describing(table, columns)]
    others = [name for name in table.columns if name not in used]
    codes, names = table.codes(variable) if variable else (axis.codes * 0, values[:1])
    arrays, ignored = {}, set(others)
    for code, name in enumerate(names):
        rows = np.flatnonzero(codes == code)
        part, along = table.take(rows), _Axis(axis.coords, axis.codes[rows])
        if "quantile" in axis.coords:
            held, positions = np.unique(along.codes, return_inverse=True)
            along = _Axis({"quantile": axis.coords["quantile"][held]}, positions)
        cells = _cell_axes(part, others, along.codes)
        ignored -= {dim for cell in cells for dim in cell.coords}
        coords = {
            column: _coordinate(part, column, entries, cells)
            for column, entries in groups_and_weights(part, columns.by, columns.weights).items()
        }
        cube = _cube(str(name), part, values[0], [along, *cells], notes)
        arrays[str(name)] = cube.assign_coords(coords)
    if ignored:
        unused = listing(repr(name) for name in others if name in ignored)
        notes.append(
            Note("columns_left_out", f"Left out {unused}: not needed to tell cells apart.")
        )
    return arrays


def _describing(table: Table, columns: OutputColumns) -> list[str]:
    return [table.column(name) for name in (columns.by, columns.weights) if name]


def groups_and_weights(table: Table, by: str | None, weights: str | None) -> dict[str, np.ndarray]:
    """Each row's group and weight, under the names that were asked for. A gap is '' or NaN."""
    found = {}
    if by:
        refuse_misspelt(table, by)
        codes, labels = ordered_codes(table, by)
        found[by] = np.where(list(map(is_missing, labels)), "", labels)[codes]
    if weights:
        found[weights] = table.numbers(weights)
    return found


def _coordinate(
    table: Table, column: str, entries: np.ndarray, cells: list[_Axis]
) -> tuple[list[str], np.ndarray]:
    """A column's entries, along the fewest dimensions that determine them."""
    codes = pd.factorize(entries)[0]

    def twins(axes: list[_Axis]) -> Ints:
        key = joint_codes([axis.codes for axis in axes], len(table))
        return first_rows(key)[key]

    if (differs := codes != codes[first := twins(cells)]).any():
        row = int(differs.argmax())
        raise InputError(
            f"{table.place(first[row])} and {table.place(row)} give one cell two values of "
            f"{column!r}. Correct one. A column that tells cells apart is a dimension, which "
            "stays without ",
            Setting("by"),
            ".",
        )
    for axis in list(cells):
        if (codes == codes[twins(rest := [each for each in cells if each is not axis])]).all():
            cells = rest
    dims = {dim: len(labels) for axis in cells for dim, labels in axis.coords.items()}
    cube = np.full([1, *dims.values()], np.nan, dtype=entries.dtype)
    cube[(np.zeros_like(codes), *(axis.codes for axis in cells))] = entries
    return list(dims), cube[0, ...]


def _cell_axes(table: Table, candidates: list[str], within: Ints) -> list[_Axis]:
    """The fewest columns that tell the rows of one draw or level apart.

    Measurements go before labels, and columns with many labels before those with few. A column of
    text goes only if the others determine it, or cells with different draws or levels would merge.
    """
    found = {name: table.codes(name) for name in candidates}

    def distinct(names: list[str], *also: Ints) -> int:
        return int(joint_codes([*also, *(found[name][0] for name in names)], len(table)).max())

    def is_measurement(name: str) -> bool:
        return any(is_number(label) and _FRACTION.search(label) for label in found[name][1][:100])

    # A saved index, or any number that differs in every row, labels nothing that has several rows.
    ids = [
        c for c in candidates if within.any() and len(found[c][1]) == len(table) > within.max() + 1
    ]
    kept = [name for name in candidates if not (name in ids and table.is_numeric(name))]
    for name in sorted(kept, key=lambda c: (is_measurement(c), len(found[c][1])))[::-1]:
        also = [within] if table.is_numeric(name) else []
        if distinct([other for other in kept if other != name], *also) == distinct(kept, *also):
            kept.remove(name)
    found = {name: ordered_codes(table, name) for name in kept}
    for name in kept:
        # Cells 'a' and 'A' that each have all their rows are two cells.
        if np.ptp(np.bincount(found[name][0])) and not table.is_numeric(name):
            refuse_misspelt(table, name)
    return [_Axis({name: found[name][1].astype(str)}, found[name][0]) for name in kept]


def _cube(
    name: str, table: Table, value: str, axes: list[_Axis], notes: list[Note]
) -> xr.DataArray:
    key = joint_codes([axis.codes for axis in axes], len(table))
    refuse_duplicates(
        table, key, [value], f"the same entry of {name!r}", "Filter with ", Setting("where"), "."
    )
    shape = [math.prod(map(len, axis.coords.values())) for axis in axes]
    coords = {dim: labels for axis in axes for dim, labels in axis.coords.items()}
    remedy = "Remove row ids and other columns that are not labels, or use ", Setting("where"), "."
    most = min(limits.CELLS, max(limits.SPARSE_CELLS, limits.CELLS_FOR_A_ROW * len(table)))
    limits.check_size(f"{table.name}: {' × '.join(coords)}", math.prod(shape), most, *remedy)
    cube = np.full(shape, np.nan)
    cube[tuple(axis.codes for axis in axes)] = table.numbers(value)
    if absent := cube.size - len(table):
        message = (
            f"{name}: no row for {absent:,} of {cube.size:,} combinations of {listing(coords)}"
        )
        notes.append(Note("absent_rows", f"{message}; they are NaN."))
    cube = cube.reshape([len(labels) for labels in coords.values()])
    return xr.DataArray(cube, coords=coords, dims=list(coords))
