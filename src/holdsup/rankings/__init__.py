"""Rankings: rows of dense positions from 1, with NaN for an unranked label."""

from holdsup.rankings.borda import borda
from holdsup.rankings.bradley_terry import bradley_terry, bradley_terry_from_wins
from holdsup.rankings.bucket_order import BucketOrder, bucket_order, bucket_order_from_wins
from holdsup.rankings.consensus import Consensus, pairwise_wins
from holdsup.rankings.convert import (
    competition_ranks,
    dense_ranks,
    mid_ranks,
    ranking_from_order,
    to_competition,
    to_dense,
    to_mid,
)
from holdsup.rankings.copeland import copeland, copeland_from_wins
from holdsup.rankings.kemeny import Kemeny, kemeny, kemeny_from_wins
from holdsup.rankings.metrics import kendall_distance, kendall_tau_score, tau_x_score
from holdsup.rankings.plackett_luce import plackett_luce
from holdsup.rankings.tau import tau_between, tau_matrix
from holdsup.rankings.validation import check_ranking, type_of_ranking
from holdsup.rankings.worths import Worths

__all__ = [
    "BucketOrder",
    "Consensus",
    "Kemeny",
    "Worths",
    "borda",
    "bradley_terry",
    "bradley_terry_from_wins",
    "bucket_order",
    "bucket_order_from_wins",
    "check_ranking",
    "competition_ranks",
    "copeland",
    "copeland_from_wins",
    "dense_ranks",
    "kemeny",
    "kemeny_from_wins",
    "kendall_distance",
    "kendall_tau_score",
    "mid_ranks",
    "pairwise_wins",
    "plackett_luce",
    "ranking_from_order",
    "tau_between",
    "tau_matrix",
    "tau_x_score",
    "to_competition",
    "to_dense",
    "to_mid",
    "type_of_ranking",
]
