"""Constant rankers: the baseline that any use of features must beat."""

from typing import Any

import numpy as np
from scipy import sparse

from holdsup.arrays import Floats
from holdsup.learn.base import Ranker


class DummyLabelRanker(Ranker):
    """Predicts the consensus of all training rankings, whatever the features."""

    def _fit_groups(self, X: Any, signs: Floats, weights: Floats) -> sparse.csr_array:
        return sparse.csr_array(weights[None])

    def _groups_of(self, X: Any) -> sparse.csr_array:
        return sparse.csr_array(np.ones((X.shape[0], 1)))


class DummyPartialLabelRanker(DummyLabelRanker):
    """`DummyLabelRanker` that learns and predicts ties."""

    _ties = True
