"""Accounting for every run that failed, is absent or was left out."""

import numpy as np

from holdsup.errors import InputError, Note, Setting
from holdsup.mcda import Standings
from holdsup.mcda.normalize import ZERO_FLOOR
from holdsup.scores import Scores
from holdsup.wording import count, listing, was

_FAILED = {"auto": "counted as the worst", "worst": "counted as the worst", "absent": "ignored"}
_ABSENT = {"auto": "left unranked", "absent": "left unranked", "worst": "counted as the worst"}
_FILLED = {"impute": "replaced by the mean of the others", "available": "left out of the composite"}


def without_unranked(standings: Standings) -> tuple[Standings, list[Note]]:
    """Standings less the methods that meet no rival anywhere, since any place would be a guess."""
    scores = standings.scores
    alone = [
        name
        for name, ranked in zip(scores.methods, standings.cells.ranked, strict=True)
        if not ranked.any()
    ]
    if not alone:
        return standings, []
    for name in alone:
        scores = scores.without(method=name)
    message = (
        f"{listing(alone)} could not be ranked, having no complete result on a dataset that a "
        "rival has."
    )
    return Standings(scores, standings.recipe), [Note("method_left_out", message)]


def _where(scores: Scores, counts: np.ndarray) -> str:
    """The methods with most gaps, from methods × datasets counts."""
    worst = [i for i in np.argsort(-counts.sum(axis=1), kind="stable") if counts[i].any()]
    places = [
        f"{scores.methods[i]} on {listing(np.array(scores.datasets)[counts[i] > 0], 2)}"
        for i in worst
    ]
    return "; ".join(places[:5]) + f"; and {count(len(places) - 5, 'more method')}" * (
        len(places) > 5
    )


def gap_notes(standings: Standings) -> list[Note]:
    """Notes that name the gaps and, in brief, count them."""
    scores, cells, missing = standings.scores, standings.cells, standings.recipe.missing
    used = standings.used
    failed, absent = scores.gaps()
    notes = []

    def say(code: str, sentence: str, detail: str) -> None:
        notes.append(Note(code, f"{sentence}: {detail}.", brief=f"{sentence}."))

    several = len(scores.metrics) > 1
    failures = failed.sum(axis=(2, 3)) * used
    if failures.any():
        noun = "failed value" if several else "failed run"
        say(
            "failed_runs",
            f"{count(failures.sum(), noun)} {was(failures.sum())} {(_FAILED | _FILLED)[missing]}",
            _where(scores, failures),
        )
    absences = absent.any(axis=2) * used
    if absences.any():
        say(
            "absent_runs",
            f"{count(absences.sum(), 'absent result')} {was(absences.sum())} "
            f"{(_ABSENT | _FILLED)[missing]}",
            _where(scores, absences),
        )
    weightless = np.array([standings.recipe.dataset_weights.get(d) == 0 for d in scores.datasets])
    for why, dropped in (
        ("fewer than two scored methods", ~used & ~weightless),
        ("weight 0", weightless),
    ):
        if size := dropped.sum():
            say(
                "datasets_left_out",
                f"{count(size, 'dataset')} with {why} {was(size)} left out",
                listing(np.array(scores.datasets)[dropped], 8),
            )
    unused = np.isnan(cells.values).all(axis=0)
    if unused.any():
        which = (
            f"{m} on {count(n, 'dataset')}"
            for m, n in zip(scores.metrics, unused.sum(axis=0), strict=True)
            if n
        )
        notes.append(
            Note("metric_unused", f"Left out where no method has it: {listing(which, 3)}.")
        )
    any_gap = bool(notes)
    for index, card in enumerate(cells.cards):
        logged = (standings.recipe.normalization or card.normalization) == "log_min_max"
        if several and logged and (cells.values[..., index] == 0).any():
            notes.append(
                Note(
                    "zero_floor",
                    f"On the log scale of {card.id}, a zero counts as {ZERO_FLOOR} of the "
                    "smallest positive value on its dataset.",
                )
            )
    if any_gap:
        for other in (
            ["absent"] * bool(failed.any())
            + ["worst"] * bool(absent.any())
            + ["auto"] * (missing != "auto")
        ):
            notes += _other_reading(standings, other)
    return notes


def _other_reading(standings: Standings, missing: str) -> list[Note]:
    try:
        firsts = standings.varied(missing=missing).firsts()
    except InputError:
        return []
    reading = {
        "absent": "failed runs ignored",
        "worst": "absent runs counted as failures",
        "auto": "failed runs last and absent ones unranked",
    }
    if standings.best_first[0] in firsts:
        return []
    message = f"With {reading[missing]}, {listing(firsts, 3)} would be first."
    advice = Setting("missing", missing), f" ranks with {reading[missing]}."
    return [Note("reading_changes_leader", message, advice)]
