"""Two-class quantifiers that match histograms of the classifier's probability."""

from collections.abc import Callable
from typing import Any

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.errors import check_choice
from holdsup.limits import check_size
from holdsup.shift.base import CrossValidated, SampleEstimator, category_shares
from holdsup.shift.checks import NotIdentifiableError, check_count

HALVINGS = 20
MOST_BINS = 1_000

# The derivative of each divergence by the mixture's share of a bin, up to what sums to nothing.
_SLOPES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "hellinger": lambda mixture, observed: -np.sqrt(observed / mixture),
    "topsoe": lambda mixture, observed: np.log(mixture / (mixture + observed)),
}


def _bin_numbers(probabilities: Floats, n_bins: int) -> Ints:
    return np.searchsorted(np.linspace(0, 1, n_bins + 1)[1:-1], probabilities[:, 1], side="right")


def _best_mixture(histograms: Floats, observed: Floats, divergence: str) -> Floats:
    """The weight of the second histogram whose mixture is nearest to each observed one.

    Both divergences are convex in the weight, so bisection on the slope finds the minimum.
    """
    first, change = histograms[0], histograms[1] - histograms[0]
    differ = change != 0
    first, change, observed = first[differ], change[differ], observed[:, differ]
    weight = np.full(len(observed), 0.5)
    for halving in range(2, HALVINGS + 2):
        slope = _SLOPES[divergence](first + weight[:, None] * change, observed) @ change
        weight -= np.sign(slope) * 0.5**halving
    at_an_end = np.abs(weight - weight.round()) < 0.5**HALVINGS
    return np.where(at_an_end, weight.round(), weight)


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
        divergence = self._settings()[1]
        binned = [(pair, _bin_numbers(probabilities, pair.shape[1])) for pair in self.histograms_]

        def estimate(samples: Ints) -> Floats:
            weights = [
                _best_mixture(pair, category_shares(bins[samples], pair.shape[1]), divergence)
                for pair, bins in binned
            ]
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
        check_choice("divergence", self.divergence, _SLOPES)
        return range(self.n_bins, self.n_bins + 1), self.divergence
