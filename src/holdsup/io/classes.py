"""Which class each column of probabilities is for."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from holdsup.arrays import Floats
from holdsup.io import cells
from holdsup.io.grid import UNNAMED
from holdsup.io.labels import is_id
from holdsup.io.table import Table
from holdsup.wording import fold, matches

_WORDS = r"(?:p|pr|prob|probs|proba|probability|pred|predicted|score|class|label|of|is|y|\W)*"


def picked(table: Table, name: str, used: Collection[str]) -> list[str]:
    """The column of this name or, for a name with `*`, those that match and have no other use."""
    if table.find(name) is None and "*" in name:
        free = [c for c in table.columns if not (c in used or UNNAMED.fullmatch(c) or is_id(c))]
        if found := matches(name, free):
            return found
    return [table.column(name)]


def no_class(labels: Sequence[str]) -> list[str]:
    """The labels that stand for a gap. 'none' is a class, and so is '-' beside '+'."""
    real = ("none", "-", "–") if "+" in labels else ("none",)
    return [label for label in labels if cells.is_missing(label) and label.casefold() not in real]


def named_classes(columns: Sequence[str], labels: Sequence[str]) -> list[int] | None:
    """The classes that the columns' names spell out, if they do so in exactly one way."""

    def plain(text: str) -> str:
        # The sign of a number is part of its label.
        return fold(re.sub(r"(?<![^\W_])-(?=\d)", "−", text))

    names, keys = [plain(column) for column in columns], [plain(label) for label in labels]
    readings: set[tuple[int, ...]] = set()
    for owner, key in enumerate(keys):
        for match in re.finditer(f"(?={re.escape(key)})", names[0]):
            before, after = names[0][: match.start()], names[0][match.start() + len(key) :]
            spelt = {before + other + after: code for code, other in enumerate(keys)}
            if len(names) == 1:
                # Alone, 'p_0' names a class and 'model_0' does not.
                if re.fullmatch(_WORDS, before + after) and "−" not in before:
                    readings.add((owner,))
            elif len(spelt) == len(keys) and sorted(spelt) == sorted(names):
                readings.add(tuple(spelt[name] for name in names))
    return list(readings.pop()) if len(readings) == 1 else None


def borne_out(values: Floats, codes: np.ndarray, owners: Sequence[int]) -> bool:
    """Whether each column's mean is highest on the rows of the class that it is taken for."""
    whole = ~np.isnan(values).any(axis=1)
    groups = [values[whole & (codes == k)] for k in range(len(owners))]
    seen = np.flatnonzero(list(map(len, groups)))
    if not len(seen):
        return True
    means = np.stack([groups[k].mean(0) for k in seen])
    return bool(((seen[means.argmax(0)] == owners) | ~np.isin(owners, seen)).all())
