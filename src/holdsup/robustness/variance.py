"""Where the variation in each metric comes from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from holdsup.arrays import TIE, Floats, Ints, observed_mean, ratio
from holdsup.errors import InputError
from holdsup.mcda import Standings
from holdsup.scores import Scores

if TYPE_CHECKING:
    import pandas as pd

SOURCES = ("method", "dataset", "interaction", "repeats")


@dataclass(frozen=True)
class VarianceSplit:
    """Metrics × sources shares of variance, on the `n_datasets` where every method has a value.

    Without repeats their share is NaN, and the interaction holds the noise too.
    """

    metrics: tuple[str, ...]
    shares: Floats
    n_datasets: Ints

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.shares, index=self.metrics, columns=SOURCES)


def _shares(runs: Floats) -> Floats:
    """Random-effects components of methods × datasets × repeats by moments, none below 0."""
    methods, datasets = runs.shape[:2]
    if datasets < 2:
        return np.full(len(SOURCES), np.nan)
    means, repeats = observed_mean(runs, 2), (~np.isnan(runs)).sum(axis=2)
    noise = ratio(np.nansum((runs - means[..., None]) ** 2), (repeats - 1).sum())
    by_method, by_dataset = means.mean(axis=1), means.mean(axis=0)
    left = means - by_method[:, None] - by_dataset + means.mean()
    residual = (left**2).sum() / ((methods - 1) * (datasets - 1))
    parts = np.maximum(
        [
            by_method.var(ddof=1) - residual / datasets,
            by_dataset.var(ddof=1) - residual / methods,
            residual - np.nan_to_num(noise) * (1 / repeats).mean(),
            noise,
        ],
        0,
    )
    total = np.nansum(parts)
    return ratio(parts, total * (total > (TIE * np.abs(means).max()) ** 2))


def variance_split(scores: Scores | Standings) -> VarianceSplit:
    """Split each metric's variance into method, dataset, their interaction and repeat noise.

    The components are those of a two-way random-effects model, by moments and none below 0.

    Args:
        scores: Scores, or Standings, whose recipe plays no part. Some metric must have two datasets
            on which every method has a value.

    Example:
        >>> from holdsup import example_path, read_scores, robustness
        >>> robustness.variance_split(read_scores(example_path(), "accuracy")).to_frame().round(2)
                  method  dataset  interaction  repeats
        accuracy     0.1     0.43         0.36     0.11
    """
    given = Standings.of(scores).scores
    shares, sizes = [], []
    for runs in np.moveaxis(given.values, 2, 0):
        complete = ~np.isnan(runs).all(axis=2).any(axis=0)
        shares.append(_shares(np.sort(runs[:, complete], axis=2)))
        sizes.append(complete.sum())
    if max(sizes) < 2:
        raise InputError("It needs two datasets on which every method has a value.")
    return VarianceSplit(given.metrics, np.array(shares), np.array(sizes))
