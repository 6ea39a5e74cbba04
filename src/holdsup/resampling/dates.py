"""Mean scores under resampling of circular blocks of dates, the same at every site."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from holdsup import limits
from holdsup.arrays import Bools, Floats, ratio
from holdsup.inference.draws import Resample
from holdsup.items import Items
from holdsup.metrics.formula import Metric
from holdsup.options import Drawing
from holdsup.resampling.dependence import correction, fewest_dates, persistence_of
from holdsup.resampling.ordering import lay_out
from holdsup.resampling.permutation import Swaps
from holdsup.resampling.shared_cases import GROUPS, ItemDraws
from holdsup.wording import count


class DateBlocks(ItemDraws):
    """For items that are each row's scores. Arrays of scores end in cases, with NaN for a gap."""

    scope = "beyond"

    def __init__(self, items: Items, metrics: Sequence[Metric], options: Drawing) -> None:
        super().__init__(items, metrics, options)
        assert items.time is not None
        self._shape = n_sites, n_dates = len(items.sites), int(items.time.max()) + 1
        n_draws, self.block = options.n_draws, min(items.block, n_dates)
        limits.check_size("Dates × draws", n_dates * n_draws, limits.CELLS // 2, "Use fewer draws.")
        limits.check_size(
            "Sites × dates", n_sites * n_dates, limits.CELLS // 10, "Keep fewer rows."
        )
        self.resampled = (
            f"blocks of {self.block} of the {n_dates:,} forecast dates"
            if self.block > 1
            else f"the {count(n_dates, 'forecast date')}"
        ) + ", jointly across sites, and are widened for few and dependent dates"
        self._cells = sparse.csr_array(
            (np.ones(len(items)), (items.site * n_dates + items.time, np.arange(len(items)))),
            shape=(n_sites * n_dates, len(items)),
        )
        self._counts = date_counts(n_dates, self.block, n_draws, options.seed)
        self.units = n_dates, "dates"
        self._without = 1.0 - (
            np.arange(n_dates)[:, None] // self.block % GROUPS == np.arange(min(GROUPS, n_dates))
        )
        self._scores = np.stack([np.asarray(output.values).T for output in items.outputs])

    def _by_date(self, scores: Floats) -> Floats:
        flat = np.nan_to_num(scores.reshape(-1, scores.shape[-1]))
        return (self._cells @ flat.T).T.reshape(*scores.shape[:-1], *self._shape)

    def _means(self, scores: Floats, *, pooled: bool = False, drawn: bool = True) -> Resample:
        """From method × metric × case. `pooled` takes all sites as one."""
        totals = self._by_date(np.concatenate([~np.isnan(scores[:, :1]), scores], axis=1))
        totals = totals.sum(axis=2, keepdims=True) if pooled else totals
        sums = totals @ (self._counts if drawn else self._counts[:, [0, 0]])
        means = ratio(sums[:, 1:], sums[:, :1]).swapaxes(1, 2)
        fewer = totals @ self._without[:, : None if drawn else 1]
        influence = np.nan_to_num(means[..., :1] - ratio(fewer[:, 1:], fewer[:, :1]).swapaxes(1, 2))
        sizes = sums[:, 0, :, 0].astype(np.int64)
        return Resample(means[..., 0], means[..., 1:], sizes, influence=influence)

    def _dates_and_persistence(self, series: Floats) -> tuple[Bools, float]:
        totals, counts = self._by_date(np.array([series, ~np.isnan(series)]))
        return counts > 0, persistence_of(totals, counts)

    def _widened(self, sample: Resample, series: Floats) -> Resample:
        """With the spread and freedom that the series (method × metric × case) call for."""
        found = np.empty((2, len(series), *sample.values.shape[1:]))
        for m, k in np.ndindex(series.shape[:2]):
            dated, persistence = self._dates_and_persistence(series[m, k])
            n_dates = [dated.any(axis=0).sum()] if found.shape[2] == 1 else dated.sum(axis=1)
            found[:, m, :, k].T[:] = [correction(n, self.block, persistence) for n in n_dates]
        sample = replace(sample, freedom=found[1], widening=1.0)
        # The factor already holds the correction for few units that a Resample applies itself.
        return replace(sample, widening=found[0] / sample.stretch)

    @cached_property
    def by_site(self) -> Resample:  # type: ignore[override]
        # Only the noise ceiling reads this spread. It wants a fair figure, not a cautious one,
        # so it allows for overlapping horizons and no further persistence.
        return self._widened(self._means(self._scores), np.zeros_like(self._scores[:1]))

    @property
    def alone(self) -> Resample:
        """Each method's intervals rest on its own dates, however few another method has."""
        skewed = [formula.skewed for formula in self.formulas]
        own, pooled = (
            replace(self._widened(sample, self._scores), skewed=skewed)
            for sample in (self.by_site, self._means(self._scores, pooled=True))
        )
        # A mean of scores over sites, weighted by cases, is the mean over all cases.
        return replace(own, pooled=pooled, ratios=True)

    def trials_behind(self, hits: Floats) -> tuple[Floats, float]:
        sample = self._means(hits[None], pooled=True)
        mean = Resample(sample.values[..., :1], sample.draws[:, :, :1], sample.sizes)
        mean = self._widened(mean, hits.mean(axis=0)[None, None])
        share, freedom = sample.values[0, 0], mean.site_freedom.item()
        variance = np.nanvar(sample.draws[0, 0], axis=1) * mean.stretch.item() ** 2
        # With no misses, or no hits, the draws cannot vary: count the independent units alone.
        trials = ratio(share * (1 - share), variance, otherwise=freedom + 1)
        return np.clip(trials, 1, sample.cases.item()), freedom

    def on_shared_cases(self, a: int, b: int, drawn: bool) -> Resample:
        shared = np.where(np.asarray(self.items.cases_of(a, b)), self._scores[[a, b]], np.nan)
        return self._means(shared, drawn=drawn)

    def pair(self, a: int, b: int) -> Resample:
        return self._widened(super().pair(a, b), (self._scores[a] - self._scores[b])[None])

    @cached_property
    def _swaps(self) -> Swaps:
        assert self.items.time is not None
        layout = lay_out(replace(self.items, cluster=self.items.time // self.block))
        everywhere, options = np.ones(len(self.sites), bool), self.options
        return Swaps(layout, self.formulas, everywhere, options.n_draws, options.seed)

    def swapped(self, a: int, b: int) -> Floats | None:
        """Swaps of whole blocks, at sites with few of the pair's dates.

        Their few degrees of freedom would otherwise become those of the mean over all sites.
        """
        differences, fewest = self._scores[a] - self._scores[b], fewest_dates(self.block)
        dated = self._by_date(~np.isnan(differences[0]) * 1.0) > 0
        n_dates, own = int(dated.any(axis=0).sum()), dated.sum(axis=1)
        few = (own > 0) & (own < max(fewest, n_dates / 2))
        if n_dates < fewest or not few.any():
            return None
        persistences = (self._dates_and_persistence(series)[1] for series in differences)
        factors = [[correction(n_dates, self.block, each)[0]] for each in persistences]
        small = np.repeat(np.append(few, False)[:, None], len(differences), axis=1)
        return self._swaps.differences(a, b, small) * np.array(factors)


def date_counts(n_dates: int, block: int, n_draws: int, seed: int) -> Floats:
    """Date × (1 + draw): each date once, then how often each resample takes it."""
    starts = np.random.default_rng(seed).integers(n_dates, size=(n_draws, -(-n_dates // block), 1))
    picked = (starts + np.arange(block)).reshape(n_draws, -1)[:, :n_dates] % n_dates
    cells = picked + n_dates * np.arange(n_draws)[:, None]
    counts = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
    return np.vstack([np.ones(n_dates), counts], dtype=float).T
