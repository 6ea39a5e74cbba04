"""Forecasts from a long table, with a row for each quantile, sample, category or point."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.forecasts import parts
from holdsup.evidence.forecasts.cases import Batch, Forecasts
from holdsup.evidence.forecasts.columns import Columns
from holdsup.evidence.forecasts.gathering import on_grid, refuse_own_labels, samples, scorable
from holdsup.evidence.forecasts.horizon import times_of
from holdsup.evidence.forecasts.placing import among, placed
from holdsup.evidence.forecasts.truth import names_targets, refuse_mixed_targets, truth_by_key
from holdsup.metrics.of_forecasts import CDF, PMF, QUANTILE, SAMPLE
from holdsup.options import ForecastOptions
from holdsup.tables.keys import (
    finite_numbers,
    first_rows,
    joint_codes,
    ordered_codes,
    refuse_coded_gaps,
)
from holdsup.tables.labels import datasets_in, excluded, methods_in
from holdsup.tables.runs import Runs
from holdsup.tables.table import Table
from holdsup.tables.totals import is_statistic
from holdsup.wording import count, listing


class _Keys(NamedTuple):
    """By run, its `target` and its `forecast`; by forecast, its `first` run and its `method`."""

    target: Ints
    forecast: Ints
    first: Ints
    method: Ints
    methods: tuple[str, ...]


class _Given(NamedTuple):
    """For each size of forecast, which forecasts have it and their `values`. `truth` is by target.
    A forecast is scored if its truth is `known` and it is `whole`."""

    values: list[tuple[Ints, Floats]]
    truth: Floats
    known: Bools
    whole: Bools
    levels: Floats | None = None
    ordered: bool = True
    reading: tuple[str, ...] = ()


def _quantities(
    runs: Runs, keys: _Keys, truths: Table | None, columns: Columns, notes: list[Note]
) -> _Given:
    every, levels = np.arange(len(keys.first)), None
    if columns.form == SAMPLE:
        given = samples(runs, keys.forecast, columns)
    elif columns.form == QUANTILE:
        position, levels = parts.quantile_levels(runs.rows, str(columns.part))
        given = [(every, on_grid(runs, keys.forecast, position, len(levels), columns))]
    else:
        given = [(every, on_grid(runs, keys.forecast, 0, 1, columns))]
    truth = truth_by_key(runs.heads, truths, columns, keys.target, notes)
    known, whole = ~np.isnan(truth)[keys.target[keys.first]], np.zeros(len(every), dtype=bool)
    if levels is not None:
        there = ~np.isnan(values := given[0][1]) & known[:, None]
        shared = parts.shared_grid(runs.rows, keys.methods, keys.method, there, levels, notes)
        given, levels = [(every, values if shared.all() else values[:, shared])], levels[shared]
    for own, values in given:
        whole[own] = ~np.isnan(values).any(axis=1)
    return _Given(given, truth, known, whole, levels)


def _chances(
    runs: Runs, keys: _Keys, truths: Table | None, columns: Columns, notes: list[Note]
) -> _Given:
    position, labels, ordered = parts.categories(runs.rows, str(columns.part))
    chances = on_grid(runs, keys.forecast, position, width := len(labels), columns)
    found = truth_by_key(runs.heads, truths, columns, keys.target * width + position, notes)
    found = np.pad(found, (0, -len(found) % width), constant_values=np.nan).reshape(-1, width)
    truth = _outcomes(found, columns, truths or runs.heads)
    own = truth[keys.target[keys.first]]
    chances, whole = parts.whole_chances(runs.heads.take(keys.first), chances, own, columns.form)
    reading = (f"Categories{' in order' * ordered}: {listing(labels, 8)}",) * (columns.form == PMF)
    given, known = [(np.arange(len(own)), chances)], (~np.isnan(own)).sum(axis=1) > 0
    return _Given(given, np.nan_to_num(truth), known, whole, None, ordered, reading)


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
        named = [*columns.sites, *filter(names_targets, columns.case)]
        coded = (forecasts.codes(name) for name in named)
        lost = listing(x for codes, own in coded for x in own[np.bincount(codes, known) == 0])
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


def _lost_models(methods: Sequence[str], columns: Columns, options: ForecastOptions) -> list[Note]:
    gone = {*methods, *excluded(as_list(options.exclude), columns.models)}
    lost = [name for name in columns.models if name not in gone and not is_statistic(name)]
    message = f"Not compared, for want of {columns.form} forecasts to score: {listing(lost)}."
    return [Note("method_left_out", message)] * bool(lost)


def read_rows(
    table: Table, truths: Table | None, columns: Columns, options: ForecastOptions
) -> Forecasts:
    read = [table, truths] if truths else [table]
    notes = [note for each in read for note in each.notes]
    runs = scorable(table, columns, options, notes)
    heads, observed = runs.heads, truths or runs.heads
    values = finite_numbers(observed, columns.truth)
    refuse_coded_gaps(observed, columns.truth, values, as_list(options.keep))
    refuse_own_labels(runs, columns)
    method, methods = methods_in(heads, str(columns.model), "model_col")
    place, names = datasets_in(heads, columns.sites, "site", limit=columns.most_sites)
    labels = [place, *([times_of(heads, columns.time)] if columns.time else [])]
    target = joint_codes([*labels, *(ordered_codes(heads, c)[0] for c in columns.case)], len(heads))
    first = first_rows(forecast := joint_codes([method, target], len(heads)))
    keys = _Keys(target, forecast, first, method[first], methods)
    given = (_chances if columns.form in (PMF, CDF) else _quantities)(
        runs, keys, truths, columns, notes
    )
    notes += _note_losses(heads.take(first), given.known, given.whole, columns)

    kept, method, target = given.known & given.whole, method[first], target[first]
    method[kept], methods = among(method[kept], methods)
    targets, target[kept] = np.unique(target[kept], return_inverse=True)
    _refuse_strangers(table, methods, len(targets), int(kept.sum()))
    batches = tuple(
        Batch(method[own[rows]], target[own[rows]], values if rows.all() else values[rows])
        for own, values in given.values
        if (rows := kept[own]).any()
    )
    points = np.full((len(methods) * (columns.part is None), len(targets)), np.nan)
    if len(points):
        points[batches[0].method, batches[0].target], batches = batches[0].values[:, 0], ()
    examples = heads.take(one_each := first[kept][first_rows(target[kept])])
    if columns.guessed:
        refuse_mixed_targets(examples, [name for name in columns.case if name != columns.by])
    return replace(
        placed(examples, *among(place[one_each], names), columns, options),
        methods=methods,
        truth=given.truth[targets],
        levels=given.levels,
        batches=batches,
        points=tuple(points),
        ordered=given.ordered,
        origins=tuple(origin for each in read for origin in each.origins),
        notes=(*notes, *_lost_models(methods, columns, options)),
        settings=columns.settings(read, options) | {"reading": given.reading},
    )
