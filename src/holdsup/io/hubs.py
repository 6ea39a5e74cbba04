"""Files as forecast hubs keep them: one for each model and date, and the truth in another."""

import re
from dataclasses import replace
from typing import Any

from holdsup.errors import InputError, Note
from holdsup.io import cells
from holdsup.io.table import Table, Where, read_tables, stack
from holdsup.wording import count, listing

_SUBMISSION = re.compile(r"\d{4}-\d\d-\d\d-(.+)")


def read_hub(
    sources: Any,
    *,
    truth: str,
    model: str,
    prediction: str,
    part: str,
    where: Where,
    sheet: str | None,
    notes: list[Note],
) -> tuple[Table, Table | None]:
    """The forecasts, and the tables that hold only the truth, if there are any.

    `part` is the column of quantile levels or of sample numbers.
    """
    many = sources if isinstance(sources, list | tuple) and sources else [sources]
    tables = [read_tables(source, sheet=sheet) for source in many]
    notes += [note for table in tables for note in table.notes]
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
    if unnamed := [table for table in forecasts if not table.find(model)]:
        forecasts = [_named(table, model) if table in unnamed else table for table in forecasts]
        message = f"{count(len(unnamed), 'file')} had no {model!r}; the file's name gave the model."
        notes.append(Note("model_from_filename", message))
    if not truths:
        return stack(forecasts).where(where), None
    ours, theirs = stack(forecasts), stack(truths)
    # A condition applies to each table that has its column.
    for_truth = {name: value for name, value in where.items() if theirs.find(name)}
    for_forecasts = {n: value for n, value in where.items() if ours.find(n) or n not in for_truth}
    return ours.where(for_forecasts), theirs.where(for_truth)


def _named(table: Table, model: str) -> Table:
    """With the model that a name such as 2024-01-06-team-model.csv gives."""
    submission = _SUBMISSION.fullmatch(table.sources[0].stem)
    if submission is None:
        table.column(model)
    return replace(table, frame=table.frame.assign(**{model: submission and submission[1]}))


def of_output_type(table: Table, wanted: str, notes: list[Note]) -> Table:
    """Hubs put quantiles, samples and probabilities in the same two columns."""
    if (column := table.find("output_type")) is None:
        return table
    codes, labels = table.codes(column)
    keep = cells.matching(labels, wanted)
    others = listing(map(repr, labels[~keep]))
    if not keep.any():
        raise InputError(
            f"{table.name}: no row has {column}={wanted}, only {others}. Use --quantile-col for "
            "quantiles and --draw-col for samples."
        )
    if not keep.all():
        rows = count(int((~keep[codes]).sum()), "row")
        notes.append(Note("other_output_types", f"Left out {rows} whose {column} is {others}."))
    return table.take(keep[codes])
