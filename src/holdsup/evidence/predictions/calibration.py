"""Discrimination and calibration at each site, from standard errors that need no resampling."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.arrays import Ints
from holdsup.cards import get_card
from holdsup.details.curves import gives_probabilities
from holdsup.details.validation import TESTED, TITLES, Miscalibration, Validation
from holdsup.errors import Note
from holdsup.inference.findings import Estimate, Findings, RandomEffect
from holdsup.inference.multiple import holm
from holdsup.inference.random_effects import FEWEST_SITES, AtSites, summaries
from holdsup.items import Items
from holdsup.metrics.closed_form import Measured
from holdsup.metrics.formula import Metric
from holdsup.metrics.registry import formula_of
from holdsup.metrics.support import FEWEST_EVENTS, why_undefined
from holdsup.resampling.rows import RowBootstrap
from holdsup.wording import count, listing

MEASURES = {name: Metric(get_card(name), formula_of(name)) for name in TITLES}


def probability_notes(items: Items) -> Iterator[Note]:
    """On models whose calibration cannot be measured, or rests on a convention."""
    truth, others, certain = items.truth, [], []
    for m, (method, output) in enumerate(zip(items.methods, items.outputs, strict=True)):
        if not truth.of_one_event or output.is_labels:
            continue
        if not gives_probabilities(items, m):
            others.append(method)
        elif wrong := int((output.scores == 1 - np.asarray(truth.codes)).sum()):
            certain.append(f"{method} in {count(wrong, 'row')}")
    if others:
        yield Note(
            "no_probabilities",
            f"The scores of {listing(others)} go outside 0 to 1, so calibration and net benefit "
            "were not measured. Percentages or logits must be converted first.",
        )
    if certain:
        yield Note(
            "certain_and_wrong",
            f"A probability of exactly 0 or 1 was wrong for {listing(certain, 3)}. For the "
            "calibration slope it counts as rounded: half as far out as the nearest other one.",
        )


def _miscalibrated(
    draws: RowBootstrap, m: int, like: Sequence[Estimate], pooled: bool
) -> list[Miscalibration]:
    """At the sites of the records that are `like`, which count their cases and events."""
    oe, slope = (draws.closed_form(m, MEASURES[name], pooled) for name in TESTED)
    few = np.array([min(e.events or 0, e.n - (e.events or 0)) for e in like]) < FEWEST_EVENTS
    p = np.array([oe.p_against(1), np.where(few, np.nan, slope.p_against(1))])
    adjusted, values = holm(p.ravel()).reshape(p.shape), np.array([oe.values, slope.values])
    found = (
        Miscalibration(
            draws.methods[m], like[s].site, TESTED[k], values.item(k, s), adjusted.item(k, s)
        )
        for k, s in np.argwhere(adjusted <= draws.options.alpha)
    )
    return sorted(found, key=lambda record: record.p_adjusted)


def _records(
    draws: RowBootstrap, m: int, metric: Metric, own: Measured, like: Sequence[Estimate]
) -> Iterator[Estimate]:
    """By site, then for all rows. They have the cases and events of the records that are `like`."""
    whole = draws.closed_form(m, metric, pooled=True) if len(own.values) > 1 else own
    columns = np.hstack([[each.values, *each.ends(draws.options.alpha)] for each in (own, whole)])
    gaps = np.isnan(columns[0]).any()
    rows: Any = draws.layout.rows(m, draws.items.cases_of(m)) if gaps else None
    places = [*draws.layout.place, len(own.values)]
    for record, place, (value, low, high) in zip(like, places, columns.T.tolist(), strict=True):
        reason = why_undefined(metric.formula, rows, place) if value != value else None
        reason = reason or ("too few cases for an interval" if low != low else None)
        counts = record.n, record.events
        yield Estimate(
            record.method, record.site, metric.card.id, value, low, high, *counts, np.nan, reason
        )


def validation_of(draws: RowBootstrap, findings: Findings, order: Ints) -> Validation | None:
    methods = [m for m in order.tolist() if gives_probabilities(draws.items, m)]
    if not methods:
        return None
    names, alpha, places = [draws.methods[m] for m in methods], findings.alpha, [*draws.sites, None]
    known = {(e.method, e.site, e.metric): e for e in findings.estimates}
    like = {
        m: [known[draws.methods[m], site, draws.cards[0].id] for site in places] for m in methods
    }
    miscalibrated = []
    for m in methods:
        miscalibrated += _miscalibrated(draws, m, like[m][:-1], pooled=False)
        if len(draws.sites) > 1:
            miscalibrated += _miscalibrated(draws, m, like[m][-1:], pooled=True)
    estimates: list[Estimate] = []
    effects: list[RandomEffect] = []
    ranked = []
    for name, metric in MEASURES.items():
        ids = (
            c.id for c, f in zip(draws.cards, draws.formulas, strict=True) if f == metric.formula
        )
        if asked := next(ids, None):
            ranked.append(name)
            own = (known[method, site, asked] for method in names for site in places)
            estimates += (replace(record, metric=name) for record in own)
            effects += (
                replace(r, metric=name)
                for r in findings.random_effects
                if r.metric == asked and r.method in names
            )
            continue
        each = [draws.closed_form(m, metric) for m in methods]
        for m, measured in zip(methods, each, strict=True):
            estimates += _records(draws, m, metric, measured, like[m])
        if not draws.no_sample and len(draws.sites) >= FEWEST_SITES:
            columns = (np.array([getattr(x, field) for x in each]) for field in AtSites._fields)
            effects += summaries(AtSites(*columns), names, metric.card, alpha)
    return Validation(
        tuple(names),
        draws.methods,
        draws.sites,
        draws.items.site_noun,
        alpha,
        tuple(ranked),
        tuple(estimates),
        tuple(effects),
        tuple(miscalibrated),
    )
