"""From the runs in logs to a Sheet."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from holdsup.arrays import Floats, observed_mean, ratio
from holdsup.cards import Card
from holdsup.declaring import column_of
from holdsup.details.tasks import Aside
from holdsup.errors import InputError, Note, check_choice, leave_out
from holdsup.evidence.choices import user_cards
from holdsup.evidence.dependence import cluster_names
from holdsup.evidence.evals.choosing import chosen_measures
from holdsup.evidence.evals.pairing import questions_of
from holdsup.evidence.evals.sheet import (
    Part,
    Sheet,
    by_question,
    card_for,
    clustered,
    swing_of,
    unanswered_note,
    worst_of,
)
from holdsup.inference.means import Stratum
from holdsup.options import EvalOptions
from holdsup.sources.logs import Measure, Run
from holdsup.tables.keys import with_blanks_apart
from holdsup.tables.labels import not_excluded
from holdsup.tables.table import Origin, Table, selected
from holdsup.wording import count, fold, listing

Scored = Sequence[tuple[Run, Measure]]
_OF_TABLES = ("model_col", "item_col", "task_col", "attempt_col")


def _wanted(runs: list[Run], options: EvalOptions) -> list[Run]:
    if given := [name for name in _OF_TABLES if getattr(options, name)]:
        raise InputError("Logs have no columns to name. Leave out ", leave_out(*given), ".")
    models, model = np.unique([run.model for run in runs], return_inverse=True)
    runs = list(compress(runs, not_excluded(options.exclude, models.tolist())[model]))
    for key, values in (options.where or {}).items():
        check_choice(
            "In logs, the column of a condition",
            name := fold(column_of(key)[0]),
            ("model", "task", "subtask"),
        )
        labels, codes = np.unique([getattr(run, name) for run in runs], return_inverse=True)
        runs = list(compress(runs, selected(labels.astype(object), key, values, "The logs")[codes]))
    return runs


def _values(scored: Scored) -> Floats:
    return np.hstack([m.total if m.scores is None else m.scores for _, m in scored])


def _as_shares(scored: Scored) -> Scored:
    """A few tasks give percentages."""
    if not (scored[0][1].is_share and 1 < np.fmax.reduce(_values(scored)) <= 100):
        return scored
    return [
        (
            run,
            replace(
                m,
                total=m.total / 100,
                error=m.error / 100,
                scores=m.scores if m.scores is None else m.scores / 100,
            ),
        )
        for run, m in scored
    ]


def _stated(scored: Scored, place: Mapping[str, int], card: Card) -> Floats:
    """By method, the totals that stand in for scores, with their errors and sizes. For a share,
    either of those gives the other, as if each answer were right or wrong."""
    totals, errors, sizes = stated = np.full((3, len(place)), np.nan)
    for run, measure in scored:
        if measure.scores is None:
            stated[:, place[run.model]] = measure.total, measure.error, run.size
    if card.range == (0, 1) and not np.isnan(totals).all():
        spread = totals * (1 - totals)
        implied = np.round(ratio(spread, errors**2)) + 1
        sizes[:] = np.where(np.isnan(sizes), implied, sizes)
        sizes[np.isnan(sizes) & (errors == 0)] = np.fmin.reduce(sizes)
        errors[:] = np.where(np.isnan(errors), np.sqrt(ratio(spread, sizes - 1)), errors)
    errors[(errors == 0) & (np.isnan(sizes) | (not card.bounded))] = np.nan
    return stated


def _answers(measure: Measure, unanswered: float) -> Floats:
    """NaN is left only where the scorer failed, which is no fault of the model's."""
    filled = np.nan_to_num(np.asarray(measure.scores), nan=unanswered)
    return filled if measure.unscored is None else np.where(measure.unscored, np.nan, filled)


def _part(
    scored: Scored, place: Mapping[str, int], card: Card, worst: float
) -> tuple[Part, int, pd.DataFrame]:
    """And the most attempts at a question, and the id and cluster of each question."""
    first, logged = scored[0][0], [(run, m) for run, m in scored if m.scores is not None]
    questions = questions_of([run for run, _ in logged])
    question = np.concatenate([np.zeros(0, int), *questions])
    models = np.array([place[run.model] for run, _ in logged], dtype=int)
    method = np.repeat(models, list(map(len, questions)))
    attempts = np.concatenate([[], *(_answers(measure, worst) for _, measure in logged)])
    scores, most = by_question(method, question, attempts, len(place))
    described = np.full((scores.shape[1], 2), "", dtype=object)
    for (run, _), own in zip(logged, questions, strict=True):
        described[own, 0] = run.rows.ids
        described[own, 1] = run.rows.clusters or described[own, 1]
    costs: dict[str, Floats] = defaultdict(lambda: np.full(len(place), np.nan))
    for run, _ in scored:
        for name, spent in run.costs.items():
            costs[name][place[run.model]] = spent
    totals, errors, sizes = _stated(scored, place, card)
    stratum = Stratum(scores, totals, errors, sizes, swing_of(attempts, card))
    part = Part(first.task, first.subtask, scored[0][1].label, stratum, first.by_size, dict(costs))
    return part, most, pd.DataFrame(described, columns=["id", "cluster"], dtype="string")


def _notes(scored: Scored, methods: Sequence[str]) -> Iterator[Note]:
    unanswered, asked = Counter[str](), Counter[str]()
    for run, measure in scored:
        if measure.scores is not None:
            unanswered[run.model] += int(np.isinf(_answers(measure, np.inf)).sum())
            asked[run.model] += len(measure.scores)
    yield from unanswered_note(
        methods, *(np.array([c[m] for m in methods]) for c in (unanswered, asked))
    )
    cut = (
        f"{run.model} on {run.task}"
        for run, measure in scored
        if measure.subset and measure.is_share
    )
    if which := listing(dict.fromkeys(cut), 2):
        message = (
            f"The samples of {which} do not add up to the stated total, which is used instead."
        )
        yield Note("samples_incomplete", message)


def _aside(run: Run, why: str) -> Aside:
    measure = run.measures[0]
    value = measure.total if measure.scores is None else float(observed_mean(measure.scores))
    return Aside(run.model, run.subtask, measure.label, value, why)


def sheet_of_logs(
    runs: list[Run], origins: tuple[Origin, ...], harnesses: Sequence[str], options: EvalOptions
) -> Sheet:
    runs, cards, by_subtask = _wanted(runs, options), user_cards(options.cards), defaultdict(list)
    for run in runs:
        by_subtask[run.subtask].append(run)
    labels, request = chosen_measures(by_subtask, options, cards)
    measured = (
        [(run, m) for run in by_subtask[name] for m in run.measures if m.label == label]
        for name, label in labels.items()
    )
    scored = list(map(_as_shares, measured))
    every = [pair for own in scored for pair in own]
    counted = {id(run) for run, _ in every}
    lacks = "other metrics" if options.metrics else "no share of right answers"
    aside = [
        _aside(run, "another metric" if run.subtask in labels else lacks)
        for run in runs
        if id(run) not in counted
    ]
    methods = tuple(sorted({run.model for run in runs}))
    card = card_for(request, values := _values(every), cards)
    place, worst = {name: at for at, name in enumerate(methods)}, worst_of(card, values)
    parts, attempts, described = zip(
        *(_part(own, place, card, worst) for own in scored), strict=True
    )
    frame, notes = pd.concat(described, ignore_index=True), list(_notes(every, methods))
    if idle := list(dict.fromkeys(run.task for run in runs if run.subtask not in labels)):
        which = f"{count(len(idle), 'task')} with {lacks} ({listing(idle, 2)})"
        notes.append(Note("tasks_aside", f"Listed, but not in the mean: {which}."))
    name, questions = "", None
    if not (blank := (frame["cluster"] == "").to_numpy(bool)).all():
        name = next(run.rows.cluster_name for run, _ in every if any(run.rows.clusters))
        cluster = with_blanks_apart(pd.factorize(frame["cluster"], sort=True)[0], blank)
        parts = clustered(parts, cluster)
    elif fields := cluster_names(options.cluster):
        raise InputError(
            f"No sample has the field {listing(map(repr, fields))} in its "
            "document or metadata. Name another, or leave out ",
            leave_out("cluster"),
            ".",
        )
    elif not options.cluster and len(frame):
        rows = np.arange(len(frame))
        questions = Table(frame[["id"]], origins[:1], rows * 0, rows + 1)
    return Sheet(
        methods,
        parts,
        card,
        worst,
        max(attempts),
        origins,
        tuple(notes),
        questions,
        name,
        tuple(aside),
        tuple(harnesses),
        gaps_unasked=not any(m.unscored is not None and m.unscored.any() for _, m in every),
    )
