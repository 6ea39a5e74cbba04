"""Decision curves: what acting on each model gains, against treating everyone and no one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import TIE, Floats, Ints
from holdsup.content import Figure, ReportTable
from holdsup.details.curves import gives_probabilities
from holdsup.details.detail import Detail
from holdsup.metrics.of_calibration import benefit_of_calls
from holdsup.resampling.ordering import Layout
from holdsup.wording import percent

if TYPE_CHECKING:
    import pandas as pd

THRESHOLDS = np.r_[np.arange(1, 10) / 1000, np.arange(1, 100) / 100]
_TABULATED = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)


@dataclass(frozen=True)
class DecisionCurves:
    """`net_benefit` is method × threshold, best first, on the `n` cases that all of them predict.

    Treating no one has a net benefit of 0. `styles` is the order of the methods' colours.
    """

    methods: tuple[str, ...]
    styles: tuple[str, ...]
    thresholds: Floats
    net_benefit: Floats
    treat_all: Floats
    prevalence: float
    n: int

    def to_frame(self) -> "pd.DataFrame":
        """A row for each threshold, and a column for each method and for treating all."""
        import pandas as pd

        columns = ["threshold", *self.methods, "(treat all)"]
        values = np.column_stack([self.thresholds, *self.net_benefit, self.treat_all])
        return pd.DataFrame(values, columns=columns)


def decision_curves_of(layout: Layout, order: Ints) -> DecisionCurves | None:
    data: Any = layout.data
    methods = [m for m in order.tolist() if gives_probabilities(data, m)]
    shared = data.cases_of(*methods)
    rows = np.arange(len(data)) if shared is None else np.flatnonzero(shared)
    if not methods or len(np.unique(y := data.truth.codes[rows])) < 2:
        return None
    weight = np.ones(len(rows)) if data.weight is None else data.weight[rows]
    weight, size = weight / weight.sum(), len(THRESHOLDS) + 1
    worth = benefit_of_calls(np.array([[False], [True]]), THRESHOLDS)

    def curve(scores: Floats) -> Floats:
        passed = np.searchsorted(THRESHOLDS, scores, side="right") + size * y.astype(np.int64)
        mass = np.bincount(passed, weight, 2 * size).reshape(2, size)
        return (np.cumsum(mass[:, :0:-1], axis=1)[:, ::-1] * worth).sum(axis=0)

    return DecisionCurves(
        tuple(data.methods[m] for m in methods),
        data.methods,
        THRESHOLDS,
        np.array([curve(data.outputs[m].scores[rows]) for m in methods]),
        np.bincount(y, weight) @ worth,
        float(weight @ y),
        len(rows),
    )


def _items(curves: DecisionCurves, plots: Any) -> Iterator[Figure | ReportTable]:
    reading = (
        f"All rows together, of which {percent(curves.prevalence)} have the event. A model is of "
        "use at the thresholds where it is above both grey lines. The curves are not tested."
    )
    draw = partial(plots.DecisionCurveDisplay.from_curves, curves)
    yield Figure("decision-curves", "Decision curves", reading, draw)
    frame = curves.to_frame()
    shown = np.isclose(curves.thresholds[:, None], _TABULATED, atol=TIE).any(axis=1)
    yield ReportTable(
        "net-benefit",
        "Net benefit by threshold",
        ["Threshold", *curves.methods, "Treat all"],
        [[f"{row[0]:.0%}", *row[1:]] for row in frame[shown].to_numpy().tolist()],
        reading="True calls less false calls, weighted by the odds of the threshold, for a case.",
    )


def _sentence(curves: DecisionCurves, metrics: Sequence[str]) -> str:
    """For a model on its own, or one that is ranked by its net benefit."""
    if len(curves.styles) > 1 and not any("benefit" in name.casefold() for name in metrics):
        return ""
    gain = curves.net_benefit[0] - np.maximum(curves.treat_all, 0)
    acting, beat = (
        f"By the estimates, acting on {curves.methods[0]}",
        "treating everyone and no one",
    )
    if gain.max() <= TIE:
        return f"{acting} never beats both {beat}."
    # The unbroken range about its largest gain.
    run = np.cumsum(gain <= TIE)
    low, high = 100 * curves.thresholds[(run == run[gain.argmax()]) & (gain > TIE)][[0, -1]]
    return f"{acting} beats {beat} at thresholds from {low:.3g}% to {high:.3g}%."


def _methods(curves: DecisionCurves) -> str:
    return "Decision curves (Vickers and Elkin, 2006) were drawn for all rows together."


DETAIL = Detail(
    "decisions",
    ("sites",),
    "Is acting on it of use?",
    _items,
    ("decision-curves",),
    ("net-benefit",),
    after="estimates",
    sentence=_sentence,
    methods=_methods,
    methods_last=True,
)
