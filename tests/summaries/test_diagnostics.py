import json

import dask
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from holdsup.errors import InputError
from holdsup.io.draws import read_outputs
from holdsup.plots.intervals import IntervalDisplay
from holdsup.summaries import (
    SummaryWarning,
    counterfactual,
    holdout_scores,
    representation_of,
    summarize,
    summary_tables,
)

silent = pytest.mark.filterwarnings("error")
quietly = pytest.mark.filterwarnings("ignore::holdsup.summaries.SummaryWarning")


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def chains(values, **attrs):
    dims = ["chain", "draw", "cell"][: np.ndim(values)]
    coords = {dim: np.arange(size) for dim, size in zip(dims, np.shape(values), strict=True)}
    return xr.DataArray(values, coords, dims, name="mu", attrs=attrs)


def stuck(n_draws=200):
    return chains(noise(2, n_draws) / 10 + [[-5], [5]])


def fit(posterior, diverging):
    stats = xr.Dataset({"diverging": chains(diverging)})
    return xr.DataTree.from_dict({"posterior": posterior.to_dataset(), "sample_stats": stats})


def found(result):
    return [result.attrs[name] for name in ("rhat", "ess_bulk", "ess_tail")]


def oracle(values):
    with np.errstate(invalid="ignore"):
        return [
            array_stats.rhat(values),
            array_stats.ess(values, method="bulk"),
            array_stats.ess(values, method="tail", prob=(0.05, 0.95)),
        ]


SHAPES = {
    "independent": lambda z: z,
    "sticky": lambda z: lfilter([1], [1, -0.95], z),
    "alternating": lambda z: lfilter([1], [1, 0.8], z),
    "shifted": lambda z: z + np.arange(len(z))[:, None],
    "scaled": lambda z: z * (1 + np.arange(len(z)))[:, None],
    "drifting": lambda z: z.cumsum(axis=1),
    "tied": lambda z: np.round(2 * z),
    "heavy": lambda z: np.exp(20 * z),
}


@quietly
@pytest.mark.parametrize("size", [(4, 500), (3, 101), (2, 12), (2, 7)])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_statistics_equal_arviz_stats(shape, size):
    values = SHAPES[shape](noise(*size))
    assert_allclose(found(summarize(chains(values))), oracle(values), rtol=1e-9)


def test_the_worst_cell_is_reported_and_saves_as_netcdf(tmp_path):
    values = noise(4, 500, 3)
    values[0, :, 1] *= 3
    with pytest.warns(SummaryWarning) as caught:
        result = summarize(chains(values).assign_coords(cell=list("abc")))
    assert "mu[b]" in str(caught[0].message)
    rhat, bulk, tail = zip(*(oracle(values[..., cell]) for cell in range(3)), strict=True)
    assert_allclose(found(result), [max(rhat), min(bulk), min(tail)])
    result.to_netcdf(tmp_path / "summary.nc")
    with xr.open_dataarray(tmp_path / "summary.nc") as saved:
        assert summary_tables(saved)[0].to_dict() == summary_tables(result)[0].to_dict()


@quietly
def test_eight_schools(run_summarize, shared):
    tables = json.loads(run_summarize(shared / "data/posterior/centered_eight.nc", "--json", "-"))[
        "tables"
    ]
    tau = next(table["diagnostics"] for table in tables if table["variable"] == "tau")
    assert (round(tau["rhat"], 4), round(tau["ess_bulk"]), tau["divergences"]) == (1.0284, 128, 19)


def stan_files(folder, draws, divergent=0):
    for number, chain in enumerate(draws):
        rows = "".join(f"-1,{divergent},{value}\n" for value in chain)
        text = f"# stan_version_major = 2\nlp__,divergent__,mu\n{rows}"
        (folder / f"{number}.csv").write_text(text)
    return [f"{number}.csv" for number in range(len(draws))]


def test_the_command_warns_first_and_saves_why(run_summarize, tmp_path):
    printed = run_summarize(*stan_files(tmp_path, stuck().values, 1), "--json", "summary.json")
    rhat = oracle(stuck().values)[0]
    assert printed.startswith(f"Diagnostics: R-hat {rhat:.2f}")
    before, after = printed.split("mu (draws)")
    assert "400 divergences" in before
    assert "The chains disagree" in before
    assert "R-hat" not in after
    (table,) = json.loads((tmp_path / "summary.json").read_text())["tables"]
    assert table["diagnostics"]["rhat"] == pytest.approx(rhat)
    assert [note["code"] for note in table["notes"]] == ["high_rhat", "low_ess", "divergences"]
    assert table["columns"] == ["mean", "hdi_90_lower", "hdi_90_upper"]


def test_sound_chains_get_one_line(run_summarize, tmp_path):
    files = stan_files(tmp_path, noise(4, 500))
    first, second, *_ = run_summarize(*files).splitlines()
    assert (first.endswith(", 0 divergences."), second) == (True, "")
    assert run_summarize(*files, "--diagnose", "none").startswith("mu (draws)")


def test_a_single_chain_is_compared_with_itself(run_summarize, tmp_path):
    assert "R-hat is above" in run_summarize(*stan_files(tmp_path, [stuck().values.ravel()]))


def test_unequal_chains_are_all_summarized_and_cut_for_the_check(run_summarize, tmp_path):
    long, short = stuck().values[0], stuck().values[1, :150]
    files = stan_files(tmp_path, [long, short, [0]])
    (table,) = json.loads(run_summarize(*files, "--json", "-"))["tables"]
    assert table["rows"][0][0] == pytest.approx(np.mean([*long, *short, 0]))
    assert table["diagnostics"]["rhat"] == pytest.approx(oracle(np.array([long[:150], short]))[0])


@quietly
@pytest.mark.parametrize("length", [200, 150])
@pytest.mark.parametrize("melted", [False, True])
def test_tables_in_any_order_keep_their_chains(melted, length):
    values = stuck().values
    frame = pd.DataFrame({"chain__": np.repeat([1, 2], 200), "draw__": range(400)})
    frame = frame.assign(divergent__=frame.index < 7, mu=values.ravel(), nu=1.0)[: 200 + length]
    frame = frame.melt(["chain__", "draw__", "divergent__"]) if melted else frame
    result = summarize(read_outputs(frame.sample(frac=1, random_state=0)).bundle)["mu"]
    assert_allclose(found(result), oracle(values[:, :length]))
    assert result.attrs["divergences"] == 7


def test_divergences_follow_the_group_and_the_filter(run_summarize):
    tree = fit(chains(noise(2, 500)), np.arange(1000).reshape(2, 500) < 503)
    tree["prior"] = tree["log_likelihood"] = tree["posterior"].to_dataset()
    tree.to_netcdf("fit.nc")
    assert "503 divergences" in run_summarize("fit.nc")
    assert " 3 divergences" in run_summarize(
        "fit.nc", "--group", "log_likelihood", "--where", "chain=1"
    )
    assert "divergence" not in run_summarize("fit.nc", "--group", "prior")
    with pytest.warns(SummaryWarning, match="503 divergences"):
        summarize(tree["posterior"])
    with pytest.raises(InputError, match="must be a count"):
        summarize(chains(noise(2, 9), divergences="many"))


@pytest.mark.parametrize(
    "values",
    [
        np.full((4, 100), 0.1),
        np.full((4, 100), np.nan),
        np.full((4, 100), np.inf),
        np.where(noise(4, 500) > 3, np.nan, noise(4, 500)),
        np.where(noise(4, 500) > 2, np.inf, noise(4, 500)),
        noise(4, 500) > 0,
        noise(4, 500) > 3.2,
        noise(4, 500, 0),
        *(noise(n_chains, n, 30) for n_chains in (1, 2, 4) for n in (1, 3, 4, 5, 10, 99)),
    ],
)
@pytest.mark.parametrize("skipna", [False, True])
@silent
def test_awkward_draws_raise_no_false_alarm(values, skipna):
    summarize(chains(values), skipna=skipna)


@silent
def test_angles_that_differ_by_whole_turns_agree():
    summarize(chains(noise(2, 1000) + np.array([[0], [360]]), period=360))


@pytest.mark.parametrize(
    "output",
    [
        chains(np.repeat([[0.1], [0.7]], 200, axis=1)),
        chains(np.repeat([[0.1], [0.7]], 6, axis=1)),
        stuck(20),
        stuck().where(lambda array: array["draw"] != 3),
    ],
)
def test_stuck_chains_are_an_alarm_even_if_constant_short_or_holed(output):
    with pytest.warns(SummaryWarning) as caught:
        result = summarize(output, skipna=True)
    assert "R-hat is above" in str(caught[0].message)
    json.dumps(summary_tables(result)[0].to_dict(), allow_nan=False)


def test_a_bundle_warns_once_and_a_counterfactual_too():
    output = chains(noise(4, 500), divergences=2)
    with pytest.warns(SummaryWarning) as caught:
        summarize({"a": output, "b": output})
    assert len(caught) == 1
    with pytest.warns(SummaryWarning, match="2 divergences"):
        counterfactual(lambda shift, rng: output.copy(data=output + shift), 0, 1)


@quietly
@pytest.mark.parametrize("fault", ["shifted", "scaled", "sticky", "drifting"])
def test_the_screen_finds_one_bad_cell_among_heavy_tails(fault):
    values = noise(4, 250, 4100) ** 5
    values[..., 1234] = SHAPES[fault](noise(4, 250)) ** 5
    result = summarize(chains(values), summary="mean")
    assert result.attrs["worst_cell"] == "1234"
    assert result.attrs["rhat"] == pytest.approx(oracle(values[..., 1234])[0])
    assert "400 most suspect of 4,100 cells" in result.attrs["notes"]


@quietly
def test_every_cell_is_checked_on_request():
    result = summarize(chains(noise(4, 250, 4100)), summary="mean", diagnose="all")
    assert result.attrs["cells_checked"] == 4100


def test_lazy_draws_stay_lazy_and_warn_when_computed():
    tree = fit(stuck().expand_dims(cell=2, axis=2), np.ones((2, 200), bool)).chunk(chain=1)
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("computed early")):
        result = summarize(tree)["mu"]
    assert "diagnostics_deferred" in result.attrs["notes"]
    with pytest.warns(SummaryWarning) as caught:
        result.compute(scheduler="sync")
    assert [str(each.message)[:11] for each in caught] == [
        "R-hat is ab",
        "ESS is belo",
        "The sampler",
    ]


@quietly
def test_a_figure_carries_the_warning():
    def title(output):
        return IntervalDisplay.from_summary(summarize(output)).ax_.get_title("left")

    assert "R-hat 1.8" in title(stuck())
    assert title(chains(noise(4, 500))) == ""


@quietly
@pytest.mark.parametrize("indexed", [True, False])
def test_stacked_draws_in_any_order_are_the_draws_they_came_from(indexed):
    output = chains(lfilter([1], [1, -0.9], noise(2, 200, 3), axis=1))
    order = np.random.default_rng(0).permutation(400)
    stacked = output.stack(sample=["chain", "draw"]).isel(sample=order)
    stacked = stacked if indexed else stacked.reset_index("sample")
    assert representation_of(stacked) == "draws"
    ours, theirs = summarize(stacked, draws=5), summarize(output, draws=5)
    xr.testing.assert_allclose(ours.attrs.pop("draws"), theirs.attrs.pop("draws"))
    xr.testing.assert_identical(ours, theirs)
    assert holdout_scores(stacked, [0, 1, 2]) == holdout_scores(output, [0, 1, 2])
    subset = stacked.isel(sample=slice(150))
    result = summarize(subset.to_dataset(), summary="mean")["mu"]
    assert_allclose(result[0], subset.mean("sample"))
    assert result.attrs["chains"] == 2


@silent
def test_a_users_own_sample_dimension_is_cells():
    output = chains(noise(4, 500, 3)).rename(cell="sample")
    assert summarize(output).dims == ("stat", "sample")
    assert representation_of(output.isel(chain=0, draw=0)) == "point"


@silent
def test_inference_data_is_read_as_a_tree():
    class InferenceData:
        posterior = chains(noise(4, 500)).to_dataset()
        posterior_predictive = posterior + 10
        sample_stats = xr.Dataset({"diverging": chains(np.zeros((4, 500), bool))})

        def groups(self):
            return ["posterior", "posterior_predictive", "sample_stats"]

    result = summarize(InferenceData(), summary="mean")["mu"]
    assert (round(result.item()), result.attrs["divergences"]) == (0, 0)
    assert holdout_scores(InferenceData(), 10).mae < 0.1
