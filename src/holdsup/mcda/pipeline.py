"""Normalize, fill, weigh, aggregate, rank."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats, observed_mean
from holdsup.cards import HIGHER, LOWER, TARGET
from holdsup.errors import InputError, Setting, check_choice
from holdsup.mcda.aggregate import AGGREGATIONS, aggregate
from holdsup.mcda.normalize import ZERO_FLOOR, Bounds, Scaling, normalize, out_of_bounds
from holdsup.mcda.weights import Weights, weigh
from holdsup.rankings import competition_ranks

if TYPE_CHECKING:
    import pandas as pd

MISSING_POLICIES = ("error", "worst", "impute", "available")


@dataclass(frozen=True)
class McdaResult:
    """Arrays keep the leading axes of the input. A larger composite is better."""

    normalized: Floats
    weights: Floats
    composite: Floats
    ranks: Floats
    warnings: tuple[str, ...]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each method, under an index level for each leading axis."""
        import pandas as pd

        index = pd.MultiIndex.from_product([range(size) for size in self.ranks.shape])
        columns = {"composite": self.composite.ravel(), "rank": self.ranks.ravel()}
        return pd.DataFrame(columns, index=index if self.ranks.ndim > 1 else None)


def scalings_for(metrics: int, polarity: Any, metric_ids: Any, **context: Any) -> list[Scaling]:
    """One Scaling for each metric, from the parallel lists that `run` takes."""

    def each(name: str, given: Any) -> list[Any]:
        if given is None or (isinstance(given, str) and name == "normalization"):
            return [given] * metrics
        entries = [given] if isinstance(given, str) else list(given)
        if len(entries) != metrics:
            raise InputError(
                f"{name} must have {metrics} entries, one a metric; got {len(entries)}."
            )
        return entries

    ids = [name or f"metric {i}" for i, name in enumerate(each("metric_ids", metric_ids))]
    lists = [
        each(name, context[name]) for name in ("normalization", "bounds", "baselines", "targets")
    ]
    scalings = [Scaling(*row) for row in zip(ids, each("polarity", polarity), *lists, strict=True)]
    for scaling in scalings:
        check_choice("polarity", scaling.polarity, (HIGHER, LOWER, TARGET))
        ends: Any = scaling.bounds if scaling.bounds is not None else (None, None)
        if np.shape(ends) != (2,) or (None not in ends and not ends[0] < ends[1]):
            raise InputError(f"bounds of {scaling.metric} must be (low, high); got {ends}.")
    return scalings


def unusable_cells(x: Floats, scalings: Sequence[Scaling], missing: str) -> dict[str, np.ndarray]:
    """Each reason why a matrix cannot be ranked, and the (..., methods) to which it applies."""
    problems = {}
    for values, scaling in zip(np.moveaxis(x, -1, 0), scalings, strict=True):
        name = scaling.metric
        problems[f"{name} is infinite"] = np.isinf(values)
        problems[f"{name} is outside its bounds {scaling.bounds}"] = out_of_bounds(
            values, scaling.bounds
        )
        if missing == "error":
            problems[f"{name} is missing (choose another `missing` policy)"] = np.isnan(values)
    return {reason: where for reason, where in problems.items() if where.any()}


def normalize_all(x: Floats, scalings: Sequence[Scaling]) -> Floats:
    """Every column of (..., methods, metrics) on [0, 1]."""
    return np.stack([normalize(x[..., i], scaling) for i, scaling in enumerate(scalings)], axis=-1)


def fill_missing(z: Floats, missing: str) -> Floats:
    """Apply a missing policy to normalized values."""
    if missing == "worst":
        return np.nan_to_num(z)
    if missing == "impute":
        return np.where(np.isnan(z), observed_mean(z, -2)[..., None, :], z)
    return z


def check_options(method: str, missing: str) -> None:
    check_choice("method", method, AGGREGATIONS)
    check_choice("missing", missing, MISSING_POLICIES)
    if missing == "available" and method != "saw":
        raise InputError(Setting("missing", missing), f" works only with saw; got {method!r}.")


def _warnings(x: Floats, z: Floats, scalings: Sequence[Scaling], missing: str) -> tuple[str, ...]:
    warnings = []
    if gaps := np.isnan(x).sum():
        warnings.append(f"{gaps} missing values were handled as {missing!r}.")
    constant = np.fmax.reduce(z, axis=-2) == np.fmin.reduce(z, axis=-2)
    for i, scaling in enumerate(scalings):
        if constant[..., i].any():
            warnings.append(f"{scaling.metric} does not tell the methods apart.")
        if scaling.normalization == "log_min_max" and (x[..., i] == 0).any():
            warnings.append(
                f"Zeros of {scaling.metric} count as {ZERO_FLOOR} of its smallest positive value."
            )
    return tuple(warnings)


def run(
    scores: ArrayLike,
    polarity: str | Sequence[str],
    weights: Weights = "equal",
    method: str = "saw",
    *,
    normalization: str | Sequence[str | None] | None = None,
    bounds: Sequence[Bounds | None] | None = None,
    baselines: Sequence[float | None] | None = None,
    targets: Sequence[float | None] | None = None,
    metric_ids: Sequence[str] | None = None,
    missing: str = "error",
) -> McdaResult:
    """Rank the rows of a methods × metrics matrix, or of each matrix in a stack.

    Each metric is put on [0, 1], larger better, and the metrics are combined into a composite.
    The largest composite has rank 1, and ties rank as 1, 1, 3.

    Args:
        scores: (..., methods, metrics), with NaN for a missing value.
        polarity: For each metric, "higher_is_better", "lower_is_better" or "target_value".
        weights: "equal"; "entropy", "std", "critic" or "merec", which derive them from the scores;
            a mapping from each of `metric_ids` to its weight; or a (..., metrics) array, whose
            leading axes broadcast with those of `scores`. They are scaled to sum to 1.
        method: The aggregation: "saw" (the weighted mean), "topsis", "vikor", "promethee_ii" or
            "comet".
        normalization: One for all metrics, or one for each: "min_max", "log_min_max", "rank",
            "zscore", "baseline_relative" or "target_relative". None is "min_max", or
            "target_relative" for a metric with a target.
        bounds: For each metric, (low, high) or None; an end may be None too. "min_max" and
            "baseline_relative" use them in place of the observed ends. A score outside is an error.
        baselines: For each metric, the value that "baseline_relative" maps to 0, or None.
        targets: For each metric, its best value if the polarity is "target_value", or None.
        metric_ids: The metrics' names, for messages and for a mapping of `weights`.
        missing: What NaN is: an "error"; the "worst", 0 once normalized; or, with "impute", the
            other methods' normalized mean. "available" ("saw" only) uses the metrics a method has.

    Example:
        >>> from holdsup.mcda import run
        >>> scores = [[0.9, 100], [0.8, 20], [0.7, 0]]
        >>> result = run(scores, ["higher_is_better", "lower_is_better"])
        >>> result.composite.round(2).tolist(), result.ranks.tolist()
        ([0.5, 0.65, 0.5], [2.0, 1.0, 2.0])
    """
    x = np.asarray(scores, dtype=float)
    if x.ndim < 2 or 0 in x.shape[-2:]:
        raise InputError(f"scores must be (..., methods, metrics); got shape {x.shape}.")
    check_options(method, missing)
    scalings = scalings_for(
        x.shape[-1],
        polarity,
        metric_ids,
        normalization=normalization,
        bounds=bounds,
        baselines=baselines,
        targets=targets,
    )
    for reason, where in unusable_cells(x, scalings, missing).items():
        raise InputError(f"{reason} at scores{np.argwhere(where)[0].tolist()}.")
    observed = normalize_all(x, scalings)
    z = fill_missing(observed, missing)
    w = weigh(z, weights, [scaling.metric for scaling in scalings])
    composite = aggregate(z, w, method)
    ranks = competition_ranks(composite, scale=1.0)
    return McdaResult(z, w, composite, ranks, _warnings(x, observed, scalings, missing))
