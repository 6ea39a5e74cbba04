"""What Bradley-Terry and Plackett-Luce share: the result, Newton's method and regularization."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Bools, Floats, Ints
from holdsup.errors import InputError, Note
from holdsup.rankings.consensus import Consensus
from holdsup.rankings.convert import dense_ranks

if TYPE_CHECKING:
    import pandas as pd

Slopes = Callable[[Floats], tuple[Floats, Floats]]
"""From log-worths to the gradient of a log-likelihood and its information matrix."""

ELO = 400 / np.log(10)
"""Elo points in a unit of log-worth."""
ELO_CENTRE = 1000
_MOST_STEPS = 200
# With the 1e-12 of `dense_ranks`, log-worths within 1e-9 tie: the fit is more precise than that.
_TIE_SCALE = 1e3


@dataclass(frozen=True)
class Worths(Consensus):
    """`scores` are log-worths with mean 0: i comes before j with odds exp(score i - score j)."""

    standard_errors: Floats
    degrees_of_freedom: Floats
    """For each label, one less than the number of observations behind it."""
    regularized: bool
    notes: tuple[Note, ...]

    @property
    def worths(self) -> Floats:
        """The worths as shares that sum to 1."""
        return as_shares(self.scores)

    def interval(self, alpha: float = 0.05) -> tuple[Floats, Floats]:
        """The low and high ends of a t interval for each log-worth."""
        from scipy.special import stdtrit

        check_alpha(alpha)
        half = stdtrit(self.degrees_of_freedom, 1 - alpha / 2) * self.standard_errors
        return self.scores - half, self.scores + half

    def to_frame(self) -> "pd.DataFrame":
        return super().to_frame().assign(standard_error=self.standard_errors, worth=self.worths)


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"alpha must be between 0 and 1; got {alpha!r}.")


def as_shares(scores: Floats) -> Floats:
    """From log-worths to worths that sum to 1. NaN stays NaN."""
    worths = np.exp(scores - np.nanmax(scores))
    return worths / np.nansum(worths)


def win_chances(scores: Floats) -> Floats:
    """The chance that each label comes before each other."""
    return 0.5 + 0.5 * np.tanh((scores[:, None] - scores) / 2)


def laplacian(links: Floats) -> Floats:
    """The information matrix in which each pair's difference has the given precision."""
    return np.diag(links.sum(axis=1)) - links


def pair_slopes(wins: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """The gradient and information of independent comparisons of two labels."""
    chances, met = win_chances(scores), wins + wins.T
    # Written so that nothing large cancels when a label nearly always wins.
    surprises = wins * chances.T
    return surprises.sum(axis=1) - surprises.sum(axis=0), laplacian(met * chances * chances.T)


def rows_behind(rankings: Floats, weights: Floats) -> Floats:
    """For each label, the weight of the rows that compare it with another."""
    ranked = ~np.isnan(rankings)
    return (weights * (ranked.sum(axis=1) > 1)) @ ranked


def _reached(links: Bools, start: int = 0) -> Bools:
    reached = frontier = np.arange(len(links)) == start
    while frontier.any():
        frontier = links[frontier].any(axis=0) & ~reached
        reached = reached | frontier
    return reached


def linked_groups(links: Bools) -> Ints:
    """For each label, the first label that some chain of these symmetric links leads to."""
    group = np.full(len(links), -1)
    for label in range(len(links)):
        if group[label] < 0:
            group[_reached(links, label)] = label
    return group


def virtual_ties(size: int) -> Floats:
    """The wins of one tie for each label, spread over its rivals."""
    return (1 - np.eye(size)) / (2 * (size - 1))


def inverse_of(information: Floats, anchor: int | None = None) -> Floats:
    """From a gradient in a row to the change in each log-worth, less their mean or the anchor's."""
    inverse: Any = np.linalg.inv(_anchored(information))
    inverse -= inverse.mean(axis=0)
    return inverse if anchor is None else inverse - inverse[:, [anchor]]


def _anchored(information: Floats) -> Floats:
    """Made invertible: only differences of log-worths are identified, so their mean is held."""
    return information + information.diagonal().mean() / len(information)


def _maximize(slopes: Slopes, size: int) -> tuple[Floats, Floats]:
    """The log-worths at the top of a concave log-likelihood, and the information there."""
    scores = np.zeros(size)
    gradient, information = slopes(scores)
    for _ in range(_MOST_STEPS):
        step = np.linalg.solve(_anchored(information), gradient)
        step -= step.mean()
        if np.abs(step).max() < 1e-7:
            return scores + step, information
        rise = gradient @ step
        gradient, information = slopes(scores + step)
        # A step that lands far down the other side of the top is too long.
        while gradient @ step < -abs(rise) / 2:
            step, rise = step / 2, rise / 2
            gradient, information = slopes(scores + step)
        scores = scores + step
    raise ArithmeticError(f"The worths did not converge in {_MOST_STEPS} steps.")


def fit_worths(
    wins: Floats,
    slopes: Slopes,
    observations: Floats,
    contributions: Callable[[Floats], Floats] | None = None,
    anchor: int | None = None,
) -> Worths:
    """Maximum likelihood, regularized only if no finite estimate exists.

    `observations` counts what is independent for each label. `contributions` gives each row's part
    of the gradient, times the root of its weight. The standard errors are then the larger of the
    sandwich's, which allows for dependence within a row, and the model's, which does not shrink
    to 0 when a few rows happen to agree. With an `anchor`, they are of the differences from it.
    """
    size = len(wins)
    regularized = not (_reached(wins > 0).all() and _reached(wins.T > 0).all())
    virtual = virtual_ties(size)

    def with_virtual_ties(scores: Floats) -> tuple[Floats, Floats]:
        real, added = slopes(scores), pair_slopes(virtual, scores)
        return real[0] + added[0], real[1] + added[1]

    scores, information = _maximize(with_virtual_ties if regularized else slopes, size)
    inverse, freedom = inverse_of(information, anchor), np.maximum(observations - 1, 1)
    variances = inverse.diagonal() - (0 if anchor is None else inverse[anchor])
    if contributions is not None:
        sandwich = np.square(contributions(scores) @ inverse).sum(axis=0)
        variances = np.maximum(variances, sandwich * (freedom + 1) / freedom)
    notes = (_why_regularized(wins),) if regularized else ()
    ranking = dense_ranks(scores, scale=_TIE_SCALE)
    return Worths(ranking, scores, np.sqrt(variances), freedom, regularized, notes)


def _why_regularized(wins: Floats) -> Note:
    if _reached(wins + wins.T > 0).all():
        cause = "Some methods never lose to the rest, so no finite worths exist"
    else:
        cause = "Some methods never meet the rest, so the data cannot order them"
    return Note(
        "regularized",
        f"{cause}. The fit is regularized: each method gets one extra tie, spread over its rivals.",
    )
