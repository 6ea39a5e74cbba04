"""HELM: a folder for each model and scenario, with `run_spec.json` and its statistics."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import Any

import numpy as np

from holdsup.errors import InputError
from holdsup.sources.logs import Asked, Measure, Rows, Run, as_number, flat, names_a_share

_SETTINGS = ("method", "temperature", "max_tokens", "max_train_instances")
_ABOUT_THE_RUN = ("num_", "training_", "finish_reason", "batch_size", "prompt_truncated")
_TOKENS = ("num_prompt_tokens", "num_completion_tokens")


def _unperturbed(stats: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str, float]]:
    """The split, name and mean of each."""
    for stat in stats:
        name = stat["name"]
        if stat.get("count", 1) and not name.get("perturbation"):
            yield name.get("split", ""), name["name"], as_number(stat.get("mean"))


def _run(folder: str, asked: Asked) -> Run:
    spec_file, stats_file, rows_file = (
        os.path.join(folder, f"{name}.json") for name in ("run_spec", "stats", "per_instance_stats")
    )
    if not os.path.isfile(spec_file):
        raise InputError(f"{spec_file} is missing, and names the model. Put it back.")
    spec = asked.streams.document(spec_file)
    totals: dict[str, dict[str, float]] = defaultdict(dict)
    if os.path.isfile(stats_file):
        whole = [s for s in asked.streams.records(stats_file) if not s["name"].get("sub_split")]
        for split, name, mean in _unperturbed(whole):
            totals[split][name] = mean
    trials: dict[str, dict[tuple[str, int], dict[str, float]]] = defaultdict(dict)
    for entry in asked.streams.records(rows_file) if os.path.isfile(rows_file) else ():
        key = str(entry["instance_id"]), entry.get("train_trial_index", 0)
        for split, name, mean in () if entry.get("perturbation") else _unperturbed(entry["stats"]):
            trials[split].setdefault(key, {})[name] = mean
    splits = [*trials] or [*totals]
    split = next((name for name in ("test", "valid") if name in splits), next(iter(splits), ""))
    stated, rows = totals[split], trials[split]
    size, measures = stated.get("num_instances", nan), []
    names = dict.fromkeys([*(name for row in rows.values() for name in row), *stated])
    for name in (
        name for name in names if name in asked.metrics or not name.startswith(_ABOUT_THE_RUN)
    ):
        measure = Measure(name, is_share=names_a_share(name), total=stated.get(name, nan))
        scores = np.array([row.get(name, nan) for row in rows.values()])
        if not np.isnan(scores).all():
            measure.take_scores(scores)
        measures.append(measure)
    task, _, arguments = spec["name"].partition(":")
    named, adapter = flat(arguments), spec["adapter_spec"]
    scenario = {str(value) for value in spec["scenario_spec"].get("args", {}).values()}
    own = {key: value for key, value in named.items() if value in scenario}
    others = {key: value for key, value in named.items() if key not in (*own, "model")}
    spent = [sum(row.get(name, nan) for name in _TOKENS) for row in rows.values() or [stated]]
    return Run(
        spec_file,
        adapter["model"],
        task,
        f"{task}:{','.join(own.values())}" if own else task,
        measures,
        size,
        Rows([instance for instance, _ in rows]),
        settings=others | {key: adapter.get(key) for key in _SETTINGS},
        time=folder,
        limit=str(adapter.get("max_eval_instances")),
        shots=str(adapter.get("max_train_instances")),
        costs={"total_tokens": float(np.mean(spent))},
        unfinished="no scores" * (not measures),
    )


def read(paths: Sequence[str], asked: Asked) -> Iterator[Run]:
    """Other files of a run, and those of a whole suite, hold nothing more."""
    own = ("run_spec.json", "stats.json", "per_instance_stats.json")
    folders = (os.path.dirname(path) for path in paths if os.path.basename(path) in own)
    return (_run(folder, asked) for folder in dict.fromkeys(folders))
