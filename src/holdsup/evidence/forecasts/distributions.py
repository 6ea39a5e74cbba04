"""The scores of quantiles, samples and probabilities, and what their intervals held."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from holdsup.arrays import Floats
from holdsup.evidence.forecasts.cases import Batch, Forecasts
from holdsup.evidence.forecasts.transforms import transformed
from holdsup.metrics.of_forecasts import (
    FORECAST_SCORES,
    PARTS_OF_WIS,
    POINT,
    QUANTILE,
    SAMPLE,
    Forecast,
    misses,
)
from holdsup.summaries import draws, grid, scoring

HUB_LEVELS = np.concatenate([[0.01, 0.025], np.arange(1, 20) / 20, [0.975, 0.99]])
"""The grid on which samples are turned into quantiles."""
_AT_ONCE = 2**16
"""Values scored at a time, so that they stay in the processor's cache."""


def form_of(forecasts: Forecasts) -> str:
    """That of the batches. Point forecasts may come with quantiles."""
    return QUANTILE if forecasts.form == POINT else forecasts.form


def levels_of(forecasts: Forecasts) -> Floats:
    if forecasts.form == SAMPLE:
        return HUB_LEVELS
    return np.empty(0) if forecasts.levels is None else forecasts.levels


def _pieces(batches: Sequence[Batch]) -> Iterator[Batch]:
    for batch in batches:
        step = max(_AT_ONCE // batch.values.shape[1], 1)
        for start in range(0, len(batch.values), step):
            yield Batch(*(each[start : start + step] for each in vars(batch).values()))


def _of_batch(f: Forecast, names: Sequence[str], lower: Floats) -> dict[str, Any]:
    """By name, arrays that start with the forecasts."""
    found: dict[str, Any] = {name: FORECAST_SCORES[name].compute(f) for name in names}
    if not len(levels := f.levels):
        return found
    found["crossing"] = (f.quantiles[:, 1:] < f.quantiles[:, :-1]).any(axis=1) * 1.0
    found["extremes"] = f.quantiles @ np.array([-levels, 1 - levels]).T * (2 / len(levels))
    if grid.spans(levels, 0.5):
        found["median"] = grid.interpolate(f.quantiles, levels, 0.5)
    if not len(lower):
        return found
    if "wis" in found and np.allclose(levels, 1 - levels[::-1], rtol=0, atol=grid.TOLERANCE):
        over, under = misses(f)
        found |= zip(PARTS_OF_WIS, (found["wis"] - over - under, over, under), strict=True)
    ends = (np.abs(levels[:, None] - each).argmin(axis=0) for each in (lower, 1 - lower))
    (low, high), y = (f.quantiles[:, each] for each in ends), f.truth[:, None]
    found["covered"], half = scoring.covered(low, high, y), np.abs(lower - 0.25).argmin()
    found["width"] = np.abs(high[:, half] - low[:, half])
    return found | {"excess": _excess(f, lower, low, high), "spread": np.abs(high - low)[:, -1]}


def _excess(f: Forecast, lower: Floats, low: Floats, high: Floats) -> Floats:
    if f.form == SAMPLE:
        # Only for intervals that end at samples is it known how often they should hold.
        drawn, ordered = f.given.shape[1], np.sort(f.given)
        ends = np.maximum(np.round(lower * (drawn + 1)), 1).astype(int)
        low, high, lower = ordered[:, ends - 1], ordered[:, -ends], ends / (drawn + 1)
    y = f.truth[:, None]
    held = np.array([scoring.covered(low, high, y), (low < y) & (y < high)])
    return held.mean(axis=-1).T - (1 - 2 * lower).mean()


def of_batches(
    forecasts: Forecasts, truth: Floats, names: Sequence[str], lower: Floats, transform: str | None
) -> dict[str, Floats]:
    """By name, arrays of method × ... × target."""
    form, levels, shape = (
        form_of(forecasts),
        levels_of(forecasts),
        (len(forecasts.methods), len(truth)),
    )
    rows: dict[str, Floats] = {}
    for batch in _pieces(forecasts.batches):
        given = transformed(batch.values, transform, forecasts=True)
        quantiles = draws.quantiles(given, levels, axis=1).T if form == SAMPLE else given
        f = Forecast(
            form, given, quantiles, levels, truth[batch.target], len(forecasts.batches) > 1
        )
        for name, values in _of_batch(f, names, lower).items():
            if name not in rows:
                rows[name] = np.full((*shape, *values.shape[1:]), np.nan)
            rows[name][batch.method, batch.target] = values
    return {name: np.moveaxis(values, 1, -1) for name, values in rows.items()}


def where_unsure(excess: Floats, spread: Floats) -> Floats:
    """Weeks in which a model is sure of 0 would water down what its intervals do in the others."""
    sure = spread == 0
    sure &= sure.sum(axis=1, keepdims=True) < 0.9 * (spread >= 0).sum(axis=1, keepdims=True)
    return np.where(sure, np.nan, excess.swapaxes(0, 1))


def lower_ends(levels: Floats) -> Floats:
    """The levels at which central intervals start, the narrowest first."""
    return grid.shared_levels([levels[levels < 0.5 - grid.TOLERANCE], 1 - levels])[::-1]
