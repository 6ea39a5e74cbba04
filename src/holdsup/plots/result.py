"""Displays that draw a part of a Comparison."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any, Self

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from holdsup.comparison.result import Comparison
from holdsup.errors import InputError
from holdsup.plots.base import INK, Display, as_typed, label_inches
from holdsup.wording import number

ROW_INCHES = 0.22
NARROW_INCHES, _NARROW_LETTERS = 4.2, 46


def clipped(name: str, letters: int = _NARROW_LETTERS) -> str:
    """Names differ at their ends more than in the middle."""
    half = letters // 2
    return name if len(name) <= letters else f"{name[: half - 1]}…{name[-half:]}"


def write_in_row(ax: Axes, x: float, row: float, text: str, **style: Any) -> None:
    """`x` runs from 0 to 1 across the axes."""
    place = ax.get_yaxis_transform()
    ax.text(x, row, as_typed(text), transform=place, va="center", fontsize=9, color=INK, **style)


def write_column(ax: Axes, heading: str, values: Sequence[float]) -> None:
    """To the right of the rows."""
    for row, value in enumerate(values):
        write_in_row(ax, 1.03, row, number(value))
    ax.text(1.03, -0.7, heading, color="#555555", transform=ax.get_yaxis_transform(), fontsize=9)


def tick_ranks(ax: Axes, methods: int, most: int = 8) -> None:
    ticks = MaxNLocator(most, integer=True).tick_values(1, methods)
    ax.set_xticks(sorted({1, *(int(tick) for tick in ticks if 1 < tick <= methods)}))


def wrapped(label: str, inches: float) -> str:
    """A label whose lines fit this width."""
    letters = int(inches / label_inches(["x"]))
    return "\n".join(as_typed(part) for line in label.splitlines() for part in wrap(line, letters))


class ResultDisplay(Display):
    """Subclasses say in `_numbers` which parts of a Comparison their constructor takes."""

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        """The constructor's arguments, or None if the result lacks them."""
        raise NotImplementedError

    def plot(self, ax: Axes | None = None) -> Self:
        raise NotImplementedError

    @classmethod
    def applies_to(cls, result: Comparison) -> bool:
        return cls._numbers(result) is not None

    @classmethod
    def from_comparison(cls, result: Comparison, *, ax: Axes | None = None) -> Self:
        """Take the numbers from a result, and draw them.

        Args:
            result: A comparison for which `applies_to` is true. Displays of robustness need one
                made without `quick`.
            ax: The axes to draw on; by default those of a new figure.
        """
        return cls.of(result).plot(ax)

    @classmethod
    def of(cls, result: Comparison) -> Self:
        """Take the numbers from a `result`, to `plot` later."""
        numbers = cls._numbers(result)
        if numbers is None:
            raise InputError(
                f"This result has nothing for {cls.__name__} to draw. It may need more datasets "
                "or metrics, or quick=False."
            )
        return cls(*numbers)

    def _rows(
        self, ax: Axes | None, labels: Sequence[str], width: float = 4.6, margin: float = 1.0
    ) -> Axes:
        """Axes with a labelled row for each name, the first on top."""
        ax = self._axes(
            ax, (width + label_inches(labels), margin + ROW_INCHES * max(len(labels), 4))
        )
        ax.set_yticks(range(len(labels)), map(as_typed, labels), fontsize=9)
        ax.set_ylim(len(labels) - 0.4, -0.6)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        return ax

    def _narrow_rows(self, ax: Axes | None, labels: Sequence[str], margin: float) -> Axes:
        """The same with each name above its row, to fit one column of a paper, or a phone."""
        ax = self._axes(ax, (NARROW_INCHES, margin + 0.36 * len(labels)))
        ax.set(ylim=(len(labels) - 0.6, -0.8), yticks=[])
        ax.spines["left"].set_visible(False)
        for row, label in enumerate(labels):
            write_in_row(ax, 0, row - 0.35, clipped(label))
        return ax
