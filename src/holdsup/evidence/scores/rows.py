"""Which rows of a score table are evidence: finished runs, held out, at their last step."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Ints
from holdsup.declaring import as_list
from holdsup.errors import Note, Setting, adding
from holdsup.evidence.scores.doubts import Account, Doubt
from holdsup.evidence.scores.roles import Roles
from holdsup.options import ScoreReading
from holdsup.tables import cells
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import is_blank, joint_codes, without
from holdsup.tables.table import Table
from holdsup.wording import count, fold, listing

LAST = "last"
"""As a value in `where`: each run's greatest."""
_STATUSES = {
    "finished": "finished|completed?|done|ok|success(ful)?|succeeded|passed|terminated|converged",
    "failed": "fail(ed|ure)?|crash(ed)?|error(ed)?|oom|outofmemory|memout|killed|pruned|timed?out"
    "|aborted|cancell?ed|stopped|interrupted|preempted|diverged",
    "absent": "running|scheduled|pending|queued|waiting|paused|started|created|skipped",
}


_FAILED_CELL = f" *(?:{_STATUSES['failed']}|oot|dnf|tle|out of (memory|time)|timed out) *"


def run_keys(table: Table, roles: Roles, options: ScoreReading, columns: Sequence[str]) -> Ints:
    """A number for each combination of method, dataset, metric's name and these columns."""
    named = [*roles.method, *roles.dataset, *filter(None, [roles.metric]), *columns]
    by_file = options.method_from_filename or options.dataset_from_filename
    files = [table.file_names()] if by_file else []
    return joint_codes([*files, *(table.codes(column)[0] for column in named)], len(table))


def without_parents(table: Table, roles: Roles, account: Account) -> Table:
    """A tracker's parent run has others under it or, at least, neither a name nor a value."""
    links = [c for c in table.columns if fold(c).endswith("parentrunid")]
    parent = np.zeros(len(table), dtype=bool)
    if links and (own := table.find("run_id")):
        parent = np.isin(table.labels(own), table.filled(links[0]))
    unnamed = np.zeros(len(table), dtype=bool)
    for column in (*roles.method, *roles.dataset):
        codes, labels = table.codes(column)
        unnamed |= (labels == "")[codes]
    if unnamed.any():
        logged = [c for c in roles.rest if c.startswith("metrics.")] or roles.rest
        for column in filter(table.is_numeric, logged):
            unnamed &= is_blank(table, column)
    return without(table, parent | unnamed, "no result of its own", account.notes)


def _meaning(status: str, kept: Collection[str]) -> str:
    word = fold(status.rpartition(".")[2] or status)
    found = (meaning for meaning, words in _STATUSES.items() if re.fullmatch(words, word))
    return "finished" if status in kept else next(found, "")


def _marked_as_failed(table: Table, column: str) -> Bools | None:
    """By a message of error, or a yes or no. None if the column holds measurements."""
    codes, labels = table.codes(column)
    no = np.array([fold(label) in ("false", "no") for label in labels])
    if table.is_numeric(column):
        return None
    if is_usual("finished", column):
        return no[codes]
    fine = no | [cells.is_missing(label) or _meaning(label, ()) == "finished" for label in labels]
    return ~fine[codes] if fine.any() else None


def with_statuses(
    table: Table, roles: Roles, options: ScoreReading, account: Account
) -> tuple[Table, Bools]:
    """Less the runs that are not over, and which of the others failed, whatever they logged."""
    failed = np.zeros(len(table), dtype=bool)
    asked = set(map(table.find, options.where or ()))
    for column in (c for c in roles.rest if is_usual("status", c)):
        codes, labels = table.codes(column)
        meanings = np.array([_meaning(label, as_list(options.keep)) for label in labels])
        # A state may be Texas, and a status that all rows share tells nothing.
        if not any(meanings) and (len(labels) == 1 or fold(column) == "state" or column in asked):
            continue
        account.roles[column] = "status"
        if unknown := labels[meanings == ""].tolist():
            account.doubts.append(
                Doubt(
                    f"{listing(map(repr, unknown))} in {column!r} may or may not mean finished",
                    "Those runs are left out",
                    adding(where={f"{column}!": unknown}),
                    adding(keep=unknown),
                )
            )
        if not any(meanings):
            raise account.doubts[-1].refusal(table.name)
        over = np.isin(meanings, ("finished", "failed"))[codes]
        failed = (failed | (meanings == "failed")[codes])[over]
        table = without(table, ~over, f"a {column!r} that is not final", account.notes)
    for column in (c for c in roles.rest if is_usual("error", c) or is_usual("finished", c)):
        if (marked := _marked_as_failed(table, column)) is not None:
            account.roles[column], failed = "status", failed | marked
    if failed.any() and not options.repeats:
        key = run_keys(table, roles, options, roles.repeat)
        again = failed & np.isin(key, key[~failed])
        table = without(table, again, "a failed run that was made again", account.notes)
        failed = failed[~again]
    if failed.any():
        message = f"The status marks {count(int(failed.sum()), 'row')} as failed."
        account.notes.append(Note("logged_failures", message))
        values = [c for c in roles.rest if c not in account.roles]
        emptied = {column: table.frame[column].mask(failed) for column in values}
        unlisted = {column: mask & ~failed for column, mask in table.unlisted.items()}
        table = replace(table.with_columns(emptied), unlisted=unlisted)
    return table, failed


def with_failed_cells(table: Table, roles: Roles, account: Account) -> Table:
    """Without the words, such as OOM, that stand for a failed run among numbers."""
    emptied = {}
    for column in (c for c in roles.rest if c not in account.roles):
        if (values := table.frame[column]).dtype.kind in "biufM":
            continue
        failed = (
            values.astype("string")
            .str.fullmatch(_FAILED_CELL, case=False)
            .to_numpy(bool, na_value=False)
        )
        if failed.any() and any(map(cells.is_number, table.filled(column))):
            emptied[column], account.failed_cells[column] = values.mask(failed), failed
    return table.with_columns(emptied) if emptied else table


def at_last_step(
    table: Table, roles: Roles, options: ScoreReading, columns: Sequence[str]
) -> Table:
    for column in columns:
        steps = pd.Series(table.numbers(column))
        last = steps.groupby(run_keys(table, roles, options, roles.repeat)).transform("max")
        table = table.take(((steps == last) | last.isna()).to_numpy())
    return table


def imputed_note(table: Table) -> list[Note]:
    """Some leaderboards fill a method's gaps with another's scores, and mark those rows."""
    if not (column := table.find("imputed") or table.find("is_imputed")):
        return []
    codes, labels = table.codes(column)
    marks = np.array([fold(label) in ("true", "1", "yes") for label in labels])
    if not marks.any():
        return []
    rows = count(int(marks[codes].sum()), "row")
    message = f"{column!r} marks {rows} as filled in, which count as if they had been measured."
    advice = Setting("where", {f"{column}!": labels[marks][0]}), " leaves them out."
    return [Note("imputed_rows", message, advice)]
