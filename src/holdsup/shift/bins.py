"""Equal bins of shift or of prevalence, and the mean and spread of a value in each."""

from dataclasses import dataclass

import numpy as np

from holdsup.arrays import TIE, Floats, Ints
from holdsup.limits import check_size
from holdsup.shift.checks import check_count

MOST_BINS = 10_000


@dataclass(frozen=True)
class Bins:
    """The bins that hold a sample, in order. `index` is each sample's bin among them."""

    low: Floats
    high: Floats
    counts: Ints
    index: Ints

    @property
    def middle(self) -> Floats:
        return (self.low + self.high) / 2

    def mean(self, values: Floats) -> Floats:
        """The mean in each bin, over the last axis."""
        in_order = values[..., np.argsort(self.index, kind="stable")]
        return np.add.reduceat(in_order, self.counts.cumsum() - self.counts, axis=-1) / self.counts

    def std(self, values: Floats) -> Floats:
        return np.sqrt(self.mean(np.square(values - self.mean(values)[..., self.index])))


def equal_bins(values: Floats, n_bins: int, top: float | None = None) -> Bins:
    """Bins from 0 to `top` (the largest value, or 1 if that is 0) that include their left edge.

    The last includes both edges. A value within rounding error of an edge is on it.
    """
    check_count("n_bins", n_bins)
    check_size("Bins", n_bins, MOST_BINS, "Ask for fewer.")
    if top is None:
        top = float(values.max()) if values.max() > TIE else 1.0
    edges = np.linspace(0, top, n_bins + 1)
    position = np.searchsorted(edges[1:-1], values + TIE * top, side="right")
    filled, index, counts = np.unique(position, return_inverse=True, return_counts=True)
    return Bins(edges[filled], edges[filled + 1], counts, index)
