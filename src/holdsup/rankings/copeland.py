"""Copeland's rule: count the rivals that each label beats by a majority."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.rankings.consensus import Consensus, check_wins, margins_of, pairwise_wins
from holdsup.rankings.convert import dense_ranks


def copeland(y: Any, *, sample_weight: ArrayLike | None = None) -> Consensus:
    """Rank by majorities won, with a half for each rival that is level or was never met.

    Args:
        y: (rows, labels) dense positions from 1, the best. Ties and NaN (unranked) are allowed.
        sample_weight: For each row, the number of copies that it counts as.

    Example:
        >>> from holdsup.rankings import copeland
        >>> result = copeland([[1, 2, 3], [3, 1, 2]], sample_weight=[3, 2])
        >>> result.ranking.tolist(), result.scores.tolist()
        ([1.0, 2.0, 3.0], [2.0, 1.0, 0.0])
    """
    return copeland_from_wins(pairwise_wins(y, sample_weight=sample_weight))


def copeland_from_wins(wins: ArrayLike) -> Consensus:
    """`copeland` from a matrix of pairwise wins."""
    margins = margins_of(check_wins(wins))
    scores = (np.sign(margins).sum(axis=1) + len(margins) - 1) / 2
    return Consensus(dense_ranks(scores), scores)
