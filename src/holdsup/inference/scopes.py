"""The claims of one scope: *here*, on what was measured, or *beyond*, on others like it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, Number

HERE, BEYOND = SCOPES = "here", "beyond"
POWER = 0.8
_MOST_TIMES = 1_000
_ERRORS = 3


@dataclass(frozen=True)
class Lead:
    """A pair in one scope. `difference` is a's value less b's, in the metric's units.

    Its interval and `p` are for this pair alone; `p_adjusted` allows for all pairs. If
    `significant`, `better` beats the other.
    """

    difference: Number
    low: Number
    high: Number
    p: Number
    p_adjusted: Number
    significant: bool
    better: str | None

    @property
    def noiseless(self) -> bool:
        """The two differ, but neither varies, so there is nothing to weigh that against."""
        return self.p == 1 and self.difference != 0 and bool(np.isnan(self.low))


@dataclass(frozen=True)
class Needed:
    """What would settle the leader against its closest `rival`, with 80% power.

    These data would show a lead of `detectable`. The lead that was seen would take `times` as much,
    or so many `more` of the `unit`; they are undefined if it is next to nothing.
    """

    rival: str
    detectable: Number
    times: Number
    more: int | None
    unit: str


@dataclass(frozen=True)
class Scope:
    """`noise` is what its `test` allows for. If it is `untested`, that is the reason.

    `optimism` is by how much the leader's value is likely too good, for having been picked.
    """

    winner: str | None
    could_be_best: tuple[str, ...]
    test: str | None
    untested: str | None
    needed: Needed | None = None
    noise: str | None = None
    optimism: Number = float("nan")


@dataclass(frozen=True)
class Scopes:
    here: Scope
    beyond: Scope


class Sizes(NamedTuple):
    """Of some pairs: the difference with its interval, standard error and degrees of freedom, and
    the number of units that it rests on."""

    difference: Floats
    low: Floats
    high: Floats
    error: Floats
    freedom: Floats
    units: Floats


@dataclass(frozen=True)
class Tests:
    """An entry for each pair `a` < `b` of the family, whose methods are numbered best first.

    `side` is 1 if a's lead may be claimed, -1 if b's, and else 0. `p` is two-sided, and NaN where
    there was no test. `p_out` is one-sided and allows for the loser's rivals; by default it is
    Bonferroni's. `sizes` takes indices of pairs. More of `unit` would lower the noise, if they are
    `countable`. `values` are each method's, with its interval, and `draws` of their noise.
    Benchmark scores also have the former `by_metric`: 3 × method × metric.
    """

    test: str
    noise: str
    unit: str
    a: Ints
    b: Ints
    side: Ints
    p: Floats
    p_adjusted: Floats
    sizes: Callable[[Ints], Sizes]
    p_out: Floats | None = None
    countable: bool = True
    values: Floats | None = None
    draws: Floats | None = None
    untested: str | None = None
    by_metric: Floats | None = None

    def claimed(self, alpha: float) -> Bools:
        return (self.side != 0) & (self.p_adjusted <= alpha)

    @property
    def loser(self) -> Ints:
        return np.where(self.side > 0, self.b, self.a)

    def beats(self, methods: int, alpha: float) -> Bools:
        beats, claimed = np.zeros((methods, methods), dtype=bool), self.claimed(alpha)
        loser = self.loser[claimed]
        beats[self.a[claimed] + self.b[claimed] - loser, loser] = True
        return beats

    def against_leader(self, methods: int) -> Floats:
        """For each rival, the p of the leader's lead over it: 1 if there is none, 2 if untested."""
        own, p = np.flatnonzero(self.a == 0), np.full(methods, 2.0)
        p[self.b[own]] = np.nan_to_num(
            np.where(self.side[own] > 0, self.p[own], self.p[own] * 0 + 1), nan=2
        )
        return p[1:]

    def bonferroni_out(self, methods: int) -> Floats:
        tested = ~np.isnan(self.p)
        rivals = np.bincount(np.r_[self.a[tested], self.b[tested]], minlength=methods)
        return self.p / 2 * rivals[self.loser]

    def ruling_out(self, methods: int) -> Floats:
        """For each method, the p of the claim that it is not the best."""
        p_out = self.bonferroni_out(methods) if self.p_out is None else self.p_out
        least, loser, led = np.ones(methods), self.loser, ~np.isnan(self.p) & (self.side != 0)
        np.minimum.at(least, loser[led], np.fmin(p_out, self.p_adjusted)[led])
        return least


def hangs_on_draws(tests: Tests, methods: int, own: Floats, alpha: float, n_draws: int) -> bool:
    """Whether the noise of the draws could change the best set, or one of the leader's `own` p."""
    winning = tests.against_leader(methods).max()
    deciding = np.r_[winning, own, tests.ruling_out(methods) * (winning > alpha)]
    return bool((np.abs(deciding - alpha) < _ERRORS * np.sqrt(alpha * (1 - alpha) / n_draws)).any())


def best_set(tests: Tests | None, place: Ints, failed: Bools, alpha: float) -> tuple[bool, Bools]:
    """Whether the leader is the winner, and which methods could be best.

    A winner leads every rival at an uncorrected p, which is valid since it was picked as the best
    (Hung and Fithian, 2019). A method that `failed` everywhere is out without a test.
    """
    could = ~failed | (place == 1)
    if tests is None or tests.untested:
        return False, could
    against = tests.against_leader(len(place))
    # A rival that only the baseline was tested against is out if that beats it.
    beaten = np.isin(np.arange(1, len(place)), tests.loser[tests.claimed(alpha)])
    untried = ~np.isin(np.arange(1, len(place)), tests.b[tests.a == 0])
    if place[1] > 1 and ((against <= alpha) | (untried & beaten)).all():
        return True, place == 1
    left = could & (tests.ruling_out(len(place)) > alpha)
    if not left.any():
        # Wins run in a circle, and all that are in the leader's are as good as it.
        beats, left = tests.beats(len(place), alpha), place == 1
        while (more := beats[:, left].any(axis=1) & ~left).any():
            left = left | more
    left = left | (place == 1)
    if left.sum() == 1 and could[1:].any():
        left[1 + np.where(could[1:] & ~(untried & beaten), against, -1).argmax()] = True
    return False, left


def narrowed(sets: Ints, winner: bool, could_be_best: Bools) -> Ints:
    """Rank sets that agree with the best set."""
    low = np.where(could_be_best, 1, np.maximum(sets[:, 0], 2))
    return np.column_stack([low, np.where(winner & could_be_best, 1, np.maximum(sets[:, 1], low))])


def needed(
    tests: Tests, methods: tuple[str, ...], could_be_best: Bools, alpha: float
) -> Needed | None:
    from scipy.special import stdtrit

    own = np.flatnonzero((tests.a == 0) & could_be_best[tests.b] & ~np.isnan(tests.p))
    if not len(own):
        return None
    pair = own[[np.where(tests.side[own] > 0, tests.p[own], 1).argmax()]]
    difference, _, _, error, freedom, units = (float(each[0]) for each in tests.sizes(pair))
    # A rival that is plainly ahead on the figure that is tested leaves no doubt to settle.
    if not error > 0 or (tests.side[pair] <= 0 and tests.p[pair] <= alpha):
        return None
    times = np.geomspace(1, _MOST_TIMES, 1000)
    larger = (freedom + 1) * times - 1
    reach = (stdtrit(larger, 1 - alpha / 2) + stdtrit(larger, POWER)) * error / np.sqrt(times)
    enough = times[(reach <= abs(difference)) & (tests.side[pair] > 0)]
    if len(enough) and enough[0] == 1:
        # The rows are enough already, and the doubt is a bias that more would not mend.
        return None
    least = float(enough[0]) if len(enough) else np.nan
    more = max(int(np.ceil(units * (least - 1))), 1) if len(enough) and tests.countable else None
    return Needed(methods[tests.b[pair[0]]], float(reach[0]), least, more, tests.unit)


def optimism(merits: Floats, noise: Floats) -> float:
    """What method × draw noise adds, on average, to the method that it makes the leader."""
    noise = np.nan_to_num(noise)
    leaders = (np.nan_to_num(merits, nan=-np.inf)[:, None] + noise).argmax(axis=0)
    return float((noise[leaders, np.arange(len(leaders))] - noise[0]).mean())
