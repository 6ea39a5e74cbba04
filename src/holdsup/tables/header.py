"""The header of a table: under titles and comments, in one row or several."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from holdsup.errors import InputError
from holdsup.tables import cells
from holdsup.tables.headings import is_method_or_dataset, is_usual
from holdsup.tables.table import Levels

UNNAMED = re.compile(r"Unnamed: \d+")
_TWIN = "\0"
_MOST_LEVELS = 4
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    """It takes the rows from `start` up to `stop`."""

    start: int
    stop: int
    cells: list[str]
    levels: Levels | None = None


def filled(row: Sequence[str]) -> list[int]:
    return [position for position, cell in enumerate(row) if cell.strip()]


def is_comment(row: Sequence[str]) -> bool:
    return bool(row) and row[0].lstrip().startswith("#")


def _is_data(row: Sequence[str]) -> bool:
    # Headers hold numbers too, when methods are named 007 or 1.10.
    return not is_method_or_dataset(row[0]) and any(map(cells.is_number, row))


def _first_row(rows: Rows, name: str) -> tuple[int, list[str]]:
    """The index and cells of the first row that spans the table."""
    body = [row for row in rows if filled(row) and not is_comment(row)]
    if not body:
        raise InputError(f"{name}: the file is empty. Give a table with a header and rows.")
    body = [row for row in body if len(filled(row)) > 1] or body
    used = Counter(position for row in body for position in filled(row))
    last = max((position for position, rows in used.items() if 2 * rows > len(body)), default=0)
    widest = max(len(filled(row)) for row in body)
    candidates = [(index, row) for index, row in enumerate(rows) if filled(row)]
    for (index, row), (_, below) in zip(candidates, [*candidates[1:], (0, ["0"])], strict=True):
        places = filled(row)
        above_data = _is_data(below)
        if is_comment(row) and (is_comment(below) or not above_data):
            continue
        if above_data and len(places) == len(row) == len(below) - 1 == last > 1:
            return index, ["", *row]  # R leaves out the header of its row names.
        # A title with a comma in it spans a narrow table too, but stands above its real header.
        titled = (
            is_method_or_dataset(below[0]) and not _is_data(below) and len(filled(below)) == widest
        )
        if titled and row[0].strip() and not is_method_or_dataset(row[0]) and not _repeats(row):
            continue
        if places[-1] >= last and 2 * len(places) >= widest:
            return index, list(row)
    return candidates[0][0], list(candidates[0][1])


def _repeats(row: Sequence[str]) -> bool:
    names = [cell.strip() for cell in row if cell.strip()]
    return len(set(names)) < len(names)


def _padded(rows: Rows) -> list[list[str]]:
    width = max(map(len, rows))
    return [[*map(str.strip, row), *[""] * (width - len(row))] for row in rows]


def _names_the_index(row: Sequence[str], above: Rows) -> bool:
    """pandas ends a header of several rows with one that names only the leading columns."""
    places = filled(row)
    if not places or places[-1] >= len(row) - 1 or any(map(cells.is_number, row)):
        return False
    usual = all(is_method_or_dataset(row[at]) or is_usual("repeat", row[at]) for at in places)
    headed = any(len(filled(each[: places[-1] + 1])) > 1 for each in above)
    return not headed and (usual or len(above) > 1)


def _subdivides(row: Sequence[str], above: Sequence[str], below: Rows) -> bool:
    """Whether a row has words where the rows below have numbers, and is not one of those rows."""
    numeric = [
        at for at in filled(row) if at and any(cells.is_number(other[at]) for other in below)
    ]
    worded = numeric and not any(
        cells.is_meant_as_number(row[at]) or cells.is_missing(row[at]) for at in numeric
    )
    return bool(worded) and (
        not row[0] or row[0] == above[0] or is_method_or_dataset(row[0]) or _repeats(above)
    )


def find_header(rows: Rows, name: str) -> Header:
    first, header = _first_row(rows, name)
    if len(header) > len(rows[first]):
        return Header(first, first + 1, header)
    grid, start, stop = _padded(rows[: first + 20]), first, first + 1
    # Numbers, such as seeds, head columns too, if the row that names the index is still to come.
    for end in range(first + 1, min(first + _MOST_LEVELS + 1, len(grid) - 1)):
        if _names_the_index(grid[end], grid[first:end]) and (
            end == stop or _repeats(header) or not header[0].strip()
        ):
            stop = end + 1
            break
        if end == stop and _subdivides(grid[end], grid[end - 1], grid[end + 1 :]):
            stop += 1
    indexed = stop > first + 1 and _names_the_index(grid[stop - 1], grid[first : stop - 1])
    # A merged heading leaves gaps in its row, which then looks like a title.
    while start and first - start < _MOST_LEVELS and filled(grid[start - 1][1:]):
        lacking = indexed or not grid[start][0] or not grid[start - 1][0]
        if is_comment(grid[start - 1]) or not (_repeats(grid[start]) or (lacking and indexed)):
            break
        start -= 1
    if stop - start == 1:
        return Header(start, stop, header)
    return Header(start, stop, *_layered(grid[start:stop], indexed))


def _layered(rows: list[list[str]], indexed: bool) -> tuple[list[str], Levels | None]:
    """Flat names, and the levels of those columns that have several."""
    index = rows.pop() if indexed else []
    if indexed:
        labels = filled(index)[-1] + 1
        names = tuple(" ".join(row[:labels]).strip() for row in rows)
    else:
        # Columns of labels are headed in one row only, or by a cell that is merged down.
        heads = [len({row[at] for row in rows} - {""}) for at in range(len(rows[0]))]
        labels, names = next((at for at, n in enumerate(heads) if n > 1), 0), ("",) * len(rows)
    flat, levels, spans = [], {}, [""] * len(rows)
    for at, column in enumerate(zip(*rows, strict=True)):
        if at < labels:
            flat.append(index[at] if indexed else next(filter(None, column), ""))
            continue
        if column[-1] and len(set(column)) > 1:
            spans = [cell or span for cell, span in zip(column, spans, strict=True)]
            flat.append(".".join(filter(None, spans)))
            levels[cells.as_text(flat[-1])] = tuple(map(cells.as_text, spans))
        else:
            flat.append(next(filter(None, column), ""))
    return flat, Levels(names, levels) if levels else None


def header_names(header: Sequence[str]) -> list[str]:
    """Distinct column names, with pandas' placeholder for an empty one. See `without_twins`."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header):
        name = cells.as_text(cell) or f"Unnamed: {position}"
        names.append(f"{name}{_TWIN}{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names


def without_twins(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    """Columns with one heading are one column, if they hold the same."""
    twins = [name for name in frame.columns if _TWIN in name]
    for twin in twins:
        name = twin.partition(_TWIN)[0]
        if not frame[twin].map(cells.as_text).equals(frame[name].map(cells.as_text)):
            times = 1 + sum(other.startswith(name + _TWIN) for other in twins)
            raise InputError(
                f"{source}: {times} columns are headed {name!r}, and differ. Rename all but one."
            )
    return frame.drop(columns=twins) if twins else frame
