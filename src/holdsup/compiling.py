"""Numba, with a cache on disk that may be damaged or unwritable without harm."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile


class _CheckedFiles(IndexDataCacheFile):
    """Numba runs whatever machine code it finds, so each entry gets a checksum and a label."""

    def _label(self, key: Any) -> tuple[Any, ...]:
        # A save that fails halfway leaves the index pointing at an older entry.
        return self._version, self._source_stamp, key

    def save(self, key: Any, data: Any) -> None:
        entry = self._dump((self._label(key), data))
        super().save(key, (zlib.crc32(entry), entry))

    def load(self, key: Any) -> Any:
        checksum, entry = super().load(key) or (None, b"")
        if checksum != zlib.crc32(entry):
            return None
        label, data = pickle.loads(entry)
        return data if label == self._label(key) else None


class _OptionalCache(FunctionCache):
    """Any fault is a miss. Unpickling a damaged file can raise an error of any kind."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()  # A fresh index, so that what is compiled next can be saved.
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    kernel = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError, OSError):  # No folder for a cache can be written.
        kernel._cache = _OptionalCache(function)
    return kernel
