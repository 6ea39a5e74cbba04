"""Multi-criteria ranking within a dataset, and agreement between datasets."""

from holdsup.mcda.concordance import DatasetConcordanceReport, RankDeviation, dataset_concordance
from holdsup.mcda.context import registry_context
from holdsup.mcda.permutation import ConcordanceTest, concordance_test
from holdsup.mcda.pipeline import McdaResult, run
from holdsup.mcda.standings import Recipe, Standings
from holdsup.mcda.weights import AhpWeights, ahp_weights

__all__ = [
    "AhpWeights",
    "ConcordanceTest",
    "DatasetConcordanceReport",
    "McdaResult",
    "RankDeviation",
    "Recipe",
    "Standings",
    "ahp_weights",
    "concordance_test",
    "dataset_concordance",
    "registry_context",
    "run",
]
