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


@dataclass(frozen=True)
class Fix:
    """A change of options that answers a refusal. The command line prints it as a whole command.

    Its `settings` are added to an option that repeats, once the options in `drop` are gone. With a
    `kind` of comparison, they are all the options of that other kind.
    """

    settings: tuple[Setting, ...] = ()
    drop: tuple[str, ...] = ()
    kind: str | None = None

    def then(self, other: "Fix") -> "Fix":
        if other.kind:
            return other
        kept = (setting for setting in self.settings if setting.keyword not in other.drop)
        return Fix((*kept, *other.settings), (*self.drop, *other.drop), self.kind)


def adding(**settings: Any) -> Fix:
    return Fix(tuple(Setting(*item) for item in settings.items()))


def instead(**settings: Any) -> Fix:
    """These values in place of any that were given."""
    return Fix(adding(**settings).settings, tuple(settings))


def leave_out(*keywords: str) -> Fix:
    return Fix(drop=keywords)


Part = str | Setting | Fix
Spelling = Callable[[Setting], str]


def as_keyword(setting: Setting) -> str:
    keyword, value = setting.keyword, setting.value
    return f"`{keyword}`" if value is None else f"{keyword}={value!r}"


def worded(parts: Iterable[Part], spell: Spelling = as_keyword) -> str:
    def words(part: Part) -> str:
        if isinstance(part, Fix):
            return " and ".join(map(spell, part.settings or map(Setting, part.drop)))
        return spell(part) if isinstance(part, Setting) else str(part)

    return "".join(map(words, parts))


def either(choices: Iterable[Part]) -> list[Part]:
    """The choices with 'or' between them."""
    return [part for choice in choices for part in (" or ", choice)][1:]


class InputError(ValueError):
    """Input that holdsup cannot use. Its parts give the problem, then the remedy.

    `fixes` are the changes of options to choose from, each of which is enough.
    """

    def __init__(self, *parts: Part) -> None:
        super().__init__(*parts)
        self.fixes = tuple(part for part in parts if isinstance(part, Fix))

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
    advice: tuple[str | Setting, ...] = ()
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
