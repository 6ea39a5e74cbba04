"""Do the datasets' features explain why they disagree, and do they predict the ranking?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Number
from holdsup.errors import Note
from holdsup.learn.features import Features, checked_rankings
from holdsup.learn.instability import draws_for
from holdsup.learn.worth_tree import BradleyTerryTree, bradley_terry_tree
from holdsup.wording import count, p_value

if TYPE_CHECKING:
    import pandas as pd

FEWEST_DATASETS = 10


@dataclass(frozen=True)
class Predictability:
    """Mean tau of each dataset with rankings made without it. NaN with too few datasets."""

    helps: bool
    tau_features: Number
    tau_pooled: Number
    p: Number
    n_datasets: int
    n_better: int
    n_worse: int

    @property
    def text(self) -> str:
        """The answer in a sentence."""
        if math.isnan(self.p):
            return (
                f"It takes {FEWEST_DATASETS} datasets that order the methods to tell whether the "
                f"features predict the ranking; there are {self.n_datasets}."
            )
        claim = "predict" if self.helps else "are not shown to predict"
        return (
            f"The features {claim} the ranking better than the pooled order does: mean tau "
            f"{self.tau_features:.2f} against {self.tau_pooled:.2f}, leaving out each of "
            f"{count(self.n_datasets, 'dataset')} in turn ({p_value(self.p)})."
        )


@dataclass(frozen=True)
class Explanation:
    """The features, the tree on them, and whether they predict. Enough for `recommend`."""

    methods: tuple[str, ...]
    features: Features
    tree: BradleyTerryTree
    prediction: Predictability
    seed: int
    alpha: Number

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.features.notes + self.tree.notes

    def to_frame(self) -> "pd.DataFrame":
        """The worths in each leaf of the tree."""
        return self.tree.to_frame()


def explain_rankings(
    rankings: Any,
    methods: Sequence[str],
    datasets: Sequence[str],
    features: Features,
    *,
    seed: int = 0,
    alpha: float = 0.05,
) -> Explanation:
    """Grow the Bradley-Terry tree, and test the features against the pooled order.

    The test needs 10 datasets that order the methods. With fewer, `prediction.helps` is false.

    Args:
        rankings: Dense positions from 1 of (datasets, methods), with ties and NaN allowed.
        methods, datasets: The names of the columns and of the rows.
        features: Features of each of `datasets`, in any order. Those of others are ignored.
        seed: Seeds the permutations, the forest and the sign flips.
        alpha: The level of each of the tree's tests, and of the test against the pooled order.

    Example:
        >>> import numpy as np
        >>> from holdsup.learn import Feature, Features, explain_rankings
        >>> known = Features(tuple("abcdefghijkl"), (Feature("size", np.arange(12.0)),))
        >>> why = explain_rankings([[1, 2]] * 6 + [[2, 1]] * 6, ["x", "y"], known.datasets, known)
        >>> why.tree.nodes[0].split.sides, why.prediction.helps
        (('≤ 5.5', '> 5.5'), True)
    """
    features = features.select(datasets)
    rankings = checked_rankings(rankings, methods, features)
    tree = bradley_terry_tree(rankings, methods, features, alpha=alpha, seed=seed)
    prediction = _predictability(rankings, features, seed, alpha)
    return Explanation(tuple(methods), features, tree, prediction, seed, alpha)


def _predictability(
    rankings: Floats, features: Features, seed: int, alpha: float
) -> Predictability:
    ordering = int((rankings > 1).any(axis=1).sum())
    if ordering < FEWEST_DATASETS:
        return Predictability(False, math.nan, math.nan, math.nan, ordering, 0, 0)
    from holdsup.learn.rank_predictor import RankPredictor

    taus = RankPredictor(rankings, features, seed).held_out_taus()
    forecast, pooled, pooled_with_all = taus[:, ~np.isnan(taus[0])]
    # Leaving a dataset out tips a close pooled order against it, and noise would profit from that.
    # So the forecast must also beat the pooled order that has seen every dataset.
    p = max(_sign_flip_p(forecast - rival, seed, alpha) for rival in (pooled, pooled_with_all))
    return Predictability(
        helps=bool(p <= alpha and forecast.mean() > pooled.mean()),
        tau_features=float(forecast.mean()),
        tau_pooled=float(pooled.mean()),
        p=p,
        n_datasets=ordering,
        n_better=int((forecast > pooled).sum()),
        n_worse=int((forecast < pooled).sum()),
    )


def _sign_flip_p(gains: Floats, seed: int, alpha: float) -> float:
    """One-sided: how often random signs give a total gain as large."""
    rng, draws = np.random.default_rng(seed), 2 * draws_for(alpha) + 1
    # Flipping some gains lowers the total unless their sum is 0 or less.
    as_large = sum(gains[rng.random(len(gains)) < 0.5].sum() <= 1e-9 for _ in range(draws))
    return float((as_large + 1) / (draws + 1))
