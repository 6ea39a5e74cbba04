"""Files as forecast hubs keep them: one for each model and date, with several types of output."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.errors import InputError, Note, Setting
from holdsup.options import ForecastOptions
from holdsup.tables import cells
from holdsup.tables.table import Table
from holdsup.wording import count, listing

_SUBMISSION = re.compile(r"\d{4}-\d\d-\d\d-(.+)")


def _files_without(table: Table, column: str) -> list[int]:
    listed = table.listed(column) if table.find(column) else np.zeros(len(table), dtype=bool)
    return np.flatnonzero(np.bincount(table.origin_of_row, listed) == 0).tolist()


def wrote(table: Table, options: ForecastOptions) -> bool:
    return bool(table.find("output_type") or _files_without(table, str(options.model_col)))


def tidy(table: Table, options: ForecastOptions) -> tuple[Table, ForecastOptions]:
    notes = list(table.notes)
    table = _with_models(table, str(options.model_col), notes).where(options.where)
    table = _of_output_type(table, "sample" if options.quantile_col is None else "quantile", notes)
    return replace(table, notes=tuple(notes)), replace(options, where=None)


def _with_models(table: Table, column: str, notes: list[Note]) -> Table:
    """A name such as 2024-01-06-team-model.csv gives the model of a file that has no column."""
    if not (unnamed := _files_without(table, column)):
        return table
    names = np.empty(len(table.origins), dtype=object)
    for index in unnamed:
        if (submission := _SUBMISSION.fullmatch(table.origins[index].stem)) is None:
            table.column(column)
            raise InputError(f"{table.origins[index].name} has no column {column!r}. Add it.")
        names[index] = submission[1]
    models = pd.Series(names, dtype="category").take(table.origin_of_row).reset_index(drop=True)
    if found := table.find(column):
        models = models.astype(object).fillna(table.frame[found])
    message = f"{count(len(unnamed), 'file')} had no {column!r}; the file's name gave the model."
    notes.append(Note("model_from_filename", message))
    return replace(table, frame=table.frame.assign(**{found or column: models}))


def _of_output_type(table: Table, wanted: str, notes: list[Note]) -> Table:
    """Hubs put quantiles, samples and probabilities in the same two columns."""
    if (column := table.find("output_type")) is None:
        return table
    codes, labels = table.codes(column)
    keep = cells.matching(labels, wanted)
    others = listing(map(repr, labels[~keep]))
    if not keep.any():
        raise InputError(
            f"{table.name}: no row has {column}={wanted}, only {others}. Use ",
            Setting("quantile_col"),
            " for quantiles and ",
            Setting("draw_col"),
            " for samples.",
        )
    if not keep.all():
        rows = count(int((~keep[codes]).sum()), "row")
        notes.append(Note("other_output_types", f"Left out {rows} whose {column} is {others}."))
    return replace(table.take(keep[codes]), roles={**table.roles, column: "filter"})
