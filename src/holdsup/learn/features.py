"""What is known about each dataset, apart from how the methods did on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError, Note
from holdsup.rankings import check_ranking, to_mid
from holdsup.wording import count, listing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Feature:
    """One value for each dataset: a number, or an index into `levels` if it is categorical."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        valid = np.isfinite(self.values)
        if self.levels is not None:
            valid &= np.isin(self.values, np.arange(len(self.levels)))
        if np.ndim(self.values) != 1 or not valid.all():
            raise InputError(
                f"Feature {self.name!r} must be a list of finite numbers or of indices of levels."
            )


@dataclass(frozen=True)
class Features:
    """Numeric and categorical features of named datasets. `io.read_features` makes one."""

    datasets: tuple[str, ...]
    columns: tuple[Feature, ...]
    notes: tuple[Note, ...] = ()

    def __post_init__(self) -> None:
        if not self.columns or any(len(c.values) != len(self.datasets) for c in self.columns):
            raise InputError("Features need at least one column, with a value for each dataset.")
        if len(set(self.datasets)) < len(self.datasets):
            raise InputError("Features must list each dataset once.")

    def take(self, rows: Ints) -> "Features":
        """The datasets at these indices."""
        columns = tuple(replace(column, values=column.values[rows]) for column in self.columns)
        return Features(tuple(self.datasets[row] for row in rows), columns, self.notes)

    def select(self, datasets: Sequence[str]) -> "Features":
        """The datasets of these names, in this order."""
        row_of = {name: row for row, name in enumerate(self.datasets)}
        if missing := [name for name in datasets if name not in row_of]:
            raise InputError(
                f"There are no features for {count(len(missing), 'dataset')}: "
                f"{listing(map(repr, missing))}. Add a row for each."
            )
        return self.take(np.array([row_of[name] for name in datasets], dtype=np.int64))

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns = {
            c.name: c.values if c.levels is None else [c.levels[int(code)] for code in c.values]
            for c in self.columns
        }
        return pd.DataFrame(columns, index=pd.Index(self.datasets, name="dataset"))


def checked_rankings(rankings: Any, methods: Sequence[str], features: Features) -> Floats:
    """Dense positions with a row for each of the features' datasets, a column for each method."""
    rankings = check_ranking(
        rankings, allow_ties=True, allow_incomplete=True, input_name="rankings"
    )
    if rankings.shape != (len(features.datasets), len(methods)):
        raise InputError(
            f"rankings must have a row for each of {count(len(features.datasets), 'dataset')} and "
            f"a column for each of {count(len(methods), 'method')}; got {rankings.shape}."
        )
    return rankings


def content_order(rankings: Floats, features: Features) -> tuple[Ints, Ints]:
    """The datasets that rank two methods or more, and the methods, sorted by their data alone.

    Random draws made in this order do not depend on names or on the order of the input.
    """
    rows = np.flatnonzero(np.isfinite(rankings).sum(axis=1) > 1)
    if not len(rows):
        raise InputError("No dataset ranks two methods or more, so there is nothing to explain.")
    places = np.nan_to_num(to_mid(rankings[rows]))
    described = np.array([column.values[rows] for column in features.columns])
    group = np.unique(described, axis=1, return_inverse=True)[1].ravel()
    # Sums of halves are exact, so they do not depend on the order of adding.
    typicality = places @ places.sum(axis=0)
    group = np.unique([group, typicality], axis=1, return_inverse=True)[1].ravel()
    by_group = np.zeros((group.max() + 1, places.shape[1]))
    np.add.at(by_group, group, places)
    columns = np.lexsort(by_group)
    order = np.lexsort([*places[:, columns].T, group])
    return rows[order], columns[np.lexsort(places[order][:, columns])]
