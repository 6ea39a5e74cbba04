"""Quantile or sample forecasts by location, compared on each forecast's scores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.declaring import as_list
from holdsup.details.coverage import coverage_of
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.choices import composite_of
from holdsup.evidence.forecasts.reading import Forecasts, read_forecasts
from holdsup.evidence.forecasts.scoring import score_cases
from holdsup.inference.claims import Claims
from holdsup.inference.estimates import Estimates
from holdsup.items import Items, ModelOutput, Truth
from holdsup.options import ForecastOptions
from holdsup.resampling import resample
from holdsup.resampling.dependence import fewest_dates
from holdsup.wording import count


class ForecastEvidence:
    kind = "forecasts"

    def __init__(self, source: Any, options: ForecastOptions) -> None:
        if options.independent and options.block is not None:
            raise InputError(
                "Independent forecasts have no blocks. Leave out ",
                Setting("block"),
                " or ",
                Setting("independent"),
                ".",
            )
        forecasts = read_forecasts(source, options)
        self._options, self.origins = options, forecasts.origins
        self._scored = scored = score_cases(forecasts, as_list(options.metrics))
        self._composite = composite_of(options, [metric.card for metric in scored.metrics])
        made = ~np.isnan(scored.scores[..., 0])
        outputs = tuple(
            ModelOutput(scores, present=None if present.all() else present)
            for scores, present in zip(scored.scores, made, strict=True)
        )
        self._items = Items(
            forecasts.methods, forecasts.sites, forecasts.site, Truth(), outputs, noun="forecasts"
        ).noted(*forecasts.notes, *scored.notes)
        block = None
        if forecasts.date is not None and not options.independent:
            notes = _block_notes(forecasts, options.block, int(forecasts.date.max()) + 1)
            block = options.block or forecasts.horizon or 1
            self._items = replace(self._items, time=forecasts.date, block=block).noted(*notes)
        self.settings: dict[str, Any] = {
            "scale": self._composite.recipe.scale,
            "columns": _columns(options),
            "levels": forecasts.levels,
            "block": block,
            **forecasts.settings,
        }

    def estimate(self) -> Estimates:
        self._draws = draws = resample(self._items, self._scored.metrics, self._options)
        if self._options.independent:
            draws.resampled += ", which were declared independent"
        # A score has the scale of its location's series, so a range for a new one says nothing.
        draws.no_sample = "since the locations differ in scale"
        return Estimates.of_draws(draws, self._composite, by_skill=True)

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        return {"coverage": coverage_of(self._draws, self._scored.nominal, self._scored.covered)}


def _columns(options: ForecastOptions) -> dict[str, Any]:
    """What each column holds, as `settings.columns` has it."""
    names = {
        "truth": options.truth,
        "site": options.site,
        "model": options.model_col,
        "prediction": options.predictions,
        "time": options.time_col,
        "quantile": options.quantile_col,
        "draw": options.draw_col,
    }
    named = {role: None if name is None else str(name) for role, name in names.items()}
    return named | {"case": as_list(options.case_col)}


def _block_notes(forecasts: Forecasts, block: int | None, n_dates: int) -> Iterator[Note]:
    horizon = forecasts.horizon
    if block is None and horizon is None:
        yield Note(
            "horizon_unknown",
            "No column gives a horizon or a target date, so each block is one date.",
            ("If forecasts reach over several dates, say how many with ", Setting("block"), "."),
        )
    if block is not None and horizon is not None and block < horizon:
        yield Note(
            "short_blocks",
            f"Blocks of {count(block, 'date')} are shorter than the horizon of {horizon}, so "
            "intervals may be too narrow.",
        )
    if n_dates < fewest_dates(length := block or horizon or 1):
        yield Note(
            "too_few_dates",
            f"With {count(n_dates, 'forecast date')} in blocks of {length}, nothing can be told "
            f"from noise. It takes at least {fewest_dates(length)} dates.",
        )
