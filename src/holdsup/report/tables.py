"""The tables that every kind of comparison has."""

from itertools import product
from typing import Any

import numpy as np

from holdsup.arrays import observed_mean
from holdsup.comparison.overview import is_by_dataset, sized_columns
from holdsup.comparison.records import ScoreTable
from holdsup.comparison.result import Comparison
from holdsup.content import ReportTable, WithSpread
from holdsup.inference.pairs import TESTS
from holdsup.inference.scopes import SCOPES
from holdsup.rankings.convert import dense_ranks
from holdsup.scores import as_compared, merit
from holdsup.wording import capital, confidence, listing, plural

_CELLS_ON_PAGE = 10_000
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
        capital(result.headline),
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
    reading = "Rank sets hold for all methods at once. One that starts at 1 could be best."
    if result.verdict.scope:
        reading = f"{capital(result.where())}. {reading} An interval is for its own pair."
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
        reading=" ".join(readings[name] for name in fields if name in readings),
    )


def pairs(result: Comparison) -> ReportTable:
    columns = ["A", "B", "Wins", "Ties", "Losses", "Effect", "p", "Adjusted p", "Shown better"]
    rows = [
        [p.a, p.b, p.wins, p.ties, p.losses, p.effect, p.p, p.p_adjusted, p.better or ""]
        for p in result.pairs
    ]
    for scope in (s for s in SCOPES if any(pair.lead(s) for pair in result.pairs)):
        columns += [
            f"{scope.capitalize()}: {name}"
            for name in ("A less B", "low", "high", "p", "adjusted p")
        ]
        for row, pair in zip(rows, result.pairs, strict=True):
            lead = pair.lead(scope)
            row += (
                (lead.difference, lead.low, lead.high, lead.p, lead.p_adjusted)
                if lead
                else [None] * 5
            )
    scoped = f" Claims are {result.where()}." * bool(result.verdict.scope)
    test = TESTS.get(result.settings.get("test", ""))
    effect = test.effect if test else "its lead"
    return ReportTable(
        "pairs",
        "Every pair",
        columns,
        rows,
        reading=f"Counts and effect are A's; the effect is {effect}.{scoped}",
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


def means(table: ScoreTable) -> ReportTable:
    distances = as_compared(table.values, table.metrics)[0]
    means = np.where(
        [card.target is None for card in table.metrics],
        table.means,
        observed_mean(distances, 1, table.dataset_weights[:, None]),
    )
    merits = np.column_stack(
        [merit(x, card.as_compared) for x, card in zip(means.T, table.metrics, strict=True)]
    )
    rows = [[method, *values] for method, values in zip(table.methods, means.tolist(), strict=True)]
    partial = np.isnan(table.values).any(axis=0) & ~np.isnan(table.values).all(axis=0)
    # Means over different datasets do not compare, so none of them is marked as best.
    merits[:, partial.any(axis=0)] = np.nan
    reading = (
        "Each method's mean where it has a value. The best is in bold where all have the same "
        "datasets."
    )
    return ReportTable(
        "means",
        "Mean of each metric",
        ["Method", *(card.measure for card in table.metrics)],
        rows,
        best_cells(merits, 0, 1),
        reading,
    )


def scores(table: ScoreTable, unit: str) -> list[ReportTable]:
    tables, tested = [], table.could_be_best if len(table.metrics) == 1 else None
    bold = (
        "The best of each row is in bold."
        if tested is None
        else "Bold is the best of each row, and all that a test of that row leaves with it."
    )
    for index, card in enumerate(table.metrics):
        values = table.values[..., index].T
        cells = np.where(
            table.failed[..., index].T, np.array("failed", dtype=object), values
        ).tolist()
        for d, m in (
            np.argwhere(~np.isnan(values + table.sd[..., index].T)) if table.sd is not None else ()
        ):
            cells[d][m] = WithSpread(values[d, m], np.asarray(table.sd)[m, d, index])
        tables.append(
            ReportTable(
                f"scores-{index + 1}" if len(table.metrics) > 1 else "scores",
                f"{card.id} by {unit}",
                [unit.capitalize(), *table.methods],
                [[dataset, *row] for dataset, row in zip(table.datasets, cells, strict=True)],
                best_cells(merit(values, card) if tested is None else tested.T * 1.0, 1, 1),
                "Mean ± sd of the repeats. "
                * (table.sd is not None and not np.isnan(table.sd).all())
                + bold,
                on_page=table.values.size <= _CELLS_ON_PAGE,
            )
        )
    return tables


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
    )


def best_cells(merits: np.ndarray, axis: int, first_column: int) -> frozenset[tuple[int, int]]:
    """The cells with the largest merit along an axis, ties included."""
    ranks = np.moveaxis(dense_ranks(np.moveaxis(merits, axis, -1)), -1, axis)
    return frozenset(
        (int(row), int(column) + first_column) for row, column in np.argwhere(ranks == 1)
    )
