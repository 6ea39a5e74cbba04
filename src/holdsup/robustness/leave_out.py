"""Does one dataset, one metric or one rival decide the leader?"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError
from holdsup.mcda import Standings
from holdsup.mcda.pooling import POOLINGS, RAW_MEAN
from holdsup.rankings import to_mid
from holdsup.robustness.budget import BUDGET, check_budget, ranking_cost
from holdsup.scores import Scores

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class LeaveOneOut:
    """For each kind, what unseats the leader when left out, and who is then first.

    `fewest_datasets` is the smallest set found whose removal puts `then_first` ahead; it is empty
    if none was found. It is the smallest there is if `exact`.
    """

    leader: str
    datasets: dict[str, tuple[str, ...]]
    metrics: dict[str, tuple[str, ...]]
    rivals: dict[str, tuple[str, ...]]
    fewest_datasets: tuple[str, ...]
    then_first: tuple[str, ...]
    exact: bool
    skipped: dict[str, str]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        kinds = {"dataset": self.datasets, "metric": self.metrics, "rival": self.rivals}
        rows = [(kind, *change) for kind, changes in kinds.items() for change in changes.items()]
        return pd.DataFrame(rows, columns=["kind", "left_out", "first"])


def _without_datasets(standings: Standings, dropped: Ints | int) -> Floats:
    weights = standings.dataset_weights.copy()
    weights[dropped] = 0
    return standings.pooled(weights)


def _without_metric(standings: Standings, metric: str) -> Standings:
    recipe = standings.recipe
    if not isinstance(recipe.weights, str):
        recipe = replace(recipe, weights={m: w for m, w in recipe.weights.items() if m != metric})
    return Standings(standings.scores.without(metric=metric), recipe)


def _is_linear(standings: Standings) -> bool:
    """Whether a rival's lead is a sum over datasets, so that dropping the worst first is best."""
    pool = standings.recipe.pool
    plain_mean = len(standings.metrics) == 1 and (standings.cells.shares == 1).all()
    return bool(standings.cells.ranked.all()) and (
        pool in ("mean_rank", "mean") or (pool == RAW_MEAN and bool(plain_mean))
    )


def _contributions(standings: Standings) -> Floats:
    """What each dataset adds to each method's standing."""
    pool = standings.recipe.pool
    if pool == RAW_MEAN and len(standings.metrics) == 1:
        values = standings.values.T
        adds = np.fmax(
            values, np.where(np.isfinite(values), values, np.inf).min(axis=1, keepdims=True)
        )
    elif pool != RAW_MEAN and POOLINGS[pool].of == "ranks":
        adds = -to_mid(standings.ranks.T)
    else:
        adds = standings.composite.T
    return adds * standings.dataset_weights[:, None]


def _fewest_datasets(standings: Standings) -> Ints:
    leader, adds = standings.order[0], _contributions(standings)
    fewest, bound = np.array([], dtype=int), len(adds)
    for rival in standings.order[1:]:
        gaps = np.nan_to_num(adds[:, leader] - adds[:, rival])
        order = np.argsort(-gaps, kind="stable")

        def passes(dropped: int, order: Ints = order, rival: int = rival) -> bool:
            place = standings.place_of(_without_datasets(standings, order[:dropped]))
            return bool(place[rival] < place[leader])

        most = min(int((gaps > 0).sum()), bound - 1)
        if most and passes(most):
            bound = 1 + bisect_left(range(1, most + 1), True, key=passes)
            fewest = order[:bound]
    return fewest


def leave_one_out(scores: Scores | Standings, *, budget: int = BUDGET) -> LeaveOneOut:
    """Rank again without each dataset, each metric and each rival in turn.

    It also looks for the fewest datasets whose removal puts a rival ahead.

    Args:
        scores: Scores, or Standings for a recipe other than the default.
        budget: The steps of work, each near a nanosecond, allowed for each of the three kinds. The
            search gets four times as many. What would take more is listed in `skipped`.

    Example:
        >>> from holdsup import example_path, read_scores, robustness
        >>> result = robustness.leave_one_out(read_scores(example_path(), "accuracy"))
        >>> result.leader, result.datasets, len(result.fewest_datasets), result.then_first
        ('svm', {}, 7, ('naive_bayes',))
    """
    standings = Standings.of(scores)
    leader, *rivals = standings.best_first
    datasets, skipped = standings.cells.datasets, {}
    pooling_cost = ranking_cost(standings, batched=True)

    def unseating(
        kind: str, names: Iterable[str], cost: int, firsts: Callable[[str], tuple[str, ...]]
    ) -> dict[str, tuple[str, ...]]:
        names, found = list(names), {}
        try:
            check_budget(len(names) * cost, budget)
        except InputError as error:
            skipped[kind] = str(error)
            return {}
        for name in names:
            try:
                found[name] = firsts(name)
            except InputError as error:
                skipped[f"{kind}: {name}"] = str(error)
        return {name: first for name, first in found.items() if leader not in first}

    def firsts_without(dropped: Ints | int) -> tuple[str, ...]:
        return standings.firsts(standings.place_of(_without_datasets(standings, dropped)))

    cost = ranking_cost(standings)
    by_dataset = unseating(
        "datasets",
        datasets * (len(datasets) > 1),
        pooling_cost,
        lambda d: firsts_without(datasets.index(d)),
    )
    by_metric = unseating(
        "metrics",
        standings.metrics * (len(standings.metrics) > 1),
        cost,
        lambda m: _without_metric(standings, m).firsts(),
    )
    by_rival = unseating(
        "rivals",
        rivals * (len(rivals) > 1),
        cost,
        lambda m: Standings(standings.scores.without(method=m), standings.recipe).firsts(),
    )
    fewest, exact = (
        np.array([datasets.index(name) for name in list(by_dataset)[:1]], dtype=int),
        True,
    )
    if not by_dataset and len(datasets) > 1:
        try:
            check_budget((len(rivals) + 30) * pooling_cost, 4 * budget)
            fewest, exact = _fewest_datasets(standings), _is_linear(standings)
        except InputError as error:
            skipped["fewest datasets"], exact = str(error), False
    return LeaveOneOut(
        leader,
        by_dataset,
        by_metric,
        by_rival,
        tuple(sorted(datasets[index] for index in fewest)),
        firsts_without(fewest) if len(fewest) else (),
        exact,
        skipped,
    )
