"""Forecasts as they are read, whatever the layout of their table."""

from dataclasses import dataclass, field
from typing import Any

from holdsup.arrays import Bools, Floats, Ints
from holdsup.errors import Note
from holdsup.metrics.of_forecasts import QUANTILE
from holdsup.tables.table import Origin


@dataclass(frozen=True)
class Batch:
    """Forecasts of one size: `values` is forecast × level, draw or category."""

    method: Ints
    target: Ints
    values: Floats


@dataclass(frozen=True)
class Series:
    """Where a case is all steps of one series from one cutoff.

    By case: `of_case` indexes `names`, `starts` is its first target, and its past runs to `cutoff`.
    `columns` are those of the series, the times forecast and the truth. If `split`, a breakdown
    has cut the steps from one cutoff into several cases. `counted` marks the steps that are scored,
    unless all are.
    """

    names: tuple[str, ...]
    of_case: Ints
    starts: Ints
    cutoff: Floats
    columns: tuple[tuple[str, ...], str | None, str]
    split: bool = False
    counted: Bools | None = None


@dataclass(frozen=True)
class Forecasts:
    """Whole forecasts of targets that have a truth. But for `series`, each target is a case.

    `site` and `date` are by case. `date` indexes `dates`, which are labels of `times`. `horizon` is
    how many of them a forecast reaches over, if the table tells. The `batches` have the `form`, and
    if that is quantiles, the shared `levels`. `points` are by method and target, NaN for a gap.
    """

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    site: Ints
    date: Ints | None
    truth: Floats
    levels: Floats | None
    batches: tuple[Batch, ...]
    horizon: int | None = None
    form: str = QUANTILE
    points: tuple[Floats, ...] = ()
    ordered: bool = True
    series: Series | None = None
    dates: tuple[str, ...] = ()
    times: Floats | None = None
    origins: tuple[Origin, ...] = ()
    notes: tuple[Note, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
