"""Scores by question, as logs and tables alike are read into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from holdsup import limits
from holdsup.arrays import Floats, Ints, observed_mean, ratio
from holdsup.cards import HIGHER, Card, find_card
from holdsup.cards.requests import Request, directed_card, directions
from holdsup.details.tasks import Aside
from holdsup.errors import InputError, Note, Setting
from holdsup.inference.means import Stratum
from holdsup.tables.table import Origin, Table
from holdsup.wording import listing


@dataclass(frozen=True)
class Part:
    """A task, or one subtask of it, whose weight there may go `by_size`. `costs` are by method."""

    task: str
    name: str
    metric: str
    stratum: Stratum
    by_size: bool = True
    costs: Mapping[str, Floats] = field(default_factory=dict)

    @cached_property
    def values(self) -> Floats:
        """Each method's own mean."""
        own = observed_mean(self.stratum.scores, 1)
        return np.where(np.isnan(own), self.stratum.totals, own)

    @property
    def size(self) -> float:
        return float(
            np.fmax.reduce(self.stratum.sizes, initial=self.stratum.scores.shape[1] or np.nan)
        )

    def having(self, **changes: Any) -> "Part":
        return replace(self, stratum=replace(self.stratum, **changes))

    def of_methods(self, kept: Ints) -> "Part":
        own = {n: getattr(self.stratum, n)[kept] for n in ("scores", "totals", "errors", "sizes")}
        asked, cluster = ~np.isnan(own["scores"]).all(axis=0), self.stratum.cluster
        own |= {
            "scores": own["scores"][:, asked],
            "cluster": cluster if cluster is None else cluster[asked],
        }
        return replace(
            self.having(**own), costs={n: spent[kept] for n, spent in self.costs.items()}
        )


@dataclass(frozen=True)
class Sheet:
    """A wrong answer scores the `worst`. `questions` has a row for each question of each part in
    turn, and columns that may show which belong together, unless that is settled."""

    methods: tuple[str, ...]
    parts: tuple[Part, ...]
    card: Card
    worst: float
    attempts: int
    origins: tuple[Origin, ...]
    notes: tuple[Note, ...]
    questions: Table | None = None
    cluster_name: str = ""
    aside: tuple[Aside, ...] = ()
    harnesses: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    gaps_unasked: bool = False
    """Whether a question without a score is known never to have been asked."""


def clustered(parts: Sequence[Part], cluster: Ints) -> tuple[Part, ...]:
    """`cluster` has an entry for each question of each part in turn."""
    own = np.split(cluster, np.cumsum([part.stratum.scores.shape[1] for part in parts])[:-1])
    return tuple(part.having(cluster=each) for part, each in zip(parts, own, strict=True))


def card_for(request: Request, values: Floats, cards: Sequence[Card]) -> Card:
    """With the range that the values bear out. Scores from 0 to 1 are taken for shares."""
    card = directed_card(request, cards)
    if card.target is not None:
        problem = f"{card.id!r} is best at a target, which a mean over questions hides. Add "
        raise InputError(problem, *directions(card.id), ".")
    least, most = np.fmin.reduce(values), np.fmax.reduce(values)
    if not find_card(request.name, cards):
        return replace(card, range=(0, 1)) if 0 <= least <= most <= 1 else card
    for each in card, card.rescaled(100):
        low, high = each.range
        if (low is None or low <= least) and (high is None or most <= high):
            return each
    return replace(card, range=(None, None))


def worst_of(card: Card, values: Floats) -> float:
    higher = card.polarity == HIGHER
    end = card.range[not higher]
    return float((np.fmin if higher else np.fmax).reduce(values) if end is None else end)


def swing_of(scores: Floats, card: Card) -> float:
    """The whole range if most attempts are at its ends, and else the least step between two."""
    scores = scores[~np.isnan(scores)]
    low, high = card.range if card.bounded or not len(scores) else (scores.min(), scores.max())
    if low is None or high is None:
        return 0.0
    if 2 * np.count_nonzero((scores == low) | (scores == high)) >= len(scores):
        return float(high - low)
    steps = np.diff(np.unique(scores))
    return float(steps.min()) if len(steps) else 0.0


def by_question(method: Ints, question: Ints, scores: Floats, methods: int) -> tuple[Floats, int]:
    """Method × question means of the attempts, and the most attempts at one question."""
    size = methods * (int(question.max(initial=-1)) + 1)
    remedy = "Compare fewer at a time, with ", Setting("where"), "."
    limits.check_size("Models × questions", size, limits.CELLS, *remedy)
    known = ~np.isnan(scores)
    cell, scores = (method * (size // methods) + question)[known], scores[known]
    attempts = np.bincount(cell, minlength=size)
    # Sorted, so that the order of the rows cannot change a sum's last digit.
    order = np.argsort(scores) if attempts.max(initial=0) > 2 else slice(None)
    means = ratio(np.bincount(cell[order], scores[order], size), attempts)
    return means.reshape(methods, -1), int(attempts.max(initial=1))


def shares_of(methods: Sequence[str], some: Floats, of: Floats) -> str:
    """'a (2 of 12) and b (1 of 12)', for the methods that have some."""
    return listing(
        (f"{methods[m]} ({some[m]:,.0f} of {of[m]:,.0f})" for m in np.flatnonzero(some).tolist()), 3
    )


def unanswered_note(methods: Sequence[str], unanswered: Any, asked: Any) -> Iterator[Note]:
    if unanswered.any():
        which = shares_of(methods, unanswered, asked)
        yield Note("unanswered", f"Errors and missing answers count as wrong: {which}.")


def without_folders(models: set[str]) -> dict[str, str]:
    """A model on disk is named by as little of its path as tells it from the others."""
    paths = {model: PurePath(model).parts for model in models if PurePath(model).anchor}
    for depth in range(1, max(map(len, paths.values()), default=0) + 1):
        short = {model: "/".join(parts[-depth:]) for model, parts in paths.items()}
        if len(set(short.values()) - models) == len(set(paths.values())):
            return short
    return {}
