"""How often forecasts' central intervals held the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.content import Figure, ReportTable
from holdsup.details.detail import Detail
from holdsup.wording import listing, percent

if TYPE_CHECKING:
    import pandas as pd

NARROW, WIDE = "too narrow", "too wide"


@dataclass(frozen=True)
class Coverage:
    """The share of each method's own forecasts whose `nominal` interval held the truth.

    `observed`, `low` and `high` are method × nominal; `by_site` is method × site × nominal, and
    `sizes` method × site. `nominal` is empty if the shared levels hold no central interval.
    By method, `faults` is "too narrow" or "too wide" where all levels together show that, or "".
    The `leader` is first in the ranking.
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
    faults: tuple[str, ...] = ()
    leader: str | None = None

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


def _sentence(coverage: Coverage, metrics: Sequence[str]) -> str:
    if not len(coverage.nominal):
        return ""
    level = np.abs(coverage.nominal - 0.9).argmin()
    held = coverage.observed[:, level]
    order = np.argsort(held, kind="stable")[: np.count_nonzero(~np.isnan(held))]
    named = sorted(order, key=lambda m: coverage.methods[m] != coverage.leader)
    shares = listing((f"{percent(held[m])} for {coverage.methods[m]}" for m in named), 4)
    told = f"The {100 * coverage.nominal[level]:.3g}% intervals held the truth in {shares}."
    means, faults = coverage.observed.mean(axis=1), []
    for fault, turn in (NARROW, 1), (WIDE, -1):
        own = [m for m in np.argsort(turn * means, kind="stable") if coverage.faults[m] == fault]
        names = listing((f"{coverage.methods[m]} ({percent(means[m])})" for m in own), 4)
        faults += [f"{fault} for {names}"] * bool(own)
    due = f"Over all levels, where {percent(coverage.nominal.mean())} is due, the intervals are"
    return f"{told} {due} {', and '.join(faults)}." if faults else told


def _methods(coverage: Coverage) -> str:
    return (
        "A model's intervals were called too narrow or too wide if their mean coverage over all "
        "levels differed from the nominal one by a score test for as many independent trials as "
        "would vary alike, with Holm's correction over the models (Holm, 1979)."
    ) * bool(coverage.faults and (coverage.low <= coverage.high).any())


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
        columns = ["Method", *(f"{100 * level:.3g}%" for level in coverage.nominal)]
        rows = [
            [method, *row] for method, row in zip(coverage.methods, coverage.observed, strict=True)
        ]
        if any(coverage.faults):
            columns.insert(1, "Shown to be")
            rows = [
                [name, fault, *row]
                for (name, *row), fault in zip(rows, coverage.faults, strict=True)
            ]
        yield ReportTable("coverage", "Share held by each interval", columns, rows)


DETAIL = Detail(
    "coverage",
    ("forecasts",),
    "Coverage",
    _items,
    ("coverage",),
    ("coverage",),
    sentence=_sentence,
    methods=_methods,
    methods_last=True,
)
