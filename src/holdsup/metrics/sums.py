"""Sums over one model's rows, each prepared once and then run on many blocks of counts.

A sum returns (..., groups + 1, LANES): each site, then all rows together. The loops are imported
when first run, since numba is slow to load.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from typing import Any

import numpy as np

from holdsup.arrays import LANES, Bools, Counts, Floats, Indices, Ints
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

    @cached_property
    def site(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int16), np.diff(self.bounds))

    @property
    def weights(self) -> Floats:
        return np.broadcast_to(1.0, len(self.unit)) if self.weight is None else self.weight

    def total(self, terms: Any) -> Floats:
        """The plain sum at each site; of no terms, its rows."""
        sums = np.diff(self.bounds).astype(float)
        if terms is not None and len(filled := np.flatnonzero(sums)):
            sums[filled] = np.add.reduceat(terms, self.bounds[filled], dtype=float)
        return sums

    def together(self) -> "Rows":
        """As one site."""
        return replace(self, bounds=self.bounds[[0, -1]])

    def only(self, kept: Bools) -> "Rows":
        rows = np.flatnonzero(kept)
        return Rows(
            self.truth.take(rows),
            self.output.take(rows),
            None if self.weight is None else self.weight[rows],
            self.unit[rows],
            np.searchsorted(rows, self.bounds),
        )

    def listed(self, order: Ints) -> list[tuple[Ints, Ints]]:
        """Places in this order of rows, with the bounds of their groups: by site, then as one."""
        site = self.site[order]
        sizes = np.bincount(site, minlength=len(self.bounds) - 1)
        return [
            (np.argsort(site, kind="stable"), np.r_[0, np.cumsum(sizes)]),
            (np.arange(len(order)), np.array([0, len(order)])),
        ]


@cache
def loops() -> Any:
    return import_module("holdsup.metrics.loops")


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
        if len(self.bins):
            loops().tally(counts, self.unit, self.bounds, self.bins, self.terms, out)
        else:
            loops().one_bin(counts, self.unit, self.bounds, self.terms, out)
        out[-1] = out[:-1].sum(axis=0)
        return out.swapaxes(0, 1)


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
