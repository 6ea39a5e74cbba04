"""A table of true labels and one classifier's held-out probabilities."""

import re
from dataclasses import dataclass

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, rounding_slack
from holdsup.errors import InputError, Note
from holdsup.evidence.case_files import refuse_copies
from holdsup.evidence.classes import (
    asked_columns,
    classes_of_columns,
    columns_note,
    no_class,
    rows_agree,
)
from holdsup.options import Columns
from holdsup.tables import cells
from holdsup.tables.keys import without
from holdsup.tables.labels import refuse_misspelt, refuse_row_ids
from holdsup.tables.table import Table
from holdsup.tables.totals import without_totals
from holdsup.wording import count, listing


@dataclass(frozen=True)
class HeldOut:
    """Each row's true label, and its probability (rows × classes) of each of `classes`."""

    probabilities: Floats
    labels: np.ndarray
    classes: tuple[str, ...]
    notes: tuple[Note, ...]


def read_probabilities(table: Table, truth: str, predictions: Columns) -> HeldOut:
    """From one column of probabilities for two classes, or one for each class."""
    truth = table.column(truth)
    asked = asked_columns(table, predictions, [truth])
    refuse_copies(table)
    refuse_row_ids(table, [truth], "truth")
    notes = list(table.notes)
    table = _labelled(without_totals(table, [], notes), truth, len(asked), notes)
    labels, codes = _classes(table, truth, len(asked))
    values = _values(table, list(asked), notes)

    owners, _ = classes_of_columns(table, asked, labels, codes, values)
    if None in asked.values():
        notes.append(columns_note(asked, labels, owners))
    if len(asked) == 1:
        values, owners = np.column_stack([1 - values, values]), [1 - owners[0], owners[0]]
    if not rows_agree(values, codes, owners):
        notes.append(
            Note(
                "doubtful_columns",
                "As the columns were read, some class gets a higher mean probability on rows of "
                "another class than on its own. Check them, and name them as COLUMN=LABEL.",
            )
        )
    # Ordered measures need an order: that of the numbers, or else that of the columns.
    order = np.argsort(owners) if all(map(cells.is_number, labels)) else np.arange(len(owners))
    return HeldOut(
        values[:, order] / values.sum(1, keepdims=True),
        np.array(labels, dtype=object)[codes],
        tuple(labels[owners[column]] for column in order),
        tuple(notes),
    )


def _labelled(table: Table, truth: str, n_columns: int, notes: list[Note]) -> Table:
    """The rows that have a class. 'NA' is one only if there is a column to spare for it."""
    codes, labels = table.codes(truth)
    gaps = no_class(labels.tolist())
    if n_columns > 1 and len(labels) - ("" in gaps) == n_columns:
        gaps = [""]
    return without(table, np.isin(labels, gaps)[codes], f"no {truth!r}", notes)


def _classes(table: Table, truth: str, n_columns: int) -> tuple[list[str], Ints]:
    """The labels in order and each row's among them. '1' and '1.0' are one label."""
    codes, texts = table.codes(truth)
    whole = np.array([re.sub(r"^([+-]?\d+)[.,]0*$", r"\1", text) for text in texts], dtype=object)
    labels = sorted(set(whole))
    if all(re.fullmatch(r"[+-]?\d+(\.\d+)?", label) for label in labels):
        labels.sort(key=float)
    if len(labels) != max(n_columns, 2):
        if len(labels) == len(texts) <= 2 * max(n_columns, 2):
            refuse_misspelt(table, truth)
        raise InputError(
            f"{table.name}: {truth!r} has {count(len(labels), 'class', 'classes')} "
            f"({listing(map(repr, labels))}) for {count(n_columns, 'column')} of probabilities. "
            "Give one column for two classes, or one for each class; every class needs rows."
        )
    return labels, np.array([labels.index(text) for text in whole])[codes]


def _values(table: Table, columns: list[str], notes: list[Note]) -> Floats:
    values = np.column_stack([table.numbers(column) for column in columns])
    bad: Bools = ~((values >= -1e-9) & (values <= 1 + 1e-3))
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise InputError(
            f"{table.place(row)}, column {columns[column]!r}: "
            f"{table.labels(columns[column])[row]!r} is not a probability from 0 to 1. Fill in or "
            "remove rows without one; write 87% or 0.87, and convert logits and scores first."
        )
    if len(columns) > 1:
        off = np.abs(values.sum(1) - 1)
        if (wrong := off > rounding_slack(len(columns))).any():
            row = int(wrong.argmax())
            raise InputError(
                f"{table.place(row)}: the probabilities sum to {values[row].sum():.6g}, not 1. "
                "Give the columns of one classifier, one for each class."
            )
        if off.max() > 1e-6:
            message = f"Rows of probabilities summed to within {off.max():.1g} of 1"
            notes.append(Note("rescaled_probabilities", f"{message}, and were rescaled."))
    return values.clip(0, 1)
