"""The usual procedures, as matrices of whether the row beats the column. More is better."""

from itertools import combinations

import numpy as np
from scipy import stats

from holdsup.inference import compare_pairs, holm

ALPHA = 0.05


def _beats(size, tests):
    """From each pair's lead and p."""
    first, second = np.triu_indices(size, 1)
    lead, p = np.array(tests).T
    claimed, beats = holm(p) <= ALPHA, np.zeros((size, size), dtype=bool)
    beats[first, second], beats[second, first] = claimed & (lead > 0), claimed & (lead < 0)
    return beats


def wilcoxon_holm(values):
    """Of method × dataset. The tests hold holdsup's Wilcoxon and Nemenyi equal to SciPy's."""
    return compare_pairs(values.T, "wilcoxon").beats


def nemenyi(values):
    return compare_pairs(values.T, "nemenyi").beats


def delong_holm(truth, scores):
    """Of method × row, with all rows pooled."""
    positives, negatives = scores[:, truth == 1], scores[:, truth == 0]
    together = stats.rankdata(np.hstack([positives, negatives]), axis=1)
    m, n = positives.shape[1], negatives.shape[1]
    above = (together[:, :m] - stats.rankdata(positives, axis=1)) / n
    below = (together[:, m:] - stats.rankdata(negatives, axis=1)) / m
    auc, covariance = above.mean(axis=1), np.cov(above) / m + np.cov(below) / n
    tests = []
    for a, b in combinations(range(len(scores)), 2):
        error = np.sqrt(covariance[a, a] + covariance[b, b] - 2 * covariance[a, b])
        tests.append((auc[a] - auc[b], 2 * stats.norm.sf(abs(auc[a] - auc[b]) / error)))
    return _beats(len(scores), tests)


def mcnemar_holm(correct):
    """The exact test, of method × question."""
    only = correct @ (1 - correct).T
    first, second = np.triu_indices(len(correct), 1)
    ours, theirs = only[first, second], only[second, first]
    p = np.minimum(2 * stats.binom.cdf(np.minimum(ours, theirs), ours + theirs, 0.5), 1)
    return _beats(len(correct), np.column_stack([ours - theirs, p]))


def stratified_bootstrap(runs, rng, draws=1_000):
    """rliable's procedure on 2 × dataset × seed: the percentile interval of the mean difference."""
    picks = rng.integers(runs.shape[2], size=(draws, *runs.shape))
    means = np.take_along_axis(runs[None], picks, -1).mean(axis=(2, 3))
    low, high = np.quantile(means[:, 0] - means[:, 1], [ALPHA / 2, 1 - ALPHA / 2])
    return np.array([[False, low > 0], [high < 0, False]])


def paired_t_holm(scores):
    """Of method × question. Scores that never differ show nothing."""
    first, second = np.triu_indices(len(scores), 1)
    gaps = scores[first] - scores[second]
    error = np.maximum(stats.sem(gaps, axis=1), 1e-12)
    p = 2 * stats.t.sf(np.abs(gaps.mean(axis=1)) / error, gaps.shape[1] - 1)
    return _beats(len(scores), np.column_stack([gaps.mean(axis=1), p]))
