"""The mean over tasks, and the figures of each task in it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from holdsup import limits
from holdsup.arrays import Floats, observed_mean
from holdsup.details.tasks import Task
from holdsup.errors import Note, Setting
from holdsup.evidence.evals.coverage import on_common_ground, weights_of
from holdsup.evidence.evals.gaps import not_asked_note
from holdsup.evidence.evals.sheet import Sheet
from holdsup.inference.covariance import Covariances, Figures, check_figures, of_differences
from holdsup.inference.draws import FEW
from holdsup.inference.estimates import Estimates
from holdsup.inference.means import (
    figures_of,
    mean_of,
    weighted,
    with_joint_freedom,
    with_pooled_floor,
)
from holdsup.inference.pairs import datasets_needed
from holdsup.options import EvalOptions
from holdsup.scores import merit
from holdsup.wording import count, listing


class TaskMean:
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
        self.task_weights = np.array([self.weights[own].sum() for own in self.tasks.values()])
        self._stated = any(not np.isnan(part.stratum.errors).all() for part in self.parts)
        self.paired = any(part.stratum.scores.size for part in self.parts)
        self.totals = np.any([~np.isnan(part.stratum.totals) for part in self.parts], axis=0)

    def _basis(self) -> str:
        sheet, tasks = self.sheet, len(self.tasks)
        sources = ["the spread over questions"] * self.paired + [
            "stated standard errors"
        ] * self._stated
        grouped = f", in groups by {sheet.cluster_name}" * bool(sheet.cluster_name)
        weights = self.task_weights
        how = "each counting once" if np.allclose(weights, weights[0]) else "weighted by questions"
        sentences = (
            f"Figures are means over {count(tasks, 'task')}, {how}." * (tasks > 1),
            "Attempts at a question are averaged." * (sheet.attempts > 1),
            f"Intervals and tests come from {' and '.join(sources)}{grouped}."
            if sources
            else "No score has a standard error.",
        )
        return " ".join(filter(None, sentences))

    def _notes(self, joint: Covariances) -> Iterator[Note]:
        sheet, figures = self.sheet, joint.headline
        yield from (*sheet.notes, *not_asked_note(sheet))
        if len(sheet.methods) == 1:
            return
        if self._stated:
            whose = f" for {listing(compress(sheet.methods, self.totals), 3)}" * self.paired
            yield Note(
                "totals_only",
                f"With only totals{whose}, the tests are unpaired. Logging samples would pair "
                "them: where models' scores correlate at 0.5, that is worth twice the questions.",
            )
        a, b = np.argsort(-merit(figures.value, sheet.card), kind="stable")[:2]
        seen, lead = of_differences(joint.covariance)[a, b], figures.value[a] - figures.value[b]
        tested = figures.units[[a, b]].min() >= datasets_needed(1, self._options.alpha)
        if tested and not sheet.cluster_name and seen < lead**2 / 4 < figures.variance[a, b]:
            yield Note(
                "few_disagreements",
                "The lead is steady but rests on so few answers that a handful of unseen ones "
                "could undo it. The test allows for that, so it says less than a plain t-test.",
            )
        sizes = joint.stacked("cases").max(axis=0)
        doubt = joint.weights**2 / sizes.clip(1)
        if (
            len(sizes) > 1
            and 0 < sizes[small := doubt.argmax()] < FEW
            and 2 * doubt[small] > doubt.sum()
        ):
            few = count(int(sizes[small]), "question")
            message = f"Most of the doubt comes from {joint.sites[small]}, which has only {few}."
            advice = Setting("weigh", "items"), " weights the tasks by their questions."
            yield Note("small_task", message, advice if self._options.weigh == "tasks" else ())

    def _figures(self, span: float) -> tuple[list[Figures], Figures, Floats]:
        """By task, and the headline with its covariance."""
        card, alpha, weights = self.sheet.card, self._options.alpha, self.task_weights
        coarse = all(part.stratum.swing == span for part in self.parts)
        centre = np.column_stack([part.values for part in self.parts]) @ self.weights
        means = [mean_of(part.stratum, card, centre) for part in self.parts]
        by_task = [
            weighted([means[at] for at in own], self.weights[own]) for own in self.tasks.values()
        ]
        headline, covariance = figures_of(weighted(by_task, weights), card, alpha)
        if len(by_task) == 1:
            return [headline], headline, covariance
        by_site = [figures_of(mean, card, alpha)[0] for mean in by_task]
        headline = with_joint_freedom(
            headline, by_site, weights, coarse and not self.sheet.cluster_name
        )
        graded = self.paired and not coarse
        return with_pooled_floor(by_site) if graded else by_site, headline, covariance

    def _span(self) -> float:
        """The metric's range or else that of the scores, with 0, which a failure may get."""
        low, high = self.sheet.card.range
        if low is None or high is None:
            scores = np.hstack([0, *(part.stratum.scores.ravel() for part in self.parts)])
            low, high = np.nanmin(scores), np.nanmax(scores)
        return float(high - low)

    @cached_property
    def estimates(self) -> Estimates:
        sheet, span = self.sheet, self._span()
        weights = self.task_weights
        by_site, headline, covariance = self._figures(span)
        unpaired = "t-test" if self.paired else "t-test from stated errors"
        joint = Covariances(
            sheet.methods,
            tuple(self.tasks),
            sheet.card,
            by_site,
            weights * len(weights),
            headline,
            covariance,
            "mean " * (len(weights) > 1) + sheet.card.id,
            f"groups by {sheet.cluster_name}" if sheet.cluster_name else "questions",
            unpaired if self.totals.any() else "paired t-test",
            self._basis(),
            self._options,
            span=span,
            provisional=(headline.cases > 0)
            & (headline.cases < min(headline.cases.max() / 2, FEW)),
        )
        return Estimates.of_covariances(joint, tuple(self._notes(joint)))

    def counted(self) -> Iterator[Task]:
        for (name, own), weight in zip(self.tasks.items(), self.task_weights.tolist(), strict=True):
            metrics = listing(dict.fromkeys(self.parts[at].metric for at in own))
            size = sum(self.parts[at].size for at in own)
            yield Task(name, metrics, None if np.isnan(size) else int(size), len(own), weight)

    def spent(self) -> pd.DataFrame:
        """What a question costs, for each model and task."""
        unknown, costs = np.full(len(self.totals), np.nan), {}
        for name in dict.fromkeys(name for part in self.parts for name in part.costs):
            by_part = np.array([part.costs.get(name, unknown) for part in self.parts])
            by_task = (
                observed_mean(by_part[own], 0, self.weights[own, None])
                for own in self.tasks.values()
            )
            costs[name] = np.concatenate(list(by_task))
        index = pd.MultiIndex.from_product([list(self.tasks), self.sheet.methods])
        return pd.DataFrame(costs, index.swaplevel())
