"""Inputs on which the usual way gives a wrong answer."""

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup import InputError, compare
from tests.helpers import codes, mean_ranks, tidy, wide

nan = np.nan


def test_direction():
    accuracy = wide(C=[0.7] * 3, A=[0.9] * 3, B=[0.8] * 3)
    error = accuracy.set_index("dataset").rsub(1)
    for result in compare(accuracy, "accuracy"), compare(error, {"error": "lower"}):
        assert [(line.method, line.rank) for line in result.ranking] == [
            ("A", 1),
            ("B", 2),
            ("C", 3),
        ]
    assert compare(accuracy, "x:target=0.78").verdict.leader == "B"
    with pytest.raises(InputError, match="metrics='score:higher'"):
        compare(tidy("score", A=[1], B=[2]))


def test_pairs_are_joined_by_dataset():
    a = np.arange(10, 70, 10)
    frame = tidy(A=a, B=a + np.arange(1, 7))
    (pair,) = compare(pd.concat([frame[:6], frame[:5:-1]])).pairs
    assert (pair.a, pair.test, pair.p, pair.better) == ("B", "wilcoxon", 0.03125, "B")


def test_identical_methods_stay_in_the_family():
    x = np.arange(20.0)
    pairs = compare(wide(A=x, B=x, C=x + 1), "x:higher").pairs
    assert (pairs[2].a, pairs[2].b, pairs[2].p, pairs[2].ties) == ("A", "B", 1, 20)
    assert pairs[0].p_adjusted == pytest.approx(3 * pairs[0].p)


def test_one_order_on_ten_datasets():
    result = compare(wide(A=[0.9] * 10, B=[0.8] * 10, C=[0.7] * 10), "accuracy")
    assert result.omnibus.statistic == 20
    assert [pair.p_adjusted for pair in result.pairs] == pytest.approx([0.00586] * 3, abs=1e-5)
    assert result.groups == (("A",), ("B",), ("C",))
    assert result.verdict.winner == "A"


def test_an_absent_cell_is_noted_and_claims_nothing():
    frame = wide(**dict(zip("ABCD", np.random.default_rng(0).random((4, 12)), strict=True)))
    frame.loc[3, "B"] = nan
    result = compare(frame, "accuracy")
    assert not any(pair.significant for pair in result.pairs)
    assert result.omnibus.test == "skillings_mack"
    assert "B on d3" in result.notes[0].message


def test_absent_is_not_failed():
    columns = {"A": [0.9, 0.9, nan], "B": [0.8] * 3, "C": [0.7] * 3}
    absent, failed = compare(wide(**columns), "accuracy"), compare(tidy(**columns))
    assert mean_ranks(absent) == {"A": 1, "B": 2, "C": 3}
    assert "on 2 of the datasets" in absent.verdict.text
    assert mean_ranks(failed) == {"A": 1.6667, "B": 1.6667, "C": 2.6667}
    assert "1 failed run" in failed.verdict.text
    assert compare(wide(**columns), "accuracy", missing="worst").ranking == failed.ranking
    assert compare(tidy(**columns), missing="absent").ranking == absent.ranking
    assert compare(tidy(**columns).dropna()).ranking == absent.ranking
    assert compare(tidy(**columns).fillna(-np.inf)).ranking == failed.ranking
    assert compare(tidy(**columns), missing="impute").table.ranks[:, 2].tolist() == [2, 1, 3]
    with pytest.raises(InputError, match="A lacks a value of accuracy on d2"):
        compare(tidy(**columns), missing="error")


def test_a_failed_repeat_takes_the_worst_run_of_the_dataset():
    frame = pd.DataFrame({"method": list("AABB"), "fold": [0, 1, 0, 1], "rmse": [1, nan, 2, 9]})
    assert compare(frame).table.values.ravel().tolist() == [5, 5.5]


def test_a_failure_loses_a_tie():
    frame = pd.DataFrame({"method": list("ABC"), "auc": [0.9, 0.5, nan], "f1": [0.9, 0.5, 0.5]})
    assert mean_ranks(compare(frame, ["auc", "f1"], missing="worst")) == {"A": 1, "B": 2, "C": 3}


def test_no_claim_that_the_finished_datasets_reverse():
    result = compare(tidy(A=[0.5] * 40, B=[nan] * 35 + [0.9] * 5))
    assert result.pairs[0].p_adjusted < 0.001
    assert result.verdict.winner is None
    assert {"claim_withheld", "reading_changes_leader"} <= codes(result)
    assert "B would be first" in result.verdict.text


def test_a_metric_that_does_not_apply():
    frame = tidy(A=[0.9, 0.8], B=[0.7, 0.6]).assign(auc=[nan, nan, 0.9, 0.9])
    assert [card.id for card in compare(frame).table.metrics] == ["accuracy"]
    with pytest.raises(InputError, match="missing='worst'"):
        compare(frame, ["accuracy", "auc"])
    assert compare(frame, ["accuracy", "auc"], missing="available").verdict.leader == "A"


def test_a_pair_that_never_met_is_not_guessed():
    result = compare(wide(A=[0.9, nan], B=[nan, 0.9], C=[0.5, 0.5], D=[nan, nan]), "accuracy")
    assert np.isnan(result.pairs[0].p)
    assert "1 pair shares no dataset (A and B)" in result.verdict.text
    assert "D could not be ranked" in result.verdict.text


def test_too_little_data():
    assert [line.rank_set for line in compare(wide(A=[0.9, 0.8], B=[0.8, 0.9]), "acc").ranking] == [
        (1, 2)
    ] * 2
    for datasets in 8, 9:
        result = compare(
            wide(**{name: [i / 10] * datasets for i, name in enumerate("ABCDE")}), "acc"
        )
        assert ("it takes 9 datasets" in result.verdict.text) == (datasets == 8)
        assert result.verdict.winner == "E"
        assert all(pair.significant == (datasets == 9) for pair in result.pairs)


def test_one_dataset_is_ranked_and_not_tested():
    result = compare(wide(A=[0.8], B=[0.9]), "accuracy")
    assert (result.verdict.leader, result.verdict.winner, result.omnibus) == ("B", None, None)
    assert "nothing could be tested" in result.verdict.text


def test_the_scale_of_a_dataset_decides_nothing():
    frame = wide(
        A=np.r_[np.full(60, 1.01), np.full(40, 1000)], B=np.r_[np.ones(60), 2000 + np.arange(40)]
    )
    result = compare(frame, "points:higher")
    assert (result.verdict.leader, result.pairs[0].test, result.pairs[0].better) == (
        "A",
        "sign",
        None,
    )
    assert compare(frame, "points:higher", test="wilcoxon").pairs[0].better is None


def test_the_verdict_names_where_the_leader_loses():
    result = compare(wide(A=[0.9, 0.9, 0.1], B=[0.5, 0.5, 0.5]), "accuracy")
    assert "A trails B on d2." in result.verdict.text
    assert [(u.dataset, u.ahead) for u in result.verdict.exceptions] == [("d2", ("B",))]


def test_a_baseline_makes_the_family_smaller():
    frame = wide(**{name: [i / 10] * 8 for i, name in enumerate("ABCDE")})
    result = compare(frame, "acc", baseline="A")
    assert [(p.b, p.significant, p.p_adjusted) for p in result.pairs] == [
        ("A", True, pytest.approx(8 / 256))
    ] * 4
    assert result.verdict.could_be_best == ("E", "D", "C", "B")


def test_an_unbeaten_method_under_bradley_terry():
    result = compare(wide(A=[0.9] * 5, B=[0.8] * 5, C=[0.7] * 5), "acc", pool="bradley_terry")
    assert [line.method for line in result.ranking] == ["A", "B", "C"]
    assert "regulariz" in result.notes[0].message
    assert all(low < high for low, high in (line.rank_set for line in result.ranking))


def test_weights_by_metric_group_and_dataset():
    frame = tidy(A=[0.9, 0.9], B=[0.5, 0.5]).assign(f1=lambda f: f.accuracy, runtime=[9, 9, 1, 1])
    assert compare(frame).verdict.leader == "A"
    result = compare(frame, weights={"classification": 1, "cost": 2})
    assert (result.verdict.leader, result.settings["weights"]) == (
        "B",
        {"accuracy": 0.5, "f1": 0.5, "runtime": 2},
    )
    with pytest.raises(InputError, match="no weight for f1"):
        compare(frame, weights={"acc": 1})
    split = wide(A=[0.9, 0.9, 0.1], B=[0.5] * 3)
    assert mean_ranks(compare(split, "acc", dataset_weights={"d2": 3})) == {"B": 1.4, "A": 1.6}


def test_percentages():
    fractions = wide(A=[0.9, 0.8, 0.75], B=[0.6, 0.85, 0.5])
    assert (
        compare(fractions.set_index("dataset") * 100, "accuracy").pairs
        == compare(fractions, "accuracy").pairs
    )
    with pytest.raises(InputError, match="at most 1 for B"):
        compare(fractions.assign(A=fractions.A * 100), "accuracy")


def test_scores_are_taken_as_they_are():
    scores = holdsup.read_scores(holdsup.example_path(), "accuracy")
    assert scores.to_xarray().sizes == {"method": 7, "dataset": 20, "metric": 1, "repeat": 5}
    assert compare(scores).ranking == compare(scores.to_frame(), repeats="folds").ranking
    with pytest.raises(InputError, match="already read"):
        compare(scores, exclude="svm")
