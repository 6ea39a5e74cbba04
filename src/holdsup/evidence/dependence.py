"""Finding rows that belong together: groups such as patients, and runs of rows in time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from holdsup.arrays import Ints
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.correlation import Differences, equal_parts
from holdsup.items import Items
from holdsup.tables.headings import is_id, is_usual
from holdsup.tables.keys import (
    are_distinct,
    first_rows,
    holds_dates,
    is_blank,
    is_label,
    with_blanks_apart,
)
from holdsup.tables.table import Table
from holdsup.wording import count, fold, listing

_ALPHA = 0.036
"""The chance that independent rows are grouped, over all columns."""
_STRICT = 0.004
"""The same where a mistake costs more: few groups, or an order that is not known to be time."""
_MANY_GROUPS = 15
_FEWEST_GROUPS = 6
_STRONG_CORRELATION = 0.05
_PEOPLE = 50
_FEWEST_DATES = 12
_FEWEST_STEPS = 30
_SCREENED_ROWS = 20_000
# Without the last part of a name such as P17_slice3.png, and without all but the first.
_STEMS = r"[-_/ .][^-_/ .]*(\.\w+)?$", r"[-_/ .].*"


@dataclass(frozen=True)
class _Grouping:
    """`ordered` groups are those of numbers. `effect` is a lower bound of the design effect."""

    column: str
    name: str
    group: Ints
    ordered: bool = False
    in_time: bool = False
    effect: float = 1.0

    @property
    def size(self) -> int:
        return int(self.group.max()) + 1


def _by_value(cases: Table, column: str) -> _Grouping:
    """A blank cell is a group of its own."""
    group, ordered = (
        cases.groups(column),
        not is_id(column) and cases.first(column).is_numeric(column),
    )
    examples = cases.first(column, len(cases)).take(first_rows(group))
    if ordered:
        values = pd.to_numeric(
            pd.Series(examples.labels(column)).str.replace(",", "."), errors="coerce"
        )
        group = np.argsort(np.argsort(values.to_numpy(), kind="stable"))[group]
    else:
        group = examples.codes(column)[0][group]
    blank = is_blank(examples, column)[cases.groups(column)]
    return _Grouping(column, column, with_blanks_apart(group, blank), ordered)


def _candidates(cases: Table, column: str) -> Iterator[_Grouping]:
    first = cases.first(column, _SCREENED_ROWS)
    if first.count_distinct(column) < len(first) or is_id(column):
        distinct = cases.count_distinct(column)
        if 1 < distinct <= (len(cases) - 1 if is_id(column) else 0.9 * len(cases)):
            yield _by_value(cases, column)
            return
    few = cases.first(column, 200)
    if few.is_numeric(column) or holds_dates(few, column):
        return
    sizes = {len(cases)}
    for stem in _STEMS:
        stems = (
            t.frame[column].astype("string").str.replace(stem, "", regex=True)
            for t in (first, cases)
        )
        if next(stems).nunique() < len(first):
            group = pd.factorize(next(stems), use_na_sentinel=False)[0]
            if group.max() + 1 not in sizes and group.max() + 1 >= _MANY_GROUPS:
                sizes.add(group.max() + 1)
                yield _Grouping(column, f"the start of {column}", group)


def _steps(cases: Table, column: str) -> tuple[Ints, bool] | None:
    """Each row's place in time, if the column holds dates, is named for time or counts steps; and
    whether they are dates."""
    first, named = cases.first(column, 200), is_usual("time", column)
    try:
        if dated := holds_dates(first, column) or (named and not first.is_numeric(column)):
            when = cases.dates(column)
        elif first.is_numeric(column) and (named or is_label(first, column)):
            when = cases.numbers(column)
        else:
            return None
    except InputError:
        return None
    _, step, rows = np.unique(when, return_inverse=True, return_counts=True)
    # Unlike ages, the steps of a series or a panel have equally many rows.
    regular = np.bincount(rows).max() > len(rows) / 2
    enough = len(rows) >= (_FEWEST_DATES if dated else _FEWEST_STEPS)
    return (
        (step, dated)
        if enough and (dated or named or regular) and np.isnan(when).mean() < 0.5
        else None
    )


def _blocks(step: Ints, site: Ints, length: int) -> Ints:
    """Blocks of about so many steps. Sites that follow each other in time get their own."""
    home = np.zeros(step.max() + 1, dtype=np.int64)
    home[step] = site
    stretch = np.cumsum(np.diff(home, prepend=home[0]) != 0)
    if (home[step] != site).any() or stretch[-1] > site.max():
        stretch[:] = 0
    return equal_parts(stretch, np.bincount(stretch) / length)[step]


def _in_time(
    steps: dict[str, tuple[Ints, bool]], items: Items, differences: Differences
) -> Iterator[_Grouping]:
    orders = set()
    for column, (step, dated) in sorted(steps.items(), key=lambda item: not item[1][1]):
        if (order := hash(step.tobytes())) in orders:
            continue
        orders.add(order)
        alpha = (_ALPHA if dated or is_usual("time", column) else _STRICT) / len(steps)
        if (length := differences.block(step, alpha, detrended=not dated)) > 1:
            group = _blocks(step, items.site, length)
            effect = differences.effect(group).at_least
            yield _Grouping(column, f"stretch of {column}", group, in_time=True, effect=effect)


def _in_groups(
    found: Sequence[_Grouping], items: Items, differences: Differences, vary: list[str]
) -> Iterator[_Grouping]:
    """`vary` gets the columns whose few groups differ, as wards or sexes may."""
    tried = sum(each.size >= _MANY_GROUPS for each in found)
    for each in found:
        many, named = each.size >= _MANY_GROUPS, is_id(each.name)
        effect = differences.effect(each.group, each.ordered and many)
        if many:
            again = not are_distinct(each.group, items.site)
            together = (named and again) or effect.p < _ALPHA / tried
        elif together := effect.p < (_ALPHA if named else _STRICT / len(found)):
            strong = effect.size - 1 > _STRONG_CORRELATION * (len(items) / each.size - 1)
            together = each.size >= _FEWEST_GROUPS and (named or strong)
            vary += [each.column] * (not together)
        if together:
            yield replace(each, effect=effect.at_least)


def _varying_note(columns: Sequence[str], site: str) -> Note:
    message = (
        f"The differences vary with {listing(map(repr, columns), 4)}; the claims are for the mix "
        "that is in the rows."
    )
    within, sample = " compares within a column's values, and ", " takes them as a sample."
    return Note("differences_vary", message, (Setting(site), within, Setting("cluster"), sample))


def with_dependence(
    items: Items, cases: Table, columns: Sequence[str], site: str = "site", timed: bool = True
) -> tuple[Items, dict[str, str]]:
    """The items in the groups or blocks that matter most, and the role of their column.

    `site` is the option that names the sites. Only items that may be `timed` get blocks.
    """
    groups = [each for column in sorted(columns) for each in _candidates(cases, column)]
    steps = {
        column: step for column in sorted(columns) if timed and (step := _steps(cases, column))
    }
    if not groups and not steps:
        return items, {}
    differences, vary = Differences(items), list[str]()
    found = list(_in_time(steps, items, differences))
    groups = [each for each in groups if each.column not in {block.column for block in found}]
    found += _in_groups(groups, items, differences, vary)
    if not found:
        return items.noted(*[_varying_note(vary, site)] * bool(vary and len(items.methods) > 1)), {}
    best = max(found, key=lambda each: round(each.effect, 6))
    what = (
        f"{count(best.size, 'block')} in the order of {best.column!r}"
        if best.in_time
        else f"{count(best.size, 'group')} by {best.name.removesuffix(best.column)}{best.column!r}"
    )
    why = "it repeats" if is_id(best.name) else "their results move together"
    advice = Setting("cluster", "none"), f" takes all {items.noun} as independent."
    grouped = replace(
        items.noted(
            Note("rows_grouped", f"The {items.noun} are taken as {what}, since {why}.", advice)
        ),
        cluster=best.group,
        cluster_name=best.name,
        of_people=not best.in_time and (is_id(best.name) or best.size >= _PEOPLE),
    )
    return grouped, {best.column: "cluster"}


def cluster_names(asked: Any) -> list[str] | None:
    """None if clusters must be found, and no names for "none"."""
    names = as_list(asked)
    return [] if [*map(fold, names)] == ["none"] else names or None


def named_clusters(table: Table, asked: Any) -> list[str] | None:
    """The same as columns of a table, which may have one that is called none."""
    names = (as_list(asked) or None) if table.find("none") else cluster_names(asked)
    return names and [table.column(name) for name in names]
