"""The tasks of an evaluation: what each was scored by, and the results that are not in the mean."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from holdsup.arrays import Number
from holdsup.content import ReportTable
from holdsup.details.detail import Detail
from holdsup.inference.means import UNSEEN
from holdsup.wording import listing


@dataclass(frozen=True)
class Task:
    """A task in the mean, with its share of the `weight`. It may be a group of `subtasks`."""

    name: str
    metric: str
    questions: int | None
    subtasks: int
    weight: float


@dataclass(frozen=True)
class Aside:
    """A result that does not count, and why."""

    method: str
    task: str
    metric: str
    value: Number
    reason: str


@dataclass(frozen=True)
class Tasks:
    """`harnesses` wrote the logs. Some scores are `paired` by question, and some are `totals`.

    `lacking` are the ranked methods that have no result for some task of another.
    """

    counted: tuple[Task, ...]
    aside: tuple[Aside, ...]
    harnesses: tuple[str, ...]
    attempts: int
    paired: bool
    totals: bool
    lacking: tuple[str, ...]


def _methods(tasks: Tasks) -> str:
    groups = any(task.subtasks > 1 for task in tasks.counted)
    sentences = (
        f"The scores were read from logs of {listing(tasks.harnesses)}." * bool(tasks.harnesses),
        f"A question had up to {tasks.attempts} attempts." * (tasks.attempts > 1),
        "A group of subtasks counted as one task." * groups,
        "Scores were paired by question, within tasks, and no difference was given less variance "
        f"than {UNSEEN:g} changed answers would give it." * tasks.paired,
        "Totals without scores by question were taken as independent." * tasks.totals,
    )
    return " ".join(filter(None, sentences))


def _objection(tasks: Tasks, method: str) -> str:
    return f"{method} has no result on some tasks that a rival has." * (method in tasks.lacking)


def _items(tasks: Tasks, plots: Any) -> Iterator[ReportTable]:
    yield ReportTable(
        "tasks",
        "The tasks in the mean",
        ["Task", "Metric", "Questions", "Subtasks", "Weight"],
        [list(vars(task).values()) for task in tasks.counted],
        folded=len(tasks.counted) > 12,
    )
    yield ReportTable(
        "not-counted",
        "Results that are not in the mean",
        ["Method", "Task", "Metric", "Value", "Why"],
        [list(vars(result).values()) for result in tasks.aside],
        folded=len(tasks.aside) > 12,
    )


DETAIL = Detail(
    "tasks",
    ("evals",),
    "Tasks",
    _items,
    (),
    ("tasks", "not-counted"),
    "ranking",
    methods=_methods,
    objection=_objection,
)
