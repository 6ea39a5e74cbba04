"""Checks that the quantifiers, protocols and measures share."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Floats, Ints, as_floats, rounding_slack
from holdsup.errors import InputError
from holdsup.wording import listing

PREVALENCE_SLACK = 1e-4


class NotIdentifiableError(InputError):
    """The classifier's outputs are the same for different prevalences."""


def check_count(parameter: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{parameter} must be a whole number, {least} or more; got {value!r}.")


def check_positive(parameter: str, value: Any) -> None:
    """Refuse anything but a finite number above 0."""
    if not isinstance(value, int | float | np.number) or not 0 < value < np.inf:
        raise InputError(f"{parameter} must be a number above 0; got {value!r}.")


def _check_shares(parameter: str, shares: Floats, slack: float) -> None:
    rows = shares.reshape(-1, shares.shape[-1])
    bad = ~((np.abs(rows.sum(-1) - 1) <= slack) & (rows >= -1e-9).all(-1))
    if bad.any():
        first = int(bad.argmax())
        raise InputError(
            f"Each row of {parameter} must be shares from 0 to 1 that sum to 1, with no NaN; "
            f"row {first} is {listing(f'{share:.6g}' for share in rows[first])}."
        )


def check_prevalences(parameter: str, values: Any) -> Floats:
    """Vectors on the simplex along the last axis."""
    shares = as_floats(parameter, values)
    if shares.ndim == 0 or shares.shape[-1] < 2 or shares.size == 0:
        raise InputError(
            f"{parameter} needs a share for each of two or more classes; got shape {shares.shape}."
        )
    _check_shares(parameter, shares, PREVALENCE_SLACK)
    return shares


def check_pair(true: Any, predicted: Any) -> tuple[Floats, Floats]:
    """True and estimated prevalences of one shape."""
    p = check_prevalences("true_prevalences", true)
    q = check_prevalences("predicted_prevalences", predicted)
    if p.shape != q.shape:
        raise InputError(
            f"true_prevalences has shape {p.shape} and predicted_prevalences {q.shape}. "
            "Give one estimate for each sample and class."
        )
    return p, q


def check_probabilities(values: Any, n_classes: int) -> Floats:
    """A row for each case that sums to exactly 1. One column is the second of two classes."""
    shares = as_floats("probabilities", values)
    if n_classes == 2 and shares.shape[1:] in ((), (1,)):
        shares = np.column_stack([1 - shares.ravel(), shares.ravel()])
    if shares.ndim != 2 or shares.shape[1] != n_classes or not len(shares):
        raise InputError(
            f"probabilities must have a row for each case and a column for each of the "
            f"{n_classes} classes; got shape {shares.shape}."
        )
    _check_shares("probabilities", shares, rounding_slack(n_classes))
    shares = shares.clip(0)
    return shares / shares.sum(1, keepdims=True)


def encode_labels(y: Any, classes: Any = None) -> tuple[np.ndarray, Ints]:
    """The classes (sorted, unless given) and each row's position among them."""
    labels = np.asarray(y)
    if labels.shape[1:] == (1,):
        labels = labels[:, 0]
    if labels.ndim != 1 or pd.isna(labels).any():
        raise InputError("y must hold one label for each row, and none may be missing.")
    known = np.unique(labels) if classes is None else np.asarray(classes)
    if known.ndim != 1 or len(known) < 2 or not pd.Index(known).is_unique:
        raise InputError(
            f"Prevalence needs two or more different classes; got {listing(known.ravel())}."
        )
    codes = pd.Index(known).get_indexer(pd.Index(labels))
    if (codes < 0).any():
        raise InputError(
            f"y has the labels {listing(np.unique(labels[codes < 0]))}, which are not among the "
            f"classes {listing(known)}."
        )
    return known, codes.astype(np.int64)


def check_same_length(X: Any, codes: Ints, parameter: str = "X") -> None:
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    if n_rows != len(codes):
        raise InputError(f"{parameter} has {n_rows:,} rows and y has {len(codes):,} labels.")
