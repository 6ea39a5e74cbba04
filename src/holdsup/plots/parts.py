"""What each model's weighted interval score is made of."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from holdsup.details.forecast_scores import ForecastScores
from holdsup.errors import InputError
from holdsup.metrics.of_forecasts import PARTS_OF_WIS
from holdsup.plots.base import BLUE, GREY, ORANGE, Display, as_typed, label_inches

_MOST_BARS = 40


class ScorePartsDisplay(Display):
    """A stacked bar for each method. `parts` is method × (dispersion, over-, underprediction).

    Example:
        >>> from holdsup.plots import ScorePartsDisplay
        >>> display = ScorePartsDisplay(["ensemble", "baseline"], [[9, 3, 4], [6, 9, 12]]).plot()
    """

    def __init__(self, methods: Sequence[str], parts: Any) -> None:
        self.methods, self.parts = list(methods), np.asarray(parts, dtype=float)

    @classmethod
    def from_forecast_scores(cls, scores: ForecastScores, *, ax: Axes | None = None) -> Self:
        """Draw the 40 best models.

        Args:
            scores: The `forecast_scores` of a result of `compare_forecasts`.
            ax: The axes to draw on; by default those of a new figure.
        """
        if scores.parts is None:
            raise InputError("The wis has parts only for levels in pairs, such as 0.05 with 0.95.")
        return cls(scores.methods[:_MOST_BARS], scores.parts[:_MOST_BARS]).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        rows = np.arange(len(self.methods))
        ax = self._axes(ax, (5.2 + label_inches(self.methods), 1.3 + 0.28 * len(rows)))
        starts = self.parts.cumsum(axis=1) - self.parts
        self.bars_ = [
            ax.barh(rows, width, 0.7, start, color=colour, edgecolor="white", lw=0.5, label=name)
            for name, colour, width, start in zip(
                PARTS_OF_WIS, (GREY, ORANGE, BLUE), self.parts.T, starts.T, strict=True
            )
        ]
        ax.set_yticks(rows, map(as_typed, self.methods), fontsize=9)
        ax.set(xlabel="Mean wis", ylim=(len(rows) - 0.5, -0.5))
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, fontsize=9)
        return self
