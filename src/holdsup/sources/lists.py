"""Records whose metrics are lists, with a value for each repeat."""

import re
from dataclasses import replace

import numpy as np

from holdsup.cards import find_card
from holdsup.cards.requests import parse_requests, resolve
from holdsup.options import ScoreReading
from holdsup.tables.documents import POSITION
from holdsup.tables.headings import is_usual
from holdsup.tables.table import Table

_ITEM = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\bnan\b|\bnone\b|\bnull\b", re.I)


def _listed(table: Table, options: ScoreReading) -> list[str]:
    requests = parse_requests(options.metrics)
    return [
        column
        for column in table.columns
        if (
            find_card(column)
            or is_usual("value", column.removesuffix("s"))
            or any(resolve(request, [column], ()) for request in requests)
        )
        and any(text.startswith("[") for text in table.first(column, 20).labels(column))
    ]


def wrote(table: Table, options: ScoreReading) -> bool:
    return not table.find(POSITION) and bool(_listed(table, options))


def tidy(table: Table, options: ScoreReading) -> tuple[Table, ScoreReading]:
    items = {
        column: [
            _ITEM.findall(re.sub(r"np\.float\d+", "", text)) if text[:1] == "[" else [text]
            for text in table.labels(column)
        ]
        for column in _listed(table, options)
    }
    lengths = np.max([list(map(len, lists)) for lists in items.values()], axis=0, initial=1)
    rows = np.repeat(np.arange(len(table)), lengths)
    position = np.arange(len(rows)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    columns = {
        column: [(lists[row][at:] or [""])[0] for row, at in zip(rows, position, strict=True)]
        for column, lists in items.items()
    }
    long = table.take(rows).with_columns(columns | {POSITION: position})
    return replace(long, roles={**table.roles, POSITION: ""}), options
