"""Who beats whom, and where, from joint draws: one family of paired differences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from holdsup.arrays import TIE, Floats
from holdsup.inference.composite import directions
from holdsup.inference.contrasts import Contrast, also_for, contrast_of, with_composite
from holdsup.inference.draws import JointDraws, distances
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import COMPOSITE, Difference, Findings, Reversal
from holdsup.inference.intervals import estimates_of
from holdsup.inference.max_t import Band, max_t_band
from holdsup.inference.placement import Placed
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


def findings_of(estimates: Estimates) -> Findings:
    """Each value with its interval, and the differences of the family with theirs."""
    draws, placed = estimates.draws, estimates.placed
    assert draws is not None and placed is not None
    methods, sites, cards, composite = draws.methods, draws.sites, draws.cards, placed.composite
    alpha, n_draws = draws.options.alpha, draws.options.n_draws
    differences: tuple[Difference, ...] = ()
    if draws.pairs:
        slopes = composite.slopes(placed.headlines)
        contrasts = (_contrast(draws, placed, slopes, a, b) for a, b in draws.pairs)
        differences = tuple(_records(draws, max_t_band(contrasts, n_draws, alpha)))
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
