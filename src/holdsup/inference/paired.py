"""Two-sided tests on paired differences, along the last axis. NaN is a dataset not shared."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats, Ints, ratio
from holdsup.rankings import mid_ranks

EXACT_UP_TO = 50
ALWAYS_EXACT_UP_TO = 13


def sign_test(wins: ArrayLike, losses: ArrayLike) -> Floats:
    """The exact binomial p. With no wins and no losses it is 1.

    Args:
        wins, losses: Counts of datasets, with ties left out.

    Example:
        >>> from holdsup.inference import sign_test
        >>> round(float(sign_test(6, 0)), 5)
        0.03125
    """
    from scipy.special import betainc

    fewer, more = np.minimum(wins, losses), np.maximum(wins, losses)
    return np.where(
        fewer == more, 1.0, np.minimum(2 * betainc(np.maximum(more, 1), fewer + 1, 0.5), 1)
    )


@lru_cache(maxsize=8192)
def null_distribution(doubled_ranks: bytes) -> Floats:
    """P(the sum of those that get a plus ≤ i), when each sign is a fair coin."""
    chance = np.zeros(sum(doubled_ranks) + 1)
    chance[0] = 1
    for rank in doubled_ranks:
        chance[rank:] = chance[rank:] + chance[:-rank]
    return np.cumsum(chance) / 2.0 ** len(doubled_ranks)


def _chances(doubled_ranks: np.ndarray, sums: Ints) -> Floats:
    """For each row of sorted ranks, padded with 0, the chance of at most its sum."""
    if not doubled_ranks.size:
        return np.ones(len(sums))
    rows = np.ascontiguousarray(doubled_ranks).view(f"V{doubled_ranks.shape[1]}")[:, 0]
    patterns, which = np.unique(rows, return_inverse=True)
    tables = [null_distribution(bytes(pattern).lstrip(b"\0")) for pattern in patterns]
    starts = np.cumsum([0, *map(len, tables)])
    return np.concatenate(tables)[starts[which] + sums]


def wilcoxon(differences: ArrayLike, *, scale: ArrayLike = 0.0) -> tuple[Floats, Floats]:
    """The signed-rank p and the rank-biserial correlation. Zero differences are dropped.

    Exact for up to 50 differences, and normal above. With ties or zeros among more than 13, SciPy
    takes the normal p; the larger of the two is used there, so that a claim holds under both.

    Args:
        differences: Along the last axis. NaN is a dataset that the pair does not share.
        scale: The size of the values that were subtracted, so that rounding cannot part a tie.

    Example:
        >>> from holdsup.inference import wilcoxon
        >>> p, effect = wilcoxon([1, 2, 3, 4, 5, 6])
        >>> float(p), float(effect)
        (0.03125, 1.0)
    """
    from scipy.special import ndtr

    differences = np.asarray(differences, dtype=float)
    ranks = mid_ranks(np.where(differences == 0, np.nan, -np.abs(differences)), scale=scale)
    ranks = np.nan_to_num(ranks)
    total, lead = ranks.sum(axis=-1), (ranks * np.sign(np.nan_to_num(differences))).sum(axis=-1)
    p = np.array(2 * ndtr(-ratio(np.abs(lead), np.sqrt((ranks**2).sum(axis=-1)), 0.0)))
    sizes, shared = (ranks > 0).sum(axis=-1), (~np.isnan(differences)).sum(axis=-1)
    few = sizes <= EXACT_UP_TO
    doubled = np.sort(2 * ranks[few])[..., -EXACT_UP_TO:].astype(np.uint8)
    exact = 2 * _chances(doubled, np.rint(total - np.abs(lead))[few].astype(int))
    distinct = (np.diff(doubled, prepend=np.uint8(0)) != 0).sum(axis=-1)
    usually_normal = (shared[few] > ALWAYS_EXACT_UP_TO) & (distinct < shared[few])
    p[few] = np.where(usually_normal, np.maximum(exact, p[few]), exact)
    return np.minimum(p, 1), ratio(lead, total, 0.0)


def _range_tail(q: Floats, methods: int) -> Floats:
    """P(the range of `methods` standard normals exceeds q), by the trapezoid rule.

    Every ranking stores a critical difference, and importing SciPy's would take a third as long
    as a small run does.
    """
    from scipy.special import ndtr

    tail, step = np.zeros(q.shape), 0.05
    for lowest in np.arange(-12, 8, step):
        above = ndtr(-lowest)
        inside = above - ndtr(-lowest - q)
        tail += np.exp(-(lowest**2) / 2) * (above ** (methods - 1) - inside ** (methods - 1))
    return np.clip(tail * methods * step / np.sqrt(2 * np.pi), 0, 1)


def _rank_error(methods: int, datasets: int) -> float:
    return float(np.sqrt(methods * (methods + 1) / (12 * datasets)))


def nemenyi(gaps: ArrayLike, methods: int, datasets: int) -> Floats:
    """Nemenyi's p for gaps between mean ranks. It already allows for all pairs.

    Args:
        gaps: Differences of mean ranks.
        methods, datasets: How many were ranked, and on how many.

    Example:
        >>> from holdsup.inference import nemenyi
        >>> nemenyi([0.5, 1.5], methods=4, datasets=14).round(3).tolist()
        [0.735, 0.011]
    """
    gaps = np.abs(np.asarray(gaps, dtype=float))
    return np.where(gaps == 0, 1.0, _range_tail(gaps / _rank_error(methods, datasets), methods))


def critical_difference(methods: int, datasets: int, alpha: float = 0.05) -> float:
    """The gap between mean ranks at which Nemenyi's p is `alpha`.

    Args:
        methods, datasets: How many were ranked, and on how many.
        alpha: The chance of any false claim.

    Example:
        >>> from holdsup.inference import critical_difference
        >>> round(critical_difference(methods=4, datasets=14), 2)
        1.25
    """
    q = np.linspace(0, 14, 2801)
    log_tail = np.log(np.maximum(_range_tail(q, methods), 1e-300))
    return float(np.interp(-np.log(alpha), -log_tail, q)) * _rank_error(methods, datasets)
