"""Votes between two contestants at a time, in one category or many."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from holdsup.arrays import Ints
from holdsup.cards import HIGHER, Card
from holdsup.details.votes import Tally, VoteFacts
from holdsup.errors import Note, Setting
from holdsup.evidence.advice import with_whole_advice
from holdsup.evidence.battles.reading import read_votes
from holdsup.inference.claims import Claims
from holdsup.inference.covariance import Covariances, Figures, check_figures
from holdsup.inference.estimates import Estimates
from holdsup.inference.leaderboard import with_ends
from holdsup.inference.multiple import find_baseline
from holdsup.inference.ratings import Advantage, Ratings, Votes, advantage_of
from holdsup.options import BattleOptions
from holdsup.rankings.worths import ELO_CENTRE, linked_groups
from holdsup.tables.reading import read_each
from holdsup.tables.table import stack
from holdsup.wording import count, listing

_CARD = Card("Elo", HIGHER, description="Rating from all votes; 400 points are odds of 10 to 1")


def _groups(votes: Votes, anchor: int | None = None) -> Ints:
    """The number of each method's linked group: from 1, the anchor's and then the largest."""
    met = votes.shown + votes.shown.T
    first, group, sizes = np.unique(linked_groups(met > 0), return_inverse=True, return_counts=True)
    anchored = np.arange(len(first)) == (-1 if anchor is None else group[anchor])
    order = np.lexsort((np.bincount(group, met.sum(axis=1)), sizes, anchored))[::-1]
    return 1 + np.argsort(order)[group]


def _among_all(figures: Figures, members: Ints, methods: int) -> Figures:
    """With NaN for the methods that are no members."""
    whole = []
    for own in figures:
        whole.append(np.full((methods,) * own.ndim, 0 if own.dtype.kind == "i" else np.nan))
        whole[-1][np.ix_(*[members] * own.ndim)] = own
    return Figures(*whole)


class BattleEvidence:
    kind = "battles"

    def __init__(self, source: Any, options: BattleOptions) -> None:
        table, self._options = stack(read_each(source, options)), options
        self._read = read = with_whole_advice(partial(read_votes, table), options)
        anchor = find_baseline(options.anchor, read.methods, "anchor")
        self._group = _groups(read.votes, None if anchor is None else read.methods.index(anchor))
        self._members = np.flatnonzero(self._group == 1)
        self._methods = tuple(read.methods[m] for m in self._members)
        self._anchor = None if anchor is None else self._methods.index(anchor)
        check_figures(len(self._methods), len(read.sites))
        self.origins = table.origins
        self.settings: dict[str, Any] = read.settings | {"anchor": anchor}

    def _advantage(self, ratings: Ratings) -> Advantage | None:
        return (
            advantage_of(ratings.votes, ratings.scores, ratings.regularized)
            if self._read.ordered
            else None
        )

    def _by_site(
        self, overall: Figures, usual: Advantage | None
    ) -> Iterator[tuple[str, Figures, int]]:
        """Each category's own ratings, at the level of its contestants' overall ones."""
        read, size = self._read, len(self._methods)
        order = np.argsort(read.site, kind="stable")
        for name, rows in zip(
            read.sites, np.split(order, np.cumsum(np.bincount(read.site))[:-1]), strict=True
        ):
            if len((votes := read.votes.take(rows).among(self._members)).first):
                members = np.flatnonzero(_groups(votes) == 1)
                ratings = Ratings(votes.among(members))
                anchor = next(iter(np.flatnonzero(members == self._anchor).tolist()), None)
                level = overall.value[members].mean() if anchor is None else ELO_CENTRE
                advantage = self._advantage(ratings) or (usual and ratings.under(usual))
                figures = ratings.figures(level, anchor, self._options.alpha, advantage)[0]
                yield name, _among_all(figures, members, size), len(ratings.votes.first)

    def _notes(self, ratings: Ratings, advantage: Advantage | None) -> Iterator[Note]:
        if apart := [name for name in self._read.methods if name not in self._methods]:
            message = f"Not ranked, since no votes link them to the others: {listing(apart, 4)}."
            yield Note("never_met", message, (Setting("anchor"), " ranks another group."))
        leader = ratings.scores.argmax()
        if advantage and self._first[1] * self._first[2] > 0:
            if (other := (ratings.scores + advantage.shift).argmax()) != leader:
                message = (
                    f"With the order of showing allowed for, {self._methods[other]} would be first."
                )
                yield Note("order_decides", message)
        elif (
            advantage is None
            and self._read.ordered
            and not (ratings.votes.shown * ratings.votes.shown.T).any()
        ):
            yield Note(
                "order_decides",
                "No pair was shown in both orders, so the ratings include any bias by position.",
            )

    def estimate(self) -> Estimates:
        read, options = self._read, self._options
        self._ratings = ratings = Ratings(read.votes.among(self._members))
        advantage, votes = self._advantage(ratings), len(ratings.votes.first)
        self._first = advantage.in_elo(options.alpha) if advantage else np.full(3, np.nan)
        headline, covariance = ratings.figures(ELO_CENTRE, self._anchor, options.alpha, advantage)
        own = (
            self._by_site(headline, advantage)
            if len(read.sites) > 1
            else [(read.sites[0], headline, votes)]
        )
        sites, by_site, sizes = zip(*own, strict=True)
        self.settings["cases"] = votes
        sized = sorted(
            zip((len(np.unique(g)) for g in ratings.votes.groupings), read.groups, strict=True)
        )
        named = " and ".join(f"{count(size, 'group')} by {column!r}" for size, column in sized)
        groups = f"in {named}" if named else "each taken as independent"
        joint = Covariances(
            self._methods,
            sites,
            _CARD,
            by_site,
            np.array(sizes) * len(sizes) / sum(sizes),
            headline,
            covariance,
            "Elo rating",
            f"groups by {sized[0][1]!r}" if sized else "votes",
            "Wald test",
            f"Intervals and tests come from the sandwich covariance of the votes, {groups}.",
            options,
            additive=False,
        )
        found = Estimates.of_covariances(joint, (*read.notes, *self._notes(ratings, advantage)))
        win_rate = (ratings.chances.sum(axis=1) - 0.5) / (len(self._methods) - 1)
        return replace(
            found, leaderboard={"win_rate": win_rate, **with_ends("elo", np.array(headline[:3]))}
        )

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        votes, names = self._read.votes, self._read.methods
        won, tied = votes.by_pair(votes.outcome > 0.5), votes.by_pair(votes.outcome == 0.5)
        wins, ties = won + (votes.shown - won - tied).T, (tied + tied.T).sum(axis=1)
        total = wins.sum(axis=1) + wins.sum(axis=0) + ties
        counts = np.column_stack(
            [self._group, total, wins.sum(axis=1), ties, wins.sum(axis=0)]
        ).astype(int)
        first = (
            votes.shown.sum(axis=1) / total if self._read.ordered else np.full(len(names), np.nan)
        )
        ranked = self._members[estimates.order].tolist()
        order = ranked + [
            m for m in np.argsort(self._group, kind="stable").tolist() if self._group[m] > 1
        ]
        rows = [
            [n, *own, f] for n, own, f in zip(names, counts.tolist(), first.tolist(), strict=True)
        ]
        size, low, high = self._first.tolist()
        facts = VoteFacts(
            tuple(Tally(*rows[m]) for m in order),
            float(tied.sum() / len(votes.first)),
            size,
            low,
            high,
            tuple(names[m] for m in ranked if not votes.wins[:, m].any()),
            tuple(names[m] for m in ranked if not votes.wins[m].any()),
            self._ratings.regularized,
        )
        return {"votes": facts}
