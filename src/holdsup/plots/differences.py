"""Paired differences, overall or site by site."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from holdsup.cards import HIGHER
from holdsup.errors import InputError, check_choice
from holdsup.inference.dated import SERIES_TEST
from holdsup.inference.findings import Difference, Findings
from holdsup.inference.sizes import turned
from holdsup.plots.base import BLUE, GREY, INK, RED, Display, as_typed, label_inches
from holdsup.plots.legends import add_legend
from holdsup.plots.sites import best_first, headline_name, label_rows, shown_of, shown_sites
from holdsup.wording import capital, confidence, plural

MOST_ROWS = 45


class PairedDifferenceDisplay(Display):
    """Differences with simultaneous intervals. A filled marker is a significant one, and a cross
    one that was not `tested`.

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
        tested: Any = True,
    ) -> None:
        self.rows, self.label, self.title = rows, label, title
        self.differences, self.low, self.high = (
            np.asarray(x, float) for x in (differences, low, high)
        )
        self.significant = np.asarray(significant, bool)
        self.tested = np.broadcast_to(tested, self.significant.shape)

    @classmethod
    def from_evidence(
        cls,
        evidence: Findings,
        *,
        pair: tuple[str, str] | None = None,
        metric: str | None = None,
        as_lead: bool = False,
        unit: str = "site",
        ax: Axes | None = None,
    ) -> Self:
        """Every pair's headline difference, the better one first; or one `pair` site by site.

        At most 45 pairs or sites are drawn.

        Args:
            evidence: The `evidence` of a comparison of predictions, forecasts or quantifiers.
            pair: The names of two methods that were compared, drawn as the first less the second.
            metric: The id of a metric; by default the headline, or with `pair` the first metric.
            as_lead: Draw the lead of the first, as a report does: above 0 if it is better, also
                where lower is better.
            unit: What a site is called.
            ax: The axes to draw on; by default those of a new figure.
        """
        if not evidence.differences:
            raise InputError("There is one method, so there are no differences to draw.")
        cards = {card.id: card for card in (evidence.headline_metric, *evidence.metrics)}
        metric = metric or (evidence.metrics[0] if pair else evidence.headline_metric).id
        check_choice("metric", metric, [card.id for card in evidence.metrics] if pair else cards)
        records = [record for record in evidence.differences if record.metric == metric]
        shown: list[tuple[str, Difference, str]]
        joined = " over ".join if as_lead else " − ".join
        if pair is None:
            place = {method: index for index, method in enumerate(best_first(evidence))}
            ordered = sorted(
                ((sorted((r.a, r.b), key=place.__getitem__), r) for r in records if r.site is None),
                key=lambda item: [place[method] for method in item[0]],
            )
            shown = [(joined((a, b)), r, a) for (a, b), r in ordered[:MOST_ROWS]]
            title = shown_of((len(shown), len(ordered), "pairs"))
            what = "lead" if as_lead else "difference"
        else:
            found = {r.site: r for r in records if {r.a, r.b} == set(pair)}
            if not found:
                raise InputError(f"{pair!r} is not one of the pairs that were compared.")
            sites = shown_sites(evidence, MOST_ROWS)
            shown = [(site, found[site], pair[0]) for site in sites if site in found]
            shown.append((headline_name(evidence), found[None], pair[0]))
            title = shown_of((len(sites), len(evidence.sites), plural(unit)))
            what = "lead of " * as_lead + joined(pair)
        card = cards[metric].as_compared
        upward = card if as_lead else replace(card, polarity=HIGHER)
        differences, low, high = np.transpose(
            [turned(upward, r.difference, r.low, r.high, r.a != first) for _, r, first in shown]
        )
        if any(record.test.startswith(SERIES_TEST) for record in records):
            what = f"typical {what}"
        what = capital(what) if as_lead or not pair else what
        target, tested = cards[metric].target, [record.tested for _, record, _ in shown]
        measure = metric if target is None else f"distance of {metric} from {target:g}"
        side = "right" if as_lead or card.polarity == HIGHER else "left"
        level = f"{confidence(evidence.alpha)} simultaneous intervals; " * any(tested)
        return cls(
            [name for name, _, _ in shown],
            differences,
            low,
            high,
            [record.significant for _, record, _ in shown],
            label=f"{what} in {measure}\n{level}{side} of 0 favours the first",
            title=title,
            tested=tested,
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
            ax.plot(
                difference,
                row,
                "o" if self.tested[row] else "x",
                color=colour,
                mfc=colour if claimed else "white",
                ms=5.5,
            )
            if np.isnan(difference):
                ax.annotate("undefined", (0, row), (4, -3), textcoords="offset points", color=GREY)
        label_rows(ax, self.rows, self.title)
        ax.set_xlabel("\n".join(map(as_typed, lines)), fontsize=9)
        keys = {
            "significant": Line2D([], [], color=INK, marker="o", ms=5.5),
            "not significant": Line2D([], [], color=GREY, marker="o", mfc="white", ms=5.5),
            "not tested": Line2D([], [], color=GREY, marker="x", ms=5.5, linestyle="none"),
        }
        used = [*[self.tested.any()] * 2, not self.tested.all()]
        names = list(compress(keys, used))
        add_legend(ax, [keys[name] for name in names], names, outside=True)
        return self
