"""Each normalization maps a metric's values to [0, 1], larger better, along the last axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from holdsup.arrays import TIE, Floats, observed_mean, ratio
from holdsup.cards import LOWER, TARGET
from holdsup.errors import InputError, check_choice
from holdsup.rankings import mid_ranks

Bounds = tuple[float | None, float | None]
Ends = tuple[Floats | float, Floats | float]
ZERO_FLOOR = 0.5
"""On a log scale, a zero counts as this share of the smallest positive value beside it."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Scaling:
    """How one metric is normalized. Its range is taken to be at least the `resolution`, and its
    ends to differ by at least the `factor`."""

    metric: str
    polarity: str
    normalization: str | None = None
    bounds: Bounds | None = None
    baseline: float | None = None
    target: float | None = None
    resolution: float = 0.0
    factor: float = 1.0

    @property
    def sign(self) -> int:
        return -1 if self.polarity == LOWER else 1

    def ends(self, turned: Floats) -> Ends:
        """The worst and best value of `sign` × the metric: the bounds, else the observed ones."""
        worst, best = (self.bounds or (None, None))[:: self.sign]
        low, high = _extremes(turned)
        return (
            low if worst is None or np.isinf(worst) else self.sign * worst,
            high if best is None or np.isinf(best) else self.sign * best,
        )


def _extremes(x: Floats) -> tuple[Floats, Floats]:
    return np.fmin.reduce(x, axis=-1, keepdims=True), np.fmax.reduce(x, axis=-1, keepdims=True)


def _between(x: Floats, low: Floats | float, high: Floats | float, size: float = 0.0) -> Floats:
    span = high - low
    flat = span <= TIE * np.maximum(np.maximum(np.abs(low), np.abs(high)), size)
    return np.clip(ratio(x - low, np.where(flat, 0, span), 0.5), 0, 1)


def _at_least(span: Floats | float, low: Floats | float, high: Floats | float) -> Ends:
    more = np.maximum(span - (high - low), 0) / 2
    return low - more, high + more


def _min_max(x: Floats, scaling: Scaling) -> Floats:
    turned = scaling.sign * x
    span = np.maximum(scaling.resolution, (scaling.factor - 1) * _extremes(np.abs(x))[0])
    return _between(turned, *_at_least(span, *scaling.ends(turned)))


def _log_min_max(x: Floats, scaling: Scaling) -> Floats:
    sign = scaling.sign
    if (x < 0).any():
        if (x > 0).any():
            raise InputError(
                f"{scaling.metric} has values of both signs, so it has no log scale. Use min_max."
            )
        x, sign = -x, -sign  # A negated cost, as scikit-learn reports it.
    smallest = np.where(x > 0, x, np.inf).min(axis=-1, keepdims=True)
    floor = np.where(np.isinf(smallest), 1.0, ZERO_FLOOR * smallest)
    turned = sign * np.log(np.maximum(x, floor))
    return _between(turned, *_at_least(np.log(scaling.factor), *_extremes(turned)), size=1.0)


def _rank(x: Floats, scaling: Scaling) -> Floats:
    observed = (~np.isnan(x)).sum(axis=-1, keepdims=True)
    return ratio(mid_ranks(-scaling.sign * x) - 1, observed - 1, 0.5)


def _zscore(x: Floats, scaling: Scaling) -> Floats:
    # A z-score is the same after min-max, which also turns rounding noise into a constant.
    turned = scaling.sign * x
    unit = np.where(np.isnan(x), np.nan, _between(turned, *_extremes(turned)))
    centred = unit - observed_mean(unit, -1)[..., None]
    z = ratio(centred, np.sqrt(observed_mean(centred**2, -1))[..., None], 0.0)
    return 0.5 + 0.5 * np.tanh(z / 2)


def _baseline_relative(x: Floats, scaling: Scaling) -> Floats:
    if scaling.baseline is None:
        raise InputError(f"baseline_relative needs a baseline for {scaling.metric}.")
    turned, baseline = scaling.sign * x, scaling.sign * scaling.baseline
    top = scaling.ends(turned)[1]
    low, high = _extremes(turned)
    # With nobody above the baseline the formula would turn the order round; all are at chance.
    return np.where((top <= baseline) & (low < high), 0.0, _between(turned, baseline, top))


def _target_relative(x: Floats, scaling: Scaling) -> Floats:
    if scaling.target is None:
        raise InputError(
            f"{scaling.metric} has no target to be scaled by. Give it one, or scale it another way."
        )
    nearness = -np.abs(x - scaling.target)
    return _between(nearness, *_extremes(nearness), size=abs(scaling.target))


NORMALIZATIONS: dict[str, Callable[[Floats, Scaling], Floats]] = {
    "min_max": _min_max,
    "log_min_max": _log_min_max,
    "rank": _rank,
    "zscore": _zscore,
    "baseline_relative": _baseline_relative,
    "target_relative": _target_relative,
}


def out_of_bounds(x: Floats, bounds: Bounds | None) -> np.ndarray:
    """Where values lie outside the bounds by more than rounding."""
    low, high = bounds or (None, None)
    outside = np.zeros(x.shape, dtype=bool)
    if low is not None:
        outside |= x < low - _ROUNDING * max(1, abs(low))
    if high is not None:
        outside |= x > high + _ROUNDING * max(1, abs(high))
    return outside


def normalize(x: Floats, scaling: Scaling) -> Floats:
    """One metric's values on [0, 1]. NaN stays NaN."""
    name = scaling.normalization or ("target_relative" if scaling.polarity == TARGET else "min_max")
    check_choice("normalization", name, NORMALIZATIONS)
    values = x
    if scaling.polarity == TARGET and name != "target_relative":
        if name not in ("min_max", "rank", "zscore"):
            raise InputError(
                f"{scaling.metric} is best at a target value, so {name} does not apply."
            )
        values = np.where(np.isnan(x), np.nan, _target_relative(x, scaling))
        scaling = Scaling(scaling.metric, "higher_is_better")
    return np.where(np.isnan(x), np.nan, NORMALIZATIONS[name](values, scaling))
