"""The cards and weights that the user gave, for the metrics and datasets at hand."""

import os
from collections.abc import Mapping, Sequence

import numpy as np

from holdsup.cards import Card, find_card, load_cards
from holdsup.errors import InputError, Setting, adding, check_choice
from holdsup.files import PathLike
from holdsup.inference.composite import Composite
from holdsup.mcda.standings import Recipe
from holdsup.mcda.weights import WEIGHTINGS
from holdsup.options import Combining
from holdsup.wording import fold, listing, matches


def user_cards(cards: PathLike | Sequence[Card] | None) -> tuple[Card, ...]:
    return load_cards(cards) if isinstance(cards, str | os.PathLike) else tuple(cards or ())


def _check_weights(weights: Mapping[str, float], what: str) -> None:
    for name, weight in weights.items():
        if not isinstance(weight, int | float | np.number) or not 0 <= weight < np.inf:
            raise InputError(
                f"The weight of the {what} {name!r} must be a number, 0 or more; got {weight!r}."
            )


def metric_weights(
    weights: str | Mapping[str, float], cards: Sequence[Card]
) -> str | dict[str, float]:
    """A scheme's name, or a weight for each metric.

    A key is a metric, a pattern or a card's group; the metrics of a pattern or group divide its
    weight, except those that are named on their own.
    """
    if not isinstance(weights, Mapping):
        check_choice(Setting("weights"), weights, WEIGHTINGS)
        return weights
    _check_weights(weights, "metric")
    weights = {str(name): weight for name, weight in weights.items()}
    names = [card.id for card in cards]
    single = {}
    for key in weights:
        aliases = [name for name in names if find_card(key) and find_card(name) == find_card(key)]
        if "*" not in key and len(found := matches(key, names) or aliases) == 1:
            single[key] = found[0]
    resolved = {name: float(weights[key]) for key, name in single.items()}
    for key in (key for key in weights if key not in single):
        members = matches(key, names) or [
            card.id for card in cards if fold(card.group) == fold(key)
        ]
        members = [name for name in members if name not in resolved]
        if not members:
            raise InputError(
                f"The weight for {key!r} applies to no metric. The metrics are "
                f"{listing(names, 12)}, "
                f"in the groups {listing(sorted({card.group for card in cards}))}."
            )
        resolved |= dict.fromkeys(members, weights[key] / len(members))
    if lacking := [name for name in names if name not in resolved]:
        raise InputError(
            f"There is no weight for {listing(lacking)}. Give each metric one; adding ",
            adding(weights={"*": 1}),
            " divides 1 among the rest.",
        )
    if not any(resolved.values()):
        raise InputError("Every weight is 0. Give at least one metric more.")
    return {name: resolved[name] for name in names}


def weights_by_dataset(
    weights: Mapping[str, float] | None, datasets: Sequence[str]
) -> dict[str, float]:
    """Each named or matching dataset's weight. The others keep 1."""
    _check_weights(weights or {}, "dataset")
    resolved: dict[str, float] = {}
    for key, weight in sorted((weights or {}).items(), key=lambda item: "*" not in str(item[0])):
        if not (found := matches(str(key), datasets)):
            raise InputError(
                f"The weight for {key!r} applies to no dataset. Choose from "
                f"{listing(map(repr, datasets), 12)}."
            )
        resolved |= dict.fromkeys(found, float(weight))
    return resolved


def composite_of(options: Combining, cards: Sequence[Card]) -> Composite:
    """How resampled metrics are combined."""
    weights = metric_weights(options.weights, cards)
    return Composite(
        cards, Recipe(weights, options.aggregation, options.normalization, stretch=True)
    )
