"""Is the datasets' agreement more than chance, if they are a sample of datasets?"""

from dataclasses import dataclass

import numpy as np

from holdsup.arrays import TIE, Floats, Number, observed_mean
from holdsup.errors import InputError
from holdsup.mcda.concordance import DatasetConcordanceReport
from holdsup.rankings import tau_matrix


@dataclass(frozen=True)
class ConcordanceTest:
    """The mean tau, its interval, and the one-sided p against unrelated orderings."""

    mean_tau: Number
    low: Number
    high: Number
    p: Number
    n_draws: int
    assumption: str = "The datasets are taken for an independent sample from a larger population."


def _mean_tau(ranks: Floats) -> Floats:
    first, second = np.triu_indices(ranks.shape[-2], 1)
    return observed_mean(tau_matrix(ranks)[..., first, second], -1)


def _shuffled(ranks: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """Each dataset's ranks dealt anew among the methods that it ranks."""
    keys = np.where(np.isnan(ranks), np.nan, rng.random((draws, *ranks.shape)))
    out = np.empty(keys.shape)
    np.put_along_axis(out, np.argsort(keys, axis=-1), np.sort(ranks, axis=-1)[None], -1)
    return out


def _interval(tau: Floats, alpha: float) -> tuple[float, float]:
    """A jackknife t interval over datasets, widened where they are few."""
    from scipy.special import stdtrit

    between = np.where(np.eye(len(tau), dtype=bool), np.nan, tau)
    usable = ~np.isnan(between).all(axis=1)
    between, n = between[np.ix_(usable, usable)], int(usable.sum())
    if n < 4:
        return -1.0, 1.0
    sums, counts = np.nansum(between, axis=1), (~np.isnan(between)).sum(axis=1)
    left_out = (sums.sum() - 2 * sums) / (counts.sum() - 2 * counts)
    # A few datasets can all agree by luck: 1/n² is the variance that one dissenter would add.
    error = np.sqrt((n - 1) * left_out.var() + 1 / n**2)
    mean, half = sums.sum() / counts.sum(), stdtrit(n - 1, 1 - alpha / 2) * error
    return float(max(mean - half, -1)), float(min(mean + half, 1))


def concordance_test(
    report: DatasetConcordanceReport, *, seed: int, n_draws: int = 999, alpha: float = 0.05
) -> ConcordanceTest:
    """A permutation test against unrelated orderings, and an interval for the mean tau.

    p is (1 + the shuffles with a mean tau at least as large)/(1 + `n_draws`). The interval is a
    jackknife over datasets, and runs from -1 to 1 if there are fewer than four.

    Args:
        report: The result of `dataset_concordance`.
        seed: Seeds the shuffles.
        n_draws: How many times each dataset's ranks are shuffled among the methods that it ranks.
        alpha: The interval's level is 1 - `alpha`.

    Example:
        >>> from holdsup.mcda import concordance_test, dataset_concordance
        >>> tensor = [[[score]] * 6 for score in (0.9, 0.8, 0.7, 0.6)]  # Six datasets agree.
        >>> test = concordance_test(dataset_concordance(tensor, ["higher_is_better"]), seed=0)
        >>> test.mean_tau, round(test.low, 2), test.p
        (1.0, 0.57, 0.001)
    """
    if n_draws < 1 or not 0 < alpha < 1:
        raise InputError(f"Need n_draws ≥ 1 and 0 < alpha < 1; got {n_draws} and {alpha}.")
    observed, ranks = report.mean_pairwise_tau, report.ranks_by_dataset
    if np.isnan(observed):
        return ConcordanceTest(observed, np.nan, np.nan, np.nan, n_draws)
    rng = np.random.default_rng(seed)
    block = max(1, 2_000_000 // (len(ranks) * max(ranks.shape)))
    as_large = sum(
        int((_mean_tau(_shuffled(ranks, min(block, n_draws - done), rng)) >= observed - TIE).sum())
        for done in range(0, n_draws, block)
    )
    low, high = _interval(np.asarray(report.tau_matrix), alpha)
    return ConcordanceTest(observed, low, high, (1 + as_large) / (1 + n_draws), n_draws)
