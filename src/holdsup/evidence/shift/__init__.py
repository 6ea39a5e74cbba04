"""Quantifiers, or one classifier's held-out probabilities, under shifts of class prevalence."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from holdsup.cards.registry import get_card
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.evidence.case_files import Wanted, table_of_cases
from holdsup.evidence.roles import recorded, roles_of
from holdsup.evidence.shift.probabilities import read_probabilities
from holdsup.evidence.splits import held_out
from holdsup.inference.claims import Claims
from holdsup.inference.composite import Composite
from holdsup.inference.estimates import Estimates
from holdsup.inference.multiple import find_baseline
from holdsup.mcda.standings import Recipe
from holdsup.options import Filtering, QuantifierOptions
from holdsup.resampling.halves import HalfSamples
from holdsup.shift.base import Quantifier
from holdsup.shift.bins import equal_bins
from holdsup.shift.checks import check_probabilities, check_same_length, encode_labels
from holdsup.shift.curves import ShiftCurves, leader_changes, summarize_classes
from holdsup.shift.lineup import line_up
from holdsup.shift.measures import amount_of_shift, measure_name
from holdsup.shift.rows import generator, sizes
from holdsup.shift.trial import Trial
from holdsup.tables.labels import excluded
from holdsup.tables.reading import read_each
from holdsup.tables.table import Origin
from holdsup.wording import count, listing


class ShiftEvidence:
    kind = "shift"

    def __init__(self, data: Any, options: QuantifierOptions) -> None:
        self._options, self._card = options, get_card(measure_name(options.error_metric))
        self.origins: tuple[Origin, ...] = ()
        self._notes: tuple[Note, ...] = ()
        self.settings: dict[str, Any] = {}
        y, stated, asked = options.y, None, options.quantifiers
        _check_form(options)
        if options.truth is not None:
            wanted = Wanted(options.predictions, [options.truth])
            table = table_of_cases(read_each(data, options), wanted).where(options.where)
            notes: list[Note] = []
            table = held_out(table, table.columns, notes).noted(*notes)
            held = read_probabilities(table, options.truth, options.predictions)
            roles = roles_of([table], truth=[options.truth], prediction=wanted.predicted(table))
            self.settings = recorded([table], roles, options)
            data, y, stated = held.probabilities, held.labels, held.classes
            self.origins, self._notes = table.origins, held.notes
        classes, codes = encode_labels(y, stated)
        named = line_up(asked, len(classes), options.classifier)
        unwanted = excluded(as_list(options.exclude), list(named))
        self._quantifiers = named = line_up(
            {n: named[n] for n in named if n not in unwanted}, len(classes)
        )
        self._baseline = find_baseline(options.baseline, list(named))
        listed = asked if isinstance(asked, list | tuple) else [asked]
        by_name = options.classifier is None and all(isinstance(q, str | None) for q in listed)
        if stored := options.truth is not None or by_name:
            data = check_probabilities(data, len(classes))
            if others := [name for name, item in named.items() if not isinstance(item, Quantifier)]:
                raise InputError(
                    f"{listing(others)} cannot work from stored probabilities. Give features and "
                    "labels, or use holdsup's own quantifiers."
                )
        check_same_length(data, codes, "probabilities" if stored else "X")
        self._rng = generator(options.seed)
        self._trial = Trial.planned(data, codes, classes, stored, named, options, self._rng)
        self._reference = np.bincount(codes, minlength=len(classes)) / len(codes)
        self._bins = equal_bins(amount_of_shift(self._trial.true, self._reference), options.n_bands)
        self.settings |= {
            "predictions": as_list(options.predictions),
            "quantifiers": list(named),
        }

    def estimate(self) -> Estimates:
        trial, card = self._trial, self._card
        estimates, failures = trial.run(self._quantifiers, self._rng)
        kept = {name: item for name, item in self._quantifiers.items() if name not in failures}
        if len(kept) < 2 or self._baseline in failures:
            raise InputError(next(iter(failures.values())))
        self._predicted = np.stack([estimates[name] for name in kept])
        self._errors = trial.errors(self._predicted, card.id)
        values = self._bins.mean(self._errors)
        draws = HalfSamples(trial, kept, self._bins, values, card, self._options, self._rng)
        draws.notes += [*self._notes, *_notes(trial, failures)]
        return Estimates.of_draws(draws, Composite([card], Recipe()))

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        found, options, trial, bins = claims.findings, self._options, self._trial, self._bins
        assert found is not None
        mean = found.values[..., 0]
        ends = np.array([(e.low, e.high) for e in found.estimates if e.site is not None])
        curves = ShiftCurves(
            methods=found.methods,
            bands=found.sites,
            band_low=bins.low,
            band_high=bins.high,
            counts=bins.counts,
            mean=mean,
            std=bins.std(self._errors),
            low=ends[:, 0].reshape(mean.shape),
            high=ends[:, 1].reshape(mean.shape),
            leader_changes=tuple(leader_changes(found, bins.middle)),
            by_class=summarize_classes(
                found.methods, list(trial.classes), trial.true, self._predicted
            ),
            error_metric=self._card.id,
            alpha=options.alpha,
            reference=self._reference,
            protocol=options.protocol,
            batch_size=int(options.batch_size),
            n_resamples=int(options.n_resamples),
            n_fitting_rows=int(sizes(trial.fitting).sum()),
            n_test_rows=int(sizes(trial.pool).sum()),
        )
        return {"shift": curves}


def _check_form(options: QuantifierOptions) -> None:
    from_table = options.y is None
    if (
        from_table != (options.truth is not None)
        or from_table != bool(as_list(options.predictions))
        or (from_table and options.classifier is not None)
    ):
        raise InputError("Give either arrays and `y`, or a table with `truth` and `predictions`.")
    if not from_table and (given := [n for n in Filtering.declared() if getattr(options, n)]):
        raise InputError(Setting(given[0]), " applies to a table, not to arrays.")


def _notes(trial: Trial, failures: Mapping[str, str]) -> list[Note]:
    notes = [
        Note("not_identifiable", f"{name} was left out. {why}") for name, why in failures.items()
    ]
    have, asked = sizes(trial.pool), trial.counts.max(0)
    if (short := have < asked).any():
        classes = listing(
            f"'{name}' ({count(n, 'row')})"
            for name, n in zip(trial.classes[short], have[short], strict=True)
        )
        notes.append(
            Note(
                "small_pool",
                f"Some samples take more rows of a class than there are to test on: {classes}. "
                "Rows repeat, so errors are larger than on new data and intervals are wide.",
            )
        )
    return notes
