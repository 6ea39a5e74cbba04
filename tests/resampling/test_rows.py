from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk

from benchmarks import simulate_sites as simulated
from holdsup import mcda
from holdsup.errors import InputError
from tests.predictions import frame_of, study

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def estimate(evidence, method, site, metric=None):
    return next(
        e
        for e in evidence.estimates
        if (e.method, e.site) == (method, site) and metric in (None, e.metric)
    )


def test_heart(shared):
    path = shared / "data/heart/predictions.csv"
    found = study(path, "auc", "*", truth="disease", site="hospital").evidence
    pooled = {e.method: round(e.value, 4) for e in found.estimates if e.site is None}
    assert pooled == {
        "forest": 0.8086,
        "logistic": 0.8014,
        "boosting": 0.7783,
        "knn": 0.7703,
        "naive_bayes": 0.7306,
    }
    assert found.values[0, :, 0].round(4).tolist() == [0.8874, 0.8396, 0.7354, 0.6283]
    assert {d.test for d in found.differences if d.site == "Switzerland"} == {
        "paired permutation, max-t"
    }


def test_midterms(shared):
    path = shared / "data/midterms/forecast_results_2018.csv"
    read = {"truth": "Democrat_Won", "site": "branch", "model_col": "version", "case_col": "race"}
    found = study(path, "brier", "Democrat_WinProbability", **read).evidence
    assert found.headline.round(5).tolist() == [0.03174, 0.02840, 0.03611]
    assert estimate(found, "deluxe", "Senate").value == pytest.approx(0.04726, abs=1e-5)


def test_knowing_the_site_does_not_win_the_headline():
    rng = np.random.default_rng(0)
    site = np.repeat([0, 1], 2000)
    y = (rng.random(4000) < np.array([0.1, 0.9])[site]) * 1
    a, b = 1.2 * y + rng.normal(size=4000), 0.7 * y + rng.normal(size=4000) + 5 * site
    found = study(pd.DataFrame({"y": y, "site": site, "a": a, "b": b})).evidence
    assert found.headline.argmax() == 0 and found.pooled.argmax() == 1
    assert found.deciding[0].significant and found.deciding[0].better == "a"
    assert "pooled_leader_differs" in [note.code for note in found.notes]


def test_a_tiny_site_without_errors_has_wilsons_interval():
    y = [0, 1] * 5 + [1]
    found = study(pd.DataFrame({"y": y, "a": y, "site": [*"a" * 10, "b"]}), min_cell=1).evidence
    for site, n in (("a", 10), ("b", 1), (None, 11)):
        record, exact = estimate(found, "a", site), stats.binomtest(n, n)
        assert record.n == n
        assert (record.low, record.high) == pytest.approx(
            list(exact.proportion_ci(method="wilson"))
        )
    assert found.headline_estimates[0].low == pytest.approx(record.low)
    assert found.differences == () and found.noise_ceiling is None


def test_sites_of_one_row_add_to_the_doubt_about_the_headline():
    loss = np.random.default_rng(0).normal(size=400)
    frame = pd.DataFrame({"a": loss, "site": np.maximum(np.arange(400), 250)})
    found = study(frame, "loss:lower", truth=None, n_draws=4000).evidence
    (headline,) = found.headline_estimates
    assert headline.high - headline.low == pytest.approx(2 * 1.96 * stats.sem(loss), rel=0.07)


def test_undefined_sites_have_a_reason_and_leave_the_headline():
    y = [0, 1, 0, 0]
    frame = pd.DataFrame({"y": y, "a": y, "b": y, "site": list("aabb")})
    found = study(frame, ["recall", "auc"], min_cell=1).evidence
    for metric in ("recall", "auc"):
        assert estimate(found, "a", "b", metric).reason == "no positives"
        assert estimate(found, "a", "a", metric).low < 0.3
    assert [e.value for e in found.headline_estimates] == [1] * 4
    assert not any(d.significant for d in found.differences)
    with pytest.raises(InputError, match="auc is undefined: no positives"):
        study(frame[2:], "auc")


def test_the_small_site_test_is_the_exact_sign_test():
    y = np.arange(20) % 2
    a, b = np.where(np.arange(20) < 2, 1 - y, y), np.where(np.arange(20) >= 12, 1 - y, y)
    found = study(pd.DataFrame({"y": y, "a": a, "b": b, "site": "s"}), n_draws=20_000).evidence
    assert found.deciding[0].p == pytest.approx(stats.binomtest(2, 10).pvalue, abs=0.01)


def test_a_paired_interval_is_students_on_a_large_site():
    rng = np.random.default_rng(1)
    a = rng.normal(size=300)
    frame = pd.DataFrame({"a": a, "b": a + rng.normal(0.05, 0.2, 300), "site": "s"})
    (found,) = study(frame, "loss:lower", truth=None, n_draws=20_000).evidence.deciding
    exact = stats.ttest_rel(frame.a, frame.b).confidence_interval()
    assert (found.low, found.high) == pytest.approx(exact, abs=0.001)
    assert found.better == "a"


@pytest.mark.parametrize("metric", ["auc", "accuracy"])
@pytest.mark.parametrize("cluster", [None, "patient", "spanning"])
def test_names_row_order_and_threads_change_nothing(metric, cluster, monkeypatch):
    monkeypatch.setattr("holdsup.resampling.workers._WORTH_THREADS", 0)
    frame = frame_of().assign(patient=np.arange(340) // 2, spanning=np.arange(340) % 90)
    if metric == "accuracy":
        frame[list("abc")] = frame[list("abc")].round()
    other = frame.sample(frac=1, random_state=0).replace({"site": {"s0": "z"}})
    other[["patient", "spanning"]] = 1000 - other[["patient", "spanning"]]
    first = study(frame, metric, cluster=cluster, n_jobs=1).evidence
    second = study(other, metric, list("cab"), cluster=cluster, n_jobs=3).evidence

    def numbers(found):
        return sorted((d.n, *sorted(d.a + d.b), d.p_adjusted, d.high - d.low) for d in found)

    for one, two in zip(numbers(first.differences), numbers(second.differences), strict=True):
        assert one == pytest.approx(two)
    reseeded = study(frame, metric, cluster=cluster, seed=1).evidence
    assert numbers(reseeded.differences) != numbers(first.differences)


@pytest.mark.parametrize("cluster", [None, "patient"])
def test_a_loss_draws_as_its_negative_does(cluster):
    frame = frame_of().assign(patient=np.arange(340) // 2)
    read = {"truth": None, "cluster": cluster}
    gain = study(frame, "s:higher", **read).evidence
    loss = study(frame.assign(**-frame[list("abc")]), "s:lower", **read).evidence
    for up, down in zip(gain.differences, loss.differences, strict=True):
        assert (up.p_adjusted, up.better, up.low) == (down.p_adjusted, down.better, -down.high)


def test_copied_rows_add_no_evidence_under_cluster():
    frame = frame_of((200, 200)).assign(patient=np.arange(400))
    once = study(frame, n_draws=3000).evidence.deciding[0]
    copied = study(pd.concat([frame] * 5), cluster="patient", n_draws=3000).evidence
    assert copied.deciding[0].low == pytest.approx(once.low, abs=0.1 * (once.high - once.low))
    assert "patient" in copied.resampled


def test_weights_reach_sites_and_the_headline():
    frame = frame_of().assign(w=np.linspace(0.1, 9, 340))
    found = study(frame, "brier", sample_weight="w").evidence
    assert found.headline[0] == pytest.approx(
        sk.brier_score_loss(frame.y, frame.a, sample_weight=frame.w)
    )


def test_skipping_hard_cases_gains_nothing():
    frame = frame_of(strengths=(1.5, 1.2))
    frame.loc[(frame.y - frame.b).abs() > 0.6, "b"] = np.nan
    frame.loc[frame.b.notna(), "a"] = frame.b + 0.1 * (frame.y - frame.b)
    frame.loc[frame.b.isna(), "a"] = 1 - frame.y
    found, both = study(frame, "brier").evidence, frame.dropna()
    assert estimate(found, "b", None).value < estimate(found, "a", None).value
    assert found.headline[0] < found.headline[1] and (found.values[0] < found.values[1]).all()
    gap = sk.brier_score_loss(both.y, both.a) - sk.brier_score_loss(both.y, both.b)
    assert (found.deciding[0].difference, found.deciding[0].n) == (pytest.approx(gap), len(both))


def test_models_that_share_no_case_are_not_compared():
    frame = frame_of(strengths=(3, 0))
    frame.loc[::2, "a"], frame.loc[1::2, "b"] = np.nan, np.nan
    (record,) = study(frame, "auc").evidence.deciding
    assert (record.n, record.significant, record.test, record.better) == (0, False, "none", None)


@pytest.mark.parametrize("aggregation", ["saw", "topsis", "promethee_ii"])
def test_several_metrics_are_decided_by_their_composite(aggregation):
    composite = {"weights": {"auc": 3, "brier": 1}, "aggregation": aggregation}
    found = study(frame_of(), ["auc", "brier"], **composite, baseline="a").evidence
    means = np.reshape([e.value for e in found.headline_estimates], (3, 2))
    expected = mcda.run(means, ["higher_is_better", "lower_is_better"], [3, 1], aggregation)
    np.testing.assert_allclose(found.headline, expected.composite)
    assert [(d.b, d.metric, d.significant) for d in found.deciding] == [
        ("b", "composite", True),
        ("c", "composite", True),
    ]
    for d in found.differences:
        assert d.significant == (d.low > 0 or d.high < 0)


def test_identical_models_have_p_of_one():
    frame = frame_of()
    found = study(frame.assign(b=frame.a), models=["a", "b"]).evidence
    assert {(d.difference, d.p_adjusted, d.better) for d in found.differences} == {(0, 1, None)}


def test_functions_equal_kernels():
    def squared(y, p):
        return np.mean((y - p) ** 2)

    frame = frame_of((40, 12), (2, 1))
    found = study(frame.assign(y=frame.y + frame.a), {"own:lower": squared, "mse": None}).evidence
    own, kernel = ([d.low for d in found.differences if d.metric == m] for m in ("own", "mse"))
    assert own == pytest.approx(kernel)
    found = study(
        frame, {"f2": (partial(sk.fbeta_score, beta=2), "higher")}, "a", n_draws=20
    ).evidence
    expected = sk.fbeta_score(frame.y, frame.a >= 0.5, beta=2)
    assert estimate(found, "a", None, "f2").value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "runtime"}, "cannot be computed"),
        ({"metrics": lambda y, p: 0.0}, "higher or a lower"),
        ({"metrics": ["auc", "auc"]}, "share a name"),
        ({"n_draws": 5}, "at least 20"),
        ({"n_draws": 10**9}, "above the limit"),
        ({"seed": -1}, "seed"),
        ({"baseline": "z"}, "must name one method"),
        ({"metrics": ["auc", "f1"], "weights": {"auc": 1}}, "no weight for f1"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        study(frame_of(), **options)


def test_the_noise_ceiling_is_what_alike_sites_show():
    observed, ceiling, _ = np.mean([*map(simulated.alike_sites, range(12))], axis=0)
    assert observed == pytest.approx(ceiling, abs=0.05) and ceiling < 0.8


def test_few_events_make_few_false_claims_and_real_swaps_are_found():
    assert simulated.worse_rate(simulated.equal_models(s, "auc", 30, 0.1) for s in range(30)) <= 0.1
    assert sum(map(simulated.swap_found, range(10))) >= 8


@pytest.mark.parametrize("metric", ["brier", "log_loss"])
def test_a_site_that_happens_to_have_no_events_proves_nothing(metric):
    y = np.r_[np.zeros(100), np.arange(1000) % 20 == 0]
    frame = pd.DataFrame({"y": y, "a": 0.05, "b": 0.6, "site": ["none"] * 100 + ["some"] * 1000})
    found = study(frame, metric).evidence
    assert [(d.site, d.significant, d.test == "none") for d in found.differences] == [
        ("none", False, True),
        ("some", True, False),
        (None, True, False),
    ]
    assert "(none)" in {note.code: note.message for note in found.notes}["few_events"]
    assert not study(frame[:200], metric).evidence.deciding[0].significant
    if metric == "brier":
        assert estimate(found, "a", "none").high > 0.03


@pytest.mark.parametrize(("rows", "chance"), [(100, 0.03), (700, 0.03)])
def test_rare_events_make_few_false_claims_about_the_brier_score(rows, chance):
    assert simulated.worse_rate(simulated.rare_events(s, rows, chance) for s in range(150)) <= 0.1


@pytest.mark.parametrize(
    ("metric", "rows", "sites"),
    [("precision", 600, 8), ("precision", 1500, 8), ("f1", 60, 8), ("balanced_accuracy", 30, 40)],
)
def test_equal_values_from_unlike_classifiers_are_not_told_apart(metric, rows, sites):
    runs = (simulated.unlike_classifiers(seed, metric, rows, sites) for seed in range(60))
    assert simulated.worse_rate(runs) <= 0.1


@pytest.mark.parametrize("sign", [1, -1])
def test_the_long_tail_of_a_difference_gets_the_score_interval(sign):
    frame = pd.DataFrame({"a": sign * (np.arange(1000) < 12) * 1.0, "b": 0.0, "site": "s"})
    read = {"truth": None}
    (found,) = study(frame, "loss:lower", **read, n_draws=40_000).evidence.deciding
    exact = stats.binomtest(12, 1000).proportion_ci(method="wilson")
    assert max(sign * found.low, sign * found.high) == pytest.approx(exact.high, rel=0.05)


def test_the_bias_of_the_calibration_error_is_no_difference():
    runs = [simulated.calibrated_models(seed, 30) for seed in range(10)]
    assert simulated.worse_rate(runs) == 0
    assert {e.low for found in runs for e in found.headline_estimates} == {0}
    rng = np.random.default_rng(0)
    chance = rng.random(2000)
    y = rng.random(2000) < chance
    frame = pd.DataFrame({"y": y * 1, "a": chance, "b": chance**3, "site": np.arange(2000) % 2})
    (found,) = study(frame, "ece").evidence.deciding
    assert found.significant and found.low < -0.25 < found.high < 0


def test_a_difference_of_auc_has_delongs_interval():
    frame = frame_of((1500,), (1.2, 1))
    positive, negative = (frame.loc[frame.y == k, ["a", "b"]].to_numpy() for k in (1, 0))
    ahead = (positive[:, None] > negative) @ [1.0, -1.0]
    error = np.sqrt(sum(ahead.mean(k).var(ddof=1) / ahead.shape[1 - k] for k in (0, 1)))
    (found,) = study(frame, "auc", n_draws=10_000).evidence.deciding
    expected = stats.norm.interval(0.95, ahead.mean(), error)
    assert (found.low, found.high) == pytest.approx(expected, abs=0.1 * error)


@pytest.mark.parametrize("baseline", [None, "c"])
def test_pairs_that_are_drawn_in_several_runs_get_the_same_draws(baseline, monkeypatch):
    frame = frame_of(strengths=(2, 1, 1, 1.5))
    frame[list("abc")] = frame[list("abc")].mask(np.random.default_rng(0).random((340, 3)) < 0.1)
    at_once = study(frame, baseline=baseline)
    monkeypatch.setattr("holdsup.resampling.rows._DRAWN_AT_ONCE", 1)
    assert study(frame, baseline=baseline) == at_once


def test_a_gap_at_a_site_that_is_left_out_is_no_gap():
    frame = frame_of((40, 2))
    frame.loc[40:, "a"] = np.nan
    assert [note.code for note in study(frame).notes if "cases" in note.code] == ["lone_cases"]
