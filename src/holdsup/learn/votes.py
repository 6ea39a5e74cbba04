"""Rankings as votes on pairs of labels, and the leaves of trees as weights over those votes."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from holdsup import limits
from holdsup.arrays import Floats, Ints, ratio

PAIR_VOTES = 25_000_000
_MOST_PAIR_TARGETS = 120


def pair_votes(rankings: Floats, with_ties: bool = False) -> Floats:
    """(rows, kinds, pairs): the sign (+1 if the first label leads), 1 if ranked, 1 if tied."""
    rows, labels = rankings.shape
    limits.check_size(
        "Rankings × pairs of labels",
        rows * labels * (labels - 1) // 2,
        PAIR_VOTES,
        "Use fewer labels (methods) or fewer rows (datasets).",
    )
    first, second = np.triu_indices(labels, 1)
    positions = rankings.astype(np.float32)
    gaps = positions[:, second] - positions[:, first]
    kinds = [np.sign(np.nan_to_num(gaps)), ~np.isnan(gaps)]
    return np.stack([*kinds, gaps == 0] if with_ties else kinds, axis=1, dtype=float)


def as_matrices(pairs: Floats, mirror: int) -> Floats:
    """(..., pairs) as (..., labels, labels), with `mirror` times each value below the diagonal."""
    labels = int(np.sqrt(2 * pairs.shape[-1])) + 1
    first, second = np.triu_indices(labels, 1)
    matrices = np.zeros((*pairs.shape[:-1], labels, labels))
    matrices[..., first, second], matrices[..., second, first] = pairs, mirror * pairs
    return matrices


def split_targets(signs: Floats) -> Floats:
    """What a regression tree should fit, so that its splits lower the Kendall distance.

    Past 16 labels there are too many pairs, and each label's net wins stand in for them.
    """
    pairs = signs.shape[1]
    if pairs <= _MOST_PAIR_TARGETS:
        return signs[:, 0] if pairs == 1 else signs
    return np.concatenate([as_matrices(signs[rows], -1).sum(axis=2) for rows in blocks(signs)])


def blocks(per_pair: Floats, rows: int | None = None) -> list[slice]:
    """Runs of rows few enough to hold a matrix of labels, or weights over all rows, for each."""
    step = int(np.clip(1_000_000 // per_pair.shape[-1], 1, 1_000))
    total = len(per_pair) if rows is None else rows
    return [slice(start, start + step) for start in range(0, total, step)]


def incidence(columns: Ints, width: int, weights: ArrayLike = 1.0) -> sparse.csr_array:
    """A sparse matrix in which each row has `weights` in the columns listed for it."""
    data = np.broadcast_to(weights, columns.shape).astype(float).ravel()
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    return sparse.csr_array((data, columns.ravel(), starts), shape=(len(columns), width))


def shares_of_groups(membership: sparse.csr_array) -> sparse.csr_array:
    """From weights of (rows, groups) to (groups, rows), in which each group sums to 1."""
    members = sparse.csr_array(membership.T)
    members.eliminate_zeros()
    members.data *= np.repeat(ratio(1, members.sum(axis=1), 0), np.diff(members.indptr))
    return members
