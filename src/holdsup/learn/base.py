"""The mechanism under every ranker: weights over the training rows, then a consensus."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from holdsup.arrays import Floats, Ints, ratio
from holdsup.errors import InputError
from holdsup.learn.votes import as_matrices, blocks, incidence, pair_votes
from holdsup.rankings import check_ranking, kendall_tau_score, tau_x_score
from holdsup.rankings.consensus import check_weights
from holdsup.rankings.search import search_rankings

TIE_BREAK = 1e-6
"""The weight of wider evidence, which counts only where nearer evidence is level or absent."""


class Ranker(BaseEstimator, ABC):
    """Predicts the ranking with the best expected score under weights over the training rows.

    The weights are a product: `_groups_of` puts a query in groups (leaves, neighbours), and
    `_fit_groups` says which training rows make up each group. A pair's vote is divided by the
    weight of the rows that rank that pair, so incomplete rows count for what they say and no more.
    """

    _ties: ClassVar[bool] = False
    _allows_nan: ClassVar[bool] = True

    @abstractmethod
    def _fit_groups(self, X: Any, signs: Floats, weights: Floats) -> sparse.csr_array:
        """Learn the groups, and return the weights of (groups, training rows)."""

    @abstractmethod
    def _groups_of(self, X: Any) -> sparse.csr_array:
        """The weights of (queries, groups)."""

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from dense positions (rows, labels), with NaN for an unranked label."""
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        X = self._checked(X, reset=True)
        y = check_ranking(y, allow_ties=self._ties, allow_incomplete=True)
        check_consistent_length(X, y)
        weights = check_weights(sample_weight, len(y))
        ranked = np.isfinite(y).sum(axis=1)
        keep = (weights > 0) & (ranked > 1)
        if not keep.any():
            raise InputError("No row of y with a weight above zero ranks two labels or more.")
        self.n_labels_ = y.shape[1]
        pairs = np.average(ranked * (ranked - 1), weights=weights > 0)
        # How many times more rows a neighbourhood needs, because rows leave pairs unranked.
        self._thinning = min(math.sqrt(self.n_labels_ * (self.n_labels_ - 1) / pairs), 5)
        X, y, weights = X[keep], y[keep], weights[keep]

        # Equal rankings vote alike, so a large leaf that agrees costs as little as a single row.
        _, firsts, kind = np.unique(np.nan_to_num(y), True, True, axis=0)
        votes = pair_votes(y[firsts], self._ties)
        members = self._fit_groups(X, votes[kind, 0], weights)
        members = members @ incidence(kind[:, None], len(firsts))
        overall = np.tensordot(np.bincount(kind, weights), votes, 1)
        self._overall = ratio(overall, overall[1], 0)
        votes = votes.reshape(len(votes), -1)
        if members.shape[0] <= 2 * len(y):
            # Few groups may be large ones: add up their votes once, not at every prediction.
            members, votes = sparse.eye_array(members.shape[0], format="csr"), members @ votes
        self._members, self._votes = members, votes
        return self

    def predict(self, X: Any) -> Ints:
        """A complete ranking for each row, as dense positions from 1."""
        check_is_fitted(self, "_votes")
        X = self._checked(X, reset=False)
        groups = self._groups_of(X)
        parts = [self._consensus(groups[rows]) for rows in blocks(self._overall, X.shape[0])]
        return np.concatenate(parts).astype(np.int64)

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Mean Kendall tau, or tau_x for a ranker with ties, against complete rankings."""
        metric = tau_x_score if self._ties else kendall_tau_score
        return metric(y, self.predict(X), sample_weight=sample_weight)

    def _consensus(self, groups: sparse.csr_array) -> Floats:
        totals = (groups @ self._members @ self._votes).reshape(-1, *self._overall.shape)
        known = totals[:, 1:2]
        means = np.where(known > 0, ratio(totals, known, 0), self._overall)
        means += TIE_BREAK * self._overall
        tied = as_matrices(means[:, 2], 1) + TIE_BREAK**1.5 if self._ties else None
        return search_rankings(as_matrices(means[:, 0], -1), tied)

    def _checked(self, X: Any, reset: bool) -> Any:
        finite = "allow-nan" if self._allows_nan else True
        return validate_data(self, X, reset=reset, accept_sparse="csr", ensure_all_finite=finite)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self._allows_nan
        return tags
