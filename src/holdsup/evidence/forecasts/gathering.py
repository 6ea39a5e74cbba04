"""The rows of a long table, gathered into forecasts.

Rows that follow each other and differ only in their part and value are a run. Labels are checked
and matched on the first row of each run, its head, since a hub has millions of rows.
"""

from typing import Any

import numpy as np

from holdsup import limits
from holdsup.arrays import Floats, Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.forecasts import parts
from holdsup.evidence.forecasts.columns import Columns
from holdsup.metrics.of_forecasts import CDF, PMF
from holdsup.options import ForecastOptions
from holdsup.tables.header import UNNAMED
from holdsup.tables.keys import (
    finite_numbers,
    is_blank,
    joint_codes,
    refuse_duplicates,
)
from holdsup.tables.labels import excluded, refuse_row_ids
from holdsup.tables.runs import Runs
from holdsup.tables.table import Table
from holdsup.tables.totals import totals_of_cases
from holdsup.wording import count, listing


def _runs(rows: Table, columns: Columns) -> Runs:
    # The truth of a category is found by its name.
    own = columns.values if columns.form in (PMF, CDF) else (*columns.values, columns.part)
    return Runs.of(rows, (c for c in rows.columns if c not in own and not UNNAMED.fullmatch(c)))


def scorable(table: Table, columns: Columns, options: ForecastOptions, notes: list[Note]) -> Runs:
    """Less totals, excluded models, and rows that are no part of such a forecast."""
    runs, model = _runs(table, columns), str(columns.model)
    refuse_row_ids(runs.heads, [model], "model_col")
    refuse_row_ids(runs.heads, columns.sites, "site", columns.most_sites)
    named = [model, *columns.sites, *columns.case]
    runs = runs.without(totals_of_cases(runs.heads, named, notes, as_list(options.keep)))
    codes, names = runs.heads.codes(model)
    if unwanted := excluded(as_list(options.exclude), columns.models):
        notes.append(Note("excluded", f"Left out as asked: {listing(unwanted)}."))
        runs = runs.without(np.isin(names, unwanted)[codes])
    table, (value,), part = runs.rows, columns.values, columns.part
    empty = np.isnan(table.numbers(value))
    partless = is_blank(table, part) if part else empty & runs.by_row(is_blank(runs.heads, model))
    if (empty | partless).all():
        raise InputError(
            f"{table.name}: no row is left with {listing(map(repr, filter(None, (value, part))))}. "
            "Check those columns, ",
            *(Setting("where"), " and ", Setting("exclude"), "."),
        )
    if not partless.any():
        return runs
    if bare := (empty & partless).sum():
        notes.append(Note("no_forecast", f"Left out {count(bare, 'row')} with no forecast."))
    if points := (~empty & partless).sum():
        message = f"Left out {count(points, 'row')} with no {part}, such as point forecasts."
        notes.append(Note("point_rows", message))
    return _runs(table.take(~partless), columns)


def refuse_own_labels(runs: Runs, columns: Columns) -> None:
    named = {str(columns.model): "model_col"} | dict.fromkeys(columns.sites, "site")
    named |= dict.fromkeys(columns.case, "case_col")
    for column in named if columns.part else ():
        if runs.heads.count_distinct(column) == len(runs.rows) and (
            runs.rows.count_distinct(str(columns.part)) > 1
        ):
            raise InputError(
                f"{runs.rows.name}: every row has its own {column!r}. Check that no row id is "
                "given as ",
                Setting(named[column]),
                ".",
            )


def _refuse_twins(table: Table, key: Ints, columns: Columns) -> None:
    what = "one model's forecast of the same case" + f" and {columns.part}" * bool(columns.part)
    values, remedy = [*columns.values, columns.truth], columns.refusal_of_twins()
    refuse_duplicates(table, joint_codes([key], len(key)), values, what, *remedy)


def on_grid(runs: Runs, forecast: Ints, position: Any, width: int, columns: Columns) -> Floats:
    """Forecast × part, NaN for a gap. `forecast` is by run, and `position` by row."""
    table, size = runs.rows, (int(forecast.max()) + 1) * width
    remedy = "Check ", Setting("quantile_col"), ", or use ", Setting("draw_col"), "."
    limits.check_size(f"{table.name}: forecasts × levels", size, 4 * limits.CELLS, *remedy)
    key, seen = runs.by_row(forecast * width), np.zeros(size, dtype=bool)
    key += position
    seen[key] = True
    if np.count_nonzero(seen) < len(key):
        _refuse_twins(table, key, columns)
    values = np.full(size, np.nan)
    values[key] = finite_numbers(table, columns.values[0])
    return values.reshape(-1, width)


def samples(runs: Runs, forecast: Ints, columns: Columns) -> list[tuple[Ints, Floats]]:
    """For each size of forecast: which forecasts have it, and their samples."""
    table, of_row = runs.rows, runs.by_row(forecast)
    position = parts.sample_numbers(table, str(columns.part))
    order = np.argsort(key := of_row * (position.max() + 1) + position, kind="stable")
    if (np.diff(key[order]) == 0).any():
        _refuse_twins(table, key, columns)
    values, sizes = finite_numbers(table, columns.values[0])[order], np.bincount(of_row)
    starts, of_size = sizes.cumsum() - sizes, (np.flatnonzero(sizes == n) for n in np.unique(sizes))
    return [(own, values[starts[own, None] + np.arange(sizes[own[0]])]) for own in of_size]
