"""The Bradley-Terry model: i comes before j with chance worth i / (worth i + worth j)."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats
from holdsup.errors import InputError
from holdsup.rankings.consensus import check_wins, pairwise_wins, weighted_rankings
from holdsup.rankings.convert import to_mid
from holdsup.rankings.worths import Worths, fit_worths, pair_slopes, rows_behind, win_chances


def bradley_terry(
    y: Any, *, sample_weight: ArrayLike | None = None, anchor: int | None = None
) -> Worths:
    """Worths from all the pairs in each ranking, a tie being half a win for each side.

    Label i comes before j with chance worth i / (worth i + worth j). The standard errors take a
    row as the unit of evidence, not a pair. If no finite worths exist, each label gets one extra
    tie and `regularized` is true.

    Args:
        y: (rows, labels) dense positions from 1, the best. Ties and NaN (unranked) are allowed.
        sample_weight: For each row, the number of copies that it counts as.
        anchor: The index of a label. The standard errors are then of the differences from it.

    Example:
        >>> from holdsup.rankings import bradley_terry
        >>> bradley_terry([[1, 2], [1, 2], [1, 2], [2, 1]]).worths.round(2).tolist()
        [0.75, 0.25]
    """
    rankings, weights = weighted_rankings(y, sample_weight)
    labels = rankings.shape[1]
    if anchor is not None and anchor not in range(-labels, labels):
        raise InputError(f"anchor must be the index of one of the {labels} labels; got {anchor!r}.")
    wins = pairwise_wins(rankings, sample_weight=sample_weight)
    return fit_worths(
        wins,
        partial(pair_slopes, wins),
        rows_behind(rankings, weights),
        lambda scores: surplus_wins(rankings, win_chances(scores)) * np.sqrt(weights)[:, None],
        anchor,
    )


def bradley_terry_from_wins(wins: ArrayLike) -> Worths:
    """`bradley_terry` from a matrix of pairwise wins.

    The standard errors take each comparison as independent. They are too small for wins that were
    counted from rankings of three labels or more.
    """
    wins = check_wins(wins)
    return fit_worths(wins, partial(pair_slopes, wins), (wins + wins.T).sum(axis=1))


def surplus_wins(rankings: Floats, chances: Floats) -> Floats:
    """Each label's wins in each row less those expected from the pairwise chances of winning."""
    ranked = ~np.isnan(rankings)
    won = ranked.sum(axis=1, keepdims=True) - to_mid(rankings)
    expected = ranked @ chances.T - 0.5
    return np.where(ranked, won - expected, 0.0)
