"""How much work an analysis may do. It is counted, not timed, so results repeat on any machine."""

from holdsup.errors import InputError
from holdsup.mcda import Standings

BUDGET = 1_500_000_000
"""Steps that one analysis may take; a step is about a nanosecond."""


def ranking_cost(standings: Standings, batched: bool = False) -> int:
    """Steps to rank once more from the normalized values. A batch shares the fixed costs."""
    cells, recipe = standings.cells, standings.recipe
    methods, datasets, metrics = cells.values.shape
    per_metric = {"comet": 3 * 2 ** min(metrics, 20) // metrics, "promethee_ii": 20}
    cost = methods * datasets * (150 + metrics * per_metric.get(recipe.aggregation, 5))
    by_pairs = recipe.pool in ("bradley_terry", "elo", "kemeny")
    if by_pairs or not cells.ranked.all():
        cost += 2 * methods**2 * datasets
    if by_pairs:
        cost += 1_000_000 + 30 * methods**3
    return cost if batched else cost + 500_000 + 60 * cells.values.size


def check_budget(steps: int, budget: int) -> None:
    if steps > budget:
        raise InputError(
            f"It would take about {steps / budget:.1f} times the budget of work. "
            "Call it from holdsup.robustness with a larger `budget`."
        )


def draws_within(budget: int, cost: int, fewest: int) -> int:
    """As many draws of this cost as the budget allows, up to 10,000."""
    check_budget(fewest * cost, budget)
    return min(10_000, budget // cost)


def need_metrics(standings: Standings) -> None:
    if len(standings.metrics) < 2:
        raise InputError("It needs at least two metrics.")
