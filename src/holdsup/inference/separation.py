"""What a matrix of "row beats column" says about ranks and groups."""

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Bools, Ints


def rank_sets(beats: Bools, ranks: ArrayLike) -> Ints:
    """Each method's lowest and highest plausible rank, widened to hold its own.

    They hold for all methods at once if the claims in `beats` do.
    """
    low = np.minimum(1 + beats.sum(axis=0), ranks)
    high = np.maximum(len(beats) - beats.sum(axis=1), ranks)
    return np.column_stack([low, high]).astype(int)


def unseparated_groups(beats: Bools) -> list[tuple[int, ...]]:
    """Groups such that two methods share one exactly when neither beats the other.

    Each group is maximal, but not every maximal group is listed: there can be exponentially many.
    Put the methods in rank order to get groups of neighbours.
    """
    close = ~(beats | beats.T)
    uncovered = close.copy()
    groups = []
    for first in range(len(close)):
        while uncovered[first].any():
            members, free = [first], close[first].copy()
            free[first] = False
            while free.any():
                wanted = free & uncovered[first]
                members.append(int((wanted if wanted.any() else free).argmax()))
                free &= close[members[-1]]
                free[members[-1]] = False
            uncovered[np.ix_(members, members)] = False
            groups.append(tuple(sorted(members)))
    return sorted(groups)
