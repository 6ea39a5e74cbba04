"""ROC curves, calibration curves, and metrics against prevalence."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from holdsup.details.curves import CalibrationCurve, Curves, RocCurve
from holdsup.details.prevalence import PrevalenceSweep
from holdsup.errors import InputError, check_choice
from holdsup.plots.base import GREY, INK, Display, as_typed, series_style
from holdsup.plots.legends import add_legend, legend_inches

_NAMED_SITES = 12
_NAMED_CROSSINGS = 4


def _at_site(curves: Sequence[Any], site: str | None, kind: str) -> list[Any]:
    if not curves:
        raise InputError(f"These predictions have no {kind} curves.")
    if site is not None:
        check_choice("site", site, list(dict.fromkeys(c.site for c in curves if c.site)))
    return [curve for curve in curves if curve.site == site]


class _UnitSquare(Display):
    def _unit_square(self, ax: Axes | None, names: Sequence[str], site: str | None) -> Axes:
        ax = self._axes(ax, (4.5 + legend_inches(names), 4.3))
        ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, zorder=0)
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        ax.set_title("All rows pooled" if site is None else as_typed(site), fontsize=9, loc="left")
        return ax


class RocDisplay(_UnitSquare):
    """The ROC curve of each method, at one site or for all rows together.

    Example:
        >>> import holdsup, pandas as pd
        >>> from holdsup.plots import RocDisplay
        >>> rows = pd.DataFrame({"y": [0, 1] * 20, "a": [0.2, 0.7] * 20, "b": [0.4, 0.6] * 20})
        >>> result = holdsup.compare_predictions(
        ...     rows, truth="y", predictions=["a", "b"], metrics="brier", n_draws=200, quick=True)
        >>> display = RocDisplay.from_curves(result.curves)
    """

    def __init__(self, curves: Sequence[RocCurve]) -> None:
        self.curves = curves

    @classmethod
    def from_curves(
        cls, curves: Curves, *, site: str | None = None, ax: Axes | None = None
    ) -> Self:
        """Draw the ROC curves that a comparison stored.

        Args:
            curves: The `curves` of a result of `compare_predictions`.
            site: The site to draw; by default all rows pooled.
            ax: The axes to draw on; by default those of a new figure.
        """
        return cls(_at_site(curves.roc, site, "ROC")).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        names = [f"{curve.method} (AUC {curve.auc:.3f})" for curve in self.curves]
        ax = self._unit_square(ax, names, self.curves[0].site)
        lines = [
            ax.plot(
                curve.fpr, curve.tpr, linewidth=1.4, **series_style(m, curve.method, marker="")
            )[0]
            for m, curve in enumerate(self.curves)
        ]
        ax.set(xlabel="False positive rate", ylabel="True positive rate")
        add_legend(ax, lines, names, outside=True)
        return self


class CalibrationDisplay(_UnitSquare):
    """Frequency against stated probability. A marker's area grows with the rows in its bin.

    Example:
        >>> import holdsup, pandas as pd
        >>> from holdsup.plots import CalibrationDisplay
        >>> rows = pd.DataFrame({"y": [0, 1] * 20, "a": [0.2, 0.7] * 20, "b": [0.4, 0.6] * 20})
        >>> result = holdsup.compare_predictions(
        ...     rows, truth="y", predictions=["a", "b"], metrics="brier", n_draws=200, quick=True)
        >>> display = CalibrationDisplay.from_curves(result.curves)
    """

    def __init__(self, curves: Sequence[CalibrationCurve], *, top_label: bool = False) -> None:
        self.curves, self.top_label = curves, top_label

    @classmethod
    def from_curves(
        cls, curves: Curves, *, site: str | None = None, ax: Axes | None = None
    ) -> Self:
        """Draw the calibration curves that a comparison stored.

        Args:
            curves: The `curves` of a result of `compare_predictions`.
            site: The site to draw; by default all rows pooled.
            ax: The axes to draw on; by default those of a new figure.
        """
        chosen = _at_site(curves.calibration, site, "calibration")
        return cls(chosen, top_label=curves.top_label).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        names = [curve.method for curve in self.curves]
        ax = self._unit_square(ax, names, self.curves[0].site)
        most, handles = max(curve.n.max() for curve in self.curves), []
        for m, curve in enumerate(self.curves):
            style, points = series_style(m, curve.method), (curve.stated, curve.observed)
            handles += ax.plot(*points, linewidth=1.1, markevery=[], **style)
            ax.scatter(*points, 6 + 70 * curve.n / most, style["color"], marker=style["marker"])
        what = "the likeliest class" if self.top_label else "the positive class"
        ax.set(xlabel=f"Stated probability of {what}", ylabel="Observed frequency")
        add_legend(ax, handles, names, outside=True)
        return self


class PrevalenceSweepDisplay(Display):
    """One metric of each method against prevalence, with the sites' own and the crossings.

    Example:
        >>> import holdsup, pandas as pd
        >>> from holdsup.plots import PrevalenceSweepDisplay
        >>> rows = pd.DataFrame({"y": [0, 1] * 20, "a": [0.2, 0.7] * 20, "b": [0.4, 0.6] * 20})
        >>> result = holdsup.compare_predictions(
        ...     rows, truth="y", predictions=["a", "b"], metrics="mcc", n_draws=200, quick=True)
        >>> display = PrevalenceSweepDisplay.from_sweep(result.prevalence)
    """

    def __init__(self, sweep: PrevalenceSweep, metric: str) -> None:
        check_choice("metric", metric, [card.id for card in sweep.metrics])
        self.sweep, self.metric = sweep, metric

    @classmethod
    def from_sweep(
        cls, sweep: PrevalenceSweep, *, metric: str | None = None, ax: Axes | None = None
    ) -> Self:
        """Draw one metric of the sweep that a comparison stored.

        Args:
            sweep: The `prevalence` of a result of `compare_predictions`.
            metric: The id of one of its metrics; by default the first that moves with prevalence.
            ax: The axes to draw on; by default those of a new figure.
        """
        return cls(sweep, metric or (sweep.moving or [sweep.metrics[0].id])[0]).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        sweep = self.sweep
        values = sweep.values[:, [card.id for card in sweep.metrics].index(self.metric)]
        ax = self._axes(ax, (6.2 + legend_inches(sweep.methods), 4.6))
        lines = [
            ax.plot(sweep.prevalences, line, **series_style(m, sweep.methods[m], marker=""))[0]
            for m, line in enumerate(values)
        ]
        crossings = [c for c in sweep.crossings if c.metric == self.metric]
        for index, crossing in enumerate(crossings):
            leader = values[sweep.methods.index(crossing.above[0])]
            point = crossing.prevalence, np.interp(crossing.prevalence, sweep.prevalences, leader)
            marker = ax.plot(*point, "o", color=INK, mfc="white", zorder=3)
            lines += marker if index == 0 else []
            if len(crossings) <= _NAMED_CROSSINGS:
                text = f"{crossing.prevalence:.0%}"
                ax.annotate(text, point, (0, 7), textcoords="offset points", ha="center", size=9)
        self._mark_sites(ax)
        ax.set(xlim=(0, 1), xlabel="Prevalence of the positive class", ylabel=as_typed(self.metric))
        ax.margins(y=0.08)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        add_legend(ax, lines, [*sweep.methods, "best changes"][: len(lines)], outside=True)
        return self

    def _mark_sites(self, ax: Axes) -> None:
        at = self.sweep.site_prevalences
        order = np.argsort(at)[: np.isfinite(at).sum()]
        edge: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "color": GREY}
        if len(order) > _NAMED_SITES:
            ax.vlines(at[order], 0, 0.04, linewidth=0.8, **edge)
            ax.set_title("Ticks mark the sites' own prevalences", fontsize=9, loc="left")
            return
        ax.vlines(at[order], 0, 1, linewidth=0.6, linestyle=":", zorder=0, **edge)
        # Names of sites with nearly one prevalence are pushed apart, and pulled back inside.
        room = 0.035 * np.arange(len(order))
        places = np.minimum(np.maximum.accumulate(at[order] - room) + room, 1 - room[::-1])
        for site, place in zip(order, places, strict=True):
            name = self.sweep.sites[site]
            ax.annotate(
                as_typed(name if len(name) <= 20 else f"{name[:19]}…"),
                (at[site], 1),
                (place, 1.04),
                xycoords=edge["transform"],
                rotation=90,
                ha="center",
                va="bottom",
                size=8,
                arrowprops={"arrowstyle": "-", "color": GREY, "lw": 0.6, "relpos": (0.5, 0)},
            )
