"""Reading text, YAML and JSON."""

import json
import os
from pathlib import Path
from typing import Any

from holdsup import limits
from holdsup.errors import InputError, Setting

PathLike = str | os.PathLike[str]
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_ENCODINGS = (*UNICODE, "cp1252", "cp1251", "gb18030", "cp932", "cp949", "big5")


def _unreadable(path: PathLike, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be read ({error.strerror}). Check the path.")


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    """A file's content, or a message that says why not."""
    try:
        size = os.stat(path).st_size
        limits.check_size(f"{path}: size in bytes", size, limit, "Keep only the part you need.")
        return Path(path).read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from None


def read_head(path: PathLike, size: int) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError as error:
        raise _unreadable(path, error) from None


def decode(raw: bytes, name: str, encoding: str | None = None) -> str:
    """Bytes as text."""
    try:
        return raw.decode(encoding or encoding_of(raw)).lstrip("\ufeff")
    except (LookupError, UnicodeError) as error:
        remedy = (
            ("Check ", Setting("encoding"), ", or save it as UTF-8.")
            if encoding
            else ("Save it as UTF-8.",)
        )
        raise InputError(f"{name}: this is not readable as text ({error}). ", *remedy) from None


def encoding_of(raw: bytes) -> str:
    from chardet import detect

    found = detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1, compat_names=False)
    return found["encoding"] or "utf-8"


def read_yaml(path: PathLike) -> Any:
    """The document in a YAML file."""
    return parse_yaml(decode(read_bytes(path, limits.DOCUMENT_BYTES), str(path)), str(path))


def parse_yaml(text: str, name: str) -> Any:
    """A YAML document whose scalars stay text, so that `007` and `no` are names.

    Empty values and `null` are None; the pydantic model that reads the document converts the rest.
    """
    import yaml

    # Aliases can multiply a small file without bound.
    budget = limits.DOCUMENT_BYTES // 4

    def build(node: Any, depth: int) -> Any:
        nonlocal budget
        budget -= 1
        if depth > limits.NESTING or budget < 0:
            raise RecursionError
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [build(item, depth + 1) for item in node.value]
        mapping = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in mapping:
                line = key.start_mark.line + 1
                raise InputError(f"{name}, line {line}: each key must be a name, given once.")
            mapping[key.value] = build(item, depth + 1)
        return mapping

    try:
        root = yaml.compose(text, Loader=yaml.SafeLoader)
        return None if root is None else build(root, 0)
    except yaml.YAMLError as error:
        problem = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise InputError(f"{name}: not valid YAML: {problem}") from None
    except RecursionError:
        raise InputError(
            f"{name}: nested more than {limits.NESTING} levels deep, or its aliases expand too "
            "far. Write the settings out flat."
        ) from None


def parse_json(text: str, name: str, *, lines: bool = False, **hooks: Any) -> Any:
    """A JSON document, or a list with the document of each line."""

    def distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        record = dict(pairs)
        if len(record) < len(pairs):
            keys = [key for key, _ in pairs]
            twice = next(key for key in keys if keys.count(key) > 1)
            raise InputError(f"{name}: the key {twice!r} stands twice in one object. Keep one.")
        return record

    decode = json.JSONDecoder(object_pairs_hook=distinct, **hooks).decode
    if not text.strip():
        raise InputError(f"{name}: the file is empty. Check that it was saved whole.")
    documents, offset = [], 0
    try:
        for offset, line in enumerate(text.split("\n") if lines else [text]):  # noqa: B007
            if line.strip():
                documents.append(decode(line))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {offset + error.lineno}: not valid JSON ({error.msg}). Correct it; "
            "a file with a record on each line must be named .jsonl."
        ) from None
    except RecursionError:
        raise too_deep(name) from None
    return documents if lines else documents[0]


def too_deep(name: str) -> InputError:
    return InputError(f"{name}: nested more than {limits.NESTING} levels deep. Save flat records.")
