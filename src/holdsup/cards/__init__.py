"""Metric cards: what a metric means, so that its direction is never guessed."""

from holdsup.cards.registry import (
    HIGHER,
    LOWER,
    TARGET,
    Card,
    all_cards,
    find_card,
    get_card,
    load_cards,
    polarities_for,
)

__all__ = [
    "HIGHER",
    "LOWER",
    "TARGET",
    "Card",
    "all_cards",
    "find_card",
    "get_card",
    "load_cards",
    "polarities_for",
]
