"""Point estimates with their joint draws, and their mean over sites."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import comb
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints, observed_mean, ratio
from holdsup.cards import Card
from holdsup.errors import InputError, Note
from holdsup.inference.multiple import family_of, find_baseline
from holdsup.options import Drawing
from holdsup.scores import as_compared
from holdsup.wording import count

FEW = 30
"""On this many independent units or fewer, a pair is tested by permutation."""
DIFFERENCES = 1_000_000
_ON_TARGET = 1.17


@dataclass(frozen=True)
class Resample:
    """`values` (method × site × metric) and `draws` (the same × draw), NaN where undefined.

    Draw d is one resample for every method, site and metric. The other arrays broadcast:

    - `sizes` and `events` to method × site: cases, and positive cases.
    - `mass` to `values`: the site's weight in the headline; by default its cases.
    - `freedom` to `values`: the independent units that were resampled, less 1. Spread is
      scaled by sqrt(units / (units - 1)) and read against Student's t. Below 1, nothing is claimed.
    - `widening` to `values`: a further factor on the spread of the draws.
    - `bias` to `values`: how much too high an estimate may be on average.
    - `folding` to `values`: the same for a distance, which matters only in a mean over sites.
    - `influence` to `values`, then groups of units: how much lower each would be without a group.
    - `trials` to `values`: where not NaN, the interval is Wilson's for so many trials.

    With `ends` (2 × `values`), the intervals are those, and not read from the draws.

    `reasons` says, by index into `values`, why one is undefined. `pooled` has one site: all rows
    together. It is the headline of the metrics that `ratios` marks. `of_distances` marks those
    whose values are distances from a target, and `skewed` those whose interval is taken on the
    cube root.
    """

    values: Floats
    draws: Floats
    sizes: ArrayLike
    events: ArrayLike | None = None
    mass: ArrayLike | None = None
    freedom: ArrayLike = np.inf
    widening: ArrayLike = 1.0
    bias: ArrayLike = 0.0
    folding: ArrayLike = 0.0
    trials: ArrayLike = np.nan
    reasons: Mapping[tuple[int, int, int], str] = field(default_factory=dict)
    pooled: "Resample | None" = None
    ratios: ArrayLike = False
    of_distances: ArrayLike = False
    skewed: ArrayLike = False
    influence: Floats | None = None
    ends: Floats | None = None

    @property
    def influences(self) -> Floats:
        return np.zeros((*self.values.shape, 1)) if self.influence is None else self.influence

    def by_method_and_site(self, array: ArrayLike) -> np.ndarray:
        return np.broadcast_to(array, self.values.shape[:2])

    @property
    def cases(self) -> Ints:
        return self.by_method_and_site(self.sizes)

    @property
    def site_mass(self) -> Floats:
        return np.broadcast_to(
            self.cases[..., None] if self.mass is None else self.mass, self.values.shape
        )

    @property
    def site_freedom(self) -> Floats:
        return np.broadcast_to(np.maximum(self.freedom, 0.0), self.values.shape)

    @property
    def stretch(self) -> Floats:
        """What the spread of the draws is multiplied by, for each value."""
        return np.sqrt(1 + ratio(1.0, self.site_freedom, 0.0)) * np.asarray(self.widening)

    def part(self, methods: Any, sites: Any = slice(None)) -> "Resample":
        """Of some methods or some sites, with what a comparison or a mean needs."""

        def own(array: ArrayLike) -> Floats:
            return np.broadcast_to(array, self.values.shape)[methods][:, sites]

        return Resample(
            own(self.values),
            self.draws[methods][:, sites],
            self.cases[methods][:, sites],
            mass=own(self.site_mass),
            freedom=own(self.site_freedom),
            widening=own(self.widening),
            bias=own(self.bias),
            trials=own(self.trials),
            pooled=self.pooled and self.pooled.part(methods),
            ratios=self.ratios,
            skewed=self.skewed,
            influence=self.influences[methods][:, sites],
        )

    def or_pooled(self, means: Floats) -> Floats:
        """The headlines, from method × metric means over the sites."""
        pooled = self.pooled.values[:, 0] if self.pooled else means
        return np.where(self.ratios, pooled, means)

    def noise(self) -> Floats:
        """The sampling error of each value, draw by draw."""
        return centred(self.draws) * self.stretch[..., None]


def centred(draws: Floats) -> Floats:
    """Draws less their mean. An undefined one is 0, and the rest make up for its variance."""
    usable = np.isfinite(draws)
    if usable.all():
        return draws - draws.mean(axis=-1, keepdims=True)
    deviations = draws - observed_mean(np.where(usable, draws, np.nan), -1)[..., None]
    share = usable.mean(axis=-1, keepdims=True)
    return np.where(usable, deviations, 0.0) * ratio(1.0, np.sqrt(share), 0.0)


def shares(values: Floats, mass: Floats) -> Floats:
    """Each site's share in the headline of (..., site, metric): none where it is undefined."""
    weights = np.where(np.isnan(values), 0.0, mass)
    return ratio(weights, weights.sum(axis=-2, keepdims=True), 0.0)


def added_by_noise(distance: Floats, error: Floats) -> Floats:
    """Noise adds to the distance of a value that is near its target. This bounds that on average:
    it is what noise adds to a value one standard error nearer than this one seems, times the factor
    that makes it right for a value on the target."""
    from scipy.special import ndtr

    z = np.maximum(np.nan_to_num(ratio(distance, error, 0.0)) - 1, 0)
    return _ON_TARGET * 2 * error * (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z))


def distances(sample: Resample, cards: Sequence[Card]) -> Resample:
    """The sample `as_compared`. Draws keep their spread, and their estimate's side."""
    if all(card.target is None for card in cards):
        return sample
    values, slope = as_compared(sample.values, cards)
    folding = added_by_noise(values, np.sqrt((sample.noise() ** 2).mean(axis=-1)))
    return replace(
        sample,
        values=values,
        draws=values[..., None] + slope[..., None] * (sample.draws - sample.values[..., None]),
        influence=slope[..., None] * sample.influences,
        folding=np.where([card.target is not None for card in cards], folding, 0.0),
        of_distances=[card.target is not None for card in cards],
        skewed=np.asarray(sample.skewed) & [card.target is None for card in cards],
        pooled=sample.pooled and distances(sample.pooled, cards),
    )


def folding_of(sample: Resample, share: Floats) -> Floats:
    """Method × metric. At one site the noise covers `folding`, but only noise averages out."""
    folding = (share * np.broadcast_to(sample.folding, sample.values.shape)).sum(axis=-2)
    return folding * (1 - (share**2).sum(axis=-2))


def joint_freedom(variances: Floats, freedom: Floats, independent: bool) -> Floats:
    """Degrees of freedom of a sum over the site axis, -2: Satterthwaite's if independent."""
    if not independent:
        fewest = np.where(variances > 0, freedom, np.inf).min(axis=-2)
    else:
        doubt = (variances**2 / np.maximum(freedom, 1)).sum(axis=-2)
        fewest = ratio(variances.sum(axis=-2) ** 2, doubt, np.inf)
    total = freedom.sum(axis=-2) if independent else freedom.max(axis=-2)
    return np.minimum(fewest, total)


def headline_of(sample: Resample, independent: bool) -> Resample:
    """The mean over the sites where each value is defined, as a Resample with one site."""
    share = shares(sample.values, sample.site_mass)
    values = observed_mean(sample.values, 1, share)
    parts = sample.noise() * share[..., None]
    if independent:
        # A site of one unit never varies in the draws, so the others stand in for it.
        alone = (sample.site_freedom == 0) & (np.ptp(sample.draws, axis=-1) == 0)
        parts *= ratio(1.0, np.sqrt((share * ~alone).sum(axis=1)), 1.0)[:, None, :, None]
    freedom = joint_freedom(parts.var(axis=-1), sample.site_freedom, independent)
    doubt = np.where(share > 0, ratio(share**2, sample.trials), 0.0)
    trials = ratio(1.0, doubt.sum(axis=1))
    if not independent:
        # Only the draws know how the sites move together. If they never move, assume as one.
        trials = np.where(parts.any(axis=(1, 3)), np.nan, ratio(1.0, np.sqrt(doubt).sum(1) ** 2))
    events = None if sample.events is None else sample.by_method_and_site(sample.events)
    headline = Resample(
        values[:, None],
        (values[..., None] + parts.sum(axis=1))[:, None],
        sample.cases.sum(axis=1, keepdims=True),
        None if events is None else events.sum(axis=1, keepdims=True),
        freedom=freedom[:, None],
        bias=((share * np.asarray(sample.bias)).sum(axis=1) + folding_of(sample, share))[:, None],
        trials=trials[:, None],
        skewed=sample.skewed,
    )
    # The noise is stretched already.
    return replace(headline, widening=1 / headline.stretch)


def check_pairs(methods: int, cells: int, baseline: str | None) -> None:
    pairs = comb(methods, 2) if baseline is None else methods - 1
    remedy = "Name a baseline, or merge sites."
    limits.check_size("Pairs × sites × metrics", pairs * cells, DIFFERENCES, remedy)


class JointDraws:
    """What a resampler hands to the tests: each method `by_site`, and each pair as it is compared.

    The pairs that are tested are all, or those with the baseline.
    """

    by_site: Resample
    resampled: str
    """Completes "Intervals come from resampling ..."."""
    weighted_by: Sequence[str]
    """What the mass of a site counts, for each metric."""
    test = "paired bootstrap"
    uses_draws = True
    units: tuple[float, str] = (np.inf, "rows")
    """How many independent ones there are, and what they are called."""
    independent_sites = False
    """Each site was resampled apart, so degrees of freedom add up."""
    no_sample: str | None = None
    """Why the sites do not stand for others, if they do not. It completes "not tested, ..."."""
    complete = True
    """Every method has every case."""
    evened_out = False
    """The pooled values have the sites' scales evened out, and so only their ratios are told."""
    tested_by = ""
    """A sentence on where intervals and tests come from, if not from resampling."""

    def __init__(
        self, methods: Sequence[str], sites: Sequence[str], cards: Sequence[Card], options: Drawing
    ) -> None:
        """Refuses, before any resampling, what cannot be tested."""
        self.methods, self.sites, self.cards = tuple(methods), tuple(sites), tuple(cards)
        self.options, self.baseline = options, find_baseline(options.baseline, methods)
        self.notes: list[Note] = []
        self._check_sizes()
        first, second = family_of(methods, self.baseline)
        self.pairs = list(zip(first.tolist(), second.tolist(), strict=True))

    def _check_sizes(self) -> None:
        methods, options = self.methods, self.options
        alpha, n_draws, cells = options.alpha, options.n_draws, len(self.sites) * len(self.cards)
        if (n_draws + 1) * alpha < 1:
            raise InputError(
                f"{count(n_draws, 'draw')} cannot show a difference at alpha = {alpha}. "
                f"Use at least {int(np.ceil(1 / alpha))}, and better {int(np.ceil(50 / alpha)):,}."
            )
        limits.check_size(
            "Methods × sites × metrics × draws",
            len(methods) * cells * n_draws,
            limits.CELLS // 2,
            "Use fewer draws or metrics, or merge sites.",
        )
        check_pairs(len(methods), cells, self.baseline)

    @property
    def alone(self) -> Resample:
        """The sample from which each value gets its own interval."""
        return self.by_site

    def pair(self, a: int, b: int) -> Resample:
        """Methods a < b on the cases that both have, from the same draws."""
        return self.by_site.part([a, b])

    def pair_values(self, a: int, b: int) -> Resample:
        """As `pair`, for a caller that reads no draws."""
        return self.pair(a, b)

    def closed_forms(self) -> Floats | None:
        """(standard error, trials) × method × site × metric, NaN where only the draws tell."""
        return None

    def known_errors(self, a: int, b: int) -> tuple[Floats, Floats]:
        """For a test that `uses_draws` not: by site and then for the headline, the standard error
        of a pair's difference and its degrees of freedom."""
        raise NotImplementedError

    def redrawn(self) -> "JointDraws | None":
        """The same with more draws, if they are cheap and their number was not chosen."""
        return None

    def charged(self, a: int, b: int) -> Iterable[Resample]:
        """For each of the two that skipped cases of the other: the pair's values, on the other's
        cases, with those counted as its errors. A claim must hold for these too."""
        return ()

    def swapped(self, a: int, b: int) -> Floats | None:
        """Site × metric × draw: differences under random swaps of the pair's results.

        They take the place of the draws wherever they are not all NaN.
        """
        return None

    def withheld(self, a: int, b: int) -> Bools | bool:
        """What must not be tested, by (site, then the headline) × metric."""
        return False

    def alike(self, sites: Sequence[str], n_draws: int) -> Mapping[str, Floats]:
        """Method × metric × draw if all sites were alike, for those whose own noise is coarse."""
        return {}
