"""Every score of the forecasts, the parts of the WIS, and the score from date to date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.content import Figure, ReportTable
from holdsup.details.detail import Detail
from holdsup.inference.serial import PLAIN_P, Dependence, persistence
from holdsup.metrics.of_forecasts import MEAN, MEDIAN, PARTS_OF_WIS, SCORES
from holdsup.wording import count, listing, number, percent

if TYPE_CHECKING:
    import pandas as pd

MOST_TIMES_TYPICAL = 10
"""Of its series' scores, so that a model which blows up on a few is still told from others."""
_SCALES = {
    "width": "the width of that date's intervals",
    "size": "the size of that date's forecasts",
}
_TRANSFORMS = {"log1p": "log(1 + x)", "sqrt": "√x"}


@dataclass(frozen=True)
class Design:
    """How the forecasts were tested. Each reaches over `horizon` of the `dates`; 0 if they were
    declared independent.

    `scale` is what each date was divided by, if anything: "width" or "size". If `over_series`,
    the `series` are the evidence beyond; if `evened_out`, each counts alike whatever its size,
    which is told from its `other_cutoffs` or else from the forecasts.
    """

    dates: int
    horizon: int
    horizon_known: bool
    scale: str | None
    series: int
    over_series: bool
    evened_out: bool
    other_cutoffs: bool
    transform: str | None
    season: int | None

    def reading(self, form: str, by: str | None, steps: Sequence[str]) -> Iterator[str]:
        if form in (MEAN, MEDIAN):
            yield f"The forecasts are {form}s"
        if self.series:
            named, cut = f" ({listing(map(repr, steps))})" * bool(steps), f", by {by}" * bool(by)
            yield f"A case is all steps{named} of one series from one cutoff{cut}"
        if self.evened_out and by:
            yield f"Values by {by} have the series' scales evened out"
        if self.transform:
            yield f"Scored on the scale of {_TRANSFORMS[self.transform]}"
        if self.season:
            yield f"The naive forecast is the value {count(self.season, 'step')} before"

    @property
    def counted_dates(self) -> str:
        return count(self.dates, "cutoff" if self.series else "forecast date")

    @property
    def by_dates(self) -> bool:
        """Whether there are enough of them for a test."""
        return self.horizon > 0 and self.dates >= Dependence(self.horizon).fewest

    def in_brief(self) -> str:
        evened = f", each relative to {_SCALES[self.scale]}" if self.scale else ""
        units = [f"the {self.counted_dates}{evened}"] * self.by_dates
        units += [f"the {self.series:,} series"] * self.over_series
        counted = f"The evidence is counted in {listing(units) or 'forecast dates, not in rows'}."
        counted += " A claim needs both the typical series and the mean." * self.over_series
        if self.transform is None:
            return counted
        return f"Scores are on the scale of {_TRANSFORMS[self.transform]}. {counted}"


@dataclass(frozen=True)
class ForecastScores:
    """`means` is method (best first) × `names`, each on the method's own `cases`.

    `by_date` is method × date, of the first of the scores that are `ranked`, with the series'
    scales evened out if the `design` says so. `times` are the `dates` as numbers.
    """

    methods: tuple[str, ...]
    names: tuple[str, ...]
    means: Floats
    cases: Ints
    ranked: tuple[str, ...]
    dates: tuple[str, ...]
    times: Floats
    by_date: Floats
    design: Design

    @property
    def parts(self) -> Floats | None:
        """Method × (dispersion, overprediction, underprediction), if the levels are symmetric."""
        if PARTS_OF_WIS[0] not in self.names:
            return None
        return self.means[:, [self.names.index(name) for name in PARTS_OF_WIS]]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each method, and a column for each score."""
        import pandas as pd

        columns = dict(zip(self.names, self.means.T, strict=True))
        return pd.DataFrame({"method": self.methods, **columns, "n": self.cases})


def _sentence(found: ForecastScores, metrics: Sequence[str]) -> str:
    leader, means = found.methods[0], dict(zip(found.names, found.means.T, strict=True))
    others = [name for name in found.names if name not in (*PARTS_OF_WIS, *found.ranked)]
    others, told = [name for name in others if not np.isnan(means[name][0])], []
    if found.parts is not None and "wis" in found.ranked:
        if (own := found.parts[0]).min() >= 0 < own.sum():
            shares = (
                f"{percent(s / own.sum())} {n}" for s, n in zip(own, PARTS_OF_WIS, strict=True)
            )
            told.append(f"The wis of {leader} is {listing(shares)}.")
    elif others:
        values = (f"{name} {number(means[name][0])}" for name in others)
        told.append(f"Besides, {leader} has {listing(values)}.")
    if len(set(found.cases.tolist())) == 1:
        # Unlike the ranking, these are plain means, in which large series count for more.
        losses = [
            name
            for name in (*found.ranked[:1] * found.design.evened_out, *others)
            if name != "bias"
        ]
        ahead = defaultdict(list)
        for name in (n for n in losses if np.nanmin(means[n]) < means[n][0] * (1 - 1e-9)):
            ahead[found.methods[np.nanargmin(means[name])]].append(name)
        leads = (f"{method} is ahead in {listing(names)}" for method, names in ahead.items())
        told += [f"By plain means, untested, {'; '.join(leads)}."] * bool(ahead)
    return " ".join(told)


def _on_scores(found: ForecastScores) -> Iterator[str]:
    design = found.design
    if design.transform:
        yield (
            "Forecasts and true values were scored on the scale of "
            f"{_TRANSFORMS[design.transform]} (Bosse et al., 2023)."
        )
    if found.parts is not None:
        yield "The weighted interval score was split into its three parts (Bracher et al., 2021)."
    if design.series:
        yield "Each series was scored over all steps from a cutoff, and those scores were averaged."
    if design.season:
        yield (
            "MASE and RMSSE were scaled by the errors of repeating the value "
            f"{count(design.season, 'step')} before, in each series' past up to the cutoff "
            "(Hyndman and Koehler, 2006)."
        )
    if design.evened_out:
        size = "score at other cutoffs" if design.other_cutoffs else "size of the forecasts"
        yield (
            f"For ranking and testing, scores were divided by their series' median {size}, and "
            f"were capped at {MOST_TIMES_TYPICAL} typical scores above the models' median."
        )


def _on_tests(design: Design) -> Iterator[str]:
    if design.by_dates:
        scaled = f" and divided by {_SCALES[design.scale]}" if design.scale else ""
        yield (
            f"Differences in score were averaged at each of the {design.counted_dates}{scaled}. "
            "The variance of their mean came from their slowest cosines (Lazarus et al., 2018), "
            "corrected for the correlation of forecasts that reach over "
            f"{count(design.horizon, 'date')} and widened for skew."
        )
        yield f"A claim also needed the plain mean to agree, at p ≤ {PLAIN_P['dates']}."
        if not (design.over_series and design.horizon_known):
            claims = (
                "Claims about later periods" if design.horizon_known else "All claims over dates"
            )
            yield f"{claims} allowed for an autocorrelation of {persistence(design.dates):.2g}."
        yield "The intervals of single scores are for this period."
    elif design.horizon:
        yield "There were too few dates to test over them, or for intervals of single scores."
    if design.over_series:
        yield (
            f"Claims about other series came from the signed-rank test (Wilcoxon, 1945) over "
            f"the {design.series:,} series, taken as independent, and the size of a lead was the "
            "Hodges-Lehmann shift among those that were not tied."
        )
        yield f"Such a claim also needed the mean to agree, at p ≤ {PLAIN_P['series']}."


def _items(found: ForecastScores, plots: Any) -> Iterator[Figure | ReportTable]:
    first, evened = (
        found.ranked[0],
        ", with the series' scales evened out" * found.design.evened_out,
    )
    own = " Each model's are on its own cases." * (len(set(found.cases.tolist())) > 1)
    if len(found.dates) > 1:
        reading = (
            f"The mean {first} of the forecasts made on each date{evened}; lower is better.{own}"
        )
        reading += " The 8 best are drawn." * (len(found.methods) > 8)
        draw = partial(plots.AlongDisplay.from_forecast_scores, found)
        yield Figure("over-time", "Scores over time", reading, draw)
    if found.parts is not None:
        reading = (
            "Dispersion is the price of wide intervals; the other two are for intervals that lay "
            f"above or below the truth.{own}"
        )
        draw = partial(plots.ScorePartsDisplay.from_forecast_scores, found)
        yield Figure("wis-parts", "The parts of the wis", reading, draw)
    rows = [
        [m, *means, n]
        for m, means, n in zip(found.methods, found.means, found.cases.tolist(), strict=True)
    ]
    further = (name for name in found.names if name in SCORES and name not in found.ranked)
    reading = f"Plain means. Lower is better{', but for bias' * ('bias' in found.names)}.{own}"
    reading += "".join(f" {name}: {SCORES[name].definition}." for name in further)
    columns = ["Method", *found.names, "Cases"]
    yield ReportTable(
        "forecast-scores", "Every score", columns, rows, reading=reading, folded=len(rows) > 12
    )
    rows = [[date, *row] for date, row in zip(found.dates, found.by_date.T, strict=True)]
    title = f"Mean {first} by forecast date{evened}"
    yield ReportTable("over-time", title, ["Date", *found.methods], rows * (len(rows) > 1))


DETAIL = Detail(
    "forecast_scores",
    ("forecasts",),
    "The scores, over time and in parts",
    _items,
    ("over-time", "wis-parts"),
    ("forecast-scores", "over-time"),
    after="ranking",
    sentence=_sentence,
    methods=lambda found: " ".join(_on_scores(found)),
    draws=lambda found, _: " ".join(_on_tests(found.design)),
)
