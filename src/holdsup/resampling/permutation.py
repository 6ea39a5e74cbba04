"""The paired permutation test, for sites too small for the bootstrap.

Two models' rows are stacked, and a swap is a table of counts that picks one of each pair. So the
sums of the bootstrap serve here too.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.arrays import LANES, Bools, Floats, ratio
from holdsup.items import ModelOutput
from holdsup.metrics.formula import Formula, Scorer
from holdsup.metrics.sums import Rows, blocks_for
from holdsup.metrics.support import support
from holdsup.resampling.ordering import Layout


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

    def _counts(self, block: int) -> np.ndarray:
        rng = np.random.default_rng([self.seed, 1, block])
        stay = np.unpackbits(rng.integers(0, 256, (len(self.units), LANES // 8), np.uint8), axis=1)
        return _alternate(stay, 1 - stay)

    def differences(self, a: int, b: int, small: Bools) -> Floats:
        """(site in the data's order, then all rows) × metric × draw, NaN outside `small`."""
        layout = self.layout
        keep = np.asarray(small.any(axis=1))[layout.data.site] | small[-1].any()
        places = np.r_[layout.place, -1]
        if (shared := layout.data.cases_of(a, b)) is not None:
            keep &= shared
        first, second = layout.rows(a, keep), layout.rows(b, keep)
        rows = replace(first, unit=np.searchsorted(self.units, first.unit).astype(np.int32))
        out = np.full((*small.shape, blocks_for(self.n_draws) * LANES), np.nan)
        by_rank = np.array([formula.takes == "scores" for formula in self.formulas])
        for ranked in (False, True):
            metrics = np.flatnonzero(small.any(axis=0) & (by_rank == ranked)).tolist()
            if not metrics:
                continue
            outputs = (_ranked(first), _ranked(second)) if ranked else (first.output, second.output)
            scorer = Scorer(_stacked(rows, *outputs), [self.formulas[k] for k in metrics])
            for block in range(blocks_for(self.n_draws)):
                counts = self._counts(block)
                swapped = scorer(counts) - scorer(1 - counts)
                out[:, metrics, block * LANES : (block + 1) * LANES] = swapped[places]
        out *= _imbalance(first, second, self.formulas)[places, :, None]
        out[~small] = np.nan
        return out[..., : self.n_draws]
