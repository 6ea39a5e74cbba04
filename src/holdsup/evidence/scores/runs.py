"""A score table of any layout as runs: one row for each method, dataset and repeat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.cards import Card, find_card
from holdsup.cards.requests import Request, resolve
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.scores.roles import Roles
from holdsup.evidence.scores.wide import refuse_other_directions, score_columns
from holdsup.options import ScoreReading
from holdsup.tables import cells
from holdsup.tables.cells import NotANumber
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import first_rows
from holdsup.tables.labels import ALL
from holdsup.tables.table import Table
from holdsup.wording import fold, listing


@dataclass(frozen=True, eq=False)
class Runs:
    """`values` and `listed` are runs × metrics; `row` is each run's row in the table.

    A run that is listed and has no value failed.
    """

    method: np.ndarray
    dataset: np.ndarray
    repeat: Ints
    row: Ints
    values: Floats
    listed: Bools
    requests: tuple[Request, ...]
    notes: tuple[Note, ...] = ()
    wide: bool = False

    def take(self, keep: Bools) -> "Runs":
        fields = ("method", "dataset", "repeat", "row", "values", "listed")
        return replace(self, **{name: getattr(self, name)[keep] for name in fields})


def _joined(table: Table, columns: Sequence[str]) -> np.ndarray:
    labels = table.labels(columns[0])
    for column in columns[1:]:
        labels = labels + " / " + table.labels(column)
    return labels


def _choose(
    table: Table, names: Sequence[str], requests: Sequence[Request], cards: Sequence[Card]
) -> tuple[tuple[Request, ...], tuple[Note, ...]]:
    """The requested metrics among `names` or, with no request, those that have a card."""
    names = sorted(names, key=str.casefold)
    chosen: dict[str, Request] = {}
    for request in requests:
        found = resolve(request, names, cards)
        if not found:
            raise InputError(
                f"{table.name}: there is no metric {request.name!r}. "
                "Choose from "
                f"{listing(map(repr, names), 25) or 'the columns of numbers: none'}."
            )
        chosen |= {
            name: new for name, new in found.items() if name not in chosen or not new.automatic
        }
    if requests:
        return tuple(chosen.values()), ()
    known = [name for name in names if _is_known_metric(name, cards)]
    unknown = [name for name in names if name not in known]
    vague = [name for name in unknown if is_usual("value", name)]
    if vague or not known:
        name = (sorted(vague, key=lambda name: fold(name) != "score") or unknown or ["NAME"])[0]
        raise InputError(
            f"{table.name}: it is not known which way {name!r} points. Add ",
            Setting("metrics", f"{name}:higher"),
            " or ",
            Setting("metrics", f"{name}:lower"),
            f", or name other metrics among {listing(map(repr, names), 12)}.",
        )
    message = f"Not used, since no card gives their direction: {listing(unknown)}."
    advice = "Add ", Setting("metrics", "NAME:higher"), " or NAME:lower to use one."
    notes = (Note("metrics_without_card", message, advice),) if unknown else ()
    return tuple(Request(name, automatic=True) for name in known), notes


def _is_known_metric(name: str, cards: Sequence[Card]) -> bool:
    # Unasked, `se` is a standard error, and a tracker's `params.precision` is a setting.
    setting = name.casefold().startswith(("params.", "config.", "tags."))
    return fold(name) != "se" and not setting and find_card(name, cards) is not None


def to_runs(
    table: Table,
    roles: Roles,
    options: ScoreReading,
    requests: Sequence[Request],
    cards: Sequence[Card],
    dropped: Sequence[str] = (),
) -> Runs:
    """Melt a long, tidy or wide table. Columns in `dropped` of a wide one are never read."""
    rows = np.arange(len(table))
    method = _joined(table, roles.method) if roles.method else None
    if options.method_from_filename:
        if not all(source.is_file for source in table.origins):
            raise InputError(Setting("method_from_filename"), " needs files, not frames.")
        stems = np.array([cells.as_text(source.stem) for source in table.origins], dtype=object)
        method = stems[table.origin_of_row]
    dataset = _joined(table, roles.dataset) if roles.dataset else None
    repeat = pd.factorize(_joined(table, roles.repeat))[0] if roles.repeat else rows * 0
    dataset_or_all = np.full(len(table), ALL, dtype=object) if dataset is None else dataset

    value_column = next(
        (
            c
            for key in ("value", "score", "result")
            for c in roles.rest
            if fold(c).removeprefix("metric") == key
        ),
        None,
    )
    if roles.metric and value_column and method is not None:
        labels = Runs(
            method,
            dataset_or_all,
            repeat,
            rows,
            np.empty(0),
            np.empty(0, bool),
            (),
        )
        if not requests or not all(resolve(request, roles.rest, ()) for request in requests):
            return _long(table, labels, roles.metric, value_column, requests, cards)
    named = any(resolve(request, roles.rest, cards) for request in requests)
    both = bool(roles.method and roles.dataset)
    carded = not requests and any(
        _is_known_metric(name, cards) or is_usual("value", name) for name in roles.rest
    )
    if method is not None and (both or named or carded):
        asked = {
            name for r in requests if "*" not in r.name for name in resolve(r, roles.rest, cards)
        }
        names = [name for name in roles.rest if name in asked or table.is_numeric(name)]
        if len(requests) == 1 and not named and names == [value_column]:
            chosen, notes, columns = tuple(requests), (), names
        else:
            chosen, notes = _choose(table, names, requests, cards)  # type: ignore[assignment]
            columns = [request.name for request in chosen]
        values = np.column_stack([table.numbers(column) for column in columns])
        listed = np.column_stack([table.listed(column) for column in columns])
        return Runs(
            method,
            dataset_or_all,
            repeat,
            rows,
            values,
            listed,
            chosen,
            notes,
        )
    if method is None and (named or roles.metric):
        raise InputError(
            f"{table.name}: no column names the method (there are "
            f"{listing(map(repr, table.columns), 12)}). Name it with ",
            Setting("method_col"),
            ", or add ",
            Setting("method_from_filename"),
            ".",
        )
    columns = [name for name in roles.rest if name not in dropped]
    if options.method_from_filename:
        dataset = dataset_or_all
    return _wide(table, columns, method, dataset, repeat, requests, cards)


def _long(
    table: Table,
    labels: Runs,
    metric_column: str,
    value_column: str,
    requests: Sequence[Request],
    cards: Sequence[Card],
) -> Runs:
    codes, spelled = table.codes(metric_column)
    spelling: dict[str, str] = {}
    names = np.array([spelling.setdefault(fold(name), name) for name in spelled], dtype=object)
    chosen, notes = _choose(table, [name for name in spelling.values() if name], requests, cards)
    position = {request.name: index for index, request in enumerate(chosen)}
    metric = np.array([position.get(name, -1) for name in names])[codes]
    rows = np.flatnonzero(metric >= 0)
    keys = pd.DataFrame(
        {
            "m": labels.method[rows],
            "d": labels.dataset[rows],
            "r": labels.repeat[rows],
            "k": metric[rows],
        }
    )
    # A second row for the same metric makes a second run, to be refused as a duplicate later.
    keys["k"] = keys.groupby(list(keys), sort=False).cumcount()
    run = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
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
    listed[run, metric[rows]] = True
    return Runs(
        labels.method[first],
        labels.dataset[first],
        labels.repeat[first],
        first,
        values,
        listed,
        chosen,
        notes,
    )


def _wide(
    table: Table,
    columns: Sequence[str],
    method: np.ndarray | None,
    dataset: np.ndarray | None,
    repeat: Ints,
    requests: Sequence[Request],
    cards: Sequence[Card],
) -> Runs:
    """The headers are whichever of method and dataset the rows lack, or else repeats."""
    columns, notes = score_columns(table, columns, requests)
    if dataset is None:
        refuse_other_directions(table, columns, requests[0], cards)
    try:
        values = np.concatenate([table.numbers(column) for column in columns])[:, None]
    except NotANumber as error:
        hint = " That counts as absent; ", Setting("missing", "worst"), " counts it as failed."
        raise InputError(*error.args, *hint) from None
    rows = np.tile(np.arange(len(table)), len(columns))
    position = np.repeat(np.arange(len(columns)), len(table))
    headers = np.array(columns, dtype=object)[position]
    are_repeats = method is not None and dataset is not None
    return Runs(
        headers if method is None else method[rows],
        headers if dataset is None else dataset[rows],
        repeat[rows] * len(columns) + position * are_repeats,
        rows,
        values,
        ~np.isnan(values),
        tuple(requests),
        notes,
        wide=True,
    )
