import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import mean_pinball_loss

from holdsup.errors import InputError
from holdsup.summaries import (
    CapabilityError,
    common_score,
    from_draws,
    from_interval,
    from_moments,
    from_point,
    from_quantiles,
    holdout_scores,
    scoring,
)

pytestmark = pytest.mark.filterwarnings("error")


def normal_quantiles(levels, cells=1):
    return from_quantiles({level: [stats.norm.ppf(level)] * cells for level in levels})


@given(
    st.lists(st.floats(-400, 400), min_size=2, max_size=30),
    st.floats(-400, 400),
    st.sampled_from([None, 360]),
    st.booleans(),
)
def test_crps_of_draws_equals_the_sum_over_pairs(values, truth, period, fair):
    def distance(a, b):
        return np.abs(a - b) if period is None else np.minimum((a - b) % period, (b - a) % period)

    draws, n = np.array(values), len(values)
    naive = distance(draws, truth).mean() - distance(draws[:, None], draws).sum() / (
        2 * n * (n - fair)
    )
    assert_allclose(scoring.crps_of_draws(draws, truth, period, fair=fair), naive, atol=1e-9)


@pytest.mark.parametrize(
    ("sd", "period"), [(0, None), (2, None), (0, 24), (1, 24), (7, 24), (90, 24)]
)
def test_crps_of_a_normal_equals_that_of_its_draws(sd, period):
    draws = 23 + sd * stats.norm.ppf((np.arange(200_000) + 0.5) / 200_000)
    exact = scoring.crps_of_normal(np.array(23.0), np.array(float(sd)), np.array(10.5), period)
    assert_allclose(exact, scoring.crps_of_draws(draws, 10.5, period), atol=2e-3)


def test_a_coarse_grid_flatters_so_models_share_one():
    moments, coarse = from_moments([0.0], [1.0]), normal_quantiles([0.1, 0.5, 0.9])
    assert holdout_scores(moments, [0.3]).crps == pytest.approx(0.269, abs=5e-4)
    assert holdout_scores(normal_quantiles([0.05, 0.5, 0.95]), [0.3]).wis == pytest.approx(
        0.210, abs=5e-4
    )
    fine = normal_quantiles(np.arange(0.05, 1, 0.05))
    common = common_score({"exact": moments, "coarse": coarse, "fine": fine}, [0.3])
    assert common.score == "wis"
    assert_allclose(common.levels, [0.1, 0.5, 0.9])
    assert_allclose(common.values, holdout_scores(coarse, [0.3]).wis)


def test_the_common_score_is_the_richest_that_all_supply():
    moments, draws = from_moments([0.0], [1.0]), from_draws([[1.0], [2.0]])
    assert common_score({"a": draws, "b": moments}, [0.3]).score == "crps"
    common = common_score({"a": draws, "b": from_point([0.0])}, [0.3])
    assert (common.score, common.methods) == ("mae", ("b", "a"))
    with pytest.raises(CapabilityError, match="no score suits all"):
        common_score({"a": normal_quantiles([0.8]), "b": from_point([0.0])}, [0.3])


def test_scores_of_each_representation():
    truth = np.array([0.0, 5, 2])
    point = holdout_scores(from_point([1.0, 2, 2]), truth)
    assert_allclose([point.rmse, point.mae, point.bias], [np.sqrt(10 / 3), 4 / 3, -2 / 3])
    assert point.coverage is None
    interval = holdout_scores(from_interval([1.0] * 3, [3.0] * 3, alpha=0.2), truth)
    assert_allclose([interval.nominal, interval.coverage, interval.width], [0.8, 1 / 3, 2])
    assert interval.interval_score == pytest.approx(2 + 10 * (1 + 2) / 3)
    grid = holdout_scores(normal_quantiles([0.1, 0.5, 0.9], 3), truth)
    losses = [mean_pinball_loss(truth, [stats.norm.ppf(q)] * 3, alpha=q) for q in (0.1, 0.5, 0.9)]
    assert_allclose(
        [grid.pinball, grid.wis, grid.nominal], [np.mean(losses), 2 * np.mean(losses), 0.8]
    )
    assert list(grid.to_frame()["n"]) == [3]


def test_circular_scores_do_not_see_the_seam():
    rng = np.random.default_rng(0)
    draws, truth = rng.normal(180, 15, (50, 20)), rng.normal(180, 25, 20)
    low, middle, high = np.quantile(draws, [0.1, 0.5, 0.9], axis=0)

    def outputs(move):
        return [
            from_point(move(middle)),
            from_interval(move(low), move(high), alpha=0.2),
            from_quantiles({0.1: move(low), 0.5: move(middle), 0.9: move(high)}),
            from_moments(move(middle), 15.0),
            from_draws(move(draws)),
        ]

    for line, circle in zip(outputs(lambda x: x), outputs(lambda x: (x + 180) % 360), strict=True):
        ours = holdout_scores(circle.assign_attrs(period=360), (truth + 180) % 360).to_frame()
        pd.testing.assert_frame_equal(ours, holdout_scores(line, truth).to_frame(), atol=0.03)


def test_a_missing_prediction_never_improves_a_score():
    lazy = from_moments([0.0, np.nan, 0], 1.0)
    scores = holdout_scores(lazy, [0.1, 9, np.nan])
    assert np.isnan([scores.mae, scores.rmse, scores.crps, scores.width]).all()
    assert (scores.n, scores.coverage) == (2, 0.5)
    assert [note.code for note in scores.notes] == ["missing_predictions", "no_truth"]
    ranked = common_score({"lazy": lazy, "poor": from_moments([5.0] * 3, 1.0)}, [0.1, 9, 0])
    assert ranked.methods == ("poor", "lazy")


def test_the_truth_is_matched_by_label_and_in_original_units():
    output = xr.DataArray(
        np.log([1.0, 10]), coords={"store": ["a", "b"]}, attrs={"transform": "log"}
    )
    assert holdout_scores(output, xr.DataArray([10, 1], coords={"store": ["b", "a"]})).mae < 1e-12
    assert holdout_scores(output, pd.Series({"b": 10, "a": 1})).mae < 1e-12
    with pytest.raises(InputError, match="differ along 'store'"):
        holdout_scores(output, xr.DataArray([10, 1], coords={"store": ["b", "z"]}))
    with pytest.raises(InputError, match="must have the output's cells"):
        holdout_scores(output, [1, 2, 3])


def test_a_truth_of_text_is_refused():
    with pytest.raises(InputError, match="truth must be numbers"):
        holdout_scores(from_point([1, 2]), ["a", "b"])
