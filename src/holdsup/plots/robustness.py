"""Pictures of how fragile a ranking is."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from holdsup.arrays import Floats
from holdsup.comparison.result import Comparison
from holdsup.plots.base import BLUE, GREY, INK, ORANGE, RED, SKY, as_typed
from holdsup.plots.matrices import MatrixDisplay
from holdsup.plots.result import ResultDisplay
from holdsup.robustness import (
    Agreement,
    BayesianTests,
    Smaa,
    SpecificationCurve,
    VarianceSplit,
    WeightChange,
)
from holdsup.robustness.variance import SOURCES
from holdsup.wording import percent


def _part(result: Comparison, name: str) -> tuple[Any, ...] | None:
    part = getattr(result.robustness, name, None)
    return None if part is None else (part,)


class SpecificationCurveDisplay(ResultDisplay):
    """Each method's ranks over all settings, from its best to its worst, and how often it leads.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import SpecificationCurveDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy")
        >>> display = SpecificationCurveDisplay.from_comparison(result)
    """

    def __init__(self, curve: SpecificationCurve) -> None:
        self.curve = curve

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        return _part(result, "specification")

    def plot(self, ax: Axes | None = None) -> Self:
        curve = self.curve
        ax = self._rows(ax, curve.methods, width=5.4, margin=1.7)
        size = len(curve.methods)
        image = ax.imshow(
            np.sort(curve.ranks, axis=0).T,
            "YlGnBu_r",
            vmin=1,
            vmax=size,
            aspect="auto",
            interpolation="none",
            extent=(0, 1, size - 0.5, -0.5),
        )
        ax.hlines(np.arange(size - 1) + 0.5, 0, 1, color="white", linewidth=1.5)
        for row in np.flatnonzero(curve.lead_share).tolist():
            ax.text(
                1.02, row, f"first in {percent(curve.lead_share[row])}", va="center", fontsize=9
            )
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.set_xlabel(f"Share of {len(curve.settings):,} settings")
        self.figure_.colorbar(
            image,
            ax=ax,
            location="top",
            label="Rank",
            ticks=MaxNLocator(6, integer=True),
            shrink=0.6,
            aspect=25,
            pad=0.3 / (size + 4),
        )
        return self


class ChoiceAgreementDisplay(MatrixDisplay):
    """Each method's rank under each alternative to one choice.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import ChoiceAgreementDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy")
        >>> display = ChoiceAgreementDisplay.from_comparison(result)
    """

    colours, quantity = "YlGnBu_r", "Rank"

    def __init__(self, agreements: dict[str, Agreement]) -> None:
        parts = list(agreements.values())
        names = [
            f"{choice}: {name}" for choice, part in agreements.items() for name in part.settings
        ]
        super().__init__(parts[0].methods, names, np.vstack([part.ranks for part in parts]).T)

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        agreements = result.robustness and result.robustness.agreements
        return (agreements,) if agreements else None


class SmaaDisplay(MatrixDisplay):
    """Each method's share of each rank, over random weights.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import SmaaDisplay
        >>> result = holdsup.compare(holdsup.example_path(), ["accuracy", "mcc"])
        >>> display = SmaaDisplay.from_comparison(result)
    """

    colours, quantity = "Blues", "Share of weights, %"

    def __init__(self, smaa: Smaa) -> None:
        ranks = [f"rank {rank + 1}" for rank in range(len(smaa.methods))]
        super().__init__(smaa.methods, ranks, 100 * smaa.acceptability)

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        return _part(result, "smaa")

    def _limits(self) -> tuple[float, float]:
        return 0, 100


class WeightChangeDisplay(ResultDisplay):
    """From each metric's weight, an arrow to the nearest weight at which the leader changes.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import WeightChangeDisplay
        >>> result = holdsup.compare(holdsup.example_path(), ["accuracy", "mcc"])
        >>> display = WeightChangeDisplay.from_comparison(result)
    """

    def __init__(self, change: WeightChange) -> None:
        self.change = change

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        return _part(result, "weight_change")

    def plot(self, ax: Axes | None = None) -> Self:
        change = self.change
        ax = self._rows(ax, change.metrics, width=6)
        rows = np.arange(len(change.metrics))
        ax.hlines(rows, change.weights, change.needed, color=RED)
        for marker, side in (
            (">", change.needed >= change.weights),
            ("<", change.needed < change.weights),
        ):
            ax.plot(change.needed[side], rows[side], marker, color=RED, clip_on=False)
        ax.plot(change.weights, rows, "o", color=INK, markersize=5, clip_on=False)
        for row, firsts in enumerate(change.then_first):
            ax.text(
                1.03,
                row,
                as_typed(f"then {firsts[0]}") if firsts else "never changes",
                va="center",
                fontsize=9,
            )
        ax.set(xlim=(0, 1), xlabel="Weight")
        return self


def _stack(ax: Axes, shares: Floats, parts: Sequence[str], colours: Sequence[str]) -> None:
    shares = np.nan_to_num(shares)
    for share, end, part, colour in zip(
        shares.T, shares.cumsum(axis=1).T, parts, colours, strict=True
    ):
        ax.barh(range(len(shares)), share, 0.7, end - share, color=colour, label=part)
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(
        ncols=len(parts),
        frameon=False,
        fontsize=9,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        columnspacing=1,
        handlelength=1,
    )


class BayesianDisplay(ResultDisplay):
    """For each rival, the probabilities that the leader is better, practically equal or worse.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import BayesianDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy")
        >>> display = BayesianDisplay.from_comparison(result)
    """

    def __init__(self, tests: BayesianTests) -> None:
        self.tests = tests

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        return _part(result, "bayesian")

    def plot(self, ax: Axes | None = None) -> Self:
        ax = self._rows(ax, self.tests.rivals, margin=1.1)
        _stack(
            ax,
            self.tests.probabilities,
            ["better", f"within ±{self.tests.rope:g}", "worse"],
            [BLUE, "#CCCCCC", ORANGE],
        )
        ax.set_xlabel(as_typed(f"Probability for {self.tests.leader}"))
        return self


class VarianceSplitDisplay(ResultDisplay):
    """Each metric's variance by source.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import VarianceSplitDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy")
        >>> display = VarianceSplitDisplay.from_comparison(result)
    """

    def __init__(self, split: VarianceSplit) -> None:
        self.split = split

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        return _part(result, "variance")

    def plot(self, ax: Axes | None = None) -> Self:
        ax = self._rows(ax, self.split.metrics, width=5.2)
        _stack(ax, self.split.shares, SOURCES, [BLUE, SKY, ORANGE, GREY])
        ax.set_xlabel("Share of variance")
        return self
