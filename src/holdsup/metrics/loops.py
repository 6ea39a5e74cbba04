"""The compiled loops of the sums, over a block of resamples: counts by unit × LANES draws.

With the draws innermost, each row of data costs a few vector instructions for a whole block. A
table with one row stands for every unit, which gives point estimates.
"""

import numpy as np
from numpy.typing import NDArray

from holdsup.arrays import LANES, Bools, Counts, Floats, Indices, Ints
from holdsup.compiling import compiled

_BATCH = 128
_UNROLL = 8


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
