"""The paired bootstrap of rows, or of whole clusters, within each site."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any, Self

import numpy as np

from holdsup import limits
from holdsup.arrays import LANES, Bools, Floats, Ints, ratio
from holdsup.cards.registry import LOWER
from holdsup.inference.draws import FEW, Resample
from holdsup.inference.intervals import trials_like
from holdsup.items import Items
from holdsup.metrics.closed_form import Measured, measured
from holdsup.metrics.formula import Formula, Metric, Scorer, mean_score
from holdsup.metrics.sums import ONCE, Rows
from holdsup.metrics.support import short_of_events, support, why_undefined
from holdsup.options import Drawing, Parallelism
from holdsup.resampling.counts import Job
from holdsup.resampling.dealing import alike_values
from holdsup.resampling.ordering import lay_out
from holdsup.resampling.permutation import Swaps
from holdsup.resampling.row_notes import resampled, small_site_notes, undefined_notes
from holdsup.resampling.shared_cases import GROUPS, ItemDraws
from holdsup.resampling.skips import charged
from holdsup.resampling.workers import run_draws

SCORED_ROWS = 500_000_000
_FEW_FOR_LOSSES = 6
_OFTEN_TIED = 200
"""On this many rows or fewer, two classifiers often get the same number right."""
_DEALT_ROWS = 1_000
_DRAWN_AT_ONCE = 2**25
"""Values held for the pairs whose cases differ. More pairs take another run of the same draws."""


@dataclass(frozen=True, eq=False)
class _Scored:
    """One model on one set of cases. Arrays run over the layout's sites, then all rows."""

    scorer: Scorer
    values: Floats
    sizes: Ints
    events: Ints
    mass: Floats
    units: Floats
    row_units: Floats
    all_units: Floats
    short_of_events: Bools
    bias: Floats
    reasons: dict[tuple[int, int], str]


def _measure(rows: Rows, formulas: Sequence[Formula], clustered: bool) -> _Scored:
    scorer = Scorer(rows, formulas)
    values, site = scorer(ONCE)[..., 0], rows.site

    def total(terms: np.ndarray | None) -> np.ndarray:
        by_site = np.bincount(site, terms, len(rows.bounds) - 1)
        return np.append(by_site, by_site.sum())

    row_units = support(rows, formulas, clustered=False)
    return _Scored(
        scorer,
        values,
        total(None),
        total(rows.truth.codes if rows.truth.binary else None),
        scorer.masses(total(rows.weight)),
        support(rows, formulas, clustered=True) if clustered else row_units,
        row_units,
        support(rows, [mean_score()], clustered)[:, 0],
        short_of_events(rows, formulas, clustered),
        np.column_stack([r.bias(rows) if r.bias else np.zeros(len(values)) for r in formulas]),
        {
            (s, k): why_undefined(formulas[k], rows, s)
            for s, k in np.argwhere(np.isnan(values)).tolist()
        },
    )


def _stack(name: str, scored: Sequence[_Scored], sites: Ints) -> Any:
    return np.stack([getattr(item, name)[sites] for item in scored])


class RowBootstrap(ItemDraws):
    """Every model on its own cases, and on those that it shares with each rival.

    Sites that are too small for a bootstrap are tested by permutation.
    """

    def __init__(
        self, items: Items, metrics: Sequence[Metric], options: Drawing, *, charge: bool = False
    ) -> None:
        """To `charge` is to count a model's skipped cases against its claims."""
        super().__init__(items, metrics, options)
        self._charge = charge
        self.layout = layout = lay_out(
            items, losses=items.scored and self.cards[0].polarity == LOWER
        )
        self.independent_sites, self.resampled = layout.sites_apart, resampled(layout)
        self._and_overall = np.r_[layout.place, len(layout.place)]
        self._threadsafe = all(metric.compiled for metric in metrics)
        self._ratios = np.array([formula.denominator is not None for formula in self.formulas])
        self._widening = np.array([items.widening.get(m.widened_as, 1.0) for m in metrics])
        self._last_rows: tuple[int, Any] = -1, None
        self._closed: dict[tuple[int, Formula, bool], Measured] = {}
        self._measure_all()
        self._draws: dict[_Scored, Floats] = {}
        self._influence: dict[_Scored, Floats] = {}
        self.units = float(layout.strata[-1]), items.noun if items.cluster is None else "groups"
        self._draw(self._own)
        own = self._sample(self._own, drawn=True)
        self.by_site = replace(
            own,
            trials=self._trials(own, layout.place),
            pooled=own.pooled
            and replace(own.pooled, trials=self._trials(own.pooled, self._and_overall[-1:])),
        )
        few = self._few(self._all)
        self._small = few.any(axis=(0, 2))
        swapped_sites = (self._small[:-1] | self._small[-1])[np.argsort(layout.place)]
        self._swaps = Swaps(layout, self.formulas, swapped_sites, options.n_draws, options.seed)
        self.notes += undefined_notes(items, own, metrics)
        if len(items.methods) > 1:
            short = _stack("short_of_events", self._all, self._and_overall)
            short &= _stack("sizes", self._all, self._and_overall)[..., None] > 0
            permuted = (few & ~short)[:, :-1].any(axis=(0, 2))
            self.notes += small_site_notes(items, metrics, permuted, short.any(axis=0))

    def _like(self, options: Drawing) -> Self:
        return type(self)(self.items, self._metrics, options, charge=self._charge)

    @property
    def alone(self) -> Resample:
        # A skewed mean's interval needs the shape of the pooled draws, not only their spread.
        means = np.asarray(self.by_site.skewed) & [card.target is None for card in self.cards]
        return replace(self.by_site, ratios=self._ratios | means)

    def closed_form(self, method: int, metric: Metric, pooled: bool = False) -> Measured:
        """At the sites, in the data's order, or for all rows together.

        It is fastest to ask for one method after another.
        """
        key, items = (method, metric.formula, pooled), self.items
        if key not in self._closed:
            if self._last_rows[0] != method:
                self._last_rows = method, self.layout.rows(method, items.cases_of(method))
            rows = self._last_rows[1]
            clustered, widening = (
                items.cluster is not None,
                items.widening.get(metric.widened_as, 1.0),
            )
            found = measured(rows, metric, clustered, self.options.alpha, widening, pooled)
            self._closed[key] = found if pooled else found.at(self.layout.place)
        return self._closed[key]

    def closed_forms(self) -> Floats:
        found = np.full((2, *self.by_site.values.shape), np.nan)
        for (k, metric), m in product(enumerate(self._metrics), range(len(self.methods))):
            if metric.formula.influence and self.items.truth.binary:
                own = self.closed_form(m, metric)
                found[:, m, :, k] = own.errors, own.trials
        return found

    def _measure_all(self) -> None:
        """Each model once for each set of cases that it is compared on."""
        items, methods = self.items, range(len(self.methods))
        differing = [pair for pair in combinations(methods, 2) if not self.same_cases(*pair)]
        keys = {pair: self.cases_key(*pair) for pair in [*((m, m) for m in methods), *differing]}
        tasks = {(m, key): pair for pair, key in keys.items() for m in pair}
        limits.check_size(
            "Rows × models (counting a model again for each rival with other cases)",
            len(items) * len(tasks),
            SCORED_ROWS,
            "Compare fewer models, or keep only the cases that all of them predict.",
        )
        scored = {
            (m, key): _measure(
                self.layout.rows(m, items.cases_of(*pair)), self.formulas, items.cluster is not None
            )
            for (m, key), pair in tasks.items()
        }
        self._all, self._own = list(scored.values()), [scored[m, keys[m, m]] for m in methods]
        self._shared = {pair: [scored[m, keys[pair]] for m in pair] for pair in differing}

    def _of_pair(self, a: int, b: int) -> list[_Scored]:
        return self._shared.get((a, b), [self._own[a], self._own[b]])

    def _draw(self, wanted: Sequence[_Scored], first_pair: int = 0) -> None:
        """Draw these and, as far as there is room, what the pairs from this one on will need."""
        options = self.options
        kept = {item: self._draws[item].copy() for item in self._own if item in self._draws}
        later = (item for pair in self.pairs[first_pair:] for item in self._shared.get(pair, ()))
        room = _DRAWN_AT_ONCE // (self._own[0].values.size * options.n_draws)
        batch = [item for item in dict.fromkeys([*wanted, *later]) if item not in kept]
        batch, self._draws = batch[: max(room, len(wanted))], kept
        job = Job([item.scorer for item in batch], self.layout.strata, options.seed)
        draws = run_draws(job, options.n_draws, Parallelism.within(options), self._threadsafe)
        self._influence = {item: self._influence[item] for item in kept}
        self._draws |= zip(batch, draws, strict=True)
        self._influence |= zip(batch, self._left_out(batch), strict=True)

    def _left_out(self, batch: Sequence[_Scored]) -> list[Floats]:
        """By how much each value falls without each group of units. No pair, no need."""
        units, parts = int(self.layout.strata[-1]), []
        for start in range(0, min(GROUPS, units) if self.pairs else 1, LANES):
            counts = np.ones((units, LANES), np.uint8)
            for lane in range(LANES):
                counts[start + lane :: GROUPS, lane] = 0
            parts.append([item.values[..., None] - item.scorer(counts) for item in batch])
        return [np.nan_to_num(np.concatenate(own, axis=-1)) for own in zip(*parts, strict=True)]

    def pair(self, a: int, b: int) -> Resample:
        pair, widening = super().pair(a, b), self.items.widening
        if not widening:
            return pair
        factor = widening["differences"] / self._widening
        pooled = pair.pooled and replace(
            pair.pooled, widening=factor * np.asarray(pair.pooled.widening)
        )
        return replace(pair, widening=factor * np.asarray(pair.widening), pooled=pooled)

    def on_shared_cases(self, a: int, b: int, drawn: bool) -> Resample:
        scored = self._shared[a, b]
        if drawn and not all(item in self._draws for item in scored):
            self._draw(scored, self.pairs.index((a, b)))
        return self._sample(scored, drawn)

    def charged(self, a: int, b: int) -> Iterator[Resample]:
        items, clustered = self.items, self.items.cluster is not None
        card = next((card for card in self.cards if card.target is not None), self.cards[0])
        for model, rival in ((a, b), (b, a)) if self._charge else ():
            if output := charged(items, model, rival, card):
                layout = replace(self.layout, data=replace(items, outputs=(output,)))
                own = _measure(layout.rows(0, items.cases_of(rival)), self.formulas, clustered)
                yield self._sample([own, self._own[rival]][:: 1 if model == a else -1], drawn=False)

    def _at(self, scored: Sequence[_Scored], sites: Ints, drawn: bool) -> Resample:
        position = {site: index for index, site in enumerate(sites.tolist())}
        values = _stack("values", scored, sites)
        return Resample(
            values,
            np.stack([self._draws[item][sites] for item in scored]) if drawn else values[..., None],
            _stack("sizes", scored, sites),
            _stack("events", scored, sites) if self.items.truth.binary else None,
            _stack("mass", scored, sites),
            _stack("units", scored, sites) - 1,
            widening=self._widening,
            bias=_stack("bias", scored, sites),
            influence=np.stack([self._influence[item][sites] for item in scored])
            if drawn
            else None,
            skewed=[formula.skewed for formula in self.formulas],
            reasons={
                (m, position[s], k): reason
                for m, item in enumerate(scored)
                for (s, k), reason in item.reasons.items()
                if s in position
            },
        )

    def _sample(self, scored: Sequence[_Scored], drawn: bool) -> Resample:
        """By site, with all rows together."""
        by_site = self._at(scored, self.layout.place, drawn)
        pooled = self._at(scored, self._and_overall[-1:], drawn)
        if self.independent_sites:
            # Resampling within sites costs a degree of freedom for each of them.
            units = _stack("all_units", scored, self.layout.place)[..., None]
            kept = ratio(np.maximum(units - 1, 0).sum(axis=1), units.sum(axis=1) - 1, 1.0)[:, None]
            on_rows = np.array([formula.rests_on == "rows" for formula in self.formulas])
            within = np.minimum(
                by_site.site_freedom.sum(axis=1, keepdims=True), pooled.site_freedom
            )
            freedom = np.where(on_rows, within, pooled.site_freedom * np.minimum(kept, 1))
            thin = replace(pooled, freedom=freedom, widening=1.0)
            wanted = np.sqrt(ratio(pooled.site_freedom + 1, freedom, 1.0))
            pooled = replace(thin, widening=wanted / thin.stretch * self._widening)
        return replace(by_site, pooled=pooled, ratios=self._ratios)

    def _trials(self, sample: Resample, sites: Ints) -> Floats:
        """For a bounded metric, how many trials have a proportion that varies as its draws do."""
        units, row_units = (_stack(name, self._own, sites) for name in ("units", "row_units"))
        trials = np.nan_to_num(trials_like(sample, self.cards, self.options.alpha))
        # A handful of rows can look far steadier than they are.
        trials = np.where(row_units <= FEW, np.minimum(trials, 2 * row_units), trials)
        proportion = np.array([formula.proportion for formula in self.formulas])
        trials = np.where(proportion, np.minimum(trials, row_units), trials)
        # Nor do the draws know of events that did not occur.
        trials = np.where(_stack("short_of_events", self._own, sites), 0, trials)
        bounded = ~np.isnan(sample.values) & [card.bounded for card in self.cards]
        # No quantity between 0 and 1 varies more than a coin does.
        return np.where(bounded, np.maximum(trials, units / self._widening**2), np.nan)

    def _few(self, scored: Sequence[_Scored]) -> Any:
        """Model × (site, then all rows) × metric. All rows count only if they are the headline."""
        defined = ~np.isnan(_stack("values", scored, self._and_overall))
        defined[:, -1] &= self._ratios
        # Swaps take a rare large loss for either model's, so Student's t errs less, once there are
        # enough units for the draws to have tails.
        classes = bool(self.items.truth.classes)
        losses = [
            not card.bounded and card.target is None and not (classes and card.range[0] is None)
            for card in self.cards
        ]
        most = np.where(losses, _FEW_FOR_LOSSES, FEW)
        small = defined & (_stack("units", scored, self._and_overall) <= most)
        if not self.independent_sites:
            # Swaps and resamples are drawn apart, and cannot be mixed among sites that share units.
            small[:, :-1] = defined[:, :-1] & small[:, :-1].any(axis=(0, 1))
        return small

    def swapped(self, a: int, b: int) -> Floats | None:
        small = self._few(self._of_pair(a, b)).any(axis=0)
        return self._swaps.differences(a, b, small) if small.any() else None

    def withheld(self, a: int, b: int) -> Bools:
        return _stack("short_of_events", self._of_pair(a, b), self._and_overall).any(axis=0)

    def alike(self, sites: Sequence[str], n_draws: int) -> dict[str, Floats]:
        rows = self.by_site.cases.max(axis=0)
        counted = any(f.takes == "labels" or f.proportion for f in self.formulas)
        # Quantities do not tie, and dealing would mix the scales of their sites.
        classes = counted or any(f.takes in ("scores", "probabilities") for f in self.formulas)
        coarse = classes & self._small[:-1] & (rows <= _DEALT_ROWS)
        coarse |= counted & (rows <= _OFTEN_TIED)
        if not len(dealt := np.flatnonzero(coarse & np.isin(self.sites, sites))):
            return {}
        values = alike_values(self.layout, self.formulas, dealt, n_draws, self.options.seed)
        return {self.sites[site]: values[:, index] for index, site in enumerate(dealt)}
