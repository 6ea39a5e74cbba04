"""What a report is made of. The page and the export draw on the same sections."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from holdsup.wording import number, printable, with_ends

DRAWN_METRICS = 6
"""A figure that shows one metric is drawn for at most so many."""


@dataclass(frozen=True)
class Figure:
    """`draw` returns a Display that has been plotted. `reading` is the line on how to read it.

    A figure that `leads` stands unfolded near the top of the page. `narrow` draws it for a phone.
    """

    name: str
    title: str
    reading: str
    draw: Callable[[], Any]
    leads: bool = False
    narrow: Callable[[], Any] | None = None


@dataclass(frozen=True)
class ReportTable:
    """Cells are text, numbers or None. `best` holds the (row, column) of cells to set in bold."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    best: frozenset[tuple[int, int]] = frozenset()
    reading: str = ""
    folded: bool = True

    @classmethod
    def of_columns(
        cls, name: str, title: str, columns: Mapping[str, Sequence[Any]], **more: Any
    ) -> "ReportTable":
        return cls(name, title, list(columns), list(zip(*columns.values(), strict=True)), **more)

    def as_data(self) -> list[list[Any]]:
        """The headings and the rows, with each end of an interval in a column of its own."""
        columns: list[list[Any]] = []
        for name, cells in zip(self.columns, zip(*self.rows, strict=True), strict=True):
            columns.append([name, *cells])
            columns += ([f"{name}: {end}", *own] for end, own in interval_ends(cells).items())
        return [list(row) for row in zip(*columns, strict=True)]

    def is_numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str | bool) for row in self.rows)


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    items: list[str | Figure | ReportTable] = field(default_factory=list)


def section(name: str, title: str, items: Iterable[Any]) -> Section:
    """A section of those items that exist and are not empty."""
    return Section(
        name, title, [i for i in items if i and (not isinstance(i, ReportTable) or i.rows)]
    )


class WithSpread(float):
    """A mean that is shown with its standard deviation. As data it is the mean alone."""

    sd: float

    def __new__(cls, mean: float, sd: float) -> "WithSpread":
        cell = super().__new__(cls, mean)
        cell.sd = float(sd)
        return cell


class WithInterval(float):
    """A value that is shown with its interval, or as `text`. As data it is three columns."""

    low: float
    high: float
    text: str

    def __new__(
        cls,
        value: float,
        low: float,
        high: float,
        decimals: int | None = None,
        text: str | None = None,
    ) -> "WithInterval":
        cell = super().__new__(cls, value)
        cell.low, cell.high = low, high
        cell.text = with_ends(value, low, high, decimals) if text is None else text
        return cell


def interval_ends(cells: Sequence[Any]) -> dict[str, list[float | None]]:
    """Of a column: its low and its high ends, or nothing if it has no intervals."""
    ends = ("low", "high") * any(isinstance(cell, WithInterval) for cell in cells)
    return {end: [getattr(cell, end, None) for cell in cells] for end in ends}


def shown(cell: Any) -> str:
    """A cell as it is read."""
    if cell is None:
        return "–"
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, WithInterval):
        return cell.text
    if isinstance(cell, WithSpread):
        decimals = len(number(cell).partition(".")[2])
        spread = number(cell.sd, 2) if "e" in number(cell) else f"{cell.sd:,.{decimals}f}"
        return f"{number(cell)} ± {spread}"
    if isinstance(cell, float):
        return number(cell)
    return printable(str(cell))


def numbered(name: str, most: int) -> tuple[str, ...]:
    """The names of up to so many figures or tables of one sort."""
    return tuple(f"{name}-{number}" for number in range(1, most + 1))
