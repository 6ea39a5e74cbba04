"""One quantifier under one protocol."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError
from holdsup.shift.adapters import check_quantifier, fit_copy, predict_samples
from holdsup.shift.base import FittedClassifiers, Quantifier, category_shares
from holdsup.shift.checks import check_same_length, encode_labels
from holdsup.shift.measures import measure_name, sample_errors
from holdsup.shift.protocols import Protocol, make_protocol
from holdsup.shift.rows import draw_samples, generator, rows_by_class, sizes, split, take

ErrorFunction = Callable[[Floats, Floats, float], Floats]


def _each_sample(metric: Callable[..., float], true: Floats, predicted: Floats, eps: float) -> Any:
    if "eps" in inspect.signature(metric).parameters:
        metric = partial(metric, eps=eps)
    return np.array([metric(p, q) for p, q in zip(true, predicted, strict=True)], dtype=float)


def _scorers(scoring: Any) -> dict[str, ErrorFunction]:
    scorers: dict[str, ErrorFunction] = {}
    for metric in scoring if isinstance(scoring, list | tuple) else [scoring]:
        if callable(metric):
            name = getattr(metric, "__name__", "score")
            if name in scorers:
                raise InputError(f"scoring has two metrics named {name!r}. Rename one.")
            scorers[name] = partial(_each_sample, metric)
        else:
            scorer = partial(sample_errors, measure_name(metric, "scoring"))
            scorers |= {metric: scorer, metric.upper(): scorer}
    return scorers


def _samples_of(protocol: Any, X: Any, y: np.ndarray) -> Ints:
    """The samples of another library's protocol object."""
    samples = list(protocol.split(X, y))
    if len({len(rows) for rows in samples}) != 1:
        raise InputError("The protocol must give samples of one size. Run each size on its own.")
    return np.array(samples, dtype=np.int64)


def apply_protocol(
    quantifier: Any,
    X: Any,
    y: Any,
    protocol: Any = "app",
    *,
    scoring: Any = "mae",
    batch_size: int = 100,
    n_prevalences: int | None = None,
    repeats: int = 1,
    prevalences: Any = None,
    fit: bool = True,
    test_size: float = 0.4,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> dict[str, Any]:
    """Fit a copy of a quantifier on a stratified part, and test it on samples of the other rows.

    Args:
        quantifier: Any object with `fit` and a `predict` that returns prevalences.
        X, y: The features, and a class label for each row.
        protocol: 'app', 'upp', 'npp', 'ppp', 'even', or a protocol object, which brings its own
            batch size, prevalences and repeats.
        scoring: The name of an error measure, such as 'ae' or 'mae'; a function of a true and an
            estimated vector; or a list of those. Smoothing is 1 / (2 × the batch size).
        batch_size: The rows in each sample, drawn with replacement.
        n_prevalences: Values for each class under 'app' (11), otherwise vectors (1,000). Not for
            'ppp'.
        repeats: The samples at each prevalence.
        prevalences: The vectors of 'ppp'.
        fit: If False, the quantifier is already fitted, on other rows, and all of X is sampled.
        test_size: The share of the rows, or their number, to keep from fitting and sample from.
        random_state: Sets the split, the samples and any `random_state` that the quantifier leaves
            at None. With the same value, every quantifier sees the same samples.
        n_jobs: Workers for quantifiers of other libraries, which take one sample at a time.

    Returns:
        A dict with `true_prevalences` (as realized) and `predicted_prevalences` (samples ×
        classes), each metric for each sample (a named one also in capitals), `classes`,
        `n_batches`, `batch_size`, the fitted `estimator`, and its `train_prevalence` (None if
        unknown).

    Example:
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from holdsup.shift import CC, apply_protocol
        >>> X, y = [[x] for x in (*range(10), *range(50, 60))], [0] * 10 + [1] * 10
        >>> run = apply_protocol(CC(GaussianNB()), X, y, n_prevalences=3, random_state=0)
        >>> run["true_prevalences"].tolist(), run["mae"].tolist()
        ([[0.0, 1.0], [0.5, 0.5], [1.0, 0.0]], [0.0, 0.0, 0.0])
    """
    check_quantifier(quantifier)
    scorers = _scorers(scoring)
    if isinstance(protocol, str) or not hasattr(protocol, "split"):
        protocol = make_protocol(protocol, batch_size, n_prevalences, repeats, prevalences)
    elif (batch_size, n_prevalences, repeats) != (100, None, 1) or prevalences is not None:
        raise InputError(
            "A protocol object has its own batch_size, n_prevalences, repeats and prevalences. "
            "Set them there."
        )
    if not fit and isinstance(quantifier, Quantifier):
        check_is_fitted(quantifier)
    classes, codes = encode_labels(y, None if fit else getattr(quantifier, "classes_", None))
    check_same_length(X, codes)
    own_seed = getattr(protocol, "random_state", None)
    rng = generator(own_seed if random_state is None else random_state)

    pool = rows_by_class(X, codes, len(classes))
    if fit:
        fitting, pool = split(pool, classes, test_size, rng)
    pool_rows = np.concatenate(pool)
    X_pool = take(X, pool_rows)
    if isinstance(protocol, Protocol):
        sampler = rng if own_seed is None else generator(own_seed)
        counts = protocol.counts(sizes(pool), classes, sampler)
        samples = draw_samples(counts, sizes(pool), sampler)
        true = counts / samples.shape[1]
    else:
        samples = _samples_of(protocol, X_pool, classes[codes[pool_rows]])
        true = category_shares(codes[pool_rows][samples], len(classes))

    if fit:
        rows = rng.permutation(np.concatenate(fitting))
        classifiers = FittedClassifiers(take(X, rows), classes[codes[rows]])
        quantifier = fit_copy(quantifier, classifiers, int(rng.integers(2**31)))
        train_prevalence = sizes(fitting) / len(rows)
    else:
        train_prevalence = _train_prevalence(quantifier)
    predicted = predict_samples(quantifier, X_pool, samples, classes, n_jobs)
    eps = 1 / (2 * samples.shape[1])
    return {
        **{name: scorer(true, predicted, eps) for name, scorer in scorers.items()},
        "true_prevalences": true,
        "predicted_prevalences": predicted,
        "classes": classes,
        "n_batches": len(samples),
        "batch_size": samples.shape[1],
        "estimator": quantifier,
        "train_prevalence": train_prevalence,
    }


def _train_prevalence(fitted: Any) -> Any:
    """Under holdsup's name, or the one that QuaPy uses."""
    return getattr(fitted, "train_prevalence_", getattr(fitted, "train_prevalence", None))
