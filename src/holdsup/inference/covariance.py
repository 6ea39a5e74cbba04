"""Estimates whose noise is known in closed form: means over questions, and ratings from votes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.cards import Card
from holdsup.errors import Setting
from holdsup.options import Drawing

_ROUNDING = 1e-12


class Figures(NamedTuple):
    """The methods at one site, or in the headline. NaN is a value or a variance that is unknown.

    Each `value` rests on so many `cases`, in so many independent `units`. The other arrays are
    method × method, for the row's value less the column's: its `variance` with the degrees of
    `freedom` of that, its `skew`, and the `bias` by which it may be too high.
    """

    value: Floats
    low: Floats
    high: Floats
    cases: Ints
    units: Floats
    variance: Floats
    freedom: Floats
    skew: Floats
    bias: Floats


@dataclass(frozen=True)
class Covariances:
    """What such evidence hands to the tests. The `headline` has this `covariance`, and is `named`.

    If it is `additive`, it is the mean of the sites by their `weights`. `unit` is what more of
    would lower the noise, `test` the test's name, and `basis` a sentence on where the noise was
    taken from. A unit's score can vary by `span`. Methods on too few cases are `provisional`.
    """

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    card: Card
    by_site: Sequence[Figures]
    weights: Floats
    headline: Figures
    covariance: Floats
    named: str
    unit: str
    test: str
    basis: str
    options: Drawing
    additive: bool = True
    span: float = 0.0
    provisional: Bools | bool = False

    def stacked(self, field: str, *index: Ints) -> Any:
        """A field of the figures, or these entries of it, with the sites on a last axis."""
        return np.stack([getattr(site, field)[index] for site in self.by_site], axis=-1)


def check_figures(methods: int, sites: int) -> None:
    remedy = "Compare fewer at a time, with ", Setting("exclude"), " or ", Setting("where"), "."
    limits.check_size("Methods² × tasks or categories", methods**2 * sites, limits.FIGURES, *remedy)


def of_differences(covariance: Floats) -> Floats:
    """The variance of each method's value less each other's."""
    apart = covariance.diagonal()[:, None] + covariance.diagonal()
    variance = apart - 2 * covariance
    return np.where(variance <= _ROUNDING * apart, 0.0, variance)
