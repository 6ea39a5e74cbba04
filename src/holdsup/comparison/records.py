"""The parts of a Comparison. docs/formats.md describes each as JSON."""

import math
from dataclasses import dataclass

from holdsup.arrays import Bools, Floats, Number
from holdsup.cards import Card


@dataclass(frozen=True)
class Ranked:
    """A method's line in the ranking. `score` is the headline figure.

    With one metric, `value` is its own mean in that metric's units, with an interval in the
    verdict's scope. `relative_skill` is given for forecasts. A `provisional` method has under half
    as many datasets as the best-covered one, and is listed after the others. The fields from
    `win_rate` on are those of leaderboards, and None where they do not apply.
    """

    method: str
    rank: int
    score: Number
    mean_rank: Number
    rank_set: tuple[int, int]
    n_datasets: int
    firsts: int
    relative_skill: float | None = None
    provisional: bool = False
    value: Number = math.nan
    low: Number = math.nan
    high: Number = math.nan
    win_rate: float | None = None
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    improvability: float | None = None
    iqm: float | None = None
    iqm_low: float | None = None
    iqm_high: float | None = None


@dataclass(frozen=True)
class Upset:
    """A dataset on which others are ahead of the leader, best first. `confirmed` are those whose
    lead there passes a test, which takes resampling, repeats or stated errors."""

    dataset: str
    rank: int
    of: int
    ahead: tuple[str, ...]
    confirmed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """The `leader` is first in the ranking. It is the `winner` if it is shown to lead every rival.

    `scope` is that of the winner, the best set, the rank sets and the pairs' own fields. It is None
    in a result of 0.1.0, which also lacks the `topics`: a word for each of the `paragraphs`.
    """

    leader: str
    winner: str | None
    could_be_best: tuple[str, ...]
    exceptions: tuple[Upset, ...]
    text: str
    paragraphs: tuple[str, ...]
    scope: str | None = None
    topics: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScoreTable:
    """The numbers behind the ranking, by method (best first) × dataset [× metric].

    `ranks` are competition ranks, `normalized` is on [0, 1], and `weights` are dataset × metric.
    `means` and `mean_normalized` are method × metric. `sd` is that of the repeats, like `values`.
    `could_be_best` marks those that are not separated from the best on a dataset, taken alone.
    Of benchmark scores, `overall` is method × metric × (value, low, high), as in `Ranked`. Where
    metrics are combined after pooling, `scaled_means` are combined with `mean_weights`.
    """

    methods: tuple[str, ...]
    datasets: tuple[str, ...]
    metrics: tuple[Card, ...]
    values: Floats
    failed: Bools
    ranks: Floats
    normalized: Floats
    weights: Floats
    dataset_weights: Floats
    means: Floats
    mean_normalized: Floats
    sd: Floats | None = None
    could_be_best: Bools | None = None
    overall: Floats | None = None
    scaled_means: Floats | None = None
    mean_weights: Floats | None = None


@dataclass(frozen=True)
class Profile:
    """For each method, the share of its datasets on which its composite is within each gap of
    the best."""

    gaps: Floats
    shares: Floats
