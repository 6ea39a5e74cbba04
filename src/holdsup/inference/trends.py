"""Along ordered sites: whether a method gets worse, where two change places, and who ends first."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from holdsup.arrays import Floats, Ints, Number, observed_mean, ratio
from holdsup.inference.composite import directions
from holdsup.inference.contrasts import Contrast, in_one_metric, means_of
from holdsup.inference.draws import JointDraws, distances, headline_of, joint_freedom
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
    """The `change` from the first step to the last, on the straight line that fits best.

    For a metric with a target it is of the distance. `worse` is a claim only if `significant`.
    """

    method: str
    metric: str
    change: Number
    low: Number
    high: Number
    p_adjusted: Number
    significant: bool
    worse: bool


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


def trends_of(draws: JointDraws, steps: Steps) -> tuple[Trend, ...]:
    """Within groups, so that one which joins late makes no trend. All are one family."""
    from scipy.special import stdtr

    sample, alpha = distances(draws.by_site, draws.cards), draws.options.alpha
    usable = ~np.isnan(sample.values) & (sample.site_freedom >= 1) & (steps.step >= 0)[:, None]
    mass, at = np.where(usable, sample.site_mass, 0.0), steps.positions[steps.step][:, None]
    totals = np.zeros((steps.group.max() + 1, 2, len(mass), mass.shape[2]))
    np.add.at(totals, steps.group, np.moveaxis(np.array([mass * at, mass]), 2, 0))
    apart = at - ratio(totals[:, 0], totals[:, 1], 0.0)[steps.group].swapaxes(0, 1)
    apart[np.abs(apart) < 1e-9 * np.ptp(steps.positions)] = 0
    slope = ratio(mass * apart, (mass * apart**2).sum(axis=1, keepdims=True))
    weights = slope * np.ptp(steps.positions)
    change = (weights * np.nan_to_num(sample.values)).sum(axis=1)
    parts = weights[..., None] * sample.noise()
    error = np.sqrt((parts.sum(axis=1) ** 2).mean(axis=-1))
    freedom = joint_freedom(parts.var(axis=-1), sample.site_freedom, draws.independent_sites)
    # An estimate that chance inflates may be more inflated at one end.
    excess = np.nan_to_num(np.asarray(sample.bias) + np.asarray(sample.folding))
    bias = np.max(
        [(np.maximum(side * weights, 0) * excess).sum(axis=1) for side in (1, -1)], axis=0
    )
    clear = np.maximum(np.abs(change) - bias, 0)
    p = 2 * stdtr(
        freedom,
        -np.where(
            clear <= 1e-12 * np.abs(sample.values[usable]).max(initial=0), 0, ratio(clear, error)
        ),
    )
    adjusted = holm(p.ravel()).reshape(p.shape)
    _, low, high = t_interval(change, np.where(np.isnan(p), np.nan, error), freedom, alpha)
    columns = np.stack([change, low - bias, high + bias, adjusted], axis=-1)
    worse = change * directions(draws.cards) < 0
    return tuple(
        Trend(
            method,
            card.id,
            *columns[m, k].tolist(),
            bool(adjusted[m, k] <= alpha),
            bool(worse[m, k]),
        )  # type: ignore[call-arg]
        for (m, method), (k, card) in product(enumerate(draws.methods), enumerate(draws.cards))
    )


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


def leads_along(
    draws: JointDraws, steps: Steps, pairs: list[tuple[int, int]], slopes: Floats, mass: Floats
) -> Leads:
    """Each pair's mean lead up to every step, and from every step on, are tested as one family.

    That finds a change of lead that no single step could show, and assumes no shape for it.
    """
    members, options, size = steps.members * mass, draws.options, len(steps.positions)
    stretches = np.vstack([np.cumsum(members, axis=0)[:-1], np.cumsum(members[::-1], axis=0)])
    curves = []

    def contrasts() -> Iterator[Contrast]:
        for a, b in pairs:
            found = in_one_metric(pair_contrast(draws, a, b)[0], slopes)
            sites = Contrast(*(rows[:-1] for rows in vars(found).values()))
            own = means_of(sites, members, draws.independent_sites)
            freedom = np.where(own.freedom >= 1, own.freedom, np.nan)
            error = np.sqrt((own.noise**2).mean(axis=-1))
            ends = t_interval(own.difference, error, freedom, options.alpha)
            curves.append(ends + np.array([0 * error, -own.bias[:, 0], own.bias[:, 1]]))
            yield means_of(sites, stretches, draws.independent_sites)

    band = max_t_band(contrasts(), np.array(pairs), options.n_draws, options.alpha)
    shown = np.nan_to_num(np.sign(band.difference)) * (band.p_adjusted <= options.alpha)
    # Column c of each is about the cut between steps c and c + 1.
    early, late = shown[:, : size - 1], shown[:, size - 1 : -1][:, ::-1]
    overtakings = []
    for (index, pair), side in product(enumerate(pairs), (1, -1)):
        first, last = np.flatnonzero(early[index] == side), np.flatnonzero(late[index] == -side)
        if len(first) and len(last) and first[0] <= last[-1]:
            gained = np.nancumsum(side * curves[index][0] * members.sum(axis=1))
            cut = first[0] + gained[first[0] : last[-1] + 1].argmax()
            before, after = (draws.methods[m] for m in pair[::side])
            overtakings.append(Overtaking(before, after, int(cut) + 1))
    return Leads(pairs, np.stack(curves, axis=1), shown[:, size - 1], tuple(overtakings))
