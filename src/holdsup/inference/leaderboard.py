"""The figures that leaderboards give beside a ranking of benchmark scores. None of them decides."""

import numpy as np

from holdsup import limits
from holdsup.arrays import Floats, observed_mean, ratio
from holdsup.cards import HIGHER
from holdsup.inference.intervals import with_intervals
from holdsup.inference.repeats import of_runs
from holdsup.mcda.pooling import interquartile_mean
from holdsup.mcda.standings import Standings
from holdsup.rankings.bradley_terry import bradley_terry
from holdsup.rankings.worths import ELO, ELO_CENTRE


def with_ends(name: str, figures: Floats) -> dict[str, Floats]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))


def _elo(standings: Standings, anchor: int | None, alpha: float) -> dict[str, Floats]:
    """The interval is over datasets like these."""
    weights, many = (
        standings.dataset_weights,
        len(standings.methods) > limits.METHODS_WITH_ALL_PAIRS,
    )
    if anchor is None and (len(weights) == 1 or many):
        return {}
    found = bradley_terry(standings.ranks.T, sample_weight=weights / weights.mean(), anchor=anchor)
    ends = np.array(found.interval(alpha)) * (1 if len(weights) > 1 else np.nan)
    zero = 0 if anchor is None else found.scores[anchor]
    return with_ends("elo", ELO_CENTRE + ELO * (np.vstack([found.scores, ends]) - zero))


def _improvability(standings: Standings) -> dict[str, Floats]:
    """The error is the distance from the best value that the metric can take."""
    card = standings.cells.cards[0].as_compared
    if (values := standings.own_values) is None or (
        best := card.range[card.polarity == HIGHER]
    ) is None:
        return {}
    errors = np.abs(values - best)
    gains = 1 - ratio(np.fmin.reduce(errors), errors, 1.0)
    return {"improvability": observed_mean(gains, 1, standings.dataset_weights)}


def _iqm(standings: Standings, alpha: float) -> dict[str, Floats]:
    """The interval is for new runs on these datasets. A trimmed mean varies as the mean of the runs
    does once those that were trimmed are moved in to the quartiles."""
    if (runs := standings.own_runs) is None:
        return {}
    weights, seen = standings.dataset_weights, ~np.isnan(runs)
    size = seen.sum(axis=(1, 2))
    ordered = np.sort(runs.reshape(len(runs), -1))
    # One run further out, since few seeds show too little of the spread at the quartiles.
    cut = np.maximum(size // 4 - 1, 0)
    ends = (ordered[np.arange(len(runs)), at, None, None] for at in (cut, size - 1 - cut))
    folds = standings.scores.folds
    used = np.isin(standings.scores.datasets, standings.cells.datasets)
    cells = of_runs(runs.clip(*ends), None if folds is None else np.maximum(folds[used], 2.0), None)
    mass = seen.sum(axis=2) * weights
    share = (
        ratio(mass, mass.sum(axis=1, keepdims=True)) * ratio(size, size - 2 * (size // 4))[:, None]
    )
    variance, doubt = (
        np.where(mass > 0, x * share**power, 0).sum(axis=1)
        for x, power in ((cells.variance, 2), (cells.doubt, 4))
    )
    error, card = np.sqrt(np.where(variance > 0, variance, np.nan)), standings.cells.cards[0]
    value = interquartile_mean(runs, weights)
    return with_ends("iqm", with_intervals(value, error, ratio(variance**2, doubt), card, alpha))


def leaderboard(standings: Standings, anchor: str | None, alpha: float) -> dict[str, Floats]:
    """Those that apply, by method."""
    methods = standings.methods
    return {
        "win_rate": (len(methods) - standings.mean_rank) / (len(methods) - 1),
        **_elo(standings, None if anchor is None else methods.index(anchor), alpha),
        **_improvability(standings),
        **_iqm(standings, alpha),
    }
