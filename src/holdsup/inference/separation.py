"""What a matrix of "row beats column" says about ranks and groups."""

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Bools, Ints


def rank_sets(beats: Bools, ranks: ArrayLike) -> Ints:
    """Each method's lowest and highest plausible rank, widened to hold its own.

    They run from 1 + the number that beat it to the number of methods less those that it beats,
    and hold for all methods at once if the claims in `beats` do.

    Args:
        beats: A (methods, methods) boolean array, true where the row is shown to beat the column.
        ranks: Each method's own rank, 1 the best.

    Example:
        >>> import numpy as np
        >>> from holdsup.inference import rank_sets
        >>> beats = np.array([[0, 0, 1], [0, 0, 0], [0, 0, 0]], dtype=bool)
        >>> rank_sets(beats, [1, 2, 3]).tolist()
        [[1, 2], [1, 3], [2, 3]]
    """
    low = np.minimum(1 + beats.sum(axis=0), ranks)
    high = np.maximum(len(beats) - beats.sum(axis=1), ranks)
    return np.column_stack([low, high]).astype(int)


def unseparated_groups(beats: Bools) -> list[tuple[int, ...]]:
    """Groups such that two methods share one exactly when neither beats the other.

    Each group is maximal, but not every maximal group is listed: there can be exponentially many.

    Args:
        beats: A (methods, methods) boolean array, true where the row is shown to beat the column.
            Put the methods in rank order to get groups of neighbours.

    Example:
        >>> import numpy as np
        >>> from holdsup.inference import unseparated_groups
        >>> unseparated_groups(np.array([[0, 0, 1], [0, 0, 0], [0, 0, 0]], dtype=bool))
        [(0, 1), (1, 2)]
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
