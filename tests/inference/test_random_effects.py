from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from pymare import meta_regression
from scipy import stats
from scipy.special import expit, logit

import holdsup
from benchmarks import simulate_validation as simulated
from holdsup.inference.random_effects import fit
from tests.predictions import frame_of, shares_of_runs, study


def by_pymare(values, variances):
    result = meta_regression(values, variances, method="REML")
    return result.fe_params.item(), np.ravel(result.tau2).item(), result


@given(st.integers(0, 2**32), st.sampled_from([3, 6, 30]), st.sampled_from([0, 0.1, 3]))
def test_the_fit_equals_pymare(seed, sites, tau):
    rng = np.random.default_rng(seed)
    variances = rng.uniform(0.02, 0.2, sites)
    values = rng.normal(5, np.sqrt(variances + tau**2))
    mean, tau2, result = by_pymare(values, variances)
    own = fit(np.append(values, np.nan), np.append(variances, 1))
    assert (own.mean, own.tau2) == pytest.approx((mean, tau2), rel=1e-3, abs=1e-4)
    assert own.sites == sites
    assert 100 * own.i2 == pytest.approx(np.ravel(result.get_heterogeneity_stats()["I^2"]).item())
    error = np.sqrt(own.variance * own.scatter)
    assert error == pytest.approx(result.get_fe_stats()["se"].item(), rel=1e-3)


def test_accuracies_are_summarized_on_the_logit_as_pymare_does():
    rng = np.random.default_rng(0)
    sizes = np.array([150, 300, 500, 900, 2000, 400])
    site = np.repeat(np.arange(6), sizes)
    right = rng.random(len(site)) < expit(rng.normal(1, 0.5, 6))[site]
    y = rng.integers(0, 2, len(site))
    frame = pd.DataFrame({"site": site, "y": y, "a": np.where(right, y, 1 - y)})
    (found,) = study(frame, "accuracy").random_effects
    share = np.bincount(site, right) / sizes
    mean, tau2, result = by_pymare(logit(share), 1 / (sizes * share * (1 - share)))
    ends = [result.get_fe_stats()[end].item() for end in ("ci_l", "ci_u")]
    assert [found.value, found.low, found.high] == pytest.approx(expit([mean, *ends]), abs=1e-4)
    assert (found.tau, found.scale) == (pytest.approx(np.sqrt(tau2), abs=1e-3), "logit")
    assert found.new_low < found.low < found.high < found.new_high


def test_a_lead_at_one_large_site_is_no_claim_about_other_sites():
    sizes = np.r_[2000, np.full(5, 100)]
    found = shares_of_runs(partial(simulated.beyond, sizes=sizes, tau=0.04), 200)
    assert found.beyond <= 0.1 < 0.4 < found.here


def test_gaps_that_go_with_the_sites_size_are_none_either():
    one = partial(simulated.by_size, sizes=simulated.sizes_of("unequal", 12))
    assert shares_of_runs(one, 50).beyond <= 0.1


def test_a_steady_lead_is_one():
    one = partial(simulated.beyond, sizes=np.full(8, 400), tau=0.02, lead=0.07)
    assert shares_of_runs(one, 20).beyond >= 0.85


def test_equal_sites_give_students_test_of_their_differences():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"site": np.repeat(range(7), 200), "y": rng.normal(size=1400)})
    frame["a"] = frame.y + rng.normal(size=1400)
    frame["b"] = frame.y + rng.normal(size=1400) * np.repeat(rng.uniform(0.9, 2, 7), 200)
    result = study(frame, "mae", scope="beyond")
    errors = frame[["a", "b"]].sub(frame.y, axis=0).abs().groupby(frame.site).mean()
    expected, lead = stats.ttest_rel(errors.a, errors.b), result.pairs[0].beyond
    assert [lead.p, lead.low, lead.high] == pytest.approx(
        [expected.pvalue, *expected.confidence_interval()], rel=1e-6
    )
    assert result.verdict.text.startswith("At sites like these 7, a is best")
    assert result.evidence.random_differences[0].low == lead.low


@pytest.mark.parametrize("metrics", ["auc", ["auc", "brier"], "oe_ratio"])
def test_the_order_of_the_models_does_not_turn_a_claim_beyond(metrics):
    frame = frame_of((300,) * 6, (2, 0.5)).eval("b = b ** 3")
    one, other = (
        study(frame, metrics, models).pairs[0].beyond for models in (["a", "b"], ["b", "a"])
    )
    assert one.better == other.better == "a"
    assert (one.difference, one.low, one.p) == pytest.approx((other.difference, other.low, other.p))


def test_two_sites_are_too_few_and_twins_are_not_told_apart():
    assert "3 sites" in study(frame_of((200, 200))).claims.beyond.untested
    twins = study(frame_of((200,) * 4, (2,)).eval("b = a"))
    assert (twins.claims.beyond.winner, twins.pairs[0].beyond.p) == (None, 1)


def test_skipped_cases_count_against_a_claim_beyond():
    frame = frame_of((300,) * 8, (1, 1))
    frame["a"] = frame.a.mask((frame.a - frame.y).abs() > 0.8)
    assert study(frame).pairs[0].beyond.better != "a"


def test_random_effects_are_saved(tmp_path):
    result = study(frame_of((200,) * 4))
    result.save(tmp_path / "r.json")
    stored = result.to_dict()["random_effects"]
    assert {row["metric"] for row in stored} >= {"auc", "oe_ratio", "calibration_slope"}
    assert holdsup.load(tmp_path / "r.json").random_effects == result.random_effects
