"""Methods and datasets that are only summaries of the others."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from holdsup.cards import find_card
from holdsup.cards.requests import parse_requests, resolve
from holdsup.declaring import as_list
from holdsup.errors import Fix, adding
from holdsup.evidence.scores.doubts import Account, Doubt
from holdsup.evidence.scores.roles import Roles
from holdsup.evidence.scores.runs import Runs
from holdsup.options import ScoreReading
from holdsup.tables import cells
from holdsup.tables.headings import is_description
from holdsup.tables.keys import all_numbers
from holdsup.tables.labels import ALL
from holdsup.tables.table import Table
from holdsup.tables.totals import (
    is_statistic,
    is_summary,
    may_be_real,
    summaries_by_value,
    total_rows,
    totals_among,
)
from holdsup.wording import fold

_TYPESET_CELLS = 2_000


def by_name(
    table: Table, roles: Roles, options: ScoreReading
) -> tuple[Table, list[str], list[str]]:
    """The table less the rows that can only be summaries; such columns; and the rows' names.

    They may hold text, so they go before any cell is converted.
    """
    keep, labels = as_list(options.keep), [*roles.method, *roles.dataset]
    # Values can vouch only for a name that stands alone.
    alone = len(roles.method) < 2 > len(roles.dataset)
    drop, names = total_rows(
        table, labels, roles.repeat, lambda name: name in keep or (alone and may_be_real(name))
    )
    for column in labels:
        codes, found = table.codes(column)
        for code in (at for at, name in enumerate(found) if may_be_real(name) and name not in keep):
            rows = table.take(codes == code)
            numeric = filter(table.is_numeric, roles.rest)
            unnamed = any(rows.codes(other)[1][-1] == "" for other in labels)
            if unnamed or not all(all_numbers(rows, each) for each in numeric):
                drop, names = drop | (codes == code), [*names, found[code]]
    table = table.take(~drop) if drop.any() and not drop.all() else table
    columns = [
        name
        for name in dict.fromkeys([*totals_among(roles.rest), *filter(is_statistic, roles.rest)])
        if name not in keep and not (may_be_real(name) and all_numbers(table, name))
    ]
    return table, columns, names


def _is_a_change(cells: Sequence[str]) -> bool:
    return bool(cells) and all(re.match(r"[-+−↑↓].*\d|.*\d.*%", cell) for cell in cells)


def _odd_ones(texts: Mapping[str, Sequence[str]]) -> list[str]:
    """The few whose cells are all signed or in percent, where no cell of the others is."""
    odd = [name for name, own in texts.items() if _is_a_change(own)]
    plain = not any(_is_a_change([c]) for name in texts if name not in odd for c in texts[name])
    signed = [n for n in odd if any(c[0] in "+↑↓" or "%" in c for c in texts[n])]
    return signed if plain and 2 * len(odd) < len(texts) - 1 else []


def without_changes(table: Table, roles: Roles, options: ScoreReading, account: Account) -> Table:
    """Less a row or column such as 'vs. best', known by cells like +1.2 and 3.4%."""
    if len(table) * len(roles.rest) > _TYPESET_CELLS:
        return table
    scored = [c for c in roles.rest if table.is_numeric(c) and not is_description(c)]
    keep, found = as_list(options.keep), []
    for name in _odd_ones({c: table.filled(c) for c in scored if not find_card(c)}):
        if name not in keep and not any(
            resolve(r, [name], ()) for r in parse_requests(options.metrics)
        ):
            account.roles[name] = "summary"
            found.append((name, adding(ignore=name)))
    grid = np.array([table.labels(column) for column in scored]).reshape(len(scored), len(table)).T
    for column in (*roles.method, *roles.dataset):
        labels = table.labels(column)
        own = {
            n: [c for c in grid[labels == n].ravel() if not cells.is_missing(c)]
            for n in set(labels)
        }
        for name in (name for name in _odd_ones(own) if name not in keep):
            rows = labels != name
            table, grid, labels = table.take(rows), grid[rows], labels[rows]
            found.append((name, adding(where={f"{column}!": name})))
    for name, fix in found:
        question = f"{name!r} is written like a change and not like the scores"
        account.doubts.append(Doubt(question, "It is left out", fix, adding(keep=name)))
    return table


def _dropping(axis: str, names: list[str], roles: Roles, wide: bool) -> Fix | None:
    if axis == "method":
        return adding(exclude=names)
    if roles.dataset:
        return adding(where={f"{roles.dataset[0]}!": names})
    return adding(ignore=names) if wide else None


def by_value(
    runs: Runs, roles: Roles, options: ScoreReading, unwanted: Sequence[str], account: Account
) -> tuple[Runs, list[str]]:
    """The runs less those that equal the statistic they are named after, and those names."""
    dropped, settled = [], [*as_list(options.keep), *unwanted]
    # A name that heads both a row and a column is that of the margins.
    margins = set(filter(may_be_real, pd.unique(runs.method))) & set(runs.dataset) - {ALL, *settled}
    for axis, other in ("dataset", "method"), ("method", "dataset"):
        label = getattr(runs, axis)
        equal, unequal = summaries_by_value(label, getattr(runs, other), runs.values)
        gone = [name for name in (*equal, *margins) if name not in as_list(options.keep)]
        for name, within in unequal.items():
            key = fold(name)
            # No mean lies outside what it is the mean of, but a row may be one of ranks.
            real = axis == "method" and not within and "total" not in key
            if name in (*settled, *margins) or real or key in ("sd", "min", "max"):
                continue
            keeping, dropping = adding(keep=name), _dropping(axis, [name], roles, runs.wide)
            question = f"{name!r} may be a {axis}, or a summary that does not equal the others'"
            if is_summary(name) or (axis == "dataset" and key != "all"):
                account.doubts.append(Doubt(question, "It is left out", dropping, keeping))
                gone.append(name)
            elif dropping:
                account.doubts.append(
                    Doubt(question, f"It is taken as a {axis}", keeping, dropping)
                )
        runs = runs.take(~pd.Series(label).isin(gone).to_numpy()) if gone else runs
        dropped += gone
    return runs, dropped
