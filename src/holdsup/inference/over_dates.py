"""Who could be best, who beats whom, and where, from scores across dates or series."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from holdsup.arrays import TIE, Bools, Floats, ratio
from holdsup.inference.closed_band import band_of, t_ends
from holdsup.inference.dated import SERIES_TEST, Dated, Sums, Units
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import Findings
from holdsup.inference.intervals import implied_error
from holdsup.inference.max_t import Band
from holdsup.inference.multiple import holm, holm_of_all_pairs
from holdsup.inference.over_draws import findings_of, records_of, tests_of, with_values
from holdsup.inference.placement import Placed
from holdsup.inference.scopes import BEYOND, HERE, Tests
from holdsup.inference.serial import means_and_p, p_over_series
from holdsup.inference.shifts import hodges_lehmann


def _adjusted(scores: Dated, p: Floats) -> Floats:
    among_all = scores.complete and scores.baseline is None
    return holm_of_all_pairs(p, len(scores.methods)) if among_all else holm(p)


def _at_sites(scores: Dated, by_contrast: Floats) -> Bools:
    return np.arange(by_contrast.shape[1], 0, -1) > len(scores.cards) + (len(scores.cards) > 1)


def _over_dates(scores: Dated, placed: Placed, units: Units, sums: Iterable[Sums]) -> Band:
    parts = []
    for totals, counts, scale, surprise in sums:
        means, p = means_and_p(
            totals, counts, units.dependence, scale, surprise, _at_sites(scores, totals)
        )
        parts.append([means.value, means.error, means.freedom, p, counts.sum(axis=-1)])
    difference, error, freedom, p, cases = np.concatenate(parts, axis=1)
    if len(scores.cards) > 1:
        # The test is of the weighted sum. Another aggregation takes its noise in proportion.
        gap = np.subtract(*placed.score[scores.pairs].T)
        gap = np.where(np.abs(gap) <= TIE, 0.0, gap) + 0 * difference[:, -1]
        p[:, -1] = np.where(gap * difference[:, -1] > 0, p[:, -1], 1 + 0 * p[:, -1])
        error[:, -1] *= np.abs(ratio(gap, difference[:, -1], 1.0))
        difference[:, -1] = gap
    ends, last = t_ends(difference, error, freedom), (error[:, -1], freedom[:, -1])
    return band_of(
        difference, ends, *last, cases, p, _adjusted(scores, p[:, -1]), scores.options.alpha
    )


def _over_series(scores: Dated, sums: Iterable[Sums]) -> Band:
    parts = [(ratio(totals, counts), counts.sum(axis=-1)) for totals, counts, *_ in sums]
    (leads, cases), alpha = map(np.concatenate, zip(*parts, strict=True)), scores.options.alpha
    p = p_over_series(leads, _at_sites(scores, leads))
    # The test drops ties, as on series that are all 0, and so does the size of a lead.
    leads[(leads == 0) & (np.abs(leads) > 0).any(axis=-1, keepdims=True)] = np.nan

    @cache
    def shifts(level: float, start: int | None, stop: int | None) -> Floats:
        own = leads[:, start:stop]
        return hodges_lehmann(own.reshape(-1, own.shape[-1]), level).reshape(3, *own.shape[:2])

    local = shifts(alpha / max((~np.isnan(p[:, :-1])).sum(), 1), None, -1)
    shift, low, high = shifts(alpha, -1, None)[..., 0]
    return band_of(
        np.column_stack([local[0], shift]),
        lambda level, own: shifts(level, own.start, own.stop)[1:],
        implied_error(high - low, alpha),
        np.full(len(p), np.inf),
        cases,
        p,
        holm(p[:, -1]),
        alpha,
    )


def _band(scores: Dated, placed: Placed, units: Units, local: bool) -> Band:
    slopes = placed.composite.slopes(placed.headlines) if len(scores.cards) > 1 else None
    sums = scores.differences(units, slopes, local and scores.tests_sites(units))
    if units.test == SERIES_TEST:
        return _over_series(scores, sums)
    return _over_dates(scores, placed, units, sums)


def over_dates(estimates: Estimates, asked: str | None) -> tuple[Findings, dict[str, Tests], str]:
    """The findings, which are of the deciding scope; the tests of both; and the usual scope."""
    scores, placed = estimates.draws, estimates.placed
    assert isinstance(scores, Dated) and placed is not None
    if not scores.pairs:
        return findings_of(estimates, scores, ()), {}, HERE
    scopes = scores.scopes
    usual = BEYOND if scopes[BEYOND].enough and not scopes[HERE].enough else HERE
    deciding, tests = asked or usual, {}
    bands = {name: _band(scores, placed, each, name == deciding) for name, each in scopes.items()}
    differences = records_of(scores, bands[deciding], scopes[deciding].test)
    findings = findings_of(estimates, scores, differences)
    for name, units in scopes.items():
        own = tests_of(estimates, bands[name], (units.test, units.noise, units.noun), units.size)
        if not units.enough:
            own = replace(
                own, untested=f"too few to tell. It takes {units.dependence.fewest} {units.noun}"
            )
        own = with_values(estimates, findings, own)
        if name == BEYOND and own.values is not None:
            # How large a score will be depends on the waves, or the series, that are yet to come.
            own = replace(own, values=own.values * [[1], [np.nan], [np.nan]], draws=None)
        tests[name] = own
    return findings, tests, usual
