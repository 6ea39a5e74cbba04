"""Units, in a column of their own or after each number."""

import re

import numpy as np
import pandas as pd

from holdsup.errors import InputError, Note
from holdsup.evidence.scores.doubts import Account
from holdsup.evidence.scores.roles import Roles
from holdsup.evidence.scores.selection import costs_among, is_vague
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import is_blank, joint_codes
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_SECONDS = {
    "ns|nanoseconds?": 1e-9,
    "[uμ]s|microseconds?": 1e-6,
    "ms|msec|milliseconds?": 1e-3,
    "s|secs?|seconds?": 1,
    "mins?|minutes?": 60,
    "h|hrs?|hours?": 3600,
}
_BYTES = {"b|bytes?": 1} | {
    f"{prefix}{binary}b": base**power
    for power, prefix in enumerate("kmgt", 1)
    for binary, base in (("", 1000), ("i", 1024))
}
_COUNTS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "G": 1e9, "T": 1e12}
_UNITS = {"time": _SECONDS, "bytes": _BYTES, "share": {"%|percent": 0.01, "fraction|ratio": 1}}


def _measure(unit: str) -> tuple[str, float]:
    """What a unit measures, and its size. One that is not known measures only itself."""
    above, slash, below = fold(unit).partition("/")
    if slash:
        (what, size), (per, span) = _measure(above), _measure(below)
        return f"{what}/{per}", size / span
    known = (
        (what, size)
        for what, units in _UNITS.items()
        for spelt, size in units.items()
        if re.fullmatch(spelt, above)
    )
    return next(known, (above, 1.0))


def without_suffixes(table: Table, roles: Roles, account: Account) -> Table:
    """Costs written as 850 ms and 1.2 s, or 92K and 1.5M, as numbers of their commonest unit."""
    for column in costs_among(roles.rest, ()):
        if table.frame[column].dtype.kind in "biuf" or table.first(column).is_numeric(column):
            continue
        parts = pd.Series(table.labels(column)).str.extract(r"^(\d+\.?\d*) ?([^\W\d]+)$")
        units = parts[1].dropna().unique()
        counts = {unit: ("count", _COUNTS.get(unit)) for unit in units}
        measures = counts if set(units) <= set(_COUNTS) else {u: _measure(u) for u in units}
        unread = parts[1].isna().to_numpy() & ~is_blank(table, column)
        if len({what for what, _ in measures.values()}) != 1 or unread.any():
            continue
        size, usual = (
            parts[1].map({u: size for u, (_, size) in measures.items()}),
            parts[1].mode()[0],
        )
        table = table.with_columns({column: parts[0].astype(float) * size / measures[usual][1]})
        account.notes.append(Note("units_converted", f"{column} is in {usual}."))
    return table


def in_one_unit(table: Table, roles: Roles, account: Account) -> Table:
    """Each metric in its most frequent unit."""
    for column in (c for c in roles.rest if is_usual("unit", c) and not table.is_numeric(c)):
        stem = re.sub("units?$", "", fold(column))
        numeric = [c for c in roles.rest if stem in fold(c) and table.is_numeric(c)]
        likely = [c for c in numeric if is_vague(c)] or costs_among(numeric, ())
        targets = numeric if stem else likely or numeric
        codes, labels = table.codes(column)
        kinds, sizes = map(np.array, zip(*map(_measure, labels), strict=True))
        # A unit may also be a hospital's.
        if not targets or not (stem or any(what in kind for kind in kinds for what in _UNITS)):
            continue
        account.roles[column] = "unit"
        metric = table.codes(roles.metric)[0] if roles.metric else np.zeros(len(table), int)
        place = joint_codes([metric, *map(table.labels, roles.dataset)], len(table))
        valued = ~np.isnan(np.column_stack([table.numbers(c) for c in targets])).all(axis=1)
        kind = pd.Series(kinds[codes]).where(valued)
        if (mixed := kind.groupby(place).transform("nunique").to_numpy() > 1).any():
            units = sorted(set(labels[codes[valued & (place == place[mixed.argmax()])]]))
            raise InputError(
                f"{table.place(int(mixed.argmax()))}, column {column!r}: "
                f"{listing(map(repr, units))} cannot be converted into each other. Give all "
                "methods one unit."
            )
        size = pd.Series(sizes[codes])
        usual = size.groupby([metric, kinds[codes]]).transform(lambda each: each.mode()[0])
        if (factor := (size / usual).to_numpy()).max() > 1 or factor.min() < 1:
            table = table.with_columns({c: table.numbers(c) * factor for c in targets})
            into = listing(dict.fromkeys(labels[codes[factor == 1]]))
            message = f"By {column!r}, {listing(targets)} was converted into {into}."
            account.notes.append(Note("units_converted", message))
    return table
