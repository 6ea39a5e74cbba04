"""Predictions of two classes at a few sites, and their comparison."""

import numpy as np
import pandas as pd
from scipy import stats

import holdsup


def frame_of(sizes=(200, 120, 20), strengths=(2, 1, 1), seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, sum(sizes))
    frame = pd.DataFrame({"y": y, "site": np.repeat([f"s{i}" for i in range(len(sizes))], sizes)})
    for name, strength in zip("abcde", strengths, strict=False):
        frame[name] = stats.norm.cdf(strength * (y - 0.5) + rng.normal(size=len(y)))
    return frame


def study(frame, metrics=None, models=None, **options):
    models = models or [column for column in frame if column in set("abcde")]
    usual = {"truth": "y", "site": "site", "n_draws": 400, "quick": True}
    return holdsup.compare_predictions(
        frame, predictions=models, metrics=metrics, **usual | options
    )


def shares_of_runs(one, runs):
    """How often each thing that a simulation tells of a run is so."""
    return pd.DataFrame([one(np.random.default_rng(seed), seed) for seed in range(runs)]).mean()
