"""From score tables to Scores, with an account of how they were read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from holdsup import limits
from holdsup.cards import Card
from holdsup.declaring import as_list, column_of
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.advice import fixed, with_whole_advice
from holdsup.evidence.choices import user_cards
from holdsup.evidence.roles import recorded, roles_of
from holdsup.evidence.scores import repeats, rows, summaries
from holdsup.evidence.scores.cube import axes_of, to_scores
from holdsup.evidence.scores.doubts import Account
from holdsup.evidence.scores.ranking import agree
from holdsup.evidence.scores.roles import Roles, find_roles, with_row_names
from holdsup.evidence.scores.runs import Runs, to_runs
from holdsup.evidence.scores.units import in_one_unit, without_suffixes
from holdsup.evidence.splits import held_out
from holdsup.options import ScoreOptions, ScoreReading
from holdsup.scores import Scores
from holdsup.sources import tidied
from holdsup.tables.headings import is_description, is_usual
from holdsup.tables.kinds import other_command
from holdsup.tables.labels import excluded
from holdsup.tables.table import Table
from holdsup.tables.totals import totals_note
from holdsup.wording import fold, listing, matches


@dataclass(frozen=True)
class ScoreSheet:
    """`runs` still hold the costs that do not rank. `settings` are for a result."""

    scores: Scores
    runs: Runs
    account: Account
    settings: dict[str, Any]


def scores_in(table: Table, options: ScoreReading) -> ScoreSheet:
    """Of a long, tidy or wide table."""
    try:
        return with_whole_advice(partial(_settled, table), options)
    except InputError as error:
        if options.dataset_col or not (other := other_command(table)):
            raise
        # Its own advice would lead to a ranking of something else.
        raise InputError(
            f"{table.name}: {other} To rank it all the same, give ",
            Setting("dataset_col"),
            ".",
        ) from error


def _settled(table: Table, options: ScoreReading) -> ScoreSheet:
    sheet = _read(table, options)
    notes = list(sheet.scores.notes)
    for doubt in sheet.account.doubts:
        try:
            other = _read(table, fixed(options, doubt.otherwise)).scores
        except InputError:
            continue
        if not agree(sheet.scores, other, ScoreOptions.within(options)):
            raise doubt.refusal(table.name)
        notes.append(doubt.note)
    return replace(sheet, scores=replace(sheet.scores, notes=tuple(notes)))


def _check_width(table: Table) -> None:
    """Before each of thousands of columns is looked into."""
    if not any(is_usual("method", column) or column == "params" for column in table.columns):
        remedy = (
            "If they are no methods, name the column of those with ",
            Setting("method_col"),
            ".",
        )
        what = f"{table.name}: columns that may be methods"
        limits.check_size(what, len(table.columns) - 1, limits.METHODS, *remedy)


def _as_asked(table: Table, options: ScoreReading) -> tuple[Table, ScoreReading, list[str]]:
    """The rows and columns that are to be read, and the columns of which the last step is."""
    now: dict[str, Any] = {}
    later: dict[str, Any] = {}
    steps = []
    for key, value in (options.where or {}).items():
        column = table.find(column_of(key)[0])
        if column and as_list(value) == [rows.LAST] and table.is_numeric(column):
            steps.append(column)
        else:
            # A column may be yet to come from a header of several rows.
            (now if column else later)[key] = value
    table = table.where(now)
    for pattern in as_list(options.ignore):
        found = matches(pattern, table.columns) or [table.column(pattern)]
        table = table.without_columns(dict.fromkeys(found, "ignored"))
    if not (options.method_col or options.rows == "methods" or table.levels):
        _check_width(table)
    table, tidy = tidied(table, replace(options, where=later))
    return with_row_names(table, tidy), replace(tidy, where=options.where), steps


def _read(table: Table, options: ScoreReading) -> ScoreSheet:
    table, options, steps = _as_asked(table, options)
    roles, cards = find_roles(table, options, steps), user_cards(options.cards)
    account = Account(dict.fromkeys(steps, "step"), notes=list(table.notes))
    if isinstance(options, ScoreOptions) and isinstance(options.weights, Mapping):
        account.weighted = [str(key) for key in options.weights if key != "*"]
    table = held_out(rows.without_parents(table, roles, account), roles.rest, account.notes)
    account.roles |= {column: role for column, role in table.roles.items() if role == "split"}
    account.notes += rows.imputed_note(table)
    table = rows.at_last_step(table, roles, options, steps)
    runs, table = _runs(table, roles, options, cards, account)
    axes = axes_of(table, runs)
    # Files of a wide table may each bring their own columns for the same rows.
    runs = repeats.told_apart(table, runs.take(runs.listed.any(axis=1)), roles, options)
    repeats.refuse_steps(table, runs, roles, options)
    folded = options.repeats != "seeds" and (options.repeats == "folds" or bool(runs.fold.any()))
    runs = repeats.on_shared_folds(table, runs, account) if folded else runs
    if varied := [column for column in roles.repeat if len(table.codes(column)[1]) > 1]:
        message = f"Averaged over {listing(map(repr, varied))}, as repeats."
        account.notes.append(Note("repeats", message))
    scores = to_scores(table, runs, axes, cards, options, account.notes, folded)
    named = roles_of([table], method=roles.method, dataset=roles.dataset, repeat=roles.repeat)
    idle = ("no card", "not asked for")
    unranked = {n: why for n, why in account.unranked.items() if n in named and why not in idle}
    seeded = "seeds" if any("seed" in fold(column) for column in roles.repeat) else None
    settings = recorded([table], named | unranked | account.roles, options) | {
        "unranked": account.unranked,
        "repeat_kind": "folds" if folded else options.repeats or seeded,
    }
    return ScoreSheet(scores, runs, account, settings)


def _runs(
    table: Table, roles: Roles, options: ScoreReading, cards: tuple[Card, ...], account: Account
) -> tuple[Runs, Table]:
    """The runs of the real methods and datasets, and the table whose rows they point to."""
    patterns, keep = as_list(options.exclude), as_list(options.keep)
    table, totals, skipped = summaries.by_name(table, roles, options)
    table = summaries.without_changes(table, roles, options, account)
    named = [label for column in roles.method for label in table.codes(column)[1]]
    unread = [c for p in patterns if not matches(p, named) for c in matches(p, roles.rest)]
    unread *= not options.method_from_filename
    filtered = [table.find(column_of(key)[0]) or "" for key in options.where or ()]
    table, failed = rows.with_statuses(table, roles, options, account)
    table = rows.with_failed_cells(table, roles, account)
    table = in_one_unit(without_suffixes(table, roles, account), roles, account)
    runs = to_runs(table, roles, options, cards, [*totals, *unread, *filtered], account)
    runs = replace(runs, listed=runs.listed | failed[runs.row, None])
    unwanted = excluded(patterns, [*pd.unique(runs.method), *unread * runs.wide])
    if runs.wide:
        skipped += totals
        of_rows = runs.method if roles.method else runs.dataset
        described = [n for n in pd.unique(of_rows) if is_description(n) and n not in keep]
        account.unranked |= dict.fromkeys(described, "description")
        runs = runs.take(~pd.Series(of_rows).isin(described).to_numpy())
    runs, equal = summaries.by_value(runs, roles, options, unwanted, account)
    if skipped := [*skipped, *equal]:
        account.notes.append(totals_note(skipped))
        account.roles |= {name: "summary" for name in skipped if runs.wide and name in roles.rest}
    account.roles |= {name: "ignored" for name in unwanted if name in account.roles}
    return runs.take(~pd.Series(runs.method).isin(unwanted).to_numpy()), table
