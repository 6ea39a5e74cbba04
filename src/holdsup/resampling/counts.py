"""The paired bootstrap: one block of counts serves every model, site and metric."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from holdsup.arrays import LANES, Counts, Floats, Ints
from holdsup.compiling import compiled
from holdsup.metrics.formula import Scorer

_USUAL_COUNT, _LARGEST_COUNT = 5, 12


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
    totals, uniforms = np.zeros(LANES, np.int32), np.empty(LANES, u32)
    s0, s1, s2, s3 = state[0], state[1], state[2], state[3]
    for unit in range(len(counts)):
        largest = u32(0)
        for lane in range(LANES):
            a, b, c, d = s0[lane], s1[lane], s2[lane], s3[lane]
            mixed = u32(a + d)
            uniform = u32(u32(u32(mixed << u32(7)) | u32(mixed >> u32(25))) + a)
            c, d = u32(c ^ a), u32(d ^ b)
            s0[lane], s1[lane] = a ^ d, b ^ c
            s2[lane] = c ^ u32(b << u32(9))
            s3[lane] = u32(d << u32(11)) | u32(d >> u32(21))
            count = np.int32(0)
            for k in range(_USUAL_COUNT):
                count = np.int32(count + np.int32(uniform > steps[k]))
            counts[unit, lane], uniforms[lane], largest = count, uniform, max(largest, uniform)
            totals[lane] += count
        # Few units have a larger count in any lane.
        for k in range(_USUAL_COUNT, _LARGEST_COUNT):
            if largest <= steps[k]:
                break
            for lane in range(LANES):
                counts[unit, lane] += uniforms[lane] > steps[k]
                totals[lane] += uniforms[lane] > steps[k]
    return totals


@compiled
def draw_counts(counts: Counts, strata: Ints, state: NDArray[np.uint32], rng: Any) -> None:
    """How often each unit is drawn when each stratum is resampled with replacement.

    Poisson counts are multinomial given their total. So most picks are made in sequence, by
    Poisson counts that fall a little short, and only the rest by jumping about in memory.
    """
    picks = np.empty(np.diff(strata).max(), np.uint32)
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
            # Picks first, in a loop of their own, so that their waits for memory overlap.
            for pick in range(short):
                picks[pick] = rng.random() * size
            for pick in range(short):
                part[picks[pick], lane] += 1


def block_counts(strata: Ints, seed: int, block: int) -> Counts:
    """A block's resamples, which depend on nothing but the seed and the block's number."""
    rng = np.random.default_rng([seed, 0, block])
    counts = np.empty((strata[-1], LANES), np.uint8)
    draw_counts(counts, strata, rng.integers(1, 2**32, (4, LANES), np.uint32), rng)
    return counts


@dataclass(frozen=True, eq=False)
class Job:
    """All that a worker needs to compute any block."""

    scorers: Sequence[Scorer]
    strata: Ints
    seed: int

    @property
    def block_bytes(self) -> int:
        return int(self.strata[-1]) * LANES


def run_block(job: Job, block: int, threads: int = 1) -> Floats:
    """scorers × (sites + 1) × metrics × LANES."""
    counts = block_counts(job.strata, job.seed, block)
    if threads == 1:
        return np.stack([scorer(counts) for scorer in job.scorers])
    with ThreadPoolExecutor(threads) as pool:
        return np.stack(list(pool.map(lambda scorer: scorer(counts), job.scorers)))
