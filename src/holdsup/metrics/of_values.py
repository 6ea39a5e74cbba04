"""Metrics of predicted quantities. In a definition, y is the truth and p the prediction."""

from functools import partial
from typing import Any

import numpy as np

from holdsup.arrays import TIE, Floats, observed_mean, ratio
from holdsup.metrics.formula import Denominator, Formula, mass, mean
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


def _absolute_truth(rows: Any) -> Sum:
    return Tally(rows, np.abs(rows.truth.values))


def _total(_: Floats, total: Floats) -> Floats:
    return total[0]


def _spread(rows: Any) -> Sum:
    """About each site's own centre: about that of all rows, a small scale would round away."""
    truth, site, n_sites = rows.truth.values, rows.site, len(rows.bounds) - 1
    centres = ratio(np.bincount(site, truth, n_sites), np.bincount(site, None, n_sites), 0.0)
    moments = [Tally(rows, (truth - centres[site]) ** power) for power in range(3)]
    return partial(_sums_of_squares, centres[:, None], moments)


def _sums_of_squares(centres: Floats, moments: list[Tally], counts: Any) -> Floats:
    """The truth's, about its mean: within each site, then with what lies between them."""
    weight, first, second = (moment(counts)[0, :-1] for moment in moments)
    within = second - ratio(first**2, weight, 0.0)
    within[within <= TIE * second] = 0
    means = centres + ratio(first, weight, 0.0)
    apart = means - observed_mean(means, 0, weight)
    apart[np.abs(apart) <= TIE * np.abs(means)] = 0
    return np.vstack([within, (within + weight * apart**2).sum(axis=0)])


def _r2(squared: Floats, spread: Floats) -> Floats:
    return 1 - ratio(squared[0], spread)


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
