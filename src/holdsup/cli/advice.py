"""The whole command that a refusal advises."""

import inspect
import shlex
from collections.abc import Mapping
from typing import Any, get_args

from holdsup.declaring import Declared, applied, as_flag, as_list
from holdsup.errors import Fix, Setting
from holdsup.kinds import KINDS


def next_command(
    name: str,
    signature: inspect.Signature,
    given: Mapping[str, Any],
    options: type[Declared],
    keywords: Mapping[str, Any],
    fix: Fix,
) -> str:
    """The command that was `given`, of which `keywords` are the library's options, once fixed."""
    if fix.kind:
        name, options = KINDS[fix.kind].command, KINDS[fix.kind].options
    changed = applied(fix, options, keywords)
    touched = dict.fromkeys([*fix.drop, *(setting.keyword for setting in fix.settings)])
    words = ["holdsup", name]
    for key, parameter in signature.parameters.items():
        value, flag = given.get(key), get_args(parameter.annotation)[1].default
        if key in touched or (fix.kind and key in keywords) or value == parameter.default:
            continue
        for text in map(shlex.quote, as_list(value)):
            words += (
                [text] if not isinstance(flag, str) else [flag] if value is True else [flag, text]
            )
    words += [as_flag(Setting(key, changed[key])) for key in touched if key in changed]
    return " ".join(words)
