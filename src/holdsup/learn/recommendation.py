"""Which methods to try first on new datasets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Floats
from holdsup.errors import InputError, Note
from holdsup.learn.explanation import Explanation
from holdsup.learn.features import Feature, Features, checked_rankings
from holdsup.rankings import to_competition, to_dense
from holdsup.wording import count, listing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Recommendation:
    """For (new datasets, methods): dense positions, and the mean ranks that they follow."""

    methods: tuple[str, ...]
    datasets: tuple[str, ...]
    rankings: Floats
    mean_ranks: Floats
    from_features: bool
    """False if every row is the pooled order, and `mean_ranks` the pooled figures as given."""
    text: str
    notes: tuple[Note, ...]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each dataset and method, best first, with ranks as 1, 2, 2, 4."""
        import pandas as pd

        order = np.argsort(self.rankings, axis=1, kind="stable")
        return pd.DataFrame(
            {
                "dataset": np.repeat(self.datasets, len(self.methods)),
                "method": np.take(self.methods, order).ravel(),
                "rank": np.take_along_axis(to_competition(self.rankings), order, 1).ravel(),
                "mean_rank": np.take_along_axis(self.mean_ranks, order, 1).ravel(),
            }
        ).astype({"rank": "Int64"})


def recommend(
    explanation: Explanation, rankings: Any, new: Features, pooled: ArrayLike
) -> Recommendation:
    """Rank the methods for each new dataset, or give the pooled order if the features don't help.

    Args:
        explanation: The result of `explain_rankings`.
        rankings: Those that `explanation` was made from.
        new: The new datasets, with every feature of `explanation`. A number outside the range seen
            counts as the nearer end, and a new level is averaged over the known ones.
        pooled: A mean rank, or any figure for which lower is better, for each of
            `explanation.methods`.

    Example:
        >>> import numpy as np
        >>> from holdsup.learn import Feature, Features, explain_rankings, recommend
        >>> known = Features(tuple("abcdefghijkl"), (Feature("size", np.arange(12.0)),))
        >>> y = [[1, 2]] * 6 + [[2, 1]] * 6
        >>> why = explain_rankings(y, ["knn", "svm"], known.datasets, known)
        >>> new = Features(("small", "large"), (Feature("size", np.array([1.5, 9.5])),))
        >>> recommend(why, y, new, pooled=[1.5, 1.5]).rankings.tolist()
        [[1.0, 2.0], [2.0, 1.0]]
    """
    methods, known = explanation.methods, explanation.features
    rankings = checked_rankings(rankings, methods, known)
    pooled = np.asarray(pooled, dtype=float)
    if pooled.shape != (len(methods),):
        raise InputError(f"pooled must have one rank for each of {count(len(methods), 'method')}.")
    given = {feature.name: feature for feature in new.columns}
    matched = [_as_known(feature, given.get(feature.name)) for feature in known.columns]
    notes, prediction = new.notes, explanation.prediction
    if prediction.helps:
        from holdsup.learn.rank_predictor import RankPredictor

        mean_ranks = RankPredictor(rankings, known, explanation.seed).mean_ranks(matched)
        mean_ranks[:, np.isnan(rankings).all(axis=0)] = np.nan
        for feature, values in zip(known.columns, matched, strict=True):
            notes += _unfamiliar(feature, values, new.datasets)
        text = f"Ranked from the features. {prediction.text}"
    else:
        mean_ranks = np.tile(pooled, (len(new.datasets), 1))
        text = f"This is the pooled order, the same for every dataset. {prediction.text}"
    return Recommendation(
        methods, new.datasets, to_dense(mean_ranks), mean_ranks, prediction.helps, text, notes
    )


def _as_known(known: Feature, new: Feature | None) -> Floats:
    """The new values in the known feature's codes, NaN for a level that it never had."""
    if new is None or (new.levels is None) != (known.levels is None):
        kind = "numeric" if known.levels is None else "categorical"
        raise InputError(f"The new datasets need the {kind} feature {known.name!r}. Add it.")
    if known.levels is None or new.levels is None:
        return new.values
    code_of = {known.levels[int(code)]: code for code in np.unique(known.values)}
    return np.array([code_of.get(level, np.nan) for level in new.levels])[new.values.astype(int)]


def _unfamiliar(known: Feature, values: Floats, datasets: Sequence[str]) -> tuple[Note, ...]:
    low, high = known.values.min(), known.values.max()
    odd = np.flatnonzero(~((low <= values) & (values <= high))).tolist()
    if not odd:
        return ()
    subject = f"{known.name!r} of {listing(repr(datasets[row]) for row in odd)}"
    if known.levels is None:
        message = f"is outside the range seen, {low:g} to {high:g}, and counts as the nearer end."
        return (Note("feature_out_of_range", f"{subject} {message}"),)
    seen = listing((repr(known.levels[int(code)]) for code in np.unique(known.values)), joiner="or")
    return (Note("feature_new_level", f"{subject} is not {seen}, so it is averaged over those."),)
