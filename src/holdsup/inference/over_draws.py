"""Who could be best, who beats whom, and where, from joint draws."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from holdsup.arrays import TIE, Floats
from holdsup.inference.composite import deciding_direction, directions
from holdsup.inference.contrasts import Contrast, also_for, contrast_of, with_composite
from holdsup.inference.draws import JointDraws, distances
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import COMPOSITE, Difference, Findings, Reversal
from holdsup.inference.intervals import estimates_of
from holdsup.inference.max_t import Band, max_t_band
from holdsup.inference.pairs import datasets_needed
from holdsup.inference.placement import Placed
from holdsup.inference.scopes import Sizes, Tests, hangs_on_draws
from holdsup.inference.variation import noise_ceiling, spreads_of


def _records(draws: JointDraws, band: Band) -> Iterator[Difference]:
    signs = directions(draws.cards)
    labels = [
        (site, card.id, sign)
        for site in (*draws.sites, None)
        for card, sign in zip(draws.cards, signs, strict=True)
    ]
    if len(draws.cards) > 1:
        labels.append((None, COMPOSITE, 1.0))
    for row, (a, b) in enumerate(draws.pairs):
        names = draws.methods[a], draws.methods[b]
        for column, (site, metric, sign) in enumerate(labels):
            at = row, column
            difference = float(band.difference[at])
            test = "paired permutation" if band.permuted[at] else draws.test
            yield Difference(
                *names,
                metric,
                site,
                difference,
                float(band.low[at]),
                float(band.high[at]),
                float(band.p[at]),
                float(band.p_adjusted[at]),
                bool(band.p_adjusted[at] <= draws.options.alpha),
                "none" if np.isnan(band.p[at]) else f"{test}, max-t",
                int(band.cases[at]),
                names[int(sign * difference < 0)] if abs(difference) > 0 else None,
                column == len(labels) - 1,
            )


def _reversals(differences: Sequence[Difference]) -> tuple[Reversal, ...]:
    wins: dict[tuple[str, str, str], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for record in differences:
        if record.significant and record.site is not None:
            wins[record.a, record.b, record.metric][record.better == record.b].append(record.site)
    return tuple(
        Reversal(*key, tuple(ours), tuple(theirs))
        for key, (ours, theirs) in wins.items()
        if ours and theirs
    )


def _contrast(draws: JointDraws, placed: Placed, slopes: Floats, a: int, b: int) -> Contrast:
    pair = distances(draws.pair(a, b), draws.cards)
    found = contrast_of(pair, draws.swapped(a, b), draws.independent_sites)
    found = also_for(found, (distances(each, draws.cards) for each in draws.charged(a, b)))
    found = replace(found, freedom=np.where(draws.withheld(a, b), 0.0, found.freedom))
    if len(draws.cards) == 1:
        return found
    gap = placed.score[a] - placed.score[b]
    return with_composite(found, slopes, 0.0 if abs(gap) <= TIE else gap)


def _band(draws: JointDraws, placed: Placed) -> Band:
    slopes, options = placed.composite.slopes(placed.headlines), draws.options
    contrasts = (_contrast(draws, placed, slopes, a, b) for a, b in draws.pairs)
    return max_t_band(contrasts, np.array(draws.pairs), options.n_draws, options.alpha)


def _tests(estimates: Estimates, draws: JointDraws, band: Band) -> Tests:
    """With the pairs turned and sorted as the ranking has them."""
    first, second = np.argsort(estimates.order)[np.array(draws.pairs)].T
    order = np.lexsort((np.maximum(first, second), np.minimum(first, second)))
    turn, difference = np.sign(second - first), band.difference[:, -1]
    ahead = np.nan_to_num(np.sign(difference)) * deciding_direction(draws.cards)
    ends = np.where(turn > 0, band.alone, -band.alone[::-1])
    size, unit = draws.units
    sizes = np.array([turn * difference, *ends, band.error, band.freedom, np.full(len(turn), size)])
    fewest = datasets_needed(1, draws.options.alpha)
    untested = np.isnan(band.p[:, -1]).all() or (size < fewest and band.permuted[:, -1].all())
    return Tests(
        "paired permutation" if band.permuted[:, -1].all() else draws.test,
        "sampling noise",
        unit,
        np.minimum(first, second)[order],
        np.maximum(first, second)[order],
        (ahead * turn).astype(int)[order],
        band.p[order, -1],
        band.p_adjusted[order, -1],
        lambda pairs: Sizes(*sizes[:, order[pairs]]),
        np.where(ahead > 0, band.p_out[:, 1], band.p_out[:, 0])[order],
        untested="not tested, for want of enough shared data" if untested else None,
    )


def _hangs(estimates: Estimates, draws: JointDraws, band: Band) -> bool:
    own, options = (np.array(draws.pairs) == estimates.order[0]).any(axis=1), draws.options
    tests, p = _tests(estimates, draws, band), band.p_adjusted[own].ravel()
    return hangs_on_draws(tests, len(draws.methods), p, options.alpha, options.n_draws)


def over_draws(estimates: Estimates) -> tuple[Findings, Tests | None]:
    draws, placed = estimates.draws, estimates.placed
    assert draws is not None and placed is not None
    if not draws.pairs:
        return _findings(estimates, draws, placed, ()), None
    band = _band(draws, placed)
    while _hangs(estimates, draws, band) and (more := draws.redrawn()):
        draws, band = more, _band(more, placed)
    tests, findings = (
        _tests(estimates, draws, band),
        _findings(estimates, draws, placed, tuple(_records(draws, band))),
    )
    if len(draws.cards) == 1:
        own = [(e.value, e.low, e.high) for e in findings.headline_estimates]
        sample = draws.by_site
        mean = sample.pooled if sample.pooled and np.all(sample.ratios) else placed.mean
        noise = None if placed.relative else mean.noise()[estimates.order, 0, 0]
        tests = replace(tests, values=np.array(own)[estimates.order].T, draws=noise)
    return findings, tests


def _findings(
    estimates: Estimates, draws: JointDraws, placed: Placed, differences: tuple[Difference, ...]
) -> Findings:
    """Each value with its interval, and the differences."""
    methods, sites, cards, composite = draws.methods, draws.sites, draws.cards, placed.composite
    alpha, n_draws = draws.options.alpha, draws.options.n_draws
    alone = draws.alone
    at_sites = estimates_of(alone, methods, sites, cards, alpha)
    pooled = estimates_of(alone.pooled or placed.mean, methods, [None], cards, alpha)
    means = estimates_of(placed.mean, methods, [None], [card.as_compared for card in cards], alpha)
    of_ratios = np.resize(alone.ratios, len(means))
    widths = np.reshape([record.high - record.low for record in at_sites], alone.values.shape)
    return Findings(
        methods=methods,
        sites=sites,
        metrics=cards,
        values=placed.by_site,
        sizes=alone.cases.max(axis=0).astype(np.int64),
        headline_metric=composite.card,
        headline=placed.score,
        pooled=placed.pooled_score,
        estimates=pooled + at_sites,
        headline_estimates=tuple(
            (pooled if is_ratio else means)[index] for index, is_ratio in enumerate(of_ratios)
        ),
        differences=differences,
        reversals=_reversals(differences),
        noise_ceiling=noise_ceiling(draws, placed.by_site, composite),
        spreads=spreads_of(draws, widths),
        resampled=draws.resampled,
        alpha=alpha,
        n_draws=n_draws,
        baseline=draws.baseline,
        notes=estimates.notes,
        mass=placed.mass,
        weighted_by=tuple(draws.weighted_by),
        skill=placed.skill,
        relative=placed.relative,
    )
