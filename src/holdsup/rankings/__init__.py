"""Rankings: rows of dense positions from 1, with NaN for an unranked label."""

from holdsup.rankings.convert import (
    competition_ranks,
    dense_ranks,
    mid_ranks,
    ranking_from_order,
    to_competition,
    to_dense,
    to_mid,
)
from holdsup.rankings.metrics import kendall_distance, kendall_tau_score, tau_x_score
from holdsup.rankings.tau import tau_between, tau_matrix
from holdsup.rankings.validation import check_ranking, type_of_ranking

__all__ = [
    "check_ranking",
    "competition_ranks",
    "dense_ranks",
    "kendall_distance",
    "kendall_tau_score",
    "mid_ranks",
    "ranking_from_order",
    "tau_between",
    "tau_matrix",
    "tau_x_score",
    "to_competition",
    "to_dense",
    "to_mid",
    "type_of_ranking",
]
