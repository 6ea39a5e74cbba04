"""The columns that give the scores' standard errors."""

import re
from collections.abc import Sequence

import numpy as np

from holdsup.arrays import Floats
from holdsup.cards import find_card
from holdsup.errors import InputError, Note, Setting, adding
from holdsup.evidence.scores.doubts import Account
from holdsup.options import ScoreReading
from holdsup.tables.keys import columns_named
from holdsup.tables.table import Table
from holdsup.wording import count, fold, listing

_MARK = re.compile(r"\.?(std\.?err(or)?|standarderror)")
_MAY_BE = ("se", "sem")
_SMALL_IN_PERCENT = 0.1
"""An error that takes some 200,000 cases."""


def _found(table: Table, column: str, alone: bool) -> str | None:
    """A bare ± or `se` may be a standard deviation or something else, and is never taken."""
    stems = {c: _MARK.sub("", fold(c)) for c in table.columns if _MARK.search(fold(c))}
    return next(
        (c for c, stem in stems.items() if stem == fold(column) or (alone and not stem)), None
    )


def _seem_fractions(column: str, table: Table, errors: Floats) -> bool:
    card = find_card(column)
    if not (card and card.bounded and 0 < np.fmax.reduce(errors, initial=0) < _SMALL_IN_PERCENT):
        return False
    return bool((table.numbers(column) > 2).mean() >= 0.5)


def stated_errors(
    table: Table, columns: Sequence[str], options: ScoreReading, account: Account
) -> Floats:
    """Row × column of values, NaN where there is none."""
    named = columns_named(table, options.error_col)
    if named and len(named) != len(columns):
        raise InputError(
            f"{table.name}: {count(len(named), 'column')} of errors for the values in "
            f"{listing(map(repr, columns))}. Give ",
            Setting("error_col"),
            " once for each, in that order.",
        )
    errors = np.full((len(table), len(columns)), np.nan)
    found = [_found(table, column, len(columns) == 1) for column in columns]
    for index, name in enumerate(named or found):
        if name is None:
            continue
        errors[:, index], account.roles[name] = table.numbers(name), "error"
        account.unranked.pop(name, None)
        if (wrong := (errors[:, index] < 0) | np.isinf(errors[:, index])).any():
            place = table.place(int(wrong.argmax()))
            raise InputError(
                f"{place}, column {name!r}: a standard error must be 0 or more. Correct it."
            )
        if not named and _seem_fractions(columns[index], table, errors[:, index]):
            raise InputError(
                f"{table.name}: {columns[index]!r} is in percent, but {name!r} is all below "
                f"{_SMALL_IN_PERCENT}, as if of fractions. Put both in one unit or, if they are, "
                "add ",
                adding(error_col=found) if all(found) else Setting("error_col"),
                ".",
            )
    maybe = [c for c in table.columns if fold(c) in _MAY_BE]
    if maybe and np.isnan(errors).all():
        advice = "If it does, ", Setting("error_col", maybe[0]), " tests with them."
        account.notes.append(
            Note("errors_unused", f"{maybe[0]!r} may hold standard errors.", advice)
        )
    return errors
