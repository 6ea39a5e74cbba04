"""The observed values that forecasts are scored against."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError, Note, Part, Setting, adding, either
from holdsup.evidence.forecasts.columns import Columns
from holdsup.evidence.forecasts.horizon import HORIZON, TARGET_DATES
from holdsup.metrics.of_forecasts import CDF, PMF
from holdsup.options import Where
from holdsup.sources.hubs import TYPE_ID
from holdsup.tables.header import UNNAMED
from holdsup.tables.joins import matched_keys
from holdsup.tables.keys import (
    finite_numbers,
    first_of,
    holds_dates,
    joint_codes,
    refuse_duplicates,
    tell_apart,
)
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_TARGET = re.compile(r"target(type|variable|name)?|variable|outcome")
_AHEAD = re.compile(r"^-?\d+\W*[a-z]*\W*ahead\W*", re.IGNORECASE)


def _one_truth_each(table: Table, column: str, key: Ints, *remedy: Part) -> Floats:
    """The truth of each key, NaN if no row states it. Rows that state it must agree."""
    values = finite_numbers(table, column)
    stated = np.flatnonzero(~np.isnan(values))
    truth = np.full(key.max() + 1, np.nan)
    np.fmax.at(truth, key[stated], values[stated])
    # Files from different sources may round the same value differently.
    differs = ~np.isclose(values[stated], truth[key[stated]], rtol=1e-6, atol=0)
    if differs.any():
        rows = stated[key[stated] == key[stated[differs.argmax()]]]
        rows = rows[[values[rows].argmin(), values[rows].argmax()]]
        what = "different truths for one case"
        refuse_duplicates(table.take(np.sort(rows)), np.zeros(2, np.int64), [column], what, *remedy)
    return truth


def _joined_truth(
    forecasts: Table,
    truths: Table,
    column: str,
    time: str | None,
    own: Sequence[str],
    case_columns: Sequence[str],
) -> tuple[Floats, list[str]]:
    """The truth for each row of `forecasts`, and the columns that matched them.

    Rows are matched on every column that both tables have, but for the forecasts' `own`.
    """
    pairs = _matching_columns(forecasts, truths, column, time, own)
    ours, theirs = matched_keys(forecasts, truths, pairs)
    needed = np.isin(theirs, ours)
    unmatched = [name for name in forecasts.columns if name not in (*pairs, *own, time)]
    for name in unmatched:
        if targets := _targets(forecasts, name, ours, time if name in case_columns else None):
            raise InputError(
                f"{forecasts.name} forecasts {listing(map(repr, targets), 3)} in {name!r}, and "
                f"{truths.name} does not say which of them it holds. Add a column {name!r} to it, "
                "or keep the forecasts of its target with ",
                *either(Setting("where", each) for each in _one_target(forecasts, name)),
                ".",
            )
    key, held = pd.factorize(theirs[needed])
    remedy = (
        f"Rows are matched on {listing(pairs)}: name the other columns alike, or use ",
        Setting("where"),
        ".",
    )
    truth = np.full(ours.max() + 1, np.nan)
    truth[held] = _one_truth_each(truths.take(needed), column, key, *remedy)
    return truth[ours], list(pairs)


def names_targets(column: str) -> bool:
    return _TARGET.fullmatch(fold(column)) is not None


def _one_target(table: Table, column: str) -> list[Where]:
    """The conditions that keep each of the first few."""
    labels, targets = table.codes(column)[1], _kinds(table, column)[1]
    each = ([x for x in labels if _AHEAD.sub("", x) == target] for target in targets[:4] if target)
    return [{column: own if len(own) > 1 else own[0]} for own in each]


def refuse_mixed_targets(table: Table, columns: Sequence[str]) -> None:
    """Scores of cases and of deaths have no common mean, unless that is asked for."""
    for name in filter(names_targets, columns):
        if (targets := _kinds(table, name)[1]).size > 1:
            raise InputError(
                f"{table.name} forecasts {listing(map(repr, targets), 4)} in {name!r}, whose "
                "scores may be in different units. Add ",
                *either(
                    [*(adding(where=each) for each in _one_target(table, name)), adding(by=name)]
                ),
                ".",
            )


def _kinds(forecasts: Table, column: str) -> tuple[Ints, np.ndarray]:
    """Older hubs write the horizon into the target, as in "2 wk ahead inc death"."""
    codes, labels = forecasts.codes(column)
    kinds, targets = pd.factorize(np.array([_AHEAD.sub("", label) for label in labels], object))
    return kinds[codes], targets


def _targets(forecasts: Table, column: str, truth_row: Ints, time: str | None) -> list[str]:
    """The labels of a column, if they stand for several things to forecast.

    Its name may say so. Or it tells apart forecasts that were made at one `time` for one truth.
    """
    named = names_targets(column)
    if not named and (time is None or HORIZON.search(column) or holds_dates(forecasts, column)):
        return []
    kinds, targets = _kinds(forecasts, column)
    if not named:
        assert time is not None
        made = joint_codes([truth_row, forecasts.codes(time)[0]], len(forecasts))
        if joint_codes([made, kinds], len(forecasts)).max() == made.max():
            return []
    return list(targets) if len(targets) > 1 else []


def _matching_columns(
    forecasts: Table, truths: Table, column: str, time: str | None, own: Sequence[str]
) -> dict[str, str]:
    """For each of the forecasts' columns that rows are matched on, the truth's."""
    pairs = {
        ours: name
        for name in truths.columns
        if name != column
        and not UNNAMED.fullmatch(name)
        and (ours := forecasts.find(name))
        and ours not in own
    }
    target, date = first_of(forecasts, TARGET_DATES), first_of(truths, ("date", *TARGET_DATES))
    if target and target not in pairs:
        if time in pairs:
            raise InputError(
                f"{truths.name} has {time!r}, the date of forecasting, and not {target!r}, the "
                f"date forecast. If it holds the latter, rename it {target!r}."
            )
        if date:
            pairs[target] = date
    horizons = [
        name for name in forecasts.columns if HORIZON.search(name) and fold(name) != "target"
    ]
    dated = time in pairs or date
    if (
        not target
        and dated
        and horizons
        and not {*horizons, forecasts.find("date")} & {*pairs} - {time}
    ):
        raise InputError(
            f"{forecasts.name} has {horizons[0]!r} and no target date, so the truth would be "
            "the same at every horizon. Add the date forecast as 'target_end_date', and give "
            f"the dates in {truths.name} that name."
        )
    if not pairs:
        raise InputError(
            f"{truths.name} and {forecasts.name} have no column in common to match rows on. Give "
            "the location and the date the same names in both."
        )
    return pairs


def truth_by_key(
    table: Table, truths: Table | None, columns: Columns, key: Ints, notes: list[Note]
) -> Floats:
    """From the forecasts' own column of true values, or from the table of those."""
    column = columns.truth
    if truths:
        part = None if columns.form in (PMF, CDF) else columns.part or table.find(TYPE_ID)
        own = [name for name in (columns.model, *columns.values, part, table.find(column)) if name]
        own += [name for name in table.unlisted if name not in (*columns.sites, *columns.case)]
        by_row, matched_on = _joined_truth(table, truths, column, columns.time, own, columns.case)
        message = f"The truth in {truths.label} was matched on {listing(matched_on)}."
        notes.append(Note("truth_joined", message))
        table = table.with_columns({(column := "the truth"): by_row})
    return _one_truth_each(table, column, key, *tell_apart("case_col"))
