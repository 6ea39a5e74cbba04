"""From score tables to Scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Bools, Ints
from holdsup.cards import Card
from holdsup.cards.requests import Request, directed_card, parse_requests
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.choices import user_cards
from holdsup.evidence.scores.roles import Roles, find_roles, with_row_names
from holdsup.evidence.scores.runs import Runs, to_runs
from holdsup.evidence.scores.scale import Doubtful, fitted_card
from holdsup.options import ScoreReading
from holdsup.scores import Scores, merit
from holdsup.sources import tidied
from holdsup.tables.keys import joint_codes, refuse_duplicates
from holdsup.tables.labels import Named, datasets_in, excluded, methods_in
from holdsup.tables.table import Table
from holdsup.tables.totals import summary_runs, total_rows, totals_among, totals_note
from holdsup.wording import count, fold, listing, matches

_CRASHED = ("failed", "crashed", "error", "oom")


def scores_in(table: Table, options: ScoreReading) -> Scores:
    """Of a long, tidy or wide table."""
    table, options = tidied("scores", table, options)
    filtered = [table.column(name) for name in options.where or ()]
    table = with_row_names(table, options)
    roles, cards = find_roles(table, options), user_cards(options.cards)
    patterns = as_list(options.exclude)
    # What is left out may hold text, so it goes before any cell is converted.
    totals = totals_among(roles.rest)
    named = [label for column in roles.method for label in table.codes(column)[1]]
    unread = [c for p in patterns if not matches(p, named) for c in matches(p, roles.rest)]
    unread *= not options.method_from_filename
    drop, skipped = total_rows(table, [*roles.method, *roles.dataset], roles.repeat)
    table = table.take(~drop) if drop.any() else table
    requests = parse_requests(options.metrics)
    runs = to_runs(table, roles, options, requests, cards, [*totals, *unread, *filtered])
    if runs.wide:
        skipped += totals
    summaries, labels = summary_runs(runs.method, runs.dataset, runs.values)
    unwanted = excluded(patterns, [*pd.unique(runs.method), *unread * runs.wide])
    runs = runs.take(~summaries & ~pd.Series(runs.method).isin(unwanted).to_numpy())
    notes = [*table.notes, *runs.notes]
    runs = _with_logged_failures(table, runs, notes)
    if varied := [column for column in roles.repeat if len(table.codes(column)[1]) > 1]:
        notes.append(Note("repeats", f"Averaged over {listing(map(repr, varied))}, as repeats."))
    if skipped or labels:
        notes.append(totals_note([*skipped, *labels]))
    return _to_scores(table, runs, roles, cards, options.missing, notes)


def _axes(table: Table, runs: Runs) -> tuple[Named, Named]:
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
        methods_in(named, "method", "method_col", partial(setup, runs.dataset)),
        datasets_in(named, ["dataset"], "dataset_col", partial(setup, runs.method)),
    )


def _with_logged_failures(table: Table, runs: Runs, notes: list[Note]) -> Runs:
    """A run that crashed often leaves a 0 or its last value behind."""
    column = table.find("status") or table.find("state")
    if column is None or runs.wide:
        return runs
    codes, labels = table.codes(column)
    crashed = np.array([fold(label) in _CRASHED for label in labels])[codes[runs.row]]
    if ignored := int((crashed & ~np.isnan(runs.values).all(axis=1)).sum()):
        message = f"{column!r} marks {count(ignored, 'run')} with values as failed."
        notes.append(Note("logged_failures", message))
    return replace(runs, values=np.where(crashed[:, None], np.nan, runs.values))


def _to_scores(
    table: Table, runs: Runs, roles: Roles, cards: Sequence[Card], missing: str, notes: list[Note]
) -> Scores:
    (method, methods), (dataset, datasets) = _axes(table, runs)
    repeats = int(runs.repeat.max()) + 1
    filled = np.asarray(runs.listed.any(axis=1))
    # Files of a wide table may each bring their own columns for the same rows.
    runs, cell = runs.take(filled), (method * len(datasets) + dataset)[filled]
    refuse_duplicates(
        table,
        pd.factorize(cell * repeats + runs.repeat)[0],
        roles.rest if runs.wide else [request.name for request in runs.requests],
        lambda run: f"the same run of {runs.method[run]!r} on {runs.dataset[run]!r}",
        "Name such a column with ",
        Setting("repeat_col"),
        " or ",
        Setting("dataset_col"),
        ", or keep one of its values with ",
        Setting("where"),
        ".",
        rows=runs.row,
    )
    slot = pd.Series(cell).groupby(cell).cumcount().to_numpy()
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

    kept = _applicable(
        table, runs.requests, methods, np.isfinite(values).any(axis=(1, 3)), missing, notes
    )
    fitted = []
    for index in np.flatnonzero(kept):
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
    return Scores(methods, datasets, tuple(fitted), values, listed & np.isnan(values), tuple(notes))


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
                Setting("missing", "worst"),
                " or ",
                Setting("missing", "available"),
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
