"""Tables of predictions, wide or long, as one checked object."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Ints
from holdsup.errors import InputError, Note
from holdsup.io import cells
from holdsup.io.headings import is_usual
from holdsup.io.keys import finite_numbers, first_rows, joint_codes, refuse_duplicates
from holdsup.io.labels import (
    check_labels,
    filled_codes,
    is_id,
    refuse_misspelt,
    without,
    without_totals,
)
from holdsup.io.layout import Columns, as_list
from holdsup.io.models import Asked, cells_of, kept_models, long_outputs, wide_outputs
from holdsup.io.table import Table, read_tables
from holdsup.metrics.predictions import Predictions
from holdsup.metrics.targets import Output, Truth, encode_output, encode_truth, in_order
from holdsup.wording import count, listing

ALL = "all"
_YES = frozenset(["1", "true", "yes", "pos", "positive", "y"])
_FEW = 20


def _columns(table: Table, names: Columns) -> list[str]:
    return [table.column(name) for name in as_list(names)]


def _keys(table: Table, columns: Sequence[str]) -> Ints:
    """A number from 0 for each combination of these columns, in the order of their labels."""
    parts = [filled_codes(table, column)[0] for column in columns]
    return parts[0] if len(parts) == 1 else joint_codes(parts, len(table))


def _sites(table: Table, columns: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    key = _keys(table, columns)
    n_sites, what = int(key.max()) + 1, f"{table.name}: sites in {listing(map(repr, columns))}"
    remedy = "Give --site a column that groups the rows, not a row id."
    limits.check_size(what, n_sites, limits.DATASETS, remedy)
    if n_sites > max(_FEW, len(table) / 2):
        raise InputError(f"{what}: {n_sites:,} for {count(len(table), 'case')}. {remedy}")
    for column in columns:
        refuse_misspelt(table, column)
    examples = table.take(first_rows(key))
    parts = list(zip(*(examples.labels(column) for column in columns), strict=True)) or [(ALL,)]
    names = [" / ".join(part) for part in parts]
    if len(set(names)) < len(names):
        names = [" / ".join(map(repr, part)) for part in parts]
    ordered = in_order(names)
    position = {name: index for index, name in enumerate(ordered)}
    return np.array([position[name] for name in names])[key], tuple(ordered)


def _cases(table: Table, model: Ints, columns: Sequence[str], constant: Sequence[str]) -> Ints:
    """Each row's case. A model has a case once, and all agree on what the case is."""
    case = _keys(table, columns)
    remedy = "Add the one that tells them apart with --case-col, or filter with --where."
    run = joint_codes([case, model], len(table))
    refuse_duplicates(table, run, [], "the same case for one model", remedy)
    if model.any() and case.max() + 1 == len(table):
        raise InputError(
            f"{table.name}: no two models predict the same case. Give --case-col a column that is "
            "the same for all models, not a row id."
        )
    first = first_rows(case)[case]
    for column in constant:
        values = pd.factorize(cells_of(table, column))[0]
        if (differs := values != values[first]).any():
            row = int(differs.argmax())
            raise InputError(
                f"{table.place(int(first[row]))} and {table.place(row)} are one case with two "
                f"values of {column!r}. Correct one, or check --case-col."
            )
    return case


def _refuse_copies(table: Table) -> None:
    """Rows that are counted twice make every interval too narrow."""
    first: dict[str, str] = {}
    for source in table.sources:
        if source.sha256 in first:
            raise InputError(
                f"{source.name} holds the same rows as {first[source.sha256]}. Give them once."
            )
        first[source.sha256] = source.name


def _refuse_stacked(table: Table, used: Sequence[str]) -> None:
    """Without --model-col, a long table would pass for one model with all the rows."""
    for column in table.columns:
        if column not in used and is_usual("method", column) and len(table.codes(column)[1]) > 1:
            raise InputError(
                f"{table.name}: {column!r} seems to name several models. Add --model-col {column} "
                "and --case-col, keep one with --where, or rename the column."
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
                f"independent. Remove duplicates, or add --cluster {column}.",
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


def _positive_class(name: str, truth: Truth, outputs: Sequence[Output]) -> Iterator[Note]:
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
            f"taken as positive. Say which class they are for: --pos-label {other}."
        )
    yield Note("positive_class", f"The positive class is {positive!r}; --pos-label changes it.")


def _output_notes(
    methods: Sequence[str], outputs: Sequence[Output], truth: Truth, n_cases: int
) -> Iterator[Note]:
    partial, stray = [], []
    for method, output in zip(methods, outputs, strict=True):
        if output.present is not None:
            partial.append(f"{method} {int(output.present.sum()):,}")
        if output.labels is not None and output.values is None:
            labels = output.labels if output.present is None else output.labels[output.present]
            if unknown := int((labels == len(truth.classes)).sum()):
                stray.append(f"{method} ({count(unknown, 'row')})")
    if partial:
        yield Note(
            "cases_differ",
            f"Of {count(n_cases, 'case')}, some models predict fewer: {listing(partial)}. "
            "Each pair is compared on the cases that it shares.",
        )
    if stray:
        message = f"Labels that the truth never has count as wrong: {listing(stray)}."
        yield Note("unknown_labels", message)


def read_predictions(
    sources: Any,
    *,
    truth: str | None,
    site: Columns,
    predictions: Asked,
    model_col: str | None = None,
    case_col: Columns = None,
    cluster: Columns = None,
    weight: str | None = None,
    exclude: Columns = (),
    pos_label: Any = None,
    threshold: float | None = None,
) -> Predictions:
    """Read a Table, or anything that `read_tables` takes.

    A wide table has a column in `predictions` for each model; `*` picks several. A model with a
    probability for each class is a pattern whose columns differ by the class ('forest_*'), or an
    entry of a mapping from its name to its columns. A long table has `model_col`, the `case_col`
    that pair the models' rows, and one column of predictions or one for each class.

    In a wide table, `case_col` only checks that no case has two rows.

    Several `site` columns are crossed. With no `truth`, the predictions are each row's score.
    """
    table = read_tables(sources)
    notes = list(table.notes)
    truth, weight = (None if name is None else table.column(name) for name in (truth, weight))
    sites, clusters, case_columns = (_columns(table, names) for names in (site, cluster, case_col))
    models = _columns(table, model_col)
    if models and not case_columns:
        raise InputError(
            "A long table needs both --model-col and --case-col, so that the models' rows can "
            "be paired. A wide table needs neither."
        )
    fixed = [name for name in (truth, weight, *clusters) if name is not None]
    used = [*fixed, *sites, *models, *case_columns]
    if models and used.count(models[0]) > 1:
        raise InputError(f"{models[0]!r} names the models and has a second job. Check the options.")
    _refuse_copies(table)
    check_labels(table, [*sites, *models])
    table = without_totals(table, [*sites, *models, *case_columns], notes)
    table = _usable(table, truth, weight, notes)

    cases, model = table, np.zeros(len(table), dtype=np.int64)
    if models:
        table = kept_models(table, models[0], exclude)
        model = table.codes(models[0])[0]
    if case_columns:
        case = _cases(table, model, [*sites, *case_columns], fixed)
        cases = table.take(first_rows(case)) if models else table
    site_codes, site_names = _sites(cases, sites)
    known = _truth(cases, truth, pos_label)
    given = (
        long_outputs(table, predictions, known, used, models[0], case, notes)
        if models
        else wide_outputs(table, predictions, known, used, exclude, notes)
    )
    outputs = {}
    for name, values in given:
        if pd.isna(values).all():
            raise InputError(f"{table.name}: {name!r} has no predictions. Leave it out.")
        outputs[name] = encode_output(f"{table.name}: {name!r}", values, known, threshold)
    found = tuple(outputs.values())
    if len(found) == 1 and not models:
        _refuse_stacked(table, [*used, *outputs])
    if truth is None:
        notes.append(Note("row_scores", "With no --truth, each value is taken as its row's score."))
    if known.binary and pos_label is None:
        notes += _positive_class(table.name, known, found)
    notes += _output_notes(list(outputs), found, known, len(cases))
    if not clusters:
        notes += _repeated_ids(cases, site_codes, sites)
    return Predictions(
        tuple(outputs),
        site_names,
        site_codes,
        known,
        found,
        None if weight is None else finite_numbers(cases, weight),
        _keys(cases, clusters) if clusters else None,
        listing(clusters),
        tuple(notes),
    )
