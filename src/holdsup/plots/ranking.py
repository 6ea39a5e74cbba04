"""The ranking with its rank sets, and performance profiles."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from holdsup.comparison.overview import headline_name
from holdsup.comparison.records import Profile, Ranked
from holdsup.comparison.result import Comparison
from holdsup.plots.base import BLUE, GREY, INK, as_typed, label_inches, series_style
from holdsup.plots.legends import add_legend
from holdsup.plots.result import ResultDisplay, tick_ranks, write_column
from holdsup.wording import confidence, plural

_NAMED_CURVES = 8


class RankingDisplay(ResultDisplay):
    """Each method's rank as a dot, and its rank set as a bar: blue if it could be best.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import RankingDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = RankingDisplay.from_comparison(result)
    """

    def __init__(
        self, ranking: Sequence[Ranked], headline: str = "score", alpha: float = 0.05
    ) -> None:
        self.ranking, self.headline, self.alpha = ranking, headline, alpha

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        return (
            (result.ranking, headline_name(result), result.settings["alpha"])
            if result.pairs
            else None
        )

    def plot(self, ax: Axes | None = None) -> Self:
        ax = self._rows(ax, [line.method for line in self.ranking], width=4.2, margin=1.1)
        rows = np.arange(len(self.ranking))
        low, high = np.array([line.rank_set for line in self.ranking]).T
        ax.barh(
            rows,
            high - low + 0.7,
            0.62,
            low - 0.35,
            color=np.where(low == 1, BLUE, GREY),
            alpha=0.4,
        )
        ax.plot([line.rank for line in self.ranking], rows, "o", color=INK, markersize=5)
        heading = as_typed(self.headline).replace(" ", "\n", 1)
        write_column(ax, heading, [line.score for line in self.ranking])
        ax.set_xlim(0.4, len(rows) + 0.6)
        tick_ranks(ax, len(rows))
        ax.tick_params(labeltop=len(rows) > 25)
        ax.set_xlabel(f"Rank, and {confidence(self.alpha)} rank set")
        return self


class PerformanceProfileDisplay(ResultDisplay):
    """The share of datasets on which each method is within a gap of the best.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import PerformanceProfileDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = PerformanceProfileDisplay.from_comparison(result)
    """

    def __init__(
        self,
        methods: Sequence[str],
        profile: Profile,
        unit: str = "dataset",
        styles: Sequence[int] = range(_NAMED_CURVES),
    ) -> None:
        self.methods, self.profile, self.unit, self.styles = methods, profile, unit, styles

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        methods = [line.method for line in result.ranking]
        # A method keeps the colour that it has in the figures of the evidence.
        usual = result.evidence.methods if result.evidence else ()
        styles = [(usual if 0 < len(usual) <= _NAMED_CURVES else methods).index(m) for m in methods]
        return (methods, result.profile, result.unit, styles) if result.profile else None

    def plot(self, ax: Axes | None = None) -> Self:
        labels = list(self.methods[:_NAMED_CURVES])
        ax = self._axes(ax, (6.2 + label_inches(labels), 3.6))
        gaps, shares = self.profile.gaps, self.profile.shares
        rest = (
            ax.step(gaps, shares[_NAMED_CURVES:].T, where="post", color="#CCCCCC", linewidth=0.7)
            if len(shares) > _NAMED_CURVES
            else []
        )
        lines = [
            ax.step(
                gaps,
                row,
                where="post",
                markevery=(2 * i, 20),
                markersize=4,
                zorder=20 - i,
                **series_style(self.styles[i]),
            )[0]
            for i, row in enumerate(shares[:_NAMED_CURVES])
        ]
        labels += [f"{len(rest)} more"] * bool(rest)
        add_legend(ax, lines + rest[:1], labels, outside=True)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.set(
            xlabel="Gap to the best, in scaled score",
            ylabel=f"Share of {plural(self.unit)}",
            ylim=(-0.02, 1.02),
        )
        return self
