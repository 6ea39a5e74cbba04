"""MTEB: `model/revision/Task.json`, with a main score for each split and subset."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from math import isnan
from pathlib import Path
from typing import Any

from holdsup.cards.names import SPLITS, split_of
from holdsup.sources.logs import Asked, Measure, Run, as_number
from holdsup.wording import fold

_MAIN = "main_score"
_UNKNOWN_REVISIONS = ("no_revision_available", "external", "")


def _subsets(document: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """Of the test split or, if there is none, of all that are held out."""
    splits = document.get("scores") or {k: v for k, v in document.items() if isinstance(v, dict)}
    kinds = {name: split_of(name) or "test" for name in splits}
    best = next((kind for kind in SPLITS if kind in kinds.values()), None)
    chosen = ["test"] if "test" in splits else [name for name in splits if kinds[name] == best]
    found = {}
    for split in chosen:
        own = splits[split]
        if isinstance(own, dict):  # Before version 1.11.
            inner = {k: v | {"hf_subset": k} for k, v in own.items() if isinstance(v, dict)}
            own = [own] if _MAIN in own else inner.values()
        for scores in own:
            names = [split] * (split != "test") + [scores.get("hf_subset", "default")]
            found["/".join(name for name in names if name != "default")] = scores
    return found


def _model(folder: Path, asked: Asked) -> tuple[str, dict[str, str]]:
    """Its name, and its revision and experiment."""
    experiment = folder.name if folder.parent.name == "experiments" else ""
    meta = (
        asked.streams.document(str(file)) if (file := folder / "model_meta.json").is_file() else {}
    )
    folder = Path(os.path.abspath(folder.parent.parent if experiment else folder))
    named = "__" in folder.name or not (
        meta
        or "__" in folder.parent.name
        or len(folder.name) == 40
        or folder.name in _UNKNOWN_REVISIONS
    )
    model, revision = (folder.name, "") if named else (folder.parent.name, folder.name)
    revision = revision if revision in _UNKNOWN_REVISIONS else revision[:8]
    name = model.replace("__", "/") if "__" in model else meta.get("name") or model
    return name, {"revision": revision, "experiment": experiment}


def _without_copies(runs: list[Run]) -> list[Run]:
    """Of one model. Revisions that agree wherever they meet are one, or copies of one."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for run in runs:
        scores[run.settings["revision"]][run.subtask] = round(run.measures[0].total, 5)
    if any(
        a[task] != b[task] for a, b in combinations(scores.values(), 2) for task in a.keys() & b
    ):
        return runs
    return list({run.subtask: run for run in runs}.values())


def read(paths: Sequence[str], asked: Asked) -> Iterator[Run]:
    by_model, wanted = defaultdict(list), set(map(fold, asked.metrics))
    model_of = cache(lambda folder: _model(folder, asked))
    for path in paths:
        document, (model, about) = asked.streams.document(path), model_of(Path(path).parent)
        task = document.get("task_name") or document.get("mteb_dataset_name") or Path(path).stem
        identity = {"experiment": about["experiment"] or None}
        own = {n: s for n, s in _subsets(document).items() if not isnan(as_number(s.get(_MAIN)))}
        if not own:
            yield Run(path, model, task, task, [], unfinished="no main score")
        for subset, scores in own.items():
            measures = [
                Measure(name, "", True, name == _MAIN, as_number(scores[name]))
                for name in dict.fromkeys([_MAIN, *(n for n in scores if fold(n) in wanted)])
            ]
            subtask = f"{task}:{subset}" if subset else task
            run = Run(path, model, task, subtask, measures, identity=identity, settings=about)
            by_model[model, about["experiment"]].append(run)
    for runs in by_model.values():
        yield from _without_copies(runs)
