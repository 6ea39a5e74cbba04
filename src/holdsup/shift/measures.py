"""Errors of an estimate q of the prevalence p, over the last axis of any batch of samples.

`eps` is additive smoothing, (p + eps) / (1 + K eps) for K classes, which keeps ratios finite
when a class is absent. The convention is 1 / (2 × the sample's size).
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from holdsup.arrays import Floats
from holdsup.errors import InputError, Part, Setting, check_choice
from holdsup.shift.checks import check_pair, check_positive, check_prevalences

DEFAULT_SMOOTHING = 1e-3


def _smoothed(true: Any, predicted: Any, eps: float) -> tuple[Floats, Floats]:
    check_positive("The smoothing eps", eps)
    p, q = check_pair(true, predicted)
    total = 1 + p.shape[-1] * eps
    return (p + eps) / total, (q + eps) / total


def ae(true: Any, predicted: Any) -> Floats:
    """mean |q − p|: the absolute error.

    Args:
        true, predicted: The prevalences p and q, of one shape. The last axis holds the shares of
            the K classes, which sum to 1; the result has the other axes.

    Example:
        >>> from holdsup.shift import ae
        >>> round(float(ae([0.5, 0.5], [0.4, 0.6])), 2)
        0.1
    """
    p, q = check_pair(true, predicted)
    return np.abs(q - p).mean(-1)


def se(true: Any, predicted: Any) -> Floats:
    """mean (q − p)²: the squared error.

    Args:
        true, predicted: The prevalences p and q, of one shape. The last axis holds the shares of
            the K classes, which sum to 1; the result has the other axes.

    Example:
        >>> from holdsup.shift import se
        >>> round(float(se([0.5, 0.5], [0.4, 0.6])), 2)
        0.01
    """
    p, q = check_pair(true, predicted)
    return np.square(q - p).mean(-1)


def nae(true: Any, predicted: Any) -> Floats:
    """Σ |q − p| / (2 (1 − min p)): the absolute error as a share of the worst possible.

    Args:
        true, predicted: The prevalences p and q, of one shape. The last axis holds the shares of
            the K classes, which sum to 1; the result has the other axes.

    Example:
        >>> from holdsup.shift import nae
        >>> round(float(nae([0.5, 0.5], [0.4, 0.6])), 2)
        0.2
    """
    p, q = check_pair(true, predicted)
    return np.abs(q - p).sum(-1) / (2 * (1 - p.min(-1)))


def rae(true: Any, predicted: Any, eps: float = DEFAULT_SMOOTHING) -> Floats:
    """mean |q − p| / (p + eps): the relative absolute error.

    Args:
        true, predicted: The prevalences p and q, of one shape. The last axis holds the shares of
            the K classes, which sum to 1; the result has the other axes.
        eps: Smoothing, above 0, which keeps the ratio finite when a class is absent.

    Example:
        >>> from holdsup.shift import rae
        >>> round(float(rae([0.5, 0.5], [0.4, 0.6])), 2)
        0.2
    """
    p, q = _smoothed(true, predicted, eps)
    return (np.abs(q - p) / p).mean(-1)


def nrae(true: Any, predicted: Any, eps: float = DEFAULT_SMOOTHING) -> Floats:
    """Σ (|q − p| / p) / (K − 1 + (1 − min p) / min p), smoothed: RAE as a share of the worst.

    Args:
        true, predicted: The prevalences p and q, of one shape. The last axis holds the shares of
            the K classes, which sum to 1; the result has the other axes.
        eps: Smoothing, above 0: each share x becomes (x + eps) / (1 + K eps).

    Example:
        >>> from holdsup.shift import nrae
        >>> round(float(nrae([0.5, 0.5], [0.4, 0.6])), 2)
        0.2
    """
    p, q = _smoothed(true, predicted, eps)
    return (np.abs(q - p) / p).sum(-1) / (p.shape[-1] - 2 + 1 / p.min(-1))


def kld(true: Any, predicted: Any, eps: float = DEFAULT_SMOOTHING) -> Floats:
    """Σ p log(p / q), smoothed: the Kullback-Leibler divergence.

    Args:
        true, predicted: The prevalences p and q, of one shape. The last axis holds the shares of
            the K classes, which sum to 1; the result has the other axes.
        eps: Smoothing, above 0: each share x becomes (x + eps) / (1 + K eps).

    Example:
        >>> from holdsup.shift import kld
        >>> round(float(kld([0.5, 0.5], [0.4, 0.6])), 2)
        0.02
    """
    p, q = _smoothed(true, predicted, eps)
    return (p * np.log(p / q)).sum(-1)


def nkld(true: Any, predicted: Any, eps: float = DEFAULT_SMOOTHING) -> Floats:
    """2 e^KLD / (e^KLD + 1) − 1: the divergence on a scale from 0 to 1.

    Args:
        true, predicted: The prevalences p and q, of one shape. The last axis holds the shares of
            the K classes, which sum to 1; the result has the other axes.
        eps: Smoothing, above 0: each share x becomes (x + eps) / (1 + K eps).

    Example:
        >>> from holdsup.shift import nkld
        >>> round(float(nkld([0.5, 0.5], [0.4, 0.6])), 2)
        0.01
    """
    return np.tanh(kld(true, predicted, eps) / 2)


def nmd(true: Any, predicted: Any) -> Floats:
    """Σ |cumulative q − cumulative p| / (K − 1): the normalized match distance.

    It takes the classes to be in order, one step apart.

    Args:
        true, predicted: The prevalences p and q, of one shape. The last axis holds the shares of
            the K classes, which sum to 1; the result has the other axes.

    Example:
        >>> from holdsup.shift import nmd
        >>> round(float(nmd([1, 0, 0], [0, 1, 0])), 2)
        0.5
    """
    p, q = check_pair(true, predicted)
    return np.abs(np.cumsum(q - p, axis=-1)[..., :-1]).mean(-1)


_PLAIN: dict[str, Callable[[Any, Any], Floats]] = {"ae": ae, "se": se, "nae": nae, "nmd": nmd}
_SMOOTHED = {"rae": rae, "nrae": nrae, "kld": kld, "nkld": nkld}
MEASURES = {
    "ae": "absolute error",
    "se": "squared error",
    "rae": "relative absolute error",
    "nae": "normalized absolute error",
    "nrae": "normalized relative absolute error",
    "kld": "Kullback-Leibler divergence",
    "nkld": "normalized Kullback-Leibler divergence",
    "nmd": "normalized match distance",
}


_ERROR_METRIC = Setting("error_metric")


def measure_name(name: Any, parameter: Part = _ERROR_METRIC) -> str:
    """The key in MEASURES of 'ae', 'AE' or 'mae': a measure goes by the name of its mean too."""
    if isinstance(name, str) and (key := name.lower().removeprefix("m")) in MEASURES:
        return key
    check_choice(parameter, name, MEASURES)
    return name


def sample_errors(name: str, true: Any, predicted: Any, eps: float = DEFAULT_SMOOTHING) -> Floats:
    """The named measure for each sample."""
    key = measure_name(name)
    return _PLAIN[key](true, predicted) if key in _PLAIN else _SMOOTHED[key](true, predicted, eps)


def amount_of_shift(prevalences: Floats, reference: Any) -> Floats:
    """mean |p − r|: how far each sample lies from the reference prevalence r."""
    r = check_prevalences("train_prevalence", reference)
    if r.shape != prevalences.shape[-1:]:
        raise InputError(
            f"train_prevalence must be one share for each of the {prevalences.shape[-1]} classes; "
            f"got shape {r.shape}."
        )
    return np.abs(prevalences - r).mean(-1)
