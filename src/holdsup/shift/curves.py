"""What a comparison under shift stores for its plots: small summaries, no samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from holdsup.arrays import TIE, Bools, Floats, Ints
from holdsup.inference.findings import Findings
from holdsup.shift.bins import equal_bins

PREVALENCE_BINS = 10
BIAS_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class ByClass:
    """Estimates against the truth, class by class.

    In ten equal bins of a class's true prevalence: `counts` and the mean `true` value (class ×
    bin), and the `mean` and `std` of the estimates (method × class × bin), NaN where a bin is
    empty. `bias` (method × class × level) holds the quantiles BIAS_LEVELS of estimate − truth.
    """

    methods: tuple[str, ...]
    classes: tuple[str, ...]
    counts: Ints
    true: Floats
    mean: Floats
    std: Floats
    bias: Floats
    mean_bias: Floats

    def to_frame(self) -> pd.DataFrame:
        """The bias of each method for each class: its mean and quantiles."""
        index = pd.MultiIndex.from_product([self.methods, self.classes], names=["method", "class"])
        levels = [f"q{100 * level:.0f}" for level in BIAS_LEVELS]
        frame = pd.DataFrame(self.bias.reshape(len(index), -1), index, levels)
        return frame.assign(mean=self.mean_bias.ravel()).reset_index()


def summarize_classes(
    methods: Sequence[str], classes: Sequence[object], true: Floats, predicted: Floats
) -> ByClass:
    """From true prevalences (sample × class) and estimates (method × sample × class)."""
    counts = np.zeros((len(classes), PREVALENCE_BINS), dtype=np.int64)
    truth = np.full(counts.shape, np.nan)
    mean, std = np.full((2, len(methods), *counts.shape), np.nan)
    for k in range(len(classes)):
        bins = equal_bins(true[:, k], PREVALENCE_BINS, top=1.0)
        filled = (bins.middle * PREVALENCE_BINS).astype(int)
        counts[k, filled], truth[k, filled] = bins.counts, bins.mean(true[:, k])
        mean[:, k, filled] = bins.mean(predicted[..., k])
        std[:, k, filled] = bins.std(predicted[..., k])
    bias = np.moveaxis(np.quantile(predicted - true, BIAS_LEVELS, axis=1), 0, -1)
    names = tuple(map(str, classes))
    return ByClass(
        tuple(methods), names, counts, truth, mean, std, bias, (predicted - true).mean(1)
    )


@dataclass(frozen=True)
class LeaderChange:
    """The lowest curve is `before`'s up to about `shift`, and `after`'s from there.

    It is a claim only if `significant`: each beats the other in a band of its own run as leader.
    """

    shift: float
    before: str
    after: str
    significant: bool


def _reigns(errors: Floats) -> list[tuple[Bools, range]]:
    """Runs of bands with the methods that are lowest throughout, so a tie changes no leader."""
    lowest = errors <= errors.min(0) * (1 + TIE)
    reigns, leading, start = [], lowest[:, 0], 0
    for band in range(1, errors.shape[1]):
        if (leading & lowest[:, band]).any():
            leading = leading & lowest[:, band]
        else:
            reigns.append((leading, range(start, band)))
            leading, start = lowest[:, band], band
    return [*reigns, (leading, range(start, errors.shape[1]))]


def leader_changes(evidence: Findings, middles: Floats) -> Iterator[LeaderChange]:
    """Where the lowest curve changes hands, by straight lines between the bands' middles."""
    errors, methods, sites = evidence.values[..., 0], evidence.methods, evidence.sites
    wins = {
        (record.better, record.b if record.better == record.a else record.a, record.site)
        for record in evidence.differences
        if record.significant
    }
    for (outgoing, below), (incoming, above) in pairwise(_reigns(errors)):
        edge = [below[-1], above[0]]
        old = int(np.where(outgoing, errors[:, above[0]], np.inf).argmin())
        new = int(np.where(incoming, errors[:, below[-1]], np.inf).argmin())
        before, after = methods[old], methods[new]
        yield LeaderChange(
            float(np.interp(0, errors[old, edge] - errors[new, edge], middles[edge])),
            before,
            after,
            any((before, after, sites[band]) in wins for band in below)
            and any((after, before, sites[band]) in wins for band in above),
        )


@dataclass(frozen=True)
class ShiftCurves:
    """Each quantifier's error in each band of shift.

    `mean`, `std` (over samples) and the interval of the mean, `low` to `high`, are method × band.
    Shift is measured from `reference`, the class prevalence of the rows.
    """

    methods: tuple[str, ...]
    bands: tuple[str, ...]
    band_low: Floats
    band_high: Floats
    counts: Ints
    mean: Floats
    std: Floats
    low: Floats
    high: Floats
    leader_changes: tuple[LeaderChange, ...]
    by_class: ByClass
    error_metric: str
    alpha: float
    reference: Floats
    protocol: str
    batch_size: int
    n_resamples: int
    n_fitting_rows: int
    n_test_rows: int

    @property
    def middles(self) -> Floats:
        return (self.band_low + self.band_high) / 2

    def to_frame(self) -> pd.DataFrame:
        """A row for each method and band."""
        index = pd.MultiIndex.from_product([self.methods, self.bands], names=["method", "band"])
        columns = {
            "shift": self.middles,
            "n_samples": self.counts,
            self.error_metric: self.mean,
            "std": self.std,
            "low": self.low,
            "high": self.high,
        }
        cells = {key: np.broadcast_to(v, self.mean.shape).ravel() for key, v in columns.items()}
        return pd.DataFrame(cells, index).reset_index()
