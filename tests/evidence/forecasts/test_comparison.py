import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mean_pinball_loss

import holdsup
from benchmarks.simulate_forecasts import alike_sites
from holdsup.errors import InputError
from holdsup.plots.coverage import CoverageDisplay
from holdsup.report.methods import methods_paragraph

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def weigh(columns):
    def weigh(frame, columns=columns, **options):
        return holdsup.compare_forecasts(
            frame, **vars(columns) | {"n_draws": 400, "quick": True} | options
        )

    return weigh


def overall(evidence):
    return {estimate.method: estimate.value for estimate in evidence.headline_estimates}


def wis(frame):
    by_level = frame.groupby("quantile")
    return 2 * np.mean([mean_pinball_loss(f["observed"], f["value"], alpha=q) for q, f in by_level])


@pytest.mark.parametrize(
    ("target", "published", "digits"),
    [
        ("Cases", {"ensemble": 17943.8, "EpiNow2": 20831.6, "baseline": 28483.6}, 1),
        (
            "Deaths",
            {"ensemble": 41.42, "MechBayes": 52.65, "EpiNow2": 66.64, "baseline": 159.40},
            2,
        ),
    ],
)
def test_the_european_hub_gives_the_published_scores(shared, weigh, target, published, digits):
    found = weigh(
        shared / "data/forecasts/example_quantile.csv",
        predictions="predicted",
        quantile_col="quantile_level",
        where={"target_type": target},
    )
    scores = overall(found.evidence)
    assert {name.split("-")[1]: round(value, digits) for name, value in scores.items()} == published
    assert found.settings["block"] == 3
    assert "the 11 forecast dates" in found.verdict.text


def test_scores_and_coverage_equal_a_direct_count(hub, weigh):
    found = weigh(hub)
    for estimate in found.evidence.estimates:
        own = hub[
            (hub["model"] == estimate.method)
            & (hub["location"] == (estimate.site or hub["location"]))
        ]
        assert (estimate.value, estimate.n) == (pytest.approx(wis(own)), len(own) / 5)
        assert estimate.low < estimate.value < estimate.high
    wide = hub.pivot(
        index=["model", "location", "forecast_date", "horizon", "observed"],
        columns="quantile",
        values="value",
    ).reset_index()
    inside = wide["observed"].between(wide[0.25], wide[0.75])
    assert_allclose(found.coverage.nominal, [0.5, 0.9])
    assert_allclose(found.coverage.observed[:, 0], inside.groupby(wide["model"]).mean())
    assert_allclose(
        found.coverage.by_site[..., 0],
        inside.groupby([wide["model"], wide["location"]]).mean().unstack(),
    )
    assert found.coverage.high[-1, 0] > found.coverage.observed[-1, 0] == 0


def test_a_clear_loser_is_beaten_and_near_equals_are_not_parted(hub, weigh):
    beats = {(d.better, d.b) for d in weigh(hub).evidence.deciding if d.significant}
    assert beats == {("fair", "poor"), ("good", "poor")}


def test_skipping_hard_cases_gains_nothing(hub, weigh):
    hard = hub["forecast_date"] > "2024-02-25"
    hub.loc[hard, "value"] += 500
    twin = hub[(hub["model"] == "good") & ~hard].assign(model="lazy")
    evidence = weigh(pd.concat([hub[hub["model"] == "good"], twin])).evidence
    assert overall(evidence)["lazy"] < overall(evidence)["good"] / 10
    assert evidence.headline[0] == pytest.approx(evidence.headline[1])
    (pair,) = evidence.deciding
    assert (pair.difference, pair.n, pair.significant) == (0, 48, False)
    assert "lazy 48" in evidence.notes[0].message


def test_a_thin_site_or_model_does_not_silence_the_rest(hub, weigh):
    early = hub["forecast_date"] < "2024-01-10"
    extra = [
        hub[early & (hub["location"] == "NA")].assign(location="new"),
        hub[early & (hub["model"] == "good")].assign(model="brief"),
    ]
    evidence = weigh(pd.concat([hub, *extra])).evidence
    claims = [d for d in evidence.differences if d.significant]
    assert ("good", "poor", None) in {(d.a, d.b, d.site) for d in claims}
    assert not [d for d in claims if d.site == "new" or d.a == "brief"]
    assert [e.method for e in evidence.headline_estimates if e.reason] == ["brief"]


def test_too_few_dates_claim_nothing(hub, weigh):
    found = weigh(hub[hub["forecast_date"] < "2024-02-01"])
    assert not any(difference.significant for difference in found.evidence.differences)
    assert found.evidence.notes[0].code == "too_few_dates"
    assert np.isnan(found.coverage.low).all()
    assert "too narrow" not in methods_paragraph(found)[0]


def test_models_with_no_case_in_common_are_not_compared(hub, weigh):
    evidence = weigh(hub[(hub["model"] == "good") == (hub["location"] == "NA")]).evidence
    assert [d.test != "none" for d in evidence.deciding] == [False, True, False]
    assert "fair with good" in evidence.notes[1].message


@pytest.mark.parametrize("independent", [False, True])
def test_names_and_row_order_change_nothing(hub, weigh, independent):
    def figures(frame):
        table = weigh(frame, independent=independent).evidence.to_frame("differences")
        return np.sort([table["high"] - table["low"], table["p_adjusted"]])

    renamed = hub.replace({"model": {"poor": "a"}, "location": {"07": "Z"}}).iloc[::-1]
    assert_allclose(figures(renamed), figures(hub))


def test_samples_are_scored_by_crps_fairly_across_sample_sizes(hub, columns, weigh):
    sampled = replace(columns, quantile_col=None, draw_col="sample")
    hub = hub.assign(sample=hub["quantile"].factorize()[0]).drop(columns="quantile")
    cases = hub[hub["model"] == "good"].groupby(["location", "forecast_date", "horizon"])

    def crps(fair):
        errors = np.array([case["value"] - case["observed"] for _, case in cases])
        apart = np.abs(errors[:, :, None] - errors[:, None]).sum(axis=(1, 2))
        return np.mean(np.abs(errors).mean(axis=1) - apart / (2 * 5 * (5 - fair)))

    evidence = weigh(hub, sampled).evidence
    assert (evidence.metrics[0].id, overall(evidence)["good"]) == (
        "crps",
        pytest.approx(crps(False)),
    )
    fewer = hub[(hub["model"] != "poor") | (hub["sample"] < 4)]
    assert overall(weigh(fewer, sampled).evidence)["good"] == pytest.approx(crps(True))


def test_several_metrics_a_baseline_and_a_single_model(hub, weigh):
    evidence = weigh(hub, metrics=["wis", "MAE"], baseline="poor").evidence
    assert [d.metric for d in evidence.deciding] == ["composite"] * 2
    medians = hub[(hub["quantile"] == 0.5) & (hub["model"] == "fair")]
    assert evidence.headline_estimates[1].value == pytest.approx(
        (medians["value"] - medians["observed"]).abs().mean()
    )
    alone = weigh(medians)
    assert (alone.evidence.differences, len(alone.coverage.nominal)) == ((), 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["crps"]}, "Use wis"),
        ({"block": 0}, "1 or more"),
        ({"block": 2, "independent": True}, "not both"),
    ],
)
def test_bad_options_say_why(hub, weigh, options, message):
    with pytest.raises(InputError, match=message):
        weigh(hub, **options)


def test_independence_is_never_assumed(hub, columns, weigh):
    hub, cases = hub.rename(columns={"forecast_date": "round"}), ["horizon", "round"]
    with pytest.raises(InputError, match=r"`time_col`.*`independent`"):
        weigh(hub, time_col=None, case_col=cases)
    undated = replace(columns, time_col=None, case_col=cases, independent=True)
    assert "declared independent" in weigh(hub, undated).evidence.resampled


def test_the_result_is_strict_json_and_draws_from_it(hub, weigh):
    found = weigh(hub.replace({"model": {"good": "_$x$"}}))
    stored = holdsup.Comparison.from_dict(json.loads(found.to_json()))
    assert stored == found
    assert len(stored.coverage.to_frame()) == 3 * 3 * 2
    ax = CoverageDisplay.from_coverage(stored.coverage, site="NA").ax_
    assert ax.get_legend().get_texts()[0].get_text() == r"_\$x\$"
    assert_allclose(ax.lines[1].get_ydata(), found.coverage.by_site[0, 1])


def test_a_few_independent_cases_get_the_exact_sign_flip_test(hub, weigh):
    six = hub[(hub["location"] == "NA") & (hub["forecast_date"] < "2024-01-10")]
    (found,) = weigh(six[six["model"] != "fair"], independent=True, n_draws=9999).evidence.deciding
    assert (found.n, found.test) == (6, "paired permutation, max-t")
    assert found.p == pytest.approx(2 / 2**6, abs=0.005)


def test_the_noise_ceiling_holds_where_sites_differ_in_scale():
    observed, ceiling, _ = np.mean([*map(alike_sites, range(40))], axis=0)
    assert observed == pytest.approx(ceiling, abs=0.07)


def test_no_score_is_predicted_for_a_new_location(hub, weigh):
    more = pd.concat([hub, hub.assign(location=hub["location"] + "2")])
    assert weigh(more).evidence.to_frame("spreads")["new_site_low"].isna().all()


def test_a_copy_of_a_location_adds_no_evidence(hub, weigh):
    one = hub[hub["location"] == "NA"]
    once, twice = (
        weigh(t).evidence.headline_estimates
        for t in (one, pd.concat([one, one.assign(location="B")]))
    )
    assert_allclose([e.high for e in once], [e.high for e in twice])


def test_the_default_score_can_be_given_a_weight(hub, weigh):
    assert weigh(hub, weights={"wis": 1}).ranking == weigh(hub).ranking


@pytest.mark.parametrize("independent", [False, True])
def test_a_mean_score_has_one_interval_whatever_the_order_of_metrics(hub, weigh, independent):
    thin = hub[(hub["location"] == "NA") | (hub["forecast_date"] < "2024-01-20")]
    first, second = (
        weigh(thin, independent=independent, metrics=names).evidence
        for names in (["wis", "mae"], ["mae", "wis"])
    )
    assert first.headline_estimates == first.estimates[:6]
    assert_allclose(*([d.p_adjusted for d in found.deciding] for found in (first, second)))
