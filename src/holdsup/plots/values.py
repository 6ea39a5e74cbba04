"""Each method's value with its interval, in the metric's units."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from holdsup.cards import HIGHER, Card
from holdsup.comparison.figures import values_of
from holdsup.comparison.result import Comparison
from holdsup.plots.base import BLUE, GREY, INK, as_typed, label_inches
from holdsup.plots.result import ResultDisplay
from holdsup.wording import capital, confidence, number

MOST_METHODS, MOST_METRICS = 20, 3
_NARROW_INCHES, _NARROW_LETTERS = 4.2, 46
_VALUE_INCHES = 0.62


class ValueDisplay(ResultDisplay):
    """A row for each of `methods`, best first, and a panel for each of `cards`.

    `figures` is method × metric × (value, low, high). A method that `could_be_best` is blue.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import ValueDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = ValueDisplay.from_comparison(result)
    """

    def __init__(
        self,
        methods: Sequence[str],
        cards: Sequence[Card],
        figures: ArrayLike,
        could_be_best: Sequence[bool],
        label: str = "",
    ) -> None:
        self.methods, self.cards, self.figures = methods, cards, np.asarray(figures, float)
        self.could_be_best, self.label = could_be_best, label

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        if len(result.ranking) < 2:
            return None
        cards, figures, scope = values_of(result)
        methods = [line.method for line in result.ranking[:MOST_METHODS]]
        level = confidence(result.settings["alpha"])
        told = [f"With {level} intervals {result.where(scope)}"] if scope else []
        if len(methods) < len(result.ranking):
            told.append(f"the first {len(methods)} of {len(result.ranking):,} methods")
        if len(cards) > MOST_METRICS:
            told.append(f"{MOST_METRICS} of {len(cards)} metrics")
        return (
            methods,
            cards[:MOST_METRICS],
            figures[:MOST_METHODS, :MOST_METRICS],
            [method in result.verdict.could_be_best for method in methods],
            capital("; ".join(told)),
        )

    def plot(self, ax: Axes | None = None, *, narrow: bool = False) -> Self:
        """`narrow` puts each name above its bar, to fit one column of a paper, or a phone."""
        panels, rows = len(self.cards), len(self.methods)
        if narrow:
            width, gap = _NARROW_INCHES, 0.05
            ax = self._axes(ax, (width, 1.1 + 0.36 * rows))
            ax.set(ylim=(rows - 0.6, -0.8), yticks=[])
            for row, method in enumerate(self.methods):
                self._write(ax, 0, row - 0.4, as_typed(_clipped(method)))
        else:
            width = 3.9 if panels == 1 else panels * (1.05 + _VALUE_INCHES)
            ax, gap = self._rows(ax, self.methods, width, 1.25), _VALUE_INCHES / width
        ax.set_xticks([])
        ax.spines[:].set_visible(False)
        self.panels_ = []
        for k, card in enumerate(self.cards):
            last = narrow and k == panels - 1
            panel = ax.inset_axes((k / panels, 0, 1 / panels - gap * (not last), 1), zorder=1)
            panel.set(ylim=ax.get_ylim(), yticks=[], facecolor="none")
            self._draw(panel, card, self.figures[:, k], narrow)
            self.panels_.append(panel)
        letters = int(width / label_inches(["x"]))
        label = "\n".join(map(as_typed, fill(self.label, letters).splitlines()))
        ax.set_xlabel(label, fontsize=9, color="#555555", labelpad=35 if panels == 1 else 46)
        return self

    @staticmethod
    def _write(ax: Axes, x: float, row: float, text: str, **style: Any) -> None:
        place = ax.get_yaxis_transform()
        ax.text(x, row, text, transform=place, va="center", fontsize=9, color=INK, **style)

    def _draw(self, panel: Axes, card: Card, figures: np.ndarray, narrow: bool) -> None:
        (values, low, high), rows = figures.T, np.arange(len(figures))
        best, alone = np.array(self.could_be_best), len(self.cards) == 1
        panel.hlines(rows, 0, 1, "#E8E8E8", linewidth=0.6, transform=panel.get_yaxis_transform())
        for own, colour, face in (best, BLUE, BLUE), (~best, GREY, "white"):
            panel.hlines(rows[own], low[own], high[own], color=colour, linewidth=1.8)
            panel.plot(values[own], rows[own], "o", color=colour, mfc=face, markersize=5.5)
        for row, value in enumerate(values):
            if not narrow:
                self._write(panel, 1.02 if alone else 1.05, row, number(value))
            elif alone:
                self._write(panel, 1, row - 0.4, number(value), ha="right")
        panel.margins(x=0.06)
        panel.spines[["left", "top", "right"]].set_visible(False)
        panel.locator_params(axis="x", nbins=6 if alone else 2)
        panel.tick_params(labelsize=9)
        better = "better →" if card.polarity == HIGHER else "← better"
        name = card.measure if alone else _clipped(card.measure, 18)
        panel.set_xlabel(
            f"{as_typed(name)} ({better})" if alone else f"{as_typed(name)}\n{better}", fontsize=9
        )


def _clipped(name: str, letters: int = _NARROW_LETTERS) -> str:
    """Names differ at their ends more than in the middle."""
    half = letters // 2
    return name if len(name) <= letters else f"{name[: half - 1]}…{name[-half:]}"
