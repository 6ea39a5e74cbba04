"""Tables of predictions, wide or long, as one checked object."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError, Note
from holdsup.io import cells
from holdsup.io.layout import as_list
from holdsup.io.table import Table, read_tables
from holdsup.metrics.predictions import Predictions
from holdsup.metrics.targets import SUM_SLACK, Output, Truth, encode_output, encode_truth, in_order
from holdsup.wording import count, fold, listing, matches

Columns = str | Sequence[str]
ALL = "all"
_NO_LABEL = frozenset(["", "NA", "N/A", "NaN", "nan", "null", "NULL", "#N/A", "<NA>"])
_YES = frozenset(["1", "true", "yes", "pos", "positive", "y"])


def _columns(table: Table, names: Columns | None) -> list[str]:
    return [table.column(name) for name in as_list(names)]


def _keys(table: Table, columns: Sequence[str]) -> Ints:
    """A number from 0 for each combination of these columns, in the order of their labels."""
    key = np.zeros(len(table), np.int64)
    for index, column in enumerate(columns):
        codes, labels = table.codes(column)
        if labels[0] == "":
            raise InputError(
                f"{table.place(int(np.argmin(codes)))}: {column!r} is empty. Fill it in, or "
                "remove the row."
            )
        key = codes if index == 0 else np.unique(key * len(labels) + codes, return_inverse=True)[1]
    return key


def _first_rows(key: Ints) -> Ints:
    first = np.empty(key.max() + 1, np.int64)
    first[key[::-1]] = np.arange(len(key))[::-1]
    return first


def _sites(table: Table, columns: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    key = _keys(table, columns)
    limits.check_size("Sites", int(key.max()) + 1, limits.DATASETS, "Check --site, or merge sites.")
    examples = table.take(_first_rows(key))
    parts = list(zip(*(examples.labels(column) for column in columns), strict=True)) or [(ALL,)]
    names = [" / ".join(part) for part in parts]
    if len(set(names)) < len(names):
        names = [" / ".join(map(repr, part)) for part in parts]
    ordered = in_order(names)
    position = {name: index for index, name in enumerate(ordered)}
    return np.array([position[name] for name in names])[key], tuple(ordered)


def _numbers(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    if (infinite := np.isinf(values)).any():
        place = table.place(int(infinite.argmax()))
        raise InputError(f"{place}: {column!r} is infinite. Correct it, or write NA.")
    return values


def _cells(table: Table, column: str, text: bool | None = None) -> np.ndarray:
    """Numbers with NaN for a gap, or labels with None. Unless told, the cells decide which."""
    if table.frame[column].dtype.kind in "biuf":
        return _numbers(table, column)
    if text is None:
        head = table.take(slice(2000))
        filled = [cell for cell in head.codes(column)[1] if not cells.is_missing(cell)]
        truthy = all(cell.casefold() in ("true", "false") for cell in filled)
        text = not truthy and not head.is_numeric(column)
    if not text:
        return _numbers(table, column)
    codes, labels = table.codes(column)
    return np.array([None if label in _NO_LABEL else label for label in labels], object)[codes]


def _by_class(columns: Sequence[str], classes: Sequence[Any]) -> list[str] | None:
    """The columns in the order of the classes, if their names differ by just the class."""
    if len(columns) != len(classes):
        return None
    keys = [fold(cells.as_text(label)) for label in in_order(classes)]
    names = {fold(column): column for column in columns}
    first = fold(columns[0])
    for key in keys:
        for at in range(len(first)):
            spelt = [first[:at] + other + first[at + len(key) :] for other in keys]
            if sorted(spelt) == sorted(names):
                return [names[name] for name in spelt]
    return None


def _class_columns(table: Table, names: Columns, truth: Truth) -> list[str]:
    """One column, or one for each class, in the order of the classes."""
    columns = [column for name in as_list(names) for column in _matching(table, name)]
    if len(columns) > 1 and len(columns) != len(truth.classes):
        raise InputError(
            f"{table.name}: one model has {len(columns)} columns ({listing(columns)}) for "
            f"{count(len(truth.classes), 'class', 'classes')}. Give one, or one for each class."
        )
    return _by_class(columns, truth.classes) or columns


def _matching(table: Table, name: str) -> list[str]:
    starred = table.find(name) is None and "*" in name
    return (starred and matches(name, table.columns)) or [table.column(name)]


def _read(table: Table, columns: Sequence[str], truth: Truth) -> np.ndarray:
    if len(columns) > 1:
        return np.column_stack([_numbers(table, column) for column in columns])
    return _cells(table, columns[0], None if truth.classes else False)


def _wide_models(
    table: Table, predictions: Columns | Mapping[str, Columns], truth: Truth, used: set[str]
) -> Iterator[tuple[str, list[str]]]:
    if isinstance(predictions, Mapping):
        for name, given in predictions.items():
            yield str(name), _class_columns(table, given, truth)
        return
    named = [column for column in map(table.find, as_list(predictions)) if column]
    if len(named) == len(predictions) and (whole := _one_model(table, named, truth)):
        yield "model", whole
        return
    for name in as_list(predictions):
        columns = _matching(table, name)
        if table.find(name) is None:
            columns = [column for column in columns if column not in used]
        if by_class := _one_model(table, columns, truth):
            yield name.replace("*", "").strip("_.- ") or "model", by_class
        else:
            yield from ((column, [column]) for column in columns)


def _one_model(table: Table, columns: Sequence[str], truth: Truth) -> list[str] | None:
    """p_0 and p_1 are two models, unless they are each other's complement."""
    by_class = _by_class(columns, truth.classes) if len(columns) > 1 else None
    if (
        by_class is None
        or (np.abs(_read(table, by_class, truth).sum(axis=1) - 1) > SUM_SLACK).any()
    ):
        return None
    return by_class


def _kept(table: Table, names: Sequence[str], exclude: Columns) -> list[str]:
    if len(set(names)) < len(names):
        raise InputError(f"{table.name}: a model is given twice in {listing(names)}. Give it once.")
    dropped: set[str] = set()
    for pattern in as_list(exclude):
        if not (found := matches(pattern, names)):
            raise InputError(
                f"{table.name}: no model matches --exclude {pattern!r}. "
                f"Choose from {listing(map(repr, names), 12)}."
            )
        dropped.update(found)
    kept = [name for name in names if name not in dropped]
    if not kept:
        raise InputError(f"{table.name}: no model is left. Check --pred and --exclude.")
    limits.check_size("Models", len(kept), limits.METHODS, "Check --model-col, or exclude some.")
    return kept


def _check_long(table: Table, model: Ints, case: Ints, constant: Sequence[str]) -> None:
    """Each model has a case once, and all agree on what the case is."""
    run = case * (model.max() + 1) + model
    if (again := pd.Series(run).duplicated().to_numpy()).any():
        second = int(again.argmax())
        both = table.take(np.array([int((run == run[second]).argmax()), second]))
        differing = [column for column in table.columns if len(both.codes(column)[1]) > 1]
        hint = f"They differ in {listing(differing)}: add" if differing else "Remove one, or add"
        raise InputError(
            f"{both.place(0)} and {both.place(1)} have the same model, site and case. "
            f"{hint} the column that tells them apart as --case-col, or filter with --where."
        )
    first = _first_rows(case)[case]
    for column in constant:
        values = pd.factorize(_cells(table, column))[0]
        if (differs := values != values[first]).any():
            row = int(differs.argmax())
            raise InputError(
                f"{table.place(int(first[row]))} and {table.place(row)} are one case with two "
                f"values of {column!r}. Correct one, or check --case-col."
            )


def _without(table: Table, unusable: np.ndarray, what: str, notes: list[Note]) -> Table:
    if not unusable.any():
        return table
    if unusable.all():
        raise InputError(f"{table.name}: every row has {what}. Check the columns.")
    first = table.place(int(unusable.argmax()))
    message = f"Left out {count(int(unusable.sum()), 'row')} with {what}, first at {first}."
    notes.append(Note("rows_left_out", message))
    return table.take(~unusable)


def _usable(table: Table, truth: str | None, weight: str | None, notes: list[Note]) -> Table:
    if truth is not None:
        table = _without(table, pd.isna(_cells(table, truth)), f"no {truth!r}", notes)
    if weight is not None:
        weights = _numbers(table, weight)
        if (wrong := ~(weights >= 0)).any():
            place = table.place(int(wrong.argmax()))
            raise InputError(f"{place}: the weight {weight!r} must be a number, 0 or more.")
        table = _without(table, weights == 0, "a weight of 0", notes)
    return table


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
            "unshared_cases",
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
    site: Columns | None,
    predictions: Columns | Mapping[str, Columns],
    model_col: str | None = None,
    case_col: Columns | None = None,
    cluster: Columns | None = None,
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

    Several `site` columns are crossed. With no `truth`, the predictions are each row's score.
    """
    table = read_tables(sources)
    notes = list(table.notes)
    truth, weight = (None if name is None else table.column(name) for name in (truth, weight))
    sites, clusters, case_columns = (_columns(table, names) for names in (site, cluster, case_col))
    if (model_col is None) != (not case_columns):
        raise InputError(
            "A long table needs both --model-col and --case-col, so that the models' rows can "
            "be paired. A wide table needs neither."
        )
    table = _usable(table, truth, weight, notes)
    fixed = [name for name in (truth, weight, *clusters) if name is not None]

    if model_col is not None:
        model = _keys(table, [table.column(model_col)])
        names = table.codes(model_col)[1].tolist()
        methods = _kept(table, names, exclude)
        wanted = np.isin(names, methods)[model]
        table, model = table.take(wanted), model[wanted]
        case = _keys(table, [*sites, *case_columns])
        _check_long(table, model, case, fixed)
        cases = table.take(_first_rows(case))
        size = len(cases) * len(methods)
        limits.check_size("Cases × models", size, limits.CELLS, "Check --case-col.")
    else:
        cases = table
    known = Truth() if truth is None else encode_truth(_cells(cases, truth), pos_label)

    def given() -> Iterator[tuple[str, np.ndarray]]:
        if model_col is None:
            models = list(_wide_models(table, predictions, known, {*fixed, *sites}))
            columns = dict(models)
            for name in _kept(table, [name for name, _ in models], exclude):
                if truth in columns[name]:
                    raise InputError(f"{truth!r} is given as the truth and as a prediction.")
                yield name, _read(table, columns[name], known)
            return
        if isinstance(predictions, Mapping):
            raise InputError("A long table names its models itself. Give predictions as columns.")
        stacked = _read(table, _class_columns(table, predictions, known), known)
        for name in methods:
            own = model == names.index(name)
            spread = np.full((len(cases), *stacked.shape[1:]), np.nan, stacked.dtype)
            spread[case[own]] = stacked[own]
            yield name, spread

    outputs = {}
    for name, values in given():
        if pd.isna(values).all():
            raise InputError(f"{table.name}: {name!r} has no predictions. Leave it out.")
        outputs[name] = encode_output(f"{table.name}: {name!r}", values, known, threshold)
    found = tuple(outputs.values())
    if known.binary and pos_label is None:
        notes += _positive_class(table.name, known, found)
    notes += _output_notes(list(outputs), found, known, len(cases))
    site_codes, site_names = _sites(cases, sites)
    return Predictions(
        tuple(outputs),
        site_names,
        site_codes,
        known,
        found,
        None if weight is None else _numbers(cases, weight),
        _keys(cases, clusters) if clusters else None,
        listing(clusters),
        tuple(notes),
    )
