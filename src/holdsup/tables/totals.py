"""Rows and columns that summarize the others, which must never be ranked."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import filterfalse
from math import floor, log10

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Floats
from holdsup.errors import InputError, Note, Setting, adding, either
from holdsup.tables import cells
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_MEAN = "average|avg|mean|geomean|geometricmean|median"
_OF = "score|all|rank|ranking|acc|accuracy|auc|f1|error|std|sd|win|winrate|task|dataset"
_SUMMARY = re.compile(
    rf"(grand|sub|overall|macro)?(total|average|avg|overall|geomean|geometricmean)s?"
    rf"|({_MEAN}|total|overall)(of|over|across)?(({_OF})s?)+"
    r"|(friedman)?ranks?|(std|standard)dev(iation)?|(no|num)?(wins|losses|winstieslosses)"
    r"|wtl|winlosstie|wintieloss|#best|pvalue"
    r"|(rel(ative)?|abs(olute)?|avg)?(imp(rov(ed?|ements?)?)?|δ)|(rel(ative)?|abs(olute)?)gain"
)
_FOOT_ROWS = 8
# Spreadsheets label the subtotal of 'North' as 'North Total'.
_SUBTOTAL = re.compile(r"(.+) (?:total|average)", re.IGNORECASE)
_MAY_BE_SUMMARY = re.compile(
    r"total|av|overall|rank|me[ad]|dev|win|loss|best|val|w\W*t|imp|δ|gain", re.IGNORECASE
)
# These are also the names of real methods and datasets, so the values must bear them out.
_PLAIN = re.compile(rf"(weighted|macro|overall)?({_MEAN}|overall|total)s?((?!rank|win)({_OF})s?)*")
_STATISTICS = {"sum": "sum", "std": "std", "sd": "std", "min": "min", "max": "max", "all": "mean"}


def _key(label: str) -> str:
    return re.sub(r"\(.*\)|#(?!best)|[^\w#]", "", fold(label))


def _statistics(label: str) -> tuple[str, ...]:
    """Those that a name suggests. 'Mean Teacher' is a method, so the values decide."""
    key = _key(label)
    if key in _STATISTICS:
        return (_STATISTICS[key],)
    if re.search("total|overall", key) and _PLAIN.fullmatch(key):
        return "mean", "sum"
    return ("mean", "median", "geometric") if re.search(_MEAN, key) else ()


def may_be_real(label: str) -> bool:
    """Whether a name like a summary's is also given to methods or datasets, as 'Average' is."""
    return _key(label) in _STATISTICS or _PLAIN.fullmatch(_key(label)) is not None


def is_summary(label: str) -> bool:
    """Whether the name is first of all that of a summary."""
    return _SUMMARY.fullmatch(_key(label)) is not None


def is_statistic(label: str) -> bool:
    """Whether the name may stand for a summary."""
    return is_summary(label) or may_be_real(label)


def totals_among(labels: Sequence[str]) -> list[str]:
    """The labels that stand for all the others, or for one of them."""
    known = set(labels)
    totals = [
        label
        for label in filter(_MAY_BE_SUMMARY.search, labels)
        if is_summary(label) or ((sub := _SUBTOTAL.fullmatch(label)) and sub[1] in known)
    ]
    return totals if known - {"", *totals} else []


def totals_note(labels: Sequence[str]) -> Note:
    names = listing(map(repr, sorted(set(labels))))
    return Note(
        "totals_skipped",
        f"Taken for summaries of the others and left out: {names}.",
        (Setting("keep"), " takes one as real."),
    )


def _at_the_foot(table: Table) -> tuple[Bools, list[str]]:
    """The last rows of each file that start with a word such as Total, Mean or SD.

    The word must be foreign to its column, or South Dakota would be a standard deviation.
    """
    drop, names = np.zeros(len(table), dtype=bool), []
    ends = np.flatnonzero(np.diff(table.origin_of_row, append=-1))
    last = table.frame.iloc[ends].to_numpy(dtype=object).tolist()
    for start, end, own in zip([0, *(ends + 1)], ends, last, strict=False):
        if not is_statistic(next(filter(None, map(cells.as_text, own)), "")):
            continue
        for row in range(end, max(start, end - _FOOT_ROWS), -1):
            filled = (item for item in table.frame.iloc[row].items() if cells.as_text(item[1]))
            column, cell = next(filled, ("", None))
            if not isinstance(cell, str) or not is_statistic(cells.as_text(cell)):
                break
            same = table.frame[column].eq(cell).to_numpy(dtype=bool, na_value=False)
            if same[start:row].any() and not table.take(slice(start, row)).is_numeric(column):
                break
            drop[start : end + 1] |= same[start : end + 1]
            names.append(cells.as_text(cell))
    return drop, names


def total_rows(
    table: Table, columns: Sequence[str], counters: Collection[str], spared: Callable[[str], bool]
) -> tuple[Bools, list[str]]:
    """The rows that these columns name as totals or averages, and those names, unless `spared`.

    Among `counters`, such as seeds, 'mean' can only be a summary.
    """
    drop, names = np.zeros(len(table), dtype=bool), []
    for column in (*columns, *counters):
        codes, labels = table.codes(column)
        totals = [*filterfalse(spared, totals_among(labels.tolist()))]
        if column in counters and len(found := [*filter(is_statistic, labels)]) < len(labels):
            totals += found
        if totals:
            drop |= np.isin(codes, np.searchsorted(labels, totals))
            names += totals
    if drop.all():
        raise InputError(
            f"{table.name}: every row is a total or an average. Give the rows themselves."
        )
    return drop, names


def is_average(label: str) -> bool:
    """Among cases, such a name may be an ensemble's, or a grade between good and poor."""
    return re.fullmatch("average|avg", _key(label)) is not None


def without_totals(
    table: Table, columns: Sequence[str], notes: list[Note], keep: Collection[str] = ()
) -> Table:
    drop = totals_of_cases(table, columns, notes, keep)
    return table.take(~drop) if drop.any() else table


def totals_of_cases(
    table: Table, columns: Sequence[str], notes: list[Note], keep: Collection[str]
) -> Bools:
    """In a table of cases, the totals that these columns name, or that stand at its foot."""
    named, names = total_rows(table, columns, (), keep.__contains__)
    for column in columns if any(map(is_average, names)) else ():
        codes, labels = table.codes(column)
        for label, rows in zip(labels, np.bincount(codes), strict=True):
            if is_average(label) and label not in keep and rows > _FOOT_ROWS:
                raise InputError(
                    f"{table.name}: {label!r} in {column!r} has {rows:,} rows, so it may be real "
                    "or a summary of the others. Add ",
                    *either([adding(keep=label), adding(where={f"{column}!": label})]),
                    ".",
                )
    last, words = _at_the_foot(table)
    if set(words) & set(keep):
        last, words = last & False, []
    if not (drop := named | last).any() or drop.all():
        return drop & False
    notes.append(totals_note([*names, *words]))
    return drop


def summaries_by_value(
    label: np.ndarray, setting: np.ndarray, values: Floats
) -> tuple[list[str], dict[str, bool]]:
    """Of labels named like a statistic, those that equal it in each setting, over the others.

    Then those plainly so named that do not, each with whether it stays within the others' range.
    """
    names = pd.unique(label)
    suspects = [name for name in names if _statistics(name)]
    equal, unequal = [], {}
    if not suspects or all(map(may_be_real, names)):
        return [], {}
    means = pd.DataFrame(values).groupby([setting, label]).mean()
    labels = means.index.get_level_values(1)
    for name in suspects:
        others = means[~labels.isin([name, *filter(may_be_real, suspects)])]
        grouped = others.groupby(level=0)
        found = means[labels == name].droplevel(1).reindex(grouped.size().index).to_numpy()
        with np.errstate(all="ignore"):
            expected = [
                np.exp(np.log(others).groupby(level=0).mean())
                if statistic == "geometric"
                else grouped.agg(statistic)
                for statistic in _statistics(name)
            ]
        # One other is its own mean, which any equal rival would seem to be.
        telling = may_be_real(name) or grouped.size().max() > 1
        if telling and any(_equal_as_printed(found, each.to_numpy()) for each in expected):
            equal.append(name)
        elif may_be_real(name):
            outside = (found < grouped.min().to_numpy()) | (found > grouped.max().to_numpy())
            unequal[name] = not outside.any()
    return equal, unequal


def _equal_as_printed(found: Floats, expected: Floats) -> bool:
    known = ~np.isnan(found + expected)
    found, expected = found[known], expected[known]
    # Small values are printed with more decimals.
    most = 7 - min(floor(log10(np.abs(found[np.isfinite(found)]).max(initial=0) or 1)) + 1, 0)
    digits = next(
        (d for d in range(most) if np.allclose(found, found.round(d), rtol=1e-12, atol=0)), most
    )
    # Fractions were rounded on both sides; whole numbers may be exact.
    slack = 1.001 * 10.0**-digits if digits else 0.5
    return bool(known.any() and (np.abs(found - expected) <= slack).all())
