"""Tables of predictions, wide or long, as one checked object."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.predictions.models import (
    cells_of,
    kept_models,
    long_outputs,
    wide_outputs,
)
from holdsup.items import Items, ModelOutput, Truth
from holdsup.metrics.encoding import encode_output, encode_truth
from holdsup.options import Columns, PredictionOptions
from holdsup.tables import cells
from holdsup.tables.headings import is_id, is_usual
from holdsup.tables.keys import (
    finite_numbers,
    first_rows,
    joint_codes,
    refuse_duplicates,
    tell_apart,
    without,
)
from holdsup.tables.labels import (
    datasets_in,
    filled_keys,
    methods_in,
    refuse_misspelt,
    refuse_row_ids,
)
from holdsup.tables.table import Table
from holdsup.tables.totals import without_totals
from holdsup.wording import count, listing

_YES = frozenset(["1", "true", "yes", "pos", "positive", "y"])
_FEW = 20


def _columns(table: Table, names: Columns) -> list[str]:
    return [table.column(name) for name in as_list(names)]


def _sites(table: Table, columns: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    site, names = datasets_in(table, columns, "site")
    if len(names) > max(_FEW, len(table) / 2):
        raise InputError(
            f"{table.name}: sites in {listing(map(repr, columns))}: {len(names):,} for "
            f"{count(len(table), 'case')}. Give ",
            Setting("site"),
            " a column that groups the rows, not a row id.",
        )
    return site, names


def _cases(table: Table, model: Ints, columns: Sequence[str], constant: Sequence[str]) -> Ints:
    """Each row's case. A model has a case once, and all agree on what the case is."""
    case = filled_keys(table, columns)
    run = joint_codes([case, model], len(table))
    refuse_duplicates(table, run, [], "the same case for one model", *tell_apart("case_col"))
    if model.any() and case.max() + 1 == len(table):
        raise InputError(
            f"{table.name}: no two models predict the same case. Give ",
            Setting("case_col"),
            " a column that is the same for all models, not a row id.",
        )
    first = first_rows(case)[case]
    for column in constant:
        values = pd.factorize(cells_of(table, column))[0]
        if (differs := values != values[first]).any():
            row = int(differs.argmax())
            raise InputError(
                f"{table.place(int(first[row]))} and {table.place(row)} are one case with two "
                f"values of {column!r}. Correct one, or check ",
                Setting("case_col"),
                ".",
            )
    return case


def _refuse_copies(table: Table) -> None:
    """Rows that are counted twice make every interval too narrow."""
    first: dict[str, str] = {}
    for source in table.origins:
        if source.sha256 in first:
            raise InputError(
                f"{source.name} holds the same rows as {first[source.sha256]}. Give them once."
            )
        first[source.sha256] = source.name


def _refuse_stacked(table: Table, used: Sequence[str]) -> None:
    """Unless its column of models is named, a long table would pass for one model."""
    for column in table.columns:
        if column not in used and is_usual("method", column) and len(table.codes(column)[1]) > 1:
            raise InputError(
                f"{table.name}: {column!r} seems to name several models. Add ",
                Setting("model_col", column),
                " and ",
                Setting("case_col"),
                ", keep one with ",
                Setting("where"),
                ", or rename the column.",
            )


def _repeated_ids(cases: Table, site: Ints, used: Sequence[str]) -> Iterator[Note]:
    for column in cases.columns:
        if column in used or not is_id(column):
            continue
        values = cases.frame[column]
        ids = pd.factorize(values.map(str) if values.dtype == object else values)[0]
        pairs = (ids * (site.max() + 1) + site)[ids >= 0]
        if ids.max() >= _FEW and (again := len(pairs) - len(pd.unique(pairs))):
            yield Note(
                "repeated_ids",
                f"{column!r} repeats in {count(again, 'row')} of {len(cases):,}, which count as "
                "independent.",
                ("Remove duplicates, or add ", Setting("cluster", column), "."),
            )


def _usable(table: Table, truth: str | None, weight: str | None, notes: list[Note]) -> Table:
    if truth is not None:
        table = without(table, pd.isna(cells_of(table, truth)), f"no {truth!r}", notes)
    if weight is not None:
        weights = finite_numbers(table, weight)
        if (wrong := ~(weights >= 0)).any():
            place = table.place(int(wrong.argmax()))
            raise InputError(f"{place}: the weight {weight!r} must be a number, 0 or more.")
        table = without(table, weights == 0, "a weight of 0", notes)
    return table


def _truth(cases: Table, column: str | None, pos_label: Any) -> Truth:
    if column is None:
        return Truth()
    truth = encode_truth(cells_of(cases, column), pos_label)
    # Among many classes, such as letters or words, case may be what tells two apart.
    if truth.values is None and len(truth.classes) <= _FEW:
        refuse_misspelt(cases, column)
    return truth


def _positive_class(name: str, truth: Truth, outputs: Sequence[ModelOutput]) -> Iterator[Note]:
    """Say which class was taken as positive, and refuse if every model's scores deny it."""
    positive = cells.as_text(truth.classes[1])
    if positive.casefold() in _YES:
        return

    def denies(output: Any) -> bool:
        seen = ~np.isnan(output.scores)
        these, others = (output.scores[seen & (truth.codes == side)] for side in (1, 0))
        return len(these) > 0 < len(others) and these.mean() < others.mean()

    scored = [output for output in outputs if not output.is_labels and output.values is not None]
    if scored and all(map(denies, scored)):
        other = cells.as_text(truth.classes[0])
        raise InputError(
            f"{name}: the scores are higher for {other!r} than for {positive!r}, which would be "
            "taken as positive. Say which class they are for: ",
            Setting("pos_label", other),
            ".",
        )
    yield Note(
        "positive_class",
        f"The positive class is {positive!r}.",
        (Setting("pos_label"), " changes it."),
    )


def _stray_labels(outputs: Mapping[str, ModelOutput], truth: Truth) -> Iterator[Note]:
    stray = []
    for method, output in outputs.items():
        if output.labels is not None and output.values is None:
            labels = output.labels if output.present is None else output.labels[output.present]
            if unknown := int((labels == len(truth.classes)).sum()):
                stray.append(f"{method} ({count(unknown, 'row')})")
    if stray:
        message = f"Labels that the truth never has count as wrong: {listing(stray)}."
        yield Note("unknown_labels", message)


def read_predictions(table: Table, options: PredictionOptions) -> Items:
    """A wide table has a column for each model, or for each model and class. A long table has a
    column of models, and `case_col` to pair their rows.

    In a wide table, `case_col` only checks that no case has two rows.
    """
    notes, asked = list(table.notes), options.predictions
    truth, weight = (
        None if name is None else table.column(name)
        for name in (options.truth, options.sample_weight)
    )
    sites, clusters, case_columns, models = (
        _columns(table, names)
        for names in (options.site, options.cluster, options.case_col, options.model_col)
    )
    if models and not case_columns:
        raise InputError(
            "A long table needs both ",
            Setting("model_col"),
            " and ",
            Setting("case_col"),
            ", so that the models' rows can be paired. A wide table needs neither.",
        )
    fixed = [name for name in (truth, weight, *clusters) if name is not None]
    used = [*fixed, *sites, *models, *case_columns]
    if models and used.count(models[0]) > 1:
        raise InputError(f"{models[0]!r} names the models and has a second job. Check the options.")
    _refuse_copies(table)
    refuse_row_ids(table, sites, "site")
    refuse_row_ids(table, models, "model_col")
    table = without_totals(table, [*sites, *models, *case_columns], notes)
    table = _usable(table, truth, weight, notes)

    cases, model = table, np.zeros(len(table), dtype=np.int64)
    if models:
        table = kept_models(table, models[0], options.exclude)
        model, names = methods_in(table, models[0], "model_col")
    if case_columns:
        case = _cases(table, model, [*sites, *case_columns], fixed)
        cases = table.take(first_rows(case)) if models else table
    site_codes, site_names = _sites(cases, sites)
    known = _truth(cases, truth, options.pos_label)
    given = (
        long_outputs(table, asked, known, used, model, names, case, notes)
        if models
        else wide_outputs(table, asked, known, used, options.exclude, notes)
    )
    outputs = {}
    for name, values in given:
        if pd.isna(values).all():
            raise InputError(f"{table.name}: {name!r} has no predictions. Leave it out.")
        outputs[name] = encode_output(f"{table.name}: {name!r}", values, known, options.threshold)
    found = tuple(outputs.values())
    if len(found) == 1 and not models:
        _refuse_stacked(table, [*used, *outputs])
    if truth is None:
        notes.append(Note("row_scores", "With no truth, each value is taken as its row's score."))
    if known.binary and options.pos_label is None:
        notes += _positive_class(table.name, known, found)
    notes += _stray_labels(outputs, known)
    if not clusters:
        notes += _repeated_ids(cases, site_codes, sites)
    return Items(
        tuple(outputs),
        site_names,
        site_codes,
        known,
        found,
        None if weight is None else finite_numbers(cases, weight),
        filled_keys(cases, clusters) if clusters else None,
        listing(clusters),
        notes=tuple(notes),
    )
