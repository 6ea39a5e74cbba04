"""From runs to the labelled cube of Scores, each metric with the card that its values fit."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.cards import LOWER, Card, find_card
from holdsup.cards.requests import Request, directed_card
from holdsup.errors import InputError, Note, Setting, instead
from holdsup.evidence.scores.runs import Runs
from holdsup.evidence.scores.scale import Doubtful, fitted_card
from holdsup.options import ScoreReading
from holdsup.scores import Scores, merit
from holdsup.tables.keys import joint_codes
from holdsup.tables.labels import datasets_in, methods_in
from holdsup.tables.table import Table
from holdsup.wording import count, listing

_MOST_FOLDS, _USUAL_FOLDS = 10, 5
Axes = tuple[tuple[str, ...], tuple[str, ...]]


def axes_of(table: Table, runs: Runs) -> Axes:
    """The methods and the datasets, whether columns, the headers or the files name them."""
    labels = pd.DataFrame({"method": runs.method, "dataset": runs.dataset}, dtype=object)
    named = Table(labels, table.origins, table.origin_of_row[runs.row], table.line_of_row[runs.row])
    if len(found := pd.unique(runs.method)) < 2 and all(found):
        raise InputError(
            f"{table.name}: {count(len(found), 'method')} ({listing(found) or 'all are excluded'}) "
            "cannot be compared. Give at least two, and check ",
            Setting("method_col"),
            ", ",
            Setting("where"),
            " and ",
            Setting("exclude"),
            ".",
        )

    def setup(other: np.ndarray) -> Ints:
        key = joint_codes([other, runs.repeat], len(other))
        return np.where(runs.listed.any(axis=1), key, -1 - np.arange(len(key)))

    return (
        methods_in(named, "method", "method_col", partial(setup, runs.dataset))[1],
        datasets_in(named, ["dataset"], "dataset_col", partial(setup, runs.method))[1],
    )


def to_scores(
    table: Table,
    runs: Runs,
    axes: Axes,
    cards: Sequence[Card],
    options: ScoreReading,
    notes: list[Note],
    folded: bool,
) -> Scores:
    methods, datasets = axes
    cell = pd.Index(methods).get_indexer(runs.method) * len(datasets)
    cell += pd.Index(datasets).get_indexer(runs.dataset)
    slot, folds = _slots(runs, cell, cell % len(datasets), len(datasets), folded)
    shape = (len(methods), len(datasets), len(runs.requests), int(slot.max(initial=0)) + 1)
    limits.check_size(
        f"{table.name}: {' × '.join(map('{:,}'.format, shape))} methods, datasets, metrics and "
        "repeats",
        int(np.prod(shape, dtype=object)),
        limits.CELLS,
        "Check that no row id was taken for the dataset or the method.",
    )
    values, listed = np.full(shape, np.nan), np.zeros(shape, dtype=bool)
    place = (cell // len(datasets), cell % len(datasets), slice(None), slot)
    values[place], listed[place] = runs.values, runs.listed

    for index, request in enumerate(runs.requests):
        if (card := find_card(request.name, cards)) and card.is_cost and card.polarity == LOWER:
            listed[:, :, index] &= ~_unmeasured(values[:, :, index], request.name, notes)
    kept = _applicable(
        table, runs.requests, methods, np.isfinite(values).any(axis=(1, 3)), options.missing, notes
    )
    fitted = []
    for index in np.flatnonzero(kept).tolist():
        request, metric = runs.requests[index], values[:, :, index]
        try:
            card = directed_card(request, cards)
            if (perfect := merit(metric, card) == np.inf).any():
                remedy = "Correct the value, or check the metric's direction."
                raise Doubtful(metric[perfect][0], f"is infinitely good. {remedy}")
            metric[np.isinf(metric)] = np.nan
            card, remarks = fitted_card(card, metric, methods, request.direction is not None)
        except Doubtful as doubt:
            run = (runs.values[:, index] == doubt.value).argmax()
            raise InputError(
                f"{table.place(runs.row[run])}: {request.name} {doubt.value:g} for "
                f"{runs.method[run]!r} on {runs.dataset[run]!r} ",
                *doubt.problem,
            ) from None
        except InputError as error:
            raise InputError(f"{table.name}: ", *error.args) from None
        fitted.append(card)
        notes += remarks
    values, listed = values[:, :, kept], listed[:, :, kept]
    errors = None
    if runs.errors is not None and not np.isnan(runs.errors[:, kept]).all():
        squares = pd.DataFrame(runs.errors[:, kept] ** 2).groupby(cell).mean()
        errors = np.sqrt(squares.reindex(range(shape[0] * shape[1])).to_numpy()).reshape(
            values.shape[:3]
        )
    if folds is not None and options.folds:
        folds = np.full(len(folds), options.folds)
    elif folds is not None and folds.max() > _MOST_FOLDS:
        folds = np.where(folds > _MOST_FOLDS, _USUAL_FOLDS, folds)
        message = f"Over {_MOST_FOLDS} folds were taken as rounds of {_USUAL_FOLDS}."
        advice = Setting("folds"), " gives the number in a round."
        notes.append(Note("rounds_assumed", message, advice))
    failed = listed & np.isnan(values)
    return Scores(
        methods, datasets, tuple(fitted), values, failed, tuple(notes), None, errors, folds
    )


def _slots(
    runs: Runs, cell: Ints, dataset: Ints, size: int, folded: bool
) -> tuple[Ints, Ints | None]:
    """Each run's place among the repeats, the same for one fold; and each dataset's folds."""
    repeat = pd.Series(runs.repeat)
    if not folded:
        return repeat.groupby(cell).rank(method="first").to_numpy(np.int64) - 1, None
    fold = pd.Series(runs.fold).groupby(dataset).rank(method="dense").astype(np.int64)
    again = repeat.groupby([cell, fold]).rank(method="first").to_numpy(np.int64) - 1
    folds = fold.groupby(dataset).max().reindex(range(size), fill_value=1).to_numpy()
    return again * folds[dataset] + fold.to_numpy() - 1, folds


def _unmeasured(cost: Floats, name: str, notes: list[Note]) -> Bools:
    """Empty the costs of exactly 0 that stand beside real ones, and say which they were."""
    zero = (cost == 0) & (cost > 0).any(axis=(0, 2), keepdims=True)
    if zero.any():
        cost[zero] = np.nan
        message = f"A {name} of 0 is taken as not measured, in {count(int(zero.sum()), 'run')}."
        notes.append(Note("zero_cost", message))
    return zero


def _applicable(
    table: Table,
    requests: Sequence[Request],
    methods: Sequence[str],
    has: Bools,
    missing: str,
    notes: list[Note],
) -> Bools:
    """The metrics that apply to every method, from the methods × metrics that have a value."""
    lacks = ~has & has.any(axis=1, keepdims=True)
    kept = np.asarray(has.any(axis=0))
    for index, request in enumerate(requests):
        who = listing(np.array(methods)[lacks[:, index]], 3) if kept[index] else "every method"
        if kept[index] and not (lacks[:, index].any() and missing in ("auto", "error")):
            continue
        if not request.automatic:
            raise InputError(
                f"{table.name}: {request.name!r} has no value at all for {who}. Leave out the "
                "metric, ",
                Setting("exclude"),
                " the method, or say how to count it with ",
                instead(missing="worst"),
                " or ",
                instead(missing="available"),
                ".",
            )
        kept[index] = False
        notes.append(
            Note("metric_left_out", f"{request.name} is left out: it has no value for {who}.")
        )
    if not kept.any():
        raise InputError(
            f"{table.name}: no metric has values for all methods. Name one with ",
            Setting("metrics"),
            ", and see ",
            Setting("missing"),
            ".",
        )
    return kept
