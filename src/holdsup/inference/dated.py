"""Scores of forecasts, whose noise is taken in closed form across dates or across series."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints, minus, ratio
from holdsup.cards import Card
from holdsup.inference.draws import DIFFERENCES, JointDraws, Resample, check_pairs
from holdsup.inference.grouping import Grouping, means_by
from holdsup.inference.intervals import t_quantile
from holdsup.inference.scopes import HERE
from holdsup.inference.serial import Dependence, Means, floored, means_over
from holdsup.options import Drawing

DATE_TEST, SERIES_TEST = "t-test over dates", "signed-rank test over series"
_DRAWS, _DRAWN_CELLS = 500, 10_000_000
_CELLS_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class Units:
    """What the evidence of a scope is counted in. `of_case` numbers them from 0.

    `scale` is the size of error that each case was expected to have, if that was known.
    """

    of_case: Ints
    dependence: Dependence
    noun: str
    test: str
    noise: str
    scale: Floats | None = None

    @property
    def size(self) -> int:
        return int(self.of_case.max()) + 1

    @property
    def enough(self) -> bool:
        return self.size >= self.dependence.fewest


class ByUnit(Grouping):
    """The cases in each of a scope's units, with the mean `scale` of each."""

    def __init__(self, units: Units, site: Ints | None = None) -> None:
        super().__init__(units.of_case, site, units.noun)
        self.units = units
        self.scale = np.ones((1, 1)) if units.scale is None else ratio(*self.sums(units.scale), 0.0)

    def means(self, scores: Floats) -> Means:
        """By ... × site."""
        return means_over(*self.sums(scores), self.units.dependence, self.scale)


class CaseScores(NamedTuple):
    """Arrays of method × metric × case, NaN for a gap.

    A method's value is the mean of its `own`, and at a site of those `at_sites`. The methods are
    ranked and tested on those `compared`. `mass` is each site's weight, if not its cases.
    Where each site is one series, `extremes` is 2 × such an array: the score of an outcome far
    above the forecast, and far below it, less what all methods pay alike.
    """

    own: Floats
    at_sites: Floats
    compared: Floats
    mass: Floats | None = None
    extremes: Floats | None = None


class Sums(NamedTuple):
    """By pair × contrast × unit, as `means_and_p` takes them."""

    totals: Floats
    counts: Floats
    scale: Floats
    surprise: Floats


class Dated(JointDraws):
    """`scopes` has the units of each scope. The draws serve no test, only the noise ceiling and
    the optimism of a leader."""

    uses_draws = False
    # A score has the scale of its series, so a range for a new one says nothing.
    no_sample = "since the sites differ in scale"

    def __init__(
        self,
        methods: Sequence[str],
        sites: Sequence[str],
        cards: Sequence[Card],
        options: Drawing,
        site: Ints,
        scores: CaseScores,
        scopes: Mapping[str, Units],
    ) -> None:
        super().__init__(methods, sites, cards, options)
        self.site, self.scores, self.scopes = site, scores, scopes
        self.complete = not np.isnan(scores.own).any()
        self.evened_out = scores.compared is not scores.own
        self.weighted_by = ["forecasts" if scores.mass is None else "their size"] * len(cards)
        here = scopes[HERE]
        self.resampled, self._dated = f"the {here.size:,} {here.noun}", here.enough
        # Without a test, there is no need to tell the dates apart.
        one = here if here.enough else replace(here, of_case=0 * site)
        self._local, self._pooled = ByUnit(one, site), ByUnit(one)

    def _check_sizes(self) -> None:
        check_pairs(len(self.methods), len(self.cards), self.baseline)

    def _sample(self, scores: Floats, cells: ByUnit, drawn: bool) -> Resample:
        totals, counts = (each.swapaxes(1, 2) for each in cells.sums(scores))
        values, cases = ratio(totals.sum(axis=-1), counts.sum(axis=-1)), counts.sum(axis=-1)
        sizes, draws = cases.max(axis=-1).astype(np.int64), values[..., None]
        if not (drawn and self._dated and values.size * _DRAWS <= _DRAWN_CELLS):
            return Resample(values, draws, sizes, freedom=0.0)
        dependence, dates = cells.units.dependence, (counts > 0).sum(axis=-1)
        mass = counts * floored(cells.scale[:, None], counts)
        residuals = totals - mass * ratio(totals.sum(axis=-1), mass.sum(axis=-1), 0.0)[..., None]
        # The share of the variance that such draws keep, if only the overlap ties dates together.
        reach = dependence.horizon
        kept = np.sqrt(np.maximum((2 + reach**-2) / 3 - ratio(reach, dates, 1.0), 0))
        draws = draws + (residuals * ratio(1.0, cases * kept, 0.0)[..., None]) @ self._shocks
        return Resample(
            values, draws, sizes, freedom=np.where(dates >= dependence.fewest, np.inf, 0)
        )

    @cached_property
    def _shocks(self) -> Floats:
        """Date × draw, correlated as overlapping horizons are."""
        here, rng = self.scopes[HERE], np.random.default_rng(self.options.seed)
        horizon = here.dependence.horizon
        walk = rng.standard_normal((here.size + horizon, _DRAWS)).cumsum(axis=0)
        return (walk[horizon:] - walk[:-horizon]) / np.sqrt(horizon)

    def _both(self, at_sites: Floats, compared: Floats, drawn: bool) -> Resample:
        sample, pooled = (
            self._sample(at_sites, self._local, drawn),
            self._sample(compared, self._pooled, drawn),
        )
        return replace(sample, pooled=pooled, ratios=True)

    @cached_property
    def by_site(self) -> Resample:  # type: ignore[override]
        sample = self._both(self.scores.at_sites, self.scores.compared, drawn=True)
        if self.scores.mass is None:
            return sample
        return replace(sample, mass=sample.cases[..., None] * self.scores.mass)

    def _with_ends(self, scores: Floats, cells: ByUnit) -> Resample:
        """The intervals are symmetric in the logarithm, since scores are skewed."""
        sample = self._sample(scores, cells, drawn=False)
        if not self._dated:
            return replace(sample, ends=np.full((2, *sample.values.shape), np.nan))
        means = Means(*(each.swapaxes(1, 2) for each in cells.means(scores)))
        # Their long tail also makes a variance from few dates as doubtful as one from half as many.
        horizon = cells.units.dependence.horizon
        freedom = np.fmin(means.freedom, means.units * horizon / 2)
        # And they may hold no bad miss, so one date at twice the mean is allowed for.
        error = np.hypot(means.error, means.value / means.units / horizon)
        reach = t_quantile(freedom, 1 - self.options.alpha / 2) * error
        share = np.minimum(ratio(reach, means.value, 0.0) + 0 * reach, 50)
        ends = sample.values * np.exp([-share, share])
        return replace(sample, ends=ends)

    @cached_property
    def alone(self) -> Resample:
        pooled = self._with_ends(self.scores.own, self._pooled)
        return replace(
            self._with_ends(self.scores.at_sites, self._local), pooled=pooled, ratios=True
        )

    def pair_values(self, a: int, b: int) -> Resample:
        pairs = (each[[a, b]] for each in (self.scores.at_sites, self.scores.compared))
        at_sites, compared = (pair + 0 * pair[::-1] for pair in pairs)
        return self._both(at_sites, compared, drawn=False)

    def tests_sites(self, units: Units) -> bool:
        """Whether the sites have enough of these units, and are not too many for a record each."""
        if len(self.pairs) * len(self.sites) * len(self.cards) > DIFFERENCES:
            return False
        return units.enough and not np.array_equal(units.of_case, self.site)

    def differences(self, units: Units, slopes: Floats | None, local: bool) -> Iterator[Sums]:
        """Of a less b, for some of the pairs at a time.

        The contrasts are (each site, if `local`; the headline) × metric and then, with `slopes`,
        the metrics' weighted sum.
        """
        pooled, at_sites = ByUnit(units), ByUnit(units, self.site) if local else None
        scores, same = self.scores, self.scores.at_sites is self.scores.compared
        size = max(scores.own[0].size, len(self.sites) * units.size * local)
        step = max(_CELLS_AT_ONCE // size, 1)
        for start in range(0, len(self.pairs), step):
            overall = _minus(scores.compared, pairs := np.array(self.pairs[start : start + step]))
            parts = [(pooled, overall)]
            if at_sites:
                parts.insert(0, (at_sites, overall if same else _minus(scores.at_sites, pairs)))
            if slopes is not None:
                parts.append((pooled, (slopes @ overall)[:, None]))
            totals, counts, scale = np.concatenate([_by_contrast(*each) for each in parts], axis=2)
            yield Sums(totals, counts, scale, self._surprise(pairs, totals.shape[1], local))

    def _surprise(self, pairs: Ints, contrasts: int, local: bool) -> Floats:
        """It counts where a contrast is of one site, since others would dilute it."""
        found, extremes = np.zeros((2, len(pairs), contrasts)), self.scores.extremes
        if extremes is None or not (local or len(self.sites) == 1):
            return found
        gaps = means_by(self.site, extremes[:, pairs[:, 0]] - extremes[:, pairs[:, 1]], 0.0)
        gaps = gaps.mT.reshape(2, len(pairs), -1)
        gaps = np.tile(gaps, local + (len(self.sites) == 1))
        found[..., : gaps.shape[-1]] = -gaps.min(axis=0), gaps.max(axis=0)
        return found


def _minus(scores: Floats, pairs: Ints) -> Floats:
    return minus(scores[pairs[:, 0]], scores[pairs[:, 1]])


def _by_contrast(cells: ByUnit, differences: Floats) -> Floats:
    found = np.array(np.broadcast_arrays(*cells.sums(differences), cells.scale)).swapaxes(2, 3)
    return found.reshape(*found.shape[:2], -1, found.shape[-1])
