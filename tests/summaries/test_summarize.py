import json

import dask
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from holdsup.errors import InputError
from holdsup.summaries import (
    CapabilityError,
    SummaryWarning,
    Transform,
    counterfactual,
    from_draws,
    from_interval,
    from_moments,
    from_point,
    from_quantiles,
    summarize,
    summary_tables,
    write_summary,
)

pytestmark = pytest.mark.filterwarnings("error")

GRID = from_quantiles({0.9: [9.0, 19], 0.1: [1.0, 11], 0.5: [4.0, 14]}, dims="store")
INTERVAL = from_interval([1.0, 2], [3.0, 8], alpha=0.2, dims="store")
MOMENTS = from_moments([1.0, 2], [0.5, 1], dims="store")
POINT = from_point([1.0, 2], dims="store")


@pytest.fixture
def sales():
    values = np.random.default_rng(0).normal(size=(2, 50, 3))
    coords = {"store": ["c", "a", "b"]}
    return xr.DataArray(values, dims=("chain", "draw", "store"), coords=coords, name="sales")


def labels(result):
    return result["stat"].to_numpy().tolist()


def forbid_computing():
    def scheduler(*_, **__):
        raise AssertionError("something was computed")

    return dask.config.set(scheduler=scheduler)


def test_statistics_lead_in_request_order(sales):
    result = summarize(sales.transpose("store", "draw", "chain"), summary=["q5", "eti_80", "sd"])
    assert result.dims == ("stat", "store")
    assert labels(result) == ["q5", "eti_80_lower", "eti_80_upper", "sd"]
    assert_allclose(result[:3], np.quantile(sales, [0.05, 0.1, 0.9], axis=(0, 1)))
    assert_allclose(result[3], sales.std(["chain", "draw"], ddof=1))


def test_each_representation_has_its_point(sales):
    stored = from_interval([1.0, 2], [3.0, 8], point=[2.5, 3], alpha=0.2)
    expected = [[4, 14], [2, 5], [2.5, 3], [1, 2], [1, 2], sales.mean(["chain", "draw"])]
    for output, point in zip(
        [GRID, INTERVAL, stored, MOMENTS, POINT, sales], expected, strict=True
    ):
        assert_allclose(summarize(output, summary="point")[0], point)
    assert labels(summarize(INTERVAL)) == ["point", "interval_lower", "interval_upper"]
    assert_allclose(
        summarize(MOMENTS, summary="eti_80"), stats.norm.interval(0.8, [1, 2], [0.5, 1])
    )


def test_quantiles_are_interpolated_and_levels_matched():
    assert_allclose(summarize(GRID, summary=["q30", "eti_80"])[:, 0], [2.5, 1, 9])
    for levels in (np.arange(0.05, 1, 0.05), np.arange(0.05, 1, 0.05, dtype=np.float32)):
        output = xr.DataArray(np.arange(19.0) ** 3, coords={"quantile": levels})
        assert summarize(output, summary=["q35", "q5", "q95"]).values.tolist() == [216, 0, 5832]


def test_crossing_quantiles_are_reported():
    with pytest.warns(SummaryWarning, match="cross in 1 cell"):
        result = summarize(from_quantiles({0.1: [5, 1], 0.5: [4, 2], 0.9: [6, 3]}))
    assert summary_tables(result)[0].notes[0].code == "crossing"


@pytest.mark.parametrize(
    ("output", "fields"),
    [
        (GRID, {"summary": "q5"}),
        (GRID, {"summary": "eti_90"}),
        (GRID, {"summary": "hdi_90"}),
        (GRID, {"draws": 5}),
        (INTERVAL, {"summary": "eti_80"}),
        (INTERVAL, {"aggregate": {"over": "store"}}),
        (MOMENTS, {"aggregate": {"over": "store"}}),
        (MOMENTS.assign_attrs(transform="log"), {"summary": "sd"}),
        (POINT, {"summary": "sd"}),
        (POINT, {"kind": "predictive"}),
        (POINT, {"aggregate": {"over": "store", "how": "max"}}),
        (from_draws(np.ones(4)), {"draws": 5}),
    ],
)
def test_refusals_come_before_any_computing(output, fields):
    with forbid_computing(), pytest.raises(CapabilityError) as refusal:
        summarize(output.chunk(), **fields)
    assert refusal.value.code == "CAPABILITY_UNSUPPORTED"


def test_the_refusal_to_sum_quantiles():
    with pytest.raises(CapabilityError) as refusal:
        summarize(GRID, aggregate={"over": ["store"]})
    assert str(refusal.value) == (
        "CAPABILITY_UNSUPPORTED - cannot aggregate 'quantiles' output: Quantiles are marginal per "
        "cell; summing quantiles is not a quantile of the sum."
    )


@pytest.mark.parametrize(
    ("output", "fields", "message"),
    [
        (np.ones(3), {}, "from_draws"),
        (from_quantiles({5.0: 1, 95.0: 2}), {}, "strictly between 0 and 1"),
        (INTERVAL.drop_attrs(), {}, "alpha"),
        (from_moments(1, -1), {}, "negative sd"),
        (POINT.assign_attrs(representation="draws"), {}, "a dimension 'draw'"),
        (POINT.assign_attrs(transform="sqrt"), {}, "not a transform"),
        (POINT.assign_attrs(difference_of="gone"), {}, "'gone'"),
        (POINT, {"aggregate": {"over": "shop"}}, "Use store"),
        (POINT, {"outputs": "gone"}, "no output gone"),
    ],
)
def test_bad_outputs_say_why(output, fields, message):
    with pytest.raises(InputError, match=message):
        summarize(output, **fields)


def test_a_total_over_correlated_stores_has_its_stated_coverage():
    rng = np.random.default_rng(0)
    stores = 0.6 * rng.normal(size=(401, 400, 1)) + 0.8 * rng.normal(size=(401, 400, 40))
    truth, output = stores[0].sum(axis=1), from_draws(stores[1:], dims=["world", "store"])
    low, high = summarize(output, summary="eti_90", aggregate={"over": "store"})
    assert ((low <= truth) & (truth <= high)).mean() == pytest.approx(0.9, abs=0.04)
    low, high = summarize(output, summary="eti_90").sum("store")
    assert ((low <= truth) & (truth <= high)).mean() > 0.97


def test_aggregated_points_are_flagged():
    table = summary_tables(summarize(POINT, aggregate={"over": "store", "how": "mean"}))[0]
    assert (table.rows, table.flagged, table.aggregated) == (((1.5,),), True, "mean over store")


def test_a_nan_draw_spoils_its_cell_and_total_unless_left_out(sales):
    sales[0, 0, 1] = np.nan
    assert summarize(sales).isnull().all("stat").values.tolist() == [False, True, False]
    assert summarize(sales, aggregate={"over": "store"}).isnull().all()
    total = summarize(sales, aggregate={"over": "store"}, summary="mean", skipna=True)
    assert_allclose(total, sales.values.sum(axis=2).ravel()[1:].mean())
    assert "left out 1 NaN draw in 1 cell" in total.attrs["notes"]


def test_kind_selects_a_group_a_slice_or_variables(sales):
    tree = xr.DataTree.from_dict(
        {"posterior": sales.to_dataset(), "posterior_predictive": (sales + 10).to_dataset()}
    )
    stacked = xr.concat([sales, sales + 10], "kind").assign_coords(kind=["expected", "predictive"])
    marked = xr.Dataset({"mu": sales, "sales": (sales + 10).assign_attrs(kind="predictive")})
    for source in (tree, stacked.to_dataset(), marked):
        noisy = summarize(source, kind="predictive")
        assert list(noisy) == ["sales"]
        assert_allclose(noisy["sales"], summarize(sales) + 10)
        assert_allclose(summarize(source, kind="expected").to_dataarray()[0], summarize(sales))
    with pytest.raises(CapabilityError, match="predictive"):
        summarize(sales, kind="predictive")


def test_one_thinning_index_serves_the_bundle(sales):
    bundle = xr.Dataset({"sales": sales, "total": sales.sum("store").transpose("draw", "chain")})
    result = summarize(bundle, draws=20, seed=3)
    kept, total = (result[name].attrs["draws"] for name in bundle)
    assert_allclose(kept.sum("store"), total)
    assert_allclose(kept, sales.values[kept["source_chain"], kept["source_draw"]])
    assert_array_equal(summarize(sales, draws=5, seed=3).attrs["draws"], kept[:5])
    assert not summarize(sales, draws=20, seed=4).attrs["draws"].equals(kept)
    assert_array_equal(result["sales"], summarize(sales))


def test_names_follow_the_binding(sales):
    bundle = sales.to_dataset().assign_attrs(binding="{sales: revenue, store: shop}")
    assert summarize(bundle, outputs="revenue")["revenue"].dims == ("stat", "shop")
    assert summarize(bundle, names="canonical")["sales"].dims == ("stat", "store")
    assert summarize(bundle, aggregate={"over": "shop"})["revenue"].dims == ("stat",)


@pytest.mark.parametrize(
    ("transform", "forward"),
    [
        ("log", np.log),
        ("log1p", np.log1p),
        ("logit", stats.logistic.ppf),
        ("affine(2, -0.5)", lambda x: (x - 2) / -0.5),
        ("box_cox(0.3)", lambda x: (x**0.3 - 1) / 0.3),
        (Transform.box_cox(0), np.log),
        ((np.sqrt, np.square), np.sqrt),
    ],
)
def test_draws_are_inverted_before_they_are_aggregated(sales, transform, forward):
    original = 1 / (1 + np.exp(sales))
    scored = original.copy(data=forward(original.values)).assign_attrs(transform=transform)
    over = {"over": "store"}
    assert_allclose(summarize(scored, aggregate=over), summarize(original, aggregate=over))
    assert_allclose(summarize(scored, units="model"), summarize(scored.drop_attrs()))


def test_a_decreasing_transform_swaps_bounds_and_levels():
    flip = {"transform": (np.reciprocal, np.reciprocal)}
    grid = from_quantiles({0.1: 1.0, 0.3: 2.0}).assign_attrs(flip)
    assert summarize(grid).to_series().to_dict() == {"q70": 0.5, "q90": 1}
    assert_allclose(
        summarize(INTERVAL.assign_attrs(flip), summary="interval")[:, 1], [1 / 8, 1 / 2]
    )
    moments = summarize(MOMENTS.assign_attrs(transform="affine(1, -2)"), summary=["sd", "eti_90"])
    assert_allclose(moments[:, 0], [1, *stats.norm.interval(0.9, -1, 1)])


def test_a_back_transformed_point_is_labelled_a_median():
    assert labels(summarize(POINT.assign_attrs(transform="log"), summary="mean")) == ["median"]
    assert summarize(POINT.assign_attrs(transform="log")).attrs["point_is"] == "median"
    result = summarize(MOMENTS.assign_attrs(transform="log"))
    assert labels(result) == ["median", "eti_90_lower", "eti_90_upper"]
    assert_allclose(result[:, 0], stats.lognorm.ppf([0.5, 0.05, 0.95], 0.5, scale=np.e))


def test_a_difference_is_inverted_through_its_reference(sales):
    effect = (0.1 * sales).assign_attrs(difference_of="level")
    bundle = xr.Dataset({"effect": effect, "level": sales.assign_attrs(transform="log")})
    result = summarize(bundle, outputs="effect")
    assert list(result) == ["effect"]
    assert_allclose(result["effect"], summarize(np.exp(1.1 * sales) - np.exp(sales)))
    bundle["level"].attrs["transform"] = "affine(100, 2)"
    assert_allclose(summarize(bundle)["effect"], summarize(0.2 * sales))


def demand(price, rng):
    return from_draws(100 - 3 * np.asarray(price) + rng.normal(0, 20, (200, 2))).rename("sales")


def test_a_no_op_intervention_has_a_delta_of_exactly_zero():
    def in_logs(price, rng):
        return np.log(demand(price, rng) + 100).assign_attrs(transform="log")

    for over in (None, {"over": "cell"}):
        result = counterfactual(
            in_logs, [1, 2], [1, 2], summary=["mean", "sd", "hdi_90"], aggregate=over
        )
        assert (result["delta/sales"] == 0).all()
        assert_array_equal(result["sales"], result["baseline/sales"])


def test_a_delta_holds_the_effect_and_no_noise():
    result = counterfactual(demand, [1, 2], [2, 4])
    assert_allclose(result["delta/sales"], [[-3, -6]] * 3)
    assert [table.variable for table in summary_tables(result)] == [
        "sales",
        "baseline/sales",
        "delta/sales",
    ]
    assert list(counterfactual(lambda x, rng: GRID + x, 0, 1).children) == ["baseline"]


@pytest.mark.parametrize(
    "fields", [{}, {"aggregate": {"over": "store"}, "draws": 3}, {"skipna": True}]
)
def test_a_dask_array_stays_lazy(sales, fields):
    sales.attrs["transform"] = "log"
    with forbid_computing():
        lazy = summarize(sales.chunk(draw=7, store=2), **fields)
    assert lazy.chunks
    assert_allclose(lazy.compute(), summarize(sales, **fields), rtol=1e-13)


@pytest.mark.parametrize("output", [GRID, INTERVAL, MOMENTS, POINT])
def test_every_representation_stays_lazy(output):
    with forbid_computing():
        lazy = summarize(output.chunk(1))
    assert_array_equal(lazy.compute(), summarize(output))


def test_summary_json_has_a_table_for_each_output(tmp_path):
    days = np.array(["2024-01-01", "2024-01-02"], dtype="datetime64[ns]")
    wind = from_draws([[350, np.nan], [10, 20]], dims="day").assign_coords(day=days)
    bundle = {"wind": wind.assign_attrs(period=360), "sales": GRID}
    write_summary(summarize(bundle, draws=2), tmp_path / "summary.json")
    wind, sales = json.loads((tmp_path / "summary.json").read_text())["tables"]
    assert wind["columns"] == ["day", "mean", "hdi_90_lower", "hdi_90_upper"]
    assert wind["rows"][0] == ["2024-01-01", 0, pytest.approx(350), pytest.approx(10)]
    assert wind["rows"][1] == ["2024-01-02", None, None, None]
    assert (wind["period"], sorted(wind["draws"][0])) == (360, [10, 350])
    assert (sales["representation"], sales["rows"]) == (
        "quantiles",
        [[0, 4, 1, 9], [1, 14, 11, 19]],
    )
    assert "period" not in sales


def test_a_summary_survives_netcdf(tmp_path):
    result = summarize(POINT.rename("sales"), aggregate={"over": "store"})
    result.to_netcdf(tmp_path / "summary.nc")
    assert summary_tables(xr.load_dataarray(tmp_path / "summary.nc")) == summary_tables(result)
