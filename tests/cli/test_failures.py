"""Status 1 is a failed --require and nothing else, and each failure is one plain message."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup.metrics import report_metrics_by_site
from tests.kinds import KINDS, compared

RANK = "rank s.csv --metric auc --quick"


def process(line, stdout, stderr=subprocess.PIPE):
    command = [sys.executable, "-m", "holdsup", *line.split()]
    done = subprocess.run(command, stdout=stdout, stderr=stderr, text=True, check=False)
    return done.returncode, (done.stderr or "").splitlines()


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("line", "status"), [(f"{RANK} --require A", 0), (f"{RANK} --json -", 3), ("--help", 3)]
)
def test_a_closed_pipe(run, closed_pipe, line, status):
    found, (message,) = process(line, closed_pipe)
    assert found == status
    assert "closed" in message


def test_the_gate_holds_when_nobody_listens(run, closed_pipe):
    for method, status in ("A", 0), ("B", 1):
        line = f"{RANK} --json r.json --require {method}"
        assert process(line, closed_pipe, closed_pipe)[0] == status


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("line", [RANK, f"{RANK} --json -", f"{RANK} --json /dev/full"])
def test_a_full_disk(run, line):
    with open("/dev/full", "w") as full:
        status, (message,) = process(line, full)
    assert status == 3
    assert "No space" in message


@pytest.mark.parametrize("fault", [MemoryError, KeyError])
def test_no_fault_passes_for_an_unmet_requirement(run, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr("holdsup.inference.over_datasets.compare_pairs", fail)
    assert run(f"{RANK} --require A")[0] == 3


@pytest.mark.parametrize(
    "line",
    [
        "sites s.csv --pred A --truth time --truth event",
        f"{RANK} --json a.json --json=b.json",
        f"{RANK} --alpha 0.05 --alpha 0.1",
        f"{RANK} --weights auc=1 --weights auc=2",
        f"{RANK} --metric auc:lower",
        "summarize s.csv --group a --group b",
    ],
)
def test_an_option_given_twice(run, line):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "twice" in err


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        ("scores", lambda r: r["ranking"].clear()),
        ("scores", lambda r: r["ranking"].pop()),
        ("scores", lambda r: r.update(kind="mine")),
        ("scores", lambda r: r["settings"].clear()),
        ("scores", lambda r: r["settings"].pop("metrics")),
        ("scores", lambda r: r["table"].update(values={"a": 1})),
        ("scores", lambda r: r["table"]["datasets"].pop()),
        ("scores", lambda r: r["table"]["ranks"].pop()),
        ("sites", lambda r: r["pairs"][0].update(a="ours")),
        ("sites", lambda r: r["estimates"].pop()),
    ],
)
def test_an_edited_result(run, kind, edit):
    result = compared(kind, quick=True).to_dict()
    edit(result)
    Path("r.json").write_text(json.dumps(result))
    status, _, err = run("report r.json")
    assert (status, err.count("\n")) == (2, 1)
    assert "r.json" in err


@pytest.mark.parametrize("kind", KINDS)
def test_columns_may_be_named_by_numbers(kind):
    make, compare, options = KINDS[kind]
    frame = make()
    if kind == "scores":
        frame = frame.drop(columns="runtime")
        options = {"method_col": "method", "dataset_col": "dataset", "repeat_col": "fold"}
    options = {
        "evals": {"model_col": "method", "task_col": "task", "item_col": "item"},
        "battles": {"a_col": "model_a", "b_col": "model_b", "winner_col": "winner"},
    }.get(kind, options)
    frame = frame.replace({"model_a": "A", "model_b": "B"}) if kind == "battles" else frame
    # 0 is false, so each column takes its turn at being named so.
    expected = compared(kind, frame, quick=True).ranking
    for shift in range(frame.shape[1]):
        numbers = dict(zip(frame, np.roll(range(frame.shape[1]), shift).tolist(), strict=True))
        named = {k: numbers.get(v, v) if isinstance(v, str) else v for k, v in options.items()}
        if metric := {"scores": "accuracy", "evals": "score"}.get(kind):
            named["metrics"] = {numbers[metric]: "higher"}
        found = compare(frame.rename(columns=numbers), **named, quick=True).ranking
        assert [(r.method, r.score) for r in found] == [(r.method, r.score) for r in expected]


def test_a_method_may_be_excluded_by_its_number():
    frame = pd.DataFrame(np.random.default_rng(0).random((6, 3)))
    result = holdsup.compare(frame, "auc", rows="datasets", exclude=0, quick=True)
    assert {line.method for line in result.ranking} == {"1", "2"}


@pytest.mark.parametrize(
    "call",
    [
        lambda: holdsup.compare({"a": [0.1, 0.2], "b": [0.3]}, "auc", rows="datasets"),
        lambda: holdsup.compare({"a": [[0.1], [0.2, 0.3]], "b": [0.3]}, "auc"),
        lambda: holdsup.compare_predictions({"y": [0, 1], "a": [0.1]}, truth="y", predictions="a"),
        lambda: holdsup.Scores.from_array([[0.1, 0.2], [0.3]], ["auc"]),
        lambda: report_metrics_by_site([0, 1], [[0.1, 0.9], [0.3]], ["a", "a"], "auc"),
    ],
)
def test_ragged_input(call):
    with pytest.raises(holdsup.InputError, match=r"equally long|length"):
        call()


def test_no_standard_output_at_all(run):
    command = f"'{sys.executable}' -m holdsup {RANK} >&-"
    done = subprocess.run(command, shell=True, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)


def test_uneven_dataset_weights_leave_the_worths_finite():
    x = np.linspace(0.5, 0.8, 12)
    frame = pd.DataFrame({"a": x + 0.1, "b": np.r_[0.99, x[1:]], "c": x - 0.1})
    result = holdsup.compare(
        frame, "accuracy", rows="datasets", dataset_weights={"row 1": 100}, pool="bradley_terry"
    )
    assert [line.method for line in result.ranking] == ["b", "a", "c"]
