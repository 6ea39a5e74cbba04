"""Each method's value with its interval, in the metric's units."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from holdsup.cards import HIGHER, Card
from holdsup.comparison.figures import values_of
from holdsup.comparison.result import Comparison
from holdsup.plots.base import BLUE, FAINT, GREY, as_typed, label_inches
from holdsup.plots.result import NARROW_INCHES, ResultDisplay, clipped, wrapped, write_in_row
from holdsup.wording import capital, confidence, number

MOST_METHODS, MOST_METRICS = 20, 3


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
        panels = len(self.cards)
        if narrow:
            width, gap, ax = NARROW_INCHES, 0.05, self._narrow_rows(ax, self.methods, 1.1)
        else:
            beside = label_inches(map(number, self.figures[..., 0].flat)) + 0.15
            width = (3.3 if panels == 1 else 1.05 * panels) + beside * panels
            ax, gap = self._rows(ax, self.methods, width, 1.25), beside / width
        ax.set_xticks([])
        ax.spines[:].set_visible(False)
        self.panels_ = []
        for k, card in enumerate(self.cards):
            last = narrow and k == panels - 1
            panel = ax.inset_axes((k / panels, 0, 1 / panels - gap * (not last), 1), zorder=1)
            panel.set(ylim=ax.get_ylim(), yticks=[], facecolor="none")
            self._draw(panel, card, self.figures[:, k], narrow)
            self.panels_.append(panel)
        label = wrapped(self.label, width)
        ax.set_xlabel(label, fontsize=9, color="#555555", labelpad=35 if panels == 1 else 46)
        return self

    def _draw(self, panel: Axes, card: Card, figures: np.ndarray, narrow: bool) -> None:
        (values, low, high), rows = figures.T, np.arange(len(figures))
        best, alone = np.array(self.could_be_best), len(self.cards) == 1
        panel.hlines(rows, 0, 1, FAINT, linewidth=0.6, transform=panel.get_yaxis_transform())
        for own, colour, face in (best, BLUE, BLUE), (~best, GREY, "white"):
            panel.hlines(rows[own], low[own], high[own], color=colour, linewidth=1.8)
            panel.plot(values[own], rows[own], "o", color=colour, mfc=face, markersize=5.5)
        for row, value in enumerate(values):
            if not narrow:
                write_in_row(panel, 1.02 if alone else 1.05, row, number(value))
            elif alone:
                write_in_row(panel, 1, row - 0.35, number(value), ha="right")
        panel.margins(x=0.06)
        panel.spines[["left", "top", "right"]].set_visible(False)
        panel.locator_params(axis="x", nbins=6 if alone else 2)
        panel.tick_params(labelsize=9)
        # A common factor at the axis' end would run into the next panel.
        panel.xaxis.set_major_formatter(lambda x, _: f"{x:z.6g}".replace("-", "−"))
        (least, most), ticks = panel.get_xlim(), panel.get_xticks()
        ticks = ticks[(least <= ticks) & (ticks <= most)]
        if len(ticks) > 2 and max(len(f"{tick:.6g}") for tick in ticks) > (8 if alone else 4):
            panel.set_xticks(ticks[:: len(ticks) // 2 + (not alone)])
        better = "better →" if card.polarity == HIGHER else "← better"
        name = card.measure if alone else clipped(card.measure, 18)
        panel.set_xlabel(
            f"{as_typed(name)} ({better})" if alone else f"{as_typed(name)}\n{better}", fontsize=9
        )
