"""Reading text, YAML and JSON."""

import json
import os
from pathlib import Path
from typing import Any

from holdsup import limits
from holdsup.errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    """A file's content, or a message that says why not."""
    try:
        size = os.stat(path).st_size
        limits.check_size(f"{path}: size in bytes", size, limit, "Keep only the part you need.")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def decode(raw: bytes, name: str) -> str:
    """UTF-8, UTF-16 or Windows-1252 bytes as text."""
    from charset_normalizer import from_bytes

    # In order of preference: nearly any UTF-8 is valid Windows-1252 too, but not the reverse.
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(raw, cp_isolation=encodings, threshold=10)
    match = min(matches, key=lambda found: encodings.index(found.encoding), default=None)
    if match is None:
        raise InputError(f"{name}: this is not a text file. Save it as UTF-8.")
    return str(match)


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
