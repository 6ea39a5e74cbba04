"""An order of sites, clusters and rows that depends on their content alone.

Draws are dealt out in this order, so neither names nor the order of a file change a result.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from holdsup.arrays import Indices, Ints
from holdsup.items import Items, ModelOutput
from holdsup.metrics.sums import Rows

Hashes = NDArray[np.uint64]


def _mix(x: Any) -> Hashes:
    """SplitMix64's scrambler."""
    x = x + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    x ^= x >> np.uint64(31)
    return x


def _bits(numbers: np.ndarray) -> Hashes:
    # Adding 0 turns -0.0 into 0.0.
    return np.nan_to_num(numbers + 0.0, copy=False, nan=np.inf, posinf=np.inf).view(np.uint64)


def _column_keys(size: int) -> Hashes:
    return _mix(np.arange(size, dtype=np.uint64))


def _content(output: ModelOutput, classes: Hashes) -> Hashes:
    if output.labels is not None and output.is_labels:
        return classes[output.labels] + np.uint64(1)
    numbers = output.values if output.scores is None else output.scores
    assert numbers is not None
    if numbers.ndim == 1:
        return _mix(_bits(numbers))
    # Columns of classes are told apart. Several scores of a row count in any order.
    keys = _column_keys(1 if output.scores is None else numbers.shape[1])
    return _mix(_bits(numbers) ^ keys).sum(axis=1)


def _sums(hashes: Hashes, group: Ints, size: int = 0) -> Hashes:
    sums = np.zeros(size or group.max() + 1, np.uint64)
    np.add.at(sums, group, hashes)
    return _mix(sums)


def _row_hashes(data: Items) -> Hashes:
    truth, classes = data.truth, _column_keys(len(data.truth.classes) + 1)
    known = truth.values if truth.codes is None else truth.codes
    base = _mix(_bits(np.zeros(len(data)) if known is None else known))
    for further in data.weight, truth.times:
        if further is not None:
            base = _mix(base ^ _bits(further))
    # A sum over the models ignores their order, but also which of them said what. So each
    # model gets a key from its own content, and the rows are hashed again with those keys.
    rough = base.copy()
    for output in data.outputs:
        rough += _mix(_content(output, classes))
    rough = _mix(rough)
    for group in (data.site, data.cluster):
        if group is not None:
            rough = _mix(rough + _sums(rough, group)[group])
    keys: list[np.uint64] = []
    for output in data.outputs:
        content = _content(output, classes)
        keys.append(_mix(content ^ rough).sum())
        base += _mix(content ^ keys[-1] ^ np.uint64(keys.count(keys[-1])))
    return _mix(base)


def _ranks(*keys: np.ndarray) -> Ints:
    return np.argsort(np.lexsort(keys))


@dataclass(frozen=True)
class Layout:
    """`order` lists the rows site by site. `place` is each site's position in that order.

    `unit` is the independent unit of each listed row. `strata` bound the units that are resampled
    together: those of a site, or all of them if clusters span sites.
    """

    data: Items
    order: Indices
    bounds: Ints
    place: Ints
    unit: Indices
    strata: Ints

    @property
    def sites_apart(self) -> bool:
        return len(self.strata) == len(self.bounds)

    def rows(self, method: int, keep: np.ndarray | None = None) -> Rows:
        """A method's rows, or those of them that `keep` marks in the original order."""
        order, unit, bounds = self.order, self.unit, self.bounds
        if keep is not None:
            kept = np.flatnonzero(keep[order])
            order, unit, bounds = order[kept], unit[kept], np.searchsorted(kept, bounds)
        weight = None if self.data.weight is None else self.data.weight[order]
        output = self.data.outputs[method].take(order)
        return Rows(self.data.truth.take(order), output, weight, unit, bounds)


def _negated(data: Items) -> Items:
    turned = (o if o.values is None else replace(o, values=-o.values) for o in data.outputs)
    return replace(data, outputs=tuple(turned))


def lay_out(data: Items, losses: bool = False) -> Layout:
    """`losses` are per-row scores of which less is better: they draw as their negatives do."""
    hashes = _row_hashes(_negated(data) if losses else data)
    if data.cluster is not None:
        clusters = _sums(_mix(hashes + _sums(hashes, data.site)[data.site]), data.cluster)
        hashes = _mix(hashes + clusters[data.cluster])
    place = _ranks(_sums(hashes, data.site, len(data.sites)))
    site = place.astype(np.int16)[data.site]
    order = np.argsort(hashes).astype(np.int32)
    order = order[np.argsort(site[order], kind="stable")]
    bounds = np.r_[0, np.cumsum(np.bincount(site, minlength=len(place)))]
    if data.cluster is None:
        return Layout(data, order, bounds, place, np.arange(len(data), dtype=np.int32), bounds)
    home = np.zeros(len(clusters), np.int16)
    home[data.cluster] = site
    if (home[data.cluster] == site).all():
        strata = np.r_[0, np.cumsum(np.bincount(home, minlength=len(place)))]
    else:
        home[:], strata = 0, np.array([0, len(clusters)])
    unit = _ranks(clusters, home).astype(np.int32)[data.cluster]
    order = order[np.lexsort((unit[order], site[order]))]
    return Layout(data, order, bounds, place, unit[order], strata)
