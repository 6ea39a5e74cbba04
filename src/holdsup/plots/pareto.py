"""Quality against a cost."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from holdsup.cards import LOWER
from holdsup.comparison.result import Comparison
from holdsup.details.costs import Costs
from holdsup.errors import check_choice
from holdsup.plots.base import BLUE, GREY, INK, as_typed, label_inches
from holdsup.plots.result import ResultDisplay

_LINE_INCHES = 0.15
_ALL_NAMED = 30


class ParetoDisplay(ResultDisplay):
    """A dot for each method, and a line along the front of one `cost`: by default the first.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import ParetoDisplay
        >>> table = {"model": ["big", "small"], "accuracy": [0.9, 0.8], "runtime": [60, 2]}
        >>> display = ParetoDisplay.from_comparison(holdsup.compare(table))
    """

    def __init__(self, costs: Costs, cost: str | None = None) -> None:
        names = [card.id for card in costs.metrics]
        self.costs, self.cost = costs, names[0] if cost is None else cost
        check_choice("cost", self.cost, names)
        self._column = names.index(self.cost)

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        return (result.costs,) if result.costs else None

    def plot(self, ax: Axes | None = None) -> Self:
        ax, costs = self._axes(ax), self.costs
        x, y = costs.values[:, self._column], costs.quality
        front = np.flatnonzero(costs.on_front[:, self._column])
        shade = 0.7 if len(x) <= _ALL_NAMED else 0.25
        ax.plot(
            np.delete(x, front), np.delete(y, front), "o", color=GREY, markersize=4, alpha=shade
        )
        ax.plot(x[front], y[front], "o-", color=BLUE, markersize=6, lw=1.2, drawstyle="steps-pre")
        if 0 < 10 * np.nanmin(x) < np.nanmax(x):
            ax.set_xscale("log")
            few = np.nanmax(x) < 1000 * np.nanmin(x)
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if few else (1,)))
            ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            ax.xaxis.set_minor_formatter(NullFormatter())
        ax.margins(0.08)
        if costs.quality_metric.polarity == LOWER:
            ax.invert_yaxis()
        ax.set(xlabel=as_typed(self.cost), ylabel=as_typed(costs.quality_metric.id))
        self._name(x, y, front.tolist())
        return self

    def _name(self, x: np.ndarray, y: np.ndarray, front: list[int]) -> None:
        """The front first, then the others from the best down, wherever a name finds room."""
        ax = self.ax_
        ax.autoscale_view()
        spots = ax.transData.transform(np.column_stack([x, y])) / ax.figure.dpi
        (left, _), (right, _) = ax.bbox.get_points() / ax.figure.dpi
        taken: list[tuple[float, float, float]] = []
        for m in dict.fromkeys([*front, *range(len(x) if len(x) <= _ALL_NAMED else 0)]):
            (across, up), width = spots[m], label_inches([self.costs.methods[m]], 8)
            for side, rise in (-1, 1), (1, -1), (1, 1), (-1, -1):
                start, end = sorted((across, across + side * width))
                height = up + rise * _LINE_INCHES / 1.5
                clash = (
                    a < end and start < b and abs(h - height) < _LINE_INCHES for a, b, h in taken
                )
                if left < start and end < right and np.isfinite(up) and not any(clash):
                    taken.append((start, end, height))
                    ax.annotate(
                        as_typed(self.costs.methods[m]),
                        (x[m], y[m]),
                        (3 * side, 7 * rise),
                        textcoords="offset points",
                        ha="left" if side > 0 else "right",
                        va="center",
                        fontsize=8,
                        color=INK if m in front else "#666666",
                    )
                    break
