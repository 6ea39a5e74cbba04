"""Rows and columns that summarize the others, which must never be ranked."""

import re

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Floats
from holdsup.wording import fold

_MEAN = "average|avg|mean|geomean|geometricmean|median"
_OF = "score|all|rank|ranking|acc|accuracy|auc|f1|error|std|sd|win|winrate|task|dataset"
_SUMMARY = re.compile(
    rf"(grand|sub|overall|macro)?(total|average|avg|overall|geomean|geometricmean)s?"
    rf"|({_MEAN}|total|overall)(of|over|across)?(({_OF})s?)+"
    r"|(friedman)?ranks?|(std|standard)dev(iation)?|(no|num)?(wins|losses|winstieslosses)"
    r"|wtl|winlosstie|wintieloss|#best|pvalue"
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


def summary_runs(
    method: np.ndarray, dataset: np.ndarray, values: Floats
) -> tuple[Bools, list[str]]:
    """The runs that are totals or averages, and their labels."""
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
    summaries = [name for name in names if is_summary(name) and len(names) > 1]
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
