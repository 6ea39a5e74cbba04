"""The claims of both scopes, and which of them decides."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints, Number
from holdsup.errors import Note
from holdsup.inference.composite import directions
from holdsup.inference.dated import Dated
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import ByDataset, Findings
from holdsup.inference.multiple import family_of
from holdsup.inference.omnibus import Omnibus, friedman, skillings_mack
from holdsup.inference.over_covariance import over_covariance
from holdsup.inference.over_datasets import over_datasets
from holdsup.inference.over_dates import over_dates
from holdsup.inference.over_draws import over_draws
from holdsup.inference.over_repeats import over_repeats
from holdsup.inference.paired import critical_difference
from holdsup.inference.pairs import TESTS, datasets_needed
from holdsup.inference.scopes import (
    BEYOND,
    HERE,
    SCOPES,
    Lead,
    Needed,
    Scope,
    Scopes,
    Tests,
    best_set,
    narrowed,
    needed,
    optimism,
)
from holdsup.inference.separation import rank_sets, unseparated_groups
from holdsup.scores import merit

_NO_REPEATS = "not tested, for want of seeds, folds or standard errors"


@dataclass(frozen=True)
class Pair:
    """Two methods, `a` the higher ranked, in each scope that was tested.

    The fields from `test` to `better` are of the deciding scope: if `significant`, `better` beats
    the other. `effect` is the lead of `a`: the difference on shared cases when resampled, the
    rank-biserial correlation for Wilcoxon's test, and otherwise (wins - losses) / shared datasets.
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
    here: Lead | None = None
    beyond: Lead | None = None

    @property
    def shared(self) -> int:
        return self.wins + self.ties + self.losses

    def lead(self, scope: str | None) -> Lead | None:
        return {HERE: self.here, BEYOND: self.beyond}.get(scope or "")


@dataclass(frozen=True)
class Claims:
    """Arrays run best first. `beats`, `rank_sets` and `values` (each with its interval, and also
    `by_metric`) are of the deciding `scope`. `spread` is the sd of the repeats, and `best_there`
    marks who could be best on each dataset."""

    pairs: tuple[Pair, ...]
    beats: Bools
    scope: str = HERE
    scopes: Scopes | None = None
    rank_sets: Ints | None = None
    values: Floats | None = None
    notes: tuple[Note, ...] = ()
    findings: Findings | None = None
    by_dataset: ByDataset | None = None
    spread: Floats | None = None
    best_there: Bools | None = None
    omnibus: Omnibus | None = None
    groups: tuple[tuple[str, ...], ...] = ()
    critical_difference: float = math.nan
    by_metric: Floats | None = None


def claims_of(estimates: Estimates, settings: Mapping[str, Any], unit: str = "dataset") -> Claims:
    if estimates.covariances:
        return _of_covariances(estimates, settings, unit)
    if estimates.draws is None:
        return _of_scores(estimates, settings)
    if isinstance(estimates.draws, Dated):
        findings, tests, scope = over_dates(estimates, settings["scope"])
        otherwise = "not tested"
    else:
        (findings, tests, otherwise), scope = over_draws(estimates), HERE
    if not tests:
        return Claims((), np.zeros((1, 1), dtype=bool), scope, findings=findings)
    own = tests[scope]
    lead = np.abs(own.sizes(np.arange(len(own.a))).difference) * np.where(own.side < 0, -1, 1)
    claims = _assembled(estimates, settings, tests, scope, lead, otherwise)
    # Each pair keeps the name of the test that it had.
    named = {frozenset((r.a, r.b)): r.test for r in findings.deciding if claims.scope == scope}
    pairs = (replace(p, test=named.get(frozenset((p.a, p.b)), p.test)) for p in claims.pairs)
    return replace(claims, pairs=tuple(pairs), findings=findings)


def _of_covariances(estimates: Estimates, settings: Mapping[str, Any], unit: str) -> Claims:
    findings, here, best_there = over_covariance(estimates, settings["baseline"])
    if here is None:
        return Claims((), np.zeros((1, 1), dtype=bool), findings=findings)
    alpha, baseline, seed = settings["alpha"], settings["baseline"], settings["seed"]
    card = findings.headline_metric
    test = "wilcoxon" if card.bounded else "sign"
    beyond = over_datasets(estimates, test, alpha, baseline, seed, unit).tests
    usual = BEYOND if here.untested and not beyond.untested else HERE
    merits = merit(estimates.score, card)[estimates.order]
    lead, tests = merits[here.a] - merits[here.b], {HERE: here, BEYOND: beyond}
    claims = _assembled(estimates, settings, tests, usual, lead, "")
    return replace(claims, findings=findings, best_there=best_there)


def _of_scores(estimates: Estimates, settings: Mapping[str, Any]) -> Claims:
    alpha, baseline, seed = settings["alpha"], settings["baseline"], settings["seed"]
    methods, ranks = estimates.best_first, estimates.standings.observed_ranks[estimates.order].T
    beyond = over_datasets(estimates, settings["test"], alpha, baseline, seed)
    here = over_repeats(estimates, alpha, baseline, seed)
    tests = {BEYOND: beyond.tests} | ({HERE: here.tests} if here else {})
    usual = HERE if beyond.tests.untested and here and not here.tests.untested else BEYOND
    claims = _assembled(estimates, settings, tests, usual, beyond.effect, _NO_REPEATS)
    claims = replace(claims, notes=(*beyond.notes, *(here.notes if here else ()), *claims.notes))
    if here:
        claims = replace(
            claims, by_dataset=here.by_dataset, spread=here.spread, best_there=here.could_be_best
        )
    if len(ranks) == 1:
        return claims
    complete = not np.isnan(ranks).any()
    grouped = baseline is None and len(methods) <= limits.METHODS_WITH_ALL_PAIRS
    groups = unseparated_groups(claims.beats) if grouped else []
    return replace(
        claims,
        omnibus=friedman(ranks) if complete else skillings_mack(ranks),
        groups=tuple(tuple(methods[index] for index in group) for group in groups),
        critical_difference=critical_difference(len(methods), len(ranks), alpha)
        if complete
        else math.nan,
    )


def _scope(estimates: Estimates, tests: Tests | None, alpha: float, otherwise: str) -> Scope:
    methods, order, cells = estimates.best_first, estimates.order, estimates.standings.cells
    failed = np.array(cells.failed.any(axis=(1, 2)) & np.isnan(cells.values).all(axis=(1, 2)))[
        order
    ]
    winner, could = best_set(tests, estimates.place[order], failed, alpha)
    best = tuple(methods[m] for m in np.flatnonzero(could))
    if tests is None:
        return Scope(None, best, None, otherwise)
    if tests.untested:
        lacking = datasets_needed(1, alpha) - len(cells.datasets)
        few = Needed(methods[1], math.nan, math.nan, lacking, tests.unit)
        return Scope(
            None,
            best,
            None,
            tests.untested,
            few if tests.test in TESTS and lacking > 0 else None,
        )
    if winner:
        return Scope(methods[0], best, tests.test, None, noise=tests.noise)
    excess = math.nan
    if tests.values is not None and tests.draws is not None:
        sign = directions(cells.cards)[0]
        excess = optimism(np.where(could, sign * tests.values[0], np.nan), sign * tests.draws)
    return Scope(
        None, best, tests.test, None, needed(tests, methods, could, alpha), tests.noise, excess
    )


def _stored(a: Ints, b: Ints, beats: Bools) -> Ints:
    """Among very many methods: the leader's pairs, and for each method the first that beats it."""
    if len(beats) <= limits.METHODS_WITH_ALL_PAIRS or len(a) < len(beats):
        return np.arange(len(a))
    first = beats.argmax(axis=0)
    return np.flatnonzero((a == 0) | (first[b] == a) | (first[a] == b))


def _leads(
    tests: Tests | None, pairs: Ints, methods: tuple[str, ...], alpha: float
) -> Iterator[Lead | None]:
    if tests is None or tests.untested:
        yield from [None] * len(pairs)
        return
    claimed, winner = tests.claimed(alpha)[pairs], (tests.a + tests.b - tests.loser)[pairs]
    columns = (*tests.sizes(pairs)[:3], tests.p[pairs], tests.p_adjusted[pairs], claimed, winner)
    for size, low, high, p, adjusted, claim, m in zip(*(c.tolist() for c in columns), strict=True):
        better = methods[m] if claim else None
        yield None if math.isnan(p) else Lead(size, low, high, p, adjusted, claim, better)


def _counts(ranks: Floats, a: Ints, b: Ints) -> Ints:
    """Pair × 3: the datasets that the first wins, ties and loses."""
    parts = np.array_split(np.arange(len(a)), 1 + len(a) * ranks.shape[1] // 2**22)
    gaps = (np.sign(ranks[b[part]] - ranks[a[part]]) for part in parts)
    return np.vstack(
        [np.column_stack([(gap == side).sum(axis=1) for side in (1, 0, -1)]) for gap in gaps]
    )


def _assembled(
    estimates: Estimates,
    settings: Mapping[str, Any],
    tests: Mapping[str, Tests],
    usual: str,
    effect: Floats,
    otherwise: str,
) -> Claims:
    """The `usual` scope decides unless another is asked for. One with no tests says `otherwise`."""
    methods, alpha, scope = estimates.best_first, settings["alpha"], settings["scope"] or usual
    scopes = Scopes(*(_scope(estimates, tests.get(name), alpha, otherwise) for name in SCOPES))
    deciding, (a, b) = tests.get(scope), family_of(methods, settings["baseline"])
    beats = deciding.beats(len(methods), alpha) if deciding else np.zeros((len(methods),) * 2, bool)
    kept, standings = _stored(a, b, beats), estimates.standings
    ranks = (standings.ranks if estimates.draws else standings.observed_ranks)[estimates.order]
    p = (
        np.array([deciding.p, deciding.p_adjusted])[:, kept]
        if deciding
        else np.full((2, len(kept)), np.nan)
    )
    columns = (a[kept], b[kept], _counts(ranks, a[kept], b[kept]), p.T, effect[kept])
    leads = (_leads(tests.get(name), kept, methods, alpha) for name in SCOPES)
    pairs = []
    test, rows = deciding.test if deciding else "none", (column.tolist() for column in columns)
    for i, j, (wins, ties, losses), (alone, adjusted), lead, *both in zip(
        *rows, *leads, strict=True
    ):
        better = methods[i] if beats[i, j] else methods[j] if beats[j, i] else None
        tested = test, alone, adjusted, better is not None, better
        pairs.append(Pair(methods[i], methods[j], wins, ties, losses, *tested, lead, *both))
    own, sets = getattr(scopes, scope), rank_sets(beats, estimates.place[estimates.order])
    message = (
        f"All pairs were tested. With over {limits.METHODS_WITH_ALL_PAIRS:,} methods, those that "
        "are kept are the leader's, and for each other method one that beats it."
    )
    return Claims(
        tuple(pairs),
        beats,
        scope,
        scopes,
        narrowed(sets, own.winner is not None, np.isin(methods, own.could_be_best)),
        (deciding or tests[usual]).values,
        (Note("pairs_not_stored", message),) * (len(kept) < len(a)),
        by_metric=(deciding or tests[usual]).by_metric,
    )
