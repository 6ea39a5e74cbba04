from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from holdsup.arrays import plain
from holdsup.errors import InputError
from holdsup.evidence.forecasts.reading import read_forecasts

pytestmark = pytest.mark.filterwarnings("error")


def numbers(forecasts):
    return plain(replace(forecasts, origins=(), notes=(), settings={}))


def notes(forecasts):
    return {note.code: note.message for note in forecasts.notes}


def test_labels_stay_text_and_row_order_is_immaterial(hub, columns, tmp_path):
    hub.sample(frac=1, random_state=1).to_csv(tmp_path / "hub.csv", index=False)
    forecasts = read_forecasts(tmp_path / "hub.csv", columns)
    assert (forecasts.sites, forecasts.horizon) == (("07", "NA"), 3)
    assert numbers(forecasts) == numbers(read_forecasts(hub, columns))


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d", "%Y%m%d"]
)
def test_dates_in_any_usual_spelling(hub, columns, spelling):
    spelled = hub.assign(**{c: hub[c].dt.strftime(spelling) for c in hub if "date" in c})
    assert numbers(read_forecasts(spelled, columns)) == numbers(read_forecasts(hub, columns))


def test_files_that_spell_cases_differently_share_them(hub, columns):
    good = hub[hub["model"] == "good"]
    good = good.assign(
        horizon=good["horizon"].map("{:.1f}".format),
        forecast_date=good["forecast_date"].dt.strftime("%d/%m/%Y"),
    )
    both = read_forecasts([good, hub[hub["model"] != "good"]], columns)
    assert numbers(both) == numbers(read_forecasts(hub, columns))


@pytest.mark.parametrize("date", ["target_end_date", "date"])
def test_the_truth_in_a_second_table(hub, columns, date):
    truth = hub[["location", "target_end_date", "observed"]].drop_duplicates()
    truth = pd.DataFrame(
        {
            "Location": truth["location"],
            date: truth["target_end_date"].dt.strftime("%d.%m.%Y"),
            "value": truth["observed"],
        }
    )
    joined = read_forecasts([truth, hub.drop(columns="observed")], replace(columns, truth="value"))
    assert numbers(joined) == numbers(read_forecasts(hub, columns))
    assert "location and target_end_date" in notes(joined)["truth_joined"]


def test_a_truth_table_is_filtered_and_checked(hub, columns):
    truth = hub[["location", "target_end_date", "observed"]].drop_duplicates()
    twice = pd.concat([truth.assign(version="old", observed=0), truth.assign(version="new")])
    forecasts = hub.drop(columns="observed")
    with pytest.raises(InputError, match="differ in 'version'"):
        read_forecasts([forecasts, twice], columns)
    filtered = read_forecasts([forecasts, twice], replace(columns, where={"version": "new"}))
    assert numbers(filtered) == numbers(read_forecasts(hub, columns))
    with pytest.raises(InputError, match="No row of the table matches"):
        read_forecasts([forecasts, truth.assign(location="x" + truth["location"])], columns)
    with pytest.raises(InputError, match="rename it 'target_end_date'"):
        read_forecasts(
            [forecasts, truth.rename(columns={"target_end_date": "forecast_date"})], columns
        )


def test_a_hubs_folder(hub, columns, tmp_path):
    quantiles = hub.drop(columns="observed").assign(output_type="quantile")
    chances = quantiles.drop_duplicates(["model", "location", "forecast_date", "horizon"])
    rows = pd.concat([quantiles, chances.assign(output_type="pmf", quantile="increase")])
    for (model, date), part in rows.groupby(["model", "forecast_date"]):
        part.drop(columns="model").to_csv(tmp_path / f"{date:%Y-%m-%d}-{model}.csv")
    truth = hub[["location", "target_end_date", "observed"]].drop_duplicates()
    oracle = [
        truth.assign(output_type="quantile"),
        truth.assign(output_type="pmf", quantile="increase", observed=1),
        truth.assign(output_type="pmf", quantile="decrease", observed=0),
    ]
    pd.concat(oracle).to_csv(tmp_path / "oracle-output.csv")
    forecasts = read_forecasts(sorted(tmp_path.iterdir()), columns)
    expected = read_forecasts(hub, columns)
    assert (forecasts.methods, forecasts.horizon) == (expected.methods, 3)
    assert_allclose(forecasts.truth, expected.truth)
    assert_allclose(forecasts.batches[0].values, expected.batches[0].values)
    assert set(notes(forecasts)) == {"model_from_filename", "other_output_types", "truth_joined"}


def test_a_truth_that_would_be_matched_wrongly(hub, columns):
    truth = hub[["location", "target_end_date", "observed"]].drop_duplicates()
    forecasts = hub.drop(columns="observed")
    with pytest.raises(InputError, match="'7' is '07'"):
        read_forecasts([forecasts, truth.replace("07", "7")], columns)
    assert (
        "all of 07"
        in notes(read_forecasts([forecasts, truth.replace("07", "x")], columns))["no_truth"]
    )
    by_date = truth.set_axis(["location", "forecast_date", "observed"], axis=1)
    with pytest.raises(InputError, match="at every horizon"):
        read_forecasts([forecasts.drop(columns="target_end_date"), by_date], columns)
    with pytest.raises(InputError, match="neither the truth"):
        read_forecasts([forecasts, truth.drop(columns="observed")], columns)


def test_totals_are_not_locations_or_models(hub, columns):
    more = [
        hub[hub["location"] == "07"].assign(location="Total"),
        hub[hub["model"] == "good"].assign(model="Overall"),
        pd.DataFrame({"model": ["Sum"], "value": 1e5}),
    ]
    forecasts = read_forecasts(pd.concat([hub, *more]), columns)
    assert numbers(forecasts) == numbers(read_forecasts(hub, columns))
    assert "'Overall', 'Sum' and 'Total'" in notes(forecasts)["totals_skipped"]


def test_blocks_of_target_dates_span_the_horizon(hub, columns):
    assert read_forecasts(hub, replace(columns, time_col="target_end_date")).horizon == 3


def test_what_cannot_be_scored_is_counted(hub, columns):
    bare = hub[["location", "target_end_date", "observed"]].head(4)
    points = hub.head(2).assign(quantile=np.nan)
    hub.loc[hub["target_end_date"] == hub["target_end_date"].max(), "observed"] = np.nan
    hub.loc[0, "value"] = np.nan
    forecasts = read_forecasts(pd.concat([hub, bare, points]), replace(columns, exclude=["p*"]))
    assert notes(forecasts) == {
        "excluded": "Left out as asked: poor.",
        "no_forecast": "Left out 4 rows with no forecast.",
        "point_rows": "Left out 2 rows with no quantile, such as point forecasts.",
        "no_truth": "Left out 4 forecasts with no truth.",
        "partial_forecasts": "Left out 1 forecast of good with missing values.",
    }
    assert forecasts.batches[0].values.shape == (2 * 70 - 1, 5)


def test_all_models_are_scored_on_one_grid(hub, columns):
    coarse = hub[(hub["model"] != "fair") | hub["quantile"].isin([0.05, 0.5, 0.95])].copy()
    rounded = coarse["quantile"].astype(np.float32).astype(float)
    coarse["quantile"] = coarse["quantile"].where(coarse["model"] != "poor", rounded)
    forecasts = read_forecasts(coarse, columns)
    assert_allclose(forecasts.levels, [0.05, 0.5, 0.95])
    assert "Fewest are given by fair" in notes(forecasts)["shared_levels"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: pd.concat([f.assign(target="a"), f.assign(target="b")]), "differ in 'target'"),
        (lambda f: pd.concat([f, f.head(1)]), "are identical"),
        (lambda f: f.assign(observed=f["observed"] + (f["model"] == "poor")), "different truths"),
        (lambda f: f.assign(quantile=100 * f["quantile"]), "5 is not a quantile level"),
        (lambda f: f.assign(value=f["value"].mask(f.index == 3, np.inf)), "row 4.*infinite"),
        (
            lambda f: f.assign(location=f["location"].mask(f.index == 3)),
            "row 4: 'location' is empty",
        ),
        (
            lambda f: f.assign(forecast_date=f["forecast_date"].mask(f.index == 3)),
            "no forecast_date",
        ),
        (lambda f: f.assign(observed=np.nan), "no forecast has a truth"),
        (lambda f: f.assign(value=np.nan), "no forecast is whole|no row is left"),
        (lambda f: f[(f["model"] == "good") == (f["quantile"] == 0.5)], "share no quantile level"),
        (lambda f: f.drop(columns="quantile"), "no column 'quantile'"),
        (lambda f: f[(f["model"] == "good") | (f["quantile"] == 0.5)], "only one quantile level"),
        (lambda f: f.assign(model=f["model"].mask(f.index == 3, "GOOD")), "row 4.*differ only"),
        (lambda f: f.assign(location=f.index), "every row has its own 'location'.*row id"),
        (lambda f: f.assign(model=f.index), "'model'.*row id"),
        (lambda f: f.assign(location=f["location"] + f["model"]), "no two models forecast"),
        (lambda f: f.assign(output_type="sample"), "no row has output_type=quantile"),
    ],
)
def test_bad_tables_say_why(hub, columns, change, message):
    with pytest.raises(InputError, match=message):
        read_forecasts(change(hub), columns)


def test_a_forgotten_case_column_is_named(hub, columns):
    with pytest.raises(InputError, match=r"differ in 'horizon'.*case_col"):
        read_forecasts(hub, replace(columns, case_col=()))
    with pytest.raises(InputError, match="No method matches"):
        read_forecasts(hub, replace(columns, exclude=["best"]))


def test_quantiles_do_not_pass_for_samples(hub, columns):
    with pytest.raises(InputError, match="Name it with `quantile_col`"):
        read_forecasts(hub, replace(columns, quantile_col=None, draw_col="quantile"))


@pytest.mark.parametrize(
    ("change", "horizon"),
    [
        (lambda f: f, 3),
        (lambda f: f[f["horizon"] == 2], 2),
        (lambda f: f.assign(horizon=f["horizon"] - 1), 3),
        (lambda f: f.assign(horizon=f["horizon"] * 7), 3),
        (lambda f: f.assign(horizon=f["horizon"].map("{} wk ahead".format)), 3),
        (lambda f: f.assign(forecast_date=f["forecast_date"].dt.isocalendar().week), 3),
        (
            lambda f: f.assign(target_date=f["forecast_date"] + pd.to_timedelta(f["horizon"], "D")),
            1,
        ),
        (lambda f: f.assign(horizon=f["horizon"].map({1: "a", 2: "b", 3: "c"})), None),
    ],
)
def test_the_horizon_is_counted_in_forecast_dates(hub, columns, change, horizon):
    assert read_forecasts(change(hub.drop(columns="target_end_date")), columns).horizon == horizon
