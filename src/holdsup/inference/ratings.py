"""Bradley-Terry ratings from votes on the Elo scale, with their sandwich covariance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints, ratio
from holdsup.inference.clusters import Clusters, hidden_by_mean
from holdsup.inference.covariance import Figures, of_differences
from holdsup.inference.intervals import t_interval
from holdsup.rankings.bradley_terry import bradley_terry_from_wins
from holdsup.rankings.worths import (
    ELO,
    inverse_of,
    laplacian,
    pair_slopes,
    virtual_ties,
    win_chances,
)

_STEPS = 50
_MIXER = 6_364_136_223_846_793_005


@dataclass(frozen=True)
class Votes:
    """For each vote, the methods shown `first` and `second`, and the first's share of the win.

    Each of the `groupings` numbers the votes that are not independent, such as those on one prompt.
    """

    methods: int
    first: Ints
    second: Ints
    outcome: Floats
    groupings: tuple[Ints, ...] = ()

    def take(self, rows: Any) -> "Votes":
        own = self.first[rows], self.second[rows], self.outcome[rows]
        return Votes(self.methods, *own, tuple(group[rows] for group in self.groupings))

    def canonical_order(self) -> Any:
        """An order that depends on the votes alone, where sums would show the order of the rows."""
        if not (self.groupings or (self.outcome * 2 % 1).any()):
            return slice(None)
        key = self.outcome.view(np.int64)
        for part in self.pair, *self.groupings:
            key = key * _MIXER + part
        return np.argsort(key)

    def among(self, kept: Ints) -> "Votes":
        """The votes between these methods, which are numbered anew."""
        if len(kept) == self.methods:
            return self
        index = np.full(self.methods, -1)
        index[kept] = np.arange(len(kept))
        votes = replace(self, methods=len(kept), first=index[self.first], second=index[self.second])
        return votes.take((votes.first >= 0) & (votes.second >= 0))

    @cached_property
    def pair(self) -> Ints:
        return self.first * self.methods + self.second

    def by_pair(self, terms: Any = None) -> Any:
        """First × second sums."""
        return np.bincount(self.pair, terms, self.methods**2).reshape(self.methods, -1) * 1.0

    @cached_property
    def shown(self) -> Floats:
        return self.by_pair()

    @cached_property
    def won(self) -> Floats:
        return self.by_pair(self.outcome)

    @cached_property
    def drawn(self) -> Floats:
        """What ties and partial wins take from the variance of a vote."""
        return self.by_pair(self.outcome * (1 - self.outcome))

    @cached_property
    def wins(self) -> Floats:
        return self.won + (self.shown - self.won).T


class Advantage(NamedTuple):
    """Of being shown first, in log-odds. Allowing for it would move each log-worth by `shift`."""

    size: float
    error: float
    freedom: float
    shift: Floats

    def in_elo(self, alpha: float) -> Floats:
        """With its interval."""
        size, error, freedom = map(np.asarray, self[:3])
        return ELO * t_interval(size, error, freedom, alpha)


def _by_group(votes: Votes, group: Ints, first: Floats, second: Floats) -> Any:
    """Sparse group × method sums of what each vote gives to its two sides."""
    from scipy.sparse import csr_array

    where = np.r_[group, group], np.r_[votes.first, votes.second]
    return csr_array((np.r_[first, second], where), shape=(group.max() + 1, votes.methods))


def _clustered(votes: Votes, group: Ints, chances: Floats) -> tuple[Floats, Floats]:
    """The variance of the gradient over groups, as they are and evened, and their number."""
    chance = chances.ravel()[votes.pair]
    surprise, weight = votes.outcome - chance, chance * (1 - chance)
    # One sparse table holds both, so that their entries line up.
    table = _by_group(votes, group, surprise + 1j * weight, -surprise + 1j * weight)
    sums, weight = table.data.real.copy(), table.data.imag.copy()
    clusters = Clusters(table.indices.astype(np.int64), weight, weight)
    share = weight / clusters.total(weight)[clusters.owner]
    hidden = hidden_by_mean(share, clusters.total(share**2)[clusters.owner])
    meats = []
    for own in (
        sums * np.sqrt(np.nan_to_num(hidden, nan=1)),
        clusters.evened(sums, clusters.pull(sums)),
    ):
        table.data = own
        meats.append((table.T @ table).toarray())
    return np.array(meats), clusters.total()


def _crossed(groupings: Sequence[Ints]) -> Ints:
    one, other = groupings
    return np.unique(one * (other.max() + 1) + other, return_inverse=True)[1]


def advantage_of(votes: Votes, scores: Floats, regularized: bool) -> Advantage | None:
    """None if the order of showing cannot be told apart from the methods, or never loses."""
    size, shown, worths, first = votes.methods, votes.shown, scores, 0.0
    virtual = virtual_ties(size) * regularized
    for _ in range(_STEPS):
        chances = 0.5 + 0.5 * np.tanh((worths[:, None] - worths + first) / 2)
        surprise, weight = votes.won - shown * chances, shown * chances * (1 - chances)
        pull, held = pair_slopes(virtual, worths)
        inverse = np.linalg.pinv(laplacian(weight + weight.T) + held + 1 / size, hermitian=True)
        gradient = surprise.sum(axis=1) - surprise.sum(axis=0) + pull
        slope = (tilt := weight.sum(axis=1) - weight.sum(axis=0)) @ inverse
        if (information := weight.sum() - tilt @ slope) < 0.1:
            return None
        step = (surprise.sum() - slope @ gradient) / information
        move = gradient @ inverse - step * slope
        if (longest := max(abs(step), np.abs(move).max())) < 1e-7:
            break
        first, worths = first + step / max(longest, 1), worths + move / max(longest, 1)
    else:
        return None
    lever = 1 - (slope[:, None] - slope)
    variance, freedom = ((weight - votes.drawn) * lever**2).sum().clip(0) + 1, np.inf
    for group in votes.groupings:
        terms = (votes.outcome - chances.ravel()[votes.pair]) * lever.ravel()[votes.pair]
        groups = max(int(np.count_nonzero(np.bincount(group))), 2)
        variance = max(variance, (np.bincount(group, terms) ** 2).sum() * groups / (groups - 1))
        freedom = min(freedom, groups - 1)
    return Advantage(first, float(np.sqrt(variance) / information), freedom, worths - scores)


class Ratings:
    """Of methods that are all linked by votes. `scores` are their log-worths, with mean 0."""

    def __init__(self, votes: Votes) -> None:
        worths = bradley_terry_from_wins(votes.wins)
        self.votes, self.scores, self.regularized = votes, worths.scores, worths.regularized
        self.chances = chances = win_chances(self.scores)
        wins = votes.wins + virtual_ties(votes.methods) * self.regularized
        information = pair_slopes(wins, self.scores)[1]
        inverse = inverse_of(information)
        self.cases = (votes.shown + votes.shown.T).sum(axis=1)
        spread = votes.shown * chances * chances.T
        # The model's own variance, less what ties take, does not vanish when a few votes agree.
        modelled = inverse * (max(spread.sum() - votes.drawn.sum(), 0) + 1) / (spread.sum() + 1)
        squares = votes.won * (1 - 2 * chances) - votes.drawn + votes.shown * chances**2
        self.freedom, self.units, by_group = np.full(votes.methods, np.inf), self.cases, []
        for group in votes.groupings:
            meats, units = _clustered(votes, group, chances)
            by_group.append(meats)
            self.freedom, self.units = np.fmin(self.freedom, units - 1), np.fmin(self.units, units)
        if len(by_group) == 2:
            # What the two groupings have in common would count twice.
            by_group.append(
                sum(by_group) - _clustered(votes, _crossed(votes.groupings), chances)[0]
            )
        meats = np.vstack([laplacian(squares + squares.T)[None], *by_group])
        self.candidates = [modelled, *(inverse @ meats @ inverse)]

    def figures(
        self, level: float, anchor: int | None, alpha: float, advantage: Advantage | None
    ) -> tuple[Figures, Floats]:
        """With the anchor, or else the mean, at this `level`; and the covariance.

        Each variance is the largest that the candidates give. A claim must also hold with the
        `advantage` of the first position allowed for.
        """
        variance = ELO**2 * np.max([of_differences(each) for each in self.candidates], axis=0)
        own = ELO**2 * np.max([each.diagonal() for each in self.candidates], axis=0)
        freedom, bias = np.minimum(self.freedom[:, None], self.freedom), np.zeros(variance.shape)
        value, own_freedom = ELO * self.scores, self.freedom
        if anchor is not None:
            value, own, own_freedom = value - value[anchor], variance[anchor], freedom[anchor]
        if advantage is not None:
            moved = ELO * (advantage.shift - advantage.shift[:, None])
            variance = variance + (moved * ratio(advantage.error, advantage.size, 0.0)) ** 2
            bias = moved.clip(0)
        error = np.sqrt(np.where(self.units > 1, own, np.nan))
        value, low, high = t_interval(value + level, error, own_freedom, alpha)
        figures = Figures(
            value,
            low,
            high,
            self.cases.astype(int),
            self.units,
            variance,
            freedom,
            np.zeros(variance.shape),
            bias,
        )
        return figures, ELO**2 * max(self.candidates, key=np.trace)
