"""Paired differences, overall or site by site."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from holdsup.errors import InputError, check_choice
from holdsup.inference.findings import Difference, Findings
from holdsup.plots.base import BLUE, GREY, INK, RED, Display, as_typed, label_inches
from holdsup.plots.sites import best_first, headline_name, label_rows, shown_of, shown_sites
from holdsup.wording import confidence

MOST_ROWS = 45


class PairedDifferenceDisplay(Display):
    """Differences with simultaneous intervals. A filled marker is a significant one.

    Example:
        >>> import holdsup, pandas as pd
        >>> from holdsup.plots import PairedDifferenceDisplay
        >>> rows = pd.DataFrame({"y": [0, 1] * 20, "a": [0.2, 0.7] * 20, "b": [0.4, 0.6] * 20})
        >>> result = holdsup.compare_predictions(
        ...     rows, truth="y", predictions=["a", "b"], metrics="brier", n_draws=200, quick=True)
        >>> display = PairedDifferenceDisplay.from_evidence(result.evidence)
    """

    def __init__(
        self,
        rows: Sequence[str],
        differences: Any,
        low: Any,
        high: Any,
        significant: Any,
        *,
        label: str = "",
        title: str = "",
    ) -> None:
        self.rows, self.label, self.title = rows, label, title
        self.differences, self.low, self.high = (
            np.asarray(x, float) for x in (differences, low, high)
        )
        self.significant = np.asarray(significant, bool)

    @classmethod
    def from_evidence(
        cls,
        evidence: Findings,
        *,
        pair: tuple[str, str] | None = None,
        metric: str | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Every pair's headline difference, the better one first; or one `pair` site by site.

        At most 45 pairs or sites are drawn.

        Args:
            evidence: The `evidence` of a comparison of predictions, forecasts or quantifiers.
            pair: The names of two methods that were compared, drawn as the first less the second.
            metric: The id of a metric; by default the headline, or with `pair` the first metric.
            ax: The axes to draw on; by default those of a new figure.
        """
        if not evidence.differences:
            raise InputError("There is one method, so there are no differences to draw.")
        cards = {card.id: card for card in (evidence.headline_metric, *evidence.metrics)}
        metric = metric or (evidence.metrics[0] if pair else evidence.headline_metric).id
        check_choice("metric", metric, [card.id for card in evidence.metrics] if pair else cards)
        records = [record for record in evidence.differences if record.metric == metric]
        shown: list[tuple[str, Difference, str]]
        if pair is None:
            place = {method: index for index, method in enumerate(best_first(evidence))}
            ordered = sorted(
                ((sorted((r.a, r.b), key=place.__getitem__), r) for r in records if r.site is None),
                key=lambda item: [place[method] for method in item[0]],
            )
            shown = [(f"{a} − {b}", r, a) for (a, b), r in ordered[:MOST_ROWS]]
            title, what = shown_of((len(shown), len(ordered), "pairs")), "Difference"
        else:
            found = {r.site: r for r in records if {r.a, r.b} == set(pair)}
            if not found:
                raise InputError(f"{pair!r} is not one of the pairs that were compared.")
            sites = shown_sites(evidence, MOST_ROWS)
            shown = [(site, found[site], pair[0]) for site in sites if site in found]
            shown.append((headline_name(evidence), found[None], pair[0]))
            title, what = shown_of((len(sites), len(evidence.sites), "sites")), " − ".join(pair)
        numbers = [
            (r.difference, r.low, r.high) if r.a == first else (-r.difference, -r.high, -r.low)
            for _, r, first in shown
        ]
        card = cards[metric]
        measure = metric if card.target is None else f"distance of {metric} from {card.target:g}"
        side = "right" if card.polarity == "higher_is_better" else "left"
        differences, low, high = np.transpose(numbers)
        return cls(
            [name for name, _, _ in shown],
            differences,
            low,
            high,
            [record.significant for _, record, _ in shown],
            label=f"{what} in {measure}\n{confidence(evidence.alpha)} simultaneous intervals; "
            f"{side} of 0 favours the first",
            title=title,
        ).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        lines = self.label.split("\n")
        width = max(4.4, label_inches(lines)) + label_inches(self.rows) + 1.5
        ax = self._axes(ax, (width, 1.2 + 0.26 * max(len(self.rows), 3)))
        ax.axvline(0, color=INK, linewidth=0.8)
        for row, difference in enumerate(self.differences):
            claimed = self.significant[row]
            colour = (BLUE if difference > 0 else RED) if claimed else GREY
            ax.hlines(row, self.low[row], self.high[row], color=colour, linewidth=1.4)
            ax.plot(difference, row, "o", color=colour, mfc=colour if claimed else "white", ms=5.5)
            if np.isnan(difference):
                ax.annotate("undefined", (0, row), (4, -3), textcoords="offset points", color=GREY)
        label_rows(ax, self.rows, self.title)
        ax.set_xlabel("\n".join(map(as_typed, lines)), fontsize=9)
        ax.legend(
            [
                Line2D([], [], color=INK, marker="o", ms=5.5),
                Line2D([], [], color=GREY, marker="o", mfc="white", ms=5.5),
            ],
            ["significant", "not significant"],
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=9,
        )
        return self
