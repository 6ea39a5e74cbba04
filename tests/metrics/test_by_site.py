import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.exceptions import UndefinedMetricWarning

from holdsup.metrics import report_metrics_by_site as report

Y = np.array([0, 1, 0, 1, 0, 1])
P = np.array([0.1, 0.9, 0.2, 0.4, 0.3, 0.8])
S = np.array(list("AABBCC"))


def only(result):
    (values,) = result.values()
    return values


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize("by_name", [False, True])
def test_golden_cases(shared, by_name):
    for case in json.loads((shared / "golden/sites.json").read_text())["cases"]:
        metrics = [name if by_name else getattr(sk, name) for name in case["metrics"]]
        arguments = [case[key] for key in ("y_true", "y_pred", "sites")]
        arguments += [metrics, case["metric_kwargs"], case["overall_performance"]]
        expected = case.get("correct_output") or case.get("peer_output")
        if expected is None:
            with pytest.raises(ValueError, match="y_true=4, y_pred=4, sites=6"):
                report(*arguments)
            continue
        result = report(*arguments)
        assert list(result) == list(expected)
        for name, values in expected.items():
            assert list(map(str, result[name])) == list(values), case["name"]
            wanted = np.array(list(values.values()), float)
            np.testing.assert_allclose(list(result[name].values()), wanted, err_msg=case["name"])


def test_a_shared_threshold_reaches_labels_only_and_is_left_in_the_dict():
    keywords = {"threshold": 0.3}
    metrics = [
        sk.accuracy_score,
        sk.recall_score,
        sk.roc_auc_score,
        sk.mean_absolute_error,
        "brier",
    ]
    result = report(Y, P, S, metrics, keywords, True)
    assert keywords == {"threshold": 0.3}
    expected = [5 / 6, 1, 1, np.abs(Y - P).mean(), np.square(Y - P).mean()]
    assert [values["overall"] for values in result.values()] == pytest.approx(expected)


@pytest.mark.parametrize("labels", [(1, 2), (-1, 1), ("no", "yes"), (False, True)])
@pytest.mark.parametrize("metric", [sk.recall_score, "recall", partial(sk.fbeta_score, beta=1e9)])
def test_scores_become_the_truths_own_labels(labels, metric):
    y = [labels[value] for value in Y]
    assert only(report(y, P, S, metric)) == pytest.approx({"A": 1, "B": 0, "C": 1})
    turned = only(report(y, 1 - P, S, metric, {"pos_label": labels[0]}))
    assert turned == pytest.approx({"A": 1, "B": 1, "C": 1})


def test_pos_label_says_whose_scores_they_are():
    result = report(Y, 1 - P, S, [sk.roc_auc_score, sk.log_loss], {"pos_label": 0}, True)
    assert result["roc_auc_score"]["overall"] == 1
    assert result["log_loss"]["overall"] == pytest.approx(sk.log_loss(Y, P))


def test_matrices_go_through_argmax_and_stay_whole_for_scores():
    y, p = list("abcabb"), np.eye(3)[[0, 1, 2, 0, 1, 0]] * 0.7 + 0.1
    result = report(y, p, [1, 1, 1, 2, 2, 2], [sk.accuracy_score, sk.log_loss])
    assert result["accuracy_score"] == pytest.approx({1: 1, 2: 2 / 3})
    assert result["log_loss"][2] == pytest.approx(-np.log([0.8, 0.8, 0.1]).mean())
    assert only(report(Y, np.c_[1 - P, P], S, sk.roc_auc_score)) == {"A": 1, "B": 1, "C": 1}


def test_another_function_gets_labels_only_if_a_threshold_asks():
    def accuracy_score(y, p):
        return np.sum(p)

    assert only(report(Y, P, S, accuracy_score))["B"] == pytest.approx(0.6)
    assert only(report(Y, P, S, accuracy_score, {"threshold": 0.35}))["B"] == 1


def test_labels_that_the_truth_lacks_stay_apart():
    y, p = [0, 1, 2, 2], [0, 3, 4, 2]
    found = only(report(y, p, [1] * 4, partial(sk.f1_score, average="macro")))[1]
    assert found == pytest.approx(sk.f1_score(y, p, average="macro"))


@pytest.mark.parametrize(
    ("y", "p", "sites", "cause"),
    [
        (Y, P * 10, S, r"outside \[0, 1\]"),
        (Y, np.r_[P[:5], np.nan], S, "NaN"),
        ([0, 1, 2] * 2, P, S, "3 classes"),
        (Y, P, [*"AABBC", None], "sites has 1 missing"),
        (Y, P, [*"AABBC", ""], "sites has 1 missing"),
        (Y, P, pd.Series([1, 1, 2, 2, 3, None], dtype="Int64"), "sites has 1 missing"),
        ([], [], [], "above 0"),
    ],
)
def test_errors_name_the_cause(y, p, sites, cause):
    with pytest.raises(ValueError, match=cause):
        report(y, p, sites, sk.accuracy_score)


def test_nothing_is_overwritten():
    macro = partial(sk.f1_score, average="macro")
    result = report(Y, P, ["overall", "overall", 1, 1, "1", "1"], [sk.f1_score, macro], None, True)
    assert list(result) == ["f1_score", "f1_score_2"]
    assert list(result["f1_score"]) == ["overall", 1, "1", "overall (site)"]
    assert list(result["f1_score"].values()) == pytest.approx([0.8, 0, 1, 1])


@pytest.mark.parametrize(
    "metric", [sk.recall_score, sk.roc_auc_score, sk.average_precision_score, "auc", "f1", "mcc"]
)
def test_undefined_is_nan_with_site_and_reason(metric):
    with pytest.warns(UndefinedMetricWarning, match="at site 'b': no positives"):
        values = only(report([0, 1, 0, 0], [0, 1, 0, 0], list("aabb"), metric))
    assert values["a"] == 1 and np.isnan(values["b"])


def test_weights_series_and_plain_values():
    weight, index = [1, 2, 3, 4, 5, 6], [5, 3, 1, 0, 2, 4]
    metrics = {"own": sk.accuracy_score, "named": "acc"}
    sites = pd.Series([10, 10, 2, 2, 2, 2], index)
    result = report(pd.Series(Y), pd.Series(P, index), sites, metrics, sample_weight=weight)
    assert result["own"] == result["named"] == pytest.approx({2: 14 / 18, 10: 1})
    assert {(type(k), type(v)) for k, v in result["own"].items()} == {(int, float)}
