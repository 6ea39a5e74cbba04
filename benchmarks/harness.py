"""What every benchmark and simulation shares. Each module has `run()`, which yields Rows."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("HOLDSUP_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
"""Public data sets, which are not part of the project. docs/benchmarks.md lists them."""


class Row(NamedTuple):
    case: str
    measured: str
    target: str = ""


def timed(
    work: Callable[[], Any], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    """The best time in seconds over `repeats` calls, and the last result."""
    best = float("inf")
    for _ in range(repeats):
        start = clock()
        result = work()
        best = min(best, clock() - start)
    return best, result


def speedup(ours: float, peer: float) -> str:
    def show(seconds: float) -> str:
        return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"

    times = peer / ours
    return f"{times:,.{0 if times >= 20 else 1}f}× ({show(ours)} against {show(peer)})"
