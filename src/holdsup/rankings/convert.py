"""From scores to dense, competition and mid-ranks, and between those three.

All work along the last axis. The largest score gets rank 1 and NaN stays unranked. Scores tie
when they differ by at most 1e-12 of their own size, or of `scale` if that is larger: pass the size
of the numbers they were computed from when they are sums or differences that may cancel.
"""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import TIE, Bools, Floats, Ints
from holdsup.errors import InputError


def _sorted_runs(scores: Floats, scale: ArrayLike) -> tuple[Ints, Bools]:
    """The order from best to worst, and where in it each run of tied scores starts."""
    order = np.argsort(-scores, axis=-1)
    ordered = np.take_along_axis(scores, order, -1)
    size = np.maximum(
        np.abs(ordered), np.take_along_axis(np.broadcast_to(scale, scores.shape), order, -1)
    )
    better, worse = ordered[..., :-1], ordered[..., 1:]
    with np.errstate(invalid="ignore", over="ignore"):
        gap = better - worse
    close = np.isfinite(gap) & (gap <= TIE * np.maximum(size[..., :-1], size[..., 1:]))
    starts = np.ones(scores.shape, dtype=bool)
    starts[..., 1:] = ~(close | (better == worse))
    return order, starts


def _first_of_run(starts: Bools) -> Ints:
    return np.maximum.accumulate(starts * np.arange(starts.shape[-1]), axis=-1)


def _unsort(ranks: ArrayLike, order: Ints, scores: Floats) -> Floats:
    out = np.empty(scores.shape)
    np.put_along_axis(out, order, ranks, -1)
    out[np.isnan(scores)] = np.nan
    return out


def dense_ranks(scores: ArrayLike, *, scale: ArrayLike = 0.0) -> Floats:
    """Positions without gaps: 1, 1, 2.

    Args:
        scores: (..., labels). The largest gets rank 1, and NaN stays NaN.
        scale: Scores tie if they differ by at most 1e-12 of their own size, or of this if it is
            larger. For sums or differences that may cancel, pass the size of their terms.

    Example:
        >>> from holdsup.rankings import dense_ranks
        >>> dense_ranks([0.9, 0.7, 0.9, float("nan")]).tolist()
        [1.0, 2.0, 1.0, nan]
    """
    scores = np.asarray(scores, dtype=float)
    order, starts = _sorted_runs(scores, scale)
    return _unsort(np.cumsum(starts, axis=-1), order, scores)


def competition_ranks(scores: ArrayLike, *, scale: ArrayLike = 0.0) -> Floats:
    """1 + the number of better scores: 1, 1, 3.

    Args:
        scores: (..., labels). The largest gets rank 1, and NaN stays NaN.
        scale: Scores tie if they differ by at most 1e-12 of their own size, or of this if it is
            larger. For sums or differences that may cancel, pass the size of their terms.

    Example:
        >>> from holdsup.rankings import competition_ranks
        >>> competition_ranks([0.9, 0.7, 0.9]).tolist()
        [1.0, 3.0, 1.0]
    """
    scores = np.asarray(scores, dtype=float)
    order, starts = _sorted_runs(scores, scale)
    return _unsort(_first_of_run(starts) + 1, order, scores)


def mid_ranks(scores: ArrayLike, *, scale: ArrayLike = 0.0) -> Floats:
    """Tied scores share the mean of their places: 1.5, 1.5, 3.

    Args:
        scores: (..., labels). The largest gets rank 1, and NaN stays NaN.
        scale: Scores tie if they differ by at most 1e-12 of their own size, or of this if it is
            larger. For sums or differences that may cancel, pass the size of their terms.

    Example:
        >>> from holdsup.rankings import mid_ranks
        >>> mid_ranks([0.9, 0.7, 0.9]).tolist()
        [1.5, 3.0, 1.5]
    """
    scores = np.asarray(scores, dtype=float)
    order, starts = _sorted_runs(scores, scale)
    ends = np.roll(starts, -1, axis=-1)
    last = scores.shape[-1] - 1 - _first_of_run(ends[..., ::-1])[..., ::-1]
    return _unsort((_first_of_run(starts) + last) / 2 + 1, order, scores)


def snap_ties(scores: Floats) -> Floats:
    """Scores in which those that tie are exactly equal, so that scaling cannot part them."""
    order, starts = _sorted_runs(scores, 0.0)
    leaders = np.take_along_axis(order, _first_of_run(starts), -1)
    return _unsort(np.take_along_axis(scores, leaders, -1), order, scores)


def to_dense(ranks: ArrayLike) -> Floats:
    """Ranks of any kind, or scores for which lower is better, as dense positions.

    Args:
        ranks: (..., labels), the smallest best. NaN stays NaN.

    Example:
        >>> from holdsup.rankings import to_dense
        >>> to_dense([1.5, 3, 1.5]).tolist()
        [1.0, 2.0, 1.0]
    """
    return dense_ranks(-np.asarray(ranks, dtype=float))


def to_competition(ranks: ArrayLike) -> Floats:
    """Ranks of any kind as competition ranks.

    Args:
        ranks: (..., labels), the smallest best. NaN stays NaN.

    Example:
        >>> from holdsup.rankings import to_competition
        >>> to_competition([1, 2, 1]).tolist()
        [1.0, 3.0, 1.0]
    """
    return competition_ranks(-np.asarray(ranks, dtype=float))


def to_mid(ranks: ArrayLike) -> Floats:
    """Ranks of any kind as mid-ranks.

    Args:
        ranks: (..., labels), the smallest best. NaN stays NaN.

    Example:
        >>> from holdsup.rankings import to_mid
        >>> to_mid([1, 2, 1]).tolist()
        [1.5, 3.0, 1.5]
    """
    return mid_ranks(-np.asarray(ranks, dtype=float))


def ranking_from_order(orders: Iterable[Iterable[object]], labels: Sequence[Hashable]) -> Floats:
    """Dense positions from lists of labels, best first.

    Args:
        orders: A list for each row. A nested list, tuple or set is a tie, and a label that is left
            out is unranked (NaN).
        labels: All the labels, in the order of the result's columns.

    Example:
        >>> from holdsup.rankings import ranking_from_order
        >>> ranking_from_order([["c", ("a", "b")], ["b", "a"]], ["a", "b", "c"]).tolist()
        [[2.0, 2.0, 1.0], [2.0, 1.0, nan]]
    """
    column = {label: index for index, label in enumerate(labels)}
    rows: list[Floats] = []
    for order in orders:
        row = np.full(len(labels), np.nan)
        buckets = [item if isinstance(item, list | tuple | set) else [item] for item in order]
        for position, bucket in enumerate(filter(None, buckets), start=1):
            for label in bucket:
                if label not in column or not np.isnan(row[column[label]]):
                    raise InputError(
                        f"Order {len(rows)} lists {label!r} twice, or it is not among the labels."
                    )
                row[column[label]] = position
        rows.append(row)
    return np.array(rows).reshape(-1, len(labels))
