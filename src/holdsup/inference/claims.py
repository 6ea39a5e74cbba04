"""Who beats whom: by tests over the draws where there are any, and else over the datasets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Ints, Number
from holdsup.errors import Note
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import Findings
from holdsup.inference.multiple import family_of
from holdsup.inference.omnibus import Omnibus, friedman, skillings_mack
from holdsup.inference.over_draws import findings_of
from holdsup.inference.paired import critical_difference
from holdsup.inference.pairs import compare_pairs
from holdsup.inference.separation import unseparated_groups
from holdsup.rankings.consensus import count_wins
from holdsup.wording import count, listing


@dataclass(frozen=True)
class Pair:
    """Two methods, `a` the higher ranked. If `significant`, `better` beats the other.

    `effect` is the lead of `a`: the rank-biserial correlation for Wilcoxon's test, the
    difference on shared cases when resampled, and otherwise (wins - losses) / shared datasets.
    """

    a: str
    b: str
    wins: int
    ties: int
    losses: int
    test: str
    p: Number
    p_adjusted: Number
    significant: bool
    better: str | None
    effect: Number


@dataclass(frozen=True)
class Claims:
    """The pairs, and the matrix of whether the row `beats` the column, both best first.

    Tests over draws leave their `findings`; those over datasets the other fields.
    """

    pairs: tuple[Pair, ...]
    beats: Bools
    notes: tuple[Note, ...] = ()
    findings: Findings | None = None
    omnibus: Omnibus | None = None
    groups: tuple[tuple[str, ...], ...] = ()
    critical_difference: float = math.nan


def claims_of(estimates: Estimates, settings: Mapping[str, Any]) -> Claims:
    if estimates.draws:
        return _over_draws(estimates)
    return _over_datasets(estimates, settings["test"], settings["alpha"], settings["baseline"])


def _pair(
    methods: Sequence[str], a: int, b: int, wins: Ints, ties: Ints, beats: Bools, tested: Any
) -> Pair:
    """`tested` is the test's name, its p, the adjusted p and the effect."""
    test, p, adjusted, effect = tested
    better = methods[a] if beats[a, b] else methods[b] if beats[b, a] else None
    return Pair(
        methods[a],
        methods[b],
        int(wins[a, b]),
        int(ties[a, b]),
        int(wins[b, a]),
        test,
        float(p),
        float(adjusted),
        better is not None,
        better,
        float(effect),
    )


def _over_draws(estimates: Estimates) -> Claims:
    findings, methods = findings_of(estimates), estimates.best_first
    beats, tested = np.zeros((len(methods),) * 2, dtype=bool), {}
    if len(methods) == 1:
        return Claims((), beats, findings=findings)
    place = {name: index for index, name in enumerate(methods)}
    for record in findings.deciding:
        a, b = sorted((place[record.a], place[record.b]))
        behind = record.better == methods[b]
        beats[(b, a) if behind else (a, b)] = record.significant
        lead = abs(record.difference) * (-1 if behind else 1)
        tested[a, b] = record.test, record.p, record.p_adjusted, lead
    ranks = estimates.standings.ranks[estimates.order].T
    wins, shared = (counts.astype(int) for counts in count_wins(ranks))
    ties = shared - wins - wins.T
    pairs = (_pair(methods, a, b, wins, ties, beats, tested[a, b]) for a, b in sorted(tested))
    return Claims(tuple(pairs), beats, findings=findings)


def _over_datasets(estimates: Estimates, test: str, alpha: float, baseline: str | None) -> Claims:
    standings, order, methods = estimates.standings, estimates.order, estimates.best_first
    ranks = standings.observed_ranks[order].T
    found = compare_pairs(
        standings.values[order].T,
        test,
        alpha=alpha,
        baseline=None if baseline is None else methods.index(baseline),
        ranks=ranks,
        finished=standings.cells.finished[order].T,
        weights=standings.dataset_weights if standings.recipe.dataset_weights else None,
    )
    pairs = tuple(
        _pair(
            methods,
            a,
            b,
            found.wins,
            found.ties,
            found.beats,
            (found.test, found.p[a, b], found.p_adjusted[a, b], found.effect[a, b]),
        )
        for a, b in _stored(methods, baseline, found.beats)
    )
    strangers = np.triu(found.wins + found.wins.T + found.ties == 0, 1)
    if baseline is not None:
        own = np.array(methods) == baseline
        strangers &= own | own[:, None]
    notes = _pair_notes(np.array(methods, dtype=object), strangers, found.withheld)
    if not (whole := len(methods) <= limits.METHODS_WITH_ALL_PAIRS) and baseline is None:
        message = (
            f"All pairs were tested. With over {limits.METHODS_WITH_ALL_PAIRS:,} methods, those "
            "that are kept are the leader's, and for each other method one that beats it."
        )
        notes.append(Note("pairs_not_stored", message))
    claims = Claims(pairs, found.beats, tuple(notes))
    if len(ranks) == 1:
        return claims
    complete = not np.isnan(ranks).any()
    groups = unseparated_groups(found.beats) if baseline is None and whole else []
    return replace(
        claims,
        omnibus=friedman(ranks) if complete else skillings_mack(ranks),
        groups=tuple(tuple(methods[index] for index in group) for group in groups),
        critical_difference=critical_difference(len(methods), len(ranks), alpha)
        if complete
        else math.nan,
    )


def _stored(methods: Sequence[str], baseline: str | None, beats: Bools) -> list[tuple[int, int]]:
    if baseline is not None or len(methods) <= limits.METHODS_WITH_ALL_PAIRS:
        return family_of(methods, baseline)
    # The first that beats each method, or else the leader.
    rivals = enumerate(beats.argmax(axis=0).tolist())
    beaten = {(min(pair), max(pair)) for pair in rivals if pair[0] != pair[1]}
    return sorted({*family_of(methods, methods[0]), *beaten})


def _pair_notes(methods: np.ndarray, strangers: Bools, withheld: Bools) -> list[Note]:
    notes = []
    if len(pairs := np.argwhere(strangers)):
        which = "; ".join(map(" and ".join, methods[pairs[:3]])) + "; …" * (len(pairs) > 3)
        message = (
            f"{count(len(pairs), 'pair shares', 'pairs share')} no dataset ({which}): "
            "untested, and level in the mean rank."
        )
        notes.append(Note("no_shared_dataset", message))
    if withheld.any():
        which = listing(map(" over ".join, methods[np.argwhere(withheld)]), 3)
        message = (
            f"No win is claimed for {which}: the datasets that both finished point the other way."
        )
        notes.append(Note("claim_withheld", message))
    return notes
