"""The normalization context that metric cards imply."""

from collections.abc import Iterable, Sequence
from typing import Any

from holdsup.cards import Card, get_card
from holdsup.errors import check_choice

SCALES = ("observed", "declared")


def registry_context(
    ids: Iterable[str | Card], *, scale: str = "observed", cards: Sequence[Card] = ()
) -> dict[str, Any]:
    """`normalization`, `bounds`, `baselines` and `targets`, as in `run(..., **context)`.

    Args:
        ids: A name or a card for each metric.
        scale: "observed" gives equal weights equal say. "declared" uses the cards' ranges: a score
            then does not depend on the rivals, but an unbounded metric can outvote the bounded.
        cards: Your own cards, which come before those that ship.

    Example:
        >>> from holdsup.mcda import registry_context
        >>> context = registry_context(["accuracy", "runtime"], scale="declared")
        >>> context["normalization"], context["bounds"]
        (['min_max', 'log_min_max'], [(0.0, 1.0), (0.0, None)])
    """
    check_choice("scale", scale, SCALES)
    found = [name if isinstance(name, Card) else get_card(name, cards) for name in ids]
    return {
        "normalization": [card.normalization for card in found],
        "bounds": [card.range if scale == "declared" else None for card in found],
        "baselines": [card.baseline for card in found],
        "targets": [card.target for card in found],
    }
