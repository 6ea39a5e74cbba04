"""Differences as a report gives them: the lead of the higher ranked, above 0 if it is better."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from holdsup.cards import HIGHER, Card
from holdsup.comparison.result import Comparison
from holdsup.content import ReportTable, WithInterval
from holdsup.inference.findings import COMPOSITE
from holdsup.inference.pairs import TESTS
from holdsup.inference.scopes import SCOPES
from holdsup.inference.sizes import as_lead, turned
from holdsup.report import captions
from holdsup.wording import capital, listing, preposition

OVERALL = "(overall)"
SIGN = "A lead is above 0 if A is better."


class LocalLead(NamedTuple):
    """A `Difference`, as the lead of `a`. `better` is who is shown to be."""

    a: str
    b: str
    metric: str
    site: str
    lead: float
    low: float
    high: float
    p_adjusted: float
    n: int
    test: str
    better: str


def _places_and_cards(result: Comparison) -> tuple[dict[str, int], dict[str, Card]]:
    cards = result.cards
    by_name = {COMPOSITE: Card(COMPOSITE, HIGHER)} | {card.id: card for card in cards}
    return {line.method: index for index, line in enumerate(result.ranking)}, by_name


def local_leads(result: Comparison) -> dict[str, tuple[Any, ...]]:
    """The fields of `LocalLead` as columns, in the order of the ranking."""
    (place, cards), rows = _places_and_cards(result), []
    for r in result.local.differences if result.local else ():
        card, swapped = cards[r.metric], place[r.a] > place[r.b]
        rows.append(
            LocalLead(
                *((r.b, r.a) if swapped else (r.a, r.b)),
                card.measure,
                OVERALL if r.site is None else r.site,
                *turned(card, r.difference, r.low, r.high, swapped),
                r.p_adjusted,
                r.n,
                r.test,
                (r.better or "") * r.significant,
            )
        )
    rows.sort(key=lambda row: (place[row.a], place[row.b]))
    return dict(zip(LocalLead._fields, zip(*rows, strict=True), strict=False))


def every_lead(result: Comparison) -> ReportTable | None:
    if not (columns := local_leads(result)):
        return None
    headings = "A", "B", "Metric", capital(result.unit), "Lead of A", "Low", "High", "Adjusted p"
    named = dict(zip([*headings, "n", "Test", "Shown better"], columns.values(), strict=True))
    reading = (
        f"{SIGN} These intervals hold all at once, so they are wider than those for one pair."
        f"{captions.on_local_leads(result)}{captions.on_points(result)}{captions.on_kept(result)}"
    )
    return ReportTable.of_columns("differences", "Every paired difference", named, reading=reading)


def reversals(result: Comparison) -> ReportTable:
    at = preposition(result.unit)
    rows = [
        [r.a, r.b, r.metric, listing(r.a_better_at, 12), listing(r.b_better_at, 12)]
        for r in result.reversals
    ]
    columns = ["A", "B", "Metric", f"A better {at}", f"B better {at}"]
    return ReportTable("reversals", "Confirmed reversals", columns, rows, folded=len(rows) > 10)


def random_leads(result: Comparison) -> Iterator[list[Any]]:
    """A row for each pair and metric, by random effects."""
    assert result.evidence is not None
    place, cards = _places_and_cards(result)
    for r in sorted(
        result.evidence.random_differences, key=lambda r: sorted((place[r.a], place[r.b]))
    ):
        card, swapped = cards[r.metric], place[r.a] > place[r.b]
        yield [
            *((r.b, r.a) if swapped else (r.a, r.b)),
            card.measure,
            WithInterval(*turned(card, r.value, r.low, r.high, swapped)),
            *turned(card, r.value, r.new_low, r.new_high, swapped)[1:],
            100 * r.i2,
            r.tau,
            r.sites,
        ]


def pairs(result: Comparison) -> ReportTable:
    found, card = result.pairs, result.compared
    columns: dict[str, list[Any]] = {
        capital(name): [getattr(pair, name) for pair in found]
        for name in ("a", "b", "wins", "ties", "losses")
    }
    scopes = [scope for scope in SCOPES if any(pair.lead(scope) for pair in found)]
    for scope in sorted(scopes, key=lambda scope: scope != result.verdict.scope):
        rows = [
            (*as_lead(lead, card), lead.p, lead.p_adjusted, lead.better or "")
            if (lead := pair.lead(scope))
            else (*[None] * 5, "")
            for pair in found
        ]
        names = "lead of A", "low", "high", "p", "adjusted p", "shown better"
        headings = (f"{capital(scope)}: {name}" for name in names)
        columns |= zip(headings, map(list, zip(*rows, strict=True)), strict=True)
    reading = f"Wins are A's.{captions.unweighted(result, ' in them')}"
    if scopes:
        reading += (
            f" {SIGN} Its interval is for its own pair.{captions.on_scopes(result, scopes)}"
            f"{captions.on_points(result)}"
        )
    elif any(pair.p == pair.p for pair in found):
        columns |= {
            "p": [pair.p for pair in found],
            "Adjusted p": [pair.p_adjusted for pair in found],
            "Shown better": [pair.better or "" for pair in found],
        }
    if found and (test := TESTS.get(found[0].test)):
        columns["Effect"] = [pair.effect for pair in found]
        reading += f" The effect is {test.effect}."
    return ReportTable.of_columns("pairs", "Every pair", columns, reading=reading)
