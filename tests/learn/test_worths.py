import itertools

import choix
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import TypeAdapter
from scipy.optimize import minimize
from scipy.special import logsumexp

from holdsup import rankings as rk
from holdsup.arrays import plain
from holdsup.errors import InputError

MODELS = [rk.bradley_terry, rk.plackett_luce]


def drawn(seed, rows, truth, missing=0.0):
    rng = np.random.default_rng(seed)
    scores = truth + rng.gumbel(size=(rows, len(truth)))
    return rk.dense_ranks(np.where(rng.random(scores.shape) < missing, np.nan, scores))


@pytest.mark.parametrize("missing", [0, 0.3])
def test_both_models_agree_with_choix(missing):
    y = drawn(0, 40, np.linspace(1, -1, 6), missing)
    orders = [np.argsort(row)[: np.isfinite(row).sum()].tolist() for row in y]
    pairs = [pair for order in orders for pair in itertools.combinations(order, 2)]
    expected = choix.ilsr_pairwise(6, pairs, tol=1e-12)
    assert_allclose(rk.bradley_terry(y).scores, expected, atol=1e-8)
    assert_allclose(rk.bradley_terry_from_wins(rk.pairwise_wins(y)).scores, expected, atol=1e-8)
    expected = choix.ilsr_rankings(6, orders, tol=1e-12)
    assert_allclose(rk.plackett_luce(y).scores, expected, atol=1e-8)


def test_plackett_luce_with_ties_maximizes_its_likelihood():
    y = rk.to_dense(np.ceil(drawn(1, 15, np.linspace(1, -1, 5), 0.2) / 2))

    def loss(scores):
        cells = np.argwhere(np.isfinite(y))
        return sum(logsumexp(scores[y[i] >= y[i, j]]) - scores[j] for i, j in cells)

    expected = minimize(loss, np.zeros(5)).x
    assert_allclose(rk.plackett_luce(y).scores, expected - expected.mean(), atol=1e-4)


def test_two_labels_have_the_log_odds_and_its_standard_error():
    result = rk.bradley_terry_from_wins([[0, 30], [10, 0]])
    assert_allclose(result.worths, [0.75, 0.25])
    assert_allclose(2 * result.standard_errors, np.sqrt(1 / 30 + 1 / 10), rtol=1e-6)
    assert not result.regularized and not result.notes
    assert_allclose(rk.bradley_terry([[1, 2], [1, 1]]).worths, [0.75, 0.25])


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("rows", "labels"), [(5, 3), (1, 2), (10_000, 4), (3, 150)])
def test_an_unbeaten_label_is_regularized_with_a_note(model, rows, labels):
    order = np.arange(1, labels + 1)
    result = model([order] * rows)
    low, high = result.interval()
    assert_array_equal(result.ranking, order)
    assert result.regularized and "regularized" in result.notes[0].message
    assert np.isfinite(high - low).all() and (high - low > 0.5).all()


@pytest.mark.parametrize("model", MODELS)
def test_an_unbeaten_label_with_few_rows_stays_first(model):
    result = model([list(range(1, 11))] * 2 + [[np.nan, *range(1, 10)]] * 100)
    assert_array_equal(result.ranking, range(1, 11))


def test_groups_that_never_meet_are_named_as_such():
    result = rk.bradley_terry([[1, 2, np.nan, np.nan], [np.nan, np.nan, 1, 2]])
    assert "never meet" in result.notes[0].message
    assert_array_equal(result.ranking, [1, 2, 1, 2])


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("rows", [5, 30])
def test_intervals_cover(model, rows):
    truth = np.linspace(1, -1, 6)
    ends = np.array([model(drawn(seed, rows, truth)).interval() for seed in range(150)])
    assert 0.93 <= ((ends[:, 0] <= truth) & (truth <= ends[:, 1])).mean() < 1


@pytest.mark.parametrize("rule", [rk.bradley_terry, rk.kemeny, rk.bucket_order])
def test_results_survive_json(rule):
    result = rule([[1, 2, 3]] * 5)
    assert plain(TypeAdapter(type(result)).validate_python(plain(result))) == plain(result)


@pytest.mark.parametrize("anchor", [2, "svm"])
def test_an_anchor_must_be_the_index_of_a_label(anchor):
    with pytest.raises(InputError, match="index of one of the 2 labels"):
        rk.bradley_terry([[1, 2], [2, 1]], anchor=anchor)
