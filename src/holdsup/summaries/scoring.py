"""Scores of predictions in NumPy arrays, one for each cell. Lower is better.

Draws and quantiles run along the last axis. With a `period`, errors go the short way round the
circle. A NaN in a cell's prediction makes its score NaN.
"""

import numpy as np

from holdsup.arrays import Bools, Floats, ratio
from holdsup.summaries import circular


def error(prediction: Floats, truth: Floats, period: float | None = None) -> Floats:
    """prediction − truth."""
    return prediction - truth if period is None else circular.difference(prediction, truth, period)


def width(lower: Floats, upper: Floats, period: float | None = None) -> Floats:
    return upper - lower if period is None else np.mod(upper - lower, period)


def covered(lower: Floats, upper: Floats, truth: Floats, period: float | None = None) -> Bools:
    """Whether the interval holds the truth, its ends included. A missing interval does not."""
    if period is None:
        return (lower <= truth) & (truth <= upper)
    return np.mod(truth - lower, period) <= width(lower, upper, period)


def interval_score(
    lower: Floats, upper: Floats, truth: Floats, alpha: float, period: float | None = None
) -> Floats:
    """width + 2 / alpha · (distance from the truth to the interval)."""
    if period is None:
        missed_by = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
    else:
        nearest = np.minimum(*(np.abs(error(end, truth, period)) for end in (lower, upper)))
        missed_by = np.where(covered(lower, upper, truth, period), 0, nearest)
    return width(lower, upper, period) + 2 / alpha * missed_by


def pinball_loss(
    quantiles: Floats, truth: Floats, levels: Floats, period: float | None = None
) -> Floats:
    """The mean over levels of (1{truth < quantile} − level) · (quantile − truth)."""
    errors = error(quantiles, np.expand_dims(truth, -1), period)
    return (((errors > 0) - levels) * errors).mean(axis=-1)


def weighted_interval_score(
    quantiles: Floats, truth: Floats, levels: Floats, period: float | None = None
) -> Floats:
    """Twice the mean pinball loss."""
    return 2 * pinball_loss(quantiles, truth, levels, period)


def crps_of_draws(
    draws: Floats, truth: Floats, period: float | None = None, *, fair: bool = False
) -> Floats:
    """E|X − y| − E|X − X′| / 2, in n log n.

    `fair` leaves out the pairs of a draw with itself, which otherwise cost a small sample more
    than a large one from the same distribution.
    """
    n = draws.shape[-1]
    errors = np.sort(error(draws, np.expand_dims(truth, -1), period))
    if period is None:
        apart = errors @ (2.0 * np.arange(n) - n + 1)
    else:
        rows = [_sum_of_arcs(row, period) for row in errors.reshape(-1, n)]
        apart = np.reshape(rows, errors.shape[:-1])
    return np.abs(errors).mean(axis=-1) - ratio(apart, n * (n - fair), otherwise=0)


def crps_of_normal(mean: Floats, sd: Floats, truth: Floats, period: float | None = None) -> Floats:
    """E|X − y| − E|X − X′| / 2 for a normal X, wrapped if there is a period."""
    to_truth = _mean_distance(error(mean, truth, period), sd, period)
    return to_truth - _mean_distance(np.zeros_like(sd), np.sqrt(2) * sd, period) / 2


def _sum_of_arcs(angles: Floats, period: float) -> float:
    """The arc distances of all pairs of sorted angles, summed."""
    n, totals = len(angles), np.concatenate([[0], angles.cumsum()])
    on_line = angles @ (2.0 * np.arange(n) - n + 1)
    # A pair more than half a turn apart is closer the other way: d becomes period − d.
    far = np.searchsorted(angles, angles - period / 2)
    return float(on_line + (far * period - 2 * (far * angles - totals[far])).sum())


def _mean_distance(mean: Floats, sd: Floats, period: float | None) -> Floats:
    """E|X|, or the mean arc from X to 0."""
    if period is None:
        return _mean_excess(mean, sd) + _mean_excess(-mean, sd)
    # The arc is a triangle wave, which turns at each half period. With an sd of a whole period the
    # angle is uniform to nine digits.
    sd = np.minimum(sd, period)
    total = _mean_distance(mean, sd, None)
    for turn in range(1, 17):
        beyond = _mean_excess(mean - turn * period / 2, sd)
        total = total + 2 * (-1) ** turn * (beyond + _mean_excess(-mean - turn * period / 2, sd))
    return total


def _mean_excess(mean: Floats, sd: Floats) -> Floats:
    """E max(X, 0) for a normal X."""
    from scipy.special import ndtr

    z = ratio(mean, sd)
    smooth = mean * ndtr(z) + sd * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    return np.where(sd == 0, np.maximum(mean, 0), smooth)
