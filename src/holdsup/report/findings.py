"""The sections that resampled comparisons add: estimates and differences."""

from collections.abc import Iterable, Iterator
from functools import partial

from holdsup import plots
from holdsup.comparison.result import Comparison
from holdsup.content import DRAWN_METRICS, Figure, ReportTable, Section, WithInterval, section
from holdsup.inference.findings import ByDataset, Findings, RandomDifference, RandomEffect
from holdsup.wording import confidence, listing, plural, preposition

_SUMMARY = "At a typical site", "New site: low", "New site: high", "I² (%)", "Tau"
_ON_RANDOM_EFFECTS = (
    "Tau is the standard deviation between sites, and I² the share of their scatter that is not "
    "sampling noise."
)


def findings_sections(result: Comparison) -> list[Section]:
    found, local, unit = result.evidence, result.by_dataset, result.unit
    estimates: Iterable[Figure | ReportTable] = _estimates(found, unit) if found else ()
    differences: Iterable[Figure | ReportTable] = _differences(result, found) if found else ()
    if local:
        rows = [[e.method, e.site, e.metric, e.value, e.low, e.high, e.n] for e in local.estimates]
        columns = ["Method", "Dataset", "Metric", "Value", "Low", "High", "Runs"]
        reading = f"Each interval is for its own value, at {confidence(result.settings['alpha'])}."
        estimates = [ReportTable("estimates", "Every estimate", columns, rows, reading=reading)]
        differences = _tables_of_differences(local, unit)
    return [
        section("estimates", "Estimates", estimates),
        section("differences", "Paired differences", differences),
    ]


def _estimates(evidence: Findings, unit: str) -> Iterator[Figure | ReportTable]:
    level, closed_form = confidence(evidence.alpha), evidence.basis or evidence.tested_by
    period = " in this period" * bool(evidence.tested_by)
    for index, card in enumerate(evidence.metrics[:DRAWN_METRICS], start=1):
        draw = partial(plots.SiteForestDisplay.from_evidence, evidence, metric=card.id)
        overlap = " Overlap says little about a difference: see the paired ones."
        overlap *= bool(evidence.differences)
        reading = f"Each estimate with its own {level} interval{period}.{overlap}"
        if not any(e.low <= e.high for e in evidence.estimates):
            reading = "There is too little data for intervals of single values."
        yield Figure(f"forest-{index}", f"{card.id} by {unit}", reading, draw)
    measures = {card.id: evidence.headline_measure(card) for card in evidence.metrics}
    labelled = [("(headline)", measures[e.metric], e) for e in evidence.headline_estimates]
    labelled += [
        ("(pooled)" if e.site is None else e.site, e.metric, e)
        for e in evidence.estimates
        if e.site is not None or not closed_form
    ]
    rows = [
        [e.method, site, metric, e.value, e.low, e.high, e.n, e.events, e.usable, e.reason or ""]
        for site, metric, e in labelled
    ]
    columns = [
        "Method",
        unit.capitalize(),
        "Metric",
        "Value",
        "Low",
        "High",
        "n",
        "Events",
        "Usable draws",
        "Why undefined",
    ]
    reading = f"The headline is the mean over {plural(unit)}; pooled is all rows together."
    if closed_form:
        columns, rows = [*columns[:7], columns[9]], [[*row[:7], row[9]] for row in rows]
        reading = f"Each interval is for its own value{period}, at {level}."
    yield ReportTable("estimates", "Every estimate", columns, rows, reading=reading)
    rows = [
        [
            s.method,
            s.metric,
            listing([s.worst_site, *s.also_worst], 3),
            s.worst,
            listing([s.best_site, *s.also_best], 3),
            s.best,
            s.gap,
            s.new_site_low,
            s.new_site_high,
        ]
        for s in evidence.spreads
    ]
    columns = [
        "Method",
        "Metric",
        f"Worst {unit}",
        "Worst value",
        f"Best {unit}",
        "Best value",
        "Gap",
        "New: low",
        "New: high",
    ]
    reading = f"New is the {level} prediction interval for the true value at another {unit}."
    if not any(s.new_site_low == s.new_site_low for s in evidence.spreads):
        columns, rows, reading = columns[:-2], [row[:-2] for row in rows], ""
    yield ReportTable(
        "spread",
        f"Worst {unit}, and the gap between {plural(unit)}",
        columns,
        rows,
        reading=reading,
        folded=len(rows) > 10,
    )
    rows = [[r.method, r.metric, *_summary(r), r.scale, r.sites] for r in evidence.random_effects]
    yield ReportTable(
        "random-effects",
        "Random effects over the sites",
        ["Method", "Metric", *_SUMMARY, "Scale of tau", "Sites"],
        rows,
        reading=f"{_ON_RANDOM_EFFECTS} The intervals are at {level}.",
        folded=len(rows) > 12,
    )


def _summary(r: RandomEffect | RandomDifference) -> list:
    return [WithInterval(r.value, r.low, r.high), r.new_low, r.new_high, 100 * r.i2, r.tau]


def _differences(result: Comparison, evidence: Findings) -> Iterator[Figure | ReportTable]:
    if not evidence.differences:
        return
    unit, draw = result.unit, partial(plots.PairedDifferenceDisplay.from_evidence, evidence)
    reading = (
        "The intervals hold all at once. A filled marker is a difference beyond sampling noise."
    )
    yield Figure("differences", "Differences in the headline", reading, draw)
    top = result.pairs[0]
    shown = {frozenset((top.a, top.b)): (top.a, top.b, evidence.metrics[0].id)}
    shown |= {frozenset((r.a, r.b)): (r.a, r.b, r.metric) for r in evidence.reversals[:2]}
    local = {frozenset((r.a, r.b)) for r in evidence.differences if r.site is not None}
    drawn = [each for pair, each in shown.items() if pair in local and len(evidence.sites) > 1]
    for index, (a, b, metric) in enumerate(drawn, start=1):
        reading = "Filled markers on both sides of zero are a confirmed reversal."
        yield Figure(
            f"differences-{index}",
            f"{a} against {b}, by {unit}",
            reading,
            partial(draw, pair=(a, b), metric=metric),
        )
    yield from _tables_of_differences(evidence, unit)
    measures = {card.id: card.measure for card in evidence.metrics}
    rows = [
        [r.a, r.b, measures.get(r.metric, r.metric), *_summary(r), r.sites]
        for r in evidence.random_differences
    ]
    yield ReportTable(
        "random-differences",
        "Random effects of A less B",
        ["A", "B", "Metric", *_SUMMARY, "Sites"],
        rows,
        reading=f"{_ON_RANDOM_EFFECTS} Each interval is for its own pair.",
    )


def _tables_of_differences(evidence: Findings | ByDataset, unit: str) -> Iterator[ReportTable]:
    at = preposition(unit)
    rows: list[list] = [
        [r.a, r.b, r.metric, listing(r.a_better_at, 12), listing(r.b_better_at, 12)]
        for r in evidence.reversals
    ]
    yield ReportTable(
        "reversals",
        "Confirmed reversals",
        ["A", "B", "Metric", f"A better {at}", f"B better {at}"],
        rows,
        folded=len(rows) > 10,
    )
    rows = [
        [
            d.a,
            d.b,
            d.metric,
            "(headline)" if d.site is None else d.site,
            d.difference,
            d.low,
            d.high,
            d.p_adjusted,
            d.n,
            d.test,
            d.better if d.significant else "",
        ]
        for d in evidence.differences
    ]
    columns = [
        "A",
        "B",
        "Metric",
        unit.capitalize(),
        "A less B",
        "Low",
        "High",
        "Adjusted p",
        "n",
        "Test",
        "Shown better",
    ]
    yield ReportTable("differences", "Every paired difference", columns, rows)
