"""Tables of predictions, wide or long, as one checked object."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting, adding, either, instead, leave_out
from holdsup.evidence.case_files import FILE, Wanted, refuse_copies, table_of_cases
from holdsup.evidence.classes import cells_of
from holdsup.evidence.dependence import named_clusters, with_dependence
from holdsup.evidence.predictions import layouts
from holdsup.evidence.predictions.axis import Axis, cut_along, values_along
from holdsup.evidence.predictions.models import (
    NamedValues,
    kept_models,
    long_outputs,
    wide_outputs,
)
from holdsup.evidence.predictions.survival import YES, refuse_forgotten_event, survival_truth
from holdsup.evidence.roles import recorded, roles_of
from holdsup.evidence.splits import held_out
from holdsup.items import Items, ModelOutput, Truth
from holdsup.mcda.normalize import out_of_bounds
from holdsup.metrics.encoding import encode_output, encode_truth
from holdsup.options import PredictionOptions
from holdsup.tables import cells
from holdsup.tables.keys import (
    columns_named,
    constant_within,
    finite_numbers,
    first_rows,
    joint_codes,
    refuse_coded_gaps,
    refuse_duplicates,
    tell_apart,
    two_values,
    without,
)
from holdsup.tables.labels import (
    datasets_in,
    filled_keys,
    methods_in,
    refuse_misspelt,
    refuse_row_ids,
    with_unknown,
)
from holdsup.tables.table import Origin, Table
from holdsup.tables.totals import without_totals
from holdsup.wording import count, listing, matches

_FEW = 20


@dataclass(frozen=True)
class Predictions:
    """`settings` are for a result."""

    items: Items
    origins: tuple[Origin, ...]
    settings: dict[str, Any]
    axis: Axis | None
    clusters_named: bool | None
    """None if the rows were declared independent."""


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
    if (case.max() + 1) * (model.max() + 1) > len(table):
        for column in columns:
            refuse_misspelt(table, column, lambda: model)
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
            raise two_values(table.place(int(first[row])), table.place(row), column)
    return case


def _usable(
    table: Table, truths: Sequence[str], weight: str | None, keep: Sequence[str], notes: list[Note]
) -> Table:
    for truth in truths:
        if (values := cells_of(table, truth)).dtype != object:
            refuse_coded_gaps(table, truth, values, keep)
        table = without(table, pd.isna(values), f"no {truth!r}", notes)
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
    if positive.casefold() in YES:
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
            *either(instead(pos_label=label) for label in (other, positive)),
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


def _wanted(options: PredictionOptions) -> Wanted:
    values = as_list([options.truth, options.event_col, options.sample_weight])
    named = *as_list(options.site), *as_list(options.cluster), options.model_col, options.along
    labels = as_list(list(named))
    keys = as_list(options.case_col)
    return Wanted(options.predictions, values, labels, keys, options.method_from_filename)


def _refuse_third_class(
    table: Table, truth: Truth, outputs: Mapping[str, ModelOutput], options: PredictionOptions
) -> None:
    """Beside 0 and 1, and against probabilities, -1 or 9 marks a case that has no label."""
    if len(truth.classes) != 3 or len(odd := set(truth.classes) - {0, 1}) != 1:
        return
    code = cells.as_text(odd.pop())
    shares = (
        o.labels is None and o.values is not None and not out_of_bounds(o.values, (0, 1)).any()
        for o in outputs.values()
    )
    if code not in ("2", *as_list(options.keep)) and all(shares):
        column = table.column(str(options.truth))
        raise InputError(
            f"{table.name}: {column!r} has {code} beside 0 and 1, which may mark a missing "
            "value. Add ",
            *either([adding(where={f"{column}!": code}), adding(keep=code)]),
            ".",
        )


def _outputs(
    table: Table, given: NamedValues, truth: Truth, options: PredictionOptions, notes: list[Note]
) -> dict[str, ModelOutput]:
    outputs = {}
    for name, values in given:
        if pd.isna(values).all():
            raise InputError(f"{table.name}: {name!r} has no predictions. Leave it out.")
        outputs[name] = encode_output(f"{table.name}: {name!r}", values, truth, options.threshold)
    _refuse_third_class(table, truth, outputs, options)
    if options.truth is None:
        notes.append(Note("row_scores", "With no truth, each value is taken as its row's score."))
    if truth.binary and options.pos_label is None:
        notes += _positive_class(table.name, truth, tuple(outputs.values()))
    notes += _stray_labels(outputs, truth)
    return outputs


def read_predictions(tables: Sequence[Table], options: PredictionOptions) -> Predictions:
    """A wide table has a column for each model, or for each model and class. A long table has a
    column of models, and `case_col` to pair their rows.

    In a wide table, `case_col` only checks that no case has two rows.
    """
    wanted, keep = _wanted(options), as_list(options.keep)
    table = table_of_cases(tables, wanted).where(options.where)
    truth, event, weight, along = (
        None if name is None else table.column(name)
        for name in (options.truth, options.event_col, options.sample_weight, options.along)
    )
    named = named_clusters(table, options.cluster)
    clusters, independent = named or [], named == []
    sites, case_columns, models = (
        columns_named(table, names) for names in (options.site, options.case_col, options.model_col)
    )
    if by_file := bool(options.method_from_filename and table.find(FILE)):
        if models:
            raise InputError("The files name the models. Leave out ", leave_out("model_col"), ".")
        models = [FILE]
    else:
        refuse_copies(table)
    fixed = [name for name in (truth, event, weight, along, *clusters) if name is not None]
    used, predicted = [*fixed, *sites, *models, *case_columns], wanted.predicted(table)
    if models and used.count(models[0]) > 1:
        raise InputError(f"{models[0]!r} names the models and has a second job. Check the options.")
    if event and along in (truth, event):
        raise InputError(
            "Ranges of the outcome itself say nothing of risk. Change ", Setting("along"), "."
        )
    refuse_row_ids(table, sites, "site")
    refuse_row_ids(table, models, "model_col")
    notes: list[Note] = []
    table = without_totals(table, [*sites, *models, *case_columns], notes, keep)
    table = held_out(table, [c for c in table.columns if c not in used], notes)
    if truth is None and predicted:
        layouts.refuse_folds(table, predicted, sites, models, options)
    if models and not case_columns:
        taken = [c for c in (*used, *predicted) if c not in clusters]
        if not by_file or not (paired := layouts.paired_files(table, sites, taken)):
            raise layouts.unpaired(table, models[0], sites, taken)
        table, case_columns = paired
        used += case_columns
    table = with_unknown(_usable(table, as_list([truth, event]), weight, keep, notes), sites, notes)
    if along:
        dated, values = table, values_along(table, along, options)
        table = without(table, pd.isna(values), f"no {along!r}", notes)

    cases, model = table, np.zeros(len(table), dtype=np.int64)
    if models:
        table = kept_models(table, models[0], options.exclude)
        model, names = methods_in(table, models[0], "model_col")
    if case_columns:
        case = _cases(table, model, [*sites, *case_columns], fixed)
        cases = table.take(first_rows(case)) if models else table
    site_codes, site_names = _sites(cases, sites)
    axis, asked, further = None, options.predictions, {}
    if along:
        values = values if cases is dated else values_along(cases, along, options)
        crossed = site_names if sites else None
        axis, site_codes, site_names = cut_along(along, values, site_codes, crossed, options)
        further = {"along": along, "every": axis.every, "unit": axis.unit}
    if truth and event:
        known, further["positive_class"] = survival_truth(cases, truth, event, options.pos_label)
    else:
        known = _truth(cases, truth, options.pos_label)
    if truth and not (known.binary or options.metrics):
        refuse_forgotten_event(
            cases, truth, [c for c in table.columns if c not in (*used, *predicted)]
        )
    given = (
        long_outputs(table, asked, known, used, model, names, case, notes)
        if models
        else wide_outputs(table, asked, known, used, options, notes)
    )
    outputs = _outputs(table, given, known, options, notes)
    if len(outputs) == 1 and not models:
        layouts.refuse_stacked(table, sites, [*fixed, *sites, *predicted], options)
    items = Items(
        tuple(outputs),
        site_names,
        site_codes,
        known,
        tuple(outputs.values()),
        None if weight is None else finite_numbers(cases, weight),
        filled_keys(cases, clusters) if clusters else None,
        listing(clusters),
        site_noun=axis.unit if axis else "site",
        notes=(*table.notes, *notes),
    )
    found: dict[str, str] = {}
    if not (clusters or independent):
        free = [c for c in table.columns if c not in (*fixed, *sites, *models, *predicted)]
        free = constant_within(table, free, case) if models else free
        # Along time, the blocks are the axis's to make. Rows of one moment may still be a group.
        in_time = axis is not None and axis.moments is not None
        items, found = with_dependence(
            items, cases, [*free, *as_list(along) * in_time], timed=not in_time
        )
        found.pop(along or "", None)
    heads = [c for c in predicted if c in outputs]
    left_out = [c for p in as_list(options.exclude) for c in matches(p, predicted)]
    roles = roles_of(
        [table],
        method=models,
        site=sites,
        truth=[truth],
        event=[event],
        along=[along],
        weight=[weight],
        cluster=clusters,
        case=case_columns,
        method_values=heads * (not models),
        prediction=[c for c in predicted if c not in left_out],
    )
    settings = recorded([table], roles, options)
    settings["roles"] |= {
        column: role for column, role in found.items() if column in settings["roles"]
    }
    return Predictions(
        items, table.origins, settings | further, axis, None if independent else bool(clusters)
    )
