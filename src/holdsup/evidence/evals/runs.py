"""Which runs count, and the name of the method that each is of."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

from holdsup.errors import InputError, Note
from holdsup.evidence.evals.sheet import without_folders
from holdsup.sources.logs import Measure, Rows, Run, differences, varying
from holdsup.tables.keys import naturally
from holdsup.wording import listing


def _finished(runs: Sequence[Run], notes: list[Note]) -> list[Run]:
    done = [run for run in runs if not run.unfinished]
    again = {(run.model, run.task) for run in done}
    lost, retried = (
        dict.fromkeys(
            f"{run.model} on {run.task} ({run.unfinished})"
            for run in runs
            if run.unfinished and ((run.model, run.task) in again) == side
        )
        for side in (False, True)
    )
    if not done:
        raise InputError(f"No run finished with scores: {listing(lost, 3)}. Run them again.")
    if lost:
        notes.append(Note("logs_unfinished", f"Left out as unfinished: {listing(lost, 3)}."))
    if retried:
        message = f"Passed over for a run that finished: {listing(retried, 3)}."
        notes.append(Note("logs_passed_over", message))
    return done


def _joined(shards: Sequence[Measure]) -> Measure:
    by_row: dict[str, Any] = {
        name: np.concatenate([getattr(shard, name) for shard in shards])
        for name in ("scores", "unscored")
        if getattr(shards[0], name) is not None
    }
    return replace(shards[0], **by_row)


def _as_one(shards: Sequence[Run]) -> Run | None:
    """None unless the runs have samples, all of other questions."""
    asked = [set(run.rows.questions or run.rows.ids) for run in shards]
    scores = [{m.label: m for m in run.measures if m.scores is not None} for run in shards]
    first = shards[0]
    shared = [m for m in first.measures if all(m.label in own for own in scores)]
    if not shared or sum(map(len, asked)) > len(set.union(*asked)):
        return None
    lists = (n for n in vars(first.rows) if n != "cluster_name")
    rows = {n: [x for run in shards for x in getattr(run.rows, n)] for n in lists}
    if len(set(rows["ids"])) < sum(len(set(run.rows.ids)) for run in shards):
        return None
    measures = [_joined([own[m.label] for own in scores]) for m in shared]
    joined = Rows(**rows, cluster_name=first.rows.cluster_name)
    return replace(first, measures=measures, rows=joined, size=sum(run.size for run in shards))


def _without_trials(runs: Sequence[Run], notes: list[Note]) -> Iterator[Run]:
    """Runs that differ only in their limit are shards of one, or else trials of the largest."""
    alike, trials = defaultdict(list), dict[str, None]()
    for run in sorted(runs, key=lambda run: (run.time, run.file)):
        own = run.identity | run.settings | {"shots": run.shots}
        told = [(key, str(own[key])) for key in varying([own, {}])]
        alike[run.model, run.subtask, *sorted(told)].append(run)
    for same in alike.values():
        if len({run.limit for run in same}) == 1:
            yield from same
        elif whole := _as_one(same):
            yield whole
        else:
            most = np.fmax.reduce([run.size for run in same])
            yield from (run for run in same if not run.size < most)
            trials |= {f"{run.model} on {run.task}": None for run in same if run.size < most}
    if trials:
        message = f"Passed over for a run with more questions: {listing(trials, 3)}."
        notes.append(Note("logs_passed_over", message))


def _variants(runs: Sequence[Run]) -> list[str]:
    """For the runs of one model, what tells each from the others."""
    by_subtask = defaultdict(list)
    for run in runs:
        by_subtask[run.subtask].append(run.settings)
    keys = varying([run.identity for run in runs])
    keys += [key for own in by_subtask.values() for key in varying(own)]
    told = differences([run.settings | run.identity for run in runs], list(dict.fromkeys(keys)))
    turns: Counter[tuple[str, str]] = Counter()
    turn = {}
    for at in sorted(range(len(runs)), key=lambda at: (runs[at].time, runs[at].file)):
        turns[told[at], runs[at].subtask] += 1
        turn[at] = turns[told[at], runs[at].subtask]
    again = {variant for (variant, _), times in turns.items() if times > 1}
    return [
        ", ".join(filter(None, [own, f"run {turn[at]}" * (own in again)]))
        for at, own in enumerate(told)
    ]


def _named_apart(runs: Sequence[Run]) -> Iterator[Note]:
    short, by_model = without_folders({run.model for run in runs}), defaultdict(list)
    for run in runs:
        by_model[short.get(run.model, run.model)].append(run)
    for model, own in by_model.items():
        files = {}
        for run, variant in zip(own, _variants(own), strict=True):
            run.model = f"{model} ({variant})" if variant else model
            files[variant] = PurePath(run.file).parts
        if len(files) > 1:
            depth = 1 if len({parts[-1] for parts in files.values()}) == len(files) else 2
            told = (
                f"({variant}) is {'/'.join(parts[-depth:])}" for variant, parts in files.items()
            )
            yield Note("runs_apart", f"Of the runs of {model}, {listing(told, 4)}.")


def _shots_note(runs: Sequence[Run]) -> Iterator[Note]:
    """For the first subtask on which two models never saw equally many examples."""
    shots: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        shots[run.subtask][run.model] |= {run.shots} - {""}
    for subtask, by_model in shots.items():
        if len(known := [own for own in by_model.values() if own]) > 1 and not set.intersection(
            *known
        ):
            which = listing(sorted(set.union(*known), key=naturally))
            yield Note("setups_differ", f"The models were run with {which} shots on {subtask}.")
            return


def settled_runs(runs: Sequence[Run], notes: list[Note]) -> list[Run]:
    """Each under the name of its method, and each subtask under one task."""
    runs = list(_without_trials(_finished(runs, notes), notes))
    groups = {r.subtask: r for r in sorted(runs, key=lambda r: (r.task != r.subtask, r.task))}
    for run in runs:
        run.task, run.by_size = groups[run.subtask].task, groups[run.subtask].by_size
    notes += [*_shots_note(runs), *_named_apart(runs)]
    return sorted(runs, key=lambda run: (naturally(run.task), naturally(run.subtask), run.model))
