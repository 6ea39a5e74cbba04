"""Rows that a model was trained on are no evidence."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from holdsup.cards.names import SPLITS, split_of, words_of
from holdsup.errors import Note
from holdsup.tables.headings import is_usual
from holdsup.tables.table import Table
from holdsup.wording import listing


def held_out(table: Table, columns: Iterable[str], notes: list[Note]) -> Table:
    """If one of these columns names splits, the rows of the most trusted one."""
    for column in (c for c in columns if is_usual("split", c) and table.count_distinct(c) < 10):
        codes, labels = table.codes(column)
        splits = [split_of(label) if len(words_of(label)) == 1 else None for label in labels]
        if None in splits or len(set(splits)) < 2:
            continue
        kept = np.array(splits) == next(key for key in SPLITS if key in splits)
        message = f"Only the rows whose {column!r} is {listing(map(repr, labels[kept]))} count."
        notes.append(Note("held_out_rows", message))
        table = replace(table.take(kept[codes]), roles={**table.roles, column: "split"})
    return table
