"""What votes show besides the ratings: ties, the order of showing, and who never lost or met."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from holdsup.arrays import Number
from holdsup.content import ReportTable
from holdsup.details.detail import Detail
from holdsup.wording import listing, percent


@dataclass(frozen=True)
class Tally:
    """Those of one `group` are linked by votes. Only group 1 is ranked."""

    method: str
    group: int
    votes: int
    wins: int
    ties: int
    losses: int
    shown_first: Number


@dataclass(frozen=True)
class VoteFacts:
    """`advantage` is what being shown first is worth in Elo points, with its interval.

    `unbeaten` and `winless` are the ranked contestants that never lost or won, in whole or part.
    """

    tallies: tuple[Tally, ...]
    ties: Number
    advantage: Number
    advantage_low: Number
    advantage_high: Number
    unbeaten: tuple[str, ...]
    winless: tuple[str, ...]
    regularized: bool

    @property
    def order_measured(self) -> bool:
        return self.advantage == self.advantage


def _sentence(votes: VoteFacts, metrics: Sequence[str]) -> str:
    size, low, high = (
        f"{x:z,.0f}".replace("-", "−")
        for x in (votes.advantage, votes.advantage_low, votes.advantage_high)
    )
    ends = [
        f"{listing(names, 3)} never {verb}"
        for names, verb in ((votes.unbeaten, "lost"), (votes.winless, "won"))
        if names
    ]
    sentences = (
        f"Being shown first is worth {size} Elo points ({low} to {high}), which claims allow for."
        if votes.order_measured
        else "The advantage of being shown first cannot be told from these votes.",
        f"Ties are {percent(votes.ties)} of the votes." * (votes.ties > 0),
        f"{' and '.join(ends) or 'Some contestants never lost to the rest'}, so the votes set no "
        "limit to that gap; one added tie for each contestant keeps the ratings finite."
        * votes.regularized,
    )
    return " ".join(filter(None, sentences))


def _methods(votes: VoteFacts) -> str:
    return (
        "Ratings are those of the Bradley-Terry model (Bradley and Terry, 1952), fitted to all "
        "votes by maximum likelihood with a tie as half a win, on the Elo scale."
        + " Since no finite ratings exist, each contestant was given one more tie."
        * votes.regularized
        + " A claim had to hold also with a term for the order of showing." * votes.order_measured
    )


def _items(votes: VoteFacts, plots: Any) -> Iterator[ReportTable]:
    linked = all(tally.group == 1 for tally in votes.tallies)
    columns = ["Method", "Group", "Votes", "Wins", "Ties", "Losses", "Share shown first"]
    header, *rows = (
        [row[0], *row[1 + linked :]]
        for row in (columns, *(list(vars(tally).values()) for tally in votes.tallies))
    )
    reading = "No chain of votes links two groups. Only group 1 is ranked." * (not linked)
    yield ReportTable("votes", "Votes of each contestant", header, rows, reading=reading)


DETAIL = Detail(
    "votes", ("battles",), "Votes", _items, (), ("votes",), "ranking", _sentence, _methods
)
