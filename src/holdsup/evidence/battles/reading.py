"""From a table of votes to Votes, with their categories and the groups that they come in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.battles.outcomes import contestant_columns, outcomes_in
from holdsup.evidence.dependence import named_clusters
from holdsup.evidence.roles import recorded, roles_of
from holdsup.inference.pairs import datasets_needed
from holdsup.inference.ratings import Votes
from holdsup.options import BattleOptions
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import finite_numbers, first_rows, is_blank, without
from holdsup.tables.labels import datasets_in, excluded, filled_codes, methods_in, with_unknown
from holdsup.tables.table import Table, stack

_OUTCOME = "(outcome)"


@dataclass(frozen=True)
class Ballots:
    """`groups` are the columns of the votes' groupings. The first contestant was shown
    first only if the votes are `ordered`."""

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    site: Ints
    votes: Votes
    groups: tuple[str, ...]
    ordered: bool
    notes: tuple[Note, ...]
    settings: dict[str, Any]


def _contestants(table: Table, columns: Sequence[str]) -> tuple[Ints, Ints, tuple[str, ...]]:
    """Both columns are checked as one, on a row for each name."""
    codes = [filled_codes(table, column)[0] for column in columns]
    examples = [
        table.first(c, len(table)).take(first_rows(own))
        for c, own in zip(columns, codes, strict=True)
    ]
    as_one = [
        replace(t, frame=pd.DataFrame({columns[0]: t.labels(t.columns[0])})) for t in examples
    ]
    index, methods = methods_in(stack(as_one), columns[0], "a_col")
    return index[codes[0]], index[len(examples[0]) + codes[1]], methods


def _counted_out(table: Table, free: Sequence[str]) -> tuple[Table, list[str]]:
    """A row that stands for several votes is repeated."""
    for column in (c for c in free if is_usual("count", c)):
        times = finite_numbers(table, column)
        if (odd := ~(times >= 0) | (times % 1 != 0)).any() or not times.any():
            raise InputError(
                f"{table.place(int(odd.argmax()))}: {column!r} is taken for a number of votes, and "
                "must be whole. Correct it, or rename the column."
            )
        limits.check_size("Votes", int(times.sum()), limits.CELLS, f"Check {column!r}.")
        return table.take(np.repeat(np.arange(len(table)), times.astype(int))), [column]
    return table, []


def _groups_of(table: Table, column: str) -> Ints:
    """A blank cell is a group of its own."""
    codes, labels = table.codes(column)
    blank = is_blank(table, column)
    if not blank.any():
        return codes
    return np.unique(
        np.where(blank, len(labels) + np.arange(len(table)), codes), return_inverse=True
    )[1]


def _clusters(
    table: Table, free: Sequence[str], options: BattleOptions, notes: list[Note]
) -> list[str]:
    if (named := named_clusters(table, options.cluster)) is not None:
        if len(named) > 2:
            raise InputError(
                "Votes are grouped by at most two columns. Give fewer to ", Setting("cluster"), "."
            )
        return named
    shared = {
        role: [c for c in free if is_usual(role, c) and 1 < table.count_distinct(c) < len(table)]
        for role in ("prompt", "voter", "battle")
    }
    prompts, voters = (shared["prompt"] or shared["battle"])[:1], shared["voter"][:1]
    if voters and (size := table.count_distinct(voters[0])) < datasets_needed(1, options.alpha):
        message = f"{voters[0]!r} has {size} values, too few to stand for other voters."
        notes.append(Note("few_voters", message))
        return prompts
    return prompts + voters


def read_votes(given: Table, options: BattleOptions) -> Ballots:
    table, notes = given.where(options.where), list(given.notes)
    columns = contestant_columns(table, options)
    outcome, told_by = outcomes_in(table, columns, options)
    sites = [table.column(name) for name in as_list(options.site)]
    free = [c for c in table.columns if c not in (*columns, *told_by)]
    table = without(table.with_columns({_OUTCOME: outcome}), np.isnan(outcome), "no outcome", notes)
    table, weights = _counted_out(table, free)
    first, second, methods = _contestants(table, columns)
    unwanted = np.isin(methods, excluded(as_list(options.exclude), methods))
    if not (kept := ~(unwanted[first] | unwanted[second])).any():
        raise InputError("No vote is left. Give less to ", Setting("exclude"), ".")
    if not kept.all() or (first == second).any():
        table = without(
            table.take(kept), (first == second)[kept], "one contestant on both sides", notes
        )
        first, second, methods = _contestants(table, columns)
    table = with_unknown(table, sites, notes)
    site, names = (
        datasets_in(table, sites, "site") if sites else (np.zeros(len(table), int), ("all",))
    )
    clusters = _clusters(table, free, options, notes)
    groupings = tuple(_groups_of(table, column) for column in clusters)
    roles = roles_of(
        [given], method=columns, outcome=told_by, site=sites, cluster=clusters, weight=weights
    )
    votes = Votes(len(methods), first, second, table.numbers(_OUTCOME), groupings)
    order = votes.canonical_order()
    return Ballots(
        methods,
        names,
        site[order],
        votes.take(order),
        tuple(clusters),
        columns[1] != given.find("loser"),
        tuple(notes),
        recorded([given], roles, options),
    )
