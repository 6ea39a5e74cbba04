"""The sections of a report, in order."""

from functools import partial

import numpy as np

from holdsup import plots
from holdsup.comparison.overview import headline_name
from holdsup.comparison.result import Comparison
from holdsup.content import Figure, Section, section
from holdsup.mcda.concordance import MOST_WITH_MATRIX
from holdsup.plots.critical_difference import CLASSIC_UP_TO
from holdsup.plots.result import ResultDisplay
from holdsup.report import captions, leads, tables
from holdsup.report.findings import difference_items, estimate_items
from holdsup.report.fragility import fragility_items
from holdsup.wording import p_value, plural, preposition


def sections(result: Comparison) -> list[Section]:
    """Those that have something to show."""
    unit, at = result.unit, preposition(result.unit)
    weighted, unweighted = captions.weighted(result), captions.unweighted(result)

    def figure(display: type[ResultDisplay], name: str, title: str, reading: str) -> Figure | None:
        draw = partial(display.from_comparison, result)
        return Figure(name, title, reading, draw) if display.applies_to(result) else None

    ranking = [
        len(result.ranking) > 1 and tables.ranking(result),
        _values(result),
        _leads(result),
        tables.exceptions(result),
        tables.means(result),
        tables.leaderboard(result),
    ]
    pairs = [
        _omnibus(result),
        figure(
            plots.RankingDisplay,
            "ranking",
            "Ranks",
            "The dot is the rank and the bar the ranks that the evidence allows; blue bars could "
            "be best.",
        ),
        figure(
            plots.CriticalDifferenceDisplay,
            "critical-difference",
            "Critical-difference diagram",
            "A lower mean rank is better. Methods with a dot on the same blue bar are not "
            "separated once all pairs are corrected for, which is stricter than the test of a "
            "winner. A bar is dotted where it passes a method that is not in its group."
            + " The letters name the same groups: methods that share a letter are not separated."
            * (len(result.ranking) <= CLASSIC_UP_TO),
        ),
        figure(
            plots.WinMatrixDisplay,
            "wins",
            "Pairwise wins",
            f"The share of {plural(unit)} {at} which the row is ahead of the column; a dot means "
            f"that it beats it overall.{unweighted}",
        ),
        leads.pairs(result),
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
            f"close it stays.{weighted}",
        ),
        *tables.scores(result),
    ]
    agreement = [
        figure(
            plots.AgreementDisplay,
            "agreement",
            f"Agreement between {plural(unit)}",
            f"Blue {plural(unit)} order the methods alike and red ones oppositely. A frame marks a "
            "linked group."
            + " An even sample of them is drawn."
            * (len(result.datasets) > MOST_WITH_MATRIX),
        ),
        tables.groups(result),
        figure(
            plots.RankDeviationDisplay,
            "deviations",
            "Rank deviations",
            "Blue is a better place than the method usually takes, and red a worse one. "
            + tables.USUAL_RANK
            + unweighted,
        ),
        tables.deviations(result),
    ]
    glyphs = figure(
        plots.GlyphDisplay,
        "metrics",
        "Methods by metric",
        f"Larger and darker is better: the mean score, scaled from worst to best within each "
        f"{unit}.{weighted}",
    )
    found = [
        section("ranking", "Ranking", ranking),
        section("metrics", "By metric", [len(result.settings["metrics"]) > 1 and glyphs]),
        section("estimates", "Estimates", estimate_items(result)),
        section("differences", "Paired differences", difference_items(result)),
        section("pairs", "Who beats whom", pairs),
        section("datasets", f"All {plural(unit)}", by_dataset),
        section("agreement", f"Do the {plural(unit)} agree?", agreement),
        section("robustness", "How fragile is the ranking?", fragility_items(result, figure)),
    ]
    for detail, part in reversed(result.details):
        after = [each.name for each in found].index(detail.after)
        found.insert(after + 1, section(detail.key, detail.title, detail.items(part, plots)))
    return [each for each in found if each.items]


def _leads(result: Comparison) -> Figure | None:
    if not plots.LeadDisplay.applies_to(result):
        return None
    draw = plots.LeadDisplay.of(result).plot
    reading = (
        "Right of 0 the leader is ahead. Each interval is for its own pair; a rival in blue could "
        f"still be best.{captions.on_skips(result)}"
    )
    return Figure("leads", "The size of the lead", reading, draw, narrow=partial(draw, narrow=True))


def _values(result: Comparison) -> Figure | None:
    if not plots.ValueDisplay.applies_to(result):
        return None
    display, reading = (
        plots.ValueDisplay.of(result),
        f"{tables.on_values(result)} Those in blue could be best.",
    )
    scores = [line.score for line in result.ranking[: len(display.methods)]]
    if np.isnan(display.figures[..., 1]).all():
        reading += " There is too little data for intervals of single values."
    else:
        reading += " Overlap says little about a difference: see the size of the lead."
    if not np.allclose(scores, display.figures[:, 0, 0], rtol=1e-9, atol=0, equal_nan=True):
        reading += f" The order is by {headline_name(result)}."
    return Figure(
        "values", "Values", reading, display.plot, narrow=partial(display.plot, narrow=True)
    )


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
