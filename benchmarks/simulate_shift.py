"""Error rates of comparisons under shift, on data whose truth is known."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit
from scipy.stats import ttest_rel
from sklearn.base import BaseEstimator, ClassifierMixin

import holdsup
from benchmarks.harness import Row
from holdsup import shift
from holdsup.shift.bins import equal_bins
from holdsup.shift.measures import amount_of_shift
from holdsup.shift.trial import Trial

RUNS = 200
STORED = ("CC", "ACC", "PACC", "EMQ", "DyS")


class OneFeature(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis on one column, without scikit-learn's cost for each call."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        x, self.classes_ = X[:, self.column], np.array([0, 1])
        low, high = x[y == 0].mean(), x[y == 1].mean()
        self.slope_ = (high - low) / np.var(x - np.where(y == 1, high, low))
        self.offset_ = np.log(y.mean() / (1 - y.mean())) - self.slope_ * (low + high) / 2
        return self

    def predict_proba(self, X):
        second = expit(self.slope_ * X[:, self.column] + self.offset_)
        return np.column_stack([1 - second, second])

    def predict(self, X):
        return self.predict_proba(X).argmax(1)


def twins(n_rows, rng):
    """Two features that are equally informative, so quantifiers on each are equally good."""
    y = np.arange(n_rows) % 2
    return rng.normal(size=(n_rows, 2)) + 2 * y[:, None], y


def chance_wins(kind, n_rows, n_samples, runs, n_resamples=40):
    """How often any difference is significant: here, and by a paired t-test over the samples."""
    ours = naive = 0
    for seed in range(runs):
        X, y = twins(n_rows, np.random.default_rng([n_rows, seed]))
        pair = {"a": kind(OneFeature(0)), "b": kind(OneFeature(1))}
        options = {"n_samples": n_samples, "n_resamples": n_resamples, "seed": seed, "quick": True}
        evidence = holdsup.compare_quantifiers(X, y, quantifiers=pair, **options).evidence
        ours += any(record.significant for record in evidence.differences)
        a, b = (
            shift.apply_protocol(q, X, y, "even", n_prevalences=n_samples, random_state=seed)["mae"]
            for q in pair.values()
        )
        naive += ttest_rel(a, b).pvalue < 0.05
    return ours / runs, naive / runs


def scores(class_sizes, rng):
    """Probabilities of an overconfident classifier, and labels in class order."""
    y = np.repeat(np.arange(len(class_sizes)), class_sizes)
    evidence = rng.normal(size=(len(y), len(class_sizes))) + 1.6 * np.eye(len(class_sizes))[y]
    odds = np.exp(2 * evidence) * class_sizes
    return odds / odds.sum(1, keepdims=True), y


def true_errors(names, class_sizes, plan, rng, fits=400):
    """Mean error by band over fresh fitting rows, each tested on a large fresh pool."""
    fitting, classes = np.rint(0.6 * class_sizes).astype(int), np.arange(len(class_sizes))
    big = class_sizes * (2000 // class_sizes.min() + 2)
    quantifiers = {name: shift.QUANTIFIERS[name]() for name in names}
    reference, errors = class_sizes / class_sizes.sum(), []
    for _ in range(fits):
        P, y = scores(big, rng)
        rows = [np.flatnonzero(y == k) for k in classes]
        counts = plan.counts(class_sizes, classes, rng)
        parts = zip(*((r[:n], r[n:]) for r, n in zip(rows, fitting, strict=True)), strict=True)
        trial = Trial(P, y, classes, True, *map(list, parts), counts)
        estimates, _ = trial.run(quantifiers, rng)
        bins = equal_bins(amount_of_shift(trial.true, reference), 10)
        errors.append([bins.mean(shift.ae(trial.true, found)) for found in estimates.values()])
    return np.mean(errors, axis=0)


def coverage(class_sizes, n_samples, runs):
    """How often all intervals of differences hold at once, and each curve's interval alone."""
    rng, class_sizes = np.random.default_rng(0), np.array(class_sizes)
    names = STORED if len(class_sizes) == 2 else ("CC", "ACC", "PACC", "EMQ", "KDEy")
    truth = true_errors(names, class_sizes, shift.EvenShift(100, 500), rng)
    together, single = [], []
    for seed in range(runs):
        options = {"quantifiers": names, "n_samples": n_samples, "seed": seed, "quick": True}
        result = holdsup.compare_quantifiers(*scores(class_sizes, rng), **options)
        evidence, curves = result.evidence, result.shift
        true = dict(zip(names, truth, strict=True))
        headline = {name: np.average(true[name], weights=curves.counts) for name in names}
        by_site = {s: {n: true[n][i] for n in names} for i, s in enumerate(curves.bands)}
        by_site[None] = headline
        together.append(
            not any(
                r.low > (gap := by_site[r.site][r.a] - by_site[r.site][r.b]) or r.high < gap
                for r in evidence.differences
            )
        )
        mine = np.array([true[name] for name in curves.methods])
        single.append(((curves.low <= mine) & (mine <= curves.high)).mean())
    return np.mean(together), np.mean(single)


def run() -> Iterator[Row]:
    for kind, n_rows, n_samples in (
        (shift.CC, 400, 100),
        (shift.CC, 400, 1_000),
        (shift.CC, 400, 10_000),
        (shift.CC, 50, 1_000),
        (shift.CC, 4_000, 1_000),
        (shift.ACC, 400, 1_000),
    ):
        ours, naive = chance_wins(kind, n_rows, n_samples, RUNS)
        yield Row(
            f"Any false claim: two equal {kind.__name__}s, {n_rows:,} rows, {n_samples:,} samples",
            f"{ours:.1%} (t-test over samples: {naive:.1%})",
            "at most 10%, for two questions",
        )
    for class_sizes in ((25, 25), (75, 75), (900, 100), (2_500, 2_500), (150, 150, 150)):
        together, single = coverage(class_sizes, 500, RUNS)
        yield Row(
            f"Coverage: five quantifiers, rows by class {class_sizes}",
            f"all differences at once {together:.1%}; single errors {single:.1%}",
            "at least 95%",
        )
