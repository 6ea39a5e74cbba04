"""Rows that follow each other and are alike in some columns, so that one can stand for all."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Ints
from holdsup.tables.table import Table


def _changes(table: Table, column: str) -> Bools:
    values = table.frame[column].array
    if isinstance(values, pd.Categorical):
        return values.codes[1:] != values.codes[:-1]
    if isinstance(values, pd.arrays.ArrowStringArray) and not values.isna().any():
        return np.asarray(values[1:] != values[:-1], dtype=bool)
    plain = np.asarray(values) if values.dtype.kind in "iufM" else table.groups(column)
    return plain[1:] != plain[:-1]


class Runs(NamedTuple):
    """The `heads` are the first of each run's `rows`."""

    rows: Table
    heads: Table
    sizes: Ints

    @classmethod
    def of(cls, rows: Table, columns: Iterable[str]) -> "Runs":
        new = np.zeros(len(rows), dtype=bool)
        new[:1] = True
        for column in columns:
            new[1:] |= _changes(rows, column)
        starts = np.flatnonzero(new)
        return cls(rows, rows.take(starts), np.diff(starts, append=len(rows)))

    @property
    def starts(self) -> Ints:
        return self.sizes.cumsum() - self.sizes

    def by_row(self, by_run: np.ndarray) -> np.ndarray:
        return np.repeat(by_run, self.sizes)

    def without(self, runs: Bools) -> "Runs":
        if not runs.any():
            return self
        return Runs(self.rows.take(self.by_row(~runs)), self.heads.take(~runs), self.sizes[~runs])
