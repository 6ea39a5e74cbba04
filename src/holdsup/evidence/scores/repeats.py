"""Whether repeats are what they seem: told apart, no training steps, and on the same folds."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.arrays import Floats, Ints
from holdsup.errors import Fix, InputError, Note, Part, Setting, adding, either, instead
from holdsup.evidence.scores.doubts import Account
from holdsup.evidence.scores.roles import Roles
from holdsup.evidence.scores.rows import LAST
from holdsup.evidence.scores.runs import Runs
from holdsup.options import ScoreReading
from holdsup.tables.header import UNNAMED
from holdsup.tables.headings import is_setting, is_usual
from holdsup.tables.keys import are_distinct, joint_codes, refuse_duplicates
from holdsup.tables.table import Table
from holdsup.wording import count, fold, listing

_CLEAR_TREND = 3.2


def _keys(runs: Runs, *parts: np.ndarray) -> Ints:
    return joint_codes([runs.method, runs.dataset, *parts], len(runs.row))


def told_apart(table: Table, runs: Runs, roles: Roles, options: ScoreReading) -> Runs:
    """Rows for one run are numbered if the repeats were declared, and otherwise refused."""
    key = _keys(runs, runs.repeat)
    if key.max(initial=-1) + 1 == len(key):
        return runs
    if options.repeats:
        number = pd.Series(key).groupby(key).cumcount().to_numpy()
        fold = joint_codes([runs.fold, number], len(key))
        return replace(runs, repeat=joint_codes([runs.repeat, number], len(key)), fold=fold)
    values = roles.rest if runs.wide else [request.name for request in runs.requests]
    fixes = _ways_to_tell_apart(table, runs, roles, options, key, values)
    remedy: list[Part] = [
        "Add ",
        *either(fixes),
        "; or keep one of them with ",
        Setting("where"),
        ".",
    ]
    refuse_duplicates(
        table,
        key,
        values,
        lambda run: f"the same run of {runs.method[run]!r} on {runs.dataset[run]!r}",
        *remedy,
        rows=runs.row,
        even_so=True,
    )
    return runs


def _ways_to_tell_apart(
    table: Table,
    runs: Runs,
    roles: Roles,
    options: ScoreReading,
    key: Ints,
    values: Collection[str],
) -> list[Fix]:
    def parts(codes: np.ndarray) -> bool:
        return are_distinct(key, codes[runs.row])

    as_seeds = adding(repeats="seeds")
    if len(table.origins) > 1 and not roles.dataset and parts(table.file_names()):
        return [adding(dataset_from_filename=True), as_seeds]
    # A column with a value for each row is an id or a measurement, not a setting.
    free = [
        column
        for column in roles.rest
        if column not in values
        and not UNNAMED.fullmatch(column)
        and not is_usual("status", column)
        and 1 < table.count_distinct(column) <= len(table) / 2
    ]
    for column in free:
        if is_usual("step", column) and table.is_numeric(column):
            return [adding(where={column: LAST})]
    for column in (c for c in free if parts(table.codes(c)[0])):
        as_dataset = instead(dataset_col=[*roles.dataset, column])
        if not (roles.dataset or runs.wide or options.dataset_from_filename or is_setting(column)):
            return [as_dataset, *[as_seeds] * table.is_numeric(column)]
        as_method = [instead(method_col=[*roles.method, column])] * bool(roles.method)
        return [*as_method, *[as_dataset] * bool(roles.dataset), as_seeds]
    return [as_seeds]


def _trend(step: Floats, value: Floats, series: Ints, dataset: np.ndarray) -> tuple[float, float]:
    """The mean size of the rank correlation within series, and its z score over datasets.

    The series of one dataset may share their luck, so they count as one.
    """
    frame = pd.DataFrame({"step": step, "value": value}).dropna()
    series, dataset = series[frame.index], dataset[frame.index]
    ranks = frame.groupby(series).rank()
    x, y = (ranks - ranks.groupby(series).transform("mean")).to_numpy().T
    sums = pd.DataFrame({"xy": x * y, "xx": x * x, "yy": y * y, "n": 1}).groupby([dataset, series])
    xy, xx, yy, n = (column for _, column in sums.sum().query("xx > 0 and yy > 0").items())
    if xy.empty:
        return 0.0, 0.0
    rho = xy / np.sqrt(xx * yy)
    z = (rho * np.sqrt(n - 1)).groupby(level=0).mean()
    return float((rho.abs() * (n > 2)).mean()), abs(float(z.sum() / np.sqrt(len(z))))


def refuse_steps(table: Table, runs: Runs, roles: Roles, options: ScoreReading) -> None:
    """A repeat that nobody named, and that a metric climbs or falls with, is a training step."""
    for column in () if options.repeat_col or options.repeats else roles.repeat:
        if "seed" in fold(column) or is_usual("fold", column) or not table.is_numeric(column):
            continue
        others = (table.codes(c)[0][runs.row] for c in roles.repeat if c != column)
        series, step = _keys(runs, *others), table.numbers(column)[runs.row]
        named = is_usual("step", column)
        for request, values in zip(runs.requests, runs.values.T, strict=True):
            size, z = _trend(step, values, series, runs.dataset)
            if z > _CLEAR_TREND or (named and (size > 0.8 or z > 2.5)):
                raise InputError(
                    f"{table.name}: {request.name} moves with {column!r}, which then counts "
                    "training steps and not repeats. Take each run's last with ",
                    adding(where={column: LAST}),
                    " or, if they are repeats, say so with ",
                    instead(repeat_col=list(roles.repeat)),
                    ".",
                )


def on_shared_folds(table: Table, runs: Runs, account: Account) -> Runs:
    """Folds differ in how hard they are, so on each dataset only those of all methods count."""
    frame = pd.DataFrame({"method": _keys(runs), "fold": runs.fold})
    dataset = pd.factorize(runs.dataset)[0]
    present = frame.groupby(dataset)["method"].transform("nunique")
    shared = (
        frame.groupby([dataset, runs.fold])["method"].transform("nunique") == present
    ).to_numpy()
    if shared.all():
        return runs
    if (lost := ~np.isin(dataset, dataset[shared])).any():
        raise InputError(
            f"{table.name}: on {runs.dataset[lost.argmax()]!r} no fold has a run of every method. "
            "Number the folds alike or, if they need not be the same, add ",
            instead(repeats="seeds"),
            ".",
        )
    folds = frame.groupby("method")["fold"].transform("nunique")
    short = (folds < folds.groupby(dataset).transform("max")).to_numpy()
    who = listing(sorted(set(runs.method[short])), 3) or "some method"
    message = f"Left out {count(int((~shared).sum()), 'run')} on folds that are lacking for {who}."
    advice = Setting("repeats", "seeds"), " averages whatever each method has."
    account.notes.append(Note("unshared_folds", message, advice))
    return runs.take(shared)
