"""Whether probabilities of an event can be taken at their word, and what acting on them gains."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from holdsup.arrays import Floats, ratio
from holdsup.errors import InputError
from holdsup.metrics.formula import Formula, Influence, mass, mean
from holdsup.metrics.logistic import Recalibration
from holdsup.metrics.sums import Sum, Tally


def _events(rows: Any) -> Sum:
    return Tally(rows, rows.truth.codes * 1.0)


def _expected(rows: Any) -> Sum:
    return Tally(rows, rows.output.scores * 1.0)


def _oe_influence(rows: Any) -> Influence:
    """Scaled so that independent rows of equal weight have the error that papers give: that of
    binomial events, with the expected number taken as known."""
    weight, y, site = rows.weights, rows.truth.codes, rows.site
    observed, expected = rows.total(weight * y), rows.total(weight * rows.output.scores)
    values, binomial = (
        ratio(observed, expected),
        observed * (1 - ratio(observed, rows.total(weight))),
    )
    residual = y - values[site] * rows.output.scores
    scale = ratio(np.sqrt(ratio(np.abs(binomial), rows.total(weight * residual**2))), expected)
    return Influence(values, weight * residual * scale[site])


def _line_influence(slope: bool, rows: Any) -> Influence:
    """Scaled so that independent rows of equal weight have the model's own standard error."""
    from scipy.special import expit

    fit, site = Recalibration(slope, rows, pooled=False), rows.site
    plain, mixed, square = fit.information
    level, tilt = fit.line[site, :, 0].T
    terms, information = rows.truth.codes - expit(level + tilt * fit.x), plain
    if slope:
        terms *= fit.x - ratio(mixed, plain)[site]
        information = square - ratio(mixed**2, plain)
    scale = ratio(1.0, np.sqrt(np.abs(information) * rows.total(rows.weights * terms**2)))
    return Influence(fit.line[:, int(slope), 0], rows.weights * terms * scale[site])


def _of_the_line(slope: bool, definition: str) -> Formula:
    return Formula(
        f"in a logistic regression of the outcome on logit p, {definition}",
        "probabilities",
        (partial(Recalibration, slope),),
        np.asarray,
        "classes",
        two_classes_only=True,
        undefined="p is constant, or parts the classes completely" if slope else None,
        influence=partial(_line_influence, slope),
    )


def benefit_of_calls(positive: Any, threshold: Any) -> Floats:
    """A false call costs the odds of the threshold, in true calls."""
    return np.where(positive, 1.0, -threshold / (1 - threshold))


def _benefit(threshold: float, rows: Any) -> Sum:
    called = rows.output.scores >= threshold
    return Tally(rows, called * benefit_of_calls(rows.truth.codes == 1, threshold))


def _net_benefit(threshold: float) -> Formula:
    if not 0 < threshold < 1:
        raise InputError(
            "net_benefit takes a probability between 0 and 1, as in net_benefit@0.1; "
            f"got {threshold:g}."
        )
    return Formula(
        "TP / rows − FP / rows × T / (1 − T), calling positive from the threshold T up",
        "probabilities",
        (partial(_benefit, threshold), mass),
        mean,
        two_classes_only=True,
    )


OF_CALIBRATION: dict[str, Formula | Callable[..., Formula]] = {
    "oe_ratio": Formula(
        "events / Σ p",
        "probabilities",
        (_events, _expected),
        mean,
        "positives",
        skewed=True,
        two_classes_only=True,
        undefined="every probability is 0",
        influence=_oe_influence,
    ),
    "calibration_intercept": _of_the_line(False, "the intercept, with the slope fixed at 1"),
    "calibration_slope": _of_the_line(True, "the slope"),
    "net_benefit": _net_benefit,
}
