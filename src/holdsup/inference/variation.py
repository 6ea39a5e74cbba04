"""How results vary from site to site, and how much of that sampling alone would cause."""

from collections.abc import Sequence

import numpy as np

from holdsup.arrays import Floats, observed_mean
from holdsup.cards import Card
from holdsup.inference.composite import Composite
from holdsup.inference.draws import JointDraws, distances, shares
from holdsup.inference.findings import NoiseCeiling, RandomEffect, Spread
from holdsup.inference.intervals import central_range, implied_error
from holdsup.inference.random_effects import FEWEST_SITES, AtSites, shared_variance, summaries
from holdsup.rankings import dense_ranks, tau_matrix
from holdsup.scores import as_compared, merit

_CEILING_DRAWS = 500
_CEILING_SITES = 100


def _grows_with_scale(card: Card) -> bool:
    return card.range == (0, None)


def noise_ceiling(joint: JointDraws, values: Floats, composite: Composite) -> NoiseCeiling | None:
    """Give every site the mean differences in `values` plus its own noise; measure agreement.

    A loss is taken relative to each site's level, or the site with the largest scale would set
    the differences and lend its noise to all the others.
    """
    sample, sites, cards = joint.by_site, joint.sites, joint.cards
    n_methods, n_sites, _ = sample.values.shape
    if n_methods < 2 or n_sites < 2:
        return None
    sample, values = distances(sample, cards), as_compared(values, cards)[0]
    compared = [card.as_compared for card in cards]
    level = observed_mean(values, 0)
    scale = np.where([_grows_with_scale(card) for card in compared] & (level > 0), level, 1.0)
    noise = sample.noise()[..., :_CEILING_DRAWS]
    # The values hold noise already; counting it twice would feign agreement.
    apart = (np.nan_to_num(values - level)[..., None] - noise) / scale[..., None]
    share = shares(values, sample.cases.max(axis=0)[:, None])[..., None]
    common = (apart * share).sum(axis=1, keepdims=True)
    alike = level[..., None] + common * scale[..., None] + noise
    # Evenly through the sites by size: a mean over pairs of sites needs no more.
    order = np.lexsort((np.nan_to_num(level[:, 0]), sample.cases.max(axis=0)))
    order = order[(~np.isnan(values)).any(axis=2).sum(axis=0)[order] > 1]
    n_sites = len(order)
    if n_sites < 2:
        return None
    kept = order[np.linspace(0, n_sites - 1, min(n_sites, _CEILING_SITES)).round().astype(int)]
    alike = np.where([[card.target is not None] for card in cards], np.abs(alike), alike)
    coarse = joint.alike([sites[s] for s in kept], noise.shape[-1])
    # A site whose noise is unknown stays as it was seen: without noise it would always agree.
    unknown = np.asarray(((sample.site_freedom < 1) & ~np.isnan(values)).any(axis=(0, 2)))
    if all(unknown[s] and sites[s] not in coarse for s in kept):
        return None
    alike[:, unknown] = values[:, unknown, :, None]
    for site, draws in coarse.items():
        alike[:, sites.index(site)] = as_compared(draws.mT, cards)[0].mT
    alike[np.isnan(values)] = np.nan
    alike = alike[:, kept].transpose(3, 1, 0, 2)
    if len(cards) == 1:
        scores = merit(alike[..., 0], compared[0])
    else:
        slopes = composite.slopes(values[:, kept].swapaxes(0, 1))
        terms = alike * slopes[:, None]
        scores = np.where(np.isnan(terms).all(axis=-1), np.nan, np.nansum(terms, axis=-1))
    first, second = np.triu_indices(len(kept), 1)
    taus = observed_mean(tau_matrix(dense_ranks(scores))[:, first, second], -1)
    if np.isnan(taus).all():
        return None
    low, high = central_range(taus, joint.options.alpha)
    return NoiseCeiling(float(observed_mean(taus)), float(low), float(high))


def random_effects_of(draws: JointDraws, widths: Floats) -> tuple[RandomEffect, ...]:
    """A record for each method and metric. `widths` are those of the values' own intervals."""
    if draws.no_sample or len(draws.sites) < FEWEST_SITES:
        return ()
    sample, alpha = draws.by_site, draws.options.alpha
    errors = implied_error(widths, alpha)
    trials = np.broadcast_to(sample.trials, errors.shape)
    if (closed := draws.closed_forms()) is not None:
        errors, trials = np.where(np.isnan(closed), [errors, trials], closed)
    common = np.zeros((len(draws.methods), len(draws.cards)))
    if not draws.independent_sites:
        noise = sample.noise()
        common = shared_variance(noise.sum(axis=1).var(axis=-1), noise.var(axis=-1).swapaxes(1, 2))
    records: list[RandomEffect] = []
    for k, card in enumerate(draws.cards):
        found = AtSites(
            *(x[..., k] for x in (sample.values, errors, trials, sample.site_freedom + 1, common))
        )
        records += summaries(found, draws.methods, card, alpha)
    return tuple(records)


def spreads_of(draws: JointDraws, random_effects: Sequence[RandomEffect]) -> tuple[Spread, ...]:
    """A record for each method and metric."""
    methods, sites, cards, values = draws.methods, draws.sites, draws.cards, draws.by_site.values
    new_sites = {(r.method, r.metric): (r.new_low, r.new_high) for r in random_effects}
    spreads = []
    for m, k in np.ndindex(len(methods), len(cards)):
        seen = np.flatnonzero(~np.isnan(values[m, :, k]))
        if not len(seen):
            continue
        own = values[m, seen, k]
        turned = merit(own, cards[k])
        ranks = dense_ranks(turned)
        (worst, *also_worst), (best, *also_best) = (
            np.flatnonzero(ranks == end) for end in (ranks.max(), 1)
        )
        spreads.append(
            Spread(
                methods[m],
                cards[k].id,
                sites[seen[worst]],
                float(own[worst]),
                sites[seen[best]],
                float(own[best]),
                float(turned[best] - turned[worst]),
                *new_sites.get((methods[m], cards[k].id), (np.nan, np.nan)),
                tuple(sites[s] for s in seen[also_worst]),
                tuple(sites[s] for s in seen[also_best]),
            )
        )
    return tuple(spreads)
