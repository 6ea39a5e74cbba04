"""Protocols and quantifiers against QuaPy and mlquantify, and the cost of a whole comparison."""

import tracemalloc
from collections.abc import Iterator

import mlquantify.counting
import mlquantify.model_selection
import numpy as np
import quapy
from quapy.method import aggregative
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator

import holdsup
from benchmarks.harness import Row, speedup, timed
from benchmarks.simulate_shift import scores
from holdsup import shift

SAMPLES, SIZE = 1_000, 500


class Timed(RandomForestClassifier):
    """Keeps the time of its last pass, so that it can be taken out of the same run."""

    def predict_proba(self, X):
        self.seconds_, probabilities = timed(lambda: super(Timed, self).predict_proba(X), 1)
        return probabilities


def without_the_pass(work, forest, repeats):
    return min(timed(work, 1)[0] - forest.seconds_ for _ in range(repeats))


def against_peers(n_classes) -> Iterator[Row]:
    X, y = make_classification(10_000, n_classes=n_classes, n_informative=8, random_state=0)
    (X_fit, X_pool), (y_fit, y_pool) = np.split(X, 2), np.split(y, 2)
    forest = Timed(50, random_state=0).fit(X_fit, y_fit)
    case = f"{SAMPLES:,} samples of {SIZE}, {n_classes} classes"
    settings = {"batch_size": SIZE, "n_prevalences": SAMPLES, "fit": False, "random_state": 0}

    def ours(name):
        fitted = shift.QUANTIFIERS[name](FrozenEstimator(forest)).fit(X_fit, y_fit)
        return fitted, lambda: shift.apply_protocol(fitted, X_pool, y_pool, "upp", **settings)

    protocol = quapy.protocol.UPP(quapy.data.LabelledCollection(X_pool, y_pool), SIZE, SAMPLES)
    for name, tolerance, target in (("CC", 1e-12, "at least 5×"), ("EMQ", 1e-2, "")):
        fitted, work = ours(name)
        peer = getattr(aggregative, name)(forest, fit_classifier=False).fit(X_fit, y_fit)

        def theirs(peer=peer):
            return quapy.evaluation.prediction(peer, protocol)

        with quapy.util.temp_seed(protocol.random_state):
            samples = np.array(protocol.samples_parameters())
        same_samples = fitted.aggregate(fitted.classify(X_pool), samples)
        np.testing.assert_allclose(same_samples, theirs()[1], atol=tolerance)
        yield Row(
            f"{name} against QuaPy, less the classifier's pass: {case}",
            speedup(without_the_pass(work, forest, 7), without_the_pass(theirs, forest, 3)),
            target,
        )

    fitted, work = ours("CC")
    peer = mlquantify.counting.CC(forest).fit(X_fit, y_fit, estimator_fitted=True)
    drawn = mlquantify.model_selection.UPP(SIZE, SAMPLES, random_state=0)
    seconds, theirs = timed(
        lambda: mlquantify.model_selection.apply_protocol(peer, X_pool, y_pool, drawn, fit=False), 1
    )
    samples = np.array(list(drawn.split(X_pool, y_pool)))
    same_samples = fitted.aggregate(fitted.classify(X_pool), samples)
    np.testing.assert_allclose(same_samples, theirs["predicted_prevalences"], atol=1e-12)
    yield Row(f"CC against mlquantify: {case}", speedup(timed(work)[0], seconds), "at least 20×")


def whole_comparison(n_rows, n_classes) -> Row:
    P, y = scores(np.full(n_classes, n_rows // n_classes), np.random.default_rng(0))
    seconds, study = timed(lambda: holdsup.compare_quantifiers(P, y, quick=True), 1)
    tracemalloc.start()
    holdsup.compare_quantifiers(P, y, n_resamples=5, quick=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Row(
        f"Compare {len(study.shift.methods)} quantifiers: {n_rows:,} rows, {n_classes} classes",
        f"{seconds:.3g} s, {peak / 2**20:.0f} MB",
    )


def run() -> Iterator[Row]:
    for n_classes in (2, 4):
        yield from against_peers(n_classes)
    for n_rows, n_classes in ((25_000, 2), (250_000, 2), (10_000, 10), (100_000, 10)):
        yield whole_comparison(n_rows, n_classes)
