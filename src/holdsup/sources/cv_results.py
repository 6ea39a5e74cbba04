"""scikit-learn's `cv_results_` as a tidy table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.cards.requests import Request, parse_requests
from holdsup.errors import Note
from holdsup.options import ScoreReading
from holdsup.tables.headings import is_method_or_dataset, is_usual
from holdsup.tables.keys import joint_codes
from holdsup.tables.table import Table
from holdsup.wording import count

_SPLIT = re.compile(r"split(\d+)_test_(.+)")


def wrote(table: Table, options: ScoreReading) -> bool:
    return table.find("params") is not None and any(
        _SPLIT.fullmatch(c.lower()) for c in table.columns
    )


def tidy(table: Table, options: ScoreReading) -> tuple[Table, ScoreReading]:
    """A row for each candidate and split. Every scorer is higher-is-better."""
    table = _last_round(table)
    splits: dict[str, dict[int, str]] = {}
    for column in table.columns:
        if match := _SPLIT.fullmatch(column.lower()):
            splits.setdefault(match[2], {})[int(match[1])] = column
    folds = sorted({fold for columns in splits.values() for fold in columns})
    added = [c for c in table.columns if not c.startswith("param")]
    method = table.labels("params")
    for column in (c for c in added if is_usual("method", c)):
        method = table.labels(column) + " " + method
    kept = {c: table.labels(c) for c in added if is_usual("dataset", c) or is_usual("repeat", c)}
    # A randomized search may draw one candidate twice, and scores it on the same folds.
    searches = [table.origin_of_row, method, *kept.values()]
    again = pd.DataFrame(dict(enumerate(searches))).duplicated().to_numpy()
    roles = dict.fromkeys(table.columns, "ignored") | {"params": "method"}
    roles |= {column: "metric" for columns in splits.values() for column in columns.values()}
    roles |= {c: "method" for c in added if is_usual("method", c)}
    roles |= {c: "dataset" if is_usual("dataset", c) else "repeat" for c in kept}
    if again.any() and _is_one_search(table):
        table, method = table.take(~again), method[~again]
        kept = {name: labels[~again] for name, labels in kept.items()}
    rows = np.tile(np.arange(len(table)), len(folds))
    frame = pd.DataFrame(
        {name: labels[rows] for name, labels in (kept | {"method": method}).items()}
    )
    frame["fold"] = np.repeat(folds, len(table))
    unlisted = {}
    for name, columns in splits.items():
        frame[name] = np.concatenate(
            [table.numbers(column) for _, column in sorted(columns.items())]
        )
        # A search with fewer splits than others has empty columns, though nothing failed.
        mean = table.find(f"mean_test_{name}")
        finished = ~np.isnan(table.numbers(mean))[rows] if mean else np.zeros(len(rows), dtype=bool)
        unlisted[name] = frame[name].isna().to_numpy() & finished
    if timed := table.find("mean_fit_time"):
        frame[timed], roles[timed] = table.numbers(timed)[rows], "cost"
    requests = parse_requests(options.metrics) or map(Request, splits)
    metrics = {r.name: r.direction or ("higher" if r.name != timed else None) for r in requests}
    roles = dict.fromkeys(frame, "") | roles | dict(table.roles)
    plain = replace(table.take(rows), frame=frame, unlisted=unlisted, roles=roles)
    return plain, replace(options, metrics=metrics)


def _is_one_search(table: Table) -> bool:
    """Searches of several datasets that were stacked without a name each have a first rank."""
    rank = next((c for c in table.columns if c.startswith("rank_test_")), None)
    if rank is None or len(table.origins) > 1 or any(is_usual("dataset", c) for c in table.columns):
        return True
    ranks = np.sort(table.numbers(rank))
    return bool((ranks > np.searchsorted(ranks, ranks)).all())


def _last_round(table: Table) -> Table:
    """Successive halving scores its early rounds on few rows, and those do not compare."""
    if not (table.find("iter") and table.find("n_resources")):
        return table
    searches = filter(is_method_or_dataset, table.columns)
    key = joint_codes([table.origin_of_row, *map(table.labels, searches)], len(table))
    rounds = pd.Series(table.numbers("iter"))
    last = (rounds == rounds.groupby(key).transform("max")).to_numpy()
    message = f"Only the last round of halving counts; left out {count(int((~last).sum()), 'row')}."
    return table.take(last).noted(Note("last_round", message))
