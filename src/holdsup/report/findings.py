"""The sections that resampled comparisons add: estimates and differences."""

from collections.abc import Iterator
from functools import partial

from holdsup import plots
from holdsup.comparison.result import Comparison
from holdsup.content import DRAWN_METRICS, Figure, ReportTable, WithInterval
from holdsup.inference.findings import Findings
from holdsup.inference.scopes import HERE
from holdsup.report import captions, leads
from holdsup.wording import capital, confidence, listing, plural

_SUMMARY = "At a typical site", "New site: low", "New site: high", "I² (%)", "Tau"
_ON_RANDOM_EFFECTS = (
    "A typical site is the mean by random effects, in which small sites weigh more than by their "
    "rows. Tau is the standard deviation between sites, and I² the share of their scatter "
    "that is not sampling noise."
)


def estimate_items(result: Comparison) -> Iterator[Figure | ReportTable]:
    if result.evidence:
        yield from _estimates(result.evidence, result)
    elif local := result.by_dataset:
        rows = [
            [
                e.method,
                e.site,
                e.metric,
                e.reason if e.reason == "failed" else e.value,
                e.low,
                e.high,
                e.n,
            ]
            for e in local.estimates
        ]
        columns = ["Method", "Dataset", "Metric", "Value", "Low", "High", "Runs"]
        reading = f"Each interval is for its own value, at {confidence(result.settings['alpha'])}."
        reading += captions.on_stand_ins(result)
        yield ReportTable("estimates", "Every estimate", columns, rows, reading=reading)


def _estimates(evidence: Findings, result: Comparison) -> Iterator[Figure | ReportTable]:
    unit, own = result.unit, " Each method's are on its own cases." * result.cases_differ
    own += captions.on_stand_ins(result)
    level, closed_form = confidence(evidence.alpha), evidence.basis or evidence.tested_by
    period = " in this period" * bool(evidence.tested_by)
    for index, card in enumerate(evidence.metrics[:DRAWN_METRICS], start=1):
        draw = partial(plots.SiteForestDisplay.from_evidence, evidence, metric=card.id, unit=unit)
        overlap = " Overlap says little about a difference: see the paired ones."
        overlap *= bool(evidence.differences)
        reading = f"Each estimate with its own {level} interval{period}.{own}{overlap}"
        if not any(e.low <= e.high for e in evidence.estimates):
            reading = "There is too little data for intervals of single values."
        yield Figure(f"forest-{index}", f"{card.id} by {unit}", reading, draw)
    measures = {card.id: evidence.headline_measure(card) for card in evidence.metrics}
    labelled = [(leads.OVERALL, measures[e.metric], e) for e in evidence.headline_estimates]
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
    reading = (
        f"Overall is the mean over {plural(unit)}, and pooled is all rows together."
        f"{captions.weighted(result)}"
    )
    if closed_form:
        columns, rows = [*columns[:7], columns[9]], [[*row[:7], row[9]] for row in rows]
        reading = f"Each interval is for its own value{period}, at {level}."
    yield ReportTable("estimates", "Every estimate", columns, rows, reading=reading + own)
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
    rows = [
        [
            r.method,
            r.metric,
            WithInterval(r.value, r.low, r.high),
            r.new_low,
            r.new_high,
            100 * r.i2,
            r.tau,
            r.scale,
            r.sites,
        ]
        for r in evidence.random_effects
    ]
    yield ReportTable(
        "random-effects",
        "Random effects over the sites",
        ["Method", "Metric", *_SUMMARY, "Scale of tau", "Sites"],
        rows,
        reading=f"{_ON_RANDOM_EFFECTS} The intervals are at {level}.",
        folded=len(rows) > 12,
    )


def difference_items(result: Comparison) -> Iterator[Figure | ReportTable | None]:
    evidence = result.evidence
    if evidence and evidence.differences:
        yield from _figures_of_differences(result, evidence)
    yield leads.reversals(result)
    yield leads.every_lead(result)
    if evidence:
        yield ReportTable(
            "random-differences",
            "Random effects of the lead of A",
            ["A", "B", "Metric", *_SUMMARY, "Sites"],
            list(leads.random_leads(result)),
            reading=f"{leads.SIGN} {_ON_RANDOM_EFFECTS} Each interval is for its own pair.",
        )


def _figures_of_differences(result: Comparison, evidence: Findings) -> Iterator[Figure]:
    unit, basis = result.unit, captions.on_local_leads(result)
    draw = partial(plots.PairedDifferenceDisplay.from_evidence, evidence, as_lead=True, unit=unit)
    # Forecasts keep the records of the scope that decides.
    where = result.where(None if evidence.tested_by else HERE)
    reading = (
        f"{capital(where)}. The intervals hold all at once, so they are wider than those for one "
        f"pair.{basis}"
    )
    yield Figure("differences", "The lead in each pair", reading, draw)
    place, top = {line.method: line.rank for line in result.ranking}, result.pairs[0]
    shown = {frozenset((top.a, top.b)): (top.a, top.b, evidence.metrics[0].id)}
    shown |= {frozenset((r.a, r.b)): (r.a, r.b, r.metric) for r in evidence.reversals[:2]}
    local = {frozenset((r.a, r.b)) for r in evidence.differences if r.site is not None}
    drawn = [each for pair, each in shown.items() if pair in local and len(evidence.sites) > 1]
    for index, (*pair, metric) in enumerate(drawn, start=1):
        a, b = sorted(pair, key=place.__getitem__)
        yield Figure(
            f"differences-{index}",
            f"{a} against {b}, by {unit}",
            f"Filled markers on both sides of zero are a confirmed reversal.{basis}",
            partial(draw, pair=(a, b), metric=metric),
        )
