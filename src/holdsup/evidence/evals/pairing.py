"""Which rows of several runs of one task are the same question."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from holdsup.arrays import Ints
from holdsup.errors import InputError, adding
from holdsup.sources.logs import Rows, Run


def _by_content(rows: Rows) -> dict[str, Hashable]:
    """For each id, its question's fingerprint and how many ids before it have the same."""
    seen: Counter[int] = Counter()
    keys: dict[str, Hashable] = {}
    for name, question in sorted(dict(zip(rows.ids, rows.questions, strict=True)).items()):
        keys[name] = question, seen[question]
        seen[question] += 1
    return keys


def _is_reworded(runs: Sequence[Run]) -> bool:
    """Whether each id has one right answer throughout, as when only the prompt was changed."""
    pairs = {pair for run in runs for pair in zip(run.rows.ids, run.rows.answers, strict=False)}
    ids, answers = ({pair[side] for pair in pairs} for side in (0, 1))
    return all(run.rows.answers for run in runs) and len(pairs) == len(ids) and len(answers) > 1


def _clash(runs: Sequence[Run]) -> tuple[Run, Run, str] | None:
    """Two runs and an id for which each has a question that the other has nowhere."""
    asked = [set(run.rows.questions) for run in runs]
    first: dict[str, tuple[int, int]] = {}
    for at, run in enumerate(runs):
        for name, question in zip(run.rows.ids, run.rows.questions, strict=True):
            other, theirs = first.setdefault(name, (at, question))
            if question not in asked[other] and theirs not in asked[at]:
                return runs[other], run, name
    return None


def questions_of(runs: Sequence[Run]) -> list[Ints]:
    """For each run, the number of each row's question."""
    keys: list[Sequence[Hashable]] = [run.rows.ids for run in runs]
    known = all(len(run.rows.questions) == len(run.rows.ids) for run in runs)
    if known and len(runs) > 1 and not _is_reworded(runs):
        if clash := _clash(runs):
            one, other, name = clash
            raise InputError(
                f"{one.file} and {other.file} have different questions under the id {name[:40]!r} "
                f"of {one.subtask}. Run both on the same data, or leave that out with ",
                adding(where={"subtask!": one.subtask}),
                " or ",
                adding(exclude=other.model),
                ".",
            )
        keys = [[*map(_by_content(run.rows).get, run.rows.ids)] for run in runs]
    number = {key: at for at, key in enumerate(sorted({key for own in keys for key in own}))}  # type: ignore[type-var]
    return [np.array([number[key] for key in own], dtype=np.int64) for own in keys]
