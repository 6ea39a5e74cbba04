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

    Observed scaling gives equal weights equal say. `scale="declared"` uses the cards' ranges: a
    score then does not depend on the rivals, but an unbounded metric can outvote the bounded.
    """
    check_choice("scale", scale, SCALES)
    found = [name if isinstance(name, Card) else get_card(name, cards) for name in ids]
    return {
        "normalization": [card.normalization for card in found],
        "bounds": [card.range if scale == "declared" else None for card in found],
        "baselines": [card.baseline for card in found],
        "targets": [card.target for card in found],
    }
