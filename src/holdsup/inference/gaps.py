"""The largest difference and ratio between groups, with intervals that know it is a maximum.

Among equal groups the largest difference is never 0. So its lower end comes from Tukey's intervals
for all pairs at once. The upper end needs only the pair that truly differs most, whichever it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np

from holdsup.arrays import Floats, Number, ratio

_CANDIDATES = 60


@dataclass(frozen=True)
class Gap:
    """`difference` is the `highest` group's value less the `lowest`, and `ratio` the lowest over
    the highest, if no value is negative. The groups `below` and `above` are shown to be so of the
    mean over all."""

    method: str
    metric: str
    highest: str
    lowest: str
    difference: Number
    low: Number
    high: Number
    ratio: Number
    ratio_low: Number
    ratio_high: Number
    below: tuple[str, ...] = ()
    above: tuple[str, ...] = ()


@cache
def level_for_all_pairs(groups: int, alpha: float) -> float:
    """The alpha of one pair's interval, if those of all pairs are to hold together."""
    from scipy.special import ndtr

    z, ranges = np.linspace(-7, 7, 141)[:, None], np.linspace(0, 11, 1101)
    within = groups * np.exp(-(z**2) / 2) * (ndtr(z) - ndtr(z - ranges)) ** (groups - 1)
    covered = np.trapezoid(within, z, axis=0) / np.sqrt(2 * np.pi)
    return float(2 * ndtr(-np.interp(1 - alpha, covered, ranges) / np.sqrt(2)))


def _least_ratio(top: Floats, top_low: Floats, bottom: Floats, bottom_high: Floats) -> Floats:
    """The lower end of a ratio's interval, from those of its parts (Donner and Zou, 2012)."""
    ours, theirs = top_low * (2 * top - top_low), bottom_high * (2 * bottom - bottom_high)
    product = top * bottom
    return ratio(ours, product + np.sqrt(np.maximum(product**2 - ours * theirs, 0)), 0.0)


def _least(values: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Group × group: the lower ends of the first less the second, and of the first over it."""
    first, low, high = values[:, None], ends[0][:, None], ends[1]
    with np.errstate(invalid="ignore"):
        ratios = _least_ratio(first, np.maximum(low, 0), values, high)
    return first - values - np.hypot(first - low, high - values), np.nan_to_num(ratios)


def gap_between(
    names: tuple[str, str],
    groups: Sequence[str],
    values: Floats,
    own: Floats,
    joint: Floats,
    mean: float,
) -> Gap | None:
    """For a method and a metric. `own` and `joint` are (low, high) × group: at alpha, and at the
    `level_for_all_pairs`. An end that is not known is NaN."""
    if (seen := ~np.isnan(values)).sum() < 2:
        return None
    groups, values = list(compress(groups, seen)), values[seen]
    own, joint = (np.where(np.isnan(x), [[-np.inf], [np.inf]], x)[:, seen] for x in (own, joint))
    largest, least = values.max(), values.min()
    keys = -values, values, own[0], -own[1], -joint[0], joint[1]
    kept = np.unique([np.argsort(key)[:_CANDIDATES] for key in keys])
    other = ~np.eye(len(kept), dtype=bool)
    surely, sure_ratio = (x[other].max() for x in _least(values[kept], joint[:, kept]))
    perhaps, least_ratio = (x[other].min() for x in _least(values[kept], own[:, kept]))
    share = share_low = share_high = np.nan
    if least >= 0 and largest > 0:
        share, share_low, share_high = least / largest, least_ratio, 1 / max(sure_ratio, 1)
    return Gap(
        *names,
        groups[values.argmax()],
        groups[values.argmin()],
        float(largest - least),
        float(max(surely, 0)),
        float(-perhaps if np.isfinite(perhaps) else np.nan),
        float(share),
        float(share_low),
        float(share_high),
        tuple(compress(groups, (surely > 0) & (joint[1] < mean))),
        tuple(compress(groups, (surely > 0) & (joint[0] > mean))),
    )
