"""Who could be best, who beats whom, and where, from joint draws."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from holdsup.arrays import TIE, Floats, ratio
from holdsup.inference.closed_band import holm_band
from holdsup.inference.composite import directions, side_ahead
from holdsup.inference.contrasts import (
    Contrast,
    also_for,
    contrast_of,
    in_one_metric,
    with_composite,
)
from holdsup.inference.draws import JointDraws, Resample, distances
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import COMPOSITE, Deferred, Difference, Findings, Reversal, records
from holdsup.inference.intervals import estimates_of, intervals
from holdsup.inference.max_t import Band, max_t_band
from holdsup.inference.over_sites import (
    RANDOM_EFFECTS,
    OverSites,
    SiteLeads,
    over_sites,
    site_leads,
)
from holdsup.inference.pairs import datasets_needed
from holdsup.inference.placement import Placed
from holdsup.inference.random_effects import FEWEST_SITES
from holdsup.inference.scopes import BEYOND, HERE, Sizes, Tests, hangs_on_draws
from holdsup.inference.variation import noise_ceiling, random_effects_of, spreads_of

_TOO_FEW = f"too few to tell. It takes {FEWEST_SITES} sites"
_TOO_LITTLE = "not tested, for want of enough shared data"


def records_of(draws: JointDraws, band: Band, test: str) -> tuple[Difference, ...]:
    """A band may have the headlines alone."""
    cards, names = draws.cards, np.array(draws.methods, dtype=object)
    labels = [
        (site, card.id, sign)
        for site in (*draws.sites, None)[-(band.p.shape[1] // len(cards)) :]
        for card, sign in zip(cards, directions(cards), strict=True)
    ]
    labels += [(None, COMPOSITE, 1.0)] * (len(cards) > 1)
    pair, column = np.indices(band.p.shape).reshape(2, -1)
    (a, b), (site, metric, sign) = names[draws.pairs][pair].T, np.array(labels, object)[column].T
    difference, p, adjusted = band.difference.ravel(), band.p.ravel(), band.p_adjusted.ravel()
    lead, correction = sign.astype(float) * difference, "max-t" if draws.uses_draws else "Holm"
    tests = np.array([f"{test}, {correction}", f"paired permutation, {correction}", "none"], object)
    return records(
        Difference,
        a,
        b,
        metric,
        site,
        difference,
        band.low.ravel(),
        band.high.ravel(),
        p,
        adjusted,
        adjusted <= draws.options.alpha,
        tests[np.where(np.isnan(p), 2, band.permuted.ravel())],
        band.cases.ravel().astype(int),
        np.select([lead > 0, lead < 0], [a, b], np.array(None)),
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


def pair_contrast(draws: JointDraws, a: int, b: int) -> tuple[Contrast, Resample]:
    """a less b, by (site, then the headline) × metric, and the sample that it comes from."""
    pair = distances(draws.pair(a, b), draws.cards)
    found = contrast_of(pair, draws.swapped(a, b), draws.independent_sites)
    found = also_for(found, (distances(each, draws.cards) for each in draws.charged(a, b)))
    return replace(found, freedom=np.where(draws.withheld(a, b), 0.0, found.freedom)), pair


def _why_not_beyond(draws: JointDraws) -> str | None:
    if draws.no_sample:
        return f"not tested, {draws.no_sample}"
    return _TOO_FEW if len(draws.sites) < FEWEST_SITES else None


def _site_leads(
    draws: JointDraws, found: Contrast, pair: Resample, slopes: Floats, whole: Contrast
) -> Iterator[SiteLeads]:
    """In each metric and, scaled as the `whole` contrast's last is, in their composite."""
    units, apart = pair.site_freedom.min(axis=0) + 1, draws.independent_sites
    for k in range(len(slopes)):
        yield site_leads(found.take(np.s_[:, k]), units[:, k], apart)
    if len(slopes) > 1:
        summed = in_one_metric(found, slopes := slopes * ~np.isnan(found.difference[-1]))
        scale = ratio(np.linalg.norm(whole.noise[-1]), np.linalg.norm(summed.noise[-1]), 1.0)
        summed = in_one_metric(found, slopes * scale)
        summed.freedom[-1] = whole.freedom[-1]
        yield site_leads(summed, units.min(axis=1), apart)


def _band(draws: JointDraws, placed: Placed) -> tuple[Band, list[list[SiteLeads]]]:
    """And, if the sites are a sample, what the claims beyond them need of each pair."""
    slopes, options = placed.composite.slopes(placed.headlines), draws.options
    wanted, leads = not _why_not_beyond(draws), []

    def contrast(a: int, b: int) -> Contrast:
        found, pair = pair_contrast(draws, a, b)
        whole = found
        if len(draws.cards) > 1:
            gap = placed.score[a] - placed.score[b]
            whole = with_composite(found, slopes, 0.0 if abs(gap) <= TIE else gap)
        if wanted:
            leads.append(list(_site_leads(draws, found, pair, slopes, whole)))
        return whole

    if not draws.uses_draws:
        known = ((contrast(a, b), *draws.known_errors(a, b)) for a, b in draws.pairs)
        return holm_band(known, options.alpha), leads
    contrasts = (contrast(a, b) for a, b in draws.pairs)
    return max_t_band(contrasts, np.array(draws.pairs), options.n_draws, options.alpha), leads


def _as_ranked(
    estimates: Estimates,
    names: tuple[str, str, str],
    sizes: Sizes,
    ahead: Floats,
    p: Floats,
    p_adjusted: Floats,
    p_out: Floats | None = None,
) -> Tests:
    """From arrays by pair of the draws, turned and sorted as the ranking has them."""
    assert estimates.draws is not None
    first, second = np.argsort(estimates.order)[np.array(estimates.draws.pairs)].T
    a, b, turn = np.minimum(first, second), np.maximum(first, second), np.sign(second - first)
    order, ends = np.lexsort((b, a)), np.array(sizes[1:3])
    turned = np.array([turn * sizes[0], *np.where(turn > 0, ends, -ends[::-1]), *sizes[3:]])
    return Tests(
        *names,
        a[order],
        b[order],
        (ahead * turn).astype(int)[order],
        p[order],
        p_adjusted[order],
        lambda pairs: Sizes(*turned[:, order[pairs]]),
        None if p_out is None else np.where(ahead > 0, p_out[:, 1], p_out[:, 0])[order],
    )


def tests_of(estimates: Estimates, band: Band, names: tuple[str, str, str], size: float) -> Tests:
    """`names` are of the test, its noise and its unit, of which there are so many."""
    assert estimates.draws is not None
    difference, p = band.difference[:, -1], band.p[:, -1]
    ahead = side_ahead(difference, estimates.draws.cards)
    low, high = band.alone
    sizes = Sizes(difference, low, high, band.error, band.freedom, np.full(len(p), size))
    tests = _as_ranked(estimates, names, sizes, ahead, p, band.p_adjusted[:, -1], band.p_out)
    return replace(tests, untested=_TOO_LITTLE) if np.isnan(p).all() else tests


def _tests(estimates: Estimates, draws: JointDraws, band: Band) -> Tests:
    (size, unit), permuted = draws.units, band.permuted[:, -1].all()
    names = "paired permutation" if permuted else draws.test, "sampling noise", unit
    tests, few = (
        tests_of(estimates, band, names, size),
        size < datasets_needed(1, draws.options.alpha),
    )
    return replace(tests, untested=_TOO_LITTLE) if few and permuted else tests


def with_values(estimates: Estimates, findings: Findings, tests: Tests) -> Tests:
    """With each method's own value and its noise, if there is one metric."""
    draws, placed = estimates.draws, estimates.placed
    assert draws is not None and placed is not None
    if len(draws.cards) > 1:
        return tests
    own, sample = [(e.value, e.low, e.high) for e in findings.headline_estimates], draws.by_site
    mean = sample.pooled if sample.pooled and np.all(sample.ratios) else placed.mean
    noise = None if placed.relative else mean.noise()[estimates.order, 0, 0]
    return replace(tests, values=np.array(own)[estimates.order].T, draws=noise)


def _beyond(estimates: Estimates, found: OverSites, findings: Findings, here: Tests) -> Tests:
    """The methods' values are those at a typical site, if each has one in what ranks."""
    names, methods = (RANDOM_EFFECTS, "chance", "sites"), estimates.best_first
    tests = _as_ranked(estimates, names, found.sizes, found.ahead, found.p, found.p_adjusted)
    if np.isnan(found.p).all():
        return replace(tests, untested=_TOO_LITTLE, values=here.values)
    if here.values is None:
        return tests
    own = {r.method: (r.value, r.low, r.high) for r in findings.random_effects}
    if len(own) == len(methods) and findings.metrics[0].target is None:
        return replace(tests, values=np.array([own[method] for method in methods]).T)
    return replace(tests, values=here.values * [[1], [np.nan], [np.nan]])


def _hangs(estimates: Estimates, draws: JointDraws, band: Band) -> bool:
    own, options = (np.array(draws.pairs) == estimates.order[0]).any(axis=1), draws.options
    tests, p = _tests(estimates, draws, band), band.p_adjusted[own].ravel()
    return draws.uses_draws and hangs_on_draws(
        tests, len(draws.methods), p, options.alpha, options.n_draws
    )


def over_draws(estimates: Estimates) -> tuple[Findings, dict[str, Tests], str]:
    """The findings, the tests by scope, and what to say of a scope that has none."""
    draws, placed = estimates.draws, estimates.placed
    assert draws is not None and placed is not None
    otherwise = _why_not_beyond(draws) or "not tested"
    if not draws.pairs:
        return findings_of(estimates, draws, ()), {}, otherwise
    band, leads = _band(draws, placed)
    while _hangs(estimates, draws, band) and (more := draws.redrawn()):
        draws, (band, leads) = more, _band(more, placed)
    findings = findings_of(estimates, draws, records_of(draws, band, draws.test))
    tests = with_values(estimates, findings, _tests(estimates, draws, band))
    if not leads:
        return findings, {HERE: tests}, otherwise
    found = over_sites(draws, leads)
    both = {HERE: tests, BEYOND: _beyond(estimates, found, findings, tests)}
    return replace(findings, random_differences=found.records), both, otherwise


def findings_of(
    estimates: Estimates, draws: JointDraws, differences: tuple[Difference, ...]
) -> Findings:
    """Each value with its interval, and the differences."""
    placed = estimates.placed
    assert placed is not None
    methods, sites, cards, composite = draws.methods, draws.sites, draws.cards, placed.composite
    alpha, n_draws = draws.options.alpha, draws.options.n_draws
    alone = draws.alone
    ends = np.array(intervals(alone, cards, alpha))
    at_sites = estimates_of(replace(alone, ends=ends), methods, sites, cards, alpha)
    pooled = estimates_of(alone.pooled or placed.mean, methods, [None], cards, alpha)()
    compared = [card.as_compared for card in cards]
    means = estimates_of(placed.mean, methods, [None], compared, alpha)()
    of_ratios = np.resize(alone.ratios, len(means))
    random_effects = random_effects_of(draws, ends[1] - ends[0])
    return Findings(
        methods=methods,
        sites=sites,
        metrics=cards,
        values=placed.by_site,
        sizes=alone.cases.max(axis=0).astype(np.int64),
        headline_metric=composite.card,
        headline=placed.score,
        pooled=placed.pooled_score,
        estimates=Deferred(lambda: pooled, at_sites),
        headline_estimates=tuple(
            (pooled if is_ratio else means)[index] for index, is_ratio in enumerate(of_ratios)
        ),
        differences=differences,
        reversals=_reversals(differences),
        noise_ceiling=noise_ceiling(draws, placed.by_site, composite),
        spreads=spreads_of(draws, random_effects),
        random_effects=random_effects,
        resampled=draws.resampled,
        alpha=alpha,
        n_draws=n_draws,
        baseline=draws.baseline,
        notes=estimates.notes,
        mass=placed.mass,
        weighted_by=tuple(draws.weighted_by),
        skill=placed.skill,
        relative=placed.relative,
        tested_by=draws.tested_by,
    )
