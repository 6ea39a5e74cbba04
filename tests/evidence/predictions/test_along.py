from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import holdsup
from benchmarks import simulate_validation as simulated
from holdsup import InputError
from holdsup.evidence.memory import memory_of
from tests.helpers import codes
from tests.predictions import shares_of_runs, study


def daily(days=360, rows=10):
    """a starts ahead and decays, and b holds."""
    rng = np.random.default_rng(0)
    when = pd.date_range("2023-01-01", periods=days).repeat(rows)
    y, (a, b) = rng.normal(size=len(when)), rng.normal(size=(2, len(when)))
    return pd.DataFrame(
        {"when": when, "y": y, "a": y + a * np.linspace(0.5, 1.6, len(y)), "b": y + b}
    )


def along(frame, column="when", **options):
    return study(frame, "mae", **{"site": None, "along": column} | options)


def test_the_verdict_tells_the_trend_the_change_of_lead_and_the_end(tmp_path):
    frame = daily()
    result = along(frame)
    found, months = result.along, frame.when.dt.strftime("%Y-%m")
    errors = frame[[*found.methods]].sub(frame.y, axis=0).abs().groupby(months).mean()
    assert found.labels == result.evidence.sites == tuple(errors.index)
    assert pytest.approx(errors.to_numpy()) == found.curves[0, ..., 0].T
    assert found.leads[0, 0] == pytest.approx(errors.iloc[:, 1] - errors.iloc[:, 0])
    slope = np.polyfit(range(12), errors.a, 1, w=np.sqrt(months.groupby(months).size()))[0]
    assert result.to_frame("trends").set_index("method").change.a == pytest.approx(11 * slope)
    for said in (
        "In these 12 periods",
        "a gets worse",
        "No trend is shown for b",
        "b overtakes a at about 2023-0",
        "b is first, beyond",
    ):
        assert said in str(result)
    assert result.claims.beyond.untested and not result.random_effects
    result.save(tmp_path / "r.json")
    assert holdsup.load(tmp_path / "r.json") == result


@pytest.mark.parametrize("spelt", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_neither_the_spelling_of_dates_nor_the_order_of_rows_matters(spelt):
    frame = daily(rows=2)
    other = frame.assign(when=frame.when.dt.strftime(spelt)).sample(frac=1, random_state=0)
    assert along(other).verdict == along(frame).verdict


@pytest.mark.parametrize(
    ("every", "first", "steps"),
    [("week", "2022-W52", 53), ("Quarterly", "2023-Q1", 4), ("day", "2023-01-01", 360)],
)
def test_periods(every, first, steps):
    labels = along(daily(), every=every).along.labels
    assert (labels[0], len(labels)) == (first, steps)


def test_ranges_of_a_number_hold_the_rows_that_their_names_say():
    frame = daily().drop(columns="when")
    frame["age"] = np.random.default_rng(0).gamma(9, 6, len(frame))
    result = along(frame, "age", bins=5)
    sizes = [
        len(frame.query(label.replace("≤", "<=").replace("≥", ">=")))
        for label in result.along.labels
    ]
    assert sizes == result.evidence.sizes.tolist() == pytest.approx([720] * 5, rel=0.1)
    assert "5 ranges of age" in str(result)


def test_a_worse_site_that_joins_late_makes_no_trend():
    frame = daily().drop(columns="a").assign(site=["old", "new"] * 1800)
    frame["b"] += 2 * (frame.site == "new")
    frame = frame[(frame.site == "old") | (frame.when.dt.month > 6)]
    crossed = along(frame, site="site", every="quarter")
    assert crossed.evidence.sites[:3] == ("new / 2023-Q3", "new / 2023-Q4", "old / 2023-Q1")
    assert not crossed.along.trends[0].significant


def test_autocorrelated_errors_make_few_claims_and_a_real_decay_is_found():
    assert shares_of_runs(partial(simulated.in_time, steps=365), 80).max() <= 0.1
    assert shares_of_runs(partial(simulated.in_time, steps=365, decay=0.8), 20).trend >= 0.7


@pytest.mark.parametrize(("persistence", "noise"), [(0.9, 0), (0.5, 0), (0.95, 2)])
def test_the_long_run_variance_is_found(persistence, noise):
    rng = np.random.default_rng(0)
    series = simulated.drifting(rng, 30_000, persistence)[:1] + noise * rng.normal(size=30_000)
    found = memory_of(series, np.arange(30_000) // 3_000, 30_000, series.var())
    assert 0.85 < found.variance / ((1 + persistence) / (1 - persistence) + noise**2) < 1.4
    white = rng.normal(size=(1, 3_000))
    assert memory_of(white, np.arange(3_000) // 300, 3_000, 1).variance == 0


def test_a_plain_step_inside_a_period_is_not_taken_for_memory():
    frame = daily(rows=40).drop(columns="a")
    frame["b"] += (frame.b - frame.y) * (frame.when > "2023-08-08")
    result = along(frame)
    assert result.gaps.records[0].low > 0.6 and result.along.trends[0].low > 0.8


def test_a_site_that_joins_late_makes_no_change_of_lead_and_one_that_decays_is_named():
    frame = daily().assign(site=["old", "new", "new"] * 1200)
    named = along(frame.assign(a=frame.a.where(frame.site == "old", frame.b)), site="site").along
    assert {(t.method, t.site) for t in named.trends if t.significant} == {
        ("a", None),
        ("a", "old"),
    }
    frame["a"] = frame.y + (frame.b - frame.y) * np.where(frame.site == "old", 0.5, 2)
    joined = frame[(frame.site == "old") | (frame.when.dt.month > 6)]
    assert not along(joined, site="site").along.overtakings


def test_risks_that_drift_are_told_though_their_order_holds():
    frame = simulated.calibrated(np.random.default_rng(0), [3600]).assign(when=daily().when)
    frame["a"] = expit(logit(frame.a) + np.linspace(0.6, -0.6, 3600))
    result = study(frame, site=None, along="when")
    assert [t.metric for t in result.along.trends if t.significant] == ["oe_ratio"]
    assert "a drifts: its oe_ratio rises" in str(result)


@pytest.mark.parametrize(
    "saved",
    [
        lambda when: when.dt.strftime("%Y%m%d").astype(int),
        lambda when: (when - pd.Timestamp("1899-12-30")).dt.days,
        lambda when: (when - pd.Timestamp(0)).dt.total_seconds(),
        lambda when: when.dt.strftime("%Y-%m-%dT00:00:00+02:00"),
    ],
)
def test_dates_as_programs_save_them(saved):
    frame = daily(rows=2).rename(columns={"when": "date"})
    assert (
        along(frame.assign(date=saved(frame.date)), "date").verdict == along(frame, "date").verdict
    )


def test_a_placeholder_among_the_dates_stops_the_run():
    frame = daily()
    frame["when"] = frame.when.dt.strftime("%Y-%m-%d").mask(frame.index % 200 == 0, "1970-01-01")
    with pytest.raises(InputError, match="1970-01-01 lies far"):
        along(frame)


def test_periods_in_which_a_model_gave_nothing_are_named():
    frame = daily().drop(columns="b")
    text = str(along(frame.assign(a=frame.a.mask(frame.when >= "2023-11-01"))))
    assert "leaves out 2023-11 and 2023-12: no predictions" in text
    assert "between 2023-01 and 2023-10" in text


def test_rows_without_a_date_are_left_out_with_a_note():
    frame = daily()
    result = along(frame.assign(when=frame.when.mask(frame.index % 100 == 0)))
    assert "rows_left_out" in codes(result) and result.evidence.sizes.sum() == 3564


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"every": "year"}, "one place"),
        ({"every": "fortnight"}, "quarter"),
        ({"every": "month", "bins": 3}, "not both"),
        ({"along": None, "bins": 3}, "Name it"),
        ({"along": "ward"}, "in their order"),
        ({"along": "size", "every": "month"}, "To cut numbers"),
    ],
)
def test_an_axis_that_cannot_be_cut_says_why(options, said):
    with pytest.raises(InputError, match=said):
        along(daily().assign(ward=["north", "south"] * 1800, size=[1.5, 2.5] * 1800), **options)


def test_housing(shared):
    files = sorted((shared / "data/housing").glob("*.csv"))
    result = holdsup.compare_predictions(
        files, truth="clf_target", predictions="y_pred_proba", along="timestamp"
    )
    values = result.to_frame("estimates").set_index("site").value
    assert [values["2021-09"], values["2022-04"]] == pytest.approx([0.6698, 0.9754], abs=5e-5)
    assert "rows_in_time" in codes(result) and "differs between periods" in str(result)
