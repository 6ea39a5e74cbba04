"""Point forecasts of many series, with a column for each model and perhaps for its intervals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.declaring import as_list, column_of
from holdsup.errors import InputError, Setting
from holdsup.evidence.forecasts.cases import Batch, Forecasts
from holdsup.evidence.forecasts.columns import Columns, found, needed, sites_in, with_horizon
from holdsup.evidence.forecasts.horizon import TARGET_DATES
from holdsup.evidence.forecasts.placing import case_keys, of_series
from holdsup.metrics.of_forecasts import POINT
from holdsup.options import ForecastOptions
from holdsup.sources import nixtla
from holdsup.tables.header import UNNAMED
from holdsup.tables.joins import joined
from holdsup.tables.keys import (
    finite_numbers,
    first_of,
    joint_codes,
    ordered_codes,
    refuse_coded_gaps,
    refuse_duplicates,
    without,
)
from holdsup.tables.labels import datasets_in, not_excluded
from holdsup.tables.runs import Runs
from holdsup.tables.table import Table, stack
from holdsup.tables.totals import totals_of_cases
from holdsup.wording import fold, listing, matches

_COUNTERS = {"index", "level0", "fold", "window", "split", "h", "horizon", "step"}


def _steps(table: Table, options: ForecastOptions) -> tuple[str, ...]:
    usual = filter(None, [first_of(table, (*TARGET_DATES, "date", "horizon"))])
    return tuple(map(table.column, as_list(options.case_col) or usual))


def _as_one(tables: Sequence[Table], options: ForecastOptions) -> Table:
    """Tables with the same columns are stacked, and those of other models joined to them."""
    alike = defaultdict(list)
    for table in tables:
        alike[frozenset(map(fold, table.columns))].append(table)
    whole, *others = sorted(map(stack, alike.values()), key=lambda table: -len(table.columns))
    time = found(whole, "time_col", options)
    keys = [*sites_in(whole, options), *filter(None, [time]), *_steps(whole, options)]
    for other in others:
        own = [key for key in keys if other.find(key)]
        if not own:
            raise InputError(
                f"{other.name} has none of the columns of {whole.name} that name rows."
            )
        agreed = [name for name in other.columns if fold(name) not in _COUNTERS]
        whole = joined(whole, other, own, agreed, outer=own == keys)
    return with_horizon(whole, options).where(options.where)


def _models(table: Table, taken: Sequence[str | None], options: ForecastOptions) -> dict:
    taken = [*taken, *(table.find(column_of(key)[0]) for key in options.where or ())]
    free = [name for name in table.columns if name not in taken and not UNNAMED.fullmatch(name)]
    models = nixtla.models_among(free)
    if patterns := [str(pattern) for pattern in as_list(options.predictions)]:
        for pattern in (pattern for pattern in patterns if not matches(pattern, models)):
            raise InputError(
                f"{table.name}: there is no column {pattern!r} of a model. Choose from "
                f"{listing(map(repr, models), 25)}."
            )
        names = {name for pattern in patterns for name in matches(pattern, models)}
    elif table.find(nixtla.SERIES) and table.find(nixtla.STEP):
        names = {
            name
            for name, model in models.items()
            if fold(name) not in _COUNTERS and model.point
            if table.first(model.point).is_numeric(model.point) or _is_numeric(table, model.point)
        }
    else:
        names = set()
    if not names:
        raise InputError(
            f"{table.name}: it is not plain where the forecasts are. Name each model's in ",
            Setting("predictions"),
            ", or else the one column of values with that and the models' with ",
            Setting("model_col"),
            f". Choose from {listing(map(repr, table.columns), 25)}.",
        )
    for name in (name for name in names if models[name].point is None):
        raise InputError(
            f"{table.name}: {name} has neither a point forecast nor a median. Add one."
        )
    order = sorted(names)
    kept = not_excluded(options.exclude, order)
    return {name: models[name] for name, keep in zip(order, kept, strict=True) if keep}


def _is_numeric(table: Table, column: str) -> bool:
    """For a column whose first cells are empty."""
    return not table.first(column).filled(column) and table.is_numeric(column)


def _step_keys(table: Table, columns: Sequence[str]) -> list[np.ndarray]:
    return [
        values.to_numpy()
        if (values := table.frame[name]).dtype.kind in "iM" and isinstance(values.dtype, np.dtype)
        else ordered_codes(table, name)[0]
        for name in columns
    ]


def _in_order(table: Table, columns: Columns) -> tuple[Table, Ints, Ints, tuple]:
    """The table with each case's steps together and in order; and by case, its first row and its
    series, with their names."""
    runs = Runs.of(table, filter(None, [*columns.sites, columns.time, columns.by]))
    starts, keys = runs.starts, _step_keys(table, columns.case)
    place, names = datasets_in(runs.heads, columns.sites, "site", limit=columns.most_sites)
    case = joint_codes(case_keys(runs.heads, place, columns), len(starts))
    step = keys[0] if len(keys) == 1 else joint_codes(keys, len(table))
    rises = np.r_[True, step[1:] > step[:-1]]
    rises[starts] = True
    if rises.all() and case.max() + 1 == len(starts):
        return table, starts, place, names
    case, place = runs.by_row(case), runs.by_row(place)
    key = joint_codes([case, step], len(table))
    what, values = "forecasts of one series for the same time", columns.values + columns.intervals
    refuse_duplicates(table, key, [*values, columns.truth], what, *columns.refusal_of_twins())
    order = np.empty_like(key)
    order[key] = np.arange(len(key))
    starts = np.flatnonzero(np.diff(case[order], prepend=-1))
    return table.take(order), starts, place[order][starts], names


def _intervals(table: Table, models: Sequence[nixtla.Model]) -> tuple[Floats | None, tuple]:
    """The levels that all models with any have, and their quantiles."""
    grids = [set(model.quantiles) for model in models if len(model.quantiles) > 1]
    if len(levels := sorted(set.intersection(*grids)) if grids else []) < 2:
        return None, ()
    batches = []
    for method, model in enumerate(models):
        if len(model.quantiles) > 1:
            values = np.array([finite_numbers(table, model.quantiles[q]) for q in levels]).T
            rows = np.flatnonzero(~np.isnan(values).any(axis=1))
            whole = values if len(rows) == len(values) else values[rows]
            batches.append(Batch(np.full(len(rows), method), rows, whole))
    return np.array(levels), tuple(batches)


def read_columns(tables: Sequence[Table], options: ForecastOptions) -> Forecasts:
    table = read = _as_one(tables, options)
    notes, sites, steps = list(table.notes), sites_in(table, options), _steps(table, options)
    time, truth = (found(table, role, options) for role in ("time_col", "truth"))
    by = options.by and table.column(options.by)
    models = _models(table, [*sites, time, *steps, truth, by], options)
    truth = truth or needed(table, "truth", options, " Or give a file of true values as well.")
    if options.independent:
        raise InputError(
            "The series are the evidence here. Leave out ", Setting("independent"), "."
        )
    values = tuple(model.point for model in models.values())
    ends = tuple(
        c for model in models.values() for c in model.quantiles.values() if c not in values
    )
    by = None if (by,) == sites else by
    columns = Columns(POINT, truth, sites, time, steps, by, values, intervals=ends)
    runs = Runs.of(table, sites)
    table = runs.without(totals_of_cases(runs.heads, sites, notes, as_list(options.keep))).rows
    refuse_coded_gaps(table, truth, y := finite_numbers(table, truth), as_list(options.keep))
    table = without(table, np.isnan(y), "no truth", notes)
    table, starts, place, names = _in_order(table, columns)
    levels, batches = _intervals(table, list(models.values()))
    return replace(
        of_series(table, starts, place, names, columns),
        methods=tuple(models),
        truth=table.numbers(truth),
        levels=levels,
        batches=batches,
        points=tuple(finite_numbers(table, model.point) for model in models.values()),
        origins=read.origins,
        notes=tuple(notes),
        settings=columns.settings([read], options),
    )
