"""Who could be best, who beats whom, and where, from scores across dates or series."""

from dataclasses import replace

import numpy as np

from holdsup.arrays import TIE, ratio
from holdsup.inference.closed_band import band_of
from holdsup.inference.dated import Dated, Units
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import Findings
from holdsup.inference.max_t import Band
from holdsup.inference.multiple import holm, holm_of_all_pairs
from holdsup.inference.over_draws import findings_of, records_of, tests_of, with_values
from holdsup.inference.placement import Placed
from holdsup.inference.scopes import BEYOND, HERE, Tests


def _band(scores: Dated, placed: Placed, units: Units, local: bool) -> Band:
    several = len(scores.cards) > 1
    slopes = placed.composite.slopes(placed.headlines) if several else None
    means, cases = scores.differences(units, slopes, local and scores.tests_sites(units))
    difference, error, p = means.value, means.error, means.p()
    if several:
        # The test is of the weighted sum. Another aggregation takes its noise in proportion.
        gap = np.subtract(*placed.score[scores.pairs].T)
        gap = np.where(np.abs(gap) <= TIE, 0.0, gap) + 0 * difference[:, -1]
        p[:, -1] = np.where(gap * difference[:, -1] > 0, p[:, -1], 1 + 0 * p[:, -1])
        error[:, -1] *= np.abs(ratio(gap, difference[:, -1], 1.0))
        difference[:, -1] = gap
    among_all = scores.complete and scores.baseline is None
    deciding = holm_of_all_pairs(p[:, -1], len(scores.methods)) if among_all else holm(p[:, -1])
    return band_of(difference, error, means.freedom, cases, p, deciding, scores.options.alpha)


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
