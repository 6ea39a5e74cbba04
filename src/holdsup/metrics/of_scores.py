"""Metrics of a classifier's scores and probabilities."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from holdsup.arrays import Floats, observed_mean, ratio
from holdsup.errors import InputError
from holdsup.metrics.formula import Formula, Influence, mass, mean
from holdsup.metrics.of_labels import class_sizes
from holdsup.metrics.sorted_sums import Areas, Concordance, FoundAt, PairedAreas
from holdsup.metrics.sums import Rows, Sum, Tally
from holdsup.metrics.support import sums_by_unit

CALIBRATION_BINS = 10
_MOST_BINS = 100
_EPSILON = np.finfo(float).eps


def _roc(rows: Rows) -> Sum:
    return Areas(rows, precision=False)


def _precision_recall(rows: Rows) -> Sum:
    return Areas(rows, precision=True)


def _over_classes(areas: Floats) -> Floats:
    return areas[0] if len(areas) == 1 else observed_mean(areas, 0)


def _by_class_size(areas: Floats, sizes: Floats) -> Floats:
    return observed_mean(areas, 0, sizes)


def _over_pairs(areas: Floats) -> Floats:
    return observed_mean(areas, (0, 1))


def _by_pair_size(areas: Floats, sizes: Floats) -> Floats:
    return observed_mean(areas, (0, 1), sizes[:, None] + sizes)


def _placements(rows: Any) -> Influence:
    """DeLong's: for each row, the share of the other class that it is rightly ordered with."""
    scores, n_sites = rows.output.scores * 1.0, len(rows.bounds) - 1
    order = np.argsort(scores)
    order = order[rows.listed(order)[0][0]]
    site, weight, y = rows.site, rows.weights[order], rows.truth.codes[order].astype(np.int64)
    tie = np.cumsum((np.diff(scores[order], prepend=np.nan) != 0) | (np.diff(site, prepend=0) > 0))
    # By class: the weight of each tie and of each site, and then of all that come before it.
    tied = np.stack([np.bincount(tie, weight * (y == k)) for k in (0, 1)])
    sizes = np.stack([rows.total(weight * (y == k)) for k in (0, 1)])
    below = (np.cumsum(tied, axis=1) - tied / 2)[1 - y, tie]
    below = ratio(below - (np.cumsum(sizes, axis=1) - sizes)[1 - y, site], sizes[1 - y, site])
    right = np.where(y == 1, below, 1 - below)
    areas = np.where(sizes.all(axis=0), ratio(rows.total(weight * right * y), sizes[1]), np.nan)
    members = np.bincount(2 * site.astype(np.int64) + y, minlength=2 * n_sites).reshape(-1, 2).T
    scale = ratio(np.sqrt(ratio(members, members - 1, 1.0)), sizes)
    terms = np.empty(len(order))
    terms[order] = weight * (right - areas[site]) * scale[y, site]
    return Influence(areas.clip(0, 1), terms)


def _found(code: int, found: Floats, sizes: Floats) -> Floats:
    return np.minimum(ratio(found, sizes[code]), 1)


def _at_least(code: int, level: float) -> Formula:
    own, other = ("specificity", "sensitivity")[:: 1 if code == 0 else -1]
    if not 0 < level <= 1:
        raise InputError(
            f"{own} takes a {other} above 0 and up to 1, as in {own}@{other}=0.9; got {level:g}."
        )
    return Formula(
        f"the best {own} of any threshold whose {other} is at least {level:g}",
        "scores",
        (partial(FoundAt, code, level), class_sizes),
        partial(_found, code),
        "classes",
        two_classes_only=True,
    )


def _sensitivity_at(*, specificity: float) -> Formula:
    return _at_least(1, specificity)


def _specificity_at(*, sensitivity: float) -> Formula:
    return _at_least(0, sensitivity)


def _of_many(definition: str, *needs: Any, compute: Callable[..., Floats]) -> Formula:
    return Formula(
        f"the mean AUC of each class against {definition}", "scores", needs, compute, "classes"
    )


def _true_class_probability(rows: Any) -> Floats:
    scores, codes = rows.output.scores, rows.truth.codes
    if scores.ndim == 2:
        return scores[np.arange(len(codes)), codes]
    return np.where(codes == 1, scores, 1.0 - scores)


def _brier(rows: Any) -> Sum:
    scores, miss = rows.output.scores, 1 - _true_class_probability(rows)
    if scores.ndim == 1:
        return Tally(rows, miss**2)
    return Tally(rows, np.einsum("ij,ij->i", scores, scores) - (1 - miss) ** 2 + miss**2)


def _log_loss(rows: Rows) -> Sum:
    return Tally(rows, -np.log(np.clip(_true_class_probability(rows), _EPSILON, 1 - _EPSILON)))


def calibration_bins(
    rows: Any, n_bins: int = CALIBRATION_BINS
) -> tuple[np.ndarray, Floats, np.ndarray]:
    """Each row's bin, stated probability and outcome: of the positive class, or of the top one."""
    scores, codes = rows.output.scores, rows.truth.codes
    if scores.ndim == 1:
        stated, outcome = scores * 1.0, codes == 1
    else:
        stated, outcome = scores.max(axis=1), scores.argmax(axis=1) == codes
    edges = np.arange(1, n_bins) / n_bins
    return np.searchsorted(edges, stated), stated, outcome


def _calibration_gaps(n_bins: int, rows: Rows) -> Sum:
    bins, stated, outcome = calibration_bins(rows, n_bins)
    return Tally(rows, outcome - stated, bins, n_bins)


def _calibration_error(gaps: Floats, total: Floats) -> Floats:
    return ratio(np.abs(gaps).sum(axis=0), total[0])


def _bin_noise(n_bins: int, rows: Rows) -> Floats:
    """The sum of the bins' standard errors: what chance adds, at most, to the calibration error."""
    bins, stated, outcome = calibration_bins(rows, n_bins)
    gaps = (outcome - stated) * rows.weights

    def within(group: np.ndarray, size: int) -> Floats:
        width = size * n_bins
        _, place, sums = sums_by_unit(rows, group.astype(np.int64) * n_bins + bins, width, gaps)
        errors = np.sqrt(np.bincount(place, sums**2, width)).reshape(size, -1).sum(axis=1)
        return ratio(errors, np.bincount(group, rows.weight, size), 0.0)

    return np.r_[within(rows.site, len(rows.bounds) - 1), within(np.zeros_like(bins), 1)]


def _ece(bins: float = CALIBRATION_BINS) -> Formula:
    if bins not in range(1, _MOST_BINS + 1):
        raise InputError(f"ece takes a whole number of bins, 1 to {_MOST_BINS}; got {bins:g}.")
    return Formula(
        f"the sum over {bins:g} equal bins of |events − stated probabilities|, over the rows",
        "probabilities",
        (partial(_calibration_gaps, int(bins)), mass),
        _calibration_error,
        bias=partial(_bin_noise, int(bins)),
    )


OF_SCORES: dict[str, Formula | Callable[..., Formula]] = {
    "auc": Formula(
        "P(a positive scores above a negative) + P(they tie) / 2",
        "scores",
        (_roc,),
        _over_classes,
        "classes",
        influence=_placements,
    ),
    "auc_weighted": _of_many(
        "the rest, weighted by its rows", _roc, class_sizes, compute=_by_class_size
    ),
    "auc_ovo": _of_many("each other", PairedAreas, compute=_over_pairs),
    "auc_ovo_weighted": _of_many(
        "each other, weighted by the rows of both", PairedAreas, class_sizes, compute=_by_pair_size
    ),
    "recall@": _sensitivity_at,
    "specificity@": _specificity_at,
    "c_index": Formula(
        "of the pairs in which one's event is known to come first, the share in which that one "
        "has the higher risk, with a tie as half",
        "scores",
        (Concordance,),
        np.asarray,
        "positives",
        undefined="no row is known to outlive an event",
        survival=True,
    ),
    "average_precision": Formula(
        "the sum over thresholds of precision × the rise in recall",
        "scores",
        (_precision_recall,),
        _over_classes,
        "classes",
    ),
    "brier": Formula(
        "mean (p − y)², summed over the classes if there are more than two",
        "probabilities",
        (_brier, mass),
        mean,
    ),
    "log_loss": Formula("mean −log p of the true class", "probabilities", (_log_loss, mass), mean),
    "ece": _ece,
}
