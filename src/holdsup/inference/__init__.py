"""Tests over datasets, and what they say about ranks."""

from holdsup.inference.bayesian import bayesian_correlated_t, bayesian_signed_rank
from holdsup.inference.multiple import holm
from holdsup.inference.omnibus import Omnibus, friedman, skillings_mack
from holdsup.inference.paired import critical_difference, nemenyi, sign_test, wilcoxon
from holdsup.inference.pairs import PairTests, compare_pairs, datasets_needed
from holdsup.inference.separation import rank_sets, unseparated_groups

__all__ = [
    "Omnibus",
    "PairTests",
    "bayesian_correlated_t",
    "bayesian_signed_rank",
    "compare_pairs",
    "critical_difference",
    "datasets_needed",
    "friedman",
    "holm",
    "nemenyi",
    "rank_sets",
    "sign_test",
    "skillings_mack",
    "unseparated_groups",
    "wilcoxon",
]
