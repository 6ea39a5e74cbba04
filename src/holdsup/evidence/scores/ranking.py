"""Scores ranked as the options say."""

from dataclasses import replace

from holdsup import limits
from holdsup.errors import InputError, Note
from holdsup.evidence.agreement import same_verdict
from holdsup.evidence.choices import metric_weights, weights_by_dataset
from holdsup.evidence.scores.gaps import without_unranked
from holdsup.inference.estimates import Estimates
from holdsup.mcda.standings import Recipe, Standings
from holdsup.options import ScoreOptions
from holdsup.scores import Scores
from holdsup.wording import listing


def recipe_of(options: ScoreOptions) -> Recipe:
    """But for the weights, which need the scores."""
    choices = options.aggregation, options.normalization, options.scale, options.missing
    return Recipe("equal", *choices, options.pool)


def standings_of(scores: Scores, options: ScoreOptions) -> tuple[Standings, list[Note]]:
    size = len(scores.methods) ** 2 * len(scores.datasets)
    limits.check_size("Methods² × datasets", size, limits.PAIRED_CELLS, "Compare fewer at a time.")
    recipe = replace(
        recipe_of(options),
        weights=metric_weights(options.weights, scores.cards),
        dataset_weights=weights_by_dataset(options.dataset_weights, scores.datasets),
    )
    return without_unranked(Standings(scores, recipe))


def chosen_test(scores: Scores, options: ScoreOptions) -> str:
    if options.test != "auto":
        return options.test
    return "wilcoxon" if len(scores.cards) > 1 or scores.cards[0].bounded else "sign"


def agree(one: Scores, other: Scores, options: ScoreOptions) -> bool:
    readings = (
        (
            Estimates.of_standings(standings_of(scores, options)[0], ()),
            vars(options) | {"test": chosen_test(scores, options)},
        )
        for scores in (one, other)
    )
    try:
        return same_verdict(*readings)
    except InputError:
        return False


def quality_note(standings: Standings) -> list[Note]:
    """Say if costs decide."""
    scores = standings.scores
    costs = [card.id for card in scores.cards if card.is_cost]
    if not 0 < len(costs) < len(scores.cards):
        return []
    for name in costs:
        scores = scores.without(metric=name)
    weights = standings.recipe.weights
    if not isinstance(weights, str):
        weights = {name: weights[name] for name in scores.metrics}
        weights = weights if any(weights.values()) else "equal"
    firsts = Standings(scores, replace(standings.recipe, weights=weights)).firsts()
    if standings.best_first[0] in firsts:
        return []
    message = f"On quality alone, without {listing(costs, 3)}, {listing(firsts, 3)} would be first."
    return [Note("costs_decide", message)]
