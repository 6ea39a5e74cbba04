"""Observed against nominal coverage of forecasts' central intervals."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from holdsup.arrays import Floats
from holdsup.details.coverage import Coverage
from holdsup.errors import InputError, check_choice
from holdsup.plots.base import GREY, Display, as_typed, series_style
from holdsup.plots.legends import add_legend, legend_inches

_MOST_WITH_BARS = 6


class CoverageDisplay(Display):
    """A line for each method. Below the diagonal, its intervals are too narrow.

    `observed`, `low` and `high` are method × nominal. Bars are drawn for up to six methods.

    Example:
        >>> from holdsup.plots import CoverageDisplay
        >>> nominal, observed = [0.5, 0.9], [[0.52, 0.89], [0.31, 0.7]]
        >>> display = CoverageDisplay(["ensemble", "baseline"], nominal, observed).plot()
    """

    def __init__(
        self,
        methods: Sequence[str],
        nominal: Floats,
        observed: Floats,
        low: Floats | None = None,
        high: Floats | None = None,
        *,
        title: str = "",
    ) -> None:
        self.methods, self.nominal, self.observed = list(methods), nominal, observed
        self.low, self.high, self.title = low, high, title

    @classmethod
    def from_coverage(
        cls, coverage: Coverage, *, site: str | None = None, ax: Axes | None = None
    ) -> Self:
        """All sites together, or one `site`.

        Args:
            coverage: The `coverage` of a result of `compare_forecasts`.
            site: The name of a site, which is drawn without bars.
            ax: The axes to draw on; by default those of a new figure.
        """
        if not len(coverage.nominal):
            raise InputError(
                "The shared levels hold no central interval, such as 0.05 with 0.95, so there is "
                "no coverage to draw."
            )
        if site is None:
            ends = coverage.low, coverage.high
            return cls(coverage.methods, coverage.nominal, coverage.observed, *ends).plot(ax)
        check_choice("site", site, coverage.sites)
        observed = coverage.by_site[:, coverage.sites.index(site)]
        return cls(coverage.methods, coverage.nominal, observed, title=site).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        n_methods = len(self.methods)
        ax = self._axes(ax, (5 + legend_inches(self.methods), 4.6))
        ax.plot([0, 1], [0, 1], color=GREY, lw=1)
        lines = []
        for index, observed in enumerate(self.observed):
            style = series_style(index, self.methods[index])
            lines += ax.plot(self.nominal, observed, markersize=4, lw=1.3, **style)
            if self.low is not None and self.high is not None and n_methods <= _MOST_WITH_BARS:
                beside = self.nominal + 0.006 * (index - (n_methods - 1) / 2)
                ax.vlines(
                    beside, self.low[index], self.high[index], style["color"], lw=1, alpha=0.4
                )
        ax.text(0.98, 0.02, "intervals too narrow", ha="right", color=GREY, fontsize=9)
        ax.text(0.02, 0.98, "intervals too wide", va="top", color=GREY, fontsize=9)
        ticks = np.linspace(0, 1, 6)
        ax.set(xlim=(0, 1.02), ylim=(0, 1.02), xticks=ticks, yticks=ticks)
        ax.set(xlabel="Nominal coverage", ylabel="Observed coverage", title=as_typed(self.title))
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        add_legend(ax, lines, self.methods, outside=True)
        return self
