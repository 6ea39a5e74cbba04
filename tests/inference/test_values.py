"""The intervals of each method's own mean, from benchmark scores."""

import numpy as np
import pytest

from holdsup import Scores
from holdsup.cards import Card
from holdsup.inference.estimates import Estimates
from holdsup.inference.over_datasets import over_datasets
from holdsup.inference.over_repeats import over_repeats
from holdsup.mcda import Standings

SCORE, SLOPE = Card("score", "higher_is_better"), Card("slope", "target_value", target=0)


def estimates(runs, card):
    return Estimates.of_standings(Standings(Scores.from_array(runs[:, :, None], [card])), ())


def covered(intervals, truth):
    _, low, high = np.hstack(intervals)
    return ((low <= truth) & (truth <= high)).mean(), (high - low).mean()


@pytest.mark.parametrize(
    ("card", "shared", "widest"), [(SCORE, 0, 0.7), (SCORE, 2, 6), (SLOPE, 0, 0.9)]
)
def test_here_with_seeds_in_common_and_on_a_target(card, shared, widest):
    rng = np.random.default_rng(0)
    runs = (rng.normal(size=(3, 12, 5)) + shared * rng.normal(size=5) for _ in range(100))
    share, width = covered(
        [over_repeats(estimates(own, card), 0.05, None, 0).tests.values for own in runs], 0
    )
    assert share > 0.9 and width < widest


@pytest.mark.parametrize(
    ("datasets", "skewed", "least"), [(3, 0, 0.93), (12, 0, 0.93), (12, 1, 0.88)]
)
def test_beyond(datasets, skewed, least):
    rng = np.random.default_rng(0)
    draw, truth = (rng.lognormal, np.exp(0.5)) if skewed else (rng.normal, 0)
    tables = (estimates(draw(size=(4, datasets, 1)), SCORE) for _ in range(150))
    found = [over_datasets(own, "sign", 0.05, None, 0).tests.values for own in tables]
    assert least < covered(found, truth)[0] < 0.99
