"""Weights of metrics: given, or derived from the normalized (..., methods, metrics) matrix.

NaN cells are left out of every statistic.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import TIE, Floats, observed_mean, ratio
from holdsup.errors import InputError, check_choice
from holdsup.wording import listing

Weights = str | Mapping[str, float] | ArrayLike
MEREC_FLOOR = 1e-3
"""MEREC divides by each value, so normalized values below this are raised to it."""
# Saaty's mean consistency index of random matrices, for 1 to 15 criteria.
_RANDOM_INDEX = (0, 0, 0.58, 0.9, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)


def _varies(z: Floats) -> np.ndarray:
    return np.fmax.reduce(z, axis=-2) - np.fmin.reduce(z, axis=-2) > TIE


def _centred(z: Floats) -> Floats:
    return z - observed_mean(z, -2)[..., None, :]


def _std(z: Floats) -> Floats:
    return np.sqrt(observed_mean(_centred(z) ** 2, -2))


def _entropy(z: Floats) -> Floats:
    shares = np.nan_to_num(ratio(z, np.nansum(z, axis=-2, keepdims=True)))
    entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=-2)
    return 1 - ratio(entropy, np.log(np.maximum((~np.isnan(z)).sum(axis=-2), 1)))


def _critic(z: Floats) -> Floats:
    centred = np.nan_to_num(_centred(z))
    unit = ratio(centred, np.sqrt((centred**2).sum(axis=-2, keepdims=True)), 0.0)
    conflict = ((1 - unit.mT @ unit) * _varies(z)[..., None, :]).sum(axis=-1)
    return _std(z) * np.where(conflict > 1e-9, conflict, 0)


def _merec(z: Floats) -> Floats:
    floored = np.maximum(z, MEREC_FLOOR)
    terms = np.nan_to_num(np.log(floored / np.fmin.reduce(floored, axis=-2, keepdims=True)))
    terms /= np.maximum((~np.isnan(z)).any(axis=-2).sum(axis=-1), 1)[..., None, None]
    whole = terms.sum(axis=-1, keepdims=True)
    return (np.log1p(whole) - np.log1p(whole - terms)).sum(axis=-2)


OBJECTIVE: dict[str, Callable[[Floats], Floats]] = {
    "entropy": _entropy,
    "std": _std,
    "critic": _critic,
    "merec": _merec,
}
WEIGHTINGS = ("equal", *OBJECTIVE)


def _given(weights: Weights, metric_ids: Sequence[str]) -> Floats:
    if isinstance(weights, Mapping):
        if set(weights) != set(metric_ids):
            raise InputError(
                f"weights must name each of {listing(metric_ids)} (see metric_ids); "
                f"got {listing(weights)}."
            )
        weights = [weights[name] for name in metric_ids]
    array = np.asarray(weights, dtype=float)
    if array.shape[-1:] != (len(metric_ids),):
        raise InputError(f"weights must have {len(metric_ids)} entries; got shape {array.shape}.")
    if not (np.isfinite(array).all() and (array >= 0).all() and array.any(axis=-1).all()):
        raise InputError("weights must be finite, none negative and not all 0.")
    return array


def weigh(z: Floats, weights: Weights, metric_ids: Sequence[str]) -> Floats:
    """Weights that sum to 1. A metric that no method has gets none."""
    present = ~np.isnan(z).all(axis=-2)
    if not isinstance(weights, str):
        raw = _given(weights, metric_ids) * present
    else:
        check_choice("weights", weights, WEIGHTINGS)
        raw = np.asarray(present, dtype=float)
        if weights in OBJECTIVE:
            varies = _varies(z)
            derived = np.where(varies, np.maximum(OBJECTIVE[weights](z), 0), 0)
            # Where the scheme has nothing to go on, the metrics that vary share equally.
            for better in (varies, derived):
                raw = np.where(better.any(axis=-1, keepdims=True), better, raw)
    return ratio(raw, raw.sum(axis=-1, keepdims=True), 0.0)


@dataclass(frozen=True)
class AhpWeights:
    """Weights from pairwise judgements. A ratio above 0.1 says that the judgements conflict."""

    weights: Floats
    consistency_ratio: float

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Floats:
        return self.weights


def ahp_weights(matrix: ArrayLike) -> AhpWeights:
    """The principal eigenvector of a matrix whose entry i, j is how many times i outweighs j.

    The weights sum to 1. For n rows and the largest eigenvalue λ, the consistency ratio is
    (λ - n)/(n - 1), divided by Saaty's mean of that for random matrices. `run` takes the result
    as its `weights`.

    Args:
        matrix: Square and positive, with 1 to 15 rows. Entry j, i is 1 / entry i, j, within 2%.

    Example:
        >>> from holdsup.mcda import ahp_weights
        >>> result = ahp_weights([[1, 2, 6], [1 / 2, 1, 3], [1 / 6, 1 / 3, 1]])
        >>> result.weights.round(2).tolist(), round(result.consistency_ratio, 2)
        ([0.6, 0.3, 0.1], 0.0)
    """
    judged = np.asarray(matrix, dtype=float)
    size = len(judged) if judged.ndim == 2 else 0
    if judged.shape != (size, size) or not 1 <= size <= len(_RANDOM_INDEX):
        raise InputError(f"matrix must be square, with 1 to 15 rows; got shape {judged.shape}.")
    if not ((judged > 0).all() and np.allclose(judged * judged.T, 1, rtol=0.02)):
        raise InputError("matrix must be positive, with each entry j, i equal to 1 / entry i, j.")
    values, vectors = np.linalg.eig(judged)
    top = values.real.argmax()
    vector = np.abs(vectors[:, top].real)
    excess = max(values.real[top] - size, 0)
    consistency = ratio(excess, (size - 1) * _RANDOM_INDEX[size - 1], 0.0)
    return AhpWeights(vector / vector.sum(), float(consistency))
