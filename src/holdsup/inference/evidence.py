"""What resampling says about methods at sites: the stored result and its records."""

from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING

from holdsup.arrays import Floats, Ints, Number
from holdsup.cards import Card
from holdsup.errors import Note, check_choice

if TYPE_CHECKING:
    import pandas as pd

COMPOSITE = "composite"
"""The name of the headline when it combines several metrics."""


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
    `p_adjusted` of all records hold together. `better` follows the point estimates and is None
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
    """A method's worst and best site, and the range that a new site like these would show."""

    method: str
    metric: str
    worst_site: str
    worst: Number
    best_site: str
    best: Number
    gap: Number
    new_site_low: Number
    new_site_high: Number


_TABLES = {
    "estimates": Estimate,
    "headline_estimates": Estimate,
    "differences": Difference,
    "reversals": Reversal,
    "spreads": Spread,
}


@dataclass(frozen=True)
class Evidence:
    """Estimates, paired differences and reversals of methods at sites.

    `values` (method × site × metric), `headline` and `pooled` (a score for each method) are for
    ranking. Where a method lacks some cases, they place it by its paired differences from the
    most complete methods, so that skipping hard cases gains nothing. `headline` and `pooled` are
    values of `headline_metric`: the one metric, or the composite of several.

    In `estimates` the site None is all rows together. `headline_estimates` are the means over
    sites. `resampled` completes "Intervals come from resampling ...".
    """

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    metrics: tuple[Card, ...]
    values: Floats
    sizes: Ints
    headline_metric: Card
    headline: Floats
    pooled: Floats
    estimates: tuple[Estimate, ...]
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

    @property
    def deciding(self) -> tuple[Difference, ...]:
        """For each pair in the family, the record that says whether one beats the other."""
        return tuple(record for record in self.differences if record.deciding)

    def losses(self, method: str) -> tuple[Difference, ...]:
        """The records in which a rival beats this method at a site."""
        return tuple(
            record
            for record in self.differences
            if record.significant
            and record.site is not None
            and method in {record.a, record.b} - {record.better}
        )

    def to_frame(self, table: str = "estimates") -> "pd.DataFrame":
        """One of estimates, headline_estimates, differences, reversals and spreads."""
        import pandas as pd

        check_choice("table", table, _TABLES)
        columns = [field.name for field in fields(_TABLES[table])]
        return pd.DataFrame([asdict(record) for record in getattr(self, table)], columns=columns)
