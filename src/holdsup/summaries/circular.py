"""Arithmetic on a circle of a given period."""

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import TIE, Floats, observed_mean

# With a resultant this short, the direction of the mean is rounding error.
_NO_DIRECTION = 1e-9


def wrap(angles: ArrayLike, period: float) -> Floats:
    """Angles in [0, period). One that is a rounding error short of a full turn is 0."""
    wrapped = np.mod(angles, period)
    return np.where(wrapped >= period * (1 - TIE), 0.0, wrapped)


def difference(angles: ArrayLike, reference: ArrayLike, period: float) -> Floats:
    """angles − reference the short way round, in [−period/2, period/2)."""
    apart = np.subtract(angles, reference)
    return apart - period * np.floor(apart / period + 0.5)


def in_range(angles: ArrayLike, period: float, *, signed: bool) -> Floats:
    """Directions in [0, period), or `signed` turns in [−period/2, period/2)."""
    return difference(angles, 0.0, period) if signed else wrap(angles, period)


def mean_and_sd(angles: Floats, period: float, *, skipna: bool = False) -> tuple[Floats, Floats]:
    """The direction of the resultant and sqrt(−2 ln R) · period / 2π, along the last axis.

    Angles that cancel out have no mean (NaN) and an infinite sd.
    """
    average = observed_mean if skipna else np.mean
    per_radian = period / (2 * np.pi)
    # Measured from one of the angles, equal angles have exactly their value as mean.
    origin = np.fmax.reduce(angles, axis=-1, keepdims=True)
    radians = (angles - origin) / per_radian
    sine, cosine = average(np.sin(radians), axis=-1), average(np.cos(radians), axis=-1)
    length = np.hypot(sine, cosine)
    centre = wrap(origin[..., 0] + np.arctan2(sine, cosine) * per_radian, period)
    spread = np.sqrt(2 * np.log(1 / np.clip(length, _NO_DIRECTION, 1))) * per_radian
    cancelled = length < _NO_DIRECTION
    return np.where(cancelled, np.nan, centre), np.where(cancelled, np.inf, spread)


def unroll(ordered: Floats, period: float) -> Floats:
    """Bounds or quantiles (last axis) laid on a line: 350, 0, 10 becomes 350, 360, 370."""
    earlier, later = ordered[..., :-1], ordered[..., 1:]
    forward = np.mod(later - earlier, period)
    # Going forward would pass a full turn only if some quantiles cross.
    crossing = forward.sum(axis=-1, keepdims=True) >= period
    steps = np.where(crossing, difference(later, earlier, period), forward)
    return np.concatenate([ordered[..., :1], steps], axis=-1).cumsum(axis=-1)
