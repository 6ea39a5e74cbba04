"""The roles of the columns in a table of scores by question."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from holdsup.cards import Card, find_card
from holdsup.cards.names import words_of
from holdsup.cards.requests import Request, directions, parse_requests, resolve
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Setting, either, instead
from holdsup.evidence.case_files import FILE
from holdsup.evidence.evals.layouts import (
    HEADING,
    IN_LIST,
    KEYS,
    ROW,
    VALUE,
    grades,
    is_grade,
    melted,
    with_keys,
    with_made,
)
from holdsup.options import EvalOptions
from holdsup.sources.logs import names_a_share
from holdsup.tables.documents import OUTER_KEY
from holdsup.tables.headings import is_description, is_usual, repeat_in
from holdsup.tables.keys import first_of, joint_codes
from holdsup.tables.kinds import QUESTION_IDS, other_command
from holdsup.tables.table import Table
from holdsup.tables.totals import without_totals
from holdsup.wording import fold, listing

_ITEMS = (
    "instance problem_id prompt_id sample_id case_id test_id query_id id item example uid uuid "
    "question problem prompt idx index task_id sample query input instruction case test"
)
_TRUTHS = "label", "truth", "gold", "target", "answer", "y", "y_true", "ground_truth"
_FLAG = re.compile(r"(?i)(has|is|needs|requires|contains|uses|in)[_ ]")
_FEWEST_GRADED = 20
"""Fewer scores than this, that are not right or wrong and have no ids, are those of whole tasks."""
_FEW_TASKS = 5
_WIDEST = 50
"""More columns than this are questions, whose headings say nothing."""


@dataclass
class Columns:
    """`score` holds the metric that `request` names."""

    model: list[str]
    item: list[str]
    task: list[str]
    attempt: list[str]
    subtask: list[str] = field(default_factory=list)
    score: str = VALUE
    request: Request = field(default_factory=lambda: Request("score", "higher"))

    @property
    def labels(self) -> list[str]:
        return [*self.model, *self.item, *self.task, *self.subtask, *self.attempt]


def _labelled(table: Table, options: EvalOptions) -> Columns:
    asked = options.model_col, options.item_col, options.task_col, options.attempt_col
    model, item, task, attempt = (
        [name if name == HEADING else table.column(name) for name in as_list(own)] for own in asked
    )
    found = Columns(model, item, task, attempt)
    scores = {table.find(request.name) for request in parse_requests(options.metrics)}

    def usual(role: str) -> list[str]:
        return [c for c in table.columns if is_usual(role, c) and c not in {*found.labels, *scores}]

    def named(*names: str) -> list[str]:
        return [c for c in map(table.find, names) if c and c not in {*found.labels, *scores}]

    others = usual("other method") + named("agent")
    found.model = found.model or (usual("method") or others)[:1]
    # An id that only numbers the rows pairs nothing.
    ids = sorted(
        named(*QUESTION_IDS, *_ITEMS.split()),
        key=lambda c: bool(found.model) and table.count_distinct(c) == len(table),
    )
    found.item = found.item or ids[:1]
    found.attempt = found.attempt or usual("attempt")
    if not found.task:
        found.task = (usual("dataset") or named("benchmark", "eval", "suite"))[:1]
        found.subtask = usual("subtask")[:1]
    return found


def _is_graded(table: Table, column: str) -> bool:
    return table.first(column, 200).is_numeric(column, is_grade)


def _chosen(
    names: Sequence[str], options: EvalOptions, cards: Sequence[Card], usable: Callable[[str], bool]
) -> Request | None:
    """The metric that was asked for, or else the first by its name."""
    if len(requests := parse_requests(options.metrics)) > 1:
        raise InputError(
            "A table of questions is ranked on one metric. Choose ",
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
    usual = (Request(name) for test in tests for name in names if test(name) and usable(name))
    request = next(iter(resolve(requests[0], names, cards).values() if requests else usual), None)
    if request is None or request.direction or find_card(request.name, cards):
        return request
    return replace(request, direction="higher") if any(t(request.name) for t in tests) else request


def _no_scores(table: Table, names: Sequence[str], options: EvalOptions) -> InputError:
    """`names` are those that could be chosen."""
    if options.metrics or not names:
        what = (
            f"no metric {as_list(options.metrics)[0]!r}"
            if options.metrics
            else "no column of scores"
        )
        return InputError(
            f"{table.name}: there is {what} among {listing(map(repr, table.columns), 12)}. Give "
            "each answer a score, such as 1 if it is right, or compare them with `holdsup sites`."
        )
    return InputError(
        f"{table.name}: it is not known which metric to rank on. Add ",
        *either(fix for name in names[:3] for fix in directions(name)[::2]),
        ".",
    )


def _of_totals(table: Table) -> InputError:
    return InputError(
        f"{table.name}: no column names the questions. If one does, name it with ",
        Setting("item_col"),
        ". Scores of whole tasks are compared by `holdsup rank`, or compare in Python.",
    )


def _of_one_metric(
    table: Table, column: str, found: Columns, options: EvalOptions, cards: Sequence[Card]
) -> Table:
    """From a table with a column of metrics' names, and one of their values."""
    codes, names = table.codes(column)
    in_order = list(dict.fromkeys(names[codes[:2000]].tolist() + names.tolist()))
    if (request := _chosen(in_order, options, cards, bool)) is None:
        raise _no_scores(table, in_order, options)
    found.request, own = request, table.take((names == request.name)[codes])
    return replace(own, roles={**table.roles, column: "metric_name"})


def _is_aside(heading: str) -> bool:
    """Whether it heads a flag, a description or one model's cost."""
    ends = words_of(heading)[:1] + words_of(heading)[-1:]
    cost = any(word == "tokens" or ((card := find_card(word)) and card.is_cost) for word in ends)
    return bool(cost or _FLAG.match(heading) or is_description(heading)) and not heading.isdigit()


def _check_not_confidence(table: Table, column: str) -> None:
    truth, said = first_of(table, _TRUTHS), first_of(table, ("prediction", "pred", "predicted"))
    if truth and said and fold(column) == "score" and len(table.filled(column)) > _FEWEST_GRADED:
        raise InputError(
            f"{table.name}: beside {truth!r} and {said!r}, {column!r} may be a confidence, not a "
            "mark. Compare answers with `holdsup sites`, or add ",
            instead(metrics=f"{column}:higher"),
            ".",
        )


def _from_wide(table: Table, found: Columns, free: list[str], options: EvalOptions) -> Table:
    """Each model heads a column, or each question or task does."""
    if not found.model and (truth := first_of(table, _TRUTHS)):
        raise InputError(
            f"{table.name}: beside {truth!r}, the other columns may hold answers, not scores. "
            "Compare answers with `holdsup sites`, or remove that column."
        )
    by_file = FILE in table.columns and not found.model and found.item
    given, free = free, free if len(free) > _WIDEST else [c for c in free if not _is_aside(c)]
    settled = by_file or (found.model and found.item and HEADING not in found.labels)
    long, used = (table, []) if settled or not free else melted(table, free, bool(options.metrics))
    if len(used) < 2:
        raise _no_scores(table, [c for c in given[:_WIDEST] if _is_graded(table, c)], options)
    if requests := parse_requests(options.metrics):
        found.request = requests[0]
    elif (values := long.numbers(VALUE)).min() < 0 or values.max() > 1:
        found.request = Request("score")
    return replace(long, roles={**long.roles, **dict.fromkeys(used, "method_values")})


def _has_own_questions(table: Table, key: str, found: Columns) -> bool:
    """Whether the ids differ with this key, as they do with tasks and not with models."""
    item = joint_codes([table.groups(column) for column in found.item], len(table))
    pairs = joint_codes([table.groups(key), item], len(table)).max() + 1
    return bool(pairs < 0.8 * table.count_distinct(key) * (item.max() + 1))


def _ask(table: Table, what: str, option: str, keys: Sequence[str]) -> InputError:
    examples = (f"{key} ({listing((x[:20] for x in table.codes(key)[1]), 2)})" for key in keys)
    return InputError(
        f"{table.name}: the {what} may be {listing(examples, joiner='or')}. Add ",
        *either(instead(**{option: key}) for key in keys),
        ".",
    )


def _with_item(table: Table, found: Columns, keys: list[str]) -> None:
    """The questions are the longest axis of those that have no name."""
    inner = [
        k for k in keys if k not in KEYS[:2] and (k != ROW or (len(keys) == 2 and not found.model))
    ]
    inner = [
        k
        for k in inner
        if found.score == VALUE or not found.model or table.count_distinct(k) < len(table)
    ]
    longest = max(inner, key=table.count_distinct, default=None)
    if longest == IN_LIST and HEADING in keys and table.count_distinct(HEADING) > _FEW_TASKS:
        raise _ask(table, "questions", "item_col", [HEADING, IN_LIST])
    right_or_wrong = np.isin(grades(table, found.score), (0, 0.5, 1)).mean() > 0.5
    if longest and (right_or_wrong or table.count_distinct(longest) >= _FEWEST_GRADED):
        found.item = [longest]
    elif found.task and right_or_wrong:
        found.item, found.task = found.task, []
    else:
        raise _of_totals(table)


def _with_roles_of_keys(table: Table, found: Columns) -> Table:
    def keys() -> list[str]:
        return [
            k
            for k in KEYS
            if k in table.columns and k not in found.labels and table.count_distinct(k) > 1
        ]

    if not found.item:
        _with_item(table, found, keys())
    numbered = [key for key in keys() if all(map(repeat_in, table.codes(key)[1]))]
    found.attempt += [IN_LIST] * (IN_LIST in keys())
    found.attempt += [key for key in numbered if found.model or len(keys()) > 1][:1]
    rest = [
        key
        for key in keys()
        if key not in (ROW, OUTER_KEY)
        or (key == OUTER_KEY and not table.first(key).is_numeric(key))
    ]
    if not found.model and len(rest) > 1:
        models = [key for key in rest if not _has_own_questions(table, key, found)]
        if len(models) != 1:
            raise _ask(table, "models", "model_col", models or rest)
        found.model = models
    elif not found.model:
        named = [c for c in found.attempt if not table.first(c).is_numeric(c)]
        found.model = rest or named[:1]
        found.attempt = [column for column in found.attempt if column not in found.model]
    if not found.model:
        found.model, origin = [FILE], table.origins[0]
        return with_made(table, {FILE: origin.stem if origin.is_file else "the model"})
    if set(found.model) <= set(KEYS):
        found.task += [key for key in rest if key not in found.labels]
    return table


def find_columns(
    table: Table, options: EvalOptions, cards: Sequence[Card], notes: list[Note]
) -> tuple[Table, Columns]:
    """A wide table is made long."""
    if not options.model_col and (other := other_command(table, questions=False)):
        raise InputError(f"{table.name}: {other}")
    found = _labelled(table := with_keys(table), options)
    taken = {*found.labels, *KEYS, *map(table.find, as_list(options.cluster))}
    free = [column for column in table.columns if column not in taken]
    names, values = ([c for c in free if is_usual(role, c)] for role in ("metric", "value"))
    statuses = [
        c
        for c in free
        if is_usual("status", c) and [c] == [x for x in free[:_WIDEST] if _is_graded(table, x)]
    ]
    # 'gpt_correct' beside 'llama_correct' are two models, but 'acc' and 'acc_norm' two metrics.
    headed = [
        c for c in free if names_a_share(c) and not (find_card(c, cards) or is_usual("grade", c))
    ]
    wide = len(headed) > 1 and not (found.model or options.metrics or FILE in table.columns)
    if names and values:
        table, found.score = _of_one_metric(table, names[0], found, options, cards), values[0]
    elif not wide and (request := _chosen(free, options, cards, lambda c: _is_graded(table, c))):
        found.score, found.request = request.name, request
        if not options.metrics:
            _check_not_confidence(table, request.name)
    elif statuses and not options.metrics:
        found.score = statuses[0]
    else:
        table = without_totals(table, found.model, notes, as_list(options.keep))
        table = _from_wide(table, found, free, options)
    table = _with_roles_of_keys(table, found)
    if HEADING in found.labels and found.model != [HEADING]:
        # Headings may be the questions' own text, which is never saved.
        role = "" if HEADING in found.item else "dataset_values"
        table = replace(
            table,
            roles={**table.roles, **{c: role for c in free if not role or c not in table.columns}},
        )
    return table, found
