"""The numbers behind a page: each column once, with every digit, compressed."""

import base64
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.arrays import plain
from holdsup.content import ReportTable, WithInterval, WithSpread, interval_ends, shown
from holdsup.wording import printable

_ROOM = 2_400_000
"""Bytes. As text they take a third more, which leaves the figures room in a page of 5 MB."""
_MOST_CELLS = 1_000_000
_WRITTEN_ROWS, _WRITTEN_CELLS = 50, 1_500
_PLAIN_NUMBERS = {float, np.float64, type(None)}
_NUMBERS = _PLAIN_NUMBERS | {WithInterval, WithSpread}

Column = Sequence[Any] | np.ndarray


def _encoded(cells: Column) -> tuple[bool, bytes]:
    """Whether they are floats, and their bytes."""
    if isinstance(cells, np.ndarray) or set(map(type, cells)) <= _NUMBERS:
        values = np.array(cells, dtype="<f8")
        return True, np.where(np.isnan(values), np.nan, values).tobytes()
    spelt = {text: printable(text) for text in set(cells) if isinstance(text, str)}
    listed = [spelt[cell] if isinstance(cell, str) else cell for cell in cells]
    simple = set(map(type, listed)) <= {str, int, bool, type(None)}
    return False, json.dumps(listed if simple else plain(listed), separators=(",", ":")).encode()


class Store:
    """Columns, known by their numbers. The script `data.js` reads them."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[bool, bytes], int] = {}
        self._stream, self._packed = zlib.compressobj(4), b""

    def add(self, columns: Iterable[Column]) -> list[int]:
        """Whatever room they take."""
        return self.offer(columns, np.inf) or []

    def offer(self, columns: Iterable[Column], room: float = _ROOM) -> list[int] | None:
        """None if there is no room for them."""
        encoded = list(map(_encoded, columns))
        if new := [each for each in dict.fromkeys(encoded) if each not in self._numbers]:
            stream = self._stream.copy()
            more = stream.compress(b"".join(data for _, data in new))
            more += stream.flush(zlib.Z_SYNC_FLUSH)
            if len(self._packed) + len(more) > room:
                return None
            self._stream, self._packed = stream, self._packed + more
            self._numbers |= {each: number for number, each in enumerate(new, len(self._numbers))}
        return [self._numbers[each] for each in encoded]

    def as_json(self) -> dict[str, Any]:
        return {
            "packed": base64.b64encode(self._packed + self._stream.copy().flush()).decode(),
            "index": [[int(floats), len(data)] for floats, data in self._numbers],
        }


def written_rows(table: ReportTable) -> int:
    """How many rows stand in the HTML itself, for a reader without scripts."""
    return min(len(table.rows), _WRITTEN_ROWS, max(_WRITTEN_CELLS // len(table.columns), 3))


def _parts(cells: Sequence[Any]) -> dict[str, Column]:
    """The script words plain numbers and labels itself."""
    kinds = set(map(type, cells))
    worded = kinds <= _PLAIN_NUMBERS or not any(issubclass(kind, float) for kind in kinds)
    if worded:
        return {"cells": cells}
    return {"cells": cells, "texts": list(map(shown, cells)), **interval_ends(cells)}


def _packed(table: ReportTable, store: Store, needed: bool) -> dict[str, Any] | None:
    columns = [_parts(cells) for cells in zip(*table.rows, strict=True)]
    best = sorted(r * len(columns) + c for r, c in table.best if r < len(table.rows))
    parts = [best, *(part for column in columns for part in column.values())]
    if (numbers := store.add(parts) if needed else store.offer(parts)) is None:
        return None
    taken = iter(numbers)
    return {
        "best": next(taken),
        "columns": [
            {"name": printable(name), "text": not table.is_numeric(c)}
            | {part: next(taken) for part in column}
            for c, (name, column) in enumerate(zip(table.columns, columns, strict=True))
        ],
    }


def pack_tables(tables: Iterable[ReportTable], store: Store) -> dict[str, dict[str, Any]]:
    """By name. The small ones go first; one for which there is no room keeps its first rows."""
    found = {}
    for table in sorted(tables, key=lambda table: len(table.rows) * len(table.columns)):
        fewest = written_rows(table)
        rows = max(min(len(table.rows), _MOST_CELLS // len(table.columns)), fewest)
        while not (
            packed := _packed(replace(table, rows=table.rows[:rows]), store, rows == fewest)
        ):
            rows = max(rows // 4, fewest)
        found[table.name] = packed | {"total": len(table.rows), "held": rows}
    return found
