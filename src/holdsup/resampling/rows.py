"""The paired bootstrap of rows, or of whole clusters, within each site."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import blake2b
from itertools import combinations, product
from typing import Any, Self

import numpy as np

from holdsup import limits
from holdsup.arrays import LANES, Bools, Floats, Ints, ratio
from holdsup.cards import Card
from holdsup.cards.registry import LOWER
from holdsup.errors import Note
from holdsup.inference.draws import FEW, JointDraws, Resample
from holdsup.inference.intervals import trials_like
from holdsup.items import Items
from holdsup.metrics.closed_form import Measured, measured
from holdsup.metrics.formula import Formula, Metric
from holdsup.options import Drawing, Parallelism
from holdsup.resampling.counts import Job
from holdsup.resampling.dealing import alike_values
from holdsup.resampling.ordering import lay_out
from holdsup.resampling.permutation import Swaps
from holdsup.resampling.row_notes import resampled, small_site_notes, undefined_notes
from holdsup.resampling.scored import Scored, measure, stack
from holdsup.resampling.shared_cases import Overlaps, gap_notes, moved_to
from holdsup.resampling.skips import all_charged, charged
from holdsup.resampling.workers import run_draws
from holdsup.scores import merit
from holdsup.wording import count

SCORED_ROWS = 500_000_000
_GROUPS = 4 * LANES
"""The units are left out in so many groups, to tell the skew of the noise."""
_CHEAP, _AFFORDABLE = 1_000_000_000, 10_000_000_000
"""Steps of about a nanosecond: one for each row that is scored in a draw."""
_HELD_COST, _SETUP_COST = 200, 10_000
_FEW_FOR_LOSSES = 6
_OFTEN_TIED = 200
"""On this many rows or fewer, two classifiers often get the same number right."""
_DEALT_ROWS = 1_000
_DRAWN_AT_ONCE = 2**25
"""Values held for the pairs whose cases differ. More pairs take another run of the same draws."""


class RowBootstrap(JointDraws):
    """Every model on its own cases, and on those that it shares with each rival.

    Sites that are too small for a bootstrap are tested by permutation.
    """

    def __init__(
        self, items: Items, metrics: Sequence[Metric], options: Drawing, *, charge: bool = False
    ) -> None:
        """To `charge` is to count a model's skipped cases against its claims."""
        super().__init__(items.methods, items.sites, [metric.card for metric in metrics], options)
        self.items, self._metrics, self._charge = items, metrics, charge
        self.formulas = [metric.formula for metric in metrics]
        self.complete = all(output.present is None for output in items.outputs)
        self.weighted_by = [
            "the sample weights of " * (items.weight is not None)
            + (formula.denominator.name if formula.denominator else items.noun)
            for formula in self.formulas
        ]
        self.notes += [*items.notes, *gap_notes(items)]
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
        self._draws: dict[Scored, Floats] = {}
        self._influence: dict[Scored, Floats] = {}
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
            short = stack("short_of_events", self._all, self._and_overall)
            short &= stack("sizes", self._all, self._and_overall)[..., None] > 0
            permuted = (few & ~short)[:, :-1].any(axis=(0, 2))
            self.notes += small_site_notes(items, metrics, permuted, short.any(axis=0))

    def redrawn(self) -> Self | None:
        more, methods = self.options.more_draws, len(self.methods)
        scored = len(self.items) * (methods if self.complete else methods**2) * len(self.cards)
        held = (len(self.pairs) + methods) * (len(self.sites) + 1) * len(self.cards)
        if not (more and self._threadsafe) or (scored + _HELD_COST * held) * more > _CHEAP:
            return None
        options = replace(self.options, n_draws=more)
        other = type(self)(self.items, self._metrics, options, charge=self._charge)
        other.resampled, other.no_sample = self.resampled, self.no_sample
        return other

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

    def _cases_key(self, *methods: int) -> bytes:
        """Equal for two sets of methods if they have the same cases in common."""
        keep = self.items.cases_of(*methods)
        return b"" if keep is None or keep.all() else blake2b(np.packbits(keep).data).digest()

    @cached_property
    def _overlaps(self) -> Overlaps:
        return Overlaps.of(self.layout, self.items, self.formulas)

    def _measure_all(self) -> None:
        """Each model once for each set of cases that it is compared on, as far as time allows.

        Past that, the pairs that share nearly all their cases borrow the noise of their own.
        """
        items, methods = self.items, range(len(self.methods))
        limits.check_size("Rows × models", len(items) * len(methods), SCORED_ROWS, "Compare fewer.")
        own = {(m, m): self._cases_key(m) for m in methods}
        differing = [(a, b) for a, b in combinations(methods, 2) if own[a, a] != own[b, b]]
        keys = {pair: self._cases_key(*pair) for pair in differing}

        def tasks() -> dict[tuple[int, bytes], tuple[int, int]]:
            return {(m, key): pair for pair, key in (own | keys).items() for m in pair}

        further = (len(tasks()) - len(methods)) * (len(items) + _SETUP_COST)
        if further * self.options.n_draws > _AFFORDABLE:
            keys = {pair: key for pair, key in keys.items() if not self._overlaps.are_near(*pair)}
        if len(tasks()) * len(items) > SCORED_ROWS:
            keys = {}
        clustered = items.cluster is not None
        scored = {
            (m, key): measure(self.layout.rows(m, items.cases_of(*pair)), self.formulas, clustered)
            for (m, key), pair in tasks().items()
        }
        self._all, self._own = list(scored.values()), [scored[m, own[m, m]] for m in methods]
        self._shared = {pair: [scored[m, key] for m in pair] for pair, key in keys.items()}
        self._borrowing = set(differing) - set(keys)
        if self._borrowing and self.uses_draws:
            message = (
                f"For speed, {count(len(self._borrowing), 'pair')} with different cases took the "
                "noise of each model's own cases, which makes their intervals a little wider."
            )
            self.notes.append(Note("noise_of_own_cases", message))

    def _of_pair(self, a: int, b: int) -> list[Scored]:
        return self._shared.get((a, b), [self._own[a], self._own[b]])

    def _draw(self, wanted: Sequence[Scored], first_pair: int = 0) -> None:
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

    def _left_out(self, batch: Sequence[Scored]) -> list[Floats]:
        """By how much each value falls without each group of units. No pair, no need."""
        units, parts = int(self.layout.strata[-1]), []
        for start in range(0, min(_GROUPS, units) if self.pairs else 1, LANES):
            counts = np.ones((units, LANES), np.uint8)
            for lane in range(LANES):
                counts[start + lane :: _GROUPS, lane] = 0
            parts.append([item.values[..., None] - item.scorer(counts) for item in batch])
        return [np.nan_to_num(np.concatenate(own, axis=-1)) for own in zip(*parts, strict=True)]

    def pair(self, a: int, b: int) -> Resample:
        pair, widening = self._on_shared_cases(a, b, drawn=True), self.items.widening
        if not widening:
            return pair
        factor = widening["differences"] / self._widening
        pooled = pair.pooled and replace(
            pair.pooled, widening=factor * np.asarray(pair.pooled.widening)
        )
        return replace(pair, widening=factor * np.asarray(pair.widening), pooled=pooled)

    def pair_values(self, a: int, b: int) -> Resample:
        return self._on_shared_cases(a, b, drawn=False)

    def _on_shared_cases(self, a: int, b: int, drawn: bool) -> Resample:
        """If not `drawn`, the one draw of a pair whose cases differ is its values."""
        if (a, b) in self._borrowing:
            return moved_to(self._sample(self._of_pair(a, b), drawn), self._overlaps.pair(a, b))
        if (scored := self._shared.get((a, b))) is None:
            return super().pair(a, b)
        if drawn and not all(item in self._draws for item in scored):
            self._draw(scored, self.pairs.index((a, b)))
        return self._sample(scored, drawn)

    @property
    def _charged_card(self) -> Card:
        return next((card for card in self.cards if card.target is not None), self.cards[0])

    @cached_property
    def _charged_overlaps(self) -> Overlaps:
        merits = merit(np.array([own.values[-1, 0] for own in self._own]), self.cards[0])
        filled = all_charged(self.items, np.argsort(-merits).tolist(), self._charged_card)
        return Overlaps.of(replace(self.layout, data=filled), self.items, self.formulas)

    def charged(self, a: int, b: int) -> Iterator[Resample]:
        items, clustered = self.items, self.items.cluster is not None
        for model, rival, turn in ((a, b, 1), (b, a, -1)) if self._charge else ():
            if (a, b) in self._borrowing:
                sizes, both = self._overlaps.sizes, (self._charged_overlaps, self._overlaps)
                if sizes[model, rival, -1] < sizes[rival, rival, -1]:
                    parts = (
                        (own[model, rival], other[rival, rival])
                        for own, other in zip(*both, strict=True)
                    )
                    on_rivals = Overlaps(*(np.array(part[::turn]) for part in parts))
                    yield moved_to(self._sample([self._own[rival]] * 2, drawn=False), on_rivals)
            elif output := charged(items, model, rival, self._charged_card):
                layout = replace(self.layout, data=replace(items, outputs=(output,)))
                own = measure(layout.rows(0, items.cases_of(rival)), self.formulas, clustered)
                yield self._sample([own, self._own[rival]][::turn], drawn=False)

    def _at(self, scored: Sequence[Scored], sites: Ints, drawn: bool) -> Resample:
        position = {site: index for index, site in enumerate(sites.tolist())}
        values = stack("values", scored, sites)
        return Resample(
            values,
            np.stack([self._draws[item][sites] for item in scored]) if drawn else values[..., None],
            stack("sizes", scored, sites),
            stack("events", scored, sites) if self.items.truth.binary else None,
            stack("mass", scored, sites),
            stack("units", scored, sites) - 1,
            widening=self._widening,
            bias=stack("bias", scored, sites),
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

    def _sample(self, scored: Sequence[Scored], drawn: bool) -> Resample:
        """By site, with all rows together."""
        by_site = self._at(scored, self.layout.place, drawn)
        pooled = self._at(scored, self._and_overall[-1:], drawn)
        if self.independent_sites:
            # Resampling within sites costs a degree of freedom for each of them.
            units = stack("all_units", scored, self.layout.place)[..., None]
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
        units, row_units = (stack(name, self._own, sites) for name in ("units", "row_units"))
        trials = np.nan_to_num(trials_like(sample, self.cards, self.options.alpha))
        # A handful of rows can look far steadier than they are.
        trials = np.where(row_units <= FEW, np.minimum(trials, 2 * row_units), trials)
        proportion = np.array([formula.proportion for formula in self.formulas])
        trials = np.where(proportion, np.minimum(trials, row_units), trials)
        # Nor do the draws know of events that did not occur.
        trials = np.where(stack("short_of_events", self._own, sites), 0, trials)
        bounded = ~np.isnan(sample.values) & [card.bounded for card in self.cards]
        # No quantity between 0 and 1 varies more than a coin does.
        return np.where(bounded, np.maximum(trials, units / self._widening**2), np.nan)

    def _few(self, scored: Sequence[Scored]) -> Any:
        """Model × (site, then all rows) × metric. All rows count only if they are the headline."""
        defined = ~np.isnan(stack("values", scored, self._and_overall))
        defined[:, -1] &= self._ratios
        # Swaps take a rare large loss for either model's, so Student's t errs less, once there are
        # enough units for the draws to have tails.
        classes = bool(self.items.truth.classes)
        losses = [
            not card.bounded and card.target is None and not (classes and card.range[0] is None)
            for card in self.cards
        ]
        most = np.where(losses, _FEW_FOR_LOSSES, FEW)
        small = defined & (stack("units", scored, self._and_overall) <= most)
        if not self.independent_sites:
            # Swaps and resamples are drawn apart, and cannot be mixed among sites that share units.
            small[:, :-1] = defined[:, :-1] & small[:, :-1].any(axis=(0, 1))
        return small

    def swapped(self, a: int, b: int) -> Floats | None:
        small = self._few(self._of_pair(a, b)).any(axis=0)
        return self._swaps.differences(a, b, small) if small.any() else None

    def withheld(self, a: int, b: int) -> Bools:
        return stack("short_of_events", self._of_pair(a, b), self._and_overall).any(axis=0)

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
