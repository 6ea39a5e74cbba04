"""The columns by which a table of votes, or of scores by question, is known."""

from collections.abc import Iterator

from holdsup.tables.keys import first_of
from holdsup.tables.table import Table

SIDES = (
    ("a", "b"),
    ("1", "2"),
    ("left", "right"),
    ("first", "second"),
    ("x", "y"),
    ("home", "away"),
    ("white", "black"),
)
DECIDED = ("winner", "loser"), ("chosen", "rejected")
"""Sides that say who won."""
CONTESTANTS = "model", "system", "player", "team", "method", "generator", "contestant", "candidate"
QUESTION_IDS = "doc_hash", "question_id", "item_id", "example_id", "instance_id", "doc_id", "qid"


def contestant_pairs(table: Table, sides: tuple[tuple[str, str], ...]) -> Iterator[tuple[str, str]]:
    for noun in (*CONTESTANTS, ""):
        for own in sides:
            for form in "{noun}{side}", "{side}{noun}", "{noun}{side}name", "{noun}name{side}":
                first, second = (table.find(form.format(noun=noun, side=side)) for side in own)
                if first and second:
                    yield first, second


def other_command(table: Table, questions: bool = True) -> str:
    """A sentence that names the command for a table of votes or of `questions`; else ''."""
    pairs = contestant_pairs(table, SIDES + DECIDED)
    named = (pair for pair in pairs if min(map(len, pair)) > 1)
    if pair := next((p for p in named if not any(table.first(c).is_numeric(c) for c in p)), None):
        return (
            f"With {pair[0]!r} and {pair[1]!r}, these seem to be votes, which are compared by "
            "`holdsup battles`, or compare_battles in Python."
        )
    if questions and (column := first_of(table, QUESTION_IDS)):
        return (
            f"With {column!r}, these seem to be scores by question, which are compared by "
            "`holdsup evals`, or compare_evals in Python."
        )
    return ""
