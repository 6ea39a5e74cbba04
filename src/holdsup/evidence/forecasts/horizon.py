"""The order of forecast dates, and how many of them one forecast reaches over."""

import re
from collections.abc import Sequence

import numpy as np

from holdsup.arrays import Floats
from holdsup.errors import InputError
from holdsup.tables.keys import first_of, holds_dates, is_blank
from holdsup.tables.table import Table

TARGET_DATES = ("target_end_date", "target_date", "valid_date", "valid_time")
HORIZON = re.compile(r"horizon|lead|ahead|step|^h$|^target$", re.IGNORECASE)
_LEADING_NUMBER = re.compile(r"\D*?(-?\d{1,9})")


def times_of(table: Table, column: str) -> Floats:
    """Dates as days, or the numbers of periods as they are."""
    if (blank := is_blank(table, column)).any():
        raise InputError(
            f"{table.place(int(blank.argmax()))}: this forecast has no {column}. Fill it in, or "
            "remove the row."
        )
    if _is_counted(table, column):
        return table.numbers(column)
    return _days(table, column)


def horizon_of(table: Table, time: str, case_columns: Sequence[str]) -> int | None:
    """The most forecast dates whose forecasts can be open at once; None if nothing tells.

    `table` has a row for each case. A column of target dates settles it; else a column of horizons.
    """
    times = times_of(table, time)
    dates, dated = np.unique(times), not _is_counted(table, time)
    others = [column for column in dict.fromkeys([*case_columns, *table.columns]) if column != time]
    targets = [c for c in (first_of(table, TARGET_DATES), *case_columns) if c != time]
    if dated and (target := next((c for c in targets if c and holds_dates(table, c)), None)):
        lead = _days(table, target) - times
        if (lead >= 0).any():
            # A target on the day of forecasting counts as one step, as do those before it.
            reach = np.nanmax(lead) + (np.nanmin(lead) <= 0) * 1e-6
            return int((np.searchsorted(dates, dates + reach) - np.arange(len(dates))).max())
    for column in filter(HORIZON.search, others):
        found = filter(None, map(_LEADING_NUMBER.match, table.codes(column)[1]))
        if len(steps := np.unique([int(match[1]) for match in found])):
            spacing = np.median(np.diff(dates)) if len(dates) > 1 else 1
            # Horizons of 7, 14 and 21 on weekly dates are in days.
            if spacing > 1 and (steps % spacing == 0).all():
                steps = steps // spacing
            return int(max(steps[-1] + (steps[0] <= 0), 1))
    return None


def _is_counted(table: Table, column: str) -> bool:
    return table.is_numeric(column) and not holds_dates(table, column)


def _days(table: Table, column: str) -> Floats:
    return (table.dates(column) - np.datetime64(0, "s")) / np.timedelta64(1, "D")
