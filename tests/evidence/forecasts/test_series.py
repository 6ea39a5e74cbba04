"""The cross-validation of many series, against utilsforecast."""

from functools import partial
from inspect import signature

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import wilcoxon
from utilsforecast import losses
from utilsforecast.evaluation import evaluate

import holdsup
from holdsup.errors import InputError
from holdsup.report import to_html

pytestmark = pytest.mark.filterwarnings("error")


def compare(source, **options):
    return holdsup.compare_forecasts(source, quick=True, **options)


def means(result):
    return result.forecast_scores.to_frame().set_index("method").sort_index()


def make(series=12, cutoffs=3, steps=4, every=4):
    """The whole series, and their cross-validation by a near and a far model."""
    rng, length = np.random.default_rng(0), 20 + every * (cutoffs - 1) + steps
    days, level = (
        pd.date_range("2024-01-01", periods=length),
        rng.lognormal(3, 1, series).repeat(length),
    )
    ids = np.repeat([f"item {n}" for n in range(series)], length)
    past = pd.DataFrame({"unique_id": ids, "ds": np.tile(days, series), "y": rng.poisson(level)})
    windows = (
        past.assign(cutoff=days[at], level=level)[past.ds.between(days[at + 1], days[at + steps])]
        for at in range(19, length - steps, every)
    )
    cv = pd.concat(windows, ignore_index=True)
    level = cv.pop("level")
    return past, cv.assign(far=1.6 * level, near=level * rng.lognormal(0, 0.05, len(cv)))


@pytest.mark.skipif("cutoff_col" not in signature(evaluate).parameters, reason="an old peer")
def test_scores_are_those_of_utilsforecast():
    past, cv = make()
    scaled = [partial(loss, seasonality=7) for loss in (losses.mase, losses.rmsse)]
    theirs = evaluate(cv, [losses.mae, losses.rmse, losses.bias, *scaled], train_df=past)
    found = compare(cv, train=past.sample(frac=1, random_state=0), season=7)
    ours, expected = means(found), theirs.groupby("metric")[["far", "near"]].mean().T
    np.testing.assert_allclose(ours[expected.columns], expected)
    assert ours.wape["far"] == pytest.approx((cv.far - cv.y).abs().sum() / cv.y.sum())
    assert (found.headline, found.ranking[0].value) == (
        "mean mase",
        pytest.approx(ours.mase["near"]),
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda cv: cv.sample(frac=1, random_state=0),
        lambda cv: pl.from_pandas(cv.sort_values(["unique_id", "cutoff", "ds"])),
        lambda cv: cv.set_index("unique_id"),
        lambda cv: cv.assign(ds=cv.ds.dt.day_of_year, cutoff=cv.cutoff.dt.day_of_year, store="A"),
        lambda cv: cv.assign(**{c: cv[c].dt.strftime("%d.%m.%Y") for c in ("ds", "cutoff")}),
        lambda cv: [cv.drop(columns="far"), cv.drop(columns="near").iloc[::-1]],
        lambda cv: [cv.drop(columns="far"), cv.drop(columns="near").astype({"y": "float32"})],
        lambda cv: [
            cv.drop(columns="far"),
            cv.drop(columns="near").assign(y=cv.y.map("{:.2f}".format)),
        ],
        lambda cv: [cv.drop(columns="y"), cv[["unique_id", "ds", "y"]]],
        lambda cv: cv.melt(["unique_id", "ds", "cutoff", "y"], var_name="model"),
    ],
)
def test_every_layout_gives_the_same(change):
    cv = make()[1]
    found, expected = compare(change(cv)), compare(cv)
    pd.testing.assert_frame_equal(means(found), means(expected))
    assert found.verdict.text == expected.verdict.text


def test_the_largest_series_does_not_decide_unless_volume_is_to_count():
    cv = make()[1]
    giant = cv[cv.unique_id == "item 0"].assign(unique_id="giant", y=1e6, far=1.1e6, near=1.2e6)
    both = pd.concat([cv, giant])
    found = compare(both)
    assert (found.verdict.scope, found.verdict.winner) == ("beyond", "near")
    assert found.ranking[0].value > found.ranking[1].value
    assert "move together" in found.verdict.paragraphs[0]
    assert "far is ahead in mae" in found.verdict.text
    assert found.objections("near", margin=50)
    by_volume = compare(both, metrics="wape")
    assert by_volume.verdict.leader == "far"
    assert next(e.value for e in by_volume.estimates if e.site == "giant") == pytest.approx(0.1)


def test_the_series_are_tested_as_datasets_are():
    past, cv = make(9)
    found = compare(cv.assign(far=cv.near.shift(1, fill_value=1)), train=past)
    values = found.evidence.values[..., 0]
    assert found.pairs[0].beyond.p == pytest.approx(wilcoxon(*values).pvalue)
    assert found.pairs[0].here is None
    assert "It takes 6 series" in compare(make(5)[1]).verdict.text


@pytest.mark.parametrize(
    ("every", "horizon", "scope"), [(4, 1, "here"), (2, 2, "here"), (1, 4, "beyond")]
)
def test_enough_cutoffs_decide_here(every, horizon, scope):
    found = compare(make(cutoffs=8, every=every)[1])
    assert (found.settings["block"], found.verdict.scope) == (horizon, scope)
    assert found.verdict.winner == "near"


def test_series_that_end_at_different_times_are_lined_up():
    cv = make(cutoffs=6)[1]
    lag = pd.to_timedelta(cv.unique_id.factorize()[0] * 37, "D")
    assert compare(cv.assign(ds=cv.ds + lag, cutoff=cv.cutoff + lag)).pairs == compare(cv).pairs


def test_a_holdout_without_cutoffs_uses_only_the_past_before_it():
    past, cv = make(cutoffs=1)
    found = compare(cv.drop(columns="cutoff"), train=past)
    pd.testing.assert_frame_equal(
        means(found), means(compare(cv, train=past[past.ds < cv.ds.min()]))
    )


def test_intervals_are_no_models_and_give_coverage():
    cv = make()[1]
    ends = {"near-lo-80": cv.near * 0.99, "near-hi-80": cv.near * 1.01, "near-scale": 1.0}
    found = compare(cv.assign(**ends))
    assert found.evidence.methods == ("far", "near")
    inside = cv.y.between(ends["near-lo-80"], ends["near-hi-80"]).mean()
    np.testing.assert_allclose(found.coverage.observed[:, 0], [np.nan, inside])
    assert found.coverage.faults == ("", "too narrow")
    assert "Coverage" in to_html(found)
    with pytest.raises(InputError, match="'wis' cannot rank"):
        compare(cv.assign(**ends), metrics="wis")


def test_a_breakdown_by_step_keeps_the_series_as_evidence():
    cv = make(20)[1]
    last = cv.ds == cv.cutoff + pd.Timedelta(days=4)
    found = compare(cv.assign(far=cv.far.mask(last, cv.y)), by="horizon")
    assert found.evidence.sites == ("1", "2", "3", "4")
    assert "far beats it at horizon 4" in found.verdict.text
    assert "rmse" not in found.forecast_scores.names


def test_what_cannot_be_scaled_or_is_lacking_is_left_out_with_a_word():
    past, cv = make()
    past.loc[past.unique_id == "item 1", "y"] = 3
    cv.loc[:3, "far"] = np.nan
    found = compare(cv, train=past[past.unique_id != "item 2"])
    assert "Left out 6 cases of item 1 and item 2" in found.verdict.text
    assert means(found).n.tolist() == [29, 30]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda cv: cv, {"metrics": "mase"}, "`train`"),
        (lambda cv: cv, {"metrics": "bias"}, "cannot rank"),
        (lambda cv: cv, {"season": 7}, "`train`"),
        (lambda cv: cv, {"predictions": "best"}, "no column 'best'"),
        (lambda cv: cv, {"independent": True}, "series are the evidence"),
        (lambda cv: cv.assign(unique_id="x" + cv.unique_id), {"train": make()[0]}, "none of the"),
        (lambda cv: cv, {"train": make()[0], "season": 99}, "No forecast has a mase"),
        (lambda cv: pd.concat([cv, cv.head(1)]), {}, "are identical"),
        (lambda cv: cv.drop(columns="y"), {}, "`truth`"),
        (lambda cv: cv.rename(columns={"unique_id": "sku"}), {}, "`predictions`"),
        (lambda cv: [cv, cv.drop(columns="far").assign(near=1)], {}, "two values of 'near'"),
    ],
)
def test_bad_input_says_why(change, options, message):
    with pytest.raises(InputError, match=message):
        compare(change(make()[1]), **options)


def test_a_public_cross_validation(shared):
    found = compare(shared / "data/nixtla")
    assert [line.value for line in found.ranking] == pytest.approx(
        [0.7458, 0.7827, 0.8627], abs=5e-5
    )
    assert found.verdict.winner == "AutoNHITS"


def test_models_of_different_horizons_meet_on_the_steps_that_they_share():
    cv = make()[1]
    early = cv.ds <= cv.cutoff + pd.Timedelta(days=2)
    found, expected = compare(cv.assign(far=cv.far.where(early))), means(compare(cv[early]))
    pd.testing.assert_frame_equal(means(found), expected)
    assert "Of 144 steps, 72 count for no model" in found.verdict.text
    long = cv.melt(["unique_id", "ds", "cutoff", "y"], var_name="model")
    for table in cv, long:
        pd.testing.assert_frame_equal(means(compare(table, where={"horizon": [1, 2]})), expected)


def test_the_rmse_of_single_steps_is_over_each_series():
    cv = make(cutoffs=9, steps=1, every=1)[1]
    expected = ((cv.far - cv.y) ** 2).groupby(cv.unique_id).mean().pow(0.5).mean()
    assert means(compare(cv)).rmse["far"] == pytest.approx(expected)


def test_a_series_may_have_several_columns_and_its_past_no_time_zone():
    def split(table):
        number = table.unique_id.str[5:].astype(int)
        return table.drop(columns="unique_id").assign(store=number // 4, item=number % 4)

    past, cv = make()
    zoned = cv.assign(**{c: cv[c].dt.tz_localize("Europe/Berlin") for c in ("ds", "cutoff")})
    found = compare(split(zoned), site=["store", "item"], predictions="*ar", train=split(past))
    pd.testing.assert_frame_equal(means(found), means(compare(cv, train=past)))


def test_a_model_that_blows_up_on_a_few_series_is_not_best_for_winning_the_rest():
    cv = make(20)[1]
    found = compare(cv.assign(near=cv.near.mask(cv.unique_id.isin(["item 0", "item 1"]), 1e9)))
    assert found.verdict.winner is None
    assert "which the mean over the series does not bear out" in found.verdict.text
