"""The line that says how the input was read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from holdsup.kinds import Kind
from holdsup.wording import count, listing

_UNRANKED = {
    "cost": "cost",
    "training": "training split",
    "validation": "validation split",
    "spread": "spread",
    "description": "description",
    "no card": "direction unknown",
}
_OF_CASES = {
    "truth": "truth",
    "event": "event",
    "weight": "weights",
    "cluster": "in groups by",
    "time": "time",
    "attempt": "attempts",
    "outcome": "outcome",
}


def direction(card: Mapping[str, Any]) -> str:
    if card["target"] is not None:
        return f"best at {card['target']:g}"
    return card["polarity"].replace("_", " ")


def _quoted(names: Any, most: int = 3) -> str:
    return listing(map(repr, names), most)


def _counts(
    settings: Mapping[str, Any], columns: Mapping[str, list[str]], counted: Mapping[str, str]
) -> Iterator[str]:
    """`counted` has the words for each role, as in '3 methods'."""
    for role, words in counted.items():
        if settings.get(f"{role}_from_filename"):
            yield f"{words} (files)"
        elif headed := columns[f"{role}_values"]:
            yield f"{words} (column{'s' * (len(headed) > 1)} {_quoted(headed, 2)})"
        else:
            yield f"{words} ({_quoted(columns[role])})" if columns[role] else words


def _metrics(cards: list[Mapping[str, Any]]) -> str:
    by_direction = defaultdict(list)
    for card in cards:
        by_direction[direction(card)].append(card["id"])
    return "; ".join(f"{listing(names, 4)}, {way}" for way, names in by_direction.items())


def read_as(
    settings: Mapping[str, Any], kind: Kind, methods: int, datasets: int, cases: int
) -> str:
    columns = defaultdict(list)
    for column, role in settings.get("roles", {}).items():
        if not column.startswith("Unnamed: "):
            columns["dataset" if role in ("site", "along") else role].append(column)
    counted = {"method": count(methods, "method"), "dataset": count(datasets, kind.unit)}
    if (repeats := settings.get("repeats") or 1) > 1:
        counted["repeat"] = f"{repeats:,} {settings.get('repeat_kind') or 'repeats'}"
    facts = [" × ".join(_counts(settings, columns, counted))]
    facts += _counts(settings, columns, {"case": count(cases, kind.case)} if cases else {})
    facts += (f"{words} {_quoted(columns[r])}" for r, words in _OF_CASES.items() if columns[r])
    sentences = [
        f"Read as: {', '.join(facts)}",
        f"{'Ranked on' if methods > 1 else 'Measured by'} {_metrics(settings['metrics'])}",
    ]
    sentences += settings.get("reading", ())
    unranked, why = settings.get("unranked", {}), defaultdict(list)
    for name, reason in unranked.items():
        why[reason].append(name)
    if apart := [f"{_quoted(why[key])} ({words})" for key, words in _UNRANKED.items() if why[key]]:
        sentences.append(f"Not ranked on: {'; '.join(apart)}")
    idle = [c for role in ("summary", "ignored") for c in columns[role] if c not in unranked]
    if idle := [*why["not asked for"], *idle]:
        sentences.append(f"Not used: {_quoted(idle, 4)}")
    if guessed := {item["encoding"] for item in settings["inputs"] if item.get("encoding")}:
        sentences.append(f"Encoding guessed: {listing(sorted(guessed))}")
    return ". ".join(sentences) + "."
