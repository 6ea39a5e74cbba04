"""Headers of several levels, as pandas and papers have them, turned into columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from holdsup.cards import find_card
from holdsup.cards.names import is_spread, split_of, words_of
from holdsup.cards.requests import parse_requests, resolve
from holdsup.declaring import as_list
from holdsup.errors import InputError, adding, either
from holdsup.options import ScoreReading
from holdsup.tables.headings import is_description, is_usual, repeat_in
from holdsup.tables.keys import is_blank
from holdsup.tables.table import Levels, Table
from holdsup.wording import fold, listing

_CENTRES = ("mean", "avg", "average", "median")
_STATISTICS = (*_CENTRES, "min", "max", "count", "size", "n", "sum", "25%", "50%", "75%")
_UNIT = re.compile(r"[(\[]?(%|[mµμn]?s|sec|min|h|[kmg]b|db|-|[↑↓])[)\]]?|", re.IGNORECASE)
_AXES = ("method", "dataset")


def _cuts(columns: Sequence[str]) -> Iterator[dict[str, tuple[str, str]]]:
    """Ways to part headings into a stem and a metric: at a known metric, or all at one place."""
    found = {}
    for column in columns:
        for cut in () if find_card(column) else re.finditer(r"[\s_./]+", column):
            left, right = column[: cut.start()], column[cut.end() :]
            stem, metric = (left, right) if find_card(right) else (right, left)
            if stem and find_card(metric) and not is_spread(column) and column not in found:
                found[column] = stem, metric
    for pattern in r"(?P<metric>.+?)_(?P<stem>.+)", r"(?P<stem>.+)_(?P<metric>.+)":
        parts = filter(None, (re.fullmatch(pattern, c) for c in columns if not is_spread(c)))
        cut_alike = {match[0]: (match["stem"], match["metric"]) for match in parts}
        if found and found.items() <= cut_alike.items():
            yield cut_alike
    yield found


def _is_crossed(parts: dict[str, tuple[str, str]], asked: bool) -> bool:
    stems, metrics = ({pair[side] for pair in parts.values()} for side in (0, 1))
    return len(stems) > 1 and len(parts) == len(stems) * len(metrics) and len(metrics) > asked


def _flat_levels(table: Table, options: ScoreReading) -> Levels | None:
    """Of headings such as `svm_acc`, `svm_f1`, `knn_acc` and `knn_f1`, or `mean` and `std`."""
    requests = parse_requests(options.metrics)
    statistics = [c for c in table.columns if fold(c) in _STATISTICS or fold(c) in ("std", "sd")]
    if len(statistics) > 1 and {*map(fold, statistics)} & {*_CENTRES}:
        others = (c for c in table.columns[1:] if c not in statistics and not is_spread(c))
        asked = any(resolve(request, statistics, ()) for request in requests)
        if not asked and not any(table.is_numeric(c) and not is_usual("repeat", c) for c in others):
            return Levels(("",), {column: (column,) for column in statistics})
    if not lacking_axes(table, options) or any(resolve(r, table.columns, ()) for r in requests):
        return None
    found = next(
        filter(partial(_is_crossed, asked=bool(requests)), _cuts(table.columns[:2000])), None
    )
    if found is None:
        return None
    others = (c for c in table.columns[1:] if c not in found and not is_description(c))
    if any(table.is_numeric(c) and not is_spread(c) and not is_usual("repeat", c) for c in others):
        return None
    return Levels(("", "metric"), found)


def wrote(table: Table, options: ScoreReading) -> bool:
    return bool(table.levels or _flat_levels(table, options))


def lacking_axes(table: Table, options: ScoreReading) -> list[str]:
    """Of the method and the dataset, those that nothing names yet."""
    return [
        axis
        for axis in _AXES
        if not as_list(getattr(options, f"{axis}_col"))
        and not getattr(options, f"{axis}_from_filename")
        and options.rows != f"{axis}s"
        and not any(is_usual(axis, c) or is_usual(f"other {axis}", c) for c in table.columns)
    ]


def _kind(name: str, labels: Sequence[str], options: ScoreReading) -> str:
    """What a level of the header is."""
    requests = parse_requests(options.metrics)
    if all(fold(label) in _STATISTICS or is_spread(label) for label in labels):
        return "statistic"
    if all(map(_UNIT.fullmatch, labels)):
        return "unit"
    if all(split_of(label) and len(words_of(label)) == 1 for label in labels):
        return "split"
    if name and not is_usual("metric", name):
        return "named"
    carded = sum(bool(find_card(label)) or is_usual("value", label) for label in labels)
    if name or 2 * carded >= len(labels) or any(resolve(r, labels, ()) for r in requests):
        return "metric"
    return "repeat" if all(map(repeat_in, labels)) else "unnamed"


def tidy(table: Table, options: ScoreReading) -> tuple[Table, ScoreReading]:
    """A column for each metric, and one for each level that is of something else."""
    levels = table.levels or _flat_levels(table, options)
    assert levels is not None
    heads = {column: head for column, head in levels.of_column.items() if column in table.frame}
    spelt = [list(dict.fromkeys(level)) for level in zip(*heads.values(), strict=True)]
    kinds = [
        _kind(name, labels, options) for name, labels in zip(levels.names, spelt, strict=False)
    ]
    roles = dict.fromkeys(heads, "values")
    for at in (at for at, kind in enumerate(kinds) if kind == "statistic"):
        centre = next((c for c in _CENTRES if c in map(fold, spelt[at])), fold(spelt[at][0]))
        roles |= {c: "spread" for c, head in heads.items() if fold(head[at]) != centre}
    names = _axis_names(table, options, levels.names, kinds, spelt)
    kinds = ["metric" if k == "unnamed" and at not in names else k for at, k in enumerate(kinds)]
    blocks: dict[tuple[str, ...], dict[str, str]] = {}
    for column in (column for column in heads if roles[column] == "values"):
        parts = list(zip(kinds, heads[column], strict=True))
        metric = " ".join(label for kind, label in parts if kind in ("metric", "split"))
        place = tuple(heads[column][at] for at in names)
        blocks.setdefault(place, {})[column] = metric or "value"
    plain = table.frame.drop(columns=list(heads))
    frames = []
    for place, columns in blocks.items():
        labels: dict[str, str] = {}
        for name, label in zip(names.values(), place, strict=True):
            labels[name] = f"{labels[name]} / {label}" if name in labels else label
        if len(set(columns.values())) < len(columns):
            raise InputError(
                f"{table.name}: {listing(map(repr, columns))} cannot be told apart. Save a table "
                "with one row of headings."
            )
        values = {metric: table.frame[column] for column, metric in columns.items()}
        frames.append(plain.assign(**labels, **values))
    long = table.take(np.tile(np.arange(len(table)), len(blocks)))
    long = replace(long, frame=pd.concat(frames, ignore_index=True), unlisted={}, levels=None)
    # As in any wide table, an empty cell is a run that is absent.
    metrics = {metric for columns in blocks.values() for metric in columns.values()}
    unlisted = {metric: is_blank(long, metric) for metric in metrics} if names else {}
    made = dict.fromkeys([*metrics, *names.values()], "")
    return replace(long, unlisted=unlisted, roles=made | roles | dict(table.roles)), options


def _axis_names(
    table: Table,
    options: ScoreReading,
    given: Sequence[str],
    kinds: Sequence[str],
    spelt: Sequence[Sequence[str]],
) -> dict[int, str]:
    """The heading of the column that each level of methods, datasets or repeats becomes."""
    names = {at: given[at] for at, kind in enumerate(kinds) if kind == "named"}
    names |= {at: str(repeat_in(spelt[at][0])) for at, k in enumerate(kinds) if k == "repeat"}
    lacking = [
        axis
        for axis in lacking_axes(table, options)
        if not any(is_usual(axis, name) for name in names.values())
    ]
    unnamed = [at for at, kind in enumerate(kinds) if kind == "unnamed"]
    # With nothing else to hold the metrics, pandas' outermost level does.
    unnamed = unnamed[1:] if "metric" not in kinds and (names or not lacking) else unnamed
    if unnamed and len(lacking) > 1:
        raise InputError(
            f"{table.name}: {listing(map(repr, spelt[unnamed[0]]), 3)} may be methods or datasets. "
            "Say what the rows are: ",
            *either(adding(rows=f"{axis}s") for axis in _AXES),
            ".",
        )
    return names | dict.fromkeys(unnamed, lacking[0] if lacking else "variant")
