"""The order of forecast dates, and how many of them one forecast reaches over."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError
from holdsup.tables.cells import as_text
from holdsup.tables.keys import first_of, holds_dates
from holdsup.tables.table import Table

TARGET_DATES = ("target_end_date", "target_date", "valid_date", "valid_time", "ds")
HORIZON = re.compile(r"horizon|lead|ahead|step|^h$|^target$", re.IGNORECASE)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_LEADING_NUMBER = re.compile(r"\D*?(-?\d{1,9})")


def times_of(table: Table, column: str, local: bool = False) -> Floats:
    """Dates as days, or the numbers of periods as they are."""
    times = table.numbers(column) if _is_counted(table, column) else _days(table, column, local)
    if (blank := np.isnan(times)).any():
        raise InputError(
            f"{table.place(int(blank.argmax()))}: this forecast has no {column}. Fill it in, or "
            "remove the row."
        )
    return times


def calendar_of(table: Table, time: str) -> tuple[Ints, tuple[str, ...], Floats]:
    """Each row's place among the dates in order, and their labels and times."""
    times, first, date = np.unique(
        times_of(table, time, local=True), return_index=True, return_inverse=True
    )
    if _is_counted(table, time):
        return date, tuple(map(as_text, times)), times
    return (
        date,
        tuple(map(as_text, pd.DatetimeIndex(table.take(first).dates(time, local=True)))),
        times,
    )


def horizon_of(table: Table, time: str, case_columns: Sequence[str]) -> int | None:
    """The most forecast dates whose forecasts can be open at once; None if nothing tells.

    `table` has a row for each case. A column of target dates settles it; else a column of horizons.
    """
    times = times_of(table, time)
    dates, dated = np.unique(times), not _is_counted(table, time)
    others = [column for column in dict.fromkeys([*case_columns, *table.columns]) if column != time]
    targets = [c for c in (first_of(table, TARGET_DATES), *case_columns) if c != time]
    target = next((c for c in targets if c and dated and _is_dated(table, c)), None)
    if not dated and (named := first_of(table, TARGET_DATES)) and named != time:
        target = named if _is_counted(table, named) else None
    if target:
        ends = _days(table, target) if dated else table.numbers(target)
        if (ends >= times).any():
            # A target on the day of forecasting counts as one step, as do those before it.
            side: Any = "right" if (ends <= times).any() else "left"
            reach = np.searchsorted(dates, ends, side) - np.searchsorted(dates, times)
            return int(reach[~np.isnan(ends)].max())
    for column in filter(HORIZON.search, others):
        found = filter(None, map(_LEADING_NUMBER.match, table.codes(column)[1]))
        if len(steps := np.unique([int(match[1]) for match in found])):
            spacing = np.median(np.diff(dates)) if len(dates) > 1 else 1
            # Horizons of 7, 14 and 21 on weekly dates are in days.
            if spacing > 1 and (steps % spacing == 0).all():
                steps = steps // spacing
            return int(max(steps[-1] + (steps[0] <= 0), 1))
    return None


def _is_dated(table: Table, column: str) -> bool:
    if table.frame[column].dtype.kind == "M" or holds_dates(table, column):
        return True
    return all(map(_COMPACT_DATE.fullmatch, table.filled(column) or [""]))


def _is_counted(table: Table, column: str) -> bool:
    return not _is_dated(table, column) and table.is_numeric(column)


def _days(table: Table, column: str, local: bool = False) -> Floats:
    return (table.dates(column, local) - np.datetime64(0, "s")) / np.timedelta64(1, "D")
