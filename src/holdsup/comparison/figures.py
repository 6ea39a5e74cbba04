"""Each method's value, and what a lead is of: one source for the verdict, tables and plots."""

from typing import NamedTuple

import numpy as np

from holdsup.arrays import Floats, observed_mean
from holdsup.cards import Card
from holdsup.comparison.result import Comparison
from holdsup.inference.over_repeats import OF_IQMS
from holdsup.inference.over_sites import RANDOM_EFFECTS
from holdsup.inference.scopes import BEYOND, HERE
from holdsup.scores import as_compared


class Values(NamedTuple):
    """`figures` is method (best first) × metric × (value, low, high), `as_compared`. The intervals
    are of the `scope`, which is None if there are none."""

    cards: tuple[Card, ...]
    figures: Floats
    scope: str | None


def _from_cases(result: Comparison) -> Floats:
    assert result.evidence is not None
    own = {
        (e.method, e.metric): (e.value, e.low, e.high) for e in result.evidence.headline_estimates
    }
    cards = result.evidence.metrics
    return np.array([[own[line.method, card.id] for card in cards] for line in result.ranking])


def values_of(result: Comparison) -> Values:
    """In the verdict's scope or, where that has no intervals of single values, in the other."""
    table, found, scope = result.table, result.evidence, result.verdict.scope
    ranked = np.array([[(line.value, line.low, line.high)] for line in result.ranking])
    if found:
        cards, figures = found.metrics, _from_cases(result)
        if np.isnan(ranked[..., 1]).all() or np.array_equal(ranked, figures, equal_nan=True):
            scope = HERE
        else:
            figures = ranked
    else:
        assert table is not None
        cards, scope = table.metrics, scope if result.by_dataset else BEYOND
        compared = as_compared(table.values, cards)[0]
        means = observed_mean(compared, 1, table.dataset_weights[:, None])
        figures = means[..., None] * [1, np.nan, np.nan] if table.overall is None else table.overall
    return Values(cards, figures, scope if (figures[..., 1] <= figures[..., 2]).any() else None)


def own_values(result: Comparison) -> Floats:
    """As `table.values`, but as measured: not adjusted for missing cases or for a series' size."""
    table = result.table
    assert table is not None
    if not result.evidence:
        return table.values
    method, site = (
        {name: index for index, name in enumerate(names)}
        for names in (table.methods, table.datasets)
    )
    metric, values = {c.id: index for index, c in enumerate(table.metrics)}, table.values.copy()
    for e in result.evidence.estimates:
        if e.site in site and e.metric in metric:
            values[method[e.method], site[e.site], metric[e.metric]] = e.value
    return values


def basis_of_leads(result: Comparison, scope: str | None = None) -> str:
    """Why a lead is not simply one value less the other, as 'on the cases that they share'.

    `scope` is by default the verdict's.
    """
    scope, table = scope or result.verdict.scope, result.table
    test = getattr(result.claims_in(scope), "test", None)
    if result.settings.get("evened_out"):
        return "with the series' scales evened out"
    if test == RANDOM_EFFECTS:
        return f"at a typical {result.unit}"
    if result.cases_differ:
        return "on the cases that they share"
    if result.evidence or table is None:
        return ""
    if test == OF_IQMS:
        return "in the interquartile mean"
    if scope == HERE and len(table.metrics) > 1:
        return "with each metric on its own range"
    if scope == HERE and len(table.datasets) > 1 and not result.compared.bounded:
        return "with the datasets' scales evened out"
    return "on the datasets that they share" * bool(np.isnan(table.ranks).any())
