"""The probability of lying above or below a value, from quantiles or from moments.

Both inequalities are strict, as they are for draws.
"""

import numpy as np

from holdsup.arrays import Floats
from holdsup.summaries.names import Summary
from holdsup.summaries.transforms import Transform


def of_quantiles(values: Floats, levels: Floats, summary: Summary) -> Floats:
    """The inverse of `grid.interpolate`. NaN where the quantiles do not place the value."""
    value = summary.threshold
    if summary.family == "p_above":
        values, levels, value = -values[..., ::-1], 1 - levels[::-1], -value
    below = values < value
    n_below = below.sum(axis=-1)
    lower, upper = np.maximum(n_below - 1, 0), np.minimum(n_below, len(levels) - 1)
    low, high = (np.take_along_axis(values, at[..., None], -1)[..., 0] for at in (lower, upper))
    with np.errstate(all="ignore"):
        between = levels[lower] + (levels[upper] - levels[lower]) * (value - low) / (high - low)
    # If the lowest quantiles tie at the value, that tie may run on below the grid.
    at_the_end = (values[..., 0] == value) & (values[..., 1:] > value).all(axis=-1)
    inside = (n_below > 0) & (n_below < len(levels))
    crossed = (below[..., 1:] > below[..., :-1]).any(axis=-1)
    known = inside & ~crossed & ~np.isnan(values).any(axis=-1)
    return np.select([known, at_the_end], [between, levels[0]], np.nan)


def of_moments(mean: Floats, sd: Floats, transform: Transform, summary: Summary) -> Floats:
    """The normal tail beyond the value, which is first taken to the model's units."""
    from scipy.special import ndtr

    value, side = np.float64(summary.threshold), 1 if summary.family == "p_above" else -1
    toward = -side if transform.decreasing else side
    with np.errstate(all="ignore"):
        cut = transform.forward(value)
        # All lies on one side of a value that the transform cannot reach, such as exp(z) = −1.
        reached = transform.scale is not None or np.isclose(transform.inverse(cut), value)
        # Box-Cox piles a tail up at 0, where it is not below 0.
        piled = transform.inverse(cut + toward * (1 + abs(cut))) == value
        certain = side * (transform.inverse(mean) - value) > 0
        tail = np.where(reached & ~piled & (sd > 0), ndtr(toward * (mean - cut) / sd), certain)
    return np.where(np.isnan(mean) | np.isnan(sd), np.nan, tail)
