"""What the evidence on forecasts is counted in, and how their scales are evened out."""

from collections.abc import Iterator

import numpy as np

from holdsup.arrays import Floats, Ints, ratio
from holdsup.cards import Card
from holdsup.details.forecast_scores import MOST_TIMES_TYPICAL, Design
from holdsup.errors import Note, Setting
from holdsup.evidence.forecasts.cases import Forecasts
from holdsup.evidence.forecasts.scoring import Scored
from holdsup.inference.dated import DATE_TEST, SERIES_TEST, CaseScores, Units
from holdsup.inference.grouping import Grouping, means_by
from holdsup.inference.scopes import BEYOND, HERE
from holdsup.inference.serial import FEWEST_UNITS, Dependence, lower_median
from holdsup.metrics.of_forecasts import SCORES
from holdsup.options import ForecastOptions
from holdsup.wording import count

_LEAST_SIZE = 0.02
"""Of the upper quartile of the series' sizes. Otherwise series that are all 0 could decide."""


def design_of(forecasts: Forecasts, scored: Scored, options: ForecastOptions) -> Design:
    series = len(forecasts.series.names) if forecasts.series else 0
    in_units = not all(SCORES[card.id].free_of_scale for card in scored.cards)
    waves = in_units and not (series or options.independent or options.transform == "log1p")
    scale = "width" if len(scored.nominal) and np.nansum(scored.width) else "size"
    dates, horizon = len(forecasts.dates), options.block or forecasts.horizon
    by_dates = dates >= Dependence(horizon or 1).fewest
    return Design(
        dates=dates,
        horizon=0 if options.independent else horizon or 1,
        horizon_known=horizon is not None,
        scale=scale if waves and np.nansum(scored.width) else None,
        series=series,
        over_series=series >= FEWEST_UNITS or (series > 1 and not by_dates),
        evened_out=series > 1 and in_units,
        other_cutoffs=dates >= 2 * (horizon or 1),
        transform=options.transform,
        season=None if options.train is None else options.season or 1,
    )


def _power(card: Card) -> int:
    """Of the truth's unit, in which a score is."""
    return 2 if card.id == "mse" else 1


def _apart(of_case: Ints) -> Units:
    return Units(of_case, Dependence(), "series", SERIES_TEST, "chance")


def scopes_of(forecasts: Forecasts, scored: Scored, design: Design) -> dict[str, Units]:
    cases = np.arange(len(forecasts.site))
    if not design.horizon:
        return {HERE: _apart(cases)}
    date = 0 * cases if forecasts.date is None else forecasts.date
    noun, scale = "cutoffs" if design.series else "forecast dates", None
    if design.scale:
        # Of two in the middle, their mean.
        widths = (side * lower_median(side * scored.width.T) for side in (1, -1))
        scale = np.nan_to_num(sum(widths) / 2) ** _power(scored.cards[0])
    # If the horizon is not known, the allowance for persistence has to stand in for it.
    here = Dependence(design.horizon, lasting=not design.horizon_known)
    later = Units(date, Dependence(design.horizon, lasting=True), noun, DATE_TEST, "chance", scale)
    return {
        HERE: Units(date, here, noun, DATE_TEST, "the luck of the outcomes", scale),
        BEYOND: _apart(forecasts.series.of_case)
        if forecasts.series and design.over_series
        else later,
    }


def _typical(values: Floats) -> Floats:
    """Over the methods, less zeros. One model of two cannot blow up the lower median."""
    return np.nan_to_num(lower_median(np.moveaxis(np.where(values > 0, values, np.nan), 0, -1)))


def _at_other_cutoffs(typical: Floats, series: Ints, date: Ints, horizon: int) -> Floats:
    """Metric × case: the series' mean at the cutoffs that do not overlap the case's own."""
    sums = np.pad(Grouping(date, series, "cutoffs").sums(typical), [(0, 0)] * 3 + [(1, 0)]).cumsum(
        -1
    )
    start, stop = np.maximum(date - horizon + 1, 0), np.minimum(date + horizon, date.max() + 1)
    totals, counts = sums[..., series, start] + (sums[..., series, -1] - sums[..., series, stop])
    return ratio(totals, counts)


def _evened_out(forecasts: Forecasts, scored: Scored, design: Design) -> Floats:
    """The scores, as if every series were of the mean size.

    That size must not come from a case's own outcome. A large one would shrink its own errors,
    which favours forecasts that are too low.
    """
    assert forecasts.series is not None
    series, typical = forecasts.series.of_case, _typical(scores := scored.ranked)
    if design.other_cutoffs and forecasts.date is not None:
        size = _at_other_cutoffs(typical, series, forecasts.date, design.horizon)
        size = np.where(np.isnan(size), typical, size)
    else:
        powers = np.array([[_power(card)] for card in scored.cards])
        size = means_by(series, _typical(scored.width))[series] ** powers
    size = np.maximum(size, _LEAST_SIZE * np.quantile(size, 0.75, axis=-1, keepdims=True))
    size = np.where(size > 0, size, size.mean(axis=-1, keepdims=True))
    capped = np.minimum(scores, typical + MOST_TIMES_TYPICAL * np.maximum(size, typical))
    return capped * ratio(size.mean(axis=-1, keepdims=True), size, 1.0)


def case_scores(forecasts: Forecasts, scored: Scored, design: Design, by: bool) -> CaseScores:
    own = compared = scored.ranked
    if design.evened_out:
        free = [[SCORES[card.id].free_of_scale] for card in scored.cards]
        compared = np.where(free, own, _evened_out(forecasts, scored, design))
    at_sites = compared if by else own
    if not any(of_sums := [card.id == "wape" for card in scored.cards]):
        return CaseScores(own, at_sites, compared, extremes=None if by else scored.extremes)
    # A site's WAPE is over its own total, which is then its weight.
    share = np.where(
        of_sums, means_by(forecasts.site, scored.size)[:, None] / scored.size.mean(), 1
    )
    return CaseScores(own, ratio(at_sites, share[forecasts.site].T), compared, share)


def _total_note(forecasts: Forecasts, column: str) -> Iterator[Note]:
    """A nation among its states."""
    by_case = forecasts.truth.shape == forecasts.site.shape
    if len(forecasts.sites) < 4 or forecasts.date is None or not by_case:
        return
    sums = Grouping(forecasts.date, forecasts.site, "forecast dates").sums(forecasts.truth)[0]
    largest = sums[at := int(sums.sum(axis=1).argmax())]
    if (np.abs(ratio(sums.sum(axis=0) - largest, largest) - 1) < 0.03).mean() > 0.8:
        name = forecasts.sites[at]
        message = f"{name} is the sum of all the others, and so counts them a second time."
        yield Note(
            "site_is_total",
            message,
            (Setting("where", {f"{column}!": name}), f" leaves {name} out."),
        )


def notes_on(forecasts: Forecasts, design: Design, options: ForecastOptions) -> Iterator[Note]:
    if (
        isinstance(site := forecasts.settings["columns"]["site"], str)
        and not forecasts.settings["by"]
    ):
        yield from _total_note(forecasts, site)
    if design.over_series:
        yield Note(
            "series_as_evidence",
            "Claims about other series take these as independent; series that move together "
            "overstate the evidence.",
        )
    if not (design.horizon and design.dates):
        return
    block, horizon = options.block, forecasts.horizon
    if not design.horizon_known:
        yield Note(
            "horizon_unknown",
            "No column gives a horizon or a target date, so all tests allow for errors that last.",
            ("Say how many dates a forecast reaches over with ", Setting("block"), "."),
        )
    if block is not None and horizon is not None and block < horizon:
        yield Note(
            "short_blocks",
            f"Forecasts were taken to reach over {count(block, 'date')}, though their horizon is "
            f"{horizon}, so intervals may be too narrow.",
        )
    if not (design.by_dates or design.over_series):
        fewest = Dependence(design.horizon).fewest
        yield Note(
            "too_few_dates",
            f"With {count(design.dates, 'forecast date')} and a horizon of {design.horizon}, "
            f"nothing can be told from noise. It takes at least {fewest} dates.",
        )
