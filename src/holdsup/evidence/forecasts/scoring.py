"""Each case's scores, and whether its central intervals held the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from holdsup.arrays import Bools, Floats, ratio
from holdsup.cards import LOWER, Card, find_card
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.forecasts.cases import Batch, Forecasts
from holdsup.evidence.forecasts.transforms import transformed
from holdsup.metrics.of_forecasts import (
    CDF,
    FORECAST_SCORES,
    LEAST_CHANCE,
    MEAN,
    PARTS_OF_WIS,
    PMF,
    POINT,
    POINT_SCORES,
    QUANTILE,
    SAMPLE,
    SCORES,
    Errors,
    Forecast,
    misses,
)
from holdsup.summaries import draws, grid, scoring
from holdsup.wording import count, fold, listing

HUB_LEVELS = np.concatenate([[0.01, 0.025], np.arange(1, 20) / 20, [0.975, 0.99]])
"""The grid on which samples are turned into quantiles."""
_OF_THE_PAST = "mase", "rmsse"
_OF_ALL_STEPS = "rmse", "rmsse"
_SHARE_OF_WIS = {"wis": 1.0, "crps": 1.0, "pinball": 0.5}
_AT_ONCE = 2**16
"""Values scored at a time, so that they stay in the processor's cache."""


@dataclass(frozen=True)
class Scored:
    """Arrays end in cases, with NaN for a gap. `scores` are by method, and `cards` rank.

    `covered` is method × nominal. `excess` is 2 × method: over all levels, by how much more often
    than they should the intervals held the truth, with their ends and without. `width` is by method
    that of the interval nearest 50% or, if there is none, the size of a forecast of counts; for
    series, always that size. `size`
    is the mean |y|. `tails` is 2 × method × metric: the score of an outcome far above the forecast,
    and far below it, less what all models pay alike; 0 where that has no bound.
    """

    cards: tuple[Card, ...]
    scores: dict[str, Floats]
    nominal: Floats
    covered: Floats
    excess: Floats
    width: Floats
    size: Floats
    tails: Floats
    notes: tuple[Note, ...]

    @property
    def ranked(self) -> Floats:
        """Method × metric × case, with a gap in all metrics if there is one in any."""
        scores = np.stack([self.scores[card.id] for card in self.cards], axis=1)
        return scores + 0 * scores.sum(axis=1, keepdims=True)

    def of_cases(self, kept: Bools) -> "Scored":
        arrays = {
            n: getattr(self, n)[..., kept] for n in ("covered", "excess", "width", "size", "tails")
        }
        return replace(self, scores={n: own[:, kept] for n, own in self.scores.items()}, **arrays)


def _form(forecasts: Forecasts) -> str:
    """That of the batches. Point forecasts may come with quantiles."""
    return QUANTILE if forecasts.form == POINT else forecasts.form


def _levels(forecasts: Forecasts) -> Floats:
    if forecasts.form == SAMPLE:
        return HUB_LEVELS
    return np.empty(0) if forecasts.levels is None else forecasts.levels


def _offered(forecasts: Forecasts, has_past: bool) -> list[str]:
    """The default first."""
    form, levels, series = forecasts.form, _levels(forecasts), forecasts.series
    has_point = bool(forecasts.points) or (len(levels) and grid.spans(levels, 0.5))
    lacking = {*_OF_THE_PAST * (not has_past), *_OF_ALL_STEPS * (not series or series.split)}
    points = [
        n for n, s in POINT_SCORES.items() if form in s.forms and has_point and n not in lacking
    ]
    others = [name for name, score in FORECAST_SCORES.items() if _form(forecasts) in score.forms]
    if form == POINT:
        return points + others * (len(forecasts.batches) == len(forecasts.methods))
    if form == MEAN:
        return sorted(points, key="mse".__ne__)
    return (others if forecasts.ordered else others[::-1]) + points


def _cards(names: Sequence[str], offered: Sequence[str]) -> tuple[Card, ...]:
    ranking, cards = [name for name in offered if name != "bias"], {}
    for name in names or offered[:1]:
        card = find_card(str(name))
        own = next((each for each in SCORES if fold(each) == fold(card.id if card else name)), None)
        if own not in ranking:
            raise InputError(
                f"{name!r} cannot rank these forecasts. Use {listing(ranking, 9, 'or')}.",
                *(" It needs point forecasts, and ", Setting("train"), ".") * (own in _OF_THE_PAST),
                *(" It is over all steps of a series, which ", Setting("by"), " must not part.")
                * (own in _OF_ALL_STEPS),
            )
        # Elsewhere rps may be requests a second, and a log score higher for the better model.
        card = card or Card(own, LOWER, range=(0, None), description=SCORES[own].definition)
        # Several steps ahead, a MASE above 1 is no sign of a fault.
        cards[own] = replace(card, baseline=None)
    return tuple(cards.values())


def _by_case(rows: Floats, forecasts: Forecasts) -> Floats:
    if forecasts.series is None:
        return rows
    starts, counted = forecasts.series.starts, forecasts.series.counted
    if counted is None:
        return np.add.reduceat(rows, starts, axis=-1) / np.diff(starts, append=rows.shape[-1])
    totals = np.add.reduceat(np.where(counted, rows, 0.0), starts, axis=-1)
    return ratio(totals, np.add.reduceat(counted * 1.0, starts))


def _errors(points: Sequence[Floats], truth: Floats, forecasts: Forecasts, naive: Floats) -> Errors:
    means = []
    for own in points:
        signed = _by_case(errors := own - truth, forecasts).copy()
        absolute = _by_case(np.abs(errors, out=errors), forecasts).copy()
        means.append([signed, absolute, _by_case(np.square(errors, out=errors), forecasts)])
    signed, absolute, squared = np.swapaxes(means, 0, 1)
    series = forecasts.series
    single = series.of_case if series and len(truth) < 2 * len(series.of_case) else None
    return Errors(signed, absolute, squared, _by_case(np.abs(truth), forecasts), naive, single)


def _pieces(batches: Sequence[Batch]) -> Iterator[Batch]:
    for batch in batches:
        step = max(_AT_ONCE // batch.values.shape[1], 1)
        for start in range(0, len(batch.values), step):
            yield Batch(*(each[start : start + step] for each in vars(batch).values()))


def _of_batch(f: Forecast, names: Sequence[str], tails: Floats) -> dict[str, Any]:
    """By name, arrays that start with the forecasts."""
    found: dict[str, Any] = {name: FORECAST_SCORES[name].compute(f) for name in names}
    if not len(levels := f.levels):
        return found
    found["crossing"] = (f.quantiles[:, 1:] < f.quantiles[:, :-1]).any(axis=1) * 1.0
    found["tails"] = f.quantiles @ np.array([-levels, 1 - levels]).T * (2 / len(levels))
    if grid.spans(levels, 0.5):
        found["median"] = grid.interpolate(f.quantiles, levels, 0.5)
    if not len(tails):
        return found
    if "wis" in found and np.allclose(levels, 1 - levels[::-1], rtol=0, atol=grid.TOLERANCE):
        over, under = misses(f)
        found |= zip(PARTS_OF_WIS, (found["wis"] - over - under, over, under), strict=True)
    ends = (np.abs(levels[:, None] - each).argmin(axis=0) for each in (tails, 1 - tails))
    (low, high), y = (f.quantiles[:, each] for each in ends), f.truth[:, None]
    found["covered"], half = scoring.covered(low, high, y), np.abs(tails - 0.25).argmin()
    found["width"] = np.abs(high[:, half] - low[:, half])
    return found | {"excess": _excess(f, tails, low, high), "spread": np.abs(high - low)[:, -1]}


def _excess(f: Forecast, tails: Floats, low: Floats, high: Floats) -> Floats:
    if f.form == SAMPLE:
        # Only for intervals that end at samples is it known how often they should hold.
        drawn, ordered = f.given.shape[1], np.sort(f.given)
        ends = np.maximum(np.round(tails * (drawn + 1)), 1).astype(int)
        low, high, tails = ordered[:, ends - 1], ordered[:, -ends], ends / (drawn + 1)
    y = f.truth[:, None]
    held = np.array([scoring.covered(low, high, y), (low < y) & (y < high)])
    return held.mean(axis=-1).T - (1 - 2 * tails).mean()


def _of_batches(
    forecasts: Forecasts, truth: Floats, names: Sequence[str], tails: Floats, transform: str | None
) -> dict[str, Floats]:
    """By name, arrays of method × ... × target."""
    form, levels, shape = _form(forecasts), _levels(forecasts), (len(forecasts.methods), len(truth))
    rows: dict[str, Floats] = {}
    for batch in _pieces(forecasts.batches):
        given = transformed(batch.values, transform, forecasts=True)
        quantiles = draws.quantiles(given, levels, axis=1).T if form == SAMPLE else given
        f = Forecast(
            form, given, quantiles, levels, truth[batch.target], len(forecasts.batches) > 1
        )
        for name, values in _of_batch(f, names, tails).items():
            if name not in rows:
                rows[name] = np.full((*shape, *values.shape[1:]), np.nan)
            rows[name][batch.method, batch.target] = values
    return {name: np.moveaxis(values, 1, -1) for name, values in rows.items()}


def _tails(cards: Sequence[Card], found: dict[str, Floats]) -> Floats:
    own = []
    for name in (card.id for card in cards):
        if name in _SHARE_OF_WIS:
            own.append(found["tails"].swapaxes(0, 1) * _SHARE_OF_WIS[name])
        elif name in ("mae", "rmse", *_OF_THE_PAST):
            signed = found["scaled" if name in _OF_THE_PAST else "signed"]
            own.append(np.array([-signed, signed]))
        else:
            own.append(np.zeros((2, *found[name].shape)))
    return np.stack(own, axis=2)


def _where_unsure(excess: Floats, spread: Floats) -> Floats:
    """Weeks in which a model is sure of 0 would water down what its intervals do in the others."""
    sure = spread == 0
    sure &= sure.sum(axis=1, keepdims=True) < 0.9 * (spread >= 0).sum(axis=1, keepdims=True)
    return np.where(sure, np.nan, excess.swapaxes(0, 1))


def score_cases(
    forecasts: Forecasts,
    names: Sequence[str] = (),
    transform: str | None = None,
    naive: Floats | None = None,
) -> Scored:
    """Every score that suits the forecasts. `naive` is as in Errors."""
    if transform and forecasts.form in (PMF, CDF):
        raise InputError("Probabilities have no scale. Leave out ", Setting("transform"), ".")
    offered, levels = _offered(forecasts, naive is not None), _levels(forecasts)
    cards, truth = _cards(names, offered), transformed(forecasts.truth, transform)
    # These would repeat another score, or rest on an order that is not known.
    spare = {"pinball", *("mse",) * ("rmse" in offered), *("rps",) * (not forecasts.ordered)}
    wanted = [name for name in offered if name not in spare - {card.id for card in cards}]
    tails = grid.shared_levels([levels[levels < 0.5 - grid.TOLERANCE], 1 - levels])[::-1]
    rows = _of_batches(
        forecasts, truth, [n for n in wanted if n in FORECAST_SCORES], tails, transform
    )
    points = [transformed(own, transform, forecasts=True) for own in forecasts.points]
    crossing, points = rows.pop("crossing", None), points or list(rows.get("median", ()))
    found = {name: _by_case(values, forecasts) for name, values in rows.items() if name != "median"}
    shape, size = (len(forecasts.methods), len(forecasts.site)), np.ones(len(forecasts.site))
    if points:
        errors = _errors(points, truth, forecasts, np.empty(0) if naive is None else naive)
        found |= {
            name: POINT_SCORES[name].compute(errors) for name in wanted if name in POINT_SCORES
        }
        size, found["signed"] = errors.size, errors.signed
        found["scaled"] = ratio(errors.signed, np.nan if naive is None else naive[0])
    width = found.get("width", np.zeros(shape))
    if forecasts.series or (points and not (np.nansum(width) or (truth < 0).any())):
        width = np.array([_by_case(np.abs(own), forecasts) for own in points])
    shown = (n for name in wanted for n in (name, *PARTS_OF_WIS * (name == "wis")))
    return Scored(
        cards,
        {name: found[name] for name in shown if name in found},
        (1 - 2 * tails).round(6),
        found.get("covered", np.empty((shape[0], 0, shape[1]))),
        _where_unsure(found["excess"], found["spread"]) if len(tails) else np.empty((0, *shape)),
        width,
        size,
        _tails(cards, found),
        tuple(_notes(forecasts, crossing, found.get("log_score"), transform)),
    )


def _notes(
    forecasts: Forecasts, crossing: Floats | None, log_score: Floats | None, transform: str | None
) -> Iterator[Note]:
    def whose(marks: Bools) -> str:
        names = listing(compress(forecasts.methods, marks.sum(axis=1)))
        return f"{count(int(marks.sum()), 'forecast')} of {names}"

    if crossing is not None and (crossing > 0).any():
        yield Note(
            "crossing", f"Quantiles cross in {whose(crossing > 0)}. They were scored as given."
        )
    if log_score is not None and (ruled_out := log_score >= (most := -np.log(LEAST_CHANCE))).any():
        message = (
            f"What happened had no chance in {whose(ruled_out)}, which each have a log score of"
        )
        yield Note("certain_and_wrong", f"{message} {most:.0f}.")
    given = [*forecasts.points, *(batch.values for batch in forecasts.batches)]
    if transform and (below := sum(int((values < 0).sum()) for values in given)):
        yield Note(
            "below_zero",
            f"For the {transform} scale, {count(below, 'forecast value')} below 0 counted as 0.",
        )
    if forecasts.form == SAMPLE and len(forecasts.batches) > 1:
        sizes = [batch.values.shape[1] for batch in forecasts.batches]
        message = f"Forecasts have from {min(sizes):,} to {max(sizes):,} samples."
        remedy = "The CRPS is corrected for that; other scores favour more samples."
        yield Note("sample_sizes_differ", f"{message} {remedy}")
