"""A score table of any layout as runs: one row for each method, dataset and repeat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.cards import Card
from holdsup.cards.names import direction_of
from holdsup.cards.requests import Request, parse_requests, resolve
from holdsup.errors import InputError, Setting, either, instead, leave_out
from holdsup.evidence.scores.doubts import Account
from holdsup.evidence.scores.roles import Roles, naming_methods
from holdsup.evidence.scores.selection import card_of, choose, is_quality, is_vague, may_be_scores
from holdsup.evidence.scores.stated_errors import stated_errors
from holdsup.evidence.scores.wide import numbers_in, score_columns
from holdsup.options import ScoreReading
from holdsup.tables import cells
from holdsup.tables.headings import is_usual, repeat_in
from holdsup.tables.keys import are_distinct, columns_named, first_rows, is_label, joint_codes
from holdsup.tables.labels import ALL
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_ESTIMATES = ("mean", "estimate", ".estimate")


@dataclass(frozen=True, eq=False)
class Runs:
    """`values` and `listed` are runs × metrics; `row` is each run's row in the table.

    A run that is listed and has no value failed. `fold` numbers the part of `repeat` that names
    folds. `costs` are runs × `cost_names`, of the costs that do not rank.
    """

    method: np.ndarray
    dataset: np.ndarray
    repeat: Ints
    fold: Ints
    row: Ints
    values: Floats
    listed: Bools
    costs: Floats
    requests: tuple[Request, ...] = ()
    cost_names: tuple[str, ...] = ()
    wide: bool = False
    errors: Floats | None = None

    def take(self, keep: Any) -> "Runs":
        arrays = (name for name, field in vars(self).items() if isinstance(field, np.ndarray))
        return replace(self, **{name: getattr(self, name)[keep] for name in arrays})


def _joined(table: Table, columns: Sequence[str]) -> np.ndarray:
    labels = table.labels(columns[0])
    for column in columns[1:]:
        labels = labels + " / " + table.labels(column)
    return labels


def _numbered(table: Table, columns: Sequence[str]) -> Ints:
    return joint_codes([table.codes(column)[0] for column in columns], len(table))


def _readable(table: Table, column: str) -> Floats:
    """For a column that may turn out not to be needed."""
    try:
        return table.numbers(column)
    except InputError:
        return np.full(len(table), np.nan)


def _labelled(table: Table, roles: Roles, options: ScoreReading) -> Runs:
    """A run for each row, with no values yet."""
    axes = []
    for axis in "method", "dataset":
        if getattr(options, f"{axis}_from_filename"):
            axes.append(table.names_from_files(f"{axis}_from_filename"))
        else:
            columns = getattr(roles, axis)
            axes.append(_joined(table, columns) if columns else np.full(len(table), ALL, object))
    folds = [column for column in roles.repeat if is_usual("fold", column)]
    folds = folds or (list(roles.repeat) if options.repeats == "folds" else [])
    numbers = _numbered(table, roles.repeat), _numbered(table, folds), np.arange(len(table))
    nothing = np.empty((len(table), 0))
    return Runs(axes[0], axes[1], *numbers, nothing, nothing > 0, nothing)


def to_runs(
    table: Table,
    roles: Roles,
    options: ScoreReading,
    cards: Sequence[Card],
    unread: Sequence[str],
    account: Account,
) -> Runs:
    """Melt a long, tidy or wide table. The `unread` columns of a wide one are left out."""
    requests, labels = parse_requests(options.metrics), _labelled(table, roles, options)
    has_method = bool(roles.method or options.method_from_filename)
    has_dataset = bool(roles.dataset or options.dataset_from_filename)
    stated = columns_named(table, options.error_col)
    rest = [column for column in roles.rest if column not in (*account.roles, *stated)]
    values = (
        c
        for key in ("value", "score", "result", *_ESTIMATES * bool(roles.metric))
        for c in rest
        if fold(c).removeprefix("metric") == key
    )
    value_column = next(values, None)
    in_columns = bool(requests) and all(resolve(request, rest, ()) for request in requests)
    if roles.metric and value_column and has_method and not in_columns:
        account.roles |= {roles.metric: "metric_name", value_column: "values"}
        labels = replace(labels, errors=stated_errors(table, [value_column], options, account))
        return _long(table, labels, roles.metric, value_column, requests, cards, account)

    asked = {name for r in requests if "*" not in r.name for name in resolve(r, rest, cards)}
    named = any(resolve(request, rest, cards) for request in requests)
    names = [name for name in rest if name in asked or _holds_numbers(table, name, cards)]
    sample = partial(_readable, table.take(slice(2000)))
    known = [name for name in names if is_quality(name, cards)]
    # Arrows that all point one way may as well stand over datasets.
    if known or {direction_of(name) for name in names} >= {"higher", "lower"}:
        known += [name for name in names if direction_of(name) and not card_of(name, cards)]
    unknown = [
        n for n in names if n not in known and not card_of(n, cards) and may_be_scores(n, sample)
    ]
    # A leaderboard's few columns that have a card are not all that it ranks on.
    carded = not requests and (any(map(is_vague, names)) or len(unknown) <= max(len(known), 1))
    carded &= any(name in known or card_of(name, cards) or is_vague(name) for name in names)
    numbered = len(unknown) > 1 and all(map(repeat_in, unknown))
    both = has_method and has_dataset and not options.method_from_filename and not numbered
    if has_method and (both or named or carded):
        if (
            len(requests) == 1
            and not named
            and value_column
            and unknown in ([], [value_column])
            and not known
        ):
            chosen, columns = tuple(requests), [value_column]
        else:
            chosen = choose(table.name, names, requests, cards, sample, account)
            columns = [request.name for request in chosen]
        account.roles |= dict.fromkeys(columns, "metric")
        return replace(
            _with_costs(table, labels, account),
            values=np.column_stack([table.numbers(column) for column in columns]),
            listed=np.column_stack([table.listed(column) for column in columns]),
            requests=chosen,
            errors=stated_errors(table, columns, options, account),
        )
    texts = [column for column in rest if column not in names and column not in unread]
    if not has_method and (named or carded or roles.metric or _telling_apart(table, labels, texts)):
        raise InputError(
            f"{table.name}: no column names the method (there are "
            f"{listing(map(repr, table.columns), 12)}). Name it with ",
            *either(naming_methods(table, texts) or [Setting("method_col")]),
            ".",
        )
    if stated:
        raise InputError(
            f"{table.name}: a wide table has no place for errors. Leave out ",
            leave_out("error_col"),
            ".",
        )
    columns = [name for name in rest if name not in unread]
    _refuse_hidden_label(table, labels, roles, [name for name in columns if name in names])
    columns = score_columns(table, columns, requests, cards, options, not has_method, account)
    if has_method:
        labels = _with_costs(table, labels, account)
    by_file = options.method_from_filename
    heads = "method" if not has_method else "repeat" if has_dataset or by_file else "dataset"
    heads = "repeat" if has_method and all(map(repeat_in, columns)) else heads
    account.roles |= dict.fromkeys(columns, f"{heads}_values")
    runs, none = _wide(table, labels, columns, heads, options), np.zeros(len(table), dtype=bool)
    failed = np.concatenate([account.failed_cells.get(column, none) for column in columns])
    return replace(runs, listed=runs.listed | failed[:, None], requests=tuple(requests))


def _telling_apart(table: Table, labels: Runs, columns: Sequence[str]) -> str | None:
    """A column in which the rows that nothing else parts each have their own of a few labels."""
    key = joint_codes([labels.method, labels.dataset, labels.repeat], len(table))
    for column in columns if key.max() + 1 < len(key) else ():
        few = table.count_distinct(column) * (key.max() + 1) <= 1.5 * len(key)
        if few and are_distinct(key, table.groups(column)):
            return column
    return None


def _refuse_hidden_label(table: Table, labels: Runs, roles: Roles, columns: Sequence[str]) -> None:
    """Such as a horizon of 96 or 192 beside the dataset, which would pass for scores."""
    whole = [column for column in columns if is_label(table, column)] if roles.dataset else []
    if len(set(labels.dataset)) > 1 and (column := _telling_apart(table, labels, whole)):
        raise InputError(
            f"{table.name}: {column!r} tells the rows of a dataset apart. Take each as a "
            "dataset with ",
            instead(dataset_col=[*roles.dataset, column]),
            ", or average over them with ",
            instead(repeat_col=[*roles.repeat, column]),
            ".",
        )


def _holds_numbers(table: Table, column: str, cards: Sequence[Card]) -> bool:
    """A metric whose numbers cannot be read is refused later, not passed over."""
    looks = cells.is_meant_as_number if is_quality(column, cards) else cells.is_number
    return table.is_numeric(column, looks)


def _with_costs(table: Table, runs: Runs, account: Account) -> Runs:
    names = account.costs
    costs = np.array([_readable(table, name) for name in names]).reshape(len(names), len(table))
    return replace(runs, costs=costs.T, cost_names=names)


def _long(
    table: Table,
    labels: Runs,
    metric_column: str,
    value_column: str,
    requests: Sequence[Request],
    cards: Sequence[Card],
    account: Account,
) -> Runs:
    codes, spelled = table.codes(metric_column)
    spelling: dict[str, str] = {}
    names = np.array([spelling.setdefault(fold(name), name) for name in spelled], dtype=object)

    def sample(name: str) -> Floats:
        return _readable(table.take((names == name)[codes]), value_column)

    chosen = choose(
        table.name, [*filter(None, spelling.values())], requests, cards, sample, account
    )
    costs = account.costs
    position = {request.name: index for index, request in enumerate(chosen)}
    metric = np.array([position.get(name, -1) for name in names])[codes]
    rows = np.flatnonzero(metric >= 0)
    run_of_row = joint_codes([labels.method, labels.dataset, labels.repeat], len(table))
    # A second row for the same metric makes a second run, to be refused as a duplicate later.
    again = pd.Series(rows).groupby([run_of_row[rows], metric[rows]]).cumcount().to_numpy()
    run = pd.factorize(run_of_row[rows] * (again.max() + 1) + again)[0]
    first = rows[first_rows(run)]
    limits.check_size(
        f"{table.name}: runs × metrics",
        len(first) * len(chosen),
        limits.CELLS,
        "Name fewer metrics.",
    )
    values = np.full((len(first), len(chosen)), np.nan)
    listed = np.zeros(values.shape, dtype=bool)
    values[run, metric[rows]] = table.take(rows).numbers(value_column)
    listed[run, metric[rows]] = table.listed(value_column)[rows]
    errors = np.full(values.shape, np.nan)
    errors[run, metric[rows]] = np.asarray(labels.errors)[rows, 0]
    spent = np.full((run_of_row.max() + 1, len(costs)), np.nan)
    for index, name in enumerate(costs):
        spent[run_of_row[(names == name)[codes]], index] = sample(name)
    runs = replace(labels.take(first), costs=spent[run_of_row[first]], cost_names=costs)
    return replace(runs, values=values, listed=listed, requests=chosen, errors=errors)


def _wide(
    table: Table, labels: Runs, columns: Sequence[str], heads: str, options: ScoreReading
) -> Runs:
    """The headings name methods, datasets or repeats, as `heads` says."""
    values = numbers_in(table, columns).T.reshape(-1, 1)
    runs = labels.take(np.tile(np.arange(len(table)), len(columns)))
    runs = replace(runs, values=values, listed=~np.isnan(values), wide=True)
    position = np.repeat(np.arange(len(columns)), len(table))
    if heads != "repeat":
        names = np.array(columns, dtype=object)[position]
        return replace(runs, method=names) if heads == "method" else replace(runs, dataset=names)
    are_folds = options.repeats == "folds" or is_usual("fold", repeat_in(columns[0]) or "")
    fold = runs.fold * len(columns) + position * are_folds
    return replace(runs, repeat=runs.repeat * len(columns) + position, fold=fold)
