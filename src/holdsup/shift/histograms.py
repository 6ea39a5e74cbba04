"""Two-class quantifiers that match histograms of the classifier's probability."""

from typing import Any

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.errors import check_choice
from holdsup.limits import check_size
from holdsup.shift.base import CrossValidated, SampleEstimator, category_shares
from holdsup.shift.checks import NotIdentifiableError, check_count

MOST_BINS = 1_000
_DIVERGENCES = "hellinger", "topsoe"


def _bin_numbers(probabilities: Floats, n_bins: int) -> Ints:
    return np.searchsorted(np.linspace(0, 1, n_bins + 1)[1:-1], probabilities[:, 1], side="right")


class _HistogramMatching(CrossValidated):
    two_classes_only = True

    def _settings(self) -> tuple[range, str]:
        """The numbers of bins to take the median over, and the divergence."""
        return range(10, 111, 10), "hellinger"

    def _learn(self, probabilities: Floats, codes: Ints) -> None:
        by_class = [probabilities[codes == k] for k in (0, 1)]
        histograms = (
            np.concatenate([category_shares(_bin_numbers(rows, n)[None], n) for rows in by_class])
            for n in self._settings()[0]
        )
        self.histograms_ = [pair for pair in histograms if not np.allclose(pair[0], pair[1])]
        if not self.histograms_:
            raise NotIdentifiableError(
                f"The prevalence is not identifiable by {type(self).__name__}: both classes have "
                "the same histogram. It needs a classifier that tells the classes apart."
            )

    def _estimator_for(self, probabilities: Floats) -> SampleEstimator:
        from holdsup.shift.matching import best_weights

        topsoe = self._settings()[1] == "topsoe"
        binned = [(pair, _bin_numbers(probabilities, pair.shape[1])) for pair in self.histograms_]

        def estimate(samples: Ints) -> Floats:
            rows = np.ascontiguousarray(samples, dtype=np.int64)
            weights = [best_weights(pair, bins, rows, topsoe) for pair, bins in binned]
            second = np.median(weights, axis=0)
            return np.column_stack([1 - second, second])

        return estimate


class HDy(_HistogramMatching):
    """The mix of the two classes' histograms that is nearest to the sample's in Hellinger distance.

    For two classes only. The estimate is the median over 10, 20, … 110 bins.

    Args:
        estimator: A classifier with `predict_proba`, which `fit` clones and trains.
            `fit_probabilities` needs none.
        cv: The folds from which `fit` takes held-out rows: a scikit-learn splitter, or a number of
            stratified folds, which is capped at the size of the rarest class.

    Example:
        >>> from holdsup.shift import HDy
        >>> held_out, y = [0.1, 0.3, 0.7, 0.9], [0, 0, 1, 1]  # Probabilities of class 1.
        >>> quantifier = HDy().fit_probabilities(held_out, y)
        >>> quantifier.aggregate([0.1, 0.3] + [0.7, 0.9] * 3).round(2).tolist()
        [0.25, 0.75]
    """


class DyS(_HistogramMatching):
    """The mix of the classes' `n_bins`-bin histograms that is nearest to the sample's.

    For two classes only.

    Args:
        estimator: A classifier with `predict_proba`, which `fit` clones and trains.
            `fit_probabilities` needs none.
        cv: The folds from which `fit` takes held-out rows: a scikit-learn splitter, or a number of
            stratified folds, which is capped at the size of the rarest class.
        n_bins: How many equal bins divide the second class's probability, from 2 to 1,000.
        divergence: What measures nearness: 'hellinger' or 'topsoe'.

    Example:
        >>> from holdsup.shift import DyS
        >>> held_out, y = [0.1, 0.3, 0.7, 0.9], [0, 0, 1, 1]  # Probabilities of class 1.
        >>> quantifier = DyS(n_bins=2).fit_probabilities(held_out, y)
        >>> quantifier.aggregate([0.1, 0.7, 0.9, 0.9]).round(2).tolist()
        [0.25, 0.75]
    """

    def __init__(
        self, estimator: Any = None, *, cv: Any = 5, n_bins: int = 8, divergence: str = "hellinger"
    ) -> None:
        super().__init__(estimator, cv=cv)
        self.n_bins = n_bins
        self.divergence = divergence

    def _settings(self) -> tuple[range, str]:
        check_count("n_bins", self.n_bins, least=2)
        check_size("Bins", self.n_bins, MOST_BINS, "Ask for fewer.")
        check_choice("divergence", self.divergence, _DIVERGENCES)
        return range(self.n_bins, self.n_bins + 1), self.divergence
