"""Whether the worths change along any feature, and where: the test behind each split."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Floats, ratio
from holdsup.learn.features import Feature
from holdsup.rankings import pairwise_wins
from holdsup.rankings.bradley_terry import surplus_wins

_DIRECTIONS = 20
_TESTED_CUTS = 16
_LEVELS_TRIED_IN_FULL = 10
_CONTRAST_CELLS = 50_000_000


class Instability(NamedTuple):
    """The feature along which worths change most, with p corrected for the number of features."""

    p: float
    feature: int
    left: Bools


def draws_for(alpha: float) -> int:
    """Enough random draws for a p-value to resolve `alpha`."""
    return min(max(1_000, math.ceil(10 / alpha)), 100_000) - 1


def find_instability(
    rankings: Floats,
    features: Sequence[Feature],
    min_leaf: int,
    n_draws: int,
    rng: np.random.Generator,
) -> Instability | None:
    """Test all features at once. None if none of them can split the datasets."""
    wins = pairwise_wins(rankings)
    # On a complete table these are the Bradley-Terry score contributions. On a ragged one the
    # observed shares keep a misfit of the model from looking like a change along a feature.
    surplus = surplus_wins(rankings, ratio(wins, wins + wins.T, 0.5))
    whiten = _whitening(surplus)
    scores = surplus @ whiten
    splits = {index: _best_split(f, scores, min_leaf) for index, f in enumerate(features)}
    usable = {index: left for index, left in splits.items() if left is not None}
    if not usable:
        return None
    tested = [features[index] for index in usable]
    size = sum(_TESTED_CUTS if f.levels is None else len(f.levels) for f in tested) * len(scores)
    limits.check_size("Datasets × candidate splits", size, _CONTRAST_CELLS, "Use fewer features.")
    contrasts = [_contrasts(feature, min_leaf) for feature in tested]

    def statistics(drawn: Floats) -> Floats:
        """(draws, datasets, directions) to (features, draws): the best cut, or all the levels."""
        flat = drawn.transpose(1, 0, 2).reshape(len(scores), -1)
        gaps = (np.square(c @ flat).reshape(len(c), len(drawn), -1).sum(2) for c in contrasts)
        pairs = zip(gaps, tested, strict=True)
        return np.array([gap.max(0) if f.levels is None else gap.sum(0) for gap, f in pairs])

    def test(draw: Callable[[int], Floats]) -> tuple[float, Floats]:
        step = max(1, 2_000_000 // scores.size)
        batches = (draw(min(step, n_draws - done)) for done in range(0, n_draws, step))
        values = np.hstack([statistics(scores[None]), *map(statistics, batches)])
        # On its own scale, a feature gains nothing from having many cuts or levels.
        spread = values.std(axis=1, keepdims=True).round(9)
        z = ratio(values - values.mean(axis=1, keepdims=True), spread, 0)
        return float(np.mean(z.max(axis=0) >= z[:, 0].max() - 1e-7)), z[:, 0]

    def shuffled(draws: int) -> Floats:
        return scores[rng.permuted(np.tile(np.arange(len(scores)), (draws, 1)), axis=1)]

    p, strength = test(shuffled)
    ranked = np.isfinite(rankings)
    if (ranked != ranked[0]).any():
        p_flipped, strength_flipped = test(
            lambda draws: _flipped(surplus, ranked, whiten, draws, rng)
        )
        p, strength = max(p, p_flipped), np.minimum(strength, strength_flipped)
    feature = list(usable)[int(strength.round(7).argmax())]
    return Instability(p, feature, usable[feature])


def _whitening(surplus: Floats) -> Floats:
    """A map to a few directions of like variance, less so when there are few datasets to tell."""
    _, sizes, directions = np.linalg.svd(surplus, full_matrices=False)
    variances = sizes**2 / len(surplus)
    ridge = variances.sum() / len(surplus) + 1e-6
    return (directions.T / np.sqrt(variances + ridge))[:, :_DIRECTIONS]


def _flipped(
    surplus: Floats, ranked: Bools, whiten: Floats, draws: int, rng: np.random.Generator
) -> Floats:
    """Scores with a random sign for each dataset, centred again for each method where it ran.

    Shuffling would move a method's results to datasets on which it never ran, and so take a
    feature that only predicts who ran for one that predicts who won.
    """
    runs = ranked.sum(axis=0)
    surplus = surplus * np.sqrt(ratio(runs, runs - 1, 0))
    signs = rng.choice([-1.0, 1.0], (draws, len(surplus)))
    means = ratio(signs @ surplus, runs, 0)
    return signs[:, :, None] * (surplus @ whiten) - ranked @ (means[:, :, None] * whiten)


def _cuts(values: Floats, min_leaf: int) -> Floats:
    """The values after which a cut leaves enough datasets on each side."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)
    allowed = (below >= min_leaf) & (len(values) - below >= min_leaf)
    return distinct[allowed]


def _contrasts(feature: Feature, min_leaf: int) -> Floats:
    """Rows whose products with the scores, squared, are sums of squares between groups."""
    values = feature.values
    if feature.levels is not None:
        members = values == np.unique(values)[:, None]
        return members / np.sqrt(members.sum(axis=1, keepdims=True))
    cuts = _cuts(values, min_leaf)
    spaced = np.unique(np.linspace(0, len(cuts) - 1, _TESTED_CUTS).round().astype(int))
    members = values <= cuts[spaced, None]
    left = members.sum(axis=1, keepdims=True)
    return members / np.sqrt(left * (1 - left / len(values)))


def _best_split(feature: Feature, scores: Floats, min_leaf: int) -> Bools | None:
    """The datasets on one side of the split with the largest sum of squares between the sides."""
    distinct, codes, counts = np.unique(feature.values, return_inverse=True, return_counts=True)
    sums = np.zeros((len(distinct), scores.shape[1]))
    np.add.at(sums, codes, scores)
    in_full = feature.levels is not None and len(distinct) <= _LEVELS_TRIED_IN_FULL
    order = np.arange(len(distinct))
    if in_full:
        sides = (np.arange(2 ** (len(distinct) - 1))[:, None] >> order) & 1
        left, totals = sides @ counts, sides @ sums
    else:
        if feature.levels is not None:
            main = np.linalg.svd(sums / np.sqrt(counts)[:, None], full_matrices=False)[2][0]
            order = np.argsort(sums @ main / counts, kind="stable")
        left, totals = np.cumsum(counts[order]), np.cumsum(sums[order], axis=0)
    right = len(scores) - left
    allowed = np.minimum(left, right) >= min_leaf
    if not allowed.any():
        return None
    between = ratio(np.square(totals).sum(axis=1) * len(scores), left * right, 0).round(9)
    best = np.where(allowed, between, -1).argmax()
    return np.isin(codes, np.flatnonzero(sides[best]) if in_full else order[: best + 1])
