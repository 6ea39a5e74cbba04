"""The optimal bucket order: a consensus that ties labels when preferences between them are weak."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats, Number, ratio
from holdsup.rankings.consensus import Consensus, check_wins, evidence_classes, pairwise_wins
from holdsup.rankings.convert import to_dense, to_mid
from holdsup.rankings.search import search_rankings

EXACT_LABELS = 12
# Of two rankings that are equally near, the one that claims less wins.
_FOR_A_TIE = 1e-7


@dataclass(frozen=True)
class BucketOrder(Consensus):
    """`scores` is the number of labels placed lower, a tied one counting half."""

    distance: Number
    """The absolute difference from the preference shares, summed over unordered pairs."""
    exact: bool
    """False if local search was needed, so that a nearer ranking may exist."""


def bucket_order(y: Any, *, sample_weight: ArrayLike | None = None) -> BucketOrder:
    """The ranking whose matrix of 1, ½ (tied) and 0 is nearest to the pairwise preference shares.

    Exact up to 12 labels, local search above.

    Args:
        y: (rows, labels) dense positions from 1, the best. Ties and NaN (unranked) are allowed.
        sample_weight: For each row, the number of copies that it counts as.

    Example:
        >>> from holdsup.rankings import bucket_order
        >>> bucket_order([[1, 2, 3], [2, 1, 3]], sample_weight=[6, 4]).ranking.tolist()
        [1.0, 1.0, 2.0]
    """
    return bucket_order_from_wins(pairwise_wins(y, sample_weight=sample_weight))


def bucket_order_from_wins(wins: ArrayLike) -> BucketOrder:
    """`bucket_order` from a matrix of pairwise wins. A pair that never met has the share ½."""
    wins = check_wins(wins)
    size = len(wins)
    shares = ratio(wins, wins + wins.T, 0.5)
    order = np.argsort(evidence_classes(shares - shares.T), kind="stable")
    ordered = shares[np.ix_(order, order)].round(12)
    before, tied = ordered - 1, _FOR_A_TIE - np.abs(ordered - 0.5)
    exact = size <= EXACT_LABELS
    ranking = np.empty(size)
    ranking[order] = _best(before, tied) if exact else search_rankings(before[None], tied[None])[0]
    relation = (np.sign(ranking - ranking[:, None]) + 1) / 2
    distance = float(np.abs(relation - shares).sum() / 2)
    return BucketOrder(ranking, size - to_mid(ranking), distance, exact)


def _best(before: Floats, tied: Floats) -> Floats:
    """The ranking of greatest gain, by trying every last bucket of every subset of the labels."""
    size = len(before)
    subsets = np.arange(2**size)
    members = (subsets[:, None] >> np.arange(size)) & 1
    within = ((members @ np.triu(tied, 1)) * members).sum(axis=1)
    over = members @ before
    best, last = np.zeros(2**size), np.zeros(2**size, dtype=int)
    for subset in subsets[1:]:
        buckets = np.flatnonzero((subsets[1 : subset + 1] & ~subset) == 0) + 1
        rest = subset ^ buckets
        gains = best[rest] + within[buckets] + (over[rest] * members[buckets]).sum(axis=1)
        choice = np.argmax(gains >= gains.max() - 1e-10)
        best[subset], last[subset] = gains[choice], buckets[choice]
    positions, left = np.zeros(size), subsets[-1]
    while left:
        positions -= members[left]
        left ^= last[left]
    return to_dense(positions)
