"""From point estimates and joint draws to Evidence."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, compress

import numpy as np

from holdsup import limits
from holdsup.arrays import TIE, Bools, Floats, observed_mean
from holdsup.cards import Card
from holdsup.errors import InputError, Note, check_choice
from holdsup.inference.composite import Composite, directions
from holdsup.inference.evidence import COMPOSITE, Difference, Evidence, Reversal
from holdsup.inference.family import (
    Band,
    Contrast,
    contrast_of,
    max_t_band,
    with_composite,
)
from holdsup.inference.resample import (
    Resample,
    card_ends,
    estimates_of,
    headline_of,
    intervals,
    shares,
)
from holdsup.inference.variation import noise_ceiling, spreads_of
from holdsup.scores import merit
from holdsup.wording import count, listing

__all__ = ["Composite", "Resample", "Study", "check_family", "estimates_of", "weigh_evidence"]

DIFFERENCES = 1_000_000


@dataclass(frozen=True)
class Study:
    """What was measured, and how it was resampled.

    - `pooled` has one site: all rows together. Without it, the headline stands for them.
    - `shared[a, b]`, for method indices a < b, is the pair on only the cases that both have, from
      the same draws. A pair that is not listed has all its cases in common.
    - `swapped(a, b)` gives site × metric × draw differences under random swaps of the pair's
      results. They replace the bootstrap for that pair wherever they are not all NaN.
    - `withheld(a, b)` marks, by (site, then the headline) × metric, what must not be tested.
    - `independent_sites` says that each site was resampled apart, so degrees of freedom add up.
    - `sampled_sites` says that the sites stand for others, so a new one can be predicted.
    """

    methods: Sequence[str]
    sites: Sequence[str]
    metrics: Sequence[Card]
    by_site: Resample
    resampled: str
    pooled: Resample | None = None
    shared: Mapping[tuple[int, int], Resample] = field(default_factory=dict)
    swapped: Callable[[int, int], Floats | None] | None = None
    withheld: Callable[[int, int], Bools] | None = None
    independent_sites: bool = False
    sampled_sites: bool = True
    notes: Sequence[Note] = ()

    def pair(self, a: int, b: int) -> Resample:
        return self.shared[a, b] if (a, b) in self.shared else self.by_site.of_pair(a, b)


def check_family(
    methods: Sequence[str], cells: int, n_draws: int, alpha: float, baseline: str | None
) -> None:
    """Refuse, before any resampling, what cannot be tested. `cells` is sites × metrics."""
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1; got {alpha}.")
    if (n_draws + 1) * alpha < 1:
        raise InputError(
            f"{count(n_draws, 'draw')} cannot show a difference at alpha = {alpha}. "
            f"Use at least {int(np.ceil(1 / alpha))}, and better {int(np.ceil(50 / alpha)):,}."
        )
    if baseline is not None:
        check_choice("baseline", baseline, methods)
    pairs = len(methods) * (len(methods) - 1) // 2 if baseline is None else len(methods) - 1
    limits.check_size(
        "Methods × sites × metrics × draws",
        len(methods) * cells * n_draws,
        limits.CELLS // 2,
        "Use fewer draws or metrics, or merge sites.",
    )
    limits.check_size(
        "Pairs × sites × metrics", pairs * cells, DIFFERENCES, "Name a baseline, or merge sites."
    )


def _on_shared_cases(study: Study, headline: Floats) -> tuple[Floats, Floats]:
    """Site and headline values in which an incomplete method is placed by paired differences."""
    sample = study.by_site
    own = np.concatenate([sample.values, headline[:, None]], axis=1)
    cases = sample.cases[..., None] * ~np.isnan(sample.values)
    cases = np.concatenate([cases, cases.sum(axis=1, keepdims=True)], axis=1)
    anchor = (cases == cases.max(axis=0)) & (cases > 0)
    if not study.shared and (anchor | (cases == 0)).all():
        return sample.values, headline
    total, anchors = np.where(anchor, own, 0.0), anchor * 1.0
    for a, b in combinations(range(len(own)), 2):
        if (a, b) in study.shared:
            values, mass = study.shared[a, b].values, study.shared[a, b].site_mass
        else:
            values, mass = sample.values[[a, b]], sample.site_mass[[a, b]]
        by_site = values[0] - values[1]
        gap = np.vstack([by_site, observed_mean(by_site, 0, shares(by_site, mass.min(axis=0)))])
        for method, rival, step in ((a, b, gap), (b, a, -gap)):
            known = anchor[rival] & ~np.isnan(step)
            total[method] += np.where(known, own[rival] + step, 0.0)
            anchors[method] += known
    placed = np.where(anchors > 0, total / np.maximum(anchors, 1), own)
    placed = np.where(np.abs(placed - own) <= TIE * np.abs(own), own, placed)
    placed = np.clip(placed, *card_ends(study.metrics))
    return placed[:, :-1], placed[:, -1]


def _records(
    study: Study, pairs: Sequence[tuple[int, int]], band: Band, alpha: float
) -> Iterator[Difference]:
    signs = directions(study.metrics)
    labels = [
        (site, card.id, sign)
        for site in (*study.sites, None)
        for card, sign in zip(study.metrics, signs, strict=True)
    ]
    if len(study.metrics) > 1:
        labels.append((None, COMPOSITE, 1.0))
    for row, (a, b) in enumerate(pairs):
        names = study.methods[a], study.methods[b]
        for column, (site, metric, sign) in enumerate(labels):
            at = row, column
            difference = float(band.difference[at])
            test = "paired permutation" if band.permuted[at] else "paired bootstrap"
            yield Difference(
                *names,
                metric,
                site,
                difference,
                float(band.low[at]),
                float(band.high[at]),
                float(band.p[at]),
                float(band.p_adjusted[at]),
                bool(band.p_adjusted[at] <= alpha),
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


def _pooled_note(
    methods: Sequence[str], card: Card, headline: Floats, pooled: Floats
) -> Iterator[Note]:
    def leaders(scores: Floats) -> list[str]:
        turned = merit(scores, card)
        best = np.fmax.reduce(turned)
        return list(compress(methods, turned >= best - TIE * abs(best)))

    within, together = leaders(headline), leaders(pooled)
    if within and together and not set(within) & set(together):
        yield Note(
            "pooled_leader_differs",
            f"With all rows pooled, {listing(together)} would lead on {card.id}, not "
            f"{listing(within)}. A pooled figure also rewards telling the sites apart, so the "
            "ranking uses the mean within sites.",
        )


def weigh_evidence(
    study: Study,
    *,
    alpha: float = 0.05,
    baseline: str | None = None,
    composite: Composite | None = None,
) -> Evidence:
    """Estimates and one family of paired differences: all pairs, or those with `baseline`."""
    from scipy.special import ndtri

    methods, sites, cards = tuple(study.methods), tuple(study.sites), tuple(study.metrics)
    sample, composite = study.by_site, composite or Composite()
    n_draws = sample.draws.shape[-1]
    check_family(methods, len(sites) * len(cards), n_draws, alpha, baseline)
    mean = headline_of(sample, study.independent_sites)
    pooled = study.pooled or mean
    values, by_metric = _on_shared_cases(study, mean.values[:, 0])
    headline = composite.scores(by_metric, cards)
    # What a method's missing cases did to its mean over sites, they did to its pooled figure.
    moved = np.nan_to_num(by_metric - mean.values[:, 0]) if study.shared else 0.0
    together = composite.scores(np.clip(pooled.values[:, 0] + moved, *card_ends(cards)), cards)
    slopes = composite.slopes(by_metric, cards)

    def contrast(a: int, b: int) -> Contrast:
        swapped = study.swapped(a, b) if study.swapped else None
        found = contrast_of(study.pair(a, b), cards, swapped, study.independent_sites)
        if study.withheld:
            found = replace(found, freedom=np.where(study.withheld(a, b), 0.0, found.freedom))
        if len(cards) == 1:
            return found
        gap = headline[a] - headline[b]
        return with_composite(found, slopes, 0.0 if abs(gap) <= TIE else gap)

    pairs = [
        (a, b)
        for a, b in combinations(range(len(methods)), 2)
        if baseline in (None, methods[a], methods[b])
    ]
    differences: tuple[Difference, ...] = ()
    if pairs:
        band = max_t_band((contrast(a, b) for a, b in pairs), n_draws, alpha)
        differences = tuple(_records(study, pairs, band, alpha))
    low, high = intervals(sample, cards, alpha)
    errors = (high - low) / (2 * ndtri(1 - alpha / 2))
    return Evidence(
        methods=methods,
        sites=sites,
        metrics=cards,
        values=values,
        sizes=sample.cases.max(axis=0).astype(np.int64),
        headline_metric=composite.card(cards),
        headline=headline,
        pooled=together,
        estimates=estimates_of(pooled, methods, [None], cards, alpha)
        + estimates_of(sample, methods, sites, cards, alpha),
        headline_estimates=estimates_of(mean, methods, [None], cards, alpha),
        differences=differences,
        reversals=_reversals(differences),
        noise_ceiling=noise_ceiling(sample, values, cards, composite, alpha),
        spreads=spreads_of(
            sample.values, errors, methods, sites, cards, alpha if study.sampled_sites else None
        ),
        resampled=study.resampled,
        alpha=alpha,
        n_draws=n_draws,
        baseline=baseline,
        notes=(*study.notes, *_pooled_note(methods, composite.card(cards), headline, together)),
    )
