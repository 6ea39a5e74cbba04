"""The columns of `cross_validation` in StatsForecast, MLForecast and NeuralForecast."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

SERIES, STEP = "unique_id", "ds"
_NUMBER = r"\d+(?:\.\d+)?"
_PART = re.compile(
    rf"(?P<model>.+?)(?:-(?P<end>lo|hi)-(?P<width>{_NUMBER})|[-_]ql(?P<share>{_NUMBER})"
    rf"|-q-(?P<percent>{_NUMBER})|-(?P<median>median)"
    r"|-(?:loc|scale|df|mu|lambda|total_count|logits|log_mu|sample-\d+))"
)


@dataclass
class Model:
    """The column of its point forecasts, and those of its quantiles by level."""

    point: str | None = None
    quantiles: dict[float, str] = field(default_factory=dict)


def _level(part: re.Match[str]) -> float | None:
    if part["end"]:
        return round(0.5 + float(part["width"]) / (200 if part["end"] == "hi" else -200), 7)
    if part["percent"]:
        return round(float(part["percent"]) / 100, 7)
    return 0.5 if part["median"] else float(part["share"]) if part["share"] else None


def models_among(columns: Iterable[str]) -> dict[str, Model]:
    """A model with no column of its own name forecasts its median."""
    names, models = list(columns), dict[str, Model]()
    parts = [_PART.fullmatch(name) for name in names]
    known = {*names, *(part["model"] for part in parts if part and _level(part) not in (None, 0.5))}
    for name, part in zip(names, parts, strict=True):
        if not part or part["model"] not in known:
            models.setdefault(name, Model()).point = name
        elif (level := _level(part)) is not None and 0 < level < 1:
            models.setdefault(part["model"], Model()).quantiles[level] = name
    for model in models.values():
        model.point = model.point or model.quantiles.get(0.5)
    return models
