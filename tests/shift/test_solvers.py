"""The compiled searches, against the conditions that their answers must meet."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import rel_entr, softmax

from holdsup.shift.counting import solve_on_simplex
from holdsup.shift.em import mixture_weights
from holdsup.shift.matching import best_weights


def assert_optimal(q, slopes, tolerance):
    """On the simplex no class has a better slope than those in use, which are level."""
    np.testing.assert_allclose(q.sum(axis=1), 1)
    assert q.min() >= 0 and (slopes.max(axis=1, keepdims=True) - slopes)[q > 1e-8].max() < tolerance


@pytest.mark.parametrize(("classes", "signal"), [(3, 1), (40, 1), (40, 0.01)])
def test_least_squares(classes, signal):
    rng = np.random.default_rng(0)
    rates = softmax(
        0.3 * rng.normal(size=(classes, classes)) + 4 * signal * np.eye(classes), axis=0
    )
    observed = rng.dirichlet(np.ones(classes), 60)
    q = solve_on_simplex(rates, observed)
    assert_optimal(q, (observed - q @ rates.T) @ rates, 1e-7)


@pytest.mark.parametrize(("classes", "signal"), [(2, 1), (8, 0.2), (50, 3), (50, 60)])
def test_likelihood(classes, signal):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(500, classes)) + signal * np.eye(classes)[np.arange(500) % classes]
    likelihoods, samples = softmax(logits, axis=1), rng.integers(500, size=(30, 60))
    q, unsettled = mixture_weights(likelihoods, samples, np.full(classes, 1 / classes), 1e-7, 10**5)
    rows = likelihoods[samples]
    assert not unsettled
    assert_optimal(q, (rows / (rows @ q[..., None])).mean(axis=1), 1e-5)


@pytest.mark.parametrize("topsoe", [False, True])
def test_matching(topsoe):
    rng = np.random.default_rng(0)
    histograms = rng.dirichlet(np.ones(6), 2) * [[1, 1, 1, 1, 0, 0], [0, 1, 1, 1, 1, 0]]
    histograms /= histograms.sum(axis=1, keepdims=True)
    samples = np.array([rng.choice(6, 12, p=rng.dirichlet(np.full(6, 0.4))) for _ in range(80)])

    def divergence(weight, observed):
        mixture = [1 - weight, weight] @ histograms
        middle = (mixture + observed) / 2
        terms = rel_entr(mixture, middle) + rel_entr(observed, middle)
        return (terms if topsoe else (np.sqrt(mixture) - np.sqrt(observed)) ** 2).sum()

    found = best_weights(histograms, np.arange(6), samples, topsoe)
    assert {0, 1} < set(found)
    for weight, rows in zip(found, samples, strict=True):
        observed = np.bincount(rows, minlength=6) / 12
        best = minimize_scalar(divergence, bounds=(0, 1), args=(observed,), options={"xatol": 1e-9})
        assert divergence(weight, observed) <= best.fun + 1e-9
