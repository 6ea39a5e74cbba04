"""Language models' scores on the questions of one task or many, from logs or from a table."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import observed_mean
from holdsup.cards.requests import Request, directed_card
from holdsup.details.costs import Costs, costs_of
from holdsup.details.tasks import Task, Tasks
from holdsup.errors import InputError, Note, Setting, instead
from holdsup.evidence.advice import with_whole_advice
from holdsup.evidence.agreement import same_verdict
from holdsup.evidence.choices import user_cards
from holdsup.evidence.evals import gaps
from holdsup.evidence.evals.coverage import on_common_ground, weights_of
from holdsup.evidence.evals.finding import logs_among, runs_in
from holdsup.evidence.evals.logs import finished, sheet_of_logs
from holdsup.evidence.evals.sheet import Sheet
from holdsup.evidence.evals.table import sheet_of_table
from holdsup.inference.claims import Claims
from holdsup.inference.covariance import Covariances, check_figures
from holdsup.inference.estimates import Estimates
from holdsup.inference.means import figures_of, mean_of, weighted, with_joint_freedom
from holdsup.options import EvalOptions
from holdsup.tables.reading import read_each
from holdsup.tables.table import stack
from holdsup.wording import count, listing


class _Mean:
    """The mean over the tasks that all ranked models have. `tasks` gives each one's parts."""

    def __init__(self, sheet: Sheet, options: EvalOptions) -> None:
        limits.check_size(
            "Models", len(sheet.methods), limits.METHODS, "Check ", Setting("model_col"), "."
        )
        self.sheet, self.lacking = on_common_ground(
            sheet, options.weigh, options.missing == "absent"
        )
        self.parts, self._options = self.sheet.parts, options
        self.weights = weights_of(self.parts, options.weigh)
        # The subtasks of an only task are where its exceptions lie.
        alone = len({part.task for part in self.parts}) == 1 < len(self.parts)
        self.tasks: dict[str, list[int]] = defaultdict(list)
        for at, part in enumerate(self.parts):
            self.tasks[part.name if alone else part.task].append(at)
        check_figures(len(self.sheet.methods), len(self.tasks))
        self.paired = any(part.stratum.scores.size for part in self.parts)
        self.totals = np.any([~np.isnan(part.stratum.totals) for part in self.parts], axis=0)

    def _basis(self) -> str:
        sheet, tasks = self.sheet, len(self.tasks)
        sources = ["the spread over questions"] * self.paired + ["stated standard errors"] * any(
            not np.isnan(part.stratum.errors).all() for part in self.parts
        )
        grouped = f", in groups by {sheet.cluster_name}" * bool(sheet.cluster_name)
        weights = np.array([self.weights[own].sum() for own in self.tasks.values()])
        how = "each counting once" if np.allclose(weights, weights[0]) else "weighted by questions"
        sentences = (
            f"Figures are means over {count(tasks, 'task')}, {how}." * (tasks > 1),
            "Attempts at a question are averaged." * (sheet.attempts > 1),
            f"Intervals and tests come from {' and '.join(sources)}{grouped}."
            if sources
            else "No score has a standard error.",
        )
        return " ".join(filter(None, sentences))

    def _totals_note(self) -> Iterator[Note]:
        stated = any(not np.isnan(part.stratum.errors).all() for part in self.parts)
        if stated and len(self.totals) > 1:
            whose = f" for {listing(np.array(self.sheet.methods)[self.totals], 3)}" * self.paired
            yield Note(
                "totals_only",
                f"With only totals{whose}, the tests are unpaired. Logging samples would pair "
                "them: where models' scores correlate at 0.5, that is worth twice the questions.",
            )

    def estimate(self) -> Estimates:
        sheet, alpha = self.sheet, self._options.alpha
        means = [mean_of(part.stratum, sheet.card) for part in self.parts]
        by_task = [
            weighted([means[at] for at in own], self.weights[own]) for own in self.tasks.values()
        ]
        weights = np.array([self.weights[own].sum() for own in self.tasks.values()])
        figures = [figures_of(mean, sheet.card, alpha) for mean in by_task]
        by_site, several = [own for own, _ in figures], len(by_task) > 1
        headline, covariance = (
            figures_of(weighted(by_task, weights), sheet.card, alpha) if several else figures[0]
        )
        joint = Covariances(
            sheet.methods,
            tuple(self.tasks),
            sheet.card,
            by_site,
            weights * len(weights),
            with_joint_freedom(headline, by_site, weights),
            covariance,
            "mean " * several + sheet.card.id,
            "groups of questions" if sheet.cluster_name else "questions",
            "t-test from stated errors"
            if not self.paired
            else "t-test"
            if self.totals.any()
            else "paired t-test",
            self._basis(),
            self._options,
        )
        notes = (*sheet.notes, *gaps.not_asked_note(sheet), *self._totals_note())
        return Estimates.of_covariances(joint, notes)

    def counted(self) -> Iterator[Task]:
        for name, own in self.tasks.items():
            metrics = listing(dict.fromkeys(self.parts[at].metric for at in own))
            size = sum(self.parts[at].size for at in own)
            yield Task(
                name,
                metrics,
                None if np.isnan(size) else int(size),
                len(own),
                float(self.weights[own].sum()),
            )

    def spent(self) -> pd.DataFrame:
        """What a question costs, for each model and task."""
        names, unknown = (
            dict.fromkeys(n for part in self.parts for n in part.costs),
            np.full(len(self.totals), np.nan),
        )
        costs = {
            name: np.concatenate(
                [
                    observed_mean(
                        np.array([self.parts[at].costs.get(name, unknown) for at in own]),
                        0,
                        self.weights[own, None],
                    )
                    for own in self.tasks.values()
                ]
            )
            for name in names
        }
        return pd.DataFrame(
            costs, pd.MultiIndex.from_product([list(self.tasks), self.sheet.methods]).swaplevel()
        )


def _mean(read: Callable[[EvalOptions], Sheet], options: EvalOptions) -> _Mean:
    sheet = gaps.with_found_clusters(read(options))
    in_logs = options.missing == "auto" and sheet.harnesses
    if options.missing == "absent" or in_logs or not (which := gaps.lacking_questions(sheet)):
        return _Mean(sheet, options)
    wrong = _Mean(gaps.with_gaps_wrong(sheet), options)
    if options.missing == "auto":
        readings = wrong, _Mean(sheet, replace(options, missing="absent"))
        if not same_verdict(*((each.estimate(), vars(options)) for each in readings)):
            raise InputError(
                f"Some questions have no row for {which}, and the verdict depends on why. Add ",
                instead(missing="wrong"),
                " if the model failed on them, or ",
                instead(missing="absent"),
                " if they were never put to it.",
            )
    return wrong


class EvalEvidence:
    kind = "evals"

    def __init__(self, source: Any, options: EvalOptions) -> None:
        self._notes: list[Note] = []
        if logs := logs_among(source, self._notes):
            runs, origins = runs_in(logs, options)
            read = partial(sheet_of_logs, finished(runs, self._notes), origins, list(logs))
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
        found = self._mean.estimate()
        return replace(found, notes=(*self._notes, *found.notes))

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        mean, sheet = self._mean, self._mean.sheet
        about = sheet.attempts, mean.paired, bool(mean.totals.any()), mean.lacking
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
