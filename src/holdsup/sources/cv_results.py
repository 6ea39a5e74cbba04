"""scikit-learn's `cv_results_` as a tidy table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.cards.requests import Request, parse_requests
from holdsup.options import ScoreReading
from holdsup.tables.headings import is_usual
from holdsup.tables.table import Table

_SPLIT = re.compile(r"split(\d+)_test_(.+)")


def wrote(table: Table, options: ScoreReading) -> bool:
    return table.find("params") is not None and any(
        _SPLIT.fullmatch(c.lower()) for c in table.columns
    )


def tidy(table: Table, options: ScoreReading) -> tuple[Table, ScoreReading]:
    """A row for each candidate and split. Every scorer is higher-is-better."""
    table = table.where(options.where)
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
    requests = parse_requests(options.metrics) or map(Request, splits)
    metrics = {request.name: request.direction or "higher" for request in requests}
    plain = replace(table.take(rows), frame=frame, unlisted=unlisted)
    return plain, replace(options, metrics=metrics, where=None)
