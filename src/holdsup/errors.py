"""What holdsup says about input: refusals and notes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any


class InputError(ValueError):
    """Input that holdsup cannot use. The message gives the problem, then the remedy."""


@dataclass(frozen=True)
class Note:
    """Something that was dropped, filled in or is doubtful."""

    code: str
    message: str


def check_choice(parameter: str, value: object, allowed: Collection[str]) -> None:
    """Refuse a value that is not one of the allowed names."""
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{parameter} must be one of {', '.join(allowed)}; got {value!r}.")


def validated(kind: Any, document: object, source: str) -> Any:
    """A document as an instance of a type, or a message that names each wrong field."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(document)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, item['loc'])) or 'top level'}: {item['msg']}"
            for item in error.errors()[:5]
        ]
        raise InputError(f"{source}: {'; '.join(problems)}") from None
