import choix
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import trim_mean

import holdsup
from benchmarks.simulate_evals import elo_covers, iqm_covers
from holdsup.report import tables
from tests.helpers import repeated


@given(seed=st.integers(0, 10_000), seeds=st.integers(2, 5), lower=st.booleans())
def test_the_columns_are_their_definitions(seed, seeds, lower):
    runs = np.random.default_rng(seed).random((4, 25, seeds))
    table = repeated(runs, metric="error_rate" if lower else "accuracy")
    result = holdsup.compare(table, anchor="m2", pool="iqm", quick=True)
    errors = runs.mean(axis=2) if lower else 1 - runs.mean(axis=2)
    wins = (errors[:, None] < errors).sum(axis=2)
    worths = choix.ilsr_pairwise_dense(wins * 1.0, tol=1e-12)
    for line in result.ranking:
        m = int(line.method[1:])
        assert line.win_rate == pytest.approx(wins[m].sum() / 75)
        assert line.elo == pytest.approx(1000 + 400 / np.log(10) * (worths[m] - worths[2]))
        assert line.improvability == pytest.approx((1 - errors.min(axis=0) / errors[m]).mean())
        assert line.score == line.iqm == pytest.approx(trim_mean(runs[m], 0.25, None))
    iqms = [line.iqm for line in result.ranking]
    assert iqms == sorted(iqms, reverse=not lower)


def test_the_anchor_moves_the_headline_of_elo_too():
    result = holdsup.compare(
        holdsup.example_path(), "accuracy", pool="elo", anchor="SVM", quick=True
    )
    assert [line.score for line in result.ranking] == [line.elo for line in result.ranking]
    assert {line.method: line.elo for line in result.ranking}["svm"] == 1000


def test_the_intervals_cover():
    assert np.mean([iqm_covers(seed, 5, skewed=False) for seed in range(1, 101)]) > 0.88
    assert np.mean([elo_covers(seed, 10) for seed in range(100)]) > 0.88


def test_bold_is_all_that_a_row_does_not_separate_from_its_best():
    means = np.array([[0.9, 0.9], [0.899, 0.6], [0.5, 0.5]])
    runs = means[..., None] + np.random.default_rng(0).normal(0, 0.01, (3, 2, 5))
    result = holdsup.compare(repeated(runs), quick=True)
    (table,) = tables.scores(result)
    assert {(row, table.columns[c]) for row, c in table.best} == {(0, "m0"), (0, "m1"), (1, "m0")}


def test_the_interquartile_mean_is_what_its_pool_tests():
    runs = np.random.default_rng(0).normal(0.5, 0.01, (2, 3, 20))
    runs[0] += 0.03
    runs[0, :, :2] = 0
    result = holdsup.compare(repeated(runs), pool="iqm", quick=True)
    assert result.verdict.winner == "m0" and runs[0].mean() < runs[1].mean()
    assert result.pairs[0].here.difference == pytest.approx(
        np.subtract(*trim_mean(runs.reshape(2, -1), 0.25, 1))
    )
