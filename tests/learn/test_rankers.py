import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    estimator_checks_generator,
)

from benchmarks.accuracy_rankers import cross_validated
from holdsup import learn, rankings as rk
from holdsup.errors import InputError

NAMES = [name for name in learn.__all__ if name.endswith("Ranker")]
# The first two demand predictions with one column; the last is for other array libraries.
DO_NOT_APPLY = {
    "check_estimator_sparse_array",
    "check_estimator_sparse_matrix",
    "check_array_api_input",
}
LEARNERS = [name for name in NAMES if "Dummy" not in name]


def small(cls, **options):
    ranker = cls(**options)
    quick = {"n_estimators": 10, "random_state": 0}
    return ranker.set_params(**{k: v for k, v in quick.items() if k in ranker.get_params()})


def make(name, **options):
    return small(getattr(learn, name), **options)


def problem(name, rows=300, labels=4, deleted=0.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 2))
    scores = X @ rng.normal(size=(2, labels))
    y = rk.dense_ranks(scores.round() if "Partial" in name else scores)
    return X, y, rk.to_dense(np.where(rng.random(y.shape) < deleted, np.nan, y))


def as_rankings(y):
    """scikit-learn's checks pass classes or numbers: each picks one of the six orders."""
    if y is None:
        return None
    y = np.asarray(y).real.astype(float)
    if not y.size or not np.isfinite(y).all():
        return y
    orders = np.array(list(itertools.permutations([1, 2, 3])))
    return orders[y.reshape(len(y), -1)[:, 0].astype(int) % 6]


class OnAnyTarget:
    def fit(self, X, y, sample_weight=None):
        return super().fit(X, as_rankings(y), sample_weight)

    def score(self, X, y):
        return super().score(X, as_rankings(y))


# At module level, so that they can be pickled.
globals().update(
    {
        name: type(name, (OnAnyTarget, getattr(learn, name)), {"__module__": __name__})
        for name in NAMES
    }
)


@pytest.mark.parametrize("name", NAMES)
def test_scikit_learn_estimator_checks(name):
    ranker, ran = small(globals()[name]), 0
    for estimator, check in estimator_checks_generator(ranker):
        label = check.func.__name__
        # A copy of a row takes a neighbour's place, which a weight does not.
        copies = "KNeighbors" in name and "sample_weight_equivalence" in label
        if not copies and label not in DO_NOT_APPLY:
            check(estimator)
            ran += 1
    check_dataframe_column_names_consistency(name, ranker)
    assert ran > 35


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("labels", [2, 5, 20])
def test_predictions_are_valid_and_learnt_from_incomplete_rankings(name, labels):
    X, y, seen = problem(name, labels=labels, deleted=0.4)
    ranker = make(name).fit(X[:200], seen[:200])
    rk.check_ranking(ranker.predict(X), allow_ties="Partial" in name)
    baseline = make("DummyPartialLabelRanker" if "Partial" in name else "DummyLabelRanker")
    gain = ranker.score(X[200:], y[200:]) - baseline.fit(X[:200], seen[:200]).score(
        X[200:], y[200:]
    )
    assert gain == 0 if "Dummy" in name else gain > 0.2


@pytest.mark.parametrize("name", LEARNERS)
def test_a_flexible_ranker_returns_its_training_rankings_with_their_ties(name):
    X, y, _ = problem(name, rows=1200)
    ranker = make(name, weights="distance") if "KNeighbors" in name else make(name)
    assert_array_equal(ranker.fit(X, y).predict(X), y)


@pytest.mark.parametrize("name", NAMES)
def test_pipelines_searches_and_cross_validation(name):
    X, y, _ = problem(name, rows=90)
    X, y = pd.DataFrame(X), pd.DataFrame(y)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), make(name)),
        {"standardscaler__with_std": [True, False]},
        cv=3,
        error_score="raise",
    ).fit(X, y)
    scores = cross_val_score(search.best_estimator_, X, y, cv=3)
    assert scores.mean() == pytest.approx(search.best_score_)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("container", [sparse.csr_array, sparse.coo_matrix])
def test_sparse_features_predict_as_dense_ones_do(name, container):
    X, y, _ = problem(name, rows=60)
    expected = make(name).fit(X, y).predict(X)
    assert_array_equal(make(name).fit(container(X), y).predict(container(X)), expected)


def test_a_rarely_ranked_pair_counts_in_full():
    y = [[1, 2, np.nan]] * 50 + [[2, np.nan, 1]]
    assert_array_equal(
        learn.DummyLabelRanker().fit(np.zeros((51, 1)), y).predict([[0]]), [[2, 3, 1]]
    )


def test_a_leaf_that_is_silent_on_a_pair_follows_its_parent():
    X = [[0], [1], *[[10]] * 5]
    y = [[1, 2, np.nan], [1, 2, 3], *[[3, 2, 1]] * 5]
    tree = make("DecisionTreeLabelRanker", min_samples_leaf=1).fit(X, y)
    assert_array_equal(tree.predict([[0]]), [[1, 2, 3]])


@pytest.mark.parametrize("name", NAMES)
def test_weights_decide_between_equal_rows(name):
    X, y = np.zeros((2, 1)), [[1, 2], [2, 1]]
    assert_array_equal(make(name).fit(X, y, [1, 3]).predict(X[:1]), [[2, 1]])
    assert_array_equal(make(name).fit(X, y, [3, 1]).predict(X[:1]), [[1, 2]])


@pytest.mark.parametrize("options", [{}, {"splitter": "best", "bootstrap": True}])
def test_a_forest_is_the_same_for_any_number_of_workers(options):
    X, _, seen = problem("", deleted=0.3)
    one = make("RandomForestLabelRanker", **options).fit(X, seen)
    two = make("RandomForestLabelRanker", n_jobs=2, **options).fit(X, seen)
    assert_array_equal(one.predict(X), two.predict(X))
    assert one.feature_importances_.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "options", "y", "message"),
    [
        ("DummyLabelRanker", {}, [[1, 1], [1, 2]], "without ties"),
        ("DummyLabelRanker", {}, [[1, np.nan], [np.nan, 1]], "two labels or more"),
        ("DummyLabelRanker", {}, [np.arange(1, 8001)] * 2, "above the limit"),
        ("KNeighborsLabelRanker", {"weights": "far"}, [[1, 2]] * 2, "weights must be"),
        ("RandomForestLabelRanker", {"splitter": "x"}, [[1, 2]] * 2, "splitter must be"),
    ],
)
def test_bad_input_is_refused(name, options, y, message):
    with pytest.raises(InputError, match=message):
        make(name, **options).fit([[0], [1]], y)


@pytest.mark.usefixtures("shared")
def test_the_forests_beat_published_figures_on_glass():
    assert cross_validated(learn.RandomForestLabelRanker(random_state=0), "complete/glass") > 0.895
    ranker = learn.RandomForestPartialLabelRanker(random_state=0)
    assert cross_validated(ranker, "partial/glass") > 0.761
