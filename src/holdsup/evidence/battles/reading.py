"""From a table of votes to Votes, with their categories and the groups that they come in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Ints
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.battles.outcomes import OUTCOME, contestant_columns, is_decided, with_outcomes
from holdsup.evidence.case_files import refuse_copies
from holdsup.evidence.dependence import named_clusters
from holdsup.evidence.roles import recorded, roles_of
from holdsup.inference.draws import FEW
from holdsup.inference.pairs import datasets_needed
from holdsup.inference.ratings import Votes
from holdsup.options import BattleOptions
from holdsup.tables.cells import is_number
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import columns_named, first_rows, is_blank, with_blanks_apart, without
from holdsup.tables.labels import (
    datasets_in,
    filled_codes,
    methods_in,
    not_excluded,
    with_unknown,
)
from holdsup.tables.table import Table, stack
from holdsup.wording import count

_FEW_VOTES = 10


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


def _groups_of(table: Table, column: str, notes: list[Note]) -> Ints:
    """A blank cell is a group of its own."""
    codes, blank = table.codes(column)[0], is_blank(table, column)
    if not blank.any():
        return codes
    message = (
        f"{column!r} is empty in {count(int(blank.sum()), 'vote')}, each taken as independent."
    )
    notes.append(Note("groups_unknown", message))
    return with_blanks_apart(codes, blank)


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
        voters = []
    if prompts and (size := table.count_distinct(prompts[0])) < FEW:
        message = f"{prompts[0]!r} has only {size} values, which say little about new ones."
        advice = Setting("cluster", next(iter(voters), "none")), " asks about these alone."
        notes.append(Note("few_prompts", message, advice))
    return prompts + voters


def _reading(table: Table, columns: tuple[str, str], told_by: Sequence[str]) -> list[str]:
    """Which way a column of numbers was read."""
    if len(told_by) != 1 or not table.first(column := told_by[0]).is_numeric(column):
        return []
    outcomes = table.numbers(OUTCOME)
    ends = table.take([int(outcomes.argmax()), int(outcomes.argmin())])
    if not all(map(is_number, ends.labels(column))) or np.ptp(values := ends.numbers(column)) == 0:
        return []
    return [f"A {'higher' if values[0] > values[1] else 'lower'} outcome favours {columns[0]!r}"]


def read_votes(given: Table, options: BattleOptions) -> Ballots:
    refuse_copies(given)
    table, notes = given.where(options.where), list(given.notes)
    columns = contestant_columns(table, options)
    table, told_by = with_outcomes(table, columns, options)
    sites = columns_named(table, options.site)
    free = [c for c in table.columns if c not in (*columns, *told_by)]
    table = without(table, np.isnan(table.numbers(OUTCOME)), "no outcome", notes)
    first, second, methods = _contestants(table, columns)
    if len(methods) > max(len(table), _FEW_VOTES):
        raise InputError(
            f"{table.name}: hardly a name in {columns[0]!r} and {columns[1]!r} is there twice, so "
            "they hold no contestants. Name the columns that say who gave each answer, with ",
            Setting("a_col"),
            " and ",
            Setting("b_col"),
            ".",
        )
    wanted = not_excluded(options.exclude, methods)
    if not (kept := wanted[first] & wanted[second]).any():
        raise InputError("No vote is left. Give less to ", Setting("exclude"), ".")
    if not kept.all() or (first == second).any():
        table = without(
            table.take(kept), (first == second)[kept], "one contestant on both sides", notes
        )
        first, second, methods = _contestants(table, columns)
    table = with_unknown(table, sites, notes)
    site, names = datasets_in(table, sites, "site")
    clusters = _clusters(table, free, options, notes)
    groupings = tuple(_groups_of(table, column, notes) for column in clusters)
    roles = roles_of([given], method=columns, outcome=told_by, site=sites, cluster=clusters)
    votes = Votes(len(methods), first, second, table.numbers(OUTCOME), groupings)
    order = votes.canonical_order()
    return Ballots(
        methods,
        names,
        site[order],
        votes.take(order),
        tuple(clusters),
        not is_decided(given, columns),
        tuple(notes),
        recorded([given], roles, options) | {"reading": _reading(table, columns, told_by)},
    )
