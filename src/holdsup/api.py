"""The comparisons. Their keywords are the fields of a class in `holdsup.options`.

Each imports its own kind of evidence, since the others may need numba or scikit-learn.
"""

import os
from collections.abc import Callable
from typing import Any

from holdsup.comparison.pipeline import run
from holdsup.comparison.result import Comparison, load
from holdsup.declaring import takes
from holdsup.errors import InputError, Setting
from holdsup.evidence import Evidence
from holdsup.files import PathLike
from holdsup.learn.recommendation import Recommendation
from holdsup.options import (
    BattleOptions,
    DatasetReading,
    EvalOptions,
    ForecastOptions,
    Options,
    PredictionOptions,
    QuantifierOptions,
    ScoreOptions,
)
from holdsup.progress import progress_bar
from holdsup.rankings.convert import to_dense
from holdsup.tables.reading import read_one


def _compared(kind: Callable[[Any, Any], Evidence], source: Any, options: Options) -> Comparison:
    with progress_bar("Reading"):
        evidence = kind(source, options)
    return run(evidence, options)


@takes(ScoreOptions)
def compare(source: Any, options: ScoreOptions) -> Comparison:
    """Rank methods over datasets, test each pair, and say where the leader loses.

    Args:
        source: A path, a frame, a list of those, or Scores.

    Example:
        >>> import holdsup
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> result.verdict.leader in result.verdict.could_be_best
        True
    """
    from holdsup.evidence.scores import ScoreEvidence

    return _compared(ScoreEvidence, source, options)


@takes(PredictionOptions)
def compare_predictions(source: Any, options: PredictionOptions) -> Comparison:
    """Which model is best, where does that reverse, and is the reversal more than noise?

    Args:
        source: A path, a frame, or a list of those, with a row for each case or for each model
            and case.

    Example:
        >>> import holdsup
        >>> table = {"y": [0, 1] * 50, "new": [0, 1] * 50, "old": [0, 1, 1, 0] * 25}
        >>> holdsup.compare_predictions(table, truth="y", predictions=["new", "old"]).verdict.winner
        'new'
    """
    from holdsup.evidence.predictions import PredictionEvidence

    return _compared(PredictionEvidence, source, options)


@takes(EvalOptions)
def compare_evals(source: Any, options: EvalOptions) -> Comparison:
    """Compare language models question by question, and say on which tasks the leader is beaten.

    Args:
        source: Files or folders of lm-evaluation-harness, Inspect, HELM or MTEB; or a table with
            a model, a question and a score in each row.

    Example:
        >>> import holdsup
        >>> table = {"question_id": range(40), "new": [1, 1, 1, 0] * 10, "old": [1, 0, 0, 0] * 10}
        >>> holdsup.compare_evals(table).verdict.winner
        'new'
    """
    from holdsup.evidence.evals import EvalEvidence

    return _compared(EvalEvidence, source, options)


@takes(BattleOptions)
def compare_battles(source: Any, options: BattleOptions) -> Comparison:
    """Rate contestants on the Elo scale from votes, with intervals and rank sets.

    Args:
        source: A path, a frame, or a list of those, with two contestants and an outcome in each
            row.

    Example:
        >>> import holdsup
        >>> votes = {"winner": ["left"] * 30 + ["right"] * 10, "left": "new", "right": "old"}
        >>> round(holdsup.compare_battles(votes, anchor="old").ranking[0].elo)
        1191
    """
    from holdsup.evidence.battles import BattleEvidence

    return _compared(BattleEvidence, source, options)


@takes(ForecastOptions)
def compare_forecasts(source: Any, options: ForecastOptions) -> Comparison:
    """Score forecasts, and compare the models on the cases that they share.

    Args:
        source: A hub's folder, a long table of quantiles, samples or points, or a table with a
            column for each model. Or a list of tables, of which some may hold only the truth.

    Example:
        >>> import holdsup
        >>> rows = [
        ...     {"model": model, "place": "north", "day": day, "q": 0.5, "y": 10, "value": value}
        ...     for model, value in [("near", 11), ("far", 15)]
        ...     for day in range(20)
        ... ]
        >>> columns = {"truth": "y", "site": "place", "model_col": "model", "predictions": "value"}
        >>> result = holdsup.compare_forecasts(rows, **columns, time_col="day", quantile_col="q")
        >>> result.ranking[0].score
        1.0
    """
    from holdsup.evidence.forecasts import ForecastEvidence

    return _compared(ForecastEvidence, source, options)


@takes(QuantifierOptions)
def compare_quantifiers(data: Any, options: QuantifierOptions) -> Comparison:
    """Compare quantifiers on the same samples, in bands of shift.

    Args:
        data: Features, with `y` and either estimators as `quantifiers` or a `classifier`. Or one
            classifier's held-out probabilities: an array, with `y`, or a table, with `truth` and
            `predictions`.

    Example:
        >>> import holdsup
        >>> y, p = [0, 1] * 500, [0.2, 0.8, 0.6, 0.7] * 250
        >>> holdsup.compare_quantifiers(p, y, quantifiers=["CC", "PACC"]).verdict.leader
        'PACC'
    """
    from holdsup.evidence.shift import ShiftEvidence

    return _compared(ShiftEvidence, data, options)


@takes(DatasetReading)
@progress_bar("Recommending")
def recommend(
    result: Comparison | PathLike, features: Any, options: DatasetReading
) -> Recommendation:
    """Rank the methods for new datasets, from their features.

    If the features did not predict better than the pooled order, that order is given, and `text`
    says so.

    Args:
        result: A comparison that was made with features, or its saved JSON.
        features: A path or a frame, with a row for each new dataset.

    Example:
        >>> import holdsup
        >>> scores, features = holdsup.example_path(), holdsup.example_path("features.csv")
        >>> result = holdsup.compare(scores, "accuracy", features=features, quick=True)
        >>> holdsup.recommend(result, features).to_frame()["dataset"].nunique()
        20
    """
    from holdsup import learn
    from holdsup.evidence.scores.features import new_features_in

    loaded = load(result) if isinstance(result, str | os.PathLike) else result
    if loaded.explanation is None or loaded.table is None:
        raise InputError(
            "This result was made without features. Rank the methods again with ",
            Setting("features", "FILE"),
            ".",
        )
    table = read_one(features, options)
    new = new_features_in(table, loaded.explanation.features, options.dataset_col)
    by_mean_rank = loaded.settings["pool"] == "mean_rank"
    pooled = [line.mean_rank if by_mean_rank else line.rank for line in loaded.ranking]
    return learn.recommend(loaded.explanation, to_dense(loaded.table.ranks.T), new, pooled)
