"""The values that `sites` publishes, against scikit-learn and against cases worked by hand."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

import holdsup
from benchmarks.simulate_sites import worse_rate
from holdsup.metrics import report_metrics_by_site
from tests.helpers import tidy

AVERAGES = {
    f"{name}_{average}": partial(getattr(sk, f"{name}_score"), average=average, zero_division=0)
    for name in ("precision", "recall", "f1", "jaccard")
    for average in ("macro", "weighted", "micro")
    if (name, average) != ("jaccard", "micro")
}
OF_LABELS = {
    "accuracy": sk.accuracy_score,
    "error_rate": sk.zero_one_loss,
    "hamming_loss": sk.hamming_loss,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "precision": AVERAGES["precision_macro"],
    "iou": AVERAGES["jaccard_macro"],
    **AVERAGES,
}
OF_QUANTITIES = {
    "mae": sk.mean_absolute_error,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "rmsle": sk.root_mean_squared_log_error,
    "medae": sk.median_absolute_error,
    "max_error": sk.max_error,
    "r2": sk.r2_score,
    "explained_variance": sk.explained_variance_score,
    # scikit-learn divides by no less than 2e-16.
    "mape": lambda y, p: sk.mean_absolute_percentage_error(y * 2.0**200, p * 2.0**200),
    "wape": lambda y, p: np.abs(p - y).sum() / np.abs(y).sum(),
    "bias": lambda y, p: (p - y).mean(),
}


def compare(frame, metrics, models="m", **options):
    site = "site" if "site" in frame else None
    options = {"n_draws": 20, "quick": True} | options
    return holdsup.compare_predictions(
        frame, truth="y", site=site, predictions=models, metrics=metrics, **options
    )


def scores_of(result):
    return {line.method: line.score for line in result.ranking}


def check(frame, oracles, predicted=lambda part: part.m, **options):
    parts = {None: frame, **dict(iter(frame.groupby("site")))}
    estimates = compare(frame, list(oracles), **options).estimates
    assert len(estimates) == len(parts) * len(oracles)
    for estimate in estimates:
        part = parts[estimate.site]
        with warnings.catch_warnings(action="ignore"):
            expected = oracles[estimate.metric](part.y, predicted(part))
        assert estimate.value == pytest.approx(expected, rel=1e-7, abs=0), estimate


def test_labels_with_absent_and_never_predicted_classes_in_mixed_case():
    rng, labels = np.random.default_rng(0), ["Tumor", "normal", "Cyst", "benign"]
    classes = {
        "all": (labels, labels),
        "never predicted": (labels, labels[:2]),
        "absent but predicted": (labels[1:], labels),
        "absent": (labels[:2], labels[:2]),
        "no class": (labels, [*labels, "refused"]),
    }
    frame = pd.concat(
        pd.DataFrame({"site": site, "y": rng.choice(true, 60), "m": rng.choice(called, 60)})
        for site, (true, called) in classes.items()
    )
    check(frame, OF_LABELS)
    found = report_metrics_by_site(
        frame.y, frame.m, frame.site, sk.precision_score, {"average": "macro"}
    )
    for site, part in frame.groupby("site"):
        expected = AVERAGES["precision_macro"](part.y, part.m)
        assert found["precision_score"][site] == pytest.approx(expected)


def test_quantities_at_extreme_scales():
    rng = np.random.default_rng(0)
    scales = {"tiny": (0, 1e-30), "plain": (0, 1), "offset": (1e9, 1), "huge": (0, 1e30)}
    frame = pd.concat(
        pd.DataFrame({"site": site, "y": start + unit * y, "m": start + unit * (y + error)})
        for site, (start, unit) in scales.items()
        for y, error in [(rng.uniform(1, 9, 30), rng.normal(0.1, 0.2, 30))]
    )
    check(frame, OF_QUANTITIES)


def fitted(labels):
    rng = np.random.default_rng(0)
    y = rng.choice(labels, 200)
    x = pd.get_dummies(y).to_numpy() + rng.normal(size=(200, len(labels)))
    return y, LogisticRegression().fit(x, y).predict_proba(x)


def test_predict_proba_is_read_in_scikit_learns_order():
    y, p = fitted(["Tumor", "normal"])
    for given in p, p[:, 1]:
        found = report_metrics_by_site(y, given, ["a"] * 200, [sk.roc_auc_score, "auc", "accuracy"])
        for name in "auc", "roc_auc_score":
            assert found[name]["a"] == pytest.approx(sk.roc_auc_score(y, p[:, 1]))
        assert found["accuracy"]["a"] == sk.accuracy_score(y, np.unique(y)[p.argmax(axis=1)])
    recall = report_metrics_by_site(y, p, ["a"] * 200, "recall", {"pos_label": "Tumor"})
    assert recall["recall"]["a"] == pytest.approx((p[y == "Tumor", 0] > 0.5).mean())


def test_columns_of_probabilities_with_labels_in_mixed_case():
    y, p = fitted(["Tumor", "normal", "benign"])
    frame = pd.DataFrame(p, columns=[*"uvw"]).assign(y=y, site="a")
    oracles = {
        "auc": partial(sk.roc_auc_score, multi_class="ovr"),
        "log_loss": sk.log_loss,
        "brier": lambda y, p: ((pd.get_dummies(y) - p) ** 2).sum(axis=1).mean(),
    }
    check(frame, oracles, lambda part: p, models={"m": [*"uvw"]})
    assert report_metrics_by_site(y, p, frame.site, "log_loss")["log_loss"]["a"] == pytest.approx(
        sk.log_loss(y, p)
    )


def test_never_predicting_a_class_does_not_pay():
    y = np.repeat([*"abcd"], 40)
    every = np.where(np.arange(160) % 4 == 0, np.roll(y, 40), y)
    frame = pd.DataFrame({"y": y, "every": every, "two": np.where(y == "a", "a", "b")})
    found = scores_of(compare(frame, "precision", ["every", "two"]))
    assert found == pytest.approx({"every": 0.75, "two": (1 + 1 / 3) / 4})


def test_mape_is_undefined_where_a_truth_is_zero():
    frame = pd.DataFrame({"y": np.arange(20.0), "m": np.arange(20) + 0.1})
    with pytest.raises(holdsup.InputError, match="a truth is 0, which wape"):
        compare(frame, "mape")
    result = compare(frame.assign(site=np.repeat(["low", "high"], 10)), "mape")
    assert scores_of(result)["m"] == pytest.approx((0.1 / frame.y[10:]).mean())
    with pytest.warns(UserWarning, match="wape"):
        found = report_metrics_by_site(
            frame.y, frame.m, [1] * 20, sk.mean_absolute_percentage_error
        )
    assert np.isnan(found["mean_absolute_percentage_error"][1])


@pytest.mark.parametrize("metric", ["rmsle", {"msle:lower": sk.mean_squared_log_error}])
def test_a_logarithm_below_minus_one_is_refused(metric):
    with pytest.raises(holdsup.InputError, match="-1"):
        compare(pd.DataFrame({"y": np.arange(9) / 2, "m": np.arange(9) - 3.5}), metric)


def test_opposite_biases_do_not_cancel():
    rng, off = np.random.default_rng(0), np.repeat([5, -5], 100)
    y = rng.normal(size=200)
    frame = pd.DataFrame({"y": y, "site": off, "wild": y + off, "steady": y + 0.5})
    frame[["wild", "steady"]] += rng.normal(0, 0.01, (200, 2))
    for metrics in "bias", ["bias", "mae"]:
        assert compare(frame, metrics, ["wild", "steady"], n_draws=200).verdict.winner == "steady"
    result = compare(frame, "bias", ["wild", "steady"])
    assert scores_of(result) == pytest.approx({"steady": 0.5, "wild": 5}, abs=0.01)
    assert result.headline == "mean |bias|"
    table = tidy("bias", wild=[5, -5], steady=[0.5, 0.5])
    assert scores_of(holdsup.compare(table, pool="raw_mean")) == {"steady": 0.5, "wild": 5}


def test_noise_at_many_sites_is_not_taken_for_bias():
    def claim(seed):
        y, a, b = np.random.default_rng(seed).normal(size=(3, 1600))
        frame = pd.DataFrame({"y": y, "site": np.arange(1600) % 40, "a": y + a, "b": y + 4 * b})
        return compare(frame, "bias", ["a", "b"], n_draws=100).pairs[0].significant

    assert sum(map(claim, range(15))) <= 1


@pytest.mark.parametrize("weighted", [False, True])
def test_the_headline_of_a_ratio_is_its_pooled_value(weighted):
    rng = np.random.default_rng(0)
    site = np.repeat([*"abcd"], [900, 100, 50, 50])
    y = rng.random(1100) < np.repeat([0.02, 0.9, 0.5, 0], [900, 100, 50, 50])
    frame = pd.DataFrame({"y": y * 1, "site": site, "w": rng.uniform(1, 3, 1100)})
    frame["m"] = np.where(rng.random(1100) < np.where(site == "a", 0.6, 0.95), y, ~y) * 1
    frame["shy"] = frame.y * (site == "b")
    weight = frame.w if weighted else None
    for metric, oracle in {
        "recall": sk.recall_score,
        "precision": sk.precision_score,
        "specificity": partial(sk.recall_score, pos_label=0),
        "npv": partial(sk.precision_score, pos_label=0),
        "f1": sk.f1_score,
        "iou": sk.jaccard_score,
    }.items():
        result = compare(frame, metric, ["m", "shy"], sample_weight="w" if weighted else None)
        expected = {m: oracle(frame.y, frame[m], sample_weight=weight) for m in ("m", "shy")}
        assert scores_of(result) == pytest.approx(expected)
        assert abs(result.pairs[0].effect) == pytest.approx(abs(expected["m"] - expected["shy"]))


def test_missing_cases_do_not_carry_a_figure_to_the_end_of_its_range():
    hard = np.arange(200) < 100
    frame = pd.DataFrame({"y": np.arange(200) / 7})
    frame["all"], frame["some"] = (
        frame.y + np.where(hard, 1000, 1),
        np.where(hard, frame.y + 2500, np.nan),
    )
    assert scores_of(compare(frame, "mae", ["all", "some"])) == pytest.approx(
        {"some": 2.5 * 500.5, "all": 500.5}
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_brier_score_above_one_is_of_several_classes_and_not_a_percentage(sign):
    name = "brier" if sign == 1 else "neg_brier_score"
    table = tidy(name, good=sign * np.array([0.02, 0.6, 0.3]), bad=sign * np.array([1.2, 1.4, 1.1]))
    result = holdsup.compare(table, quick=True)
    assert result.verdict.leader == "good"
    assert sorted(result.table.metrics[0].range) == sorted([0, 2 * sign])


@pytest.mark.parametrize("right", [1.0, 0.99])
def test_skipping_hard_cases_gains_nothing_near_a_perfect_score(right):
    row = np.arange(200)
    every, some = (row < 100 * right) | (row >= 140), np.where(row < 100, row < 90, np.nan)
    frame = pd.DataFrame({"y": 1, "every": every * 1, "some": some})
    found = scores_of(compare(frame, "accuracy", ["every", "some"]))
    assert found == pytest.approx({"every": every.mean(), "some": every.mean() - (right - 0.9)})


def test_shared_noise_does_not_decide_which_bias_is_smaller():
    def claims(seed, off):
        y, common, own = np.random.default_rng(seed).normal(size=(3, 600))
        frame = pd.DataFrame({"y": y, "site": np.arange(600) % 6, "a": y + common - 0.05})
        frame["b"] = y + common + own / 10 + off
        result = compare(frame, "bias", ["a", "b"], n_draws=200)
        return result.evidence

    assert worse_rate(claims(seed, 0.05) for seed in range(80)) <= 0.1
    assert claims(0, 0.6).deciding[0].significant


def test_what_dropping_a_site_would_do_is_said_only_where_it_is_known():
    y = np.r_[np.arange(200) % 2, np.zeros(100, int)]
    frame = pd.DataFrame({"y": y, "site": np.arange(300) // 100, "a": y, "b": y})
    frame.loc[:20, "a"], frame.loc[100:140, "b"], frame.loc[295:, "a"] = 0, 0, 1
    result = compare(frame, "f1", ["a", "b"], quick=False)
    assert result.robustness.leave_one_out is None
    assert result.table.means[:, 0] == pytest.approx([line.score for line in result.ranking])
    assert compare(frame[:200], "f1", ["a", "b"], quick=False).robustness.leave_one_out
