"""Mean scores by site under resampling: of blocks of dates, or of independent cases.

Scores come as (..., case) with NaN where there is no forecast, and means as (..., site, draw).
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints, ratio
from holdsup.inference.resample import FEW
from holdsup.metrics.forecast_dependence import correction, fewest_dates, persistence_of
from holdsup.wording import count

UNIT_DRAWS = 1_000_000_000
_CHUNK = 2**22


@dataclass(frozen=True)
class Reliability:
    """By site: the factor that the draws' spread needs, and the degrees of freedom behind it."""

    factor: Floats
    freedom: Floats


class Resampler(Protocol):
    description: str
    independent_sites: bool

    def sums(self, scores: Floats) -> Floats:
        """(..., site, 1 + draw): the sums of the cases as they are, then of each resample."""

    def reliability(self, scores: Floats, *, pooled: bool = False) -> Reliability:
        """For one series of scores by case; `pooled` takes all sites as one."""

    def swapped(self, differences: Floats) -> Floats | None:
        """Site × draw: noise under no difference where the bootstrap will not do, else NaN."""


class DateBlocks:
    """Circular blocks of whole dates, the same at every site and for every model."""

    independent_sites = False

    def __init__(self, site: Ints, date: Ints, block: int, n_draws: int, seed: int) -> None:
        self.shape = n_sites, n_dates = int(site.max()) + 1, int(date.max()) + 1
        limits.check_size("Dates × draws", n_dates * n_draws, limits.CELLS // 2, "Use fewer draws.")
        limits.check_size(
            "Sites × dates", n_sites * n_dates, limits.CELLS // 10, "Keep fewer rows."
        )
        self.block = block = min(block, n_dates)
        self.description = (
            f"blocks of {block} of the {n_dates:,} forecast dates"
            if block > 1
            else f"the {count(n_dates, 'forecast date')}"
        ) + ", jointly across sites, and are widened for few and dependent dates"
        self._cells = sparse.csr_array(
            (np.ones(len(site)), (site * n_dates + date, np.arange(len(site)))),
            shape=(n_sites * n_dates, len(site)),
        )
        rng, n_blocks = np.random.default_rng(seed), -(-n_dates // block)
        starts = rng.integers(n_dates, size=(n_draws, n_blocks, 1))
        picked = (starts + np.arange(block)).reshape(n_draws, -1)[:, :n_dates] % n_dates
        self._counts = np.vstack([np.ones(n_dates), _tally(picked, n_dates)]).T
        signs = rng.choice([-1.0, 1.0], size=(n_blocks, n_draws))
        self._signs = signs[np.arange(n_dates) // block]

    def _by_date(self, scores: Floats) -> Floats:
        flat = np.nan_to_num(scores.reshape(-1, scores.shape[-1]))
        return (self._cells @ flat.T).T.reshape(*scores.shape[:-1], *self.shape)

    def sums(self, scores: Floats) -> Floats:
        return self._by_date(scores) @ self._counts

    def _dates_and_persistence(self, scores: Floats) -> tuple[Bools, float]:
        totals, counts = self._by_date(np.array([scores, ~np.isnan(scores)]))
        return counts > 0, persistence_of(totals, counts)

    def reliability(self, scores: Floats, *, pooled: bool = False) -> Reliability:
        dated, persistence = self._dates_and_persistence(scores)
        n_dates = (dated.any(axis=0, keepdims=True) if pooled else dated).sum(axis=1)
        return Reliability(*np.array([correction(n, self.block, persistence) for n in n_dates]).T)

    def swapped(self, differences: Floats) -> Floats | None:
        """Flip the sign of whole blocks at sites with few of the dates.

        Their few degrees of freedom would otherwise become those of the mean over all sites.
        """
        dated, persistence = self._dates_and_persistence(differences)
        n_dates, own = int(dated.any(axis=0).sum()), dated.sum(axis=1)
        few = (own > 0) & (own < max(fewest_dates(self.block), n_dates / 2))
        if n_dates < fewest_dates(self.block) or not few.any():
            return None
        totals, counts = self._by_date(np.array([differences, ~np.isnan(differences)]))
        noise = ratio(totals @ self._signs, counts.sum(axis=1, keepdims=True))
        factor = correction(n_dates, self.block, persistence)[0]
        return np.where(few[:, np.newaxis], factor * noise, np.nan)


class IndependentCases:
    """Cases with replacement, within their site."""

    independent_sites = True
    description = "single forecasts within each site, which were declared independent"

    def __init__(self, site: Ints, scores: Floats, n_draws: int, seed: int) -> None:
        """`scores` (method × case) put sites and cases in an order that no name can change."""
        limits.check_size("Cases × draws", len(site) * n_draws, UNIT_DRAWS, "Use fewer draws.")
        content = np.sort(np.nan_to_num(scores, nan=-1), axis=0)
        order = np.lexsort((*content, site))
        self._cases = np.split(order, np.flatnonzero(np.diff(site[order])) + 1)
        sizes = [(len(cases), content[:, cases].sum()) for cases in self._cases]
        streams = np.random.default_rng(seed).spawn(len(sizes))
        self._counts = [np.ones((1 + n_draws, len(cases)), np.uint8) for cases in self._cases]
        self._signs = np.empty((len(sizes), FEW, n_draws), np.int8)
        for rng, at in zip(streams, sorted(range(len(sizes)), key=sizes.__getitem__), strict=True):
            for chunk in _chunks(self._counts[at][1:]):
                chunk[:] = _tally(rng.integers(chunk.shape[1], size=chunk.shape), chunk.shape[1])
            self._signs[at] = rng.choice([-1, 1], (FEW, n_draws))

    def sums(self, scores: Floats) -> Floats:
        filled = np.nan_to_num(scores.reshape(-1, scores.shape[-1]))
        by_site = [
            np.hstack([filled[:, cases] @ chunk.T.astype(float) for chunk in _chunks(counts)])
            for cases, counts in zip(self._cases, self._counts, strict=True)
        ]
        return np.stack(by_site, axis=1).reshape(*scores.shape[:-1], len(by_site), -1)

    def reliability(self, scores: Floats, *, pooled: bool = False) -> Reliability:
        cases = np.array([(~np.isnan(scores[cases])).sum() for cases in self._cases])
        freedom = np.maximum(cases - 1.0, 0)
        if pooled:
            cases, freedom = cases.sum(keepdims=True), freedom.sum(keepdims=True)
        return Reliability(np.sqrt(ratio(cases, freedom, 1.0)), freedom)

    def swapped(self, differences: Floats) -> Floats | None:
        """Flip the sign of single cases at small sites, whose resamples would have no tails."""
        noise = np.full(self._signs[:, 0].shape, np.nan)
        for site, cases in enumerate(self._cases):
            shared = differences[cases][~np.isnan(differences[cases])]
            if 0 < len(shared) <= FEW:
                noise[site] = shared @ self._signs[site, : len(shared)] / len(shared)
        return None if np.isnan(noise).all() else noise


def _tally(picked: Ints, n_units: int) -> Ints:
    """Draw × unit: how often each draw picked each unit."""
    offsets = np.arange(len(picked))[:, np.newaxis] * n_units
    return np.bincount((picked + offsets).ravel(), minlength=offsets.size * n_units).reshape(
        -1, n_units
    )


def _chunks(counts: np.ndarray) -> list[np.ndarray]:
    return np.array_split(counts, min(1 + counts.size // _CHUNK, len(counts)))
