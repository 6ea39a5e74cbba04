"""Who could be best, who beats whom, and where, from values with a covariance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, minus, ratio
from holdsup.cards import Card
from holdsup.inference.by_dataset import LocalTests
from holdsup.inference.composite import side_ahead
from holdsup.inference.covariance import Covariances, Figures, of_differences
from holdsup.inference.estimates import Estimates
from holdsup.inference.findings import Difference, Estimate, Findings, records
from holdsup.inference.intervals import card_ends, t_quantile
from holdsup.inference.max_t import single_step, skewed_reach, skewed_tail, step_down
from holdsup.inference.multiple import clear_of_zero, family_of, holm
from holdsup.inference.pairs import datasets_needed
from holdsup.inference.scopes import Sizes, Tests, hangs_on_draws

STEADY_FREEDOM = 100
"""With less, the covariance shows too few of the ways in which pairs vary to set their maximum."""
_BEYOND_DRAWS = 1e-4
_CHEAP_CELLS = 4_000_000
_STEPPED_CELLS = 400_000_000


class OverCovariance(NamedTuple):
    findings: Findings
    tests: Tests | None = None
    could_be_best: Bools | None = None


class _Gaps(NamedTuple):
    """Of some pairs, a's value less b's. `error` is NaN where there is no test."""

    difference: Floats
    error: Floats
    freedom: Floats
    skew: Floats
    too_high: Floats
    too_low: Floats
    cases: Floats

    @classmethod
    def of(cls, figures: Figures, a: Ints, b: Ints, alpha: float) -> "_Gaps":
        one, other = figures.value[a], figures.value[b]
        # On fewer units, even a clean sweep could be chance.
        enough = np.minimum(figures.units[a], figures.units[b]) >= datasets_needed(1, alpha)
        return cls(
            minus(one, other),
            np.where(enough & ~np.isnan(one + other), np.sqrt(figures.variance[a, b]), np.nan),
            figures.freedom[a, b],
            figures.skew[a, b],
            figures.bias[a, b],
            figures.bias[b, a],
            np.minimum(figures.cases[a], figures.cases[b]),
        )

    def take(self, which: Ints | Bools) -> "_Gaps":
        return _Gaps(*(each[which] for each in self))

    def p(self) -> Floats:
        side = np.sign(self.difference)
        clear = (np.abs(self.difference) - np.where(side > 0, self.too_high, self.too_low)).clip(0)
        p = 2 * skewed_tail(ratio(clear, self.error), self.freedom, side * self.skew)
        # No spread at all: every unit differs alike, which a sign test can weigh.
        return np.where(self.error == 0, np.where(clear > 0, 0.5**self.freedom, 1.0), p)

    def intervals(self, alpha: float, card: Card) -> Floats:
        reach = -t_quantile(self.freedom, alpha / 2)
        low = self.too_high + self.error * skewed_reach(reach, -self.skew)
        high = self.too_low + self.error * skewed_reach(reach, self.skew)
        ends, (least, most) = (self.difference - low, self.difference + high), card_ends([card])
        return np.array([self.difference, *ends]).clip(least - most, most - least)


def _noise(covariance: Floats, n_draws: int, seed: int) -> Floats:
    """Method × draw. The symmetric root is the same whatever basis the solver picks."""
    sizes, axes = np.linalg.eigh(np.nan_to_num(covariance))
    normal = np.random.default_rng(seed).standard_normal((len(sizes), n_draws), np.float32)
    return (axes * np.sqrt(sizes.clip(0)) @ axes.T).astype(np.float32) @ normal


def _with_max_t(tests: Tests, gaps: _Gaps, covariance: Floats, noise: Floats) -> Tests:
    """Draws can only lower Holm's and Bonferroni's p, so they are spent where those leave doubt."""
    from scipy.special import ndtri

    a, b, p, methods = tests.a, tests.b, tests.p, len(noise)
    z, spread = -ndtri(p / 2), np.sqrt(of_differences(covariance))
    scale = np.nan_to_num(ratio(1.0, spread, 0.0)).astype(np.float32)
    drawn = (scale[a, b] > 0) & (gaps.freedom >= STEADY_FREEDOM)
    # What cannot be drawn is paid for by its share of alpha.
    price = ratio((~np.isnan(p)).sum(), (drawn & ~np.isnan(p)).sum(), np.inf)
    doubtful = np.flatnonzero(drawn & (tests.p_adjusted > _BEYOND_DRAWS))
    if not 0 < len(doubtful) * noise.shape[1] <= _STEPPED_CELLS:
        return tests

    def nulls(part: Ints) -> Floats:
        one, other = a[doubtful[part]], b[doubtful[part]]
        null = noise[one]
        null -= noise[other]
        null *= scale[one, other][:, None]
        return np.abs(null, out=null)

    adjusted, loser = tests.p_adjusted.copy(), tests.loser
    stepped = price * step_down(nulls, z[doubtful], noise.shape[1])
    adjusted[doubtful] = stepped.clip(p[doubtful], adjusted[doubtful])
    p_out = tests.bonferroni_out(methods)
    for method in np.flatnonzero(tests.ruling_out(methods) > _BEYOND_DRAWS):
        own = ((a == method) | (b == method)) & ~np.isnan(p)
        if drawn[own].all() and (lost := own & (loser == method)).any():
            rivals = (a + b - method)[own]
            null = (noise[rivals] - noise[method]) * scale[method, rivals][:, None]
            largest = np.r_[null.max(axis=0), -null.min(axis=0)]
            p_out[lost] = single_step(largest, z[lost]).clip(p[lost] / 2, p_out[lost])
    return replace(tests, p_adjusted=adjusted, p_out=p_out)


def _why_untested(joint: Covariances) -> str:
    if np.isnan(joint.covariance.diagonal()).any() and joint.headline.units.min() > 1:
        return "not tested, for want of scores by question or standard errors"
    return f"too few to tell. It takes {datasets_needed(1, joint.options.alpha)} {joint.unit}"


def _overall(joint: Covariances, order: Ints, a: Ints, b: Ints) -> tuple[Tests, _Gaps, int]:
    """And the number of draws that it took."""
    options, figures = joint.options, joint.headline
    gaps = _Gaps.of(figures, order[a], order[b], options.alpha)
    p, units = gaps.p(), np.minimum(figures.units[order[a]], figures.units[order[b]])

    def sizes(pairs: Ints) -> Sizes:
        own = gaps.take(pairs)
        lead, low, high = own.intervals(options.alpha, joint.card)
        return Sizes(lead, low, high, own.error, own.freedom, units[pairs])

    plain = Tests(
        joint.test,
        "sampling noise",
        joint.unit,
        a,
        b,
        side_ahead(gaps.difference, [joint.card]).astype(int),
        p,
        holm(p),
        sizes,
        values=np.array(figures[:3])[:, order],
        untested=_why_untested(joint) if np.isnan(p).all() else None,
    )
    covariance = joint.covariance[np.ix_(order, order)]
    while not plain.untested:
        noise = _noise(covariance, options.n_draws, options.seed)
        tests = _with_max_t(plain, gaps, covariance, noise)
        more, own = options.more_draws, tests.p_adjusted[a == 0]
        if (
            tests is plain
            or not more
            or len(a) * more > _CHEAP_CELLS
            or not hangs_on_draws(tests, len(order), own, options.alpha, options.n_draws)
        ):
            return replace(tests, draws=noise), gaps, options.n_draws
        options = replace(options, n_draws=more)
    return plain, gaps, options.n_draws


def _local(joint: Covariances, estimates: Estimates, a: Ints, b: Ints) -> LocalTests:
    order, alpha = estimates.order, joint.options.alpha
    by_site = (_Gaps.of(site, order[a], order[b], alpha) for site in joint.by_site)
    gaps = _Gaps(*(np.stack(each, axis=-1) for each in zip(*by_site, strict=True)))
    p = gaps.p()
    return LocalTests(
        estimates.best_first,
        joint.sites,
        joint.card.id,
        joint.test,
        alpha,
        a,
        b,
        side_ahead(gaps.difference, [joint.card]),
        p,
        holm(p.ravel()).reshape(p.shape),
        gaps.cases.astype(int),
        lambda kept: gaps.take(kept).intervals(alpha / max((~np.isnan(p)).sum(), 1), joint.card),
    )


def _estimates(
    joint: Covariances, figures: Sequence[Figures], sites: Sequence[str | None]
) -> Iterator[Estimate]:
    for site, each in zip(sites, figures, strict=True):
        columns = (column.tolist() for column in each[:4])
        for method, value, low, high, n in zip(joint.methods, *columns, strict=True):
            reason = "no cases" if value != value else "no standard error" if low != low else None
            yield Estimate(method, site, joint.card.id, value, low, high, n, None, np.nan, reason)


def _findings(joint: Covariances, estimates: Estimates) -> Findings:
    """But for the differences."""
    values = joint.stacked("value")[..., None]
    overall = tuple(_estimates(joint, [joint.headline], [None]))
    return Findings(
        methods=joint.methods,
        sites=joint.sites,
        metrics=(joint.card,),
        values=values,
        sizes=joint.stacked("cases").max(axis=0),
        headline_metric=joint.card,
        headline=joint.headline.value,
        pooled=joint.headline.value,
        estimates=(*overall, *_estimates(joint, joint.by_site, joint.sites)),
        headline_estimates=overall,
        differences=(),
        reversals=(),
        noise_ceiling=None,
        spreads=(),
        resampled=joint.unit,
        alpha=joint.options.alpha,
        n_draws=joint.options.n_draws,
        baseline=None,
        notes=estimates.notes,
        mass=np.broadcast_to(joint.weights[:, None], values.shape),
        basis=joint.basis,
        unseen=-np.log(joint.options.alpha) * joint.span / joint.headline.units
        if joint.span
        else None,
    )


def over_covariance(estimates: Estimates, baseline: str | None) -> OverCovariance:
    joint = estimates.covariances
    assert joint is not None
    findings, alpha = _findings(joint, estimates), joint.options.alpha
    if len(joint.methods) == 1:
        return OverCovariance(findings)
    a, b = family_of(estimates.best_first, baseline)
    tests, gaps, n_draws = _overall(joint, estimates.order, a, b)
    claimed, names = tests.claimed(alpha), np.array(estimates.best_first, dtype=object)
    lead, low, high = gaps.intervals(alpha / max((~np.isnan(tests.p)).sum(), 1), joint.card)
    deciding = records(
        Difference,
        names[a],
        names[b],
        joint.card.id,
        None,
        lead,
        *clear_of_zero(lead, low, high, claimed),
        tests.p,
        tests.p_adjusted,
        claimed,
        np.where(np.isnan(tests.p), "none", joint.test),
        gaps.cases,
        np.where(tests.side == 0, np.array(None), names[a + b - tests.loser]),
        True,
    )
    findings = replace(findings, differences=deciding, n_draws=n_draws, baseline=baseline)
    if len(joint.sites) == 1 or all(np.isnan(site.low).all() for site in joint.by_site):
        return OverCovariance(findings, tests)
    where, standings = _local(joint, estimates, a, b), estimates.standings
    return OverCovariance(
        replace(
            findings,
            differences=where.differences() + deciding,
            reversals=where.reversals(),
            kept=where.kept,
        ),
        tests,
        replace(where, p=where.p[:, standings.used]).could_be_best(
            standings.ranks[estimates.order]
        ),
    )
