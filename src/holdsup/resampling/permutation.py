"""The paired permutation test, for sites too small for the bootstrap.

Two models' rows are stacked, and a swap is a table of counts that picks one of each pair. So the
sums of the bootstrap serve here too.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.arrays import LANES, Bools, Counts, Floats, ratio
from holdsup.items import ModelOutput
from holdsup.metrics.formula import Formula, Scorer
from holdsup.metrics.sums import Rows, blocks_for
from holdsup.metrics.support import support
from holdsup.resampling.ordering import Layout

_KEPT_BYTES = 2**26
"""Swaps of up to this size are drawn once for all pairs."""


def _ranked(rows: Rows) -> ModelOutput:
    """Scores as ranks within the site, so that models on different scales can trade them."""
    import pandas as pd

    scores = rows.output.scores
    assert scores is not None
    ranks = pd.DataFrame(scores * 1.0).groupby(rows.site).rank().to_numpy()
    return ModelOutput(scores=ranks.reshape(scores.shape), labels=rows.output.labels)


def _alternate(a: Any, b: Any) -> Any:
    if a is None or b is None:
        return None
    return np.stack([a, b], axis=1).reshape(-1, *a.shape[1:])


def _stacked(rows: Rows, a: ModelOutput, b: ModelOutput) -> Rows:
    twice = np.repeat(np.arange(len(rows.unit)), 2)
    return Rows(
        rows.truth.take(twice),
        ModelOutput(
            *(_alternate(getattr(a, f), getattr(b, f)) for f in ("values", "scores", "labels"))
        ),
        None if rows.weight is None else rows.weight[twice],
        _alternate(2 * rows.unit, 2 * rows.unit + 1),
        2 * rows.bounds,
    )


def _imbalance(a: Rows, b: Rows, formulas: Sequence[Formula]) -> Floats:
    """How much more two shares' difference varies than if swaps had evened their denominators.

    It is 1 unless each model has a denominator of its own, as with precision.
    """
    first, second = (support(rows, formulas, clustered=False) for rows in (a, b))
    return ratio(first + second, 2 * np.sqrt(first * second), 1.0)


class Swaps:
    """Differences under random swaps of whole units, the same swaps for every pair.

    `sites` marks, in the layout's order, every site at which some pair will ask for them.
    """

    def __init__(
        self, layout: Layout, formulas: Sequence[Formula], sites: Bools, n_draws: int, seed: int
    ) -> None:
        self.layout, self.formulas, self.n_draws, self.seed = layout, formulas, n_draws, seed
        self.units = np.unique(layout.unit[np.repeat(sites, np.diff(layout.bounds))])
        self._kept: dict[int, tuple[Counts, Counts]] = {}

    def _counts(self, block: int) -> tuple[Counts, Counts]:
        """What the first model gets in each swap of a block, and what the second gets."""
        if block in self._kept:
            return self._kept[block]
        rng = np.random.default_rng([self.seed, 1, block])
        stay = np.unpackbits(rng.integers(0, 256, (len(self.units), LANES // 8), np.uint8), axis=1)
        counts = _alternate(stay, 1 - stay), _alternate(1 - stay, stay)
        if 4 * len(self.units) * self.n_draws <= _KEPT_BYTES:
            self._kept[block] = counts
        return counts

    def differences(self, a: int, b: int, small: Bools) -> Floats:
        """(site in the data's order, then all rows) × metric × draw, NaN outside `small`."""
        layout = self.layout
        wanted = np.asarray(small.any(axis=1))[:-1] | small[-1].any()
        keep, sites = wanted[layout.data.site], np.flatnonzero(wanted)
        if (shared := layout.data.cases_of(a, b)) is not None:
            keep &= shared
        # The other sites have no rows left, and are not scored at all.
        sites = sites[np.argsort(layout.place[sites])]
        first, second = (
            replace(rows, bounds=rows.bounds[np.r_[layout.place[sites], -1]])
            for rows in (layout.rows(a, keep), layout.rows(b, keep))
        )
        rows = replace(first, unit=np.searchsorted(self.units, first.unit).astype(np.int32))
        found = np.full((len(sites) + 1, small.shape[1], self.n_draws), np.nan)
        by_rank = np.array([formula.takes == "scores" for formula in self.formulas])
        for ranked in (False, True):
            metrics = np.flatnonzero(small.any(axis=0) & (by_rank == ranked)).tolist()
            if not metrics:
                continue
            outputs = (_ranked(first), _ranked(second)) if ranked else (first.output, second.output)
            scorer = Scorer(_stacked(rows, *outputs), [self.formulas[k] for k in metrics])
            blocks = map(self._counts, range(blocks_for(self.n_draws)))
            swapped = [scorer(ours) - scorer(theirs) for ours, theirs in blocks]
            found[:, metrics] = np.concatenate(swapped, axis=-1)[..., : self.n_draws]
        out = np.full((*small.shape, self.n_draws), np.nan)
        out[np.r_[sites, -1]] = found * _imbalance(first, second, self.formulas)[..., None]
        out[~small] = np.nan
        return out
