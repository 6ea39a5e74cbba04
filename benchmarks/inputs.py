"""Made-up tables for each command. Each function gives the table and the command's arguments."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri, softmax

METRICS = ["accuracy", "f1", "auc", "precision", "recall", "brier", "mae", "rmse", "mcc", "r2"]


def grid(**sizes):
    labels = [[f"{name}{i}" for i in range(size)] for name, size in sizes.items()]
    return pd.MultiIndex.from_product(labels, names=list(sizes)).to_frame(index=False)


def scores(rng, methods, datasets, metrics, folds=1):
    frame = grid(method=methods, dataset=datasets, fold=folds)
    skill = np.repeat(rng.random(methods), datasets * folds)
    columns = {name: (skill + rng.random(len(frame))) / 2 for name in METRICS[:metrics]}
    return frame.assign(**columns), "rank"


def sites(rng, rows, models=5, places=8, empty=0.0):
    truth = rng.integers(0, 2, rows)
    frame = pd.DataFrame({"y": truth, "site": rng.integers(0, places, rows)})
    for m in range(models):
        risk = expit((1 + m / 2 / models) * (truth - 0.5) + rng.normal(size=rows))
        frame[f"m{m}"] = np.where(rng.random(rows) < empty, np.nan, risk)
    return frame, "sites --truth y --site site --pred m*"


def evals(rng, models, tasks, questions):
    frame = grid(model=models, task=tasks, item=questions)
    chance = np.repeat(0.3 + 0.4 * rng.random(models), tasks * questions)
    return frame.assign(score=(rng.random(len(frame)) < chance) * 1), "evals"


def battles(rng, models, votes):
    skill, a = rng.normal(size=models), rng.integers(models, size=votes)
    b = (a + rng.integers(1, models, size=votes)) % models
    winner = np.where(skill[a] - skill[b] > rng.logistic(size=votes), "model_a", "model_b")
    names = np.array([f"model{i}" for i in range(models)])
    return pd.DataFrame({"model_a": names[a], "model_b": names[b], "winner": winner}), "battles"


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


def shift(rng, rows, classes=2):
    truth = rng.integers(0, classes, rows)
    logits = rng.normal(size=(rows, classes)) + np.log(2 * classes) * np.eye(classes)[truth]
    frame = pd.DataFrame(softmax(logits, axis=1), columns=[f"p{k}" for k in range(classes)])
    return frame.assign(y=truth), "shift --truth y --pred " + ("p1" if classes == 2 else "p*")


def draws(rng, cells, size=1000):
    frame = pd.DataFrame(rng.normal(size=(4 * size, cells)))
    frame.columns = [f"theta[{i + 1}]" for i in range(cells)]
    return frame.assign(chain=np.repeat(range(4), size), draw=np.tile(range(size), 4)), "summarize"
