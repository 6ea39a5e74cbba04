"""Tables that hold different columns of the same cases."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Bools, Ints
from holdsup.errors import InputError, Note, Setting
from holdsup.tables.keys import (
    first_rows,
    holds_dates,
    joint_codes,
    ordered_codes,
    refuse_duplicates,
    two_values,
)
from holdsup.tables.labels import spelling
from holdsup.tables.table import Table
from holdsup.wording import count, listing


def matched_codes(left: Table, left_column: str, right: Table, right_column: str) -> Ints:
    """Codes for the rows of both tables, equal where the labels are."""
    sides = []
    if min(left.count_distinct(left_column), right.count_distinct(right_column)) > limits.DATASETS:
        # Millions of ids are usual, and as a rule are spelt alike.
        codes = pd.factorize(
            np.concatenate([left.labels(left_column), right.labels(right_column)])
        )[0]
        if codes[len(left) :].max() <= codes[: len(left)].max():
            return codes
    for table, column in ((left, left_column), (right, right_column)):
        codes, labels = ordered_codes(table, column)
        if holds_dates(table, column):
            # Here dates must be read, not merely told apart.
            labels = table.take(first_rows(codes)).dates(column).astype(str)
        sides.append((codes, labels))
    (left_codes, left_labels), (right_codes, right_labels) = sides
    # A spreadsheet turns the location 06 into 6, whose rows would then find no partner.
    ours, theirs = set(left_labels), set(right_labels)
    alike = {spelling(label).lstrip("0"): label for label in ours - theirs}
    for code, label in enumerate(right_labels if alike else ()):
        if label not in ours and (twin := alike.get(spelling(label).lstrip("0"))) and label:
            raise InputError(
                f"{right.place(int((right_codes == code).argmax()))}, column {right_column!r}: "
                f"{label!r} is {twin!r} in {left.name}. Spell them alike."
            )
    merged = pd.factorize(np.concatenate([left_labels, right_labels], dtype=object))[0]
    return np.concatenate([merged[left_codes], merged[len(left_labels) + right_codes]])


def matched_keys(left: Table, right: Table, pairs: dict[str, str]) -> tuple[Ints, Ints]:
    """The key of each row of two tables, from pairs of their columns. Some must be in both."""
    parts = [matched_codes(left, ours, right, theirs) for ours, theirs in pairs.items()]
    ours, theirs = np.split(joint_codes(parts, len(left) + len(right)), [len(left)])
    if not np.isin(theirs, ours).any():
        own = listing(repr(left.labels(name)[0]) for name in pairs)
        other = listing(repr(right.labels(name)[0]) for name in pairs.values())
        raise InputError(
            f"No row of {right.name} matches one of {left.name} on {listing(pairs)}: "
            f"{right.place(0)} has {other}, and {left.place(0)} has {own}. Spell the values alike "
            "in both, or rename a column that should not be matched."
        )
    return ours, theirs


def _differ(left: Table, right: Table, name: str, ours: Ints, theirs: Ints) -> Bools:
    """Where both have a value. A number may be written another way, or in single precision."""
    if all(table.first(name).is_numeric(name) for table in (left, right)):
        with suppress(InputError):
            one, another = left.numbers(name)[ours], right.numbers(name)[theirs]
            return ~np.isclose(one, another, rtol=1.2e-7, atol=0) & ~np.isnan(one + another)
    own, other = left.labels(name)[ours], right.labels(name)[theirs]
    return (own != other) & (own != "") & (other != "")


def joined(
    left: Table, right: Table, keys: Sequence[str], agreed: Collection[str], *, outer: bool
) -> Table:
    """`left` with the columns of `right`, which has one row for each key.

    Where both have one of the `agreed` columns, they must say the same. An `outer` join keeps the
    rows that only `right` has.
    """
    pairs = {left.column(key): right.column(key) for key in keys}
    ours, theirs = matched_keys(left, right, pairs)
    what, remedy = (
        f"the same {listing(pairs)}",
        ("Name what tells them apart with ", Setting("case_col"), "."),
    )
    refuse_duplicates(right, pd.factorize(theirs)[0], (), what, *remedy, even_so=True)
    partner = pd.Index(theirs).get_indexer(ours)
    met = np.flatnonzero(partner >= 0)
    for name in (n for n in agreed if left.find(n) and right.find(n) and left.find(n) not in pairs):
        if (differs := _differ(left, right, name, met, partner[met])).any():
            row = met[differs.argmax()]
            raise two_values(left.place(row), right.place(partner[row]), name)
    alone = np.flatnonzero(~np.isin(theirs, ours) & outer)
    rows = np.r_[partner, alone]
    frame = left.frame.reindex(range(len(rows)))
    for name in right.columns:
        column = right.frame[name].reindex(rows).set_axis(frame.index)
        if (same := left.find(name)) is None:
            frame[name] = column
        elif len(alone) or any(left.find(each) == same for each in agreed):
            known = frame[same].astype(object)
            frame[same] = known.mask(known.isna() | (known == ""), column).infer_objects()
    message = f"{right.label} was joined to {left.label} on {listing(map(repr, pairs))}"
    if lacking := len(left) - len(met):
        message += f", and lacks {count(lacking, 'row')} of it"
    return replace(
        left,
        frame=frame,
        origins=left.origins + right.origins,
        origin_of_row=np.r_[left.origin_of_row, right.origin_of_row[alone] + len(left.origins)],
        line_of_row=np.r_[left.line_of_row, right.line_of_row[alone]],
        unlisted={},
        notes=(*left.notes, *right.notes, Note("files_joined", f"{message}.")),
    )
