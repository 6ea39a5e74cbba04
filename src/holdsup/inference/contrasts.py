"""Paired differences, each with the noise that it is tested against."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup.arrays import TIE, Bools, Floats, Ints, minus, observed_mean, ratio
from holdsup.inference.draws import Resample, centred, folding_of, joint_freedom, shares


@dataclass(frozen=True)
class Contrast:
    """Differences, each with its draws of noise (last axis) and degrees of freedom.

    `bias` (last axis) is how much too high, and how much too low, each may be on average.
    `influence` (last axis) is what each of some groups of units adds to it.
    """

    difference: Floats
    bias: Floats
    noise: Floats
    freedom: Floats
    cases: Ints
    permuted: Bools
    influence: Floats

    def take(self, index: Any) -> "Contrast":
        """Some of the differences, by their leading axes."""
        return Contrast(*(rows[index] for rows in vars(self).values()))

    @property
    def skew(self) -> Floats:
        """Of the noise. The draws would tell it so roughly that the seed moved every p."""
        return skew_of_sum(self.influence)


def skew_of_sum(terms: Floats) -> Floats:
    """From what each independent unit adds to it, along the last axis."""
    squares = terms**2
    return ratio((squares * terms).sum(axis=-1), squares.sum(axis=-1) ** 1.5, 0.0)


def _common_shares(pair: Resample) -> Floats:
    return shares(pair.values.sum(axis=0), pair.site_mass.min(axis=0))


def headlines_of(pair: Resample) -> Floats:
    """2 × metric: the pair's means over the sites where both are defined, or its pooled ratios."""
    return pair.or_pooled(observed_mean(pair.values, 1, _common_shares(pair)))


def _with_doubt_of_sides(pair: Resample, difference: Floats, noise: Floats) -> Floats:
    """|a| < |b| is (a − b)(a + b) < 0, so it is no surer than the less sure of the two factors.

    Noise that both methods share cancels in one, and yet decides their sides of the target.
    """
    of_sum = centred(pair.draws.sum(axis=0)) * pair.stretch.max(axis=0)[..., None]
    of_sum *= np.nan_to_num(ratio(difference, pair.values.sum(axis=0), 0.0))[..., None]
    wider = np.linalg.norm(of_sum, axis=-1) > np.linalg.norm(noise, axis=-1)
    return np.where((wider & np.asarray(pair.of_distances))[..., None], of_sum, noise)


def _at_sites(pair: Resample, swapped: Floats | None) -> Contrast:
    difference = minus(*pair.values)
    noise = centred(pair.draws[0] - pair.draws[1]) * pair.stretch.max(axis=0)[..., None]
    size = np.fmax.reduce(np.abs(pair.values), axis=0)[..., None]
    noise[np.abs(noise) <= TIE * size] = 0.0
    permuted = np.zeros(difference.shape, dtype=bool)
    if swapped is not None:
        permuted = ~np.isnan(swapped).all(axis=-1) & ~np.isnan(difference)
        # A permutation distribution is symmetric about 0, and centring would part its ties.
        usable = np.sqrt(np.isfinite(swapped).mean(axis=-1, keepdims=True))
        swaps = ratio(np.nan_to_num(swapped), usable, 0.0)
        # Swaps blend two models, and can hide that one of them is far less steady than the other.
        own, blended = (np.linalg.norm(x, axis=-1, keepdims=True) for x in (noise, swaps))
        swaps *= np.maximum(ratio(own, blended, 1.0), 1)
        noise = np.where(permuted[..., None], swaps, noise)
    influence = pair.influences[0] - pair.influences[1]
    if np.any(pair.of_distances):
        noise = _with_doubt_of_sides(pair, difference, noise)
    return Contrast(
        difference,
        np.stack([np.broadcast_to(pair.bias, pair.values.shape).max(axis=0)] * 2, axis=-1),
        noise,
        np.where(permuted, np.inf, pair.site_freedom.min(axis=0)),
        pair.cases.min(axis=0)[:, None] * ~np.isnan(difference),
        permuted,
        np.where(np.abs(influence) > TIE * size, influence, 0.0),
    )


def contrast_of(pair: Resample, swapped: Floats | None, independent: bool) -> Contrast:
    """a less b by (site, then the headline) × metric, for values `as_compared`.

    Where `swapped` (site × metric × draw) holds a permutation distribution, that is the noise.
    If the pair has pooled values, it has a last row for them.
    """
    n_sites = pair.values.shape[1]
    sites, share = (
        _at_sites(pair, swapped if swapped is None else swapped[:n_sites]),
        _common_shares(pair),
    )
    parts = sites.noise * share[..., None]
    headline = Contrast(
        minus(*headlines_of(pair)),
        (sites.bias * share[..., None]).sum(axis=0) + folding_of(pair, share).T,
        parts.sum(axis=0),
        joint_freedom((parts**2).mean(axis=-1), sites.freedom, independent),
        sites.cases.sum(axis=0),
        (sites.permuted | (share == 0)).all(axis=0) & sites.permuted.any(axis=0),
        (sites.influence * share[..., None]).sum(axis=0),
    )
    if pair.pooled and np.any(pair.ratios):
        # The sites' weights vary from draw to draw too, which only the pooled draws know.
        pooled = _at_sites(pair.pooled, swapped if swapped is None else swapped[n_sites:])
        for name, rows in vars(pooled).items():
            getattr(headline, name)[pair.ratios] = rows[0][pair.ratios]
    return Contrast(
        *(
            np.concatenate([rows, getattr(headline, name)[None]])
            for name, rows in vars(sites).items()
        )
    )


def also_for(contrast: Contrast, others: Iterable[Resample]) -> Contrast:
    """The contrast with as much more bias as reaches the differences of these other readings."""
    reach = np.zeros(contrast.bias.shape)
    for other in others:
        gap = contrast.difference - np.vstack([minus(*other.values), minus(*headlines_of(other))])
        reach = np.fmax(reach, np.stack([gap, -gap], axis=-1))
    return replace(contrast, bias=contrast.bias + reach)


def in_one_metric(contrast: Contrast, slopes: Floats) -> Contrast:
    """Of a contrast by site × metric, the weighted sum of the metrics at each site."""
    used = slopes != 0
    weights, both = slopes[used], contrast.bias[:, used]
    return Contrast(
        contrast.difference[:, used] @ weights,
        np.abs(weights) @ np.where(weights[:, None] > 0, both, both[..., ::-1]),
        weights @ contrast.noise[:, used],
        contrast.freedom[:, used].min(axis=1, initial=np.inf),
        contrast.cases.max(axis=1),
        np.asarray(contrast.permuted.all(axis=1)),
        weights @ contrast.influence[:, used],
    )


def means_of(sites: Contrast, weights: Floats, independent: bool) -> Contrast:
    """Of a contrast by site, a mean for each row of `weights` over the sites that have a value."""
    weights = weights * ~np.isnan(sites.difference)
    share, noise = ratio(weights, weights.sum(axis=1, keepdims=True), 0.0), sites.noise
    variances = share**2 * (noise**2).mean(axis=-1)
    return Contrast(
        np.where(share.any(axis=1), share @ np.nan_to_num(sites.difference), np.nan),
        share @ np.nan_to_num(sites.bias),
        share @ noise,
        joint_freedom(variances.T, np.where(share > 0, sites.freedom, 0.0).T, independent),
        (share > 0) @ sites.cases,
        (sites.permuted | (share == 0)).all(axis=1),
        share @ sites.influence,
    )


def with_composite(contrast: Contrast, slopes: Floats, difference: float) -> Contrast:
    """The contrast, flattened, with that of the composite at its end.

    The test is of the weighted sum with its scaling fixed. Another aggregation takes its noise in
    proportion, and is not tested if it orders the pair the other way.
    """
    known = ~np.isnan(contrast.difference[-1]) & (slopes != 0)
    summed = in_one_metric(contrast.take(np.s_[-1:]), slopes * known).take(0)
    linear, bias, noise, freedom = summed.difference, summed.bias, summed.noise, summed.freedom
    if linear * difference > 0:
        noise, bias = noise * difference / linear, bias * difference / linear
    elif difference != 0:
        freedom = np.zeros(())
    return Contrast(
        np.append(contrast.difference, difference if contrast.cases[-1].any() else np.nan),
        np.vstack([contrast.bias.reshape(-1, 2), bias]),
        np.vstack([contrast.noise.reshape(-1, len(noise)), noise]),
        np.append(contrast.freedom, freedom),
        np.append(contrast.cases, contrast.cases[-1].max()),
        np.append(contrast.permuted, contrast.permuted[-1].all()),
        np.vstack([contrast.influence.reshape(-1, len(summed.influence)), summed.influence]),
    )
