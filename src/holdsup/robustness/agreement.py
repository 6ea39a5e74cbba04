"""Does a choice in the recipe change the order? One choice at a time, or all together."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.errors import InputError
from holdsup.mcda import Standings
from holdsup.mcda.aggregate import AGGREGATIONS
from holdsup.mcda.pooling import OF_COMPOSITES, POOLS
from holdsup.mcda.weights import WEIGHTINGS
from holdsup.rankings import tau_matrix
from holdsup.robustness.budget import BUDGET, check_budget, need_metrics, ranking_cost
from holdsup.scores import Scores

if TYPE_CHECKING:
    import pandas as pd

Variants = dict[str, dict[str, Any]]
"""Each setting's name, and the changes to the recipe that it stands for."""


@dataclass(frozen=True)
class Agreement:
    """Settings × methods ranks and headline figures. `skipped` says why a setting did not run."""

    methods: tuple[str, ...]
    settings: tuple[str, ...]
    ranks: Ints
    scores: Floats
    tau: Floats
    rank_span: Ints
    leaders: tuple[tuple[str, ...], ...]
    skipped: dict[str, str]

    def to_frame(self) -> "pd.DataFrame":
        """Ranks, with a row for each method and a column for each setting."""
        import pandas as pd

        return pd.DataFrame(self.ranks.T, index=self.methods, columns=self.settings)


@dataclass(frozen=True)
class SpecificationCurve:
    """Settings × methods ranks. Methods that tie for first divide that setting's `lead_share`.

    There are fewer `settings` than `n_possible` when the budget allowed only a random sample.
    """

    methods: tuple[str, ...]
    settings: tuple[dict[str, str], ...]
    ranks: Ints
    lead_share: Floats
    n_possible: int
    skipped: dict[str, str]

    def to_frame(self) -> "pd.DataFrame":
        """Ranks, with a row for each setting and a column for each method."""
        import pandas as pd

        index = pd.MultiIndex.from_frame(pd.DataFrame(self.settings))
        return pd.DataFrame(self.ranks, index=index, columns=self.methods)


def _named(choice: str, names: Iterable[str]) -> Variants:
    return {name: {choice: name} for name in names}


def _weightings(standings: Standings) -> Variants:
    given = standings.recipe.weights
    return ({} if isinstance(given, str) else {"given": {"weights": given}}) | _named(
        "weights", WEIGHTINGS
    )


def _normalizations(standings: Standings) -> Variants:
    cards, recipe = standings.scores.cards, standings.recipe
    names = ["min_max", "rank", "zscore", *filter(None, [recipe.normalization])]
    options: Variants = {name: {"normalization": name, "scale": "observed"} for name in names}
    if any(card.normalization != "min_max" for card in cards):
        options["cards"] = {"normalization": None, "scale": "observed"}
    if any(card.bounded for card in cards):
        options["declared"] = {"normalization": None, "scale": "declared"}
    return options


def _readings(standings: Standings) -> Variants:
    """The ways to count gaps that differ on these scores."""
    failed, absent = (gaps.any() for gaps in standings.scores.gaps())
    names = ["absent"] * bool(failed) + ["worst"] * bool(absent)
    if names and standings.recipe.missing in ("impute", "available"):
        names.append(standings.recipe.missing)
    return _named("missing", ["auto", *names])


def _is_twin(recipe: Mapping[str, Any]) -> bool:
    return recipe["aggregation"] == "comet" and recipe["weights"] == "equal"


def _agreement(standings: Standings, options: Variants, budget: int) -> Agreement:
    check_budget(len(options) * ranking_cost(standings), budget)
    results, skipped = {}, {}
    for name, changes in options.items():
        if name == "comet" and _is_twin(vars(standings.recipe) | changes):
            skipped[name] = "With equal weights it is the same as saw."
            continue
        try:
            other = standings.varied(**changes)
            check_budget(ranking_cost(other), budget)
            results[name] = other.place, other.score
        except InputError as error:
            skipped[name] = str(error)
    if not results:
        raise InputError(next(iter(skipped.values())))
    ranks, scores = (
        np.array(part)[:, standings.order] for part in zip(*results.values(), strict=True)
    )
    return Agreement(
        methods=standings.best_first,
        settings=tuple(results),
        ranks=ranks,
        scores=scores,
        tau=tau_matrix(ranks),
        rank_span=np.column_stack([ranks.min(axis=0), ranks.max(axis=0)]),
        leaders=tuple(standings.firsts(place) for place, _ in results.values()),
        skipped=skipped,
    )


def aggregation_agreement(scores: Scores | Standings, *, budget: int = BUDGET) -> Agreement:
    """The ranking under each way to combine the metrics.

    These are saw, topsis, vikor, promethee_ii and comet. With equal weights comet is the same as
    saw, and is skipped.

    Args:
        scores: Scores with two metrics or more, or Standings for a recipe other than the default.
        budget: The steps of work allowed, each near a nanosecond. Needing more is an error.

    Example:
        >>> from holdsup import Scores, robustness
        >>> values = [[[0.9, 0.5]], [[0.88, 0.88]], [[0.5, 0.9]]]
        >>> scores = Scores.from_array(values, ["precision", "recall"], methods=["a", "b", "c"])
        >>> robustness.aggregation_agreement(scores).to_frame()
           saw  topsis  vikor  promethee_ii
        b    1       1      1             1
        a    2       2      2             1
        c    2       2      2             1
    """
    need_metrics(standings := Standings.of(scores))
    return _agreement(standings, _named("aggregation", AGGREGATIONS), budget)


def normalization_agreement(scores: Scores | Standings, *, budget: int = BUDGET) -> Agreement:
    """The ranking under each way to scale the metrics.

    These are min_max, rank, zscore and the recipe's own; "cards" if a card asks for other than
    min_max; and "declared", on the cards' ranges, if a metric is bounded.

    Args:
        scores: Scores, or Standings for a recipe other than the default.
        budget: The steps of work allowed, each near a nanosecond. Needing more is an error.

    Example:
        >>> from holdsup import Scores, robustness
        >>> values = [[[0.9, 0.5]], [[0.88, 0.88]], [[0.5, 0.9]]]
        >>> scores = Scores.from_array(values, ["precision", "recall"], methods=["a", "b", "c"])
        >>> robustness.normalization_agreement(scores).to_frame()
           min_max  rank  zscore  declared
        b        1     1       1         1
        a        2     1       2         2
        c        2     1       2         2
    """
    standings = Standings.of(scores)
    return _agreement(standings, _normalizations(standings), budget)


def weighting_agreement(scores: Scores | Standings, *, budget: int = BUDGET) -> Agreement:
    """The ranking under each way to weigh the metrics.

    These are equal, entropy, std, critic and merec, and "given" if the recipe has its own weights.

    Args:
        scores: Scores with two metrics or more, or Standings for a recipe other than the default.
        budget: The steps of work allowed, each near a nanosecond. Needing more is an error.

    Example:
        >>> from holdsup import example_path, read_scores, robustness
        >>> scores = read_scores(example_path())
        >>> result = robustness.weighting_agreement(scores)
        >>> result.settings, set(result.leaders)
        (('equal', 'entropy', 'std', 'critic', 'merec'), {('svm',)})
    """
    need_metrics(standings := Standings.of(scores))
    return _agreement(standings, _weightings(standings), budget)


def pooling_agreement(scores: Scores | Standings, *, budget: int = BUDGET) -> Agreement:
    """The ranking, and its figures, under each way to pool the datasets.

    These are mean_rank, mean, median, iqm, bradley_terry, elo, kemeny and raw_mean.

    Args:
        scores: Scores, or Standings for a recipe other than the default.
        budget: The steps of work allowed, each near a nanosecond. Needing more is an error.

    Example:
        >>> from holdsup import Scores, robustness
        >>> values = [[0.9, 0.9, 0.1], [0.8, 0.8, 0.8]]
        >>> scores = Scores.from_array(values, ["accuracy"], methods=["a", "b"])
        >>> ranks = robustness.pooling_agreement(scores).to_frame()
        >>> ranks.loc["a", ["mean_rank", "raw_mean"]].tolist()
        [1, 2]
    """
    return _agreement(Standings.of(scores), _named("pool", POOLS), budget)


def _grid(standings: Standings) -> list[tuple[dict[str, str], dict[str, Any]]]:
    """Each distinct setting as its labels and its changes, with the costly choices outermost."""
    several = len(standings.metrics) > 1
    # Elo is Bradley-Terry on another scale, and on one dataset every pooling gives one order.
    pools = [p for p in POOLS if p != "elo"] if len(standings.cells.datasets) > 1 else ["mean_rank"]
    axes = {"missing": _readings(standings), "normalization": _normalizations(standings)}
    if several:
        axes |= {
            "weights": _weightings(standings),
            "aggregation": _named("aggregation", AGGREGATIONS),
        }
    axes["pool"] = _named("pool", pools)
    grid = []
    for names in itertools.product(*axes.values()):
        labels = dict(zip(axes, names, strict=True))
        changes = {k: v for axis, name in labels.items() for k, v in axes[axis][name].items()}
        scaled = labels["pool"] in OF_COMPOSITES
        repeats = (
            _is_twin(changes) if several else not scaled and labels["normalization"] != "min_max"
        )
        if not repeats:
            grid.append((labels, changes))
    return grid


def specification_curve(
    scores: Scores | Standings, *, seed: int = 0, budget: int = BUDGET
) -> SpecificationCurve:
    """Rank under every combination of failure policy, scaling, weighting, aggregation and
    pooling.

    Each setting counts once, so the shares depend on this grid.

    Args:
        scores: Scores, or Standings for a recipe other than the default.
        seed: Seeds the sample of settings, if the budget does not allow them all.
        budget: The steps of work allowed, each near a nanosecond. Too few for 20 settings, or for
            all if there are fewer, is an error.

    Example:
        >>> from holdsup import Scores, robustness
        >>> values = [[0.9, 0.9, 0.1], [0.8, 0.8, 0.8]]
        >>> scores = Scores.from_array(values, ["accuracy"], methods=["a", "b"])
        >>> curve = robustness.specification_curve(scores)
        >>> len(curve.settings), curve.methods, curve.lead_share.round(2).tolist()
        (16, ('a', 'b'), [0.81, 0.19])
    """
    standings = Standings.of(scores)
    grid = _grid(standings)
    cost = ranking_cost(standings)
    check_budget(min(len(grid), 20) * cost, budget)
    chosen = np.sort(np.random.default_rng(seed).permutation(len(grid))[: budget // cost])
    settings, ranks, skipped = [], [], {}
    other = standings
    for labels, changes in (grid[index] for index in chosen):
        try:
            candidate = other.varied(**changes)
            check_budget(ranking_cost(candidate), 20 * cost + budget // len(chosen))
            ranks.append(candidate.place[standings.order])
        except InputError as error:
            skipped[", ".join(labels.values())] = str(error)
            continue
        other = candidate
        settings.append(labels)
    if not ranks:
        raise InputError(next(iter(skipped.values())))
    first = np.array(ranks) == 1
    share = (first / first.sum(axis=1, keepdims=True)).mean(axis=0)
    return SpecificationCurve(
        standings.best_first, tuple(settings), np.array(ranks), share, len(grid), skipped
    )
