"""Logistic regression of the outcome on the logit of the stated probability, for every draw."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from holdsup.arrays import LANES, NODES, Bools, Counts, Floats, Indices, Ints, ratio
from holdsup.metrics.sums import ONCE, Rows, loops

_SETTLED = 1e-6
"""After a step of Newton's this small, the error is about its square."""
_STEPS_FROM_NEARBY, _STEPS_FROM_FLAT = 7, 30
_LONGEST_STEP = 2.0
_CELL = 0.6
"""The width of a cell, in log odds."""


def logits(probabilities: Any) -> Floats:
    """An exact 0 or 1 is taken as rounded: as half as far out as the nearest other probability."""
    stated = probabilities * 1.0
    rest = np.minimum(stated, 1 - stated)
    edge = max(rest[rest > 0].min(initial=0.5) / 2, np.finfo(float).eps)
    stated = stated.clip(edge, 1 - edge)
    return np.log(stated) - np.log1p(-stated)


class _Points(NamedTuple):
    """`points` are x and a signed weight. `ranges` of them make each group."""

    unit: Indices
    ranges: Ints
    points: Floats


Sources = Sequence[tuple[np.ndarray, _Points]]
"""Points, each with the counts of their units."""


def _sums(sources: Sources, line: Floats, groups: Any) -> Floats:
    """Group × (2 scores, then 3 entries of the information) × lanes."""
    out = np.zeros((len(line), 5, line.shape[2]))
    for counts, (unit, ranges, points) in sources:
        loops().logistic_sums(counts, unit, ranges[groups], points, line, out)
    return out


def _ranges(site: np.ndarray, n_sites: int, groups: int) -> Ints:
    """Of points in the order of their sites: each site's and, if there is one more group, all."""
    bounds = np.r_[0, np.cumsum(np.bincount(site, minlength=n_sites))]
    return np.vstack([np.column_stack([bounds[:-1], bounds[1:]]), bounds[[0, -1]]])[:groups]


class _Condensed:
    """The rows of large sites as a few hundred nodes, which carry their counts.

    Within a narrow cell of x, the sums' terms are polynomials to about 1e-8 for any line up to the
    `steepest`. So the rows are passed once for a draw, and not at each of Newton's steps.
    """

    def __init__(self, rows: _Points, site: np.ndarray, large: Bools, steepest: Floats) -> None:
        inside, groups = large[site], len(rows.ranges)
        self.rest = _Points(
            rows.unit[~inside], _ranges(site[~inside], len(large), groups), rows.points[~inside]
        )
        (x, signed), site = rows.points[inside].T, site[inside].astype(np.int64)
        width = _CELL / steepest[site]
        place = np.floor(x / width).astype(np.int64)
        span = 2 * np.abs(place).max(initial=0) + 1
        key = (2 * site + (signed > 0)) * span + place
        order = np.argsort(key)
        first = np.flatnonzero(np.diff(key[order], prepend=-span))
        self.unit, self.cells = rows.unit[inside][order], np.r_[first, len(order)]
        nodes = np.polynomial.chebyshev.chebpts1(NODES)
        powers = np.vander((2 * (x / width - place) - 1)[order], NODES)
        self.basis = powers @ np.linalg.inv(np.vander(nodes)) * np.abs(signed)[order, None]
        cell = order[first]
        at = ((place[cell, None] + (nodes + 1) / 2) * width[cell, None]).ravel()
        self.nodes = _Points(
            np.arange(len(at), dtype=np.int32),
            _ranges(site[cell].repeat(NODES), len(large), groups),
            np.column_stack([at, np.sign(signed[cell]).repeat(NODES)]),
        )

    def __call__(self, counts: Counts) -> Sources:
        if not len(self.unit):
            return [(counts, self.rest)]
        carried = np.zeros((len(self.cells) - 1, NODES, LANES))
        loops().condense(counts, self.unit, self.cells, self.basis, carried)
        return [(counts, self.rest), (carried.reshape(-1, LANES), self.nodes)]


class Recalibration:
    """The slope or, with that fixed at 1, the intercept. NaN where the likelihood has no peak.

    A line is group × (intercept, slope) × lanes, for each site and then all rows.
    """

    def __init__(self, slope: bool, rows: Rows, pooled: bool = True) -> None:
        self.slope, self.site, self.x = slope, rows.site, logits(rows.output.scores)
        self.n_sites = n_sites = len(rows.bounds) - 1
        groups = n_sites + (pooled and n_sites > 1)
        signed = np.where(rows.truth.codes == 1, rows.weights, -rows.weights)
        self.rows = _Points(
            rows.unit, _ranges(self.site, n_sites, groups), np.column_stack([self.x, signed])
        )
        self.flat = np.tile([[0.0], [0.0 if slope else 1.0]], (groups, 1, 1))
        calibrated = np.tile([[0.0], [1.0]], (groups, 1, 1))
        self.line = self._fitted([(ONCE, self.rows)], ONCE, calibrated, np.inf)

    @property
    def information(self) -> Floats:
        """3 × group, at the estimates."""
        return _sums([(ONCE, self.rows)], self.line, slice(None))[:, 2:, 0].T

    @cached_property
    def _steepest(self) -> Floats:
        """By group: a slope that its draws seldom pass."""
        return 1.5 * np.fmax(np.abs(self.line[:, 1, 0]), 0.5)

    @cached_property
    def _condensed(self) -> _Condensed:
        sizes, steepest = np.bincount(self.site, minlength=self.n_sites), self._steepest
        steepest = np.maximum(steepest[: self.n_sites], steepest[-1])
        nodes = 2 * NODES * (1 + np.ptp(self.x) * steepest / _CELL) if len(self.x) else 1
        return _Condensed(self.rows, self.site, sizes > nodes, steepest)

    def _step(self, sums: Floats) -> Floats:
        level, tilt, plain, mixed, square = sums.swapaxes(0, 1)
        if not self.slope:
            return np.stack([ratio(level, plain).clip(-_LONGEST_STEP, _LONGEST_STEP), 0 * level], 1)
        determinant = plain * square - mixed**2
        determinant[determinant <= 1e-10 * plain * square] = 0
        steps = np.stack([square * level - mixed * tilt, plain * tilt - mixed * level], axis=1)
        return ratio(steps, determinant[:, None])

    def _climbed(self, sources: Sources, line: Floats, steps: int) -> Floats:
        """By Newton's method from this line, which is changed. A lane that is NaN stays so."""
        moving = ~np.isnan(line[:, 0])
        for _ in range(steps):
            if not len(groups := np.flatnonzero(moving.any(axis=1))):
                break
            step = self._step(_sums(sources, line[groups], groups))
            line[groups] += np.where(moving[groups, None], step, 0.0)
            moving[groups] &= np.abs(step).max(axis=1) > _SETTLED
        return np.where(moving[:, None], np.nan, line)

    def _fitted(self, sources: Sources, counts: Counts, start: Floats, steepest: Any) -> Floats:
        """From far off Newton's method can overshoot, and from a flat line it seldom does. So a
        fit that is lost, or too steep for its sources, is made again from there on the rows."""
        line = self._climbed(sources, start.copy(), _STEPS_FROM_NEARBY)
        lost = ~(np.abs(line[:, 1:]) <= steepest) & ~np.isnan(start)
        flat = np.where(lost, self.flat, np.nan)
        return np.where(lost, self._climbed([(counts, self.rows)], flat, _STEPS_FROM_FLAT), line)

    def __call__(self, counts: Counts) -> Floats:
        line = np.repeat(self.line, LANES, axis=2)
        if counts is not ONCE:
            sources = self._condensed(counts)
            steepest = self._steepest[:, None, None] if len(sources) > 1 else np.inf
            line = self._fitted(sources, counts, line, steepest)
        return line[np.minimum(np.arange(self.n_sites + 1), len(line) - 1), int(self.slope)]
