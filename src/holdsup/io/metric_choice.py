"""Which metrics to use, which way each points, and which card describes its values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup.arrays import Floats, observed_mean
from holdsup.cards import HIGHER, LOWER, TARGET, Card, find_card
from holdsup.errors import InputError, Note
from holdsup.mcda.normalize import out_of_bounds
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
    for text in [metrics] if isinstance(metrics, str) else metrics or ():
        name, colon, direction = text.rpartition(":")
        requests.append(Request(name, direction) if colon else Request(text))
    return requests


def resolve(request: Request, names: Sequence[str], cards: Sequence[Card]) -> dict[str, Request]:
    """The names that a request stands for: itself, what its pattern matches, or an alias."""
    if request.direction and (whole := f"{request.name}:{request.direction}") in names:
        return {whole: Request(whole)}
    found = matches(request.name, names)
    if not found and (card := find_card(request.name, cards)):
        aliases = [name for name in names if find_card(name, cards) == card]
        exact = {card.id, *card.aliases}
        # Macro and micro F1 share a card but are not one metric, so only the plain name finds them.
        found = (
            aliases
            if len(aliases) == 1
            and (
                request.name == card.id
                or request.name not in exact
                or aliases[0].casefold() == card.id
            )
            else []
        )
    pattern = "*" in request.name and found != [request.name]
    return {name: Request(name, request.direction, pattern) for name in found}


def directed_card(request: Request, cards: Sequence[Card]) -> Card:
    """The metric's card under its own name, turned as the user asked."""
    name, card = request.name, find_card(request.name, cards)
    if request.direction is None:
        if card is None:
            raise InputError(
                f"It is not known whether a higher or a lower {name!r} is better. "
                f"Add --metric {name}:higher or --metric {name}:lower."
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


def fitted_card(
    card: Card, values: Floats, methods: Sequence[str], target_given: bool
) -> tuple[Card, list[Note]]:
    """The card on the scale of methods × datasets × repeats values: fractions, percentages or
    their negatives. Values that fit none of these get a card with no range."""
    factors = [1, 100, -1, -100] if card.bounded and max(np.abs(card.range)) <= 2 else [1, -1]  # type: ignore[arg-type]
    for factor in factors:
        scaled = card.rescaled(factor)
        if not out_of_bounds(values, scaled.range).any():
            break
    else:
        span = f"{np.nanmin(values):g} to {np.nanmax(values):g}"
        message = (
            f"{card.id} runs from {span}, outside the range on its card, so it is treated as "
            "unbounded."
        )
        normalization = "min_max" if card.normalization == "log_min_max" else card.normalization
        return replace(card, range=(None, None), normalization=normalization), [
            Note("out_of_range", message)
        ]
    scaled = replace(
        scaled, polarity=card.polarity, target=card.target if target_given else scaled.target
    )
    if abs(factor) == 1:
        return scaled, []
    size = np.abs(values)

    def fractions(axis: int) -> np.ndarray:
        """Slices that look like fractions beside others that are clearly percentages."""
        flat = np.moveaxis(size, axis, 0).reshape(size.shape[axis], -1)
        mean = observed_mean(flat, 1)
        return (
            (np.fmax.reduce(flat, axis=1) <= 1)
            & (mean > 0)
            & (30 * mean < np.nanmedian(mean[mean > 1] if (mean > 1).any() else 0))
        )

    if (odd := fractions(0) & (observed_mean(size, (1, 2)) > 0.1)).any():
        raise InputError(
            f"{card.id} is at most 1 for {methods[odd.argmax()]} but a percentage for other "
            "methods. "
            "Put all on one scale or, if they already are, divide all by 100."
        )
    if fractions(1).any():
        message = (
            f"{card.id} is at most 1 on some datasets and a percentage on others, so only signs "
            "of differences are tested."
        )
        return replace(
            scaled, range=(scaled.range[0], None) if factor > 0 else (None, scaled.range[1])
        ), [Note("mixed_scales", message)]
    return scaled, []
