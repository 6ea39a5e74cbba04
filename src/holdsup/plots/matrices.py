"""Heat maps: ranks by dataset, agreement between datasets, deviations and pairwise wins."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, ClassVar, Self

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation, blended_transform_factory
from numpy.typing import ArrayLike

from holdsup import limits
from holdsup.comparison.result import Comparison
from holdsup.inference.claims import Pair
from holdsup.mcda import DatasetConcordanceReport
from holdsup.mcda.concordance import MOST_WITH_MATRIX, full_matrix
from holdsup.plots.base import INK, as_typed, label_inches
from holdsup.plots.cell_texts import CellTexts
from holdsup.plots.result import ResultDisplay

_LABELLED_UP_TO = 160
_NUMBERS_UP_TO = 700
_SHARP_UP_TO = 1_500


def _beside(ax: Axes, length: float) -> Axes:
    """Axes for a colour bar. Their width is in inches, or the layout could not settle."""
    inches = ax.figure.dpi_scale_trans + ScaledTranslation(1, 0, ax.transAxes)  # type: ignore[arg-type]
    transform = blended_transform_factory(inches, ax.transAxes)
    return ax.inset_axes((0.12, 1 - length, 0.12, length), transform=transform)


class MatrixDisplay(ResultDisplay):
    """Labelled cells coloured by value. Small matrices also print it; an undefined cell is grey."""

    colours: ClassVar[str] = "RdBu"
    cell_format: ClassVar[str] = "{:.0f}"
    quantity: str = ""

    def __init__(self, rows: Sequence[str], columns: Sequence[str], values: ArrayLike) -> None:
        self.rows, self.columns = list(rows), list(columns)
        self.values = np.asarray(values, dtype=float)

    def _lengthwise(self) -> None:
        """A page grows downwards, so the longer side becomes the rows."""
        if len(self.columns) > max(len(self.rows), 24):
            self.rows, self.columns, self.values = self.columns, self.rows, self.values.T

    def _limits(self) -> tuple[float, float]:
        return 1, max(np.nanmax(self.values), 2)

    def _decorate(self, ax: Axes) -> None:
        """Marks on top of the cells."""

    def plot(self, ax: Axes | None = None) -> Self:
        height, width = self.values.shape
        numbered = height * width <= _NUMBERS_UP_TO and width <= 24
        font = 9 if max(height, width) <= 40 else 7
        tall = font / 72 * (1.75 if font == 9 else 1.2)
        wide = 0.36 if numbered else max(tall, min(0.3, 4 / width))
        shown = [
            labels[:: -(-len(labels) // _LABELLED_UP_TO)] for labels in (self.rows, self.columns)
        ]
        size = (len(shown[1]) * wide, max(len(shown[0]) * tall, 1.4))
        ax = self._axes(
            ax,
            (
                size[0] + label_inches(shown[0], font) + 1.2,
                size[1] + label_inches(shown[1], font) + 0.4,
            ),
        )
        colours = matplotlib.colormaps[self.colours].with_extremes(bad="#C8C8C8")
        low, high = self._limits()
        # "none" embeds a pixel for each cell, which is sharpest until cells outnumber pixels.
        sampling = "none" if max(height, width) <= _SHARP_UP_TO else "nearest"
        self.image_ = ax.imshow(
            self.values, colours, vmin=low, vmax=high, aspect="auto", interpolation=sampling
        )
        for axis, labels, everything in (
            (ax.yaxis, shown[0], self.rows),
            (ax.xaxis, shown[1], self.columns),
        ):
            axis.set_ticks(
                range(0, len(everything), -(-len(everything) // _LABELLED_UP_TO)),
                map(as_typed, labels),
                fontsize=font,
            )
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        ax.tick_params(axis="x", labelrotation=90)
        ax.spines[:].set_visible(False)
        if numbered:
            known = ~np.isnan(self.values)
            dark = np.dot(colours(self.image_.norm(self.values[known])), [0.3, 0.59, 0.11, 0]) < 0.5
            texts = list(map(self.cell_format.format, self.values[known]))
            inks = np.where(dark, "white", INK).tolist()
            ax.add_artist(CellTexts(np.argwhere(known)[:, ::-1], texts, inks))
        scale = _beside(ax, min(1, 2 / size[1]))
        bar = self.figure_.colorbar(
            self.image_, cax=scale, ticks=MaxNLocator(5, integer=high - low > 2 or low == 1)
        )
        bar.set_label(self.quantity, fontsize=9)
        scale.tick_params(labelsize=8)
        if low == 1:
            scale.invert_yaxis()
        self._decorate(ax)
        return self


def _grouped(report: DatasetConcordanceReport) -> list[int]:
    """Positions of the datasets: large groups first, and in each the most typical first."""
    position = {dataset: index for index, dataset in enumerate(report.evaluated_datasets)}
    typical = np.nan_to_num(report.per_dataset_mean_tau, nan=-2)
    groups = [
        sorted((position[d] for d in group), key=lambda i: -typical[i])
        for group in report.concordant_groups
    ]
    return [
        index
        for group in sorted(groups, key=lambda g: (-len(g), -typical[g[0]]))
        for index in group
    ]


def _in_order(result: Comparison, report: DatasetConcordanceReport) -> list[int]:
    given = list(range(len(report.evaluated_datasets)))
    return given if result.datasets_are_ordered else _grouped(report)


class RankHeatmapDisplay(MatrixDisplay):
    """Each method's rank on each dataset.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import RankHeatmapDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = RankHeatmapDisplay.from_comparison(result)
    """

    colours, quantity = "YlGnBu_r", "Rank"

    def __init__(self, methods: Sequence[str], datasets: Sequence[str], ranks: ArrayLike) -> None:
        super().__init__(methods, datasets, ranks)
        self._lengthwise()

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        if not (result.table and result.concordance):
            return None
        order = _in_order(result, result.concordance)
        return (
            result.table.methods,
            [result.table.datasets[i] for i in order],
            result.table.ranks[:, order],
        )


class RankDeviationDisplay(RankHeatmapDisplay):
    """Each rank less the method's mean rank.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import RankDeviationDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = RankDeviationDisplay.from_comparison(result)
    """

    colours, cell_format, quantity = "RdBu_r", "{:+.1f}", "Rank less mean rank"

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        if not (report := result.concordance):
            return None
        order = _in_order(result, report)
        return (
            report.tool_names,
            [report.evaluated_datasets[i] for i in order],
            report.rank_deviation[:, order],
        )

    def _limits(self) -> tuple[float, float]:
        largest = max(np.nanmax(np.abs(self.values)), 1)
        return -largest, largest


class AgreementDisplay(MatrixDisplay):
    """Kendall's tau between datasets, with a frame round each linked group.

    Of over 1,000 datasets, an even sample is drawn.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import AgreementDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = AgreementDisplay.from_comparison(result)
    """

    cell_format, quantity = "{:.2f}", "Kendall's tau"

    def __init__(self, report: DatasetConcordanceReport) -> None:
        step = -(-len(report.evaluated_datasets) // MOST_WITH_MATRIX)
        order, frame = _grouped(report)[::step], report.to_frame()
        names = [str(name) for name in frame["dataset"].iloc[order]]
        super().__init__(names, names, full_matrix(report.ranks_by_dataset[order]))
        self.group_sizes = [len(list(own)) for _, own in groupby(frame["group"].iloc[order])]

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        return (result.concordance,) if result.concordance else None

    def _limits(self) -> tuple[float, float]:
        return -1, 1

    def _decorate(self, ax: Axes) -> None:
        for end, size in zip(np.cumsum(self.group_sizes), self.group_sizes, strict=True):
            if size > 1:
                corner = (end - size - 0.5, end - size - 0.5)
                ax.add_patch(
                    Rectangle(
                        corner,
                        size,
                        size,
                        fill=False,
                        edgecolor="black",
                        linewidth=2,
                        clip_on=False,
                    )
                )


class WinMatrixDisplay(MatrixDisplay):
    """How often the row is ahead of the column, a tie being half. A dot marks "beats".

    Example:
        >>> import holdsup
        >>> from holdsup.plots import WinMatrixDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = WinMatrixDisplay.from_comparison(result)
    """

    quantity = "Row ahead of column, %"

    def __init__(self, methods: Sequence[str], pairs: Sequence[Pair]) -> None:
        super().__init__(methods, methods, np.full((len(methods), len(methods)), np.nan))
        place = {name: index for index, name in enumerate(methods)}
        self.beats = np.zeros(self.values.shape, dtype=bool)
        for pair in pairs:
            a, b = place[pair.a], place[pair.b]
            if shared := pair.shared:
                self.values[a, b] = 100 * (pair.wins + pair.ties / 2) / shared
                self.values[b, a] = 100 - self.values[a, b]
            if pair.significant:
                self.beats[(a, b) if pair.better == pair.a else (b, a)] = True

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        stored = result.concordance and len(result.ranking) <= limits.METHODS_WITH_ALL_PAIRS
        return ([line.method for line in result.ranking], result.pairs) if stored else None

    def _limits(self) -> tuple[float, float]:
        return 0, 100

    def _decorate(self, ax: Axes) -> None:
        rows, columns = np.nonzero(self.beats)
        aside = 0.36 if ax.artists else 0
        ax.plot(
            columns + aside,
            rows - 0.7 * aside,
            "o",
            markersize=3.2,
            color="white",
            markeredgecolor="black",
            markeredgewidth=0.5,
            rasterized=len(rows) > 3000,
        )


class GlyphDisplay(ResultDisplay):
    """Methods × metrics, as circles whose area and shade grow with the mean scaled score.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import GlyphDisplay
        >>> result = holdsup.compare(holdsup.example_path(), ["accuracy", "mcc"], quick=True)
        >>> display = GlyphDisplay.from_comparison(result)
    """

    quantity = "Mean scaled score"

    def __init__(self, methods: Sequence[str], metrics: Sequence[str], scaled: ArrayLike) -> None:
        self.rows, self.columns, self.values = (
            list(methods),
            list(metrics),
            np.asarray(scaled, dtype=float),
        )

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        if not (table := result.table):
            return None
        return table.methods, [card.id for card in table.metrics], table.mean_normalized

    def plot(self, ax: Axes | None = None) -> Self:
        ax = self._rows(
            ax, self.rows, 1.4 + 0.4 * len(self.columns), 0.7 + label_inches(self.columns)
        )
        rows, columns = np.indices(self.values.shape)
        dots = ax.scatter(
            columns,
            rows,
            8 + 150 * self.values,
            self.values.ravel(),
            cmap="Blues",
            vmin=0,
            vmax=1,
            edgecolors=INK,
            linewidths=0.4,
        )
        ax.set_xticks(
            range(len(self.columns)), map(as_typed, self.columns), rotation=90, fontsize=9
        )
        ax.tick_params(axis="x", length=0, labeltop=True, labelbottom=False)
        ax.set_xlim(-0.5, len(self.columns) - 0.5)
        ax.spines["bottom"].set_visible(False)
        scale = _beside(ax, min(1, 8 / len(self.rows)))
        self.figure_.colorbar(dots, cax=scale).set_label(self.quantity, fontsize=9)
        scale.tick_params(labelsize=8)
        return self
