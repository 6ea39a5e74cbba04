"""Questions that only some models have, and questions that belong together."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.arrays import Bools
from holdsup.errors import Note
from holdsup.evidence.dependence import with_dependence
from holdsup.evidence.evals.sheet import Sheet, clustered, shares_of
from holdsup.inference.means import fullest
from holdsup.items import Items, ModelOutput, Truth


def _gaps(sheet: Sheet) -> list[Bools]:
    """For each part, the questions that a model lacks although it has others of that task."""
    absent = [np.isnan(part.stratum.scores) for part in sheet.parts]
    began: dict[str, Any] = {}
    for part, own in zip(sheet.parts, absent, strict=True):
        began[part.task] = began.get(part.task, False) | ~own.all(axis=1)
    return [
        own & (began[part.task] & np.isnan(part.stratum.totals))[:, None]
        for part, own in zip(sheet.parts, absent, strict=True)
    ]


def lacking_questions(sheet: Sheet) -> str:
    """'a (2 of 50)', for the models that lack some; '' if none does."""
    gaps = _gaps(sheet)
    had = sum((~np.isnan(part.stratum.scores)).sum(axis=1) for part in sheet.parts)
    lacking = np.sum([own.sum(axis=1) for own in gaps], axis=0)
    return shares_of(sheet.methods, lacking, lacking + had)


def with_gaps_wrong(sheet: Sheet) -> Sheet:
    parts = (
        part.having(scores=np.where(own, sheet.worst, part.stratum.scores))
        for part, own in zip(sheet.parts, _gaps(sheet), strict=True)
    )
    message = f"Questions that a model lacks count as wrong: {lacking_questions(sheet)}."
    return replace(sheet, parts=tuple(parts), notes=(*sheet.notes, Note("unanswered", message)))


def not_asked_note(sheet: Sheet) -> Iterator[Note]:
    if which := lacking_questions(sheet):
        placed = any(fullest(~np.isnan(part.stratum.scores))[1].any() for part in sheet.parts)
        how = (
            "Each is placed by the questions that it shares with the model that had most."
            if placed
            else "Each figure is on the model's own questions."
        )
        yield Note("not_asked", f"Some questions have no score for {which}. {how}")


def with_found_clusters(sheet: Sheet) -> Sheet:
    """If a column, or the start of an id, groups questions whose results move together."""
    if (questions := sheet.questions) is None or not questions.columns:
        return sheet
    sizes = [part.stratum.scores.shape[1] for part in sheet.parts]
    scores = np.hstack([part.stratum.scores for part in sheet.parts])
    outputs = tuple(
        ModelOutput(own, present=~np.isnan(own)) for own in scores if not np.isnan(own).all()
    )
    site = np.repeat(np.arange(len(sizes)), sizes)
    items = Items(
        sheet.methods, tuple(p.name for p in sheet.parts), site, Truth(), outputs, noun="questions"
    )
    items, roles = with_dependence(items, questions, questions.columns, "task_col", timed=False)
    sheet = replace(sheet, notes=(*sheet.notes, *items.notes))
    if items.cluster is None:
        return sheet
    settings = dict(sheet.settings)
    if known := settings.get("roles"):
        settings["roles"] = known | {c: role for c, role in roles.items() if known[c] == "ignored"}
    parts = clustered(sheet.parts, items.cluster)
    return replace(sheet, parts=parts, cluster_name=items.cluster_name, settings=settings)
