"""A random-effects summary over sites: REML, with Hartung and Knapp's interval.

Arrays end in sites, with NaN where a site has no value.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Bools, Floats, observed_mean, ratio
from holdsup.cards import Card
from holdsup.inference.findings import RandomEffect
from holdsup.inference.intervals import card_ends

FEWEST_SITES = 3
_GRID = np.r_[0, np.geomspace(1e-7, 1, 29)]
_HALVINGS = 32
_FEW_EXPECTED = 10


@dataclass(frozen=True)
class Fit:
    """`variance` is the mean's under the model, and `scatter` Hartung and Knapp's factor on it.

    `hidden` is the standard error of a `tau2` of 0: so much could lie unseen under the noise.
    """

    mean: Floats
    tau2: Floats
    i2: Floats
    variance: Floats
    scatter: Floats
    sites: Floats
    hidden: Floats

    def error(self, common: Floats, alpha: float) -> Floats:
        """Of the mean, for Student's t, with the variance that the sites have in `common`.

        If the sites happen to agree, Hartung and Knapp's interval shrinks to nothing. It is kept
        at least as wide as the normal one.
        """
        from scipy.special import ndtri, stdtrit

        least = (ndtri(1 - alpha / 2) / stdtrit(self.sites - 1, 1 - alpha / 2)) ** 2
        return np.sqrt(self.variance * np.maximum(self.scatter, least) + common)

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


def _bisected(too_small: Callable[[Floats], Bools], low: Floats, high: Floats) -> Floats:
    for _ in range(_HALVINGS):
        below = too_small(middle := (low + high) / 2)
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return low


def _reml(values: Floats, variances: Floats) -> Floats:
    """The likelihood can have two peaks, so a grid finds the higher before it is climbed."""

    def deviance(tau2: Floats) -> Floats:
        weights, total, residuals = _weighted(values, variances, tau2)
        logs = np.log(np.where(weights > 0, weights, 1.0))
        return (weights * residuals**2 - logs).sum(axis=-1) + np.log(total)

    most = 2 * np.ptp(values, axis=-1) ** 2
    best = np.argmin([deviance(step * most) for step in _GRID], axis=0)
    low, high = (most * _GRID[np.clip(best + side, 0, len(_GRID) - 1)] for side in (-1, 1))

    def rising(tau2: Floats) -> Bools:
        weights, total, residuals = _weighted(values, variances, tau2)
        return (weights**2 * (residuals**2 + 1 / total[..., None])).sum(axis=-1) > total

    return _bisected(rising, low, high)


def _most_plausible(values: Floats, variances: Floats) -> Floats:
    """The upper end of tau²'s 95% interval, by the profile of Q (Viechtbauer, 2007)."""
    from scipy.special import chdtri

    sites = np.isfinite(variances).sum(axis=-1)
    least = chdtri(sites - 1, 0.975)

    def too_small(tau2: Floats) -> Bools:
        weights, _, residuals = _weighted(values, variances, tau2)
        return (weights * residuals**2).sum(axis=-1) > least

    return _bisected(too_small, np.zeros(least.shape), (values**2).sum(axis=-1) / least)


def fit(values: Floats, variances: Floats, cautious: bool = False) -> Fit:
    """All is NaN where fewer than `FEWEST_SITES` have a value and a variance above 0.

    A `cautious` fit takes tau² to be as large as the sites allow.
    """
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
    tau2 = (_most_plausible if cautious else _reml)(values, variances)
    weights, total, residuals = _weighted(values, variances, tau2)
    share, scatter = weights / total[..., None], (weights * residuals**2).sum(axis=-1) / (sites - 1)
    mean = centre + (share * values).sum(axis=-1)
    return Fit(*(blank * x for x in (mean, tau2, i2, 1 / total, scatter, sites, hidden)))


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
    common: Floats


def _linked(found: AtSites, card: Card) -> tuple[Floats, Floats, Floats]:
    """Values and variances on the scale of the fit, and that scale's slope at each method's mean.

    Where few are expected, a site's own logit and its variance move together, and would pull the
    mean towards a half. There both are taken from the tangent at the mean.
    """
    from scipy.special import logit

    values, trials = found.values, found.trials
    if not card.bounded and np.isnan(trials).all():
        if _scale_of(found, card) == "log":
            return np.log(values), (found.errors / values) ** 2, 1 / observed_mean(values, -1)
        return values, found.errors**2, np.ones(len(values))
    least, span = _ends(card)
    values, top = (values - least) / span, 1.0 if card.bounded else np.inf
    half = ratio(0.5, trials + 1)
    own = np.where(values <= 0, half, np.where(values >= top, 1 - half, values))
    total = np.where(np.isnan(values), 0, trials).sum(axis=-1, keepdims=True)
    mean = (np.nansum(values * trials, axis=-1, keepdims=True) + 0.5) / (total + 1)
    link = logit if card.bounded else np.log
    spread, at_mean = (x * (1 - x / top) for x in (own, mean))
    few = trials * np.minimum(mean, top - mean) < _FEW_EXPECTED
    return (
        np.where(few, link(mean) + (values - mean) / at_mean, link(own)),
        ratio(1.0, trials * np.where(few, at_mean, spread)),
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
    from scipy.special import expit, stdtrit

    values, variances, slope = _linked(found, card)
    own, common, scale = fit(values, variances), found.common * slope**2, _scale_of(found, card)
    reach = stdtrit(own.sites - 1, 1 - alpha / 2) * own.error(common, alpha)
    new = own.new_site_reach(common, alpha)
    ends = own.mean + np.array([0 * reach, -reach, reach, -new, new])
    least, span = _ends(card)
    with np.errstate(over="ignore"):
        ends = {"logit": least + span * expit(ends), "log": np.exp(ends), "raw": ends}[scale]
    value, low, high, new_low, new_high = np.clip(ends, *card_ends([card]))
    rows = np.column_stack([value, low, high, np.sqrt(own.tau2), own.i2, new_low, new_high])
    return [
        RandomEffect(method, card.id, *row, sites=int(sites), scale=scale)  # type: ignore[misc]
        for method, row, sites in zip(methods, rows.tolist(), own.sites, strict=True)
        if sites > 0
    ]
