"""JSON files of any size, read a record at a time."""

import hashlib
import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TextIO

from holdsup.errors import InputError

_PIECE = 2**20
_BETWEEN = re.compile(r"[\s,:]*")
_LONGEST_NUMBER = 40
_DECODER = json.JSONDecoder()


class _Watched(io.RawIOBase):
    def __init__(self, file: BinaryIO, see: Callable[[bytes], None]) -> None:
        self._file, self._see = file, see

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._see(piece := self._file.read(len(buffer)))
        buffer[: len(piece)] = piece
        return len(piece)


class _Values:
    """One JSON value after another. Streaming parsers refuse the NaN that these logs hold."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0

    def _more(self) -> bool:
        piece = self._file.read(max(_PIECE, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + piece, 0
        return bool(piece)

    def takes(self, mark: str) -> bool:
        """Whether this bracket comes next, which is then passed."""
        while True:
            gap = _BETWEEN.match(self._text, self._at)
            self._at = gap.end() if gap else self._at
            if len(self._text) - self._at > _LONGEST_NUMBER or not self._more():
                break
        found = self._text.startswith(mark, self._at)
        self._at += found
        return found

    def value(self) -> Any:
        """To be called once `takes` has failed."""
        while True:
            try:
                found, self._at = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError:
                if not self._more():
                    raise
            else:
                return found

    def items(self) -> Iterator[Any]:
        while not self.takes("]"):
            yield self.value()


class Streams:
    """Opens files, keeps the SHA-256 of each in `digests`, and tells `advance` the bytes read."""

    def __init__(self, advance: Callable[[int], None]) -> None:
        self.digests: dict[str, str] = {}
        self._advance, self.last = advance, ""

    @contextmanager
    def _text(self, path: str) -> Iterator[TextIO]:
        digest, self.last = hashlib.sha256(), path

        def see(piece: bytes) -> None:
            digest.update(piece)
            self._advance(len(piece))

        with open(path, "rb") as file:
            watched = io.BufferedReader(_Watched(file, see), _PIECE)
            text = io.TextIOWrapper(watched, "utf-8-sig", "replace")
            try:
                yield text
            except (json.JSONDecodeError, RecursionError) as error:
                problem = getattr(error, "msg", "nested too deep")
                raise InputError(
                    f"{path}: not valid JSON ({problem}). Check that it was saved whole."
                ) from None
            while watched.read(_PIECE):
                pass
        self.digests[path] = digest.hexdigest()

    def record(self, path: str) -> None:
        """A file that is read in another way."""
        with self._text(path):
            pass

    def document(self, path: str) -> Any:
        with self._text(path) as file:
            return json.load(file)

    def records(self, path: str) -> Iterator[Any]:
        """Those of a list, or one from each line."""
        with self._text(path) as file:
            start = file.buffer.peek(64)  # type: ignore[attr-defined]
            if start.removeprefix(BOM_UTF8).lstrip().startswith(b"["):
                (values := _Values(file)).takes("[")
                yield from values.items()
            else:
                yield from (json.loads(line) for line in file if not line.isspace())

    def members(self, path: str) -> Iterator[tuple[str, Any]]:
        """Each key of an object with its value or, if that is a list, with each item in turn."""
        with self._text(path) as file:
            (values := _Values(file)).takes("{")
            while not values.takes("}"):
                key = values.value()
                for item in values.items() if values.takes("[") else [values.value()]:
                    yield key, item
