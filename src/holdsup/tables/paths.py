"""The files that a path stands for: itself, a folder's, an archive's, or standard input."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote

from holdsup import limits
from holdsup.errors import InputError
from holdsup.files import PathLike, read_bytes
from holdsup.tables.sheets import WORKBOOKS
from holdsup.writing import is_sealed

PARQUET, ARROW = (".parquet", ".pq"), (".arrow", ".feather", ".ipc", ".arrows")
JSON = (".json", ".jsonl", ".ndjson")
_PACKED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# In a folder, the first of these groups that is there is read: a README beside CSV files is not.
_LIKELY = (
    (".csv", ".tsv", ".jsonl", ".ndjson", *PARQUET, *ARROW, *WORKBOOKS),
    (".json",),
    (".txt", ".eval", ".out"),
    (".md", ".tex"),
)
_SMALLER = "Keep only the part you need."


@dataclass(frozen=True)
class File:
    """`partition` holds what folders named like `dataset=iris` say of all its rows."""

    name: str
    raw: bytes
    archive: str = ""
    partition: dict[str, str] = field(default_factory=dict)
    on_disk: bool = True

    @property
    def suffix(self) -> str:
        return _suffix(self.name)

    def unpacked(self) -> bytes:
        if (opener := _PACKED.get(packing := PurePath(self.name).suffix.lower())) is None:
            return self.raw
        try:
            with opener(io.BytesIO(self.raw)) as file:
                # Measured first, since a small file can unpack to any size.
                _check_unpacked(self.name, file.seek(limits.FILE_BYTES + 1))
                file.seek(0)
                return file.read()
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise _unreadable(self.name, packing, error) from None


def _check_unpacked(name: str, size: int) -> None:
    limits.check_size(f"{name}: size in bytes, unpacked", size, limits.FILE_BYTES, _SMALLER)


def _unreadable(name: str, suffix: str, error: Exception) -> InputError:
    return InputError(f"{name}: not a readable {suffix} file ({error}). Pack it again.")


def _suffix(name: str) -> str:
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in _PACKED else path.suffix


def _shown(names: Sequence[str], folder: str) -> list[str]:
    limits.check_size(f"{folder}: files", len(names), limits.FILES, _SMALLER)
    return [
        name
        for name in sorted(names)
        if not any(
            part.startswith((".", "__MACOSX", "__pycache__", "~$")) for part in PurePath(name).parts
        )
    ]


def files_in(folder: str) -> list[str]:
    """By their paths within it, but for hidden files and holdsup's own."""
    found = (file for file in Path(folder).rglob("*") if file.is_file() and not is_sealed(file))
    return _shown([os.path.relpath(file, folder) for file in found], folder)


def _tables_among(shown: Sequence[str], folder: str) -> list[str]:
    """Of paths within a folder or an archive."""
    for suffixes in _LIKELY:
        if found := [name for name in shown if _suffix(name) in suffixes]:
            return found
    raise InputError(f"{folder}: there is no table in it. Give files with their usual suffixes.")


def tables_in(folder: str) -> list[str]:
    return _tables_among(files_in(folder), folder)


def _partition(name: str) -> dict[str, str]:
    parts = (part.partition("=") for part in PurePath(name).parent.parts)
    return {key: unquote(value) for key, equals, value in parts if equals and key}


def _on_disk(path: str, member: str = "") -> File:
    return File(path, read_bytes(path), partition=_partition(member))


def each_source(sources: Any) -> list[Any]:
    """One path or frame, or a list of them."""
    return list(sources) if isinstance(sources, list | tuple) else [sources]


def files_at(path: PathLike) -> Iterator[Callable[[], File]]:
    """A file on disk is read only when it is called for."""
    name = os.fspath(path)
    if name == "-":
        yield partial(File, "standard input", sys.stdin.buffer.read(), on_disk=False)
    elif os.path.isdir(name):
        for member in tables_in(name):
            yield partial(_on_disk, os.path.join(name, member), member)
    elif name.lower().endswith(".zip"):
        try:
            with zipfile.ZipFile(io.BytesIO(read_bytes(name))) as archive:
                members = _tables_among(_shown(archive.namelist(), name), name)
                _check_unpacked(name, sum(archive.getinfo(each).file_size for each in members))
                for member in members:
                    raw = archive.read(member)
                    yield partial(File, f"{name}/{member}", raw, name, _partition(member))
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise _unreadable(name, ".zip", error) from None
    else:
        yield partial(_on_disk, name)
