"""The rows that make up one forecast: its quantile levels, samples or categories."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, rounding_slack
from holdsup.errors import InputError, Note, Setting
from holdsup.metrics.of_forecasts import PMF
from holdsup.summaries import grid
from holdsup.tables.keys import first_rows, holds_dates, ordered_codes
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_USUALLY = 0.9
"""A level is on the shared grid if every model gives it in this share of its forecasts."""
_ROUNDING = 1e-6
_BIN = re.compile(r"([\[(<>≤≥=]*)\s*(-?\d+(?:\.\d+)?)(?:[-–+,.\d\s)\]]|to|inf)*", re.IGNORECASE)
_SCALES = (
    ("none", "minimal", "verylow", "low", "medium", "moderate", "high", "veryhigh", "extreme"),
    ("largedecrease", "decrease", "stable", "increase", "largeincrease"),
    ("below", "belownormal", "normal", "nearnormal", "above", "abovenormal"),
)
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
    codes = table.groups(column)
    distinct = table.take(first_rows(codes))
    numbers = distinct.numbers(column)
    if (outside := ~((numbers > 0) & (numbers < 1))).any():
        row = int(outside.argmax())
        raise InputError(
            f"{distinct.place(row)}, column {column!r}: {numbers[row]:g} is not a quantile level. "
            "Levels lie strictly between 0 and 1, such as 0.05 for 5%."
        )
    levels, position = np.unique(numbers, return_inverse=True)
    new = np.diff(levels, prepend=-1) > grid.TOLERANCE
    return (new.cumsum() - 1)[position][codes], levels[new].round(7)


def categories(table: Table, column: str) -> tuple[Ints, list[str], bool]:
    """Each row's category, their names in order, and whether the names tell that order.

    If they do not, it is the order of the rows.
    """
    codes, labels = ordered_codes(table, column)
    bins = [_BIN.fullmatch(label) for label in labels]
    words = [fold(label) for label in labels]
    scale = next((scale for scale in _SCALES if set(words) <= set(scale)), None)
    keys: list[Any] = first_rows(codes).tolist()
    if holds_dates(table, column):
        keys = list(labels)
    elif scale:
        keys = [scale.index(word) for word in words]
    elif all(bins):
        keys = [(float(each[2]), each[1][:1] not in ("<", "≤")) for each in bins if each]
    order = sorted(range(len(labels)), key=keys.__getitem__)
    ordered = bool(scale) or all(bins) or holds_dates(table, column)
    return np.argsort(order)[codes], labels[order].tolist(), ordered


def whole_chances(table: Table, chances: Floats, truth: Floats, form: str) -> tuple[Floats, Bools]:
    """Forecast × category with 0 for what may be left out, and which forecasts are whole.

    `table` has a row for each forecast, and `truth` is like `chances`.
    """
    lacking = np.isnan(chances) & ~np.isnan(truth)
    total = np.nansum(chances, axis=1)
    off = np.abs(total - 1) > rounding_slack(chances.shape[1])
    wrong = ((chances < -_ROUNDING) | (chances > 1 + _ROUNDING)).any(axis=1)
    if (wrong := wrong | ((form == PMF) & off & ~lacking.any(axis=1))).any():
        rule = "lie from 0 to 1" + " and sum to 1" * (form == PMF)
        raise InputError(
            f"{table.place(int(wrong.argmax()))}: the probabilities of this forecast must {rule}. "
            "Correct them, or leave the model out with ",
            Setting("exclude"),
            ".",
        )
    if form == PMF:
        return np.nan_to_num(chances), ~off
    return np.where(np.isnan(truth), 0.0, chances), lacking.sum(axis=1) == 0


def shared_grid(
    table: Table,
    names: Sequence[str],
    method: Ints,
    given: Bools,
    levels: Floats,
    notes: list[Note],
) -> Bools:
    """Which levels are scored. A score on one grid cannot be compared with a score on another.

    `given` is forecast × level, and the forecasts are sorted by their `method`.
    """
    starts = np.searchsorted(method, np.arange(len(names)))
    times_given = np.add.reduceat(given, starts, dtype=np.int64)
    made = np.add.reduceat(given.any(axis=1), starts, dtype=np.int64)
    usual = times_given >= _USUALLY * made[:, np.newaxis]
    shared = np.asarray(usual.all(axis=0))
    sizes = (usual & (times_given > 0)).sum(axis=1)
    fewest = listing(
        compress(names, (sizes == sizes[made > 0].min(initial=len(levels))) & (made > 0))
    )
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
