"""The forest that predicts each method's mean rank on a dataset from the dataset's features."""

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor

from holdsup.arrays import Floats, ratio
from holdsup.learn.features import Feature, Features, content_order
from holdsup.learn.forest import leaves_of
from holdsup.learn.votes import as_matrices, blocks, pair_votes, shares_of_groups, split_targets
from holdsup.rankings import dense_ranks

_TREES = 300
_LEAF = 2
_ROWS_A_TREE = 1_000
_MOST_LEVELS = 50
_STAND_INS = 200
# The weight of the pooled shares, which decide the pairs that similar datasets say little about.
_POOLED = 0.01


class RankPredictor:
    """Pools the datasets as the headline ranking does, each weighted by the leaves it shares."""

    def __init__(self, rankings: Floats, features: Features, seed: int) -> None:
        rows, self._columns = content_order(rankings, features)
        self._known = features.take(rows).columns
        self._votes = pair_votes(rankings[rows][:, self._columns])
        self._X = self._encoded([feature.values for feature in self._known])
        size = len(rows)
        self._forest = ExtraTreesRegressor(
            _TREES,
            min_samples_leaf=_LEAF,
            bootstrap=True,
            max_samples=min(size, _ROWS_A_TREE),
            random_state=int(np.random.default_rng(seed).integers(2**32)),
        ).fit(self._X, split_targets(self._votes[:, 0]))
        drawn = self._forest.estimators_samples_
        self._in_bag = np.column_stack([np.bincount(bag, minlength=size) for bag in drawn])
        self._members = shares_of_groups(leaves_of(self._forest, self._X, self._in_bag))
        self._total = self._votes.sum(axis=0)
        self._pooled = ratio(self._total[0], self._total[1], 0)

    def held_out_taus(self) -> Floats:
        """(3, datasets): each dataset's tau with the forecast and the pooled order, both made
        without it, and with the pooled order of all datasets. NaN if it ties all its methods.
        """
        # Only trees that never saw a dataset forecast it, and their leaves do not hold it.
        leaves = leaves_of(self._forest, self._X, self._in_bag == 0)
        everything = _mean_ranks(self._pooled[None])
        taus = []
        for rows in blocks(self._votes):
            others = self._total - self._votes[rows]
            pooled = ratio(others[:, 0], others[:, 1], 0)
            orders = self._forecast(leaves[rows], pooled), _mean_ranks(pooled), everything
            signs = self._votes[rows, 0]
            agreed = [(pair_votes(dense_ranks(-order))[:, 0] * signs).sum(1) for order in orders]
            taus.append(ratio(np.array(agreed), np.abs(signs).sum(axis=1)))
        return np.hstack(taus)

    def mean_ranks(self, values: list[Floats]) -> Floats:
        """(new datasets, methods), from a column of values for each feature.

        A NaN is unknown: the forecast is averaged over the values that the known datasets have.
        """
        X = self._encoded(values)
        leaves = leaves_of(self._forest, np.nan_to_num(X))
        if np.isnan(X).any():
            stand_ins = self._X[:: len(self._X) // _STAND_INS + 1]
            total = sparse.csr_array(np.ones((1, len(stand_ins))))
            leaves = sparse.vstack(
                [
                    total @ leaves_of(self._forest, np.where(np.isnan(x), stand_ins, x))
                    if np.isnan(x).any()
                    else leaves[[row]]
                    for row, x in enumerate(X)
                ],
                format="csr",
            )
        parts = [self._forecast(leaves[rows], self._pooled) for rows in blocks(self._votes, len(X))]
        return np.concatenate(parts)[:, np.argsort(self._columns)]

    def _forecast(self, leaves: sparse.csr_array, pooled: Floats) -> Floats:
        weights = leaves @ self._members
        totals = weights @ self._votes.reshape(len(self._votes), -1)
        signs, ranked = np.split(ratio(totals, weights.sum(axis=1)[:, None], 0), 2, axis=1)
        return _mean_ranks((signs + _POOLED * pooled) / (ranked + _POOLED))

    def _encoded(self, values: list[Floats]) -> Floats:
        return np.column_stack([_encode(*pair) for pair in zip(self._known, values, strict=True)])


def _encode(known: Feature, values: Floats) -> Floats:
    """A number as its quantile, so that skew does not matter; a category as indicators."""
    distinct, counts = np.unique(known.values, return_counts=True)
    if known.levels is None:
        return np.interp(values, distinct, (np.cumsum(counts) - counts / 2) / counts.sum())
    common = distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
    return np.where(np.isnan(values)[:, None], np.nan, values[:, None] == common)


def _mean_ranks(mean_signs: Floats) -> Floats:
    """1 + Σ over rivals of the share lost, a tie or a pair that never met counting half."""
    margins = as_matrices(mean_signs, -1)
    return (margins.shape[-1] + 1 - margins.sum(axis=-1)) / 2
