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
_POOLED_FROM = 10
"""Among so many methods, the floor that they set together is worth half the freedom again."""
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


def _clustered(votes: Votes, group: Ints, chances: Floats) -> tuple[Floats, Floats]:
    """Three estimates of the variance of the gradient over groups, and each method's groups.

    They come from the groups' residuals as they are, from those evened, and from all methods'
    together. Only the last sees the doubt in a link that very few groups make between two sets.
    """
    from scipy.sparse import csr_array

    chance, size = chances.ravel()[votes.pair], votes.methods
    surprise, weight = votes.outcome - chance, np.tile(chance * (1 - chance), 2)
    sides, rivals = np.r_[votes.first, votes.second], np.r_[votes.second, votes.first]
    keys, entry = np.unique(np.tile(group, 2) * size + sides, return_inverse=True)
    sums, mass = (np.bincount(entry, x).astype(float) for x in (np.r_[surprise, -surprise], weight))
    clusters = Clusters(keys % size, mass, mass)
    share, pull = mass / clusters.total(mass)[clusters.owner], clusters.pull(sums)
    hidden = np.nan_to_num(hidden_by_mean(share, clusters.total(share**2)[clusters.owner]), nan=1)

    def squared(terms: Floats, rows: Ints, columns: Ints) -> Floats:
        table = csr_array((terms, (rows, columns)), shape=(rows.max() + 1, size))
        return (table.T @ table).toarray()

    meats = [
        squared(own, keys // size, clusters.owner)
        for own in (sums * np.sqrt(hidden), clusters.evened(sums, pull))
    ]
    likings = squared(np.r_[weight, -weight], np.tile(entry, 2), np.r_[sides, rivals])
    links = votes.shown * chances * chances.T
    pooled = laplacian(links + links.T) + pull * likings * (mass @ mass) / likings.trace()
    return np.array([*meats, clusters.scale(sums, pull) * pooled]), clusters.total()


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
        self._inverse = inverse = inverse_of(information)
        self.cases = (votes.shown + votes.shown.T).sum(axis=1)
        self._spread = spread = votes.shown * chances * chances.T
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
        self.freedom *= 1.5 if votes.methods >= _POOLED_FROM else 1
        meats = np.vstack([laplacian(squares + squares.T)[None], *by_group])
        self.candidates = [modelled, *(inverse @ meats @ inverse)]

    def under(self, advantage: Advantage) -> Advantage:
        """An advantage that was measured on other votes, with what it would move here."""
        slope = (self._spread.sum(axis=1) - self._spread.sum(axis=0)) @ self._inverse
        return advantage._replace(shift=-advantage.size * slope)

    def _with_sweeps(self, variance: Floats) -> Floats:
        """Wald's test fails where a rating runs away. So one that never lost, or never won, is at
        least as far from a rival as the sign test of their own votes says."""
        from scipy.special import ndtri_exp

        wins, gaps = self.votes.wins, ELO * (self.scores[:, None] - self.scores)
        clean = (wins.sum(axis=0) == 0)[:, None] | (wins.sum(axis=1) == 0)
        z = -ndtri_exp(np.log(0.5) * np.where(clean & (wins > 1) & (gaps > 0), wins, np.nan))
        most = gaps**2 / z**2
        return np.fmin(variance, np.fmin(most, most.T))

    def figures(
        self, level: float, anchor: int | None, alpha: float, advantage: Advantage | None
    ) -> tuple[Figures, Floats]:
        """With the anchor, or else the mean, at this `level`; and the covariance.

        Each variance is the largest that the candidates give. Claims and intervals also hold
        with the `advantage` of the first position allowed for.
        """
        variance = ELO**2 * np.max([of_differences(each) for each in self.candidates], axis=0)
        if self.regularized and not self.votes.groupings:
            variance = self._with_sweeps(variance)
        own = ELO**2 * np.max([each.diagonal() for each in self.candidates], axis=0)
        freedom = np.minimum(self.freedom[:, None], self.freedom)
        value, own_freedom = ELO * self.scores, self.freedom
        if anchor is not None:
            value, own, own_freedom = value - value[anchor], variance[anchor], freedom[anchor]
        shift, doubt = np.zeros(len(value)), 0.0
        if advantage is not None:
            shift = ELO * (advantage.shift - (0 if anchor is None else advantage.shift[anchor]))
            doubt = float(ratio(advantage.error, advantage.size, 0.0))
        moved = shift - shift[:, None]
        error = np.sqrt(np.where(self.units > 1, own + (shift * doubt) ** 2, np.nan))
        value, low, high = t_interval(value + level, error, own_freedom, alpha)
        low, high = low + np.minimum(shift, 0), high + np.maximum(shift, 0)
        variance, bias = variance + (moved * doubt) ** 2, moved.clip(0)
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
