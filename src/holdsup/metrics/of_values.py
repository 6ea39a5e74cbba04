"""Metrics of predicted quantities. In a definition, y is the truth and p the prediction."""

from functools import partial
from typing import Any

import numpy as np

from holdsup.arrays import TIE, Floats, observed_mean, ratio
from holdsup.metrics.formula import Denominator, Formula, mass, mean
from holdsup.metrics.sorted_sums import Quantile
from holdsup.metrics.sums import Sum, Tally


def _error(rows: Any) -> Sum:
    return Tally(rows, rows.output.values - rows.truth.values)


def _absolute_error(rows: Any) -> Sum:
    return Tally(rows, np.abs(rows.output.values - rows.truth.values))


def _squared_error(rows: Any) -> Sum:
    return Tally(rows, (rows.output.values - rows.truth.values) ** 2)


def _squared_log_error(rows: Any) -> Sum:
    return Tally(rows, (np.log1p(rows.output.values) - np.log1p(rows.truth.values)) ** 2)


def _relative_error(rows: Any) -> Sum:
    truth = rows.truth.values
    return Tally(rows, np.abs(ratio(rows.output.values - truth, truth)))


def _symmetric_error(rows: Any) -> Sum:
    truth, values = rows.truth.values, rows.output.values
    return Tally(rows, ratio(2 * np.abs(values - truth), np.abs(values) + np.abs(truth), 0.0))


def _error_at(level: float, rows: Any) -> Sum:
    return Quantile(rows, np.abs(rows.output.values - rows.truth.values), level)


def _absolute_truth(rows: Any) -> Sum:
    return Tally(rows, np.abs(rows.truth.values))


def _total(_: Floats, total: Floats) -> Floats:
    return total[0]


def _spread(rows: Any) -> Sum:
    return _spread_of(rows.truth.values, rows)


def _spread_of_errors(rows: Any) -> Sum:
    return _spread_of(rows.output.values - rows.truth.values, rows)


def _spread_of(values: Floats, rows: Any) -> Sum:
    """About each site's own centre: about that of all rows, a small scale would round away."""
    centres = ratio(rows.total(values), rows.total(None), 0.0)
    moments = [Tally(rows, (values - centres[rows.site]) ** power) for power in range(3)]
    return partial(_sums_of_squares, centres[:, None], moments)


def _sums_of_squares(centres: Floats, moments: list[Tally], counts: Any) -> Floats:
    """About the mean: within each site, then with what lies between them."""
    weight, first, second = (moment(counts)[0, :-1] for moment in moments)
    within = second - ratio(first**2, weight, 0.0)
    within[within <= TIE * second] = 0
    means = centres + ratio(first, weight, 0.0)
    apart = means - observed_mean(means, 0, weight)
    apart[np.abs(apart) <= TIE * np.abs(means)] = 0
    return np.vstack([within, (within + weight * apart**2).sum(axis=0)])


def _r2(squared: Floats, spread: Floats) -> Floats:
    return 1 - ratio(squared[0], spread)


def _explained(of_errors: Floats, spread: Floats) -> Floats:
    return 1 - ratio(of_errors, spread)


def _root_mean(total: Floats, weight: Floats) -> Floats:
    return np.sqrt(mean(total, weight))


OF_VALUES = {
    "mae": Formula("mean |p − y|", "values", (_absolute_error, mass), mean),
    "mse": Formula("mean (p − y)²", "values", (_squared_error, mass), mean),
    "rmse": Formula("the root of mean (p − y)²", "values", (_squared_error, mass), _root_mean),
    "rmsle": Formula(
        "the root of mean (log(1 + p) − log(1 + y))²",
        "log values",
        (_squared_log_error, mass),
        _root_mean,
    ),
    "mape": Formula(
        "mean |(p − y) / y|",
        "values",
        (_relative_error, mass),
        mean,
        undefined="a truth is 0, which wape allows",
    ),
    "smape": Formula(
        "mean 2 |p − y| / (|p| + |y|), with 0 where both are 0",
        "values",
        (_symmetric_error, mass),
        mean,
    ),
    "medae": Formula("median |p − y|", "values", (partial(_error_at, 0.5),), np.asarray),
    "max_error": Formula("max |p − y|", "values", (partial(_error_at, 1.0),), np.asarray),
    "explained_variance": Formula(
        "1 − var (p − y) / var y", "values", (_spread_of_errors, _spread), _explained
    ),
    "wape": Formula(
        "Σ |p − y| / Σ |y|",
        "values",
        (_absolute_error, _absolute_truth),
        mean,
        denominator=Denominator("absolute true values", _total),
        undefined="every truth is 0",
    ),
    "bias": Formula("mean (p − y)", "values", (_error, mass), mean),
    "r2": Formula("1 − Σ (p − y)² / Σ (y − mean y)²", "values", (_squared_error, _spread), _r2),
}
