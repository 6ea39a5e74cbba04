"""Tables made long, with a column for whatever their folders, files, keys and headings say."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from holdsup.arrays import Floats
from holdsup.evidence.case_files import FILE
from holdsup.sources.logs import GRADES
from holdsup.tables import cells
from holdsup.tables.documents import INNER_KEY, OUTER_KEY, POSITION
from holdsup.tables.keys import finite_numbers, joint_codes
from holdsup.tables.table import Table

FOLDER, HEADING, IN_LIST, ROW, VALUE = "(folder)", "(heading)", "(position)", "(row)", "(value)"
_OF_JSON = {OUTER_KEY: "(outer key)", INNER_KEY: "(inner key)"}
KEYS = (FOLDER, FILE, *_OF_JSON.values(), OUTER_KEY, HEADING, IN_LIST, ROW)
"""The columns that have no name to tell their role by, from the outermost."""


def is_grade(text: str) -> bool:
    return cells.is_number(text) or text.casefold() in GRADES


def grades(table: Table, column: str) -> Floats:
    """Numbers, or words such as 'correct' and 'C'."""
    try:
        return finite_numbers(table, column)
    except cells.NotANumber:
        codes, labels = table.codes(column)
        words = np.array([GRADES.get(label.casefold(), np.nan) for label in labels])[codes]
        rest = pd.array(np.where(np.isnan(words), labels[codes], ""), dtype="string")
        return np.fmax(words, finite_numbers(table.with_columns({column: rest}), column))


def with_made(table: Table, columns: dict[str, object]) -> Table:
    return replace(table.with_columns(columns), roles={**table.roles, **dict.fromkeys(columns, "")})


def with_keys(table: Table) -> Table:
    """Folders count apart from files only if the two are crossed, as in `model/task.csv`."""
    if all(origin.unit == "record" for origin in table.origins):
        listed = table.columns[-1] == POSITION and OUTER_KEY in table.columns
        names = {old: new for old, new in _OF_JSON.items() if old in table.columns}
        names |= {POSITION: IN_LIST} if listed else {}
        roles = {**table.roles, **dict.fromkeys(names.values(), "")}
        table = replace(table, frame=table.frame.rename(columns=names), roles=roles)
    if len(table.origins) == 1 or not all(origin.is_file for origin in table.origins):
        return table
    stems = np.array([origin.stem for origin in table.origins], dtype=object)
    folders = np.array([PurePath(o.name).parent.name for o in table.origins], dtype=object)
    made: dict[str, object] = {FILE: table.names_from_files("model_col")}
    if 1 < len(set(stems)) <= joint_codes([stems, folders], len(stems)).max():
        made[FOLDER] = folders[table.origin_of_row]
    return with_made(table, made)


def melted(table: Table, free: list[str], any_scale: bool) -> tuple[Table, list[str]]:
    """A row for each filled cell of the columns that hold scores, which are then given too. Beside
    two that run from 0 to 1, other numbers are no scores unless they may be on `any_scale`."""
    rows, height = np.repeat(np.arange(len(table)), len(free)), len(table)
    long = replace(table, frame=table.frame.drop(columns=free), unlisted={}, levels=None).take(rows)
    values = pd.Series(table.frame[free].to_numpy(dtype=object).ravel(), dtype=object)
    long = with_made(
        long, {ROW: rows, HEADING: np.tile(np.array(free, dtype=object), height), VALUE: values}
    )
    codes, labels = long.codes(VALUE)
    blank, graded = (
        np.array([*map(test, labels)])[codes].reshape(height, -1)
        for test in (cells.is_missing, is_grade)
    )
    scored, numbers = 2 * graded.sum(axis=0) > (~blank).sum(axis=0), np.full(blank.shape, np.nan)
    if scored.any():
        numbers[:, scored] = grades(long.take(np.tile(scored, height)), VALUE).reshape(height, -1)
    shares = scored & ~((numbers < 0) | (numbers > 1)).any(axis=0)
    kept = shares if shares.sum() > 1 and not any_scale else scored
    others = {free[c]: table.frame[free[c]].to_numpy()[rows] for c in np.flatnonzero(~kept)}
    long = long.with_columns({VALUE: numbers.ravel(), **others}).take((~blank & kept).ravel())
    return long, [column for column, keep in zip(free, kept, strict=True) if keep]
