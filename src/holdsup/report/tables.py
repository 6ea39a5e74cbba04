"""The tables that every kind of comparison has."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from holdsup.comparison.figures import own_values, values_of
from holdsup.comparison.overview import behind_leader, headline_name, is_by_dataset, sized_columns
from holdsup.comparison.result import Comparison
from holdsup.content import ReportTable, WithInterval, WithSpread
from holdsup.inference.composite import directions
from holdsup.inference.scopes import BEYOND
from holdsup.rankings.convert import dense_ranks
from holdsup.report import captions
from holdsup.scores import merit
from holdsup.wording import capital, confidence, listing, number, plural

USUAL_RANK = (
    "The usual rank is the plain mean of a method's ranks, where those that tie all take the "
    "better place; in a mean rank they share the places."
)
_LEADERBOARD = {
    "win_rate": "Win rate",
    "elo": "Elo",
    "elo_low": "Elo: low",
    "elo_high": "Elo: high",
    "improvability": "Improvability",
    "iqm": "IQM",
    "iqm_low": "IQM: low",
    "iqm_high": "IQM: high",
}


def ranking(result: Comparison) -> ReportTable:
    columns = [
        "Rank",
        "Method",
        capital(headline_name(result)),
        "Mean rank",
        "Rank set",
        plural(result.unit).capitalize(),
        "Times first",
    ]
    rows: list[list[Any]] = [
        [
            line.rank,
            line.method,
            line.score,
            line.mean_rank,
            "{} to {}".format(*line.rank_set),
            line.n_datasets,
            line.firsts,
        ]
        for line in result.ranking
    ]
    idle = [3, 5, 6] if not is_by_dataset(result) else [3] * (result.headline == "mean rank")
    for row, at in product((columns, *rows), idle[::-1]):
        del row[at]
    at = 3 if result.evidence and result.evidence.basis else columns.index("Rank set")
    for name, cells in reversed(sized_columns(result).items()):
        columns.insert(at, name)
        rows = [[*row[:at], cell, *row[at:]] for row, cell in zip(rows, cells, strict=True)]
    if any(line.provisional for line in result.ranking):
        columns.append("Provisional")
        rows = [[*row, line.provisional] for row, line in zip(rows, result.ranking, strict=True)]
    best = frozenset(
        (i, column) for i, line in enumerate(result.ranking) if line.rank == 1 for column in (1, 2)
    )
    reading = (
        "A rank set is the ranks that the evidence allows, for all methods at once; one that "
        "starts at 1 could be best."
    )
    if result.verdict.scope:
        reading = f"{capital(result.where())}. {reading}"
    if behind_leader(result):
        reading += f" A lead's interval is for its own pair.{captions.on_leads(result)}"
        reading += captions.on_skips(result)
    if result.cases_differ:
        reading += (
            " Some methods lack cases: the ranking allows for that, and an own mean does not."
        )
    if is_by_dataset(result):
        once = " in the mean rank and the times first" if result.evidence else " in the times first"
        reading += captions.weighted(result) * (result.votes is None) + captions.unweighted(
            result, once
        )
    return ReportTable("ranking", "All methods", columns, rows, best, reading, folded=False)


def leaderboard(result: Comparison) -> ReportTable | None:
    lines = result.ranking
    fields = [f for f in _LEADERBOARD if any(getattr(line, f) is not None for line in lines)]
    if not fields:
        return None
    level = confidence(result.settings["alpha"])
    zero = result.settings.get("anchor") or "the mean"
    readings = {
        "win_rate": "The win rate is against the average rival, with a tie as half.",
        "elo": f"Elo has {zero} at 1,000, and a {level} interval of its own.",
        "improvability": "Improvability is the mean of 1 − best error / own error.",
        "iqm": "IQM is the mean of the middle half of all runs, with an interval for new runs.",
    }
    return ReportTable(
        "leaderboard",
        "Leaderboard",
        ["Method", *(_LEADERBOARD[name] for name in fields)],
        [[line.method, *(getattr(line, name) for name in fields)] for line in lines],
        reading=" ".join(readings[name] for name in fields if name in readings)
        + captions.weighted(result) * (result.votes is None),
    )


def exceptions(result: Comparison) -> ReportTable:
    upsets, tested = result.verdict.exceptions, result.local is not None
    columns = [result.unit.capitalize(), "Rank", "Of", "Ahead of it", "Beyond noise"][: 4 + tested]
    met = result.local.tested_against(result.verdict.leader) if result.local else set()
    rows = [
        [
            u.dataset,
            u.rank,
            u.of,
            listing(u.ahead, 5),
            listing(u.confirmed, 5)
            or ("none" if any((u.dataset, rival) in met for rival in u.ahead) else "not tested"),
        ][: 4 + tested]
        for u in upsets
    ]
    return ReportTable(
        "exceptions",
        f"Where {result.verdict.leader} is not first",
        columns,
        rows,
        folded=len(rows) > 12,
    )


def on_values(result: Comparison) -> str:
    """What the figures of `values_of` are."""
    table, units = result.table, plural(result.unit)
    if result.over_sites and not np.isnan(result.ranking[0].low):
        return "The value at a typical site, by random effects."
    averaged = result.of_means or (result.verdict.scope == BEYOND and is_by_dataset(result))
    told = "Each method's mean" if averaged else "Each method's value"
    if result.cases_differ:
        told += " on its own cases"
    elif table and not result.evidence and np.isnan(table.values[~table.failed]).any():
        told += f" over the {units} that it has, which differ between methods"
    return f"{told}.{captions.weighted(result) * averaged}{captions.on_stand_ins(result)}"


def means(result: Comparison) -> ReportTable | None:
    if not (table := result.table):
        return None
    cards, figures, scope = values_of(result)
    merits = figures[..., 0] * directions(cards)
    absent = np.isnan(table.values) & ~table.failed
    # Means over different datasets or cases do not compare, so none of them is marked as best.
    merits[:, (absent.any(axis=0) & ~absent.all(axis=0)).any(axis=0) | result.cases_differ] = np.nan
    rows = [
        [method, *(_with_ends(*own) if scope else own[0] for own in row)]
        for method, row in zip(table.methods, figures.tolist(), strict=True)
    ]
    level = confidence(result.settings["alpha"])
    return ReportTable(
        "means",
        "The value of each metric",
        ["Method", *(card.measure for card in cards)],
        rows,
        best_cells(merits, 0, 1),
        on_values(result) + f" With {level} intervals {result.where(scope)}." * bool(scope),
    )


def _with_ends(value: float, low: float, high: float) -> WithInterval:
    """The value has the digits that it has elsewhere."""
    text = number(value) + f" ({number(low)} to {number(high)})" * (low < high)
    return WithInterval(value, low, high, text=text)


def scores(result: Comparison) -> Iterator[ReportTable]:
    if not (table := result.table):
        return
    own, tested = own_values(result), table.could_be_best if len(table.metrics) == 1 else None
    reading = "Mean ± sd of the repeats. " * (table.sd is not None and not np.isnan(table.sd).all())
    reading += (
        "The best of each row is in bold."
        if tested is None
        else "Bold is the best of each row, and all that a test of that row leaves with it."
    )
    reading += " Each value is on the method's own cases, but bold goes by shared ones." * (
        result.cases_differ
    )
    reading += captions.on_stand_ins(result)
    for index, card in enumerate(table.metrics):
        values = own[..., index].T
        cells = np.where(
            table.failed[..., index].T, np.array("failed", dtype=object), values
        ).tolist()
        for d, m in (
            np.argwhere(~np.isnan(values + table.sd[..., index].T)) if table.sd is not None else ()
        ):
            cells[d][m] = WithSpread(values[d, m], np.asarray(table.sd)[m, d, index])
        merits = merit(table.values[..., index].T, card) if tested is None else tested.T * 1.0
        yield ReportTable(
            f"scores-{index + 1}" if len(table.metrics) > 1 else "scores",
            f"{card.id} by {result.unit}",
            [result.unit.capitalize(), *table.methods],
            [[dataset, *row] for dataset, row in zip(table.datasets, cells, strict=True)],
            best_cells(merits, 1, 1),
            reading,
        )


def groups(result: Comparison) -> ReportTable | None:
    if not (report := result.concordance):
        return None
    rows = [
        [len(group), listing(group, 12), f"{weakest.a} and {weakest.b}", weakest.tau]
        for group, weakest in zip(report.concordant_groups, report.weakest_pairs, strict=True)
        if weakest
    ]
    reading = (
        f"A group is a chain of links of tau {report.threshold:g} or more, so its weakest pair "
        "may disagree."
    )
    return ReportTable(
        "groups",
        f"Linked groups of {plural(result.unit)}",
        ["Size", "Members", "Weakest pair", "Its tau"],
        rows,
        reading=reading,
        folded=len(rows) > 6,
    )


def deviations(result: Comparison) -> ReportTable | None:
    if not (report := result.concordance):
        return None
    rows = [[c.tool, c.dataset, c.rank, c.mean_rank, c.deviation] for c in report.notable_cells]
    return ReportTable(
        "deviations",
        "Largest departures from a method's usual rank",
        ["Method", result.unit.capitalize(), "Rank", "Usual rank", "Deviation"],
        rows,
        reading=USUAL_RANK + captions.unweighted(result),
    )


def best_cells(merits: np.ndarray, axis: int, first_column: int) -> frozenset[tuple[int, int]]:
    """The cells with the largest merit along an axis, ties included."""
    ranks = np.moveaxis(dense_ranks(np.moveaxis(merits, axis, -1)), -1, axis)
    return frozenset(
        (int(row), int(column) + first_column) for row, column in np.argwhere(ranks == 1)
    )
