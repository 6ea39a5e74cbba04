"""Protocols: which class prevalences the evaluation samples have."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from holdsup import limits
from holdsup.arrays import Floats, Ints, as_floats
from holdsup.errors import InputError, Setting, check_choice
from holdsup.shift.checks import check_count, check_prevalences, check_same_length, encode_labels
from holdsup.shift.measures import amount_of_shift
from holdsup.shift.rows import draw_samples, generator, rows_by_class, sizes
from holdsup.wording import listing

MOST_GRID_VECTORS = 100_000


def class_counts(prevalences: Any, size: int) -> Ints:
    """Whole counts that sum to `size`, by largest remainders. An earlier class takes a tie."""
    shares = np.asarray(prevalences, dtype=float)
    exact = np.round(shares / shares.sum(-1, keepdims=True) * size, 9)
    counts = np.floor(exact).astype(np.int64)
    by_remainder = np.argsort(np.round(counts - exact, 9), axis=-1, kind="stable")
    return counts + (by_remainder.argsort(-1) < size - counts.sum(-1, keepdims=True))


def grid_size(n_values: int, n_classes: int) -> int:
    return comb(n_values + n_classes - 2, n_classes - 1)


class Protocol(ABC):
    """Draws samples of `batch_size` rows with replacement, `repeats` at each prevalence."""

    batch_size: int
    repeats: int
    random_state: Any

    @abstractmethod
    def _n_vectors(self, n_classes: int) -> int:
        """How many prevalences there will be, checked before any is built."""

    @abstractmethod
    def _vectors(self, natural: Floats, rng: np.random.Generator) -> Floats: ...

    def counts(self, class_sizes: Ints, classes: np.ndarray, rng: np.random.Generator) -> Ints:
        """The class counts (samples × classes) to draw from a pool of these class sizes."""
        check_count("batch_size", self.batch_size)
        check_count("repeats", self.repeats)
        limits.check_size(
            "Rows in all samples",
            int(self._n_vectors(len(classes)))
            * int(self.repeats)
            * max(int(self.batch_size), len(classes)),
            limits.CELLS,
            "Draw fewer or smaller samples, with protocol='upp' in place of a large grid.",
        )
        counts = self._counts(class_sizes / class_sizes.sum(), rng)
        if (lacking := counts.any(0) & (class_sizes == 0)).any():
            names = listing(f"'{name}'" for name in classes[lacking])
            raise InputError(
                f"The protocol asks for class {names}, which has no rows to sample from. Add "
                "rows, or use ",
                Setting("protocol", "ppp"),
                " with a prevalence of 0 for it.",
            )
        return counts

    def _counts(self, natural: Floats, rng: np.random.Generator) -> Ints:
        return class_counts(self._vectors(natural, rng), self.batch_size).repeat(self.repeats, 0)

    def split(self, X: Any, y: Any) -> Iterator[Ints]:
        """The row numbers of each sample."""
        classes, codes = encode_labels(y)
        check_same_length(X, codes)
        rows, rng = rows_by_class(X, codes, len(classes)), generator(self.random_state)
        samples = draw_samples(self.counts(sizes(rows), classes, rng), sizes(rows), rng)
        return iter(np.concatenate(rows)[samples])


@dataclass(frozen=True)
class APP(Protocol):
    """Artificial prevalences: the grid with `n_prevalences` values from 0 to 1 for each class.

    Args:
        batch_size: The rows in each sample, drawn with replacement.
        n_prevalences: At least 2. The grid holds every combination of the values that sums to 1.
        repeats: The samples at each prevalence.
        random_state: A seed or generator for the draws.

    Example:
        >>> from holdsup.shift import APP
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> samples = APP(batch_size=10, n_prevalences=3).split(X, y)
        >>> [sum(y[row] for row in rows) for rows in samples]
        [10, 5, 0]
    """

    batch_size: int = 100
    n_prevalences: int = 11
    repeats: int = 1
    random_state: Any = None

    def _n_vectors(self, n_classes: int) -> int:
        check_count("n_prevalences", self.n_prevalences, least=2)
        size = grid_size(self.n_prevalences, n_classes)
        limits.check_size(
            f"Prevalences in a grid of {self.n_prevalences} values for {n_classes} classes",
            size,
            MOST_GRID_VECTORS,
            "Use protocol='upp', which covers the same space with as many samples as you choose.",
        )
        return size

    def _vectors(self, natural: Floats, rng: np.random.Generator) -> Floats:
        # Stars and bars: the gaps between K − 1 bars share out the steps in whole numbers.
        steps = self.n_prevalences - 1
        slots = steps + len(natural) - 1
        bars = np.array(list(combinations(range(slots), len(natural) - 1)))
        return (np.diff(bars, axis=1, prepend=-1, append=slots) - 1) / steps


@dataclass(frozen=True)
class _RandomProtocol(Protocol):
    batch_size: int = 100
    n_prevalences: int = 1000
    repeats: int = 1
    random_state: Any = None

    def _n_vectors(self, n_classes: int) -> int:
        check_count("n_prevalences", self.n_prevalences)
        return self.n_prevalences


class UPP(_RandomProtocol):
    """Uniform prevalences: `n_prevalences` vectors drawn uniformly on the simplex.

    Args:
        batch_size: The rows in each sample, drawn with replacement.
        n_prevalences: How many vectors to draw.
        repeats: The samples at each prevalence.
        random_state: A seed or generator for the draws.

    Example:
        >>> from holdsup.shift import UPP
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> samples = UPP(batch_size=10, n_prevalences=3).split(X, y)
        >>> [len(rows) for rows in samples]
        [10, 10, 10]
    """

    def _vectors(self, natural: Floats, rng: np.random.Generator) -> Floats:
        return rng.dirichlet(np.ones(len(natural)), self.n_prevalences)


class NPP(_RandomProtocol):
    """Natural prevalences: `n_prevalences` × `repeats` plain random batches.

    Args:
        batch_size: The rows in each sample, drawn with replacement.
        n_prevalences, repeats: Only their product matters, as each batch has its own prevalence.
        random_state: A seed or generator for the draws.

    Example:
        >>> from holdsup.shift import NPP
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> samples = NPP(batch_size=10, n_prevalences=3).split(X, y)
        >>> [len(rows) for rows in samples]
        [10, 10, 10]
    """

    def _vectors(self, natural: Floats, rng: np.random.Generator) -> Floats:
        return np.tile(natural, (self.n_prevalences * self.repeats, 1))

    def _counts(self, natural: Floats, rng: np.random.Generator) -> Ints:
        return rng.multinomial(self.batch_size, self._vectors(natural, rng))


class EvenShift(_RandomProtocol):
    """`n_prevalences` shifts in even steps from none to the largest possible, in random directions.

    With many classes nearly all uniform vectors lie at one middling shift. This fills every band.

    Args:
        batch_size: The rows in each sample, drawn with replacement.
        n_prevalences: How many steps. Shift is measured from the prevalence of the sampled pool.
        repeats: The samples at each prevalence.
        random_state: A seed or generator for the draws.

    Example:
        >>> from holdsup.shift import EvenShift
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> samples = EvenShift(batch_size=20, n_prevalences=5).split(X, y)
        >>> [abs(sum(y[row] for row in rows) - 10) for rows in samples]
        [1, 3, 5, 7, 9]
    """

    def _vectors(self, natural: Floats, rng: np.random.Generator) -> Floats:
        n, n_classes = self.n_prevalences, len(natural)
        wanted = (np.arange(n) + 0.5) / n * 2 * (1 - natural.min()) / n_classes
        ends, concentration = np.tile(natural, (n, 1)), 1.0
        # Look for a point that is far enough, ever nearer the corners, and stop short of it.
        while (short := amount_of_shift(ends, natural) < wanted).any():
            ends[short] = rng.dirichlet(np.full(n_classes, concentration), short.sum())
            concentration = max(0.8 * concentration, 1e-3 / n_classes)
        return natural + (ends - natural) * (wanted / amount_of_shift(ends, natural))[:, None]


@dataclass(frozen=True)
class PPP(Protocol):
    """The user's own prevalences: a row for each, or for two classes the second's share alone.

    Args:
        batch_size: The rows in each sample, drawn with replacement.
        prevalences: Required. A row sums to 1, and has a share for each class in sorted order.
        repeats: The samples at each prevalence.
        random_state: A seed or generator for the draws.

    Example:
        >>> from holdsup.shift import PPP
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> samples = PPP(batch_size=10, prevalences=[0.2, 0.9]).split(X, y)
        >>> [sum(y[row] for row in rows) for rows in samples]
        [2, 9]
    """

    batch_size: int = 100
    prevalences: Any = None
    repeats: int = 1
    random_state: Any = None

    def _given(self, n_classes: int) -> Floats:
        if self.prevalences is None:
            raise InputError(
                Setting("protocol", "ppp"),
                " needs ",
                Setting("prevalences"),
                ": the classes' shares in each sample.",
            )
        given = as_floats("prevalences", self.prevalences)
        if given.ndim < 2 and n_classes == 2:
            given = np.column_stack([1 - given, given])
        given = np.atleast_2d(given)
        if given.shape[1:] != (n_classes,):
            raise InputError(
                Setting("prevalences"),
                f" needs a share for each of the {n_classes} classes; got shape {given.shape}.",
            )
        return check_prevalences("prevalences", given).clip(0)

    def _n_vectors(self, n_classes: int) -> int:
        return len(self._given(n_classes))

    def _vectors(self, natural: Floats, rng: np.random.Generator) -> Floats:
        return self._given(len(natural))


PROTOCOLS: dict[str, Any] = {"app": APP, "upp": UPP, "npp": NPP, "ppp": PPP, "even": EvenShift}


def make_protocol(
    name: str, batch_size: int, n_prevalences: int | None, repeats: int, prevalences: Any
) -> Protocol:
    """The protocol of this name. An argument that it would ignore is refused."""
    check_choice(Setting("protocol"), name, PROTOCOLS)
    if name == "ppp":
        if n_prevalences is not None:
            raise InputError("protocol='ppp' takes prevalences, not n_prevalences.")
        return PPP(batch_size, prevalences, repeats)
    if prevalences is not None:
        raise InputError(
            Setting("prevalences"), " goes with ", Setting("protocol", "ppp"), f"; got {name!r}."
        )
    number = {} if n_prevalences is None else {"n_prevalences": n_prevalences}
    return PROTOCOLS[name](batch_size, repeats=repeats, **number)


def protocol_of_size(
    name: str, n_samples: int, n_classes: int, batch_size: int, prevalences: Any = None
) -> Protocol:
    """The protocol of this name, with about `n_samples` samples."""
    check_count("n_samples", n_samples)
    check_count("batch_size", batch_size)
    if name == "app":
        # The finest grid that fits, but none finer than a sample can show.
        n_values = 2
        while n_values <= batch_size and grid_size(n_values + 1, n_classes) <= n_samples:
            n_values += 1
        repeats = -(-n_samples // grid_size(n_values, n_classes))
        return make_protocol(name, batch_size, n_values, repeats, prevalences)
    if name == "ppp":
        repeats = -(-n_samples // PPP(batch_size, prevalences)._n_vectors(n_classes))
        return PPP(batch_size, prevalences, repeats)
    return make_protocol(name, batch_size, n_samples, 1, prevalences)
