from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import logit

import holdsup
from benchmarks import simulate_validation as simulated
from holdsup import InputError
from holdsup.metrics import report_metrics_by_site
from holdsup.report import export_files
from tests.helpers import codes
from tests.predictions import frame_of, shares_of_runs, study


def at(found, **wanted):
    (record,) = (r for r in found if all(getattr(r, k) == v for k, v in wanted.items()))
    return record


def test_the_slope_has_the_regressions_own_error():
    frame = simulated.calibrated(np.random.default_rng(0), [400, 700])
    own = at(study(frame).validation.estimates, site="0", metric="calibration_slope")
    part = frame[frame.site == 0]
    fitted = sm.Logit(part.y, sm.add_constant(logit(part.a))).fit(disp=0)
    reach = stats.t.isf(0.025, part.y.sum() - 1) * fitted.bse.iloc[1]
    assert [own.value, own.high] == pytest.approx(fitted.params.iloc[1] + np.array([0, reach]))


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    frame = simulated.calibrated(np.random.default_rng(0), [500, 700]).reset_index()
    once, thrice = study(frame, cluster="none"), study(pd.concat([frame] * 3), cluster="index")
    for one, other in zip(once.validation.estimates, thrice.validation.estimates, strict=True):
        if one.metric != "auc":
            assert (other.low, other.high) == pytest.approx((one.low, one.high), abs=0.005)


def test_the_verdict_names_the_site_that_is_miscalibrated():
    frame = simulated.calibrated(np.random.default_rng(0), [900] * 4, shift=0.8)
    result = study(frame)
    assert "is miscalibrated at 1 of 4 sites: its risks are too low at 3 (O:E" in str(result)
    sizes = simulated.sizes_of("unequal", 6)
    found = shares_of_runs(partial(simulated.calibration, sizes=sizes), 60)
    assert found.named <= 0.1 and found["O:E"] >= 0.93 and found.slope >= 0.92


def test_a_site_without_events_has_an_interval_and_no_slope():
    frame = simulated.calibrated(np.random.default_rng(0), [300, 300, 60])
    result = study(frame.assign(y=frame.y * (frame.site < 2)))
    oe, slope = (
        at(result.validation.estimates, site="2", metric=m)
        for m in ("oe_ratio", "calibration_slope")
    )
    expected = frame.a[frame.site == 2].sum()
    assert oe.value == oe.low == 0 and oe.high == pytest.approx(3.7 / expected, rel=0.15)
    assert slope.reason == "no positives"


def test_opposite_errors_at_two_sites_do_not_cancel():
    frame = simulated.calibrated(np.random.default_rng(0), [2000, 2000])
    frame["b"] = (frame.a * np.where(frame.site, 0.7, 1.3)).clip(upper=1)
    result = study(frame, "O:E")
    values = np.array([e.value for e in result.estimates if e.method == "b" and e.site])
    assert result.verdict.winner == "a"
    assert result.ranking[1].value == pytest.approx(np.abs(values - 1).mean())


def test_predictions_for_the_other_class_are_called_so_and_percentages_noted():
    frame = frame_of((300, 300), (2,))
    text = str(study(frame.eval("a = 1 - a")))
    assert "worse than chance" in text and "in the wrong order" in text
    assert "no_probabilities" in codes(study(frame.eval("a = 100 * a")))
    assert "certain_and_wrong" in codes(study(frame.assign(a=frame.a.round(1))))


def test_a_model_without_a_rival_cannot_be_required():
    with pytest.raises(InputError, match="no rival"):
        study(frame_of(strengths=(1,))).objections("a")


def test_weights_make_no_site_miscalibrated_and_no_gap():
    assert shares_of_runs(simulated.weighted, 50).max() <= 0.1


def test_the_papers_table_agrees_with_the_result():
    result = study(frame_of((200, 300, 250), (2, 1)))
    files = export_files(result)
    table = pd.read_csv(pd.io.common.StringIO(files["tables/validation.csv"])).set_index(
        ["Model", "Site"]
    )
    assert [*table.loc["a"].index[3:]] == ["All rows pooled", "Random-effects mean", "A new site"]
    own = at(result.estimates, method="b", site="s1")
    assert table.loc[("b", "s1")].tolist()[:5] == pytest.approx(
        [own.n, own.events, own.value, own.low, own.high]
    )
    new = at(result.random_effects, method="a", metric="oe_ratio")
    assert table.loc[("a", "A new site"), "O:E: high"] == pytest.approx(new.new_high)
    assert {"figures/forest-oe-ratio.pdf", "figures/decision-curves.png"} <= set(files)


def test_decision_curves_are_the_net_benefit_at_each_threshold():
    frame = frame_of((300, 200), (1,)).round(2).assign(w=np.linspace(1, 3, 500))
    curves = study(frame, sample_weight="w").decisions.to_frame().set_index("threshold")
    for column, p in ("a", frame.a), ("(treat all)", np.ones(500)):
        for threshold in 0.05, 0.3, 0.57:
            name = f"net_benefit@{threshold}"
            values = report_metrics_by_site(
                frame.y, p, frame.site, name, None, True, sample_weight=frame.w
            )
            assert curves.loc[threshold, column] == pytest.approx(values[name]["overall"])


def delong(y, a, b):
    def pairs(s):
        return (np.sign(s[y == 1, None] - s[y == 0]) + 1) / 2

    lead = pairs(a) - pairs(b)
    return lead.mean(), sum(lead.mean(axis=k).var(ddof=1) / lead.shape[1 - k] for k in (0, 1))


def test_delongs_test_equals_a_count_of_pairs():
    frame = frame_of((150, 90), (1.4, 1)).round(1)
    result = study(frame, test="DeLong")
    leads, variances = np.transpose(
        [delong(*part[["y", "a", "b"]].to_numpy().T) for _, part in frame.groupby("site")]
    )
    share = np.array([150, 90]) / 240
    z = np.append(leads / np.sqrt(variances), share @ leads / np.sqrt(share**2 @ variances))
    assert [r.p for r in result.evidence.differences] == pytest.approx(2 * stats.norm.sf(abs(z)))
    assert result.claims.here.test == "DeLong's test"
    with pytest.raises(InputError, match="AUCs of two classes"):
        study(frame, "brier", test="delong")


def followed(event=(0, 1)):
    rng = np.random.default_rng(0)
    risk = rng.normal(size=600)
    time, left = rng.exponential(np.exp(-risk)), rng.exponential(2, 600)
    columns = {"y": np.minimum(time, left).round(2), "dead": np.take(event, time < left)}
    return pd.DataFrame(columns).assign(
        a=risk, b=risk + rng.normal(size=600), site=np.arange(600) % 3
    )


def test_times_to_an_event_are_ranked_by_concordance_however_the_event_is_spelt():
    result = study(followed(), event_col="dead")
    assert (result.verdict.winner, result.headline) == ("a", "mean c_index")
    assert result.curves is result.validation is result.prevalence is None
    for event, label in (
        (("Alive", "Dead"), None),
        ((1, 2), 2),
        ((1, 0), 0),
        (("Living", "Gone"), "Gone"),
    ):
        assert study(followed(event), event_col="dead", pos_label=label).ranking == result.ranking


@pytest.mark.parametrize(
    ("frame", "options", "said"),
    [
        (followed((1, 2)), {}, "say which value"),
        (followed().rename(columns={"dead": "censored"}), {"event_col": "censored"}, "say which"),
        (followed().eval("dead = dead * site"), {}, "competing event"),
        (followed().rename(columns={"dead": "CNSR"}), {"event_col": "CNSR"}, "say which"),
        (
            followed().rename(columns={"y": "days"}),
            {"event_col": None, "truth": "days"},
            "event_col",
        ),
        (followed(), {"metrics": "auc"}, "censored case"),
        (followed().eval("b = -b"), {}, "needs risks"),
        (followed().eval("y = y - 1"), {}, "0 or more"),
    ],
)
def test_a_doubt_about_survival_stops_the_run(frame, options, said):
    with pytest.raises(InputError, match=said):
        study(frame, **{"event_col": "dead"} | options)


def test_impact(shared):
    result = holdsup.compare_predictions(
        shared / "data/impact/predictions.csv", truth="mort", site="name", predictions="extended"
    )
    auc, oe, slope = result.random_effects
    assert [auc.value, auc.low, auc.high] == pytest.approx([0.7941, 0.7636, 0.8215], abs=6e-5)
    assert [auc.new_low, auc.new_high, auc.i2] == pytest.approx([0.668, 0.881, 0.85], abs=5e-4)
    assert [oe.value, slope.value] == pytest.approx([0.9888, 0.9802], abs=6e-5)
    named = {r.site: r.value for r in result.validation.miscalibrated}
    assert [named["UK4"], named["APOE"]] == pytest.approx([1.3605, 0.7544], abs=5e-5)


def test_asah_and_dca(shared):
    asah = partial(holdsup.compare_predictions, shared / "data/asah/asah.csv", truth="outcome")
    assert asah(predictions=["wfns", "s100b"], test="delong").pairs[0].p == pytest.approx(
        0.0271758, abs=5e-8
    )
    found = asah(predictions="s100b", metrics="sensitivity@specificity=0.9")
    assert found.ranking[0].score == pytest.approx(0.390244, abs=5e-7)
    found = holdsup.compare_predictions(
        shared / "data/dca/dca.csv",
        truth="cancer",
        predictions="cancerpredmarker",
        metrics=["net_benefit@0.1", "net_benefit@0.2"],
    )
    assert [e.value for e in found.estimates[:2]] == pytest.approx([0.087407, 0.067333], abs=5e-7)
