"""Putting the truth and a model's output in each form that a metric may ask for."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Floats, rounding_slack
from holdsup.errors import InputError, Setting
from holdsup.items import Codes, ModelOutput, Truth
from holdsup.wording import count, listing

CLASSES = 10_000


def _key(label: Any) -> Any:
    """1, 1.0, '1' and True are one label, as are 'Yes' and 'yes'."""
    text = str(label).casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text


def in_order(labels: Any) -> list[Any]:
    """Numbers by size, then text by the alphabet."""
    return sorted(labels, key=lambda label: (isinstance(_key(label), str), _key(label), str(label)))


def capitals_first(labels: Any) -> list[Any]:
    """As `np.unique` sorts, and so as scikit-learn orders the columns of `predict_proba`."""
    return sorted(labels, key=lambda label: (isinstance(label, str), label))


def _codes(labels: np.ndarray, classes: tuple[Any, ...]) -> Codes:
    loose = {_key(label): code for code, label in enumerate(classes)}
    exact = {label: code for code, label in enumerate(classes)}
    rows, distinct = pd.factorize(labels)
    found = [exact.get(label, loose.get(_key(label), len(classes))) for label in distinct.tolist()]
    return np.array([*found, len(classes)], dtype=np.int16)[rows]


def encode_truth(
    truth: np.ndarray,
    pos_label: Any = None,
    predicted: Any = (),
    order: Callable[[Any], list[Any]] = in_order,
) -> Truth:
    """`predicted` labels supply the second class where the truth shows only one."""
    values = truth.astype(float, copy=False) if truth.dtype.kind in "biuf" else None
    distinct = pd.unique(truth)
    if values is not None and len(distinct) > 2 and (distinct % 1).any():
        return Truth(values)
    if len(distinct) > CLASSES:
        if values is not None:
            return Truth(values)
        raise InputError(
            f"The truth has {len(distinct):,} distinct labels, above the limit of {CLASSES:,}. "
            "Check the column, or give each row's score in place of truth and prediction."
        )
    classes, positive = order(distinct.tolist()), 1
    if len(classes) == 1:
        others = [label for label in predicted if _key(label) != _key(classes[0])]
        given = [] if pos_label is None or _key(pos_label) == _key(classes[0]) else [pos_label]
        usual = {0.0: [1], 1.0: [0], -1.0: [1]}.get(_key(classes[0]), [])
        classes = order([*classes, *(given or others[:1])])
        classes = classes if len(classes) == 2 else in_order([*classes, *usual])
    if pos_label is not None:
        positive = _codes(np.array([pos_label], dtype=object), tuple(classes))[0]
        if positive == len(classes) or len(classes) > 2:
            raise InputError(
                Setting("pos_label"),
                f" must be one of two classes; got {pos_label!r}, and the truth has "
                f"{listing(map(repr, classes))}.",
            )
        classes.append(classes.pop(positive))
    return Truth(values, _codes(truth, tuple(classes)), tuple(classes), int(positive))


def _from_matrix(name: str, matrix: Floats, truth: Truth, threshold: float | None) -> ModelOutput:
    if matrix.shape[1] != len(truth.classes):
        raise InputError(
            f"{name} has {count(matrix.shape[1], 'column')} of scores, but the truth has "
            f"{count(len(truth.classes), 'class', 'classes')}. Give one column for each class."
        )
    if not truth.binary:
        return ModelOutput(None, matrix, matrix.argmax(axis=1).astype(np.int16))
    column = truth.positive_column
    scores = matrix[:, column]
    positive = matrix.argmax(axis=1) == column if threshold is None else scores >= threshold
    return ModelOutput(None, scores, positive.astype(np.int16))


def _from_labels(values: Floats | None, labels: Codes, truth: Truth) -> ModelOutput:
    return ModelOutput(values, labels == 1 if truth.binary else None, labels)  # type: ignore[arg-type]


def cut_at(threshold: float | None) -> float:
    """The score from which a case is called positive."""
    return 0.5 if threshold is None else threshold


def _from_numbers(values: Floats, truth: Truth, threshold: float | None) -> ModelOutput:
    if not truth.classes:
        return ModelOutput(values)
    gaps = np.isnan(values)
    keys = [key for key in map(_key, truth.classes) if not isinstance(key, str)]
    if truth.binary:
        labelled = bool((np.isin(values, keys) | gaps).all())
    else:
        labelled = bool(np.isin(values, keys).any()) and not (values % 1 > 0).any()
    if labelled:
        return _from_labels(values, _codes(values, truth.classes), truth)
    if not truth.binary:
        return ModelOutput(values)
    if threshold is None and ((values < 0) | (values > 1)).any():
        return ModelOutput(values, values)
    return ModelOutput(values, values, (values >= cut_at(threshold)).astype(np.int16))


def encode_output(
    name: str, given: np.ndarray, truth: Truth, threshold: float | None
) -> ModelOutput:
    """From labels, one column of numbers, or a column for each class in the truth's order.

    NaN, or None among labels, is a row with no prediction.
    """
    if threshold is not None and not (np.isfinite(threshold) and truth.binary):
        raise InputError(
            f"A threshold must be a finite number and needs two classes; got {threshold} and "
            f"{count(len(truth.classes), 'class', 'classes')}."
        )
    gaps = pd.isna(given).reshape(len(given), -1).any(axis=1)
    if given.ndim == 2:
        output = _from_matrix(name, given.astype(float, copy=False), truth, threshold)
    elif given.dtype.kind in "biuf":
        output = _from_numbers(given.astype(float, copy=False), truth, threshold)
    else:
        labels = _codes(given, truth.classes)
        if (labels == len(truth.classes)).all():
            raise InputError(
                f"{name} holds {listing(map(repr, pd.unique(given[~gaps])), 3)}, which the truth "
                "never does. Give numbers, or the truth's own labels."
            )
        output = _from_labels(None, labels, truth)
    return replace(output, present=~gaps) if gaps.any() else output


def sum_to_one(probabilities: Floats) -> bool:
    """Whether each row does, as far as rounding allows. A row with a gap is passed over."""
    off = np.abs(probabilities.sum(axis=1) - 1)
    return not (off > rounding_slack(probabilities.shape[1])).any()


def unfit(takes: str, truth: Truth, output: ModelOutput) -> str | None:
    """Why an output cannot serve as labels, scores, probabilities or values; None if it can."""
    if takes in ("values", "log values"):
        if truth.values is None or output.values is None:
            return "it needs a number as the truth and one as the prediction"
        for side, values in ("truth", truth.values), ("prediction", output.values):
            if takes == "log values" and (values <= -1).any():
                return (
                    f"it takes log(1 + value), and a {side} is {np.nanmin(values):g}. Choose rmse, "
                    "or keep the values above -1"
                )
        return None
    if len(truth.classes) < 2:
        return "it needs a truth of two or more classes. For a quantity, choose mae, rmse or r2"
    if output.scores is None and (takes != "labels" or output.labels is None):
        return (
            f"one column of scores cannot stand for {len(truth.classes)} classes. "
            "Give a column of probabilities for each class"
        )
    if takes == "labels" and output.labels is None:
        return "the scores go outside [0, 1], so 0.5 is no natural cut. Give a threshold"
    if takes == "probabilities" and output.scores is not None:
        if ((output.scores < 0) | (output.scores > 1)).any():
            return (
                "the scores go outside [0, 1], so they are not probabilities. Convert them first, "
                "as percentages by dividing by 100"
            )
        if output.scores.ndim == 2 and not sum_to_one(output.scores):
            return "a row's probabilities do not sum to 1. Give one column for each class"
    return None
