"""Each forecast's scores, and whether its central intervals held the truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from holdsup.arrays import Floats
from holdsup.cards import Card, find_card
from holdsup.errors import InputError, Note
from holdsup.io.forecasts import Batch, Forecasts
from holdsup.summaries import CapabilityError, draws, grid, scoring
from holdsup.wording import count, listing

OF_QUANTILES, OF_SAMPLES = ("wis", "pinball", "mae"), ("crps", "wis", "pinball", "mae")

HUB_LEVELS = np.concatenate([[0.01, 0.025], np.arange(1, 20) / 20, [0.975, 0.99]])
"""The grid on which samples are turned into quantiles."""


@dataclass(frozen=True)
class ScoredForecasts:
    """`scores` (metric) and `covered` (nominal), each × method × case; NaN with no forecast."""

    metrics: tuple[Card, ...]
    scores: Floats
    nominal: Floats
    covered: Floats
    notes: tuple[Note, ...]


def score_cases(forecasts: Forecasts, metrics: Sequence[str] | None = None) -> ScoredForecasts:
    """By default the weighted interval score of quantiles, or the CRPS of samples."""
    sampled = forecasts.levels is None
    levels = HUB_LEVELS if forecasts.levels is None else forecasts.levels
    cards = _cards(metrics, OF_SAMPLES if sampled else OF_QUANTILES, levels)
    tails = grid.shared_levels([levels[levels < 0.5 - grid.TOLERANCE], 1 - levels])[::-1]
    shape = len(forecasts.methods), len(forecasts.truth)
    scores, covered = np.full((len(cards), *shape), np.nan), np.full((len(tails), *shape), np.nan)
    crossing = np.zeros(shape[0], dtype=int)
    for batch in forecasts.batches:
        truth, at = forecasts.truth[batch.case], (batch.method, batch.case)
        quantiles = draws.quantiles(batch.values, levels, axis=1).T if sampled else batch.values
        for index, card in enumerate(cards):
            scores[index][at] = _score(card.id, batch, quantiles, levels, truth, forecasts)
        for index, tail in enumerate(tails):
            ends = (grid.interpolate(quantiles, levels, level) for level in (tail, 1 - tail))
            covered[index][at] = scoring.covered(next(ends), next(ends), truth)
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
    return ScoredForecasts(cards, scores, (1 - 2 * tails).round(6), covered, tuple(notes))


def _cards(names: Sequence[str] | None, offered: Sequence[str], levels: Floats) -> tuple[Card, ...]:
    cards = {}
    for name in [names] if isinstance(names, str) else names or offered[:1]:
        card = find_card(name)
        if card is None or card.id not in offered:
            raise InputError(
                f"{name!r} is not a score of these forecasts. Use {listing(offered, joiner='or')}."
            )
        if card.id == "mae" and not grid.spans(levels, 0.5):
            raise CapabilityError("mae needs a median, which the shared levels do not reach.")
        cards[card.id] = card
    return tuple(cards.values())


def _score(
    name: str, batch: Batch, quantiles: Floats, levels: Floats, truth: Floats, whole: Forecasts
) -> Floats:
    if name == "crps":
        return scoring.crps_of_draws(batch.values, truth, fair=len(whole.batches) > 1)
    if name == "mae":
        return np.abs(scoring.error(grid.interpolate(quantiles, levels, 0.5), truth))
    score = scoring.weighted_interval_score if name == "wis" else scoring.pinball_loss
    return score(quantiles, truth, levels)
