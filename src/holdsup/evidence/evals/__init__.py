"""Language models' scores on the questions of one task or many, from logs or from a table."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from holdsup.cards.requests import Request, directed_card
from holdsup.details.costs import Costs, costs_of
from holdsup.details.tasks import Tasks
from holdsup.errors import InputError, Note, instead
from holdsup.evidence.advice import with_whole_advice
from holdsup.evidence.agreement import same_verdict
from holdsup.evidence.choices import user_cards
from holdsup.evidence.evals import gaps
from holdsup.evidence.evals.finding import logs_among, runs_in
from holdsup.evidence.evals.logs import sheet_of_logs
from holdsup.evidence.evals.mean import TaskMean
from holdsup.evidence.evals.runs import settled_runs
from holdsup.evidence.evals.sheet import Sheet
from holdsup.evidence.evals.table import sheet_of_table
from holdsup.inference.claims import Claims
from holdsup.inference.estimates import Estimates
from holdsup.options import EvalOptions
from holdsup.tables.reading import read_each
from holdsup.tables.table import stack
from holdsup.wording import listing


def _mean(read: Callable[[EvalOptions], Sheet], options: EvalOptions) -> TaskMean:
    sheet = gaps.with_found_clusters(read(options))
    unasked = options.missing == "auto" and sheet.gaps_unasked
    if options.missing == "absent" or unasked or not (which := gaps.lacking_questions(sheet)):
        return TaskMean(sheet, options)
    wrong = TaskMean(gaps.with_gaps_wrong(sheet), options)
    if options.missing == "auto":
        readings = wrong, TaskMean(sheet, replace(options, missing="absent"))
        if not same_verdict(*((each.estimates, vars(options)) for each in readings)):
            raise InputError(
                f"Some questions have no score for {which}, and the verdict depends on why. Add ",
                instead(missing="wrong"),
                " if the model failed on them, or ",
                instead(missing="absent"),
                " if they were not asked or not graded.",
            )
        if sheet.harnesses:
            return readings[1]
    return wrong


class EvalEvidence:
    kind = "evals"

    def __init__(self, source: Any, options: EvalOptions) -> None:
        self._notes: list[Note] = []
        if logs := logs_among(source, self._notes):
            runs, origins = runs_in(logs, options)
            read = partial(sheet_of_logs, settled_runs(runs, self._notes), origins, list(logs))
        else:
            read = partial(sheet_of_table, stack(read_each(source, options)))
        self._mean, self._options = with_whole_advice(partial(_mean, read), options), options
        sheet, self._counted = self._mean.sheet, tuple(self._mean.counted())
        self.origins = sheet.origins
        self.settings: dict[str, Any] = sheet.settings | {"reading": list(self._reading())}

    def _reading(self) -> Iterator[str]:
        if harnesses := self._mean.sheet.harnesses:
            by_metric = defaultdict(list)
            for task in self._counted:
                by_metric[task.metric].append(task.name)
            metrics = "; ".join(f"{name} on {listing(own, 3)}" for name, own in by_metric.items())
            yield f"From {listing(harnesses)}: {metrics}"

    def estimate(self) -> Estimates:
        found = self._mean.estimates
        return replace(found, notes=(*self._notes, *found.notes))

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        mean, sheet = self._mean, self._mean.sheet
        about = (
            sheet.attempts,
            mean.paired and len(sheet.methods) > 1,
            bool(mean.totals.any()),
            mean.lacking,
        )
        return {
            "tasks": Tasks(self._counted, sheet.aside, sheet.harnesses, *about),
            "costs": self._costs(estimates, claims),
        }

    def _costs(self, estimates: Estimates, claims: Claims) -> Costs | None:
        if not any(part.costs for part in self._mean.parts):
            return None
        spent, cards = self._mean.spent(), user_cards(self._options.cards)
        return costs_of(
            spent, [directed_card(Request(name), cards) for name in spent], estimates, claims
        )
