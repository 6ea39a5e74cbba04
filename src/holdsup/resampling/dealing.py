"""What a site would measure if all sites were alike: its rows are dealt afresh from all rows.

A small site's own resamples cannot show that. Its models often tie, and where they all score
perfectly no resample differs.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.metrics.formula import Formula, Scorer
from holdsup.metrics.sums import ONCE
from holdsup.resampling.ordering import Layout

_DEALS = 600
"""Sites dealt in all, unless that leaves a site fewer than `_FEWEST_DEALS`."""
_FEWEST_DEALS = 15
_CELLS_AT_ONCE = 100_000


def _spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, one after the other."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _dealt(layout: Layout, places: Ints, by_class: bool, rng: np.random.Generator) -> Layout:
    """A site for each of `places`, with a unit from anywhere for each of its own."""
    first = np.diff(layout.unit, prepend=-1) != 0
    first[layout.bounds[:-1]] = True
    starts = np.flatnonzero(first)
    lengths, bounds = np.diff(starts, append=len(first)), np.searchsorted(starts, layout.bounds)
    codes = layout.data.truth.codes
    stratum = codes[layout.order[starts]] if by_class and codes is not None else starts * 0
    sizes = np.bincount(stratum)
    wanted = stratum[_spans(bounds[places], np.diff(bounds)[places])]
    picks = (np.cumsum(sizes) - sizes)[wanted] + rng.integers(sizes[wanted])
    units = np.argsort(stratum, kind="stable")[picks]
    rows = _spans(starts[units], lengths[units])
    ends = np.cumsum(lengths[units])[np.cumsum(np.diff(bounds)[places]) - 1]
    return replace(layout, order=layout.order[rows], unit=layout.unit[rows], bounds=np.r_[0, ends])


def alike_values(
    layout: Layout, formulas: Sequence[Formula], sites: Ints, n_draws: int, seed: int
) -> Floats:
    """Method × site × metric × draw. A site keeps its classes if a metric rests on them."""
    data, rng = layout.data, np.random.default_rng([seed, 2])
    order = np.argsort(layout.place[sites])
    n_deals = max(_DEALS // len(sites), _FEWEST_DEALS)
    places = np.repeat(layout.place[sites][order], n_deals)
    by_class = any(formula.rests_on != "rows" for formula in formulas)
    parts = []
    for part in np.array_split(places, 1 + len(places) * len(data.truth.classes) // _CELLS_AT_ONCE):
        dealt = _dealt(layout, part, by_class, rng)
        parts.append(
            [
                Scorer(dealt.rows(m, output.present), formulas)(ONCE)[:-1, :, 0]
                for m, output in enumerate(data.outputs)
            ]
        )
    drawn = n_deals * np.arange(len(sites))[:, None] + rng.integers(
        n_deals, size=(len(sites), n_draws)
    )
    return np.concatenate(parts, axis=1)[:, drawn[np.argsort(order)]].swapaxes(2, 3)
