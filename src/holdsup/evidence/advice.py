"""Advice that is tried before it is given."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from holdsup.declaring import applied
from holdsup.errors import Fix, InputError, Part

Read = TypeVar("Read")
_ROUNDS = 3
_CHOICES = 6


def fixed(options: Any, fix: Fix) -> Any:
    return type(options)(**applied(fix, type(options), vars(options)))


def with_whole_advice(read: Callable[[Any], Read], options: Any) -> Read:
    """Try each fix of a refusal, so that all that is missing is asked for at once."""
    try:
        return read(options)
    except InputError as error:
        if not error.fixes or error.fixes[0].kind:
            raise
        later: list[tuple[Part, ...]] = []
        fixes = list(_completed(read, options, error.fixes, later, _ROUNDS))
        refusal = type(error)(*error.args, *(later[0] if later else ()))
        refusal.fixes = tuple(dict(zip(map(repr, fixes), fixes, strict=True)).values())[:_CHOICES]
        raise refusal from None


def _completed(
    read: Callable[[Any], Any],
    options: Any,
    fixes: tuple[Fix, ...],
    later: list[tuple[Part, ...]],
    rounds: int,
) -> Iterator[Fix]:
    for fix in fixes:
        try:
            if not fix.kind:
                read(fixed(options, fix))
        except InputError as error:
            later.append((" Then, with ", fix, ": ", *error.args))
            more = tuple(fix.then(each) for each in error.fixes) if rounds > 1 else ()
            yield from _completed(read, options, more, later, rounds - 1)
        else:
            yield fix
