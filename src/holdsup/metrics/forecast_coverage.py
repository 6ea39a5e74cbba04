"""How often forecasts' central intervals held the truth."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from holdsup.arrays import Floats, Ints, ratio
from holdsup.inference.resample import wilson
from holdsup.io.forecasts import Forecasts
from holdsup.metrics.forecast_resampling import Resampler
from holdsup.metrics.forecast_scores import ScoredForecasts

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Coverage:
    """The share of each method's own forecasts whose `nominal` interval held the truth.

    `observed`, `low` and `high` are method × nominal; `by_site` is method × site × nominal, and
    `sizes` method × site. `nominal` is empty if the shared levels hold no central interval.
    """

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    nominal: Floats
    observed: Floats
    low: Floats
    high: Floats
    by_site: Floats
    sizes: Ints
    alpha: float

    def to_frame(self) -> "pd.DataFrame":
        """A row for each method, site and interval. The site None is all sites together."""
        import pandas as pd

        rows: list[tuple[object, ...]] = []
        for m, k in np.ndindex(len(self.methods), len(self.nominal)):
            method, nominal, sizes = self.methods[m], self.nominal[k], self.sizes[m]
            pooled = self.observed[m, k], self.low[m, k], self.high[m, k], sizes.sum()
            rows.append((method, None, nominal, *pooled))
            for s, site in enumerate(self.sites):
                rows.append(
                    (method, site, nominal, self.by_site[m, s, k], np.nan, np.nan, sizes[s])
                )
        columns = ["method", "site", "nominal", "coverage", "low", "high", "n"]
        return pd.DataFrame(rows, columns=columns)


def coverage_of(
    forecasts: Forecasts, scored: ScoredForecasts, resampler: Resampler, alpha: float
) -> Coverage:
    """Intervals are Wilson's, for as many independent trials as would vary as the draws do."""
    from scipy.special import stdtrit

    n_methods, n_sites, n_nominal = (
        len(forecasts.methods),
        len(forecasts.sites),
        len(scored.nominal),
    )
    observed, low, high = np.full((3, n_methods, n_nominal), np.nan)
    by_site = np.full((n_methods, n_sites, n_nominal), np.nan)
    sizes = np.zeros((n_methods, n_sites), dtype=np.int64)
    for m, covered in enumerate(scored.covered.swapaxes(0, 1)):
        sums = resampler.sums(np.vstack([~np.isnan(scored.scores[0, m]), covered]))
        sizes[m] = sums[0, :, 0]
        if not n_nominal:
            continue
        by_site[m] = ratio(sums[1:, :, 0], sizes[m]).T
        shares = ratio(sums[1:].sum(axis=1), sums[0].sum(axis=0))
        observed[m] = shares[:, 0]
        trust = resampler.reliability(covered.mean(axis=0), pooled=True)
        if (freedom := trust.freedom[0]) < 1:
            low[m], high[m] = 0, 1
            continue
        variance = np.nanvar(shares[:, 1:], axis=1) * trust.factor[0] ** 2
        # With no misses, or no hits, the draws cannot vary: count the independent units alone.
        trials = ratio(observed[m] * (1 - observed[m]), variance, otherwise=freedom + 1)
        trials = np.clip(trials, 1, sizes[m].sum())
        low[m], high[m] = np.clip(
            wilson(observed[m], trials, stdtrit(freedom, 1 - alpha / 2)), 0, 1
        )
    return Coverage(
        forecasts.methods,
        forecasts.sites,
        scored.nominal,
        observed,
        low,
        high,
        by_site,
        sizes,
        alpha,
    )
