"""What the bootstrap of rows says of itself: what it resampled, and what it could not test."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

from holdsup.arrays import Bools
from holdsup.errors import Note
from holdsup.inference.draws import Resample
from holdsup.items import Items
from holdsup.metrics.formula import Metric
from holdsup.metrics.support import FEWEST_EVENTS
from holdsup.resampling.ordering import Layout
from holdsup.wording import capital, count, listing, plural, preposition


def resampled(layout: Layout) -> str:
    data = layout.data
    what = data.noun if data.cluster is None else f"whole groups of rows by {data.cluster_name}"
    if len(data.sites) == 1:
        return what
    if layout.sites_apart:
        return f"{what} within each {data.site_noun}"
    return f"{what}, jointly across {plural(data.site_noun)}"


def undefined_notes(data: Items, by_site: Resample, metrics: Sequence[Metric]) -> list[Note]:
    notes, at, others = [], preposition(data.site_noun), plural(data.site_noun)
    places: dict[tuple[int, str], dict[str, None]] = {}
    for (m, s, k), reason in sorted(by_site.reasons.items()):
        if by_site.cases[m, s]:
            own = f" for {data.methods[m]}" if reason.startswith("no predicted") else ""
            places.setdefault((k, reason + own), {})[data.sites[s]] = None
    for (k, reason), sites in places.items():
        message = f"{metrics[k].card.id} is undefined {at} {listing(sites)}: {reason}."
        uses = "pools all rows" if metrics[k].formula.denominator else f"uses the other {others}"
        notes.append(Note("undefined_metric", f"{message} The headline {uses}."))
    return notes


def small_site_notes(
    data: Items, metrics: Sequence[Metric], permuted: Any, untested: Any
) -> Iterator[Note]:
    """`permuted` marks sites, and `untested` is (sites + 1) × metrics."""

    def at(marked: Bools) -> str:
        sites, names = count(int(marked.sum()), data.site_noun), compress(data.sites, marked)
        return f"{capital(preposition(data.site_noun))} {sites} ({listing(names)})"

    if permuted.any():
        yield Note(
            "small_sites",
            f"{at(permuted)} there are few cases, clusters or members of a class, so "
            "models are compared there by paired permutation.",
        )
    if untested.any():
        names = listing(compress((metric.card.id for metric in metrics), untested.any(axis=0)))
        where = "In all rows together" if untested[-1].any() else at(untested[:-1].any(axis=1))
        yield Note(
            "few_events",
            f"{where} there are too few events (under {FEWEST_EVENTS}) to test differences in "
            f"{names}.",
        )
