"""ROC and calibration curves, small enough to store."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Ints, ratio
from holdsup.content import Figure
from holdsup.details.detail import Detail
from holdsup.errors import check_choice
from holdsup.items import Items
from holdsup.metrics.encoding import unfit
from holdsup.metrics.of_scores import calibration_bins
from holdsup.metrics.sums import Rows
from holdsup.resampling.ordering import Layout

if TYPE_CHECKING:
    import pandas as pd


ROC_POINTS = 200
CURVE_SITES = 24
"""Curves are kept for all rows together and for this many of the largest sites."""


@dataclass(frozen=True)
class RocCurve:
    """The corners of a ROC curve, thinned if there are many. Site None is all rows together."""

    method: str
    site: str | None
    fpr: Floats
    tpr: Floats
    auc: float


@dataclass(frozen=True)
class CalibrationCurve:
    """For each bin with rows in it: the mean stated probability, the frequency, and the rows."""

    method: str
    site: str | None
    stated: Floats
    observed: Floats
    n: Ints


@dataclass(frozen=True)
class Curves:
    """`top_label` says that calibration is of the likeliest of several classes."""

    roc: tuple[RocCurve, ...]
    calibration: tuple[CalibrationCurve, ...]
    top_label: bool

    def to_frame(self, kind: str = "roc") -> "pd.DataFrame":
        """A row for each point of the `roc` or the `calibration` curves."""
        import pandas as pd

        check_choice("kind", kind, ("roc", "calibration"))
        frames = [pd.DataFrame(vars(curve)) for curve in getattr(self, kind)]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def gives_probabilities(data: Items, method: int) -> bool:
    """Of one event, as calibration by site and decision curves need."""
    output = data.outputs[method]
    two = data.truth.of_one_event and not output.is_labels
    return two and unfit("probabilities", data.truth, output) is None


def _roc(scores: Any, positive: Any, weight: Any) -> tuple[Floats, Floats, float]:
    order = np.argsort(scores)[::-1]
    scores, positive = scores[order], positive[order]
    weight = 1.0 if weight is None else weight[order]
    ends = np.r_[scores[1:] != scores[:-1], True]
    fpr, tpr = (np.r_[0, np.cumsum(side * weight)[ends]] for side in (~positive, positive))
    fpr, tpr = fpr / fpr[-1], tpr / tpr[-1]
    auc = float(np.trapezoid(tpr, fpr))
    if len(fpr) > ROC_POINTS:
        # Evenly along the curve, with the corner before each, so that long steps stay square.
        after = np.searchsorted(fpr + tpr, np.linspace(0, 2, ROC_POINTS // 2))
        kept = np.unique(np.r_[after, np.maximum(after - 1, 0)])
        fpr, tpr = fpr[kept], tpr[kept]
    return fpr.round(4), tpr.round(4), auc


def _parts(layout: Layout, rows: Rows) -> Iterator[tuple[str | None, slice]]:
    yield None, slice(None)
    largest = np.argsort(-np.diff(layout.bounds), kind="stable")[:CURVE_SITES]
    for name, place in zip(layout.data.sites, layout.place, strict=True):
        if place in largest and len(layout.place) > 1:
            yield name, slice(*rows.bounds[place : place + 2])


def curves_of(layout: Layout) -> Curves | None:
    """The curves of each model that gives scores, on its own cases; None if there are none."""
    data, roc, calibration = layout.data, [], []
    for m, (method, output) in enumerate(zip(data.methods, data.outputs, strict=True)):
        if output.is_labels:
            continue
        rows: Any = layout.rows(m, output.present)
        calibrated = unfit("probabilities", rows.truth, rows.output) is None
        bins, stated, outcome = calibration_bins(rows)
        for site, part in _parts(layout, rows):
            weight = None if rows.weight is None else rows.weight[part]
            if data.truth.binary and 0 < outcome[part].sum() < len(outcome[part]):
                curve = _roc(stated[part], outcome[part], weight)
                roc.append(RocCurve(method, site, *curve))
            if calibrated and (n := np.bincount(bins[part])).any():
                mass = np.bincount(bins[part], weight)
                means = [
                    ratio(np.bincount(bins[part], x if weight is None else x * weight), mass)[n > 0]
                    for x in (stated[part], outcome[part])
                ]
                calibration.append(CalibrationCurve(method, site, means[0], means[1], n[n > 0]))
    if not roc and not calibration:
        return None
    return Curves(tuple(roc), tuple(calibration), top_label=not data.truth.binary)


def _items(curves: Curves, plots: Any) -> Iterator[Figure]:
    by_site = any(curve.site is not None for curve in curves.calibration)
    if curves.roc:
        reading = "All rows together. Nearer the top left corner is better; the diagonal is chance."
        yield Figure("roc", "ROC curves", reading, partial(plots.RocDisplay.from_curves, curves))
    if curves.calibration:
        reading = "All rows together. On the diagonal, stated probabilities match what happened."
        yield Figure(
            "calibration",
            "Calibration",
            reading,
            partial(plots.CalibrationDisplay.from_curves, curves),
        )
    if by_site:
        reading = (
            "Above the diagonal, more happened than was stated. Neighbouring bins are joined until "
            "each has 20 rows."
        )
        draw = partial(plots.SiteCalibrationDisplay.from_curves, curves)
        yield Figure("calibration-by-site", "Calibration curves, each on its own", reading, draw)


DETAIL = Detail(
    "curves",
    ("sites",),
    "ROC and calibration curves",
    _items,
    ("roc", "calibration", "calibration-by-site"),
    after="estimates",
)
