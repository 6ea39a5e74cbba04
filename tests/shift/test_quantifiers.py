import pickle

import numpy as np
import pytest
from hypothesis import given, strategies as st
from quapy.method import aggregative
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KernelDensity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from benchmarks.accuracy_shift import TOLERANCES, differences_from_quapy
from holdsup import shift
from holdsup.errors import InputError
from holdsup.shift.base import FittedClassifiers
from holdsup.shift.counting import solve_on_simplex

every = pytest.mark.parametrize("kind", shift.QUANTIFIERS.values())


@every
def test_estimator_contract(kind, two_classes):
    X, y = two_classes
    labels, classifier = np.array(["yes", "no"])[y], LogisticRegression()
    quantifier = clone(kind(classifier)).set_params(estimator__C=0.5)
    with pytest.raises(NotFittedError):
        quantifier.predict(X)
    assert quantifier.fit(X[:400], labels[:400]) is quantifier
    estimate = quantifier.predict(X[400:])
    assert list(quantifier.classes_) == ["no", "yes"]
    assert estimate.sum() == pytest.approx(1)
    assert estimate[0] == pytest.approx(y[400:].mean(), abs=0.1)
    assert not hasattr(quantifier.estimator, "coef_")
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(quantifier)).predict(X[400:]), estimate)


@every
def test_a_batch_equals_its_samples_one_by_one(kind, scores):
    P, y = scores(400)
    fitted = kind().fit_probabilities(P[:200, 1], y[:200])
    samples = np.random.default_rng(0).integers(200, 400, (6, 30))
    singly = [fitted.aggregate(P[rows]) for rows in samples]
    np.testing.assert_allclose(fitted.aggregate(P, samples), singly, atol=1e-9)


def test_each_agrees_with_quapy_on_real_probabilities(real):
    for name, gaps in differences_from_quapy(*real, n_samples=5).items():
        assert gaps.max() <= TOLERANCES[name], name


@pytest.mark.parametrize("n_classes", [2, 4])
def test_each_agrees_with_quapy_on_simulated_probabilities(scores, n_classes):
    for name, gaps in differences_from_quapy(*scores(1200, n_classes), n_samples=8).items():
        assert gaps.max() <= TOLERANCES[name], name


def test_cross_validated_rates_equal_quapys(three_classes):
    for name in ("ACC", "PACC"):
        theirs = getattr(aggregative, name)(LogisticRegression()).fit(*three_classes)
        ours = shift.QUANTIFIERS[name](LogisticRegression()).fit(*three_classes)
        np.testing.assert_allclose(ours.rates_, theirs.Pte_cond_estim_, atol=1e-12)


def test_emq_is_where_quapys_iteration_ends_if_left_to_run(scores):
    P, y = scores(900, 3, separation=1)
    sample = P[(y == 0) | (np.arange(900) < 300)]
    theirs, _ = aggregative.EMQ.EM(np.full(3, 1 / 3), sample, epsilon=1e-10)
    np.testing.assert_allclose(
        shift.EMQ().fit_probabilities(P, y).aggregate(sample), theirs, 0, 2e-5
    )


@given(st.integers(0, 1000), st.integers(2, 8), st.sampled_from([0.02, 1, 500]), st.integers(1, 60))
def test_emq_reaches_the_maximum_however_weak_or_sure_the_classifier(seed, n_classes, doubt, size):
    P = np.random.default_rng(seed).dirichlet(np.full(n_classes, doubt), size)
    q = shift.EMQ().fit_probabilities(np.eye(n_classes), np.arange(n_classes)).aggregate(P)
    # The likelihood is concave, so q is the maximum if no class has a slope above 1.
    assert q.min() >= 0 and (P / (P @ q)[:, None]).mean(0).max() < 1 + 1e-5


def test_emq_says_when_it_has_not_converged(scores):
    P, y = scores(200)
    with pytest.warns(ConvergenceWarning):
        shift.EMQ(max_iter=1).fit_probabilities(P, y).aggregate(P[y == 1])


def test_topsoe_equals_quapys(scores):
    P, y = scores(600)
    theirs = aggregative.DyS(LogisticRegression(), divergence="topsoe")
    theirs.classifier.classes_ = np.arange(2)
    theirs.aggregation_fit(P, y)
    ours, sample = shift.DyS(divergence="topsoe").fit_probabilities(P, y), P[P[:, 1] > 0.2]
    np.testing.assert_allclose(ours.aggregate(sample), theirs.aggregate(sample), atol=1e-5)


@pytest.mark.parametrize(("n_rows", "bandwidth"), [(200, 0.1), (3000, 0.1), (200, 0.001)])
def test_kernel_densities_equal_scikit_learns(scores, n_rows, bandwidth):
    (P, y), (points, _) = scores(n_rows), scores(50, seed=1)
    ours = shift.KDEy(bandwidth=bandwidth).fit_probabilities(P, y)._log_densities(points)
    kernel = KernelDensity(bandwidth=bandwidth, leaf_size=n_rows)
    theirs = [kernel.fit(P[y == k]).score_samples(points) for k in (0, 1)]
    np.testing.assert_allclose(ours[1] - ours[0], theirs[1] - theirs[0], rtol=1e-6, atol=1e-3)


def test_acc_stays_on_the_simplex():
    y, predicted = np.repeat([1, 0], 10), np.repeat([1, 0, 1, 0], [8, 2, 1, 9])
    fitted = shift.ACC().fit_probabilities(predicted, y)
    assert list(fitted.aggregate(np.repeat([1, 0], [9, 1]))) == [0, 1]


@given(st.integers(0, 1000), st.integers(2, 6))
def test_the_adjustment_is_the_least_squares_point_of_the_simplex(seed, n_classes):
    rng = np.random.default_rng(seed)
    rates = (rng.dirichlet(np.ones(n_classes), n_classes) + np.eye(n_classes)).T / 2
    observed = rng.dirichlet(np.full(n_classes, 0.5))
    naive = minimize(
        lambda q: np.square(rates @ q - observed).sum(),
        np.full(n_classes, 1 / n_classes),
        bounds=[(0, 1)] * n_classes,
        constraints={"type": "eq", "fun": lambda q: q.sum() - 1},
        tol=1e-14,
    )
    np.testing.assert_allclose(solve_on_simplex(rates, observed[None])[0], naive.x, atol=1e-5)


@pytest.mark.parametrize("kind", [shift.ACC, shift.PACC, shift.HDy, shift.DyS])
def test_a_classifier_that_knows_nothing_is_not_identifiable(kind):
    with pytest.raises(shift.NotIdentifiableError, match="not identifiable"):
        kind(DummyClassifier()).fit(np.zeros((100, 1)), np.arange(100) % 2)


def test_counting_needs_no_probabilities_and_the_rest_say_that_they_do(two_classes):
    X, y = two_classes
    assert shift.ACC(LinearSVC()).fit(X, y).predict(X[y == 1])[1] > 0.9
    with pytest.raises(InputError, match="CalibratedClassifierCV"):
        shift.PACC(LinearSVC()).fit(X, y)


def test_a_frozen_classifier_is_not_refitted(two_classes):
    X, y = two_classes
    backwards = LogisticRegression().fit(X, 1 - y)
    estimate = shift.CC(FrozenEstimator(backwards)).fit(X, y).predict(X)
    assert estimate[1] == pytest.approx(backwards.predict(X).mean())


def test_only_equal_classifiers_are_shared(two_classes):
    X, y = two_classes
    fit = FittedClassifiers(X, y).fit
    assert fit(LogisticRegression()) is fit(LogisticRegression())
    assert fit(LogisticRegression()) is not fit(LogisticRegression(C=2))
    scalers = (FrozenEstimator(StandardScaler().fit(X * factor)) for factor in (1, 2))
    first, second = (fit(make_pipeline(scaler, LogisticRegression())) for scaler in scalers)
    assert first is not second


def test_refusals(scores):
    P, y = scores(30, 3)
    fitted = shift.CC().fit_probabilities(P, y)
    for call, message in (
        (lambda: shift.HDy().fit_probabilities(P, y), "two classes"),
        (lambda: shift.CC().fit(P, y), "no classifier"),
        (lambda: fitted.predict(P), "aggregate"),
        (lambda: fitted.aggregate(P * 2), "sum to 1"),
        (lambda: fitted.aggregate(P[:0]), "a row for each case"),
        (lambda: fitted.aggregate(P, [[0, 30]]), "0 to 29"),
        (lambda: shift.CC().fit_probabilities(P, y % 2, [0, 1, 2]), "no rows of class 2"),
        (lambda: shift.KDEy(bandwidth=0).fit_probabilities(P, y), "bandwidth"),
    ):
        with pytest.raises(InputError, match=message):
            call()
