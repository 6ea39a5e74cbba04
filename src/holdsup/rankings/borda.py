"""The Borda count, generalized to incomplete rankings (Cheng, Hühn and Hüllermeier 2009)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.rankings.consensus import Consensus, weighted_rankings
from holdsup.rankings.convert import dense_ranks, to_mid


def borda(y: Any, *, sample_weight: ArrayLike | None = None) -> Consensus:
    """Rank by mean points: (m - r + 1)(n + 1)/(m + 1) for mid-rank r among m of n labels.

    An unranked label earns (n + 1)/2.

    Args:
        y: (rows, labels) dense positions from 1, the best. Ties and NaN (unranked) are allowed.
        sample_weight: For each row, the number of copies that it counts as.

    Example:
        >>> from holdsup.rankings import borda
        >>> result = borda([[1, 2, 3], [1, 3, 2]])
        >>> result.ranking.tolist(), result.scores.tolist()
        ([1.0, 2.0, 2.0], [3.0, 1.5, 1.5])
    """
    rankings, weights = weighted_rankings(y, sample_weight)
    ranked = ~np.isnan(rankings)
    places = ranked.sum(axis=1, keepdims=True) + 1
    points = np.where(ranked, 1 - to_mid(rankings) / places, 0.5) * (rankings.shape[1] + 1)
    scores = np.average(points, axis=0, weights=weights)
    return Consensus(dense_ranks(scores), scores)
