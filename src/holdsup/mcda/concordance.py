"""Do the datasets agree on the order of the methods?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import TIE, Bools, Floats, Ints, Number, observed_mean, ratio
from holdsup.errors import InputError
from holdsup.mcda.normalize import Bounds
from holdsup.mcda.pipeline import check_options, run, scalings_for, unusable_cells
from holdsup.mcda.weights import Weights
from holdsup.rankings import tau_matrix
from holdsup.rankings.tau import taus_across

if TYPE_CHECKING:
    import pandas as pd

NOTABLE_CELLS = 12
MOST_WITH_MATRIX = 1_000
_TAUS_AT_ONCE = MOST_WITH_MATRIX**2
Label = Any
"""An index or, in a report that is `named`, a name."""


@dataclass(frozen=True)
class RankDeviation:
    """A method's rank on one dataset less its mean rank. Negative is better than usual."""

    tool: Label
    dataset: Label
    rank: int
    mean_rank: float
    deviation: float


@dataclass(frozen=True)
class WeakestPair:
    """The two datasets of a group that agree least."""

    a: Label
    b: Label
    tau: Number


class _OnDemand:
    """The tau matrix as a field that may be stored as None, and is then computed when read."""

    def __get__(self, report: Any, owner: type) -> Floats:
        if report is None:
            raise AttributeError("It has no default.")
        stored = vars(report)["tau_matrix"]
        return report._computed_taus if stored is None else stored

    def __set__(self, report: Any, stored: Floats | None) -> None:
        vars(report)["tau_matrix"] = stored


@dataclass(frozen=True)
class DatasetConcordanceReport:
    """Arrays follow `evaluated_datasets`; every dataset index is the original one.

    A group is a chain of datasets linked at `threshold` or above, so two of its members may
    disagree: `weakest_pairs` has an entry for each group, None for a group of one. Above 1,000
    datasets the `tau_matrix` is not stored, and is computed when it is first read.
    """

    evaluated_datasets: tuple[Label, ...]
    ranks_by_dataset: Floats
    tau_matrix: Floats | None
    mean_pairwise_tau: Number
    per_dataset_mean_tau: Floats
    most_idiosyncratic_dataset: Label | None
    concordant_groups: tuple[tuple[Label, ...], ...]
    mean_rank_by_tool: Floats
    rank_deviation: Floats
    notable_cells: tuple[RankDeviation, ...]
    threshold: float
    dataset_names: tuple[str, ...] | None = None
    tool_names: tuple[str, ...] | None = None
    weakest_pairs: tuple[WeakestPair | None, ...] = ()
    dropped_datasets: dict[Label, str] = field(default_factory=dict)

    @cached_property
    def _computed_taus(self) -> Floats:
        return full_matrix(self.ranks_by_dataset)

    def named(self) -> "DatasetConcordanceReport":
        """The same report with names in place of indices."""
        datasets, tools, odd = self.dataset_names, self.tool_names, self.most_idiosyncratic_dataset
        if datasets is None or tools is None:
            raise InputError("Naming a report needs its dataset_names and tool_names.")
        return replace(
            self,
            tau_matrix=vars(self)["tau_matrix"],
            evaluated_datasets=tuple(datasets[d] for d in self.evaluated_datasets),
            most_idiosyncratic_dataset=None if odd is None else datasets[odd],
            concordant_groups=tuple(tuple(datasets[d] for d in g) for g in self.concordant_groups),
            notable_cells=tuple(
                replace(c, tool=tools[c.tool], dataset=datasets[c.dataset])
                for c in self.notable_cells
            ),
            weakest_pairs=tuple(
                p and replace(p, a=datasets[p.a], b=datasets[p.b]) for p in self.weakest_pairs
            ),
            dropped_datasets={datasets[d]: why for d, why in self.dropped_datasets.items()},
        )

    def to_frame(self) -> "pd.DataFrame":
        """A row for each evaluated dataset: its mean agreement and its group."""
        import pandas as pd

        group = {d: g for g, members in enumerate(self.concordant_groups) for d in members}
        kept = self.evaluated_datasets
        return pd.DataFrame(
            {
                "dataset": [
                    self.dataset_names[d] if self.dataset_names and isinstance(d, int) else d
                    for d in kept
                ],
                "mean_tau": self.per_dataset_mean_tau,
                "group": [group[d] for d in kept],
            }
        )


DatasetConcordanceReport.tau_matrix = _OnDemand()  # type: ignore[assignment]


def full_matrix(ranks: Floats) -> Floats:
    return np.where(np.eye(len(ranks), dtype=bool), 1.0, tau_matrix(ranks))


def _blocks(ranks: Floats) -> Iterator[tuple[slice, Floats]]:
    """Some rows of the tau matrix at a time, from the diagonal on, and NaN up to it."""
    step = max(_TAUS_AT_ONCE // len(ranks), 1)
    for start in range(0, len(ranks), step):
        later = ranks[start:] if start else ranks
        taus = taus_across(later if len(later) <= step else later[:step], later)
        taus[np.tril_indices(len(taus))] = np.nan
        yield slice(start, start + len(taus)), taus


def _joined(group: Ints, rows: slice, linked: Bools) -> Ints:
    """Each dataset's group, known by its first member, after a block of links."""
    for row in np.flatnonzero(linked.any(axis=1)):
        met = np.append(group[rows.start :][linked[row]], group[rows.start + row])
        if (first := met.min()) < met.max():
            joins = np.zeros(len(group), dtype=bool)
            joins[met] = True
            group = np.where(joins[group], first, group)
    return group


def _weakest_pair(
    blocks: Iterable[tuple[slice, Floats]], members: Ints, kept: Sequence[int]
) -> WeakestPair:
    found = []
    for rows, taus in blocks:
        if not np.isnan(taus).all():
            a, b = divmod(np.nanargmin(taus), taus.shape[1])
            found.append((taus[a, b], members[rows.start + a], members[rows.start + b]))
            if taus[a, b] <= -1:
                break
    tau, a, b = min(found)
    return WeakestPair(kept[a], kept[b], float(tau))


def concordance_of_ranks(
    ranks: Floats,
    *,
    threshold: float = 0.5,
    evaluated: Sequence[int] | None = None,
    dataset_names: Sequence[str] | None = None,
    tool_names: Sequence[str] | None = None,
    dropped: dict[int, str] | None = None,
) -> DatasetConcordanceReport:
    """The report for datasets × methods competition ranks, NaN where a method is unranked."""
    kept = tuple(range(len(ranks)) if evaluated is None else evaluated)
    (sums, counts), group, whole = np.zeros((2, len(ranks))), np.arange(len(ranks)), None
    for rows, taus in _blocks(ranks):
        known = ~np.isnan(taus)
        for total, terms in (sums, np.where(known, taus, 0.0)), (counts, known):
            total[rows] += terms.sum(axis=1)
            total[rows.start :] += terms.sum(axis=0)
        group = _joined(group, rows, taus >= threshold - TIE)
        if len(taus) == len(ranks):
            whole = np.fmax(taus, taus.T)
            np.fill_diagonal(whole, 1.0)
    per_dataset, order = ratio(sums, counts), np.argsort(group, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
    mean_rank = observed_mean(ranks, 0)
    deviation = ranks.T - mean_rank[:, None]
    size = np.round(np.abs(deviation), 9).ravel()
    far = np.flatnonzero(size >= 1)
    notable = far[np.argsort(-size[far], kind="stable")[:NOTABLE_CELLS]]
    undefined = np.isnan(per_dataset).all()
    return DatasetConcordanceReport(
        evaluated_datasets=kept,
        ranks_by_dataset=ranks,
        tau_matrix=whole,
        mean_pairwise_tau=float(ratio(sums.sum(), counts.sum())),
        per_dataset_mean_tau=per_dataset,
        most_idiosyncratic_dataset=None if undefined else kept[np.nanargmin(per_dataset.round(12))],
        concordant_groups=tuple(tuple(kept[d] for d in members) for members in groups),
        mean_rank_by_tool=mean_rank,
        rank_deviation=deviation,
        notable_cells=tuple(
            RankDeviation(t, kept[d], int(ranks[d, t]), float(mean_rank[t]), float(deviation[t, d]))
            for t, d in (divmod(int(cell), len(kept)) for cell in notable)
        ),
        threshold=threshold,
        dataset_names=None if dataset_names is None else tuple(dataset_names),
        tool_names=None if tool_names is None else tuple(tool_names),
        weakest_pairs=tuple(
            _weakest_pair(_blocks(ranks[own]), own, kept) if len(own) > 1 else None
            for own in groups
        ),
        dropped_datasets=dropped or {},
    )


def dataset_concordance(
    tensor: ArrayLike,
    polarity: str | Sequence[str],
    weights: Weights = "equal",
    method: str = "saw",
    dataset_names: Sequence[str] | None = None,
    tool_names: Sequence[str] | None = None,
    metric_ids: Sequence[str] | None = None,
    normalization: str | Sequence[str | None] | None = None,
    bounds: Sequence[Bounds | None] | None = None,
    baselines: Sequence[float | None] | None = None,
    targets: Sequence[float | None] | None = None,
    missing: str = "error",
    threshold: float = 0.5,
) -> DatasetConcordanceReport:
    """Rank the methods in each dataset with `run`, and compare every two orders by Kendall's tau-b.

    A dataset that cannot be ranked is dropped, and `dropped_datasets` says why.

    Args:
        tensor: (methods, datasets, metrics), with at least two datasets that can be ranked.
        polarity, weights, method: The metrics' directions, weights and aggregation, as in `run`.
        dataset_names, tool_names: The names of the datasets and of the methods. The report holds
            indices, and its `named()` puts these in their place.
        metric_ids, normalization, bounds, baselines, targets: As in `run`.
        missing: As in `run`, except that "error" drops a dataset that has a NaN.
        threshold: The tau, from -1 to 1, at or above which two datasets are linked into a group.

    Example:
        >>> from holdsup.mcda import dataset_concordance
        >>> tensor = [[[0.9], [0.8], [0.1]], [[0.7], [0.6], [0.2]], [[0.5], [0.4], [0.3]]]
        >>> report = dataset_concordance(tensor, ["higher_is_better"])
        >>> report.concordant_groups, round(report.mean_pairwise_tau, 2)
        (((0, 1), (2,)), -0.33)
    """
    cube = np.asarray(tensor, dtype=float)
    if cube.ndim != 3 or cube.shape[1] < 2:
        raise InputError(
            "tensor must be (methods, datasets, metrics) with at least two datasets; "
            f"got shape {cube.shape}."
        )
    for name, labels, size in (
        ("tool_names", tool_names, cube.shape[0]),
        ("dataset_names", dataset_names, cube.shape[1]),
    ):
        if labels is not None and len(labels) != size:
            raise InputError(f"{name} must have {size} entries; got {len(labels)}.")
    if not -1 <= threshold <= 1:
        raise InputError(f"threshold is a tau, from -1 to 1; got {threshold}.")
    check_options(method, missing)
    x = cube.transpose(1, 0, 2)
    context: dict = {
        "normalization": normalization,
        "bounds": bounds,
        "baselines": baselines,
        "targets": targets,
    }
    scalings = scalings_for(x.shape[-1], polarity, metric_ids, **context)
    dropped = {
        int(d): "no method has a score" for d in np.flatnonzero(np.isnan(x).all(axis=(1, 2)))
    }
    for reason, where in unusable_cells(x, scalings, missing).items():
        dropped = dict.fromkeys(np.flatnonzero(where.any(axis=1)).tolist(), reason) | dropped
    kept = [d for d in range(len(x)) if d not in dropped]
    if len(kept) < 2:
        raise InputError(f"Fewer than two datasets can be ranked: {next(iter(dropped.values()))}.")
    result = run(
        x[kept], polarity, weights, method, metric_ids=metric_ids, missing=missing, **context
    )
    return concordance_of_ranks(
        result.ranks,
        threshold=threshold,
        evaluated=kept,
        dataset_names=dataset_names,
        tool_names=tool_names,
        dropped=dict(sorted(dropped.items())),
    )
