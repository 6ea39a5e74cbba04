"""The critical-difference diagram."""

import math
from collections.abc import Sequence
from string import ascii_letters
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from holdsup.comparison.result import Comparison
from holdsup.plots.base import BLUE, GREY, INK, as_typed, label_inches
from holdsup.plots.result import ROW_INCHES, ResultDisplay, tick_ranks

CLASSIC_UP_TO = 16


class CriticalDifferenceDisplay(ResultDisplay):
    """Mean ranks, with a bar for each group of methods that are not separated.

    A bar has a dot at each member, and is dotted where it passes a method that is not one. Above
    16 methods each has its own row, and the bars stand upright beside them. `letters` names each
    method's groups, and `levels` is the line on which each bar lies.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import CriticalDifferenceDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = CriticalDifferenceDisplay.from_comparison(result)
    """

    def __init__(
        self,
        methods: Sequence[str],
        mean_ranks: ArrayLike,
        groups: Sequence[Sequence[str]],
        critical_difference: float = math.nan,
    ) -> None:
        order = np.argsort(np.asarray(mean_ranks), kind="stable")
        self.methods = [methods[index] for index in order]
        self.mean_ranks = np.asarray(mean_ranks, dtype=float)[order]
        self.critical_difference = critical_difference
        place = {name: index for index, name in enumerate(self.methods)}
        self.groups = sorted(sorted(place[name] for name in group) for group in groups)
        self.bars = [group for group in self.groups if len(group) > 1]
        names = [
            ascii_letters[i % 52] + (str(i // 52) if i >= 52 else "")
            for i in range(len(self.groups))
        ]
        self.letters = [
            "".join(n for n, group in zip(names, self.groups, strict=True) if i in group)
            for i in range(len(order))
        ]
        self._classic = len(order) <= CLASSIC_UP_TO
        self._along = self.mean_ranks if self._classic else np.arange(len(order), dtype=float)
        self.levels = self._stack()

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        if not result.groups:
            return None
        # The critical difference is Nemenyi's; beside another test's bars it would mislead.
        gap = result.critical_difference if result.settings["test"] == "nemenyi" else math.nan
        lines = result.ranking
        return (
            [line.method for line in lines],
            [line.mean_rank for line in lines],
            result.groups,
            gap,
        )

    def _stack(self) -> list[int]:
        """The lowest level on which each bar touches no other."""
        ends: list[float] = []
        levels = []
        room = 0.04 * (len(self.methods) - 1) if self._classic else 0.5
        for bar in self.bars:
            level = next(
                (i for i, end in enumerate(ends) if end + room < self._along[bar[0]]), len(ends)
            )
            ends[level : level + 1] = [self._along[bar[-1]]]
            levels.append(level)
        return levels

    def _draw_bars(self, ax: Axes, first: float, step: float) -> None:
        self.bar_lines_ = []
        for bar, level in zip(self.bars, self.levels, strict=True):

            def draw(members: Any, *style: str, level: int = level, **options: Any) -> Any:
                along = self._along[members]
                across = np.full(len(along), first + step * level)
                points = (along, across) if self._classic else (across, along)
                return ax.plot(*points, *style, color=BLUE, clip_on=False, **options)[0]

            runs = np.split(np.array(bar), np.flatnonzero(np.diff(bar) > 1) + 1)
            if len(runs) > 1:
                draw([bar[0], bar[-1]], ":", linewidth=1)
            self.bar_lines_ += [draw(run, "o-", linewidth=2.5, markersize=5) for run in runs]

    def plot(self, ax: Axes | None = None) -> Self:
        ax = self._plot_classic(ax) if self._classic else self._plot_rows(ax)
        tick_ranks(ax, len(self.methods), 16 if self._classic else 8)
        if not math.isnan(self.critical_difference):
            ax.set_title(f"Critical difference {self.critical_difference:.2f}", fontsize=9)
        return self

    def _plot_classic(self, ax: Axes | None) -> Axes:
        size, left = len(self.methods), (len(self.methods) + 1) // 2
        labels = [
            f"{name}  {rank:.2f}  ({letters})"
            for name, rank, letters in zip(self.methods, self.mean_ranks, self.letters, strict=True)
        ]
        top = 1 + 0.55 * (max(self.levels, default=-1) + 1)
        margins = label_inches(labels[:left]) + label_inches(labels[left:])
        ax = self._axes(ax, (4 + margins, 0.9 + ROW_INCHES * (top + left)))
        span = 0.04 * (size - 1)
        for index, (label, rank) in enumerate(zip(labels, self.mean_ranks, strict=True)):
            side = -1 if index < left else 1
            row, edge = (
                (top + index, 1 - span) if side < 0 else (top + size - 1 - index, size + span)
            )
            ax.plot([rank, rank, edge], [0, row, row], color=GREY, linewidth=0.9)
            ax.annotate(
                as_typed(label),
                (edge, row),
                (4 * side, 0),
                textcoords="offset points",
                ha="right" if side < 0 else "left",
                va="center",
                fontsize=9,
                annotation_clip=False,
            )
        self._draw_bars(ax, 0.6, 0.55)
        ax.set(
            xlim=(1 - span, size + span), ylim=(top + left - 0.5, 0), yticks=[], xlabel="Mean rank"
        )
        ax.xaxis.set(ticks_position="top", label_position="top")
        ax.spines[["left", "bottom"]].set_visible(False)
        ax.spines["top"].set(visible=True, bounds=(1, size))
        return ax

    def _plot_rows(self, ax: Axes | None) -> Axes:
        size, levels = len(self.methods), max(self.levels, default=0) + 1
        ax = self._rows(ax, self.methods, width=3.9 + 0.11 * levels)
        ax.hlines(self._along, 1, self.mean_ranks, color="#DDDDDD", linewidth=0.8)
        ax.plot(self.mean_ranks, self._along, "o", color=INK, markersize=4)
        step = (size - 1) * 0.11 / 3.5
        self._draw_bars(ax, size + 2 * step, step)
        ax.set(
            xlim=(1 - step, size + step * (levels + 2)),
            xlabel="Mean rank, and groups that are not separated",
        )
        ax.spines["bottom"].set_bounds(1, size)
        ax.tick_params(labeltop=True)
        return ax
