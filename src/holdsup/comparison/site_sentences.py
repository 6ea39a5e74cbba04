"""The sentences of a verdict that rest on resampling: what was tested where, and what it showed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import isnan

import numpy as np

from holdsup.cards import HIGHER, Card
from holdsup.comparison.sentences import by_place
from holdsup.inference.claims import Pair
from holdsup.inference.findings import ByDataset, Difference, Estimate, Findings
from holdsup.inference.gaps import Gap
from holdsup.inference.sizes import amount, ends_of, turned
from holdsup.kinds import Kind
from holdsup.wording import count, listing, located, number, plural, with_ends

_PLACES = 4


def over(evidence: Findings, unit: str) -> str:
    """' over 4 sites, weighted by rows'; nothing for a single site."""
    sites = int((~np.isnan(evidence.values)).any(axis=(0, 2)).sum())
    if sites < 2:
        return ""
    first, *others = dict.fromkeys(evidence.weighted_by)
    weights = f", weighted by {'what each metric rests on' if others else first}"
    return f" over {count(sites, unit)}{weights * (not evidence.relative)}"


def side_of_chance(estimate: Estimate, card: Card) -> int:
    """1 if its interval is wholly on the good side of the card's baseline, -1 if on the other."""
    assert card.baseline is not None
    side = int(estimate.low > card.baseline) - int(estimate.high < card.baseline)
    return side if card.polarity == HIGHER else -side


def below_chance(evidence: Findings, card: Card) -> str:
    if card.baseline is None or card.target is not None or evidence.basis:
        return ""
    own = (e for e in evidence.headline_estimates if e.metric == card.id)
    worse = [e.method for e in own if side_of_chance(e, card) < 0]
    return (
        f"The {card.id} of {listing(worse, 3)} is worse than chance ({card.baseline:g}): the "
        "predictions may be turned the wrong way."
    ) * bool(worse)


def metric_wins(evidence: Findings, leader: str) -> str:
    """A composite can hide a plain lead in one of its metrics."""
    metrics = defaultdict(list)
    for r in evidence.differences:
        if r.significant and r.site is None and not r.deciding and leader in (r.a, r.b):
            metrics[r.better, r.rival_of(str(r.better))].append(r.metric)
    told = [f"{a} beats {b} in {listing(names, 3)}" for (a, b), names in metrics.items()]
    more = "; and more" * (len(told) > _PLACES)
    return f"Metric by metric, {'; '.join(told[:_PLACES])}{more}." * bool(told)


def relative(evidence: Findings, best_first: Sequence[str]) -> str:
    """The leader's own score, and its ratio to a rival's: relative skill has no units."""
    if not evidence.relative or len(evidence.metrics) > 1:
        return ""
    leader = best_first[0]
    own = next(e for e in evidence.headline_estimates if e.method == leader)
    skill = dict(zip(evidence.methods, evidence.headline, strict=True))
    met = {m for r in evidence.deciding if r.n and leader in (r.a, r.b) for m in (r.a, r.b)}
    rivals = (
        m for m in (evidence.baseline, *best_first) if m in met - {leader} and skill[str(m)] > 0
    )
    rival, cases = next(rivals, None), count(own.n, "forecast")
    times = rival and f"{number(skill[leader] / skill[rival], 3)} times that of {rival}"
    if (
        times
        and len({e.n for e in evidence.headline_estimates}) == 1
        and own.n == evidence.sizes.sum()
    ):
        return f"The relative {own.metric} of {leader} is {times}."
    text = f"The mean {own.metric} of {leader} is {number(own.value)} on its own {cases}"
    return f"{text}{f', and its relative {own.metric} is {times}' * bool(times)}."


def adjusted(evidence: Findings, evened_out: bool) -> str:
    """Say where a figure in the ranking is not the method's plain mean."""
    if evened_out:
        return (
            "The ranking is by relative skill, with scores taken relative to their series, so that "
            "the largest does not decide."
        )
    if evidence.relative:
        return (
            "Since some models lack cases, the ranking is by relative skill: the geometric mean of "
            "a model's ratios to every model, each on the cases that the two share."
        )
    ranked = dict(zip(evidence.methods, evidence.headline, strict=True))
    own = [
        f"{e.method} ({number(e.value)} on its own cases)"
        for e in evidence.headline_estimates
        if len(evidence.metrics) == 1 and abs(e.value - ranked[e.method]) > 1e-9 * abs(e.value)
    ]
    return f"For missing cases, the ranking adjusts the figure of {listing(own, 3)}." * bool(own)


def _places(evidence: Findings, method: str, records: Iterable[Difference], unit: str) -> str:
    """The method's rivals in these records, by site: 'a and b at x; c at y and z'."""
    rivals = defaultdict(list)
    for record in records:
        metric = f" ({record.metric})" * (len(evidence.metrics) > 1)
        rivals[str(record.site)].append(f"{record.rival_of(method)}{metric}")
    places = by_place(rivals.items(), unit)
    return "; ".join(places[:_PLACES]) + "; and elsewhere" * (len(places) > _PLACES)


def local_wins(evidence: Findings, pairs: Sequence[Pair], leader: str, unit: str) -> str:
    """Where the leader beats a rival that it is not shown to beat overall."""
    undecided = {pair.b for pair in pairs if pair.a == leader and not pair.significant}
    wins = [
        record
        for record in evidence.differences
        if record.significant and record.site is not None and record.better == leader
        if undecided & {record.a, record.b}
    ]
    return f"{leader} does beat {_places(evidence, leader, wins, unit)}." * bool(wins)


def reversals(evidence: Findings | ByDataset, unit: str, metrics: int) -> str:
    if not evidence.reversals:
        if not evidence.reversals_tested:
            return f"Reversals between {plural(unit)} could not be tested."
        return f"No reversal between {plural(unit)} is confirmed."
    first = evidence.reversals[0]
    metric = f" in {first.metric}" * (metrics > 1)
    opening = (
        "One reversal is confirmed"
        if len(evidence.reversals) == 1
        else f"{len(evidence.reversals)} reversals are confirmed, such as"
    )
    return (
        f"{opening}: {first.a} beats {first.b}{metric} {located(unit, first.a_better_at, 2)}, and "
        f"loses to it {located(unit, first.b_better_at, 2)}."
    )


def ceiling(evidence: Findings) -> str:
    """The clause on the tau that noise alone would give."""
    found = evidence.noise_ceiling
    if not found or np.isnan(found.tau):
        return ""
    ends = dict.fromkeys(f"{end:z.2f}" for end in (found.low, found.high))
    return f"; if only noise set them apart, expect {' to '.join(ends)}"


def spread(evidence: Findings, method: str, kind: Kind, gap: Gap | None) -> str:
    """From the method's best site to its worst."""
    found = next((s for s in evidence.spreads if s.method == method and s.gap > 0), None)
    if found is None:
        return ""
    best = located(kind.unit, [found.best_site, *found.also_best], 2)
    worst = located(kind.unit, [found.worst_site, *found.also_worst], 2)
    card, sized = next(card for card in evidence.metrics if card.id == found.metric), ""
    if gap and gap.metric == card.id and card.target is None:
        noise = ", which may be noise" * (gap.low == 0)
        sized = f": a gap of {amount(card, gap.difference, gap.low, gap.high)}{noise}"
    return (
        f"The {found.metric} of {method} runs from {number(found.best)} {best} to "
        f"{number(found.worst)} {worst}, {kind.worst}{sized}."
    )


def new_site(evidence: Findings, method: str, metric: str) -> str:
    own = (r for r in evidence.random_effects if (r.method, r.metric) == (method, metric))
    if (found := next(own, None)) is None or isnan(found.new_high):
        return ""
    whose = f"the {metric} of {method}" if len(evidence.methods) > 1 else f"its {metric}"
    return (
        f"By random effects, {whose} is {with_ends(found.value, found.low, found.high)} at a "
        f"typical site, with I² {found.i2:.0%}; at a new one, expect {number(found.new_low, 3)} "
        f"to {number(found.new_high, 3)}."
    )


def lead_at_a_new_site(evidence: Findings, leader: str, rival: str, card: Card) -> str:
    """A method that is better on average may still lose at the next site."""
    own = (r for r in evidence.random_differences if {r.a, r.b} == {leader, rival})
    if (found := next((r for r in own if r.metric == evidence.headline_metric.id), None)) is None:
        return ""
    size, low, high = turned(card, found.value, found.low, found.high, found.a != leader)
    _, least, most = turned(card, found.value, found.new_low, found.new_high, found.a != leader)
    new = ends_of(card, size, least, most)
    return (
        f"The lead of {leader} over {rival} is {amount(card, size, low, high)} at a typical site"
        + f", and {new} at a new one" * bool(new)
        + "."
    )
