"""By how much the leader is ahead of each rival."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from holdsup.comparison.figures import basis_of_leads
from holdsup.comparison.overview import behind_leader
from holdsup.comparison.result import Comparison
from holdsup.inference.sizes import in_points
from holdsup.plots.base import BLUE, FAINT, GREY, INK, as_typed
from holdsup.plots.result import NARROW_INCHES, ResultDisplay, wrapped, write_column
from holdsup.wording import confidence

MOST_RIVALS = 24


class LeadDisplay(ResultDisplay):
    """A row for each of `methods`, the leader first. `leads` is method × (size, low, high).

    A method is blue unless it is `ruled_out`. Its own value, if there is one, stands beside.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import LeadDisplay
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> display = LeadDisplay.from_comparison(result)
    """

    def __init__(
        self,
        methods: Sequence[str],
        leads: ArrayLike,
        ruled_out: Sequence[bool],
        values: Sequence[float],
        metric: str = "",
        label: str = "",
    ) -> None:
        self.methods, self.leads, self.ruled_out = methods, np.asarray(leads, float), ruled_out
        self.values, self.metric, self.label = values, metric, label

    @classmethod
    def _numbers(cls, result: Comparison) -> tuple[Any, ...] | None:
        if not result.pairs or not (behind := behind_leader(result)):
            return None
        card, (first, *others) = result.compared, result.ranking
        lines = [first, *[line for line in others if line.method in behind][:MOST_RIVALS]]
        leads = np.array([(0, np.nan, np.nan), *(behind[line.method] for line in lines[1:])])
        unit = ", in points" * bool(in_points(card))
        lead = "Typical lead" if result.has_typical_leads() else "Lead"
        label = "\n".join(
            filter(
                None,
                [
                    f"{lead} of {first.method} in {card.id}{unit}",
                    basis_of_leads(result),
                    f"{result.where()}, with {confidence(result.settings['alpha'])} intervals",
                ],
            )
        )
        if len(lines) < len(result.ranking):
            label += f"; {len(lines) - 1} of {len(others):,} rivals"
        return (
            [line.method for line in lines],
            leads * (in_points(card) or 1),
            [line.method not in result.verdict.could_be_best for line in lines],
            [line.value for line in lines],
            card.id,
            label,
        )

    def plot(self, ax: Axes | None = None, *, narrow: bool = False) -> Self:
        """`narrow` puts each name above its bar, to fit one column of a paper, or a phone."""
        label = wrapped(self.label, NARROW_INCHES if narrow else 5.2)
        margin = 0.9 + 0.15 * len(label.splitlines())
        ax = (
            self._narrow_rows(ax, self.methods, margin)
            if narrow
            else self._rows(ax, self.methods, 4.4, margin)
        )
        ax.axvline(0, color=GREY if narrow else INK, linewidth=0.8, zorder=0)
        for row in range(len(self.methods) * narrow):
            ax.axhline(row, color=FAINT, linewidth=0.6, zorder=0)
        ax.plot(0, 0, "D", color=BLUE, markersize=5)
        for row, (size, low, high) in list(enumerate(self.leads))[1:]:
            colour, face = (GREY, "white") if self.ruled_out[row] else (BLUE, BLUE)
            ax.hlines(row, low, high, color=colour, linewidth=1.6)
            ax.plot(size, row, "o", color=colour, mfc=face)
            if np.isnan(size):
                ax.annotate(
                    "undefined",
                    (0, row),
                    (4, -3),
                    textcoords="offset points",
                    color=GREY,
                    fontsize=9,
                )
        if not (narrow or np.isnan(self.values).all()):
            write_column(ax, as_typed(self.metric), self.values)
        ax.locator_params(axis="x", nbins=6)
        ax.set_xlabel(label, fontsize=9)
        return self
