import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from holdsup.summaries import (
    CapabilityWarning,
    SummaryWarning,
    counterfactual,
    from_draws,
    from_interval,
    from_quantiles,
    summarize,
)

pytestmark = pytest.mark.filterwarnings("error")


def angles(values, period=360):
    return from_draws(values).assign_attrs(period=period).rename("wind")


@pytest.mark.parametrize(
    ("values", "mean"),
    [([350, 10], 0), ([170, 175, 180, 185, 190], 180), ([350, 355, 0, 5, 10], 0), ([0.1] * 7, 0.1)],
)
def test_the_mean_is_on_the_circle(values, mean):
    assert summarize(angles(values), summary="mean").item() == pytest.approx(mean, abs=1e-9)


def test_sd_is_circular_and_not_wrapped():
    assert summarize(angles([17.3] * 9), summary="sd").item() == 0
    wide = [0, 179, 0.5, 180]
    assert_allclose(summarize(angles(wide), summary="sd"), stats.circstd(wide, 360))
    assert_allclose(summarize(angles([23, 1, 2], 24), summary="sd"), stats.circstd([23, 1, 2], 24))
    assert summarize(angles([0, 179.999999]), summary="sd").item() > 360 * 0.9


def test_an_interval_crosses_the_seam():
    assert_allclose(summarize(angles([340, 350, 0, 10, 20]), summary="eti_50"), [350, 10])


@given(st.integers(0, 1000), st.floats(-720, 720), st.sampled_from([24, 360, 2 * np.pi]))
def test_rotating_draws_rotates_locations_and_leaves_sd(seed, turn, period):
    draws = np.random.default_rng(seed).vonmises(0, 2, (60, 2)) * period / (2 * np.pi)
    names = ["sd", "mean", "median", "q10", "hdi_80", "eti_90"]
    before, after = (summarize(angles(draws + by, period), summary=names) for by in (0, turn))
    assert_allclose(after[0], before[0])
    assert ((after[1:] >= 0) & (after[1:] < period)).all()
    assert_allclose(np.exp(2j * np.pi * (after - before - turn)[1:] / period), 1, atol=1e-8)


def test_angles_that_cancel_have_no_mean():
    with pytest.warns(SummaryWarning, match="cancel out"):
        assert summarize(angles([0, 90, 180, 270])).isnull().all()


def test_bounds_and_quantiles_may_cross_the_seam():
    interval = from_interval(350, 20, alpha=0.1).assign_attrs(period=360)
    assert_allclose(summarize(interval), [5, 350, 20])
    grid = from_quantiles({0.1: 340, 0.9: 30}).assign_attrs(period=360)
    assert_allclose(summarize(grid), [5, 340, 30])


@pytest.mark.parametrize(
    "attrs", [{"period": 0}, {"period": "x"}, {"period": np.nan}, {"circular": 1}]
)
def test_without_a_valid_period_the_summary_stays_on_a_line(attrs):
    with pytest.warns(CapabilityWarning) as caught:
        result = summarize(from_draws([350, 10]).assign_attrs(attrs), summary="mean")
    assert (result.item(), "period" in result.attrs) == (180, False)
    assert (caught[0].message.code, caught[0].message.severity) == (
        "CAPABILITY_UNSUPPORTED",
        "warning",
    )


def test_an_aggregate_of_angles_stays_on_a_line():
    with pytest.warns(CapabilityWarning, match="not an angle"):
        result = summarize(
            angles([[350, 30], [350, 30]]), summary="mean", aggregate={"over": "cell"}
        )
    assert (result.item(), "period" in result.attrs) == (380, False)


@pytest.mark.parametrize(("turn", "delta"), [(20, 20), (340, -20), (180, -180), (0, 0)])
def test_a_delta_goes_the_short_way_round(turn, delta):
    def model(by, rng):
        return angles((350 + by + rng.integers(-30, 30, 50)) % 360)

    result = counterfactual(model, 0, turn, draws=5)["delta/wind"]
    assert result.values.tolist() == [delta] * 3
    assert result.attrs["draws"].values.tolist() == [delta] * 5
