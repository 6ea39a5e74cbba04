"""The claims *beyond* for predictions: random effects over the sites' paired differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.arrays import TIE, Floats, ratio
from holdsup.inference.composite import side_ahead
from holdsup.inference.contrasts import Contrast
from holdsup.inference.draws import JointDraws
from holdsup.inference.findings import COMPOSITE, RandomDifference
from holdsup.inference.intervals import card_ends, t_interval
from holdsup.inference.multiple import holm
from holdsup.inference.random_effects import FEWEST_SITES, fit, shared_variance
from holdsup.inference.scopes import Sizes

RANDOM_EFFECTS = "random effects"


class SiteLeads(NamedTuple):
    """A pair's differences in one measure, by site, and what allows for more than their noise.

    `bias` is how much too high, and too low, their mean may be.
    """

    difference: Floats
    variance: Floats
    common: float
    bias: Floats


def site_leads(contrast: Contrast, units: Floats, independent: bool) -> SiteLeads:
    """From a contrast by site, then the headline.

    A site's own variance moves with its difference, and would weigh the sites that favour one
    model. So all sites get one variance for a unit, and differ by their `units` alone.
    """
    testable = contrast.freedom[-1] >= 1
    difference, noise = np.where(testable, contrast.difference[:-1], np.nan), contrast.noise[:-1]
    units = np.where(np.isnan(difference), 0.0, units)
    own = np.einsum("sd,sd->s", noise, noise) / noise.shape[1] * (units > 0)
    of_a_unit = ratio(own @ units**2, units.sum(), 0.0)
    common = 0 if independent else shared_variance((((units > 0) @ noise) ** 2).mean(), own)
    return SiteLeads(difference, ratio(of_a_unit, units), float(common), contrast.bias[-1])


@dataclass(frozen=True)
class OverSites:
    """By pair, of the measure that decides. `ahead` is 1 if the first leads, and else -1."""

    sizes: Sizes
    ahead: Floats
    p: Floats
    p_adjusted: Floats
    records: tuple[RandomDifference, ...]


def over_sites(draws: JointDraws, leads: Sequence[Sequence[SiteLeads]]) -> OverSites:
    """`leads` are by pair, for each metric and then, if there are several, their composite.

    With unequal sites the largest can decide, and Hartung and Knapp's test then errs about 20% of
    the time. So a lead must also hold with the sites weighed alike.
    """
    from scipy.special import stdtr

    alpha = draws.options.alpha
    values, variances, common, bias = (
        np.array([[each[field] for each in pair] for pair in leads]) for field in range(4)
    )
    size = np.nan_to_num(np.fmax.reduce(np.abs(values), axis=-1, keepdims=True))
    noiseless = (variances == 0).any(axis=-1)
    variances = np.maximum(variances, (TIE * np.where(size > 0, size, 1)) ** 2)
    usual = fit(values, variances)
    means, errors, freedoms = usual.readings(common, alpha)
    mean, freedom = usual.mean, usual.sites - 1
    clear = np.sign(mean) * means - np.where(mean > 0, bias[..., 0], bias[..., 1])
    t = np.where(clear > 0, ratio(clear, errors, np.inf), 0 * errors)
    p = 2 * stdtr(freedoms, -t).max(axis=0)
    _, lows, highs = t_interval(means, errors, freedoms, alpha)
    low, high = lows.min(axis=0) - bias[..., 0], highs.max(axis=0) + bias[..., 1]
    # Without any noise or scatter, only the signs are evidence.
    flat = noiseless & (usual.tau2 <= (TIE * size[..., 0]) ** 2)
    p = np.where(flat, np.where(mean == 0, 1.0, np.maximum(p, 0.5**freedom)), p)
    low, high = (
        np.where(flat, np.where((p <= alpha) | (mean == 0), mean, np.nan), end)
        for end in (low, high)
    )
    new = usual.new_site_reach(common, alpha)
    ends = [np.fmin(mean - new - bias[..., 0], low), np.fmax(mean + new + bias[..., 1], high)]
    # No difference is larger than its metric's range.
    spans = np.diff(card_ends([card.as_compared for card in draws.cards]), axis=0)[0]
    spans = np.append(spans, np.inf)[: mean.shape[1]]
    low, high, *ends = np.clip([low, high, *ends], -spans, spans)
    columns = np.stack([mean, low, high, np.sqrt(usual.tau2), usual.i2, *ends], axis=-1)
    measures = [card.id for card in draws.cards] + [COMPOSITE] * (len(draws.cards) > 1)
    records = (
        RandomDifference(draws.methods[a], draws.methods[b], measure, *own.tolist(), int(sites))  # type: ignore[call-arg]
        for (a, b), of_pair, counts in zip(draws.pairs, columns, usual.sites, strict=True)
        for measure, own, sites in zip(measures, of_pair, counts, strict=True)
        if sites >= FEWEST_SITES
    )
    deciding = (x[:, -1] for x in (mean, low, high, errors.max(axis=0), freedom, usual.sites))
    return OverSites(
        Sizes(*deciding),
        side_ahead(mean[:, -1], draws.cards),
        p[:, -1],
        holm(p[:, -1]),
        tuple(records),
    )
