"""Is the leader better by enough to matter?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from holdsup.arrays import Floats
from holdsup.errors import InputError
from holdsup.inference.bayesian import bayesian_correlated_t, bayesian_signed_rank
from holdsup.inference.pairs import differences
from holdsup.inference.repeats import Repeats
from holdsup.mcda import Standings
from holdsup.robustness.budget import BUDGET, draws_within
from holdsup.scores import Scores

if TYPE_CHECKING:
    import pandas as pd

FEWEST_DATASETS = 5
ROPE_SHARE = 0.01


@dataclass(frozen=True)
class BayesianTests:
    """For each rival, the probabilities that the leader is better, practically equal and worse.

    They are NaN for a rival that shares fewer than five datasets with it. The `test` is
    "signed-rank" or, for the folds of one dataset, "correlated t".
    """

    leader: str
    rivals: tuple[str, ...]
    rope: float
    probabilities: Floats
    n_draws: int
    test: str = "signed-rank"

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.probabilities, self.rivals, ["better", "equal", "worse"])


def bayesian_tests(
    scores: Scores | Standings, *, rope: float | None = None, seed: int = 0, budget: int = BUDGET
) -> BayesianTests:
    """The Bayesian signed-rank test of the leader against each rival.

    On the folds of a single dataset, it is the correlated t-test.

    Several bounded metrics are compared by their weighted mean on their ranges, since scaling to
    the observed range makes any gap look large. If one is unbounded or has a target, they are
    compared by the recipe's composite.

    Args:
        scores: Scores on five datasets or more or on the folds of one, or Standings for a recipe
            other than the default.
        rope: The region of practical equivalence, in the units of what is compared. None is 1% of
            the range, and an error for an unbounded metric or the recipe's composite.
        seed: Seeds the draws from the posterior.
        budget: The steps of work allowed, each near a nanosecond. It sets the number of draws, up
            to 10,000; too few for 1,000 is an error.

    Example:
        >>> from holdsup import example_path, read_scores, robustness
        >>> result = robustness.bayesian_tests(read_scores(example_path(), "accuracy"), rope=0.01)
        >>> result.leader, result.rivals[-1], result.probabilities[-1].round(2).tolist()
        ('svm', 'tree', [1.0, 0.0, 0.0])
    """
    standings = Standings.of(scores)
    methods, datasets = standings.ranks.shape
    folds = standings.scores.folds if datasets == 1 else None
    if datasets < FEWEST_DATASETS and folds is None:
        raise InputError(f"It needs at least {FEWEST_DATASETS} datasets.")
    cards, tested = standings.scores.cards, standings
    low, high = cards[0].range
    if len(cards) > 1:
        low = high = None
        if all(card.bounded and card.target is None for card in cards):
            tested = standings.varied(scale="declared", normalization="min_max", aggregation="saw")
            low, high = 0, 1
    if rope is None:
        if low is None or high is None:
            raise InputError(
                "A metric has a target or no fixed range, and no rope says what difference matters."
            )
        rope = ROPE_SHARE * (high - low)
    names = standings.best_first
    if folds is not None:
        own, *others = Repeats(tested, standings.order).merits[:, 0]
        each = [
            bayesian_correlated_t(own - other, rope, folds=max(folds.max(), 2)) for other in others
        ]
        return BayesianTests(names[0], names[1:], rope, np.array(each), 0, "correlated t")
    n_draws = draws_within(budget, 40 * datasets * methods, fewest=1000)
    leader, rivals = standings.order[0], standings.order[1:]
    probabilities = [
        bayesian_signed_rank(lead, rope, n_draws=n_draws, seed=seed)
        if (~np.isnan(lead)).sum() >= FEWEST_DATASETS
        else np.full(3, np.nan)
        for lead in differences(tested.values.T, tested.observed_ranks.T, leader, rivals)[0]
    ]
    return BayesianTests(names[0], names[1:], rope, np.array(probabilities), n_draws)
