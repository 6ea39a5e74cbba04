"""What each method costs, beside the quality that ranks it, and the Pareto front."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Bools, Floats, observed_mean
from holdsup.cards import HIGHER, LOWER, Card
from holdsup.cards.registry import in_words
from holdsup.content import DRAWN_METRICS, Figure, ReportTable, numbered
from holdsup.details.detail import Detail
from holdsup.inference.claims import Claims
from holdsup.inference.estimates import Estimates
from holdsup.scores import as_compared, merit
from holdsup.wording import listing, number

if TYPE_CHECKING:
    import pandas as pd

_SWEEPS = 50


@dataclass(frozen=True)
class Costs:
    """`values` and `on_front` are method (best first) × cost. A method is on the front of a cost
    if no other is as good in it and in `quality`, and better in one. That is no test.

    For each cost, `cheapest` is the best in it of the methods that could be best in quality.
    """

    methods: tuple[str, ...]
    metrics: tuple[Card, ...]
    values: Floats
    on_front: Bools
    quality_metric: Card
    quality: Floats
    cheapest: tuple[str | None, ...] = ()

    def to_frame(self) -> "pd.DataFrame":
        """A row for each method and cost."""
        import pandas as pd

        rows = [
            (method, self.quality[m], card.id, self.values[m, k], self.on_front[m, k])
            for m, method in enumerate(self.methods)
            for k, card in enumerate(self.metrics)
        ]
        return pd.DataFrame(rows, columns=["method", "quality", "cost", "value", "on_front"])


def _typical(spent: Floats) -> Floats:
    """Each method's geometric mean of method × dataset costs. Where it has none, the datasets'
    sizes are allowed for, so that skipping the large ones does not make it cheap."""
    logs = np.log(np.where(spent == 0, np.nan, np.abs(spent)))
    own = observed_mean(logs, 1)
    for _ in range(_SWEEPS if np.isnan(logs).any() else 0):
        size = observed_mean(logs - own[:, None], 0)
        own = observed_mean(logs - size + observed_mean(size, 0), 1)
    return np.exp(own) * (-1 if (spent < 0).any() else 1)


def _front(quality: Floats, thrift: Floats) -> Bools:
    """Of both, more is better."""
    known = np.isfinite(quality + thrift)
    as_good = (quality >= quality[:, None]) & (thrift >= thrift[:, None]) & known
    return known & ~(as_good & ~as_good.T).any(axis=1)


def _quality(estimates: Estimates) -> tuple[Card, Floats]:
    """The headline or, where that would only number the methods, the metric itself."""
    standings, cells = estimates.standings, estimates.standings.cells
    if cells.values.shape[1:] == (1, 1):
        return cells.cards[0].as_compared, as_compared(cells.values[:, 0], cells.cards)[0][:, 0]
    lower, higher = standings.merit_of(np.arange(2.0))
    return Card(estimates.headline, HIGHER if higher > lower else LOWER), estimates.score


def costs_of(
    spent: "pd.DataFrame", cards: Sequence[Card], estimates: Estimates, claims: Claims
) -> Costs | None:
    """From a row for each run, indexed by its method and dataset, and a column for each card."""
    if not cards or claims.scopes is None:
        return None
    standings, methods = estimates.standings, estimates.best_first
    means = spent.where(np.isfinite(spent) & (spent != 0)).groupby(level=[0, 1]).mean()
    tables = (
        means[name].unstack().reindex(index=methods, columns=standings.cells.datasets)
        for name in spent
    )
    values = np.column_stack([_typical(table.to_numpy()) for table in tables])
    if not (kept := np.flatnonzero((~np.isnan(values)).sum(axis=0) > 1).tolist()):
        return None
    card, quality = _quality(estimates)
    merits = np.where(standings.provisional, np.nan, merit(quality, card))[estimates.order]
    # Equal costs must stay equal through the logarithms.
    rounded = values.astype(np.float32).astype(float)
    scope, cheapest = getattr(claims.scopes, claims.scope), []
    for k in kept:
        thrift = np.where(
            np.isin(methods, scope.could_be_best), merit(rounded[:, k], cards[k]), -np.inf
        )
        unknown = scope.untested or np.isnan(thrift).any()
        cheapest.append(None if unknown else methods[thrift.argmax()])
    return Costs(
        methods,
        tuple(cards[k] for k in kept),
        values[:, kept],
        np.column_stack([_front(merits, merit(rounded[:, k], cards[k])) for k in kept]),
        card,
        quality[estimates.order],
        tuple(cheapest),
    )


def _sentence(costs: Costs, metrics: Sequence[str]) -> str:
    card, values = costs.metrics[0], costs.values[:, 0]
    front = np.flatnonzero(costs.on_front[:, 0])
    if front.tolist() == [0]:
        return f"No method is better than {costs.methods[0]} in {card.id} either."
    named = listing((f"{costs.methods[m]} ({number(values[m])})" for m in front), 4)
    text = f"Weighing quality against {card.id}, the choice is among {named}." * (len(front) > 1)
    if (cheapest := costs.cheapest[0]) in costs.methods[1:]:
        own = number(values[costs.methods.index(cheapest)])
        text += (
            f" The cheapest that could be best is {cheapest} ({own} against {number(values[0])})."
        )
    return text.strip()


def _methods(costs: Costs) -> str:
    names = listing((card.id for card in costs.metrics), 100)
    return f"Costs ({names}) took no part in the ranking, and are given as geometric means."


def _items(costs: Costs, plots: Any) -> Iterator[Figure | ReportTable]:
    reading = "Up is better. The line joins the methods that no other is ahead of in both."
    for index, card in enumerate(costs.metrics[:DRAWN_METRICS], start=1):
        draw = plots.ParetoDisplay(costs, card.id).plot
        yield Figure(f"pareto-{index}", f"Quality against {card.id}", reading, draw)
    yield ReportTable(
        "costs",
        "Cost of each method",
        ["Method", costs.quality_metric.id, *(card.id for card in costs.metrics)],
        [
            [method, float(quality), *values.tolist()]
            for method, quality, values in zip(
                costs.methods, costs.quality, costs.values, strict=True
            )
        ],
        frozenset((m, k + 2) for m, k in np.argwhere(costs.on_front).tolist()),
        "Each is a geometric mean. Bold is on the Pareto front of that cost."
        + in_words(costs.metrics),
    )


DETAIL = Detail(
    "costs",
    ("scores", "evals"),
    "Quality against cost",
    _items,
    numbered("pareto", DRAWN_METRICS),
    ("costs",),
    after="ranking",
    sentence=_sentence,
    methods=_methods,
)
