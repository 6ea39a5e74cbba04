"""Gaps between the sites, as groups: in each metric, and in how often a classifier calls."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from holdsup.content import ReportTable, WithInterval
from holdsup.details.detail import Detail
from holdsup.inference.gaps import Gap
from holdsup.wording import confidence, plural

PARITY, ODDS = "demographic_parity", "equalized_odds"


@dataclass(frozen=True)
class Gaps:
    """`records` are for each method and metric and, of two classes, for demographic parity and
    equalized odds. Scores are called positive from `cut` up."""

    unit: str
    alpha: float
    cut: float | None
    records: tuple[Gap, ...]

    def of(self, method: str, metric: str) -> Gap | None:
        return next((r for r in self.records if (r.method, r.metric) == (method, metric)), None)


def _items(gaps: Gaps, plots: Any) -> Iterator[ReportTable]:
    rows = [
        [
            r.method,
            r.metric.replace("_", " ") if r.metric in (PARITY, ODDS) else r.metric,
            r.highest,
            r.lowest,
            WithInterval(r.difference, r.low, r.high),
            WithInterval(r.ratio, r.ratio_low, r.ratio_high),
        ]
        for r in gaps.records
    ]
    reading = (
        f"The {confidence(gaps.alpha)} intervals allow for the largest of many differences being "
        "too large. One that starts at 0 shows no gap."
    )
    if any(record.metric == PARITY for record in gaps.records):
        called = f", from {gaps.cut:g} up" if gaps.cut is not None else ""
        reading += (
            f" Demographic parity is of the share called positive{called}; equalized odds is the "
            "wider of the gaps in true and in false positive rate."
        )
    yield ReportTable(
        "gaps",
        f"The largest gap between {plural(gaps.unit)}",
        ["Method", "Metric", "Highest", "Lowest", "Difference", "Lowest over highest"],
        rows,
        reading=reading,
        folded=len(rows) > 12,
    )


def _methods(gaps: Gaps) -> str:
    return (
        f"The largest gap between {plural(gaps.unit)} has the lower end of simultaneous intervals "
        "for all their pairs (Kramer, 1956), each combined from the two values' own intervals "
        "(Donner and Zou, 2012)."
    )


DETAIL = Detail(
    "gaps",
    ("sites",),
    "Gaps",
    _items,
    (),
    ("gaps",),
    after="differences",
    methods=_methods,
    methods_last=True,
)
