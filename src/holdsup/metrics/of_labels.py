"""Metrics of predicted labels. TP, FP, TN and FN count true and false positives and negatives."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from holdsup.arrays import Floats, observed_mean, ratio
from holdsup.metrics.formula import Denominator, Formula, Influence
from holdsup.metrics.sums import Rows, Sum, Tally

_CALLED_POSITIVE = ("recall", 1), ("miss", 0)


def class_sizes(rows: Rows) -> Sum:
    return Tally(rows, bins=rows.truth.codes, n_bins=len(rows.truth.classes))


def _called(rows: Any) -> Sum:
    """Bin 2k holds the wrong calls of class k, and 2k + 1 the right ones."""
    labels = rows.output.labels
    bins = 2 * labels + (labels == rows.truth.codes)
    return Tally(rows, bins=bins, n_bins=2 * len(rows.truth.classes) + 2)


def _confusion(called: Floats) -> tuple[Floats, Floats]:
    """Hits and calls for each class of the truth."""
    hits = called[1:-2:2]
    return hits, hits + called[0:-2:2]


def _accuracy(called: Floats) -> Floats:
    return ratio(called[1::2].sum(axis=0), called.sum(axis=0))


def _error_rate(called: Floats) -> Floats:
    return ratio(called[::2].sum(axis=0), called.sum(axis=0))


def _selection_rate(called: Floats) -> Floats:
    return ratio(called[2] + called[3], called.sum(axis=0))


def _fraction(measure: str, actual: Floats, called: Floats) -> tuple[Floats, Floats]:
    """For each class, then for all labels that the truth never has: numerator and denominator."""
    hits, calls = called[1::2], called[::2] + called[1::2]
    actual = np.concatenate([actual, np.zeros_like(actual[:1])])
    return {
        "precision": (hits, calls),
        "recall": (hits, actual),
        "miss": (actual - hits, actual),
        "f1": (2 * hits, actual + calls),
        "jaccard": (hits, actual + calls - hits),
    }[measure]


def _of_class(measure: str, code: int, actual: Floats, called: Floats) -> Floats:
    top, bottom = _fraction(measure, actual, called)
    share = np.clip(ratio(top[code], bottom[code]), 0, 1)
    # Without positives, F1 is 0 for any model that errs and undefined for one that does not.
    return share if measure == "precision" else np.where(actual[code] > 0, share, np.nan)


def _denominator(measure: str, code: int, actual: Floats, called: Floats) -> Floats:
    return _fraction(measure, actual, called)[1][code]


def _averaged(measure: str, average: str, actual: Floats, called: Floats) -> Floats:
    """Over the classes that occur or are called. One that is never called scores 0: left out, it
    would reward a model for avoiding hard classes."""
    each = np.clip(ratio(*_fraction(measure, actual, called), 0.0), 0, 1)
    if average == "weighted":
        return observed_mean(each[:-1], 0, actual)
    return observed_mean(each, 0, _fraction("f1", actual, called)[1] > 0)


def _several_classes(actual: Floats) -> np.ndarray:
    return (actual > 0).sum(axis=0) > 1


def _balanced_accuracy(actual: Floats, called: Floats) -> Floats:
    recalls = np.minimum(ratio(_confusion(called)[0], actual), 1)
    return np.where(_several_classes(actual), observed_mean(recalls, 0), np.nan)


def _mcc(actual: Floats, called: Floats) -> Floats:
    """0 for a model that always calls one class."""
    hits, calls = _confusion(called)
    total, every_call = actual.sum(axis=0), called[::2] + called[1::2]
    true_spread = (actual * (total - actual)).sum(axis=0)
    call_spread = (every_call * (every_call.sum(axis=0) - every_call)).sum(axis=0)
    covariance = hits.sum(axis=0) * total - (actual * calls).sum(axis=0)
    mcc = np.clip(ratio(covariance, np.sqrt(true_spread * call_spread), 0.0), -1, 1)
    return np.where(_several_classes(actual), mcc, np.nan)


def _kappa(actual: Floats, called: Floats) -> Floats:
    hits, calls = _confusion(called)
    total, by_chance = actual.sum(axis=0), (actual * calls).sum(axis=0)
    kappa = ratio(hits.sum(axis=0) * total - by_chance, total**2 - by_chance)
    return np.where(_several_classes(actual), np.clip(kappa, -1, 1), np.nan)


def _share_called(code: int | None, rows: Any) -> Influence:
    """Of the rows of a class, or of all, the share that is called positive."""
    weight = rows.weights * (True if code is None else rows.truth.codes == code)
    called, size = rows.output.labels == 1, rows.total(weight)
    share = np.minimum(ratio(rows.total(weight * called), size), 1)
    return Influence(share, ratio(weight * (called - share[rows.site]), size[rows.site]))


def _for_class(
    definition: str, measure: str, code: int, rests_on: str, below: str | None = None
) -> Formula:
    """It is a proportion of what it rests on, unless something else is `below` the line."""
    return Formula(
        definition,
        "labels",
        (class_sizes, _called),
        partial(_of_class, measure, code),
        rests_on,
        proportion=below is None,
        two_classes_only=True,
        denominator=Denominator(below or rests_on, partial(_denominator, measure, code)),
        influence=partial(_share_called, code) if (measure, code) in _CALLED_POSITIVE else None,
    )


def _over_classes(definition: str, compute: Callable[..., Floats]) -> Formula:
    return Formula(definition, "labels", (class_sizes, _called), compute, "classes")


_ACCURACY = Formula("right labels / rows", "labels", (_called,), _accuracy, proportion=True)
_ERROR_RATE = Formula("wrong labels / rows", "labels", (_called,), _error_rate, proportion=True)
AVERAGED = ("precision", "recall", "f1", "jaccard")
"""With more than two classes, these are their means over the classes."""

OF_LABELS = {
    "accuracy": _ACCURACY,
    "error_rate": _ERROR_RATE,
    "hamming_loss": _ERROR_RATE,
    "kappa": _over_classes("(accuracy − c) / (1 − c), where c is the accuracy of chance", _kappa),
    "balanced_accuracy": _over_classes("the mean of the classes' recalls", _balanced_accuracy),
    "mcc": _over_classes("the correlation of true and predicted class indicators", _mcc),
    "selection_rate": Formula(
        "(TP + FP) / rows",
        "labels",
        (_called,),
        _selection_rate,
        proportion=True,
        two_classes_only=True,
        influence=partial(_share_called, None),
    ),
    "precision": _for_class("TP / (TP + FP)", "precision", 1, "predicted positives"),
    "npv": _for_class("TN / (TN + FN)", "precision", 0, "predicted negatives"),
    "recall": _for_class("TP / (TP + FN)", "recall", 1, "positives"),
    "specificity": _for_class("TN / (TN + FP)", "recall", 0, "negatives"),
    "fnr": _for_class("FN / (TP + FN)", "miss", 1, "positives"),
    "fpr": _for_class("FP / (TN + FP)", "miss", 0, "negatives"),
    "f1": _for_class(
        "2 TP / (2 TP + FP + FN)", "f1", 1, "positives", "positives plus predicted positives"
    ),
    "jaccard": _for_class(
        "TP / (TP + FP + FN)", "jaccard", 1, "positives", "rows that are or are predicted positive"
    ),
    **{
        f"{measure}_{average}": _over_classes(
            f"the mean of each class's {measure}{by}", partial(_averaged, measure, average)
        )
        for measure in AVERAGED
        for average, by in (("macro", ""), ("weighted", ", weighted by its rows"))
    },
    **{f"{measure}_micro": _ACCURACY for measure in ("precision", "recall", "f1")},
}
