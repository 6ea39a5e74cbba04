"""Follows the advice of every refusal that any test meets."""

from functools import wraps

import holdsup
from holdsup import api, io, options
from holdsup.declaring import applied
from holdsup.errors import InputError
from holdsup.kinds import KINDS

_OPTIONS = {kind.function: kind.options for kind in KINDS.values()}
_OPTIONS["read_scores"] = options.ScoreReading


def followed(name, source, keywords, fix):
    """What the function of this name gives once the fix is applied."""
    name = KINDS[fix.kind].function if fix.kind else name
    return _PLAIN[name](source, **applied(fix, _OPTIONS[name], keywords))


def _following(name, function):
    @wraps(function)
    def call(*args, **keywords):
        try:
            return function(*args, **keywords)
        except InputError as error:
            (_, source), *given = function.__signature__.bind(*args, **keywords).arguments.items()
            for fix in error.fixes:
                try:
                    result = followed(name, source, dict(given), fix)
                except InputError as again:
                    raise AssertionError(f"{error}\nThat advice leads to: {again}") from None
                assert len(getattr(result, "ranking", None) or result.methods) > 0
            raise

    return call


_PLAIN = {name: getattr(holdsup, name) for name in _OPTIONS}


def install():
    for name, function in _PLAIN.items():
        wrapped = _following(name, function)
        for module in holdsup, io if name == "read_scores" else api:
            setattr(module, name, wrapped)
