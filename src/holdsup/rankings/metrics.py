"""How well predicted rankings match true ones: the mean over rows of complete rankings."""

import numpy as np
from numpy.typing import ArrayLike

from holdsup.errors import InputError
from holdsup.rankings.consensus import check_weights
from holdsup.rankings.tau import pair_signs
from holdsup.rankings.validation import check_ranking


def _mean_agreement(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None, allow_ties: bool
) -> float:
    true = check_ranking(y_true, allow_ties=allow_ties, input_name="y_true")
    predicted = check_ranking(y_pred, allow_ties=allow_ties, input_name="y_pred")
    if true.shape != predicted.shape:
        raise InputError(
            f"y_true and y_pred must have one shape; got {true.shape} and {predicted.shape}."
        )
    rows, labels = true.shape
    weights = check_weights(sample_weight, rows)
    # The same relation gives 1, a tie in only one gives 0, the opposite gives -1.
    total = sum(
        (1 - np.abs(a - b)).sum(axis=1, dtype=float)
        for a, b in zip(pair_signs(true), pair_signs(predicted), strict=True)
    )
    return float(np.average(total, weights=weights) / (labels * (labels - 1) / 2))


def kendall_tau_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """1 - 2D/P, for P pairs of labels of which D are discordant. No ties.

    Args:
        y_true, y_pred: (rows, labels) positions from 1, without NaN.
        sample_weight: Each row's weight in the mean over rows.

    Example:
        >>> from holdsup.rankings import kendall_tau_score
        >>> round(kendall_tau_score([[1, 2, 3]], [[1, 3, 2]]), 2)
        0.33
    """
    return _mean_agreement(y_true, y_pred, sample_weight, allow_ties=False)


def kendall_distance(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """D/P, the share of discordant pairs. No ties.

    Args:
        y_true, y_pred: (rows, labels) positions from 1, without NaN.
        sample_weight: Each row's weight in the mean over rows.

    Example:
        >>> from holdsup.rankings import kendall_distance
        >>> kendall_distance([[1, 2, 3, 4]], [[4, 1, 2, 3]])  # Three of six pairs.
        0.5
    """
    return (1 - kendall_tau_score(y_true, y_pred, sample_weight=sample_weight)) / 2


def tau_x_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Emond and Mason's tau: over pairs, +1 if related alike, -1 if opposed, 0 if tied in one.

    The sum is divided by the number of pairs. A pair that is tied in both is related alike.

    Args:
        y_true, y_pred: (rows, labels) dense positions from 1, with ties allowed but without NaN.
        sample_weight: Each row's weight in the mean over rows.

    Example:
        >>> from holdsup.rankings import tau_x_score
        >>> round(tau_x_score([[1, 1, 2]], [[1, 2, 3]]), 2)
        0.67
    """
    return _mean_agreement(y_true, y_pred, sample_weight, allow_ties=True)
