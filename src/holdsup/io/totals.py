"""Rows and columns that summarize the others, which must never be ranked."""

import re

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Floats
from holdsup.wording import fold

_SUMMARY = re.compile(
    r"(grand|sub|overall)?(total|average|avg|overall)s?(score|all)?"
    r"|(mean|average|avg|median)(rank|ranking|score|accuracy)s?|ranks?|(std|standard)dev(iation)?"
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
}


def _key(label: str) -> str:
    return re.sub(r"\(.*\)|[.*]", "", fold(label))


def is_summary(label: str) -> bool:
    """Whether the name alone says that this is no method."""
    return _SUMMARY.fullmatch(_key(label)) is not None


def summary_runs(
    method: np.ndarray, dataset: np.ndarray, values: Floats
) -> tuple[Bools, list[str]]:
    """The runs that are totals or averages, and their labels."""
    methods, datasets = pd.unique(method), pd.unique(dataset)
    named = [d for d in datasets if len(datasets) > 1 and (is_summary(d) or _key(d) in _STATISTICS)]
    drop = pd.Series(dataset).isin(named).to_numpy()
    summaries = [m for m in methods if is_summary(m)]
    suspects = [m for m in methods if _key(m) in _STATISTICS]
    real = ~drop & ~pd.Series(method).isin(summaries + suspects).to_numpy()
    for name in suspects if len(methods) - len(summaries + suspects) > 1 else ():
        frame, own = pd.DataFrame(values), ~drop & (method == name)
        others = frame[real].groupby([dataset[real], method[real]]).mean().groupby(level=0)
        expected = others.agg(_STATISTICS[_key(name)])
        found = frame[own].groupby(dataset[own]).mean().reindex(expected.index)
        if _equal_as_printed(found.to_numpy(), expected.to_numpy()):
            summaries.append(name)
    return drop | pd.Series(method).isin(summaries).to_numpy(), [*named, *summaries]


def _equal_as_printed(found: Floats, expected: Floats) -> bool:
    known = ~np.isnan(found + expected)
    found, expected = found[known], expected[known]
    digits = next(
        (d for d in range(7) if np.allclose(found, found.round(d), rtol=1e-12, atol=0)), 7
    )
    return bool(known.any() and (np.abs(found - expected) <= 1.001 * 10.0**-digits).all())
