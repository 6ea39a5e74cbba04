"""One model's metrics at each site, as plain numbers."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from holdsup.arrays import Floats
from holdsup.errors import InputError
from holdsup.metrics.callables import HOW_TO_READ, Function
from holdsup.metrics.choice import meaning_of
from holdsup.metrics.encoding import (
    capitals_first,
    cut_at,
    encode_output,
    encode_truth,
    in_order,
    unfit,
)
from holdsup.metrics.formula import Scorer
from holdsup.metrics.registry import FORMULAS, formula_for, formula_of
from holdsup.metrics.sums import ONCE, Rows
from holdsup.metrics.support import why_undefined
from holdsup.wording import count, listing

OVERALL = "overall"
Keywords = Mapping[str, Any]
Found = list[tuple[float, str | None]]


def _array(name: str, given: ArrayLike, most_dimensions: int) -> np.ndarray:
    # NumPy would turn a list of numbers and text into text alone.
    array = np.asarray(given, dtype=object if isinstance(given, list | tuple) else None)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if not 1 <= array.ndim <= most_dimensions:
        raise InputError(f"{name} must have a row for each case; got shape {array.shape}.")
    if array.dtype == object and any(isinstance(row, list | np.ndarray) for row in array.flat[:1]):
        raise InputError(f"{name} has rows of different lengths. Give each a value for each class.")
    gaps = pd.isna(array)
    if name == "sites" and array.dtype.kind in "OU" and not gaps.any():
        gaps = array == ""
    if gaps.any():
        raise InputError(
            f"{name} has {count(int(gaps.sum()), 'missing value')} (NaN or None), first in row "
            f"{np.argwhere(gaps)[0, 0]}. Fill in or remove those rows."
        )
    if array.dtype == object and name != "sites":
        kind = pd.api.types.infer_dtype(array.ravel())
        numeric = kind in ("integer", "floating", "mixed-integer-float", "boolean")
        array = np.array(array.tolist()) if numeric else array
    if array.dtype.kind == "f" and np.isinf(array).any():
        raise InputError(f"{name} is infinite in row {np.argwhere(np.isinf(array))[0, 0]}.")
    return array


def _unique(name: str, taken: Sequence[Any]) -> str:
    number, wanted = 1, name
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    return name


def _named(metrics: Any, metric_kwargs: Any) -> Iterator[tuple[str, Any, Keywords]]:
    if isinstance(metrics, Mapping):
        names, items = list(map(str, metrics)), list(metrics.values())
    else:
        many = isinstance(metrics, Sequence | np.ndarray) and not isinstance(metrics, str)
        items = list(metrics) if many else [metrics]
        names = [Function.of(item).name if callable(item) else str(item) for item in items]
    if not items or not all(callable(item) or isinstance(item, str) for item in items):
        raise InputError(f"metrics must be functions or names of metrics; got {metrics!r}.")
    if metric_kwargs is None or isinstance(metric_kwargs, Mapping):
        metric_kwargs = [metric_kwargs] * len(items)
    if len(metric_kwargs) != len(items) or not all(
        keywords is None or isinstance(keywords, Mapping) for keywords in metric_kwargs
    ):
        raise InputError(
            f"metric_kwargs must be one dict, or one for each of the {len(items)} metrics; "
            f"got {metric_kwargs!r}."
        )
    taken: list[str] = []
    for index, (item, keywords) in enumerate(zip(items, metric_kwargs, strict=True)):
        later = names[index + 1 :] if names[index] in taken else []
        taken.append(_unique(names[index], taken + later))
        yield taken[-1], item, keywords or {}


def _sites(sites: np.ndarray, overall: bool) -> tuple[np.ndarray, list[Any]]:
    """Each row's site, and the keys of the report: plain values in order, then "overall"."""
    codes, distinct = pd.factorize(
        pd.Series(sites, dtype=object if sites.dtype == object else None)
    )
    found = [site.item() if isinstance(site, np.generic) else site for site in distinct.tolist()]
    keys = in_order(found)
    position = {site: index for index, site in enumerate(keys)}
    if overall:
        if OVERALL in position:
            keys[position[OVERALL]] = _unique(f"{OVERALL} (site)", keys)
        keys.append(OVERALL)
    return np.array([position[site] for site in found])[codes], keys


class _Cases:
    """The rows, sorted by site."""

    def __init__(self, y_true: Any, y_pred: Any, site: Any, weight: Any, overall: bool) -> None:
        order = np.argsort(site, kind="stable")
        self.y_true, self.y_pred = y_true[order], y_pred[order]
        self.weight: Floats | None = None if weight is None else weight[order]
        self.bounds = np.r_[0, np.cumsum(np.bincount(site))]
        self.parts = [slice(*self.bounds[s : s + 2]) for s in range(len(self.bounds) - 1)]
        self.parts += [slice(None)] * overall

    def rows(self, name: str, takes: str, keywords: Keywords) -> Rows:
        if self.y_true.ndim > 1:
            raise InputError(f"{name} needs one true value a row; got shape {self.y_true.shape}.")
        scores = self.y_pred.dtype.kind == "f" and (self.y_pred % 1).any()
        predicted = () if scores else pd.unique(self.y_pred.ravel()).tolist()
        truth = encode_truth(self.y_true, keywords.get("pos_label"), predicted, capitals_first)
        # One dict may serve metrics that want labels and metrics that do not.
        threshold = keywords.get("threshold") if takes == "labels" and truth.binary else None
        output = encode_output("y_pred", self.y_pred, truth, threshold)
        if problem := unfit(takes, truth, output):
            raise InputError(f"Cannot compute {name}: {problem}.")
        return Rows(truth, output, self.weight, np.zeros(len(self.y_true), np.int32), self.bounds)

    def by_name(self, name: str, key: str, keywords: Keywords) -> Found:
        keywords = dict(keywords)
        if f"{key}_macro" in FORMULAS and (average := keywords.pop("average", "binary")):
            key += "" if average == "binary" else f"_{average}"
        unknown = keywords.keys() - HOW_TO_READ
        if unknown or key.split("@")[0] not in FORMULAS:
            raise InputError(
                f"{name} takes no {listing(sorted(unknown)) or 'such average'}. "
                "Pass the function itself to give it keywords."
            )
        return self.scored(self.rows(name, formula_of(key).takes, keywords), key)

    def scored(self, rows: Rows, key: str) -> Found:
        formula = formula_for(key, rows.truth)
        values = Scorer(rows, [formula])(ONCE)[: len(self.parts), 0, 0].tolist()
        return [
            (value, why_undefined(formula, rows, site) if np.isnan(value) else None)
            for site, value in enumerate(values)
        ]

    def by_function(self, name: str, function: Function) -> Found:
        lacking: list[str | None] = [None] * len(self.parts)
        if function.takes == "as given" or self.y_true.ndim > 1:
            y_true, y_pred, keywords = self.y_true, self.y_pred, function.own_keywords
            if function.takes == "labels":  # Several labels a row, each with its own score.
                y_pred = _several_labels(name, y_pred, function.keywords.get("threshold"))
            elif function.equivalent and y_true.ndim == y_pred.ndim == 1:
                return self.by_name(name, function.equivalent, {})
        else:
            rows = self.rows(name, function.takes, function.keywords)
            y_true, y_pred, keywords = function.arguments(rows.truth, rows.output)
            if function.relative and "zero_division" not in function.keywords:
                lacking = [reason for _, reason in self.scored(rows, function.relative)]
            if function.takes == "labels" and rows.output.is_labels and not rows.truth.binary:
                # Labels that the truth never has stay apart, as the caller gave them.
                y_pred = (
                    self.y_pred if self.y_pred.dtype.kind in y_true.dtype.kind + "f" else y_pred
                )
        found: Found = []
        for site, part in enumerate(self.parts):
            weight = None if self.weight is None else self.weight[part]
            if weight is not None and not weight.any():
                found.append((np.nan, "every weight is 0"))
            elif lacking[site]:
                found.append((np.nan, lacking[site]))
            else:
                found.append(function.value(y_true[part], y_pred[part], weight, keywords))
        return found


def _several_labels(name: str, scores: np.ndarray, threshold: float | None) -> np.ndarray:
    if threshold is None and ((scores < 0) | (scores > 1)).any():
        raise InputError(f"Cannot compute {name}: the scores go outside [0, 1]. Give a threshold.")
    return (scores >= cut_at(threshold)).astype(int)


def report_metrics_by_site(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    sites: ArrayLike,
    metrics: str | Callable[..., Any] | Sequence[Any] | Mapping[str, Any],
    metric_kwargs: Keywords | Sequence[Keywords | None] | None = None,
    overall_performance: bool = False,
    *,
    sample_weight: ArrayLike | None = None,
) -> dict[str, dict[Any, float]]:
    """`{metric name: {site: value}}`, with "overall" first if `overall_performance`.

    A metric that is undefined at a site is NaN there, with an `UndefinedMetricWarning`. A second
    metric of one name gets the suffix `_2`, and a site named "overall" becomes "overall (site)"
    when the overall figure needs its name.

    Args:
        y_true: The truth of each row.
        y_pred: Labels, scores, or a column of probabilities for each class, in scikit-learn's
            order, in which capitals come first.
        sites: Each row's site.
        metrics: Functions of (truth, prediction) and names of metrics, or a mapping from names to
            those.
        metric_kwargs: One dict of keywords for all, or one for each. Two keywords say how to read
            `y_pred`: for a metric of labels, scores at or above `threshold` (0.5) become
            `pos_label` (the greater class), and a matrix becomes its likeliest class. A function
            from outside scikit-learn gets `y_pred` as it is, unless `threshold` asks for labels.
        overall_performance: Whether to add the value on all rows together.
        sample_weight: Each row's weight.

    Example:
        >>> from holdsup.metrics import report_metrics_by_site
        >>> report_metrics_by_site([1, 0, 1, 0], [1, 0, 0, 0], ["a", "a", "b", "b"], "accuracy")
        {'accuracy': {'a': 1.0, 'b': 0.5}}
    """
    from sklearn.exceptions import UndefinedMetricWarning

    arrays = {
        "y_true": _array("y_true", y_true, 2),
        "y_pred": _array("y_pred", y_pred, 2),
        "sites": _array("sites", sites, 1),
    }
    if sample_weight is not None:
        arrays["sample_weight"] = _array("sample_weight", sample_weight, 1).astype(float)
        if (arrays["sample_weight"] < 0).any():
            raise InputError("sample_weight must not be negative.")
    if len({len(array) for array in arrays.values()}) > 1 or not len(arrays["sites"]):
        lengths = ", ".join(f"{name}={len(array)}" for name, array in arrays.items())
        raise InputError(f"{listing(arrays)} must have the same length, above 0; got {lengths}.")
    site, keys = _sites(arrays["sites"], overall_performance)
    weight = arrays.get("sample_weight")
    cases = _Cases(arrays["y_true"], arrays["y_pred"], site, weight, overall_performance)

    report = {}
    for name, item, keywords in _named(metrics, metric_kwargs):
        if isinstance(item, str):
            found = cases.by_name(name, meaning_of(item), keywords)
        else:
            found = cases.by_function(name, Function.of(item, keywords))
        values = {}
        for key, (value, reason) in zip(keys, found, strict=True):
            values[key] = value
            if reason:
                place = "overall" if overall_performance and key == OVERALL else f"at site {key!r}"
                message = f"{name} is undefined {place}: {reason}."
                warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
        report[name] = {OVERALL: values[OVERALL]} | values if overall_performance else values
    return report
