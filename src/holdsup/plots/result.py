"""Displays that draw a part of a Comparison."""

from collections.abc import Sequence
from typing import Any, Self

from matplotlib.axes import Axes

from holdsup.comparison.result import Comparison
from holdsup.errors import InputError
from holdsup.plots.base import Display, as_typed, label_inches

ROW_INCHES = 0.22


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
