"""What a metric is to the resampler: sums over rows, and a formula on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from holdsup.arrays import Counts, Floats, ratio
from holdsup.cards.registry import Card
from holdsup.metrics.sums import Rows, Sum, Tally


class Denominator(NamedTuple):
    """Of a metric that is a ratio of two sums, from the same sums."""

    name: str
    compute: Callable[..., Floats]


class Influence(NamedTuple):
    """A metric's `values` at the sites, and what each row adds to its site's error.

    The squares of the `terms` sum to the usual variance for independent rows.
    """

    values: Floats
    terms: Floats


@dataclass(frozen=True)
class Formula:
    """`compute` turns the sums in `needs` into the metric, which `definition` states for readers.

    - `takes` is the form of output: labels, scores, probabilities, values, log values, or
      `as given`.
    - `rests_on` is what must be plentiful: rows, classes (the rarest), positives, negatives,
      predicted positives or predicted negatives.
    - A `proportion` of those has Wilson's interval, and a `skewed` mean one on its cube root.
    - `bias` bounds, for each site and then all rows, how much too high the metric is on average.
    - A `denominator` weights the sites in place of their rows, so that the headline is the pooled
      ratio.
    - `undefined` is why it may have no value, if not for want of what it rests on.
    - `influence` gives its standard error without resampling, for two classes.
    - One for `survival` needs a time and an event as the truth, and no other takes those.
    """

    definition: str
    takes: str
    needs: tuple[Callable[[Rows], Sum], ...]
    compute: Callable[..., Floats]
    rests_on: str = "rows"
    proportion: bool = False
    skewed: bool = False
    two_classes_only: bool = False
    bias: Callable[[Rows], Floats] | None = None
    denominator: Denominator | None = None
    undefined: str | None = None
    influence: Callable[[Rows], Influence] | None = None
    survival: bool = False


@dataclass(frozen=True)
class Metric:
    """`compiled` is False for a function that is called on each resample."""

    card: Card
    formula: Formula
    compiled: bool = True

    @property
    def widened_as(self) -> str:
        """The family of metrics whose noise moves alike in time."""
        if self.formula.influence:
            return self.formula.definition
        if self.card.target is not None or self.formula.rests_on.startswith("predicted"):
            return "signed"
        return "levels" if self.formula.rests_on == "rows" else "within_classes"


def mass(rows: Rows) -> Sum:
    return Tally(rows)


def mean(total: Floats, mass: Floats) -> Floats:
    return ratio(total[0], mass[0])


def _own_score(column: int | None, rows: Any) -> Sum:
    return Tally(rows, rows.output.values if column is None else rows.output.values[:, column])


def mean_score(column: int | None = None) -> Formula:
    """For outputs that are each row's score already, or a column of several such scores."""
    needs = partial(_own_score, column), mass
    return Formula("the mean of the rows' scores", "as given", needs, mean)


class Scorer:
    """One model's metrics on any counts. Metrics that need the same sum share it."""

    def __init__(self, rows: Rows, formulas: Sequence[Formula]) -> None:
        needs = list(dict.fromkeys(need for formula in formulas for need in formula.needs))
        self.sums = [need(rows) for need in needs]
        self.steps = [(r.compute, [needs.index(need) for need in r.needs]) for r in formulas]
        self.denominators = [formula.denominator for formula in formulas]

    def masses(self, counts: Counts, otherwise: Floats) -> Floats:
        """As the metrics: each one's denominator, or `otherwise` if it has none."""
        each = (
            below.compute(*(self.sums[i](counts) for i in uses)) if below else otherwise
            for below, (_, uses) in zip(self.denominators, self.steps, strict=True)
        )
        return np.stack(np.broadcast_arrays(*each), axis=1)

    def __call__(self, counts: Counts) -> Floats:
        """(sites + 1) × metrics × LANES."""
        sums = [run(counts) for run in self.sums]
        values = [compute(*(sums[i] for i in uses)) for compute, uses in self.steps]
        return np.array(values).swapaxes(0, 1)
