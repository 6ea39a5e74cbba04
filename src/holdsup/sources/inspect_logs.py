"""Inspect: a log for each model and task, as JSON or as a zip of JSON files."""

import json
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import isnan, nan
from typing import Any

import numpy as np

from holdsup import limits
from holdsup.errors import InputError
from holdsup.sources.logs import (
    GRADES,
    Asked,
    Measure,
    Rows,
    Run,
    as_number,
    cluster_of,
    differences,
    fingerprint,
    flat,
    names_a_share,
)

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_MARKS = 10
_START = 256
"""Characters of a question that tell it from others. A summary holds only its start."""
Key = tuple[str, str]
"""A scorer, and the name of one of its values."""


def _members(path: str) -> Iterator[tuple[str, Any]]:
    """As `Streams.members` gives those of a JSON log, with summaries for samples."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()

            def load(name: str) -> Any:
                size, what = archive.getinfo(name).file_size, f"{path}: bytes in {name}"
                limits.check_size(what, size, limits.FILE_BYTES, "Save the log as JSON.")
                return json.loads(archive.read(name))

            yield from load(
                "header.json" if "header.json" in names else "_journal/start.json"
            ).items()
            if "summaries.json" in names:
                yield from (("samples", summary) for summary in load("summaries.json"))
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path}: not a readable log ({error}). Check that it was saved whole."
        ) from None


def _graded(value: Any) -> float | None:
    """None if it is no score, and NaN if the scorer gave none."""
    if isinstance(value, str):
        try:
            return as_number(float(value))
        except ValueError:
            return GRADES.get(value.casefold())
    return None if isinstance(value, list | dict) else as_number(value)


def _text_of(question: Any) -> str:
    if isinstance(question, list):
        asking = [message for message in question if message.get("role") == "user"] or question
        question = asking[-1]["content"] if asking else ""
    if isinstance(question, list):
        question = " ".join(part.get("text", "") for part in question)
    return " ".join(question[: 4 * _START].split())[:_START]


class _Samples:
    """What is kept of each sample."""

    def __init__(self, cluster: list[str]) -> None:
        self.rows, self._cluster = Rows(cluster_name=" and ".join(cluster)), cluster
        self.scores: dict[Key, dict[int, float | None]] = defaultdict(dict)
        self.in_words: set[Key] = set()

    def add(self, sample: Mapping[str, Any]) -> None:
        rows = self.rows
        for scorer, score in (sample.get("scores") or {}).items():
            values = (
                score["value"] if isinstance(score["value"], dict) else {scorer: score["value"]}
            )
            for name, value in values.items():
                self.scores[scorer, name][len(rows.ids)] = _graded(value)
                if isinstance(value, bool) or str(value).casefold() in GRADES:
                    self.in_words.add((scorer, name))
        rows.ids.append(str(sample["id"]))
        rows.questions.append(fingerprint(_text_of(sample.get("input", ""))))
        rows.answers.append(fingerprint(str(sample.get("target"))[:_START]))
        if self._cluster:
            rows.clusters.append(cluster_of(sample.get("metadata") or {}, self._cluster))


def _stated_cluster(spec: Mapping[str, Any]) -> list[str]:
    """The field that a task names for its clustered standard errors."""
    lists = [spec.get("metrics"), *(scorer.get("metrics") for scorer in spec.get("scorers") or ())]
    metrics = (metric for own in lists if isinstance(own, list) for metric in own)
    return [name for m in metrics if (name := (m.get("options") or {}).get("cluster"))][:1]


def _measures(results: Mapping[str, Any], samples: _Samples) -> list[Measure]:
    stated: dict[Key, Mapping[str, Any]] = {}
    for score in results.get("scores") or ():
        key = score.get("scorer", score["name"]), score["name"]
        # Any other reducer counts attempts.
        stated[key] = stated.get(key) or (
            score["metrics"] if score.get("reducer") in (None, "mean") else {}
        )
    headline = results.get("headline") or {}
    keys = sorted(
        dict.fromkeys([*stated, *samples.scores]),
        key=lambda key: key != (headline.get("scorer"), headline.get("score")),
    )
    size, planned = len(samples.rows.ids), results.get("total_samples") or 0
    scored = results.get("completed_samples", planned) / planned if planned else 1
    found = []
    for scorer, name in keys:
        metrics, own = stated.get((scorer, name), {}), samples.scores.get((scorer, name), {})
        value = {key: as_number(metric.get("value")) for key, metric in metrics.items()}
        right = "accuracy" in value or (scorer, name) in samples.in_words or names_a_share(name)
        # A judge's marks out of 10 are often summed up as "accuracy" too.
        top = np.fmax.reduce([value.get("accuracy", nan), *(x or 0.0 for x in own.values())])
        share = right and not 1 < top <= _MARKS
        total = value.get("accuracy", value.get("mean", nan)) * (scored if share else 1)
        shown = ("accuracy", scorer) if share and name == scorer else (name, scorer)
        measure = Measure(*shown, right or None, share, total, value.get("stderr", nan))
        measure.subset = (
            0 < size < planned and not isnan(total) and not results.get("early_stopping")
        )
        if own and None not in own.values() and not measure.subset:
            measure.scores = np.array([own.get(row, nan) for row in range(size)])
            measure.unscored = np.isnan(measure.scores) & np.isin(range(size), list(own))
        if measure.scores is not None or not isnan(total):
            found.append(measure)
    return found


def _settings(log: Mapping[str, Any]) -> dict[str, Any]:
    spec, steps = log["eval"], (log.get("plan") or {}).get("steps") or ()
    own = {
        **{key: spec.get(key) for key in ("task_args", "model_generate_config", "model_args")},
        "plan": (log.get("plan") or {}).get("config"),
        **{f"step{at}": step.get("params") for at, step in enumerate(steps)},
        "solver": "+".join(step["solver"].rpartition("/")[2] for step in steps),
        "task_version": spec.get("task_version"),
        "epochs": (spec.get("config") or {}).get("epochs"),
    }
    return flat(own)


def _run(path: str, asked: Asked) -> tuple[Run, Mapping[str, Any]]:
    if packed := path.lower().endswith(".eval"):
        asked.streams.record(path)
    log: dict[str, Any] = {}
    samples = None
    for key, value in _members(path) if packed else asked.streams.members(path):
        if key == "samples" and value:
            named = _stated_cluster(log.get("eval", {})) if samples is None else []
            samples = samples or _Samples(named if asked.cluster is None else asked.cluster)
            samples.add(value)
        elif key != "reductions":
            log[key] = value
    spec, results, samples = log["eval"], log.get("results") or {}, samples or _Samples([])
    task, attempts = spec["task"].rpartition("/")[2], results.get("total_samples") or nan
    usage = ((log.get("stats") or {}).get("model_usage") or {}).get(spec["model"]) or {}
    spent = {"price": usage.get("total_cost"), "total_tokens": usage.get("total_tokens")}
    status, measures = log.get("status", "started"), _measures(results, samples)
    config = spec.get("config") or {}
    why = "invalidated" if log.get("invalidated") else status if status != "success" else ""
    return Run(
        path,
        spec["model"],
        task,
        task,
        measures,
        attempts / (config.get("epochs") or 1),
        samples.rows,
        settings=_settings(log),
        time=spec.get("created", ""),
        costs={name: as_number(total) / attempts for name, total in spent.items()},
        unfinished=why or "no scores" * (not measures),
        limit=str([config.get(key) for key in ("limit", "sample_id")]),
    ), spec


def _part_by_arguments(logs: Sequence[tuple[Run, Mapping[str, Any]]]) -> None:
    """Arguments that pick other questions, such as a subject, make another task."""
    asked: dict[str, set[int]] = defaultdict(set)
    answers: dict[str, dict[str, int]] = defaultdict(dict)
    for run, spec in logs:
        asked[key := repr(spec.get("task_args"))].update(run.rows.questions)
        answers[key] |= dict(zip(run.rows.ids, run.rows.answers, strict=True))
    if len(asked) < 2 or any(
        asked[a] & asked[b] or not (asked[a] and asked[b]) or answers[a] == answers[b]
        for a, b in combinations(asked, 2)
    ):
        return
    arguments = [flat(spec.get("task_args")) for _, spec in logs]
    for (run, _), own in zip(logs, differences(arguments), strict=True):
        run.task = run.subtask = f"{run.task} ({own})" if own else run.task
        run.settings = {k: v for k, v in run.settings.items() if not any(k in a for a in arguments)}


def read(paths: Sequence[str], asked: Asked) -> Iterator[Run]:
    """A log that is there in both formats counts once."""
    logs = [_run(path, asked) for path in paths]
    once = {
        (
            s.get("eval_id") or s["run_id"],
            s.get("task_id"),
            r.model,
            r.task,
            r.unfinished,
            tuple(m.label for m in r.measures),
        ): (r, s)
        for r, s in logs
    }
    by_task = defaultdict(list)
    for run, spec in once.values():
        by_task[run.task].append((run, spec))
    for own in by_task.values():
        _part_by_arguments([log for log in own if not log[0].unfinished])
        yield from (run for run, _ in own)
