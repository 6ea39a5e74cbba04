"""Time and memory of whole commands at a usual size and at ten times that."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from benchmarks.harness import Row

METRICS = ["accuracy", "f1", "auc", "precision", "recall", "brier", "mae", "rmse", "mcc", "r2"]


def grid(**sizes):
    labels = [[f"{name}{i}" for i in range(size)] for name, size in sizes.items()]
    return pd.MultiIndex.from_product(labels, names=list(sizes)).to_frame(index=False)


def scores(rng, methods, datasets, metrics, folds=1):
    frame = grid(method=methods, dataset=datasets, fold=folds)
    skill = np.repeat(rng.random(methods), datasets * folds)
    columns = {name: (skill + rng.random(len(frame))) / 2 for name in METRICS[:metrics]}
    return frame.assign(**columns), "rank"


def sites(rng, rows):
    truth = rng.integers(0, 2, rows)
    models = {f"m{i}": expit((1 + i / 10) * truth + rng.normal(size=rows)) for i in range(5)}
    frame = pd.DataFrame({"y": truth, "site": rng.integers(0, 8, rows), **models})
    return frame, "sites --truth y --site site --pred m*"


def forecasts(rng, locations):
    frame = grid(site=locations, horizon=4).assign(horizon=np.tile([1, 2, 3, 4], locations))
    frame = frame.merge(
        pd.Series(pd.date_range("2024", periods=52, freq="7D"), name="day"), "cross"
    )
    frame = frame.assign(y=rng.normal(size=len(frame))).merge(grid(model=5), "cross")
    frame = frame.assign(value=rng.normal(size=len(frame)))
    frame = frame.merge(pd.Series(np.arange(1, 20) / 20, name="level"), "cross")
    return frame.assign(value=frame.value + ndtri(frame.level)), (
        "forecasts --truth y --site site --model-col model --time-col day --case-col horizon "
        "--pred value --quantile-col level"
    )


def shift(rng, rows):
    truth = rng.integers(0, 2, rows)
    frame = pd.DataFrame({"y": truth, "p": expit(2 * truth - 1 + rng.normal(size=rows))})
    return frame, "shift --truth y --pred p"


CASES = {
    "rank, 10 methods × 50 datasets × 3 metrics × 10 folds": (scores, 10, 50, 3, 10),
    "rank, ten times the datasets": (scores, 10, 500, 3, 10),
    "rank, ten times the methods": (scores, 100, 50, 3, 10),
    "rank, 100 methods × 200 datasets × 10 metrics": (scores, 100, 200, 10),
    "rank, 100 methods × 2,000 datasets × 10 metrics": (scores, 100, 2000, 10),
    "sites, 5 models × 20,000 rows": (sites, 20_000),
    "sites, ten times the rows": (sites, 200_000),
    "forecasts, 5 models × 10 locations × 52 dates × 4 horizons × 19 levels": (forecasts, 10),
    "forecasts, ten times the locations": (forecasts, 100),
    "shift, 8 quantifiers, 10,000 rows": (shift, 10_000),
    "shift, ten times the rows": (shift, 100_000),
}
# A child's peak would otherwise start at the size of the process that made the table.
LAUNCHER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run():
    with tempfile.TemporaryDirectory() as folder:
        table, saved = Path(folder, "in.csv"), Path(folder, "out.json")
        for case, (make, *sizes) in CASES.items():
            frame, arguments = make(np.random.default_rng(0), *sizes)
            frame.to_csv(table, index=False, float_format="%.5f")
            command = [sys.executable, "-m", "holdsup", *arguments.split(), table, "--json", saved]
            start = time.perf_counter()
            peak = subprocess.check_output(
                [sys.executable, "-c", LAUNCHER, *map(os.fspath, command)], stderr=subprocess.PIPE
            )
            measured = f"{time.perf_counter() - start:.1f} s, {int(peak) * 1024 / 1e9:.2f} GB"
            yield Row(case, measured, "2 GB" if "2,000 datasets" in case else "")
