"""What every consensus shares: its result, its checks and the matrix of pairwise wins.

A weight counts as that many copies of its row.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.errors import InputError
from holdsup.rankings.validation import check_ranking

if TYPE_CHECKING:
    import pandas as pd

ROUNDING = 1e-10
"""Sums of weights this close, relative to the largest, differ only by the order of adding."""


@dataclass(frozen=True)
class Consensus:
    """One complete ranking of the labels, in which labels with equal evidence tie."""

    ranking: Floats
    scores: Floats
    """What the ranking follows; higher is better."""

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({"position": self.ranking, "score": self.scores}).rename_axis("label")


def check_weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    """A weight for each row; 1 each if none are given."""
    weights = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (rows,) or not ((weights >= 0).all() and 0 < weights.sum() < np.inf):
        raise InputError(
            f"sample_weight must be {rows} finite numbers, none negative, not all zero."
        )
    return weights


def weighted_rankings(y: Any, sample_weight: ArrayLike | None) -> tuple[Floats, Floats]:
    """Checked rankings, which may be tied and incomplete, and their weights."""
    rankings = check_ranking(y, allow_ties=True, allow_incomplete=True)
    return rankings, check_weights(sample_weight, len(rankings))


def check_wins(wins: ArrayLike) -> Floats:
    """A copy of a matrix of pairwise wins, with 0 on its diagonal."""
    wins = np.array(wins, dtype=float)
    if wins.ndim != 2 or wins.shape[0] != wins.shape[1] or len(wins) < 2:
        raise InputError(f"wins must be a square matrix of two labels or more; got {wins.shape}.")
    np.fill_diagonal(wins, 0)
    if not (np.isfinite(wins) & (wins >= 0)).all():
        raise InputError("wins must be finite and not negative; use 0 for a pair that never met.")
    return wins


def pairwise_wins(y: Any, *, sample_weight: ArrayLike | None = None) -> Floats:
    """wins[i, j]: the weight of the rows that put i before j, plus half of those that tie them."""
    rankings, weights = weighted_rankings(y, sample_weight)
    labels = rankings.shape[1]
    limits.check_size("Labels", labels, limits.METHODS, "Pool fewer labels at a time.")
    columns = np.ascontiguousarray(rankings.T, dtype=np.float32)
    if sample_weight is None:
        before = np.array([np.bitwise_count(np.packbits(c < columns, 1)).sum(1) for c in columns])
    else:
        before = np.array([(column < columns) @ weights for column in columns])
    ranked = ~np.isnan(columns)
    met = (ranked * weights) @ ranked.T.astype(float)
    tied = met - before - before.T
    wins = before + np.where(tied > ROUNDING * met, tied / 2, 0)
    np.fill_diagonal(wins, 0)
    return wins


def margins_of(wins: Floats) -> Floats:
    """Wins less losses for each pair, exactly 0 where they differ only by rounding."""
    margins = wins - wins.T
    return np.where(np.abs(margins) > ROUNDING * (wins + wins.T), margins, 0.0)


def count_cycles(ahead: Bools) -> int:
    """The triples in which each is ahead of the next, from who is ahead of whom."""
    links = ahead.astype(np.float32)
    return round(((links @ links) * links.T).sum(dtype=float) / 3)


def evidence_classes(margins: Floats) -> Ints:
    """Number the labels by their margins alone, the strongest from 0.

    Labels that the margins cannot tell apart share a number. A search that starts from these
    numbers gives one answer whatever the order of the columns.
    """
    steps = np.rint(margins / (np.abs(margins).max() or 1) * 2**28).astype(np.int64)
    classes = np.unique(-steps.sum(axis=1), return_inverse=True)[1]
    while classes.max() + 1 < len(margins):
        rivals = np.sort(classes * 2**30 - steps, axis=1)
        profiles = [tuple(row) for row in np.column_stack([classes, rivals]).tolist()]
        number = {profile: index for index, profile in enumerate(sorted(set(profiles)))}
        if len(number) == classes.max() + 1:
            break
        classes = np.array([number[profile] for profile in profiles])
    return classes


def count_wins(ranks: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """From (..., datasets, methods) ranks: how often each row method is ahead of each column
    method, and on how many datasets both rank, with datasets weighted."""
    weights = np.ones(ranks.shape[-2]) if weights is None else weights
    present = ~np.isnan(ranks) * 1.0
    wins = [weights @ (ranks[..., [i]] < ranks) for i in range(ranks.shape[-1])]
    return np.stack(wins, axis=-2), (present.mT * weights) @ present
