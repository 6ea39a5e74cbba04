"""A result can be forwarded without giving a patient away."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import holdsup
from holdsup.metrics import report_metrics_by_site
from holdsup.report import to_html
from tests.helpers import codes


def patients(seed=0, **sizes):
    rng, site = np.random.default_rng(seed), np.repeat(list(sizes), list(sizes.values()))
    y = np.arange(len(site)) % 2
    a, b = ((0.3 * y + 0.7 * rng.random(len(y))).round(6) for _ in "ab")
    return pd.DataFrame({"site": site, "y": y, "a": a, "b": b})


def compare(frame, metrics="brier", **options):
    return holdsup.compare_predictions(
        frame,
        truth="y",
        site="site",
        predictions=["a", "b"],
        metrics=metrics,
        n_draws=100,
        **options,
    )


def saved(result):
    document = json.loads(result.to_json())
    del document["settings"]["inputs"]
    return document


def test_nothing_saved_depends_on_a_lone_patient():
    frame = patients(north=60, south=60, island=1)
    other = frame.copy()
    other.loc[120, ["y", "a", "b"]] = 1, 0.93, 0.04
    result = compare(frame, ["brier", "auc", "recall"])
    assert saved(result) == saved(compare(other, ["brier", "auc", "recall"]))
    assert "Left out 1 case at 1 site (island)" in result.verdict.text


def test_min_cell_1_shows_everything_and_plain_values_are_exempt():
    frame = patients(north=60, island=1)
    expected = (frame.a[60] - frame.y[60]) ** 2
    (island,) = (
        e for e in compare(frame, min_cell=1).estimates if (e.site, e.method) == ("island", "a")
    )
    assert (island.value, island.n) == (pytest.approx(expected), 1)
    found = report_metrics_by_site(frame.y, frame.a, frame.site, "brier")
    assert found["brier"]["island"] == pytest.approx(expected)


@pytest.mark.parametrize("large", [{"north": 60, "south": 40}, {}])
def test_small_sites_count_as_one(large):
    frame = patients(**large, isle=4, islet=4, reef=1)
    result = compare(frame, ["brier", "auc"])
    assert result.evidence.sites == (*large, "(small sites)")
    assert "3 sites (isle, islet and reef) with fewer than 5 cases count as one" in str(result)
    assert result.evidence.headline_estimates[0].value == pytest.approx(
        brier_score_loss(frame.y, frame.a)
    )
    _, auc = (e for e in result.estimates if (e.site, e.method) == ("(small sites)", "a"))
    assert (auc.value, auc.n) == (pytest.approx(roc_auc_score(frame.y[-9:], frame.a[-9:])), 9)
    assert "pooled into one" in to_html(result)


def test_one_patients_visits_count_once():
    frame = patients(north=60, south=50, island=8).assign(patient=np.minimum(range(118), 110))
    result = compare(frame, cluster="patient")
    sizes = {e.site: e.n for e in result.estimates}
    assert sizes == {None: 118, "north": 60, "(small sites)": 58}
    assert "and those of south" in str(result)


def test_nothing_saved_depends_on_a_models_lone_prediction():
    frame = patients(north=60, south=60)
    frame.loc[61:, "b"] = np.nan
    result = compare(frame)
    assert "lone_predictions" in codes(result)
    assert [e.n for e in result.estimates if e.method == "b"] == [60, 60, 0]
    assert np.isnan(result.prevalence.site_prevalences[1])
    assert f"{frame.b[60]}" not in result.to_json()


def test_a_result_of_a_few_cases_in_all_is_not_saved(tmp_path):
    result = compare(patients(isle=2, reef=1))
    for write in result.save, result.report, result.export:
        with pytest.raises(holdsup.InputError, match="min_cell=1"):
            write(tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_win_that_only_pooling_gives_is_refused():
    rng, site = np.random.default_rng(0), np.arange(300) // 3
    y, a, b = rng.normal(size=(3, 300)) * [[1], [0.1], [0.1]]
    frame = pd.DataFrame({"site": site, "y": y, "a": y + a + 3 * (-1) ** site, "b": y + b + 1})
    with pytest.raises(holdsup.InputError, match="a has the better bias only if 100 sites"):
        compare(frame, "bias")
    assert compare(frame, "bias", min_cell=1).verdict.winner == "b"
    assert compare(frame, "mae").verdict.winner == "b"
