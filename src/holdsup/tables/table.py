"""A table as it was read: cells as typed, converted only when a column is asked for."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Floats, Ints
from holdsup.declaring import column_of
from holdsup.errors import InputError, Note, Setting
from holdsup.options import Where
from holdsup.tables import cells
from holdsup.wording import fold, listing

_PACKING = re.compile(r"\.(gz|bz2|xz)$|\.(gz|gzip|snappy|zstd?|lz4|br|brotli)(?=\.parquet$)", re.I)


@dataclass(frozen=True)
class Origin:
    """A file or frame that a table came from. `unit` is what its rows are called.

    Delimited text also has a `delimiter`, and the `preamble` of lines above its header. `encoding`
    is one that was detected and is not Unicode. A member of an `archive` has a name within it.
    """

    name: str
    sha256: str
    unit: str = "line"
    is_file: bool = True
    delimiter: str = ""
    preamble: str = field(default="", repr=False)
    encoding: str = ""
    archive: str = ""

    @property
    def label(self) -> str:
        """The name for whatever is saved. An absolute path would tell who ran it, and where."""
        return Path(self.name).name if Path(self.name).anchor else self.name

    @property
    def stem(self) -> str:
        """The file's name without its folder and suffix, packed or not."""
        return Path(_PACKING.sub("", self.name)).stem


@dataclass(frozen=True)
class Levels:
    """A header of several rows: each row's name, if it has one, and the cells over each column."""

    names: tuple[str, ...]
    of_column: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, and for each row the source and line it came from.

    `unlisted` marks the rows in which a column has no entry at all, as opposed to an empty one.
    `roles` are those of the input's columns that a source has settled, or replaced by others.
    A column that it made has the role "".
    """

    frame: pd.DataFrame
    origins: tuple[Origin, ...]
    origin_of_row: Ints
    line_of_row: Ints
    unlisted: Mapping[str, Bools] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    levels: Levels | None = None
    roles: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def name(self) -> str:
        return listing((source.name for source in self.origins), 2)

    @property
    def label(self) -> str:
        return listing((source.label for source in self.origins), 2)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def place(self, row: int, *, saved: bool = False) -> str:
        """'results.csv, line 12'. Text that will be `saved` has the source's label."""
        source = self.origins[self.origin_of_row[row]]
        return f"{source.label if saved else source.name}, {source.unit} {self.line_of_row[row]}"

    def find(self, name: str) -> str | None:
        """The column of this name, in any case and spacing, if there is exactly one."""
        if name in self.frame.columns:
            return name
        alike = self._by_spelling.get(fold(name), [])
        return alike[0] if len(alike) == 1 else None

    def column(self, name: str) -> str:
        """As `find`, with an error that lists the columns."""
        if np.ndim(name):
            raise InputError(f"Expected the name of a column; got a {type(name).__name__}.")
        found = self.find(str(name))
        if found is None:
            raise InputError(
                f"{self.name}: there is no column {name!r}. "
                f"Choose from {listing(map(repr, self.columns), 25)}."
            )
        return found

    def codes(self, name: str) -> tuple[Ints, np.ndarray]:
        """A column's distinct labels in sorted order, and each row's index among them."""
        codes, distinct = self._factorized(name)
        labels, merged = cells.sorted_labels(distinct)
        return merged[codes], labels

    def groups(self, name: str) -> Ints:
        """A number for each distinct cell, in no order: quicker than `codes` among many ids."""
        return self._factorized(name)[0]

    def count_distinct(self, name: str) -> int:
        """At least the number of a column's labels, and quick even if it is a row id."""
        return len(self._factorized(name)[1])

    def labels(self, name: str) -> np.ndarray:
        """A column as text, as typed but for stray spaces. An empty cell is ''."""
        codes, labels = self.codes(name)
        return labels[codes]

    def numbers(self, name: str) -> Floats:
        """A column as floats, NaN for an empty or NA cell."""
        name = self.column(name)
        values = self.frame[name]
        if values.dtype.kind in "biuf":
            return values.to_numpy(dtype=float, na_value=np.nan)
        if _is_coded(values):
            codes, labels = self.codes(name)
            return self._converted(name, lambda: cells.to_numbers(pd.Series(labels), None))[codes]
        if not isinstance(values.dtype, pd.StringDtype):
            values = pd.Series(self.labels(name))
        if len(self.origins) > 1:
            # Files may come from machines with different decimal marks.
            numbers = np.empty(len(self))
            for rows, part in self._parts:
                numbers[rows] = part.numbers(name)
            return numbers
        # Semicolons come from the places where 1.234 is a thousand and more.
        doubtful = self.origins[0].delimiter == ";"
        return self._converted(name, lambda: cells.to_numbers(values, self._decimal_mark, doubtful))

    def is_numeric(self, name: str, looks: Callable[[str], bool] = cells.is_number) -> bool:
        """Whether most of a column's first filled cells look like numbers."""
        column = self.frame[self.column(name)]
        if looks is cells.is_number and column.dtype.kind == "f":
            return bool(column.notna().any())
        if looks is cells.is_number and isinstance(column.dtype, pd.StringDtype):
            numbers = cells.as_written_by_a_program(column)
            if numbers is not None:
                return not np.isnan(numbers).all()
        filled = [text for text in self.codes(name)[1][:2000] if not cells.is_missing(text)]
        return 2 * sum(map(looks, filled)) > len(filled)

    def filled(self, name: str) -> list[str]:
        """A column's distinct labels, but for those that mean no value."""
        return [text for text in self.codes(name)[1] if not cells.is_missing(text)]

    def with_columns(self, columns: Mapping[str, Any]) -> "Table":
        return replace(self, frame=self.frame.assign(**columns))

    def without_columns(self, roles: Mapping[str, str]) -> "Table":
        """Less these columns, whose roles are kept."""
        frame = self.frame.drop(columns=list(roles))
        return replace(self, frame=frame, roles={**roles, **self.roles})

    def noted(self, *notes: Note) -> "Table":
        return replace(self, notes=(*self.notes, *notes))

    def file_names(self) -> np.ndarray:
        """For each row, its file's stem or, if all files have one stem, the folders that differ."""
        names = [origin.stem for origin in self.origins]
        if len(set(names)) == 1 < len(names):
            folders = [Path(origin.name).parent.parts for origin in self.origins]
            shared = set.intersection(*map(set, folders))
            own = ("/".join(part for part in parts if part not in shared) for parts in folders)
            names = [name or names[0] for name in own]
        return np.array(list(map(cells.as_text, names)), dtype=object)[self.origin_of_row]

    def dates(self, name: str, local: bool = False) -> np.ndarray:
        """A column as datetime64, NaT for an empty or NA cell: in UTC, or by its `local` clocks."""
        values = self.frame[self.column(name)]
        if isinstance(values.dtype, np.dtype) and values.dtype.kind == "M":
            return values.to_numpy().astype("datetime64[s]")
        codes, labels = self.codes(name)
        return self._converted(name, lambda: cells.to_dates(labels, local))[codes]

    def listed(self, name: str) -> Bools:
        """The rows that have an entry in this column, even an empty one."""
        return ~self.unlisted.get(self.column(name), np.zeros(len(self), dtype=bool))

    def take(self, rows: Any) -> "Table":
        """The rows picked by a mask or by indices."""
        return replace(
            self,
            frame=self.frame.iloc[rows].reset_index(drop=True),
            origin_of_row=self.origin_of_row[rows],
            line_of_row=self.line_of_row[rows],
            unlisted={name: mask[rows] for name, mask in self.unlisted.items()},
        )

    def names_from_files(self, keyword: str) -> np.ndarray:
        """`file_names`, for an option that takes them as labels."""
        if not all(origin.is_file for origin in self.origins):
            raise InputError(Setting(keyword), " needs files, not frames.")
        return self.file_names()

    def first(self, name: str, rows: int = 2000) -> "Table":
        """The first rows of one column, to tell what it holds."""
        places = self.origin_of_row[:rows], self.line_of_row[:rows]
        return Table(self.frame[self.column(name)].iloc[:rows].to_frame(), self.origins, *places)

    def where(self, conditions: Where | None) -> "Table":
        """The rows in which each column has the value given for it, or one of several."""
        table = self
        for key, wanted in (conditions or {}).items():
            codes, labels = table.codes(column_of(key)[0])
            table = table.take(selected(labels, key, wanted, self.name)[codes])
        return table

    def _factorized(self, name: str) -> tuple[Ints, pd.Index]:
        name, known = self.column(name), self._few_labels
        if name in known:
            return known[name][0].astype(np.int64), known[name][1]
        try:
            codes, distinct = pd.factorize(self.frame[name], use_na_sentinel=False)
        except TypeError:  # Cells that hold dicts or lists.
            codes, distinct = pd.factorize(self.frame[name].map(str))
        if len(distinct) < 2**16:
            known[name] = codes.astype(np.uint16), distinct
        return codes, distinct

    @cached_property
    def _few_labels(self) -> dict[str, tuple[np.ndarray, pd.Index]]:
        """Columns that were factorized, if that takes little room to keep."""
        return {}

    def _converted(self, name: str, convert: Any) -> Any:
        try:
            return convert()
        except cells.BadCell as bad:
            row = int(np.argmax(self.labels(name) == bad.text))
            raise bad.error(
                f"{self.place(row)}, column {name!r}: {bad.text[:60]!r} {bad.problem}"
            ) from None

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.columns:
            found.setdefault(fold(column), []).append(column)
        return found

    @cached_property
    def _parts(self) -> list[tuple[Ints, "Table"]]:
        parts = []
        for index in np.unique(self.origin_of_row):
            rows = np.flatnonzero(self.origin_of_row == index)
            part = replace(self.take(rows), origins=(self.origins[index],), origin_of_row=rows * 0)
            parts.append((rows, part))
        return parts

    @cached_property
    def _decimal_mark(self) -> str | None:
        sample = self.frame.head(min(2000, 2 + 40_000 // len(self.columns))).to_numpy().ravel()
        marks = cells.decimal_marks([cell for cell in sample if isinstance(cell, str)])
        return marks.pop() if len(marks) == 1 else None


def _is_coded(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _coded_alike(tables: Sequence[Table]) -> list[pd.DataFrame]:
    """Columns of codes stay so, since pandas would spell out any whose labels differ."""
    frames = [table.frame.copy(deep=False) for table in tables]
    for name in {name for frame in frames for name, own in frame.items() if _is_coded(own)}:
        coded = {at: table.codes(name) for at, table in enumerate(tables) if name in table.frame}
        kind = pd.CategoricalDtype(np.unique(np.concatenate([own for _, own in coded.values()])))
        for at, (codes, labels) in coded.items():
            shared = kind.categories.get_indexer(labels)
            frames[at][name] = pd.Categorical.from_codes(shared[codes], dtype=kind)
    return frames


def selected(labels: np.ndarray, key: str, wanted: Any, source: str) -> Bools:
    """The labels that a condition of `where` keeps."""
    name, negated = column_of(key)
    keep = np.zeros(len(labels), dtype=bool)
    for value in wanted if isinstance(wanted, list | tuple | set) else [wanted]:
        matches = cells.matching(labels, cells.as_text(value))
        if not matches.any():
            raise InputError(
                f"{source}: no row has {name}={value}. "
                f"Choose from {listing(map(repr, labels), 12)}."
            )
        keep |= matches
    if negated and keep.all():
        raise InputError(f"{source}: no row is left without that {name}. Keep some value of it.")
    return keep != negated


def stack(tables: Sequence[Table]) -> Table:
    """The rows of several tables. Headers that differ only in case or spacing are one column."""
    if len(tables) == 1:
        return tables[0]
    spelling: dict[str, str] = {}
    renamed = []
    for table in tables:
        names = {
            c: spelling.setdefault(fold(c), c) if table.find(fold(c)) == c else c
            for c in table.columns
        }
        unlisted = {names[c]: mask for c, mask in table.unlisted.items()}
        renamed.append(replace(table, frame=table.frame.rename(columns=names), unlisted=unlisted))
    frame = pd.concat(_coded_alike(renamed), ignore_index=True)
    unlisted = {
        name: np.concatenate(
            [~t.listed(name) if name in t.frame else np.ones(len(t), bool) for t in renamed]
        )
        for name in frame.columns
    }
    offsets = np.cumsum([0, *(len(table.origins) for table in tables)])
    layered = [table.levels for table in tables if table.levels]
    levels = {spelling.get(fold(c), c): v for each in layered for c, v in each.of_column.items()}
    return Table(
        frame,
        tuple(origin for table in tables for origin in table.origins),
        np.concatenate([t.origin_of_row + at for t, at in zip(tables, offsets, strict=False)]),
        np.concatenate([table.line_of_row for table in tables]),
        {name: mask for name, mask in unlisted.items() if mask.any()},
        tuple(note for table in tables for note in table.notes),
        Levels(layered[0].names, levels) if layered else None,
    )
