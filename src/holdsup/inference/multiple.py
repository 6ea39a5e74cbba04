"""The family of pairs that is tested, and the correction for testing many."""

from collections.abc import Sequence
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Bools, Floats, Ints
from holdsup.errors import InputError, Setting
from holdsup.wording import listing, matches


def holm(p: ArrayLike) -> Floats:
    """Holm's adjusted p-values along the last axis. A NaN is no test, and stays NaN.

    The i-th smallest of m is multiplied by m - i + 1, raised to the largest such product before
    it, and capped at 1.

    Args:
        p: (..., tests), each row one family of p-values.

    Example:
        >>> from holdsup.inference import holm
        >>> holm([0.01, 0.04, 0.03, float("nan")]).round(2).tolist()
        [0.03, 0.06, 0.06, nan]
    """
    return _step_down(np.asarray(p, dtype=float))


def holm_of_all_pairs(p: Floats, methods: int) -> Floats:
    """Shaffer's second step: once one pair differs, at most the pairs of all methods but one can
    be equal. That takes pairs that were all compared on the same cases."""
    return _step_down(p, max(comb(methods - 1, 2), 1))


def _step_down(p: Floats, most_after_first: int | None = None) -> Floats:
    order = np.argsort(p, axis=-1)
    remaining = (~np.isnan(p)).sum(axis=-1, keepdims=True) - np.arange(p.shape[-1])
    if most_after_first is not None:
        remaining[..., 1:] = np.minimum(remaining[..., 1:], most_after_first)
    stepped = np.maximum.accumulate(np.take_along_axis(p, order, -1) * remaining, axis=-1)
    adjusted = np.empty(p.shape)
    np.put_along_axis(adjusted, order, np.minimum(stepped, 1), -1)
    return adjusted


def clear_of_zero(
    difference: Floats, low: Floats, high: Floats, claimed: Bools
) -> tuple[Floats, Floats]:
    """Intervals that hold all at once, cut at 0 where the later steps of a test settle the sign."""
    return (
        np.where(claimed & (difference > 0), np.maximum(low, 0), low),
        np.where(claimed & (difference < 0), np.minimum(high, 0), high),
    )


def find_baseline(name: str | None, methods: Sequence[str], option: str = "baseline") -> str | None:
    """The method of this name, in any case."""
    found = [] if name is None else matches(str(name), methods)
    if name is not None and len(found) != 1:
        choices = listing(map(repr, methods), 12)
        raise InputError(
            Setting(option), f" must name one method; got {name!r}. Choose from {choices}."
        )
    return found[0] if found else None


def family_of(methods: Sequence[str], baseline: str | None) -> tuple[Ints, Ints]:
    """The indices a < b of all pairs, or of those with the baseline."""
    if baseline is None:
        first, second = np.triu_indices(len(methods), 1)
        return first, second
    others = np.delete(np.arange(len(methods)), own := list(methods).index(baseline))
    return np.minimum(others, own), np.maximum(others, own)
