"""Long tables of millions of rows in hundreds of files, with labels as codes to save memory.

Files that a program wrote are parsed side by side and joined by Arrow. Any other is read as usual.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from holdsup import limits
from holdsup.errors import InputError
from holdsup.options import Reading
from holdsup.progress import progress_bar
from holdsup.tables.paths import PARQUET, File, files_at
from holdsup.tables.reading import from_file, origin_of, read_each, with_rows
from holdsup.tables.table import Origin, Table
from holdsup.wording import fold

_PLAIN_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?((?:("?)[A-Za-z]\w*\2,)+("?)[A-Za-z]\w*\3)\r?\n')
_CODES = pa.dictionary(pa.int32(), pa.string())


class Numeric(NamedTuple):
    """Names of columns that hold numbers. A long table has one of the `values`."""

    values: tuple[str, ...]
    others: tuple[str, ...]

    def among(self, columns: Sequence[str]) -> list[str]:
        return _numeric(self, tuple(columns))


@lru_cache(maxsize=64)
def _numeric(numeric: Numeric, columns: tuple[str, ...]) -> list[str]:
    names = {fold(name): name for name in columns}
    values, others = ([names[fold(n)] for n in wanted if fold(n) in names] for wanted in numeric)
    return [*dict.fromkeys(values[:1] + others)] if values and len(names) == len(columns) else []


def _from_csv(file: File, numeric: Numeric) -> pa.Table | None:
    if (header := _PLAIN_HEADER.match(raw := file.unpacked())) is None:
        return None
    names = header[1].decode().replace('"', "").split(",")
    if not (numbers := numeric.among(names)):
        return None
    kinds = dict.fromkeys(names, _CODES) | dict.fromkeys(numbers, pa.float64())
    return pyarrow.csv.read_csv(
        pa.BufferReader(raw),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=kinds, null_values=["", "NA"]),
    )


def _from_parquet(file: File, numeric: Numeric) -> pa.Table | None:
    from pyarrow.parquet import ParquetFile

    described = ParquetFile(source := pa.BufferReader(file.unpacked()))
    sizes, schema = described.metadata, described.schema_arrow
    numbers = numeric.among(names := [name for name in schema.names if not name.startswith("__")])
    if (
        not numbers
        or sizes.num_rows * sizes.num_columns > limits.TABLE_CELLS
        or not all(pa.types.is_primitive(schema.field(name).type) for name in numbers)
        or any(map(pa.types.is_nested, schema.types))
    ):
        return None
    coded = ParquetFile(source, metadata=sizes, read_dictionary=names)
    return coded.read(names, use_threads=False).replace_schema_metadata()


def _read(read: Callable[[], File], reading: Reading, numeric: Numeric) -> Any:
    """An Arrow table with its origin, or else a Table."""
    file = read()
    parse = (
        _from_parquet if file.suffix in PARQUET else _from_csv if file.suffix == ".csv" else None
    )
    with suppress(pa.ArrowException, OSError):
        found = parse(file, numeric) if parse and not (reading.encoding or file.partition) else None
        # A row without a value may be a blank one, or a remark.
        if found and not found[numeric.among(found.column_names)[0]].null_count:
            origin = origin_of(file)
            return found, replace(origin, unit="line") if parse is _from_csv else origin
    return with_rows(from_file(file, reading))


def _joined(pieces: Sequence[tuple[pa.Table, Origin]]) -> Table:
    parts, origins = zip(*pieces, strict=True)
    whole, sizes = pa.concat_tables(parts), [len(part) for part in parts]
    for at, kind in enumerate(whole.schema.types):
        if pa.types.is_date(kind):
            whole = whole.set_column(at, whole.column_names[at], whole[at].dictionary_encode())
    first = [1 + (origin.unit == "line") for origin in origins]
    lines = np.concatenate(
        [np.arange(at, at + size) for at, size in zip(first, sizes, strict=True)]
    )
    frame = whole.to_pandas(split_blocks=True)
    return Table(frame, origins, np.repeat(np.arange(len(sizes)), sizes), lines)


def _coded(table: Table, numeric: Numeric) -> Table:
    """Its numbers are converted now, while its own decimal mark is known."""
    if not (numbers := numeric.among(table.columns)):
        return table
    with suppress(InputError):
        converted = {name: table.numbers(name) for name in numbers}
        texts = table.frame.drop(columns=numbers).select_dtypes("string")
        return table.with_columns({**dict(texts.astype("category").items()), **converted})
    return table


def read_long(sources: list[Any], reading: Reading, numeric: Numeric) -> list[Table]:
    """As `read_each`, but that files with the same columns may come as one table."""
    if not (sources and all(isinstance(each, str | os.PathLike) for each in sources)):
        return read_each(sources, reading)
    files = [file for path in sources for file in files_at(path)]
    tables, alike = [], defaultdict(list)
    pool = ThreadPoolExecutor(min(pa.cpu_count(), 8))
    try:
        with progress_bar("Reading files") as show:
            found = pool.map(partial(_read, reading=reading, numeric=numeric), files)
            for done, each in enumerate(found, 1):
                if isinstance(each, Table):
                    tables.append(_coded(each, numeric) if len(files) > 1 else each)
                else:
                    alike[tuple(each[0].column_names), tuple(each[0].schema.types)].append(each)
                show(done, len(files))
    finally:
        pool.shutdown(cancel_futures=True)
    return [*map(_joined, alike.values()), *tables]
