"""Forecasts from a long table, with a row for each quantile, sample, category or point.

Rows that follow each other and differ only in their part and value are a run. Labels are checked
and matched on the first row of each run, its head, since a hub has millions of rows.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.forecasts import parts
from holdsup.evidence.forecasts.cases import Batch, Forecasts
from holdsup.evidence.forecasts.columns import Columns
from holdsup.evidence.forecasts.horizon import times_of
from holdsup.evidence.forecasts.placing import among, placed
from holdsup.evidence.forecasts.truth import refuse_mixed_targets, truth_by_key
from holdsup.metrics.of_forecasts import CDF, PMF, POINT, QUANTILE, SAMPLE
from holdsup.options import ForecastOptions
from holdsup.tables.header import UNNAMED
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
from holdsup.tables.table import Table
from holdsup.tables.totals import totals_of_cases
from holdsup.wording import count, listing


class _Runs(NamedTuple):
    rows: Table
    heads: Table
    sizes: Ints

    @classmethod
    def of(cls, rows: Table, columns: Columns) -> "_Runs":
        # The truth of a category is found by its name.
        own = columns.values if columns.form in (PMF, CDF) else (*columns.values, columns.part)
        starts = rows.runs(c for c in rows.columns if c not in own and not UNNAMED.fullmatch(c))
        return cls(rows, rows.take(starts), np.diff(starts, append=len(rows)))

    def without(self, runs: Bools) -> "_Runs":
        if not runs.any():
            return self
        rows = self.rows.take(np.repeat(~runs, self.sizes))
        return _Runs(rows, self.heads.take(~runs), self.sizes[~runs])


def _scorable(table: Table, columns: Columns, options: ForecastOptions, notes: list[Note]) -> _Runs:
    """Less totals, excluded models, and rows that are no part of such a forecast."""
    runs, model = _Runs.of(table, columns), str(columns.model)
    places = [columns.site] if columns.site else []
    refuse_row_ids(runs.heads, [model], "model_col")
    refuse_row_ids(runs.heads, places, "site", _most_sites(columns))
    named = [model, *places, *columns.case]
    runs = runs.without(totals_of_cases(runs.heads, named, notes, as_list(options.keep)))
    codes, names = runs.heads.codes(model)
    if unwanted := excluded(as_list(options.exclude), list(filter(None, names))):
        notes.append(Note("excluded", f"Left out as asked: {listing(unwanted)}."))
        runs = runs.without(np.isin(names, unwanted)[codes])
    table, (value,), part = runs.rows, columns.values, columns.part
    empty = np.isnan(table.numbers(value))
    partless = (
        is_blank(table, part)
        if part
        else empty & np.repeat(is_blank(runs.heads, model), runs.sizes)
    )
    if (empty | partless).all():
        raise InputError(
            f"{table.name}: no row is left with {listing(map(repr, filter(None, (value, part))))}. "
            "Check those columns, ",
            *(Setting("where"), " and ", Setting("exclude"), "."),
        )
    if not partless.any():
        return runs
    if bare := (empty & partless).sum():
        notes.append(Note("no_forecast", f"Left out {count(bare, 'row')} with no forecast."))
    if points := (~empty & partless).sum():
        message = f"Left out {count(points, 'row')} with no {part}, such as point forecasts."
        notes.append(Note("point_rows", message))
    return _Runs.of(table.take(~partless), columns)


def _most_sites(columns: Columns) -> int:
    return limits.SERIES if columns.form == POINT else limits.DATASETS


def _refuse_own_labels(runs: _Runs, columns: Columns) -> None:
    named = {columns.model: "model_col", columns.site: "site"} | dict.fromkeys(
        columns.case, "case_col"
    )
    for column in filter(None, named) if columns.part else ():
        if runs.heads.count_distinct(column) == len(runs.rows) and (
            runs.rows.count_distinct(str(columns.part)) > 1
        ):
            raise InputError(
                f"{runs.rows.name}: every row has its own {column!r}. Check that no row id is "
                "given as ",
                Setting(named[column]),
                ".",
            )


def _refuse_twins(table: Table, key: Ints, columns: Columns) -> None:
    what = "one model's forecast of the same case" + f" and {columns.part}" * bool(columns.part)
    remedy = [*tell_apart("case_col")]
    if not columns.site:
        remedy += [" One of locations or series is named with ", Setting("site"), "."]
    if columns.form == POINT:
        remedy += [" One of levels is named with ", Setting("quantile_col"), ", and one of samples"]
        remedy += [" with ", Setting("draw_col"), "."]
    refuse_duplicates(table, joint_codes([key], len(key)), columns.values, what, *remedy)


def _on_grid(runs: _Runs, forecast: Ints, position: Any, width: int, columns: Columns) -> Floats:
    """Forecast × part, NaN for a gap. `forecast` is by run, and `position` by row."""
    table, size = runs.rows, (int(forecast.max()) + 1) * width
    remedy = "Check ", Setting("quantile_col"), ", or use ", Setting("draw_col"), "."
    limits.check_size(f"{table.name}: forecasts × levels", size, 4 * limits.CELLS, *remedy)
    key, seen = np.repeat(forecast * width, runs.sizes), np.zeros(size, dtype=bool)
    key += position
    seen[key] = True
    if np.count_nonzero(seen) < len(key):
        _refuse_twins(table, key, columns)
    values = np.full(size, np.nan)
    values[key] = finite_numbers(table, columns.values[0])
    return values.reshape(-1, width)


def _samples(runs: _Runs, forecast: Ints, columns: Columns) -> list[tuple[Ints, Floats]]:
    """For each size of forecast: which forecasts have it, and their samples."""
    table, of_row = runs.rows, np.repeat(forecast, runs.sizes)
    position = parts.sample_numbers(table, str(columns.part))
    order = np.argsort(key := of_row * (position.max() + 1) + position, kind="stable")
    if (np.diff(key[order]) == 0).any():
        _refuse_twins(table, key, columns)
    values, sizes = finite_numbers(table, columns.values[0])[order], np.bincount(of_row)
    starts, of_size = sizes.cumsum() - sizes, (np.flatnonzero(sizes == n) for n in np.unique(sizes))
    return [(own, values[starts[own, None] + np.arange(sizes[own[0]])]) for own in of_size]


def _outcomes(truth: Floats, columns: Columns, source: Table) -> Floats:
    """Target × category: 1 or 0, and for a target with no truth NaN throughout."""
    stated, ones = ~np.isnan(truth), (truth == 1).sum(axis=1)
    if ((truth != 0) & (truth != 1) & stated).any() or (columns.form == PMF and ones.max() > 1):
        raise InputError(
            f"{source.name}: the truth of {columns.form} forecasts is 1 or 0 for each "
            f"{columns.part}, and {columns.truth!r} is not. Give the hub's oracle output."
        )
    if columns.form == CDF:
        return truth
    return np.where(ones[:, None] == 1, np.nan_to_num(truth), np.nan)


def _note_losses(forecasts: Table, known: Bools, whole: Bools, columns: Columns) -> list[Note]:
    """The table has a row for each forecast."""
    notes, name = [], forecasts.name
    if not known.any():
        raise InputError(
            f"{name}: no forecast has a truth to be scored against. Check ", Setting("truth"), "."
        )
    if not (known & whole).any():
        raise InputError(f"{name}: no forecast is whole. Check the column {columns.values[0]!r}.")
    if not known.all():
        codes, sites = forecasts.codes(columns.site or str(columns.model))
        lost = listing(sites[np.bincount(codes, known) == 0])
        message = f"Left out {count(int((~known).sum()), 'forecast')} with no truth"
        notes.append(Note("no_truth", f"{message}{f', and so all of {lost}' * bool(lost)}."))
    if (partial := known & ~whole).any():
        lacking = count(int(partial.sum()), "forecast")
        whose = listing(forecasts.take(partial).codes(str(columns.model))[1])
        notes.append(
            Note("partial_forecasts", f"Left out {lacking} of {whose} with missing values.")
        )
    return notes


def _refuse_strangers(table: Table, methods: Sequence[str], cases: int, forecasts: int) -> None:
    if len(methods) > 1 and cases == forecasts:
        raise InputError(
            f"{table.name}: no two models forecast the same case. ",
            *(Setting("site"), ", ", Setting("time_col"), " and ", Setting("case_col")),
            " must name columns that are the same for all models.",
        )
    remedy = "Keep fewer rows with ", Setting("where"), "."
    limits.check_size(f"{table.name}: models × cases", len(methods) * cases, limits.CELLS, *remedy)


def read_rows(
    table: Table, truths: Table | None, columns: Columns, options: ForecastOptions
) -> Forecasts:
    read, form, part = [table, truths] if truths else [table], columns.form, str(columns.part)
    notes = [note for each in read for note in each.notes]
    runs = _scorable(table, columns, options, notes)
    heads, observed = runs.heads, truths or runs.heads
    values = finite_numbers(observed, columns.truth)
    refuse_coded_gaps(observed, columns.truth, values, as_list(options.keep))
    _refuse_own_labels(runs, columns)
    method, methods = methods_in(heads, str(columns.model), "model_col")
    places = [columns.site] if columns.site else []
    place, names = datasets_in(heads, places, "site", limit=_most_sites(columns))
    keys = [place, *([times_of(heads, columns.time)] if columns.time else [])]
    target = joint_codes([*keys, *(ordered_codes(heads, c)[0] for c in columns.case)], len(heads))
    forecast = joint_codes([method, target], len(heads))
    first = first_rows(forecast)
    method, levels, ordered, reading = method[first], None, True, []

    position: Any = 0
    if form == QUANTILE:
        position, levels = parts.quantile_levels(runs.rows, part)
    elif form in (PMF, CDF):
        position, labels, ordered = parts.categories(runs.rows, part)
    width = len(levels) if levels is not None else len(labels) if form in (PMF, CDF) else 1
    if form == SAMPLE:
        given = _samples(runs, forecast, columns)
    else:
        given = [(np.arange(len(first)), _on_grid(runs, forecast, position, width, columns))]
    if form in (PMF, CDF):
        truth = np.full((target.max() + 1) * width, np.nan)
        found = truth_by_key(heads, truths, columns, target * width + position, notes)
        truth[: len(found)] = found
        truth = _outcomes(truth.reshape(-1, width), columns, observed)
        known, target = (~np.isnan(truth)).sum(axis=1)[target[first]] > 0, target[first]
        chances, whole = parts.whole_chances(heads.take(first), given[0][1], truth[target], form)
        given, truth = [(given[0][0], chances)], np.nan_to_num(truth)
        if form == PMF:
            reading = [f"Categories{' in order' * ordered}: {listing(labels, 8)}"]
    else:
        truth, target = truth_by_key(heads, truths, columns, target, notes), target[first]
        known, whole = ~np.isnan(truth)[target], np.zeros(len(first), dtype=bool)
        if levels is not None:
            ((own, values),) = given
            there = ~np.isnan(values) & known[:, None]
            shared = parts.shared_grid(table, methods, method, there, levels, notes)
            given, levels = [(own, values if shared.all() else values[:, shared])], levels[shared]
        for own, values in given:
            whole[own] = ~np.isnan(values).any(axis=1)
    notes += _note_losses(heads.take(first), known, whole, columns)

    kept = known & whole
    method[kept], methods = among(method[kept], methods)
    targets, target[kept] = np.unique(target[kept], return_inverse=True)
    _refuse_strangers(table, methods, len(targets), int(kept.sum()))
    batches = tuple(
        Batch(method[own[rows]], target[own[rows]], values if rows.all() else values[rows])
        for own, values in given
        if (rows := kept[own]).any()
    )
    points = np.full((len(methods), len(targets) * (columns.part is None)), np.nan)
    if columns.part is None:
        points[batches[0].method, batches[0].target], batches = batches[0].values[:, 0], ()
    examples = first[kept][first_rows(target[kept])]
    if columns.guessed:
        refuse_mixed_targets(heads.take(examples), [c for c in columns.case if c != columns.by])
    forecasts = placed(heads.take(examples), *among(place[examples], names), columns, options)
    return replace(
        forecasts,
        methods=methods,
        truth=truth[targets],
        levels=levels,
        batches=batches,
        points=tuple(points) if points.size else (),
        ordered=ordered,
        origins=tuple(origin for each in read for origin in each.origins),
        notes=tuple(notes),
        settings=columns.settings(read, options) | {"reading": reading},
    )
