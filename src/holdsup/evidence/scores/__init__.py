"""Benchmark scores: a value for each method, dataset, metric and repeat."""

from dataclasses import replace
from typing import Any

from holdsup import limits
from holdsup.errors import InputError, Setting
from holdsup.evidence.choices import metric_weights, weights_by_dataset
from holdsup.evidence.scores.features import features_in
from holdsup.evidence.scores.gaps import gap_notes, without_unranked
from holdsup.evidence.scores.reading import scores_in
from holdsup.inference.claims import Claims
from holdsup.inference.estimates import Estimates
from holdsup.learn.explanation import explain_rankings
from holdsup.mcda.standings import Recipe, Standings
from holdsup.options import Reading, ScoreOptions, ScoreReading
from holdsup.rankings.bradley_terry import bradley_terry
from holdsup.rankings.convert import to_dense
from holdsup.scores import Scores
from holdsup.tables.reading import read_each, read_one
from holdsup.tables.table import Origin, Table, stack


class ScoreEvidence:
    kind = "scores"

    def __init__(self, source: Any, options: ScoreOptions) -> None:
        self._options = options
        choices = options.aggregation, options.normalization, options.scale, options.missing
        recipe = Recipe("equal", *choices, options.pool)
        self.origins: tuple[Origin, ...] = ()
        if not isinstance(source, Scores):
            table = stack(read_each(source, options))
            scores, self.origins = scores_in(table, options), table.origins
        elif not any(getattr(options, n) for n in ScoreReading.declared() if n != "missing"):
            scores = source
        else:
            raise InputError(
                "Scores are already read. Pass the options for reading to read_scores."
            )
        size = len(scores.methods) ** 2 * len(scores.datasets)
        limits.check_size(
            "Methods² × datasets", size, limits.PAIRED_CELLS, "Compare fewer at a time."
        )
        recipe = replace(
            recipe,
            weights=metric_weights(options.weights, scores.cards),
            dataset_weights=weights_by_dataset(options.dataset_weights, scores.datasets),
        )
        self._standings, left_out = without_unranked(Standings(scores, recipe))
        self._notes = [*scores.notes, *left_out]
        usual_test = "wilcoxon" if len(scores.cards) > 1 or scores.cards[0].bounded else "sign"
        self.settings: dict[str, Any] = vars(recipe) | {
            "test": usual_test if options.test == "auto" else options.test,
            "repeats": scores.values.shape[3],
        }
        self._features = None if options.features is None else _features_table(options)
        if self._features is not None:
            self.origins += self._features.origins
            self.settings |= {
                "features": self._features.label,
                "features_sheet": options.features_sheet,
            }

    def estimate(self) -> Estimates:
        standings, notes = self._standings, list(self._notes)
        if standings.recipe.pool in ("bradley_terry", "elo"):
            notes += bradley_terry(standings.ranks.T, sample_weight=standings.dataset_weights).notes
        return Estimates.of_standings(standings, [*notes, *gap_notes(standings)])

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        if self._features is None:
            return {}
        if len(datasets := self._standings.cells.datasets) < 2:
            raise InputError(
                "Features can explain only how datasets differ, and there is one. Leave out ",
                Setting("features"),
                ".",
            )
        explanation = explain_rankings(
            to_dense(self._standings.ranks[estimates.order].T),
            estimates.best_first,
            datasets,
            features_in(self._features, datasets),
            seed=self._options.seed,
            alpha=self._options.alpha,
        )
        return {"explanation": explanation}


def _features_table(options: ScoreOptions) -> Table:
    reading = replace(Reading.within(options), sheet=options.features_sheet)
    try:
        return read_one(options.features, reading)
    except InputError as error:
        own = {Setting("sheet"): Setting("features_sheet")}
        raise InputError(*(own.get(part, part) for part in error.args)) from None
