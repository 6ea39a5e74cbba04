"""Each pair of methods is compared on the cases that it shares."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from holdsup.arrays import LANES, Floats, ratio
from holdsup.errors import Note
from holdsup.inference.draws import Resample
from holdsup.items import Items
from holdsup.metrics.formula import Formula, Scorer
from holdsup.metrics.sums import Tally
from holdsup.resampling.ordering import Layout
from holdsup.wording import count, listing

_FEW_LOST, _SMALL_SHARE = 2, 0.05


class Overlaps(NamedTuple):
    """Each model on the cases of each rival: model × rival × (site, then all rows) [× metric]."""

    values: Floats
    mass: Floats
    sizes: Floats

    @classmethod
    def of(cls, layout: Layout, rivals: Items, formulas: Sequence[Formula]) -> "Overlaps":
        """A rival's cases are one lane of counts, so one pass over a model's rows serves many."""
        items, methods = layout.data, len(rivals.methods)
        counts = np.ones((-(-methods // LANES), len(items), LANES), np.uint8)
        for m in range(methods):
            if (present := rivals.cases_of(m)) is not None:
                counts[m // LANES, :, m % LANES] = present[layout.order]
        by_row, found = replace(layout, unit=np.arange(len(items), dtype=np.int32)), []
        for m in range(methods):
            rows = by_row.rows(m, items.cases_of(m))
            scorer, weight, size = (
                Scorer(rows, formulas),
                Tally(rows),
                Tally(replace(rows, weight=None)),
            )
            blocks = ((scorer(c), scorer.masses(c, weight(c)[0]), size(c)[0]) for c in counts)
            found.append([np.concatenate(part, axis=-1) for part in zip(*blocks, strict=True)])
        order = np.r_[layout.place, -1]
        return cls(
            *(
                np.moveaxis(part, -1, 1)[:, :methods, order]
                for part in map(np.array, zip(*found, strict=True))
            )
        )

    def are_near(self, a: int, b: int) -> bool:
        """Whether at each site the pair shares nearly all the cases of both."""
        own = np.maximum(self.sizes[a, a], self.sizes[b, b])
        return bool((own - self.sizes[a, b] <= np.maximum(_FEW_LOST, _SMALL_SHARE * own)).all())

    def pair(self, a: int, b: int) -> "Overlaps":
        return Overlaps(*(each[[a, b], [b, a]] for each in self))


def moved_to(own: Resample, shared: Overlaps) -> Resample:
    """Two models' values on `shared` cases, with the noise that they have on their `own`.

    That noise is stretched to the fewer cases. It errs on the wide side, since the cases that only
    one of them has add to it, unpaired.
    """

    def moved(sample: Resample, sites: slice) -> Resample:
        values, mass, sizes = (each[:, sites] for each in shared)
        kept = ratio(sizes, sample.cases, 1.0)[..., None]
        return replace(
            sample,
            values=values,
            draws=sample.draws + (values - sample.values)[..., None],
            sizes=sizes.astype(int),
            mass=mass,
            freedom=(sample.site_freedom + 1) * kept - 1,
            widening=np.asarray(sample.widening) * ratio(1.0, np.sqrt(kept), 1.0),
        )

    assert own.pooled is not None
    return replace(moved(own, slice(-1)), pooled=moved(own.pooled, slice(-1, None)))


def gap_notes(items: Items) -> Iterator[Note]:
    partial = {
        method: output.present
        for method, output in zip(items.methods, items.outputs, strict=True)
        if output.present is not None
    }
    if not partial:
        return
    sizes = listing(f"{method} {int(present.sum()):,}" for method, present in partial.items())
    yield Note(
        "cases_differ",
        f"Of {count(len(items), 'case')}, some models predict fewer: {sizes}. Each pair is "
        "compared on the cases that it shares.",
    )
    packed = {method: np.packbits(present) for method, present in partial.items()}
    apart = [
        f"{a} with {b}" for a, b in combinations(packed, 2) if not (packed[a] & packed[b]).any()
    ]
    if apart:
        yield Note(
            "no_shared_cases", f"These share no case and were not compared: {listing(apart)}."
        )
