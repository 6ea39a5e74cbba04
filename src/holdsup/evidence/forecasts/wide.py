"""Point forecasts of many series, with a column for each model and perhaps for its intervals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from holdsup import limits
from holdsup.arrays import Floats, Ints
from holdsup.declaring import as_list, column_of
from holdsup.errors import InputError, Setting
from holdsup.evidence.forecasts.cases import Batch, Forecasts
from holdsup.evidence.forecasts.columns import Columns, found, needed
from holdsup.evidence.forecasts.horizon import HORIZON, TARGET_DATES, times_of
from holdsup.evidence.forecasts.placing import of_series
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
    tell_apart,
    without,
)
from holdsup.tables.labels import datasets_in, not_excluded
from holdsup.tables.table import Table, stack
from holdsup.tables.totals import totals_of_cases
from holdsup.wording import fold, listing, matches

_COUNTERS = {"index", "level0", "fold", "window", "split", "h", "horizon", "step"}


def _keys(table: Table, options: ForecastOptions) -> list[str | None]:
    """The columns of the series, the cutoff and the steps."""
    steps = [table.column(name) for name in as_list(options.case_col)]
    steps = steps or [first_of(table, (*TARGET_DATES, "date", "horizon")) or ""]
    return [found(table, "site", options), found(table, "time_col", options), *filter(None, steps)]


def _as_one(tables: Sequence[Table], options: ForecastOptions) -> Table:
    """Tables with the same columns are stacked, and those of other models joined to them."""
    alike = defaultdict(list)
    for table in tables:
        alike[frozenset(map(fold, table.columns))].append(table)
    whole, *others = sorted(map(stack, alike.values()), key=lambda table: -len(table.columns))
    keys = [key for key in _keys(whole, options) if key]
    for other in others:
        own = [key for key in keys if other.find(key)]
        if not own:
            raise InputError(
                f"{other.name} has none of the columns of {whole.name} that name rows."
            )
        agreed = [name for name in other.columns if fold(name) not in _COUNTERS]
        whole = joined(whole, other, own, agreed, outer=own == keys)
    return whole.where(options.where)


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


def _in_order(
    table: Table, columns: Columns, steps: Sequence[str]
) -> tuple[Table, Ints, Ints, tuple]:
    """The table with each case's steps together and in order; and by case, its first row and its
    series, with their names."""
    site, labels = [columns.site] if columns.site else [], [columns.site, columns.time, columns.by]
    starts = table.runs(filter(None, labels))
    heads, keys = table.take(starts), _step_keys(table, steps)
    place, names = datasets_in(heads, site, "site", limit=limits.SERIES)
    parts = [place, *([times_of(heads, columns.time)] if columns.time else [])]
    parts += [ordered_codes(heads, columns.by)[0]] if columns.by else []
    case = joint_codes(parts, len(heads))
    step = keys[0] if len(keys) == 1 else joint_codes(keys, len(table))
    rises = np.r_[True, step[1:] > step[:-1]]
    rises[starts] = True
    if rises.all() and case.max() + 1 == len(starts):
        return table, starts, place, names
    sizes = np.diff(starts, append=len(table))
    case, place = np.repeat(case, sizes), np.repeat(place, sizes)
    key = joint_codes([case, step], len(table))
    what = "forecasts of one series for the same time"
    remedy = [*tell_apart("case_col"), " One of series is named with ", Setting("site")]
    remedy += [", and one of cutoffs with ", Setting("time_col"), "."]
    refuse_duplicates(
        table, key, [*columns.values, *columns.intervals, columns.truth], what, *remedy
    )
    order = np.empty_like(key)
    order[key] = np.arange(len(key))
    starts = np.flatnonzero(np.diff(case[order], prepend=-1))
    return table.take(order), starts, place[order][starts], names


def _with_horizon(table: Table, columns: Columns, steps: Sequence[str], name: str) -> Table:
    """Each step's place among those that its cutoff forecasts, from 1."""
    table, starts, *_ = _in_order(table, replace(columns, by=None), steps)
    ahead = np.arange(1, len(table) + 1) - np.repeat(starts, np.diff(starts, append=len(table)))
    return replace(table.with_columns({name: ahead}), roles={**table.roles, name: ""})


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
    (site, time, *rest), notes = _keys(table, options), list(table.notes)
    steps, truth = [str(step) for step in rest], found(table, "truth", options)
    counted = options.by and not table.find(options.by) and HORIZON.search(options.by)
    by = options.by if counted or not options.by else table.column(options.by)
    models = _models(table, [site, time, *steps, truth, by], options)
    truth = truth or needed(table, "truth", options, " Or give a file of true values as well.")
    if options.independent:
        raise InputError(
            "The series are the evidence here. Leave out ", Setting("independent"), "."
        )
    values = tuple(model.point for model in models.values())
    ends = tuple(
        c for model in models.values() for c in model.quantiles.values() if c not in values
    )
    columns = Columns(
        POINT, truth, site, time, tuple(steps), None if by == site else by, values, intervals=ends
    )
    if site:
        heads, keep = table.take(starts := table.runs([site])), as_list(options.keep)
        if (totals := totals_of_cases(heads, [site], notes, keep)).any():
            table = table.take(~np.repeat(totals, np.diff(starts, append=len(table))))
    if counted:
        table = _with_horizon(table, columns, steps, str(by))
    refuse_coded_gaps(table, truth, y := finite_numbers(table, truth), as_list(options.keep))
    table = without(table, np.isnan(y), "no truth", notes)
    table, starts, place, names = _in_order(table, columns, steps)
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
