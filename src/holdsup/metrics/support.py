"""How much independent evidence an estimate rests on, and why it may be undefined."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, ratio
from holdsup.metrics.formula import Formula
from holdsup.metrics.sums import Rows

FEWEST_EVENTS = 10
_SIDES = {"positives": 1, "negatives": 0}


def sums_by_unit(rows: Rows, group: np.ndarray, size: int, terms: Any) -> tuple[Ints, Ints, Floats]:
    """For each unit in each of `size` groups that it has rows in: the unit, the group, the sum."""
    cells, cell = np.unique(rows.unit.astype(np.int64) * size + group, return_inverse=True)
    return cells // size, cells % size, np.bincount(cell, terms).astype(float)


def _effective(rows: Rows, group: np.ndarray, size: int, clustered: bool) -> Floats:
    """Kish's effective number of rows, or of clusters, in each group."""
    weight: Any = rows.weight
    if clustered:
        _, group, weight = sums_by_unit(rows, group, size, weight)
    if weight is None:
        return np.bincount(group, minlength=size).astype(float)
    totals = np.bincount(group, weight, size)
    return ratio(totals**2, np.bincount(group, weight**2, size), 0.0).round(9)


def _by_class(rows: Rows, codes: np.ndarray | None, clustered: bool) -> Floats:
    """(sites + 1) × classes, the last row for all sites together."""
    n_sites, width = len(rows.bounds) - 1, 1 if codes is None else len(rows.truth.classes) + 1
    if codes is None and rows.weight is None and not clustered:
        return np.append(rows.total(None), len(rows.unit))[:, None]
    codes = np.zeros(len(rows.unit), np.int8) if codes is None else codes
    sites = _effective(rows, rows.site.astype(np.int64) * width + codes, n_sites * width, clustered)
    return np.vstack([sites.reshape(n_sites, width), _effective(rows, codes, width, clustered)])


def support(rows: Rows, formulas: Sequence[Formula], clustered: bool) -> Floats:
    """(sites + 1) × metrics: the effective number of whatever each metric rests on."""

    def of(rests_on: str) -> Floats:
        if rests_on == "rows":
            return _by_class(rows, None, clustered)[:, 0]
        codes = rows.output.labels if rests_on.startswith("predicted") else rows.truth.codes
        units = _by_class(rows, codes, clustered)
        if rests_on == "classes":
            return np.where(units > 0, units, units.max(axis=1, keepdims=True)).min(axis=1)
        return units[:, _SIDES[rests_on.split()[-1]]]

    found = {rests_on: of(rests_on) for rests_on in {formula.rests_on for formula in formulas}}
    return np.column_stack([found[formula.rests_on] for formula in formulas])


def short_of_events(rows: Rows, formulas: Sequence[Formula], clustered: bool) -> Bools:
    """(sites + 1) × metrics: where the few rare cases decide a metric, and no test is safe.

    If chance left out the cases that a model gets wrong, it wins on every row that is there, and
    neither resamples nor swaps show any doubt. Swaps stay exact for a share of fixed rows, and
    sound for ranked scores.
    """

    def events(formula: Formula) -> Floats:
        if formula.rests_on.startswith("predicted"):
            return support(rows, [formula], clustered)[:, 0]
        of_labels = formula.takes == "labels" or rows.output.is_labels
        mixes_classes = of_labels and formula.rests_on != "rows" and not formula.proportion
        if not (mixes_classes or formula.takes == "probabilities"):
            return np.full(len(rows.bounds), np.inf)
        units = _by_class(rows, rows.truth.codes, clustered)
        return units.sum(axis=1) - units.max(axis=1)

    return np.column_stack([events(formula) for formula in formulas]) < FEWEST_EVENTS


def why_undefined(formula: Formula, rows: Rows, site: int) -> str:
    """The reason for a NaN at a site or, one past the last site, for all rows together."""
    part = slice(*rows.bounds[site : site + 2]) if site < len(rows.bounds) - 1 else slice(None)
    if not len(rows.unit[part]):
        return "no cases"
    truth = rows.truth.take(part)
    if formula.rests_on == "classes" and truth.codes is not None and np.ptp(truth.codes) == 0:
        if truth.binary:
            return "no negatives" if truth.codes[0] else "no positives"
        return "only one class"
    if formula.undefined:
        return formula.undefined
    if formula.rests_on not in ("rows", "classes"):
        return f"no {formula.rests_on}"
    if truth.values is not None and np.ptp(truth.values) == 0:
        return "the truth is constant"
    return "the function gives no value"
