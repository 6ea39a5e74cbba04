"""The site and date of each case, and for many series the steps that make up a case."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from holdsup.arrays import Ints
from holdsup.evidence.forecasts.cases import Forecasts, Series
from holdsup.evidence.forecasts.columns import Columns
from holdsup.evidence.forecasts.horizon import TARGET_DATES, calendar_of, horizon_of, times_of
from holdsup.metrics.of_forecasts import POINT
from holdsup.options import ForecastOptions
from holdsup.tables.keys import first_of, holds_dates, ordered_codes
from holdsup.tables.labels import datasets_in
from holdsup.tables.table import Table


def among(codes: Ints, names: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """The codes and names of those that still occur."""
    kept = np.bincount(codes, minlength=len(names)) > 0
    return (np.cumsum(kept) - 1)[codes], tuple(compress(names, kept))


def _cases(cases: Table, place: Ints, names: tuple[str, ...], columns: Columns) -> Forecasts:
    site, sites = datasets_in(cases, [columns.by], "by") if columns.by else (place, names)
    found = Forecasts((), sites, site, None, np.empty(0), None, (), form=columns.form)
    if columns.time is None:
        return found
    date, dates, times = calendar_of(cases, columns.time)
    return replace(found, date=date, dates=dates, times=times)


def case_keys(table: Table, place: Ints, columns: Columns) -> list[np.ndarray]:
    """What the steps of one case of a series have in common."""
    keys = [place, *([times_of(table, columns.time)] if columns.time else [])]
    return keys + ([ordered_codes(table, columns.by)[0]] if columns.by else [])


def placed(
    targets: Table, place: Ints, names: tuple[str, ...], columns: Columns, options: ForecastOptions
) -> Forecasts:
    """Without the forecasts themselves, from a row for each target, sorted by place and time."""
    time = columns.time
    if columns.form == POINT and not options.independent:
        keys = case_keys(targets, place, columns)
        starts = np.flatnonzero(np.r_[True, (np.diff(keys) != 0).any(axis=0)])
        return of_series(targets, starts, place[starts], names, columns)
    horizon = horizon_of(targets, time, columns.case) if time else None
    return replace(_cases(targets, place, names, columns), horizon=horizon)


def of_series(
    targets: Table, starts: Ints, place: Ints, names: tuple[str, ...], columns: Columns
) -> Forecasts:
    """The cases begin at these rows, and are of these places."""
    cases, step = targets.take(starts), first_of(targets, (*TARGET_DATES, *columns.case[-1:]))
    found, named = _cases(cases, place, names, columns), (columns.sites, step, columns.truth)
    if found.date is None or found.times is None:
        # The past ends before the first step, or else with the training data.
        dated = step and (step in TARGET_DATES or holds_dates(cases, step))
        first = times_of(cases, str(step), local=True) if dated else np.full(len(cases), np.inf)
        cutoff = np.nextafter(pd.Series(first).groupby(place).transform("min").to_numpy(), -np.inf)
        return replace(
            found, series=Series(names, place, starts, cutoff, named, len(place) > len(names))
        )
    order = np.lexsort((found.date, place))
    new = np.r_[True, (np.diff([place[order], found.date[order]]) != 0).any(axis=0)]
    cutoffs, sizes = np.bincount(place[order], new), np.diff(starts, append=len(targets))
    longest = np.flatnonzero(np.repeat(place == cutoffs.argmax(), sizes))
    horizon = horizon_of(targets.take(longest), str(columns.time), columns.case)
    series = Series(names, place, starts, found.times[found.date], named, not new.all())
    found = replace(found, series=series, horizon=horizon)
    if len(found.dates) <= 2 * (most := int(cutoffs.max())):
        return found
    # Series that end at different times are lined up at their last cutoff.
    date = np.empty_like(order)
    date[order] = new.cumsum() - 1 - cutoffs.cumsum()[place[order]] + most
    times = np.arange(1.0, most + 1)
    return replace(found, date=date, dates=tuple(f"{at:g}" for at in times), times=times)
