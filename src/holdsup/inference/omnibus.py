"""Do the methods differ at all? Tests on datasets × methods ranks of any kind, 1 the best."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Number, ratio
from holdsup.errors import InputError
from holdsup.rankings import to_mid


@dataclass(frozen=True)
class Omnibus:
    """A chi-squared statistic and its p. Friedman's test adds Iman and Davenport's F."""

    test: str
    statistic: Number
    p: Number
    df: int
    iman_davenport: Number = np.nan
    iman_davenport_p: Number = np.nan


def friedman(ranks: ArrayLike) -> Omnibus:
    """Friedman's test, corrected for ties.

    With n datasets, k methods and d = mid-rank - (k + 1)/2, the statistic is
    χ² = (k - 1) Σ (a method's sum of d)² / Σ d², on k - 1 degrees of freedom. Iman and
    Davenport's F is (n - 1)χ² / (n(k - 1) - χ²).

    Args:
        ranks: (datasets, methods) ranks of any kind, at least 2 × 2 and without NaN.

    Example:
        >>> from holdsup.inference import friedman
        >>> test = friedman([[1, 2, 3], [1, 2, 3], [1, 3, 2], [1, 2, 3]])
        >>> test.statistic, test.df, round(test.p, 3)
        (6.5, 2, 0.039)
    """
    from scipy.special import chdtrc, fdtrc

    mid = to_mid(ranks)
    if mid.ndim != 2 or min(mid.shape) < 2 or np.isnan(mid).any():
        raise InputError(
            "Friedman's test needs a complete table of at least 2 × 2. With gaps, use "
            "skillings_mack."
        )
    datasets, df = len(mid), mid.shape[1] - 1
    centred = mid - (df + 2) / 2
    statistic = float(ratio(df * (centred.sum(axis=0) ** 2).sum(), (centred**2).sum(), 0.0))
    f = float(ratio((datasets - 1) * statistic, max(datasets * df - statistic, 0), np.inf))
    # When all datasets agree F is infinite, and p is at most the chance that two orders match.
    f_p = float(fdtrc(df, df * (datasets - 1), f)) if np.isfinite(f) else 0.5 ** (datasets - 1)
    return Omnibus("friedman", statistic, float(chdtrc(df, statistic)), df, f, f_p)


def skillings_mack(ranks: ArrayLike) -> Omnibus:
    """Skillings and Mack's (1981) test, which allows a dataset to lack some methods.

    A dataset with k methods adds √(12/(k + 1)) × (mid-rank - (k + 1)/2) to each one's sum A. The
    statistic is A'C⁻A, for the covariance C of those sums if the methods are alike, and is not
    corrected for ties. On a complete table without ties it is Friedman's.

    Args:
        ranks: (datasets, methods) ranks of any kind, with NaN for a method that a dataset lacks.

    Example:
        >>> from holdsup.inference import skillings_mack
        >>> test = skillings_mack([[1, 2, 3], [1, 2, 3], [1, 2, float("nan")], [1, 2, 3]])
        >>> round(test.statistic, 2), test.df, round(test.p, 3)
        (6.85, 2, 0.032)
    """
    from scipy.special import chdtrc

    mid = to_mid(ranks)
    present = ~np.isnan(mid) * 1.0
    size = present.sum(axis=1, keepdims=True)
    sums = np.nansum(np.sqrt(12 / (size + 1)) * (mid - (size + 1) / 2), axis=0)
    shared = present.T @ present
    covariance = np.diag(shared.sum(axis=1)) - shared
    solution, _, df, _ = np.linalg.lstsq(covariance, sums, rcond=1e-10)
    statistic = max(float(sums @ solution), 0.0)
    return Omnibus("skillings_mack", statistic, float(chdtrc(df, statistic)), int(df))
