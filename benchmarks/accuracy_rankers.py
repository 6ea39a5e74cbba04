"""The rankers' default settings on the public label-ranking sets, by 10-fold cross-validation."""

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import DATA, Row
from holdsup import learn
from holdsup.rankings import to_dense

SETS = DATA / "label-ranking"
NO_DATA = Row("Label-ranking sets", "not run: set HOLDSUP_DATA")
SEED = 1

# The best published figure for each set: Kendall tau with none and 60% of the labels deleted.
PUBLISHED = {
    "authorship": (0.936, 0.920),
    "glass": (0.895, 0.799),
    "housing": (0.797, 0.634),
    "iris": (0.966, 0.882),
    "segment": (0.961, 0.903),
    "stock": (0.927, 0.858),
    "vehicle": (0.862, 0.791),
    "vowel": (0.911, 0.722),
    "wine": (0.949, 0.907),
}
PUBLISHED_TAU_X = {"ecoli": None, "glass": 0.761, "iris": 0.916, "vowel": 0.745, "wine": 0.845}


def load(name):
    table = pd.read_csv(SETS / f"{name}.csv")
    return table.filter(regex="^A").to_numpy(), table.filter(regex="^L").to_numpy(dtype=float)


def cross_validated(ranker, name, deleted=0.0):
    """Labels are deleted from the training rows only."""
    X, y = load(name)
    rng = np.random.default_rng(SEED)
    scores = []
    for train, test in KFold(10, shuffle=True, random_state=SEED).split(X):
        seen = to_dense(np.where(rng.random(y[train].shape) < deleted, np.nan, y[train]))
        scores.append(clone(ranker).fit(X[train], seen).score(X[test], y[test]))
    return np.mean(scores)


def run():
    if not SETS.is_dir():
        yield NO_DATA
        return
    forest = learn.RandomForestLabelRanker(random_state=SEED)
    others = {
        "Tree": learn.DecisionTreeLabelRanker(random_state=SEED),
        "Neighbours": make_pipeline(StandardScaler(), learn.KNeighborsLabelRanker()),
        "Constant": learn.DummyLabelRanker(),
    }
    for column, (deleted, target) in enumerate([(0.0, 0.92), (0.6, 0.83)]):
        case, taus = f"{deleted:.0%} deleted", []
        for name, published in PUBLISHED.items():
            taus.append(cross_validated(forest, f"complete/{name}", deleted))
            yield Row(f"Forest, {name}, {case}", f"{taus[-1]:.3f}", f"({published[column]:.3f})")
        yield Row(f"Forest, mean tau, {case}", f"{np.mean(taus):.3f}", f"≥ {target}")
        for label, ranker in others.items():
            taus = [cross_validated(ranker, f"complete/{name}", deleted) for name in PUBLISHED]
            yield Row(f"{label}, mean tau, {case}", f"{np.mean(taus):.3f}")

    beaten = 0
    for name, published in PUBLISHED_TAU_X.items():
        ranker = learn.RandomForestPartialLabelRanker(random_state=SEED)
        tau = cross_validated(ranker, f"partial/{name}")
        beaten += published is not None and tau > published
        yield Row(f"Forest with ties, {name}", f"{tau:.3f}", f"({published})" if published else "")
    yield Row("Published tau_x beaten", f"{beaten} of 4", "≥ 3")
