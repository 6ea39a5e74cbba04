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
from holdsup.tables.headings import is_usual
from holdsup.tables.table import Origin, Table
from holdsup.wording import count

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2**22
UNNAMED = re.compile(r"Unnamed: \d+")


def _filled(row: Sequence[str]) -> list[int]:
    return [position for position, cell in enumerate(row) if cell.strip()]


def _is_comment(row: Sequence[str]) -> bool:
    return bool(row) and row[0].lstrip().startswith("#")


def _is_data(row: Sequence[str]) -> bool:
    # Headers hold numbers too, when methods are named 007 or 1.10.
    headed = any(is_usual(role, row[0]) for role in ("method", "dataset"))
    return not headed and any(map(cells.is_number, row))


def _find_header(rows: Sequence[Sequence[str]], name: str) -> tuple[int, list[str]]:
    """The index and cells of the first row that spans the table."""
    body = [row for row in rows if _filled(row) and not _is_comment(row)]
    if not body:
        raise InputError(f"{name}: the file is empty. Give a table with a header and rows.")
    body = [row for row in body if len(_filled(row)) > 1] or body
    used = Counter(position for row in body for position in _filled(row))
    last = max((position for position, rows in used.items() if 2 * rows > len(body)), default=0)
    widest = max(len(_filled(row)) for row in body)
    candidates = [(index, row) for index, row in enumerate(rows) if _filled(row)]
    for (index, row), (_, below) in zip(candidates, [*candidates[1:], (0, ["0"])], strict=True):
        filled = _filled(row)
        above_data = _is_data(below)
        if _is_comment(row) and (_is_comment(below) or not above_data):
            continue
        if above_data and len(filled) == len(row) == len(below) - 1 == last > 1:
            return index, ["", *row]  # R leaves out the header of its row names.
        if filled[-1] >= last and 2 * len(filled) >= widest:
            return index, list(row)
    return candidates[0][0], list(candidates[0][1])


def header_names(header: Sequence[str], name: str) -> list[str]:
    """Distinct column names, with pandas' placeholder for an empty one."""
    names = [cells.as_text(cell) or f"Unnamed: {position}" for position, cell in enumerate(header)]
    for repeated, times in Counter(names).items():
        if times > 1:
            raise InputError(
                f"{name}: {times} columns are headed {repeated!r}. Rename all but one or, if the "
                "header has two rows, save a table with one column for each kind of value."
            )
    return names


def _tidied(frame: pd.DataFrame, lines: np.ndarray, source: Origin, footer: list[str]) -> Table:
    """Without blank rows, repeats of the header and columns that hold nothing at all."""
    blank, repeat = np.ones((2, len(frame)), dtype=bool)
    for name in list(frame.columns):
        if UNNAMED.fullmatch(name) and not frame[name].str.strip().ne("").any():
            del frame[name]
            continue
        rows = np.flatnonzero(blank | repeat)
        text = frame[name].iloc[rows].str.strip()
        # Dashes are the rule under a Markdown table's header.
        blank[rows] &= text.str.fullmatch("(:?-{3,}:?)?").to_numpy(dtype=bool)
        repeat[rows] &= (text == ("" if UNNAMED.fullmatch(name) else name)).to_numpy()
    keep = ~(blank | repeat)
    # A remark under the table stands alone in its row, after a blank one.
    for row in np.flatnonzero(keep)[:-20:-1]:
        filled = _filled(list(frame.iloc[row]))
        if filled != [0] or frame.shape[1] < 2:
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


def from_grid(grid: Sequence[Sequence[Any]], source: Origin) -> Table:
    """The table in a sheet's rectangle of cells."""
    rows = [[cells.as_text(cell) for cell in row] for row in grid]
    start, header = _find_header(rows[:_SAMPLE_ROWS], source.name)
    frame = pd.DataFrame(
        rows[start + 1 :], columns=header_names(header, source.name), dtype="string"
    )
    return _tidied(frame, np.arange(len(frame)) + start + 2, source, [])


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


def from_text(text: str, source: Origin) -> Table:
    """The table in delimited text."""
    lines = list(islice(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), _SAMPLE_ROWS))
    delimiter = _delimiter(lines)
    reader = csv.reader(lines, delimiter=delimiter)
    try:
        rows, ends = (
            zip(*((row, reader.line_num) for row in reader), strict=True) if lines else ((), ())
        )
    except csv.Error as error:
        raise InputError(
            f"{source.name}, line {reader.line_num}: {error}. Check the quotes."
        ) from None
    start, header = _find_header(rows, source.name)
    widths = Counter(len(row) for row in rows[start + 1 :] if len(row) > 1 and not _is_comment(row))
    width = widths.most_common(1)[0][0] if widths else len(header)
    if any(
        row[len(header) :] and row[-1].strip() for row in rows[start + 1 :] if len(row) == width
    ):
        width = len(header)
    width = max(width, _filled(header)[-1] + 1)
    names = header_names([*header, *[""] * width][:width], source.name)
    above = "".join(lines[: ends[start - 1]]) if start else ""
    source = replace(source, delimiter=delimiter, preamble=above)
    body = text[sum(map(len, lines[: ends[start]])) :]
    if f'{delimiter} "' in body[:_SAMPLE_CHARACTERS]:
        body = re.sub(f'({re.escape(delimiter)}) +"', r'\1"', body)
        names = [name.strip('"') for name in names]
    return _parse(body, names, delimiter, source, first_line=ends[start] + 1)


def _parse(body: str, names: list[str], delimiter: str, source: Origin, first_line: int) -> Table:
    irregular: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        irregular[row.number - 1] = row.text
        return "skip"

    data = body.encode() + b"\n"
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
    if len(frame) and frame.iloc[-1, -1].count("\n") > 1:
        raise InputError(
            f"{source.name}, line {lines[-1]}: a quote is never closed. Close or remove it."
        )
    last_filled = lines[
        frame.iloc[:, 0].ne("").to_numpy() | frame.iloc[:, -1].ne("").to_numpy()
    ].max(initial=0)
    footer, mended = [], {}
    for index, line in irregular.items():
        row = next(csv.reader([" ".join(line[:100_000].splitlines())], delimiter=delimiter), [])
        if not _filled(row) or _is_comment(row):
            continue
        if len(row) > len(names) > _filled(row)[-1]:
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
