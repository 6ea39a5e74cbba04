"""Whether a metric's values fit its card: as fractions, as percentages, negated, or not at all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from holdsup.arrays import Floats, observed_mean
from holdsup.cards import HIGHER, LOWER, Card, find_card
from holdsup.cards.registry import for_many_classes
from holdsup.errors import InputError, Note, Part, Setting, adding
from holdsup.mcda.normalize import out_of_bounds
from holdsup.scores import merit


class Doubtful(Exception):
    """A value that contradicts its card. The reader adds where it is."""

    def __init__(self, value: float, *problem: Part) -> None:
        self.value, self.problem = value, problem


def fitted_card(
    card: Card, values: Floats, methods: Sequence[str], directed: bool
) -> tuple[Card, list[Note]]:
    """The card on the scale of methods × datasets × repeats values.

    Values that contradict the card are refused, unless the user `directed` the metric and so
    relies on no card. Then they get a note.
    """
    wider = for_many_classes(card)
    if out_of_bounds(values, card.range).any() and not all(
        out_of_bounds(sign * values, wider.range).any() for sign in (1, -1)
    ):
        card = wider
    percent = card.bounded and all(abs(end or 0) <= 2 for end in card.range)
    fits = (
        factor
        for factor in ([1, 100, -1, -100] if percent else [1, -1])
        if not out_of_bounds(values, card.rescaled(factor).range).any()
    )
    if (factor := next(fits, None)) is None:
        return _without_range(card, card.rescaled(100) if percent else card, values, directed)
    negated = factor < 0 and 0 in card.range and card.target is None
    if negated and not directed:
        raise Doubtful(
            np.nanmin(values) if card.range[0] == 0 else np.nanmax(values),
            "has the opposite sign to its card's, like all the others. If they are negated, as "
            "scikit-learn reports losses, add ",
            adding(metrics=f"{card.id}:{_side(card, flipped=True)}"),
            ".",
        )
    scaled = card.rescaled(factor)
    scaled = replace(
        scaled, polarity=card.polarity, target=card.target if directed else scaled.target
    )
    if negated and (shipped := find_card(card.id)) and shipped.polarity == card.polarity:
        message = (
            f"{card.id} has the opposite sign to its card's, yet the same direction: check it."
        )
        return scaled, [Note("negated", message)]
    return _in_percent(scaled, values, methods, directed) if abs(factor) == 100 else (scaled, [])


def _side(card: Card, flipped: bool = False) -> str:
    if card.target is not None:
        return f"target={card.target:g}"
    return "higher" if card.polarity == (LOWER if flipped else HIGHER) else "lower"


def _without_range(
    card: Card, widest: Card, values: Floats, directed: bool
) -> tuple[Card, list[Note]]:
    best = values.flat[np.nanargmax(merit(values, card))]
    if not directed and out_of_bounds(np.array(best), widest.range):
        raise Doubtful(
            best,
            "is better than is possible. Write NA if it marks a failed run, ",
            Setting("ignore"),
            " a column that holds no scores or, if this is another metric, give it another name.",
        )
    message = (
        f"{card.id} runs from {np.nanmin(values):g} to {np.nanmax(values):g}, outside the range "
        "on its card, so it is treated as unbounded."
    )
    normalization = "min_max" if card.normalization == "log_min_max" else card.normalization
    unbounded = replace(card, range=(None, None), normalization=normalization)
    return unbounded, [Note("out_of_range", message)]


def _fractions(size: Floats, axis: int) -> np.ndarray:
    """Slices that look like fractions beside others that are clearly percentages."""
    flat = np.moveaxis(size, axis, 0).reshape(size.shape[axis], -1)
    mean = observed_mean(flat, 1)
    usual = np.median(mean[mean > 1]) if (mean > 1).any() else 0
    return (np.fmax.reduce(flat, axis=1) <= 1) & (mean > 0) & (30 * mean < usual)


def _in_percent(
    card: Card, values: Floats, methods: Sequence[str], directed: bool
) -> tuple[Card, list[Note]]:
    size, notes = np.abs(values), []
    if (odd := _fractions(size, 0) & (observed_mean(size, (1, 2)) > 0.1)).any():
        raise InputError(
            f"{card.id} is at most 1 for {methods[odd.argmax()]} but a percentage for other "
            "methods. Put all on one scale or, if they already are, divide all by 100."
        )
    # A real score below 1% is rarely also a hundredth of the others on its dataset.
    usual = observed_mean(np.where(size > 1, size, np.nan), (0, 2))[:, None]
    if (stray := (size <= 1) & (usual >= 25) & (np.abs(100 * size - usual) <= 15)).any():
        problem = "looks like a fraction among percentages."
        if not directed:
            raise Doubtful(
                values[stray][0],
                f"{problem} Put all on one scale or, if they are, add ",
                adding(metrics=f"{card.id}:{_side(card)}"),
                ".",
            )
        notes.append(Note("mixed_scales", f"{card.id} {values[stray][0]:g} {problem}"))
    if _fractions(size, 1).any():
        message = (
            f"{card.id} is at most 1 on some datasets and a percentage on others, so only signs "
            "of differences are tested."
        )
        low, high = card.range
        card = replace(card, range=(low, None) if np.nanmax(values) > 1 else (None, high))
        notes.append(Note("mixed_scales", message))
    return card, notes
