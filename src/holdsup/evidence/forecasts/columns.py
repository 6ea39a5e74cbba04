"""Which tables hold forecasts and which the truth, and what each of their columns holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from holdsup import limits
from holdsup.declaring import as_list, column_of
from holdsup.errors import InputError, Part, Setting
from holdsup.evidence.forecasts.horizon import TARGET_DATES
from holdsup.evidence.roles import recorded, roles_of
from holdsup.metrics.of_forecasts import MEAN, MEDIAN, POINT, QUANTILE, SAMPLE
from holdsup.options import ForecastOptions
from holdsup.sources import hubs
from holdsup.tables.header import UNNAMED
from holdsup.tables.keys import columns_named, first_of, joint_codes, ordered_codes
from holdsup.tables.runs import Runs
from holdsup.tables.table import Table, stack
from holdsup.wording import fold, listing

_USUAL = {
    "predictions": ("value", "predicted", "prediction", "forecast", "yhat", "y_pred"),
    "truth": ("oracle_value", "observation", "observed", "true_value", "truth", "actual", "y"),
    "model_col": ("model_id", "model", "model_name", "method"),
    "site": ("location", "unique_id", "series", "geo_value", "site", "region"),
    "time_col": ("reference_date", "origin_date", "forecast_date", "cutoff"),
    "quantile_col": ("quantile_level", "quantile"),
    "draw_col": ("sample_id", "sample", "draw"),
    "case_col": ("horizon", "target", "target_type", "target_variable", *TARGET_DATES),
}
_OF_MODELS = {"teamabbr", "modelabbr", "team", "model", "modelid"}


@dataclass(frozen=True)
class Columns:
    """`part` tells the rows of one forecast apart. `guessed` says that the `case` columns were.

    `models` are the labels that the column `model` had before any row was left out unasked.
    """

    form: str
    truth: str
    sites: tuple[str, ...]
    time: str | None
    case: tuple[str, ...]
    by: str | None
    values: tuple[str, ...]
    model: str | None = None
    part: str | None = None
    guessed: bool = False
    intervals: tuple[str, ...] = ()
    models: tuple[str, ...] = ()

    @property
    def most_sites(self) -> int:
        return limits.SERIES if self.form == POINT else limits.DATASETS

    def refusal_of_twins(self) -> list[Part]:
        """The remedy for two rows that nothing tells apart."""
        jobs = {"site": "locations or series", "time_col": "dates of forecasting"}
        jobs = {"site": jobs["site"]} if self.time else jobs
        if self.form == POINT and self.model:
            jobs |= {"quantile_col": "levels", "draw_col": "samples"}
        remedy: list[Part] = ["Name such a column with "]
        for option, held in jobs.items():
            remedy += [Setting(option), f" if it holds {held}, "]
        return [
            *remedy,
            "or else ",
            Setting("case_col"),
            ". Or keep one value with ",
            Setting("where"),
            ".",
        ]

    def settings(self, tables: Sequence[Table], options: ForecastOptions) -> dict[str, Any]:
        """As a result records them."""
        part = (
            "draw" if self.form == SAMPLE else "quantile" if self.form == QUANTILE else "category"
        )
        roles = roles_of(
            tables,
            method=[self.model],
            site=[self.by] if self.by else self.sites,
            time=[self.time],
            case=[*self.sites, *self.case * (self.form != POINT)],
            step=[*self.case, *["date"] * (len(tables) > 1)],
            interval=self.intervals,
            truth=[self.truth],
            **{"prediction" if self.model else "method_values": self.values, part: [self.part]},
        )
        prediction = self.values[0] if self.model else list(self.values)
        site = list(self.sites) if len(self.sites) > 1 else next(iter(self.sites), None)
        names = {"truth": self.truth, "site": site, "model": self.model}
        names |= {"time": self.time, "quantile": None, "draw": None, part: self.part}
        return recorded(tables, roles, options) | {
            "by": self.by,
            "unit": self.by or ("series" if self.form == POINT else "location"),
            "site": None if options.site is None else site,
            "predictions": prediction if options.predictions else None,
            "columns": names | {"prediction": prediction, "case": list(self.case)},
        }


def names_for(role: str, options: ForecastOptions) -> tuple[str, ...]:
    """Those that were given, or else the usual ones."""
    return tuple(map(str, as_list(getattr(options, role)))) or _USUAL[role]


def found(table: Table, role: str, options: ForecastOptions) -> str | None:
    given = as_list(getattr(options, role))
    return table.column(given[0]) if given else first_of(table, _USUAL[role])


def sites_in(table: Table, options: ForecastOptions) -> tuple[str, ...]:
    named = as_list(options.site) or filter(None, [first_of(table, _USUAL["site"])])
    return tuple(dict.fromkeys(map(table.column, named)))


def with_horizon(table: Table, options: ForecastOptions) -> Table:
    """If it is asked for and is no column: each step's place after its cutoff, from 1."""
    asked = [options.by, *(column_of(key)[0] for key in options.where or ())]
    names = [name for name in asked if name and fold(name) == "horizon" and not table.find(name)]
    step = first_of(table, (*TARGET_DATES, *as_list(options.case_col)[-1:], "date"))
    if not (names and step):
        return table
    keys = filter(None, (*sites_in(table, options), found(table, "time_col", options)))
    window = joint_codes([ordered_codes(table, key)[0] for key in keys], len(table))
    ahead = pd.Series(ordered_codes(table, step)[0]).groupby(window).rank(method="dense")
    return table.with_columns({names[0]: ahead.astype(int)})


def needed(table: Table, role: str, options: ForecastOptions, *more: Any) -> str:
    if (column := found(table, role, options)) is None:
        raise InputError(
            f"{table.name}: no column has a usual name such as {_USUAL[role][0]!r}. Say with ",
            Setting(role),
            f" which it is of {listing(map(repr, table.columns), 25)}.",
            *more,
        )
    return column


def _has_parts(table: Table, options: ForecastOptions) -> bool:
    given = as_list(options.quantile_col or options.draw_col)
    return bool(first_of(table, given or (hubs.TYPE, *_USUAL["quantile_col"], *_USUAL["draw_col"])))


def _has_models(table: Table, options: ForecastOptions) -> bool:
    named = table.origins[0].is_file and hubs.model_of(table.origins[0])
    return bool(first_of(table, names_for("model_col", options)) or named)


def is_long(tables: Sequence[Table], options: ForecastOptions) -> bool:
    """Whether the models are in rows, as opposed to a column for each."""
    if options.model_col or options.quantile_col or options.draw_col:
        return True
    values = names_for("predictions", options)
    return any(
        first_of(table, names_for("model_col", options))
        or _has_parts(table, options)
        or (
            len(as_list(options.predictions)) < 2
            and first_of(table, values)
            and _has_models(table, options)
        )
        for table in tables
    )


def _apart(tables: Sequence[Table], options: ForecastOptions) -> tuple[Table, Table | None]:
    """The forecasts, and the tables that hold only the truth, if there are any."""
    if len(as_list(options.predictions)) > 1:
        raise InputError(
            "A table with a row for each model has one column of forecasts. Give one to ",
            Setting("predictions"),
            ".",
        )
    valued = [table for table in tables if first_of(table, names_for("predictions", options))]
    forecasts = [table for table in valued if _has_parts(table, options)]
    if not (forecasts or options.quantile_col or options.draw_col):
        forecasts = [table for table in valued if _has_models(table, options)]
    if not forecasts:
        first = (valued or tables)[0]
        needed(first, "predictions", options)
        for role in "quantile_col", "draw_col":
            found(first, role, options)
        needed(first, "model_col", options)
    truths = [table for table in tables if table not in forecasts]
    names = names_for("truth", options) + ("value",) * (options.truth is None)
    for table in (table for table in truths if not first_of(table, names)):
        raise InputError(
            f"{table.name} has neither the truth ({names[0]!r}) nor forecasts. Its columns are "
            f"{listing(map(repr, table.columns), 25)}. Leave it out, or check ",
            Setting("truth"),
            ".",
        )
    return stack(forecasts), stack(truths) if truths else None


def _form(table: Table, options: ForecastOptions) -> tuple[Table, str, str | None]:
    """The rows of one form, and the column of their parts."""
    quantile, draw = (found(table, role, options) for role in ("quantile_col", "draw_col"))
    if table.find(hubs.TYPE):
        table, form = hubs.of_one_type(table, options)
        part = options.quantile_col or options.draw_col or hubs.TYPE_ID
        return table, form, None if form in (MEAN, MEDIAN) else table.column(part)
    if options.draw_col or (draw and not quantile):
        return table, SAMPLE, draw
    return table, QUANTILE if quantile else POINT, quantile


def _case_columns(table: Table, taken: Sequence[str | None]) -> list[str]:
    """In a hub's format, every other column that all files have says what was forecast."""
    usual = [table.find(name) for name in _USUAL["case_col"]]
    others = table.columns if table.find(hubs.TYPE) else []
    apart = {*taken, table.find(hubs.TYPE), table.find(hubs.TYPE_ID)}
    return [
        name
        for name in dict.fromkeys([*usual, *others])
        if name and name not in apart and name not in table.unlisted
        if not UNNAMED.fullmatch(name) and fold(name) not in _OF_MODELS
    ]


def long_tables(
    tables: Sequence[Table], options: ForecastOptions
) -> tuple[Table, Table | None, Columns]:
    """The forecasts that were asked for, their truth if it is apart, and the columns."""
    (table, truths), where = _apart(tables, options), options.where or {}
    model = options.model_col or first_of(table, _USUAL["model_col"])
    if model is None and not _has_models(table, options):
        needed(table, "model_col", options)
    table = hubs.with_models(table, model := str(model or _USUAL["model_col"][0]))
    table, model = with_horizon(table, options), table.column(model)
    # A condition applies to each table that has its column.
    for_truth = {k: v for k, v in where.items() if truths and truths.find(column_of(k)[0])}
    own = {k: v for k, v in where.items() if table.find(column_of(k)[0]) or k not in for_truth}
    table = table.where(own)
    models = Runs.of(table, [model]).heads.filled(model)
    table, form, part = _form(table, options)
    if truths:
        asked = {k: v for k, v in for_truth.items() if fold(column_of(k)[0]) != fold(hubs.TYPE)}
        truths = hubs.truth_for(truths.where(asked), table, form)
        truth = found(truths, "truth", options) or truths.column("value")
    else:
        truth = needed(table, "truth", options, " Or give a file of true values as well.")
    value, sites = needed(table, "predictions", options), sites_in(table, options)
    time = found(table, "time_col", options)
    if not (time or options.independent or form == POINT):
        declare = " If no forecast's error goes with another's, say ", Setting("independent"), "."
        needed(table, "time_col", options, *declare)
    by = options.by and table.column(options.by)
    roles = [role for role in (model, *sites, value, part, None if truths else truth) if role]
    named = options.truth and options.site and options.model_col and options.predictions
    guessed = options.case_col is None and not named
    case = columns_named(table, options.case_col)
    case = _case_columns(table, [*roles, time, table.find(truth)]) if guessed else case
    if len(set(roles)) < len(roles) or {model, value, part or value} & {time, by, *case}:
        raise InputError("One column is named for two jobs. Give each its own column.")
    case = [*dict.fromkeys([by, *case] if by and by not in (*sites, time) else case)]
    by = None if (by,) == sites else by
    columns = Columns(form, truth, sites, time, tuple(case), by, (value,), model, part, guessed)
    return table, truths, replace(columns, models=tuple(models))
