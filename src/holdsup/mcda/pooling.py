"""From (..., datasets, methods) results and dataset weights to one figure for each method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from holdsup.arrays import Floats, observed_mean, ratio
from holdsup.rankings import bradley_terry_from_wins, kemeny_from_wins
from holdsup.rankings.consensus import ROUNDING, count_wins
from holdsup.rankings.worths import ELO, ELO_CENTRE


def mean_rank_from_wins(wins: Floats, shared: Floats) -> Floats:
    """1 + the share lost to each rival, a tie being half. A pair that never met counts as level."""
    lost = 0.5 + ratio(wins.mT - wins, np.where(shared > 1e-12, 2 * shared, 0), 0.0)
    return 0.5 + lost.sum(axis=-1)


def mean_rank(ranks: Floats, weights: Floats) -> Floats:
    """Of dense ranks. On a complete table the mean of mid-ranks; else each pair counts
    only where both rank."""
    if np.isnan(ranks).any():
        return mean_rank_from_wins(*count_wins(ranks, weights))
    # The ranks are whole numbers from 1, so counting them takes the place of sorting again.
    methods = ranks.shape[-1]
    cells = ranks.astype(np.intp) + np.arange(-1, ranks.size - 1, methods).reshape(
        *ranks.shape[:-1], 1
    )
    tied = np.bincount(cells.ravel(), minlength=ranks.size).reshape(ranks.shape)
    middles = tied.cumsum(axis=-1) - (tied - 1) / 2
    return weights @ middles.take(cells) / weights.sum()


def _middle(values: Floats, weights: Floats, trim: Any) -> Floats:
    """The mean of what lies between the weighted quantiles `trim` and 1 - `trim`."""
    order = np.argsort(values, axis=-2)
    ordered = np.take_along_axis(values, order, -2)
    mass = np.where(np.isnan(ordered), 0, weights[order])
    mass = ratio(mass, mass.sum(axis=-2, keepdims=True), 0.0)
    top = np.cumsum(mass, axis=-2)
    inside = np.minimum(top, 1 - trim) - np.maximum(top - mass, trim)
    share = np.maximum(inside, 0) if np.all(trim < 0.5) else (inside > -1e-9) & (mass > 0)
    return observed_mean(ordered, -2, share)


def interquartile_mean(runs: Floats, weights: Floats) -> Floats:
    """Of method × dataset × repeat: the mean of all runs but the best and the worst quarter, which
    are rounded down to whole runs."""
    flat = runs.reshape(len(runs), -1).T
    each = np.repeat(weights, runs.shape[2])
    size = (~np.isnan(flat) & (each > 0)[:, None]).sum(axis=0)
    return _middle(flat, each, ratio(size // 4, size, 0.0))


def _from_wins(consensus: Callable[[Floats], Floats]) -> Callable[[Floats, Floats], Floats]:
    def pool(ranks: Floats, weights: Floats) -> Floats:
        wins, shared = count_wins(ranks, weights * np.count_nonzero(weights) / weights.sum())
        halves = (shared + wins - wins.mT) / 2
        # What rounding leaves of 0 must not pass for a win: the worths would run away.
        halves[halves <= ROUNDING * shared] = 0
        return np.vectorize(consensus, signature="(n,n)->(n)")(halves)

    return pool


_log_worths = _from_wins(lambda wins: bradley_terry_from_wins(wins).scores.round(9))


@dataclass(frozen=True)
class Pooling:
    """`of` is what `pool` takes: the ranks or the composites within the datasets."""

    label: str
    of: str
    pool: Callable[[Floats, Floats], Floats]
    sign: int = 1


POOLINGS = {
    "mean_rank": Pooling("mean rank", "ranks", mean_rank, -1),
    "mean": Pooling("mean composite", "composite", lambda x, w: observed_mean(x, -2, w[:, None])),
    "median": Pooling("median composite", "composite", lambda x, w: _middle(x, w, 0.5)),
    "iqm": Pooling("interquartile mean composite", "composite", lambda x, w: _middle(x, w, 0.25)),
    "bradley_terry": Pooling("Bradley-Terry log-worth", "ranks", _log_worths),
    "elo": Pooling("Elo rating", "ranks", lambda r, w: ELO_CENTRE + ELO * _log_worths(r, w)),
    "kemeny": Pooling(
        "Kemeny place", "ranks", _from_wins(lambda w: len(w) - kemeny_from_wins(w).scores), -1
    ),
}
OF_COMPOSITES = tuple(name for name, each in POOLINGS.items() if each.of == "composite")
RAW_MEAN = "raw_mean"
"""Averages each metric over the datasets first, and combines the metrics after."""
POOLS = (*POOLINGS, RAW_MEAN)
