import io
import sys
import threading

import pytest

from holdsup import progress
from tests.kinds import KINDS, compared


@pytest.fixture
def stderr(monkeypatch):
    """Gives a function that puts a terminal, or a pipe, in the place of standard error."""

    def replace(terminal):
        stream = io.StringIO()
        stream.isatty = lambda: terminal
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setenv("TERM", "xterm")
        return stream

    return replace


@pytest.mark.parametrize("terminal", [True, False])
def test_a_silent_step_shows_only_on_a_terminal(stderr, terminal, monkeypatch, capsys):
    stream = stderr(terminal)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    with progress.progress_bar("Thinking"):
        for timer in (each for each in threading.enumerate() if isinstance(each, threading.Timer)):
            timer.join()
        with progress.progress_bar("Counting") as show:
            show(1, 2)
    assert ("Thinking" in stream.getvalue()) == ("Counting" in stream.getvalue()) == terminal
    assert capsys.readouterr().out == ""


def test_a_quick_step_shows_nothing(stderr, monkeypatch):
    stream = stderr(True)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 600)
    with pytest.raises(KeyError), progress.progress_bar("Thinking"):
        raise KeyError
    assert stream.getvalue() == ""


@pytest.mark.parametrize("kind", KINDS)
def test_each_stage_of_a_comparison_is_a_step(stderr, monkeypatch, kind):
    from rich.progress import Progress

    stderr(True)
    titles, add = set(), Progress.add_task
    monkeypatch.setattr(
        Progress,
        "add_task",
        lambda bars, title, **more: titles.add(title) or add(bars, title, **more),
    )
    compared(kind).to_json()
    assert {"Reading", "Comparing", "Writing JSON"} <= titles
    assert ("Resampling" in titles) == (kind in ("sites", "shift"))
