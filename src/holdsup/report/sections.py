"""The sections of a report, in order."""

from functools import partial

import numpy as np

from holdsup import plots
from holdsup.comparison.result import Comparison
from holdsup.content import Figure, Section, section
from holdsup.plots.result import ResultDisplay
from holdsup.report import tables
from holdsup.report.findings import findings_sections
from holdsup.report.fragility import fragility_items
from holdsup.wording import p_value, plural, preposition


def sections(result: Comparison) -> list[Section]:
    """Those that have something to show."""
    unit, table, at = result.unit, result.table, preposition(result.unit)

    def figure(display: type[ResultDisplay], name: str, title: str, reading: str) -> Figure | None:
        draw = partial(display.from_comparison, result)
        return Figure(name, title, reading, draw) if display.applies_to(result) else None

    adjusted = (
        "Some methods lack cases. Their figures here come from how they stand to the others on "
        "shared cases; those under Estimates are on each method's own cases."
    ) * any(note.code == "cases_differ" for note in result.notes)
    ranking = [
        adjusted,
        figure(
            plots.LeadDisplay,
            "leads",
            "The size of the lead",
            "Right of 0 the leader is ahead. Each interval is for its own pair; a filled dot is a "
            "rival that is ruled out.",
        ),
        figure(
            plots.RankingDisplay,
            "ranking",
            "Ranking",
            "The dot is the rank and the bar the ranks that the evidence allows; blue bars could "
            "be best.",
        ),
        len(result.ranking) > 1 and tables.ranking(result),
        tables.leaderboard(result),
        tables.exceptions(result),
    ]
    pairs = [
        _omnibus(result),
        figure(
            plots.CriticalDifferenceDisplay,
            "critical-difference",
            "Critical-difference diagram",
            "Left is better. Methods with a dot on the same blue bar are not separated once all "
            "pairs are corrected for, which is stricter than the test of a winner.",
        ),
        figure(
            plots.WinMatrixDisplay,
            "wins",
            "Pairwise wins",
            f"The share of {plural(unit)} {at} which the row is ahead of the column; a dot means "
            "that it beats it overall.",
        ),
        tables.pairs(result),
    ]
    by_dataset = [
        figure(
            plots.RankHeatmapDisplay,
            "ranks",
            f"Rank by {unit}",
            "Dark is a good rank and grey is absent. A method of one shade holds its place "
            "everywhere.",
        ),
        figure(
            plots.PerformanceProfileDisplay,
            "profiles",
            "Performance profiles",
            "Higher is better: the left end is how often a method is best, and the rise how "
            "close it stays.",
        ),
        adjusted,
        *(tables.scores(table, unit) if table else ()),
    ]
    agreement = [
        figure(
            plots.AgreementDisplay,
            "agreement",
            f"Agreement between {plural(unit)}",
            f"Blue {plural(unit)} order the methods alike and red ones oppositely. A frame marks a "
            "linked group.",
        ),
        tables.groups(result),
        figure(
            plots.RankDeviationDisplay,
            "deviations",
            "Rank deviations",
            "Blue is a better place than the method usually takes, and red a worse one.",
        ),
        tables.deviations(result),
    ]
    metrics = [
        figure(
            plots.GlyphDisplay,
            "metrics",
            "Methods by metric",
            "Larger and darker is better: the mean score, scaled from worst to best within each "
            f"{unit}.",
        ),
        adjusted,
        table and tables.means(table),
    ]
    found = [
        section("ranking", "Ranking", ranking),
        *findings_sections(result),
        section("pairs", "Who beats whom", pairs),
        section("datasets", f"By {unit}", by_dataset),
        section("agreement", f"Do the {plural(unit)} agree?", agreement),
        section("metrics", "By metric", metrics),
        section("robustness", "How fragile is the ranking?", fragility_items(result, figure)),
    ]
    for detail, part in reversed(result.details):
        after = [each.name for each in found].index(detail.after)
        found.insert(after + 1, section(detail.key, detail.title, detail.items(part, plots)))
    return [each for each in found if each.items]


def _omnibus(result: Comparison) -> str:
    if not (test := result.omnibus):
        return ""
    name = {"friedman": "Friedman", "skillings_mack": "Skillings-Mack"}[test.test]
    text = (
        f"{name} test of any difference: chi-squared {test.statistic:.2f} on {test.df} degrees of "
        f"freedom, {p_value(test.p)}."
    )
    if np.isfinite(test.iman_davenport):
        text += f" Iman-Davenport F {test.iman_davenport:.2f}, {p_value(test.iman_davenport_p)}."
    return text
