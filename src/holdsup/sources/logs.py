"""What the reader of each evaluation harness gives: a run for each model and task."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from math import isclose, isfinite, isnan, nan
from typing import Any

import numpy as np

from holdsup.arrays import Bools, Floats
from holdsup.cards.names import words_of
from holdsup.streaming import Streams
from holdsup.wording import fold

_RIGHT = "c yes true correct right pass passed success resolved solved ✓ ✔ ✅"
_WRONG = "i n no false incorrect wrong fail failed unresolved error timeout not_attempted ✗ ✘ ❌"
GRADES = {
    **dict.fromkeys(_RIGHT.split(), 1.0),
    **dict.fromkeys(_WRONG.split(), 0.0),
    **dict.fromkeys(["p", "partial"], 0.5),
}
_SHARE = re.compile(
    r"acc(uracy)?\d*|exact|em|pass(ed)?(at)?\d*|(re)?solved|correct|mc[12]|verify|equiv|success"
)
_NO_SHARE = re.compile("attack|jailbreak|refusal|error|ratio|num|count|not|time|tokens?|prob")
_PROMPT = re.compile("prompt|template|instruction|message|system|text|prefix|suffix|stop|until")
_PLAIN = re.compile(r"(?!/|hf_|sk-|gh[a-z]_|AKIA|AIza|xox|.*[^\W_]{20})[\w.+/:@-]{1,40}")
_UNTOLD = re.compile(
    r"key|token(?!s|izer)|secret|passw|auth|credential|header|url|host|endpoint|proxy|cache|device"
    r"|batch|parallel|concurrent|connections|retries|timeout|gpu_memory",
    re.IGNORECASE,
)


@dataclass
class Measure:
    """A metric under one filter or scorer, its `variant`.

    `scores` go with the rows of its run, and are NaN where there was no answer, or one that the
    scorer left `unscored`. If they did not add up to the `total`, they were a `subset`.
    """

    name: str
    variant: str = ""
    higher: bool | None = None
    is_share: bool = False
    total: float = nan
    error: float = nan
    scores: Floats | None = None
    subset: bool = False
    unscored: Bools | None = None

    @property
    def label(self) -> str:
        return self.name + f" ({self.variant})" * (self.variant not in ("", "none", self.name))

    def take_scores(self, scores: Floats, too_few: bool = False) -> None:
        """Unless they are only a subset of what the total is of."""
        mean = np.nansum(scores) / max((~np.isnan(scores)).sum(), 1)
        adds_up = isnan(self.total) or isclose(mean, self.total, abs_tol=1e-4)
        self.subset = too_few or not adds_up
        self.scores = None if self.subset else scores


@dataclass
class Rows:
    """An entry for each attempt at a question: its id, and perhaps fingerprints of the question and
    of the right answer, and its cluster."""

    ids: list[str] = field(default_factory=list)
    questions: list[int] = field(default_factory=list)
    answers: list[int] = field(default_factory=list)
    clusters: list[str] = field(default_factory=list)
    cluster_name: str = ""


@dataclass
class Run:
    """One `model` on one `subtask`, which is its own `task` unless it is in a group.

    The group's mean may be weighted `by_size`. Runs that differ in `identity` are always of two
    models, and those that differ in `settings` only if they meet on a task. `costs` are for one
    attempt. A run that is `unfinished` says why. `limit` is how its questions were cut down, and
    `shots` its number of examples.
    """

    file: str
    model: str
    task: str
    subtask: str
    measures: list[Measure]
    size: float = nan
    rows: Rows = field(default_factory=Rows)
    by_size: bool = False
    identity: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    time: str = ""
    costs: dict[str, float] = field(default_factory=dict)
    unfinished: str = ""
    limit: str = ""
    shots: str = ""


@dataclass(frozen=True)
class Asked:
    """What a reader is given. `cluster` are the fields that group questions; None to take any that
    the log names. `metrics` were asked for."""

    streams: Streams
    cluster: list[str] | None
    metrics: list[str]


def names_a_share(name: str) -> bool:
    """Whether a metric is by its name a share of right answers."""
    words = words_of(name)
    return any(map(_SHARE.fullmatch, words)) and not any(map(_NO_SHARE.fullmatch, words))


def as_number(value: Any) -> float:
    """NaN for anything but a finite number."""
    return float(value) if isinstance(value, int | float) and isfinite(value) else nan


def fingerprint(text: Any) -> int:
    return int.from_bytes(blake2b(str(text).encode(errors="replace"), digest_size=7).digest())


def flat(settings: Any) -> dict[str, Any]:
    """From nested mappings, or from 'a=1,b=2'. A key stands without those above it if it can."""
    if isinstance(settings, str):
        return dict(part.strip().split("=", 1) for part in settings.split(",") if "=" in part)
    found: dict[str, Any] = {}
    for key, value in settings.items() if isinstance(settings, Mapping) else ():
        for inner, item in flat(value).items() if isinstance(value, Mapping) else [(key, value)]:
            found[f"{key}.{inner}" if inner in found else inner] = item
    return found


def cluster_of(fields: Mapping[str, Any], names: list[str]) -> str:
    """'' if the question lacks one of these fields."""
    spelt = {fold(key): value for key, value in fields.items()}
    values = [spelt.get(fold(name)) for name in names]
    return "" if None in values else f"{fingerprint(values):x}"


def _told(key: str, value: Any) -> str:
    """A prompt, or any text that may be a secret, is told only by a fingerprint."""
    text = "none" if value is None else str(value)
    text = text[:8] if key == "revision" and len(text) == 40 else text
    wordy = isinstance(value, str) and _PROMPT.search(key)
    return text if _PLAIN.fullmatch(text) and not wordy else f"#{fingerprint(text):014x}"[:7]


def varying(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """The keys in which these differ, but for secrets and details of the machine."""
    keys = dict.fromkeys(key for own in settings for key in own if not _UNTOLD.search(key))
    return [key for key in keys if len({str(own.get(key)) for own in settings}) > 1]


def differences(
    settings: Sequence[Mapping[str, Any]], keys: Sequence[str] | None = None
) -> list[str]:
    """For each, as few of its settings as tell it from the others: 'shots=5, dtype=bfloat16'."""
    chosen: list[str] = []
    kinds = 1
    for key in varying(settings) if keys is None else keys:
        more = len({tuple(str(own.get(k)) for k in (*chosen, key)) for own in settings})
        chosen, kinds = chosen + [key] * (more > kinds), more
    return [", ".join(f"{key}={_told(key, own.get(key))}" for key in chosen) for own in settings]
