"""The Borda count, generalized to incomplete rankings (Cheng, Hühn and Hüllermeier 2009)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.rankings.consensus import Consensus, weighted_rankings
from holdsup.rankings.convert import dense_ranks, to_mid


def borda(y: Any, *, sample_weight: ArrayLike | None = None) -> Consensus:
    """Rank by mean points: (m - r + 1)(n + 1)/(m + 1) for mid-rank r among m of n labels.

    An unranked label earns (n + 1)/2.
    """
    rankings, weights = weighted_rankings(y, sample_weight)
    ranked = ~np.isnan(rankings)
    places = ranked.sum(axis=1, keepdims=True) + 1
    points = np.where(ranked, 1 - to_mid(rankings) / places, 0.5) * (rankings.shape[1] + 1)
    scores = np.average(points, axis=0, weights=weights)
    return Consensus(dense_ranks(scores), scores)
