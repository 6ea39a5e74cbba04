"""What is left out of many series: steps that a model lacks, and cases without a score."""

from dataclasses import replace
from itertools import compress

import numpy as np

from holdsup.arrays import Bools
from holdsup.errors import InputError, Note, Setting, adding
from holdsup.evidence.forecasts.cases import Forecasts
from holdsup.evidence.forecasts.placing import among
from holdsup.evidence.forecasts.scoring import Scored
from holdsup.wording import count, listing


def on_shared_steps(forecasts: Forecasts) -> Forecasts:
    """The models that forecast a case are scored on the steps that all of them give."""
    if (series := forecasts.series) is None:
        return forecasts
    sizes, lacking = np.diff(series.starts, append=len(forecasts.truth)), dict[str, Bools]()
    for method, points in zip(forecasts.methods, forecasts.points, strict=True):
        if (gaps := np.isnan(points)).any():
            gaps &= np.repeat(np.add.reduceat(gaps, series.starts, dtype=int) < sizes, sizes)
            lacking |= {method: gaps} if gaps.any() else {}
    if not lacking:
        return forecasts
    counted = np.sum(list(lacking.values()), axis=0) == 0
    message = (
        f"Of {count(len(counted), 'step')}, {np.count_nonzero(~counted):,} count for no model, "
        f"since {listing(lacking, 3, 'or')} gave others from the same cutoff but not those."
    )
    notes = *forecasts.notes, Note("steps_not_shared", message)
    return replace(forecasts, series=replace(series, counted=counted), notes=notes)


def on_scored_cases(forecasts: Forecasts, scored: Scored) -> tuple[Forecasts, Scored]:
    made, series = ~np.isnan(scored.ranked[:, 0]), forecasts.series
    names, kept = listing(card.id for card in scored.cards), made.sum(axis=0) > 0
    of_past = "mase" in scored.scores
    if not kept.any():
        check = "the past in ", Setting("train"), " varies and is longer than ", Setting("season")
        raise InputError(
            f"No forecast has a {names}. Check that ",
            *(check if of_past else ["the truth is not all 0, and that models share some steps"]),
            ".",
        )
    if idle := list(compress(forecasts.methods, made.sum(axis=1) == 0)):
        raise InputError(
            f"No forecast of {listing(idle)} has a {names}. Add ", adding(exclude=idle), "."
        )
    if series is None or kept.all():
        return forecasts, scored
    whose = listing((series.names[at] for at in np.unique(series.of_case[~kept])), 3)
    message = (
        f"Left out {count(int((~kept).sum()), 'case')} of {whose}, where no model has a {names}"
    )
    message += ": the forecasts are lacking, or the past is absent, too short or constant" * of_past
    site, sites = among(forecasts.site[kept], forecasts.sites)
    of_case, labels = among(series.of_case[kept], series.names)
    found = replace(
        forecasts,
        site=site,
        sites=sites,
        series=replace(series, names=labels, of_case=of_case),
        notes=(*forecasts.notes, Note("unscored_cases", f"{message}.")),
    )
    if forecasts.date is not None and forecasts.times is not None:
        (date, dates), times = among(forecasts.date[kept], forecasts.dates), forecasts.times
        found = replace(found, date=date, dates=dates, times=times[np.unique(forecasts.date[kept])])
    return found, scored.of_cases(kept)
