"""The verdict on a model that has no rival: how good it is, and whether that holds everywhere."""

from collections import defaultdict
from collections.abc import Iterator

from holdsup.cards import HIGHER, Card
from holdsup.comparison import site_sentences
from holdsup.comparison.result import Comparison
from holdsup.inference.findings import Findings
from holdsup.inference.sizes import amount
from holdsup.wording import (
    capital,
    confidence,
    count,
    listing,
    number,
    plural,
    preposition,
    with_ends,
)

_NAMED = 3


def value(result: Comparison, found: Findings) -> Iterator[str]:
    method, several = found.methods[0], len(found.sites) > 1
    pooled = {e.metric: e for e in found.estimates if e.site is None}
    figures = []
    for card, own in zip(found.metrics, found.headline_estimates, strict=True):
        # At one site a distance from the target says less than the value itself.
        name, own = (
            (card.measure, own) if several and not found.basis else (card.id, pooled[card.id])
        )
        figures.append(f"{name} is {with_ends(own.value, own.low, own.high)}")
    where = result.where()
    bounded = any(e.low < e.high for e in found.headline_estimates)
    level = f", with {confidence(found.alpha)} confidence" * bounded
    yield f"{method} is the only model."
    yield f"{capital(where)}, its {'mean ' * several}{listing(figures)}{level}."
    if several and not found.basis:
        yield from _lacking(found)
    for card in (card for card in found.metrics if card.baseline is not None and not found.basis):
        yield _against_chance(found, card, result.unit)


def _lacking(found: Findings) -> Iterator[str]:
    sites = defaultdict(list)
    for e in found.estimates:
        if e.site is not None and e.value != e.value and e.metric == found.metrics[0].id:
            sites[e.reason if e.n else "no predictions"].append(e.site)
    for reason, own in sites.items():
        yield f"That leaves out {listing(own, _NAMED)}: {reason}."


def _against_chance(found: Findings, card: Card, unit: str) -> str:
    """That it beats chance at every site is one claim, which each site's own interval settles."""
    own = [e for e in found.estimates if e.metric == card.id and e.site is not None]
    seen, at = [e for e in own if e.value == e.value], preposition(unit)
    if site_sentences.below_chance(found, card):
        return ""
    open_at = [e.site for e in seen if not site_sentences.side_of_chance(e, card) > 0]
    beats = f"better than chance ({card.id} {card.baseline:g})"
    if len(own) == 1:
        return f"That is {'not shown to be ' * bool(open_at)}{beats}."
    if not open_at:
        return f"It is {beats} {at} every {'other ' * (len(seen) < len(own))}{unit}."
    where = f"any one {unit}" if len(open_at) == len(seen) else listing(open_at, _NAMED, "or")
    return f"It is not shown to be {beats} {at} {where}."


def _holds(result: Comparison, found: Findings, card: Card) -> Iterator[str]:
    method, unit, at = found.methods[0], result.unit, preposition(result.unit)
    if not (gap := result.gaps and result.gaps.of(method, card.id)):
        return
    values = {e.site: e.value for e in found.estimates if e.metric == card.id}
    size = amount(card, gap.difference, gap.low, gap.high)
    ends = " to ".join(f"{number(values[s], 3)} {at} {s}" for s in (gap.highest, gap.lowest))
    runs = f"it runs from {ends}, a gap of {size}"
    if gap.low > 0:
        yield f"Its {card.id} differs between {plural(unit)}: {runs}."
    elif gap.difference > 0:
        yield f"No difference in {card.id} between {plural(unit)} is shown: {runs}."
    else:
        yield f"Its {card.id} is the same {at} all {count(len(found.sites), unit)}."
    if card.target is None and (worse := gap.below if card.polarity == HIGHER else gap.above):
        yield f"It is shown to be worse than its mean {at} {listing(worse, _NAMED + 1)}."


def everywhere(result: Comparison, found: Findings) -> Iterator[str]:
    for card in found.metrics[:_NAMED]:
        yield from _holds(result, found, card)


def elsewhere(found: Findings) -> Iterator[str]:
    for card in found.metrics[:_NAMED]:
        yield site_sentences.new_site(found, found.methods[0], card.id)
