"""Whether two readings of one input come to the same verdict."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from holdsup.inference.claims import claims_of
from holdsup.inference.estimates import Estimates
from holdsup.inference.multiple import find_baseline


def _outcome(estimates: Estimates, settings: Mapping[str, Any]) -> tuple[Any, ...]:
    methods = estimates.best_first
    baseline = find_baseline(settings["baseline"], methods)
    claims = claims_of(estimates, {**settings, "baseline": baseline})
    winner = claims.scopes and getattr(claims.scopes, claims.scope).winner
    return (estimates.standings.firsts(estimates.place), winner), methods, claims.beats


def same_verdict(*readings: tuple[Estimates, Mapping[str, Any]]) -> bool:
    """Whether two give the same leader, and the same claims among the methods of both."""
    outcomes = [_outcome(*reading) for reading in readings]
    both = sorted(set(outcomes[0][1]) & set(outcomes[1][1]))
    claims = [
        beats[np.ix_(*[[names.index(name) for name in both]] * 2)] for _, names, beats in outcomes
    ]
    return outcomes[0][0] == outcomes[1][0] and np.array_equal(*claims)
