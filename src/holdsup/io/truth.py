"""The observed values that forecasts are scored against."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError
from holdsup.io.keys import (
    first_of,
    first_rows,
    holds_dates,
    joint_codes,
    ordered_codes,
    refuse_duplicates,
)
from holdsup.io.table import Table
from holdsup.wording import listing

TARGET_DATES = ("target_end_date", "target_date", "valid_date", "valid_time")


def finite_numbers(table: Table, column: str) -> Floats:
    """A column's numbers, which may be missing but not infinite."""
    numbers = table.numbers(column)
    if (infinite := np.isinf(numbers)).any():
        raise InputError(
            f"{table.place(int(infinite.argmax()))}, column {column!r}: an infinite value cannot "
            "be scored. Correct it, or write NA."
        )
    return numbers


def one_truth_each(table: Table, column: str, key: Ints, remedy: str) -> Floats:
    """The truth of each key, NaN if no row states it. Rows that state it must agree."""
    values = finite_numbers(table, column)
    stated = np.flatnonzero(~np.isnan(values))
    truth = np.full(key.max() + 1, np.nan)
    np.fmax.at(truth, key[stated], values[stated])
    # Files from different sources may round the same value differently.
    differs = ~np.isclose(values[stated], truth[key[stated]], rtol=1e-6, atol=0)
    if differs.any():
        rows = stated[key[stated] == key[stated[differs.argmax()]]]
        rows = rows[[values[rows].argmin(), values[rows].argmax()]]
        what = "different truths for one case"
        refuse_duplicates(table.take(np.sort(rows)), np.zeros(2, np.int64), column, what, remedy)
    return truth


def joined_truth(
    forecasts: Table, truths: Table, column: str, time: str | None, own: Sequence[str]
) -> tuple[Floats, list[str]]:
    """The truth for each row of `forecasts`, and the columns that matched them.

    Rows are matched on every column that both tables have, but for the forecasts' `own`.
    """
    column = truths.column(column)
    pairs = {
        ours: name
        for name in truths.columns
        if name != column and (ours := forecasts.find(name)) and ours not in own
    }
    target = first_of(forecasts, TARGET_DATES)
    if target and target not in pairs:
        if time in pairs:
            raise InputError(
                f"{truths.name} has {time!r}, the date of forecasting, and not {target!r}, the "
                f"date forecast. If it holds the latter, rename it {target!r}."
            )
        if date := first_of(truths, ("date", *TARGET_DATES)):
            pairs[target] = date
    if not pairs:
        raise InputError(
            f"{truths.name} and {forecasts.name} have no column in common to match rows on. Give "
            "the location and the date the same names in both."
        )
    parts = [_matched(forecasts, ours, truths, theirs) for ours, theirs in pairs.items()]
    key = joint_codes(parts, len(forecasts) + len(truths))
    theirs, held = pd.factorize(key[len(forecasts) :])
    remedy = f"Rows are matched on {listing(pairs)}: name the other columns alike, or use --where."
    truth = np.full(key.max() + 1, np.nan)
    truth[held] = one_truth_each(truths, column, theirs, remedy)
    return truth[key[: len(forecasts)]], list(pairs)


def _matched(left: Table, left_column: str, right: Table, right_column: str) -> Ints:
    """Codes for the rows of both tables, equal where the labels are."""
    sides = []
    for table, column in ((left, left_column), (right, right_column)):
        codes, labels = ordered_codes(table, column)
        if holds_dates(table, column):
            # Here dates must be read, not merely told apart.
            labels = table.take(first_rows(codes)).dates(column).astype(str)
        sides.append((codes, labels))
    (left_codes, left_labels), (right_codes, right_labels) = sides
    merged = pd.factorize(np.concatenate([left_labels, right_labels], dtype=object))[0]
    return np.concatenate([merged[left_codes], merged[len(left_labels) + right_codes]])
