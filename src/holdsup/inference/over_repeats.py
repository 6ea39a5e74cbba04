"""The claims *here* for benchmark scores: beyond the noise of seeds, folds or stated errors."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from holdsup.arrays import TIE, Bools, Floats, Ints, observed_mean, ratio
from holdsup.errors import Note
from holdsup.inference.by_dataset import LocalTests
from holdsup.inference.composite import deciding_direction
from holdsup.inference.draws import added_by_noise
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import COMPOSITE, ByDataset, Estimate
from holdsup.inference.intervals import card_ends, t_interval, with_intervals
from holdsup.inference.multiple import family_of, holm
from holdsup.inference.repeats import (
    LONE_SPREAD,
    Noisy,
    Repeats,
    interquartile_means,
    moments,
    of_runs,
)
from holdsup.inference.scopes import Sizes, Tests
from holdsup.wording import listing

_HOLM_UP_TO = 5_000_000
"""Of pairs × datasets. Past it only the leader's are kept, with Bonferroni's correction."""
_DRAWS = 2_000
OF_IQMS = "t-test of interquartile means"


class OverRepeats(NamedTuple):
    tests: Tests
    by_dataset: ByDataset
    spread: Floats
    could_be_best: Bools | None
    notes: tuple[Note, ...]


def _p(found: Noisy, paired: bool) -> Floats:
    alike = paired & (found.variance == 0) & (np.abs(found.mean) > TIE) & np.isfinite(found.freedom)
    return np.where(alike, found.signs, found.p)


def _described(repeats: Repeats) -> tuple[str, str, str]:
    """The test, the noise and the unit."""
    if repeats.errors is not None:
        return "t-test from stated errors", "the stated errors", "test cases"
    if repeats.folds is not None:
        return "corrected paired t-test", "fold noise", "rows"
    return "paired t-test" if repeats.paired else "Welch's t-test", "seed noise", "seeds"


def _values(repeats: Repeats, weights: Floats, alpha: float, seed: int) -> dict[str, Any]:
    cells = repeats.by_metric(repeats.compared, lend=True)
    mass = (seen := ~np.isnan(cells.mean)) * weights[:, None]
    shares = ratio(mass, mass.sum(axis=1, keepdims=True))
    variance, freedom = cells.noise_of_sum(shares, seen)
    mean = observed_mean(cells.mean, 1, mass)
    widening, most = repeats.in_common_by_metric()
    spread = np.sqrt(variance * widening), np.minimum(freedom, most)
    by_metric = with_intervals(mean, *spread, repeats.cards, alpha)
    added = np.nansum(shares * added_by_noise(cells.mean, np.sqrt(cells.variance)), axis=1)
    lowered = np.maximum(by_metric[1] - added * (1 - np.nansum(shares**2, axis=1)), 0)
    by_metric[1] = np.where([card.target is None for card in repeats.cards], by_metric[1], lowered)
    if len(repeats.cards) > 1:
        return {"by_metric": by_metric}
    share, error = shares[..., 0], np.sqrt(variance[:, 0])
    if repeats.paired:
        # What a hard fold takes from all methods picks none of them.
        own = of_runs(repeats.merits - observed_mean(repeats.merits, 0), repeats.folds, None)
        error = np.sqrt(np.nansum(own.variance * share**2, axis=1) * len(mean) / (len(mean) - 1))
    normal = np.random.default_rng(seed).normal(size=(len(mean), _DRAWS))
    return {"by_metric": by_metric, "values": by_metric[..., 0], "draws": error[:, None] * normal}


def _estimates(repeats: Repeats, estimates: Estimates, alpha: float) -> Iterator[Estimate]:
    found, sizes = repeats.by_metric(repeats.runs), moments(repeats.runs)[2]
    ends = t_interval(found.mean, np.sqrt(found.variance), found.freedom, alpha)
    ends = np.moveaxis(ends.clip(*card_ends(repeats.cards)), 0, -1)
    methods, datasets = estimates.best_first, estimates.standings.cells.datasets
    failed = estimates.standings.cells.failed[estimates.order]
    for m, d, k in np.argwhere(sizes > 0).tolist():
        value, low, high = ends[m, d, k].tolist()
        reason = None if low == low else "one run"
        if failed[m, d, k]:
            low, high, reason = np.nan, np.nan, "failed"
        yield Estimate(
            methods[m],
            datasets[d],
            repeats.cards[k].id,
            value,
            low,
            high,
            int(sizes[m, d, k]),
            None,
            np.nan,
            reason,
        )


def _by_dataset(
    repeats: Repeats,
    estimates: Estimates,
    pairs: tuple[Ints, Ints],
    found: Noisy,
    family: int,
    alpha: float,
) -> LocalTests:
    """`found` is for these pairs on each dataset, out of a `family` of so many tests."""
    (a, b), methods, datasets = pairs, estimates.best_first, estimates.standings.cells.datasets
    p, cards = _p(found, repeats.paired), repeats.cards
    whole = (~np.isnan(p)).sum() == family
    found = repeats.far_out(found) if len(datasets) > 1 else found
    far = _p(found, repeats.paired)
    adjusted = holm(far.ravel()).reshape(p.shape) if whole else np.minimum(far * family, 1)
    # A composite is tested on the metrics' ranges, and ranked on the observed ones.
    ranks = estimates.standings.ranks[estimates.order]
    side = np.sign(found.mean) * (np.sign(found.mean) == np.sign(ranks[b] - ranks[a]))
    sign, runs = deciding_direction(cards), moments(repeats.merits)[2].astype(int)
    return LocalTests(
        methods,
        datasets,
        cards[0].id if len(cards) == 1 else COMPOSITE,
        _described(repeats)[0],
        alpha,
        a,
        b,
        side,
        p,
        adjusted,
        np.minimum(runs[a], runs[b]),
        lambda kept: t_interval(
            sign * found.mean[kept], found.error[kept], found.freedom[kept], alpha / max(family, 1)
        ),
        whole,
    )


def over_repeats(
    estimates: Estimates, alpha: float, baseline: str | None, seed: int
) -> OverRepeats | None:
    """None if no score has repeats or a standard error."""
    standings = estimates.standings
    if standings.scores.values.shape[3] == 1 and standings.scores.errors is None:
        return None
    if not (repeats := Repeats(standings, estimates.order)).known:
        return None
    a, b = family_of(estimates.best_first, baseline)
    kept = np.full(len(a), len(a) * len(repeats.weights) <= _HOLM_UP_TO) | (a == 0)
    pooled, local, family = [], [], 0
    for part, found in repeats.differences(a, b):
        pooled.append(repeats.pooled(a[part], b[part], found))
        local.append([each[kept[part]] for each in found])
        family += int((~np.isnan(found.mean + found.variance)).sum())
    overall, each = (
        Noisy(*map(np.concatenate, zip(*parts, strict=True))) for parts in (pooled, local)
    )
    widening, freedom = repeats.seeds_in_common()
    overall = Noisy(overall.mean, overall.variance * widening, np.minimum(overall.freedom, freedom))
    sign, (test, noise, unit) = deciding_direction(repeats.cards), _described(repeats)
    # Interquartile means compare only over the same datasets, and are not paired.
    if (
        standings.pools_runs
        and standings.cells.ranked.all()
        and (iqm := interquartile_means(standings))
    ):
        one, other = (Noisy(*(x[estimates.order[side]] for x in iqm)) for side in (a, b))
        variance = one.variance + other.variance
        joint = ratio(variance**2, one.doubt + other.doubt, np.inf)
        overall, test = Noisy(sign * (one.mean - other.mean), variance, joint), OF_IQMS
    p, place = _p(overall, repeats.paired), estimates.place[estimates.order]
    runs = np.nanmedian(
        np.where(np.isnan(repeats.cells.mean), np.nan, moments(repeats.merits)[2]), axis=1
    )

    def sizes(pairs: Ints) -> Sizes:
        mean, error, freedom = overall.mean[pairs], overall.error[pairs], overall.freedom[pairs]
        lead, low, high = t_interval(sign * mean, error, freedom, alpha)
        return Sizes(lead, low, high, error, freedom, np.maximum(runs[a[pairs]], runs[b[pairs]]))

    tests = Tests(
        test,
        noise,
        unit,
        a,
        b,
        (overall.mean > 0) * (place[a] < place[b]) * 1,
        p,
        holm(p),
        sizes,
        countable=unit == "seeds",
        untested="not tested, since some datasets have only one run" if np.isnan(p).all() else None,
        **_values(repeats, standings.dataset_weights, alpha, seed),
    )
    where = _by_dataset(repeats, estimates, (a[kept], b[kept]), each, family, alpha)
    own = tuple(_estimates(repeats, estimates, alpha))
    return OverRepeats(
        tests,
        ByDataset(own, where.differences(), where.reversals(), where.kept),
        np.sqrt(moments(repeats.runs)[1]),
        where.could_be_best(standings.ranks[estimates.order]),
        tuple(_notes(repeats, estimates.best_first, widening)),
    )


def _notes(repeats: Repeats, methods: tuple[str, ...], widening: float) -> Iterator[Note]:
    if widening > 1:
        yield Note(
            "seeds_in_common",
            "A seed's scores move together across datasets, as if one trained model was scored on "
            f"all, so the variance of their mean is taken as {widening:.2g} times as large.",
        )
    if (lent := np.array(methods)[repeats.lent].tolist()) and not repeats.paired:
        yield Note(
            "noise_assumed",
            f"Some scores of {listing(lent, 3)} show no noise of their "
            f"own. It is taken as {LONE_SPREAD} times that of a run of the noisiest rival.",
        )
