"""From a path or a frame to a Table."""

import gzip
import hashlib
import io
import os
import zlib
from collections.abc import Mapping, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from holdsup import limits
from holdsup.errors import InputError, Setting
from holdsup.files import decode, read_bytes
from holdsup.options import Filtering, Reading
from holdsup.tables.documents import from_json
from holdsup.tables.grid import from_grid, from_text, header_names
from holdsup.tables.table import Origin, Table, stack
from holdsup.wording import listing

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def _load(source: Any, reading: Reading) -> Table:
    """The suffix of a file says its format; anything unknown is delimited text."""
    if not isinstance(source, str | os.PathLike):
        frame = _to_pandas(source)
        return _from_frame(frame, Origin("the table", _digest(frame), "row", is_file=False))
    name, raw = os.fspath(source), read_bytes(source)
    origin = Origin(name, hashlib.sha256(raw).hexdigest())
    suffix = Path(name).suffix.lower()
    if suffix == ".gz":
        raw, suffix = _unzipped(raw, name), Path(Path(name).stem).suffix.lower()
    if not raw:
        raise InputError(f"{name}: the file is empty. Give a table with a header and rows.")
    if suffix in (".parquet", ".pq"):
        return _from_frame(_read_parquet(raw, name), replace(origin, unit="row"))
    if suffix in _WORKBOOKS:
        return from_grid(_read_sheet(raw, name, reading.sheet), replace(origin, unit="row"))
    try:
        text = (
            raw.decode(reading.encoding).lstrip("\ufeff") if reading.encoding else decode(raw, name)
        )
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name}: {error}. Check ", Setting("encoding"), ".") from None
    del raw
    if "\0" in text[:4096]:
        raise InputError(
            f"{name}: this is not a text file. Give CSV, TSV, JSON, Parquet or a workbook, "
            "with its usual suffix."
        )
    if suffix in (".json", ".jsonl", ".ndjson"):
        return from_json(text, replace(origin, unit="record"), lines=suffix != ".json")
    return from_text(text, origin)


def _unzipped(raw: bytes, name: str) -> bytes:
    remedy = "Keep only the part you need."
    try:
        with gzip.open(io.BytesIO(raw)) as file:
            # Measured first, since a small file can unpack to any size.
            size = file.seek(limits.FILE_BYTES + 1)
            limits.check_size(f"{name}: size in bytes, unpacked", size, limits.FILE_BYTES, remedy)
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: not a readable gzip file ({error}). Pack it again.") from None


def _to_pandas(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, Mapping):
        try:
            return pd.DataFrame(source)
        except (ValueError, TypeError):
            sizes = (
                f"{name!r} {len(v) if isinstance(v, Sized) else 1}" for name, v in source.items()
            )
            raise InputError(
                f"A dict is read as columns, which must be flat and equally long; these have "
                f"{listing(sizes)}. Write None where there is no value."
            ) from None
    import narwhals

    frame = narwhals.from_native(source, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(
            f"Expected a path or a pandas, polars or Arrow table; got {type(source).__name__}."
        )
    return frame.to_arrow().to_pandas()


def _digest(frame: pd.DataFrame) -> str:
    """A hash of the content, whatever the order of the rows."""
    rows = np.zeros(len(frame), dtype=np.uint64)
    for _, column in frame.items():
        hashable = column.astype(str) if column.dtype == object else column
        rows = (
            rows * np.uint64(1_000_003)
            + pd.util.hash_pandas_object(hashable, index=False).to_numpy()
        )
    return hashlib.sha256(repr(list(frame.columns)).encode() + np.sort(rows).tobytes()).hexdigest()


def _from_frame(frame: pd.DataFrame, source: Origin) -> Table:
    header = [
        ".".join(map(str, c)).strip(".") if isinstance(c, tuple) else str(c) for c in frame.columns
    ]
    frame = frame.set_axis(header, axis=1)
    names = [str(name or "") for name in frame.index.names]
    # An index holds labels unless it merely numbers the rows or repeats a column.
    if (any(names) or frame.index.dtype.kind not in "iu") and not set(names) <= set(header):
        frame, header = frame.reset_index(allow_duplicates=True), [*names, *header]
    frame = frame.set_axis(header_names(header, source.name), axis=1).reset_index(drop=True)
    rows = np.arange(len(frame))
    table = Table(frame, (source,), rows * 0, rows + 1)
    filled = frame.notna().any(axis=1).to_numpy()
    return table if filled.all() else table.take(filled)


def _read_parquet(raw: bytes, name: str) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(raw))
        size = file.metadata.num_rows * file.metadata.num_columns
        limits.check_size(
            f"{name}: cells", size, limits.TABLE_CELLS, "Keep only the columns you need."
        )
        return file.read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name}: not a readable Parquet file ({error}). Save it again.") from None


def _read_sheet(raw: bytes, name: str, sheet: str | None) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        merges = not name.lower().endswith(".ods")
        sheets = {t: book.get_sheet_by_name(t, load_merged_cells=merges) for t in book.sheet_names}
    except CalamineError as error:
        raise InputError(
            f"{name}: not a readable workbook ({error}). Save it again, or as CSV."
        ) from None
    if sheet is None:
        chosen = [title for title, cells in sheets.items() if min(cells.height, cells.width) > 1]
        chosen = (
            chosen or [title for title, cells in sheets.items() if cells.height] or [*sheets][:1]
        )
    else:
        chosen = [title for title in sheets if title.strip().casefold() == sheet.strip().casefold()]
    if len(chosen) != 1:
        problem = f"there is no sheet {sheet!r}" if sheet else f"{len(chosen)} sheets hold a table"
        raise InputError(
            f"{name}: {problem}. Name one of {listing(map(repr, sheets), 12)} with ",
            Setting("sheet"),
            ".",
        )
    grid = sheets[chosen[0]].to_python(skip_empty_area=False)
    # A label merged down a column, as pandas writes a MultiIndex, belongs to each of its rows.
    for (top, column), (bottom, right) in sheets[chosen[0]].merged_cell_ranges if merges else ():
        for row in grid[top + 1 : bottom + 1] if column == right < len(grid[0]) else ():
            row[column] = grid[top][column]
    return grid


def _is_column(value: Any) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, Mapping)


def read_one(source: Any, reading: Reading) -> Table:
    """One file, frame or mapping of columns."""
    table = source if isinstance(source, Table) else _load(source, reading)
    if not len(table):
        raise InputError(
            f"{table.name}: there is a header and no rows. Check that it was saved whole."
        )
    return table


def read_each(sources: Any, reading: Reading) -> list[Table]:
    """One source, a list of them, or a list of records."""
    many = list(sources) if isinstance(sources, list | tuple) else [sources]
    if not many:
        raise InputError("There is nothing to read. Give at least one file or table.")
    if all(
        isinstance(item, Mapping) and not _is_column(next(iter(item.values()), 0)) for item in many
    ):
        many = [pd.DataFrame(many)]
    return [read_one(source, reading) for source in many]


def read_rows(sources: Any, reading: Filtering) -> Table:
    """All sources as one table, with the rows that were asked for."""
    return stack(read_each(sources, reading)).where(reading.where)
