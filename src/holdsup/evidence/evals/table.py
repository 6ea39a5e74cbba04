"""From a table of models, questions and scores to a Sheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, starmap
from math import prod
from typing import Any

import numpy as np

from holdsup.arrays import Floats, Ints, ratio
from holdsup.cards import Card, find_card
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting, adding, either, instead, leave_out
from holdsup.evidence.case_files import FILE
from holdsup.evidence.choices import user_cards
from holdsup.evidence.dependence import named_clusters
from holdsup.evidence.evals.columns import Columns, find_columns
from holdsup.evidence.evals.layouts import FOLDER, KEYS, grades
from holdsup.evidence.evals.sheet import (
    Part,
    Sheet,
    by_question,
    card_for,
    swing_of,
    unanswered_note,
    without_folders,
    worst_of,
)
from holdsup.evidence.roles import recorded, roles_of
from holdsup.evidence.splits import held_out
from holdsup.inference.means import Stratum
from holdsup.options import EvalOptions
from holdsup.tables.header import UNNAMED
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import (
    constant_within,
    first_rows,
    is_label,
    joint_codes,
    ordered_codes,
    refuse_coded_gaps,
    refuse_duplicates,
    tell_apart,
)
from holdsup.tables.labels import (
    Named,
    datasets_in,
    filled_keys,
    not_excluded,
    with_unknown,
)
from holdsup.tables.table import Table
from holdsup.tables.totals import without_totals
from holdsup.wording import count, fold, listing

_DONE = re.compile("(?:is)?(correct|passed|resolved|solved)")
_SETUPS = 50
_FEWEST_FOR_A_SCALE = 20


def _check_repeats(table: Table, found: Columns, cell: Ints, rest: Sequence[str]) -> Iterator[Note]:
    """Rows for one model and question are attempts, unless a column makes set-ups of them."""
    key = joint_codes([cell, *map(table.groups, found.attempt)], len(table))
    if not (repeated := len(key) - key.max() - 1):
        return
    what, values = "the same model and question", [found.score]
    for column in (c for c in rest if 1 < table.count_distinct(c) <= _SETUPS):
        finer = joint_codes([key, table.groups(column)], len(key))
        if 20 * (len(key) - finer.max() - 1) < repeated:
            models = [*(c for c in found.model if c != FILE), column]
            fixes = (
                instead(model_col=models),
                instead(attempt_col=[*found.attempt, column]),
                instead(task_col=[*found.task, column]),
            )
            refuse_duplicates(
                table,
                key,
                values,
                what,
                "Add ",
                *either(fixes),
                ", or keep one value with ",
                Setting("where"),
                ".",
            )
    if found.attempt or table.frame.duplicated().sum() == repeated < len(key) / 4:
        refuse_duplicates(table, key, values, what, *tell_apart("attempt_col"))
    yield Note(
        "rows_as_attempts",
        f"Taken as further attempts at a question: {count(int(repeated), 'row')}.",
    )


def _items(table: Table, columns: Sequence[str]) -> Ints:
    """One file may have saved as 7.0 the id that another has as 7."""
    keys = filled_keys(table, columns)
    if len(table.origins) == 1:
        return keys
    return joint_codes([ordered_codes(table, column)[0] for column in columns], len(table))


def _clusters(
    table: Table, rest: Sequence[str], question: Ints, options: EvalOptions
) -> list[str] | None:
    """None if they are yet to be found from the scores."""
    if (named := named_clusters(table, options.cluster)) is None:
        usual = constant_within(table, [c for c in rest if is_usual("cluster", c)], question)
        return [c for c in usual if 1 < table.count_distinct(c) <= question.max()][:1] or None
    if varying := set(named) - set(constant_within(table, named, question)):
        raise InputError(
            f"{table.name}: {varying.pop()!r} differs between the rows of one question, so it does "
            "not group questions. Name another column, or leave out ",
            leave_out("cluster"),
            ".",
        )
    return named


def _costs(
    table: Table, rest: Sequence[str], cards: Sequence[Card], cell: Ints, shape: tuple[int, int]
) -> Iterator[tuple[str, Floats]]:
    """Each cost, with its part × method means."""
    for name in rest:
        if (card := find_card(name, cards)) and card.is_cost and table.first(name).is_numeric(name):
            known = np.isfinite(spent := table.numbers(name))
            sums, rows = (np.bincount(cell[known], x, prod(shape)) for x in (spent[known], None))
            yield name, ratio(sums, rows).reshape(shape)


def _described(table: Table, columns: Sequence[str], question: Ints) -> Table:
    """A row for each question, with those of the columns that may group them."""
    labels = [c for c in columns if not UNNAMED.fullmatch(c) and is_label(table, c)]
    frame = table.frame[constant_within(table, labels, question)]
    return replace(table, frame=frame, unlisted={}).take(first_rows(question))


def _models(table: Table, found: Columns) -> tuple[Ints, tuple[str, ...]]:
    method, methods = datasets_in(table, found.model, "model_col")
    short = without_folders(set(methods))
    return method, tuple(short.get(name, name) for name in methods)


def _check_scales(
    table: Table, column: str, values: Floats, task: Ints, tasks: Sequence[str]
) -> None:
    """Marks out of 10 would outweigh marks out of 1."""
    tops = np.full(len(tasks), -np.inf)
    np.fmax.at(tops, task, values)
    full = np.flatnonzero(
        (np.bincount(task) >= _FEWEST_FOR_A_SCALE) & (tops >= 1) & (tops % 1 == 0)
    )
    if (
        len(full)
        and tops[high := full[tops[full].argmax()]] >= 4 * tops[low := full[tops[full].argmin()]]
    ):
        raise InputError(
            f"{table.name}: the scores run to {tops[high]:g} on {tasks[high]} and to {tops[low]:g} "
            f"on {tasks[low]}, so one task would decide their mean. Put them on one scale, or keep "
            "like tasks with ",
            Setting("where"),
            ". If they are on one scale, add ",
            adding(keep=column),
            ".",
        )


def _wanted(table: Table, found: Columns, options: EvalOptions, notes: list[Note]) -> Table:
    named = [c for c in (*found.model, *found.task, *found.subtask) if c not in KEYS]
    table = without_totals(table, named, notes, as_list(options.keep))
    table = held_out(table, [c for c in table.columns if c not in found.item], notes)
    if options.exclude:
        method, methods = _models(table, found)
        table = table.take(not_excluded(options.exclude, methods)[method])
    return with_unknown(table, found.subtask, notes)


def _scores(
    table: Table, found: Columns, tasks: Named, options: EvalOptions, cards: Sequence[Card]
) -> tuple[Floats, Card]:
    """NaN where there is no answer."""
    values, keep = grades(table, found.score), as_list(options.keep)
    if np.isnan(values).all():
        problem = f"{table.name}: {found.score!r} is empty. Name the scores with "
        raise InputError(problem, Setting("metrics"), ".")
    # Judges mark a failed judgment with -1.
    refuse_coded_gaps(table, found.score, values, keep, *[-1] * bool((values > 1).any()))
    if found.score not in keep:
        _check_scales(table, found.score, values, *tasks)
    card = card_for(found.request, values, cards)
    done = card.range == (0, 1) and _DONE.fullmatch(fold(card.id))
    return values, replace(card, id=f"share {done[1]}") if done else card


def _check_shared(table: Table, found: Columns, scores: Floats) -> None:
    if len(scores) > 1 and (~np.isnan(scores)).sum(axis=0).max() == 1:
        raise InputError(
            f"{table.name}: no two models share a value of {listing(map(repr, found.item))}. Name "
            "the column of questions with ",
            Setting("item_col"),
            ". If each model had its own, add ",
            instead(missing="absent"),
            ".",
        )


def _strata(scores: Floats, part: Ints, swing: float, cluster: Ints | None) -> Iterator[Stratum]:
    """`part` and `cluster` are by question, and the questions are in the order of their parts."""
    unstated = np.full(len(scores), np.nan)
    for own in starmap(slice, pairwise(np.searchsorted(part, np.arange(part[-1] + 2)))):
        groups = None if cluster is None else cluster[own]
        yield Stratum(scores[:, own], unstated, unstated, unstated, swing, groups)


def _settings(
    table: Table,
    found: Columns,
    clusters: Sequence[str],
    costs: Sequence[str],
    options: EvalOptions,
) -> dict[str, Any]:
    roles = roles_of(
        [table],
        method=found.model,
        dataset=found.task + found.subtask,
        case=found.item,
        attempt=found.attempt,
        metric=[found.score],
        cluster=clusters,
        cost=costs,
    )
    return recorded([table], roles, options) | {
        "unranked": dict.fromkeys(costs, "cost"),
        "method_from_filename": found.model == [FILE] and table.origins[0].is_file,
    }


def sheet_of_table(given: Table, options: EvalOptions) -> Sheet:
    if options.filter:
        remedy = leave_out("filter"), ", and keep rows with ", Setting("where"), "."
        raise InputError("Only logs have filters. Leave out ", *remedy)
    cards, notes = user_cards(options.cards), list(given.notes)
    table, found = find_columns(given.where(options.where), options, cards, notes)
    table = _wanted(table, found, options, notes)
    method, methods = _models(table, found)
    task, tasks = part, names = datasets_in(table, found.task, "task_col")
    if found.subtask:
        part, names = datasets_in(table, found.task + found.subtask, "task_col")
    question = joint_codes([part, _items(table, found.item)], len(table))
    values, card = _scores(table, found, (task, tasks), options, cards)
    notes += unanswered_note(methods, np.bincount(method, np.isnan(values)), np.bincount(method))
    values = np.nan_to_num(values, nan=(worst := worst_of(card, values)))
    scores, attempts = by_question(method, question, values, len(methods))
    own = [column for column in table.columns if table.roles.get(column) != ""]
    rest = [column for column in own if column not in (*found.labels, found.score)]
    if attempts > 1:
        files = [key for key in (FOLDER, FILE) if key in table.columns and key not in found.labels]
        notes += _check_repeats(table, found, method * scores.shape[1] + question, files + rest)
    if options.missing == "auto":
        _check_shared(table, found, scores)
    shape, first = (len(names), len(methods)), first_rows(question)
    spent = dict(_costs(table, rest, cards, part * len(methods) + method, shape))
    clusters = _clusters(table, rest, question, options)
    cluster = filled_keys(table, clusters)[first] if clusters else None
    strata, task_of = (
        _strata(scores, part[first], swing_of(values, card), cluster),
        task[first_rows(part)],
    )
    parts = tuple(
        Part(tasks[task_of[p]], names[p], card.id, stratum, True, {n: spent[n][p] for n in spent})
        for p, stratum in enumerate(strata)
    )
    telling = [c for c in own if c in (*rest, *found.item) and c not in spent]
    return Sheet(
        methods,
        parts,
        card,
        worst,
        attempts,
        table.origins,
        tuple(notes),
        _described(table, telling, question) if clusters is None else None,
        " and ".join(clusters or ()),
        settings=_settings(table, found, clusters or (), list(spent), options),
    )
