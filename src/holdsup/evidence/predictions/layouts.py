"""What the rows of a table of predictions are, where the options do not say."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.arrays import Ints
from holdsup.cards.requests import parse_requests
from holdsup.errors import Fix, InputError, Note, Setting, adding, either
from holdsup.evidence.classes import cells_of
from holdsup.options import PredictionOptions
from holdsup.tables.headings import is_id, is_usual
from holdsup.tables.keys import are_distinct, first_rows, is_label, joint_codes
from holdsup.tables.table import Table

POSITION = "(row)"
_TRIED = 12


def _key(table: Table, columns: Sequence[str]) -> Ints:
    return joint_codes([table.groups(column) for column in columns], len(table))


def pairing_columns(
    table: Table, model: Ints, sites: Sequence[str], used: Collection[str]
) -> list[str]:
    """Those by which each model has a case once, and most cases are met by more than one."""
    free = [c for c in table.columns if c not in used and is_label(table, c)]
    ids = [c for c in free if is_id(c)]
    repeats = [
        c for c in free if any(is_usual(role, c) for role in ("repeat", "step", "dataset", "time"))
    ]
    singles = sorted(free, key=lambda column: column not in ids)[:_TRIED]
    for columns in *([c] for c in singles), ids, [*ids, *repeats]:
        case = _key(table, [*sites, *columns])
        if columns and are_distinct(case, model) and case.max() + 1 <= 0.75 * len(table):
            return list(dict.fromkeys(columns))
    return []


def paired_files(
    table: Table, sites: Sequence[str], used: Collection[str]
) -> tuple[Table, list[str]] | None:
    """The columns that pair the rows of a file for each model: ids, or else their positions."""
    file = table.origin_of_row
    if columns := pairing_columns(table, file, sites, used):
        return table, columns
    sizes = np.bincount(file)
    if len(set(sizes[sizes > 0])) > 1 or any(is_id(c) for c in table.columns if c not in used):
        return None
    table = table.with_columns({POSITION: pd.Series(file).groupby(file).cumcount()})
    note = Note("paired_by_position", "With no id in the files, their rows are paired in order.")
    return replace(table.noted(note), roles={**table.roles, POSITION: ""}), [POSITION]


def refuse_stacked(
    table: Table, sites: Sequence[str], used: Collection[str], options: PredictionOptions
) -> None:
    """Unless their column is named, or their files, several models would pass for one."""
    for column in table.columns:
        if column not in used and is_usual("method", column) and table.count_distinct(column) > 1:
            raise InputError(
                f"{table.name}: {column!r} seems to name several models. Add ",
                adding(model_col=column),
                ", keep one with ",
                Setting("where"),
                ", or rename the column.",
            )
    files = np.unique(table.origin_of_row)
    if options.cluster or len(files) < 2 or not (paired := paired_files(table, sites, used)):
        return
    case = _key(paired[0], [*sites, *paired[1]])
    truth = pd.factorize(cells_of(table, table.column(options.truth)))[0] if options.truth else case
    if case.max() + 1 < len(table) and (truth == truth[first_rows(case)[case]]).all():
        by_file = [adding(method_from_filename=True)] * all(o.is_file for o in table.origins)
        raise InputError(
            f"{table.name} seem to hold the same cases, each for another model. Add ",
            *either([*by_file, adding(cluster="none")]),
            ", which takes all rows as different cases of one model.",
        )


def unpaired(table: Table, model: str, sites: Sequence[str], used: Collection[str]) -> InputError:
    columns = pairing_columns(table, table.groups(model), sites, used)
    return InputError(
        f"{table.name}: nothing pairs the models' rows. Name the column of cases, with ",
        adding(case_col=columns) if columns else Setting("case_col"),
        ". A table with a column for each model needs no column of models.",
    )


def refuse_folds(
    table: Table,
    predicted: Sequence[str],
    sites: Sequence[str],
    models: Sequence[str],
    options: PredictionOptions,
) -> None:
    """The scores of folds share their training rows, so they are no independent cases."""
    folds = [c for c in table.columns if is_usual("fold", c) and c not in (*sites, *predicted)]
    repeats = [c for c in table.columns if is_usual("repeat", c) or is_usual("other repeat", c)]
    named = [
        *sites,
        *models,
        *folds,
        *repeats,
        *(c for c in table.columns if is_usual("dataset", c)),
    ]
    several = any(table.count_distinct(c) > 1 for c in folds)
    if not (several and are_distinct(*map(table.groups, named))):
        return
    asked = parse_requests(options.metrics if isinstance(options.metrics, str | list) else None)
    way = f":{asked[0].direction}" if asked and asked[0].direction else ""
    by_file = options.method_from_filename
    settings = {
        "metrics": f"{predicted[0]}{way}" if models else f"{asked[0].name}{way}" if asked else None,
        "method_col": not by_file and list(models),
        "method_from_filename": by_file,
        "dataset_col": list(sites),
        "repeat_col": list(dict.fromkeys([*folds, *repeats])),
        "repeats": "folds",
        "ignore": [
            c for c in table.columns if c not in (*named, *predicted, *(options.where or ()))
        ],
        **{
            name: getattr(options, name)
            for name in ("where", "exclude", "sheet", "encoding", "cards")
        },
    }
    fix = Fix(adding(**{k: v for k, v in settings.items() if v}).settings, kind="scores")
    error = InputError(
        f"{table.name}: each row is a {folds[0]!r}, and folds are not independent cases, since "
        "they share their training rows. Rank them as benchmark scores (`holdsup rank`)."
    )
    error.fixes = (fix,)
    raise error
