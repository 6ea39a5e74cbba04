"""Discrimination and calibration at each site: the table and plots of a validation paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

from holdsup.arrays import Number
from holdsup.content import Figure, ReportTable, WithInterval
from holdsup.details.detail import Detail
from holdsup.inference.findings import Estimate, RandomEffect
from holdsup.wording import confidence, count, listing, plural, preposition, with_ends

TITLES = {
    "auc": "AUC",
    "oe_ratio": "O:E",
    "calibration_slope": "Calibration slope",
}
TESTED = ("oe_ratio", "calibration_slope")
_FLAWS = {
    ("calibration_slope", -inf, 0): "in the wrong order",
    ("oe_ratio", 1, inf): "too low",
    ("oe_ratio", 0, 1): "too high",
    ("calibration_slope", 0, 1): "too extreme",
    ("calibration_slope", 1, inf): "too moderate",
}
"""What the risks are, by the range that a metric is in."""
_NAMED = 3


@dataclass(frozen=True)
class Miscalibration:
    """A value that is shown not to be 1. Each model's sites are one family of tests, and all its
    rows together, as the site None, another."""

    method: str
    site: str | None
    metric: str
    value: Number
    p_adjusted: Number


@dataclass(frozen=True)
class Validation:
    """Of the `methods` that give probabilities, best first. The site None is all rows together.

    The metrics that are `ranked` have the same records here as in the comparison itself. `styles`
    are all its methods, in the order that gives each its colour.
    """

    methods: tuple[str, ...]
    styles: tuple[str, ...]
    sites: tuple[str, ...]
    unit: str
    alpha: float
    ranked: tuple[str, ...]
    estimates: tuple[Estimate, ...]
    random_effects: tuple[RandomEffect, ...]
    miscalibrated: tuple[Miscalibration, ...]

    @property
    def further_effects(self) -> tuple[RandomEffect, ...]:
        """Those that the comparison itself does not have."""
        return tuple(r for r in self.random_effects if r.metric not in self.ranked)


def _flaws(records: Sequence[Miscalibration], at: str | None) -> str:
    """With the sites' names, after the preposition `at`."""
    told = []
    for (metric, low, high), words in _FLAWS.items():
        if own := [r for r in records if r.metric == metric and low <= r.value < high]:
            name = "O:E" if metric == "oe_ratio" else "slope"
            places = listing((f"{r.site} ({name} {r.value:.2f})" for r in own), _NAMED)
            told.append(f"{words} {at} {places}" if at else words)
    return ("; " if at else " and ").join(told)


def _sentence(found: Validation, metrics: Sequence[str]) -> str:
    """Of the best model that gives probabilities."""
    method, unit, at = found.methods[0], found.unit, preposition(found.unit)
    whole = {e.metric: e for e in found.estimates if e.method == method and e.site is None}
    figures = listing(
        f"{name} {with_ends(e.value, e.low, e.high, 2)}"
        for name, e in zip(("O:E", "slope"), map(whole.__getitem__, TESTED), strict=True)
        if e.value == e.value
    )
    own = [record for record in found.miscalibrated if record.method == method]
    local = [record for record in own if record.site is not None and len(found.sites) > 1]
    flaws = _flaws([record for record in own if record not in local], None)
    # An interval that is clear of 1, but for the correction, is left to speak for itself.
    plain = all(e.low <= 1 <= e.high for e in map(whole.__getitem__, TESTED)) and not local
    state = (
        f"has risks that are {flaws}: "
        if flaws
        else "is not shown to be miscalibrated: "
        if plain
        else "has "
    )
    overall = state + (figures or "no O:E or slope")
    if len(found.sites) == 1:
        return f"{method} {overall}."
    new = "".join(
        f" At a new site, expect an O:E of {r.new_low:.2f} to {r.new_high:.2f}."
        for r in found.further_effects
        if (r.method, r.metric) == (method, "oe_ratio") and r.new_high < inf
    )
    if not local:
        none = f"No single {unit} is shown to be miscalibrated."
        return f"With all rows together, {method} {overall}. {none}{new}"
    share = f"{len({record.site for record in local}):,} of {count(len(found.sites), unit)}"
    return (
        f"{method} is miscalibrated {at} {share}: its risks are {_flaws(local, at)}. With all rows "
        f"together, it {overall}.{new}"
    )


def _cell(record: Estimate | RandomEffect, low: float, high: float) -> WithInterval:
    return WithInterval(record.value, low, high, 3 if record.metric == "auc" else 2)


def _table(found: Validation) -> ReportTable:
    records = {(e.method, e.site, e.metric): e for e in found.estimates}
    effects = {(r.method, r.metric): r for r in found.random_effects}
    flagged = {(r.method, r.site, r.metric) for r in found.miscalibrated}
    rows: list[list[Any]] = []
    bold = []
    for method in found.methods:
        for site in (*found.sites, None) if len(found.sites) > 1 else found.sites:
            own = [records[method, site, name] for name in TITLES]
            bold += [
                (len(rows), 4 + k) for k, e in enumerate(own) if (method, site, e.metric) in flagged
            ]
            cells = (_cell(e, e.low, e.high) for e in own)
            rows.append(
                [
                    method,
                    "All rows pooled" if site is None else site,
                    own[0].n,
                    own[0].events,
                    *cells,
                ]
            )
        if any(pooled := [effects.get((method, name)) for name in TITLES]):
            means = (r and _cell(r, r.low, r.high) for r in pooled)
            rows.append([method, "Random-effects mean", None, None, *means])
            new = (r and _cell(r, r.new_low, r.new_high) for r in pooled)
            rows.append([method, f"A new {found.unit}", None, None, *new])
    reading = (
        f"With {confidence(found.alpha)} intervals"
        + f"; for a new {found.unit}, the prediction interval" * bool(effects)
        + ". O:E is observed over expected events. It and the slope should be 1, and are in bold "
        "where they are shown not to be, with Holm's correction for each model."
    )
    return ReportTable(
        "validation",
        f"Discrimination and calibration by {found.unit}",
        [
            "Model",
            found.unit.capitalize(),
            "Cases",
            "Events",
            *TITLES.values(),
        ],
        rows,
        frozenset(bold),
        reading,
        folded=len(rows) > 60,
    )


def _items(found: Validation, plots: Any) -> Iterator[Figure | ReportTable]:
    yield _table(found)
    readings = {
        "auc": "Right is better; 0.5 is chance.",
        "oe_ratio": "Right of 1, more events happened than the model expected.",
        "calibration_slope": "Left of 1, the model's risks are too extreme.",
    }
    for name in TITLES if len(found.sites) > 1 else ():
        if name not in found.ranked:
            draw = partial(plots.SiteForestDisplay.from_validation, found, metric=name)
            yield Figure(_figure(name), f"{TITLES[name]} by {found.unit}", readings[name], draw)


def _figure(metric: str) -> str:
    return f"forest-{metric.replace('_', '-')}"


def _methods(found: Validation) -> str:
    closed = {
        "auc": "DeLong's for the AUC (DeLong et al., 1988)",
        "oe_ratio": "the binomial for O:E",
        "calibration_slope": "the regression's for the slope",
    }
    own = [words for name, words in closed.items() if name not in found.ranked]
    several = len(found.sites) > 1
    return (
        f"Calibration was measured{f' {preposition(found.unit)} each {found.unit}' * several} by "
        "the ratio of observed to expected events (O:E) and by the slope of a logistic regression "
        f"on the logit of the probability. Both were tested against 1, with Holm's correction "
        f"(Holm, 1979) over each model's {plural(found.unit) if several else 'two tests'}."
        + f" These intervals rest on standard errors, not resampling: {listing(own)}."
        * bool(own)
    )


DETAIL = Detail(
    "validation",
    ("sites",),
    "Discrimination and calibration",
    _items,
    tuple(map(_figure, TITLES)),
    ("validation",),
    after="estimates",
    sentence=_sentence,
    methods=_methods,
    methods_last=True,
    paragraph=1,
)
