"""A random-effects summary over sites: REML, with Hartung and Knapp's interval.

Arrays end in sites, with NaN where a site has no value.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Floats, observed_mean, ratio
from holdsup.cards import Card
from holdsup.inference.findings import RandomEffect
from holdsup.inference.intervals import card_ends, t_interval

FEWEST_SITES = 3
_GRID = np.r_[0, np.geomspace(1e-7, 1, 29)]
_HALVINGS = 32
_FEW_EXPECTED = 10
_VERY_SMALL = 4
"""A site with over so many times the median variance."""
_LOPSIDED = 1.5


@dataclass(frozen=True)
class Fit:
    """`variance` is the mean's under the model, and `scatter` Hartung and Knapp's factor on it.

    `hidden` is the standard error of a `tau2` of 0: so much could lie unseen under the noise.
    If tau² comes out too small, or large sites differ from small ones, a few `effective` sites
    decide, and the interval is too short. The mean that weighs them `even` has no such fault.
    """

    mean: Floats
    tau2: Floats
    i2: Floats
    variance: Floats
    scatter: Floats
    sites: Floats
    hidden: Floats
    effective: Floats
    even: Floats
    even_variance: Floats
    even_sites: Floats

    def readings(self, common: Floats, alpha: float) -> tuple[Floats, Floats, Floats]:
        """Means, errors and degrees of freedom: by Hartung and Knapp, then with even weights.

        If the sites happen to agree, their interval shrinks to nothing. It is kept at least as wide
        as the normal one. `common` is the variance that the sites share.
        """
        from scipy.special import ndtri, stdtrit

        least = (ndtri(1 - alpha / 2) / stdtrit(self.sites - 1, 1 - alpha / 2)) ** 2
        variances = np.array([self.variance * np.maximum(self.scatter, least), self.even_variance])
        freedom = np.maximum([self.sites - 1, self.even_sites - 1], 1)
        return np.array([self.mean, self.even]), np.sqrt(variances + common), freedom

    def new_site_reach(self, common: Floats, alpha: float) -> Floats:
        """From the mean to an end of the prediction interval for a new site's true value."""
        from scipy.special import stdtrit

        between = np.maximum(self.tau2, self.hidden)
        variance = between + self.variance * np.maximum(self.scatter, 1) + common
        return stdtrit(self.sites - 2, 1 - alpha / 2) * np.sqrt(variance)


def _weighted(values: Floats, variances: Floats, tau2: Floats) -> tuple[Floats, Floats, Floats]:
    """The weights, their sum and the residuals. A missing site has an infinite variance."""
    weights = 1 / (variances + tau2[..., None])
    total = weights.sum(axis=-1)
    return weights, total, values - ((weights * values).sum(axis=-1) / total)[..., None]


def _reml(values: Floats, variances: Floats) -> Floats:
    """The likelihood can have two peaks, so a grid finds the higher before it is climbed."""

    def deviance(tau2: Floats) -> Floats:
        weights, total, residuals = _weighted(values, variances, tau2)
        logs = np.log(np.where(weights > 0, weights, 1.0))
        return (weights * residuals**2 - logs).sum(axis=-1) + np.log(total)

    most = 2 * np.ptp(values, axis=-1) ** 2
    best = np.argmin([deviance(step * most) for step in _GRID], axis=0)
    low, high = (most * _GRID[np.clip(best + side, 0, len(_GRID) - 1)] for side in (-1, 1))
    for _ in range(_HALVINGS):
        weights, total, residuals = _weighted(values, variances, middle := (low + high) / 2)
        rising = (weights**2 * (residuals**2 + 1 / total[..., None])).sum(axis=-1) > total
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    return low


def _evenly(values: Floats, variances: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, its variance and the effective sites, with all but very small sites alike."""
    usual = np.nanmedian(np.where(np.isfinite(variances), variances, np.nan), axis=-1)
    weights = 1 / np.maximum(variances, _VERY_SMALL * usual[..., None])
    share = weights / weights.sum(axis=-1, keepdims=True)
    mean = (share * values).sum(axis=-1)
    variance = ratio((share * (values - mean[..., None])) ** 2, 1 - share).sum(axis=-1)
    return mean, variance, 1 / (share**2).sum(axis=-1)


def fit(values: Floats, variances: Floats) -> Fit:
    """All is NaN where fewer than `FEWEST_SITES` have a value and a variance above 0."""
    known = np.isfinite(values) & np.isfinite(variances) & (variances > 0)
    enough = known.sum(axis=-1) >= FEWEST_SITES
    blank, sites = np.where(enough, 1.0, np.nan), np.maximum(known.sum(axis=-1), FEWEST_SITES)
    values = np.where(known, values, 0.0)
    centre = ratio(values.sum(axis=-1), known.sum(axis=-1), 0.0)
    values = np.where(known, values - centre[..., None], 0.0)
    variances = np.where(enough[..., None], np.where(known, variances, np.inf), 1.0)
    weights, _, residuals = _weighted(values, variances, np.zeros(enough.shape))
    i2 = np.maximum(1 - ratio(sites - 1, (weights * residuals**2).sum(axis=-1), 1.0), 0)
    hidden = np.sqrt(2 / (weights**2).sum(axis=-1))
    tau2 = _reml(values, variances)
    weights, total, residuals = _weighted(values, variances, tau2)
    share, scatter = weights / total[..., None], (weights * residuals**2).sum(axis=-1) / (sites - 1)
    mean = centre + (share * values).sum(axis=-1)
    even, even_variance, even_sites = _evenly(values, variances)
    found = mean, tau2, i2, 1 / total, scatter, sites, hidden, 1 / (share**2).sum(axis=-1)
    return Fit(*(blank * x for x in (*found, centre + even, even_variance, even_sites)))


def shared_variance(of_sum: Floats, each: Floats) -> Floats:
    """The mean covariance between sites, from the variance of their sum and of each (last axis)."""
    sites = (each > 0).sum(axis=-1)
    return np.maximum(ratio(of_sum - each.sum(axis=-1), sites * (sites - 1), 0.0), 0)


class AtSites(NamedTuple):
    """One metric, method × site. `common` is by method: the variance that the sites share.

    A bounded metric varies as a share of so many `trials` does, and a ratio of counts as one
    with so many expected. Any other has NaN there, and its standard `errors` count.
    """

    values: Floats
    errors: Floats
    trials: Floats
    units: Floats
    common: Floats


def _linked(found: AtSites, card: Card, scale: str) -> tuple[Floats, Floats, Floats]:
    """Values and variances on the scale of the fit, and that scale's slope at each method's mean.

    Where few are expected, a site's own logit and its variance move together, and would pull the
    mean towards a half. There, and at an end of the range, both come from the tangent at the mean.
    """
    from scipy.special import logit

    values, trials = found.values, found.trials
    if not card.bounded and np.isnan(trials).all():
        if scale == "log":
            # A site that missed the large losses is low and steady, and would count for more.
            of_a_unit = observed_mean((found.errors / values) ** 2 * found.units, -1, found.units)
            return np.log(values), of_a_unit[:, None] / found.units, 1 / observed_mean(values, -1)
        return values, found.errors**2, np.ones(len(values))
    least, span = _ends(card)
    values, top = (values - least) / span, 1.0 if card.bounded else np.inf
    total = np.where(np.isnan(values), 0, trials).sum(axis=-1, keepdims=True)
    mean = (np.nansum(values * trials, axis=-1, keepdims=True) + 0.5) / (total + 1)
    link = logit if card.bounded else np.log
    few = (trials * np.minimum(mean, top - mean) < _FEW_EXPECTED) | (values <= 0) | (values >= top)
    at = np.where(few, mean, values)
    spread, at_mean = (x * (1 - x / top) for x in (at, mean))
    return (
        link(at) + (values - at) / spread,
        ratio(1.0, trials * spread),
        1 / (span * at_mean[:, 0]),
    )


def _ends(card: Card) -> tuple[float, float]:
    least, most = card.range
    return (0.0, 1.0) if least is None or most is None else (least, most - least)


def _scale_of(found: AtSites, card: Card) -> str:
    if card.bounded:
        return "logit"
    counts = not np.isnan(found.trials).all()
    return "log" if counts or (card.range == (0, None) and not (found.values <= 0).any()) else "raw"


def summaries(
    found: AtSites, methods: Sequence[str], card: Card, alpha: float
) -> list[RandomEffect]:
    """A record for each method with enough sites."""
    from scipy.special import expit

    values, variances, slope = _linked(found, card, scale := _scale_of(found, card))
    own, common = fit(values, variances), found.common * slope**2
    _, lows, highs = t_interval(*own.readings(common, alpha), alpha)
    lopsided, new = own.even_sites > _LOPSIDED * own.effective, own.new_site_reach(common, alpha)
    low, high = np.where(lopsided, [lows.min(axis=0), highs.max(axis=0)], [lows[0], highs[0]])
    ends = np.array(
        [own.mean, low, high, np.fmin(own.mean - new, low), np.fmax(own.mean + new, high)]
    )
    least, span = _ends(card)
    with np.errstate(over="ignore"):
        ends = {"logit": least + span * expit(ends), "log": np.exp(ends), "raw": ends}[scale]
    ends = np.where(np.isinf(ends), np.nan, ends)
    value, low, high, new_low, new_high = np.clip(ends, *card_ends([card]))
    rows = np.column_stack([value, low, high, np.sqrt(own.tau2), own.i2, new_low, new_high])
    return [
        RandomEffect(method, card.id, *row, sites=int(sites), scale=scale)  # type: ignore[misc]
        for method, row, sites in zip(methods, rows.tolist(), own.sites, strict=True)
        if sites > 0
    ]
