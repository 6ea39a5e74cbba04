"""Small tables for tests."""

import numpy as np
import pandas as pd

import holdsup


def wide(**methods):
    frame = pd.DataFrame(methods)
    return frame.assign(dataset=[f"d{i}" for i in range(len(frame))])[["dataset", *methods]]


def tidy(metric="accuracy", **methods):
    return wide(**methods).melt("dataset", var_name="method", value_name=metric)


def random_scores(
    methods, datasets, metrics=("accuracy", "f1", "auc"), seed=0, failed=0.0, absent=0.0
):
    rng = np.random.default_rng(seed)
    skill = rng.random((methods, 1, len(metrics)))
    values = ((skill + rng.random((methods, datasets, len(metrics)))) / 2).round(2)
    gone = rng.random((methods, datasets, 1)) < absent
    return holdsup.Scores.from_array(
        np.where(gone, np.nan, values), metrics, failed=(rng.random(values.shape) < failed) & ~gone
    )


def mean_ranks(result):
    return {line.method: round(line.mean_rank, 4) for line in result.ranking}


def codes(result):
    return {note.code for note in result.notes}


def repeated(runs, repeat="seed", metric="accuracy"):
    """A tidy table from method × dataset × repeat."""
    cells = [(f"m{m}", f"d{d}", r, value) for (m, d, r), value in np.ndenumerate(runs)]
    return pd.DataFrame(cells, columns=["method", "dataset", repeat, metric])
