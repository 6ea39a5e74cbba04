"""What the page needs to rank again under other weights of the metrics."""

from typing import Any

import numpy as np

from holdsup.arrays import observed_mean, ratio
from holdsup.comparison.result import Comparison
from holdsup.mcda.pooling import POOLINGS
from holdsup.mcda.weights import OBJECTIVE
from holdsup.report.explorer import by_method
from holdsup.report.packing import Store
from holdsup.wording import capital, printable

_MOST_STEPS = 20_000_000
"""Of methods² × datasets, which a browser goes through at each move of a slider."""
_MOST_CELLS = 200_000
_POOLS = "mean_rank", "mean", "median", "iqm"


def sliders(result: Comparison, store: Store) -> dict[str, Any] | None:
    """None for one metric. Of a table that is too large, only `tooLarge`."""
    table, settings = result.table, result.settings
    if table is None or len(table.metrics) < 2:
        return None
    if table.scaled_means is not None and table.mean_weights is not None:
        scaled, weights, shares = table.scaled_means[:, None], table.mean_weights[None], np.ones(1)
        pool, figure, failed = "mean", result.headline, np.zeros(scaled.shape, bool)
    else:
        scaled, weights, shares = table.normalized, table.weights, table.dataset_weights
        # The other poolings go by wins too. The script checks that it has the verdict's order.
        pool = settings["pool"] if settings.get("pool") in _POOLS else "mean_rank"
        figure, failed = POOLINGS[pool].label, table.failed
    if scaled.size > _MOST_CELLS or scaled[..., 0].size * len(scaled) > _MOST_STEPS:
        return {"tooLarge": True}
    given = settings["weights"]
    if isinstance(given, dict):
        start = np.array([given[card.id] for card in table.metrics], dtype=float)
    else:
        start = observed_mean(weights, 0) if given in OBJECTIVE else np.ones(len(table.metrics))
    # Weights that were derived on each dataset keep their proportions to a slider's.
    factors = ratio(weights, start, 1.0) if isinstance(given, str) and given in OBJECTIVE else None
    return {
        "tooLarge": False,
        "methods": [printable(line.method) for line in result.ranking],
        "ranks": [line.rank for line in result.ranking],
        "provisional": [line.provisional for line in result.ranking],
        "metrics": [printable(card.id) for card in table.metrics],
        "start": (50 * start / start.max()).tolist(),
        "factors": None if factors is None else store.add(factors.T),
        "shares": store.add([shares])[0],
        "scaled": by_method(store, scaled),
        "failed": by_method(store, failed),
        "aggregation": settings["aggregation"],
        "pool": pool,
        "insteadOf": result.headline * (figure != result.headline),
        "figure": capital(figure),
    }
