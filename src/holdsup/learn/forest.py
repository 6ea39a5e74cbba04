"""Forest rankers."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from holdsup.arrays import Floats
from holdsup.errors import check_choice
from holdsup.learn.base import Ranker
from holdsup.learn.votes import incidence, shares_of_groups, split_targets

_FORESTS = {"random": ExtraTreesRegressor, "best": RandomForestRegressor}
_MOST_LEAVES = 5_000


def leaves_of(forest: Any, X: Any, weights: ArrayLike = 1.0) -> sparse.csr_array:
    """(rows, nodes of all trees), with `weights` at the leaf that a row reaches in each tree."""
    starts = np.cumsum([0, *(tree.tree_.node_count for tree in forest)])
    leaves = forest.apply(X)
    leaves += starts[:-1]
    return incidence(leaves, starts[-1], weights)


class RandomForestLabelRanker(Ranker):
    """Randomized trees on the signs of pairs. A training row counts as often as it shares a leaf.

    The fitted scikit-learn forest is `estimator_`.

    Args:
        n_estimators: The number of trees.
        splitter: "random" grows extremely randomized trees (`ExtraTreesRegressor`). "best"
            (`RandomForestRegressor`) with `bootstrap=True` is Breiman's forest.
        bootstrap: Whether each tree is grown on rows drawn with replacement.
        max_depth: The most splits on the way to a leaf; None sets no limit.
        min_samples_split: The fewest rows that a node needs to be split, as a count or a share.
        min_samples_leaf: The fewest rows in a leaf, as a count or a share. "auto" is 1, up to 5 as
            rankings get less complete, and at least one row in 5,000, which bounds a tree's size.
        max_features: The features tried at a split: a count, a share, "sqrt", "log2" or None (all).
        n_jobs: How many trees are worked on at once; -1 uses every core.
        random_state: Seeds the draws of rows, features and cuts.

    Example:
        >>> from holdsup.learn import RandomForestLabelRanker
        >>> X, y = [[0], [1], [8], [9]], [[1, 2, 3], [1, 2, 3], [3, 2, 1], [3, 2, 1]]
        >>> RandomForestLabelRanker(20, random_state=0).fit(X, y).predict([[2], [7]]).tolist()
        [[1, 2, 3], [3, 2, 1]]
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        splitter: str = "random",
        bootstrap: bool = False,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float | str = "auto",
        max_features: float | str | None = 1.0,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.splitter = splitter
        self.bootstrap = bootstrap
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the fall in impurity, over all trees."""
        return self.estimator_.feature_importances_

    def _fit_groups(self, X: Any, signs: Floats, weights: Floats) -> sparse.csr_array:
        check_choice("splitter", self.splitter, _FORESTS)
        options = self.get_params()
        forest = _FORESTS[options.pop("splitter")]
        if self.min_samples_leaf == "auto":
            options["min_samples_leaf"] = math.ceil(max(self._thinning, len(signs) / _MOST_LEAVES))
        self.estimator_ = forest(**options).fit(X, split_targets(signs), weights)
        return shares_of_groups(leaves_of(self.estimator_, X, weights[:, None]))

    def _groups_of(self, X: Any) -> sparse.csr_array:
        return leaves_of(self.estimator_, X)


class RandomForestPartialLabelRanker(RandomForestLabelRanker):
    """`RandomForestLabelRanker` that learns and predicts ties.

    Args:
        n_estimators, splitter, bootstrap, max_features, n_jobs, random_state: How the trees are
            grown, as in `RandomForestLabelRanker`.
        max_depth, min_samples_split, min_samples_leaf: The limits on their size, likewise.

    Example:
        >>> from holdsup.learn import RandomForestPartialLabelRanker
        >>> X, y = [[0], [1], [8], [9]], [[1, 1, 2], [1, 1, 2], [3, 2, 1], [3, 2, 1]]
        >>> ranker = RandomForestPartialLabelRanker(20, random_state=0).fit(X, y)
        >>> ranker.predict([[2], [7]]).tolist()
        [[1, 1, 2], [3, 2, 1]]
    """

    _ties = True
