"""Constant rankers: the baseline that any use of features must beat."""

from typing import Any

import numpy as np
from scipy import sparse

from holdsup.arrays import Floats
from holdsup.learn.base import Ranker


class DummyLabelRanker(Ranker):
    """Predicts the consensus of all training rankings, whatever the features.

    Example:
        >>> from holdsup.learn import DummyLabelRanker
        >>> X, y = [[0], [1], [2]], [[1, 2, 3], [1, 2, 3], [3, 2, 1]]
        >>> DummyLabelRanker().fit(X, y).predict([[2]]).tolist()
        [[1, 2, 3]]
    """

    def _fit_groups(self, X: Any, signs: Floats, weights: Floats) -> sparse.csr_array:
        return sparse.csr_array(weights[None])

    def _groups_of(self, X: Any) -> sparse.csr_array:
        return sparse.csr_array(np.ones((X.shape[0], 1)))


class DummyPartialLabelRanker(DummyLabelRanker):
    """`DummyLabelRanker` that learns and predicts ties.

    Example:
        >>> from holdsup.learn import DummyPartialLabelRanker
        >>> X, y = [[0], [1], [2]], [[1, 1, 2], [1, 1, 2], [1, 2, 3]]
        >>> DummyPartialLabelRanker().fit(X, y).predict([[2]]).tolist()
        [[1, 1, 2]]
    """

    _ties = True
