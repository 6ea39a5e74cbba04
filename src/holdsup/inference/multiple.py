"""The family of pairs that is tested, and the correction for testing many."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats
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
    p = np.asarray(p, dtype=float)
    order = np.argsort(p, axis=-1)
    remaining = (~np.isnan(p)).sum(axis=-1, keepdims=True) - np.arange(p.shape[-1])
    stepped = np.maximum.accumulate(np.take_along_axis(p, order, -1) * remaining, axis=-1)
    adjusted = np.empty(p.shape)
    np.put_along_axis(adjusted, order, np.minimum(stepped, 1), -1)
    return adjusted


def find_baseline(name: str | None, methods: Sequence[str]) -> str | None:
    """The method of this name, in any case."""
    found = [] if name is None else matches(str(name), methods)
    if name is not None and len(found) != 1:
        choices = listing(map(repr, methods), 12)
        raise InputError(
            Setting("baseline"), f" must name one method; got {name!r}. Choose from {choices}."
        )
    return found[0] if found else None


def family_of(methods: Sequence[str], baseline: str | None) -> list[tuple[int, int]]:
    """The indices of all pairs, or of those with the baseline."""
    if baseline is None:
        return list(combinations(range(len(methods)), 2))
    own = list(methods).index(baseline)
    return [(min(own, m), max(own, m)) for m in range(len(methods)) if m != own]
