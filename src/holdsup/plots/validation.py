"""Calibration in a panel for each site, and decision curves."""

from collections.abc import Sequence
from math import ceil
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from holdsup.arrays import Floats
from holdsup.details.curves import CalibrationCurve, Curves
from holdsup.details.decisions import DecisionCurves
from holdsup.errors import InputError
from holdsup.plots.base import GREY, Display, as_typed, series_style
from holdsup.plots.legends import add_legend, legend_inches

_ROWS_IN_A_BIN = 20
_MOST_METHODS, _MOST_COLUMNS, _PANEL_INCHES, _NAME = 8, 5, 1.45, 22


def _joined(curve: CalibrationCurve) -> tuple[Floats, Floats]:
    """With neighbouring bins joined, from the top down, until each has enough rows."""
    group, rows, groups = np.zeros(len(curve.n), int), 0, 0
    for at in reversed(range(len(curve.n))):
        group[at], rows = groups, rows + curve.n[at]
        if rows >= _ROWS_IN_A_BIN and curve.n[:at].sum() >= _ROWS_IN_A_BIN:
            groups, rows = groups + 1, 0
    size = np.bincount(group, curve.n)
    stated, observed = (
        np.bincount(group, curve.n * x) / size for x in (curve.stated, curve.observed)
    )
    return stated, observed


class SiteCalibrationDisplay(Display):
    """Calibration curves in a small panel for each site. `panels_` are their axes.

    Example:
        >>> import holdsup, pandas as pd
        >>> from holdsup.plots import SiteCalibrationDisplay
        >>> rows = pd.DataFrame({"y": [0, 1] * 20, "p": [0.2, 0.7] * 20, "at": [*"aabb"] * 10})
        >>> result = holdsup.compare_predictions(
        ...     rows, truth="y", predictions="p", site="at", n_draws=200)
        >>> display = SiteCalibrationDisplay.from_curves(result.curves)
    """

    def __init__(self, curves: Sequence[CalibrationCurve]) -> None:
        self.curves = curves

    @classmethod
    def from_curves(cls, curves: Curves, *, ax: Axes | None = None) -> Self:
        """Draw the first 8 models at the sites whose curves were stored: the 24 largest.

        Args:
            curves: The `curves` of a result of `compare_predictions`.
            ax: The axes whose area the panels share; by default those of a new figure.
        """
        if not (by_site := [curve for curve in curves.calibration if curve.site is not None]):
            raise InputError("These predictions have no calibration curves by site.")
        return cls(by_site).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        sites = list(dict.fromkeys(str(curve.site) for curve in self.curves))
        methods = list(dict.fromkeys(curve.method for curve in self.curves))[:_MOST_METHODS]
        rows = ceil(len(sites) / _MOST_COLUMNS)
        columns = ceil(len(sites) / rows)
        size = (
            _PANEL_INCHES * columns + 0.7 + legend_inches(methods),
            1.15 * _PANEL_INCHES * rows + 0.6,
        )
        ax = self._axes(ax, size)
        points = [(c, *_joined(c)) for c in self.curves if c.method in methods]
        top = min(1.05 * max(max(x.max(), y.max()) for _, x, y in points), 1) or 1
        self.panels_, handles = [], {}
        for index, site in enumerate(sites):
            row, column = divmod(index, columns)
            box = (column / columns, 1 - (row + 1) / rows, 0.88 / columns, 0.8 / rows)
            self.panels_.append(panel := ax.inset_axes(box))
            panel.plot([0, top], [0, top], color=GREY, linewidth=0.8)
            for curve, stated, observed in (each for each in points if each[0].site == site):
                style = series_style(
                    methods.index(curve.method), curve.method, markersize=3, linewidth=1.1
                )
                (handles[curve.method],) = panel.plot(
                    stated, observed, label=as_typed(curve.method), **style
                )
            name = site if len(site) <= _NAME else f"{site[: _NAME - 1]}…"
            panel.set_title(as_typed(name), fontsize=8, pad=3)
            panel.set(xlim=(-0.04 * top, 1.04 * top), ylim=(-0.04 * top, 1.04 * top))
            panel.locator_params(nbins=3)
            panel.tick_params(
                labelsize=8, labelleft=column == 0, labelbottom=index + columns >= len(sites)
            )
        ax.set(xticks=[], yticks=[], frame_on=False)
        ax.set_xlabel("Stated probability", labelpad=22)
        ax.set_ylabel("Observed frequency", labelpad=28)
        add_legend(ax, list(handles.values()), outside=True)
        return self


class DecisionCurveDisplay(Display):
    """Each model's net benefit by threshold, beside that of treating everyone and no one.

    Example:
        >>> import holdsup, pandas as pd
        >>> from holdsup.plots import DecisionCurveDisplay
        >>> rows = pd.DataFrame({"y": [0, 1] * 20, "a": [0.2, 0.7] * 20, "b": [0.4, 0.6] * 20})
        >>> result = holdsup.compare_predictions(
        ...     rows, truth="y", predictions=["a", "b"], metrics="brier", n_draws=200, quick=True)
        >>> display = DecisionCurveDisplay.from_curves(result.decisions)
    """

    def __init__(self, curves: DecisionCurves, up_to: float | None = None) -> None:
        self.curves, self.up_to = curves, up_to

    @classmethod
    def from_curves(
        cls, curves: DecisionCurves, *, up_to: float | None = None, ax: Axes | None = None
    ) -> Self:
        """Draw the 8 best models.

        Args:
            curves: The `decisions` of a comparison of probabilities.
            up_to: The highest threshold; by default a little past where any model is of use.
            ax: The axes to draw on; by default those of a new figure.
        """
        return cls(curves, up_to).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        curves, x, top = self.curves, self.curves.thresholds, self.curves.prevalence
        methods = curves.methods[:_MOST_METHODS]
        ax = self._axes(ax, (5.8 + legend_inches([*methods, "Treat no one"]), 4.2))
        lines = []
        for m, (method, values) in enumerate(zip(methods, curves.net_benefit, strict=False)):
            own = curves.styles.index(method) if len(curves.styles) <= _MOST_METHODS else m
            lines += ax.plot(
                x, values, label=as_typed(method), **series_style(own, method, marker="")
            )
        lines += ax.plot(x, curves.treat_all, color=GREY, linewidth=1, label="Treat everyone")
        lines += ax.plot(
            [0, 1], [0, 0], color=GREY, linewidth=1, linestyle=":", label="Treat no one"
        )
        useful = x[curves.net_benefit.max(axis=0) > 0.02 * top].max(initial=top)
        ax.set(
            xlim=(0, self.up_to or min(1.2 * max(useful, top), 1)), ylim=(-0.15 * top, 1.08 * top)
        )
        ax.set(xlabel="Threshold probability", ylabel="Net benefit")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        add_legend(ax, lines, outside=True)
        return self
