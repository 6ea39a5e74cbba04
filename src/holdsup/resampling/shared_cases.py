"""Each pair of methods is compared on the cases that it shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import combinations
from typing import Self

import numpy as np

from holdsup.arrays import LANES
from holdsup.errors import Note
from holdsup.inference.draws import JointDraws, Resample
from holdsup.items import Items
from holdsup.metrics.formula import Metric
from holdsup.options import Drawing
from holdsup.wording import count, listing

_CHEAP = 1_000_000_000
"""Steps of about a nanosecond: one for each row that is scored in a draw."""
_HELD_COST = 200
GROUPS = 4 * LANES
"""The units are left out in so many groups, to tell the skew of the noise."""


class ItemDraws(JointDraws, ABC):
    def __init__(self, items: Items, metrics: Sequence[Metric], options: Drawing) -> None:
        super().__init__(items.methods, items.sites, [metric.card for metric in metrics], options)
        self.items, self.formulas = items, [metric.formula for metric in metrics]
        self.complete = all(output.present is None for output in items.outputs)
        self.weighted_by = [
            "the sample weights of " * (items.weight is not None)
            + (formula.denominator.name if formula.denominator else items.noun)
            for formula in self.formulas
        ]
        self.notes += [*items.notes, *gap_notes(items)]
        self._metrics = metrics
        self._own_cases = [self.cases_key(m) for m in range(len(items.methods))]

    def redrawn(self) -> Self | None:
        more, methods = self.options.more_draws, len(self.methods)
        scored = len(self.items) * (methods if self.complete else methods**2) * len(self.cards)
        held = (len(self.pairs) + methods) * (len(self.sites) + 1) * len(self.cards)
        compiled = all(metric.compiled for metric in self._metrics)
        if not (more and compiled) or (scored + _HELD_COST * held) * more > _CHEAP:
            return None
        other = self._like(replace(self.options, n_draws=more))
        other.resampled, other.no_sample = self.resampled, self.no_sample
        return other

    def _like(self, options: Drawing) -> Self:
        return type(self)(self.items, self._metrics, options)

    def cases_key(self, *methods: int) -> bytes:
        """Equal for two sets of methods if they have the same cases in common."""
        keep = self.items.cases_of(*methods)
        return b"" if keep is None or keep.all() else blake2b(np.packbits(keep).data).digest()

    def same_cases(self, a: int, b: int) -> bool:
        return self._own_cases[a] == self._own_cases[b]

    def pair(self, a: int, b: int) -> Resample:
        return super().pair(a, b) if self.same_cases(a, b) else self.on_shared_cases(a, b, True)

    def pair_values(self, a: int, b: int) -> Resample:
        return super().pair(a, b) if self.same_cases(a, b) else self.on_shared_cases(a, b, False)

    @abstractmethod
    def on_shared_cases(self, a: int, b: int, drawn: bool) -> Resample:
        """A pair whose cases differ. If not `drawn`, its one draw is its values."""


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
