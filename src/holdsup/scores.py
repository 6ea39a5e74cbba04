"""The labelled cube of results that every analysis works on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Bools, Floats, Ints, as_floats, observed_mean
from holdsup.cards import LOWER, Card, get_card
from holdsup.errors import InputError, Note, Setting, check_choice
from holdsup.rankings.convert import snap_ties

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

MISSING = ("auto", "worst", "absent", "impute", "available", "error")


def merit(values: Floats, card: Card) -> Floats:
    """A metric's values turned so that larger is better."""
    if card.target is not None:
        return -np.abs(values - card.target)
    return -values if card.polarity == LOWER else values


def _targets(cards: Sequence[Card]) -> Floats:
    return np.array([card.target for card in cards], dtype=float)


def as_compared(values: Floats, cards: Sequence[Card]) -> tuple[Floats, Floats]:
    """(..., metric) with the distance in place of a value that has a target, and the slope.

    Take this before any mean over datasets, or errors of opposite sign would cancel.
    """
    slope = np.where(values < _targets(cards), -1.0, 1.0)
    return slope * (values - np.nan_to_num(_targets(cards))), slope


def from_target(compared: Floats, cards: Sequence[Card]) -> Floats:
    """Values that are as good as these results of `as_compared`."""
    return compared + np.nan_to_num(_targets(cards))


def worst_values(values: Floats, cards: Sequence[Card]) -> Floats:
    """The worst of (methods, datasets, metrics, ...) on each dataset and metric."""
    runs = np.moveaxis(values, (1, 2), (1, 0)).reshape(len(cards), values.shape[1], -1)
    worst = [
        np.take_along_axis(x, np.nan_to_num(merit(x, card), nan=np.inf).argmin(axis=1)[:, None], 1)
        for x, card in zip(runs, cards, strict=True)
    ]
    return np.hstack(worst)


@dataclass(frozen=True, eq=False)
class Cells:
    """One value for each method × dataset × metric, after repeats and gaps are settled.

    A `failed` cell is NaN and counts as the worst. `ranked` and `finished` are method × dataset:
    the method takes a place there; none of its runs failed there. `shares` are those of Scores.
    """

    methods: tuple[str, ...]
    datasets: tuple[str, ...]
    cards: tuple[Card, ...]
    values: Floats
    failed: Bools
    ranked: Bools
    finished: Bools
    shares: Floats

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(card.id for card in self.cards)

    def take_datasets(self, keep: Bools) -> "Cells":
        masks: Any = (
            mask[:, keep] for mask in (self.failed, self.ranked, self.finished, self.shares)
        )
        return Cells(
            self.methods, _kept(self.datasets, keep), self.cards, self.values[:, keep], *masks
        )


def _shaped(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Floats:
    given = as_floats(name, values)
    if (*given.shape, 1)[:3] != shape or (given < 0).any():
        raise InputError(
            f"{name} must have the shape {shape}, and none below 0; got {given.shape}."
        )
    return given.reshape(shape)


def _kept(labels: tuple[Any, ...], keep: Bools) -> tuple[Any, ...]:
    return tuple(compress(labels, keep))


@dataclass(frozen=True, eq=False)
class Scores:
    """Values by method × dataset × metric × repeat. NaN is a failed run where `failed` says so,
    and otherwise a run that is absent.

    In a mean over datasets, each value's weight is its dataset's times its entry in `shares`
    (method × dataset × metric), if they are given. `errors`, in that shape, are stated standard
    errors. Repeats are seeds, unless `folds` gives each dataset's number of folds: a repeat is then
    the same fold for all methods.

    Example:
        >>> from holdsup import Scores
        >>> Scores.from_array([[0.9, 0.8], [0.7, 0.6]], ["accuracy"]).values.shape
        (2, 2, 1, 1)
    """

    methods: tuple[str, ...]
    datasets: tuple[str, ...]
    cards: tuple[Card, ...]
    values: Floats
    failed: Bools
    notes: tuple[Note, ...] = ()
    shares: Floats | None = None
    errors: Floats | None = None
    folds: Ints | None = None

    def __post_init__(self) -> None:
        labelled = (len(self.methods), len(self.datasets), len(self.cards))
        if (
            self.values.ndim != 4
            or self.values.shape[:3] != labelled
            or self.failed.shape != self.values.shape
        ):
            raise InputError(
                f"The labels call for values of shape {labelled}, then repeats; got "
                f"{self.values.shape}."
            )
        for labels in self.methods, self.datasets, self.metrics:
            if len(set(labels)) < len(labels):
                raise InputError("Each method, dataset and metric needs a name of its own.")
        if np.isinf(self.values).any():
            raise InputError(
                "Scores must be finite. Give NaN for such a run, and mark it as failed."
            )

    @classmethod
    def from_array(
        cls,
        values: ArrayLike,
        metrics: Sequence[str | Card],
        *,
        methods: Sequence[str] | None = None,
        datasets: Sequence[str] | None = None,
        failed: ArrayLike | None = None,
        errors: ArrayLike | None = None,
        folds: int | None = None,
    ) -> "Scores":
        """Scores from an array.

        Args:
            values: Method × dataset [× metric [× repeat]], with NaN for a run that is absent.
            metrics: A Card, or a card's name, for each metric.
            methods, datasets: Their names; by default they are numbered.
            failed: True for each run that failed, in the shape of `values`.
            errors: The standard error of each value, by method × dataset [× metric].
            folds: If the repeats are the folds of cross-validation, how many make one round.
        """
        cube = as_floats("values", values)
        if not 2 <= cube.ndim <= 4:
            raise InputError(f"values must have 2 to 4 axes; got shape {cube.shape}.")
        shape = (*cube.shape, 1, 1)[:4]
        try:
            broken = np.broadcast_to(np.asarray(failed, bool), cube.shape)
        except ValueError:
            raise InputError(f"failed must have the shape of values, {cube.shape}.") from None
        if folds is not None and folds < 1:
            raise InputError(f"folds must be 1 or more; got {folds}.")
        metrics = [metrics] if isinstance(metrics, str) else metrics

        def names(given: Sequence[str] | None, stem: str, size: int) -> tuple[str, ...]:
            return tuple(
                map(str, [f"{stem} {i + 1}" for i in range(size)] if given is None else given)
            )

        return cls(
            names(methods, "method", shape[0]),
            names(datasets, "dataset", shape[1]),
            tuple(m if isinstance(m, Card) else replace(get_card(m), id=m) for m in metrics),
            np.where(broken, np.nan, cube).reshape(shape),
            broken.reshape(shape),
            errors=None if errors is None else _shaped("errors", errors, shape[:3]),
            folds=None if folds is None else np.full(shape[1], folds),
        )

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(card.id for card in self.cards)

    def without(self, *, method: str | None = None, metric: str | None = None) -> "Scores":
        """These scores less one method or one metric."""
        rows = np.array([name != method for name in self.methods])
        columns = np.array([name != metric for name in self.metrics])
        values, failed = (a[rows][:, :, columns] for a in (self.values, self.failed))
        shares, errors = (
            None if a is None else a[rows][:, :, columns] for a in (self.shares, self.errors)
        )
        labels = _kept(self.methods, rows), self.datasets, _kept(self.cards, columns)
        return Scores(*labels, values, failed, shares=shares, errors=errors, folds=self.folds)

    def gaps(self) -> tuple[Bools, Bools]:
        """The failed runs and the absent cells, where some method has the metric on the dataset."""
        scored: Any = ~np.isnan(self.values).all(axis=3)
        in_use = np.any(scored, axis=0)
        return self.failed & in_use[..., None], in_use & ~scored & ~self.failed.any(axis=3)

    def runs(self, missing: str = "auto") -> Floats:
        """The values in which a failed run, if it counts, is the worst of its dataset."""
        failed = self.failed & (missing in ("auto", "worst"))
        if missing == "worst":
            failed = failed | self.gaps()[1][..., None] & ~np.isnan(self.values).all(axis=0)
        if not failed.any():
            return self.values
        return np.where(failed, worst_values(self.values, self.cards)[..., None], self.values)

    def cells(self, missing: str = "auto") -> Cells:
        """Average the repeats, and leave out the datasets on which fewer than two methods rank.

        `auto` keeps failed and absent apart; `worst` reads both as failed and `absent` both as
        absent. `impute` and `available` leave both to that policy of `mcda.run`.
        """
        check_choice("missing", missing, MISSING)
        failed_runs, absent = self.gaps()
        troubled: Any = failed_runs.any(axis=3)
        if missing == "error" and (troubled | absent).any():
            i, d, m = np.argwhere(troubled | absent)[0]
            raise InputError(
                f"{self.methods[i]} lacks a value of {self.metrics[m]} on {self.datasets[d]}. Fill "
                "it in, or choose another ",
                Setting("missing"),
                ".",
            )
        runs = self.runs(missing)
        empty: Any = np.isnan(self.values).all(axis=3)
        # Sorted, so that the order of the rows cannot change a sum's last digit.
        values = np.where(empty, np.nan, observed_mean(np.sort(runs, axis=3), 3))
        lacking = empty & (troubled | absent)
        failed = {"auto": lacking & troubled, "worst": lacking}.get(missing, np.zeros_like(lacking))
        if missing in ("impute", "available"):
            ranked = ~empty.all(axis=2) | (missing == "impute") & lacking.any(axis=2)
        else:
            ranked = ~(lacking & ~failed).any(axis=2) & (~empty | failed).any(axis=2)
        values[~ranked] = np.nan
        cells = Cells(
            self.methods,
            self.datasets,
            self.cards,
            snap_ties(values.T).T,
            failed & ranked[..., None],
            ranked,
            ranked & ~(troubled | absent).any(axis=2),
            np.ones(values.shape) if self.shares is None else self.shares,
        )
        return cells.take_datasets((ranked.sum(axis=0) >= 2) & ~np.isnan(values).all(axis=(0, 2)))

    def to_xarray(self) -> "xr.DataArray":
        """The cube with its labels, and `failed` as a coordinate."""
        import xarray as xr

        dims = ("method", "dataset", "metric", "repeat")
        labels = zip(dims, map(list, (self.methods, self.datasets, self.metrics)), strict=False)
        return xr.DataArray(self.values, {**dict(labels), "failed": (dims, self.failed)}, dims)

    def to_frame(self) -> "pd.DataFrame":
        """A long table with a row for each run. A failed run has no value."""
        import pandas as pd

        where = np.nonzero(~np.isnan(self.values) | self.failed)
        labels = {"method": self.methods, "dataset": self.datasets, "metric": self.metrics}
        columns = {
            name: np.array(labels[name])[index] for name, index in zip(labels, where, strict=False)
        }
        return pd.DataFrame({**columns, "repeat": where[3], "value": self.values[where]})
