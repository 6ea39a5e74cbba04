"""Along ordered sites: whether a method gets worse, where two change places, and who ends first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from holdsup.arrays import TIE, Floats, Ints, Number, observed_mean, ratio
from holdsup.cards import Card
from holdsup.inference.composite import directions
from holdsup.inference.contrasts import Contrast, in_one_metric, means_of
from holdsup.inference.draws import JointDraws, headline_of, joint_freedom
from holdsup.inference.intervals import intervals, t_interval
from holdsup.inference.max_t import max_t_band
from holdsup.inference.multiple import holm
from holdsup.inference.over_draws import pair_contrast


@dataclass(frozen=True)
class Steps:
    """By site: its `step` along the axis, or -1 for none, and the `group` that it is cut from.

    `positions` are the steps' own.
    """

    step: Ints
    group: Ints
    positions: Floats

    @property
    def members(self) -> Floats:
        """Step × site."""
        return (self.step == np.arange(len(self.positions))[:, None]) * 1.0


@dataclass(frozen=True)
class Trend:
    """The `change` from the `first` step with a value to the `last`, on the line that fits best.

    It is at one of the sites that are crossed with the axis or, for None, within them all. `worse`
    is a claim only if `significant`, and is None for a metric with a target.
    """

    method: str
    metric: str
    site: str | None
    first: int
    last: int
    change: Number
    low: Number
    high: Number
    p: Number
    p_adjusted: Number
    significant: bool
    worse: bool | None


@dataclass(frozen=True)
class Overtaking:
    """`before` is shown to be ahead early, and `after` late. By the estimates, from `step` on."""

    before: str
    after: str
    step: int


def curves_along(draws: JointDraws, steps: Steps) -> Floats:
    """(value, low, high) × method × step × metric. Crossed sites are averaged at each step."""
    sample, alpha = draws.alone, draws.options.alpha
    own = np.array([sample.values, *intervals(sample, draws.cards, alpha)])
    curves = np.full((3, len(draws.methods), len(steps.positions), len(draws.cards)), np.nan)
    for step, sites in enumerate(map(np.flatnonzero, steps.members)):
        if len(sites) == 1:
            curves[:, :, step] = own[:, :, sites[0]]
        elif len(sites):
            mean = headline_of(sample.part(slice(None), sites), draws.independent_sites)
            curves[:, :, step] = np.array([mean.values, *intervals(mean, draws.cards, alpha)])[
                :, :, 0
            ]
    return curves


class Course(NamedTuple):
    """A method's values in one metric, by site. `noise` is site × draw, scaled so that its sum of
    squares is the variance; or one column of standard errors, of independent sites."""

    method: str
    card: Card
    values: Floats
    mass: Floats
    freedom: Floats
    bias: Floats
    noise: Floats


def courses_of(draws: JointDraws) -> Iterator[Course]:
    sample = draws.by_site
    bias = np.broadcast_to(sample.bias, sample.values.shape)
    arrays = sample.values, sample.site_mass, sample.site_freedom, bias
    noise = sample.noise() / np.sqrt(sample.draws.shape[-1])
    for (m, method), (k, card) in product(enumerate(draws.methods), enumerate(draws.cards)):
        values, mass, freedom, own = (array[m, :, k] for array in arrays)
        yield Course(method, card, values, mass, freedom, own, noise[m, :, k])


def _trend(
    course: Course, steps: Steps, sites: Ints, name: str | None, apart: bool, alpha: float
) -> Trend | None:
    """Within groups, so that one which joins late makes no trend."""
    from scipy.special import stdtr

    sites = sites[~np.isnan(course.values[sites]) & (course.freedom[sites] >= 1)]
    step, group, mass = steps.step[sites], steps.group[sites], course.mass[sites]
    if len(sites) == len(set(group)):
        return None
    at = steps.positions[step]
    away = at - ratio(np.bincount(group, mass * at), np.bincount(group, mass))[group]
    weights = ratio(mass * away, mass @ away**2) * np.ptp(at)
    values, noise = course.values[sites], course.noise[sites]
    apart = apart or noise.shape[1] == 1
    parts = weights**2 * (noise**2).sum(axis=-1)
    error = np.sqrt(parts.sum() if apart else ((weights @ noise) ** 2).sum())
    freedom = joint_freedom(parts[:, None], course.freedom[sites, None], apart)[0]
    # An estimate that chance inflates may be more inflated at one end.
    bias = max(np.maximum(side * weights, 0) @ course.bias[sites] for side in (1, -1))
    change, low, high = t_interval(weights @ values, error, freedom, alpha).tolist()
    clear = abs(change) - bias
    p = 2 * stdtr(freedom, -ratio(clear, error)) if clear > TIE * np.abs(values).max() else 1.0
    worse = (
        None if course.card.target is not None else bool(change * directions([course.card])[0] < 0)
    )
    span = int(step.min()), int(step.max())
    return Trend(
        course.method,
        course.card.id,
        name,
        *span,
        change,
        float(low - bias),
        float(high + bias),
        float(p),
        np.nan,
        False,
        worse,
    )


def trends_of(
    courses: Iterable[Course], steps: Steps, groups: Sequence[str], apart: bool, alpha: float
) -> Iterator[Trend]:
    """The sites' noise may be `apart`. The trends overall are one family and those in each of
    several `groups` another, and the two share alpha."""
    placed, courses = np.flatnonzero(steps.step >= 0), list(courses)
    families: list[dict[str | None, Ints]] = [{None: placed}]
    if len(groups) > 1:
        families.append({name: placed[steps.group[placed] == g] for g, name in enumerate(groups)})
    for family in families:
        each = product(courses, family.items())
        found = [*filter(None, (_trend(c, steps, s, name, apart, alpha) for c, (name, s) in each))]
        adjusted = np.minimum(len(families) * holm([trend.p for trend in found]), 1).tolist()
        for trend, p in zip(found, adjusted, strict=True):
            yield replace(trend, p_adjusted=p, significant=p <= alpha)


def merits_along(values: Floats, mass: Floats, steps: Steps) -> Floats:
    """Method × step, from method × site values of which more is better."""
    return np.column_stack([observed_mean(values, 1, mass * own) for own in steps.members])


@dataclass(frozen=True)
class Leads:
    """Of some `pairs`, in which the first's lead is above 0.

    `curves` are (lead, low, high) × pair × step. `at_end` is 1 where the first is shown to be
    ahead at the last step, -1 where the other is, and else 0.
    """

    pairs: list[tuple[int, int]]
    curves: Floats
    at_end: Floats
    overtakings: tuple[Overtaking, ...]


def _either_side(steps: Steps, members: Floats) -> Floats:
    """(before, after) × cut × site. A group weighs the same on both sides of a cut, so that one
    which joins or leaves moves no lead."""
    before = np.cumsum(members, axis=0)[:-1]
    sides = np.array([before, members.sum(axis=0) - before])
    totals = np.array([[np.bincount(steps.group, cut) for cut in side] for side in sides])
    return sides * ratio(totals.min(axis=0), totals, 0.0)[..., steps.group]


def leads_along(
    draws: JointDraws, steps: Steps, pairs: list[tuple[int, int]], slopes: Floats, mass: Floats
) -> Leads:
    """Each pair's mean lead up to every step, and from every step on, are tested as one family.

    That finds a change of lead that no single step could show, and assumes no shape for it.
    """
    members, options = steps.members * mass, draws.options
    # The last row is a family of its own in a band, so the end is there twice.
    stretches = np.vstack([*_either_side(steps, members), members[[-1, -1]]])
    curves = []

    def contrasts() -> Iterator[Contrast]:
        for a, b in pairs:
            sites = in_one_metric(pair_contrast(draws, a, b)[0], slopes).take(np.s_[:-1])
            own = means_of(sites, members, draws.independent_sites)
            freedom = np.where(own.freedom >= 1, own.freedom, np.nan)
            error = np.sqrt((own.noise**2).mean(axis=-1))
            ends = t_interval(own.difference, error, freedom, options.alpha)
            curves.append(ends + np.array([0 * error, -own.bias[:, 0], own.bias[:, 1]]))
            yield means_of(sites, stretches, draws.independent_sites)

    band = max_t_band(contrasts(), np.array(pairs), options.n_draws, options.alpha)
    shown = np.nan_to_num(np.sign(band.difference)) * (band.p_adjusted <= options.alpha)
    early, late = np.split(shown[:, :-2], 2, axis=1)
    overtakings = []
    for (index, pair), side in product(enumerate(pairs), (1, -1)):
        if len(cuts := np.flatnonzero((early[index] == side) & (late[index] == -side))):
            gained = np.nancumsum(side * curves[index][0] * members.sum(axis=1))
            before, after = (draws.methods[m] for m in pair[::side])
            overtakings.append(Overtaking(before, after, int(cuts[gained[cuts].argmax()]) + 1))
    return Leads(pairs, np.stack(curves, axis=1), shown[:, -2], tuple(overtakings))
