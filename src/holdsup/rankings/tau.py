"""Kendall's tau-b between many rankings, as products of their vectors of pairwise signs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from holdsup.arrays import Floats
from holdsup.errors import InputError

# Signs held at once. It also keeps each block's float32 sums exact (below 2**24).
_BLOCK = 4_000_000


def pair_signs(ranks: Floats) -> Iterator[NDArray[np.float32]]:
    """For blocks of label pairs: +1, -1 or 0 (tied) in each ranking, NaN if either is unranked."""
    first, second = np.triu_indices(ranks.shape[-1], 1)
    step = max(1, _BLOCK * ranks.shape[-1] // max(ranks.size, 1))
    # Half the memory traffic, where that loses no digit.
    with np.errstate(over="ignore"):
        short = ranks.astype(np.float32)
    exact: np.ndarray = short if np.array_equal(short, ranks, equal_nan=True) else ranks
    for start in range(0, len(first), step):
        a, b = (exact.take(side[start : start + step], axis=-1) for side in (first, second))
        b -= a
        yield np.sign(b, out=a).astype(np.float32, copy=False)


def taus_across(some: Floats, others: Floats) -> Floats:
    """Tau-b of each of `some` rankings with each of the `others`."""
    ragged, same = bool(np.isnan(some).any() or np.isnan(others).any()), some is others
    agreement = np.zeros((*some.shape[:-1], others.shape[-2]))
    untied = theirs = np.zeros((1, 1))
    sides = np.s_[..., : some.shape[-2], :], np.s_[..., 0 if same else some.shape[-2] :, :]
    for signs in pair_signs(some if same else np.concatenate([some, others], axis=-2)):
        if ragged:
            known = ~np.isnan(signs)
            signs[~known] = 0
            sizes, seen = np.abs(signs), known.astype(np.float32)
            untied = untied + sizes[sides[0]] @ seen[sides[1]].mT
            theirs = untied.mT if same else theirs + seen[sides[0]] @ sizes[sides[1]].mT
        else:
            sizes = np.abs(signs).sum(axis=-1, keepdims=True, dtype=float)
            untied, theirs = untied + sizes[sides[0]], theirs + sizes[sides[1]].mT
        agreement += signs[sides[0]] @ signs[sides[1]].mT
    with np.errstate(invalid="ignore"):
        agreement /= np.sqrt(untied * theirs)
    return agreement


def tau_matrix(ranks: ArrayLike) -> Floats:
    """Tau-b between all rows, each pair on the labels both rank, as (..., rankings, rankings).

    Tau-b is (C - D)/√(U₁U₂), for C concordant and D discordant pairs of labels, and U pairs that
    a row does not tie. An entry is NaN where one of the two orders is constant.

    Args:
        ranks: (..., rankings, labels) ranks of any kind, with NaN for an unranked label.

    Example:
        >>> from holdsup.rankings import tau_matrix
        >>> tau_matrix([[1, 2, 3], [1, 1, 2], [3, 2, 1]]).round(2).tolist()
        [[1.0, 0.82, -1.0], [0.82, 1.0, -0.82], [-1.0, -0.82, 1.0]]
    """
    ranks = np.asarray(ranks, dtype=float)
    if ranks.ndim < 2:
        raise InputError(f"ranks must have a row for each ranking; got shape {ranks.shape}.")
    return taus_across(ranks, ranks)


def tau_between(a: ArrayLike, b: ArrayLike) -> Floats:
    """Tau-b between corresponding rankings of two arrays that broadcast together.

    The formula, and the NaN for a constant order, are those of `tau_matrix`.

    Args:
        a, b: (..., labels) ranks of any kind. A label that is NaN in either is left out.

    Example:
        >>> from holdsup.rankings import tau_between
        >>> tau_between([1, 2, 3], [[1, 3, 2], [3, 2, 1], [1, 1, 1]]).round(2).tolist()
        [0.33, -1.0, nan]
    """
    both = np.broadcast_arrays(np.asarray(a, dtype=float), np.asarray(b, dtype=float))
    return tau_matrix(np.stack(both, axis=-2))[..., 0, 1]
