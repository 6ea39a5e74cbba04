"""The course of the models along an axis: their curves, trends and leads."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from holdsup.arrays import TIE, observed_mean
from holdsup.details.along import Along
from holdsup.details.curves import gives_probabilities
from holdsup.evidence.predictions.axis import Axis
from holdsup.evidence.predictions.calibration import MEASURES
from holdsup.inference.draws import JointDraws
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import COMPOSITE, Findings
from holdsup.inference.trends import (
    Course,
    Leads,
    Steps,
    courses_of,
    curves_along,
    leads_along,
    merits_along,
    trends_of,
)
from holdsup.resampling.rows import RowBootstrap
from holdsup.scores import as_compared


def _beaten_at_the_end(
    found: Leads, last: int, draws: JointDraws, findings: Findings, steps: Steps
) -> set[str]:
    """A claim of the sites' own family counts too, or the verdict would contradict itself."""
    names, sites = draws.methods, np.flatnonzero(steps.members[-1])
    beaten = {
        names[pair[int(side > 0)]]
        for pair, side in zip(found.pairs, found.at_end, strict=True)
        if side and pair[int(side < 0)] == last
    }
    if len(draws.cards) == len(sites) == 1:
        there = (r for r in findings.differences if r.site == draws.sites[sites[0]])
        beaten |= {
            r.rival_of(names[last]) for r in there if r.significant and r.better == names[last]
        }
    return beaten


def _with_leads(along: Along, estimates: Estimates, findings: Findings, steps: Steps) -> Along:
    """Of the pairs with the leader overall, at the start or at the end."""
    draws, placed, order = estimates.draws, estimates.placed, estimates.order.tolist()
    assert draws is not None and placed is not None
    slopes, mass = placed.composite.slopes(placed.headlines), placed.mass.max(axis=(0, 2))
    merits = merits_along(as_compared(placed.by_site, draws.cards)[0] @ slopes, mass, steps)
    first, last = (
        [m for m in order if own[m] >= (top := np.fmax.reduce(own)) - TIE * abs(top)]
        for own in merits.T[[0, -1]]
    )
    leader, names = order[0], draws.methods
    pairs = [pair for pair in draws.pairs if {leader, *first[:1], *last[:1]} & set(pair)]
    found = leads_along(draws, steps, pairs, slopes, mass)
    places = {sum(pair) - leader: at for at, pair in enumerate(pairs) if leader in pair}
    rivals = [m for m in order if m in places]
    leads = found.curves[:, [places[m] for m in rivals]]
    beaten = _beaten_at_the_end(found, last[0], draws, findings, steps) if last else set()
    return replace(
        along,
        rivals=tuple(names[m] for m in rivals),
        leads=np.where([[m < leader] for m in rivals], -leads[[0, 2, 1]], leads),
        overtakings=tuple(sorted(found.overtakings, key=lambda each: each.step)),
        last=tuple(names[m] for m in last),
        beaten=tuple(method for method in along.methods if method in beaten),
    )


def _of_calibration(draws: RowBootstrap) -> Iterator[Course]:
    """Risks can drift while their order holds, so O:E is followed even if it does not rank."""
    metric, items = MEASURES["oe_ratio"], draws.items
    if metric.formula in draws.formulas:
        return
    for m, method in enumerate(draws.methods):
        if gives_probabilities(items, m):
            own = draws.closed_form(m, metric)
            # At the mean's variance, since a low count would vouch for itself.
            error = np.sqrt(observed_mean(own.values, 0, np.nan_to_num(own.trials)) / own.trials)
            yield Course(
                method, metric.card, own.values, own.trials, own.freedom, 0 * error, error[:, None]
            )


def along_of(
    draws: RowBootstrap, estimates: Estimates, findings: Findings, axis: Axis
) -> Along | None:
    """None if fewer than two steps are large enough to have figures of their own."""
    methods, steps = estimates.best_first, axis.steps(draws.sites)
    if len(kept := np.unique(steps.step[steps.step >= 0])) < 2:
        return None
    step = np.where(steps.step < 0, -1, np.searchsorted(kept, steps.step))
    steps = Steps(step, steps.group, steps.positions[kept])
    courses = sorted(
        [*courses_of(draws), *_of_calibration(draws)], key=lambda c: methods.index(c.method)
    )
    along = Along(
        axis.column,
        axis.step_unit,
        findings.alpha,
        tuple(axis.labels[at] for at in kept),
        steps.positions,
        methods,
        draws.methods,
        draws.cards,
        curves_along(draws, steps)[:, estimates.order],
        tuple(trends_of(courses, steps, axis.groups, draws.independent_sites, findings.alpha)),
        COMPOSITE if len(draws.cards) > 1 else draws.cards[0].measure,
    )
    return _with_leads(along, estimates, findings, steps) if draws.pairs else along
