"""How much the scores of a benchmark vary by seed or fold, or by their stated standard errors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from holdsup.arrays import TIE, Bools, Floats, Ints, observed_mean, ratio
from holdsup.inference.composite import directions
from holdsup.mcda.pooling import interquartile_mean
from holdsup.mcda.standings import Standings
from holdsup.scores import as_compared, from_target

_AT_ONCE = 2_000_000
_SHARED_SEEDS = 0.05
_SHARED_SPLITS = 0.001
"""Pairing on chance evidence would add at most this to the rate of false claims."""
LONE_SPREAD = 3


class Noisy(NamedTuple):
    """Means with their variances, NaN if unknown, and the degrees of freedom of those."""

    mean: Floats
    variance: Floats
    freedom: Floats

    @property
    def doubt(self) -> Floats:
        """What it adds to the denominator of Satterthwaite's degrees of freedom."""
        return self.variance**2 / self.freedom

    @property
    def error(self) -> Floats:
        """NaN without variance, so that no interval has a width of 0."""
        return np.sqrt(np.where(self.variance > 0, self.variance, np.nan))

    @property
    def p(self) -> Floats:
        """1 without variance: runs that never vary say nothing of their noise."""
        from scipy.special import stdtr

        return 2 * stdtr(self.freedom, -ratio(np.abs(self.mean), np.sqrt(self.variance), 0.0))

    @property
    def signs(self) -> Floats:
        """The sign test's p, were all its values on one side."""
        return 0.5**self.freedom

    def noise_of_sum(self, share: Floats, counted: Bools) -> tuple[Floats, Floats]:
        """The variance and freedom of each row's weighted sum, if its terms are independent."""
        variance, doubt = (
            np.where(counted, x * share**power, 0).sum(axis=1)
            for x, power in ((self.variance, 2), (self.doubt, 4))
        )
        return variance, ratio(variance**2, doubt, np.inf)


def moments(runs: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the variance (NaN for one run) and the number of runs, along the last axis."""
    mean, size = observed_mean(runs, -1), (~np.isnan(runs)).sum(axis=-1) * 1.0
    variance = ratio(np.nansum((runs - mean[..., None]) ** 2, axis=-1), np.maximum(size - 1, 0))
    return mean, np.where(variance <= (TIE * mean) ** 2, 0.0, variance), size


def of_runs(runs: Floats, folds: Floats | None, errors: Floats | None, lend: bool = False) -> Noisy:
    """Folds get Nadeau and Bengio's correction. A value of unknown noise may be lent a multiple of
    the largest noise along the first axis."""
    mean, variance, size = moments(runs)
    freedom = np.where(size > 1, size - 1, np.nan)
    # An error of 0 is that of a perfect score, on however few cases.
    stated = (
        np.full(mean.shape, np.nan) if errors is None else np.where(errors > 0, errors**2, np.nan)
    )
    own = variance * (ratio(1.0, size) + (0 if folds is None else 1 / (folds - 1)))
    both = np.where(np.isnan(stated), own, stated + np.nan_to_num(own))
    wider = np.where(own > 0, freedom * ratio(both, own) ** 2, np.inf)
    freedom = np.where(np.isnan(stated), freedom, wider)
    if lend:
        alone, of_one = (size == 1) & np.isnan(stated), np.fmax.reduce(np.fmax(variance, stated))
        both = np.where(alone, LONE_SPREAD**2 * of_one, both)
        freedom = np.where(alone, np.fmin.reduce(freedom), freedom)
    return Noisy(mean, both, freedom)


def _folds(standings: Standings) -> Floats | None:
    folds = standings.scores.folds
    return None if folds is None else np.maximum(folds[standings.used], 2.0)


class Repeats:
    """Methods are best first. `runs`, the same as `compared`, and `errors` are by metric, and
    `merits` (method × dataset × repeat) are one score of which more is better. `weights` are the
    datasets'."""

    def __init__(self, standings: Standings, order: Ints) -> None:
        scores, cells = standings.scores, standings.cells
        used, self.cards = standings.used, cells.cards
        ranked = ~np.isnan(standings.observed_ranks[order])
        runs = scores.runs(standings.recipe.missing)[order][:, used]
        self.runs = np.where(ranked[..., None, None], runs, np.nan)
        self.errors = None if scores.errors is None else scores.errors[order][:, used]
        self.folds = _folds(standings)
        slope = as_compared(observed_mean(self.runs, -1), self.cards)[1]
        self.compared = compared = slope[..., None] * (
            self.runs - from_target(np.zeros(len(self.cards)), self.cards)[:, None]
        )
        scale, signs = self._scale(compared), directions(self.cards)
        alone = len(self.cards) == 1
        share = np.ones(scale.shape) if alone else standings.weights / scale
        self._plain, self._sizes = standings.dataset_weights, scale[:, 0] if alone else 1.0
        self.weights = self._plain / self._sizes
        terms = compared * (share * signs)[..., None]
        in_use = ((share > 0) & ~np.isnan(compared).all(axis=(0, 3)))[..., None]
        self.merits = np.where(ranked[..., None], np.where(in_use, terms, 0.0).sum(axis=2), np.nan)
        # The errors of several metrics may well move together.
        stated = (
            None
            if self.errors is None
            else np.where(in_use[..., 0], self.errors * share, 0).sum(axis=2)
        )
        self.cells = of_runs(self.merits, self.folds, stated, lend=True)
        unknown = np.isnan(of_runs(self.merits, self.folds, stated).variance)
        self.lent = (unknown & ~np.isnan(self.cells.variance)).any(axis=1)
        self.paired = self.errors is None and (self.folds is not None or self._splits_are_shared())

    def by_metric(self, runs: Floats, lend: bool = False) -> Noisy:
        """Of method × dataset × metric × repeat."""
        return of_runs(runs, None if self.folds is None else self.folds[:, None], self.errors, lend)

    def _splits_are_shared(self) -> bool:
        """Whether a seed plainly helps or harms all methods alike, as when it picks the split."""
        from scipy.special import chdtrc, fdtrc

        methods, _, seeds = self.merits.shape
        if np.isnan(self.merits).any() or seeds < 2:
            return False
        own = self.merits - self.merits.mean(axis=-1, keepdims=True)
        common = own.mean(axis=0)
        rest = ((own - common) ** 2).sum(axis=(0, 2)) / (methods - 1)
        f = ratio(methods * (common**2).sum(axis=-1), rest, np.inf)[
            np.abs(own).max(axis=(0, 2)) > TIE
        ]
        p = fdtrc(seeds - 1, (seeds - 1) * (methods - 1), f).clip(1e-300)
        return bool(len(p) and chdtrc(2 * len(p), -2 * np.log(p).sum()) < _SHARED_SPLITS)

    def _scale(self, compared: Floats) -> Floats:
        """Dataset × metric: a bounded metric's range, and else the size of its values there."""
        flat = compared.transpose(1, 2, 0, 3).reshape(*compared.shape[1:3], -1)
        mean, variance, _ = moments(flat)
        size = np.where(
            (flat < 0).any(axis=-1) & (flat > 0).any(axis=-1), np.sqrt(variance), np.abs(mean)
        )
        ends = np.array([card.range for card in self.cards], dtype=float)
        size = np.where(np.isnan(width := ends[:, 1] - ends[:, 0]), size, width)
        return np.where(size > 0, size, 1.0)

    @property
    def known(self) -> bool:
        return bool((~np.isnan(self.cells.variance)).any())

    def differences(self, a: Ints, b: Ints) -> Iterator[tuple[slice, Noisy]]:
        """Pair × dataset, for some of the pairs at a time."""
        step = max(_AT_ONCE // self.merits[0].size, 1)
        for part in (slice(start, start + step) for start in range(0, len(a), step)):
            one, other = (Noisy(*(each[side[part]] for each in self.cells)) for side in (a, b))
            freedom = np.minimum(one.freedom, other.freedom)
            found = apart = Noisy(one.mean - other.mean, one.variance + other.variance, freedom)
            if self.paired:
                found = of_runs(self.merits[a[part]] - self.merits[b[part]], self.folds, None)
                # Gaps that are all alike count only as signs, unless they dwarf the runs' noise.
                plain = (found.variance == 0) & (apart.p < found.signs)
                found = found._replace(variance=np.where(plain, apart.variance, found.variance))
            yield part, found

    def pooled(self, a: Ints, b: Ints, found: Noisy) -> Noisy:
        """The weighted mean of pair × dataset differences; without a variance if any lacks one."""
        shared = ~np.isnan(found.mean)
        # The mean relative gap, at the mean size of the scores: it is the plain one if gaps scale.
        total = shared @ self._plain
        size = ratio(shared @ (self._plain * self._sizes), total**2)
        share = shared * self.weights * size[:, None]
        doubt = found.doubt if self.paired else self.cells.doubt[a] + self.cells.doubt[b]
        mean, variance, doubt = (
            np.where(shared, each * share**power, 0.0).sum(axis=1)
            / np.where(shared.any(axis=1), 1, np.nan)
            for each, power in ((found.mean, 1), (found.variance, 2), (doubt, 4))
        )
        alone = np.where(shared, found.freedom, np.inf).min(axis=1)
        several = shared.sum(axis=1) > 1
        return Noisy(mean, variance, np.where(several, ratio(variance**2, doubt, np.inf), alone))

    def far_out(self, found: Noisy) -> Noisy:
        """With the freedom that a large family's tails need: the variance of heavy-tailed folds is
        less sure than their number says. Unpaired seeds have freedom to spare."""
        if not self.paired:
            return found
        gaps = np.diff(self.merits, axis=0)
        mean, variance, size = moments(gaps)
        fourth = ratio(observed_mean((gaps - mean[..., None]) ** 4, -1), variance**2)
        normal = 3 * ratio((size - 1) ** 3, size**2 * (size + 1))
        excess = 3 * (observed_mean(ratio(fourth, normal).ravel(), 0) - 1)
        loss = np.fmax(excess, 0) / (found.freedom + 1)
        return found._replace(freedom=1 / (1 / found.freedom + loss))

    def seeds_in_common(self) -> tuple[float, float]:
        return _in_common(self.merits * self.weights[:, None], self.folds, self.paired)

    def in_common_by_metric(self) -> Floats:
        """The same for single values, 2 × metric. In those, what all methods share stays."""
        runs = np.moveaxis(self.compared, 2, 0) * self._plain[:, None]
        return np.transpose([_in_common(own, self.folds) for own in runs])


def _in_common(runs: Floats, folds: Floats | None, paired: bool = False) -> tuple[float, float]:
    """How many times more a sum over datasets varies than independent runs would make it, and the
    degrees of freedom of that. One trained model may have been scored on all of them."""
    from scipy.special import chdtrc

    whole = runs[~np.isnan(runs).any(axis=(1, 2))]
    if folds is not None or not len(whole) or min(whole.shape[1:]) < 2:
        return 1.0, np.inf
    whole = whole - whole.mean(axis=0) if paired else whole
    together, apart = moments(whole.sum(axis=1))[1], moments(whole)[1].sum(axis=1)
    ratios = ratio(together, apart)[apart > 0]
    freedom = (len(ratios) - paired) * (whole.shape[2] - 1)
    if freedom <= 0 or chdtrc(freedom, ratios.mean() * freedom) > _SHARED_SEEDS:
        return 1.0, np.inf
    return float(ratios.mean()), whole.shape[2] - 1.0


def interquartile_means(standings: Standings) -> Noisy | None:
    """By method, if there is one metric with repeats. A trimmed mean varies as the mean of the runs
    does once those that were trimmed are moved in to the quartiles."""
    if (runs := standings.own_runs) is None:
        return None
    weights, seen, folds = standings.dataset_weights, ~np.isnan(runs), _folds(standings)
    size, ordered = seen.sum(axis=(1, 2)), np.sort(runs.reshape(len(runs), -1))
    # One run further out, since few seeds show too little of the spread at the quartiles.
    cut = np.maximum(size // 4 - 1, 0)
    moved = runs.clip(
        *(ordered[np.arange(len(runs)), at, None, None] for at in (cut, size - 1 - cut))
    )
    cells = of_runs(moved, folds, None)
    mass = seen.sum(axis=2) * weights
    share = (
        ratio(mass, mass.sum(axis=1, keepdims=True)) * ratio(size, size - 2 * (size // 4))[:, None]
    )
    variance, freedom = cells.noise_of_sum(share, mass > 0)
    widening, most = _in_common(moved * weights[:, None], folds)
    return Noisy(interquartile_mean(runs, weights), variance * widening, np.minimum(freedom, most))
