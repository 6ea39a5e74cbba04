import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

from holdsup.errors import InputError
from holdsup.io.draws import OutputColumns, read_outputs
from holdsup.plots.intervals import IntervalDisplay
from holdsup.summaries import from_draws, from_moments, from_quantiles, summarize


@pytest.fixture
def sales():
    coords = {"chain": [0, 1], "draw": range(12), "store": ["007", "[b]x"], "week": [2, 10]}
    return xr.DataArray(np.random.default_rng(0).normal(size=(2, 12, 2, 2)), coords, name="value")


def stan_file(path, rows, settings=""):
    lines = "\n".join(",".join(map(str, [-1, *row])) for row in rows)
    header = "lp__,b.1.1,b.2.1,b.1.2,b.2.2,sigma"
    path.write_text(f"# stan_version_major = 2\n{settings}{header}\n{lines}\n# Elapsed Time: 1\n")
    return path


def test_cmdstan_gives_the_published_summary(run_summarize, shared):
    names = [word for name in ("mean", "sd", "q5", "median", "q95") for word in ("--summary", name)]
    found = run_summarize(shared / "data/posterior/bernoulli_chain_1.csv", *names, "--json", "-")
    (table,) = json.loads(found)["tables"]
    assert_allclose(table["rows"], [[0.256552, 0.119654, 0.0802982, 0.24996, 0.47034]], rtol=5e-6)


@pytest.mark.filterwarnings("ignore::holdsup.summaries.SummaryWarning")
def test_arviz_netcdf_equals_arviz_stats(shared):
    from arviz_stats.base import array_stats

    bundle = read_outputs(shared / "data/posterior/centered_eight.nc").bundle
    theirs = array_stats.hdi(bundle["posterior/theta"].values.reshape(2000, 8), 0.9, axis=0)
    assert_allclose(summarize(bundle, summary="hdi_90")["theta"].T, theirs)
    assert list(summarize(bundle, kind="predictive")) == ["obs"]


def test_cmdstan_chains_arrays_and_warm_up(tmp_path):
    settings = "#  num_warmup = 3\n#  save_warmup = true\n#  thin = 2\n"
    rows = [[99] * 5] * 2 + [[11, 21, 12, 22, 0.5]] * 3
    files = [stan_file(tmp_path / f"{n}.csv", rows, settings) for n in (1, 2)]
    read = read_outputs(files)
    assert read.bundle["b"].shape == (2, 3, 2, 2)
    assert summarize(read.bundle["b"], summary="mean")[0].values.tolist() == [[11, 12], [21, 22]]
    assert "2 warm-up draws" in read.notes[0].message
    shorter = stan_file(tmp_path / "3.csv", rows[:-1], settings)
    assert read_outputs([files[0], shorter]).bundle["sigma"].values.tolist() == [0.5] * 5


def test_a_long_table_in_any_order_is_the_array_it_came_from(sales):
    frame = sales.to_dataframe().reset_index().sample(frac=1, random_state=0)
    frame["price"] = frame["week"] * 1.37
    read = read_outputs(frame)
    assert_allclose(read.bundle["value"], sales)
    assert read.bundle["value"]["store"].values.tolist() == ["007", "[b]x"]
    assert "'price'" in read.notes[0].message


def test_wide_draws_and_variables():
    wide = pd.DataFrame({".chain": [1, 1, 2, 2], ".draw": [1, 2, 3, 4], "b[x]": 1.0, "b[y]": 2.0})
    assert read_outputs(wide).bundle["b"].shape == (2, 2, 2)
    long = read_outputs(wide.melt([".chain", ".draw"])).bundle
    assert {name: array.mean().item() for name, array in long.items()} == {"b[x]": 1, "b[y]": 2}


def test_tables_of_the_other_representations():
    def summary(columns, **options):
        bundle = read_outputs(pd.DataFrame(columns), OutputColumns(**options)).bundle
        return summarize(bundle).to_dataarray().values.ravel().tolist()

    assert summary({"quantile": ["90%", "10%", "50%"], "sales": [9, 1, 4]}) == [4, 1, 9]
    assert summary({"id": ["a", "b"], "mean": [1, 2], "sd": [3, 4]}) == [1, 2, 3, 4]
    assert summary({"id": ["a", "b"], "lower": [1, 2], "upper": [3, 4]}, alpha=0.1) == [
        2,
        3,
        1,
        2,
        3,
        4,
    ]
    assert summary({"id": ["a", "b"], "y": [1, 2]}, representation="point") == [1, 2]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"draw": [1, 1], "value": [1, 2]}, "row 1 and the table, row 2 give the same entry"),
        ({"x": [1, 2]}, "`representation`"),
        ({"draw": [1, 2], "shop": ["a", "b"], "y": [1, 2]}, "its 'shop' varies"),
        ({"lower": [1], "upper": [2]}, "alpha=0.2"),
        ({"draw": [1, 1], "a": [1, 2], "b": [3, 4]}, "`value_col`"),
        ({"draw": [1, 1, 2, 2], "shop": list("abaB"), "value": 1}, "differ only in case"),
        (
            {"draw": np.arange(4000) // 2, "id": [f"r{i}" for i in range(4000)], "value": 1},
            "row ids",
        ),
    ],
)
def test_unclear_tables_say_what_to_add(columns, message):
    with pytest.raises(InputError, match=message):
        read_outputs(pd.DataFrame(columns))


def test_models_with_different_levels_are_not_merged():
    frame = pd.DataFrame({"model": list("aabb"), "quantile": [0.1, 0.9, 0.2, 0.8], "value": 1.0})
    assert read_outputs(frame).bundle["value"].dims == ("quantile", "model")


def test_an_absent_row_is_not_a_zero_in_the_total(sales):
    read = read_outputs(sales.to_dataframe().reset_index().iloc[1:])
    assert read.notes[0].code == "absent_rows"
    total = summarize(read.bundle, summary="mean", aggregate={"over": "store"})["value"]
    assert total.isnull().values.tolist() == [[True, False]]


def test_a_saved_index_and_a_row_of_means_are_not_draws(tmp_path):
    (tmp_path / "d.csv").write_text(",draw,b\n0,1,2\n1,2,4\n,Mean,3\n")
    bundle = read_outputs(tmp_path / "d.csv").bundle
    assert {name: array.values.tolist() for name, array in bundle.items()} == {"b": [2, 4]}


def test_a_total_is_shown_and_never_added_in(run_summarize, tmp_path):
    rows = "".join(f"{draw},a,1\n{draw},b,2\n{draw},Total,3\n" for draw in (1, 2))
    (tmp_path / "d.csv").write_text(f"draw,shop,value\n{rows}")
    assert "Total" in run_summarize("d.csv")
    found = json.loads(run_summarize("d.csv", "--over", "shop", "--summary", "mean", "--json", "-"))
    assert found["tables"][0]["rows"] == [[3]]


def test_the_command_prints_and_saves(run_summarize, sales, tmp_path):
    xr.DataTree.from_dict({"posterior": sales.to_dataset()}).to_netcdf("fit.nc")
    printed = run_summarize("fit.nc", "--over", "week", "--json", "out.json", "--figure", "out.png")
    assert "sum over week" in printed
    assert "[b]x" in printed
    (table,) = json.loads((tmp_path / "out.json").read_text())["tables"]
    assert_allclose([row[1] for row in table["rows"]], sales.sum("week").mean(["chain", "draw"]))
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert "007" not in run_summarize("fit.nc", "--where", "store=[b]x")
    assert "on a circle of 24" in run_summarize("fit.nc", "--period", 24)
    with pytest.raises(InputError, match="is an input"):
        run_summarize("fit.nc", "--json", "fit.nc")


def test_the_command_takes_a_selector_and_angles(run_summarize, tmp_path):
    (tmp_path / "wind.csv").write_text("draw,wind\n1,350\n2,10\n")
    (tmp_path / "ask.yaml").write_text("output:\n  summary: [mean]\n")
    found = json.loads(
        run_summarize("wind.csv", "--period", 360, "--selector", "ask.yaml", "--json", "-")
    )
    assert (found["tables"][0]["rows"], found["tables"][0]["period"]) == ([[0]], 360)
    (tmp_path / "broken.nc").write_text("not netCDF")
    with pytest.raises(InputError, match="not a readable netCDF"):
        run_summarize("broken.nc")


def test_the_command_and_the_array_layer_import_nothing_heavy():
    code = "import sys, holdsup.cli.summarize, holdsup.summaries.draws; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"xarray", "matplotlib", "scipy.stats", "sklearn"} & set(loaded.stdout.split())


def test_a_forest_draws_the_summarys_numbers():
    output = from_draws(np.random.default_rng(0).normal(size=(200, 2)))
    summary = summarize(
        output.assign_coords(cell=["$a$", "_b"]), summary=["mean", "eti_50", "hdi_90"]
    )
    display = IntervalDisplay.from_summary(summary)
    assert [label.get_text() for label in display.ax_.get_yticklabels()] == [r"\$a\$", "_b"]
    assert_allclose(np.array(display.ax_.collections[0].get_segments())[..., 0], summary[3:].T)
    assert IntervalDisplay.from_summary(summarize(from_moments([1.0], [2.0]))).low.item() == -1


def test_an_interval_across_the_seam_is_drawn_in_two_pieces():
    display = IntervalDisplay.from_summary(
        summarize(from_draws([350, 10]).assign_attrs(period=360))
    )
    pieces = [lines.get_segments()[0][:, 0] for lines in display.ax_.collections]
    assert_allclose(pieces, [[350, 360], [0, 10]])


def test_ribbons_run_along_a_dimension():
    middle = np.arange(6.0).reshape(2, 3)
    output = from_quantiles({0.1: middle - 1, 0.5: middle, 0.9: middle + 1}, dims=["shop", "week"])
    summary = summarize(output.assign_coords(shop=["_a", "b"], week=["10", "2", "1"]))
    ax = IntervalDisplay.from_summary(summary, along="week").ax_
    assert ax.lines[0].get_xydata().tolist() == [[1, 2], [2, 1], [10, 0]]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a", "b", "q10 to q90"]
    with pytest.raises(InputError, match="no dimension 'day'"):
        IntervalDisplay.from_summary(summary, along="day")
