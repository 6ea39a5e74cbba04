"""Rows in time: blocks as long as their dependence, and wider noise where a period is too short.

A period's own resamples need many blocks. What lies between blocks that are cut short for that
is added back: the spread is widened to the series' long-run variance.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from holdsup.arrays import Floats, Ints, observed_mean, ratio
from holdsup.errors import Note, Setting
from holdsup.evidence.correlation import (
    BLOCK_MISSES,
    centred_within,
    classes_to_centre,
    contrasts_of,
    equal_parts,
    merits_of,
)
from holdsup.evidence.memory import Memory, memory_of
from holdsup.evidence.predictions.axis import Axis
from holdsup.items import Items
from holdsup.metrics.encoding import unfit
from holdsup.metrics.formula import Formula, Metric
from holdsup.metrics.registry import formula_of
from holdsup.metrics.sums import Rows
from holdsup.tables.keys import first_rows, joint_codes
from holdsup.wording import count

_FEWEST_MOMENTS, _ENOUGH_MOMENTS = 16, 100
_FEWEST_BLOCKS, _MOST_BLOCKS = 32, 64
_FEWEST_IN_A_PERIOD = 4
_LONG_PERIOD = 128
_MODELS = 8


class _Timeline:
    def __init__(self, items: Items, axis: Axis) -> None:
        assert axis.moments is not None
        self.items, steps = items, axis.steps(items.sites)
        self.moment = np.unique(axis.moments, return_inverse=True)[1]
        self.period = steps.step[items.site][first_rows(self.moment)]
        self.group = steps.group[items.site]

    def scaled(self, series: Floats, classes: list[Ints]) -> Floats:
        """Each at one size, about its mean within the classes, and weighted as the rows are."""
        cell = joint_codes([self.group, *classes], len(self.items))
        series, site = centred_within(np.nan_to_num(series), cell), self.items.site
        # Classes that part in a site, and come in runs, would look like memory.
        cell = joint_codes([site, *classes], len(site))
        series += centred_within(series, cell) - centred_within(series, site)
        series = series * (1.0 if self.items.weight is None else self.items.weight)
        size = np.linalg.norm(series, axis=1, keepdims=True)
        return ratio(series, np.where(size > 1e-9 * size.max(), size, 0), 0.0)

    def influences(self, formula: Formula) -> Floats:
        """Model × row: what each adds to the metric, within a period that is long enough to hold
        its memory. A stand-in, such as a row's score, can drift far more than that."""
        items, found = self.items, []
        assert formula.influence is not None
        long = np.median(np.bincount(self.period)) >= _LONG_PERIOD
        stratum = items.site if long else self.group
        order = np.argsort(stratum, kind="stable").astype(np.int32)
        bounds = np.r_[0, np.cumsum(np.bincount(stratum))]
        for output in items.outputs[:_MODELS]:
            found.append(terms := np.full(len(items), np.nan))
            if unfit(formula.takes, items.truth, output) is None:
                rows = Rows(items.truth.take(order), output.take(order), None, order, bounds)
                rows = rows if output.present is None else rows.only(output.present[order])
                terms[rows.unit] = formula.influence(rows).terms * np.diff(rows.bounds)[rows.site]
        return np.array(found)

    def memory(self, series: Floats, known: bool) -> Memory:
        sums = np.array([np.bincount(self.moment, own) for own in series], float)
        of_rows = 0 if known else self.captured(series, np.arange(len(self.items)))
        return memory_of(sums, self.period, len(self.items), of_rows)

    def blocks(self, length: float) -> tuple[Ints, float]:
        """Each row's, within its site, and their usual length."""
        moments = np.bincount(self.period)
        wanted = np.floor(np.clip(ratio(moments, length, np.inf), _FEWEST_BLOCKS, _MOST_BLOCKS))
        block = equal_parts(self.period, wanted)[self.moment]
        usual = float(np.median(moments / wanted))
        return joint_codes([self.items.site, block], len(block)), usual

    def captured(self, series: Floats, unit: Ints) -> float:
        """The variance that a moment adds, as resamples of these units within sites see it."""
        site = self.items.site
        cell = joint_codes([site, unit], len(site))
        home = site[first_rows(cell)]
        units = np.bincount(home)[home]
        sums = np.array([np.bincount(cell, own) for own in centred_within(series, site)])
        seen = (units > 1)[cell].mean()
        return float(ratio((sums**2 @ ratio(units, units - 1, 0.0)).sum(), seen * len(self.period)))


def _series(
    line: _Timeline, ranked: Sequence[Metric], described: Sequence[Metric]
) -> dict[str, Floats]:
    """For each family of metrics, and for the differences: series whose memory is theirs."""
    items, classes = line.items, classes_to_centre(line.items)
    merits, binary = merits_of(items)[:_MODELS], items.truth.binary

    def of(metric: Metric) -> tuple[Floats, list[Ints]]:
        formula, family = metric.formula, metric.widened_as
        if binary and formula.influence:
            by_class = metric.card.target is None and formula.rests_on != "rows"
            return line.influences(formula), classes * by_class
        if family == "signed":
            truth = items.truth.codes if binary else items.truth.values
            stated = (output.scores if binary else output.values for output in items.outputs)
            errors = [x - (0 if truth is None else truth) for x in stated if x is not None]
            return np.array(errors[:_MODELS] or merits[:, -1], float), []
        if family == "levels":
            return merits[:, -1], []
        return line.influences(formula_of("auc")) if binary else merits[:, 0], classes

    found = {metric.widened_as: metric for metric in (*described, *ranked)}
    own = {family: of(metric) for family, metric in found.items()}
    compared = [own[metric.widened_as][0] for metric in ranked]
    compared += [*merits.swapaxes(0, 1)] * (not all(m.formula.influence for m in ranked))
    even = (ratio(x, np.sqrt(observed_mean(x**2)), 0.0) for x in compared if len(x) == len(merits))
    contrasts = np.vstack([contrasts_of(x[:, None]) for x in even]) * (len(merits) > 1)
    own["differences"] = contrasts, classes
    return {family: line.scaled(*each) for family, each in own.items()}


def _length(memory: Memory) -> float:
    return 2 * memory.reach / BLOCK_MISSES


def _noted(items: Items, axis: Axis, blocks: Ints | None, widest: float) -> Items:
    done = []
    if blocks is not None:
        done.append(f"they are resampled in {count(int(blocks.max()) + 1, 'block')}")
        notes = tuple(note for note in items.notes if note.code != "rows_grouped")
        name = f"stretch of {axis.column}"
        items = replace(items, cluster=blocks, cluster_name=name, of_people=False, notes=notes)
    if widest >= 1.05:
        done.append(f"the noise is taken up to {widest:.1f} times as wide as the resamples show")
    message = f"Rows that are near in {axis.column!r} may move together, so {', and '.join(done)}."
    advice = Setting("cluster", "none"), " takes all rows as independent."
    return items.noted(*[Note("rows_in_time", message, advice)] * bool(done))


def with_blocks(
    items: Items, axis: Axis, metrics: Sequence[Metric], described: Sequence[Metric], named: bool
) -> Items:
    """The `metrics` that rank set the blocks' length. Clusters that were `named` stay, and only
    their noise is widened."""
    line = _Timeline(items, axis)
    if len(line.period) < _ENOUGH_MOMENTS:
        message = (
            f"{axis.column!r} has only {len(line.period)} distinct times, so a drift that will "
            "pass is hard to tell from a change that lasts."
        )
        items = items.noted(Note("few_times", message))
    if len(line.period) < _FEWEST_MOMENTS:
        return items
    ranked = {metric.widened_as for metric in metrics}
    series = _series(line, metrics, described)
    # So few rows cannot show that they have no memory.
    memories = {
        name: line.memory(own, len(items) < _ENOUGH_MOMENTS) for name, own in series.items()
    }
    if not any(memory.variance for memory in memories.values()):
        return items
    if sum(bool(memory.variance) + memory.plain for memory in memories.values()) > 1:
        # What two series show, or one plainly, is likely in the others too, if more faintly.
        memories |= {n: line.memory(series[n], True) for n, m in memories.items() if not m.variance}
    ranked.add("differences")
    blocks, held = line.blocks(max(_length(memories[name]) for name in ranked))
    other = np.arange(len(items)) if items.cluster is None else items.cluster
    cut = not named and float(np.median(np.bincount(line.period))) >= _FEWEST_IN_A_PERIOD
    cut = cut and any(memories[name].variance for name in ranked)
    if cut and items.cluster is not None:
        own, theirs = (sum(line.captured(series[n], u) for n in ranked) for u in (blocks, other))
        cut = not items.of_people and own >= theirs

    def factor(name: str) -> float:
        if cut and _length(memories[name]) <= held:
            return 1.0
        captured = line.captured(series[name], blocks if cut else other)
        return float(np.sqrt(np.fmax(ratio(memories[name].variance, captured), 1)))

    factors = {name: factor(name) for name in series}
    items = replace(items, widening=factors)
    return _noted(items, axis, blocks if cut else None, max(factors[name] for name in ranked))
