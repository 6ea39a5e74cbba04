"""The roles of the columns in a table of scores by question. A wide table is made long."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from holdsup.arrays import Floats
from holdsup.cards import Card, find_card
from holdsup.cards.requests import Request, directions, parse_requests, resolve
from holdsup.declaring import as_list
from holdsup.errors import InputError, Setting, either, instead
from holdsup.evidence.case_files import FILE
from holdsup.options import EvalOptions
from holdsup.sources.logs import GRADES, names_a_share
from holdsup.tables import cells
from holdsup.tables.documents import INNER_KEY, OUTER_KEY
from holdsup.tables.header import UNNAMED
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import finite_numbers, first_of
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_ITEMS = (
    "doc_hash question_id item_id example_id instance_id instance doc_id qid problem_id prompt_id "
    "sample_id case_id test_id query_id id item example uid uuid question problem prompt idx index"
)
_LAST_ITEMS = "task_id", "sample", "query", "input", "instruction", "case", "test"
_TRUTHS = "label", "truth", "gold", "target", "answer", "y", "y_true", "ground_truth"
_ROW, _HEADING, _VALUE = "(row)", "(heading)", "(value)"
_FEWEST_COLUMNS = 20


@dataclass
class Columns:
    """`score` holds the metric that `request` names."""

    model: list[str]
    item: list[str]
    task: list[str]
    attempt: list[str]
    subtask: list[str] = field(default_factory=list)
    score: str = ""
    request: Request = field(default_factory=lambda: Request("score", "higher"))

    @property
    def labels(self) -> list[str]:
        return [*self.model, *self.item, *self.task, *self.subtask, *self.attempt]


def _is_grade(text: str) -> bool:
    return cells.is_number(text) or text.casefold() in GRADES


def grades(table: Table, column: str) -> Floats:
    """Numbers, or words such as 'correct' and 'C'."""
    try:
        return finite_numbers(table, column)
    except cells.NotANumber:
        codes, labels = table.codes(column)
        words = np.array([GRADES.get(label.casefold(), np.nan) for label in labels])[codes]
        rest = pd.array(np.where(np.isnan(words), labels[codes], ""), dtype="string")
        return np.fmax(words, finite_numbers(table.with_columns({column: rest}), column))


def _labelled(table: Table, options: EvalOptions) -> Columns:
    asked = options.model_col, options.item_col, options.task_col, options.attempt_col
    model, item, task, attempt = ([table.column(name) for name in as_list(own)] for own in asked)
    found = Columns(model, item, task, attempt)
    scores = [request.name for request in parse_requests(options.metrics)]

    def free() -> list[str]:
        taken = {*found.labels, *map(table.find, (*scores, *as_list(options.cluster)))}
        return [column for column in table.columns if column not in taken]

    def usual(role: str) -> list[str]:
        return [column for column in free() if is_usual(role, column)]

    def named(names: Sequence[str]) -> list[str]:
        return [column for column in map(table.find, names) if column in free()][:1]

    found.model = found.model or (usual("method") or usual("other method"))[:1]
    found.item = found.item or named(_ITEMS.split()) or named(_LAST_ITEMS)
    found.attempt = found.attempt or usual("attempt")
    if not found.task:
        found.task = (usual("dataset") or named(("benchmark", "eval", "suite")))[:1]
        found.subtask = usual("subtask")[:1]
    return found


def _score_column(
    table: Table, free: list[str], options: EvalOptions, cards: Sequence[Card]
) -> Request | None:
    if len(requests := parse_requests(options.metrics)) > 1:
        raise InputError(
            "A table of questions is ranked on one column. Choose ",
            *either(
                instead(metrics=r.name + f":{r.direction}" * bool(r.direction)) for r in requests
            ),
            ".",
        )
    tests: tuple[Callable[[str], object], ...] = (
        names_a_share,
        lambda name: fold(name) == "score",
        lambda name: is_usual("grade", name),
        lambda name: (card := find_card(name, cards)) and not card.is_cost,
    )
    found = (
        resolve(requests[0], free, cards).values()
        if requests
        else (
            Request(c)
            for test in tests
            for c in free
            if test(c) and table.first(c, 200).is_numeric(c, _is_grade)
        )
    )
    request = next(iter(found), None)
    if (
        request
        and not (request.direction or find_card(request.name, cards))
        and any(test(request.name) for test in tests)
    ):
        return replace(request, direction="higher")
    return request


def _melted(table: Table, free: list[str], options: EvalOptions) -> tuple[Table, list[str]]:
    """A row for each filled cell of the columns that hold scores, which are then given too."""
    values = pd.Series(table.frame[free].to_numpy(dtype=object).ravel(), dtype=object)
    rows = np.repeat(np.arange(len(table)), len(free))
    long = replace(table, frame=table.frame.drop(columns=free), unlisted={}, levels=None).take(rows)
    long = long.with_columns(
        {_ROW: rows, _HEADING: np.tile(np.array(free, dtype=object), len(table)), _VALUE: values}
    )
    codes, labels = long.codes(_VALUE)
    blank, graded = (
        np.array([*map(test, labels)])[codes].reshape(len(table), -1)
        for test in (cells.is_missing, _is_grade)
    )
    scored = 2 * graded.sum(axis=0) > (~blank).sum(axis=0)
    numbers = np.full(blank.shape, np.nan)
    if scored.any():
        numbers[:, scored] = grades(long.take(np.tile(scored, len(table))), _VALUE).reshape(
            len(table), -1
        )
    shares = scored & ~((numbers < 0) | (numbers > 1)).any(axis=0)
    kept = shares if shares.sum() > 1 and not options.metrics else scored
    others = {free[c]: table.frame[free[c]].to_numpy()[rows] for c in np.flatnonzero(~scored)}
    long = long.with_columns({_VALUE: numbers.ravel(), **others}).take((~blank & kept).ravel())
    return long, [column for column, keep in zip(free, kept, strict=True) if keep]


def _no_scores(table: Table, free: Sequence[str], options: EvalOptions) -> InputError:
    numeric = [c for c in free[:50] if table.first(c, 200).is_numeric(c, _is_grade)]
    if options.metrics or not numeric:
        what = (
            f"no column {as_list(options.metrics)[0]!r}"
            if options.metrics
            else "no column of scores"
        )
        return InputError(
            f"{table.name}: there is {what} among {listing(map(repr, table.columns), 12)}. Give "
            "each answer a score, such as 1 if it is right and 0 if not."
        )
    return InputError(
        f"{table.name}: it is not known which column holds the scores. Add ",
        *either(fix for name in numeric[:3] for fix in directions(name)[::2]),
        ".",
    )


def _of_totals(table: Table) -> InputError:
    return InputError(
        f"{table.name}: no column names the questions. If one does, name it with ",
        Setting("item_col"),
        ". Scores of whole tasks are compared by `holdsup rank`, or compare in Python.",
    )


def _from_wide(table: Table, found: Columns, free: list[str], options: EvalOptions) -> Table:
    """Either each model heads a column, or each question does."""
    keys = [key for key in (OUTER_KEY, INNER_KEY) if key in free]
    free = [column for column in free if not UNNAMED.fullmatch(column)]
    if not found.model and (truth := first_of(table, _TRUTHS)):
        raise InputError(
            f"{table.name}: beside {truth!r}, the other columns may hold answers, not scores. "
            "Compare answers with `holdsup sites`, or remove that column."
        )
    if not free or (found.model and found.item):
        raise _no_scores(table, free, options)
    long, used = _melted(table, free, options)
    if len(used) < 2:
        raise _no_scores(table, free, options)
    if keys and not (found.model or found.item) and len(used) > table.count_distinct(keys[0]):
        found.model, found.task = keys[:1], found.task or keys[1:]
    binary = bool(np.isin(long.numbers(_VALUE), (0, 0.5, 1)).all())
    if found.model:
        found.item, role = [_HEADING], "case_values"
    else:
        found.model, role = [_HEADING], "method_values"
        found.task = found.task or keys[: len(keys) - 1]
    if not binary and (
        len(used) < _FEWEST_COLUMNS
        if role == "case_values"
        else not found.item and len(table) < _FEWEST_COLUMNS
    ):
        raise _of_totals(table)
    found.item = found.item or (keys[-1:] if found.attempt else [_ROW])
    found.score = _VALUE
    if requests := parse_requests(options.metrics):
        found.request = requests[0]
    elif not ((values := long.numbers(_VALUE)) >= 0).all() or values.max() > 1:
        raise InputError(
            f"{table.name}: it is not known which way its scores point. Add ",
            *directions("score"),
            ".",
        )
    idle = dict.fromkeys(set(free) - set(long.columns), "ignored")
    made = dict.fromkeys((_ROW, _HEADING, _VALUE), "")
    return replace(long, roles={**table.roles, **idle, **dict.fromkeys(used, role), **made})


def find_columns(
    table: Table, options: EvalOptions, cards: Sequence[Card]
) -> tuple[Table, Columns]:
    found = _labelled(table, options)
    taken = {*found.labels, *map(table.find, as_list(options.cluster))}
    free = [column for column in table.columns if column not in taken]
    request, one_file = _score_column(table, free, options, cards), len(table.origins) == 1
    # 'gpt_correct' beside 'llama_correct' are two models, but 'acc' and 'acc_norm' two metrics.
    headed = [
        c for c in free if names_a_share(c) and not (find_card(c, cards) or is_usual("grade", c))
    ]
    if request is None or (
        one_file and not found.model and len(headed) > 1 and not options.metrics
    ):
        if not (one_file or found.model):
            raise _no_scores(table, free, options)
        return _from_wide(table, found, free, options), found
    found.score, found.request = request.name, request
    keys = sorted((key for key in (OUTER_KEY, INNER_KEY) if key in free), key=table.count_distinct)
    if (
        not found.model
        and keys
        and table.origins[0].unit == "record"
        and table.count_distinct(keys[0]) < len(table)
    ):
        found.model, keys = keys[:1], keys[1:]
    if not found.model:
        names = table.file_names() if table.origins[0].is_file else "the model"
        table = replace(table.with_columns({FILE: names}), roles={**table.roles, FILE: ""})
        found.model = [FILE]
    if not found.item and keys and table.count_distinct(keys[-1]) < len(table):
        found.item = keys[-1:]
    if not found.item and found.task and np.isin(grades(table, found.score), (0, 1)).mean() > 0.5:
        found.item, found.task = found.task, []
    if not found.item:
        raise _of_totals(table)
    return table, found
