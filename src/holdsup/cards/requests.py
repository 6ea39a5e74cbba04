"""Which metrics to use, which way each points, and which card describes its values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup.cards import HIGHER, LOWER, TARGET, Card, find_card
from holdsup.cards.names import direction_of, split_of, variant_of
from holdsup.declaring import as_list
from holdsup.errors import InputError, Part, adding, either
from holdsup.wording import matches

Metrics = str | Sequence[str] | Mapping[str, Any] | None
_DIRECTIONS = {"higher": HIGHER, "lower": LOWER, HIGHER: HIGHER, LOWER: LOWER}


@dataclass(frozen=True)
class Request:
    """A metric's name or pattern, with the direction that the user gave, if any."""

    name: str
    direction: str | None = None
    automatic: bool = False


def parse_requests(metrics: Metrics) -> list[Request]:
    """From 'auc', 'time:lower', 'slope:target=1', a list of those, or {name: direction}."""
    if isinstance(metrics, Mapping):
        return [
            Request(str(name), direction and str(direction)) for name, direction in metrics.items()
        ]
    requests = []
    for text in as_list(metrics):
        name, colon, direction = text.rpartition(":")
        requests.append(Request(name, direction) if colon else Request(text))
        if any(
            earlier.name == requests[-1].name and earlier != requests[-1] for earlier in requests
        ):
            raise InputError(f"The metric {requests[-1].name!r} is given twice. Keep one.")
    return requests


def kindred(request: Request, names: Sequence[str], cards: Sequence[Card]) -> list[str]:
    """The names that have the request's card, whatever their split, cut-off and averaging."""
    card = find_card(request.name, cards)
    return [name for name in names if card and find_card(name, cards) == card]


def directions(name: str) -> list[Part]:
    """The fixes that say which way a metric points."""
    ways = [way] if (way := direction_of(name)) else ["higher", "lower"]
    return either(adding(metrics=f"{name}:{way}") for way in ways)


def resolve(request: Request, names: Sequence[str], cards: Sequence[Card]) -> dict[str, Request]:
    """The names that a request stands for: itself, what its pattern matches, or an alias."""
    if request.direction and (whole := f"{request.name}:{request.direction}") in names:
        return {whole: Request(whole)}
    found = matches(request.name, names)
    if not found and (card := find_card(request.name, cards)):
        variant, split = variant_of(request.name, card.id), split_of(request.name)
        alike = [n for n in kindred(request, names, cards) if variant_of(n, card.id) == variant]
        for wanted in [split] if split else [None, "test", "validation"]:
            if found := [name for name in alike if card.is_cost or split_of(name) == wanted]:
                break
        found = found if len(found) == 1 else []
    pattern = "*" in request.name and found != [request.name]
    return {name: Request(name, request.direction, pattern) for name in found}


def directed_card(request: Request, cards: Sequence[Card]) -> Card:
    """The metric's card under its own name, turned as the user asked."""
    name, card = request.name, find_card(request.name, cards)
    if request.direction is None:
        if card is None:
            raise InputError(
                f"It is not known whether a higher or a lower {name!r} is better. Add ",
                *directions(name),
                ".",
            )
        return replace(card, id=name, aliases=())
    direction = request.direction.strip().casefold()
    card = replace(card or Card(name, HIGHER), id=name, aliases=())
    if direction in _DIRECTIONS:
        normalization = "min_max" if card.polarity == TARGET else card.normalization
        return replace(
            card, polarity=_DIRECTIONS[direction], target=None, normalization=normalization
        )
    try:
        target = float(direction.removeprefix("target="))
    except ValueError:
        target = np.nan
    if not direction.startswith("target=") or not np.isfinite(target):
        raise InputError(
            f"Unknown direction {request.direction!r} for {name!r}. "
            f"Write {name}:higher, {name}:lower or {name}:target=VALUE."
        )
    return replace(card, polarity=TARGET, target=target)
