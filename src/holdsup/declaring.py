"""How an option is declared and checked, and how it becomes a keyword or a flag."""

import inspect
import shlex
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields
from functools import wraps
from numbers import Integral, Real
from typing import (
    Any,
    Concatenate,
    NamedTuple,
    ParamSpec,
    Protocol,
    Self,
    TypeVar,
    overload,
)

from holdsup.errors import Fix, InputError, Part, Setting
from holdsup.wording import listing

Fields = ParamSpec("Fields")
Returned = TypeVar("Returned")


class Allowed(NamedTuple):
    """The range of a number, in words and as a test."""

    words: str
    holds: Callable[[Any], bool]


def at_least(least: int) -> Allowed:
    return Allowed(f"a whole number, {least} or more", lambda value: value >= least)


@dataclass(frozen=True)
class Option:
    """What a field says of itself. Without a `metavar` it has no flag.

    `typed` is the type of what follows the flag. `parse` turns the texts of a flag that repeats
    into the keyword's value. `in_python` is added to the help in a docstring.
    """

    metavar: str | None
    help: str
    typed: type
    flag: str | None
    repeats: bool
    parse: Callable[[list[str], Setting], Any] | None
    allowed: Allowed | None
    required_as_flag: bool
    in_python: str
    recorded: bool


def option(
    metavar: str | None,
    help: str,
    typed: type = str,
    *,
    default: Any = None,
    flag: str | None = None,
    repeats: bool = False,
    parse: Callable[[list[str], Setting], Any] | None = None,
    allowed: Allowed | None = None,
    required: bool = False,
    required_as_flag: bool = False,
    in_python: str = "",
    recorded: bool = True,
) -> Any:
    """A field of a class of options. Its flag is its name, unless another is given."""
    repeats, needed = repeats or parse is not None, required or required_as_flag
    about = Option(metavar, help, typed, flag, repeats, parse, allowed, needed, in_python, recorded)
    return field(default=MISSING if required else default, metadata={Option: about})


def switch(help: str) -> Any:
    return option("", help, bool, default=False)


_FLAGS: dict[str, str] = {}


@dataclass(frozen=True)
class Declared:
    """Options that are checked when they are made."""

    def __init_subclass__(cls) -> None:
        for name, item in vars(cls).items():
            if isinstance(item, Field) and (flag := item.metadata[Option].flag):
                _FLAGS[name] = flag

    def __post_init__(self) -> None:
        for name, (about, default) in self.declared().items():
            value = getattr(self, name)
            if about.allowed is None or (value is None and default is None):
                continue
            is_number = isinstance(value, Integral if about.typed is int else Real)
            if isinstance(value, bool) or not is_number or not about.allowed.holds(value):
                raise InputError(Setting(name), f" must be {about.allowed.words}; got {value!r}.")

    @classmethod
    def refuse_lacking(cls, given: Mapping[str, Any], needed: Iterable[str]) -> None:
        """Name all that is missing at once."""
        parts: list[Part] = []
        for name in (name for name in needed if given.get(name) is None):
            parts += [" ", Setting(name), f": {cls.declared()[name][0].help}"]
        if parts:
            raise InputError("Still needed:", *parts)

    @classmethod
    def declared(cls) -> dict[str, tuple[Option, Any]]:
        """Each option and its default: the class's own first, then those that it shares."""
        found = {item.name: (item.metadata[Option], item.default) for item in fields(cls)}
        names = (name for part in cls.__mro__ for name in inspect.get_annotations(part))
        return {name: found[name] for name in names if name in found}

    @classmethod
    def within(cls, options: "Declared") -> Self:
        """These options, as far as they are among those of another class."""
        return cls(
            **{name: getattr(options, name) for name in cls.declared() if name in vars(options)}
        )

    def recorded(self) -> dict[str, Any]:
        """Those that a result keeps in its `settings`."""
        return {n: getattr(self, n) for n, (about, _) in self.declared().items() if about.recorded}


class _Decorator(Protocol[Fields]):
    """For type checkers: one or two arguments of data, then the options."""

    @overload
    def __call__(
        self, function: Callable[[Any, Any], Returned]
    ) -> Callable[Concatenate[Any, Fields], Returned]: ...

    @overload
    def __call__(
        self, function: Callable[[Any, Any, Any], Returned]
    ) -> Callable[Concatenate[Any, Any, Fields], Returned]: ...


def takes(options: Callable[Fields, Any]) -> _Decorator[Fields]:
    """Give a function the fields of a class of options as keywords, in place of its last parameter.

    Their help ends the `Args` of its docstring.
    """
    declared = options.declared()  # type: ignore[attr-defined]
    of_options = inspect.signature(options).parameters

    def decorate(function: Callable[..., Returned]) -> Any:
        own = inspect.signature(function)
        leading = list(own.parameters.values())[:-1]
        shared = sorted((of_options[name] for name in declared), key=lambda item: item.kind)
        signature = own.replace(parameters=[*leading, *shared])
        required = [p.name for p in signature.parameters.values() if p.default is p.empty]

        @wraps(function)
        def call(*args: Any, **keywords: Any) -> Returned:
            try:
                given = signature.bind_partial(*args, **keywords).arguments
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            if lacking := [name for name in required if name not in given]:
                raise TypeError(f"{function.__name__}() needs {listing(map(repr, lacking))}")
            data = [given.pop(parameter.name) for parameter in leading]
            return function(*data, options(**given))  # type: ignore[call-arg]

        call.__signature__ = signature  # type: ignore[attr-defined]
        call.__doc__ = documented(function.__doc__, declared)
        return call

    return decorate


def documented(docstring: str | None, declared: Mapping[str, tuple[Option, Any]]) -> str:
    """The docstring with an entry for each option, before its example."""
    text, heading, example = inspect.cleandoc(docstring or "").partition("\n\nExample:")
    entries = (
        textwrap.fill(
            f"{name}: {about.help} {about.in_python}",
            96,
            initial_indent=" " * 4,
            subsequent_indent=" " * 8,
        )
        for name, (about, _) in declared.items()
    )
    opening = text if "\nArgs:" in text else f"{text}\n\nArgs:"
    return "\n".join([opening, *entries]) + heading + example


def flag_of(keyword: str) -> str:
    return _FLAGS.get(keyword, f"--{keyword.replace('_', '-')}")


def texts_of(value: Any) -> list[str]:
    """What follows a flag, for each time that it is given."""
    if isinstance(value, Mapping):
        return [f"{key}={text}" for key, item in value.items() for text in as_list(item)]
    return as_list(value)


def as_flag(setting: Setting) -> str:
    """A setting as it is typed in a shell."""
    flag, value = flag_of(setting.keyword), setting.value
    if value is None or value is True:
        return flag
    return " ".join(f"{flag} {shlex.quote(text)}" for text in texts_of(value))


def applied(fix: Fix, options: type[Declared], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of a class of options once a fix is followed."""
    changed = {} if fix.kind else {k: v for k, v in keywords.items() if k not in fix.drop}
    for setting in fix.settings:
        name, new = setting.keyword, setting.value
        old = changed.get(name) if options.declared()[name][0].repeats else None
        changed[name] = _with_more(old, new) if old else new
    return changed


def _with_more(old: Any, new: Any) -> Any:
    if isinstance(new, Mapping):
        old = old if isinstance(old, Mapping) else {}
        both = old.keys() & new.keys()
        return {**old, **new} | {key: [*as_list(old[key]), *as_list(new[key])] for key in both}
    if isinstance(old, Mapping):
        old = [name if way is None else f"{name}:{way}" for name, way in old.items()]
    # A name with a direction takes the place of that name.
    named = {text.rpartition(":")[0] for text in as_list(new)} - {""}
    kept = [text for text in as_list(old) if not named & {text, text.rpartition(":")[0]}]
    return list(dict.fromkeys([*kept, *as_list(new)]))


def as_list(names: Any) -> list[str]:
    """One name, several or none. A table's headings are text, so a frame's column 0 is '0'."""
    many = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return [str(name) for name in many if name is not None]


def conditions(texts: list[str], setting: Setting) -> dict[str, list[str]]:
    """From 'COL=VALUE' and 'COL!=VALUE', whose key keeps its '!'."""
    found: dict[str, list[str]] = {}
    for condition in texts:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(setting, f" takes COL=VALUE or COL!=VALUE; got {condition!r}.")
        found.setdefault(column.strip(), []).append(value)
    return found


def column_of(condition: Any) -> tuple[str, bool]:
    """The column that a key of `where` names, and whether its values are to be left out."""
    key = str(condition)
    return key.removesuffix("!").rstrip(), key.endswith("!")


def named_weights(texts: list[str], setting: Setting) -> dict[str, float]:
    """From 'a=2' and 'b=1', or 'a=2,b=1'."""
    weights = {}
    for text in texts:
        for item in text.split(",") if all("=" in part for part in text.split(",")) else [text]:
            key, _, value = item.rpartition("=")
            if key.strip() in weights:
                raise InputError(setting, f" names {key.strip()!r} twice. Give it once.")
            try:
                weights[key.strip()] = float(value)
            except ValueError:
                key = ""
            if not key:
                raise InputError(setting, f" takes NAME=NUMBER; got {item!r}.")
    return weights


def scheme_or_weights(texts: list[str], setting: Setting) -> str | dict[str, float]:
    return texts[0] if len(texts) == 1 and "=" not in texts[0] else named_weights(texts, setting)


def share_lists(texts: list[str], setting: Setting) -> list[list[float]]:
    try:
        return [[float(share) for share in text.split(",")] for text in texts]
    except ValueError:
        raise InputError(
            setting, f" takes numbers such as 0.8,0.2; got {' '.join(texts)!r}."
        ) from None
