"""Models that lack cases, and a truth that serves several targets."""

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup.report import to_html

OPTIONS = {"truth": "y", "site": "site", "model_col": "model", "predictions": "value"}
OPTIONS |= {"time_col": "date", "quantile_col": "level", "n_draws": 100}


def forecasts(errors):
    """Each model's error by site, at every level and date, so that the error is its WIS."""
    rows = [
        (model, site, date, level, 5000 + error, 5000)
        for model, by_site in errors.items()
        for site, error in by_site.items()
        for date in range(10)
        for level in (0.25, 0.5, 0.75)
    ]
    return pd.DataFrame(rows, columns=["model", "site", "date", "level", "value", "y"])


def test_a_model_that_lacks_cases_is_ranked_by_its_ratios():
    frame = forecasts({"base": {"big": 1000, "small": 10}, "part": {"big": 400}})
    result = holdsup.compare_forecasts(frame, **OPTIONS, baseline="base")
    assert [(r.method, r.score) for r in result.ranking] == [
        ("part", pytest.approx(0.4)),
        ("base", 1),
    ]
    assert "The mean wis of part is 400.0 on its own 10 forecasts" in result.verdict.text
    assert "0.400 times that of base" in result.verdict.text
    assert "relative skill" in to_html(result)


def test_relative_skill_is_the_geometric_mean_of_ratios_on_shared_cases():
    errors = {"a": {"x": 4, "y": 60, "z": 7}, "b": {"x": 3, "y": 90}, "c": {"y": 50, "z": 9}}

    def ratio(one, other):
        shared = errors[one].keys() & errors[other].keys()
        return sum(errors[one][s] for s in shared) / sum(errors[other][s] for s in shared)

    expected = {m: np.prod([ratio(m, other) for other in errors]) ** (1 / 3) for m in errors}
    ranking = holdsup.compare_forecasts(forecasts(errors), **OPTIONS).ranking
    assert {r.method: r.relative_skill for r in ranking} == pytest.approx(expected)
    assert [r.method for r in ranking] == sorted(expected, key=expected.get)


def split(column, labels):
    frame = forecasts({"a": {"x": 1}, "b": {"x": 2}})
    both = pd.concat(frame.assign(**{column: label}) for label in labels)
    return both.drop(columns="y"), frame[["site", "date", "y"]].drop_duplicates()


@pytest.mark.parametrize("column", ["target", "age_group"])
def test_a_truth_serves_one_target(column):
    frame, truth = split(column, ["first", "second"])
    options = OPTIONS | {"case_col": column, "quick": True}
    with pytest.raises(holdsup.InputError, match=f"'first' and 'second' in '{column}'"):
        holdsup.compare_forecasts([frame, truth], **options)
    for mended in (
        holdsup.compare_forecasts([frame, truth], **options, where={column: "first"}),
        holdsup.compare_forecasts([frame, truth.assign(**{column: "first"})], **options),
    ):
        assert mended.evidence.headline_estimates[0].n == 10


def test_a_horizon_in_the_targets_name_is_no_second_target():
    frame, truth = split("target", ["1 wk ahead inc death", "2 wk ahead inc death"])
    frame["target_end_date"] = frame.date + frame.target.str[0].astype(int)
    truth = truth.rename(columns={"date": "target_end_date"})
    result = holdsup.compare_forecasts([frame, truth], **OPTIONS, case_col="target", quick=True)
    assert result.evidence.headline_estimates[0].n == 9 + 8


def test_neither_a_lucky_zero_nor_a_stranger_decides_relative_skill():
    errors = {"good": {"x": 2, "y": 1}, "bad": {"x": 20, "y": 0}, "third": {"y": 1.5}}
    result = holdsup.compare_forecasts(forecasts(errors | {"apart": {"z": 0.1}}), **OPTIONS)
    assert [line.method for line in result.ranking] == ["good", "third", "bad", "apart"]
    assert result.ranking[-1].relative_skill is None
    assert "times that of third" in result.verdict.text
    assert "apart" in to_html(result)
