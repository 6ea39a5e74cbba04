"""The tests over dates: against their formula, and by simulation."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats
from scipy.linalg import toeplitz

import holdsup
from benchmarks import simulate_forecasts as simulated
from benchmarks.simulate_forecasts import World
from holdsup.inference.multiple import holm_of_all_pairs
from holdsup.inference.serial import Dependence, means_and_p, means_over


def p_over_dates(*given):
    return means_and_p(*given)[1]


def naive(series, horizon, lasting):
    size, lags = len(series), np.arange(len(series))
    rho = np.interp(size, [12, 52], [0.6, 0.7]) * lasting
    sigma = toeplitz(np.maximum(1 - lags / horizon, rho**lags))
    waves = range(1, min(max(min(size // 4, 13), 10), size - 1) + 1)
    c = np.sqrt(2 / size) * np.array([np.cos(np.pi * j * (lags + 0.5) / size) for j in waves]).T
    m = c.T @ sigma @ c
    f = sigma.sum() / size / m.diagonal().mean()
    return series.mean() / np.sqrt(f * ((series @ c) ** 2).mean() / size), m.trace() ** 2 / (
        m @ m
    ).trace()


@given(st.integers(9, 70), st.integers(1, 4), st.booleans(), st.integers(0, 99))
def test_the_statistic_is_that_of_the_formula_whatever_dates_are_lacking(
    size, horizon, lasting, seed
):
    rng = np.random.default_rng(seed)
    counts = rng.permutation(np.r_[rng.integers(1, 5, size), 0, 0, 0]) * 1.0
    scale, series = rng.uniform(2, 9, len(counts)), rng.normal(size=len(counts))
    found = means_over(series * 7 * counts, counts, Dependence(horizon, lasting), 7)
    t, freedom = naive(series[counts > 0], horizon, lasting)
    assert found.freedom == pytest.approx(freedom)
    assert found.value == pytest.approx(7 * np.average(series, weights=counts))
    there = np.sign(counts)
    even = means_over(series * there, there, Dependence(horizon, lasting))
    assert even.value / even.error == pytest.approx(t)
    p = p_over_dates(series * scale * counts, counts, Dependence(horizon, lasting), scale)
    assert p >= 0.9 * 2 * stats.t.sf(abs(t), freedom)


def test_years_of_hours_need_no_square_matrix():
    series = np.random.default_rng(0).normal(size=1200)
    found = means_over(series, np.ones(1200), Dependence(24))
    assert found.value / found.error == pytest.approx(naive(series, 24, False)[0])


def test_a_few_unrelated_dates_get_students_t():
    series = np.array([1.0, 2, 3, 4, 5, 6, 7])
    scale = np.array([5.0, 3, 4, 6, 2, 3, 4])
    found = p_over_dates(series * scale, np.ones(7), Dependence(1), scale)
    assert found == pytest.approx(stats.ttest_1samp(series, 0).pvalue)


@pytest.mark.parametrize(("at_the_peak", "claimed"), [(0.8, True), (-0.6, False), (-1, False)])
def test_a_claim_needs_the_plain_mean_to_agree(at_the_peak, claimed):
    scale = np.r_[np.ones(29), 40]
    evened = np.r_[np.random.default_rng(0).normal(1, 0.2, 29), at_the_peak]
    assert (p_over_dates(evened * scale, np.ones(30), Dependence(1), scale) < 0.05) == claimed


def test_a_date_on_which_the_loser_blows_up_does_not_save_it():
    lead = np.r_[np.random.default_rng(0).normal(1, 1, 29), 1e4]
    assert p_over_dates(lead, np.ones(30), Dependence(1)) < 0.01


def test_a_run_of_zeros_does_not_make_the_narrower_model_the_better():
    table = simulated.simulate(World(dates=26, horizon=1, models=2), np.random.default_rng(0))
    wary = (table.model == "model 1") & (table["quantile"] == 0.95) & (table.location == "site 0")
    found = holdsup.compare_forecasts(table.assign(observed=0, value=wary * 1.0), quick=True)
    assert not any(d.significant for d in found.evidence.differences if d.site)


def test_after_one_pair_fewer_can_be_equal():
    p = np.array([0.004, 0.5, 0.001, 0.02, 0.002, 0.6])
    assert holm_of_all_pairs(p, 4) == pytest.approx([0.012, 1, 0.006, 0.06, 0.006, 1])


@pytest.mark.parametrize(
    ("scope", "world"),
    [
        ("here", simulated.EQUAL_HERE["mirrored, waves, heavy tails"]),
        ("here", simulated.EQUAL_HERE["other width, one site, 12 dates, horizon 1"]),
        ("beyond", simulated.EQUAL_BEYOND["persistence 0.8"]),
    ],
)
def test_each_scope_holds_its_level(scope, world):
    assert max(simulated.errors(world, scope, 150).values()) <= 0.08


def test_a_worse_model_is_found_under_waves():
    found = simulated.power(World(dates=52, handicap=2.5, waves=1), 40)
    assert (found["here"] > 0.88, found["beyond"] > 0.7) == (True, True)


@pytest.mark.parametrize("name", ["waves", "persistence 0.8, horizon 1"])
def test_intervals_hold_the_expected_scores_of_the_period(name):
    assert min(simulated.coverage(simulated.SCORED[name], 60).values()) >= 0.92


def test_single_scores_have_no_interval_for_later_periods():
    table = simulated.simulate(World(), np.random.default_rng(0))
    here, beyond = (
        holdsup.compare_forecasts(table, scope=s).ranking[0] for s in ("here", "beyond")
    )
    assert here.low < here.value == beyond.value < here.high
    assert np.isnan([beyond.low, beyond.high]).all()


@pytest.mark.parametrize("scope", ["here", "beyond"])
def test_differences_at_sites_are_labelled_with_the_scope_that_tested_them(scope):
    table = simulated.simulate(World(), np.random.default_rng(0))
    found = holdsup.compare_forecasts(table, scope=scope, quick=True).to_frame("differences")
    assert set(found.dropna(subset="dataset").scope) == {scope}


def test_only_intervals_that_are_off_are_called_so():
    world = World(dates=26, horizon=1, models=3, alike="calibrated")
    assert simulated.calibration(world, 100)["called too wide or narrow"] <= 0.08
    table = simulated.simulate(world, np.random.default_rng(0))
    table["value"] *= np.array([1, 0.5, 2])[table.model.cat.codes]
    found = holdsup.compare_forecasts(table, quick=True)
    assert found.coverage.faults == ("", "too narrow", "too wide")
    assert re.search(r"too narrow for model 1 \(\d+%\), and too wide for model 2", str(found))


def test_right_forecasts_of_small_counts_are_not_too_wide():
    table = simulated.simulate(replace(World(), models=1, dates=40), np.random.default_rng(0))
    counts = np.random.default_rng(0).poisson(0.7, len(table) // 5).repeat(5)
    table = table.assign(observed=counts, value=stats.poisson.ppf(table["quantile"], 0.7))
    found = holdsup.compare_forecasts(table, quick=True).coverage
    assert (found.observed[0, 0] > 0.75, found.faults) == (True, ("",))


def test_a_wave_does_not_hide_a_steady_lead():
    rng, date = np.random.default_rng(0), np.arange(30).repeat(3)
    size, level = np.exp(6 * np.exp(-(((date - 15) / 3) ** 2))), np.tile([0.25, 0.5, 0.75], 30)
    rows = {
        "forecast_date": date,
        "horizon": 1,
        "quantile": level,
        "y": rng.normal(size=30)[date] * size,
    }
    table = pd.concat(
        pd.DataFrame(rows).assign(model=name, value=(bias + stats.norm.ppf(level)) * size)
        for name, bias in [("good", 0), ("bad", 3)]
    )
    assert holdsup.compare_forecasts(table, quick=True).claims.beyond.winner == "good"


def test_series_hold_their_level_and_find_a_worse_model():
    assert simulated.separated(simulated.many_series, 30, 100) <= 0.08
    assert simulated.separated(simulated.many_series, 100, 20, handicap=2) > 0.7


def test_intervals_that_never_miss_are_too_wide_and_an_off_season_hides_no_fault():
    world = World(dates=40, horizon=4, models=2, alike="calibrated")
    table = simulated.simulate(world, np.random.default_rng(0))
    table["value"] *= np.array([100, 0.3])[table.model.cat.codes]
    table.loc[table.forecast_date < 12, ["value", "observed"]] = 0
    assert holdsup.compare_forecasts(table, quick=True).coverage.faults == (
        "too wide",
        "too narrow",
    )


def test_equal_means_are_not_parted_by_most_series_or_by_quiet_weeks():
    for cutoffs in 1, 3:
        assert simulated.separated(simulated.intermittent, 100, 40, "mse", cutoffs=cutoffs) <= 0.15
    assert simulated.separated(simulated.peaked, 52, 40) <= 0.1
