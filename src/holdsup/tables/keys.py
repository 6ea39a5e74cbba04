"""What identifies a row of a long table."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Floats, Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Part, Setting, adding, either
from holdsup.tables import cells
from holdsup.tables.table import Table
from holdsup.wording import count, listing

_WHOLE = re.compile(r"^(-?\d+)[.,]00?$")
_DECIMAL = re.compile(r"-?[0-9]+([.,][0-9]+)?([eE][-+][0-9]+)?")
_DIGITS = re.compile(r"([0-9]+(?:\.[0-9]+)?)")
_DATE = re.compile(
    r"""\d{4}([-/.])\d{1,2}\1\d{1,2}\b | \d{4}-\d\d-\d\dT
    | \d{1,2}([-/])\d{1,2}\2(\d{4}|\d\d)\b | \d{1,2}\.\d{1,2}\.\d{4}\b | \d\d\.\d\d\.\d\d$
    | \d{1,2}[-\ ][a-z]{3,9}\.?[-\ ,]+(\d{4}|\d\d)\b | [a-z]{3,9}\.?\ \d{1,2},?\ \d{4}\b""",
    re.VERBOSE | re.IGNORECASE,
)


def first_of(table: Table, names: Iterable[str]) -> str | None:
    """The first of these columns that the table has."""
    return next(filter(None, map(table.find, names)), None)


def columns_named(table: Table, names: Any) -> list[str]:
    """The columns that an option names: one, several or none."""
    return [table.column(name) for name in as_list(names)]


def is_blank(table: Table, column: str) -> Bools:
    """The rows whose cell is empty or NA."""
    codes, labels = table.codes(column)
    blank = np.array([cells.is_missing(label) for label in labels], dtype=bool)
    return blank[codes] if blank.any() else np.zeros(len(codes), dtype=bool)


def finite_numbers(table: Table, column: str) -> Floats:
    """A column's numbers, which may be missing but not infinite."""
    numbers = table.numbers(column)
    if (infinite := np.isinf(numbers)).any():
        raise InputError(
            f"{table.place(int(infinite.argmax()))}, column {column!r}: an infinite value cannot "
            "be scored. Correct it, or write NA."
        )
    return numbers


def refuse_coded_gaps(
    table: Table, column: str, values: Floats, keep: Collection[str], *more: int
) -> None:
    """-999 far from all other values stands for a gap, unless it is to be kept."""
    for code in (-9999, -999, -99, 999, 9999, *more):
        if str(code) in keep or not (coded := values == code).any():
            continue
        others = values[~coded & ~np.isnan(values)]
        if len(others) > coded.sum() and (others / code).max() < 0.25:
            raise InputError(
                f"{table.place(int(coded.argmax()))}, column {column!r}: {code} lies far from all "
                "other values, and may mark a missing one. Add ",
                *either([adding(where={f"{column}!": str(code)}), adding(keep=str(code))]),
                ".",
            )


def is_label(table: Table, column: str) -> bool:
    """Whether a column's first cells are names or whole numbers, as opposed to measurements."""
    first = table.first(column, 200).filled(column)
    return not any(
        _DECIMAL.fullmatch(_WHOLE.sub("whole", c)) and not c.lstrip("-").isdigit() for c in first
    )


def all_numbers(table: Table, column: str) -> bool:
    """Whether every filled cell is a number."""
    return all(map(cells.is_number, table.filled(column)))


def holds_dates(table: Table, column: str) -> bool:
    """Whether every filled cell is spelled like a date, with a day, a month and a year."""
    filled = table.filled(column)
    return bool(filled) and all(map(_DATE.match, filled))


def ordered_codes(table: Table, column: str) -> tuple[Ints, np.ndarray]:
    """As `Table.codes`, with one spelling for each date and whole number, in natural order."""
    codes, labels = table.codes(column)
    spelled = [_WHOLE.sub(r"\1", label) for label in labels]
    if holds_dates(table, column):
        # If day and month cannot be told apart, the dates still serve as labels.
        with suppress(InputError):
            dates = table.take(first_rows(codes)).dates(column)
            spelled = [cells.as_text(date) for date in pd.DatetimeIndex(dates)]
    distinct = sorted(set(spelled), key=naturally)
    return pd.Index(distinct).get_indexer(spelled)[codes], np.array(distinct, dtype=object)


def naturally(label: str) -> tuple[Any, ...]:
    """The key that sorts numbers by size, then text by the alphabet, with 'a2' before 'a10'."""
    if _DECIMAL.fullmatch(label):
        return 0, float(label.replace(",", ".")), label
    parts: list[Any] = _DIGITS.split(label.casefold())
    parts[1::2] = map(float, parts[1::2])
    return 1, parts, label


def joint_codes(parts: Sequence[np.ndarray], n_rows: int) -> Ints:
    """Each row's index among the sorted distinct combinations of the parts."""
    codes = np.zeros(n_rows, dtype=np.int64)
    for part in parts:
        own, distinct = pd.factorize(part, sort=True, use_na_sentinel=False)
        codes = pd.factorize(codes * len(distinct) + own, sort=True)[0]
    return codes


def with_blanks_apart(group: Ints, blank: Bools) -> Ints:
    """The groups numbered without gaps, and after them one of its own for each blank row."""
    own = np.where(blank, group.max() + 1 + np.arange(len(group)), group)
    return joint_codes([own], len(own))


def first_rows(codes: Ints) -> Ints:
    """For codes that run from 0 without gaps, the first row that has each."""
    rows = np.empty(codes.max(initial=-1) + 1, dtype=np.int64)
    rows[codes[::-1]] = np.arange(len(codes))[::-1]
    return rows


def are_distinct(*parts: np.ndarray) -> bool:
    """Whether no two rows agree in all these parts."""
    return bool(joint_codes(parts, len(parts[0])).max() + 1 == len(parts[0]))


def constant_within(table: Table, columns: Sequence[str], key: Ints) -> list[str]:
    """The columns that have one value for each key."""
    first = first_rows(key)[key]
    return [c for c in columns if ((own := table.groups(c)) == own[first]).all()]


def two_values(one: str, other: str, column: str) -> InputError:
    """For the places of two rows that must agree."""
    return InputError(
        f"{one} and {other} are one case with two values of {column!r}. Correct one, or check ",
        Setting("case_col"),
        ".",
    )


def refuse_duplicates(
    table: Table,
    key: Ints,
    values: Collection[str],
    what: str | Callable[[int], str],
    *remedy: Part,
    rows: Ints | None = None,
    even_so: bool = False,
) -> None:
    """Refuse two entries with one key, naming the columns that could tell them apart.

    An entry is a row, or comes from its one of `rows`. The columns of `values` tell nothing apart.
    Without a `remedy`, no column could. It is offered `even_so` if only the values differ.
    """
    twin = first_rows(key)[key]
    repeated = np.flatnonzero(twin != np.arange(len(key)))[:5000]
    if not len(repeated):
        return
    first, second = (at if rows is None else rows[at] for at in (twin[repeated], repeated))
    earlier, later = table.take(first), table.take(second)
    differing = [c for c in table.columns if (later.labels(c) != earlier.labels(c)).any()]
    what = what if isinstance(what, str) else what(int(repeated[0]))
    places = f"{table.place(first[0])} and {table.place(second[0])} give {what}"
    if not remedy:
        raise InputError(f"{places}. Keep one row for each.")
    if others := [column for column in differing if column not in values]:
        raise InputError(f"{places}. Such rows differ in {listing(map(repr, others))}. ", *remedy)
    how = f"differ only in {listing(map(repr, differing))}" if differing else "are identical"
    if even_so and differing:
        raise InputError(f"{places}. Such rows {how}. ", *remedy)
    raise InputError(
        f"{places}. Such rows {how}. Keep one of each, or add a column that tells them apart."
    )


def tell_apart(option: str) -> tuple[Part, ...]:
    """The remedy for duplicates."""
    return (
        "Name such a column with ",
        Setting(option),
        ", or keep one of its values with ",
        Setting("where"),
        ".",
    )


def without(table: Table, rows: Bools, what: str, notes: list[Note]) -> Table:
    """The table less the rows that have `what`, such as 'no truth', and a note that counts them."""
    if not rows.any():
        return table
    if rows.all():
        raise InputError(f"{table.name}: every row has {what}. Check the columns.")
    first = table.place(int(rows.argmax()), saved=True)
    message = f"Left out {count(int(rows.sum()), 'row')} with {what}, first at {first}."
    notes.append(Note("rows_left_out", message))
    return table.take(~rows)
