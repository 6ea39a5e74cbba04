"""Several models' predictions of the same cases, at one site or many."""

from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from holdsup import limits
from holdsup.cards.requests import parse_requests
from holdsup.details.curves import curves_of
from holdsup.details.decisions import decision_curves_of
from holdsup.details.prevalence import sweep_prevalence
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.advice import with_whole_advice
from holdsup.evidence.choices import composite_of, user_cards
from holdsup.evidence.predictions.calibration import MEASURES, probability_notes, validation_of
from holdsup.evidence.predictions.course import along_of
from holdsup.evidence.predictions.groups import RATES, gaps_of
from holdsup.evidence.predictions.reading import Predictions, read_predictions
from holdsup.evidence.predictions.small_sites import check_pooling, with_least_cases
from holdsup.evidence.predictions.survival import refuse_times_as_risks
from holdsup.evidence.predictions.timeline import with_blocks
from holdsup.inference.claims import Claims
from holdsup.inference.estimates import Estimates
from holdsup.metrics.choice import choose_metrics
from holdsup.metrics.encoding import cut_at
from holdsup.metrics.formula import Metric
from holdsup.options import PredictionOptions
from holdsup.resampling.delong import DeLong
from holdsup.resampling.rows import RowBootstrap
from holdsup.resampling.skips import all_charged
from holdsup.tables.cells import as_text
from holdsup.tables.reading import read_each
from holdsup.tables.table import Table
from holdsup.wording import listing, plural

SITES_BY_CLASSES = 200_000


def _read(tables: list[Table], options: PredictionOptions) -> tuple[Predictions, list[Metric]]:
    read = read_predictions(tables, options)
    metrics, notes = choose_metrics(options.metrics, read.items, user_cards(options.cards))
    return replace(read, items=read.items.noted(*notes, *probability_notes(read.items))), metrics


class PredictionEvidence:
    kind = "sites"

    def __init__(self, source: Any, options: PredictionOptions) -> None:
        tables = read_each(source, options)
        read, self._metrics = with_whole_advice(partial(_read, tables), options)
        self._options, self.origins, self._given = options, read.origins, read.items
        self._composite = composite_of(options, [metric.card for metric in self._metrics])
        self._axis, items = read.axis, read.items
        if read.axis and read.axis.moments is not None and read.clusters_named is not None:
            described = [*MEASURES.values(), *RATES.values()] * items.truth.binary
            items = with_blocks(items, read.axis, self._metrics, described, read.clusters_named)
        if read.axis and read.axis.groups and len(items.methods) > 1:
            message = (
                f"Exceptions were tested for each site in each {read.axis.step_unit}, which can "
                "miss one that a whole site would show."
            )
            advice = "Leave out ", Setting("along"), " to test whole sites."
            items = items.noted(Note("sites_in_parts", message, advice))
        self._items = items = with_least_cases(items, options.min_cell)
        takes = {metric.formula.takes for metric in self._metrics}
        if takes & {"labels", "scores", "probabilities"}:
            size = len(items.sites) * len(items.truth.classes)
            limits.check_size("Sites × classes", size, SITES_BY_CLASSES, "Merge sites or classes.")
        binary = items.truth.binary and not all("values" in each for each in takes)
        cut = binary and "labels" in takes and not all(out.is_labels for out in items.outputs)
        self.settings: dict[str, Any] = {
            "scale": self._composite.recipe.scale,
            "positive_class": as_text(items.truth.classes[1]) if binary else None,
            "cut_at": cut_at(options.threshold) if cut else None,
            "skips_charged": len(items.methods) > 1
            and items.cases_of(*range(len(items.methods))) is not None,
            **read.settings,
        }

    def estimate(self) -> Estimates:
        resampler = DeLong if self._options.test.casefold() == "delong" else RowBootstrap
        self._draws = draws = resampler(self._items, self._metrics, self._options, charge=True)
        if self._axis:
            draws.no_sample = (
                f"since the {plural(self._axis.unit)} are in order, not a sample of others"
            )
        if np.isnan(draws.by_site.values).all():
            several = len(draws.sites) > 1
            raise InputError(
                f"{listing(card.id for card in draws.cards)} is undefined"
                f"{' at every site' * several}: "
                f"{listing(sorted(set(draws.by_site.reasons.values())))}. Choose another metric"
                f"{', or larger sites' * several}."
            )
        estimates = Estimates.of_draws(draws, self._composite)
        order = estimates.order.tolist()
        if len(order) == 1 or self._items.cases_of(order[0]) is None:
            return estimates
        # Only the values are needed.
        fewest = replace(self._options, n_draws=ceil(1 / self._options.alpha))
        charged = RowBootstrap(
            all_charged(self._items, order, self._metrics[0].card), self._metrics, fewest
        )
        return estimates.held_to(Estimates.of_draws(charged, self._composite))

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        findings, draws = claims.findings, self._draws
        assert findings is not None
        check_pooling(self._given, self._metrics, findings)
        found: dict[str, Any] = {
            "gaps": gaps_of(draws, findings, estimates.order, self._options.threshold)
        }
        if self._axis:
            found["along"] = along_of(draws, estimates, findings, self._axis)
        if self._items.truth.times is not None:
            if not any(r.direction for r in parse_requests(self._options.metrics)):  # type: ignore[arg-type]
                refuse_times_as_risks(findings)
            return found
        return found | {
            "validation": validation_of(draws, findings, estimates.order),
            "decisions": decision_curves_of(draws.layout, estimates.order),
            "curves": curves_of(draws.layout),
            "prevalence": sweep_prevalence(draws.layout, self._metrics, self._options.min_cell),
        }
