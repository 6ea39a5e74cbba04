"""Quantile or sample forecasts from the long tables that forecast hubs use."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.declaring import as_list, column_of
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.forecasts.horizon import horizon_of, times_of
from holdsup.evidence.forecasts.parts import quantile_levels, sample_numbers, shared_grid
from holdsup.evidence.forecasts.truth import joined_truth, one_truth_each
from holdsup.evidence.roles import recorded, roles_of
from holdsup.options import Columns, ForecastOptions
from holdsup.sources import tidied
from holdsup.tables.keys import (
    finite_numbers,
    first_rows,
    is_blank,
    joint_codes,
    ordered_codes,
    refuse_coded_gaps,
    refuse_duplicates,
    tell_apart,
)
from holdsup.tables.labels import datasets_in, excluded, methods_in, refuse_row_ids
from holdsup.tables.reading import read_each
from holdsup.tables.table import Origin, Table, stack
from holdsup.tables.totals import without_totals
from holdsup.wording import count, listing


@dataclass(frozen=True)
class Batch:
    """Forecasts of one size: `values` is forecast × level, or forecast × draw."""

    method: Ints
    case: Ints
    values: Floats


@dataclass(frozen=True)
class Forecasts:
    """Whole forecasts of cases that have a truth. `site`, `date` and `truth` are by case.

    `date` counts the forecast dates in order. `horizon` is how many of them a forecast reaches
    over, if the table tells. `levels` is the shared grid, or None for samples.
    """

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    site: Ints
    date: Ints | None
    truth: Floats
    levels: Floats | None
    batches: tuple[Batch, ...]
    horizon: int | None = None
    origins: tuple[Origin, ...] = ()
    notes: tuple[Note, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)


def _tables(sources: Any, options: ForecastOptions, part: str) -> tuple[Table, Table | None]:
    """The forecasts, and the tables that hold only the truth, if there are any.

    `part` is the column of quantile levels or of sample numbers.
    """
    tables, where = read_each(sources, options), options.where or {}
    truth, prediction = str(options.truth), str(options.predictions)
    forecasts = [table for table in tables if table.find(part) and table.find(prediction)]
    truths = [table for table in tables if table not in forecasts]
    if not forecasts:
        tables[0].column(prediction if tables[0].find(part) else part)
    for table in truths:
        if not table.find(truth):
            raise InputError(
                f"{table.name} has neither the truth ({truth!r}) nor forecasts ({prediction!r} and "
                f"{part!r}). Its columns are {listing(map(repr, table.columns), 25)}."
            )
    ours, theirs = stack(forecasts), stack(truths) if truths else None
    # A condition applies to each table that has its column.
    for_truth = {k: v for k, v in where.items() if theirs and theirs.find(column_of(k)[0])}
    for_forecasts = {
        k: v for k, v in where.items() if ours.find(column_of(k)[0]) or k not in for_truth
    }
    ours = tidied("forecasts", ours, replace(options, where=for_forecasts))[0]
    return ours, theirs and theirs.where(for_truth)


def read_forecasts(sources: Any, options: ForecastOptions) -> Forecasts:
    """Read files or frames. One that has the truth column and no forecasts is the truth."""
    sampled = options.quantile_col is None
    if not sampled and options.draw_col is not None:
        raise InputError(
            "Name either the levels with ",
            Setting("quantile_col"),
            " or the samples with ",
            Setting("draw_col"),
            ".",
        )
    part_name = str(options.draw_col if sampled else options.quantile_col)
    table, truths = _tables(sources, options, part_name)
    read = [table, truths] if truths else [table]
    notes = [note for each in read for note in each.notes]
    model, site, prediction, part = map(
        table.column, (options.model_col, options.site, options.predictions, part_name)
    )
    time = None if options.time_col is None else table.column(options.time_col)
    case_columns = [table.column(name) for name in as_list(options.case_col)]
    roles = [model, site, prediction, part, *([] if truths else [table.column(options.truth)])]
    if len(set(roles)) < len(roles) or {model, prediction, part} & {time, *case_columns}:
        raise InputError("One column is named for two jobs. Give each its own column.")
    refuse_row_ids(table, [model], "model_col")
    refuse_row_ids(table, [site], "site")
    table = without_totals(table, [model, site, *case_columns], notes, as_list(options.keep))
    observed, truth_column = truths or table, read[-1].column(options.truth)
    values = finite_numbers(observed, truth_column)
    refuse_coded_gaps(observed, truth_column, values, as_list(options.keep))
    table = _forecast_rows(table, model, prediction, part, options.exclude, notes)
    if table.count_distinct(part) > 1:
        named = {model: "model_col", site: "site"} | dict.fromkeys(case_columns, "case_col")
        for column in (c for c in named if table.count_distinct(c) == len(table)):
            raise InputError(
                f"{table.name}: every row has its own {column!r}. Check that no row id is given "
                "as ",
                Setting(named[column]),
                ".",
            )
    times = times_of(table, time) if time else np.zeros(len(table))
    method, methods = methods_in(table, model, "model_col")
    place, places = datasets_in(table, [site], "site")
    parts = [place, times, *(ordered_codes(table, column)[0] for column in case_columns)]
    case = joint_codes(parts, len(table))
    forecast = joint_codes([method, case], len(table))
    position, levels = (
        (sample_numbers(table, part), None) if sampled else quantile_levels(table, part)
    )
    key = joint_codes([forecast, position], len(table))
    what = f"one model's forecast of the same case and {part}"
    refuse_duplicates(table, key, [prediction], what, *tell_apart("case_col"))

    truth = _truth(
        table,
        truths,
        str(options.truth),
        case,
        time,
        [model, prediction, part],
        case_columns,
        notes,
    )
    values = finite_numbers(table, prediction)
    keep = _with_truth(table, site, ~np.isnan(truth[case]), forecast, notes)
    if levels is None:
        whole = np.bincount(forecast, np.isnan(values))[forecast] == 0
    else:
        on_grid = shared_grid(
            table, model, forecast, position, levels, keep & ~np.isnan(values), notes
        )
        keep, levels = keep & on_grid[position], levels[on_grid]
        whole = np.bincount(forecast, keep & ~np.isnan(values))[forecast] == len(levels)
    _note_partial(table, model, forecast, ~whole & ~np.isnan(truth[case]), notes)
    rows = np.flatnonzero(keep & whole)
    rows = rows[np.argsort(key[rows])]
    if not len(rows):
        raise InputError(f"{table.name}: no forecast is whole. Check the column {prediction!r}.")

    method, methods = _among(method[rows], methods)
    case_ids, case = np.unique(case[rows], return_inverse=True)
    if len(methods) > 1 and len(case_ids) == len(np.unique(forecast[rows])):
        raise InputError(
            f"{table.name}: no two models forecast the same case. ",
            Setting("site"),
            ", ",
            Setting("time_col"),
            " and ",
            Setting("case_col"),
            " must name columns that are the same for all models.",
        )
    size, remedy = len(methods) * len(case_ids), ("Keep fewer rows with ", Setting("where"), ".")
    limits.check_size(f"{table.name}: models × cases", size, limits.CELLS, *remedy)
    named_roles = roles_of(
        read,
        method=[model],
        site=[site],
        time=[time],
        case=case_columns,
        truth=[truth_column],
        prediction=[prediction],
        **{"draw" if sampled else "quantile": [part]},
    )
    first = rows[first_rows(case)]
    by_case, (site_of_case, sites) = table.take(first), _among(place[first], places)
    return Forecasts(
        methods,
        sites,
        site_of_case,
        np.unique(times_of(by_case, time), return_inverse=True)[1] if time else None,
        truth[case_ids],
        levels,
        _batches(method, case, forecast[rows], values[rows]),
        horizon_of(by_case, time, case_columns) if time else None,
        tuple(source for each in read for source in each.origins),
        tuple(notes),
        recorded(read, named_roles, options),
    )


def _among(codes: Ints, names: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """The codes and names of those that still occur."""
    kept = np.bincount(codes, minlength=len(names)) > 0
    return (np.cumsum(kept) - 1)[codes], tuple(compress(names, kept))


def _forecast_rows(
    table: Table, model: str, prediction: str, part: str, exclude: Columns, notes: list[Note]
) -> Table:
    codes, names = table.codes(model)
    if unwanted := excluded(as_list(exclude), list(filter(None, names))):
        notes.append(Note("excluded", f"Left out as asked: {listing(unwanted)}."))
        table = table.take(~np.isin(names, unwanted)[codes])
    empty, partless = np.isnan(table.numbers(prediction)), is_blank(table, part)
    if (empty | partless).all():
        raise InputError(
            f"{table.name}: no row is left with both {prediction!r} and {part!r}. Check those "
            "columns, ",
            Setting("where"),
            " and ",
            Setting("exclude"),
            ".",
        )
    if bare := (empty & partless).sum():
        notes.append(Note("no_forecast", f"Left out {count(bare, 'row')} with no forecast."))
    if points := (~empty & partless).sum():
        message = f"Left out {count(points, 'row')} with no {part}, such as point forecasts."
        notes.append(Note("point_rows", message))
    return table.take(~partless)


def _truth(
    table: Table,
    truths: Table | None,
    column: str,
    case: Ints,
    time: str | None,
    own: Sequence[str],
    case_columns: Sequence[str],
    notes: list[Note],
) -> Floats:
    if truths is None:
        return one_truth_each(table, table.column(column), case, *tell_apart("case_col"))
    by_row, matched_on = joined_truth(
        table, truths, column, time, [*own, table.find(column) or ""], case_columns
    )
    notes.append(
        Note("truth_joined", f"The truth in {truths.label} was matched on {listing(matched_on)}.")
    )
    joined = replace(table, frame=table.frame.assign(**{"the truth": by_row}))
    return one_truth_each(joined, "the truth", case, *tell_apart("case_col"))


def _with_truth(table: Table, site: str, known: Bools, forecast: Ints, notes: list[Note]) -> Bools:
    if not known.any():
        raise InputError(
            f"{table.name}: no forecast has a truth to be scored against. Check ",
            Setting("truth"),
            ".",
        )
    if unknown := len(np.unique(forecast[~known])):
        codes, sites = table.codes(site)
        lost = listing(sites[np.bincount(codes, known) == 0])
        message = f"Left out {count(unknown, 'forecast')} with no truth"
        notes.append(
            Note("no_truth", f"{message}, and so all of {lost}." if lost else f"{message}.")
        )
    return known


def _note_partial(table: Table, model: str, forecast: Ints, rows: Bools, notes: list[Note]) -> None:
    if rows.any():
        lacking = count(len(np.unique(forecast[rows])), "forecast")
        whose = listing(table.take(rows).codes(model)[1])
        notes.append(
            Note("partial_forecasts", f"Left out {lacking} of {whose} with missing values.")
        )


def _batches(method: Ints, case: Ints, forecast: Ints, values: Floats) -> tuple[Batch, ...]:
    """Rows that are sorted by forecast, cut into a rectangle for each size of forecast."""
    _, starts, sizes = np.unique(forecast, return_index=True, return_counts=True)
    firsts = {size: starts[sizes == size] for size in np.unique(sizes)}
    return tuple(
        Batch(method[first], case[first], values[first[:, np.newaxis] + np.arange(size)])
        for size, first in firsts.items()
    )
