"""Each quantifier against QuaPy's, on the same probabilities and samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from quapy.method import aggregative
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Row
from benchmarks.simulate_shift import scores
from holdsup import shift

REAL = Path(__file__).resolve().parents[2] / "shared" / "data" / "class-probabilities"
TOLERANCES = {
    "CC": 1e-12,
    "PCC": 1e-12,
    "ACC": 2e-3,
    "PACC": 2e-3,
    "EMQ": 5e-3,
    "HDy": 0.5 / 99 + 1e-4,
    "DyS": 1e-5,
    "KDEy": 2e-3,
}


def differences_from_quapy(P, y, n_samples):
    """The largest difference in any class's share, fitting on half the rows."""
    fitting = np.random.default_rng(0).random(len(y)) < 0.5
    pool, n_classes, gaps = P[~fitting], P.shape[1], {}
    samples = np.array(
        list(shift.EvenShift(100, n_samples, random_state=0).split(pool, y[~fitting]))
    )
    for name, kind in shift.QUANTIFIERS.items():
        if kind.two_classes_only and n_classes > 2:
            continue
        theirs = getattr(aggregative, "KDEyML" if name == "KDEy" else name)(LogisticRegression())
        theirs.classifier.classes_ = np.arange(n_classes)
        theirs.train_prevalence = np.bincount(y[fitting]) / fitting.sum()
        outputs = P.argmax(1) if kind.counts_labels else P
        theirs.aggregation_fit(outputs[fitting], y[fitting])
        expected = [theirs.aggregate(outputs[~fitting][rows]) for rows in samples]
        found = kind().fit_probabilities(P[fitting], y[fitting]).aggregate(pool, samples)
        gaps[name] = np.abs(found - expected).max()
    return gaps


def run() -> Iterator[Row]:
    sets = {"simulated": scores(np.array([1000, 1000]), np.random.default_rng(0))}
    for name in ("imdb", "cifar10") if REAL.is_dir() else ():
        P = np.load(REAL / f"{name}_test_set_pyx.npy")
        y = np.load(REAL / f"{name}_test_set_original_labels.npy").astype(int)
        sets[name] = P / P.sum(1, keepdims=True), y
    for name, (P, y) in sets.items():
        for quantifier, gap in differences_from_quapy(P, y, n_samples=200).items():
            target = f"at most {TOLERANCES[quantifier]:.2g}"
            yield Row(f"{quantifier} against QuaPy, {name}", f"{gap:.1g}", target)
