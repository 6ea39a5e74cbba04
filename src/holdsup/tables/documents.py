"""JSON as a table: records, columns or nested keys."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.errors import InputError
from holdsup.files import parse_json, too_deep
from holdsup.tables.table import Origin, Table

OUTER_KEY, INNER_KEY, POSITION = "Unnamed: 0", "Unnamed: 1", "repeat"
Record = dict[str, Any]


def _flat(record: Record, name: str, prefix: str = "", depth: int = 0) -> Record:
    if depth > limits.NESTING:
        raise too_deep(name)
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, name, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = value
    return flat


def _by_position(record: Record) -> Iterator[Record]:
    """A record for each position of its lists, which are repeats."""
    length = max((len(value) for value in record.values() if isinstance(value, list)), default=0)
    for position in range(length):
        yield {
            key: value[position] if isinstance(value, list) else value
            for key, value in record.items()
            if not isinstance(value, list) or position < len(value)
        } | {POSITION: str(position)}
    if not length:
        yield record


def _all(kind: type, values: Any) -> bool:
    present = [value for value in values if value is not None]
    return bool(present) and all(isinstance(value, kind) for value in present)


def _records(document: Any, name: str) -> list[Record]:
    if isinstance(document, list) and _all(dict, document):
        return [record for record in document if record]
    if not isinstance(document, dict) or not document:
        raise InputError(
            f"{name}: no table in this JSON. Give a list of records or nested objects."
        )
    if {"columns", "data"} <= set(document) and _all(list, document["data"]):
        index = document.get("index", range(len(document["data"])))
        return [
            {OUTER_KEY: str(label)} | dict(zip(document["columns"], row, strict=False))
            for label, row in zip(index, document["data"], strict=False)
        ]
    values = document.values()
    lists = {
        key: item for key, item in document.items() if isinstance(item, list) and _all(dict, item)
    }
    if len(lists) == len(document) > 1:
        return [
            {OUTER_KEY: key} | record for key, item in lists.items() for record in item if record
        ]
    if _all(list, values) and len({len(item or ()) for item in values}) == 1 and len(document) > 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(lists) == 1:
        return _records(lists.popitem()[1], name)
    if not _all(dict, values):
        return [
            r
            for key, item in document.items()
            for r in _by_position({OUTER_KEY: key, "value": item})
        ]
    nested = {key: item for key, item in document.items() if item}
    first: Record = next(iter(nested.values()), {})
    if (
        list(first) == [str(i) for i in range(len(first))]
        and _all(str, first.values())
        and not all(map(_is_literal, first.values()))
    ):
        # What pandas writes by default: {column: {row number: value}}.
        return [{column: item.get(row) for column, item in nested.items()} for row in first]
    if _all(dict, [inner for item in nested.values() for inner in item.values()]):
        keyed = [
            {OUTER_KEY: outer, INNER_KEY: inner} | _flat(leaves or {}, name)
            for outer, item in nested.items()
            for inner, leaves in item.items()
        ]
    else:
        keyed = [{OUTER_KEY: outer} | item for outer, item in nested.items()]
    return [record for item in keyed for record in _by_position(item)]


class _Literal(str):
    """A JSON number, kept as it was written, since 1.10 may be a name."""


def _is_literal(value: Any) -> bool:
    return isinstance(value, _Literal)


def from_json(text: str, source: Origin, *, lines: bool) -> Table:
    """Nested keys of a record become dotted names. A key that is not there is unlisted."""
    hooks = dict.fromkeys(["parse_float", "parse_int", "parse_constant"], _Literal)
    document = parse_json(text, source.name, lines=lines, **hooks)
    records = [_flat(record, source.name) for record in _records(document, source.name)]
    names = list(dict.fromkeys(key for record in records for key in record))
    limits.check_size(
        f"{source.name}: records × keys",
        len(records) * len(names),
        limits.CELLS,
        "Give the records the same keys.",
    )
    columns = {
        name: ["" if (value := record.get(name)) is None else str(value) for record in records]
        for name in names
    }
    unlisted = {name: np.array([name not in record for record in records]) for name in names}
    numbers = np.arange(len(records))
    return Table(
        pd.DataFrame(columns, dtype="string"), (source,), numbers * 0, numbers + 1, unlisted
    )
