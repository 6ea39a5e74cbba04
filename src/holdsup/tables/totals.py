"""Rows and columns that summarize the others, which must never be ranked."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Floats
from holdsup.errors import InputError, Note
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
)
_FOOT_ROWS = 8
# Spreadsheets label the subtotal of 'North' as 'North Total'.
_SUBTOTAL = re.compile(r"(.+) (?:total|average)", re.IGNORECASE)
_MAY_BE_SUMMARY = re.compile(
    r"total|av|overall|rank|me[ad]|dev|win|loss|best|val|w\W*t", re.IGNORECASE
)
# These are also the names of real baselines, such as predicting or imputing the mean.
_STATISTICS = {
    "mean": "mean",
    "median": "median",
    "sum": "sum",
    "std": "std",
    "sd": "std",
    "min": "min",
    "max": "max",
    "all": "mean",
    "weightedavg": "mean",
    "weightedaverage": "mean",
}


def _key(label: str) -> str:
    return re.sub(r"\(.*\)|#(?!best)|[^\w#]", "", fold(label))


def _statistic(label: str) -> str | None:
    """The statistic that a name suggests. 'Mean Teacher' is a method, so the values decide."""
    return _STATISTICS.get(_key(label), "mean" if re.search(_MEAN, _key(label)) else None)


def is_summary(label: str) -> bool:
    """Whether the name alone says that this is no method."""
    return _SUMMARY.fullmatch(_key(label)) is not None


def is_statistic(label: str) -> bool:
    """Whether the name may stand for a summary."""
    return is_summary(label) or _key(label) in _STATISTICS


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
        f"Taken for summaries of the others and left out: {names}. Rename any that is real.",
    )


def _at_the_foot(table: Table) -> tuple[Bools, list[str]]:
    """The last rows of each file that start with a word such as Total, Mean or SD.

    The word must be foreign to its column, or South Dakota would be a standard deviation.
    """
    drop, names = np.zeros(len(table), dtype=bool), []
    ends = np.flatnonzero(np.diff(table.origin_of_row, append=-1))
    for start, end in zip([0, *(ends + 1)], ends, strict=False):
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
    table: Table, columns: Sequence[str], counters: Collection[str] = ()
) -> tuple[Bools, list[str]]:
    """The rows that these columns name as totals or averages, and those names.

    Among `counters`, such as seeds, 'mean' can only be a summary.
    """
    drop, names = np.zeros(len(table), dtype=bool), []
    for column in (*columns, *counters):
        codes, labels = table.codes(column)
        totals = totals_among(labels.tolist())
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


def without_totals(table: Table, columns: Sequence[str], notes: list[Note]) -> Table:
    """A table of cases less the totals that these columns name, or that stand at its foot."""
    (named, names), (last, words) = total_rows(table, columns), _at_the_foot(table)
    if not (drop := named | last).any() or drop.all():
        return table
    notes.append(totals_note([*names, *words]))
    return table.take(~drop)


def summary_runs(
    method: np.ndarray, dataset: np.ndarray, values: Floats
) -> tuple[Bools, list[str]]:
    """The runs of a score table that are totals or averages, and their labels.

    Each method has a value on each dataset there, so the values can confirm what a name suggests.
    """
    datasets = pd.unique(dataset)
    named = [d for d in datasets if len(datasets) > 1 and is_statistic(d)]
    # With no mean beside it, SD may be South Dakota.
    if all(_key(name) in ("sd", "min", "max") for name in named):
        named = []
    named = list({*named, *_summaries(dataset, method, values)})
    drop = pd.Series(dataset).isin(named).to_numpy()
    summaries = _summaries(method[~drop], dataset[~drop], values[~drop])
    return drop | pd.Series(method).isin(summaries).to_numpy(), [*named, *summaries]


def _summaries(label: np.ndarray, setting: np.ndarray, values: Floats) -> list[str]:
    """The labels named as summaries, or as a statistic that in each setting they equal."""
    names = pd.unique(label)
    summaries = totals_among(names.tolist())
    suspects = [name for name in names if _statistic(name) and name not in summaries]
    real = ~pd.Series(label).isin(summaries + suspects).to_numpy()
    for name in suspects if len(names) - len(summaries + suspects) > 1 else ():
        frame, own = pd.DataFrame(values), label == name
        others = frame[real].groupby([setting[real], label[real]]).mean().groupby(level=0)
        expected = others.agg(_statistic(name))
        found = frame[own].groupby(setting[own]).mean().reindex(expected.index)
        if _equal_as_printed(found.to_numpy(), expected.to_numpy()):
            summaries.append(name)
    return summaries


def _equal_as_printed(found: Floats, expected: Floats) -> bool:
    known = ~np.isnan(found + expected)
    found, expected = found[known], expected[known]
    digits = next(
        (d for d in range(7) if np.allclose(found, found.round(d), rtol=1e-12, atol=0)), 7
    )
    return bool(known.any() and (np.abs(found - expected) <= 1.001 * 10.0**-digits).all())
