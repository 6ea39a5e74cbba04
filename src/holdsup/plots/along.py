"""Curves with their bands along time or a covariate."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from holdsup.details.along import Along
from holdsup.details.forecast_scores import ForecastScores
from holdsup.errors import InputError, check_choice
from holdsup.plots.base import GREY, INK, Display, as_typed, label_inches, series_style
from holdsup.plots.legends import add_legend, legend_inches

_MOST_LINES, _MOST_TICKS, _MARKED_STEPS = 8, 13, 40


class AlongDisplay(Display):
    """A line with a band for each of the `names`. `curves` are (value, low, high) × line × step.

    `reference` is a level to mark, and `changes` are steps before which a lead changed hands.

    Example:
        >>> import holdsup, pandas as pd
        >>> from holdsup.plots import AlongDisplay
        >>> rows = pd.DataFrame({"y": [0, 1] * 40, "p": [0.2, 0.7] * 40, "age": range(80)})
        >>> result = holdsup.compare_predictions(
        ...     rows, truth="y", predictions="p", along="age", n_draws=200)
        >>> display = AlongDisplay.from_along(result.along)
    """

    def __init__(
        self,
        names: Sequence[str],
        labels: Sequence[str],
        positions: Any,
        curves: Any,
        *,
        column: str = "",
        label: str = "",
        reference: float | None = None,
        changes: Sequence[int] = (),
        styles: Sequence[int] | None = None,
    ) -> None:
        self.names, self.labels, self.column, self.label = names, labels, column, label
        self.positions, self.curves = np.asarray(positions, float), np.asarray(curves, float)
        self.reference, self.changes, self.styles = reference, changes, styles or range(len(names))

    @classmethod
    def from_along(
        cls, along: Along, *, metric: str | None = None, leads: bool = False, ax: Axes | None = None
    ) -> Self:
        """Draw the 8 best models, or the leader's lead over each of the next 8.

        Args:
            along: The `along` of a comparison of predictions.
            metric: The id of one of its metrics; by default the first.
            leads: Whether to draw the leads, in the measure that ranks.
            ax: The axes to draw on; by default those of a new figure.
        """
        ids = [card.id for card in along.metrics]
        check_choice("metric", metric := metric or ids[0], ids)
        if leads and along.leads is None:
            raise InputError("There is one method, so there are no leads to draw.")
        names, leader = (along.rivals if leads else along.methods)[:_MOST_LINES], along.methods[0]
        curves: Any = along.leads if leads else along.curves[..., ids.index(metric)]
        own = (o for o in along.overtakings if leader in (o.before, o.after))
        return cls(
            names,
            along.labels,
            along.positions,
            curves[:, :_MOST_LINES],
            column=along.column,
            label=f"Lead of {leader} over each, in {along.measure}" if leads else metric,
            reference=0 if leads else along.metrics[ids.index(metric)].target,
            changes=[o.step for o in own] * leads,
            styles=[*map(along.styles.index, names)] if len(along.styles) <= _MOST_LINES else None,
        ).plot(ax)

    @classmethod
    def from_forecast_scores(cls, scores: ForecastScores, *, ax: Axes | None = None) -> Self:
        """Draw the mean score of the 8 best models on each forecast date.

        Args:
            scores: The `forecast_scores` of a result of `compare_forecasts`.
            ax: The axes to draw on; by default those of a new figure.
        """
        if not scores.dates:
            raise InputError(
                "These forecasts have no dates, so there is nothing to draw them along."
            )
        names, values, design = scores.methods, scores.by_date[:_MOST_LINES], scores.design
        return cls(
            names[:_MOST_LINES],
            scores.dates,
            scores.times,
            [values, values * np.nan, values * np.nan],
            column="Cutoff" if design.series else "Forecast date",
            label=f"Mean {scores.ranked[0]}{', scales evened out' * design.evened_out}",
            styles=[*map(sorted(names).index, names)] if len(names) <= _MOST_LINES else None,
        ).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        x, slanted = (
            self.positions,
            label_inches(self.labels) * min(len(self.labels), _MOST_TICKS) > 5,
        )
        height = 3.8 + 0.6 * label_inches(self.labels) * slanted
        ax = self._axes(ax, (6.4 + legend_inches(self.names), height))
        self.lines_ = []
        for name, index, value, low, high in zip(
            self.names, self.styles, *self.curves, strict=True
        ):
            style = series_style(index, name, markersize=4 * (len(x) <= _MARKED_STEPS))
            self.lines_ += ax.plot(x, value, label=as_typed(name), **style)
            ax.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
        if self.reference is not None:
            ax.axhline(self.reference, color=INK, linewidth=0.8, zorder=1)
        for step in self.changes:
            ax.axvline(x[step - 1 : step + 1].mean(), color=GREY, linewidth=1, linestyle=":")
        shown = slice(None, None, -(len(x) // -_MOST_TICKS))
        ax.set_xticks(x[shown], map(as_typed, self.labels[shown]), fontsize=9)
        if slanted:
            ax.tick_params(axis="x", labelrotation=35, labelrotation_mode="xtick")
        ax.set(xlabel=as_typed(self.column), ylabel=as_typed(self.label))
        add_legend(ax, self.lines_, outside=True)
        return self
