"""Classify and count, and its adjustment for the classifier's errors."""

import numpy as np
from scipy import sparse
from scipy.optimize import nnls

from holdsup.arrays import Bools, Floats, Ints
from holdsup.shift.base import CrossValidated, Quantifier, SampleEstimator, category_shares
from holdsup.shift.checks import NotIdentifiableError

SINGULAR = 1e-9
_STIFFNESS = 2


def _counter(probabilities: Floats, labels: bool) -> SampleEstimator:
    """Each sample's share of predicted labels, or its mean probabilities."""
    if labels:
        predicted = probabilities.argmax(1)
        return lambda samples: category_shares(predicted[samples], probabilities.shape[1])

    def mean(samples: Ints) -> Floats:
        starts = np.arange(0, samples.size + 1, samples.shape[1])
        members = sparse.csr_array(
            (np.ones(samples.size), samples.ravel(), starts), (len(samples), len(probabilities))
        )
        return members @ probabilities / samples.shape[1]

    return mean


def _by_descent(rates: Floats, observed: Floats, start: Floats) -> tuple[Floats, Bools]:
    from holdsup.shift.least_squares import descend

    # On the simplex, what all columns share adds nothing, and it would slow the descent.
    centre = rates.mean(axis=1)
    centred, start = rates - centre[:, None], start / start.sum(axis=1, keepdims=True)
    gram = centred.T @ centred
    stiffness = _STIFFNESS * gram.trace() / len(gram) ** 2
    gradients = start @ gram - (observed - centre) @ centred
    return start, descend(gram + stiffness, gradients, start, stiffness)


def solve_on_simplex(rates: Floats, observed: Floats) -> Floats:
    """For each row c of `observed`, the prevalence q that minimizes ‖rates @ q − c‖."""
    solved, n_classes = np.linalg.solve(rates, observed.T).T, len(rates)
    if n_classes > 2 and len(outside := np.flatnonzero((solved < -1e-12).any(1))):
        start = np.ascontiguousarray(solved[outside].clip(0))
        solved[outside], settled = _by_descent(rates, observed[outside], start)
        # On the simplex the residual is (rates − c) q, and the direction of the least such q is
        # that of a non-negative least-squares solution with one more equation, Σ q = 1.
        system, target = np.ones((n_classes + 1, n_classes)), np.eye(n_classes + 1)[-1]
        for sample in outside[~settled]:
            system[:-1] = rates - observed[sample, :, None]
            solved[sample] = nnls(system, target, maxiter=30 * n_classes)[0]
    solved = solved.clip(0)
    return solved / solved.sum(1, keepdims=True)


class CC(Quantifier):
    """Classify and count: the share of rows predicted to be of each class.

    Args:
        estimator: A classifier with `predict`, which `fit` clones and trains.
            `fit_probabilities` needs none.

    Example:
        >>> from sklearn.linear_model import LogisticRegression
        >>> from holdsup.shift import CC
        >>> quantifier = CC(LogisticRegression()).fit([[0], [1], [8], [9]], [0, 0, 1, 1])
        >>> quantifier.predict([[1], [7], [8], [9]]).tolist()
        [0.25, 0.75]
    """

    counts_labels = True

    def _estimator_for(self, probabilities: Floats) -> SampleEstimator:
        return _counter(probabilities, labels=True)


class PCC(Quantifier):
    """Probabilistic classify and count: the mean of the predicted probabilities.

    Args:
        estimator: A classifier with `predict_proba`, which `fit` clones and trains.
            `fit_probabilities` needs none.

    Example:
        >>> from holdsup.shift import PCC
        >>> held_out, y = [0.1, 0.3, 0.7, 0.9], [0, 0, 1, 1]  # Probabilities of class 1.
        >>> quantifier = PCC().fit_probabilities(held_out, y)
        >>> quantifier.aggregate([0.2, 0.7, 0.9]).round(2).tolist()
        [0.4, 0.6]
    """

    def _estimator_for(self, probabilities: Floats) -> SampleEstimator:
        return _counter(probabilities, labels=False)


class _Adjusted(CrossValidated):
    def _learn(self, probabilities: Floats, codes: Ints) -> None:
        count = _counter(probabilities, self.counts_labels)
        members = (np.flatnonzero(codes == k)[None] for k in range(len(self.classes_)))
        rates = np.concatenate([count(rows) for rows in members]).T
        if np.linalg.matrix_rank(rates, tol=SINGULAR) < len(rates):
            reason = (
                f"the true and false positive rates are both {rates[1, 1]:.3g}"
                if len(rates) == 2
                else "the classifier's outputs are the same for different mixes of the classes"
            )
            raise NotIdentifiableError(
                f"The prevalence is not identifiable by {type(self).__name__}: {reason}. "
                "It needs a classifier that tells the classes apart."
            )
        self.rates_ = rates

    def _estimator_for(self, probabilities: Floats) -> SampleEstimator:
        count = _counter(probabilities, self.counts_labels)
        return lambda samples: solve_on_simplex(self.rates_, count(samples))


class ACC(_Adjusted):
    """Adjusted count: the q on the simplex for which `rates_ @ q` is nearest to CC's estimate.

    `rates_[i, j]` is the share of held-out rows of class j that were predicted to be i.

    Args:
        estimator: A classifier with `predict`, which `fit` clones and trains.
            `fit_probabilities` needs none.
        cv: The folds from which `fit` takes held-out rows: a scikit-learn splitter, or a number of
            stratified folds, which is capped at the size of the rarest class.

    Example:
        >>> from holdsup.shift import ACC
        >>> held_out, y = [0.1, 0.6, 0.7, 0.9], [0, 0, 1, 1]  # Probabilities of class 1.
        >>> quantifier = ACC().fit_probabilities(held_out, y)
        >>> quantifier.aggregate([0.2, 0.6, 0.7, 0.8, 0.9]).round(2).tolist()
        [0.4, 0.6]
    """

    counts_labels = True


class PACC(_Adjusted):
    """Probabilistic adjusted count: the q for which `rates_ @ q` is nearest to PCC's estimate.

    `rates_[i, j]` is the mean probability of class i among held-out rows of class j.

    Args:
        estimator: A classifier with `predict_proba`, which `fit` clones and trains.
            `fit_probabilities` needs none.
        cv: The folds from which `fit` takes held-out rows: a scikit-learn splitter, or a number of
            stratified folds, which is capped at the size of the rarest class.

    Example:
        >>> from holdsup.shift import PACC
        >>> held_out, y = [0.1, 0.3, 0.7, 0.9], [0, 0, 1, 1]  # Probabilities of class 1.
        >>> quantifier = PACC().fit_probabilities(held_out, y)
        >>> quantifier.aggregate([0.2, 0.7, 0.9]).round(2).tolist()
        [0.33, 0.67]
    """
