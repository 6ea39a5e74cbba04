"""The compiled loops of the sums, over a block of resamples: counts by unit × LANES draws.

With the draws innermost, each row of data costs a few vector instructions for a whole block. A
table with one row stands for every unit, which gives point estimates.
"""

import numpy as np
from numpy.typing import NDArray

from holdsup.arrays import LANES, NODES, Bools, Counts, Floats, Indices, Ints
from holdsup.compiling import compiled

_BATCH = 128
_UNROLL = 8
_NARROW = 16
"""Lanes at a time, where all at once would not fit in the cache."""


@compiled
def tally(
    counts: Counts, unit: Indices, bounds: Ints, bins: NDArray[np.int16], terms: Floats, out: Floats
) -> None:
    """out[group, bin] += count × term for each row. No terms means 1."""
    last = len(counts) - 1
    for group in range(len(bounds) - 1):
        for row in range(bounds[group], bounds[group + 1]):
            times = counts[min(unit[row], last)]
            sums = out[group, bins[row]]
            term = terms[row] if len(terms) else 1.0
            for lane in range(LANES):
                sums[lane] += term * times[lane]


@compiled
def one_bin(counts: Counts, unit: Indices, bounds: Ints, terms: Floats, out: Floats) -> None:
    """As `tally` for one bin. Several rows are added before a sum goes back to memory."""
    last, whole = len(counts) - 1, np.empty(LANES, np.int32)
    for group in range(len(bounds) - 1):
        sums, start, stop = out[group, 0], bounds[group], bounds[group + 1]
        whole[:] = 0
        for row in range(start, stop - 3, 4):
            a, b = counts[min(unit[row], last)], counts[min(unit[row + 1], last)]
            c, d = counts[min(unit[row + 2], last)], counts[min(unit[row + 3], last)]
            if len(terms):
                p, q, r, s = terms[row], terms[row + 1], terms[row + 2], terms[row + 3]
                for lane in range(LANES):
                    sums[lane] = sums[lane] + p * a[lane] + q * b[lane] + r * c[lane] + s * d[lane]
            else:
                for lane in range(LANES):
                    whole[lane] += np.int32(a[lane]) + b[lane] + c[lane] + d[lane]
        for row in range(stop - (stop - start) % 4, stop):
            term = terms[row] if len(terms) else 1.0
            for lane in range(LANES):
                sums[lane] += term * counts[min(unit[row], last), lane]
        for lane in range(LANES):
            sums[lane] += whole[lane]


@compiled
def _gather(counts: Counts, unit: Indices, near: Counts) -> None:
    # A loop that only fetches lets the processor wait for many rows at once.
    source, target = counts.view(np.uint64), near.view(np.uint64)
    for row in range(len(unit)):
        at = np.uint64(min(unit[row], len(counts) - 1))
        for word in range(LANES // 8):
            target[row, word] = source[at, word]


@compiled
def roc_area(
    counts: Counts, unit: Indices, bounds: Ints, signed: NDArray, local: NDArray, out: Floats
) -> None:
    """Each group's share of (positive, negative) pairs in which the positive comes first.

    `signed` is a row's weight, below 0 for a negative. `local` (3 × LANES) is room for the sums
    of a batch of rows: without sample weights they are exact in single precision, and faster.
    """
    near = np.zeros((_BATCH, LANES), np.uint8)
    terms = np.zeros((_BATCH, 2), local.dtype)
    for group in range(len(bounds) - 1):
        total = np.zeros((3, LANES))
        for start in range(bounds[group], bounds[group + 1], _BATCH):
            size = min(_BATCH, bounds[group + 1] - start)
            _gather(counts, unit[start : start + size], near)
            for row in range(size):
                terms[row, 0] = max(-signed[start + row], 0)
                terms[row, 1] = max(signed[start + row], 0)
            terms[size : size + _UNROLL] = 0
            local[:] = 0
            for first in range(0, size, _UNROLL):
                for lane in range(LANES):
                    false, true, area = local[0, lane], local[1, lane], local[2, lane]
                    for step in range(_UNROLL):
                        at = np.uint64(first + step)
                        count = np.float32(near[at, lane])
                        negative = terms[at, 0] * count
                        true += terms[at, 1] * count
                        false += negative
                        area += negative * true
                    local[0, lane], local[1, lane], local[2, lane] = false, true, area
            for lane in range(LANES):
                total[2, lane] += local[2, lane] + total[1, lane] * local[0, lane]
                total[0, lane] += local[0, lane]
                total[1, lane] += local[1, lane]
        for lane in range(LANES):
            out[group, lane] = total[2, lane] / (total[0, lane] * total[1, lane])


@compiled
def precision_area(
    counts: Counts, unit: Indices, bounds: Ints, signed: NDArray, step: Bools, out: Floats
) -> None:
    """Each group's average precision. `step` marks the last row of a tie with a positive in it."""
    near = np.zeros((_BATCH, LANES), np.uint8)
    for group in range(len(bounds) - 1):
        # Negatives and positives so far, positives at the last step, and the area.
        sums = np.zeros((4, LANES))
        for start in range(bounds[group], bounds[group + 1], _BATCH):
            size = min(_BATCH, bounds[group + 1] - start)
            _gather(counts, unit[start : start + size], near)
            for row in range(size):
                side, term = int(signed[start + row] > 0), np.float64(abs(signed[start + row]))
                for lane in range(LANES):
                    sums[side, lane] += term * near[row, lane]
                if step[start + row]:
                    for lane in range(LANES):
                        false, true = sums[0, lane], sums[1, lane]
                        sums[3, lane] += (true - sums[2, lane]) * true / max(true + false, 1e-300)
                        sums[2, lane] = true
        for lane in range(LANES):
            out[group, lane] = sums[3, lane] / sums[1, lane] if sums[0, lane] > 0 else np.nan


@compiled
def reach(
    counts: Counts, unit: Indices, bounds: Ints, terms: Floats, limits: Floats, out: Floats
) -> None:
    """Go through each group's rows while the sum of terms[:, 0] stays within its limit.

    out[0] is the number of rows passed, and out[1] their sum of terms[:, 1].
    """
    near = np.zeros((_BATCH, LANES), np.uint8)
    for group in range(len(bounds) - 1):
        left, passed, gained = limits[group].copy(), np.zeros(LANES), np.zeros(LANES)
        for start in range(bounds[group], bounds[group + 1], _BATCH):
            size = min(_BATCH, bounds[group + 1] - start)
            _gather(counts, unit[start : start + size], near)
            for row in range(size):
                cost, gain = terms[start + row, 0], terms[start + row, 1]
                for lane in range(LANES):
                    left[lane] -= cost * near[row, lane]
                    inside = np.float64(left[lane] >= 0)
                    passed[lane] += inside
                    gained[lane] += inside * gain * near[row, lane]
            if left.max() < 0:
                break
        for lane in range(LANES):
            out[0, group, lane], out[1, group, lane] = passed[lane], gained[lane]


@compiled
def concordance(
    counts: Counts, unit: Indices, bounds: Ints, rank: Indices, signed: NDArray, out: Floats
) -> None:
    """Each group's share of comparable pairs in which the earlier event has the higher risk.

    The entries run back in time. One whose `signed` weight is above 0 joins a Fenwick tree at
    its `rank`, from 1. One below 0 is an event, which meets all who have joined and is rightly
    ordered with those up to its rank. The tree has the precision of the weights.
    """
    near = np.zeros((_BATCH, LANES), np.uint8)
    for group in range(len(bounds) - 1):
        top = 0
        for entry in range(bounds[group], bounds[group + 1]):
            top = max(top, rank[entry])
        tree, own = np.empty((top + 1, _NARROW), signed.dtype), np.empty(_NARROW, signed.dtype)
        for first in range(0, LANES, _NARROW):
            tree[:] = 0
            joined, right, pairs = np.zeros(_NARROW), np.zeros(_NARROW), np.zeros(_NARROW)
            for entry in range(bounds[group], bounds[group + 1]):
                row = (entry - bounds[group]) % _BATCH
                if row == 0:
                    _gather(counts, unit[entry : entry + _BATCH], near)
                times, node = near[row], rank[entry]
                for lane in range(_NARROW):
                    own[lane] = abs(signed[entry]) * times[first + lane]
                if signed[entry] > 0:
                    for lane in range(_NARROW):
                        joined[lane] += own[lane]
                    while node <= top:
                        for lane in range(_NARROW):
                            tree[node, lane] += own[lane]
                        node += node & -node
                    continue
                for lane in range(_NARROW):
                    pairs[lane] += own[lane] * joined[lane]
                while node > 0:
                    for lane in range(_NARROW):
                        right[lane] += np.float64(own[lane]) * tree[node, lane]
                    node -= node & -node
            for lane in range(_NARROW):
                out[group, first + lane] = right[lane] / pairs[lane]


@compiled
def condense(counts: Counts, unit: Indices, cells: Ints, basis: Floats, out: Floats) -> None:
    """out[cell, node] += count × basis[row, node], for the rows between each two of `cells`."""
    near, own = np.zeros((_BATCH, LANES), np.uint8), np.zeros((_BATCH, NODES))
    for cell in range(len(cells) - 1):
        for start in range(cells[cell], cells[cell + 1], _BATCH):
            size = min(_BATCH, cells[cell + 1] - start)
            _gather(counts, unit[start : start + size], near)
            own[:size], own[size : size + _UNROLL] = basis[start : start + size], 0
            for first in range(0, size, _UNROLL):
                for node in range(NODES):
                    sums = out[cell, node]
                    for lane in range(LANES):
                        total = sums[lane]
                        for step in range(_UNROLL):
                            at = np.uint64(first + step)
                            total += own[at, node] * near[at, lane]
                        sums[lane] = total


@compiled
def logistic_sums(
    counts: NDArray, unit: Indices, ranges: Ints, points: Floats, lines: Floats, out: Floats
) -> None:
    """The score and the information of a logistic regression, for each of some `ranges` of rows.

    `points` are a row's x and its weight, which is below 0 for a negative. To `out` (range × 5 ×
    lanes) are added the residuals' sums with 1 and x, and then the variances' with 1, x and x².
    """
    lanes, odds = lines.shape[2], np.empty(LANES)
    for group in range(len(ranges)):
        a, b, sums = lines[group, 0].copy(), lines[group, 1].copy(), np.zeros(5 * LANES)
        for row in range(ranges[group, 0], ranges[group, 1]):
            times, x = counts[min(unit[row], len(counts) - 1)], points[row, 0]
            side, weight = np.sign(points[row, 1]), abs(points[row, 1])
            if lanes == 1:
                odds[0] = np.exp(min(max(side * (a[0] + b[0] * x), -64.0), 64.0))
            else:
                # By a series and squarings, since the library's exp takes one lane at a time.
                for lane in range(LANES):
                    z, power = min(max(side * (a[lane] + b[lane] * x), -64.0), 64.0) / 256, 1.0
                    for order in range(10, 0, -1):
                        power = 1 + power * (z * (1 / order))
                    for _ in range(8):
                        power *= power
                    odds[lane] = power
            for lane in range(lanes):
                miss = 1 / (1 + odds[lane])
                residual = weight * times[lane] * miss
                variance = residual * odds[lane] * miss
                sums[lane] += side * residual
                sums[LANES + lane] += side * residual * x
                sums[2 * LANES + lane] += variance
                sums[3 * LANES + lane] += variance * x
                sums[4 * LANES + lane] += variance * x * x
        for which in range(5):
            for lane in range(lanes):
                out[group, which, lane] += sums[which * LANES + lane]
