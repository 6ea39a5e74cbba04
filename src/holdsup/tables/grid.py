"""Finding the table in a text file or a sheet: under titles, among blank rows and comments."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from holdsup.errors import InputError, Note
from holdsup.tables import cells
from holdsup.tables.header import (
    UNNAMED,
    filled,
    find_header,
    header_names,
    is_comment,
    without_twins,
)
from holdsup.tables.table import Origin, Table
from holdsup.wording import count

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2**22
_COMMENTS = re.compile(r"(?:(?:#[^\r\n]*+)?\r?\n(?=[#\r\n]))*+")
_WORDS = re.compile(r'"[^"]*"|\S+'), re.compile(r"\S+(?: \S+)*")
"""A cell between single spaces, and one between wider gaps."""


def _tidied(frame: pd.DataFrame, lines: np.ndarray, source: Origin, footer: list[str]) -> Table:
    """Without blank rows, repeats of the header and columns that hold nothing at all."""
    frame = without_twins(frame, source.name)
    blank, repeat = np.ones((2, len(frame)), dtype=bool)
    for name in list(frame.columns):
        if UNNAMED.fullmatch(name) and not frame[name].str.strip().ne("").any():
            del frame[name]
            continue
        if not len(rows := np.flatnonzero(blank | repeat)):
            continue
        text = frame[name].iloc[rows].str.strip()
        # Dashes are a rule, such as one under the header.
        blank[rows] &= text.str.fullmatch("(:?-{3,}:?)?").to_numpy(dtype=bool)
        repeat[rows] &= (text == ("" if UNNAMED.fullmatch(name) else name)).to_numpy()
    keep = ~(blank | repeat)
    # A remark under the table stands alone in its row, after a blank one.
    for row in np.flatnonzero(keep)[:-20:-1]:
        if filled(list(frame.iloc[row])) != [0] or frame.shape[1] < 2:
            break
        if row and blank[row - 1]:
            footer += [frame.iloc[below, 0] for below in np.flatnonzero(keep[row:]) + row]
            keep[row:] = False
    notes = (
        [
            Note(
                "text_skipped",
                f"{source.label}: skipped the text under the table: {footer[0][:60]!r}.",
            )
        ]
        if footer
        else []
    )
    table = Table(frame, (source,), np.zeros(len(frame), dtype=int), lines, notes=tuple(notes))
    return table if keep.all() else table.take(keep)


def from_grid(
    grid: Sequence[Sequence[Any]], source: Origin, lines: Sequence[int] | None = None
) -> Table:
    """The table in a rectangle of cells, whose rows are numbered by `lines` or else from 1."""
    rows = [[cells.as_text(cell) for cell in row] for row in grid]
    header = find_header(rows[:_SAMPLE_ROWS], source.name)
    frame = pd.DataFrame(rows[header.stop :], columns=header_names(header.cells), dtype="string")
    numbers = np.array(lines or range(1, len(rows) + 1))[header.stop :]
    return replace(_tidied(frame, numbers, source, []), levels=header.levels)


def _delimiter(lines: Sequence[str]) -> str:
    """The mark that leaves the fewest ragged rows, and then the most cells free of other marks."""
    whole = len(lines) < _SAMPLE_ROWS
    lines = [line[:50_000] for line in lines if line.strip() and not line.startswith("#")]
    marks = [mark for mark in "\t;,|" if any(mark in line for line in lines)]

    def is_clean(cell: str) -> bool:
        return bool(cell) and (cells.is_number(cell) or not any(mark in cell for mark in marks))

    def fit(mark: str) -> tuple[float, int]:
        rows = []
        with suppress(csv.Error):
            rows = list(csv.reader(lines, delimiter=mark, skipinitialspace=True))
        # The sample may end inside a quoted cell.
        rows = rows if whole else rows[:-1]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return -np.inf, 0
        clean = sum(is_clean(cell.strip()) for row in rows[:20] for cell in row[:100])
        return max(widths.values()) - len(rows), clean

    return max(marks, key=fit) if len(marks) > 1 else "".join(marks) or ","


def _tabbed(text: str, lines: Sequence[str], cell: re.Pattern[str]) -> str | None:
    """Columns that only spaces part, as R and a printed frame have them, with tabs between."""
    rows = [cell.findall(line) for line in lines if line.strip() and not line.startswith("#")]
    widths = {len(row) for row in rows[1:]}
    if len(widths) != 1 or (width := widths.pop()) < 2 or len(rows[0]) not in (width, width - 1):
        return None
    if any(mark in word for word in rows[0] + rows[1] for mark in "\t;,|" if word[0] != '"'):
        return None
    if any("\t" in line for line in lines) or not any(map(cells.is_number, rows[1])):
        return None
    return "\n".join("\t".join(cell.findall(line)) for line in text.splitlines())


def from_text(text: str, source: Origin, first_line: int = 1) -> Table:
    """The table in delimited text."""
    # Comments may run to any length. The last of them may be the header.
    comments = _COMMENTS.match(text)[0]  # type: ignore[index]
    text, first_line = text[len(comments) :], first_line + comments.count("\n")
    lines = list(islice(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), _SAMPLE_ROWS))
    for tabbed in filter(None, (_tabbed(text, lines, cell) for cell in _WORDS)):
        return from_text(tabbed, source, first_line)
    delimiter = _delimiter(lines)
    spaced = f'{delimiter} "' in text[:_SAMPLE_CHARACTERS]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced)
    try:
        rows, ends = (
            zip(*((row, reader.line_num) for row in reader), strict=True) if lines else ((), ())
        )
    except csv.Error as error:
        raise InputError(
            f"{source.name}, line {reader.line_num + first_line - 1}: {error}. Check the quotes."
        ) from None
    found = find_header(rows, source.name)
    start, header = found.stop - 1, found.cells
    widths = Counter(len(row) for row in rows[start + 1 :] if len(row) > 1 and not is_comment(row))
    width = widths.most_common(1)[0][0] if widths else len(header)
    if any(
        row[len(header) :] and row[-1].strip() for row in rows[start + 1 :] if len(row) == width
    ):
        width = len(header)
    width = max(width, filled(header)[-1] + 1)
    names = header_names([*header, *[""] * width][:width])
    above = "".join(lines[: ends[found.start - 1]]) if found.start else ""
    source = replace(source, delimiter=delimiter, preamble=comments + above)
    body = text[sum(map(len, lines[: ends[start]])) :]
    if spaced:
        # Each quoted cell is matched whole, so that what it holds stays as it is.
        body = re.sub(rf'(?m)(?:^|(?<={re.escape(delimiter)})) *("(?:[^"]|"")*+")', r"\1", body)
    table = _parse(body, names, delimiter, source, ends[start] + first_line)
    return replace(table, levels=found.levels)


def _parse(body: str, names: list[str], delimiter: str, source: Origin, first_line: int) -> Table:
    irregular: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        irregular[row.number - 1] = row.text
        return "skip"

    data = body.encode() + b"\n" * (not body.endswith("\n"))
    try:
        frame = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ).to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow"))
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{source.name}: not a readable table ({error}). Check the quotes."
        ) from None
    lines = np.delete(np.arange(len(frame) + len(irregular)), list(irregular)) + first_line
    if len(frame) and "\n" in frame.iloc[-1, -1] and body.count('"') % 2:
        raise InputError(
            f"{source.name}, line {lines[-1]}: a quote is never closed. Close or remove it."
        )
    last_filled = lines[
        frame.iloc[:, 0].ne("").to_numpy() | frame.iloc[:, -1].ne("").to_numpy()
    ].max(initial=0)
    footer, mended = [], {}
    for index, line in irregular.items():
        row = next(csv.reader([" ".join(line[:100_000].splitlines())], delimiter=delimiter), [])
        if not filled(row) or is_comment(row):
            continue
        if len(row) > len(names) > filled(row)[-1]:
            mended[index + first_line] = row[: len(names)]
        elif index + first_line > last_filled + 1 or (
            len(row) == 1 and " " in row[0].strip() and index + first_line > last_filled
        ):
            footer.append(line)
        else:
            raise InputError(
                f"{source.name}, line {index + first_line}: {count(len(row), 'cell')} under a "
                f"header of {len(names)}. Give every row a cell for each column, and put quotes "
                f"round text that holds {delimiter!r}."
            )
    if mended:
        lines = np.concatenate([lines, list(mended)])
        extra = pd.DataFrame(list(mended.values()), columns=names, dtype="string[pyarrow]")
        frame = pd.concat([frame, extra]).iloc[np.argsort(lines)].reset_index(drop=True)
    return _tidied(frame, np.sort(lines), source, footer)
