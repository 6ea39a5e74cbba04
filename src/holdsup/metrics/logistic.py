"""Logistic regression of the outcome on the logit of the stated probability, for every draw."""

from typing import Any

import numpy as np

from holdsup.arrays import LANES, Counts, Floats, ratio
from holdsup.metrics.sums import ONCE, Rows, loops

_SETTLED = 1e-6
"""After a step of Newton's this small, the error is about its square."""
_STEPS_FROM_THE_ESTIMATE, _STEPS_FROM_NOTHING = 7, 30
_LONGEST_STEP = 2.0


def logits(probabilities: Any) -> Floats:
    """An exact 0 or 1 is taken as rounded: as half as far out as the nearest other probability."""
    stated = probabilities * 1.0
    rest = np.minimum(stated, 1 - stated)
    edge = max(rest[rest > 0].min(initial=0.5) / 2, np.finfo(float).eps)
    stated = stated.clip(edge, 1 - edge)
    return np.log(stated) - np.log1p(-stated)


class Recalibration:
    """The slope or, with that fixed at 1, the intercept. NaN where the likelihood has no peak.

    A line is group × (intercept, slope) × lanes, for each site and then all rows.
    """

    def __init__(self, slope: bool, rows: Rows, pooled: bool = True) -> None:
        self.slope, self.unit, self.x = slope, rows.unit, logits(rows.output.scores)
        self.signed = np.where(rows.truth.codes == 1, rows.weights, -rows.weights)
        self.ranges = np.column_stack([rows.bounds[:-1], rows.bounds[1:]])
        if pooled and len(self.ranges) > 1:
            self.ranges = np.vstack([self.ranges, rows.bounds[[0, -1]]])
        self.groups = np.minimum(np.arange(len(rows.bounds)), len(self.ranges) - 1)
        self.nothing = np.tile([[0.0], [0.0 if slope else 1.0]], (len(self.ranges), 1, 1))
        self.line = self._fitted(ONCE, self.nothing.copy(), _STEPS_FROM_NOTHING)

    def sums(self, counts: Counts, line: Floats, groups: Any = slice(None)) -> Floats:
        """Group × (2 scores, then 3 entries of the information) × lanes."""
        out = np.empty((len(line), 5, line.shape[2]))
        ranges = self.ranges[groups]
        loops().logistic_by_group(counts, self.unit, ranges, self.x, self.signed, line, out)
        return out

    def _step(self, sums: Floats) -> Floats:
        level, tilt, plain, mixed, square = sums.swapaxes(0, 1)
        if not self.slope:
            return np.stack([ratio(level, plain).clip(-_LONGEST_STEP, _LONGEST_STEP), 0 * level], 1)
        determinant = plain * square - mixed**2
        determinant[determinant <= 1e-10 * plain * square] = 0
        steps = np.stack([square * level - mixed * tilt, plain * tilt - mixed * level], axis=1)
        return ratio(steps, determinant[:, None])

    def _fitted(self, counts: Counts, line: Floats, steps: int) -> Floats:
        """From this line, which is changed. A lane that is NaN is not fitted."""
        moving = ~np.isnan(line[:, 0])
        for _ in range(steps):
            if not len(groups := np.flatnonzero(moving.any(axis=1))):
                break
            step = self._step(self.sums(counts, line[groups], groups))
            line[groups] += np.where(moving[groups, None], step, 0.0)
            moving[groups] &= np.abs(step).max(axis=1) > _SETTLED
        return np.where(moving[:, None], np.nan, line)

    def __call__(self, counts: Counts) -> Floats:
        line = np.repeat(self.line, LANES, axis=2)
        if counts is not ONCE:
            line = self._fitted(counts, line, _STEPS_FROM_THE_ESTIMATE)
            # From far off, Newton's method can overshoot. From a flat line it seldom does.
            lost = np.isnan(line) & ~np.isnan(self.line)
            again = self._fitted(counts, np.where(lost, self.nothing, np.nan), _STEPS_FROM_NOTHING)
            line = np.where(lost, again, line)
        return line[self.groups, int(self.slope)]
