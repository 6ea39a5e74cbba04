import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats

from holdsup import rankings
from holdsup.rankings import check_ranking, type_of_ranking

nan = np.nan
tables = arrays(
    float,
    st.tuples(st.integers(1, 5), st.integers(2, 7)),
    elements=st.sampled_from([0, 1, 2, 3, 4.5, nan]),
)


@pytest.mark.parametrize(
    ("kind", "inputs"),
    [
        (
            "label_ranking",
            [
                [[1, 3, 2], [3, 1, 2]],
                [[2, nan, 1]],
                [[nan] * 3],
                [[nan, 1, nan]],
                pd.DataFrame({"a": [1, 2], "b": pd.array([pd.NA, 1])}),
                np.ma.masked_equal([[1, 9, 2]], 9),
            ],
        ),
        ("partial_label_ranking", [[[1, 1, 2], [3, 1, 2]], [[1, 1, 1]]]),
        (
            "unknown",
            [
                [[1, 1, 3]],
                [1, 2],
                np.empty((0, 3)),
                [[1]],
                [[1, np.inf]],
                [[True, True]],
                [["1", "2"]],
                sparse.csr_array([[1, 2]]),
                [[0, 1]],
                [[1, 1.5]],
                [[nan, 2, nan]],
                [[1, 2], [1]],
                None,
                [[1, None]],
            ],
        ),
    ],
)
def test_type_of_ranking(kind, inputs):
    assert [type_of_ranking(y) for y in inputs] == [kind] * len(inputs)


def test_check_ranking_shows_the_first_invalid_row():
    assert check_ranking([[1, 1, 2], [3, 1, 2]], allow_ties=True).dtype == np.float64
    with pytest.raises(ValueError) as ties:
        check_ranking([[1, 1, 2], [3, 1, 2]])
    assert str(ties.value) == "Expected rankings without ties in y, got y[0] = [1 1 2]."
    with pytest.raises(ValueError) as gaps:
        check_ranking([[2, nan, 1], [3, 1, 2]])
    assert (
        str(gaps.value) == "Expected complete rankings in y, without unranked labels (NaN), "
        "got y[0] = [ 2. nan  1.]."
    )
    with pytest.raises(ValueError, match=r"dense.*Y\[1\]"):
        check_ranking([[1, 1, 2], [1, 1, 3]], input_name="Y")


@given(tables)
def test_ranks_equal_scipy(scores):
    for ours, convert, method in [
        (rankings.dense_ranks, rankings.to_dense, "dense"),
        (rankings.competition_ranks, rankings.to_competition, "min"),
        (rankings.mid_ranks, rankings.to_mid, "average"),
    ]:
        expected = stats.rankdata(-scores, method, axis=1, nan_policy="omit")
        np.testing.assert_array_equal(ours(scores), expected)
        np.testing.assert_array_equal(convert(rankings.mid_ranks(scores)), expected)


def test_only_rounding_ties():
    assert rankings.dense_ranks([0.1 + 0.2, 0.3, 0.3 - 1e-10, -np.inf, -np.inf]).tolist() == [
        1,
        1,
        2,
        3,
        3,
    ]
    assert rankings.dense_ranks([2e-30, 1e-30, 1e30]).tolist() == [2, 3, 1]


def test_ranking_from_order():
    np.testing.assert_array_equal(
        rankings.ranking_from_order([["c", ("a", "d")]], "abcd"), [[2, nan, 1, 2]]
    )
    with pytest.raises(ValueError, match="twice"):
        rankings.ranking_from_order([["a", "a"]], "ab")


@pytest.mark.filterwarnings("ignore")
@given(tables)
def test_tau_matrix_equals_scipy_on_the_labels_both_rank(ranks):
    expected = [[stats.kendalltau(a, b, nan_policy="omit").statistic for b in ranks] for a in ranks]
    np.testing.assert_allclose(rankings.tau_matrix(ranks), expected, atol=1e-12)


def test_tau_in_blocks_and_batches(monkeypatch):
    ranks = np.random.default_rng(0).integers(0, 9, (3, 6, 12))
    monkeypatch.setattr("holdsup.rankings.tau._BLOCK", 100)
    np.testing.assert_allclose(
        rankings.tau_matrix(ranks)[2], pd.DataFrame(ranks[2].T).corr("kendall")
    )
    assert rankings.tau_between([1.5, 1.5, 3], [1.5, 1.5, 3]) == 1


def test_metrics_equal_scikit_lr(shared):
    for case in json.loads((shared / "golden/rankings.json").read_text())["cases"]["metrics"]:
        for name in {"kendall_tau_score", "kendall_distance", "tau_x_score"} & set(case):
            value = getattr(rankings, name)(
                case["y_true"], case["y_pred"], sample_weight=case["sample_weight"]
            )
            assert value == pytest.approx(case[name])


def test_metrics_by_hand():
    assert rankings.kendall_distance([[1, 2, 3]], [[1, 3, 2]]) == pytest.approx(1 / 3)
    assert rankings.tau_x_score([[1, 1, 2]], [[1, 2, 3]]) == pytest.approx(2 / 3)
    with pytest.raises(ValueError, match="without ties in y_pred"):
        rankings.kendall_tau_score([[1, 2]], [[1, 1]])
