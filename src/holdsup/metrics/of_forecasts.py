"""The scores of a single forecast, by name. y is the truth, and q the quantile at level τ."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints, observed_mean, ratio
from holdsup.cards import find_card
from holdsup.inference.grouping import means_by
from holdsup.summaries import grid, scoring
from holdsup.wording import fold

QUANTILE, SAMPLE, PMF, CDF, MEDIAN, MEAN = FORMS = (
    "quantile",
    "sample",
    "pmf",
    "cdf",
    "median",
    "mean",
)
"""What a hub calls its types of output, the most telling first."""
POINT = "point"
PARTS_OF_WIS = "dispersion", "overprediction", "underprediction"
LEAST_CHANCE = np.finfo(float).eps


class Forecast(NamedTuple):
    """Many forecasts. `given` is forecast × level, draw or category, and `quantiles` by level.

    The `truth` of categories is 1 or 0 for each. `unequal` says that other forecasts have another
    number of samples.
    """

    form: str
    given: Floats
    quantiles: Floats
    levels: Floats
    truth: Floats
    unequal: bool


class Errors(NamedTuple):
    """Of point forecasts, method × case: means over a case's steps of the `signed` error, of its
    size and of its square. By case, `size` is the mean |y|, and `naive` the last two of those for
    the naive forecast of its past. Cases of one step have `series`, by which roots are taken."""

    signed: Floats
    absolute: Floats
    squared: Floats
    size: Floats
    naive: Floats
    series: Ints | None


class ForecastScore(NamedTuple):
    """`compute` takes a Forecast or, among the POINT_SCORES, Errors. One that is `free_of_scale`
    means the same for a large series as for a small one."""

    definition: str
    compute: Callable[[Any], Floats]
    forms: tuple[str, ...]
    free_of_scale: bool = False


def _ranked_probability(f: Forecast) -> Floats:
    errors = f.given - f.truth
    return ((errors.cumsum(axis=-1) if f.form == PMF else errors) ** 2).sum(axis=-1)


def _root(squares: Floats, series: Ints | None) -> Floats:
    """The root of a single square would be the absolute error. So each case then gets its share of
    its series' root mean square, to first order."""
    if series is None:
        return np.sqrt(squares)
    roots = np.sqrt(means_by(series, squares))[:, series]
    return (ratio(squares, roots, 0.0) + roots) / 2 + 0 * squares


def misses(f: Forecast) -> tuple[Floats, Floats]:
    """Over- and underprediction. What is left of the WIS on symmetric levels is its dispersion."""
    below = np.where(np.abs(f.levels - 0.5) <= grid.TOLERANCE, 1.0, 2.0 * (f.levels < 0.5))
    half, weights = np.count_nonzero(below), below[below > 0] / len(f.levels)
    over, under = (
        f.quantiles[:, :half] - f.truth[:, None],
        f.truth[:, None] - f.quantiles[:, -half:],
    )
    return np.maximum(over, 0, out=over) @ weights, np.maximum(under, 0, out=under) @ weights[::-1]


FORECAST_SCORES = {
    "crps": ForecastScore(
        "mean |sample − y| − mean |sample − sample′| / 2",
        lambda f: scoring.crps_of_draws(f.given, f.truth, fair=f.unequal),
        (SAMPLE,),
    ),
    "wis": ForecastScore(
        "twice the pinball loss",
        lambda f: scoring.weighted_interval_score(f.quantiles, f.truth, f.levels),
        (QUANTILE, SAMPLE),
    ),
    "pinball": ForecastScore(
        "the mean over the levels of max(τ (y − q), (τ − 1) (y − q))",
        lambda f: scoring.pinball_loss(f.quantiles, f.truth, f.levels),
        (QUANTILE, SAMPLE),
    ),
    "rps": ForecastScore(
        "the sum of squared errors of the cumulative probabilities",
        _ranked_probability,
        (PMF, CDF),
        free_of_scale=True,
    ),
    "log_score": ForecastScore(
        "minus the logarithm of the probability of what happened",
        lambda f: -np.log((f.given * f.truth).sum(axis=-1).clip(LEAST_CHANCE, 1)),
        (PMF,),
        free_of_scale=True,
    ),
}
"""The first that suits the forecasts is the default."""

POINT_SCORES = {
    "mase": ForecastScore(
        "mean |forecast − y| over that of the seasonal naive forecast in the past",
        lambda e: ratio(e.absolute, e.naive[0]),
        (POINT,),
        free_of_scale=True,
    ),
    "rmsse": ForecastScore(
        "√(mean (forecast − y)² over that of the seasonal naive forecast in the past)",
        lambda e: _root(ratio(e.squared, e.naive[1]), e.series),
        (POINT,),
        free_of_scale=True,
    ),
    "mae": ForecastScore(
        "mean |forecast − y|", lambda e: e.absolute, (POINT, MEDIAN, MEAN, QUANTILE, SAMPLE)
    ),
    "mse": ForecastScore("mean (forecast − y)²", lambda e: e.squared, (POINT, MEAN, MEDIAN)),
    "rmse": ForecastScore(
        "√mse of each series and cutoff", lambda e: _root(e.squared, e.series), (POINT,)
    ),
    "wape": ForecastScore(
        "Σ |forecast − y| / Σ |y|",
        lambda e: ratio(e.absolute, observed_mean(e.size)),
        (POINT, MEDIAN, MEAN),
        free_of_scale=True,
    ),
    "bias": ForecastScore("mean (forecast − y)", lambda e: e.signed, (POINT, MEDIAN, MEAN)),
}
SCORES = FORECAST_SCORES | POINT_SCORES


def score_named(name: object) -> str | None:
    """Its name among the SCORES, from any spelling or an alias on its card."""
    card = find_card(str(name))
    return next((own for own in SCORES if fold(own) == fold(card.id if card else name)), None)
