"""The models in a table of predictions, and the columns or rows that hold each one's output."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import filterfalse

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Floats, Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting, adding, either, instead
from holdsup.evidence.classes import (
    asked_columns,
    cells_of,
    classes_of_columns,
    column_and_class,
    columns_note,
    named_classes,
)
from holdsup.inference.draws import check_pairs
from holdsup.items import Truth
from holdsup.metrics.encoding import in_order, sum_to_one
from holdsup.options import Columns, PredictionOptions
from holdsup.tables import cells
from holdsup.tables.keys import finite_numbers
from holdsup.tables.labels import excluded, filled_codes
from holdsup.tables.table import Table
from holdsup.tables.totals import is_average, totals_among, totals_note
from holdsup.wording import count, listing, matches

Asked = Columns | Mapping[str, Columns]
NamedValues = Iterator[tuple[str, np.ndarray]]
_GRADES = {"yes": 1, "no": 0, "pass": 1, "fail": 0, "correct": 1, "incorrect": 0}
_CODES_FOR_GAPS = (-1, -9, -99, -999, -9999, 9, 99, 999, 9999)


def kept_models(table: Table, column: str, exclude: Columns) -> Table:
    """The rows of a long table whose model is not excluded."""
    codes, names = filled_codes(table, column)
    kept = np.isin(names, _kept(table, names.tolist(), exclude))
    return table if kept.all() else table.take(kept[codes])


def long_outputs(
    table: Table,
    asked: Asked,
    truth: Truth,
    used: Collection[str],
    model: Ints,
    names: Sequence[str],
    case: Ints,
    notes: list[Note],
) -> NamedValues:
    """Each model's predictions by case, with a gap where it has no row."""
    if isinstance(asked, Mapping):
        raise InputError("A long table names its models itself. Give predictions as columns.")
    n_cases = int(case.max()) + 1
    what = f"{table.name}: cases × models"
    limits.check_size(what, n_cases * len(names), limits.CELLS, "Check ", Setting("case_col"), ".")
    stacked = _read(table, _class_columns(table, asked, truth.take(case), used, notes), truth)
    for code, name in enumerate(names):
        spread = np.full((n_cases, *stacked.shape[1:]), np.nan, stacked.dtype)
        spread[case[model == code]] = stacked[model == code]
        yield name, spread


def wide_outputs(
    table: Table,
    asked: Asked,
    truth: Truth,
    used: Collection[str],
    options: PredictionOptions,
    notes: list[Note],
) -> NamedValues:
    """Each model's column, or its column for each class."""
    if isinstance(asked, Mapping):
        models = [(str(n), _class_columns(table, c, truth, used, notes)) for n, c in asked.items()]
    else:
        models = list(_wide_models(table, options, truth, used, notes))
    columns = dict(models)
    if len(columns) < len(models):
        names = listing(name for name, _ in models)
        raise InputError(f"{table.name}: a model is given twice in {names}. Give it once.")
    kept = _kept(table, list(columns), options.exclude)
    check_pairs(len(kept), 1, options.baseline)
    for name in kept:
        yield name, _read(table, columns[name], truth)


def _kept(table: Table, names: list[str], exclude: Columns) -> list[str]:
    dropped = set(excluded(as_list(exclude), names))
    kept = [name for name in names if name not in dropped]
    if not kept:
        raise InputError(
            f"{table.name}: no model is left. Check ",
            Setting("predictions"),
            " and ",
            Setting("exclude"),
            ".",
        )
    remedy = "Leave some out with ", Setting("exclude"), "."
    limits.check_size(f"{table.name}: models", len(kept), limits.METHODS, *remedy)
    return kept


def _read(table: Table, columns: Sequence[str], truth: Truth) -> np.ndarray:
    if len(columns) > 1:
        return np.column_stack([finite_numbers(table, column) for column in columns])
    if not truth.classes:
        return (
            _grades(table, columns[0])
            if truth.values is None
            else finite_numbers(table, columns[0])
        )
    values = cells_of(table, columns[0])
    if truth.binary and values.dtype != object:
        _refuse_coded_gaps(table, columns[0], values)
    return values


def _grades(table: Table, column: str) -> Floats:
    """Each row's score, which may be a word such as pass or fail."""
    if not set(map(str.casefold, table.first(column).codes(column)[1])) & set(_GRADES):
        return finite_numbers(table, column)
    codes, labels = table.codes(column)
    digits = np.array([str(_GRADES.get(label.casefold(), label)) for label in labels], object)
    return finite_numbers(table.with_columns({column: digits[codes]}), column)


def _refuse_coded_gaps(table: Table, column: str, values: Floats) -> None:
    """-999 among probabilities is a gap, which AUC would take for a very low score."""
    outside = (values < 0) | (values > 1)
    if not outside.any() or (odd := values[outside][0]) not in _CODES_FOR_GAPS:
        return
    if (values[outside] == odd).all() and len(pd.unique(values)) > 10:
        raise InputError(
            f"{table.place(int(outside.argmax()))}, column {column!r}: {odd:g} stands among "
            "probabilities. If it marks a missing value, write NA."
        )


def _by_class(columns: Sequence[str], truth: Truth) -> list[str] | None:
    """The columns in the order of the sorted classes, if their names differ by just the class."""
    if not 1 < len(columns) == len(truth.classes):
        return None
    owners = named_classes(columns, [cells.as_text(label) for label in in_order(truth.classes)])
    return None if owners is None else [columns[index] for index in np.argsort(owners)]


def _class_columns(
    table: Table, names: Columns, truth: Truth, used: Collection[str], notes: list[Note]
) -> list[str]:
    """One model's column, or its column for each class in the order of the sorted classes."""
    asked = asked_columns(table, names, used)
    if len(columns := list(asked)) == 1:
        return _unlabelled(table, asked)
    if len(columns) != len(truth.classes) or truth.codes is None:
        each = f", or one for each of {count(len(truth.classes), 'class', 'classes')}"
        raise InputError(
            f"{table.name}: one model has {len(columns)} columns ({listing(columns)}). "
            f"Give one{each if truth.classes else ''}."
        )
    labels = [cells.as_text(label) for label in truth.classes]
    values = _read(table, columns, truth)
    owners, inferred = classes_of_columns(table, asked, labels, truth.codes, values)
    if inferred:
        notes.append(columns_note(columns, labels, owners))
    return [columns[owners.index(truth.classes.index(label))] for label in in_order(truth.classes)]


def _unlabelled(table: Table, asked: dict[str, str | None]) -> list[str]:
    """Columns that are each a whole model are all for the positive class."""
    for column, label in asked.items():
        if label is not None:
            raise InputError(
                f"{table.name}: a model's only column is for the positive class. Give {column!r} "
                "alone, with ",
                instead(predictions=list(asked), pos_label=label),
                ".",
            )
    return list(asked)


def _wide_models(
    table: Table, options: PredictionOptions, truth: Truth, used: Collection[str], notes: list[Note]
) -> Iterator[tuple[str, list[str]]]:
    names = as_list(options.predictions)
    if len(names) > 1 and all(column_and_class(table, name)[1] is not None for name in names):
        yield "model", _class_columns(table, names, truth, used, notes)
        return
    if all(map(table.find, names)) and (
        whole := _one_model(table, list(asked_columns(table, names, used)), truth)
    ):
        yield "model", whole
        return
    for name in names:
        columns = _unlabelled(table, asked_columns(table, name, used))
        if by_class := _one_model(table, columns, truth):
            yield name.replace("*", "").strip("_.- ") or "model", by_class
            continue
        totals = [c for c in totals_among(columns) if c not in as_list(options.keep)]
        for column in filter(is_average, totals):
            if not any(matches(pattern, [column]) for pattern in as_list(options.exclude)):
                raise InputError(
                    f"{table.name}: {column!r} may be an ensemble, or only a summary of the other "
                    "columns. Add ",
                    *either([adding(keep=column), adding(exclude=column)]),
                    ".",
                )
        if totals := [*filterfalse(is_average, totals)]:
            notes.append(totals_note(totals))
        yield from ((column, [column]) for column in columns if column not in totals)


def _one_model(table: Table, columns: Sequence[str], truth: Truth) -> list[str] | None:
    """p_0 and p_1 are two models, unless they are each other's complement."""
    by_class = _by_class(columns, truth)
    if by_class is None or not sum_to_one(_read(table, by_class, truth)):
        return None
    return by_class
