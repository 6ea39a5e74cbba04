"""A hub's folder as it lies on disk, with no options."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import holdsup
from holdsup.errors import InputError
from holdsup.report import to_html

pytestmark = pytest.mark.filterwarnings("error")


def compare(source, **options):
    return holdsup.compare_forecasts(source, quick=True, **options)


def values(result):
    return {line.method: line.value for line in result.ranking}


def truth_of(hub):
    truth = hub[["location", "target_end_date", "observed"]].drop_duplicates()
    return truth.rename(columns={"observed": "observation"})


def submitted(hub):
    names = {"quantile": "output_type_id", "forecast_date": "reference_date"}
    return hub.drop(columns="observed").rename(columns=names).assign(output_type="quantile")


def as_csv(rows, path):
    rows.to_csv(f"{path}.csv", index=False)


def as_parquet(rows, path):
    dates = {name: rows[name].dt.date for name in rows if "date" in name}
    rows.assign(**dates).to_parquet(f"{path}.gz.parquet", compression="gzip")


def as_from_excel(rows, path):
    text = rows.iloc[::-1, ::-1].to_csv(sep=";", decimal=",", index=False, date_format="%d.%m.%Y")
    path.with_suffix(".csv").write_text(f"Our forecasts\n\n{text}\n\n")


def write_hub(folder, rows, truth, writers=(as_csv,) * 3, name="time-series"):
    for (model, own), write in zip(rows.groupby("model"), writers, strict=True):
        (team := folder / "model-output" / model).mkdir(parents=True)
        (team / "README.md").write_text("A model.")
        for date, part in own.drop(columns="model").groupby("reference_date"):
            write(part, team / f"{date:%Y-%m-%d}-{model}")
    for other in "target-data", "auxiliary-data":
        (folder / other).mkdir()
        (folder / other / "locations.csv").write_text("location,population\n07,5\n")
    truth.to_csv(folder / f"target-data/{name}.csv", index=False)
    return folder


@pytest.mark.parametrize(
    "writers", [(as_csv,) * 3, (as_parquet,) * 3, (as_csv, as_parquet, as_from_excel)]
)
def test_a_folder_gives_what_its_rows_do_however_teams_write(hub, tmp_path, writers):
    found, expected = (
        compare(write_hub(tmp_path, submitted(hub), truth_of(hub), writers)),
        compare(hub),
    )
    assert values(found) == pytest.approx(values(expected))
    assert [p.p for p in found.pairs] == pytest.approx([p.p for p in expected.pairs])
    assert (len(found.settings["inputs"]), found.evidence.sites) == (37, ("07", "NA"))


def test_a_fault_in_one_of_many_files_is_placed(hub, tmp_path):
    rows = submitted(hub)
    rows.loc[7, "output_type_id"] = 5
    with pytest.raises(InputError, match=r"2024-01-01-good\.csv, line 9, .*5 is not a quantile"):
        compare(write_hub(tmp_path, rows, truth_of(hub)))


def test_the_truth_is_the_latest_version_and_never_a_guess(hub, tmp_path):
    truth = truth_of(hub)
    stale = truth.iloc[:5].assign(as_of="2024-02-01", observation=1)
    write_hub(tmp_path, submitted(hub), pd.concat([truth.assign(as_of="2024-06-01"), stale]))
    assert values(compare(tmp_path)) == pytest.approx(values(compare(hub)))
    (tmp_path / "target-data/time-series.csv").rename(own := tmp_path / "target-data/flu.csv")
    with pytest.raises(InputError, match=r"flu\.csv and locations\.csv"):
        compare(tmp_path)
    assert values(compare([tmp_path, own])) == pytest.approx(values(compare(hub)))


def test_other_columns_tell_cases_apart_but_targets_are_not_mixed_unasked(hub):
    rows, truth = submitted(hub), truth_of(hub)

    def twice(column):
        return [pd.concat(each.assign(**{column: x}) for x in "ab") for each in (rows, truth)]

    assert compare(twice("age_group")).estimates[0].n == 2 * 72
    with pytest.raises(InputError, match="different units"):
        compare(twice("target"))
    assert compare(twice("target"), by="target").evidence.sites == ("a", "b")


def test_the_parts_of_the_wis_are_those_of_its_intervals(hub):
    found = compare(hub).forecast_scores.to_frame().set_index("method")
    keys = ["model", "location", "forecast_date", "horizon", "observed"]
    q = hub.pivot(index=keys, columns="quantile", values="value").reset_index()
    y, pairs = q.observed, [(0.05, 0.95), (0.25, 0.75)]
    parts = {
        "dispersion": sum(low * (q[high] - q[low]) for low, high in pairs),
        "overprediction": sum((q[low] - y).clip(0) for low, _ in pairs) + (q[0.5] - y).clip(0) / 2,
        "underprediction": sum((y - q[up]).clip(0) for _, up in pairs) + (y - q[0.5]).clip(0) / 2,
    }
    expected = (pd.DataFrame(parts) / 2.5).groupby(q.model).mean().loc[found.index]
    assert_allclose(found[list(parts)], expected, atol=1e-12)
    assert compare(hub[hub["quantile"] < 0.9]).forecast_scores.parts is None


def test_scores_over_time_are_the_means_of_each_date(hub):
    found = compare(hub)
    scores, date = found.forecast_scores, hub.forecast_date.max()
    assert scores.dates[-1] == f"{date:%Y-%m-%d}"
    last = values(compare(hub[hub.forecast_date == date]))
    assert_allclose(scores.by_date[:, -1], [last[method] for method in scores.methods])
    assert "Scores over time" in to_html(found)


@pytest.mark.parametrize(("name", "scale"), [("log1p", np.log1p), ("sqrt", np.sqrt)])
def test_a_transform_is_of_forecasts_and_truth(hub, name, scale):
    hub.loc[0, "value"] = -3
    by_hand = hub.assign(value=scale(hub.value.clip(0)), observed=scale(hub.observed))
    found = compare(hub, transform=name)
    assert values(found) == pytest.approx(values(compare(by_hand)))
    assert "below_zero" in {note.code for note in found.notes}
    with pytest.raises(InputError, match=f"has no {name}"):
        compare(hub.assign(observed=-hub.observed), transform=name)


def test_a_breakdown_has_its_own_words_and_the_same_claims(hub):
    hub.loc[(hub.model == "good") & (hub.horizon == 3), "value"] += 20
    hub.loc[(hub.model == "fair") & (hub.horizon < 3), "value"] += 30
    found, plain = compare(hub, by="horizon"), compare(hub)
    assert [p.p for p in found.pairs] == pytest.approx([p.p for p in plain.pairs])
    assert "fair beats it at horizon 3" in found.verdict.text
    assert "location" not in found.verdict.text
    own = next(e for e in found.estimates if (e.method, e.site) == ("good", "3"))
    assert own.value == pytest.approx(values(compare(hub[hub.horizon == 3]))["good"])


def test_a_nation_among_its_states_is_pointed_out(hub):
    states = pd.concat([hub, hub.assign(location=hub.location + "b")])
    keys = ["model", "forecast_date", "horizon", "target_end_date", "quantile"]
    nation = states.groupby(keys, as_index=False)[["value", "observed"]].sum().assign(location="US")
    both, told = pd.concat([states, nation]), "US is the sum of all the others"
    assert told in compare(both).verdict.text
    assert told not in compare(both, where={"location!": "US"}).verdict.text


def categories(names, form="pmf"):
    rng = np.random.default_rng(0)
    chances, happened = rng.dirichlet(np.ones(3), (2, 8)), np.eye(3)[rng.integers(3, size=8)]
    given, truth = (x.cumsum(-1) if form == "cdf" else x for x in (chances, happened))
    model, date, category = np.indices(chances.shape).reshape(3, -1)
    shared = {"output_type": form, "output_type_id": np.array(names)[category], "origin_date": date}
    rows = pd.DataFrame(shared | {"model_id": np.array(["a", "b"])[model], "value": given.ravel()})
    oracle = pd.DataFrame(shared).iloc[:24].assign(oracle_value=truth.ravel())
    rps = ((chances - happened).cumsum(-1) ** 2).sum(-1).mean(-1)
    logs = -np.log((chances * happened).sum(-1)).mean(-1)
    return rows, oracle, dict(zip("ab", rps, strict=True)), dict(zip("ab", logs, strict=True))


@pytest.mark.parametrize(
    ("names", "form"),
    [
        (["low", "Moderate", "very high"], "pmf"),
        (["<5", "[5,10)", "10+"], "pmf"),
        ([2, 10, 30], "cdf"),
    ],
)
def test_ordered_categories_get_the_ranked_probability_score(names, form):
    rows, oracle, rps, _ = categories(names, form)
    assert values(compare([rows.sample(frac=1, random_state=0), oracle])) == pytest.approx(rps)


def test_other_categories_get_the_log_score_unless_their_order_is_vouched_for():
    rows, oracle, rps, logs = categories(["pear", "apple", "fig"])
    found = compare([rows, oracle[oracle.oracle_value == 1]])
    assert (values(found), found.forecast_scores.names) == (pytest.approx(logs), ("log_score",))
    assert values(compare([rows, oracle], metrics="rps")) == pytest.approx(rps)
    with pytest.raises(InputError, match="sum to 1"):
        compare([rows.assign(value=rows.value / 2), oracle])
    with pytest.raises(InputError, match="oracle output"):
        compare([rows, oracle.assign(oracle_value=7)])
    with pytest.raises(InputError, match="no scale"):
        compare([rows, oracle], transform="sqrt")


@pytest.mark.parametrize(
    ("options", "published"),
    [
        ({}, [329.4545, 315.2393, 227.9527]),
        ({"metrics": "crps"}, [351.5887, 347.1502, 247.3640]),
        ({"where": {"output_type": "median"}}, [401.875, 416.375, 277.0]),
    ],
)
def test_the_example_hub_gives_the_published_scores(shared, options, published):
    lines = sorted(compare(shared / "data/hub-example", **options).ranking, key=lambda r: r.method)
    assert [line.value for line in lines] == pytest.approx(published, abs=5e-5)
    if not options:
        skill = [line.relative_skill for line in lines]
        assert skill == pytest.approx([1.14737, 1.09786, 0.79387], abs=5e-6)


@pytest.mark.parametrize(
    ("transform", "skill"), [(None, (0.6150, 0.7331)), ("log1p", (0.6356, 0.7162))]
)
def test_a_season_of_flusight(shared, transform, skill):
    season, base = shared / "data/flusight", "FluSight-baseline"
    ranking = compare(season, transform=transform, baseline=base).ranking
    assert [line.relative_skill for line in ranking[:2]] == pytest.approx(skill, abs=5e-5)
    alone = compare(season, transform=transform, where={"model": [base, "UMass-flusion"]})
    assert (alone.verdict.scope, alone.verdict.winner) == ("here", "UMass-flusion")


def test_every_rival_beats_the_baseline_on_deaths(shared):
    found = compare(shared / "data/forecasts", where={"target_type": "Deaths"})
    assert [p.better == p.a for p in found.pairs if p.b == "EuroCOVIDhub-baseline"] == [True] * 3


def test_a_model_or_target_that_is_lost_is_named(hub):
    rows, truth = submitted(hub).assign(target="flu"), truth_of(hub).assign(target="flu")
    medians = rows[(rows.model == "good") & (rows.output_type_id == 0.5)]
    more = [rows, medians.assign(model="points", output_type="median"), rows.assign(target="peak")]
    found = compare([pd.concat(more), truth])
    assert "for want of quantile forecasts to score: points" in found.verdict.text
    assert any("and so all of peak" in note.message for note in found.notes)


def test_a_dated_truth_needs_the_dates_forecast(hub):
    truth = truth_of(hub).rename(columns={"target_end_date": "date"})
    with pytest.raises(InputError, match="Add the date forecast"):
        compare(
            [submitted(hub).drop(columns="target_end_date"), truth], where={"date": "2024-01-06"}
        )
