"""From a path or a frame to a Table."""

import hashlib
import os
import re
from collections.abc import Mapping, Sized
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from holdsup import limits
from holdsup.errors import InputError
from holdsup.files import UNICODE, decode, encoding_of
from holdsup.options import Filtering, Reading
from holdsup.tables import latex, markdown
from holdsup.tables.cells import as_text, is_number
from holdsup.tables.documents import from_json
from holdsup.tables.grid import from_grid, from_text
from holdsup.tables.header import header_names, without_twins
from holdsup.tables.logs import refuse_log
from holdsup.tables.paths import ARROW, JSON, PARQUET, File, each_source, files_at
from holdsup.tables.sheets import WORKBOOKS, chosen, from_workbook
from holdsup.tables.table import Levels, Origin, Table, stack
from holdsup.wording import listing

_TREC = re.compile(r"\w[\w.]* *\t\S+\t\S+\r?\n")


def _load(source: Any, reading: Reading) -> list[Table]:
    if isinstance(source, Table):
        return [source]
    if not isinstance(source, str | os.PathLike):
        frame = _to_pandas(source)
        return [_from_frame(frame, Origin("the table", _digest(frame), "row", is_file=False))]
    return [from_file(read(), reading) for read in files_at(source)]


def origin_of(file: File) -> Origin:
    digest = hashlib.sha256(file.raw).hexdigest()
    return Origin(file.name, digest, "row", is_file=file.on_disk, archive=file.archive)


def from_file(file: File, reading: Reading) -> Table:
    table = _by_suffix(file, reading)
    lacking = {key: value for key, value in file.partition.items() if not table.find(key)}
    return table.with_columns(lacking) if lacking else table


def _by_suffix(file: File, reading: Reading) -> Table:
    """The suffix of a file says its format; anything unknown is text."""
    name, raw, suffix, origin = file.name, file.unpacked(), file.suffix, origin_of(file)
    if not raw:
        raise InputError(f"{name}: the file is empty. Give a table with a header and rows.")
    refuse_log(name, raw, suffix, packed=bool(file.archive) or raw is not file.raw)
    if suffix in (*PARQUET, *ARROW):
        return _from_frame(_read_columnar(raw, name, suffix in PARQUET), origin)
    if suffix in WORKBOOKS:
        return from_grid(from_workbook(raw, name, reading.sheet), origin)
    encoding = reading.encoding or encoding_of(raw)
    if not (reading.encoding or encoding in UNICODE):
        origin = replace(origin, encoding=encoding)
    text = decode(raw, name, encoding)
    if "\0" in text[:4096]:
        raise InputError(
            f"{name}: this is not a text file. Give CSV, TSV, JSON, Parquet or a workbook, "
            "with its usual suffix."
        )
    if suffix in JSON or (not suffix and text.lstrip()[:1] in "[{"):
        lines = suffix != ".json" and bool(suffix or re.search(r"}\s*\n\{", text))
        return from_json(text, replace(origin, unit="record"), lines=lines)
    return _from_document(text, suffix, replace(origin, unit="line"), reading.sheet)


def _from_document(text: str, suffix: str, origin: Origin, asked: str | None) -> Table:
    """Markdown and LaTeX are told by their content too, since they are often pasted."""
    head = text if suffix in (".md", ".markdown", ".tex") else text[:2000]
    if _TREC.match(text) and re.search(r"^(map|num_q|ndcg\w*|P_\d+) +\tall\t", text, re.MULTILINE):
        # trec_eval writes no header, and ends with the means over the queries.
        body = re.sub(r"(?m)^P_(?=\d)", "P@", re.sub(r"(?m)^.*\tall\t.*$", "", text))
        body = body if body.strip() else re.sub(r"(?m)^P_(?=\d)", "P@", text)
        return from_text(f"measure\tquery\tvalue\n{body}", origin, first_line=0)
    for markup, sign in (latex, latex.TABULAR), (markdown, markdown.RULE):
        if sign.search(head) or (markup is markdown and suffix == ".md"):
            what = f"{origin.name}: characters of Markdown or LaTeX"
            limits.check_size(what, len(text), limits.MARKUP_BYTES, "Save the table as CSV.")
            found = {str(n): sheet for n, sheet in enumerate(markup.tables_in(text), 1)}
            numeric = [n for n, s in found.items() if any(map(is_number, chain(*s.rows[1:])))]
            if found:
                sheet = chosen(found, numeric or list(found), asked, origin.name, "table")
                return from_grid(sheet.rows, origin, sheet.lines)
    return from_text(text, origin)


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
        rows *= np.uint64(1_000_003)
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufM":
            values = column.to_numpy()
            # In pieces that stay in the processor's cache, which is three times as fast.
            for part in (slice(at, at + 2**14) for at in range(0, len(rows), 2**14)):
                rows[part] += pd.util.hash_array(values[part])
        else:
            hashable = column.astype(str) if column.dtype == object else column
            rows += pd.util.hash_pandas_object(hashable, index=False).to_numpy()
    return hashlib.sha256(repr(list(frame.columns)).encode() + np.sort(rows).tobytes()).hexdigest()


def _from_frame(frame: pd.DataFrame, source: Origin) -> Table:
    heads = [tuple(map(as_text, c)) if isinstance(c, tuple) else (str(c),) for c in frame.columns]
    header, levels = [".".join(filter(None, head)) for head in heads], None
    if frame.columns.nlevels > 1:
        layered = {name: head for name, head in zip(header, heads, strict=True) if head[-1]}
        levels = Levels(tuple(str(name or "") for name in frame.columns.names), layered)
    frame = frame.set_axis(header, axis=1)
    names = [str(name or "") for name in frame.index.names]
    # An index holds labels unless it merely numbers the rows or repeats a column.
    if (any(names) or frame.index.dtype.kind not in "iu") and not set(names) <= set(header):
        frame, header = frame.reset_index(allow_duplicates=True), [*names, *header]
    frame = frame.set_axis(header_names(header), axis=1).reset_index(drop=True)
    frame, rows = without_twins(frame, source.name), np.arange(len(frame))
    table = Table(frame, (source,), rows * 0, rows + 1, levels=levels)
    filled = frame.notna().any(axis=1).to_numpy()
    return table if filled.all() else table.take(filled)


def _read_columnar(raw: bytes, name: str, parquet: bool) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    try:
        if not parquet:
            opened = pa.ipc.open_file if raw.startswith(b"ARROW1") else pa.ipc.open_stream
            return opened(pa.BufferReader(raw)).read_all().to_pandas()
        file = ParquetFile(pa.BufferReader(raw))
        size = file.metadata.num_rows * file.metadata.num_columns
        limits.check_size(
            f"{name}: cells", size, limits.TABLE_CELLS, "Keep only the columns you need."
        )
        return file.read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        kind = "Parquet" if parquet else "Arrow"
        raise InputError(f"{name}: not a readable {kind} file ({error}). Save it again.") from None


def _is_column(value: Any) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, Mapping)


def with_rows(table: Table) -> Table:
    if not len(table):
        raise InputError(
            f"{table.name}: there is a header and no rows. Check that it was saved whole."
        )
    return table


def read_one(source: Any, reading: Reading) -> Table:
    """One file, folder, frame or mapping of columns."""
    return with_rows(stack(_load(source, reading)))


def read_each(sources: Any, reading: Reading) -> list[Table]:
    """One source, a list of them, or a list of records."""
    many = each_source(sources)
    if not many:
        raise InputError("There is nothing to read. Give at least one file or table.")
    if all(
        isinstance(item, Mapping) and not _is_column(next(iter(item.values()), 0)) for item in many
    ):
        many = [pd.DataFrame(many)]
    return [with_rows(table) for source in many for table in _load(source, reading)]


def read_rows(sources: Any, reading: Filtering) -> Table:
    """All sources as one table, with the rows that were asked for."""
    return stack(read_each(sources, reading)).where(reading.where)
