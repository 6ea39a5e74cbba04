"""CPU time and peak memory of whole commands, start-up included.

If HOLDSUP_EARLIER names the `src` folder of an earlier version, each also runs there.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Row
from benchmarks.inputs import battles, draws, evals, forecasts, scores, shift, sites

JSON, REPORT, EXPORT = "--json out/r.json", "--report out/r.html", "--export out"
EARLIER = os.environ.get("HOLDSUP_EARLIER")
_QUICK_SECONDS = 6
# A child's peak would otherwise start at the size of the process that made the table.
_LAUNCHER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(sum(used[:2]), used.ru_maxrss)"
)


def with_a_gap_in_each_column(rng, *sizes):
    frame, arguments = sites(rng, *sizes)
    frame.loc[len(frame) // 2, frame.columns[2:]] = np.nan
    return frame, arguments


def of(make, *sizes, outputs=JSON, **written):
    return partial(make, np.random.default_rng(0), *sizes), outputs, written


CASES = {
    "rank, 4 methods × 14 datasets": of(scores, 4, 14, 1, outputs=""),
    "demo --report": (lambda: (None, "demo"), REPORT, {}),
    "rank, 10 × 50 × 3 metrics": of(scores, 10, 50, 3),
    "rank --report, 10 × 50 × 3 metrics": of(scores, 10, 50, 3, outputs=REPORT),
    "rank --export, 10 × 50 × 3 metrics": of(scores, 10, 50, 3, outputs=EXPORT),
    "rank, 10 × 500 × 3 metrics × 10 folds": of(scores, 10, 500, 3, 10),
    "rank, 10 × 5,000": of(scores, 10, 5000, 1),
    "rank, 100 × 2,000 × 10 metrics": of(scores, 100, 2000, 10),
    "sites, 5 models × 100,000 rows": of(sites, 100_000),
    "sites, the same with an N/A in each column": of(
        with_a_gap_in_each_column, 100_000, na_rep="N/A"
    ),
    "sites, the same with decimal commas": of(sites, 100_000, sep=";", decimal=","),
    "sites, 50 models × 20,000 rows": of(sites, 20_000, 50),
    "sites, the same with 0.1% empty cells": of(sites, 20_000, 50, 8, 0.001),
    "sites, 2 models at 500 sites of 40 rows": of(sites, 20_000, 2, 500),
    "sites, 2 models at 5,000 sites of 40 rows": of(sites, 200_000, 2, 5000),
    "evals, 20 models × 10 tasks × 200 questions": of(evals, 20, 10, 200),
    "evals, 150 models × 12 tasks × 1,000 questions": of(evals, 150, 12, 1000),
    "battles, 100 models, 500,000 votes": of(battles, 100, 500_000),
    "forecasts, 5 models × 10 locations, 198,000 rows": of(forecasts, 10),
    "forecasts, ten times the locations": of(forecasts, 100),
    "shift, 10,000 rows, 2 classes": of(shift, 10_000),
    "shift, 10,000 rows, 100 classes": of(shift, 10_000, 100),
    "summarize, 4,000 draws × 500 cells": of(draws, 500),
}


def write(case, path):
    """Gives the command's arguments."""
    make, outputs, written = CASES[case]
    frame, arguments = make()
    if frame is None:
        return f"{arguments} {outputs}".split()
    frame.to_csv(path, index=False, float_format="%.6f", **written)
    return [*f"{arguments} {outputs}".split(), os.fspath(path)]


def measure(arguments, folder, source=None):
    """Seconds and gigabytes, or None if it is refused. A quick one is the best of three."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "holdsup", *arguments]
    environment, runs = os.environ | ({"PYTHONPATH": source} if source else {}), []
    # An installed package has its bytecode.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    while len(runs) < 3 and (not runs or runs[-1][0] < _QUICK_SECONDS):
        shutil.rmtree(Path(folder, "out"), ignore_errors=True)
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        if done.returncode:
            return None
        seconds, kibibytes = map(float, done.stdout.split())
        runs.append((seconds, kibibytes * 1024 / 1e9))
    return min(runs)


def run(cases=CASES):
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            arguments = write(case, Path(folder, "in.csv"))
            seconds, gigabytes = measure(arguments, folder)
            measured = f"{seconds:.2f} s, {gigabytes:.2f} GB"
            if EARLIER and (then := measure(arguments, folder, EARLIER)):
                measured += f"; earlier {then[0]:.2f} s, {then[1]:.2f} GB: {then[0] / seconds:.1f}×"
            yield Row(case, measured)
