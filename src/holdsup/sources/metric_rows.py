"""Tables with a row for each metric, and a column for each method or dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.cards import find_card
from holdsup.cards.requests import parse_requests, resolve
from holdsup.options import ScoreReading
from holdsup.sources.layered import lacking_axes
from holdsup.tables.header import UNNAMED
from holdsup.tables.headings import is_description, is_usual
from holdsup.tables.keys import is_blank
from holdsup.tables.table import Table


def _names(table: Table) -> str | None:
    """The column of metrics: headed so, or else the unheaded first one, if it holds known ones."""
    for column in table.columns:
        if is_usual("metric", column) and not table.first(column).is_numeric(column):
            return column
    if not UNNAMED.fullmatch(first := table.columns[0]) or table.count_distinct(first) > 200:
        return None
    labels = table.filled(first)
    known = sum(find_card(label) is not None for label in labels)
    return first if known >= max(min(2, len(labels)), len(labels) / 3, 1) else None


def _valued(table: Table, names: str) -> list[str]:
    labelling = ("method", "dataset", "repeat", "step", "other method", "other dataset")
    return [
        column
        for column in table.columns
        if column != names and not UNNAMED.fullmatch(column) and not is_description(column)
        if not any(is_usual(role, column) for role in labelling)
        if table.first(column).is_numeric(column)
    ]


def wrote(table: Table, options: ScoreReading) -> bool:
    if options.rows or (names := _names(table)) is None:
        return False
    columns, requests = _valued(table, names), parse_requests(options.metrics)
    if any(is_usual("value", c) or c.casefold() in ("mean", ".estimate") for c in columns):
        return not is_usual("metric", names)
    asked = any(resolve(request, columns, ()) for request in requests)
    return bool(columns and lacking_axes(table, options)) and not (
        asked or any(map(find_card, columns))
    )


def tidy(table: Table, options: ScoreReading) -> tuple[Table, ScoreReading]:
    """A long table. The columns are methods, unless something else names those."""
    names = str(_names(table))
    table = replace(table, frame=table.frame.rename(columns={names: "metric"}), unlisted={})
    columns = _valued(table, "metric")
    if any(is_usual("value", column) for column in columns):
        return table, options
    axis = lacking_axes(table, options)[0]
    long = table.take(np.tile(np.arange(len(table)), len(columns)))
    long = long.without_columns(dict.fromkeys(columns, f"{axis}_values"))
    values = pd.concat([table.frame[column] for column in columns], ignore_index=True)
    long = long.with_columns({axis: np.repeat(columns, len(table)), "value": values})
    roles = {**long.roles, axis: "", "value": ""}
    return replace(long, roles=roles, unlisted={"value": is_blank(long, "value")}), options
