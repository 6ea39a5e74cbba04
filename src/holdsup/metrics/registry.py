"""The metrics that are computed from predictions, by name."""

import inspect
from collections.abc import Callable

from holdsup.errors import InputError
from holdsup.items import Truth
from holdsup.metrics.formula import Formula
from holdsup.metrics.of_labels import AVERAGED, OF_LABELS
from holdsup.metrics.of_scores import OF_SCORES
from holdsup.metrics.of_values import OF_VALUES

FORMULAS: dict[str, Formula | Callable[..., Formula]] = {**OF_LABELS, **OF_SCORES, **OF_VALUES}
"""An entry that is a function takes the metric's parameters, which are numbers."""


def formula_of(name: str) -> Formula:
    """From 'auc' or, with parameters by position or by name, 'ece@20' and 'ece@bins=20'."""
    stem, at, listed = name.partition("@")
    entry = FORMULAS[stem]
    if isinstance(entry, Formula):
        if at:
            raise InputError(f"{stem} takes no parameter. Leave out '@{listed}'.")
        return entry
    signature = inspect.signature(entry)
    given = [item.rpartition("=") for item in listed.split(",")] if at else []
    try:
        bound = signature.bind(
            *(float(value) for key, _, value in given if not key),
            **{key.strip(): float(value) for key, _, value in given if key},
        )
    except (TypeError, ValueError):
        usage = ",".join(f"{parameter}=NUMBER" for parameter in signature.parameters)
        raise InputError(f"Cannot read the metric {name!r}. Write {stem}@{usage}.") from None
    return entry(*bound.args)


def formula_for(name: str, truth: Truth) -> Formula:
    """With more than two classes, the metrics of one class are their means over the classes."""
    many = len(truth.classes) > 2
    formula = formula_of(f"{name}_macro" if many and name in AVERAGED else name)
    if many and formula.two_classes_only:
        raise InputError(f"{name} needs two classes; the truth has {len(truth.classes)}.")
    return formula
