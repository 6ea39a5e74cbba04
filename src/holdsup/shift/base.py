"""What the quantifiers share: a classifier, what they learn from its outputs, and batching."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_is_fitted

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError
from holdsup.shift.checks import check_probabilities, check_same_length, encode_labels
from holdsup.shift.rows import take
from holdsup.wording import listing

BLOCK_CELLS = 1_000_000

SampleEstimator = Callable[[Ints], Floats]
"""From samples of row numbers (samples × size) to their prevalences (samples × classes)."""


class FittedClassifiers:
    """Classifiers fitted on one set of rows, kept so that quantifiers can share them."""

    def __init__(self, X: Any, y: Any) -> None:
        self.X, self.classes, self.codes = X, *encode_labels(y)
        check_same_length(X, self.codes)
        self.y = self.classes[self.codes]
        self._fitted: dict[tuple[str, bytes], tuple[Any, Any]] = {}

    def fit(self, estimator: Any, rows: Ints | None = None) -> Any:
        """A clone fitted on all rows, or on those of one fold."""
        key = repr(_settings(estimator)), b"" if rows is None else rows.tobytes()
        if key not in self._fitted:
            X, y = (self.X, self.y) if rows is None else (take(self.X, rows), self.y[rows])
            fitted = clone(estimator, safe=False)
            fitted.fit(X, y)
            # Holding the original keeps the ids in its key from being reused.
            self._fitted[key] = estimator, fitted
        return self._fitted[key][1]


def _settings(value: Any) -> Any:
    """An unfitted estimator as nested parameters. Any other object equals only itself."""
    if isinstance(value, list | tuple):
        return [_settings(item) for item in value]
    if isinstance(value, dict):
        return {key: _settings(item) for key, item in value.items()}
    if isinstance(value, BaseEstimator) and not any(name.endswith("_") for name in vars(value)):
        return id(type(value)), _settings(value.get_params(deep=False))
    return value if isinstance(value, str | int | float | None) else ("object", id(value))


class Quantifier(BaseEstimator, ABC):
    """Estimates the class prevalence of a set of rows from a classifier's outputs.

    With a classifier, call `fit(X, y)` and `predict(X)`. With stored probabilities, call
    `fit_probabilities(probabilities, y)` and `aggregate(probabilities)`. Both set `classes_` and
    `train_prevalence_`. Wrap a classifier that is already fitted in scikit-learn's FrozenEstimator.
    """

    counts_labels: ClassVar[bool] = False
    two_classes_only: ClassVar[bool] = False

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    @abstractmethod
    def _estimator_for(self, probabilities: Floats) -> SampleEstimator:
        """Do the work that is needed once for each row, and return what is left for each sample."""

    def fit(self, X: Any, y: Any) -> Self:
        """Fit a clone of the classifier, and learn from its outputs on rows it has not seen."""
        return self.fit_shared(FittedClassifiers(X, y))

    def fit_shared(self, classifiers: FittedClassifiers) -> Self:
        """`fit`, reusing any classifier that another quantifier has fitted on the same rows."""
        name, method = type(self).__name__, "predict" if self.counts_labels else "predict_proba"
        if self.estimator is None:
            raise InputError(
                f"{name} has no classifier. Pass one, as in {name}(LogisticRegression()), or call "
                "fit_probabilities with stored probabilities."
            )
        self._set_classes(classifiers.classes, classifiers.codes)
        self.estimator_ = classifiers.fit(self.estimator)
        if not hasattr(self.estimator_, method):
            raise InputError(
                f"{name} needs a classifier with {method}, which {type(self.estimator).__name__} "
                "lacks. Wrap it in scikit-learn's CalibratedClassifierCV."
            )
        self._learn_held_out(classifiers)
        return self

    def fit_probabilities(self, probabilities: Any, y: Any, classes: Any = None) -> Self:
        """Learn from the probabilities of rows that the classifier was not trained on.

        The columns follow `classes`, by default the sorted labels of y.
        """
        known, codes = encode_labels(y, classes)
        checked = check_probabilities(probabilities, len(known))
        check_same_length(checked, codes, "probabilities")
        self._set_classes(known, codes)
        self.estimator_ = None
        self._learn(checked, codes)
        return self

    def classify(self, X: Any) -> Floats:
        """The classifier's probabilities, or 1 for its predicted label where labels are counted."""
        check_is_fitted(self)
        if self.estimator_ is None:
            raise InputError(
                f"{type(self).__name__} was fitted on stored probabilities and has no classifier. "
                "Call aggregate with probabilities."
            )
        return self._outputs(self.estimator_, X)

    def predict(self, X: Any) -> Floats:
        """The prevalence of each class among the rows of X."""
        return self.aggregate(self.classify(X))

    def aggregate(self, probabilities: Any, samples: Any = None) -> Floats:
        """The prevalence among these rows, or in each of `samples` (samples × row numbers)."""
        check_is_fitted(self)
        checked = check_probabilities(probabilities, len(self.classes_))
        rows = np.arange(len(checked))[None] if samples is None else np.asarray(samples)
        if (
            rows.ndim != 2
            or rows.size == 0
            or rows.dtype.kind not in "iu"
            or not 0 <= rows.min() <= rows.max() < len(checked)
        ):
            raise InputError(
                f"samples must hold a row of row numbers, 0 to {len(checked) - 1}, for each sample."
            )
        estimate = self._estimator_for(checked)
        step = max(1, BLOCK_CELLS // max(rows.shape[1], 100))
        blocks = [estimate(rows[start : start + step]) for start in range(0, len(rows), step)]
        return blocks[0][0] if samples is None else np.concatenate(blocks)

    def _set_classes(self, classes: np.ndarray, codes: Ints) -> None:
        name, rows = type(self).__name__, np.bincount(codes, minlength=len(classes))
        if self.two_classes_only and len(classes) != 2:
            raise InputError(
                f"{name} is for two classes; got {len(classes)}. KDEy matches distributions for "
                "any number of classes."
            )
        if not rows.all():
            raise InputError(f"{name} has no rows of class {listing(classes[rows == 0])} to fit.")
        self.classes_, self.train_prevalence_ = classes, rows / rows.sum()

    def _outputs(self, classifier: Any, X: Any) -> Floats:
        if self.counts_labels:
            _, predicted = encode_labels(classifier.predict(X), self.classes_)
            outputs = np.zeros((len(predicted), len(self.classes_)))
            outputs[np.arange(len(predicted)), predicted] = 1
            return outputs
        _, columns = encode_labels(getattr(classifier, "classes_", self.classes_), self.classes_)
        probabilities = classifier.predict_proba(X)
        outputs = np.zeros((len(probabilities), len(self.classes_)))
        outputs[:, columns] = probabilities
        return outputs

    def _learn_held_out(self, classifiers: FittedClassifiers) -> None:
        """Nothing, for a quantifier that needs no more than the training prevalence."""

    def _learn(self, probabilities: Floats, codes: Ints) -> None:
        """Learn how the classifier behaves on each class."""


class CrossValidated(Quantifier):
    """A quantifier that learns how the classifier behaves on each class, from `cv` folds."""

    def __init__(self, estimator: Any = None, *, cv: Any = 5) -> None:
        self.estimator = estimator
        self.cv = cv

    def _learn_held_out(self, classifiers: FittedClassifiers) -> None:
        X, codes, cv = classifiers.X, classifiers.codes, self.cv
        rows = np.bincount(codes)
        if rows.min() < 2:
            raise InputError(
                f"{type(self).__name__} cross-validates, which takes two rows of each class; "
                f"class {listing(self.classes_[rows < 2])} has one."
            )
        if isinstance(cv, int):
            cv = min(cv, int(rows.min()))
        folds = list(check_cv(cv, codes, classifier=True).split(X, codes))
        outputs = [
            self._outputs(classifiers.fit(self.estimator, seen), take(X, unseen))
            for seen, unseen in folds
        ]
        held_out = codes[np.concatenate([unseen for _, unseen in folds])]
        if len(np.unique(held_out)) < len(rows):
            raise InputError("cv must hold out rows of every class.")
        self._learn(check_probabilities(np.concatenate(outputs), len(rows)), held_out)


def category_shares(categories: Ints, n_categories: int) -> Floats:
    """The share of each category in each sample, from categories (samples × size)."""
    n_samples, size = categories.shape
    keys = categories + n_categories * np.arange(n_samples)[:, None]
    counts = np.bincount(keys.ravel(), minlength=n_samples * n_categories)
    return counts.reshape(n_samples, n_categories) / size
