"""Which columns of a score table name the methods, datasets and repeats, and which hold values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting, check_choice
from holdsup.options import ScoreReading
from holdsup.tables.grid import UNNAMED
from holdsup.tables.headings import is_usual
from holdsup.tables.table import Table
from holdsup.wording import fold, listing


@dataclass(frozen=True)
class Roles:
    """The columns that label a row, and the `rest`, which may hold values."""

    method: tuple[str, ...]
    dataset: tuple[str, ...]
    repeat: tuple[str, ...]
    metric: str | None
    rest: tuple[str, ...]


def _usual_label(table: Table, role: str, free: Sequence[str]) -> list[str]:
    """The column with a usual name for this role; of several, the one that implies the others."""
    found = [column for column in free if is_usual(role, column)]
    # "models" beside "framework" counts something; a plural names things only in the first column.
    found = [c for c in found if not fold(c).endswith("s") or c in table.columns[:1]]
    if len(found) < 2:
        return found
    codes = {column: table.codes(column)[0] for column in found}
    distinct = len(np.unique(np.stack(list(codes.values())), axis=1).T)
    finest = [column for column in found if codes[column].max() + 1 == distinct]
    if not finest:
        raise InputError(
            f"{table.name}: the {role} could be in {listing(map(repr, found), joiner='or')}. "
            "Name one with ",
            Setting(f"{role}_col"),
            ", or several to combine them.",
        )
    return [min(finest, key=lambda column: (fold(column).endswith("id"), fold(column)))]


def _is_whole(table: Table, column: str) -> bool:
    return all(label.isdigit() or not label for label in table.codes(column)[1])


def _counts_rows(table: Table, column: str) -> bool:
    """An index that pandas, R or a spreadsheet saved along with the table."""
    if not (UNNAMED.fullmatch(column) or fold(column) in ("index", "#", "no", "row")):
        return False
    return _is_whole(table, column)


def with_row_names(table: Table, options: ScoreReading) -> Table:
    """A table of nothing but scores, as autorank takes it, gets a name for each row."""
    first, *others = table.columns
    if (
        options.rows != "datasets"
        or as_list(options.dataset_col)
        or options.method_from_filename
        or UNNAMED.fullmatch(first)
        or _counts_rows(table, first)
        or not table.is_numeric(first)
        or any(is_usual(role, c) for c in table.columns for role in ("method", "dataset"))
    ):
        return table

    if not _is_whole(table, first):
        note = Note("rows_numbered", f"No column names the datasets, so {first!r} is a method.")
        frame = table.frame.assign(dataset=[f"row {row + 1}" for row in range(len(table))])
        return replace(table, frame=frame, notes=(*table.notes, note))
    if all(_is_whole(table, column) for column in others):
        raise InputError(
            f"{table.name}: {first!r} may name the datasets or hold a method's scores. Add ",
            Setting("dataset_col", first),
            ", or a column headed 'dataset'.",
        )
    return table


def find_roles(table: Table, options: ScoreReading) -> Roles:
    """Options first, then usual names, then the leading column that `rows` speaks of."""
    if options.rows is not None:
        check_choice(Setting("rows"), options.rows, ("methods", "datasets"))
    given = {
        "method": options.method_col,
        "dataset": options.dataset_col,
        "repeat": options.repeat_col,
    }
    roles = {role: [table.column(name) for name in as_list(names)] for role, names in given.items()}
    named = [column for columns in roles.values() for column in columns]
    if len(set(named)) < len(named) or (
        options.method_from_filename and (roles["method"] or options.rows == "methods")
    ):
        raise InputError(
            "Give the method, the dataset and the repeat each one source of their own."
        )
    free = [column for column in table.columns if column not in named]
    if not options.method_from_filename:
        roles["method"] = roles["method"] or _usual_label(table, "method", free)
    roles["dataset"] = roles["dataset"] or _usual_label(table, "dataset", free)
    roles["repeat"] = roles["repeat"] or [column for column in free if is_usual("repeat", column)]
    free = [column for column in free if not any(column in taken for taken in roles.values())]
    counters = [column for column in free if _counts_rows(table, column)]
    free = [column for column in free if column not in counters]
    metric = next((c for c in free if is_usual("metric", c) and not table.is_numeric(c)), None)
    free = [column for column in free if column != metric]

    row_role = (options.rows or "").removesuffix("s") or (
        "dataset" if options.method_from_filename else ""
    )
    if row_role and not roles[row_role]:
        other = "dataset" if row_role == "method" else "method"
        if (
            roles[other] == table.columns[:1]
            and not given[other]
            and not any(map(UNNAMED.fullmatch, free))
            and all(map(table.is_numeric, free))
        ):
            raise InputError(
                f"{table.name}: ",
                Setting("rows", options.rows),
                f", but the first column is headed {roles[other][0]!r}. Leave out ",
                Setting("rows"),
                ", or name the column with ",
                Setting(f"{row_role}_col"),
                ".",
            )
        roles[row_role] = _leading_labels(table, free, counters, bool(options.rows))
        keys = [
            c
            for c in free
            if UNNAMED.fullmatch(c) and c not in roles[row_role] and not table.is_numeric(c)
        ]
        if not roles[other] and not options.method_from_filename:
            roles[other] = keys[:1]
    rest = [
        c for c in free if c not in roles["method"] + roles["dataset"] and not UNNAMED.fullmatch(c)
    ]
    if not roles["method"] and not roles["dataset"] and not options.method_from_filename:
        raise InputError(
            f"{table.name}: no column says which method or dataset a row is about (there are "
            f"{listing(map(repr, table.columns), 8)}). Name them with ",
            Setting("method_col"),
            " and ",
            Setting("dataset_col"),
            " or, for a wide table, add ",
            Setting("rows", "datasets"),
            " or ",
            Setting("rows", "methods"),
            ".",
        )
    return Roles(*(tuple(roles[role]) for role in given), metric, tuple(rest))  # type: ignore[arg-type,call-arg]


def _leading_labels(
    table: Table, free: list[str], counters: list[str], required: bool
) -> list[str]:
    """The first column that is text or whole numbers, and so can name things."""
    if free and not table.is_numeric(free[0]):
        return free[:1]
    if counters and required:
        return counters[:1]
    if (
        free
        and (required or all(label.isdigit() for label in table.codes(free[0])[1]))
        and free[0] == table.columns[0]
    ):
        return free[:1]
    return []
