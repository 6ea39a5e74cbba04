"""The metrics that are computed from predictions, by name."""

import inspect
from collections.abc import Callable

from holdsup.errors import InputError, Setting, instead
from holdsup.items import Truth
from holdsup.metrics.formula import Formula
from holdsup.metrics.of_calibration import OF_CALIBRATION
from holdsup.metrics.of_labels import AVERAGED, OF_LABELS
from holdsup.metrics.of_scores import OF_SCORES
from holdsup.metrics.of_values import OF_VALUES

FORMULAS: dict[str, Formula | Callable[..., Formula]] = {
    **OF_LABELS,
    **OF_SCORES,
    **OF_CALIBRATION,
    **OF_VALUES,
}
"""An entry that is a function takes the metric's parameters, which are numbers. One whose name ends
in @ is what that metric means if it is given any."""


def formula_of(name: str) -> Formula:
    """From 'auc' or, with parameters by position or by name, 'ece@20' and 'ece@bins=20'."""
    stem, at, listed = name.partition("@")
    entry = FORMULAS.get(stem + at) or FORMULAS[stem]
    if isinstance(entry, Formula):
        if at:
            raise InputError(f"{stem} takes no parameter. Leave out '@{listed}'.")
        return entry
    signature = inspect.signature(entry)
    given = [item.rpartition("=") for item in listed.split(",")] if at else []
    try:
        bound = signature.bind(
            *(float(value) for key, _, value in given if not key),
            **{key.strip().casefold(): float(value) for key, _, value in given if key},
        )
    except (TypeError, ValueError):
        usage = ",".join(f"{parameter}=NUMBER" for parameter in signature.parameters)
        raise InputError(f"Cannot read the metric {name!r}. Write {stem}@{usage}.") from None
    return entry(*bound.args, **bound.kwargs)


def definition_of(name: str) -> str:
    """Also of a metric that is named without a parameter that it needs."""
    if callable(entry := FORMULAS.get(name)):
        parameters = inspect.signature(entry).parameters.values()
        return entry(**{p.name: 0.5 for p in parameters if p.default is p.empty}).definition
    return formula_of(name).definition


def check_truth(name: str, formula: Formula, truth: Truth) -> None:
    """Times to an event go with the metrics that are made for them, and with no others."""
    if formula.survival and truth.times is None:
        raise InputError(
            f"{name} needs the time as the truth, and ",
            Setting("event_col"),
            " for whether that time ended in the event. For an outcome of yes or no, choose auc.",
        )
    if truth.times is not None and not formula.survival:
        raise InputError(
            f"{name} would take a censored case for one without an event. With ",
            Setting("event_col"),
            ", choose ",
            instead(metrics="c_index"),
            ".",
        )


def formula_for(name: str, truth: Truth) -> Formula:
    """With more than two classes, the metrics of one class are their means over the classes."""
    many = len(truth.classes) > 2
    if many and name in AVERAGED:
        name = f"{name}_macro"
    formula = formula_of("auc" if not many and name.startswith("auc_") else name)
    check_truth(name, formula, truth)
    if many and formula.two_classes_only:
        raise InputError(f"{name} needs two classes; the truth has {len(truth.classes)}.")
    return formula
