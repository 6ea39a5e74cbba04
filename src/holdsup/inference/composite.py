"""One score from several metrics, for ranking and, in linear form, for testing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from holdsup import mcda
from holdsup.arrays import TIE, Floats, ratio
from holdsup.cards import HIGHER, Card
from holdsup.inference.findings import COMPOSITE
from holdsup.mcda.standings import Recipe
from holdsup.scores import from_target


def directions(cards: Sequence[Card]) -> Floats:
    """+1 where more of `as_compared` is better, else -1."""
    return np.array([1.0 if card.polarity == HIGHER else -1.0 for card in cards])


def deciding_direction(cards: Sequence[Card]) -> float:
    """That of the only metric. Of a composite, more is better."""
    return float(directions(cards)[0]) if len(cards) == 1 else 1.0


def side_ahead(difference: Floats, cards: Sequence[Card]) -> Floats:
    """Of a less b in what decides: 1 where a is ahead, -1 where b is, and else 0."""
    return np.nan_to_num(np.sign(difference)) * deciding_direction(cards)


@dataclass(frozen=True)
class Composite:
    """The score by which a recipe ranks values of these metrics."""

    cards: Sequence[Card]
    recipe: Recipe

    def __post_init__(self) -> None:
        if len(self.cards) > 1:
            # Options that do not suit the metrics should fail now, not after the draws.
            self.run(np.full((1, len(self.cards)), np.nan))

    @property
    def card(self) -> Card:
        """What the scores are values of."""
        return self.cards[0].as_compared if len(self.cards) == 1 else Card(COMPOSITE, HIGHER)

    def run(self, values: Floats) -> mcda.McdaResult:
        cards, recipe = self.cards, self.recipe
        context = mcda.registry_context(cards, scale=recipe.scale)
        context["normalization"] = recipe.normalization or context["normalization"]
        return mcda.run(
            from_target(values, cards),
            [card.polarity for card in cards],
            recipe.weights,
            recipe.aggregation,
            metric_ids=[card.id for card in cards],
            missing="worst",
            **context,
        )

    def scores(self, values: Floats) -> Floats:
        """A score for each row of (..., method, metric) values `as_compared`.

        An undefined metric counts as worst.
        """
        if len(self.cards) == 1:
            return values[..., 0]
        return np.where(np.isnan(values).all(axis=-1), np.nan, self.run(values).composite)

    def slopes(self, values: Floats) -> Floats:
        """What a unit of each metric, `as_compared`, adds to the score at these estimates."""
        if len(self.cards) == 1:
            return np.broadcast_to(directions(self.cards), (*values.shape[:-2], 1))
        result = self.run(values)
        normalized = np.where(np.isnan(values), np.nan, result.normalized)
        rise, run = (
            np.fmax.reduce(x, axis=-2) - np.fmin.reduce(x, axis=-2) for x in (normalized, values)
        )
        run = np.where(run > TIE * np.fmax.reduce(np.abs(values), axis=-2), run, 0.0)
        return result.weights * directions(self.cards) * ratio(rise, run, 0.0)
