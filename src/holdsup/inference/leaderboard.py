"""The figures that leaderboards give beside a ranking of benchmark scores. None of them decides."""

import numpy as np

from holdsup import limits
from holdsup.arrays import Floats, observed_mean, ratio
from holdsup.cards import HIGHER
from holdsup.inference.intervals import with_intervals
from holdsup.inference.repeats import interquartile_means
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
    """The interval is for new runs on these datasets."""
    if (found := interquartile_means(standings)) is None:
        return {}
    cards = standings.cells.cards
    return with_ends("iqm", with_intervals(found.mean, found.error, found.freedom, cards, alpha))


def leaderboard(standings: Standings, anchor: str | None, alpha: float) -> dict[str, Floats]:
    """Those that apply, by method."""
    methods = standings.methods
    return {
        "win_rate": (len(methods) - standings.mean_rank) / (len(methods) - 1),
        **_elo(standings, None if anchor is None else methods.index(anchor), alpha),
        **_improvability(standings),
        **_iqm(standings, alpha),
    }
