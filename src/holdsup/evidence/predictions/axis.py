"""Ordered sites from a column of dates or of numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Floats, Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Setting, adding, check_choice, either
from holdsup.inference.trends import Steps
from holdsup.options import PredictionOptions
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import finite_numbers, refuse_coded_gaps
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_PERIODS = {
    "hour": ("h", "%Y-%m-%d %H:00"),
    "day": ("D", "%Y-%m-%d"),
    "week": ("W", "%G-W%V"),
    "month": ("M", "%Y-%m"),
    "quarter": ("Q", "%Y-Q{}"),
    "year": ("Y", "%Y"),
}
_ROWS_IN_A_STEP = 100
_FEWEST_STEPS, _MOST_BINS, _MOST_PERIODS, _MOST_STEPS = 4, 10, 24, 1_000
_COUNTED_STEPS = 30
_YEAR = 365 * 86_400
_NUMBERED_DATES: dict[tuple[float, float], dict[str, Any]] = {
    (36_526, 55_000): {"unit": "D", "origin": "1899-12-30"},
    (190_001, 210_012): {"format": "%Y%m"},
    (19_000_101, 21_001_231): {"format": "%Y%m%d"},
    (9e8, 3e9): {"unit": "s"},
    (9e11, 3e12): {"unit": "ms"},
}
"""A spreadsheet's days from the year 2000, digits run together, and Unix time."""


@dataclass(frozen=True)
class Axis:
    """The `labels` and `positions` of its steps, and for each site its step and group.
    `groups` are the sites that it is crossed with.

    `every` is the period, if it has one. `moments` are the rows' times, if the column is time.
    """

    column: str
    labels: tuple[str, ...]
    positions: Floats
    places: Mapping[str, tuple[int, int]]
    groups: tuple[str, ...]
    every: str | None
    moments: Floats | None

    @property
    def unit(self) -> str:
        return "subgroup" if self.groups else self.step_unit

    @property
    def step_unit(self) -> str:
        return "range" if self.moments is None else "period"

    def steps(self, sites: Sequence[str]) -> Steps:
        """Sites that were pooled for being small have no place on it."""
        step, group = np.array([self.places.get(site, (-1, 0)) for site in sites]).T
        return Steps(step, group, self.positions)


def _dates_in_numbers(numbers: Floats) -> np.ndarray | None:
    """As programs save dates, told apart by their size. None if they are not all of one sort."""
    seen = numbers[~np.isnan(numbers)]
    for (low, high), reading in _NUMBERED_DATES.items():
        if len(seen) and low <= seen.min() and seen.max() <= high:
            given = pd.Series(numbers)
            given = given.map("{:.0f}".format) if "format" in reading else given
            dates = pd.to_datetime(given, errors="coerce", **reading)
            return dates.to_numpy("datetime64[s]") if dates.count() == len(seen) else None
    return None


def _refuse_strays(table: Table, column: str, dates: np.ndarray, keep: Sequence[str]) -> None:
    """A placeholder such as 1970-01-01 would be the whole trend."""
    if not (seen := ~np.isnat(dates)).any():
        return
    seconds = dates.astype(float)
    low, high = np.quantile(seconds[seen], [0.05, 0.95])
    reach = max(3 * (high - low), _YEAR)
    stray = seen & ((seconds < low - reach) | (seconds > high + reach))
    if stray.any() and not set(keep) & set(
        cells := np.unique(table.take(stray).labels(column)).tolist()
    ):
        fixes = [adding(where={f"{column}!": cells})] * (len(cells) <= 3) + [adding(keep=cells[0])]
        raise InputError(
            f"{table.place(int(stray.argmax()))}, column {column!r}: {listing(cells, 3)} lies far "
            "from the other dates, and may mark a missing one. Empty those cells, or add ",
            *either(fixes),
            ".",
        )


def values_along(table: Table, column: str, options: PredictionOptions) -> np.ndarray:
    """Numbers or dates, with NaN or NaT for a gap. A time is taken as its own clock shows it."""
    keep, dates = as_list(options.keep), None
    if numeric := table.first(column).is_numeric(column):
        numbers = finite_numbers(table, column)
        if options.every or is_usual("time", column):
            dates = _dates_in_numbers(numbers)
        if dates is None and not options.every:
            refuse_coded_gaps(table, column, numbers, keep)
            return numbers
    if dates is None:
        try:
            dates = table.dates(column, local=True)
        except InputError as error:
            cut = " To cut numbers, give ", Setting("bins"), " in place of ", Setting("every"), "."
            groups = (
                " Number any other groups in their order, or give them as ",
                Setting("site"),
                ".",
            )
            raise InputError(*error.args, *(cut if numeric else groups)) from None
    _refuse_strays(table, column, dates, keep)
    return dates


def _periods(dates: np.ndarray, every: str) -> tuple[Ints, pd.PeriodIndex]:
    return pd.factorize(pd.DatetimeIndex(dates).to_period(_PERIODS[every][0]), sort=True)


def _chosen_period(dates: np.ndarray, wanted: int) -> str:
    """The longest period that gives as many steps as the finest which gives no more than wanted."""
    distinct = np.unique(dates.astype("datetime64[h]"))
    sizes = {every: len(_periods(distinct, every)[1]) for every in reversed(_PERIODS)}
    several = [size for size in sizes.values() if size > 1] or [1]
    best = max((size for size in several if size <= wanted), default=min(several))
    return next(every for every, size in sizes.items() if size == best)


def _spelt(values: np.ndarray) -> list[str]:
    if values.dtype.kind == "M":
        whole_days = (values == values.astype("datetime64[D]")).all()
        return [
            text.replace("T", " ")
            for text in np.datetime_as_string(values, "D" if whole_days else "s")
        ]
    return [np.format_float_positional(value + 0.0, trim="-") for value in values]


def _rounded(edges: Floats, values: Floats) -> Floats:
    """Edges that are short to write, and move few rows."""
    below = np.searchsorted(values, edges)
    for digits in range(2, 17):
        # Downwards, so that rows which tie at an edge stay above it.
        down = Context(digits, ROUND_FLOOR).create_decimal
        short = np.array([float(down(repr(edge))) for edge in edges.tolist()])
        moved = np.abs(np.searchsorted(values, short) - below)
        if (
            moved.max() <= np.diff(np.r_[0, below, len(values)]).min() // 20
            and (np.diff(short) > 0).all()
        ):
            return short
    return edges


def _ranges(column: str, values: np.ndarray, wanted: int) -> tuple[Ints, list[str]]:
    """By quantile. The outer ranges are open, since their ends would be single cases' values."""
    distinct, step, rows = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= wanted:
        return step, [f"{column} = {value}" for value in _spelt(distinct)]
    # Each cut falls between two distinct values, as near its quantile as ties allow.
    below, shares = np.cumsum(rows)[:-1], np.arange(1, wanted) / wanted
    nearest = np.interp(shares * len(values), below, np.arange(len(below))).round().astype(int)
    edges = distinct[1:][np.unique(nearest)]
    if values.dtype.kind == "f":
        edges = _rounded(edges, np.repeat(distinct, rows))
    ends = _spelt(edges)
    inner = [f"{low} ≤ {column} < {high}" for low, high in pairwise(ends)]
    labels = [f"{column} < {ends[0]}", *inner, f"{column} ≥ {ends[-1]}"]
    return np.searchsorted(edges, values, side="right"), labels


def _is_time(column: str, values: np.ndarray) -> bool:
    """Dates, a name for time, or a counter: unlike ages, its values have equally many rows."""
    if values.dtype.kind == "M" or is_usual("time", column) or fold(column) in _PERIODS:
        return True
    rows = np.unique(values, return_counts=True)[1]
    return len(rows) >= _COUNTED_STEPS and not (values % 1).any() and np.ptp(rows[:-1]) == 0


def cut_along(
    column: str,
    values: np.ndarray,
    site: Ints,
    sites: Sequence[str] | None,
    options: PredictionOptions,
) -> tuple[Axis, Ints, tuple[str, ...]]:
    """The axis, and each row's site with the sites' names. Any `sites` are crossed with it."""
    dated, every = values.dtype.kind == "M", None
    wanted = max(len(values) // (_ROWS_IN_A_STEP * (int(site.max()) + 1)), _FEWEST_STEPS)
    if dated and options.bins is None:
        every = fold(options.every or _chosen_period(values, min(wanted, _MOST_PERIODS)))
        every = {"daily": "day"}.get(every, every.removesuffix("ly").removesuffix("s"))
        check_choice(Setting("every"), every, _PERIODS)
        step, periods = _periods(values, every)
        starts, positions = periods.start_time, periods.asi8 * 1.0
        labels = [at.strftime(_PERIODS[every][1]).format(at.quarter) for at in starts]
    else:
        step, labels = _ranges(column, values, options.bins or min(wanted, _MOST_BINS))
        positions = np.arange(len(labels)) * 1.0
    if len(labels) < 2:
        finer = (" Choose a shorter ", Setting("every"), ".") if every else (" Check the column.",)
        raise InputError(f"All rows have one place along {column!r}: {labels[0]}.", *finer)
    coarser = (
        "Choose a longer " if every else "Choose fewer ",
        Setting("every" if every else "bins"),
        ".",
    )
    most = min(_MOST_STEPS, max(len(values) // 2, _MOST_PERIODS))
    limits.check_size(f"Steps along {column!r}", len(labels), most, *coarser)
    cells, cell = np.unique(site * len(labels) + step, return_inverse=True)
    limits.check_size(f"Sites × steps along {column!r}", len(cells), limits.DATASETS, *coarser)
    places = {
        f"{sites[group]} / {labels[at]}" if sites else labels[at]: (at, group)
        for group, at in zip(*(x.tolist() for x in np.divmod(cells, len(labels))), strict=True)
    }
    moments = values.astype(float) if _is_time(column, values) else None
    axis = Axis(
        column, tuple(labels), positions - positions[0], places, tuple(sites or ()), every, moments
    )
    return axis, cell, tuple(places)
