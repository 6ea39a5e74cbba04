"""Several files about the same cases as one table: stacked if alike, and otherwise joined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from holdsup.declaring import as_list
from holdsup.errors import InputError
from holdsup.evidence.classes import cells_of, column_and_class, matching_free
from holdsup.tables.header import UNNAMED
from holdsup.tables.headings import is_id
from holdsup.tables.joins import joined
from holdsup.tables.table import Table, stack
from holdsup.wording import fold, listing

FILE = "(file)"
"""The column of methods that their files' names give."""


@dataclass(frozen=True)
class Wanted:
    """The columns that were named: `values` are the truth and weights, `labels` any others."""

    predictions: Any
    values: Sequence[str]
    labels: Sequence[str] = ()
    keys: Sequence[str] = ()
    file_is_method: bool = False

    def predicted(self, table: Table) -> list[str]:
        asked = self.predictions
        entries = as_list(
            [n for v in asked.values() for n in as_list(v)] if isinstance(asked, Mapping) else asked
        )
        named = set(map(table.find, (*self.values, *self.labels, *self.keys)))
        names = [column_and_class(table, entry)[0] for entry in entries]
        return [c for n in names for c in as_list(table.find(n)) or matching_free(table, n, named)]


def _alike(tables: Sequence[Table], wanted: Wanted) -> list[tuple[bool, Table]]:
    """Those that share predictions, or else any named column, stacked; and if they predict."""
    groups: list[tuple[bool, set[str], list[Table]]] = []
    for table in tables:
        predicted = wanted.predicted(table)
        named = [name for name in (*wanted.values, *wanted.labels) if table.find(name)]
        own = set(map(fold, predicted or named or table.columns))
        for predicts, columns, members in groups:
            if predicts == bool(predicted) and (own & columns if predicts else own == columns):
                columns |= own
                members.append(table)
                break
        else:
            groups.append((bool(predicted), own, [table]))
    return [
        (predicts, stack(members))
        for predicts, _, members in sorted(groups, key=lambda g: not g[0])
    ]


def _keys(left: Table, right: Table, wanted: Wanted) -> list[str]:
    values = {*map(left.find, wanted.values), *wanted.predicted(left), *wanted.predicted(right)}
    shared = [c for c in left.columns if right.find(c) and c not in values]
    places = [c for c in shared if c in map(left.find, wanted.labels)]
    named = [c for c in shared if c in map(left.find, wanted.keys)]
    ids = named or [c for c in shared if is_id(c)]
    if ids:
        keys = list(dict.fromkeys([*ids, *places]))
        if named or not right.frame.duplicated(list(map(right.column, keys))).any():
            return keys
    if headed := [c for c in shared if not UNNAMED.fullmatch(c)]:
        return headed
    raise InputError(
        f"{left.name} and {right.name} hold different columns, and none by which their rows can "
        f"be matched (there are {listing(map(repr, right.columns), 8)}). Give both an id",
        " with the same heading.",
    )


def _converted(table: Table, wanted: Wanted) -> Table:
    """While a cell that is wrong can still be traced to its file."""
    columns = [*filter(None, map(table.find, wanted.values)), *wanted.predicted(table)]
    return table.with_columns({column: cells_of(table, column) for column in columns})


def refuse_copies(table: Table) -> None:
    """Rows that are counted twice make every interval too narrow."""
    first: dict[str, str] = {}
    for source in table.origins:
        if source.sha256 in first:
            raise InputError(
                f"{source.name} holds the same rows as {first[source.sha256]}. Give them once."
            )
        first[source.sha256] = source.name


def table_of_cases(tables: Sequence[Table], wanted: Wanted) -> Table:
    (found, table), *others = _alike(tables, wanted)
    if not found:
        return stack(tables)
    if wanted.file_is_method:
        table = table.with_columns({FILE: table.names_from_files("method_from_filename")})
        table = replace(table, roles={**table.roles, FILE: ""})
    table = _converted(table, wanted) if others else table
    for predicts, other in others:
        keys, agreed = _keys(table, other, wanted), [*wanted.values, *wanted.labels]
        table = joined(table, _converted(other, wanted), keys, agreed, outer=predicts)
        table = replace(
            table,
            roles={
                **table.roles,
                **dict.fromkeys(set(keys) - set(map(table.find, agreed)), "case"),
            },
        )
    return table
