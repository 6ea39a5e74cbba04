import mlquantify.counting
import mlquantify.likelihood
import mlquantify.model_selection
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from joblib import parallel_config
from quapy.method import aggregative
from scipy import sparse, stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from holdsup import shift
from holdsup.errors import InputError
from holdsup.shift import CC, apply_protocol


def counts_of(protocol, class_sizes):
    classes = np.arange(len(class_sizes))
    return protocol.counts(np.array(class_sizes), classes, np.random.default_rng(0))


@pytest.mark.parametrize(("n_classes", "size"), [(2, 11), (3, 66), (4, 286), (5, 1001)])
def test_the_grid_is_complete(n_classes, size):
    counts = counts_of(shift.APP(), [9] * n_classes)
    assert len(np.unique(counts, axis=0)) == len(counts) == size
    assert (counts % 10 == 0).all() and (counts.sum(1) == 100).all()


def test_too_much_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="upp"):
        counts_of(shift.APP(n_prevalences=21), [9] * 30)
    with pytest.raises(InputError, match="limit"):
        counts_of(shift.UPP(n_prevalences=10**12), [9, 9])


def test_largest_remainders():
    assert list(shift.class_counts([0.29, 0.71], 100)) == [29, 71]
    assert list(shift.class_counts([0.55, 0.45, 0], 10)) == [6, 4, 0]


@given(st.lists(st.integers(0, 50), min_size=2, max_size=8).filter(any), st.integers(1, 999))
def test_counts_sum_to_the_size_and_are_within_one_of_exact(weights, size):
    shares = np.array(weights) / sum(weights)
    counts = shift.class_counts(shares, size)
    assert counts.sum() == size and (np.abs(counts - shares * size) < 1).all()


def test_each_random_protocol_has_its_distribution():
    uniform = counts_of(shift.UPP(10_000), [5, 5, 90]) / 10_000
    assert stats.kstest(uniform[:, 0], stats.beta(1, 2).cdf).pvalue > 0.01
    natural = counts_of(shift.NPP(), [20, 80])[:, 0]
    assert (natural.mean(), natural.std()) == pytest.approx((20, 4), abs=0.4)
    for reference in ([0.9, 0.1], [0.1] * 10):
        even = counts_of(shift.EvenShift(100_000, 50), np.multiply(reference, 100)) / 100_000
        steps = (np.arange(50) + 0.5) / 50 * 1.8 / len(reference)
        np.testing.assert_allclose(np.abs(even - reference).mean(1), steps, atol=1e-4)


def test_split_gives_rows_of_the_prevalence_asked_for(two_classes):
    X, y = two_classes
    samples = shift.PPP(50, [0.1, 0.8], repeats=2, random_state=0).split(X, y)
    assert [y[rows].mean() for rows in samples] == [0.1, 0.1, 0.8, 0.8]


class Spy:
    """Its features are a row's number and its label, which it reads off."""

    def fit(self, X, y):
        self.fitted_on, self.tested_on = set(X[:, 0]), []

    def predict(self, X):
        self.tested_on.append(X[:, 0])
        return {1: X[:, 1].mean(), 0: 1 - X[:, 1].mean()}


def test_fitting_rows_never_test_and_prevalences_are_as_realized():
    y = np.arange(200) % 4 // 3
    run = apply_protocol(Spy(), np.column_stack([np.arange(200), y]), y, "upp", batch_size=7)
    spy, tested = run["estimator"], set(np.ravel(run["estimator"].tested_on))
    assert (len(spy.fitted_on), len(tested)) == (120, 80) and not spy.fitted_on & tested
    assert y[list(spy.fitted_on)].mean() == 0.25
    assert run["MAE"].max() < 1e-12


class Counting(LogisticRegression):
    calls = 0

    def decision_function(self, X):
        Counting.calls += 1
        return super().decision_function(X)


@pytest.mark.parametrize("kind", [CC, aggregative.CC, mlquantify.counting.CC])
def test_every_librarys_cc_sees_the_same_samples_after_one_pass(kind, three_classes):
    Counting.calls = 0
    run = apply_protocol(kind(Counting()), *three_classes, random_state=1)
    assert Counting.calls == 1
    ours = apply_protocol(CC(LogisticRegression()), *three_classes, random_state=1)
    for key in ("true_prevalences", "predicted_prevalences", "mae"):
        np.testing.assert_allclose(run[key], ours[key], atol=1e-12)


@pytest.mark.parametrize(
    "kind", [aggregative.PACC, aggregative.EMQ, mlquantify.counting.ACC, mlquantify.likelihood.EMQ]
)
def test_other_libraries_answer_as_they_do_on_their_own(kind, two_classes):
    X, y = two_classes
    fitted = kind(LogisticRegression()).fit(X[:300], y[:300])
    protocol = shift.UPP(40, 4, random_state=0)
    run = apply_protocol(fitted, X[300:], y[300:], protocol, fit=False)
    alone = [fitted.predict(X[300:][rows]) for rows in protocol.split(X[300:], y[300:])]
    alone = [list(a.values()) if isinstance(a, dict) else a for a in alone]
    np.testing.assert_allclose(run["predicted_prevalences"], alone, atol=1e-6)


def test_another_librarys_protocol_object(two_classes):
    protocol = mlquantify.model_selection.APP(20, 5, random_state=0)
    run = apply_protocol(CC(LogisticRegression()), *two_classes, protocol)
    assert run["batch_size"] == 20
    assert sorted(run["true_prevalences"][:, 0]) == [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.coo_matrix, np.ndarray.tolist])
def test_a_seed_fixes_the_result_whatever_the_row_order(form, two_classes):
    (X, y), order = two_classes, np.random.default_rng(0).permutation(600)
    first, second = (
        apply_protocol(CC(RandomForestClassifier(3)), form(X[rows]), y[rows], random_state=3)
        for rows in (np.arange(600), order)
    )
    np.testing.assert_array_equal(first["predicted_prevalences"], second["predicted_prevalences"])


def test_workers_change_nothing(two_classes):
    quantifier = aggregative.CC(LogisticRegression())
    with parallel_config("threading"):
        one, two = (
            apply_protocol(quantifier, *two_classes, random_state=0, n_jobs=n) for n in (1, 2)
        )
    np.testing.assert_array_equal(one["mae"], two["mae"])


def test_text_and_scoring():
    texts, y = (
        [f"good {i}" for i in range(30)] + [f"bad {i}" for i in range(30)],
        np.arange(60) // 30,
    )

    def smoothing(true, predicted, eps):
        return eps

    quantifier = shift.PACC(make_pipeline(CountVectorizer(), LogisticRegression()))
    run = apply_protocol(quantifier, texts, y, scoring=["rae", smoothing], batch_size=50)
    expected = shift.rae(run["true_prevalences"], run["predicted_prevalences"], eps=0.01)
    np.testing.assert_array_equal(run["RAE"], expected)
    assert (run["smoothing"] == 0.01).all()


def test_a_class_with_no_rows_is_named(three_classes):
    X, y = three_classes
    fitted, rows = CC(LogisticRegression()).fit(X, y), y != "bee"
    with pytest.raises(InputError, match="'bee'"):
        apply_protocol(fitted, X[rows], y[rows], fit=False)
    run = apply_protocol(fitted, X[rows], y[rows], "ppp", prevalences=[0.3, 0, 0.7], fit=False)
    assert run["true_prevalences"].tolist() == [[0.3, 0, 0.7]]


def test_a_plain_classifier_is_pointed_to_cc(two_classes):
    with pytest.raises(InputError, match=r"CC\(LogisticRegression"):
        apply_protocol(LogisticRegression(), *two_classes)


@pytest.mark.parametrize(
    "keywords",
    [
        {"protocol": "grid"},
        {"protocol": "ppp"},
        {"protocol": "ppp", "prevalences": [[0.5, 0.6]]},
        {"protocol": shift.UPP(), "batch_size": 5},
        {"prevalences": [0.5]},
        {"test_size": 0},
        {"test_size": None},
        {"batch_size": 0},
        {"n_prevalences": 1},
        {"scoring": "accuracy"},
        {"random_state": -1},
    ],
)
def test_bad_arguments(keywords, two_classes):
    with pytest.raises(InputError):
        apply_protocol(CC(LogisticRegression()), *two_classes, **keywords)
