"""Every analysis that applies, as a comparison runs them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from holdsup.errors import InputError
from holdsup.mcda import Standings
from holdsup.mcda.pooling import OF_COMPOSITES
from holdsup.robustness import agreement, weights
from holdsup.robustness.agreement import Agreement, SpecificationCurve
from holdsup.robustness.equivalence import BayesianTests, bayesian_tests
from holdsup.robustness.leave_out import LeaveOneOut, leave_one_out
from holdsup.robustness.transitivity import Transitivity, transitivity
from holdsup.robustness.variance import VarianceSplit, variance_split
from holdsup.robustness.weights import MetricInfluence, Smaa, WeightChange
from holdsup.scores import Scores


@dataclass(frozen=True)
class Robustness:
    """An analysis is None if it does not apply; if it applies and did not run, `skipped` says
    why."""

    specification: SpecificationCurve | None = None
    leave_one_out: LeaveOneOut | None = None
    aggregation: Agreement | None = None
    normalization: Agreement | None = None
    weighting: Agreement | None = None
    pooling: Agreement | None = None
    smaa: Smaa | None = None
    weight_change: WeightChange | None = None
    metric_influence: MetricInfluence | None = None
    transitivity: Transitivity | None = None
    bayesian: BayesianTests | None = None
    variance: VarianceSplit | None = None
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def agreements(self) -> dict[str, Agreement]:
        """The analyses that vary one choice each."""
        choices = ("pooling", "aggregation", "normalization", "weighting")
        return {name: getattr(self, name) for name in choices if getattr(self, name)}


def check_robustness(
    standings: Scores | Standings, *, seed: int = 0, rope: float | None = None, sampled: bool = True
) -> Robustness:
    """Run all the analyses that apply.

    Args:
        standings: Scores, or Standings for a recipe other than the default.
        seed: Seeds the specification curve, SMAA and the Bayesian tests.
        rope: The region of practical equivalence, as in `bayesian_tests`.
        sampled: Whether the datasets may be taken as units of evidence. If not, the Bayesian tests
            are left out.

    Example:
        >>> from holdsup import example_path, read_scores, robustness
        >>> result = robustness.check_robustness(read_scores(example_path(), "accuracy"))
        >>> result.transitivity.condorcet_winner, result.smaa  # SMAA needs two metrics.
        ('svm', None)
    """
    standings = Standings.of(standings)
    analyses: dict[str, Callable[[Standings], Any]] = {}
    several_metrics, several_datasets = (
        len(standings.metrics) > 1,
        len(standings.cells.datasets) > 1,
    )
    if several_metrics or several_datasets:
        analyses["specification"] = partial(agreement.specification_curve, seed=seed)
        analyses["leave_one_out"] = leave_one_out
    if several_metrics or standings.recipe.pool in OF_COMPOSITES:
        analyses["normalization"] = agreement.normalization_agreement
    if several_metrics:
        analyses |= {
            "aggregation": agreement.aggregation_agreement,
            "weighting": agreement.weighting_agreement,
            "smaa": partial(weights.smaa, seed=seed),
            "weight_change": weights.smallest_weight_change,
            "metric_influence": weights.metric_influence,
        }
    if several_datasets:
        analyses |= {
            "pooling": agreement.pooling_agreement,
            "transitivity": transitivity,
            "variance": variance_split,
        }
    if sampled and (several_datasets or standings.scores.folds is not None):
        analyses["bayesian"] = partial(bayesian_tests, rope=rope, seed=seed)
    results, skipped = {}, {}
    for name, analysis in analyses.items():
        try:
            results[name] = analysis(standings)
        except InputError as error:
            skipped[name] = str(error)
    return Robustness(**results, skipped=skipped)
