"""What resampling says about methods at sites, as a result stores it under `evidence`."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from holdsup.arrays import Floats, Ints, Number
from holdsup.cards import Card
from holdsup.errors import Note, check_choice

if TYPE_CHECKING:
    import pandas as pd

COMPOSITE = "composite"
"""The name of the headline when it combines several metrics."""
ALL, LEADER, LOSSES = "all", "leader", "losses"
"""Which tests on single datasets are `kept`: of very many the leader's, or only its losses."""


@dataclass(frozen=True)
class Estimate:
    """A method's value on its own cases, with an interval that holds for this value alone.

    `usable` is the share of draws in which the metric was defined. `reason` says why a value or
    an interval is undefined.
    """

    method: str
    site: str | None
    metric: str
    value: Number
    low: Number
    high: Number
    n: int
    events: int | None
    usable: Number
    reason: str | None = None


@dataclass(frozen=True)
class Difference:
    """a less b on the `n` cases that they share, at a site or, for None, in the headline.

    For a metric with a target it is a difference of distances to the target. The intervals and
    `p_adjusted` hold together within two families: the `deciding` records, and all others.
    `better` follows the point estimates and is None
    for a tie; it is a claim only if `significant`. One record of each pair is `deciding`.
    """

    a: str
    b: str
    metric: str
    site: str | None
    difference: Number
    low: Number
    high: Number
    p: Number
    p_adjusted: Number
    significant: bool
    test: str
    n: int
    better: str | None
    deciding: bool

    @property
    def tested(self) -> bool:
        return not math.isnan(self.p)

    def rival_of(self, method: str) -> str:
        return self.b if self.a == method else self.a


@dataclass(frozen=True)
class Reversal:
    """A pair in which each beats the other somewhere."""

    a: str
    b: str
    metric: str
    a_better_at: tuple[str, ...]
    b_better_at: tuple[str, ...]


@dataclass(frozen=True)
class NoiseCeiling:
    """The mean tau between sites, and its range, if sites differed by sampling noise alone."""

    tau: Number
    low: Number
    high: Number


@dataclass(frozen=True)
class Spread:
    """A method's worst and best site, and the range of its true value at a new one.

    `also_worst` and `also_best` are the sites that tie with those.
    """

    method: str
    metric: str
    worst_site: str
    worst: Number
    best_site: str
    best: Number
    gap: Number
    new_site_low: Number
    new_site_high: Number
    also_worst: tuple[str, ...] = ()
    also_best: tuple[str, ...] = ()


@dataclass(frozen=True)
class RandomEffect:
    """A method's value at the typical site, and the range of the true value at a new one.

    `tau` is the sd between the `sites`, on the `scale` of the fit: logit, log or raw. `i2` is the
    share of their scatter that is not sampling noise.
    """

    method: str
    metric: str
    value: Number
    low: Number
    high: Number
    tau: Number
    i2: Number
    new_low: Number
    new_high: Number
    sites: int
    scale: str


@dataclass(frozen=True)
class RandomDifference:
    """The same for a less b, in the metric's units."""

    a: str
    b: str
    metric: str
    value: Number
    low: Number
    high: Number
    tau: Number
    i2: Number
    new_low: Number
    new_high: Number
    sites: int


Record = TypeVar("Record")


def records(kind: Callable[..., Record], *columns: object) -> tuple[Record, ...]:
    """From an array or one value for each field."""
    return tuple(
        map(kind, *(c.tolist() if isinstance(c, np.ndarray) else repeat(c) for c in columns))
    )


def as_frame(kind: Any, rows: Iterable[Any]) -> "pd.DataFrame":
    """Records of this kind, with a column for each field even if there are none."""
    import pandas as pd

    return pd.DataFrame(map(vars, rows), columns=[field.name for field in fields(kind)])


class Deferred(Sequence[Record]):
    """A tuple that is made when it is first read, since a verdict on thousands of series needs
    none of their records."""

    def __init__(self, *parts: Callable[[], tuple[Record, ...]]) -> None:
        self._parts = parts

    @cached_property
    def _made(self) -> tuple[Record, ...]:
        return sum((make() for make in self._parts), ())

    def __getitem__(self, index: Any) -> Any:
        return self._made[index]

    def __len__(self) -> int:
        return len(self._made)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._made)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._made == tuple(other)

    def __reduce__(self) -> Any:
        return tuple, (self._made,)

    def __repr__(self) -> str:
        return repr(self._made)


_TABLES = {
    "estimates": Estimate,
    "headline_estimates": Estimate,
    "differences": Difference,
    "reversals": Reversal,
    "spreads": Spread,
    "random_effects": RandomEffect,
    "random_differences": RandomDifference,
}


class _Tested:
    differences: tuple[Difference, ...]

    @property
    def reversals_tested(self) -> bool:
        """Whether differences were tested at two sites or more."""
        return len({record.site for record in self.differences if record.tested} - {None}) > 1

    def losses(self, method: str) -> tuple[Difference, ...]:
        """The records in which a rival beats this method at a site."""
        return tuple(
            record
            for record in self.differences
            if record.significant
            and record.site is not None
            and method in {record.a, record.b} - {record.better}
        )

    def tested_against(self, method: str) -> set[tuple[str | None, str]]:
        """Each site and rival for which a difference from this method was tested."""
        return {
            (record.site, record.rival_of(method))
            for record in self.differences
            if method in (record.a, record.b) and record.tested
        }


@dataclass(frozen=True)
class ByDataset(_Tested):
    """What repeats or stated errors say on each dataset of a benchmark, which is the `site`."""

    estimates: tuple[Estimate, ...]
    differences: tuple[Difference, ...]
    reversals: tuple[Reversal, ...]
    kept: str = ALL


@dataclass(frozen=True)
class Findings(_Tested):
    """Estimates, paired differences and reversals of methods at sites.

    `values` (method × site × metric), `headline` and `pooled` (a score for each method) are for
    ranking. Where a method lacks some cases, they place it by how it stands to the most complete
    methods on the cases that they share, so that skipping hard cases gains nothing. `headline` and
    `pooled` are values of `headline_metric`: the one metric, or the composite of several. If
    `relative`, the ranking rests on the methods' relative `skill` (method × metric) instead.

    In `estimates` the site None is all rows together. `headline_estimates` are the means over
    sites; of a metric with a target, the mean distance from it. `mass` is each value's weight in
    that mean, and `weighted_by` says for each metric what it counts. `resampled` completes
    "Intervals come from resampling ...", unless they have another `basis`, or are of forecasts and
    `tested_by` says how. By method, `unseen` is how much lower its headline could be for failures
    too rare to have been met.
    """

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    metrics: tuple[Card, ...]
    values: Floats
    sizes: Ints
    headline_metric: Card
    headline: Floats
    pooled: Floats
    estimates: Sequence[Estimate]
    headline_estimates: tuple[Estimate, ...]
    differences: tuple[Difference, ...]
    reversals: tuple[Reversal, ...]
    noise_ceiling: NoiseCeiling | None
    spreads: tuple[Spread, ...]
    resampled: str
    alpha: float
    n_draws: int
    baseline: str | None
    notes: tuple[Note, ...]
    mass: Floats | None = None
    weighted_by: tuple[str, ...] = ()
    skill: Floats | None = None
    relative: bool = False
    basis: str = ""
    unseen: Floats | None = None
    random_effects: tuple[RandomEffect, ...] = ()
    random_differences: tuple[RandomDifference, ...] = ()
    tested_by: str = ""
    kept: str = ALL

    @property
    def deciding(self) -> tuple[Difference, ...]:
        """For each pair in the family, the record that says whether one beats the other."""
        return tuple(record for record in self.differences if record.deciding)

    def headline_measure(self, card: Card) -> str:
        """What a metric's `headline_estimates` are of. Results without `mass` hold signed means."""
        return card.id if self.mass is None else card.measure

    def to_frame(self, table: str = "estimates") -> "pd.DataFrame":
        """One of its fields that hold records, from `estimates` to `random_differences`."""
        check_choice("table", table, _TABLES)
        return as_frame(_TABLES[table], getattr(self, table))
