"""The size of a lead over datasets, with the interval that goes with each test."""

from collections.abc import Callable
from functools import cache

import numpy as np

from holdsup.arrays import Floats
from holdsup.inference.paired import EXACT_UP_TO, null_distribution

MOST_DIFFERENCES = 500
"""Of more, evenly spaced ones stand for all."""
_AT_ONCE = 4_000_000


@cache
def _walsh_tail(size: int, alpha: float) -> float:
    """The share of Walsh averages beyond each end of the interval; below 0 if it has none."""
    from scipy.special import ndtri

    total = size * (size + 1) // 2
    if size <= EXACT_UP_TO:
        beyond = (null_distribution(bytes(range(1, size + 1))) <= alpha / 2).sum() - 1
    else:
        beyond = np.floor(total / 2 + ndtri(alpha / 2) * np.sqrt(total * (2 * size + 1) / 12))
    return float(beyond / max(total - 1, 1))


@cache
def _sign_tail(size: int, alpha: float) -> float:
    from scipy.special import bdtr

    return float(((bdtr(np.arange(size), size, 0.5) <= alpha / 2).sum() - 1) / max(size - 1, 1))


def _walsh_averages(ordered: Floats) -> Floats:
    if (size := ordered.shape[1]) > MOST_DIFFERENCES:
        ordered = ordered[
            :, ((np.arange(MOST_DIFFERENCES) + 0.5) * size / MOST_DIFFERENCES).astype(int)
        ]
    first, second = np.triu_indices(ordered.shape[1])
    return np.sort(ordered[:, first] + ordered[:, second]) / 2


def _centres(
    differences: Floats,
    alpha: float,
    spread: Callable[[Floats], Floats],
    tail: Callable[[int, float], float],
) -> Floats:
    finite = np.isfinite(differences)
    # A failure is a loss of unknown size, larger than any other.
    beyond = 8 * np.abs(differences[finite]).max(initial=1)
    ordered, sizes = (
        np.sort(differences.clip(-beyond, beyond)),
        (~np.isnan(differences)).sum(axis=1),
    )
    found = np.full((3, len(differences)), np.nan)
    for size in np.unique(sizes[sizes > 0]).tolist():
        rows, share = np.flatnonzero(sizes == size), tail(size, alpha)
        for part in np.array_split(
            rows, 1 + len(rows) * min(size, MOST_DIFFERENCES) ** 2 // _AT_ONCE
        ):
            values = spread(ordered[part, :size])
            last = values.shape[1] - 1
            found[0, part] = (values[:, last // 2] + values[:, -(last // 2) - 1]) / 2
            if share >= 0:
                found[1:, part] = values[:, [round(share * last), last - round(share * last)]].T
    return np.where(np.abs(found) > beyond / 8, np.nan, found)


def hodges_lehmann(differences: Floats, alpha: float) -> Floats:
    """For pair × dataset differences: the median of the means of any two, and its interval."""
    return _centres(differences, alpha, _walsh_averages, _walsh_tail)


def median_difference(differences: Floats, alpha: float) -> Floats:
    """The same for the median, whose interval is that of the sign test."""
    return _centres(differences, alpha, np.asarray, _sign_tail)
