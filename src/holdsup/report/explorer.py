"""What the page needs to set any two methods against each other, and to show any one dataset."""

from collections.abc import Iterator, Sequence
from math import isnan, nan
from typing import Any

import numpy as np

from holdsup.comparison.figures import basis_of_leads, own_values
from holdsup.comparison.records import ScoreTable
from holdsup.comparison.result import Comparison
from holdsup.inference.claims import Pair
from holdsup.inference.composite import directions
from holdsup.inference.findings import LOSSES
from holdsup.inference.scopes import HERE, SCOPES, Lead
from holdsup.inference.sizes import amount, in_points, turned
from holdsup.report import captions
from holdsup.report.leads import local_leads
from holdsup.report.packing import Column, Store
from holdsup.wording import capital, confidence, p_value, plural, preposition, printable

_MOST_VALUES = 500_000
_MOST_DATASETS = 10_000
_MOST_PAIRS = 50_000


class _Claims:
    """One scope's claims on pairs, in words."""

    def __init__(self, result: Comparison, scope: str | None) -> None:
        self.scope, self.card, self.alpha = scope, result.compared, result.settings["alpha"]
        self.on_skips = captions.on_skips(result)
        self.claims = result.claims_in(scope)
        measure = "the composite" if len(result.cards) > 1 else self.card.id
        basis = basis_of_leads(result, scope)
        self.words = {
            "title": capital(result.where(scope)) if scope else "The test",
            "lead": "typical " * result.has_typical_leads(scope) + "lead",
            "measure": f"{measure}, {basis}," if basis else measure,
        }

    def lead(self, pair: Pair) -> Lead | None:
        """A result of 0.1.0 has one test of no scope, and no size."""
        if self.scope or isnan(pair.p):
            return pair.lead(self.scope)
        return Lead(nan, nan, nan, pair.p, pair.p_adjusted, pair.significant, pair.better)

    def claim(self, pair: Pair) -> str:
        if self.claims and self.claims.untested:
            return f"{capital(self.claims.untested)}."
        if (lead := self.lead(pair)) is None:
            return "This pair could not be tested."
        if lead.better:
            return f"{lead.better} beats {pair.b if lead.better == pair.a else pair.a}."
        if self.claims and self.claims.winner == pair.a:
            return (
                f"{pair.a} is the winner, a single claim; as one of all pairs, this is not shown."
            )
        return "Neither is shown to beat the other."

    def size(self, pair: Pair, swapped: bool = False) -> str:
        if (lead := self.lead(pair)) is None or isnan(lead.difference):
            return ""
        return amount(self.card, *turned(self.card, lead.difference, lead.low, lead.high, swapped))

    def test(self, pair: Pair) -> str:
        if (lead := self.lead(pair)) is None:
            return ""
        if self.scope == HERE and lead.noiseless:
            return "That cannot be tested, since neither varies."
        alone, among = p_value(lead.p), p_value(lead.p_adjusted)
        told = (
            f"The test gives {alone}."
            if alone == among
            else f"For this pair alone {alone}; allowing for all pairs, {among}."
        )
        withheld = lead.p_adjusted <= self.alpha and not lead.significant
        told += self.on_skips
        return told + " That is no claim: the ranking or the wins point the other way." * withheld

    def stored(self, pairs: Sequence[Pair], store: Store) -> dict[str, Any]:
        parts = {
            "claim": [self.claim(pair) for pair in pairs],
            "size": [self.size(pair) for pair in pairs],
            "swapped": [self.size(pair, swapped=True) for pair in pairs],
            "test": [self.test(pair) for pair in pairs],
        }
        numbers = dict(zip(parts, store.add(parts.values()), strict=True))
        return {name: printable(words) for name, words in self.words.items()} | {"parts": numbers}


def _pairs(result: Comparison, store: Store) -> dict[str, Any]:
    pairs, own = result.pairs[:_MOST_PAIRS], result.verdict.scope
    scopes: Sequence[str | None] = sorted(SCOPES, key=own.__ne__) if own else [None]
    a, b = store.add([[pair.a for pair in pairs], [pair.b for pair in pairs]])
    lacking = (
        f"Only pairs with the baseline, {baseline}, were tested."
        if (baseline := result.settings["baseline"])
        else "With so many methods, this page does not hold the test of this pair."
    )
    return {
        "a": a,
        "b": b,
        "first": [
            [line.method for line in result.ranking].index(m) for m in (pairs[0].a, pairs[0].b)
        ],
        "lacking": printable(lacking),
        "scopes": [_Claims(result, scope).stored(pairs, store) for scope in scopes],
    }


def _if_room(store: Store, columns: dict[str, Column]) -> dict[str, int] | None:
    numbers = store.offer(columns.values()) if columns else None
    return dict(zip(columns, numbers, strict=True)) if numbers else None


def by_method(store: Store, cube: np.ndarray) -> list[list[int]]:
    """Of method × dataset × metric: a column for each metric and method, as tables have them."""
    numbers = store.add(np.moveaxis(cube, 2, 0).reshape(-1, cube.shape[1]))
    return np.reshape(numbers, (cube.shape[2], len(cube))).tolist()


def _intervals(result: Comparison) -> dict[str, Column]:
    fields = ("method", "site", "metric", "low", "high", "n") * bool(result.estimates)
    return {name: [getattr(e, name) for e in result.estimates] for name in fields}


def _metrics(table: ScoreTable) -> Iterator[dict[str, Any]]:
    for card, sign in zip(table.metrics, directions(table.metrics), strict=True):
        names = {"id": printable(card.id), "measure": printable(card.measure)}
        yield names | {"sign": float(sign), "target": card.target, "points": in_points(card)}


def explorer(result: Comparison, store: Store) -> dict[str, Any] | None:
    """None for a single method."""
    if (table := result.table) is None:
        return None
    methods, _, metrics = table.values.shape
    held = slice(min(max(_MOST_VALUES // (methods * metrics), 1), _MOST_DATASETS))
    own, ranked = own_values(result)[:, held], table.values[:, held]
    # A rank from imputed values is no win.
    absent = np.isnan(table.values) & ~table.failed & (not result.evidence)
    best = table.could_be_best
    found = {
        "methods": list(map(printable, table.methods)),
        "datasets": list(map(printable, table.datasets[held])),
        "total": len(table.datasets),
        "unit": printable(result.unit),
        "units": printable(plural(result.unit)),
        "at": preposition(result.unit),
        "level": confidence(result.settings["alpha"]),
        "metrics": list(_metrics(table)),
        "counted": "n" if result.evidence else "Runs",
        "ordered": result.datasets_are_ordered,
        "onLeads": captions.on_local_leads(result),
        "onValues": captions.on_stand_ins(result),
        "onKept": captions.on_kept(result),
        "onlyLosses": result.local is not None and result.local.kept == LOSSES,
        "asRanked": captions.as_ranked(result),
        "values": by_method(store, own),
        "ranked": by_method(store, ranked),
        "failed": by_method(store, table.failed[:, held]),
        "ranks": by_method(store, table.ranks[:, held, None])[0],
        "imputed": by_method(store, np.all(absent[:, held], axis=2, keepdims=True))[0],
        "best": None if best is None else by_method(store, best[:, held, None])[0],
        "pairs": _pairs(result, store),
    }
    leads = local_leads(result)
    wanted = ("a", "b", "metric", "site", "lead", "low", "high", "p_adjusted", "better") * bool(
        leads
    )
    optional: dict[str, dict[str, Column]] = {
        "leads": {name: leads[name] for name in wanted},
        "intervals": _intervals(result),
    }
    stored = {name: _if_room(store, columns) for name, columns in optional.items()}
    return found | stored | {"leftOut": [n for n, own in optional.items() if own and not stored[n]]}
