"""Sums over one model's rows, each prepared once and then run on many blocks of counts.

A sum returns (..., groups + 1, LANES): each site, then all rows together. The loops are imported
when first run, since numba is slow to load.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from holdsup.arrays import LANES, Counts, Floats, Indices, Ints
from holdsup.items import ModelOutput, Truth

Sum = Callable[[Counts], Floats]
ONCE: Counts = np.ones((1, LANES), np.uint8)
"""The counts of the data as they are."""


@dataclass(frozen=True)
class Rows:
    """One model's rows, site by site. `unit` says which count each takes."""

    truth: Truth
    output: ModelOutput
    weight: Floats | None
    unit: Indices
    bounds: Ints

    @property
    def site(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int16), np.diff(self.bounds))


@cache
def _loops() -> Any:
    from holdsup.metrics import loops

    return loops


class Tally:
    """The weighted sum of a term, in each of `n_bins` bins: (bins, groups + 1, LANES)."""

    def __init__(self, rows: Rows, terms: Any = None, bins: Any = None, n_bins: int = 1) -> None:
        if rows.weight is not None:
            terms = rows.weight if terms is None else terms * rows.weight
        self.unit, self.bounds, self.n_bins = rows.unit, rows.bounds, n_bins
        self.terms = np.require(() if terms is None else terms, float, ["C", "W"])
        self.bins = np.require(() if bins is None else bins, np.int16, ["C", "W"])

    def __call__(self, counts: Counts) -> Floats:
        out = np.zeros((len(self.bounds), self.n_bins, LANES))
        _loops().tally(counts, self.unit, self.bounds, self.bins, self.terms, out)
        out[-1] = out[:-1].sum(axis=0)
        return out.swapaxes(0, 1)


def _tie_starts(scores: np.ndarray) -> np.ndarray:
    starts = np.ones(len(scores), dtype=bool)
    starts[1:] = scores[1:] != scores[:-1]
    return starts


class _Curve:
    """One class against the rest, with rows by falling score: within each site, and overall."""

    def __init__(self, rows: Rows, scores: Floats, positive: np.ndarray, precision: bool) -> None:
        order = np.argsort(scores)[::-1]
        positive, starts = positive[order], _tie_starts(scores[order])
        # In halves, so that a tied positive can be split and stay a whole number.
        signed: Any = np.where(positive, np.int8(2), np.int8(-2))
        tie = np.cumsum(starts, dtype=np.int32)
        if not precision and not starts.all():
            # Half of a positive goes before the negatives that it ties with, and half after.
            split = np.flatnonzero(positive & (np.bincount(tie, ~positive) > 0)[tie])
            signed[split] = 1
            key = np.r_[3 * tie + ~positive, 3 * tie[split] + 2]
            entries = np.r_[np.arange(len(order)), split][np.argsort(key, kind="stable")]
            order, signed = order[entries], signed[entries]
        if rows.weight is not None:
            signed = signed * rows.weight[order]
        unit, site = rows.unit[order], rows.site[order]
        by_site = np.argsort(site, kind="stable")
        bounds = np.r_[0, np.cumsum(np.bincount(site, minlength=len(rows.bounds) - 1))]
        self.lists = [
            (unit[by_site], bounds, signed[by_site]),
            (unit, np.array([0, len(unit)]), signed),
        ]
        self.steps = None
        if precision:
            self.steps = [
                self._steps(
                    _tie_starts(tie[by_site]) | _tie_starts(site[by_site]), positive[by_site]
                ),
                self._steps(starts, positive),
            ]

    @staticmethod
    def _steps(starts: np.ndarray, positive: np.ndarray) -> np.ndarray:
        tie = np.cumsum(starts)
        return np.roll(starts, -1) & (np.bincount(tie, positive) > 0)[tie]

    def __call__(self, counts: Counts) -> Floats:
        areas = []
        for index, (unit, bounds, signed) in enumerate(self.lists):
            areas.append(out := np.empty((len(bounds) - 1, LANES)))
            if self.steps is None:
                local = np.empty((3, LANES), np.result_type(signed, np.float32))
                _loops().roc_area(counts, unit, bounds, signed, local, out)
            else:
                _loops().precision_area(counts, unit, bounds, signed, self.steps[index], out)
        return np.minimum(np.vstack(areas), 1)


class Areas:
    """The area under the positive class's curve, or under each class's: (classes, ..., LANES)."""

    def __init__(self, rows: Rows, precision: bool) -> None:
        scores, codes = rows.output.scores, rows.truth.codes
        assert scores is not None and codes is not None
        columns = [(1, scores)] if scores.ndim == 1 else enumerate(scores.T)
        self.curves = [_Curve(rows, column, np.equal(codes, k), precision) for k, column in columns]

    def __call__(self, counts: Counts) -> Floats:
        return np.stack([curve(counts) for curve in self.curves])


@dataclass(frozen=True)
class Repeated:
    """Any function of row indices, on the rows that each draw repeats."""

    score: Callable[[Ints], float]
    unit: Indices
    bounds: Ints

    def __call__(self, counts: Counts) -> Floats:
        out = np.full((len(self.bounds), LANES), np.nan)
        everyone = np.arange(len(self.unit))
        for lane in range(LANES if len(counts) > 1 else 1):
            drawn = np.repeat(everyone, counts[np.minimum(self.unit, len(counts) - 1), lane])
            by_site = np.split(drawn, np.searchsorted(drawn, self.bounds[1:-1]))
            out[:, lane] = [self.score(rows) if len(rows) else np.nan for rows in (*by_site, drawn)]
        return out if len(counts) > 1 else np.repeat(out[:, :1], LANES, axis=1)


def blocks_for(n_draws: int) -> int:
    return -(-n_draws // LANES)
