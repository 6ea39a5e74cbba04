"""The claims *beyond* for benchmark scores: tests over the datasets, taken as a sample."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints, observed_mean, ratio
from holdsup.errors import Note
from holdsup.inference.composite import deciding_direction
from holdsup.inference.contrasts import skew_of_sum
from holdsup.inference.estimates import Estimates
from holdsup.inference.intervals import implied_error, with_intervals
from holdsup.inference.multiple import family_of
from holdsup.inference.pairs import TESTS, compare_pairs, datasets_needed, differences
from holdsup.inference.scopes import Sizes, Tests
from holdsup.inference.shifts import MOST_DIFFERENCES
from holdsup.mcda.standings import Standings
from holdsup.wording import count, listing, plural

_SIZED_CELLS = 200_000_000
"""Of pairs × datasets². Past it, only the leader's pairs and the closest others get a size."""
_DRAWS = 2_000


class OverDatasets(NamedTuple):
    """`effect` is by pair, and `notes` are for a verdict in this scope."""

    tests: Tests
    effect: Floats
    notes: tuple[Note, ...]


def _values(standings: Standings, order: Ints, alpha: float, seed: int) -> dict[str, Any]:
    """Each mean with its interval over datasets and, of one bounded metric, draws of noise."""
    values, cards = standings.compared[order], standings.cells.cards
    weights = ~np.isnan(values) * standings.dataset_weights[:, None]
    share = ratio(weights, weights.sum(axis=1, keepdims=True))
    mean, units = observed_mean(values, 1, weights), 1 / (share**2).sum(axis=1)
    parts = (
        share * np.nan_to_num(values - mean[:, None]) * np.sqrt(ratio(units, units - 1))[:, None]
    )
    error, skew = np.linalg.norm(parts, axis=1), skew_of_sum(parts.swapaxes(1, 2))
    by_metric = with_intervals(mean, error, units - 1, cards, alpha, skew)
    if len(cards) > 1:
        return {"by_metric": by_metric}
    found = {"by_metric": by_metric, "values": by_metric[..., 0]}
    if cards[0].bounded and parts.size * _DRAWS < _SIZED_CELLS:
        root = np.linalg.qr(parts[..., 0].T).R.T
        found["draws"] = root @ np.random.default_rng(seed).normal(size=(root.shape[1], _DRAWS))
    return found


def over_datasets(
    estimates: Estimates,
    test: str,
    alpha: float,
    baseline: str | None,
    seed: int,
    unit: str = "dataset",
) -> OverDatasets:
    standings, order, methods = estimates.standings, estimates.order, estimates.best_first
    merit, ranks, cards = (
        standings.values[order].T,
        standings.observed_ranks[order].T,
        standings.cells.cards,
    )
    found = compare_pairs(
        merit,
        test,
        alpha=alpha,
        baseline=None if baseline is None else methods.index(baseline),
        ranks=ranks,
        finished=standings.cells.finished[order].T,
        weights=standings.dataset_weights if standings.recipe.dataset_weights else None,
    )
    a, b = family_of(methods, baseline)
    shared = found.wins[a, b] + found.wins[b, a] + found.ties[a, b]
    sign = deciding_direction(cards)

    def sizes(pairs: Ints) -> Sizes:
        room = _SIZED_CELLS // min(len(ranks), MOST_DIFFERENCES) ** 2
        first = np.argsort(a[pairs], kind="stable")[: max(room, len(methods))]
        leads = differences(merit, ranks, a[pairs[first]], b[pairs[first]])[0]
        ends = np.full((3, len(pairs)), np.nan)
        # A tie that was broken against a failure has no size.
        ends[:, first] = TESTS[found.test].size(sign * leads * (np.abs(leads) > 1e-300), alpha)
        error = implied_error(ends[2] - ends[1], alpha)
        return Sizes(
            ends[0], ends[1], ends[2], error, np.full(len(pairs), np.inf), shared[pairs] * 1.0
        )

    fewest, most = datasets_needed(1, alpha), int(shared.max())
    why = (
        "too few to tell" if most == len(ranks) else f"no pair shares more than {count(most, unit)}"
    )
    tests = Tests(
        found.test,
        "chance",
        plural(unit),
        a,
        b,
        found.leads[a, b] * 1 - found.leads[b, a],
        found.p[a, b],
        found.p_adjusted[a, b],
        sizes,
        untested=f"{why}. It takes {count(fewest, unit)}" if most < fewest else None,
        **_values(standings, order, alpha, seed),
    )
    names = np.array(methods, dtype=object)
    strangers = names[np.column_stack([a, b])[shared == 0]]
    notes = _notes(strangers, names[np.argwhere(found.withheld)])
    return OverDatasets(tests, found.effect[a, b], tuple(notes))


def _notes(strangers: np.ndarray, withheld: np.ndarray) -> Iterator[Note]:
    if len(strangers):
        which = "; ".join(map(" and ".join, strangers[:3])) + "; …" * (len(strangers) > 3)
        message = (
            f"{count(len(strangers), 'pair shares', 'pairs share')} no dataset ({which}): "
            "untested, and level in the mean rank."
        )
        yield Note("no_shared_dataset", message)
    if len(withheld):
        which = listing(map(" over ".join, withheld), 3)
        message = (
            f"No win is claimed for {which}: the datasets that both finished point the other way."
        )
        yield Note("claim_withheld", message)
