"""A table with a row for each dataset and a column for each feature."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.errors import InputError, Note
from holdsup.learn.features import Feature, Features
from holdsup.tables import cells
from holdsup.tables.header import UNNAMED
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import refuse_duplicates
from holdsup.tables.labels import filled_codes, refuse_misspelt, spelling
from holdsup.tables.table import Table
from holdsup.tables.totals import without_totals
from holdsup.wording import count, listing


def features_in(
    table: Table,
    datasets: Sequence[str],
    *,
    dataset_col: str | None = None,
    categorical: Collection[str] = (),
) -> Features:
    """The features of `datasets`, in that order: every column but the one that names them."""
    wanted = [cells.as_text(name) for name in datasets]
    key = table.column(dataset_col) if dataset_col else _naming_column(table, wanted)
    row_of = _rows_by_name(table, key, set(wanted))
    if missing := [name for name in wanted if name not in row_of]:
        others = sorted(set(table.labels(key)) - set(wanted))
        raise InputError(
            f"{table.name}: column {key!r} has no row for {count(len(missing), 'dataset')}: "
            f"{listing(map(repr, missing))}. Add a row for each, named as in the scores."
            + (f" Rows that match no dataset: {listing(map(repr, others))}." if others else "")
        )
    notes = list(table.notes)
    if unused := len(table) - len(wanted):
        message = f"{table.label}: left out {count(unused, 'row')} for datasets not compared."
        notes.append(Note("features_unused_rows", message))
    table = table.take([row_of[name] for name in wanted])
    as_levels = {table.column(name) for name in categorical}
    columns, idle = [], []
    for name in table.columns:
        if name == key or UNNAMED.fullmatch(name):
            continue
        numeric = name not in as_levels and table.is_numeric(name)
        filled = [label for label in table.labels(name) if label]
        # Blank columns, ids and remarks say nothing about a dataset that is not in the table.
        unshared = not numeric and len(set(filled)) == len(filled)
        feature = None if unshared else _feature(table, name, numeric)
        if feature is None or np.ptp(feature.values) == 0:
            idle.append(name)
        else:
            columns.append(feature)
            if not numeric:
                refuse_misspelt(table, name)
            notes += _doubtful_levels(table, feature)
    reason = "empty, the same for all datasets, or text that no two of them share"
    if not columns:
        raise InputError(
            f"{table.name}: there is no feature to use. Beside {key!r}, add columns of numbers or "
            f"categories; a column does not count if it is {reason}."
        )
    if idle:
        message = f"{table.label}: left out as {reason}: {listing(map(repr, idle))}."
        notes.append(Note("features_unused_columns", message))
    return Features(tuple(datasets), tuple(columns), tuple(notes))


def new_features_in(table: Table, known: Features, dataset_col: str | None = None) -> Features:
    """The columns of `known` for new datasets, each read as the same kind."""
    if missing := [f.name for f in known.columns if table.find(f.name) is None]:
        raise InputError(
            f"{table.name}: there is no column for {listing(map(repr, missing))}. The new datasets "
            "need every feature that the comparison was made with."
        )
    used = {table.column(feature.name) for feature in known.columns}
    free = sorted(
        (name for name in table.columns if name not in used),
        key=lambda name: (not is_usual("dataset", name), table.is_numeric(name)),
    )
    key = dataset_col or next(iter(free), None)
    notes = list(table.notes)
    table = without_totals(table, [key] if key else [], notes)
    if key is None:
        names = [f"row {row + 1}" for row in range(len(table))]
    else:
        names = list(_rows_by_name(table, key, set(filled_codes(table, key)[1])))
    columns = (_like(_feature(table, f.name, numeric=f.levels is None), f) for f in known.columns)
    return Features(tuple(names), tuple(columns), tuple(notes))


def _like(new: Feature, known: Feature) -> Feature:
    """With 'Text' spelled 'text', if the known datasets have it so."""
    if new.levels is None:
        return new
    spelled = {spelling(level): level for level in known.levels or ()}
    return replace(new, levels=tuple(spelled.get(spelling(level), level) for level in new.levels))


def _naming_column(table: Table, datasets: Sequence[str]) -> str:
    matches = {name: len(set(table.codes(name)[1]) & set(datasets)) for name in table.columns}
    best = max(matches, key=lambda name: (matches[name], is_usual("dataset", name)))
    if not matches[best]:
        raise InputError(
            f"{table.name}: no column holds the datasets' names. Add one, with "
            f"{listing(map(repr, datasets), 3)}."
        )
    return best


def _rows_by_name(table: Table, key: str, wanted: Collection[str]) -> dict[str, int]:
    names = table.labels(key)
    rows = np.flatnonzero([name in wanted for name in names])
    refuse_duplicates(table, pd.factorize(names[rows])[0], (), "the same dataset", rows=rows)
    return dict(zip(names[rows], rows.tolist(), strict=True))


def _feature(table: Table, name: str, numeric: bool) -> Feature:
    if numeric:
        values = table.numbers(name)
        _refuse_cells(table, name, ~np.isfinite(values))
        return Feature(name, values)
    codes, levels = table.codes(name)
    _refuse_cells(table, name, levels[codes] == "")
    return Feature(name, codes.astype(float), tuple(levels))


def _refuse_cells(table: Table, column: str, bad: np.ndarray) -> None:
    if bad.any():
        more = f", like {count(int(bad.sum()) - 1, 'other')}" if bad.sum() > 1 else ""
        raise InputError(
            f"{table.place(int(bad.argmax()))}, column {column!r}: the value is missing or "
            f"infinite{more}. Fill in every value, or remove the column."
        )


def _doubtful_levels(table: Table, feature: Feature) -> list[Note]:
    """'NA' may be North America, and 'none' a choice, so they stay categories."""
    return [
        Note("features_level", f"{table.label}: {level!r} is a category of {feature.name!r}.")
        for level in feature.levels or ()
        if cells.is_missing(level)
    ]
