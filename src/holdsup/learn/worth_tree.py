"""The Bradley-Terry tree (Strobl, Wickelmaier and Zeileis 2011): where do the worths differ?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, Number
from holdsup.errors import InputError, Note
from holdsup.learn.features import Feature, Features, checked_rankings, content_order
from holdsup.learn.instability import draws_for, find_instability
from holdsup.rankings import bradley_terry
from holdsup.rankings.worths import as_shares, check_alpha
from holdsup.wording import count, listing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Split:
    """Datasets go left if the feature is at most `threshold`, or is one of `left_levels`."""

    feature: str
    threshold: Number
    left_levels: tuple[str, ...] = ()
    right_levels: tuple[str, ...] = ()

    @property
    def sides(self) -> tuple[str, str]:
        """('≤ 500', '> 500') or ('is image', 'is audio or text')."""
        if not self.left_levels:
            return f"≤ {self.threshold:.15g}", f"> {self.threshold:.15g}"
        left, right = (listing(side, 4, "or") for side in (self.left_levels, self.right_levels))
        return f"is {left}", f"is {right}"


@dataclass(frozen=True)
class Node:
    """A group of datasets and its log-worths, which are NaN for a method that ran on none."""

    conditions: tuple[str, ...]
    datasets: tuple[str, ...]
    ranking: Floats
    scores: Floats
    low: Floats
    high: Floats
    regularized: bool
    p: Number = math.nan
    """For a change of worths along any feature; NaN if no split was possible."""
    split: Split | None = None
    children: tuple[int, ...] = ()

    @property
    def worths(self) -> Floats:
        """The worths as shares that sum to 1."""
        return as_shares(self.scores)


@dataclass(frozen=True)
class BradleyTerryTree:
    """`nodes` has the root first, and each node before its left and then its right branch."""

    methods: tuple[str, ...]
    nodes: tuple[Node, ...]
    alpha: Number
    seed: int
    n_draws: int
    notes: tuple[Note, ...]

    @property
    def leaves(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.split is None)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each leaf and method."""
        import pandas as pd

        frames = [
            pd.DataFrame(
                {
                    "leaf": " and ".join(leaf.conditions) or "all datasets",
                    "n_datasets": len(leaf.datasets),
                    "method": self.methods,
                    "position": leaf.ranking,
                    "worth": leaf.worths,
                    "score": leaf.scores,
                    "low": leaf.low,
                    "high": leaf.high,
                }
            ).sort_values(["position", "method"])
            for leaf in self.leaves
        ]
        return pd.concat(frames, ignore_index=True)


def bradley_terry_tree(
    rankings: Any,
    methods: Sequence[str],
    features: Features,
    *,
    alpha: float = 0.05,
    seed: int = 0,
    min_leaf: int = 5,
    max_depth: int = 4,
) -> BradleyTerryTree:
    """Split the datasets on the feature along which the worths change most, while p ≤ `alpha`.

    Args:
        rankings: Dense positions from 1, with a row for each of `features.datasets` and a column
            for each method. Ties and NaN are allowed.
        methods: The names of the columns.
        features: What is known about each dataset.
        alpha: The level of each node's permutation test, not of the whole tree. The intervals of
            the log-worths have level 1 - `alpha`.
        seed: Seeds the permutations.
        min_leaf: The fewest datasets in a leaf, at least 2.
        max_depth: The most splits on the way to a leaf, at least 1.

    Example:
        >>> import numpy as np
        >>> from holdsup.learn import Feature, Features, bradley_terry_tree
        >>> features = Features(tuple("abcdefghijkl"), (Feature("size", np.arange(12.0)),))
        >>> tree = bradley_terry_tree([[1, 2]] * 6 + [[2, 1]] * 6, ["knn", "svm"], features)
        >>> [(leaf.conditions, leaf.ranking.tolist()) for leaf in tree.leaves]
        [(('size ≤ 5.5',), [1.0, 2.0]), (('size > 5.5',), [2.0, 1.0])]
    """
    rankings = checked_rankings(rankings, methods, features)
    check_alpha(alpha)
    if min_leaf < 2 or max_depth < 1:
        raise InputError(
            f"min_leaf must be at least 2 and max_depth at least 1; got {min_leaf} and {max_depth}."
        )
    rows, columns = content_order(rankings, features)
    rng, n_draws = np.random.default_rng(seed), draws_for(alpha)
    nodes: list[Node] = []

    def grow(rows: Ints, conditions: tuple[str, ...]) -> int:
        here, index = features.take(rows), len(nodes)
        nodes.append(_fitted_node(rankings[rows], conditions, here.datasets, alpha))
        found = find_instability(rankings[rows][:, columns], here.columns, min_leaf, n_draws, rng)
        if found is None:
            return index
        nodes[index] = replace(nodes[index], p=found.p)
        if found.p <= alpha and len(conditions) < max_depth:
            split = _described(here.columns[found.feature], found.left)
            children = tuple(
                grow(rows[side], (*conditions, f"{split.feature} {words}"))
                for side, words in zip((found.left, ~found.left), split.sides, strict=True)
            )
            nodes[index] = replace(nodes[index], split=split, children=children)
        return index

    grow(rows, ())
    notes = _notes(nodes, alpha, min_leaf, max_depth)
    return BradleyTerryTree(tuple(methods), tuple(nodes), alpha, seed, n_draws, notes)


def _fitted_node(
    rankings: Floats, conditions: tuple[str, ...], datasets: tuple[str, ...], alpha: float
) -> Node:
    ran = np.isfinite(rankings).any(axis=0)
    fit = bradley_terry(rankings[:, ran])
    values = np.full((4, rankings.shape[1]), np.nan)
    values[:, ran] = fit.ranking, fit.scores, *fit.interval(alpha)
    ranking, scores, low, high = values
    return Node(conditions, tuple(sorted(datasets)), ranking, scores, low, high, fit.regularized)


def _described(feature: Feature, left: Bools) -> Split:
    lower, upper = feature.values[left], feature.values[~left]
    if feature.levels is None:
        return Split(feature.name, _round_between(float(lower.max()), float(upper.min())))
    first, second = (
        tuple(feature.levels[int(code)] for code in np.unique(side)) for side in (lower, upper)
    )
    return Split(feature.name, math.nan, first, second)


def _round_between(low: float, high: float) -> float:
    """The midpoint in the fewest digits that keep it strictly between the two."""
    rounded = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 18))
    return next((value for value in rounded if low < value < high), low)


def _notes(nodes: list[Node], alpha: float, min_leaf: int, max_depth: int) -> tuple[Note, ...]:
    leaves = [node for node in nodes if node.split is None]
    notes = []
    if math.isnan(nodes[0].p):
        message = f"No feature splits the datasets into two groups of at least {min_leaf}."
        notes.append(Note("tree_untested", f"{message} The tree tested nothing."))
    if regularized := sum(leaf.regularized for leaf in leaves):
        message = (
            f"In {count(regularized, 'leaf', 'leaves')} of the tree some methods never lose to the "
            "rest, or never meet them, so the worths there are regularized."
        )
        notes.append(Note("tree_regularized", message))
    if unfinished := sum(leaf.p <= alpha for leaf in leaves):
        message = (
            f"The tree stops at depth {max_depth}, though the worths still change within "
            f"{count(unfinished, 'leaf', 'leaves')}."
        )
        notes.append(Note("tree_depth", message))
    return tuple(notes)
