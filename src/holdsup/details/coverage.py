"""How often forecasts' central intervals held the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Ints, ratio
from holdsup.content import Figure, ReportTable
from holdsup.details.detail import Detail
from holdsup.inference.intervals import wilson
from holdsup.resampling.shared_cases import ItemDraws
from holdsup.wording import listing, percent

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Coverage:
    """The share of each method's own forecasts whose `nominal` interval held the truth.

    `observed`, `low` and `high` are method × nominal; `by_site` is method × site × nominal, and
    `sizes` method × site. `nominal` is empty if the shared levels hold no central interval.
    """

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    nominal: Floats
    observed: Floats
    low: Floats
    high: Floats
    by_site: Floats
    sizes: Ints
    alpha: float

    def to_frame(self) -> "pd.DataFrame":
        """A row for each method, site and interval. The site None is all sites together."""
        import pandas as pd

        rows: list[tuple[object, ...]] = []
        for m, k in np.ndindex(len(self.methods), len(self.nominal)):
            method, nominal, sizes = self.methods[m], self.nominal[k], self.sizes[m]
            pooled = self.observed[m, k], self.low[m, k], self.high[m, k], sizes.sum()
            rows.append((method, None, nominal, *pooled))
            for s, site in enumerate(self.sites):
                rows.append(
                    (method, site, nominal, self.by_site[m, s, k], np.nan, np.nan, sizes[s])
                )
        columns = ["method", "site", "nominal", "coverage", "low", "high", "n"]
        return pd.DataFrame(rows, columns=columns)


def coverage_of(draws: ItemDraws, nominal: Floats, covered: Floats) -> Coverage:
    """From method × nominal × case, NaN where there is no forecast. Intervals are Wilson's."""
    from scipy.special import stdtrit

    items, alpha, n_sites = draws.items, draws.options.alpha, len(draws.sites)
    sizes = draws.by_site.cases.astype(np.int64)
    hits = np.zeros((len(sizes), n_sites, len(nominal)))
    for m, k in np.ndindex(covered.shape[:2]):
        hits[m, :, k] = np.bincount(items.site, covered[m, k] == 1, n_sites)
    observed = hits.sum(axis=1) / sizes.sum(axis=1, keepdims=True)
    low, high = np.zeros(observed.shape), np.ones(observed.shape)
    for m in range(len(sizes) if len(nominal) else 0):
        trials, freedom = draws.trials_behind(covered[m])
        if freedom >= 1:
            ends = wilson(observed[m], trials, stdtrit(freedom, 1 - alpha / 2))
            low[m], high[m] = np.clip(ends, 0, 1)
    by_site = ratio(hits, sizes[..., None])
    return Coverage(draws.methods, draws.sites, nominal, observed, low, high, by_site, sizes, alpha)


def _sentence(coverage: Coverage, metrics: Sequence[str]) -> str:
    if not len(coverage.nominal):
        return ""
    level = np.abs(coverage.nominal - 0.9).argmin()
    held = coverage.observed[:, level]
    shares = (
        f"{percent(held[m])} for {coverage.methods[m]}" for m in np.argsort(held, kind="stable")
    )
    return (
        f"The {100 * coverage.nominal[level]:.3g}% intervals held the truth in "
        f"{listing(shares, 4)}."
    )


def _items(coverage: Coverage, plots: Any) -> Iterator[Figure | ReportTable]:
    if len(coverage.nominal):
        reading = (
            "How often each interval held the truth. Below the diagonal, a model's intervals are "
            "too narrow."
        )
        yield Figure(
            "coverage",
            "Coverage of the forecast intervals",
            reading,
            partial(plots.CoverageDisplay.from_coverage, coverage),
        )
        rows = [
            [method, *shares]
            for method, shares in zip(coverage.methods, coverage.observed, strict=True)
        ]
        yield ReportTable(
            "coverage",
            "Share held by each interval",
            ["Method", *(f"{100 * level:.3g}%" for level in coverage.nominal)],
            rows,
        )


DETAIL = Detail(
    "coverage", ("forecasts",), "Coverage", _items, ("coverage",), ("coverage",), sentence=_sentence
)
