"""One run of all quantifiers on the same samples, and its repeats on halves of the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from holdsup import limits
from holdsup.arrays import Floats, Ints
from holdsup.options import ShiftOptions
from holdsup.shift.adapters import fit_copy, predict_samples
from holdsup.shift.base import FittedClassifiers, Quantifier
from holdsup.shift.checks import NotIdentifiableError
from holdsup.shift.measures import sample_errors
from holdsup.shift.protocols import protocol_of_size
from holdsup.shift.rows import RowsByClass, draw_samples, rows_by_class, sizes, split, subset, take

DECIMALS = 5
"""Estimates are compared to this many decimals, so that no solver's last digit wins a band."""

FOLDS = 5
SAMPLES_IN_A_BATCH, SAMPLES_ONE_BY_ONE = 2_000, 200
LEAST_ROWS = 5


@dataclass(frozen=True)
class Trial:
    """Rows to fit on, other rows to sample from, and each sample's class `counts`.

    If `stored`, X holds held-out probabilities in place of features.
    """

    X: Any
    codes: Ints
    classes: np.ndarray
    stored: bool
    fitting: RowsByClass
    pool: RowsByClass
    counts: Ints

    @classmethod
    def planned(
        cls,
        X: Any,
        codes: Ints,
        classes: np.ndarray,
        stored: bool,
        quantifiers: Mapping[str, Any],
        options: ShiftOptions,
        rng: np.random.Generator,
    ) -> "Trial":
        """Split the rows, and settle the class counts of each sample."""
        rows = rows_by_class(X, codes, len(classes))
        fitting, pool = split(rows, classes, options.test_size, rng, LEAST_ROWS)
        counts = _plan_samples(quantifiers, sizes(rows), classes, options, rng)
        return cls(X, codes, classes, stored, fitting, pool, counts)

    def errors(self, predicted: Floats, metric: str) -> Floats:
        """Of method × sample × class estimates."""
        true = np.broadcast_to(self.true, predicted.shape)
        return sample_errors(metric, true, predicted, eps=1 / (2 * self.counts[0].sum()))

    @property
    def true(self) -> Floats:
        return self.counts / self.counts.sum(1, keepdims=True)

    def run(
        self, quantifiers: Mapping[str, Any], rng: np.random.Generator
    ) -> tuple[dict[str, Floats], dict[str, str]]:
        """Each quantifier's estimates (samples × classes), and why any is not identifiable.

        One that is not identifiable has learnt nothing, and answers the training prevalence.
        """
        samples = draw_samples(self.counts, sizes(self.pool), rng)
        rows, seed = rng.permutation(np.concatenate(self.fitting)), int(rng.integers(2**31))
        X, y = take(self.X, rows), self.classes[self.codes[rows]]
        pool, classifiers = take(self.X, np.concatenate(self.pool)), FittedClassifiers(X, y)
        estimates, failures = {}, {}
        for name, quantifier in quantifiers.items():
            try:
                if self.stored:
                    fitted = clone(quantifier).fit_probabilities(X, y, self.classes)
                    found = fitted.aggregate(pool, samples)
                else:
                    fitted = fit_copy(quantifier, classifiers, seed)
                    found = predict_samples(fitted, pool, samples, self.classes)
            except NotIdentifiableError as error:
                found = np.tile(sizes(self.fitting) / len(rows), (len(samples), 1))
                failures[name] = str(error)
            found = found.clip(0).round(DECIMALS)
            estimates[name] = found / found.sum(1, keepdims=True)
        return estimates, failures

    def on_half(self, band_of_sample: Ints, rng: np.random.Generator) -> "Trial":
        """The trial on a random half of the fitting rows and of the pool.

        A statistic of half the rows, drawn without replacement, varies about as much as that of
        all rows would on new data. Unlike a bootstrap it repeats no row, which would leak between
        the folds of a quantifier's cross-validation.
        """
        have = sizes(self.fitting)
        # How many rows each class has to fit on is chance too, and EMQ depends on it.
        kept = np.maximum(rng.binomial(have, 0.5), np.minimum(have // 2, FOLDS))
        # Each sample takes the prevalence of a random one in its band.
        in_order, in_band = np.argsort(band_of_sample, kind="stable"), np.bincount(band_of_sample)
        first = (in_band.cumsum() - in_band)[band_of_sample]
        return replace(
            self,
            fitting=subset(self.fitting, kept, rng),
            pool=_with_a_mistake(subset(self.pool, sizes(self.pool) // 2, rng), rng),
            counts=self.counts[in_order[first + rng.integers(in_band[band_of_sample])]],
        )


def _with_a_mistake(pool: RowsByClass, rng: np.random.Generator) -> RowsByClass:
    """Each class, half of the time, with one more row that looks like another class.

    Resampling shows only the mistakes that are in the pool. Without this, ten rows that happen to
    be classified correctly would pass for proof that the classifier never errs.
    """
    others = (np.arange(len(pool)) + rng.integers(1, len(pool), len(pool))) % len(pool)
    return [
        np.append(members, rng.choice(pool[other], rng.integers(2)))
        for members, other in zip(pool, others, strict=True)
    ]


def _plan_samples(
    quantifiers: Mapping[str, Any],
    class_sizes: Ints,
    classes: np.ndarray,
    options: ShiftOptions,
    rng: np.random.Generator,
) -> Ints:
    n_samples = options.n_samples
    if n_samples is None:
        batched = all(isinstance(item, Quantifier) for item in quantifiers.values())
        n_samples = SAMPLES_IN_A_BATCH if batched else SAMPLES_ONE_BY_ONE
    protocol = protocol_of_size(
        options.protocol, n_samples, len(classes), options.batch_size, options.prevalences
    )
    limits.check_size(
        "Quantifiers × samples × classes",
        len(quantifiers) * n_samples * len(classes),
        limits.CELLS // 2,
        "Draw fewer samples.",
    )
    return protocol.counts(class_sizes, classes, rng)
