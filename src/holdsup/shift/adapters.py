"""Fitting and running any quantifier: holdsup's, QuaPy's, mlquantify's or the user's own."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.frozen import FrozenEstimator

from holdsup.arrays import Floats, Ints, as_floats
from holdsup.errors import InputError
from holdsup.shift.base import FittedClassifiers, Quantifier
from holdsup.shift.checks import check_prevalences, encode_labels
from holdsup.shift.rows import take


def _not_a_quantifier(candidate: Any, problem: str) -> InputError:
    name = type(candidate).__name__
    return InputError(
        f"{name} is not a quantifier: {problem}. To count a classifier's predictions, wrap it: "
        f"holdsup.shift.CC({name}())."
    )


def check_quantifier(candidate: Any) -> None:
    if isinstance(candidate, type):
        raise InputError(f"Pass an instance, {candidate.__name__}(...), in place of the class.")
    if not (hasattr(candidate, "fit") and hasattr(candidate, "predict")):
        raise InputError(
            "A quantifier needs fit, and a predict that returns prevalences, as "
            f"holdsup.shift.CC(LogisticRegression()) has; got {candidate!r}."
        )
    if isinstance(candidate, BaseEstimator) and is_classifier(candidate):
        raise _not_a_quantifier(candidate, "it predicts a label for each row")


def _seed_unseeded(quantifier: Any, seed: int) -> None:
    """Give this random_state to every estimator inside the quantifier that has none."""
    pending, seen = [quantifier], set()
    while pending:
        value = pending.pop()
        if id(value) in seen or isinstance(value, FrozenEstimator | type):
            continue
        seen.add(id(value))
        if isinstance(value, list | tuple):
            pending += value
        elif hasattr(value, "fit") and hasattr(value, "__dict__"):
            if vars(value).get("random_state", seed) is None:
                value.random_state = seed
            pending += vars(value).values()


def fit_copy(quantifier: Any, classifiers: FittedClassifiers, seed: int) -> Any:
    """A fitted copy, with any randomness that the user left open set by `seed`."""
    ours = isinstance(quantifier, Quantifier)
    # Other libraries' quantifiers do not all survive scikit-learn's clone.
    fresh = clone(quantifier) if ours else copy.deepcopy(quantifier)
    _seed_unseeded(fresh, seed)
    if ours:
        return fresh.fit_shared(classifiers)
    fresh.fit(classifiers.X, classifiers.y)
    return fresh


class _PredictsOnce:
    """Stands in for a fitted classifier, and answers for a sample from one pass over the pool."""

    def __init__(self, classifier: Any, pool: Any) -> None:
        self._classifier, self._pool = classifier, pool
        self._outputs: dict[str, np.ndarray] = {}
        self.sample: Any = None
        self.rows: Any = None

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._classifier, name)
        if name not in ("predict", "predict_proba", "decision_function"):
            return attribute

        def answer(X: Any) -> Any:
            if X is not self.sample:
                return attribute(X)
            if name not in self._outputs:
                self._outputs[name] = np.asarray(attribute(self._pool))
            return self._outputs[name][self.rows]

        return answer


def _one_by_one(fitted: Any, pool: Any, samples: Ints, classes: np.ndarray) -> Floats:
    stand_in = _PredictsOnce(None, pool)
    for attribute in ("classifier_", "estimator_"):
        classifier = getattr(fitted, attribute, None)
        if hasattr(fitted, "aggregate") and hasattr(classifier, "predict"):
            fitted, stand_in = copy.copy(fitted), _PredictsOnce(classifier, pool)
            setattr(fitted, attribute, stand_in)
            break
    own_classes = getattr(fitted, "classes_", None)
    _, columns = encode_labels(classes, classes if own_classes is None else own_classes)
    estimates = np.empty((len(samples), len(classes)))
    for position, rows in enumerate(samples):
        stand_in.rows, stand_in.sample = rows, take(pool, rows)
        answer = fitted.predict(stand_in.sample)
        if isinstance(answer, Mapping):
            estimates[position] = [answer.get(label, 0.0) for label in classes]
        elif np.shape(answer) in (classes.shape, (1, len(classes))):
            estimates[position] = as_floats("prevalences", answer).ravel()[columns]
        else:
            problem = f"predict gave shape {np.shape(answer)}, not {len(classes)} prevalences"
            raise _not_a_quantifier(fitted, problem)
    return estimates


def predict_samples(
    fitted: Any, pool: Any, samples: Ints, classes: np.ndarray, n_jobs: int | None = None
) -> Floats:
    """A fitted quantifier's estimate (samples × classes) for each sample of rows of the pool."""
    if isinstance(fitted, Quantifier):
        return fitted.aggregate(fitted.classify(pool), samples)
    shares = np.array_split(samples, min(effective_n_jobs(n_jobs), len(samples)))
    parts = Parallel(n_jobs)(delayed(_one_by_one)(fitted, pool, part, classes) for part in shares)
    return check_prevalences(f"{type(fitted).__name__}'s estimates", np.concatenate(parts))
