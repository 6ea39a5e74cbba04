"""Each forecast's scores, and whether its central intervals held the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from holdsup.arrays import Floats
from holdsup.cards import find_card
from holdsup.errors import InputError, Note
from holdsup.evidence.forecasts.reading import Forecasts
from holdsup.metrics.formula import Metric, mean_score
from holdsup.metrics.of_forecasts import FORECAST_SCORES, Forecast
from holdsup.summaries import draws, grid, scoring
from holdsup.wording import count, listing

HUB_LEVELS = np.concatenate([[0.01, 0.025], np.arange(1, 20) / 20, [0.975, 0.99]])
"""The grid on which samples are turned into quantiles."""


@dataclass(frozen=True)
class ScoredForecasts:
    """`scores` is method × case × metric, and `covered` method × nominal × case; NaN for a gap."""

    metrics: tuple[Metric, ...]
    scores: Floats
    nominal: Floats
    covered: Floats
    notes: tuple[Note, ...]


def score_cases(forecasts: Forecasts, names: Sequence[str] = ()) -> ScoredForecasts:
    """By default the weighted interval score of quantiles, or the CRPS of samples."""
    sampled = forecasts.levels is None
    levels = HUB_LEVELS if forecasts.levels is None else forecasts.levels
    metrics = _metrics(names, sampled)
    tails = grid.shared_levels([levels[levels < 0.5 - grid.TOLERANCE], 1 - levels])[::-1]
    shape = len(forecasts.methods), len(forecasts.truth)
    scores = np.full((*shape, len(metrics)), np.nan)
    covered = np.full((shape[0], len(tails), shape[1]), np.nan)
    crossing = np.zeros(shape[0], dtype=int)
    for batch in forecasts.batches:
        truth, at = forecasts.truth[batch.case], (batch.method, batch.case)
        quantiles = draws.quantiles(batch.values, levels, axis=1).T if sampled else batch.values
        forecast = Forecast(quantiles, levels, batch.values, truth, len(forecasts.batches) > 1)
        for index, metric in enumerate(metrics):
            scores[..., index][at] = FORECAST_SCORES[metric.card.id].compute(forecast)
        for index, tail in enumerate(tails):
            ends = (grid.interpolate(quantiles, levels, level) for level in (tail, 1 - tail))
            covered[:, index][at] = scoring.covered(next(ends), next(ends), truth)
        np.add.at(crossing, batch.method, (np.diff(quantiles) < 0).any(axis=1))
    notes = []
    if crossing.any():
        whose = listing(name for name, n in zip(forecasts.methods, crossing, strict=True) if n)
        message = f"Quantiles cross in {count(crossing.sum(), 'forecast')} of {whose}."
        notes.append(Note("crossing", f"{message} They were scored as given."))
    if len(forecasts.batches) > 1:
        sizes = [batch.values.shape[1] for batch in forecasts.batches]
        message = f"Forecasts have from {min(sizes):,} to {max(sizes):,} samples."
        remedy = "The CRPS is corrected for that; other scores favour more samples."
        notes.append(Note("sample_sizes_differ", f"{message} {remedy}"))
    return ScoredForecasts(metrics, scores, (1 - 2 * tails).round(6), covered, tuple(notes))


def _metrics(names: Sequence[str], sampled: bool) -> tuple[Metric, ...]:
    offered = [
        name for name, score in FORECAST_SCORES.items() if sampled or not score.needs_samples
    ]
    cards = {}
    for name in names or offered[:1]:
        card = find_card(name)
        if card is None or card.id not in offered:
            raise InputError(
                f"{name!r} is not a score of these forecasts. Use {listing(offered, joiner='or')}."
            )
        cards[card.id] = card
    means = (replace(mean_score(column), skewed=True) for column in range(len(cards)))
    return tuple(map(Metric, cards.values(), means))
