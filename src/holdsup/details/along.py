"""Methods along time or a covariate, as the verdict and the report give them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from holdsup.arrays import Floats
from holdsup.cards import Card, get_card
from holdsup.content import DRAWN_METRICS, Figure, ReportTable, WithInterval, numbered
from holdsup.details.detail import Detail
from holdsup.inference.sizes import amount
from holdsup.inference.trends import (
    Overtaking,
    Trend,
)
from holdsup.wording import confidence, count, listing

_NAMED = 3


@dataclass(frozen=True)
class Along:
    """`methods` run best first, and `labels` are the steps' along the `column`.

    `curves` are (value, low, high) × method × step × metric. `leads` are (lead, low, high) × rival
    × step: the first method's over its `rivals`, in the `measure` that ranks. Each interval holds
    on its own. `last` have the best estimate at the last step, and are shown to beat the `beaten`.
    `styles` is the order of the methods' colours.
    """

    column: str
    unit: str
    alpha: float
    labels: tuple[str, ...]
    positions: Floats
    methods: tuple[str, ...]
    styles: tuple[str, ...]
    metrics: tuple[Card, ...]
    curves: Floats
    trends: tuple[Trend, ...]
    measure: str
    rivals: tuple[str, ...] = ()
    leads: Floats | None = None
    overtakings: tuple[Overtaking, ...] = ()
    last: tuple[str, ...] = ()
    beaten: tuple[str, ...] = ()


def _size(along: Along, trend: Trend, side: float = 1) -> str:
    card = next((c for c in along.metrics if c.id == trend.metric), None) or get_card(trend.metric)
    return amount(card, side * trend.change, *sorted([side * trend.low, side * trend.high]))


def _shown(along: Along, trend: Trend) -> str:
    side = np.sign(trend.change)
    state = {True: "gets worse", False: "gets better", None: "drifts"}[trend.worse]
    state += f" at {trend.site}" * (trend.site is not None)
    span = f" between {along.labels[trend.first]} and {along.labels[trend.last]}"
    span *= trend.last - trend.first < len(along.labels) - 1
    way = "rises" if side > 0 else "falls"
    return f"{trend.method} {state}: its {trend.metric} {way} by {_size(along, trend, side)}{span}"


def _on_trends(along: Along) -> Iterator[str]:
    shown = [trend for trend in along.trends if trend.significant]
    span = f"Along {along.column}, from {along.labels[0]} to {along.labels[-1]}"
    tested = [trend for trend in along.trends if trend.p == trend.p]
    if not tested:
        yield f"{span}, no trend could be tested: each {along.unit} has too few independent rows."
    elif not shown:
        first = tested[0]
        yield f"{span}, no trend is shown."
        whose = f"the {first.metric} of {first.method}"
        yield f"On a straight line, {whose} changes by {_size(along, first)}."
    else:
        more = f"; and {count(len(shown) - _NAMED, 'more trend')}" * (len(shown) > _NAMED)
        yield f"{span}, {'; '.join(_shown(along, t) for t in shown[:_NAMED])}{more}."
        yield "Sizes are on the straight line that fits best."
        steady = {trend.method for trend in tested} - {trend.method for trend in shown}
        if names := [method for method in along.methods if method in steady]:
            yield f"No trend is shown for {listing(names, _NAMED, 'or')}."


def _on_the_lead(along: Along) -> Iterator[str]:
    changes = (
        f"{o.after} overtakes {o.before} at about {along.labels[o.step]}" for o in along.overtakings
    )
    yield f"{listing(changes, _NAMED)}." if along.overtakings else "No change of lead is shown."
    end = f"At the end ({along.labels[-1]})"
    if len(along.last) > 1:
        yield f"{end}, {listing(along.last, _NAMED)} tie for first."
    elif along.last:
        rest = [m for m in along.methods if m not in (*along.last, *along.beaten)]
        unsure = f"is not shown to beat {listing(rest, _NAMED, 'or')} there"
        yield f"{end}, {along.last[0]} is first, " + (
            f"but {unsure}." if rest else "beyond sampling noise."
        )


def _sentence(along: Along, metrics: Sequence[str]) -> str:
    return " ".join([*_on_trends(along), *(_on_the_lead(along) if along.rivals else ())])


def _items(along: Along, plots: Any) -> Iterator[Figure | ReportTable]:
    level, draw = confidence(along.alpha), plots.AlongDisplay.from_along
    for index, card in enumerate(along.metrics[:DRAWN_METRICS], start=1):
        reading = f"Shading is each value's own {level} interval."
        title, own = f"{card.id} along {along.column}", partial(draw, along, metric=card.id)
        yield Figure(f"along-{index}", title, reading, own, leads=index == 1)
    if along.rivals:
        reading = (
            f"Above 0, {along.methods[0]} is ahead. Shading is each difference's own {level} "
            "interval, and an upright line a change of lead that is shown."
        )
        title = f"The lead of {along.methods[0]} along {along.column}"
        yield Figure("along-leads", title, reading, partial(draw, along, leads=True))
    crossed = any(trend.site is not None for trend in along.trends)
    rows = [
        [
            t.method,
            t.metric,
            *["(all)" if t.site is None else t.site] * crossed,
            along.labels[t.first],
            along.labels[t.last],
            WithInterval(t.change, t.low, t.high),
            t.p_adjusted,
            {True: "worse", False: "better", None: "a drift"}[t.worse] * t.significant,
        ]
        for t in along.trends
    ]
    yield ReportTable(
        "trends",
        f"Trends along {along.column}",
        ["Method", "Metric", *["Site"] * crossed, "From", "To", "Change", "Adjusted p", "Shown"],
        rows,
        reading="Each change is on the straight line that fits best, with its own interval.",
        folded=len(rows) > 12,
    )


def _methods(along: Along) -> str:
    return (
        f"The rows were cut along {along.column} into {count(len(along.labels), along.unit)}. A "
        "trend is the weighted least-squares slope of a method's values over them, tested against "
        "the same noise with Holm's correction (Holm, 1979)."
    ) + (
        " A change of lead needed one method to be ahead on average up to some point, and the "
        "other from a later point on, under max-t over all points."
    ) * bool(along.rivals)


DETAIL = Detail(
    "along",
    ("sites",),
    "Trends",
    _items,
    (*numbered("along", DRAWN_METRICS), "along-leads"),
    ("trends",),
    after="ranking",
    sentence=_sentence,
    methods=_methods,
    methods_last=True,
    paragraph=0,
)
