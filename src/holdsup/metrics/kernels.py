"""The compiled loops. A block of resamples is a table of counts: unit × LANES draws.

With the draws innermost, each row of data costs a few vector instructions for a whole block. A
table with one row stands for every unit, which gives point estimates.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from holdsup.arrays import Bools, Floats, Ints
from holdsup.metrics.compiling import compiled

LANES = 64
"""Draws in a block: a unit's counts fill one cache line."""

Counts = NDArray[np.uint8]
Indices = NDArray[np.int32]

_BATCH = 128
_UNROLL = 8
_LARGEST_COUNT = 12


@compiled
def _poisson_counts(counts: Counts, mean: float, state: NDArray[np.uint32]) -> NDArray[np.int32]:
    """Fill with Poisson counts from a xoshiro128++ generator for each lane; return lane totals."""
    u32 = np.uint32
    steps = np.empty(_LARGEST_COUNT, u32)
    term = below = np.exp(-mean)
    for k in range(_LARGEST_COUNT):
        steps[k] = min(below * 2.0**32, 2.0**32 - 1)
        term *= mean / (k + 1)
        below += term
    totals = np.zeros(LANES, np.int32)
    s0, s1, s2, s3 = state[0], state[1], state[2], state[3]
    for unit in range(len(counts)):
        for lane in range(LANES):
            a, b, c, d = s0[lane], s1[lane], s2[lane], s3[lane]
            mixed = u32(a + d)
            uniform = u32(u32(u32(mixed << u32(7)) | u32(mixed >> u32(25))) + a)
            c, d = u32(c ^ a), u32(d ^ b)
            s0[lane], s1[lane] = a ^ d, b ^ c
            s2[lane] = c ^ u32(b << u32(9))
            s3[lane] = u32(d << u32(11)) | u32(d >> u32(21))
            count = np.int32(0)
            for k in range(_LARGEST_COUNT):
                count = np.int32(count + np.int32(uniform > steps[k]))
            counts[unit, lane] = count
            totals[lane] += count
    return totals


@compiled
def draw_counts(counts: Counts, strata: Ints, state: NDArray[np.uint32], rng: Any) -> None:
    """How often each unit is drawn when each stratum is resampled with replacement.

    Poisson counts are multinomial given their total. So most picks are made in sequence, by
    Poisson counts that fall a little short, and only the rest by jumping about in memory.
    """
    for stratum in range(len(strata) - 1):
        part = counts[strata[stratum] : strata[stratum + 1]]
        size = len(part)
        totals = _poisson_counts(part, max(0.0, 1 - 3 / np.sqrt(size)), state)
        for lane in range(LANES):
            short = size - totals[lane]
            if short < 0:
                for unit in range(size):
                    part[unit, lane] = 0
                short = size
            for _ in range(short):
                part[int(rng.random() * size), lane] += 1


@compiled
def tally(
    counts: Counts, unit: Indices, bounds: Ints, bins: NDArray[np.int16], terms: Floats, out: Floats
) -> None:
    """out[group, bin] += count × term for each row. No bins means bin 0; no terms means 1."""
    last = len(counts) - 1
    for group in range(len(bounds) - 1):
        for row in range(bounds[group], bounds[group + 1]):
            times = counts[min(unit[row], last)]
            sums = out[group, bins[row] if len(bins) else 0]
            term = terms[row] if len(terms) else 1.0
            for lane in range(LANES):
                sums[lane] += term * times[lane]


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
