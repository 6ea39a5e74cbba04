"""Which columns of a score table name the methods, datasets and repeats, and which hold values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from holdsup.cards import find_card
from holdsup.cards.requests import parse_requests, resolve
from holdsup.declaring import as_list
from holdsup.errors import Fix, InputError, Note, Setting, adding, check_choice, either, leave_out
from holdsup.options import ScoreReading
from holdsup.tables.header import UNNAMED
from holdsup.tables.headings import is_method_or_dataset, is_usual
from holdsup.tables.keys import columns_named, holds_dates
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


def _usual_label(table: Table, role: str, free: Sequence[str], guess: bool) -> list[str]:
    """The column with a usual name for this role; of several, the one that implies the others."""
    found = [column for column in free if is_usual(role, column)]
    # "models" beside "framework" counts something; a plural names things only in the first column.
    found = [c for c in found if not fold(c).endswith("s") or c in table.columns[:1]]
    if not found and guess:
        found = [c for c in free if is_usual(f"other {role}", c)]
        found = [c for c in found if c in table.columns[:2] or not table.is_numeric(c)][:1]
    if len(found) < 2:
        return found
    codes = {column: table.codes(column)[0] for column in found}
    distinct = len(np.unique(np.stack(list(codes.values())), axis=1).T)
    finest = [column for column in found if codes[column].max() + 1 == distinct]
    if not finest:
        raise InputError(
            f"{table.name}: the {role} could be in {listing(map(repr, found), joiner='or')}. Add ",
            *either(adding(**{f"{role}_col": names}) for names in (found, *found[:2])),
            ".",
        )
    return [min(finest, key=lambda column: (fold(column).endswith("id"), fold(column)))]


def _is_whole(table: Table, column: str) -> bool:
    return all(label.isdigit() or not label for label in table.codes(column)[1])


def _is_repeat(table: Table, column: str) -> bool:
    numbered = is_usual("other repeat", column) or is_usual("fold", column)
    return is_usual("repeat", column) or (numbered and _is_whole(table, column))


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
        or is_usual("repeat", first)
        or UNNAMED.fullmatch(first)
        or _counts_rows(table, first)
        or not table.is_numeric(first)
        or any(map(is_method_or_dataset, table.columns))
    ):
        return table

    if not _is_whole(table, first):
        note = Note("rows_numbered", f"No column names the datasets, so {first!r} is a method.")
        names = [f"row {row + 1}" for row in range(len(table))]
        return table.with_columns({"dataset": names}).noted(note)
    if all(_is_whole(table, column) for column in others):
        raise InputError(
            f"{table.name}: {first!r} may name the datasets or hold a method's scores. Add ",
            adding(dataset_col=first),
            ", or a column headed 'dataset'.",
        )
    return table


def find_roles(table: Table, options: ScoreReading, steps: Sequence[str]) -> Roles:
    """Options first, then usual names, then the leading column that `rows` speaks of."""
    if options.rows is not None:
        check_choice(Setting("rows"), options.rows, ("methods", "datasets"))
    if options.repeats is not None:
        check_choice(Setting("repeats"), options.repeats, ("seeds", "folds"))
    given = {
        "method": options.method_col,
        "dataset": options.dataset_col,
        "repeat": options.repeat_col,
    }
    roles = {role: columns_named(table, names) for role, names in given.items()}
    named = [column for columns in roles.values() for column in columns]
    by_file = {axis: getattr(options, f"{axis}_from_filename") for axis in ("method", "dataset")}
    if (
        len(set(named)) < len(named)
        or all(by_file.values())
        or any(by_file[axis] and (roles[axis] or options.rows == f"{axis}s") for axis in by_file)
    ):
        raise InputError(
            "Give the method, the dataset and the repeat each one source of their own."
        )
    free = [column for column in table.columns if column not in (*named, *steps)]
    for axis in (axis for axis in by_file if not by_file[axis]):
        roles[axis] = roles[axis] or _usual_label(table, axis, free, guess=not options.rows)
    roles["repeat"] = roles["repeat"] or [c for c in free if _is_repeat(table, c)]
    free = [column for column in free if not any(column in taken for taken in roles.values())]
    counters = [column for column in free if _counts_rows(table, column)]
    free = [column for column in free if column not in counters]
    metric = next((c for c in free if is_usual("metric", c) and not table.is_numeric(c)), None)
    free = [column for column in free if column != metric]

    row_role = (options.rows or "").removesuffix("s") or (
        "dataset" if by_file["method"] else "method" if by_file["dataset"] else ""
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
                leave_out("rows"),
                ", or name the column with ",
                Setting(f"{row_role}_col"),
                ".",
            )
        labels = [column for column in free if not _is_about_the_run(column)]
        roles[row_role] = _leading_labels(table, labels, counters, bool(options.rows))
        keys = [
            c
            for c in free
            if UNNAMED.fullmatch(c) and c not in roles[row_role] and not table.is_numeric(c)
        ]
        if not roles[other] and not by_file[other]:
            roles[other] = keys[:1]
    rest = [
        c for c in free if c not in roles["method"] + roles["dataset"] and not UNNAMED.fullmatch(c)
    ]
    texts = [c for c in free if not table.is_numeric(c) and not _is_about_the_run(c)]
    if not (roles["method"] or roles["dataset"] or any(by_file.values())) and (
        texts or not roles["repeat"]
    ):
        raise _unnamed(table, options, texts, rest)
    return Roles(*(tuple(roles[role]) for role in given), metric, tuple(rest))  # type: ignore[arg-type,call-arg]


def _is_about_the_run(column: str) -> bool:
    return any(is_usual(role, column) for role in ("status", "unit", "split", "step"))


def naming_methods(table: Table, texts: Sequence[str]) -> list[Fix]:
    """The ways in which the files, or these columns of text, may name the methods."""
    telling = [c for c in texts if table.count_distinct(c) > 1 and not find_card(c)]
    telling = [column for column in telling if not holds_dates(table, column)]
    telling = [column for column in telling if not is_usual("step", column)]
    # The fewer its labels, the less likely a column is an id.
    likely = sorted(telling, key=lambda c: ("name" not in fold(c), table.count_distinct(c)))[:2]
    several = len(table.origins) > 1 and all(origin.is_file for origin in table.origins)
    return [adding(method_from_filename=True)] * several + [adding(method_col=c) for c in likely]


def _unnamed(
    table: Table, options: ScoreReading, texts: Sequence[str], rest: Sequence[str]
) -> InputError:
    numeric = [column for column in rest if column not in texts]
    requests = parse_requests(options.metrics)
    tidy = any(resolve(request, numeric, ()) for request in requests) or any(
        is_usual("value", c) or ((card := find_card(c)) and not card.is_cost) for c in numeric
    )
    fixes = [adding(rows="datasets"), adding(rows="methods")]
    if tidy or len(numeric) < 2:
        labels = [*texts, *(c for c in numeric[:1] if _is_whole(table, c) and not find_card(c))]
        fixes = naming_methods(table, labels) or fixes
    return InputError(
        f"{table.name}: no column says which method or dataset a row is about (there are "
        f"{listing(map(repr, table.columns), 8)}). Add ",
        *either(fixes),
        ".",
    )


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
