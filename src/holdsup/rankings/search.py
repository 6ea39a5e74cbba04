"""Local search for the ranking of greatest pairwise gain, on many problems at once."""

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.rankings.convert import to_dense

_SLACK = 1e-10


def search_rankings(before: Floats, tied: Floats | None = None) -> Floats:
    """A ranking for each of (problems, labels, labels) that no move of one label improves.

    Putting i before j gains before[:, i, j] and tying them gains tied[:, i, j], both of about
    size 1 or less. Without `tied` the rankings have no ties.
    """
    size = before.shape[-1]
    strength = (before - before.mT).sum(axis=-1).round(10)
    order = np.argsort(-strength, axis=1, kind="stable")
    positions = np.argsort(order, axis=1)
    if tied is not None:
        positions = np.take_along_axis(_best_cuts(tied - before, order), positions, 1)
    active = np.arange(len(before))
    while len(active):
        start = positions[active]
        current = start
        for label in range(size):
            ties = None if tied is None else tied[active, label]
            current = _move(current, label, before[active, label], before[active, :, label], ties)
        positions[active] = current
        active = active[(current != start).any(axis=1)]
    return positions.astype(np.float64) + 1


def _best_cuts(for_tying: Floats, order: Ints) -> Ints:
    """The bucket of each place, when each order is cut into buckets in the best way."""
    problems, size = order.shape
    rows = np.arange(problems)
    best, first = np.zeros((problems, size + 1)), np.zeros((problems, size + 1), dtype=int)
    bucket_gain = np.zeros((problems, size))
    for end in range(size):
        joined = for_tying[rows[:, None], order[:, :end], order[:, end, None]]
        bucket_gain[:, :end] += np.cumsum(joined[:, ::-1], axis=1)[:, ::-1]
        gains = best[:, : end + 1] + bucket_gain[:, : end + 1]
        best[:, end + 1] = gains.max(axis=1)
        first[:, end + 1] = np.argmax(gains >= best[:, end + 1, None] - _SLACK, axis=1)
    starts, place = np.zeros((problems, size), dtype=int), np.full(problems, size)
    while place.any():
        place = first[rows, place]
        starts[rows, place] = 1
    return np.cumsum(starts, axis=1) - 1


def _move(positions: Ints, label: int, over: Floats, under: Floats, tied: Floats | None) -> Ints:
    """Put one label in its best slot: slot 2b is just before bucket b, slot 2b + 1 is inside it."""
    problems, size = positions.shape
    rows = np.arange(problems)
    cells = (rows[:, None] * size + positions).ravel()
    others = np.arange(size) != label

    def by_bucket(gains: Floats) -> np.ndarray:
        return np.bincount(cells, (gains * others).ravel(), positions.size).reshape(-1, size)

    gains = np.full((problems, 2 * size + 1), -np.inf)
    gains[:, 0] = 0
    gains[:, 2::2] = np.cumsum(by_bucket(under - over), axis=1)
    inside = gains[:, :-1:2] + (0 if tied is None else by_bucket(tied - over))
    now = inside[rows, positions[:, label]]
    if tied is not None:
        gains[:, 1::2] = inside
    top = gains.max(axis=1)
    moves = np.flatnonzero(top > now + 2 * _SLACK)
    if not len(moves):
        return positions
    slots = 2 * positions[moves] + 1
    slots[:, label] = np.argmax(gains[moves] >= top[moves, None] - _SLACK, axis=1)
    moved = positions.copy()
    moved[moves] = to_dense(slots) - 1
    return moved
