"""Progress of long steps. It shows only on a terminal, and only once a second has passed."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Progress = Callable[[int, int], None]
"""Takes how much is done, and of how much."""
_QUIET_SECONDS = 1.0
_BARS: ContextVar[Any] = ContextVar("bars", default=None)


@contextmanager
def _bars() -> Iterator[Any]:
    """Steps within a step share its display."""
    if (bars := _BARS.get()) is not None:
        yield bars
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress as Bars, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bars = Bars(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    # By a timer, so that a step which reports nothing is shown too.
    token, timer = _BARS.set(bars), threading.Timer(_QUIET_SECONDS, bars.start)
    timer.start()
    try:
        yield bars
    finally:
        timer.cancel()
        timer.join()
        _BARS.reset(token)
        if bars.live.is_started:
            bars.stop()


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A step, which pulses until it says how far it is. It also serves as a decorator."""
    # Under a display, standard error is rich's proxy, which need not say that it is a terminal.
    if _BARS.get() is None and not (sys.stderr and sys.stderr.isatty()):
        yield lambda done, total: None
        return
    with _bars() as bars:
        task = bars.add_task(title, total=None)
        try:
            yield lambda done, total: bars.update(task, completed=done, total=total)
        finally:
            bars.remove_task(task)
