"""Estimates site by site."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from holdsup.cards import Card, get_card
from holdsup.details.validation import TITLES, Validation
from holdsup.errors import check_choice
from holdsup.inference.findings import Estimate, Findings
from holdsup.plots.base import GREY, INK, Display, as_typed, label_inches, series_style
from holdsup.plots.legends import add_legend, legend_inches
from holdsup.scores import merit
from holdsup.wording import confidence, plural

MOST_METHODS, MOST_SITES = 8, 24
HEADLINE, POOLED = "Weighted mean", "All rows pooled"
RANDOM, NEW_SITE = "Random-effects mean", "A new site (prediction)"


def headline_name(evidence: Findings) -> str:
    return "Overall" if evidence.basis else HEADLINE


def best_first(evidence: Findings) -> list[str]:
    order = np.argsort(-merit(evidence.headline, evidence.headline_metric), kind="stable")
    return [evidence.methods[m] for m in order]


def shown_sites(evidence: Findings, most: int) -> list[str]:
    """The sites of confirmed reversals, then the largest, in their usual order."""
    reversed_at = {s for r in evidence.reversals for s in (*r.a_better_at, *r.b_better_at)}
    order = np.lexsort((-evidence.sizes, ~np.isin(evidence.sites, list(reversed_at))))
    return [evidence.sites[s] for s in sorted(order[:most])]


def _most_sites(methods: Sequence[str]) -> int:
    return min(max(MOST_SITES, 120 // len(methods)), 60)


def shown_of(*parts: tuple[int, int, str]) -> str:
    return ", ".join(
        f"{shown} of {total:,} {what}" for shown, total, what in parts if shown < total
    )


def label_rows(ax: Axes, labels: Sequence[str], title: str) -> None:
    ax.set_yticks(range(len(labels)), [as_typed(label) for label in labels], fontsize=9)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=5)
    ax.spines["left"].set_visible(False)
    ax.set_title(as_typed(title), fontsize=9, loc="left")


def _as_ratios(ax: Axes, ends: np.ndarray) -> None:
    """Half is as far from 1 as double. Close to 1 that makes no difference."""
    least, most = np.fmin.reduce(ends, axis=None), np.fmax.reduce(ends, axis=None)
    if least > 0 and most > 2 * least:
        ax.set_xscale("log")
        fine = (1, 1.5, 2, 3, 5, 7) if most < 12 * least else (1, 3) if most < 1e3 * least else (1,)
        ax.xaxis.set_major_locator(LogLocator(subs=fine, numticks=99))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()


class SiteForestDisplay(Display):
    """Each method's estimate and interval, in a row for each site.

    `values`, `low` and `high` are method × row. The last `n_summaries` rows are set apart.
    `styles` numbers the methods' colours. A line marks any `target`. The axis of a ratio is
    `log`, unless that would lose a value of 0.

    Example:
        >>> import holdsup, pandas as pd
        >>> from holdsup.plots import SiteForestDisplay
        >>> rows = pd.DataFrame({"y": [0, 1] * 20, "a": [0.2, 0.7] * 20, "b": [0.4, 0.6] * 20})
        >>> result = holdsup.compare_predictions(
        ...     rows, truth="y", predictions=["a", "b"], metrics="brier", n_draws=200, quick=True)
        >>> display = SiteForestDisplay.from_evidence(result.evidence)
    """

    def __init__(
        self,
        methods: Sequence[str],
        rows: Sequence[str],
        values: Any,
        low: Any,
        high: Any,
        *,
        label: str = "",
        title: str = "",
        n_summaries: int = 0,
        styles: Sequence[int] | None = None,
        target: float | None = None,
        log: bool = False,
    ) -> None:
        self.target, self.log = target, log
        self.methods, self.rows, self.label, self.title = methods, rows, label, title
        self.values, self.low, self.high = (np.asarray(x, float) for x in (values, low, high))
        self.n_summaries, self.styles = n_summaries, styles or range(len(methods))

    @classmethod
    def from_evidence(
        cls,
        evidence: Findings,
        *,
        metric: str | None = None,
        methods: Sequence[str] | None = None,
        sites: Sequence[str] | None = None,
        unit: str = "site",
        ax: Axes | None = None,
    ) -> Self:
        """Draw one metric at each site and, if there are several, over all of them.

        Args:
            evidence: The `evidence` of a comparison of predictions, forecasts or quantifiers.
            metric: The id of one of its metrics; by default the first.
            methods: The methods to draw; by default the 8 best.
            sites: The sites to draw; by default up to 24, or 60 for few methods: those of
                confirmed reversals, and then the largest.
            unit: What a site is called.
            ax: The axes to draw on; by default those of a new figure.
        """
        ids = [card.id for card in evidence.metrics]
        metric = metric or ids[0]
        methods = methods or best_first(evidence)[:MOST_METHODS]
        sites = sites or shown_sites(evidence, _most_sites(methods))
        check_choice("metric", metric, ids)
        for method in methods:
            check_choice("methods", method, evidence.methods)
        for site in sites:
            check_choice("sites", site, evidence.sites)

        card, means = evidence.metrics[ids.index(metric)], evidence.headline_estimates
        # A mean of distances from a target has no place on the axis of the values.
        mean = {headline_name(evidence): means} if card.target is None else {}
        return cls._of_records(evidence, evidence.methods, card, methods, sites, mean, unit).plot(
            ax
        )

    @classmethod
    def from_validation(
        cls, validation: Validation, *, metric: str = "oe_ratio", ax: Axes | None = None
    ) -> Self:
        """Draw discrimination or calibration, for the 8 best models at 24 to 60 sites.

        Args:
            validation: The `validation` of a comparison of probabilities.
            metric: auc, oe_ratio or calibration_slope.
            ax: The axes to draw on; by default those of a new figure.
        """
        check_choice("metric", metric, TITLES)
        methods, card = validation.methods[:MOST_METHODS], get_card(metric)
        sizes = {e.site: e.n for e in reversed(validation.estimates)}
        flagged = {record.site for record in validation.miscalibrated}
        first = sorted(validation.sites, key=lambda site: (site not in flagged, -sizes[site]))
        sites = [site for site in validation.sites if site in set(first[: _most_sites(methods)])]
        display = cls._of_records(
            validation, validation.styles, card, methods, sites, {}, validation.unit
        )
        display.label = display.label.replace(metric, TITLES[metric])
        return display.plot(ax)

    @classmethod
    def _of_records(
        cls,
        found: Findings | Validation,
        styles: Sequence[str],
        card: Card,
        methods: Sequence[str],
        sites: Sequence[str],
        means: Mapping[str, Sequence[Estimate]],
        unit: str,
    ) -> Self:
        """`styles` are all methods, in the order of their colours."""
        records = {(e.site, e.method): e for e in found.estimates if e.metric == card.id}
        rows = []
        for site in sites:
            own = [records[site, method] for method in methods]
            size = max(e.n for e in own)
            rows.append(
                (site + f" (n = {size:,})" * (size > 0), [(e.value, e.low, e.high) for e in own])
            )
        pooled = [e for (site, _), e in records.items() if site is None]
        for name, each in {**means, POOLED: pooled}.items() if len(found.sites) > 1 else ():
            by_method = {e.method: (e.value, e.low, e.high) for e in each if e.metric == card.id}
            ends = [by_method[method] for method in methods]
            repeated = len(rows) > len(sites) and np.allclose(
                np.array(ends)[:, 0], np.array(rows[-1][1])[:, 0], equal_nan=True
            )
            rows += [(name, ends)] * (not repeated)
        if effects := {r.method: r for r in found.random_effects if r.metric == card.id}:
            own_effects, none = [effects.get(method) for method in methods], (np.nan,) * 3
            rows.append((RANDOM, [(r.value, r.low, r.high) if r else none for r in own_effects]))
            rows.append(
                (NEW_SITE, [(r.value, r.new_low, r.new_high) if r else none for r in own_effects])
            )
        return cls(
            methods,
            [name for name, _ in rows],
            *np.transpose([ends for _, ends in rows]),
            label=card.id
            + f", with {confidence(found.alpha)} intervals"
            * any(e.low <= e.high for e in found.estimates),
            title=shown_of(
                (len(methods), len(found.methods), "methods"),
                (len(sites), len(found.sites), plural(unit)),
            ),
            n_summaries=len(rows) - len(sites),
            styles=[styles.index(m) for m in methods] if len(styles) <= MOST_METHODS else None,
            target=card.target,
            log=bool(card.target) and card.range == (0, None),
        )

    def plot(self, ax: Axes | None = None) -> Self:
        n_methods, n_rows = self.values.shape
        width = 4.3 + label_inches(self.rows) + legend_inches(self.methods)
        height = max(0.9 + n_rows * (0.18 + 0.095 * n_methods), 0.8 + 0.22 * n_methods, 1.8)
        ax = self._axes(ax, (width, height))
        for row in range(0, n_rows, 2):
            ax.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
        handles = []
        for m, index in enumerate(self.styles):
            y = np.arange(n_rows) + 0.8 * ((m + 0.5) / n_methods - 0.5)
            style = series_style(index, self.methods[m], linestyle="none")
            ax.hlines(y, self.low[m], self.high[m], color=style["color"], linewidth=1.2)
            handles += ax.plot(self.values[m], y, markersize=4.5, **style)
        for row in np.flatnonzero(np.isnan(self.values).all(axis=0)).tolist():
            place = ax.get_yaxis_transform()
            ax.text(0.5, row, "undefined", transform=place, ha="center", va="center", color=GREY)
        if self.target is not None:
            ax.axvline(self.target, color=INK, linewidth=0.8, linestyle="--", zorder=1)
        if self.n_summaries:
            ax.axhline(n_rows - self.n_summaries - 0.5, color=INK, linewidth=0.8)
        label_rows(ax, self.rows, self.title)
        if self.log:
            _as_ratios(ax, np.array([self.values, self.low, self.high]))
        ax.set_xlabel(as_typed(self.label))
        add_legend(ax, handles, self.methods, outside=True)
        return self
