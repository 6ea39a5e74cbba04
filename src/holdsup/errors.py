"""What holdsup says about input: refusals and notes.

A message that speaks of an option holds it as a `Setting`. It is put into words only when shown:
as a keyword in Python, and as a flag on the command line.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Setting:
    """An option by its keyword, and the value to give it, if any."""

    keyword: str
    value: Any = None


Part = str | Setting
Spelling = Callable[[Setting], str]


def as_keyword(setting: Setting) -> str:
    keyword, value = setting.keyword, setting.value
    return f"`{keyword}`" if value is None else f"{keyword}={value!r}"


def worded(parts: Iterable[Part], spell: Spelling = as_keyword) -> str:
    return "".join(spell(part) if isinstance(part, Setting) else str(part) for part in parts)


class InputError(ValueError):
    """Input that holdsup cannot use. Its parts give the problem, then the remedy."""

    def __init__(self, *parts: Part) -> None:
        super().__init__(*parts)

    def __str__(self) -> str:
        return worded(self.args)


@dataclass(frozen=True)
class Note:
    """Something that was dropped, filled in or is doubtful.

    `message` names no option, since it may be published; `advice` does. `brief` stands for a long
    message in the verdict and the methods paragraph.
    """

    code: str
    message: str
    advice: tuple[Part, ...] = ()
    brief: str | None = None

    def text(self, spell: Spelling = as_keyword) -> str:
        """The message and the advice."""
        return f"{self.message} {worded(self.advice, spell)}".rstrip()


def check_choice(parameter: Part, value: object, allowed: Collection[str]) -> None:
    """Refuse a value that is not one of the allowed names."""
    if not isinstance(value, str) or value not in allowed:
        raise InputError(parameter, f" must be one of {', '.join(allowed)}; got {value!r}.")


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
