"""Which scores suit some forecasts, and which of them rank."""

from collections.abc import Sequence
from dataclasses import replace

from holdsup.cards import LOWER, Card, find_card
from holdsup.errors import InputError, Setting
from holdsup.evidence.forecasts.cases import Forecasts
from holdsup.evidence.forecasts.distributions import form_of, levels_of
from holdsup.metrics.of_forecasts import (
    FORECAST_SCORES,
    MEAN,
    POINT,
    POINT_SCORES,
    SCORES,
    score_named,
)
from holdsup.summaries import grid
from holdsup.wording import listing

OF_THE_PAST = "mase", "rmsse"
_OF_ALL_STEPS = "rmse", "rmsse"


def offered_for(forecasts: Forecasts, has_past: bool) -> list[str]:
    """The default first."""
    form, levels, series = forecasts.form, levels_of(forecasts), forecasts.series
    has_point = bool(forecasts.points) or (len(levels) and grid.spans(levels, 0.5))
    lacking = {*OF_THE_PAST * (not has_past), *_OF_ALL_STEPS * (not series or series.split)}
    points = [
        n for n, s in POINT_SCORES.items() if form in s.forms and has_point and n not in lacking
    ]
    others = [name for name, score in FORECAST_SCORES.items() if form_of(forecasts) in score.forms]
    if form == POINT:
        return points + others * (len(forecasts.batches) == len(forecasts.methods))
    if form == MEAN:
        return sorted(points, key="mse".__ne__)
    return (others if forecasts.ordered else others[::-1]) + points


def ranking_cards(names: Sequence[str], offered: Sequence[str]) -> tuple[Card, ...]:
    ranking, cards = [name for name in offered if name != "bias"], {}
    for name in names or offered[:1]:
        own = score_named(name)
        if own not in ranking:
            raise InputError(
                f"{name!r} cannot rank these forecasts. Use {listing(ranking, 9, 'or')}.",
                *(" It needs point forecasts, and ", Setting("train"), ".") * (own in OF_THE_PAST),
                *(" It is over all steps of a series, which ", Setting("by"), " must not part.")
                * (own in _OF_ALL_STEPS),
            )
        # Elsewhere rps may be requests a second, and a log score higher for the better model.
        card = find_card(own) or Card(
            own, LOWER, range=(0, None), description=SCORES[own].definition
        )
        # Several steps ahead, a MASE above 1 is no sign of a fault.
        cards[own] = replace(card, baseline=None)
    return tuple(cards.values())
