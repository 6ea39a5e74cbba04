"""Decision-tree rankers."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from holdsup.arrays import Floats
from holdsup.learn.base import TIE_BREAK, Ranker
from holdsup.learn.votes import shares_of_groups, split_targets


class DecisionTreeLabelRanker(Ranker):
    """A regression tree on the signs of pairs, which predicts the consensus of a leaf.

    A pair on which the leaf is level or silent follows the nearest ancestor that is not. The
    parameters go to scikit-learn's `DecisionTreeRegressor`, fitted as `estimator_`.

    Args:
        splitter: "best" tries every cut of a feature, and "random" draws one.
        max_depth, max_leaf_nodes: Limits on the tree's size; None sets none.
        min_samples_split: The fewest rows that a node needs to be split, as a count or a share.
        min_samples_leaf: The fewest rows in a leaf, as a count or a share. "auto" is 1, and up to
            25 as rankings get less complete.
        max_features: The features tried at a split: a count, a share, "sqrt", "log2" or None (all).
        ccp_alpha: The cost of a leaf in pruning; 0 prunes nothing.
        random_state: Seeds the order of the features and any random cuts.

    Example:
        >>> from holdsup.learn import DecisionTreeLabelRanker
        >>> X, y = [[0], [1], [8], [9]], [[1, 2, 3], [1, 2, 3], [3, 2, 1], [3, 2, 1]]
        >>> DecisionTreeLabelRanker().fit(X, y).predict([[2], [7]]).tolist()
        [[1, 2, 3], [3, 2, 1]]
    """

    def __init__(
        self,
        *,
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float | str = "auto",
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        ccp_alpha: float = 0.0,
        random_state: Any = None,
    ) -> None:
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.ccp_alpha = ccp_alpha
        self.random_state = random_state

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the fall in impurity."""
        return self.estimator_.feature_importances_

    def _fit_groups(self, X: Any, signs: Floats, weights: Floats) -> sparse.csr_array:
        options = self.get_params()
        if self.min_samples_leaf == "auto":
            options["min_samples_leaf"] = math.ceil(self._thinning**2)
        self.estimator_ = DecisionTreeRegressor(**options).fit(X, split_targets(signs), weights)
        return shares_of_groups(sparse.diags_array(weights) @ self.estimator_.decision_path(X))

    def _groups_of(self, X: Any) -> sparse.csr_array:
        paths = sparse.csr_array(self.estimator_.decision_path(X), dtype=float)
        # Each path is listed from the root down.
        above_leaf = np.repeat(paths.indptr[1:], np.diff(paths.indptr)) - np.arange(paths.nnz) - 1
        paths.data = (100 * TIE_BREAK) ** above_leaf
        return paths


class DecisionTreePartialLabelRanker(DecisionTreeLabelRanker):
    """`DecisionTreeLabelRanker` that learns and predicts ties.

    Args:
        splitter, max_features, random_state: How splits are found, as in `DecisionTreeLabelRanker`.
        max_depth, min_samples_split, min_samples_leaf, max_leaf_nodes, ccp_alpha: The limits on
            the tree's size, likewise.

    Example:
        >>> from holdsup.learn import DecisionTreePartialLabelRanker
        >>> X, y = [[0], [1], [8], [9]], [[1, 1, 2], [1, 1, 2], [3, 2, 1], [3, 2, 1]]
        >>> DecisionTreePartialLabelRanker().fit(X, y).predict([[2], [7]]).tolist()
        [[1, 1, 2], [3, 2, 1]]
    """

    _ties = True
