"""One model's metrics on one set of cases, with the evidence that they rest on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from holdsup.arrays import Bools, Floats, Ints
from holdsup.metrics.formula import Formula, Scorer, mean_score
from holdsup.metrics.sums import ONCE, Rows
from holdsup.metrics.support import short_of_events, support, why_undefined


@dataclass(frozen=True, eq=False)
class Scored:
    """One model on one set of cases. Arrays run over the layout's sites, then all rows."""

    scorer: Scorer
    values: Floats
    sizes: Ints
    events: Ints
    mass: Floats
    units: Floats
    row_units: Floats
    all_units: Floats
    short_of_events: Bools
    bias: Floats
    reasons: dict[tuple[int, int], str]


def measure(rows: Rows, formulas: Sequence[Formula], clustered: bool) -> Scored:
    scorer = Scorer(rows, formulas)
    values, site = scorer(ONCE)[..., 0], rows.site

    def total(terms: np.ndarray | None) -> np.ndarray:
        by_site = np.bincount(site, terms, len(rows.bounds) - 1)
        return np.append(by_site, by_site.sum())

    row_units = support(rows, formulas, clustered=False)
    return Scored(
        scorer,
        values,
        total(None),
        total(rows.truth.codes if rows.truth.binary else None),
        scorer.masses(ONCE, total(rows.weight)[:, None])[..., 0],
        support(rows, formulas, clustered=True) if clustered else row_units,
        row_units,
        support(rows, [mean_score()], clustered)[:, 0],
        short_of_events(rows, formulas, clustered),
        np.column_stack([r.bias(rows) if r.bias else np.zeros(len(values)) for r in formulas]),
        {
            (s, k): why_undefined(formulas[k], rows, s)
            for s, k in np.argwhere(np.isnan(values)).tolist()
        },
    )


def stack(name: str, scored: Sequence[Scored], sites: Ints) -> Any:
    return np.stack([getattr(item, name)[sites] for item in scored])
