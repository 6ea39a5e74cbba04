"""Benchmark scores: a value for each method, dataset, metric and repeat."""

from dataclasses import replace
from typing import Any

import pandas as pd

from holdsup.cards.requests import Request, directed_card
from holdsup.details.costs import Costs, costs_of
from holdsup.errors import Fix, InputError, Part, Setting, instead, leave_out
from holdsup.evidence.choices import user_cards
from holdsup.evidence.scores.features import features_in
from holdsup.evidence.scores.gaps import gap_notes
from holdsup.evidence.scores.ranking import chosen_test, quality_note, recipe_of, standings_of
from holdsup.evidence.scores.reading import scores_in
from holdsup.inference.claims import Claims
from holdsup.inference.estimates import Estimates
from holdsup.inference.leaderboard import leaderboard
from holdsup.inference.multiple import find_baseline
from holdsup.learn.explanation import Explanation, explain_rankings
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
        recipe_of(options)  # A wrong name should fail before a long file is read.
        self.origins: tuple[Origin, ...] = ()
        self._sheet = None
        if not isinstance(source, Scores):
            table = stack(read_each(source, options))
            self._sheet, self.origins = scores_in(table, options), table.origins
            scores = self._sheet.scores
        elif not any(getattr(options, n) for n in ScoreReading.declared() if n != "missing"):
            scores = source
        else:
            raise InputError(
                "Scores are already read. Pass the options for reading to read_scores."
            )
        self._standings, left_out = standings_of(scores, options)
        self._notes = [*scores.notes, *left_out]
        recipe = {k: v for k, v in vars(self._standings.recipe).items() if k != "stretch"}
        self.settings: dict[str, Any] = recipe | {
            "test": chosen_test(scores, options),
            "anchor": find_baseline(options.anchor, self._standings.methods, "anchor"),
            "repeats": scores.values.shape[3],
            **(self._sheet.settings if self._sheet else {}),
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
        notes += [*gap_notes(standings), *quality_note(standings)]
        found, anchor = Estimates.of_standings(standings, notes), self.settings["anchor"]
        board = leaderboard(standings, anchor, self._options.alpha)
        score = board["elo"] if anchor and standings.recipe.pool == "elo" else found.score
        return replace(found, score=score, leaderboard=board)

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        return {
            "costs": self._costs(estimates, claims),
            "explanation": self._explanation(estimates),
        }

    def _costs(self, estimates: Estimates, claims: Claims) -> Costs | None:
        if self._sheet is None or any(card.is_cost for card in self._standings.scores.cards):
            return None
        runs, cards = self._sheet.runs, user_cards(self._options.cards)
        spent = pd.DataFrame(runs.costs, [runs.method, runs.dataset], runs.cost_names)
        named = [directed_card(Request(name), cards) for name in runs.cost_names]
        return costs_of(spent, named, estimates, claims)

    def _explanation(self, estimates: Estimates) -> Explanation | None:
        if self._features is None:
            return None
        if len(datasets := self._standings.cells.datasets) < 2:
            raise InputError(
                "Features can explain only how datasets differ, and there is one. Leave out ",
                leave_out("features"),
                ".",
            )
        return explain_rankings(
            to_dense(self._standings.ranks[estimates.order].T),
            estimates.best_first,
            datasets,
            features_in(self._features, datasets),
            seed=self._options.seed,
            alpha=self._options.alpha,
        )


def _features_table(options: ScoreOptions) -> Table:
    reading = replace(Reading.within(options), sheet=options.features_sheet)
    try:
        return read_one(options.features, reading)
    except InputError as error:
        raise InputError(*map(_of_features, error.args)) from None


def _of_features(part: Part) -> Part:
    if isinstance(part, Fix):
        # Another kind of comparison is no remedy for a file of features.
        return "" if part.kind else instead(features_sheet=part.settings[0].value)
    return Setting("features_sheet") if part == Setting("sheet") else part
