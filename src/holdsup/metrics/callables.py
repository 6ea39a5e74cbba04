"""Metrics given as functions: what is known about them, and how they are called."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.cards import find_card
from holdsup.errors import InputError
from holdsup.items import ModelOutput, Truth
from holdsup.metrics.formula import Denominator, Formula
from holdsup.metrics.of_labels import AVERAGED
from holdsup.metrics.registry import FORMULAS, formula_of
from holdsup.metrics.sums import Repeated, Rows, Sum

_TAKES = {
    "labels": "accuracy_score balanced_accuracy_score cohen_kappa_score f1_score fbeta_score "
    "hamming_loss jaccard_score matthews_corrcoef precision_score recall_score zero_one_loss",
    "scores": "roc_auc_score average_precision_score top_k_accuracy_score",
    "probabilities": "brier_score_loss log_loss d2_log_loss_score d2_brier_score",
}
_RELATIVES = {"fbeta_score": "f1"}
HOW_TO_READ = frozenset({"threshold", "pos_label"})
"""The keywords that say how to read the predictions."""


@dataclass(frozen=True)
class Function:
    """A callable of (truth, prediction), with its keywords. A `partial` is taken apart."""

    call: Callable[..., Any]
    keywords: Mapping[str, Any]

    @classmethod
    def of(cls, call: Callable[..., Any], keywords: Mapping[str, Any] | None = None) -> "Function":
        keywords = dict(keywords or {})
        while isinstance(call, partial) and not call.args:
            keywords = call.keywords | keywords
            call = call.func
        return cls(call, keywords)

    @property
    def name(self) -> str:
        call = self.call.func if isinstance(self.call, partial) else self.call
        return getattr(call, "__name__", type(call).__name__)

    @property
    def known(self) -> bool:
        """Whether it is scikit-learn's. Another function of the same name may mean anything."""
        return str(getattr(self.call, "__module__", "")).startswith("sklearn.")

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        try:
            return inspect.signature(self.call).parameters
        except ValueError:  # A compiled function that states no signature.
            return {}

    @cached_property
    def takes(self) -> str:
        """The form of output that it wants. `threshold` makes an unknown function want labels."""
        if not self.known:
            asked = "threshold" in self.keywords and "threshold" not in self.parameters
            return "labels" if asked else "as given"
        found = [takes for takes, names in _TAKES.items() if self.name in names.split()]
        return found[0] if found else "as given"

    @property
    def own_keywords(self) -> dict[str, Any]:
        """The keywords other than those that say how to read the predictions."""
        consumed = HOW_TO_READ if self.known else HOW_TO_READ - set(self.parameters)
        return {key: value for key, value in self.keywords.items() if key not in consumed}

    @property
    def relative(self) -> str | None:
        """The built-in metric that is undefined where this function is."""
        if not self.known:
            return None
        card = find_card(self.name)
        name = _RELATIVES.get(self.name, card.id if card else None)
        if name in AVERAGED and self.keywords.get("average", "binary") != "binary":
            name = f"{name}_{self.keywords['average']}"
        return name if name in FORMULAS else None

    @property
    def equivalent(self) -> str | None:
        """The built-in metric that gives this function's values."""
        others = set(self.own_keywords) - ({"average"} if self.takes == "labels" else set())
        return None if others or self.name in _RELATIVES else self.relative

    def arguments(self, truth: Truth, output: ModelOutput) -> tuple[Any, Any, dict[str, Any]]:
        """The truth and the prediction as the function wants them, and its keywords."""
        keywords, classes = self.own_keywords, np.array(truth.classes)
        assert truth.codes is not None or self.takes == "as given"
        if self.takes in ("scores", "probabilities"):
            assert output.scores is not None
            if "labels" in self.parameters and not (truth.binary and self.name == "roc_auc_score"):
                keywords["labels"] = np.arange(len(classes))
            return truth.codes, output.scores * 1.0, keywords
        y_true = classes[truth.codes] if truth.values is None else truth.values
        if self.takes == "as given" and output.values is not None:
            return y_true, output.values, keywords
        if self.takes == "as given" and not output.is_labels:
            return y_true, output.scores, keywords
        one_class = truth.binary and keywords.get("average", "binary") == "binary"
        if self.known and not one_class and "zero_division" in self.parameters:
            # A class that is never predicted scores 0, and leaves the average defined.
            keywords.setdefault("zero_division", 0)
        if one_class and self.known and "pos_label" in self.parameters:
            keywords["pos_label"] = truth.classes[1]
        stray = classes.max() + 1 if classes.dtype.kind in "biuf" else "(other)"
        labels = classes if np.all(output.labels != len(classes)) else np.append(classes, stray)
        return classes[truth.codes], labels[output.labels], keywords

    def value(
        self, y_true: Any, y_pred: Any, weight: Floats | None, keywords: Mapping[str, Any]
    ) -> tuple[float, str | None]:
        """The metric, or NaN and the reason why it is undefined."""
        from sklearn.exceptions import UndefinedMetricWarning

        if weight is not None:
            open_ended = any(p.kind == p.VAR_KEYWORD for p in self.parameters.values())
            if "sample_weight" not in self.parameters and not open_ended:
                raise InputError(
                    f"{self.name} takes no sample_weight. Add it, or drop the weights."
                )
            keywords = {**keywords, "sample_weight": weight}
        constant = bool((y_true == y_true[0]).all())
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("error", UndefinedMetricWarning)
            warnings.filterwarnings("ignore", "y_pred contains classes|A single label")
            try:
                result = self.call(y_true, y_pred, **keywords)
            except (UndefinedMetricWarning, ZeroDivisionError) as problem:
                return np.nan, str(problem).split(" and being set")[0].split(". ")[0].rstrip(".")
            except ValueError as problem:
                if not constant and self.known:
                    raise InputError(f"Cannot compute {self.name}: {problem}") from None
                if not constant:
                    raise
                return np.nan, f"the truth is constant ({problem})"
        if np.size(result) != 1:
            raise InputError(f"{self.name} must return one number; got {np.size(result)}.")
        number = float(np.asarray(result).item())
        if constant and self.known and self.name.startswith(("r2_", "d2_", "explained_")):
            return np.nan, "the truth is constant"
        return (number, None) if np.isfinite(number) else (np.nan, f"it came out as {number}")

    def _score(self, arguments: tuple[Any, ...], weight: Floats | None, rows: Ints) -> float:
        y_true, y_pred, keywords = arguments
        weight = None if weight is None else weight[rows]
        return self.value(y_true[rows], y_pred[rows], weight, keywords)[0]

    def _sum(self, rows: Rows) -> Sum:
        score = partial(self._score, self.arguments(rows.truth, rows.output), rows.weight)
        return Repeated(score, rows.unit, rows.bounds)

    def formula(self, truth: Truth) -> Formula:
        """The function as a metric to resample, undefined wherever its relative is."""
        own = partial(Function._sum, self)
        if self.relative is None:
            classes = truth.binary or self.takes != "as given"
            return Formula(
                self.name, self.takes, (own,), np.asarray, "classes" if classes else "rows"
            )
        relative = formula_of(self.relative)
        below = relative.denominator
        return Formula(
            self.name,
            relative.takes,
            (own, *relative.needs),
            _own if "zero_division" in self.keywords else partial(_unless, relative.compute),
            relative.rests_on,
            denominator=below and Denominator(below.name, partial(_of_relative, below.compute)),
            undefined=relative.undefined,
        )


def _own(values: Floats, *_: Floats) -> Floats:
    return values


def _of_relative(formula: Callable[..., Floats], _: Floats, *sums: Floats) -> Floats:
    return formula(*sums)


def _unless(formula: Callable[..., Floats], values: Floats, *sums: Floats) -> Floats:
    return np.where(np.isnan(formula(*sums)), np.nan, values)
