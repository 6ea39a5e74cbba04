"""Kemeny's rule: the order that goes against the fewest pairwise preferences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats, Ints, Number
from holdsup.rankings.consensus import (
    ROUNDING,
    Consensus,
    check_wins,
    evidence_classes,
    margins_of,
    pairwise_wins,
)
from holdsup.rankings.convert import dense_ranks
from holdsup.rankings.copeland import copeland_from_wins

EXACT_LABELS = 20


@dataclass(frozen=True)
class Kemeny(Consensus):
    """Several orders can be equally good, so `ranking` follows the mean place over all of them.

    `scores` is the mean number of labels placed lower. With one best order, `ranking` is it.
    """

    order: Floats
    """The positions in one best order, without ties."""
    distance: Number
    """The weight of the preferences that `order` goes against, a tie counting half."""
    exact: bool
    """False if local search was needed, so that a better order may exist."""


def kemeny(y: Any, *, sample_weight: ArrayLike | None = None) -> Kemeny:
    """The order with the least summed Kendall distance to the rankings.

    Exact unless cycles or level pairs join more than 20 labels; local search orders those.

    Args:
        y: (rows, labels) dense positions from 1, the best. Ties and NaN (unranked) are allowed.
        sample_weight: For each row, the number of copies that it counts as.

    Example:
        >>> from holdsup.rankings import kemeny
        >>> result = kemeny([[1, 2, 3], [1, 2, 3], [3, 1, 2]])
        >>> result.ranking.tolist(), result.distance, result.exact
        ([1.0, 2.0, 3.0], 2.0, True)
    """
    return kemeny_from_wins(pairwise_wins(y, sample_weight=sample_weight))


def kemeny_from_wins(wins: ArrayLike) -> Kemeny:
    """`kemeny` from a matrix of pairwise wins."""
    wins = check_wins(wins)
    margins = margins_of(wins)
    mean_place, place = np.empty((2, len(wins)))
    above, exact = 0, True
    for tier in _tiers(wins):
        within = margins[np.ix_(tier, tier)]
        if not within.any():
            order, mean = np.arange(len(tier)), np.full(len(tier), (len(tier) - 1) / 2)
        elif len(tier) <= EXACT_LABELS:
            order, mean = _all_best_orders(within)
        else:
            (order, mean), exact = _searched_order(within), False
        mean_place[tier] = above + mean
        place[tier[order]] = above + np.arange(len(tier))
        above += len(tier)
    scores = len(wins) - 1 - mean_place
    distance = float(wins[place[:, None] > place].sum())
    return Kemeny(dense_ranks(scores, scale=len(wins)), scores, place + 1, distance, exact)


def _tiers(wins: Floats) -> list[Ints]:
    """Groups whose labels each beat every label of the later groups. Any best order keeps them."""
    scores = copeland_from_wins(wins).scores
    order = np.argsort(-scores, kind="stable")
    if_unbeaten = np.cumsum(np.arange(len(wins))[::-1])
    ends = np.flatnonzero(np.cumsum(scores[order]) == if_unbeaten) + 1
    return np.split(order, ends[:-1])


def _all_best_orders(margins: Floats) -> tuple[Ints, Floats]:
    """One best order, and each label's mean place over all, by dynamic programming on subsets.

    A state is the set of labels placed so far, as bits, and a step places one more.
    """
    size = len(margins)
    bits, net = 1 << np.arange(size), margins.sum(axis=1)
    slack = ROUNDING * np.abs(margins).max()
    best, ways_to, ways_from = np.full(2**size, -np.inf), np.zeros(2**size), np.zeros(2**size)
    best[0], ways_to[0], ways_from[-1] = 0, 1, 1
    states, steps = np.zeros(1, dtype=np.int64), []
    for _ in range(size):
        placed = (states[:, None] & bits) > 0
        lead = placed @ margins
        # In a best order no label gains by moving to the very front or the very back.
        row, label = np.nonzero(~placed & (lead >= -slack) & (lead + net >= -slack))
        source = states[row]
        target, gain = source | bits[label], best[source] + lead[row, label]
        np.maximum.at(best, target, gain)
        tight = gain >= best[target] - slack
        source, target = source[tight], target[tight]
        np.add.at(ways_to, target, ways_to[source])
        steps.append((source.astype(np.int32), label[tight].astype(np.int8)))
        states = np.unique(target)

    order, place_sum, state = np.empty(size, dtype=np.int64), np.zeros(size), 2**size - 1
    for place, (source, label) in reversed(list(enumerate(steps))):
        target = source | bits[label]
        np.add.at(ways_from, source, ways_from[target])
        place_sum += place * np.bincount(label, ways_to[source] * ways_from[target], size)
        step = np.argmax(target == state)
        order[place], state = label[step], source[step]
    return order, place_sum / ways_to[-1]


def _searched_order(margins: Floats) -> tuple[Ints, Floats]:
    """A good order, and places that labels with the same evidence share."""
    classes = evidence_classes(margins)
    members = np.eye(classes.max() + 1)[classes]
    sizes = members.sum(axis=0)
    class_order = _improve(members.T @ margins @ members, list(range(len(sizes))))
    middle = np.empty(len(sizes))
    middle[class_order] = np.cumsum(sizes[class_order]) - (sizes[class_order] + 1) / 2
    return _improve(margins, np.argsort(middle[classes]).tolist()), middle[classes]


def _improve(margins: Floats, start: list[int]) -> Ints:
    """Move one label at a time to its best place, until no move gains."""
    order, slack = np.array(start), ROUNDING * np.abs(margins).sum(axis=1).max()
    cost, moved = np.zeros(len(order) + 1), True
    while moved:
        moved = False
        for label in start:
            np.cumsum(margins[label, order], out=cost[1:])
            now, gap = np.argmax(order == label), np.argmax(cost <= cost.min() + slack)
            if cost[gap] < cost[now] - 2 * slack:
                if gap < now:
                    order[gap : now + 1] = np.append(label, order[gap:now])
                else:
                    order[now:gap] = np.append(order[now + 1 : gap], label)
                moved = True
    return order
