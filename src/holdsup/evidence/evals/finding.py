"""The logs among the paths that were given, and the runs in them."""

import os
from collections import defaultdict
from typing import Any

from holdsup.cards.requests import parse_requests
from holdsup.errors import InputError, Note
from holdsup.evidence.dependence import cluster_names
from holdsup.files import read_head
from holdsup.options import EvalOptions
from holdsup.progress import progress_bar
from holdsup.sources import harness
from holdsup.sources.logs import Asked, Run
from holdsup.streaming import Streams
from holdsup.tables.logs import HEAD_BYTES, harness_of
from holdsup.tables.paths import each_source, files_in
from holdsup.tables.table import Origin
from holdsup.wording import listing

_SUFFIXES = (".json", ".jsonl", ".eval")
_TABLES = (".csv", ".tsv", ".parquet", ".xlsx")
_OF_HARNESSES = ("model_meta.json", "logs.json", "listing.json", "eval-set.json", "scenario.json")


def logs_among(source: Any, notes: list[Note]) -> dict[str, list[str]]:
    """By harness. A folder of logs may hold other files, but a table may not be given with logs."""
    logs: dict[str, dict[str, str]] = defaultdict(dict)
    others, passed = [], []
    for given in each_source(source):
        path = os.fspath(given) if isinstance(given, str | os.PathLike) else ""
        inside = (
            [os.path.join(path, name) for name in files_in(path)] if os.path.isdir(path) else [path]
        )
        found = {
            file: harness_of(file, read_head(file, HEAD_BYTES))
            for file in inside
            if file.lower().endswith(_SUFFIXES) and os.path.basename(file) not in _OF_HARNESSES
        }
        for file, name in found.items():
            if name:
                logs[name].setdefault(os.path.realpath(file), os.path.normpath(file))
        if not any(found.values()) and os.path.basename(path) not in _OF_HARNESSES:
            others.append(path or "a frame")
        homes = {os.path.dirname(f) for f in found if os.path.basename(f) == "run_spec.json"}
        passed += [
            os.path.basename(file)
            for file in inside
            if file.lower().endswith((*_SUFFIXES, *_TABLES)) and not found.get(file)
            if os.path.basename(file) not in _OF_HARNESSES and os.path.dirname(file) not in homes
        ]
    if logs and others:
        raise InputError(
            f"{others[0]} is no log of a harness, and cannot be compared together with logs. Leave "
            "it out, or put all scores in one table."
        )
    if logs and passed:
        notes.append(Note("files_not_read", f"Not read, as no logs: {listing(passed, 3)}."))
    return {name: list(files.values()) for name, files in logs.items()}


def runs_in(
    logs: dict[str, list[str]], options: EvalOptions
) -> tuple[list[Run], tuple[Origin, ...]]:
    named = cluster_names(options.cluster)
    total, done = sum(os.path.getsize(path) for paths in logs.values() for path in paths), 0
    runs: list[Run] = []
    with progress_bar("Reading") as show:

        def advance(size: int) -> None:
            nonlocal done
            done += size
            show(done, max(total, done))

        asked = Asked(Streams(advance), named, [r.name for r in parse_requests(options.metrics)])
        for name, paths in logs.items():
            try:
                runs += harness(name).read(paths, asked)
            except InputError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
                raise InputError(
                    f"{asked.streams.last or paths[0]}: this is not laid out as {name} writes its "
                    f"logs ({type(error).__name__}: {str(error)[:40]}). Give the file as it was "
                    "written, or the scores as a table."
                ) from None
    if not runs:
        raise InputError(
            f"{next(iter(logs.values()))[0]}: it holds no scores. Give the run's folder."
        )
    return runs, tuple(Origin(*entry) for entry in sorted(asked.streams.digests.items()))
