"""Aggregations: (..., methods, metrics) and (..., metrics) weights to one score, larger better.

Each sum over metrics is a matrix product, so many weight vectors cost one call. A row of NaN is a
method that is not there, and changes nobody's score.
"""

from collections.abc import Callable

import numpy as np

from holdsup import limits
from holdsup.arrays import TIE, Floats, ratio
from holdsup.rankings import dense_ranks, mid_ranks

COMET_METRICS = 12


def _weighted_sum(terms: Floats, weights: Floats) -> Floats:
    terms = np.nan_to_num(terms)
    if terms.ndim == 2:
        return weights @ terms.T
    return (terms @ weights[..., None])[..., 0]


def _gaps(z: Floats) -> tuple[Floats, Floats]:
    """Each cell's distance to the best and to the worst of its column."""
    return (
        np.fmax.reduce(z, axis=-2, keepdims=True) - z,
        z - np.fmin.reduce(z, axis=-2, keepdims=True),
    )


def saw(z: Floats, weights: Floats) -> Floats:
    """The weighted mean of the observed metrics."""
    return ratio(_weighted_sum(z, weights), _weighted_sum(~np.isnan(z) * 1.0, weights))


def topsis(z: Floats, weights: Floats) -> Floats:
    """D⁻ / (D⁺ + D⁻), from distances to the best and worst of each weighted column."""
    to_best, to_worst = (np.sqrt(_weighted_sum(gap**2, weights**2)) for gap in _gaps(z))
    return ratio(to_worst, to_best + to_worst, 0.5)


def vikor(z: Floats, weights: Floats) -> Floats:
    """-Q, which gives half to the summed regret and half to the largest."""
    to_best, to_worst = _gaps(z)
    span = to_best + to_worst
    regret = np.nan_to_num(ratio(to_best, np.where(span > TIE, span, 0), 0.0))
    largest = regret[..., 0] * weights[..., None, 0]
    for metric in range(1, z.shape[-1]):
        np.maximum(largest, regret[..., metric] * weights[..., None, metric], out=largest)
    absent = np.isnan(z).all(axis=-1)

    def spread(term: Floats) -> Floats:
        above, below = _gaps(np.where(absent, np.nan, term)[..., None])
        return ratio(below, np.where(above + below > TIE, above + below, 0), 0.0)[..., 0]

    return 0.0 - (spread(_weighted_sum(regret, weights)) + spread(largest)) / 2


def promethee_ii(z: Floats, weights: Floats) -> Floats:
    """Net flow. With the usual preference, wins less losses on a metric follow from its rank."""
    present = (~np.isnan(z)).sum(axis=-2, keepdims=True)
    ranks = mid_ranks(z.mT, scale=1.0).mT
    return _weighted_sum(ratio(present + 1 - 2 * ranks, present - 1, 0.0), weights)


def comet(z: Floats, weights: Floats) -> Floats:
    """Evenly spaced levels at the cube's corners, in order of weighted sum, interpolated."""
    metrics = z.shape[-1]
    limits.check_size("Metrics for comet", metrics, COMET_METRICS, "Choose another aggregation.")
    corners = (np.arange(2**metrics)[:, None] >> np.arange(metrics)) & 1
    levels = dense_ranks(-(weights @ corners.T), scale=1.0) - 1
    levels = ratio(levels, levels.max(axis=-1, keepdims=True), 0.5)
    filled = np.nan_to_num(z)

    def interpolate(first: int, size: int) -> Floats:
        # Depth first, so that memory grows with the metrics and not with the corners.
        if size == 1:
            return levels[..., None, first]
        half = size // 2
        low = interpolate(first, half)
        return low + filled[..., half.bit_length() - 1] * (interpolate(first + half, half) - low)

    return interpolate(0, 2**metrics)


AGGREGATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "saw": saw,
    "topsis": topsis,
    "vikor": vikor,
    "promethee_ii": promethee_ii,
    "comet": comet,
}


def aggregate(z: Floats, weights: Floats, method: str) -> Floats:
    """Each method's composite, NaN for a method with no value."""
    return np.where(np.isnan(z).all(axis=-1), np.nan, AGGREGATIONS[method](z, weights))
