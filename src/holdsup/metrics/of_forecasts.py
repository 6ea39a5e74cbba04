"""The scores of a single forecast, by name. y is the truth, and q the quantile at level τ."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Floats
from holdsup.summaries import CapabilityError, grid, scoring


class Forecast(NamedTuple):
    """Many forecasts: `quantiles` is forecast × level, and `samples`, if any, forecast × draw.

    `unequal` says that other forecasts have another number of samples.
    """

    quantiles: Floats
    levels: Floats
    samples: Floats
    truth: Floats
    unequal: bool


class ForecastScore(NamedTuple):
    definition: str
    compute: Callable[[Forecast], Floats]
    needs_samples: bool = False


def _median_error(forecast: Forecast) -> Floats:
    if not grid.spans(forecast.levels, 0.5):
        raise CapabilityError("mae needs a median, which the shared levels do not reach.")
    median = grid.interpolate(forecast.quantiles, forecast.levels, 0.5)
    return np.abs(scoring.error(median, forecast.truth))


FORECAST_SCORES = {
    "crps": ForecastScore(
        "mean |sample − y| − mean |sample − sample′| / 2",
        lambda f: scoring.crps_of_draws(f.samples, f.truth, fair=f.unequal),
        needs_samples=True,
    ),
    "wis": ForecastScore(
        "twice the pinball loss",
        lambda f: scoring.weighted_interval_score(f.quantiles, f.truth, f.levels),
    ),
    "pinball": ForecastScore(
        "the mean over the levels of max(τ (y − q), (τ − 1) (y − q))",
        lambda f: scoring.pinball_loss(f.quantiles, f.truth, f.levels),
    ),
    "mae": ForecastScore("|median − y|", _median_error),
}
"""The first that suits the forecasts is the default."""
