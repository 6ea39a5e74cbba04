import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from holdsup import rankings as rk
from holdsup.errors import InputError
from holdsup.rankings.search import search_rankings

RULES = [rk.borda, rk.copeland, rk.kemeny, rk.bucket_order, rk.bradley_terry, rk.plackett_luce]


def messy(seed, labels, rows=6):
    """Rankings with ties and unranked labels, and uneven weights."""
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, labels + 1, (rows, labels)).astype(float)
    scores[rng.random(scores.shape) < 0.2] = np.nan
    return rk.dense_ranks(scores), rng.integers(1, 4, rows)


seeds = st.integers(0, 10**6)


@given(seeds, st.integers(2, 6), st.booleans())
def test_pairwise_wins_equal_a_plain_count(seed, labels, weighted):
    y, weights = messy(seed, labels)
    expected = np.zeros((labels, labels))
    for row, weight in zip(y, weights, strict=True):
        for i, j in itertools.permutations(range(labels), 2):
            expected[i, j] += (weight if weighted else 1) * (
                (row[i] < row[j]) + (row[i] == row[j]) / 2
            )
    assert_array_equal(rk.pairwise_wins(y, sample_weight=weights if weighted else None), expected)


def test_borda_and_copeland_by_hand():
    y = [[1, 2, 3], [2, np.nan, 1]]
    assert_allclose(rk.borda(y).scores, [(3 + 4 / 3) / 2, 2, (1 + 8 / 3) / 2])
    assert_array_equal(rk.copeland(y).scores, [1.5, 1, 0.5])


@pytest.mark.parametrize("labels", range(2, 8))
@given(seed=seeds)
def test_kemeny_equals_brute_force(labels, seed):
    y, weights = messy(seed, labels)
    wins = rk.pairwise_wins(y, sample_weight=weights)
    orders = np.array(list(itertools.permutations(range(1, labels + 1))))
    costs = ((orders[:, :, None] > orders[:, None, :]) * wins).sum(axis=(1, 2))
    best = orders[costs == costs.min()]
    result = rk.kemeny(y, sample_weight=weights / 10)
    assert result.exact
    assert result.distance == pytest.approx(costs.min() / 10)
    assert (best == result.order).all(axis=1).any()
    assert_allclose(labels - result.scores, best.mean(axis=0))


def test_kemeny_is_exact_at_twenty_labels_and_search_comes_close(monkeypatch):
    y = rk.dense_ranks(np.random.default_rng(0).normal(size=(15, 20)))
    exact = rk.kemeny(y)
    monkeypatch.setattr(sys.modules["holdsup.rankings.kemeny"], "EXACT_LABELS", 3)
    searched = rk.kemeny(y)
    assert exact.exact and not searched.exact
    assert exact.distance <= searched.distance <= 1.01 * exact.distance


def test_kemeny_is_exact_for_many_labels_without_cycles():
    result = rk.kemeny([np.arange(1, 301)])
    assert result.exact and result.distance == 0
    assert_array_equal(result.ranking, np.arange(1, 301))


def bucket_distance(y, rankings):
    wins = rk.pairwise_wins(y)
    shares = np.divide(wins, wins + wins.T, out=np.full(wins.shape, 0.5), where=wins + wins.T > 0)
    rankings = np.atleast_2d(rankings)
    relation = (np.sign(rankings[:, None, :] - rankings[:, :, None]) + 1) / 2
    return np.abs(relation - shares).sum(axis=(1, 2)) / 2


@given(seeds, st.integers(2, 5))
def test_bucket_order_equals_brute_force(seed, labels):
    y, _ = messy(seed, labels, rows=3)
    result = rk.bucket_order(y)
    least = bucket_distance(y, list(itertools.product(range(labels), repeat=labels))).min()
    assert result.distance == pytest.approx(least)
    assert bucket_distance(y, result.ranking)[0] == pytest.approx(least)


@given(seeds, st.booleans())
def test_no_single_move_improves_a_searched_ranking(seed, ties):
    before, tied = np.random.default_rng(seed).normal(size=(2, 4, 6, 6))
    tied = tied + tied.mT
    found = search_rankings(before, tied if ties else None)
    rk.check_ranking(found, allow_ties=ties)

    def gain(problem, r):
        level = np.triu(r[:, None] == r, 1)
        return before[problem][r[:, None] < r].sum() + tied[problem][level].sum()

    for problem, label in itertools.product(range(4), range(6)):
        for position in np.arange(0.5, 7, 0.5 if ties else 1):
            moved = found[problem].copy()
            moved[label] = position
            assert gain(problem, moved) <= gain(problem, found[problem]) + 1e-9


def test_golden_values(shared):
    cases = json.loads((shared / "golden/rankings.json").read_text())["cases"]
    for case in cases["consensus"]:
        y = np.array(case["y"], dtype=float)
        assert rk.bucket_order(y).distance <= bucket_distance(y, case["bucket_pivot"])[0] + 1e-12
        if "mallows" in case:
            assert_array_equal(rk.borda(y).ranking, case["mallows"])
            assert_array_equal(rk.plackett_luce(y).ranking, case["plackett_luce"])
    for case in cases["metrics"]:
        for name in {"kendall_tau_score", "kendall_distance", "tau_x_score"} & set(case):
            value = getattr(rk, name)(
                case["y_true"], case["y_pred"], sample_weight=case["sample_weight"]
            )
            assert value == pytest.approx(case[name])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("labels", [3, 7, 30])
def test_equal_evidence_gives_equal_standing_in_any_order(rule, labels):
    for seed in range(8):
        y, weights = messy(seed, labels)
        # The last label gets a twin, and the first two each other's results as well as their own.
        y = np.column_stack([y, y[:, -1]])
        y = np.vstack([y, y[:, [1, 0, *range(2, labels + 1)]]])
        weights = np.tile(weights / 10, 2)
        ranking = rule(y, sample_weight=weights).ranking
        assert ranking[-1] == ranking[-2] and ranking[0] == ranking[1]
        rng = np.random.default_rng(seed)
        rows, columns = rng.permutation(len(y)), rng.permutation(labels + 1)
        shuffled = rule(y[rows][:, columns], sample_weight=weights[rows])
        assert_array_equal(shuffled.ranking, ranking[columns])


@pytest.mark.parametrize("rule", RULES)
def test_a_weight_is_that_many_copies(rule):
    y, weights = messy(3, 5)
    weights[0] = 0
    weighted, copied = rule(y, sample_weight=weights), rule(np.repeat(y, weights, axis=0))
    assert_allclose(weighted.to_frame(), copied.to_frame(), atol=1e-9)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "y", [[[1, 2, 3], [3, 1, 2], [2, 3, 1]], [[1, 1, 1]], [[np.nan, 1, np.nan]], [[np.nan] * 3]]
)
def test_a_cycle_or_no_evidence_ties_everything(rule, y):
    assert_array_equal(rule(y).ranking, [1, 1, 1])


@pytest.mark.parametrize("rule", RULES)
def test_bad_input_is_refused(rule):
    with pytest.raises(InputError, match="dense positions"):
        rule([[1, 1, 3]])
    for weights in ([1, 2], [-1], [0], [np.nan]):
        with pytest.raises(InputError, match="sample_weight"):
            rule([[1, 2]], sample_weight=weights)


@pytest.mark.parametrize("wins", [[[0, 1]], [[0, -1], [1, 0]], [[0, np.nan], [1, 0]]])
def test_bad_wins_are_refused(wins):
    with pytest.raises(InputError, match="wins must"):
        rk.kemeny_from_wins(wins)


def test_pooling_and_stored_results_load_no_heavy_library():
    code = (
        "import sys, holdsup.rankings as r; y = [[1, 2, 3], [2, 1, 3]]; r.kemeny(y);"
        "r.bradley_terry(y); print({'scipy', 'sklearn', 'numba', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
