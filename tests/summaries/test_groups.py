import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

from holdsup.errors import InputError
from holdsup.summaries import (
    CapabilityError,
    counterfactual,
    from_interval,
    from_moments,
    from_point,
    from_quantiles,
    summarize,
    summary_tables,
)
from tests.summaries.test_summarize import forbid_computing

pytestmark = pytest.mark.filterwarnings("error")

SALES = xr.DataArray(
    np.random.default_rng(0).normal(10, 2, size=(20, 4, 2)),
    {
        "store": [1, 2, 3, 10],
        "week": ["w1", "w2"],
        "region": ("store", ["west", "east", "west", "east"]),
        "area": ("store", [1.5, 2, 0, 4]),
        "price": (("week", "store"), [[1, 2, 3, 4], [5, 6, 7, 9]]),
    },
    ("draw", "store", "week"),
    "sales",
)
REGION = SALES["region"].to_series().to_dict()
AREA = SALES["area"].to_series().to_dict()
STORES = "store,region,area\n10,east,4\n1,west,1.5\n2,east,2\n3,west,0\n"
BY_AREA = ["--over", "store", "--by", "region", "--weights", "area", "--summary", "mean"]


def totals(output=SALES, over="store", **request):
    return summarize(output, summary=["mean", "sd"], aggregate={"over": over, **request})


def assert_summarizes(result, draws):
    for stat, expected in ("mean", draws.mean("draw")), ("sd", draws.std("draw", ddof=1)):
        found = result.sel(stat=stat, drop=True)
        assert set(found.dims) == set(expected.dims)
        assert_allclose(found, expected.reindex_like(found).transpose(*found.dims))


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("over", [["store"], ["week", "store"]])
@pytest.mark.parametrize("by", [None, "region"])
@pytest.mark.parametrize("weights", [None, "area", "price"])
@pytest.mark.parametrize("how", ["sum", "mean"])
def test_totals_equal_those_of_xarray(how, weights, by, over, lazy):
    def total(part):
        return getattr(part.weighted(part[weights]) if weights else part, how)(over)

    output = SALES.copy(data=SALES.chunk(store=3, draw=7).data) if lazy else SALES
    with forbid_computing():
        result = totals(output, over, how=how, by=by, weights=weights)
    assert_summarizes(result.compute(), SALES.groupby(by).map(total) if by else total(SALES))


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([-1, 0.5, 7, np.nan])), min_size=1),
    st.sampled_from(["sum", "mean", "min", "max"]),
)
def test_a_group_depends_on_its_own_cells_alone(cells, how):
    output = xr.DataArray([[value for _, value in cells]], dims=("draw", "store"))
    by = {store: cells[store][0] for store in reversed(range(len(cells)))}
    result = totals(output, by=by, how=how).sel(stat="mean").to_series()
    assert list(result.index) == list(dict.fromkeys(group for group, _ in cells))
    for group, found in result.items():
        assert_allclose(found, getattr(np, how)([value for g, value in cells if g == group]))


@pytest.mark.parametrize("spell", [int, float, str, " {} ".format])
def test_labels_match_across_types(spell):
    by, weights = ({spell(k): v for k, v in given.items()} for given in (REGION, AREA))
    assert_allclose(totals(by=by, weights=weights), totals(by="region", weights="area"))


def test_a_series_names_its_dimension_and_dates_match_their_text():
    output = SALES.assign_coords(week=pd.to_datetime(["2024-01-29", "2024-02-05"]))
    month = pd.Series([2, 10], pd.Index(["2024-02-05", "2024-01-29"], name="week"), name="month")
    (table,) = summary_tables(totals(output, ["store", "week"], by=month, weights=SALES["area"]))
    assert table.aggregated == "sum over store, week by month, weighted by area"
    assert [row[0] for row in table.rows] == [2, 10]
    assert_allclose(
        table.to_frame()["mean"], (SALES * SALES["area"]).sum("store").mean("draw")[::-1]
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"by": {1: "a", 2: "a", 3: "b"}}, "no group for store '10'"),
        ({"by": REGION | {11: "a"}}, "has no store '11'"),
        ({"by": REGION | {"1": "a"}}, "list store '1' more than once"),
        ({"by": {f"{k:02}": v for k, v in REGION.items()}}, "'01'.*leading zeros"),
        ({"by": REGION | {2: None}}, "group of store '2' is empty"),
        ({"by": {"west": [1, 3], "east": [2, 10]}}, "to one group"),
        ({"by": "regoin"}, "no coordinate 'regoin'"),
        ({"by": "week"}, "varies along week"),
        ({"by": "price"}, "varies along week and store"),
        ({"by": pd.Series(REGION, name="week")}, "names a dimension"),
        ({"by": "region", "over": []}, "need a dimension"),
        ({"weights": [1, 2, 3, 4]}, "dict or Series"),
        *(({"weights": AREA | {3: bad}}, "weight of store '3'") for bad in (np.nan, np.inf, "x")),
        ({"weights": AREA | {3: -1}, "how": "mean"}, "negative"),
        ({"weights": AREA | {1: 0}, "by": "region", "how": "mean"}, "are 0 in 'west'"),
        ({"weights": "area", "how": "max"}, "A max has no weights"),
    ],
)
def test_no_cell_is_dropped_in_silence(request_, message):
    with pytest.raises(InputError, match=message):
        totals(**request_)


def test_the_rules_of_the_representation_hold():
    request = {"over": "store", "by": {0: "a", 1: "a"}, "weights": {0: 2, 1: -1}}
    for output in (
        from_quantiles({0.1: [1, 2], 0.9: [3, 4]}, dims="store"),
        from_interval([1, 2], [3, 4], alpha=0.1, dims="store"),
        from_moments([1, 2], [3, 4], dims="store"),
    ):
        with pytest.raises(CapabilityError, match="cannot aggregate"):
            summarize(output, aggregate=request)
    (table,) = summary_tables(summarize(from_point([5, 3], dims="store"), aggregate=request))
    assert table.flagged and table.rows == (("a", 7.0),)


def test_totals_follow_the_inverse_transform_and_precede_the_delta():
    def model(lift, _):
        return (np.log(SALES) + np.log(lift)).assign_attrs(
            transform="log", binding={"region": "zone"}
        )

    effect = counterfactual(
        model, 1, 1.5, summary=["mean", "sd"], aggregate={"over": "store", "by": "zone"}
    )
    assert_summarizes(
        effect["delta/sales"], SALES.groupby("region").sum().rename(region="zone") / 2
    )


def test_a_bundle_shares_the_groups_dimension():
    effect = SALES.groupby("region").mean()
    request = {"summary": "mean", "aggregate": {"over": "store", "by": "region"}}
    result = summarize({"sales": SALES, "effect": effect, "one": SALES.isel(store=0)}, request)
    assert_allclose(result["sales"], 2 * result["effect"].transpose(*result["sales"].dims))
    with pytest.raises(InputError, match="something else in effect"):
        summarize({"sales": SALES, "effect": effect.assign_coords(region=[0, 1])}, request)


@pytest.fixture
def run(run_summarize):
    SALES.drop_vars("price").to_dataframe().to_csv("draws.csv")
    xr.DataTree.from_dict({"posterior": SALES.to_dataset()}).to_netcdf("fit.nc")
    Path("stores.csv").write_text(STORES)
    Path("typed.csv").write_text(
        "Store;Region;AREA\n10;east;4\n1;west;1,5\n2;east;2\n3;west;0\nTotal;;7,5"
    )
    return lambda *words: json.loads(run_summarize(*words, "--json", "-"))["tables"][0]


@pytest.mark.parametrize("lookup", [[], ["--lookup", "stores.csv"], ["--lookup", "typed.csv"]])
@pytest.mark.parametrize("source", [["fit.nc"], ["draws.csv", "--value-col", "sales"]])
@pytest.mark.parametrize("left_out", [[], [2]])
def test_the_command_takes_columns_coordinates_or_a_table(run, source, lookup, left_out):
    table = run(*source, *BY_AREA, *lookup, *(f"--where=store!={each}" for each in left_out))
    kept = SALES.drop_sel(store=left_out)
    expected = (kept * kept["area"]).groupby("region").sum().mean("draw")
    found = pd.DataFrame(table["rows"], columns=table["columns"]).set_index(["region", "week"])
    assert_allclose(found["mean"].sort_index(), expected.transpose("region", "week").to_series())
    assert table["aggregated"] == "sum over store by region, weighted by area"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2,east,2\n", "", "no group for store '2'"),
        ("\n2,", "\n1,", "line 3 and stores.csv, line 4 give the same store, '1'"),
        ("\n2,", "\n02,", "'02'.*leading zeros"),
        ("\n2,", "\n,", "line 4: 'store' is empty"),
        ("2,east", "2,NA", "group of store '2' is empty or NA"),
        ("2,east", "2,East", "differ only in case"),
        ("east,2", "east,", "weight of store '2' is missing"),
        ("east,2", "east,big", "line 4, column 'area': 'big' is not a number"),
        ("region", "zone", "no column 'region'"),
    ],
)
def test_a_faulty_lookup_is_refused(run, old, new, message):
    Path("stores.csv").write_text(STORES.replace(old, new))
    with pytest.raises(InputError, match=message):
        run("fit.nc", *BY_AREA, "--lookup", "stores.csv")


def test_columns_of_the_input_describe_cells_and_are_not_values(run):
    frame = SALES.to_dataframe().drop(columns="area")
    frame.to_csv("draws.csv")
    asked = "draws.csv", "--over=store", "--by=region", "--weights=price", "--value-col=sales"
    table = run(*asked, "--over=week")
    expected = (SALES * SALES["price"]).groupby("region").sum().sum("week").mean("draw")
    assert_allclose([row[1] for row in table["rows"]], expected.sel(region=["west", "east"]))
    frame.iloc[-1, frame.columns.get_loc("region")] = "west"
    frame.to_csv("draws.csv")
    with pytest.raises(InputError, match="line 161 give one cell two values of 'region'"):
        run(*asked)


def test_a_filter_on_a_group_applies_to_the_lookup(run):
    asked = "--value-col=sales", "--where=region=east", "--lookup=stores.csv"
    assert {row[0] for row in run("draws.csv", *BY_AREA, *asked)["rows"]} == {"east"}


def test_a_lookup_is_an_input(run, run_summarize):
    with pytest.raises(InputError, match="is an input"):
        run_summarize("fit.nc", *BY_AREA, "--lookup=stores.csv", "--json=stores.csv", "--force")
    assert Path("stores.csv").read_text() == STORES
