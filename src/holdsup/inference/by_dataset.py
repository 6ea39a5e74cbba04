"""The third question, from a p for each pair on each dataset: where does the order differ?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from holdsup.arrays import Bools, Floats, Ints
from holdsup.inference.findings import ALL, LEADER, LOSSES, Difference, Reversal, records
from holdsup.inference.multiple import clear_of_zero

_STORED = 20_000


@dataclass(frozen=True)
class LocalTests:
    """Arrays are pair × dataset, for the pairs `a` < `b` of `methods`, which run best first.

    `side` is 1 where a's lead may be claimed, -1 where b's, and else 0. `sizes` gives the
    differences that a mask picks, with the ends of intervals that hold all at once. If it is not
    `whole`, the pairs are only the leader's.
    """

    methods: Sequence[str]
    datasets: Sequence[str]
    metric: str
    test: str
    alpha: float
    a: Ints
    b: Ints
    side: Floats
    p: Floats
    p_adjusted: Floats
    cases: Ints
    sizes: Callable[[Bools], Floats]
    whole: bool = True

    @property
    def _claimed(self) -> Floats:
        return self.side * (self.p_adjusted <= self.alpha)

    def reversals(self) -> tuple[Reversal, ...]:
        claimed, names = self._claimed, np.array(self.datasets, dtype=object)
        return tuple(
            Reversal(
                self.methods[self.a[i]],
                self.methods[self.b[i]],
                self.metric,
                tuple(names[claimed[i] > 0]),
                tuple(names[claimed[i] < 0]),
            )
            for i in np.flatnonzero((claimed > 0).any(axis=1) & (claimed < 0).any(axis=1))
        )

    def _kept(self) -> tuple[str, Bools]:
        """Of very many, the leader's, or else only its losses."""
        tested, own = ~np.isnan(self.p), (self.a == 0)[:, None]
        if tested.sum() <= _STORED:
            return ALL if self.whole else LEADER, tested
        if (tested & own).sum() <= _STORED:
            return LEADER, tested & own
        return LOSSES, tested & own & (self.side < 0)

    @property
    def kept(self) -> str:
        return self._kept()[0]

    def differences(self) -> tuple[Difference, ...]:
        kept = self._kept()[1]
        (pair, dataset), side = np.nonzero(kept), self.side[kept]
        (lead, low, high), claimed = self.sizes(kept), self._claimed[kept] != 0
        a, b = (np.array(self.methods, dtype=object)[m[pair]] for m in (self.a, self.b))
        return records(
            Difference,
            a,
            b,
            self.metric,
            np.array(self.datasets, dtype=object)[dataset],
            lead,
            *clear_of_zero(lead, low, high, claimed),
            self.p[kept],
            self.p_adjusted[kept],
            claimed,
            self.test,
            self.cases[kept],
            np.select([side > 0, side < 0], [a, b], np.array(None)),
            False,
        )

    def could_be_best(self, ranks: Floats) -> Bools | None:
        """Method × dataset: the first question, asked on each dataset alone and of its leader."""
        methods = len(self.methods)
        if 2 * len(self.a) < methods * (methods - 1) or np.isnan(self.p).all():
            return None
        pair = np.zeros((methods, methods), dtype=int)
        pair[self.a, self.b] = pair[self.b, self.a] = np.arange(len(self.a))
        first, there = ranks == 1, ~np.isnan(ranks)
        p = np.take_along_axis(self.p, pair[first.argmax(axis=0)].T, axis=0)
        winner = ((p <= self.alpha) | first | ~there).all(axis=0)
        out = winner | (p / 2 * (there.sum(axis=0) - 1) <= self.alpha)
        left = there & ~first & ~out
        # As overall, a leader that is no winner keeps its closest rival.
        closest = np.where(there & ~first, np.nan_to_num(p, nan=2), -1)
        return first | left | (~winner & ~left.any(axis=0) & (closest == closest.max(axis=0)))
