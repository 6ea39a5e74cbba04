"""What holdsup says about input: refusals and notes."""

from collections.abc import Collection
from dataclasses import dataclass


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
