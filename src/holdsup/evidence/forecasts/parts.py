"""The rows that make up one forecast: its quantile levels, or its samples."""

import re

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.errors import InputError, Note, Setting
from holdsup.summaries import grid
from holdsup.tables.keys import first_rows
from holdsup.tables.table import Table
from holdsup.wording import listing

_USUALLY = 0.9
"""A level is on the shared grid if every model gives it in this share of its forecasts."""
_FRACTION = re.compile(r"0?[.,]\d*[1-9]\d*")


def sample_numbers(table: Table, column: str) -> Ints:
    codes, labels = table.codes(column)
    if all(map(_FRACTION.fullmatch, labels)):
        raise InputError(
            f"{table.name}: {column!r} holds levels such as {labels[0]}, not numbers of samples. "
            "Name it with ",
            Setting("quantile_col"),
            ".",
        )
    return codes


def quantile_levels(table: Table, column: str) -> tuple[Ints, Floats]:
    """Each row's place on the grid of all levels, where near-equal levels are one."""
    numbers = table.numbers(column)
    if (outside := ~((numbers > 0) & (numbers < 1))).any():
        row = int(outside.argmax())
        raise InputError(
            f"{table.place(row)}, column {column!r}: {numbers[row]:g} is not a quantile level. "
            "Levels lie strictly between 0 and 1, such as 0.05 for 5%."
        )
    levels, position = np.unique(numbers, return_inverse=True)
    new = np.diff(levels, prepend=-1) > grid.TOLERANCE
    return (new.cumsum() - 1)[position], levels[new].round(7)


def shared_grid(
    table: Table,
    model: str,
    forecast: Ints,
    position: Ints,
    levels: Floats,
    given: Bools,
    notes: list[Note],
) -> Bools:
    """Which levels are scored. A score on one grid cannot be compared with a score on another."""
    method, names = table.codes(model)
    remedy = "Check ", Setting("quantile_col"), ", or use ", Setting("draw_col"), "."
    size = len(names) * len(levels)
    limits.check_size(f"{table.name}: models × levels", size, limits.CELLS, *remedy)
    times_given = np.zeros((len(names), len(levels)))
    np.add.at(times_given, (method[given], position[given]), 1)
    made = np.bincount(method[first_rows(forecast)], np.bincount(forecast, given) > 0)
    usual = times_given >= _USUALLY * made[:, np.newaxis]
    shared = np.asarray(usual.all(axis=0))
    sizes = (usual & (times_given > 0)).sum(axis=1)
    fewest = listing(names[(sizes == sizes[made > 0].min()) & (made > 0)])
    seen = times_given.any(axis=0).sum()
    # One model of medians would turn every model's score into an absolute error.
    if shared.sum() < min(seen, 2):
        raise InputError(
            f"{table.name}: the models share {'only one' if shared.any() else 'no'} quantile "
            f"level; the fewest are given by {fewest}. Leave out the odd ones with ",
            Setting("exclude"),
            ", or keep one level with ",
            Setting("where"),
            ".",
        )
    if seen > shared.sum():
        message = (
            f"All models are scored on the {shared.sum()} of {seen} levels that they share "
            f"({listing(f'{level:g}' for level in levels[shared])}). Fewest are given by {fewest}."
        )
        notes.append(Note("shared_levels", message))
    return shared
