"""The Bayesian tests of Benavoli, Corani, Demšar and Zaffalon (2017): of datasets, and of folds."""

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import TIE, Floats
from holdsup.errors import InputError
from holdsup.inference.repeats import of_runs

PRIOR = 0.5
"""The weight of the prior's one observation, a difference of zero."""


def bayesian_signed_rank(
    differences: ArrayLike, rope: float, *, n_draws: int = 10_000, seed: int = 0
) -> Floats:
    """The probabilities that better, practically equal and worse is the likeliest outcome.

    Each draw puts Dirichlet weights on the differences and on the prior's one difference of 0.
    An outcome's chance is then the weight of the pairs whose mean is above, within or below
    ±`rope`.

    Args:
        differences: One for each dataset, positive for better. NaN is dropped; ±inf is the
            largest there is.
        rope: Differences within ±`rope` are practically equal.
        n_draws: The number of draws from the posterior.
        seed: Seeds the draws.

    Example:
        >>> from holdsup.inference import bayesian_signed_rank
        >>> gains = [0.02, 0.03, 0.02, 0.04, 0.03, 0.02, 0.03, 0.04]
        >>> [bayesian_signed_rank(gains, rope).round(2).tolist() for rope in (0.005, 0.05)]
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
    """
    if not 0 <= rope < np.inf or n_draws < 1:
        raise InputError(f"Need a finite rope ≥ 0 and n_draws ≥ 1; got {rope} and {n_draws}.")
    given = np.asarray(differences, dtype=float)
    given = given[~np.isnan(given)]
    beyond = 2 * (np.abs(given[np.isfinite(given)]).max(initial=1) + 2 * rope)
    values = np.sort(np.append(np.clip(given, -beyond, beyond), 0.0))
    shape = np.ones(len(values))
    shape[np.searchsorted(values, 0.0)] = PRIOR
    # Sorted values turn the sum over all pairs into cumulative sums. A pair on the edge is halved.
    slack = TIE * (np.abs(values) + rope)
    ends = [
        (
            np.searchsorted(values, edge - values - slack, "left"),
            np.searchsorted(values, edge - values + slack, "right"),
        )
        for edge in (-2 * rope, 2 * rope)
    ]
    rng, counts = np.random.default_rng(seed), np.zeros(3)
    block = max(1, 1_000_000 // len(values))
    for done in range(0, n_draws, block):
        weights = rng.dirichlet(shape, min(block, n_draws - done))
        below = np.pad(weights.cumsum(axis=1), ((0, 0), (1, 0)))
        worse, not_better = (
            (weights * (below[:, a] + below[:, b])).sum(axis=1) / 2 for a, b in ends
        )
        outcomes = np.array([1 - not_better, not_better - worse, worse]).round(12)
        likeliest = outcomes == outcomes.max(axis=0)
        counts += (likeliest / likeliest.sum(axis=0)).sum(axis=1)
    return counts / n_draws


def bayesian_correlated_t(differences: ArrayLike, rope: float, *, folds: int) -> Floats:
    """The probabilities that the mean difference on one dataset is above, within and below ±`rope`.

    The posterior is Student's t with the variance s²(1/J + 1/(K − 1)), for J scores from K folds.

    Args:
        differences: One for each fold of each round, positive for better. NaN is dropped.
        rope: Differences within ±`rope` are practically equal.
        folds: K, the number of folds in a round of cross-validation.

    Example:
        >>> from holdsup.inference import bayesian_correlated_t
        >>> bayesian_correlated_t([0.03, 0.01, 0.02, 0.04, 0.0], 0.01, folds=5).round(2).tolist()
        [0.8, 0.18, 0.02]
    """
    from scipy.special import stdtr

    if not 0 <= rope < np.inf or folds < 2:
        raise InputError(f"Need a finite rope ≥ 0 and at least 2 folds; got {rope} and {folds}.")
    mean, variance, freedom = of_runs(np.asarray(differences, dtype=float), np.array(folds), None)
    edges = np.array([rope, -rope]) - mean
    within, below = stdtr(freedom, edges / np.sqrt(variance)) if variance else (edges >= 0) * 1.0
    return np.array([1 - within, within - below, below])
