"""The role of each column of the input, as a result records it for every kind of comparison."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from holdsup.declaring import column_of
from holdsup.tables.table import Table


def roles_of(tables: Sequence[Table], **named: Iterable[str | None]) -> dict[str, str]:
    """From the columns that have each role. The first role that names a column counts."""
    found = {column: "ignored" for table in tables for column in table.columns}
    for role, names in reversed(named.items()):
        for table in tables:
            found |= {column: role for name in names if name and (column := table.find(name))}
    return found


def recorded(tables: Sequence[Table], roles: Mapping[str, str], options: Any) -> dict[str, Any]:
    """For a result's `settings`."""
    filters = [column_of(key)[0] for key in options.where or ()]
    whole = roles_of(tables, filter=filters) | {c: r for c, r in roles.items() if r != "ignored"}
    for table in tables:
        whole |= table.roles
    return {"roles": {column: role for column, role in whole.items() if role}}
