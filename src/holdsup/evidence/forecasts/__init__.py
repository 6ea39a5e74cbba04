"""Forecasts by location or of many series, compared on each case's scores."""

from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.arrays import observed_mean
from holdsup.declaring import as_list
from holdsup.details.forecast_scores import ForecastScores
from holdsup.errors import InputError, Setting
from holdsup.evidence.choices import composite_of
from holdsup.evidence.forecasts.coverage import coverage_of
from holdsup.evidence.forecasts.design import case_scores, design_of, notes_on, scopes_of
from holdsup.evidence.forecasts.gaps import on_scored_cases, on_shared_steps
from holdsup.evidence.forecasts.reading import read_forecasts
from holdsup.evidence.forecasts.scoring import score_cases
from holdsup.evidence.forecasts.training import naive_errors
from holdsup.inference.claims import Claims
from holdsup.inference.dated import Dated
from holdsup.inference.draws import JointDraws
from holdsup.inference.estimates import Estimates
from holdsup.inference.grouping import means_by
from holdsup.inference.scopes import HERE
from holdsup.items import Items, ModelOutput, Truth
from holdsup.metrics.of_forecasts import SCORES
from holdsup.options import ForecastOptions
from holdsup.resampling.shared_cases import gap_notes


class ForecastEvidence:
    kind = "forecasts"

    def __init__(self, source: Any, options: ForecastOptions) -> None:
        forecasts, naive = on_shared_steps(read_forecasts(source, options)), None
        self._options, self.origins = options, forecasts.origins
        if options.train is not None:
            if forecasts.series is None:
                raise InputError(
                    "Past values scale the errors of point forecasts of series, and these are "
                    f"{forecasts.form} forecasts. Leave out ",
                    Setting("train"),
                    ".",
                )
            naive, past = naive_errors(forecasts.series, options)
            self.origins += past
        scored = score_cases(forecasts, as_list(options.metrics), options.transform, naive)
        self._forecasts, self._scored = forecasts, scored = on_scored_cases(forecasts, scored)
        self._composite = composite_of(options, scored.cards)
        self._design = design = design_of(forecasts, scored, options)
        by = forecasts.settings["by"]
        self._scopes = scopes_of(forecasts, scored, design)
        self._scores = case_scores(forecasts, scored, design, by is not None)
        made = ~np.isnan(self._scores.own[:, 0])
        outputs = tuple(
            ModelOutput(scores.T, present=None if present.all() else present)
            for scores, present in zip(self._scores.own, made, strict=True)
        )
        self._items = Items(
            forecasts.methods, forecasts.sites, forecasts.site, Truth(), outputs, noun="forecasts"
        ).noted(*forecasts.notes, *scored.notes, *notes_on(forecasts, design, options))
        self.settings: dict[str, Any] = {
            "scale": self._composite.recipe.scale,
            "levels": forecasts.levels if {"wis", "pinball"} & set(scored.scores) else None,
            "block": design.horizon or None,
            "output_type": forecasts.form,
            "evened_out": design.evened_out,
            "sites_alike_in_scale": bool(by or options.transform == "log1p")
            or SCORES[scored.cards[0].id].free_of_scale,
            "over_series": design.over_series,
            **forecasts.settings,
            "reading": [
                *forecasts.settings.get("reading", ()),
                *design.reading(forecasts.form, by, forecasts.settings["columns"]["case"]),
            ],
        }

    def estimate(self) -> Estimates:
        items, cards, options = self._items, self._scored.cards, self._options
        draws: JointDraws
        if options.independent:
            from holdsup.metrics.formula import Metric, mean_score
            from holdsup.resampling.rows import RowBootstrap

            means = (replace(mean_score(column), skewed=True) for column in range(len(cards)))
            draws = RowBootstrap(items, tuple(map(Metric, cards, means)), options)
            draws.resampled += ", which were declared independent"
            draws.no_sample = "since the forecasts were declared independent of their dates"
        else:
            scores = items.site, self._scores, self._scopes
            draws = Dated(items.methods, items.sites, cards, options, *scores)
            draws.notes += [*items.notes, *gap_notes(items)]
            draws.tested_by = self._design.in_brief()
        return Estimates.of_draws(draws, self._composite, by_skill=True)

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        forecasts, scored, order = self._forecasts, self._scored, estimates.order
        units = next((each for each in self._scopes.values() if each.enough), self._scopes[HERE])
        made, by_date = ~np.isnan(self._scores.own[order, 0]), np.empty((len(order), 0))
        if forecasts.date is not None:
            by_date = means_by(forecasts.date, self._scores.compared[order, 0])
        means = [
            observed_mean(np.where(made, own[order], np.nan), 1) for own in scored.scores.values()
        ]
        return {
            "coverage": replace(
                coverage_of(forecasts, scored, units, self._options.alpha),
                leader=estimates.best_first[0],
            ),
            "forecast_scores": ForecastScores(
                estimates.best_first,
                tuple(scored.scores),
                np.transpose(means),
                made.sum(axis=1),
                tuple(card.id for card in scored.cards),
                forecasts.dates,
                np.empty(0) if forecasts.times is None else forecasts.times,
                by_date,
                self._design,
            ),
        }
