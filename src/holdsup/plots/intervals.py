"""Summaries as a forest of intervals, or as ribbons along one dimension."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from holdsup import limits
from holdsup.arrays import Floats
from holdsup.errors import InputError
from holdsup.plots.base import BLUE, INK, RED, Display, as_typed, label_inches, series_style
from holdsup.summaries import ScoreSummaryTable, circular, parse_summary, summary_tables
from holdsup.summaries.diagnostics import alarms, headline
from holdsup.summaries.tables import diagnostics_of
from holdsup.wording import listing

MOST_ROWS, MOST_RIBBONS = 200, 16


class IntervalDisplay(Display):
    """A centre and nested intervals for each cell: a forest, or ribbons if there are `positions`.

    `low` and `high` are interval × cell. In a ribbon plot, cells with the same label form one
    ribbon. A cell with a finite `period` is an angle, whose interval may cross the seam. A
    `warning` is written above the plot.

    Example:
        >>> from holdsup.plots import IntervalDisplay
        >>> from holdsup.summaries import from_moments, summarize
        >>> output = from_moments([3, 5, 4], [1, 2, 1], dims="store")
        >>> display = IntervalDisplay.from_summary(summarize(output, summary=["mean", "eti_90"]))
    """

    def __init__(
        self,
        labels: Sequence[str],
        centre: Floats,
        low: Floats,
        high: Floats,
        *,
        intervals: Sequence[str],
        centre_name: str = "",
        value_name: str = "",
        positions: Sequence[Any] | None = None,
        along: str = "",
        period: Floats | float = np.nan,
        warning: str = "",
    ) -> None:
        self.labels, self.intervals = list(labels), list(intervals)
        self.centre = np.asarray(centre, dtype=float)
        self.low, self.high = (np.reshape(ends, (-1, len(labels))) for ends in (low, high))
        self.centre_name, self.value_name = centre_name, value_name
        self.positions, self.along = positions, along
        self.period = np.broadcast_to(period, len(labels))
        self.warning = warning

    @classmethod
    def from_summary(
        cls, summary: Any, *, along: str | None = None, ax: Axes | None = None
    ) -> Self:
        """From what `summarize` or `counterfactual` returned.

        Args:
            summary: Summaries that hold a mean, median, point, interval or pair of quantiles.
            along: A dimension to draw up to 16 ribbons along. Without one, the plot is a forest of
                up to 200 rows.
            ax: The axes to draw on; by default those of a new figure.
        """
        return cls.from_tables(summary_tables(summary), along=along, ax=ax)

    @classmethod
    def from_tables(
        cls,
        tables: Sequence[ScoreSummaryTable],
        *,
        along: str | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """From the tables of `summary.json`. Ribbons leave out the tables that lack `along`.

        Args:
            tables: What `summary_tables` returned.
            along: A dimension to draw up to 16 ribbons along. Without one, the plot is a forest of
                up to 200 rows.
            ax: The axes to draw on; by default those of a new figure.
        """
        if along is not None:
            dims = list(dict.fromkeys(dim for table in tables for dim in table.dims))
            if along not in dims:
                raise InputError(
                    f"There is no dimension {along!r} to plot along; there is "
                    f"{listing(dims) or 'none'}."
                )
            tables = [table for table in tables if along in table.dims]
        cells = pd.concat([_cells(table, along, len(tables) > 1) for table in tables])
        names = [name[4:] for name in cells.columns if name.startswith("low ")]
        remedy = "Choose fewer outputs or cells, aggregate, or draw ribbons along a dimension."
        if along is None:
            limits.check_size("Rows in a forest plot", len(cells), MOST_ROWS, remedy)
        else:
            limits.check_size("Ribbons in a plot", cells["label"].nunique(), MOST_RIBBONS, remedy)
        return cls(
            cells["label"].tolist(),
            cells["centre"].to_numpy(),
            cells[[f"low {name}" for name in names]].to_numpy().T,
            cells[[f"high {name}" for name in names]].to_numpy().T,
            intervals=names,
            centre_name=" or ".join(cells["centre_name"].dropna().unique()),
            value_name=tables[0].variable if len(tables) == 1 else "",
            positions=None if along is None else cells["position"].tolist(),
            along=along or "",
            period=cells["period"].to_numpy(),
            warning=_warning(tables),
        ).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        widths = np.where(self.high < self.low, np.nan, self.high - self.low)
        widest_first = np.argsort(-np.nan_to_num(widths).sum(axis=1), kind="stable")
        handles = (self._forest if self.positions is None else self._ribbons)(ax, widest_first)
        labels = [as_typed(handle.get_label()).removeprefix(" ") for handle in handles]
        self.ax_.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        if self.warning:
            self.ax_.set_title(self.warning, loc="left", color=RED, fontsize=9)
        return self

    def _forest(self, ax: Axes | None, order: Any) -> list[Any]:
        rows = np.arange(len(self.labels))
        ax = self._axes(ax, (6 + label_inches(self.labels), 1.2 + 0.25 * len(rows)))
        handles = []
        for depth, index in enumerate(order):
            low, high = self.low[index], self.high[index]
            seam = (low > high) & np.isfinite(self.period)
            # A difference of angles lies around zero, and its seam at half a turn.
            start = np.where(high < 0, -self.period / 2, 0)
            width = 1.5 + 2.2 * depth
            ax.hlines(rows, low, np.where(seam, start + self.period, high), BLUE, lw=width)
            ax.hlines(rows[seam], start[seam], high[seam], BLUE, lw=width)
            handles.append(Line2D([], [], color=BLUE, lw=width, label=self.intervals[index]))
        if self.centre_name:
            handles[:0] = ax.plot(
                self.centre, rows, "o", color=INK, mfc="w", label=self.centre_name
            )
        ax.set_yticks(rows, [as_typed(label) for label in self.labels], fontsize=9)
        ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel=as_typed(self.value_name))
        ax.grid(axis="x", alpha=0.25)
        return handles

    def _ribbons(self, ax: Axes | None, order: Any) -> list[Any]:
        ax = self._axes(ax, (7.5 + label_inches(self.labels), 4.4))
        x, ticks = _as_axis(pd.Series(self.positions))
        handles: list[Any] = []
        for number, label in enumerate(dict.fromkeys(self.labels)):
            own = np.flatnonzero(np.array(self.labels) == label)
            own = own[np.argsort(x[own], kind="stable")]
            style: dict[str, Any] = series_style(number) | {
                "markersize": 3 if len(own) <= 40 else 0
            }
            centre, low, high = self.centre[own], self.low[:, own], self.high[:, own]
            if np.isfinite(period := self.period[own[0]]):
                centre, low, high = _unwrapped(centre, low, high, period)
            for index in order:
                ax.fill_between(
                    x[own], low[index], high[index], color=style["color"], alpha=0.2, lw=0
                )
            # The space keeps a label that starts with "_" in the legend.
            handles += ax.plot(x[own], centre, label=f" {label}", **style)
        if len(handles) == 1 and self.centre_name:
            handles[0].set_label(self.centre_name)
        shade = BLUE if len(handles) == 1 else INK
        for depth, index in enumerate(order, 1):
            handles.append(Patch(fc=shade, alpha=1 - 0.8**depth, label=self.intervals[index]))
        if ticks is not None:
            shown = range(0, len(ticks), 1 + len(ticks) // 13)
            ax.set_xticks(shown, [as_typed(ticks[at]) for at in shown])
        elif x.dtype.kind == "i":
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        if x.dtype.kind == "M" or ticks is not None:
            ax.tick_params(axis="x", labelrotation=30, labelrotation_mode="xtick")
        ax.set(xlabel=as_typed(self.along), ylabel=as_typed(self.value_name))
        return handles


def _warning(tables: Sequence[ScoreSummaryTable]) -> str:
    found = diagnostics_of(tables)
    if not alarms(found):
        return ""
    return f"Poor sampling: these values may be wrong.\n{headline(found.values())}"


def _cells(table: ScoreSummaryTable, along: str | None, named: bool) -> pd.DataFrame:
    frame = table.to_frame()
    others = frame[[dim for dim in table.dims if dim != along]].astype(str).to_numpy()
    prefix = [table.variable] if named or not others.shape[1] else []
    stats = table.columns[len(table.dims) :]
    centre = next((stat for stat in stats if stat in ("mean", "median", "point", "q50")), None)
    cells = {
        "label": [" · ".join([*prefix, *labels]) for labels in others],
        "position": frame[along] if along else None,
        "centre": frame[centre] if centre else np.nan,
        "centre_name": centre,
        "period": table.period or np.nan,
    }
    ends = {}
    for name in [stat.removesuffix("_lower") for stat in stats if stat.endswith("_lower")]:
        family, _, percent = name.partition("_")
        title = (
            f"{percent}% {family.upper()}" if percent else f"{1 - (table.alpha or 0):.0%} interval"
        )
        ends[title] = frame[f"{name}_lower"], frame[f"{name}_upper"]
    quantiles = [stat for stat in stats if stat.startswith("q") and stat != centre]
    quantiles.sort(key=lambda stat: parse_summary(stat).probability)
    for low, high in zip(quantiles[: len(quantiles) // 2], reversed(quantiles), strict=False):
        ends[f"{low} to {high}"] = frame[low], frame[high]
    if not ends and centre and "sd" in stats:
        ends["± 1 sd"] = frame[centre] - frame["sd"], frame[centre] + frame["sd"]
    if not ends and not centre:
        raise InputError(
            f"{listing(stats)} of {table.variable} is nothing to draw. Ask for a mean, a median "
            "or an interval."
        )
    for title, (low_end, high_end) in ends.items():
        cells |= {f"low {title}": low_end, f"high {title}": high_end}
    return pd.DataFrame(cells)


def _as_axis(positions: pd.Series) -> tuple[np.ndarray, Any]:
    """Numbers or dates where the labels are such; else their order, with the labels as ticks."""
    numbers = pd.to_numeric(positions, errors="coerce")
    if numbers.notna().all():
        return numbers.to_numpy(), None
    dates = pd.to_datetime(positions, format="ISO8601", errors="coerce", utc=True)
    if dates.notna().all():
        return dates.dt.tz_localize(None).to_numpy(), None
    return pd.factorize(positions)


def _unwrapped(centre: Floats, low: Floats, high: Floats, period: float) -> tuple[Floats, ...]:
    """Angles moved by whole turns, so that a ribbon does not jump at the seam."""
    guide = np.where(np.isnan(centre), low[0], centre) if len(low) else centre.copy()
    known = ~np.isnan(guide)
    guide[known] = np.unwrap(guide[known], period=period)
    start = guide + circular.difference(low, guide, period)
    return np.where(np.isnan(centre), np.nan, guide), start, start + np.mod(high - low, period)
