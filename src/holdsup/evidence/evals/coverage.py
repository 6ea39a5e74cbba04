"""The models and tasks that one mean can cover, and the weight of each task in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from holdsup.arrays import Bools, Floats
from holdsup.details.tasks import Aside
from holdsup.errors import InputError, Note, Setting, adding, instead
from holdsup.evidence.evals.sheet import Part, Sheet
from holdsup.scores import merit
from holdsup.wording import listing, number, was


def weights_of(parts: Sequence[Part], weigh: str = "tasks") -> Floats:
    """Each part's share of the headline."""
    sizes = np.array([part.size for part in parts])
    if weigh == "items":
        if np.isnan(sizes).any():
            unknown = parts[np.isnan(sizes).argmax()].name
            raise InputError(
                f"The logs do not say how many questions {unknown} has. Choose ",
                instead(weigh="tasks"),
                ".",
            )
        return sizes / sizes.sum()
    own = np.where([part.by_size for part in parts], np.nan_to_num(sizes, nan=1), 1.0)
    task = np.unique([part.task for part in parts], return_inverse=True)[1]
    return own / np.bincount(task, own)[task] / (task.max() + 1)


def _rectangle(has: Bools, weights: Floats) -> Bools:
    """The models with at least half of what the best-covered one has, less those of the least
    coverage until all have some part in common."""
    covered = (has @ (weights * (has.sum(axis=0) > (len(has) > 1)))).round(9)
    kept = 2 * covered >= covered.max()
    for model in np.argsort(covered, kind="stable"):
        if has[kept].all(axis=0).any():
            break
        kept[model] = False
    return kept


def _check_leader(sheet: Sheet, values: Floats, kept: Bools, common: Bools, weigh: str) -> None:
    """Those that lack tasks must not decide, by taking those away, which of the others leads."""
    shared = (~np.isnan(values[kept])).sum(axis=0) > 1
    whole = kept & ~np.isnan(values[:, shared]).any(axis=1)
    if whole.sum() < 2:
        return
    leaders = [
        merit(
            values[np.ix_(whole, own)] @ weights_of(list(compress(sheet.parts, own)), weigh),
            sheet.card,
        ).argmax()
        for own in (common, shared)
    ]
    if leaders[0] != leaders[1]:
        names, lacking = (
            np.array(sheet.methods)[whole][leaders],
            list(compress(sheet.methods, kept & ~whole)),
        )
        parts = [part.name for part in compress(sheet.parts, shared & ~common)]
        raise InputError(
            f"There is no result of {listing(lacking, 3)} on {listing(parts, 3)}. With that, "
            f"{names[1]} is ahead of the others that have it, and without it {names[0]} is. Add ",
            adding(exclude=lacking),
            " or ",
            instead(missing="absent"),
            ", which leaves those tasks out.",
        )


def _asides(sheet: Sheet, values: Floats, kept: Bools, common: Bools) -> Iterator[Aside]:
    for m, p in np.argwhere(~np.isnan(values) & ~(kept[:, None] & common)).tolist():
        why = "others lack the task" if kept[m] else "lacks tasks of the mean"
        yield Aside(
            sheet.methods[m], sheet.parts[p].name, sheet.parts[p].metric, float(values[m, p]), why
        )


def _notes(
    sheet: Sheet, aside: Sequence[Aside], kept: Bools, lacking: Sequence[str]
) -> Iterator[Note]:
    if unranked := list(compress(sheet.methods, ~kept)):
        own = {name: [each for each in aside if each.method == name] for name in unranked[:4]}
        told = (
            name
            + "".join(
                f" ({number(e.value)} on {e.task})"
                for e in own.get(name, [])
                if len(own[name]) == 1
            )
            for name in unranked
        )
        yield Note("models_unranked", f"Not ranked, for lack of these tasks: {listing(told, 3)}.")
    if dropped := list(dict.fromkeys(each.task for each in aside if each.method not in unranked)):
        message = (
            f"{listing(dropped, 3)} {was(len(dropped))} left out of the mean, for want of results "
            f"from {listing(lacking, 3)}."
        )
        yield Note(
            "tasks_not_shared",
            message,
            ("To keep those tasks, give such a model to ", Setting("exclude"), "."),
        )


def on_common_ground(sheet: Sheet, weigh: str, settled: bool) -> tuple[Sheet, tuple[str, ...]]:
    """And the models that are kept, though they lack a task of another. Unless it is `settled` that
    those tasks go, their going may not change the leader."""
    values = np.column_stack([part.values for part in sheet.parts])
    has = ~np.isnan(values)
    if len(has) > 1 and has.sum(axis=0).max() < 2:
        own = (
            f"{sheet.methods[has[:, p].argmax()]} has {part.name}"
            for p, part in enumerate(sheet.parts)
        )
        raise InputError(
            f"No two models share a task: {listing(own, 3)}. Give runs of the same task."
        )
    kept = _rectangle(has, weights_of(sheet.parts))
    common = np.asarray(has[kept].all(axis=0))
    if kept.all() and common.all():
        return sheet, ()
    if not settled:
        _check_leader(sheet, values, kept, common, weigh)
    lacking = tuple(compress(sheet.methods, kept & ~has[:, has[kept].any(axis=0)].all(axis=1)))
    aside = tuple(_asides(sheet, values, kept, common))
    return replace(
        sheet,
        methods=tuple(compress(sheet.methods, kept)),
        parts=tuple(
            part.of_methods(np.flatnonzero(kept)) for part in compress(sheet.parts, common)
        ),
        aside=(*aside, *sheet.aside),
        notes=(*sheet.notes, *_notes(sheet, aside, kept, lacking)),
    ), lacking
