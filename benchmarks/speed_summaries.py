"""Five summaries of 4,000 draws × 5,000 cells, against arviz-stats with NumPy."""

import tracemalloc
from collections.abc import Iterator

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

from benchmarks.harness import Row, speedup, timed
from holdsup.summaries import summarize

NAMES = ["mean", "sd", "median", "hdi_90", "eti_90"]
CHAINS, DRAWS, CELLS = 4, 1_000, 5_000


def _output(cells: int) -> xr.DataArray:
    values = np.random.default_rng(0).standard_normal((CHAINS, DRAWS, cells))
    return xr.DataArray(values, dims=("chain", "draw", "cell"))


def _peer(values: np.ndarray) -> np.ndarray:
    pooled = values.reshape(CHAINS * DRAWS, -1)
    return np.vstack(
        [
            pooled.mean(axis=0),
            pooled.std(axis=0, ddof=1),
            np.median(pooled, axis=0),
            array_stats.hdi(pooled, 0.9, axis=0).T,
            array_stats.eti(pooled, 0.9, axis=0).T,
        ]
    )


def _extra_memory(output: xr.DataArray) -> str:
    tracemalloc.start()
    summarize(output, summary=NAMES)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 2**20:.1f} MB, {peak / output.nbytes:.1%} of the input"


def run() -> Iterator[Row]:
    output = _output(CELLS)
    ours, result = timed(lambda: summarize(output, summary=NAMES))
    peer, expected = timed(lambda: _peer(output.to_numpy()))
    np.testing.assert_allclose(result, expected, atol=1e-12)
    yield Row("4,000 draws × 5,000 cells, against arviz-stats", speedup(ours, peer), "2.5×")
    yield Row("its extra memory", _extra_memory(output), "50% of the input")
    lazy = output.chunk(chain=1, cell=500)
    seconds, chunked = timed(lambda: summarize(lazy, summary=NAMES).compute(scheduler="sync"))
    np.testing.assert_array_equal(chunked, result)
    yield Row("the same from 40 Dask chunks, on one thread", f"{seconds:.2f} s")
    large = _output(10 * CELLS)
    seconds, _ = timed(lambda: summarize(large, summary=NAMES), repeats=1)
    yield Row("4,000 draws × 50,000 cells", f"{seconds:.2f} s; {_extra_memory(large)}")
