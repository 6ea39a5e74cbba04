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

    `n_neighbors="auto"` is 5, and up to 25 as rankings get less complete. `weights="distance"`
    weighs a neighbour by 1 / distance. A sample weight multiplies a neighbour's vote. The other
    parameters are those of scikit-learn's `NearestNeighbors`.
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
    """`KNeighborsLabelRanker` that learns and predicts ties."""

    _ties = True
