"""Each classifier's metrics as the share of positives moves from 1% to 99%."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import LANES, TIE, Floats, observed_mean, ratio
from holdsup.cards import Card, get_card
from holdsup.cards.registry import in_words
from holdsup.content import DRAWN_METRICS, Figure, numbered
from holdsup.details.detail import Detail
from holdsup.metrics.formula import Metric, Scorer
from holdsup.metrics.registry import formula_of
from holdsup.resampling.ordering import Layout
from holdsup.scores import as_compared, merit
from holdsup.wording import listing, percent

if TYPE_CHECKING:
    import pandas as pd


_PERCENT = np.arange(1, 100)
_FLAT = 1e-9


@dataclass(frozen=True)
class Crossing:
    """The prevalence at which the best point estimate passes to other methods. It is no test."""

    metric: str
    prevalence: float
    below: tuple[str, ...]
    above: tuple[str, ...]


@dataclass(frozen=True)
class PrevalenceSweep:
    """`values` (method × metric × prevalence) are headlines with every site reweighted alike.

    They use the `n` cases that all methods predict, at the sites that have both classes.
    """

    methods: tuple[str, ...]
    metrics: tuple[Card, ...]
    prevalences: Floats
    values: Floats
    sites: tuple[str, ...]
    site_prevalences: Floats
    crossings: tuple[Crossing, ...]
    n: int

    @property
    def moving(self) -> list[str]:
        """The metrics that change with prevalence."""
        moves = (np.ptp(self.values, axis=-1) > _FLAT).any(axis=0)
        return [card.id for k, card in enumerate(self.metrics) if np.asarray(moves)[k]]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each method, metric and prevalence."""
        import pandas as pd

        index = pd.MultiIndex.from_product(
            [self.methods, [card.id for card in self.metrics], self.prevalences],
            names=["method", "metric", "prevalence"],
        )
        return pd.DataFrame({"value": self.values.ravel()}, index=index).reset_index()


def _crossings(methods: Sequence[str], card: Card, values: Floats) -> Iterator[Crossing]:
    turned = merit(values, card)
    best = np.fmax.reduce(turned, axis=0)
    leads = turned >= best - TIE * np.maximum(np.abs(best), 1)
    # A point at which two lines meet has both as leaders, and belongs to neither side.
    fewest = leads.sum(axis=0)
    meeting = np.r_[False, (fewest[1:-1] > fewest[:-2]) & (fewest[1:-1] > fewest[2:]), False]
    for left, right in pairwise(np.flatnonzero(~meeting & (fewest > 0))):
        if (leads[:, left] & leads[:, right]).any():
            continue
        gap = turned[leads[:, left].argmax()] - turned[leads[:, right].argmax()]
        step = (right - left) * gap[left] / (gap[left] - gap[right])
        below, above = (
            tuple(methods[m] for m in np.flatnonzero(leads[:, i]).tolist()) for i in (left, right)
        )
        yield Crossing(card.id, float(_PERCENT[left] + np.nan_to_num(step)) / 100, below, above)


def _reweighted(layout: Layout, metrics: Sequence[Metric], keep: np.ndarray | None) -> Floats:
    """method × metric × prevalence."""

    # With the class as the unit, whole-number counts set the prevalence to a percent.
    percent = np.resize(_PERCENT, 2 * LANES).reshape(2, LANES)
    blocks = [np.stack([100 - part, part]).astype(np.uint8) for part in percent]
    by_method = []
    for m in range(len(layout.data.methods)):
        rows = layout.rows(m, keep)
        assert rows.truth.codes is not None
        cell = 2 * rows.site.astype(np.int32) + rows.truth.codes
        mass = np.bincount(cell, rows.weight, 2 * len(layout.place))
        share = mass.reshape(-1, 2).sum(axis=1) * mass.reshape(-1, 2).all(axis=1)
        weight = rows.weights / mass[cell] * share[cell // 2]
        rows = replace(rows, weight=weight, unit=rows.truth.codes.astype(np.int32))
        scorer = Scorer(rows, [metric.formula for metric in metrics])
        by_method.append(np.concatenate([scorer(b) for b in blocks], -1)[..., : len(_PERCENT)])
    cards, share = [metric.card for metric in metrics], share[:, None, None]
    both = as_compared(np.stack(by_method).swapaxes(2, 3), cards)[0].swapaxes(2, 3)
    values, pooled = both[:, :-1], both[:, -1]
    # All methods are averaged over the same sites, unless one is undefined everywhere.
    gaps = np.isnan(values) | (share == 0)
    alike = ~(gaps & ~gaps.all(axis=1, keepdims=True)).any(axis=0)
    ratios = np.array([[metric.formula.denominator is not None] for metric in metrics])
    return np.where(ratios, pooled, observed_mean(values, 1, share * alike))


def sweep_prevalence(
    layout: Layout, metrics: Sequence[Metric], min_cell: int
) -> PrevalenceSweep | None:
    """The sweep of the built-in metrics among these; None unless some site has both classes.

    If none of them moves with prevalence, as AUC does not, one that does is added. A site at which
    the methods share fewer than `min_cell` cases is left out.
    """

    data = layout.data
    if data.truth.codes is None or not data.truth.binary:
        return None
    keep = data.cases_of(*range(len(data.methods)))
    if keep is not None:
        keep &= (np.bincount(data.site[keep], minlength=len(data.sites)) >= min_cell)[data.site]
    kept = slice(None) if keep is None else keep
    cell = (2 * data.site + data.truth.codes)[kept]
    weight = None if data.weight is None else data.weight[kept]
    mass = np.bincount(cell, weight, 2 * len(data.sites)).reshape(-1, 2)
    if not mass.all(axis=1).any():
        return None
    # Risks that are not recalibrated are off at any other prevalence, which says nothing of them.
    swept = [
        m
        for m in metrics
        if m.compiled and not (m.formula.influence and m.formula.takes == "probabilities")
    ]
    values = _reweighted(layout, swept, keep) if swept else np.empty((len(data.methods), 0, 99))
    if not (np.ptp(values, axis=-1) > _FLAT).any():
        labelled = all(output.labels is not None for output in data.outputs)
        name = "accuracy" if labelled else "average_precision"
        if name not in [metric.card.id for metric in swept]:
            swept.append(Metric(get_card(name), formula_of(name)))
            values = np.concatenate([values, _reweighted(layout, swept[-1:], keep)], axis=1)
    cards = tuple(metric.card.as_compared for metric in swept)
    return PrevalenceSweep(
        data.methods,
        cards,
        _PERCENT / 100,
        values,
        data.sites,
        ratio(mass[:, 1], mass.sum(axis=1)),
        tuple(
            c for k, card in enumerate(cards) for c in _crossings(data.methods, card, values[:, k])
        ),
        int(np.bincount(cell // 2, minlength=len(mass)) @ mass.all(axis=1)),
    )


def _sentence(sweep: PrevalenceSweep, metrics: Sequence[str]) -> str:
    crossings = [c for c in sweep.crossings if c.metric in metrics]
    if not crossings:
        return ""
    metric = crossings[0].metric
    steps = (
        f"from {listing(c.below, 2)} to {listing(c.above, 2)} at {percent(c.prevalence)}"
        for c in crossings
        if c.metric == metric
    )
    return (
        f"As prevalence rises, the best estimate of {metric} passes {listing(steps, 2)} (untested)."
    )


def _items(sweep: PrevalenceSweep, plots: Any) -> Iterator[Figure | str]:
    reading = (
        "The rows are reweighted to each prevalence. Circles mark where the best estimate "
        "changes hands."
    )
    for index, metric in enumerate(sweep.moving[:DRAWN_METRICS], start=1):
        yield Figure(
            f"prevalence-{index}",
            f"{metric} by prevalence",
            reading + in_words(card for card in sweep.metrics if card.id == metric),
            plots.PrevalenceSweepDisplay(sweep, metric).plot,
        )
    if flat := [card.id for card in sweep.metrics if card.id not in sweep.moving]:
        yield f"Prevalence does not change {listing(flat, joiner='or')}."


DETAIL = Detail(
    "prevalence",
    ("sites",),
    "If prevalence shifts",
    _items,
    numbered("prevalence", DRAWN_METRICS),
    sentence=_sentence,
)
