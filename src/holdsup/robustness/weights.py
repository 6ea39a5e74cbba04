"""How the ranking depends on the weights of the metrics."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from holdsup.arrays import TIE, Floats, Ints, ratio
from holdsup.errors import InputError
from holdsup.mcda import Standings
from holdsup.mcda.aggregate import aggregate
from holdsup.mcda.weights import weigh
from holdsup.rankings import competition_ranks, tau_between
from holdsup.robustness.budget import BUDGET, check_budget, draws_within, need_metrics, ranking_cost
from holdsup.scores import Scores

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_CELLS = 100_000


@dataclass(frozen=True)
class Smaa:
    """Over weights drawn evenly from the simplex: each method's share of each rank, and the mean
    of the weights with which it is first (NaN if it never is). Ties divide their places."""

    methods: tuple[str, ...]
    metrics: tuple[str, ...]
    acceptability: Floats
    central_weights: Floats
    n_draws: int

    def to_frame(self) -> "pd.DataFrame":
        """A row for each method and a column for each rank."""
        import pandas as pd

        return pd.DataFrame(self.acceptability, self.methods, range(1, len(self.methods) + 1))


@dataclass(frozen=True)
class WeightChange:
    """For each metric, the nearest weight at which the leader loses first place, the other weights
    keeping their proportions. `needed` is NaN where no weight does that."""

    metrics: tuple[str, ...]
    weights: Floats
    needed: Floats
    then_first: tuple[tuple[str, ...], ...]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns = {"weight": self.weights, "needed": self.needed, "then_first": self.then_first}
        return pd.DataFrame(columns, index=self.metrics)


@dataclass(frozen=True)
class MetricInfluence:
    """Methods × metrics ranks by each metric alone, and each order's tau with the headline.

    Nobody is at least level with a method of the `pareto_front` on every metric and ahead on one.
    """

    methods: tuple[str, ...]
    metrics: tuple[str, ...]
    ranks: Ints
    tau: Floats
    pareto_front: tuple[str, ...]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.ranks, index=self.methods, columns=self.metrics)


def _merits(standings: Standings, weights: Floats) -> Floats:
    """For each row of weights, values that put the methods in their pooled order."""
    cells = standings.cells
    if len(cells.datasets) == 1 and not np.isnan(cells.values).any():
        return aggregate(standings.normalized[:, 0], weights, standings.recipe.aggregation)
    step = max(1, 10 * _BLOCK_CELLS // cells.ranked.size)
    blocks = [standings.pooled(weights=weights[i : i + step]) for i in range(0, len(weights), step)]
    return standings.merit_of(np.concatenate(blocks))


def _places(standings: Standings, weights: Floats) -> Ints:
    return competition_ranks(_merits(standings, weights), scale=1.0).astype(int)


def _rank_shares(merits: Floats) -> tuple[Floats, Floats]:
    """Methods × ranks counts, and draws × methods shares of first place."""
    methods = merits.shape[1]
    with np.errstate(invalid="ignore"):
        ordered = np.sort(merits, axis=1)
        tied = ~(np.diff(ordered, axis=1) > TIE * np.maximum(np.abs(ordered[:, -1:]), 1)).all(
            axis=1
        )
    order = np.argsort(merits[~tied], axis=1)
    places = np.arange(methods - 1, -1, -1)
    counts = (
        np.bincount((order * methods + places).ravel(), minlength=methods**2).reshape(methods, -1)
        * 1.0
    )
    first = np.zeros(merits.shape, dtype=float)
    first[~tied, order[:, -1]] = 1
    if tied.any():
        low = competition_ranks(merits[tied], scale=1.0).astype(int) - 1
        high = methods + 1 - competition_ranks(-merits[tied], scale=1.0).astype(int)
        steps, share = np.zeros((methods, methods + 1)), 1 / (high - low)
        np.add.at(steps, (np.arange(methods), low), share)
        np.add.at(steps, (np.arange(methods), high), -share)
        counts += np.maximum(steps.cumsum(axis=1)[:, :-1].round(9), 0)
        first[tied] = (low == 0) * share
    return counts.astype(float), first


def smaa(
    scores: Scores | Standings, *, n_draws: int | None = None, seed: int = 0, budget: int = BUDGET
) -> Smaa:
    """Stochastic multicriteria acceptability analysis: how often each method takes each rank.

    Args:
        scores: Scores with two metrics or more, or Standings for a recipe other than the default.
        n_draws: How many sets of weights are drawn, evenly from the simplex. None takes as many as
            the budget allows, from 200 to 10,000.
        seed: Seeds the draws.
        budget: The steps of work allowed, each near a nanosecond. Ignored if `n_draws` is given.

    Example:
        >>> from holdsup import Scores, robustness
        >>> values = [[[0.9, 0.5]], [[0.82, 0.82]], [[0.5, 0.9]]]
        >>> scores = Scores.from_array(values, ["precision", "recall"], methods=["a", "b", "c"])
        >>> robustness.smaa(scores).to_frame()[1].round(1).to_dict()  # Shares of first place.
        {'b': 0.6, 'a': 0.2, 'c': 0.2}
    """
    need_metrics(standings := Standings.of(scores))
    if n_draws is None:
        n_draws = draws_within(budget, ranking_cost(standings, batched=True), fewest=200)
    if n_draws < 1:
        raise InputError(f"n_draws must be at least 1; got {n_draws}.")
    methods, metrics = len(standings.methods), len(standings.metrics)
    weights = np.random.default_rng(seed).dirichlet(np.ones(metrics), n_draws)
    counts, central = np.zeros((methods, methods)), np.zeros((methods, metrics))
    for block in np.array_split(weights, 1 + n_draws * methods // _BLOCK_CELLS):
        shares, first = _rank_shares(_merits(standings, block))
        counts += shares
        central += first.T @ block
    order = standings.order
    central = ratio(central, central.sum(axis=1, keepdims=True))
    return Smaa(
        standings.best_first, standings.metrics, counts[order] / n_draws, central[order], n_draws
    )


def smallest_weight_change(scores: Scores | Standings, *, budget: int = BUDGET) -> WeightChange:
    """Move one weight at a time in steps of 0.01, then narrow the first change down by
    bisection.

    The other weights keep their proportions. A change of leader that lasts for less than a step
    can be missed.

    Args:
        scores: Scores with two metrics or more, or Standings whose weights are equal or given.
        budget: Half the steps of work allowed, each near a nanosecond. Needing more is an error.

    Example:
        >>> from holdsup import Scores, robustness
        >>> values = [[[0.9, 0.5]], [[0.82, 0.78]], [[0.6, 0.6]], [[0.5, 0.5]]]
        >>> scores = Scores.from_array(values, ["precision", "recall"])
        >>> robustness.smallest_weight_change(scores).needed.round(2).tolist()
        [0.83, 0.17]
    """
    need_metrics(standings := Standings.of(scores))
    metrics, leader, recipe = len(standings.metrics), standings.order[0], standings.recipe
    if isinstance(recipe.weights, str) and recipe.weights != "equal":
        raise InputError(f"It needs fixed weights, and {recipe.weights} weights follow the scores.")
    check_budget(115 * metrics * ranking_cost(standings, batched=True), 2 * budget)
    base = weigh(np.zeros((1, metrics)), recipe.weights, standings.metrics)
    own = np.eye(metrics)
    others = np.where((base < 1)[:, None], base, 1) * (1 - own)
    others /= others.sum(axis=1, keepdims=True)

    def places(weight: Floats) -> Ints:
        vectors = weight[..., None] * own + (1 - weight[..., None]) * others
        return _places(standings, vectors.reshape(-1, metrics)).reshape(*weight.shape, -1)

    grid = np.repeat(np.linspace(0, 1, 101)[:, None], metrics, axis=1)
    distance = np.where(places(grid)[..., leader] > 1, np.abs(grid - base), np.inf)
    lost = grid[distance.argmin(axis=0), 0]
    held = lost + np.clip(base - lost, -0.01, 0.01)
    for _ in range(12):
        middle = (lost + held) / 2
        loses = places(middle)[:, leader] > 1
        lost, held = np.where(loses, middle, lost), np.where(loses, held, middle)
    found = np.isfinite(distance.min(axis=0))
    firsts = tuple(
        standings.firsts(p) if ok else () for p, ok in zip(places(lost), found, strict=True)
    )
    return WeightChange(standings.metrics, base, np.where(found, lost, np.nan), firsts)


def metric_influence(scores: Scores | Standings) -> MetricInfluence:
    """Rank by each metric alone.

    Args:
        scores: Scores with two metrics or more, or Standings for a recipe other than the default.

    Example:
        >>> from holdsup import example_path, read_scores, robustness
        >>> result = robustness.metric_influence(read_scores(example_path()))
        >>> result.metrics, result.tau.round(2).tolist(), result.pareto_front
        (('accuracy', 'f1_macro', 'mcc'), [1.0, 1.0, 0.88], ('svm',))
    """
    need_metrics(standings := Standings.of(scores))
    order = standings.order
    ranks = _places(standings, np.eye(len(standings.metrics))).T[order]
    dominated = [((ranks <= row).all(axis=1) & (ranks < row).any(axis=1)).any() for row in ranks]
    return MetricInfluence(
        standings.best_first,
        standings.metrics,
        ranks,
        tau_between(ranks.T, standings.place[order]),
        tuple(name for name, out in zip(standings.best_first, dominated, strict=True) if not out),
    )
