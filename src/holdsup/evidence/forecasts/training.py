"""How far off the seasonal naive forecast was in each series' past, which scales MASE and RMSSE."""

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Floats, ratio
from holdsup.errors import InputError, Setting
from holdsup.evidence.forecasts.cases import Series
from holdsup.evidence.forecasts.horizon import TARGET_DATES, times_of
from holdsup.evidence.forecasts.transforms import transformed
from holdsup.options import ForecastOptions, Reading
from holdsup.tables.keys import finite_numbers, first_of, first_rows, refuse_duplicates
from holdsup.tables.labels import datasets_in
from holdsup.tables.reading import read_one
from holdsup.tables.runs import Runs
from holdsup.tables.table import Origin


def naive_errors(series: Series, options: ForecastOptions) -> tuple[Floats, tuple[Origin, ...]]:
    """(Mean absolute, mean squared) × case, from the values up to its cutoff; NaN if too few."""
    table, season = read_one(options.train, Reading(encoding=options.encoding)), options.season or 1
    sites, step, truth = series.columns
    step = first_of(table, filter(None, (step, *TARGET_DATES, "date"))) or table.column(
        step or "ds"
    )
    places = [table.column(site) for site in sites]
    runs = Runs.of(table, places)
    own, names = datasets_in(runs.heads, places, "site", limit=limits.SERIES)
    place = runs.by_row(pd.Index(series.names).get_indexer(names)[own])
    if not (place >= 0).any():
        raise InputError(
            f"{table.name} has none of the series that were forecast: it has {names[0]!r}, and "
            f"they {series.names[0]!r}. Spell them alike, or check ",
            Setting("train"),
            ".",
        )
    table, place = (
        (table, place) if (place >= 0).all() else (table.take(place >= 0), place[place >= 0])
    )
    time, times = pd.factorize(times_of(table, step), sort=True)
    order = np.argsort(key := place * len(times) + time, kind="stable")
    if (np.diff(key[order]) == 0).any():
        what = "one series' value at the same time"
        refuse_duplicates(table, pd.factorize(key)[0], [truth], what)
    y, place = transformed(finite_numbers(table, truth)[order], options.transform), place[order]
    errors = np.full(len(y), np.nan)
    errors[season:] = np.where(place[season:] == place[:-season], y[season:] - y[:-season], np.nan)
    terms = np.nan_to_num(np.column_stack([np.abs(errors), errors**2, ~np.isnan(errors)]))
    # Series by series, since one running sum would lose a small series after a large one.
    sums = pd.DataFrame(terms).groupby(place).cumsum().to_numpy()
    # By the clock on the wall, since only one of the two tables may name its time zone.
    times = np.maximum.accumulate(times_of(table.take(first_rows(time)), step, local=True))
    known = np.searchsorted(times, series.cutoff, side="right")
    last = np.searchsorted(key[order], series.of_case * len(times) + known) - 1
    sums = sums[last].T * ((last >= 0) & (place[last] == series.of_case))
    return ratio(sums[:2], sums[2]), table.origins
