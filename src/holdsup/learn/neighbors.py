"""Nearest-neighbour rankers."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from holdsup.arrays import Floats, ratio
from holdsup.errors import InputError, check_choice
from holdsup.learn.base import Ranker
from holdsup.learn.votes import incidence


class KNeighborsLabelRanker(Ranker):
    """Predicts the consensus of the nearest training rankings. Scale the features first.

    A sample weight multiplies a neighbour's vote. The features may not hold NaN.

    Args:
        n_neighbors: How many rows vote. "auto" is 5, and up to 25 as rankings get less complete.
        weights: "uniform", or "distance" to weigh a neighbour by 1 / distance.
        algorithm, n_jobs: The search and its parallel jobs, as in scikit-learn's
            `NearestNeighbors`, fitted as `estimator_`.
        metric, p: Any distance of `NearestNeighbors` but "precomputed", and Minkowski's power.

    Example:
        >>> from holdsup.learn import KNeighborsLabelRanker
        >>> X, y = [[0], [1], [8], [9]], [[1, 2, 3], [1, 2, 3], [3, 2, 1], [3, 2, 1]]
        >>> KNeighborsLabelRanker(2).fit(X, y).predict([[2], [7]]).tolist()
        [[1, 2, 3], [3, 2, 1]]
    """

    _allows_nan = False

    def __init__(
        self,
        n_neighbors: int | str = "auto",
        *,
        weights: str = "uniform",
        algorithm: str = "auto",
        metric: Any = "minkowski",
        p: float = 2,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.algorithm = algorithm
        self.metric = metric
        self.p = p
        self.n_jobs = n_jobs

    def _fit_groups(self, X: Any, signs: Floats, weights: Floats) -> sparse.csr_array:
        check_choice("weights", self.weights, ("uniform", "distance"))
        if self.metric == "precomputed":
            raise InputError("metric='precomputed' is not supported. Pass the features.")
        options = self.get_params()
        del options["weights"]
        if self.n_neighbors == "auto":
            options["n_neighbors"] = min(math.ceil(5 * self._thinning), len(weights))
        self.estimator_ = NearestNeighbors(**options).fit(X)
        return sparse.diags_array(weights, format="csr")

    def _groups_of(self, X: Any) -> sparse.csr_array:
        distances, neighbours = self.estimator_.kneighbors(X)
        closeness = np.ones(distances.shape)
        if self.weights == "distance":
            # An exact match takes all the weight.
            closeness = ratio(distances[:, :1], distances, 1)
        return incidence(neighbours, self.estimator_.n_samples_fit_, closeness)


class KNeighborsPartialLabelRanker(KNeighborsLabelRanker):
    """`KNeighborsLabelRanker` that learns and predicts ties.

    Args:
        n_neighbors, weights, algorithm, metric, p, n_jobs: As in `KNeighborsLabelRanker`.

    Example:
        >>> from holdsup.learn import KNeighborsPartialLabelRanker
        >>> X, y = [[0], [1], [8], [9]], [[1, 1, 2], [1, 1, 2], [3, 2, 1], [3, 2, 1]]
        >>> KNeighborsPartialLabelRanker(2).fit(X, y).predict([[2], [7]]).tolist()
        [[1, 1, 2], [3, 2, 1]]
    """

    _ties = True
