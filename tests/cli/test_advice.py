"""A refusal ends with commands that run."""

import shlex

import numpy as np
import pandas as pd
import pytest

from holdsup.cli import main
from tests.helpers import tidy, wide


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command)[1:])
        return stop.value.code, *capsys.readouterr()

    return run


def advised(run, command):
    status, _, said = run(command)
    assert status == 2
    return [line.strip() for line in said.splitlines() if line.startswith("  holdsup ")]


def test_the_command_keeps_what_was_given(run):
    frame = wide(**{"my A": [0.9] * 8, "B": [0.5] * 8, "C": [0.1] * 8})
    frame.to_csv("it's here.csv", index=False)
    commands = advised(
        run, """holdsup rank "it's here.csv" --quick --exclude C --alpha 0.1 --json r.json"""
    )
    for command, leader in zip(commands, ["my A", "B"], strict=True):
        status, shown, _ = run(command)
        assert (status, "--alpha 0.1" in command, "--json r.json" in command) == (0, True, True)
        assert shown.startswith("Read as: 2 methods")
        assert f"{leader} is best" in shown


def test_a_condition_is_added_to_those_given(run):
    steps = pd.concat(tidy(A=[s / 10] * 8, B=[0.25] * 8).assign(epoch=s) for s in range(4))
    pd.concat([steps.assign(lr=1), steps.assign(lr=2)]).to_csv("log.csv", index=False)
    (command,) = advised(run, "holdsup rank log.csv --where lr!=2")
    assert "A is best" in run(command)[1]


def test_advice_may_name_another_command(run):
    frame = pd.DataFrame({"fold": range(5), "a": np.linspace(0.8, 0.9, 5), "b": 0.7})
    frame.to_csv("f.csv", index=False)
    (command,) = advised(
        run, "holdsup sites f.csv --pred a --pred b --metric auc:higher --draws 99"
    )
    assert command.startswith("holdsup rank f.csv")
    assert "5 folds" in run(command)[1]


def test_all_missing_options_are_named_at_once(run):
    said = run("holdsup shift f.csv")[2]
    assert all(flag in said for flag in ("--truth", "--pred"))
