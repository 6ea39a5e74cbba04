"""lm-evaluation-harness: totals in `results*.json`, and perhaps a file of samples for each task."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from math import isnan, nan
from typing import Any

import numpy as np

from holdsup.sources.logs import (
    Asked,
    Measure,
    Rows,
    Run,
    as_number,
    cluster_of,
    fingerprint,
    flat,
    names_a_share,
)

_TIME = r"\d{4}-\d\d-\d\dT[\d.-]*\d"
_SAMPLES = re.compile(rf"samples_(.+?)(?:_({_TIME}))?\.jsonl")
_NAMED_BY = ("peft", "delta", "pretrained", "model", "path", "engine")
_WEIGHTS = re.compile("pretrained|revision|subfolder|gguf|checkpoint|lora|dtype|load_in|quantiz")
_NO_METRIC = ("alias", "name", "samples", "sample_len", "sample_count", "doc_id", "target", " ")
_OLD_GROUP = re.compile(r"(hendrycksTest)-.+|([^:]+):.+")


def _results(document: Mapping[str, Any]) -> dict[str, Any]:
    """Leaderboards wrote 'suite|task|shots', and means over tasks among the tasks."""
    named = (
        (re.sub(r"^[^|]+\|(.+)\|\d+$", r"\1", name), entry)
        for name, entry in document["results"].items()
    )
    return {name: entry for name, entry in named if name != "all" and ":_average" not in name}


def _measures(entry: Mapping[str, Any], higher: Mapping[str, Any]) -> list[Measure]:
    found = []
    for key, value in entry.items():
        name, comma, variant = key.partition(",")
        if key in _NO_METRIC or name.endswith("_stderr") or isnan(total := as_number(value)):
            continue
        error, way = as_number(entry.get(f"{name}_stderr{comma}{variant}")), higher.get(name)
        share = names_a_share(name) and way is not False
        found.append(Measure(name, variant, way, share, total, error))
    return found


def _tasks(document: Mapping[str, Any], results: Mapping[str, Any]) -> dict[str, list[str]]:
    """Each task or top-level group, and its subtasks."""
    children: dict[str, list[str]] = defaultdict(list)
    groups = sorted(document.get("groups") or (), key=len)
    if "group_subtasks" in document:
        children |= {name: own for name, own in document["group_subtasks"].items() if own}
    else:
        for name in results:
            old = _OLD_GROUP.fullmatch(name)
            above = [group for group in groups if name.startswith(f"{group}_")]
            if group := (old[2] or "mmlu") if old else next(iter(above), None):
                children[group].append(name)

    def leaves(name: str) -> list[str]:
        own = (c for c in children.get(name, ()) if c in children or c not in groups)
        below = [leaf for child in own for leaf in leaves(child)]
        return below or [name] * bool(_measures(results.get(name, {}), {}))

    def tops(name: str) -> list[str]:
        # A group of groups that has no score of its own merely collects tasks.
        own = children.get(name, ())
        if any(child in children for child in own) and not _measures(results.get(name, {}), {}):
            return [top for child in own for top in tops(child)]
        return [name]

    inner = {child for own in children.values() for child in own}
    roots = [name for name in dict.fromkeys([*results, *children]) if name not in inner]
    return {top: leaves(top) for root in roots for top in tops(root)}


def _is_by_size(group: Mapping[str, Any], runs: Sequence[Run]) -> bool:
    """Whether the mean by questions is nearer than the plain one to what the group states."""
    for stated in _measures(group, {}):
        own = [(m.total, r.size) for r in runs for m in r.measures if m.label == stated.label]
        if own and not np.isnan(own).any():
            totals, sizes = np.transpose(own)
            gaps = np.abs([totals @ sizes / sizes.sum(), totals.mean()] - np.array(stated.total))
            return bool(gaps[0] <= gaps[1])
    return False


def _add_samples(run: Run, samples: Iterable[Mapping[str, Any]], asked: Asked) -> None:
    """There is a row for each filter, which early versions did not name."""
    rows = Rows(cluster_name=" and ".join(asked.cluster or ()))
    place, seen = dict[str, int](), dict[int, int]()
    filters = list(dict.fromkeys(measure.variant for measure in run.measures))
    names = {measure.name for measure in run.measures}
    scores: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for sample in samples:
        if (row := place.setdefault(key := str(sample["doc_id"]), len(place))) == len(rows.ids):
            rows.ids.append(key)
            if "doc_hash" in sample:
                rows.questions.append(fingerprint(sample["doc_hash"]))
            if asked.cluster:
                rows.clusters.append(cluster_of(sample["doc"], asked.cluster))
        seen[row] = turn = seen.get(row, -1) + 1
        variant = sample.get("filter") or (filters[turn] if turn < len(filters) else str(turn))
        for name in names or sample.get("metrics") or sample.keys() - _NO_METRIC:
            if isinstance(value := sample.get(name), int | float):
                scores[name, variant][row] = as_number(value)
    if not run.measures:
        run.measures = [Measure(*key, is_share=names_a_share(key[0])) for key in scores]
    for measure in run.measures:
        own = scores.get((measure.name, measure.variant)) or scores.get((measure.name, "none"))
        if own:
            values = np.array([own.get(row, nan) for row in range(len(place))])
            measure.take_scores(values, too_few=len(place) < run.size)
    run.rows = rows


def _described(document: Mapping[str, Any], path: str) -> dict[str, Any]:
    config = document.get("config") or document.get("config_general") or {}
    arguments = flat(config.get("model_args"))
    named = [arguments.get(key) for key in _NAMED_BY]
    named += [document.get("model_name"), config.get("model_name"), config.get("model")]
    shots = sorted({str(n) for n in (document.get("n-shot") or {}).values()})
    settings = {
        **{key: document.get(key) for key in ("system_instruction", "chat_template")},
        **{key: config.get(key) for key in ("random_seed", "num_fewshot")},
        **flat(config.get("gen_kwargs")),
        **arguments,
        "backend": config.get("model"),
        "shots": "/".join(shots),
    }
    return {
        "model": str(next(filter(None, named), os.path.splitext(os.path.basename(path))[0])),
        "identity": {key: value for key, value in arguments.items() if _WEIGHTS.match(key)},
        "settings": settings,
        "limit": str(config.get("limit")),
        "time": _time_of(path) or str(document.get("date", "")),
    }


def _time_of(path: str) -> str:
    return "".join(re.findall(rf"_({_TIME})\.jsonl?$", path))


def _samples_of(path: str, task: str, beside: Sequence[str]) -> str | None:
    """They bear the time of their results or, before 0.4.3, the model's arguments."""
    if time := _time_of(path):
        found = [name for name in [f"samples_{task}_{time}.jsonl"] if name in beside]
    else:
        own = (n for n in beside if n.endswith(f"_{task}.jsonl") and "results.json" in path)
        found = sorted(own, key=len)
    return os.path.join(os.path.dirname(path), found[0]) if found else None


def _of_results(path: str, beside: Sequence[str], asked: Asked) -> Iterator[Run]:
    document = asked.streams.document(path)
    results, about, done = _results(document), _described(document, path), set[str]()
    for task, subtasks in _tasks(document, results).items():
        runs = []
        for name in (name for name in dict.fromkeys(subtasks) if name not in done):
            entry, higher = results[name], (document.get("higher_is_better") or {}).get(name) or {}
            stated = (document.get("n-samples") or {}).get(name) or {}
            sizes = entry.get("sample_len"), stated.get("effective"), entry.get("samples")
            size = as_number(next(filter(None, sizes), None))
            runs.append(
                run := Run(
                    path,
                    task=task,
                    subtask=name,
                    measures=_measures(entry, higher),
                    size=size,
                    **about,
                )
            )
            run.shots = str(
                (document.get("n-shot") or {}).get(name, about["settings"].get("num_fewshot")) or 0
            )
            if file := _samples_of(path, name, beside):
                _add_samples(run, asked.streams.records(file), asked)
            elif inline := (document.get("samples") or {}).get(name):
                _add_samples(run, inline, asked)
        done.update(subtasks)
        by_size = len(runs) > 1 and _is_by_size(results.get(task, {}), runs)
        for run in runs:
            run.by_size = by_size
            yield run


def _of_samples_alone(path: str, asked: Asked) -> Run:
    """The harness names their folder after the model."""
    name, folder = os.path.basename(path), os.path.basename(os.path.dirname(os.path.abspath(path)))
    named = _SAMPLES.fullmatch(name)
    model, task = (
        (folder.replace("__", "/"), named[1]) if named else (name.rpartition(".")[0], "all")
    )
    run = Run(path, model, task, task, [], time=_time_of(path))
    _add_samples(run, asked.streams.records(path), asked)
    run.unfinished = "no scores" * (not run.measures)
    return run


def read(paths: Sequence[str], asked: Asked) -> Iterator[Run]:
    """Results bring their samples, and samples their results."""
    listed = cache(lambda folder: sorted(os.listdir(folder or ".")))
    totals = [path for path in paths if not path.endswith(".jsonl")]
    samples = [path for path in paths if path.endswith(".jsonl")]
    for folder, time in dict.fromkeys((os.path.dirname(p), _time_of(p)) for p in samples):
        own = (name for name in listed(folder) if time and name.endswith(f"_{time}.json"))
        totals += [os.path.join(folder, name) for name in own]
    for path in dict.fromkeys(totals):
        yield from _of_results(path, listed(os.path.dirname(path)), asked)
    for path in samples:
        if path not in asked.streams.digests:
            yield _of_samples_alone(path, asked)
