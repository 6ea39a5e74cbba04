"""Which columns of a wide table hold its one metric."""

import re
from collections.abc import Sequence

from holdsup.cards import HIGHER, LOWER, Card, find_card
from holdsup.cards.requests import Request, directed_card
from holdsup.errors import InputError, Note, Setting
from holdsup.tables import cells
from holdsup.tables.headings import is_usual
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_SPREAD = re.compile(r"(.+?)[\s_.(]+(?:std|sd|se|sem|std_?err|std_?dev|ci|±)\)?", re.IGNORECASE)
_ARROWS = {HIGHER: "↑|⬆|higher is better", LOWER: r"↓|⬇|lower is better|\bparam(eter)?s\b"}


def score_columns(
    table: Table, columns: Sequence[str], requests: Sequence[Request]
) -> tuple[list[str], tuple[Note, ...]]:
    """The columns less those of text or of another's spread, and a note that names these."""
    if len(requests) != 1 or "*" in requests[0].name:
        raise InputError(
            f"{table.name}: this reads as a wide table, whose cells hold one metric. Name it and "
            "its direction, as in ",
            Setting("metrics", "accuracy"),
            " or ",
            Setting("metrics", "score:higher"),
            f". If the columns are metrics, choose from {listing(map(repr, columns), 12)}.",
        )
    stems = {fold(name).removesuffix("mean").removesuffix("(mean)") for name in columns}
    skipped = [
        name
        for name in columns
        if _is_only_text(table, name) or ((m := _SPREAD.fullmatch(name)) and fold(m[1]) in stems)
    ]
    columns = [name for name in columns if name not in skipped]
    if not columns:
        raise InputError(
            f"{table.name}: no column of scores is left. Check the separator and the header."
        )
    if all(cells.is_number(name) and not name.isdigit() for name in columns) and not any(
        is_usual(role, table.columns[0]) for role in ("method", "dataset")
    ):
        raise InputError(
            f"{table.name}: the first row holds numbers, not names. Add a header row or, if these "
            "are names, head the first column 'dataset' or 'method'."
        )
    if vague := [name for name in columns if fold(name) in ("value", "score") and len(columns) > 1]:
        raise InputError(
            f"{table.name}: there is no metric {requests[0].name!r}, but a column {vague[0]!r}. "
            "Name that with ",
            Setting("metrics"),
            ".",
        )
    message = f"Skipped as text, or as the spread of another column: {listing(map(repr, skipped))}."
    return columns, (Note("columns_skipped", message),) if skipped else ()


def _is_only_text(table: Table, column: str) -> bool:
    filled = [text for text in table.codes(column)[1] if not cells.is_missing(text)]
    return bool(filled) and not any(map(cells.is_number, filled))


def refuse_other_directions(
    table: Table, benchmarks: Sequence[str], request: Request, cards: Sequence[Card]
) -> None:
    """A leaderboard often has a column such as 'WER ↓' or 'Params (B)' among its accuracies."""
    if request.direction is None and find_card(request.name, cards) is None:
        return
    polarity = directed_card(request, cards).polarity
    for name in benchmarks:
        ways = [way for way, marks in _ARROWS.items() if re.search(marks, name, re.IGNORECASE)]
        words = re.findall(r"\w{3,}", re.sub(r"\(.*\)", "", name))
        if not ways and words and (card := find_card(words[-1], cards)):
            ways = [card.polarity]
        if ways and polarity not in ways:
            raise InputError(
                f"{table.name}: {name!r} seems to point the other way from {request.name}. Leave "
                "it out with ",
                Setting("exclude", name),
                f", or negate its values and add {'↑' if polarity == HIGHER else '↓'} to its "
                "heading.",
            )
