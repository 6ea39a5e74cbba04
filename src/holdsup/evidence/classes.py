"""Which columns hold predictions, and which class each column of probabilities is for."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

import numpy as np

from holdsup.arrays import Floats
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting
from holdsup.metrics.encoding import in_order
from holdsup.options import Columns
from holdsup.tables import cells
from holdsup.tables.header import UNNAMED
from holdsup.tables.headings import is_id
from holdsup.tables.keys import finite_numbers
from holdsup.tables.table import Table
from holdsup.wording import fold, listing, matches

_WORDS = r"(?:p|pr|prob|probs|proba|probability|pred|predicted|score|class|label|of|is|y|\W)*"
_NO_AND_YES = ("0 1", "-1 1", "false true", "no yes", "neg pos", "negative positive")


def matching_free(table: Table, pattern: str, used: Collection[str | None]) -> list[str]:
    """A pattern passes over the columns that are in use, have no heading or hold ids."""
    free = (c for c in table.columns if not (c in used or UNNAMED.fullmatch(c) or is_id(c)))
    return matches(pattern, free)


def _picked(table: Table, name: str, used: Collection[str]) -> list[str]:
    """The column of this name or, for a name with `*`, those that match and have no other use."""
    if table.find(name) is None and "*" in name and (found := matching_free(table, name, used)):
        return found
    return [table.column(name)]


def column_and_class(table: Table, entry: str) -> tuple[str, str | None]:
    """COLUMN=LABEL taken apart. `k=5` and `k=*` may be a column's name and a pattern."""
    name, _, label = entry.rpartition("=")
    stated = table.find(entry) is None and "*" not in entry and table.find(name) is not None
    return (name, label) if stated else (entry, None)


def asked_columns(table: Table, names: Columns, used: Collection[str]) -> dict[str, str | None]:
    """The columns that these names pick, each with the class stated for it as COLUMN=LABEL."""
    asked: dict[str, str | None] = {}
    for entry in as_list(names):
        name, label = column_and_class(table, entry)
        for column in _picked(table, name, used):
            if column in asked or column in used:
                raise InputError(
                    f"{table.name}: column {column!r} is given twice, or has a second job. Check ",
                    Setting("predictions"),
                    ".",
                )
            asked[column] = label
    return asked


def no_class(labels: Sequence[str]) -> list[str]:
    """The labels that stand for a gap. 'none' is a class, and so is '-' beside '+'."""
    real = ("none", "-", "–") if "+" in labels else ("none",)
    return [label for label in labels if cells.is_missing(label) and label.casefold() not in real]


def cells_of(table: Table, column: str) -> np.ndarray:
    """Numbers with NaN for a gap or, if most cells are text, labels with None."""
    if table.frame[column].dtype.kind in "biuf":
        return finite_numbers(table, column)
    # The first rows settle it unless they are all gaps, and spare sorting millions of numbers.
    for part in table.first(column), table:
        seen = part.codes(column)[1].tolist()
        if filled := set(seen) - set(no_class(seen)):
            break
    if all(cell.casefold() in ("true", "false") for cell in filled) or part.is_numeric(column):
        return finite_numbers(table, column)
    codes, labels = table.codes(column)
    return np.where(np.isin(labels, no_class(labels.tolist())), None, labels)[codes]  # type: ignore[call-overload]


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


def rows_agree(values: Floats, codes: np.ndarray, owners: Sequence[int]) -> bool:
    """Whether each column's mean is highest on the rows of the class that it is taken for."""
    whole = ~np.isnan(values).any(axis=1)
    groups = [values[whole & (codes == k)] for k in range(len(owners))]
    seen = np.flatnonzero(list(map(len, groups)))
    if not len(seen):
        return True
    means = np.stack([groups[k].mean(0) for k in seen])
    return bool(((seen[means.argmax(0)] == owners) | ~np.isin(owners, seen)).all())


def _stated(table: Table, asked: dict[str, str | None], labels: Sequence[str]) -> list[int] | None:
    if all(label is None for label in asked.values()):
        return None
    owners = []
    for column, label in asked.items():
        same = np.array(labels) == label
        found = same if same.any() else cells.matching(np.array(labels), label or "")
        if found.sum() != 1 or found.argmax() in owners:
            raise InputError(
                f"{table.name}: column {column!r} needs a class of its own, as '{column}=LABEL'. "
                f"Choose from {listing(map(repr, labels), 12)}."
            )
        owners.append(int(found.argmax()))
    return owners


def _clearly_lower(these: Floats, others: Floats) -> bool:
    """By three standard errors, which a classifier that is merely useless does not reach."""
    error = np.sqrt(these.var() / len(these) + others.var() / len(others))
    return bool(others.mean() - these.mean() > 3 * error + 1e-9)


def classes_of_columns(
    table: Table,
    asked: dict[str, str | None],
    labels: Sequence[str],
    codes: np.ndarray,
    values: Floats,
) -> tuple[list[int], bool]:
    """The class of each column, as an index into `labels` like `codes`; and if that is inferred.

    It is stated, or in the column's name. Else several columns follow the sorted labels, and one
    is of 1, true, yes or positive, if the rows agree.
    """
    columns = list(asked)
    if owners := _stated(table, asked, labels):
        return owners, False
    named = named_classes(columns, labels)
    if len(columns) > 1:
        if named:
            return named, False
        numeric = all(map(cells.is_number, labels))
        # As scikit-learn sorts, and then as people do.
        orders = [in_order(labels)] if numeric else [sorted(labels), in_order(labels)]
        readings = ([labels.index(label) for label in order] for order in orders)
        owners = next((each for each in readings if rows_agree(values, codes, each)), None)
    else:
        # A lone column's name, such as `0`, may be a mere position.
        usual = (k for k in (0, 1) if f"{labels[1 - k]} {labels[k]}".casefold() in _NO_AND_YES)
        fitting = (
            k
            for k in (*(named or ()), *usual)
            if not _clearly_lower(values[codes == k], values[codes != k])
        )
        owners = list(islice(fitting, 1))
    if not owners:
        raise InputError(
            f"{table.name}: cannot tell which class of {listing(map(repr, labels))} goes with "
            f"{listing(map(repr, columns))}. Give each column as COLUMN=LABEL, such as "
            f"'{columns[-1]}={labels[-1]}'."
        )
    return owners, True


def columns_note(columns: Iterable[str], labels: Sequence[str], owners: Sequence[int]) -> Note:
    pairs = listing(f"{c!r} as class {labels[k]!r}" for c, k in zip(columns, owners, strict=True))
    return Note("class_columns", f"Read the probabilities in {pairs}.")
