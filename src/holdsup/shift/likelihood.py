"""Quantifiers that maximize the likelihood of a mixture of the classes."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from holdsup.arrays import Floats, Ints
from holdsup.limits import check_size
from holdsup.shift.base import CrossValidated, Quantifier, SampleEstimator
from holdsup.shift.checks import check_count, check_positive
from holdsup.wording import count

TOLERANCE, MOST_ITERATIONS = 1e-7, 100_000
KERNEL_PAIRS = 10_000_000_000
KERNEL_BLOCK = 100_000
STEPS_PER_BANDWIDTH = 100


def _maximizer(likelihoods: Floats, start: Floats, tol: float, max_iter: int) -> SampleEstimator:
    from holdsup.shift.em import mixture_weights

    likelihoods = np.ascontiguousarray(likelihoods)

    def estimate(samples: Ints) -> Floats:
        rows = np.ascontiguousarray(samples, dtype=np.int64)
        weights, unsettled = mixture_weights(likelihoods, rows, start, float(tol), int(max_iter))
        if unsettled:
            warnings.warn(
                f"The estimate of {count(unsettled, 'sample')} was still moving after "
                f"{count(max_iter, 'iteration')}.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return weights / weights.sum(1, keepdims=True)

    return estimate


class EMQ(Quantifier):
    """The q that maximizes Σ log Σ q P(class | row) / r, where r is the training prevalence.

    It trusts the probabilities to be calibrated.

    Args:
        estimator: A classifier with `predict_proba`, which `fit` clones and trains.
            `fit_probabilities` needs none.
        tol: Iteration stops when the slope toward a better q, over the square root of its
            curvature, is below this.
        max_iter: The most iterations for a sample. Running out gives a `ConvergenceWarning`.

    Example:
        >>> from holdsup.shift import EMQ
        >>> held_out, y = [0.1, 0.3, 0.7, 0.9], [0, 0, 1, 1]  # Probabilities of class 1.
        >>> quantifier = EMQ().fit_probabilities(held_out, y)
        >>> quantifier.aggregate([0.1, 0.9, 0.9, 0.9]).round(2).tolist()
        [0.19, 0.81]
    """

    def __init__(
        self, estimator: Any = None, *, tol: float = TOLERANCE, max_iter: int = MOST_ITERATIONS
    ) -> None:
        self.estimator = estimator
        self.tol = tol
        self.max_iter = max_iter

    def _estimator_for(self, probabilities: Floats) -> SampleEstimator:
        check_positive("tol", self.tol)
        check_count("max_iter", self.max_iter)
        prior = self.train_prevalence_
        return _maximizer(probabilities / prior, prior, self.tol, self.max_iter)


def _log_density(points: Floats, centres: Floats, weights: Floats, bandwidth: float) -> Floats:
    """log Σ weight exp(−‖point − centre‖² / 2h²), less a term that is the same for all centres."""
    scaled = centres.T / bandwidth**2
    offset = np.log(weights) - np.square(centres).sum(1) / (2 * bandwidth**2)
    logs, step = np.empty(len(points)), max(1, KERNEL_BLOCK // len(centres))
    for start in range(0, len(points), step):
        exponents = points[start : start + step] @ scaled
        exponents += offset
        largest = exponents.max(1)
        exponents -= largest[:, None]
        logs[start : start + step] = largest + np.log(np.exp(exponents, out=exponents).sum(1))
    return logs


def _log_density_on_grid(points: Floats, centres: Floats, n_steps: int, bandwidth: float) -> Floats:
    """The same for two classes in linear time: each centre is shared between two grid points."""
    grid = np.linspace(0, 1, n_steps + 1)
    below = np.minimum(centres[:, 1] * n_steps, n_steps - 1).astype(int)
    upper = (centres[:, 1] * n_steps - below) / len(centres)
    weights = np.zeros(n_steps + 1)
    np.add.at(weights, below, 1 / len(centres) - upper)
    np.add.at(weights, below + 1, upper)
    nodes, used = np.column_stack([1 - grid, grid]), weights > 0
    return np.interp(points[:, 1], grid, _log_density(nodes, nodes[used], weights[used], bandwidth))


class KDEy(CrossValidated):
    """The q that maximizes Σ log Σ q f(probabilities), with a kernel density f for each class.

    Args:
        estimator: A classifier with `predict_proba`, which `fit` clones and trains.
            `fit_probabilities` needs none.
        cv: The folds from which `fit` takes held-out rows: a scikit-learn splitter, or a number of
            stratified folds, which is capped at the size of the rarest class.
        bandwidth: The standard deviation of the Gaussian kernel on held-out probability vectors.

    Example:
        >>> from holdsup.shift import KDEy
        >>> held_out, y = [0.1, 0.3, 0.7, 0.9], [0, 0, 1, 1]  # Probabilities of class 1.
        >>> quantifier = KDEy().fit_probabilities(held_out, y)
        >>> quantifier.aggregate([0.1, 0.7, 0.9, 0.9]).round(2).tolist()
        [0.25, 0.75]
    """

    def __init__(self, estimator: Any = None, *, cv: Any = 5, bandwidth: float = 0.1) -> None:
        super().__init__(estimator, cv=cv)
        self.bandwidth = bandwidth

    def _learn(self, probabilities: Floats, codes: Ints) -> None:
        check_positive("bandwidth", self.bandwidth)
        self.centres_ = [probabilities[codes == k] for k in range(len(self.classes_))]

    def _log_densities(self, points: Floats) -> list[Floats]:
        h, n_centres = self.bandwidth, sum(map(len, self.centres_))
        n_steps = int(STEPS_PER_BANDWIDTH / min(h, 1))
        if len(self.centres_) == 2 and n_steps < n_centres:
            return [_log_density_on_grid(points, rows, n_steps, h) for rows in self.centres_]
        check_size(
            "Pairs of a fitted and a tested row for KDEy",
            len(points) * n_centres,
            KERNEL_PAIRS,
            "Use fewer rows or another quantifier.",
        )
        return [
            _log_density(points, rows, np.full(len(rows), 1 / len(rows)), h)
            for rows in self.centres_
        ]

    def _estimator_for(self, probabilities: Floats) -> SampleEstimator:
        logs = np.column_stack(self._log_densities(probabilities))
        likelihoods = np.exp(logs - logs.max(1, keepdims=True))
        return _maximizer(likelihoods, self.train_prevalence_, TOLERANCE, MOST_ITERATIONS)
