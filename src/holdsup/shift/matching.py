"""The compiled search for the mix of two histograms that is nearest to each sample's."""

from functools import partial

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.compiling import compiled

_EDGE, _SETTLED, _MOST_STEPS = 1e-6, 1e-5, 60


@partial(compiled, fastmath=True)
def _derivatives(
    first: Floats, change: Floats, observed: Floats, weight: float, topsoe: bool
) -> tuple[float, float]:
    """The divergence's first two, by the weight, up to a common factor."""
    slope = curvature = 0.0
    if topsoe:
        for b in range(len(first)):
            mixture = first[b] + weight * change[b]
            slope += change[b] * np.log(mixture / (mixture + observed[b]))
            curvature += change[b] ** 2 * observed[b] / (mixture * (mixture + observed[b]))
        return slope, curvature
    for b in range(len(first)):
        inverse = 1 / (first[b] + weight * change[b])
        term = change[b] * np.sqrt(observed[b] * inverse)
        slope -= term
        curvature += term * change[b] * inverse
    return slope, curvature / 2


@compiled
def _best_weight(first: Floats, change: Floats, observed: Floats, topsoe: bool) -> float:
    """Both divergences are convex in the weight, so Newton's steps within a bracket find it."""
    low, high, weight = 0.0, 1.0, 0.5
    for _ in range(_MOST_STEPS):
        slope, curvature = _derivatives(first, change, observed, weight, topsoe)
        if slope == 0:
            break
        low, high = (low, weight) if slope > 0 else (weight, high)
        if high <= _EDGE or low >= 1 - _EDGE:
            return 1.0 if low > 0.5 else 0.0
        step = -slope / curvature
        # Near an end the slope is steep, and a short step no sign of being there.
        if abs(step) < _SETTLED * min(weight, 1 - weight):
            return weight + step
        weight = min(max(weight + step, _EDGE), 1 - _EDGE)
        if not low < weight < high:
            weight = (low + high) / 2
    return weight


@compiled
def best_weights(histograms: Floats, bins: Ints, samples: Ints, topsoe: bool) -> Floats:
    """For each sample of rows, whose `bins` are given: the weight of the second histogram."""
    differ = np.flatnonzero(histograms[1] != histograms[0])
    first, change = histograms[0][differ], (histograms[1] - histograms[0])[differ]
    place = np.full(histograms.shape[1], len(differ))
    place[differ] = np.arange(len(differ))
    place, observed, weights = place[bins], np.empty(len(differ) + 1), np.empty(len(samples))
    for sample in range(len(samples)):
        observed[:] = 0
        for row in samples[sample]:
            observed[place[row]] += 1 / samples.shape[1]
        weights[sample] = _best_weight(first, change, observed, topsoe)
    return weights
