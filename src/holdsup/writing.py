"""Writing outputs whole or not at all, and never over the user's work.

A file may be replaced if it is empty, or if holdsup wrote it and nobody has edited it since. A
single file proves that by its seal, and a file of an export by the record in its folder.
"""

import errno
import hashlib
import json
import os
import secrets
import stat
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from holdsup.errors import InputError, Setting
from holdsup.files import PathLike

Content = str | bytes
RECORD = ".holdsup-export.json"

_SEAL_BITS = 64
_AS_BLANKS = bytes.maketrans(b"01", b" \t")
_WRONG_PLACE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR)


def _as_bytes(content: Content) -> bytes:
    # A file's name may hold bytes that are no text.
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def _seal(body: bytes) -> bytes:
    """A hash spelled in spaces and tabs: JSON has no comments, and every format ignores blanks."""
    digest = hashlib.sha256(body).digest()[: _SEAL_BITS // 8]
    return f"{int.from_bytes(digest):0{_SEAL_BITS}b}\n".encode().translate(_AS_BLANKS)


def sealed(content: Content) -> bytes:
    """The content, with its hash at the end of its last line."""
    body = _as_bytes(content.removesuffix("\n") if isinstance(content, str) else content)
    return body + _seal(body)


def is_sealed(path: PathLike) -> bool:
    """Whether this file is as holdsup wrote it."""
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END) - _SEAL_BITS - 1
        file.seek(max(size, 0))
        ending = file.read()
        file.seek(0)
        # Most files of the user's are told by their ending, however large they are.
        return size >= 0 and ending.isspace() and _seal(file.read(size)) == ending


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Export:
    """A folder, and the names within it of the files that an export writes."""

    folder: Path
    names: Iterable[str]

    @property
    def paths(self) -> list[Path]:
        return [self.folder / name for name in (*self.names, RECORD)]

    @cached_property
    def unedited(self) -> set[Path]:
        """The files that the last export wrote here, if they are still as it left them."""
        record = self.folder / RECORD
        if not (record.is_file() and is_sealed(record)):
            return set()
        return {
            path
            for name, digest in json.loads(record.read_bytes()).items()
            if (path := self.folder / name).is_file()
            and not (Path(name).anchor or ".." in Path(name).parts)
            and _digest(path.read_bytes()) == digest
        }


def _is_among(path: Path, others: Iterable[PathLike]) -> bool:
    return path.exists() and any(os.path.exists(other) and path.samefile(other) for other in others)


def _check_apart(outputs: list[Path]) -> None:
    # Many file systems take two cases of a name for one file.
    targets = [Path(os.path.realpath(output).casefold()) for output in outputs]
    times, folders = Counter(targets), {folder for target in targets for folder in target.parents}
    for output, target in zip(outputs, targets, strict=True):
        if times[target] > 1 or target in folders:
            raise InputError(f"{output} is named for two outputs. Give each its own name.")


def _check_place(output: Path) -> None:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give a file name.")
    if output.exists() and not output.is_file():
        return
    folder = next(parent for parent in Path(os.path.realpath(output)).parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"{output}: {folder} is a file, not a folder. Choose another place.")
    if not os.access(folder, os.W_OK):
        raise InputError(f"{output}: its folder cannot be written to. Choose another place.")


def _check_replaceable(output: Path, unedited: set[Path]) -> None:
    if not output.is_file():
        return
    if output.stat().st_size and output not in unedited and not is_sealed(output):
        problem = "already exists, and is not as holdsup wrote it, so it would be lost"
    elif not os.access(output, os.W_OK):
        problem = "is read-only"
    else:
        return
    raise InputError(
        f"{output} {problem}. Choose another name, move it, or replace it with ",
        Setting("force", True),
        ".",
    )


def check_outputs(
    files: Iterable[PathLike],
    export: Export | None = None,
    *,
    inputs: Iterable[PathLike] = (),
    force: bool = False,
) -> None:
    """Refuse outputs that would replace each other, an input or, without `force`, the user's
    work."""
    outputs, inputs = [*map(Path, files), *(export.paths if export else ())], list(inputs)
    _check_apart(outputs)
    try:
        for output in outputs:
            if _is_among(output, inputs):
                raise InputError(f"{output} is an input, and would be lost. Choose another name.")
            _check_place(output)
            if not force:
                _check_replaceable(output, export.unedited if export else set())
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Choose another place.") from None


def write_files(
    contents: Mapping[Path, Content],
    folder: PathLike | None = None,
    in_folder: Mapping[str, Content] | None = None,
    *,
    inputs: Iterable[PathLike] = (),
    force: bool = False,
) -> None:
    """Write single files and, into `folder`, an export that takes the place of the last one."""
    inputs, exported = list(inputs), {k: _as_bytes(v) for k, v in (in_folder or {}).items()}
    export = None if folder is None else Export(Path(folder), exported)
    check_outputs(contents, export, inputs=inputs, force=force)
    files = {path: sealed(content) for path, content in contents.items()}
    stale: set[Path] = set()
    if export:
        record = json.dumps({name: _digest(data) for name, data in exported.items()}, indent=0)
        files |= zip(export.paths, [*exported.values(), sealed(record)], strict=True)
        stale = {path for path in export.unedited if not _is_among(path, [*inputs, *files])}
    _put_in_place(files)
    for path in stale:
        path.unlink(missing_ok=True)


def _put_in_place(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its target, then move them all."""
    staged: dict[Path, Path] = {}
    path = None
    try:
        for path, data in files.items():
            if path.exists() and not path.is_file():
                # A pipe or device must be written to, not replaced.
                path.write_bytes(data)
                continue
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            staged[target] = target.with_name(f".holdsup-{secrets.token_hex(8)}.tmp")
            _stage(staged[target], data, target)
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        problem = f"{path} cannot be written ({error.strerror})."
        if error.errno in _WRONG_PLACE:
            raise InputError(f"{problem} Choose another place.") from None
        raise OSError(error.errno, f"{problem} Free some space, or choose another place.") from None
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def _stage(temporary: Path, data: bytes, target: Path) -> None:
    old = target.stat() if target.exists() else None
    # Private from the start, since a reader who opened it early could go on reading.
    with open(temporary, "xb", opener=partial(os.open, mode=0o600 if old else 0o666)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if old:
        for owner in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
            with suppress(PermissionError):
                os.chown(temporary, *owner)
        temporary.chmod(stat.S_IMODE(old.st_mode))
