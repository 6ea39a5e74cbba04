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
from holdsup.inference.serial import Dependence, means_over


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
    scale, series = rng.uniform(1, 9, len(counts)), rng.normal(size=len(counts))
    found = means_over(series * scale * counts, counts, Dependence(horizon, lasting), scale)
    expected = naive(series[counts > 0], horizon, lasting)
    assert (found.evened / found.evened_error, found.freedom) == pytest.approx(expected)
    assert found.value == pytest.approx(np.average(series * scale, weights=counts))


def test_years_of_hours_need_no_square_matrix():
    series = np.random.default_rng(0).normal(size=1200)
    found = means_over(series, np.ones(1200), Dependence(24))
    assert found.value / found.error == pytest.approx(naive(series, 24, False)[0])


def test_a_few_unrelated_dates_get_students_t():
    series = np.array([1.0, 2, 3, 4, 5, 6, 7])
    found = means_over(series, np.ones(7), Dependence(1))
    assert found.p() == pytest.approx(stats.ttest_1samp(series, 0).pvalue)


def test_a_claim_needs_the_plain_mean_to_agree():
    scale = np.r_[np.ones(29), 40]
    found = means_over(np.r_[np.ones(29), -1] * scale, np.ones(30), Dependence(1), scale)
    assert (found.evened > 5 * found.evened_error, found.value < 0, found.p()) == (True, True, 1)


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
    assert simulated.series_claims(30, 100) <= 0.08
    assert simulated.series_claims(100, 20, handicap=2) > 0.7
