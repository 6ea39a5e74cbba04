"""Which quantifiers are compared, and under what names."""

from collections.abc import Mapping
from typing import Any

from holdsup import limits
from holdsup.errors import InputError, check_choice
from holdsup.shift.adapters import check_quantifier
from holdsup.shift.base import Quantifier
from holdsup.shift.counting import ACC, CC, PACC, PCC
from holdsup.shift.histograms import DyS, HDy
from holdsup.shift.likelihood import EMQ, KDEy
from holdsup.wording import fold

QUANTIFIERS: dict[str, type[Quantifier]] = {
    "CC": CC,
    "PCC": PCC,
    "ACC": ACC,
    "PACC": PACC,
    "EMQ": EMQ,
    "HDy": HDy,
    "DyS": DyS,
    "KDEy": KDEy,
}


def _built(item: Any, classifier: Any) -> Any:
    if isinstance(item, str):
        name = {fold(known): known for known in QUANTIFIERS}.get(fold(item), item)
        check_choice("quantifier", name, QUANTIFIERS)
        return QUANTIFIERS[name](classifier)
    check_quantifier(item)
    return item


def line_up(quantifiers: Any, n_classes: int, classifier: Any = None) -> dict[str, Any]:
    """Quantifiers by name, from a mapping or a list. None is all that suit the classes.

    One that is given by its name, such as 'EMQ', is built on `classifier`.
    """
    if quantifiers is None:
        quantifiers = [
            name
            for name, kind in QUANTIFIERS.items()
            if n_classes == 2 or not kind.two_classes_only
        ]
    if isinstance(quantifiers, Mapping):
        names, items = [str(name) for name in quantifiers], list(quantifiers.values())
    else:
        names = []
        items = list(quantifiers) if isinstance(quantifiers, list | tuple) else [quantifiers]
    if classifier is not None and not any(isinstance(item, str) for item in items):
        raise InputError("classifier goes with quantifiers given by name; these have their own.")
    limits.check_size("Quantifiers", len(items), limits.METHODS, "Compare fewer.")
    built = [_built(item, classifier) for item in items]
    names = names or [type(quantifier).__name__ for quantifier in built]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"Two quantifiers are called {twice[0]}. List each once, or name them in a dict."
        )
    if len(built) < 2:
        raise InputError(f"A comparison takes two or more quantifiers; got {len(built)}.")
    return dict(zip(names, built, strict=True))
