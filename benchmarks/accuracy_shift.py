"""Each quantifier against QuaPy's, on the same probabilities and samples."""

from collections.abc import Iterator

import numpy as np
from quapy.method import aggregative
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import DATA, Row
from benchmarks.simulate_shift import scores
from holdsup import shift

REAL = DATA / "class-probabilities"
TOLERANCES = {
    "CC": 1e-12,
    "PCC": 1e-12,
    "ACC": 2e-3,
    "PACC": 2e-3,
    "EMQ": 1e-2,
    "HDy": 0.5 / 99 + 1e-4,
    "DyS": 1e-5,
    "KDEy": 2e-3,
}


def gave_up(kdey, probabilities, theirs, ours):
    """Whether QuaPy's optimizer stopped far below our estimate, by QuaPy's own likelihood."""
    densities = np.exp([kde.score_samples(probabilities) for kde in kdey.mix_densities])
    return np.log(ours @ densities + 1e-12).sum() > np.log(theirs @ densities + 1e-12).sum() + 1


def differences_from_quapy(P, y, n_samples):
    """Each sample's largest difference in a share, fitting on half the rows.

    It is NaN for a sample on which QuaPy's KDEy did not find its own maximum.
    """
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
        gaps[name] = np.abs(found - expected).max(1)
        for i in np.flatnonzero(gaps[name] > TOLERANCES[name]):
            if name == "KDEy" and gave_up(theirs, pool[samples[i]], expected[i], found[i]):
                gaps[name][i] = np.nan
    return gaps


def run() -> Iterator[Row]:
    sets = {"simulated": scores(np.array([1000, 1000]), np.random.default_rng(0))}
    for name in ("imdb", "cifar10") if REAL.is_dir() else ():
        P = np.load(REAL / f"{name}_test_set_pyx.npy")
        y = np.load(REAL / f"{name}_test_set_original_labels.npy").astype(int)
        sets[name] = P / P.sum(1, keepdims=True), y
    for name, (P, y) in sets.items():
        for quantifier, gaps in differences_from_quapy(P, y, n_samples=200).items():
            target = f"at most {TOLERANCES[quantifier]:.2g}"
            measured = f"{np.nanmax(gaps):.1g}"
            if failed := np.isnan(gaps).sum():
                measured += f", apart from {failed} of 200 samples where QuaPy's optimizer fails"
            yield Row(f"{quantifier} against QuaPy, {name}", measured, target)
