"""Errors by band of shift, as the verdict and the report give them."""

from collections.abc import Iterator, Sequence
from typing import Any

from holdsup.content import Figure, ReportTable
from holdsup.details.detail import Detail
from holdsup.inference.findings import Findings
from holdsup.shift.curves import ShiftCurves
from holdsup.wording import listing


def _sentence(curves: ShiftCurves, metrics: Sequence[str]) -> str:
    if not curves.leader_changes:
        return "The lead does not change hands as the shift grows."
    confirmed = [change for change in curves.leader_changes if change.significant]
    steps = listing(
        (
            f"from {c.before} to {c.after} at a shift of {c.shift:.2f}"
            for c in confirmed or curves.leader_changes
        ),
        3,
    )
    return f"The lead passes {steps}{'' if confirmed else ', though not beyond sampling noise'}."


def _methods(curves: ShiftCurves) -> str:
    return (
        f"The quantifiers were fitted on {curves.n_fitting_rows:,} rows and tested on the "
        f"same {curves.counts.sum():,} samples of {curves.batch_size}, "
        f"drawn from {curves.n_test_rows:,} other rows under the {curves.protocol} protocol "
        "and grouped by their mean absolute shift in prevalence."
    )


def _draws(curves: ShiftCurves, findings: Findings) -> str:
    return (
        f"The whole procedure was repeated on {curves.n_resamples} random halves of "
        f"{findings.resampled}. Intervals and tests come from the same {findings.n_draws:,} normal "
        "draws for all methods, with the covariance of those repeats."
    )


def _items(curves: ShiftCurves, plots: Any) -> Iterator[Figure | ReportTable]:
    reading = (
        "Lower is better. Shading is the interval of each mean, and an upright line a confirmed "
        "change of leader."
    )
    yield Figure(
        "error-by-shift",
        "Error by shift",
        reading,
        plots.ShiftCurvesDisplay(curves).plot,
        leads=True,
    )
    rows = [[c.shift, c.before, c.after, c.significant] for c in curves.leader_changes]
    yield ReportTable(
        "leader-changes",
        "Where the lead changes hands",
        ["Shift", "From", "To", "Beyond noise"],
        rows,
        folded=False,
    )
    reading = (
        "An unbiased quantifier follows the diagonal; a flatter line is pulled towards the "
        "training prevalence."
    )
    yield Figure(
        "diagonal",
        "Estimated against true prevalence",
        reading,
        plots.DiagonalDisplay(curves.by_class).plot,
    )
    reading = (
        "Estimate less truth: its median, middle half and middle 90%. Right of zero, the class "
        "is overestimated."
    )
    yield Figure("bias", "Bias by class", reading, plots.BiasDisplay(curves.by_class).plot)


DETAIL = Detail(
    "shift",
    ("shift",),
    "Error under shift",
    _items,
    ("error-by-shift", "diagonal", "bias"),
    ("leader-changes",),
    after="ranking",
    sentence=_sentence,
    methods=_methods,
    draws=_draws,
)
