"""Rows that belong together are resampled together."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import holdsup
from holdsup import InputError
from tests.advice import followed
from tests.helpers import codes


def compare(frame, **options):
    usual = {"truth": "y", "predictions": ["a", "b"], "n_draws": 400, "quick": True}
    return holdsup.compare_predictions(frame, **usual | options)


def visits(rng, column, shared=1.0, lead=0.0):
    """100 patients of 10 rows, on each of whom a model errs in its own way."""
    patient = np.repeat(np.arange(100), 10)
    y = rng.integers(0, 2, 100)[patient]
    noise = shared * rng.normal(size=(2, 100))[:, patient] + rng.normal(size=(2, 1000))
    a, b = expit(y + noise + np.outer([lead, 0], y))
    return pd.DataFrame({column: rng.permutation(100)[patient] + 7000, "y": y, "a": a, "b": b})


def independent(rng):
    y, age = rng.integers(0, 2, 1000), rng.integers(18, 90, 1000)
    a, b = expit(y + rng.normal(size=(2, 1000)) + np.outer([1, 0], y * (age - 18) / 150))
    return pd.DataFrame(
        {"age": age, "ward": rng.choice(list("ABCDEFGHIJKLMNOPQRST"), 1000), "y": y, "a": a, "b": b}
    )


def hourly(rng, persistence=0.9):
    y = rng.normal(50, 5, 720)
    a, b = y + lfilter([1], [1, -persistence], rng.normal(size=(2, 720)))
    when = pd.date_range("2024-01-01", periods=720, freq="h")
    return pd.DataFrame({"ds": when, "week": np.arange(720) // 180, "y": y, "a": a, "b": b})


def share(found, runs=150):
    rng = np.random.default_rng(0)
    return np.mean([bool(found(rng)) for _ in range(runs)])


@pytest.mark.parametrize(("column", "shared"), [("mrn", 1), ("x7", 1), ("x7", 0.3)])
def test_repeated_patients_make_no_winner(column, shared):
    assert share(lambda rng: compare(visits(rng, column, shared)).verdict.winner) <= 0.1


def test_a_real_lead_is_still_found_and_none_overrides():
    assert share(lambda rng: compare(visits(rng, "x7", 0.5, lead=0.6)).verdict.winner, 30) > 0.8
    frame = visits(np.random.default_rng(0), "x7")
    found, named = compare(frame), compare(frame, cluster="x7")
    assert (found.pairs, found.settings["roles"]["x7"]) == (named.pairs, "cluster")
    assert compare(frame, cluster="none").pairs == compare(frame.drop(columns="x7")).pairs
    assert compare(frame.sample(frac=1, random_state=0).astype({"x7": str})).pairs == found.pairs


def test_independent_rows_are_left_as_they_are():
    assert share(lambda rng: "rows_grouped" in codes(compare(independent(rng), n_draws=20))) <= 0.08


def test_rows_in_time_order_make_no_false_claim():
    def claims(rng):
        found = compare(hourly(rng), site="week", metrics="mae").evidence
        return any(record.significant for record in found.differences)

    assert share(claims, 80) <= 0.1
    steady = share(lambda rng: "rows_grouped" in codes(compare(hourly(rng, 0), n_draws=20)), 80)
    assert steady <= 0.1


def test_blocks_of_time_are_not_people():
    result = compare(hourly(np.random.default_rng(0)), site="week", metrics="mae")
    assert (len(result.evidence.sites), result.settings["roles"]["ds"]) == (4, "cluster")


def test_several_attempts_at_a_question():
    known = np.random.default_rng(0).random((2, 20)) < [[0.85], [0.65]]
    frame = pd.DataFrame(
        {"model": m, "item_id": i, "epoch": e, "score": known[k, i] * 1}
        for k, m in enumerate("ab")
        for i in range(20)
        for e in range(5)
    )
    options = {"model_col": "model", "predictions": "score", "metrics": "score:higher"}
    with pytest.raises(InputError, match=r"case_col=\['item_id', 'epoch'\]") as refused:
        holdsup.compare_predictions(frame, **options)
    result = followed("compare_predictions", frame, options, *refused.value.fixes)
    assert "by item_id" in result.evidence.resampled


def test_a_few_groups_that_differ_are_named():
    frame = independent(np.random.default_rng(0)).assign(ward=np.arange(1000) % 4)
    frame["a"] = expit(frame.y * (frame.ward - 1) + np.random.default_rng(1).normal(size=1000))
    assert codes(compare(frame)) == {"differences_vary"}


@pytest.mark.parametrize("long", [False, True])
def test_folds_are_sent_to_rank(long):
    frame = pd.DataFrame({"fold": range(10), "a": np.linspace(0.8, 0.9, 10), "b": 0.8, "n": 50})
    options = {"predictions": ["a", "b"], "metrics": "accuracy:higher", "case_col": "fold"}
    if long:
        frame = frame.melt(["fold", "n"], var_name="model")
        options |= {"predictions": "value", "model_col": "model"}
    with pytest.raises(InputError, match="folds are not independent") as refused:
        holdsup.compare_predictions(frame, **options)
    result = followed("compare_predictions", frame, options, *refused.value.fixes)
    assert (result.kind, result.table.methods, result.settings["repeats"]) == (
        "scores",
        ("a", "b"),
        10,
    )


@pytest.mark.parametrize(
    "named",
    [
        lambda ids: ids + 10**18,
        lambda ids: ids + 0.5,
        lambda ids: ids.astype(str) + "_slice" + (ids.index % 10).astype(str) + ".png",
    ],
)
def test_ids_of_any_form(named):
    frame = visits(np.random.default_rng(0), "x7")
    assert compare(frame.assign(x7=named(frame.x7))).pairs == compare(frame, cluster="x7").pairs


def test_a_few_large_groups_and_a_few_subjects():
    rng = np.random.default_rng(0)
    frame = independent(rng).assign(subject=rng.choice(["law", "art", "math"], 1000))
    assert "rows_grouped" not in codes(compare(frame))
    patient = np.arange(1000) % 12
    frame = frame.assign(
        x7=patient, a=expit(rng.normal(size=12)[patient] * (frame.y - 0.5) + frame.a)
    )
    assert compare(frame).settings["roles"]["x7"] == "cluster"
