"""Files that hold several rectangles of cells, of which one is read."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

from holdsup.errors import InputError, Setting, either, instead
from holdsup.tables.cells import is_number
from holdsup.tables.headings import is_method_or_dataset
from holdsup.wording import listing

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^>]*>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>'
)
_OFFERED = 4
Content = TypeVar("Content")


@dataclass(frozen=True)
class Sheet:
    """A table in a document, with the line of each row."""

    rows: Sequence[Sequence[Any]]
    lines: Sequence[int]

    @classmethod
    def typeset(cls, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> "Sheet":
        """A table for reading. A row with one cell heads a section, unless it names a column."""
        width = max(map(len, rows))
        kept, titles, title = [], [], "Section"
        for at, row in enumerate(rows):
            if any(row[1:]) or width == 1 or is_method_or_dataset(row[0]):
                kept.append(at)
                titles.append(title)
            elif kept and row[0]:
                title = row[0]
        grid = [[*rows[at], *[""] * (width - len(rows[at]))] for at in kept]
        # A dataset is named once, on the first of its methods' rows.
        for above, row in pairwise(grid if width > 2 else ()):
            if not row[0] and row[1] and not is_number(row[1]) and any(map(is_number, above[2:])):
                row[0] = above[0]
        # Sections that list the same rows again are the datasets, or settings of them.
        under = {(row[0], own) for row, own in zip(grid, titles, strict=True) if own != "Section"}
        if len({name for name, _ in under}) < len(under) and titles.count("Section") < 4:
            grid = [[row[0], own, *row[1:]] for row, own in zip(grid, titles, strict=True)]
        return cls(grid, [lines[at] for at in kept])


def chosen(
    sheets: Mapping[str, Content], usable: Sequence[str], asked: str | None, name: str, noun: str
) -> Content:
    """The one that was asked for, or else the only one that is usable."""
    if asked is None:
        found = usable
    else:
        found = [t for t in sheets if t.strip().casefold() == str(asked).strip().casefold()]
    if len(found) == 1:
        return sheets[found[0]]
    problem = (
        f"there is no {noun} {asked!r}" if asked else f"there are {len(found)} {noun}s to read"
    )
    fixes = either(instead(sheet=title) for title in usable) if len(usable) <= _OFFERED else []
    names = f"one of {listing(map(repr, sheets), 12)} with "
    raise InputError(f"{name}: {problem}. Choose ", *(fixes or [names, Setting("sheet")]), ".")


def from_workbook(raw: bytes, name: str, asked: str | None) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        merges = not name.lower().endswith(".ods")
        sheets = {t: book.get_sheet_by_name(t, load_merged_cells=merges) for t in book.sheet_names}
    except CalamineError as error:
        raise InputError(
            f"{name}: not a readable workbook ({error}). Save it again, or as CSV."
        ) from None
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    usable = (
        [title for title in shown if min(sheets[title].height, sheets[title].width) > 1]
        or [title for title in shown if sheets[title].height]
        or [*sheets][:1]
    )
    sheet = chosen(sheets, usable, asked, name, "sheet")
    grid = sheet.to_python(skip_empty_area=False)
    # A label merged down a column, as pandas writes a MultiIndex, belongs to each of its rows.
    for (top, column), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        for row in grid[top + 1 : bottom + 1] if grid and column == right < len(grid[0]) else ():
            row[column] = grid[top][column]
    _show_uncomputed(grid, raw, book.sheet_names.index(sheet.name) + 1)
    return grid


def _show_uncomputed(grid: list[list[Any]], raw: bytes, number: int) -> None:
    """A program that writes a formula stores no value, and the cell would pass for empty."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(io.BytesIO(raw)) as package:
        for letters, digits, formula in _UNCOMPUTED.findall(
            package.read(f"xl/worksheets/sheet{number}.xml")
        ):
            column = sum((c - ord("@")) * 26**at for at, c in enumerate(reversed(letters))) - 1
            if int(digits) <= len(grid) and column < len(grid[0]):
                grid[int(digits) - 1][column] = (
                    grid[int(digits) - 1][column] or f"={formula.decode()}"
                )
