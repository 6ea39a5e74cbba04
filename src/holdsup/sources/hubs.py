"""Files as forecast hubs keep them: one for each model and date, with several types of output."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.metrics.of_forecasts import (
    CDF,
    FORMS,
    MEAN,
    PMF,
    QUANTILE,
    SAMPLE,
    SCORES,
    score_named,
)
from holdsup.options import ForecastOptions
from holdsup.tables.keys import first_of, joint_codes
from holdsup.tables.paths import each_source, tables_in
from holdsup.tables.runs import Runs
from holdsup.tables.table import Origin, Table
from holdsup.wording import count, fold, listing

TYPE, TYPE_ID = "output_type", "output_type_id"
_SUBMISSION = re.compile(r"\d{4}-\d\d-\d\d-(.+)")
_FOLDERS = {"model-output": "target-data", "data-processed": "data-truth"}
_TRUTHS = "oracle-output", "time-series"


def files_of(sources: Any) -> list[Any]:
    """Of a hub's folder, the forecasts and, unless other files are given, the truth."""
    given, found = each_source(sources), []
    for source in given:
        is_path = isinstance(source, str | os.PathLike)
        own = next((name for name in _FOLDERS if is_path and Path(source, name).is_dir()), None)
        found.append(Path(source, own) if own else source)
        if own and len(given) == 1:
            found.append(_truth_in(Path(source, _FOLDERS[own]), Path(source, own)))
    return found


def _truth_in(folder: Path, forecasts: Path) -> Path:
    names = [Path(name).parts for name in tables_in(str(folder))] if folder.is_dir() else []
    for usual in _TRUTHS:
        if own := [parts[0] for parts in names if parts[0].partition(".")[0] == usual]:
            return folder / own[0]
    if len(files := [parts[0] for parts in names if len(parts) == 1]) == 1:
        return folder / files[0]
    held = f"holds {listing(files)}" if files else "holds no table"
    raise InputError(
        f"{folder} {held}, so it is not plain what the truth is. Give {forecasts} and the file of "
        "true values, in place of the hub's folder."
    )


def model_of(origin: Origin) -> str | None:
    """From a name such as 2024-01-06-team-model.csv, or team-model/round-1-team-model.csv."""
    if submission := _SUBMISSION.fullmatch(origin.stem):
        return submission[1]
    folder = os.path.basename(os.path.dirname(origin.name))
    return folder if folder and origin.stem.endswith(f"-{folder}") else None


def with_models(table: Table, column: str) -> Table:
    """A file that has no column of models is named for its model."""
    found, unnamed = table.find(column), list(range(len(table.origins)))
    if found:
        unnamed = np.flatnonzero(
            np.bincount(table.origin_of_row, table.listed(found)) == 0
        ).tolist()
    if not unnamed:
        return table
    names = np.empty(len(table.origins), dtype=object)
    for index in unnamed:
        names[index] = model_of(table.origins[index])
        if names[index] is None:
            table.column(column)
            raise InputError(f"{table.origins[index].name} has no column {column!r}. Add it.")
    models = pd.Series(pd.Categorical(names).take(table.origin_of_row))
    if found:
        models = models.astype(object).fillna(table.frame[found].astype(object)).astype("category")
    message = f"{count(len(unnamed), 'file')} had no {column!r}; the file's name gave the model."
    unlisted = {name: rows for name, rows in table.unlisted.items() if name != found}
    table = replace(table.with_columns({found or column: models}), unlisted=unlisted)
    return table.noted(Note("model_from_filename", message))


def _suited(options: ForecastOptions) -> list[str]:
    """The types of output that could be scored as asked, the most fitting first."""
    if options.quantile_col or options.draw_col:
        return [QUANTILE if options.quantile_col else SAMPLE]
    names = [*filter(None, map(score_named, as_list(options.metrics)))]
    asked = [SCORES[name] for name in names]
    order = [MEAN, *FORMS] if "mse" in names else FORMS
    return [form for form in order if all(form in score.forms for score in asked)] or list(FORMS)


def of_one_type(table: Table, options: ForecastOptions) -> tuple[Table, str]:
    """Hubs put quantiles, samples and probabilities in the same two columns."""
    column, suited = table.column(TYPE), _suited(options)
    runs = Runs.of(table, [column])
    codes, labels = runs.heads.codes(column)
    forms = np.array([fold(label) for label in labels])
    if (form := next((form for form in suited if form in forms), None)) is None:
        wanted = listing(dict.fromkeys(suited), joiner="or")
        raise InputError(
            f"{table.name}: no row has {column}={wanted}, only {listing(map(repr, labels))}. "
            "Check ",
            *(Setting("metrics"), ", ", Setting("quantile_col"), " and ", Setting("draw_col"), "."),
        )
    if len(others := labels[forms != form]):
        kept = runs.by_row((forms == form)[codes])
        rows, named = count(int((~kept).sum()), "row"), listing(map(repr, others))
        advice = Setting("where", {column: others[0]}), " chooses another type."
        note = Note("other_output_types", f"Left out {rows} whose {column} is {named}.", advice)
        table = table.take(kept).noted(note)
    return replace(table, roles={**table.roles, column: "filter"}), form


def truth_for(truths: Table, forecasts: Table, form: str) -> Table:
    """Of an oracle file, the rows for this form of forecast, each in its latest version."""
    if column := truths.find(TYPE):
        codes, labels = truths.codes(column)
        forms = np.array([fold(label) for label in labels])
        kept = forms == form
        if not kept.any() and form not in (PMF, CDF):
            kept = ~np.isin(forms, (PMF, CDF))
        if not kept.any():
            raise InputError(
                f"{truths.name} has no truth for {column}={form}. Add it, or choose other "
                "forecasts with ",
                Setting("where"),
                ".",
            )
        truths = truths.take(kept[codes]).without_columns({column: "filter"})
    version = truths.find("as_of")
    if not version or forecasts.find(version) or truths.count_distinct(version) == 1:
        return truths
    dated = first_of(truths, ("date", "target_end_date", "target_date"))
    keys = [c for c in truths.columns if c == dated or (forecasts.find(c) and fold(c) != "value")]
    key = joint_codes([truths.codes(name)[0] for name in keys], len(truths))
    dates = pd.Series(truths.dates(version))
    note = Note("latest_truth", f"Of each true value, the latest version by {version!r} was used.")
    return truths.take(~(dates < dates.groupby(key).transform("max")).to_numpy()).noted(note)
