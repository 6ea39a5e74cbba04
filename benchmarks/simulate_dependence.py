"""Error rates and power when holdsup must find by itself which rows belong together."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

import holdsup
from benchmarks.harness import Row

RUNS = 1_000


def covariates(rng, size):
    return {"age": rng.integers(18, 90, size), "ward": rng.choice([*"ABCDEFGHIJKLMNOPQRST"], size)}


def patients(rng, correlation, lead=0.0, column="x7", people=100, rows=10):
    own = np.repeat(np.arange(people), rows)
    y = rng.permutation(np.arange(people) % 2)[own]
    shared, alone = rng.normal(size=(2, people))[:, own], rng.normal(size=(2, len(own)))
    noise = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * alone
    a, b = expit(np.outer([1 + lead, 1], y - 0.5) + noise)
    about = {name: values[own] for name, values in covariates(rng, people).items()}
    return pd.DataFrame({column: rng.permutation(people)[own], **about, "y": y, "a": a, "b": b})


def independent(rng, lead):
    about = covariates(rng, 1000)
    risk = (about["age"] - 54) / 20
    y = (rng.random(1000) < expit(risk - 1)) * 1
    a, b = expit(np.outer([1 + lead, 1], y - 0.5) + risk + rng.normal(size=(2, 1000)))
    return pd.DataFrame({**about, "y": y, "a": a, "b": b})


def series(rng, persistence, size=1.0, steps=720, stores=1):
    """The stores share half of their errors."""
    shocks = rng.normal(size=(2, stores, steps + 100)) + rng.normal(size=(2, 1, steps + 100))
    errors = lfilter([1], [1, -persistence], shocks)[..., 100:].reshape(2, -1)
    y, when = rng.normal(50, 5, stores * steps), pd.date_range("2024-01-01", periods=steps)
    a, b = y + errors * [[size], [1]]
    return pd.DataFrame({"date": np.tile(when, stores), "y": y, "a": a, "b": b})


def skipping(rng, metric):
    """Equal models. One skips its worst 5%, and the other lacks a random 8%."""
    frame = (independent(rng, 0) if metric == "auc" else series(rng, 0))[["y", "a", "b"]]
    error = (frame.a - frame.y).abs()
    gaps = rng.random(len(frame)) < 0.08
    return frame.assign(a=frame.a.mask(error > error.quantile(0.95)), b=frame.b.mask(gaps))


def gapped(rng, gaps):
    frame = independent(rng, 0.35)[["y", "a", "b"]]
    return frame.assign(a=frame.a.mask(frame.index < gaps))


def rates(make, *others):
    """How often there is a winner by default, and under each other choice of `cluster`."""
    wins, grouped = np.zeros(1 + len(others)), 0
    for seed in range(RUNS):
        frame = make(np.random.default_rng(seed))
        compare = partial(
            holdsup.compare_predictions,
            frame,
            truth="y",
            predictions=["a", "b"],
            n_draws=400,
            seed=seed,
            quick=True,
            n_jobs=1,
        )
        found = [compare(cluster=cluster) for cluster in (None, *others)]
        wins += [result.verdict.winner is not None for result in found]
        grouped += "cluster" in found[0].settings["roles"].values()
    beside = "".join(
        f"; {n / RUNS:.1%} with cluster={c}" for c, n in zip(others, wins[1:], strict=True)
    )
    return f"{wins[0] / RUNS:.1%}{beside}; grouped in {grouped / RUNS:.1%}"


def run():
    for correlation in 0.02, 0.05, 0.5:
        made = partial(patients, correlation=correlation)
        yield Row(
            f"Equal, 100 patients × 10, correlation {correlation}", rates(made, "none"), "≤ 7%"
        )
    made = partial(patients, correlation=0.3, people=12, rows=80)
    yield Row("Equal, 12 patients × 80, correlation 0.3", rates(made, "x7"))
    yield Row(
        "Unequal, 100 patients × 10", rates(partial(patients, correlation=0.3, lead=0.5), "x7")
    )
    yield Row("Unequal, independent, age and ward", rates(partial(independent, lead=0.25), "none"))
    for persistence in 0.5, 0.9:
        made = partial(series, persistence=persistence)
        yield Row(f"Equal, 720 dates, autocorrelation {persistence}", rates(made, "none"))
    yield Row("Unequal, 720 dates, 0.9", rates(partial(series, persistence=0.9, size=0.75)))
    yield Row(
        "Equal, 30 stores × 40 dates, 0.8",
        rates(partial(series, persistence=0.8, steps=40, stores=30)),
    )
    for metric in "auc", "rmse":
        yield Row(
            f"Equal, one skips its worst 5%, {metric}", rates(partial(skipping, metric=metric))
        )
    for gaps in 0, 2, 10:
        yield Row(f"Unequal, {gaps} of 1,000 missing", rates(partial(gapped, gaps=gaps)))
