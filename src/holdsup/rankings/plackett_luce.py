"""The Plackett-Luce model: each place goes to one of the labels left, in proportion to worth."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats
from holdsup.rankings.consensus import pairwise_wins, weighted_rankings
from holdsup.rankings.convert import competition_ranks
from holdsup.rankings.worths import Worths, fit_worths, laplacian, rows_behind


def plackett_luce(y: Any, *, sample_weight: ArrayLike | None = None) -> Worths:
    """Worths by maximum likelihood. An incomplete row is a ranking of its own labels alone.

    Each place goes to a label with chance its worth / the summed worth of the labels left. Tied
    labels are each chosen from the same labels left (Breslow's approximation). If no finite worths
    exist, each label gets one extra tie and `regularized` is true.

    Args:
        y: (rows, labels) dense positions from 1, the best. Ties and NaN (unranked) are allowed.
        sample_weight: For each row, the number of copies that it counts as.

    Example:
        >>> from holdsup.rankings import plackett_luce
        >>> plackett_luce([[1, 2, 3], [1, 3, 2], [2, 1, 3]]).worths.round(2).tolist()
        [0.7, 0.2, 0.09]
    """
    rankings, weights = weighted_rankings(y, sample_weight)
    wins = pairwise_wins(rankings, sample_weight=sample_weight)
    choices = _Choices(rankings)

    def slopes(scores: Floats) -> tuple[Floats, Floats]:
        log_squares = choices.log_exposure(scores, power=2)
        # Two labels are both on offer until the first of them is chosen.
        links = [
            weights @ np.exp(score + scores + np.minimum(column[:, None], log_squares))
            for score, column in zip(scores, log_squares.T, strict=True)
        ]
        return weights @ choices.surplus(scores), laplacian(np.array(links))

    return fit_worths(
        wins,
        slopes,
        rows_behind(rankings, weights),
        lambda scores: choices.surplus(scores) * np.sqrt(weights)[:, None],
    )


class _Choices:
    """Rankings as runs of choices, in logarithms, since worths can span any number of digits."""

    def __init__(self, rankings: Floats) -> None:
        self.ranked = ~np.isnan(rankings)
        self.order = np.argsort(rankings, axis=1)
        self.ranked_in_order = np.take_along_axis(self.ranked, self.order, 1)
        above, below = (
            np.nan_to_num(competition_ranks(side) - 1).astype(int) for side in (-rankings, rankings)
        )
        # The first and last place of each label's tie, for the labels in order and as given.
        self.first_in_order = np.take_along_axis(above, self.order, 1)
        self.last = self.ranked.sum(axis=1, keepdims=True) - 1 - below

    def log_exposure(self, scores: Floats, power: int) -> Floats:
        """log Σ (worth on offer)^-power, over the choices in which each label was on offer."""
        in_order = np.where(self.ranked_in_order, scores[self.order], -np.inf)
        left = np.logaddexp.accumulate(in_order[:, ::-1], axis=1)[:, ::-1]
        on_offer = np.take_along_axis(left, self.first_in_order, 1)
        terms = np.where(self.ranked_in_order, -power * on_offer, -np.inf)
        sums = np.take_along_axis(np.logaddexp.accumulate(terms, axis=1), self.last, 1)
        return np.where(self.ranked, sums, -np.inf)

    def surplus(self, scores: Floats) -> Floats:
        """How often each label was chosen in each row less how often it was expected to be."""
        return self.ranked - np.exp(scores + self.log_exposure(scores, power=1))
