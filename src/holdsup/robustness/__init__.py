"""How fragile is the winner? Each analysis takes Scores, or Standings for another recipe."""

from holdsup.robustness.agreement import (
    Agreement,
    SpecificationCurve,
    aggregation_agreement,
    normalization_agreement,
    pooling_agreement,
    specification_curve,
    weighting_agreement,
)
from holdsup.robustness.equivalence import BayesianTests, bayesian_tests
from holdsup.robustness.leave_out import LeaveOneOut, leave_one_out
from holdsup.robustness.suite import Robustness, check_robustness
from holdsup.robustness.transitivity import Transitivity, transitivity
from holdsup.robustness.variance import VarianceSplit, variance_split
from holdsup.robustness.weights import (
    MetricInfluence,
    Smaa,
    WeightChange,
    metric_influence,
    smaa,
    smallest_weight_change,
)

__all__ = [
    "Agreement",
    "BayesianTests",
    "LeaveOneOut",
    "MetricInfluence",
    "Robustness",
    "Smaa",
    "SpecificationCurve",
    "Transitivity",
    "VarianceSplit",
    "WeightChange",
    "aggregation_agreement",
    "bayesian_tests",
    "check_robustness",
    "leave_one_out",
    "metric_influence",
    "normalization_agreement",
    "pooling_agreement",
    "smaa",
    "smallest_weight_change",
    "specification_curve",
    "transitivity",
    "variance_split",
    "weighting_agreement",
]
