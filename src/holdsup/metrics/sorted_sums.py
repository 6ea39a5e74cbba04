"""Sums that go through the rows in order: areas under curves, quantiles and concordance."""

from itertools import permutations
from typing import Any

import numpy as np

from holdsup.arrays import LANES, Counts, Floats, Ints
from holdsup.metrics.sums import Rows, Tally, loops

_ABOVE, _BELOW, _COMPARED = range(3)
_SLACK = 1e-10
"""A sum this near its limit, as a share of the total, is at it."""


def _tie_starts(scores: np.ndarray) -> np.ndarray:
    starts = np.ones(len(scores), dtype=bool)
    starts[1:] = scores[1:] != scores[:-1]
    return starts


def _distinct(lists: list[Any]) -> list[Any]:
    """Of the lists by site and of all rows. The only site is all rows too."""
    return lists[: len(lists[0][1]) - 1]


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
        (by_site, bounds), (_, whole) = rows.listed(order)
        self.lists = [(unit[by_site], bounds, signed[by_site]), (unit, whole, signed)]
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
        for index, (unit, bounds, signed) in enumerate(_distinct(self.lists)):
            areas.append(out := np.empty((len(bounds) - 1, LANES)))
            if self.steps is None:
                local = np.empty((3, LANES), np.result_type(signed, np.float32))
                loops().roc_area(counts, unit, bounds, signed, local, out)
            else:
                loops().precision_area(counts, unit, bounds, signed, self.steps[index], out)
        return np.minimum(np.vstack([areas[0], areas[-1]]), 1)


class Areas:
    """The area under the positive class's curve, or under each class's: (classes, ..., LANES)."""

    def __init__(self, rows: Rows, precision: bool) -> None:
        scores, codes = rows.output.scores, rows.truth.codes
        assert scores is not None and codes is not None
        columns = [(1, scores)] if scores.ndim == 1 else enumerate(scores.T)
        self.curves = [_Curve(rows, column, np.equal(codes, k), precision) for k, column in columns]

    def __call__(self, counts: Counts) -> Floats:
        return np.stack([curve(counts) for curve in self.curves])


class PairedAreas:
    """The ROC area of each class against each other: (class, other, ..., LANES)."""

    def __init__(self, rows: Any) -> None:
        self.n_classes, self.curves = len(rows.truth.classes), {}
        for one, other in permutations(range(self.n_classes), 2):
            both: Any = rows.only(np.isin(rows.truth.codes, (one, other)))
            scores, positive = both.output.scores[:, one], both.truth.codes == one
            self.curves[one, other] = _Curve(both, scores, positive, precision=False)
        self.shape = self.n_classes, self.n_classes, len(rows.bounds), LANES

    def __call__(self, counts: Counts) -> Floats:
        areas = np.full(self.shape, np.nan)
        for pair, curve in self.curves.items():
            areas[pair] = curve(counts)
        return areas


class _Walk:
    """The rows in an order, for as long as their `cost` stays within a share of its total."""

    def __init__(self, rows: Rows, order: Ints, cost: Any, gain: Any) -> None:
        terms = np.column_stack([cost * rows.weights, gain * rows.weights])
        self.total = Tally(rows, cost * np.ones(len(order)))
        self.lists = [(order[places], bounds) for places, bounds in rows.listed(order)]
        self.inputs = [(rows.unit[own], bounds, terms[own]) for own, bounds in self.lists]

    def __call__(self, counts: Counts, share: float) -> list[Floats]:
        """For the sites and for all rows: (rows passed, then their gain) × group × LANES."""
        total, found = self.total(counts)[0], []
        for (unit, bounds, terms), own in zip(self.inputs, (total[:-1], total[-1:]), strict=True):
            found.append(out := np.empty((2, *own.shape)))
            loops().reach(counts, unit, bounds, terms, own * share, out)
            out[:, own == 0] = np.nan
        return found


class Quantile:
    """Of the rows' `values`: halfway between two where the level falls between them."""

    def __init__(self, rows: Rows, values: Floats, level: float) -> None:
        self.walk = _Walk(rows, np.argsort(values)[::-1], 1.0, 0.0)
        self.values = [np.append(values[own], np.nan) for own, _ in self.walk.lists]
        self.shares = (1 - level - _SLACK, 1 - level + _SLACK) if level < 1 else (0.0,)

    def _at(self, counts: Counts, share: float) -> Floats:
        walked = zip(self.walk(counts, share), self.walk.lists, self.values, strict=True)
        return np.vstack(
            [
                values[np.nan_to_num(bounds[:-1, None] + passed, nan=-1).astype(int)]
                for (passed, _), (_, bounds), values in walked
            ]
        )

    def __call__(self, counts: Counts) -> Floats:
        return np.mean([self._at(counts, share) for share in self.shares], axis=0)


class FoundAt:
    """The weight of a class that the best threshold finds, if it keeps a share of the other out."""

    def __init__(self, code: int, kept_out: float, rows: Any) -> None:
        wanted, scores = rows.truth.codes == code, rows.output.scores * (1.0 if code else -1.0)
        # No threshold parts a tie, so its wanted rows come only with all the others.
        self.walk = _Walk(rows, np.lexsort((wanted, -scores)), ~wanted, wanted)
        self.share = 1 - kept_out + _SLACK

    def __call__(self, counts: Counts) -> Floats:
        return np.vstack([gained for _, gained in self.walk(counts, self.share)])


class Concordance:
    """Harrell's C. A row that is censored at the time of an event has outlived it."""

    def __init__(self, rows: Any) -> None:
        event, everyone = rows.truth.codes == 1, np.arange(len(rows.unit))
        _, risk, alike = np.unique(rows.output.scores, return_inverse=True, return_counts=True)
        # Half of a row that ties joins below its risk, and half above.
        tied = np.flatnonzero(alike[risk] > 1)
        row = np.r_[everyone, tied, np.flatnonzero(event)]
        role = np.repeat([_ABOVE, _BELOW, _COMPARED], [len(everyone), len(tied), event.sum()])
        # At each time the censored join, then the events are compared, and then they join.
        order = np.lexsort((np.where(role == _COMPARED, 1, 2 * event[row]), -rows.truth.times[row]))
        row, role = row[order], role[order]
        signed = (
            np.where(role == _COMPARED, -1, 1 / np.minimum(alike[risk], 2)[row]) * rows.weights[row]
        )
        if rows.weight is None and len(row) < 2**22:
            # Sums of halves are exact in single precision, and twice as many fit in the cache.
            signed = signed.astype(np.float32)
        self.lists = []
        for (at, bounds), site in zip(rows.listed(row), (rows.site, 0 * everyone), strict=True):
            # Only the events' risks need telling apart, which keeps the tree small.
            start = site * np.int64(len(alike))
            cuts = np.unique((start + risk)[event])
            rank = np.searchsorted(cuts, (start + risk)[row] + (role == _ABOVE))
            rank = (rank - np.searchsorted(cuts, start)[row] + 1).astype(np.int32)
            self.lists.append((rows.unit[row[at]], bounds, rank[at], signed[at]))

    def __call__(self, counts: Counts) -> Floats:
        shares = []
        for unit, bounds, rank, signed in _distinct(self.lists):
            shares.append(out := np.empty((len(bounds) - 1, LANES)))
            loops().concordance(counts, unit, bounds, rank, signed, out)
        return np.clip(np.vstack([shares[0], shares[-1]]), 0, 1)
