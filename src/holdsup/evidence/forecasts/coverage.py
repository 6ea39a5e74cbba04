"""How often the intervals held the truth, and whether that shows them too wide or too narrow."""

from dataclasses import replace

import numpy as np

from holdsup.arrays import Floats, ratio
from holdsup.details.coverage import NARROW, WIDE, Coverage
from holdsup.evidence.forecasts.cases import Forecasts
from holdsup.evidence.forecasts.scoring import Scored
from holdsup.inference.dated import ByUnit, Units
from holdsup.inference.grouping import Grouping
from holdsup.inference.intervals import wilson
from holdsup.inference.max_t import skewed_tail
from holdsup.inference.multiple import holm
from holdsup.inference.serial import Means


def _trials(share: Floats, means: Means, most: Floats) -> Floats:
    """As many independent ones as would vary alike. With no miss, or no hit, the units alone."""
    trials = np.where(means.error > 0, ratio(share * (1 - share), means.error**2), means.units)
    return np.clip(trials, 1, most)


def coverage_of(forecasts: Forecasts, scored: Scored, units: Units, alpha: float) -> Coverage:
    from scipy.special import stdtrit

    units, nominal = replace(units, scale=None), scored.nominal
    by_site, pooled = Grouping(forecasts.site), ByUnit(units)
    sizes = by_site.sums(scored.ranked[:, 0])[1][:, 0].astype(np.int64)
    if not len(nominal):
        none = np.empty((len(sizes), 0))
        local = np.empty((*sizes.shape, 0))
        return Coverage(
            forecasts.methods, forecasts.sites, nominal, none, none, none, local, sizes, alpha
        )
    most = sizes.sum(axis=1) * len(forecasts.truth) / len(forecasts.site)
    held, excess = (
        Means(*(each[..., 0] for each in pooled.means(own)))
        for own in (scored.covered, scored.excess)
    )
    reach = stdtrit(held.freedom, 1 - alpha / 2)
    low, high = np.clip(wilson(held.value, _trials(held.value, held, most[:, None]), reach), 0, 1)
    # A truth on an interval's end, as is common for counts, is no evidence of either fault.
    due, turn = nominal.mean(), np.array([[-1], [1]])
    gap, spread = (turn * excess.value).clip(0), due * (1 - due)
    trials = _trials((due + excess.value).clip(0, 1), excess, most * len(nominal))
    # A mean over levels varies less than one level does, even if all cases of a date are as one.
    of_one = (np.minimum.outer(nominal, nominal) - np.outer(nominal, nominal)).mean()
    z = gap * np.sqrt(np.maximum(trials / spread, excess.units / of_one))
    p = 2 * skewed_tail(z, excess.freedom, turn * excess.skew)
    shown = holm(p.min(axis=0)) <= alpha
    return Coverage(
        forecasts.methods,
        forecasts.sites,
        nominal,
        held.value,
        np.where(held.freedom > 0, low, np.nan),
        np.where(held.freedom > 0, high, np.nan),
        ratio(*by_site.sums(scored.covered))[:, :, 0].swapaxes(1, 2),
        sizes,
        alpha,
        tuple(np.where(shown, np.where(gap[0] > 0, NARROW, WIDE), "").tolist()),
    )
