"""Each case's scores, and whether its central intervals held the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from holdsup.arrays import Bools, Floats, ratio
from holdsup.cards import Card
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.forecasts.cases import Forecasts
from holdsup.evidence.forecasts.distributions import levels_of, lower_ends, of_batches, where_unsure
from holdsup.evidence.forecasts.offered import OF_THE_PAST, offered_for, ranking_cards
from holdsup.evidence.forecasts.transforms import transformed
from holdsup.metrics.of_forecasts import (
    CDF,
    FORECAST_SCORES,
    LEAST_CHANCE,
    PARTS_OF_WIS,
    PMF,
    POINT_SCORES,
    SAMPLE,
    Errors,
)
from holdsup.wording import count, listing

_SHARE_OF_WIS = {"wis": 1.0, "crps": 1.0, "pinball": 0.5}


@dataclass(frozen=True)
class Scored:
    """Arrays end in cases, with NaN for a gap. `scores` are by method, and `cards` rank.

    - `covered` is method × nominal.
    - `excess` is 2 × method: over all levels, by how much more often than they should the intervals
      held the truth, with their ends and without.
    - `width` is by method that of the interval nearest 50%. For series, and for counts without
      intervals, it is the size of the forecast. `size` is that of the truth.
    - `extremes` is 2 × method × metric: the score of an outcome far above the forecast, and far
      below it, less what all models pay alike; 0 where that has no bound.
    """

    cards: tuple[Card, ...]
    scores: dict[str, Floats]
    nominal: Floats
    covered: Floats
    excess: Floats
    width: Floats
    size: Floats
    extremes: Floats
    notes: tuple[Note, ...]

    @cached_property
    def ranked(self) -> Floats:
        """Method × metric × case, with a gap in all metrics if there is one in any."""
        scores = np.stack([self.scores[card.id] for card in self.cards], axis=1)
        return scores + 0 * scores.sum(axis=1, keepdims=True)

    def of_cases(self, kept: Bools) -> "Scored":
        arrays = {
            n: getattr(self, n)[..., kept]
            for n in ("covered", "excess", "width", "size", "extremes")
        }
        return replace(self, scores={n: own[:, kept] for n, own in self.scores.items()}, **arrays)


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


def _extremes(cards: Sequence[Card], found: dict[str, Floats]) -> Floats:
    own = []
    for name in (card.id for card in cards):
        if name in _SHARE_OF_WIS:
            own.append(found["extremes"].swapaxes(0, 1) * _SHARE_OF_WIS[name])
        elif name in ("mae", "rmse", *OF_THE_PAST):
            signed = found["scaled" if name in OF_THE_PAST else "signed"]
            own.append(np.array([-signed, signed]))
        else:
            own.append(np.zeros((2, *found[name].shape)))
    return np.stack(own, axis=2)


def score_cases(
    forecasts: Forecasts,
    names: Sequence[str] = (),
    transform: str | None = None,
    naive: Floats | None = None,
) -> Scored:
    """Every score that suits the forecasts. `naive` is as in Errors."""
    if transform and forecasts.form in (PMF, CDF):
        raise InputError("Probabilities have no scale. Leave out ", Setting("transform"), ".")
    offered, levels = offered_for(forecasts, naive is not None), levels_of(forecasts)
    cards, truth = ranking_cards(names, offered), transformed(forecasts.truth, transform)
    # These would repeat another score, or rest on an order that is not known.
    spare = {"pinball", *("mse",) * ("rmse" in offered), *("rps",) * (not forecasts.ordered)}
    wanted = [name for name in offered if name not in spare - {card.id for card in cards}]
    lower = lower_ends(levels)
    rows = of_batches(
        forecasts, truth, [n for n in wanted if n in FORECAST_SCORES], lower, transform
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
        (1 - 2 * lower).round(6),
        found.get("covered", np.empty((shape[0], 0, shape[1]))),
        where_unsure(found["excess"], found["spread"]) if len(lower) else np.empty((0, *shape)),
        width,
        size,
        _extremes(cards, found),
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
