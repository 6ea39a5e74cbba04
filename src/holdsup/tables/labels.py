"""The checks on columns that name things: methods, datasets, sites and classes."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.tables.keys import first_rows, joint_codes, naturally
from holdsup.tables.table import Table
from holdsup.wording import count, listing, matches

Named = tuple[Ints, tuple[str, ...]]
Setup = Callable[[], Ints] | None
"""Gives, when it is needed, a number for each row that stands for the rest of its key."""

ALL = "all"
"""The name of the only dataset or site."""
# It starts with the break, not the digit before it, so that most characters are skipped at once.
_BETWEEN_DIGITS = re.compile(r"[\s_:-](?<=\d[\s_:-])[\s_:-]*(?=\d)")
_BREAK = re.compile(r"(?<=\w)[\s_:-]+(?=\w)|[\s_]+")


def filled_codes(table: Table, column: str) -> tuple[Ints, np.ndarray]:
    """As `Table.codes`, for a column that every row must fill."""
    codes, labels = table.codes(column)
    if labels[0] == "":
        raise InputError(
            f"{table.place(int(codes.argmin()))}: {column!r} is empty. Fill it in, or remove the "
            "row."
        )
    return codes, labels


def with_unknown(table: Table, columns: Sequence[str], notes: list[Note]) -> Table:
    """With a name for the empty cells of these columns, whose rows are then one group."""
    for column in columns:
        codes, labels = table.codes(column)
        if labels[0] == "" and len(labels) > 1:
            labels[0] = next((label for label in labels if spelling(label) == "unknown"), "unknown")
            table = table.with_columns({column: labels[codes]})
            rows = count(int((codes == 0).sum()), "row")
            notes.append(
                Note("unknown_site", f"{column!r} is empty, and taken as {labels[0]!r}, in {rows}.")
            )
    return table


def spelling(label: str) -> str:
    """What is left of a label without the differences that typing and exports bring.

    A sign stays, as in -1 and HER2-, and so does the break in 1-12.
    """
    plain = unicodedata.normalize("NFKC", label).casefold().strip().rstrip(".,;")
    if plain.lstrip("-")[:1].isdigit():
        plain = re.sub(r"^0+(?=\d+$)", "", re.sub(r"^(-?\d+)[.,]0$", r"\1", plain))
    return plain if plain.isalnum() else _BREAK.sub("", _BETWEEN_DIGITS.sub("/", plain))


def refuse_row_ids(
    table: Table, columns: Sequence[str], option: str, limit: int = limits.DATASETS
) -> None:
    """Before the labels are sorted, which takes long if each row has its own."""
    for column in columns:
        _check_count(table, [column], table.count_distinct(column), option, limit)


def _check_count(table: Table, columns: Sequence[str], size: int, option: str, limit: int) -> None:
    what = f"{table.name}: labels in {listing(map(repr, columns))}"
    limits.check_size(what, size, limit, "Check that no row id is given as ", Setting(option), ".")


def refuse_misspelt(table: Table, column: str, setup: Setup = None) -> None:
    """'North' beside 'north' would split one thing in two.

    A table of scores has one row for each `setup`, so two names that meet in one are two things.
    Among many cases, a few that are there under both names prove nothing.
    """
    codes, labels = table.codes(column)
    first: dict[str, int] = {}
    for code, label in enumerate(labels):
        twin = first.setdefault(spelling(label), code)
        if twin == code or not (label and labels[twin]):
            continue
        if setup and np.isin((met := setup())[codes == code], met[codes == twin]).any():
            continue
        rare, usual = sorted((code, twin), key=lambda each: (codes == each).sum())
        raise InputError(
            f"{table.place(int((codes == rare).argmax()))}, column {column!r}: "
            f"{labels[rare]!r} and {labels[usual]!r} differ only in case or punctuation, or in "
            "leading zeros. "
            "Spell them alike, or give them clearly different names."
        )


def filled_keys(table: Table, columns: Sequence[str]) -> Ints:
    """A number from 0 for each combination of these columns, which every row must fill."""
    parts = [filled_codes(table, column)[0] for column in columns]
    return parts[0] if len(parts) == 1 else joint_codes(parts, len(table))


def methods_in(table: Table, column: str, option: str, setup: Setup = None) -> Named:
    """Each row's index among the methods that a column names, and their checked names."""
    refuse_row_ids(table, [column], option, limits.METHODS)
    codes, names = filled_codes(table, column)
    refuse_misspelt(table, column, setup)
    return codes, tuple(names)


def datasets_in(
    table: Table,
    columns: Sequence[str],
    option: str,
    setup: Setup = None,
    limit: int = limits.DATASETS,
) -> Named:
    """The same for the datasets or sites that these columns name together, in natural order.

    No column at all names one.
    """
    refuse_row_ids(table, columns, option, limit)
    key = filled_keys(table, columns)
    _check_count(table, columns, int(key.max()) + 1, option, limit)
    for column in columns:
        refuse_misspelt(table, column, setup)
    examples = table.take(first_rows(key))
    parts = list(zip(*(examples.labels(column) for column in columns), strict=True)) or [(ALL,)]
    names = [" / ".join(part) for part in parts]
    if len(set(names)) < len(names):
        names = [" / ".join(map(repr, part)) for part in parts]
    order = sorted(range(len(names)), key=lambda index: naturally(names[index]))
    return np.argsort(order)[key], tuple(names[index] for index in order)


def excluded(patterns: Sequence[str], methods: Sequence[str]) -> list[str]:
    """The methods to be left out. A pattern that matches none is a typing error."""
    found = {pattern: matches(pattern, methods) for pattern in patterns}
    for pattern in (pattern for pattern, names in found.items() if not names):
        raise InputError(
            "No method matches ",
            Setting("exclude", pattern),
            f". Choose from {listing(map(repr, methods), 12)}.",
        )
    return sorted({name for names in found.values() for name in names})


def not_excluded(patterns: Any, methods: Sequence[str]) -> Bools:
    """The methods that stay, of which there must be one."""
    kept = ~np.isin(methods, excluded(as_list(patterns), methods))
    if not kept.any():
        raise InputError("No method is left. Give less to ", Setting("exclude"), ".")
    return kept
