"""Choosing rows: an order that the input's order cannot change, splits, halves and samples."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

from holdsup.arrays import Ints
from holdsup.errors import InputError, Setting
from holdsup.wording import count, listing

RowsByClass = list[Ints]
"""Row numbers, one array for each class."""


def generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The seed must be a whole number, 0 or more, or a generator; got {random_state!r}."
        ) from error


def take(X: Any, rows: Ints) -> Any:
    """Rows of an array, sparse matrix, data frame or list."""
    return _safe_indexing(X.tocsr() if sparse.issparse(X) else X, rows)


def _fingerprints(X: Any) -> np.ndarray:
    """A number for each row that depends on its contents alone."""
    if sparse.issparse(X):
        return X.tocsr() @ np.random.default_rng(0).random(X.shape[1])
    if not isinstance(X, pd.DataFrame):
        cells = np.asarray(X, dtype=None if hasattr(X, "shape") else object)
        X = pd.DataFrame(cells.reshape(len(cells), -1))
    return pd.util.hash_pandas_object(X, index=False, categorize=False).to_numpy()


def rows_by_class(X: Any, codes: Ints, n_classes: int) -> RowsByClass:
    """Each class's rows in an order set by their contents, so shuffled input draws alike."""
    order = np.argsort(_fingerprints(X))
    order = order[np.argsort(codes[order], kind="stable")]
    return np.split(order, np.bincount(codes, minlength=n_classes).cumsum()[:-1])


def sizes(rows: RowsByClass) -> Ints:
    return np.array([len(members) for members in rows])


def split(
    rows: RowsByClass, classes: np.ndarray, test_size: Any, rng: np.random.Generator, least: int = 1
) -> tuple[RowsByClass, RowsByClass]:
    """Rows to fit on and rows to sample from, with at least `least` of each class in both."""
    have = sizes(rows)
    is_number = isinstance(test_size, int | float | np.number) and not isinstance(test_size, bool)
    share = test_size / have.sum() if isinstance(test_size, int | np.integer) else test_size
    if not is_number or not 0 < share < 1:
        raise InputError(
            Setting("test_size"),
            " must be a share between 0 and 1, or a number of rows, that leaves rows on "
            f"both sides: those that fit a quantifier never test it. Got {test_size!r}.",
        )
    if (scarce := have < 2 * least).any():
        named = (
            f"'{c}' has {count(n, 'row')}"
            for c, n in zip(classes[scarce], have[scarce], strict=True)
        )
        raise InputError(
            f"Each class needs {count(least, 'row')} to fit on and {least} more to test on, but "
            f"class {listing(named)}. Add rows, or merge or leave out the rarest classes."
        )
    held = np.rint(have * share).astype(int).clip(least, have - least)
    shuffled = [rng.permutation(members) for members in rows]
    return (
        [members[n:] for members, n in zip(shuffled, held, strict=True)],
        [members[:n] for members, n in zip(shuffled, held, strict=True)],
    )


def subset(rows: RowsByClass, keep: Ints, rng: np.random.Generator) -> RowsByClass:
    """`keep[k]` different rows of each class k."""
    return [rng.permutation(members)[:n] for members, n in zip(rows, keep, strict=True)]


def draw_samples(counts: Ints, class_sizes: Ints, rng: np.random.Generator) -> Ints:
    """Samples (samples × size) with these class counts, drawn with replacement.

    They are positions in a pool that lists its rows class by class.
    """
    starts = class_sizes.cumsum() - class_sizes
    repeats = counts.ravel()
    positions = rng.random(repeats.sum())
    positions *= np.repeat(np.tile(class_sizes.astype(float), len(counts)), repeats)
    samples = positions.astype(np.int64)
    samples += np.repeat(np.tile(starts, len(counts)), repeats)
    return samples.reshape(len(counts), -1)
