"""How well outputs predicted held-out truth."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats, Number, as_floats
from holdsup.errors import InputError, Note
from holdsup.summaries import fits, grid, scoring, steps
from holdsup.summaries.bundle import select
from holdsup.summaries.names import Summary
from holdsup.summaries.output import Output
from holdsup.summaries.plan import check_levels
from holdsup.summaries.rules import CapabilityError, Representation
from holdsup.summaries.selector import OutputSelector
from holdsup.summaries.statistics import statistics
from holdsup.wording import count, listing

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

_ON_A_GRID = (Representation.QUANTILES, Representation.INTERVAL)


@dataclass(frozen=True)
class HoldoutScores:
    """Means over the `n` cells that have a truth; None where the output cannot supply a score.

    `bias` is prediction − truth. `coverage` and `width` are those of the `nominal` interval.
    """

    representation: str
    n: int
    rmse: Number | None = None
    mae: Number | None = None
    bias: Number | None = None
    nominal: float | None = None
    coverage: Number | None = None
    width: Number | None = None
    crps: Number | None = None
    pinball: Number | None = None
    wis: Number | None = None
    interval_score: Number | None = None
    notes: tuple[Note, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        fields = {key: value for key, value in vars(self).items() if value is not None}
        return pd.DataFrame([fields]).drop(columns="notes")


@dataclass(frozen=True)
class CommonScore:
    """Several models on the one `score` that all can supply, best first; `levels` are its grid."""

    score: str
    levels: Floats
    methods: tuple[str, ...]
    values: Floats
    notes: tuple[Note, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"method": self.methods, self.score: self.values})


def holdout_scores(output: Any, truth: Any, *, probability: float | None = None) -> HoldoutScores:
    """Every score that the output's representation can supply, in original units.

    Each is a mean over the cells that have a truth y:

    - `bias`, `mae`, `rmse`: of e = point − y, mean e, mean |e| and sqrt(mean e²).
    - `coverage`, `width`: whether lower ≤ y ≤ upper, and upper − lower.
    - `crps`, of draws or moments: E|X − y| − E|X − X′| / 2.
    - `pinball`, of quantiles q: the mean over levels τ of (1{y < q} − τ)(q − y). `wis` is twice it.
    - `interval_score`, of intervals: width + 2 / alpha · (the distance from y to the interval).

    A cell with a truth and no prediction makes the scores NaN and counts as not covered.

    Args:
        output: A DataArray, or a bundle of one output. If it has both kinds of values, the
            predictive ones are scored.
        truth: An array shaped like the cells, or a Series or DataArray with their labels. NaN
            leaves a cell out.
        probability: That of the central interval whose coverage and width are measured: by default
            0.9, the widest that the quantiles allow below that, or the stored interval's.

    Example:
        >>> from holdsup.summaries import from_interval, holdout_scores
        >>> scores = holdout_scores(from_interval([0, 0], [2, 2], alpha=0.5), [1, 3])
        >>> scores.mae, scores.coverage, scores.interval_score
        (1.0, 0.5, 4.0)
    """
    held = _Holdout.of(output, truth)
    rep, period = held.output.representation, held.output.period
    scores: dict[str, Any] = {}
    if held.has_point:
        errors = held.errors()
        scores |= {"mae": np.abs(errors), "bias": errors, "rmse": np.sqrt(np.mean(errors**2))}
    if (levels := _interval_levels(held.output, probability)) is not None:
        lower, upper = held.quantiles(levels).T
        scores["nominal"] = round(levels[1] - levels[0], 6)
        scores["coverage"] = scoring.covered(lower, upper, held.truth, period)
        scores["width"] = scoring.width(lower, upper, period)
        if rep is Representation.INTERVAL:
            alpha = 2 * levels[0]
            scores["interval_score"] = scoring.interval_score(
                lower, upper, held.truth, alpha, period
            )
    if rep is Representation.QUANTILES:
        scores["wis"] = held.wis(held.output.levels)
        scores["pinball"] = scores["wis"] / 2
    if held.has_crps:
        scores["crps"] = held.crps()
    means: dict[str, Any] = {name: float(np.mean(values)) for name, values in scores.items()}
    return HoldoutScores(rep.value, len(held.truth), notes=held.notes(), **means)


def common_score(outputs: Mapping[str, Any], truth: Any) -> CommonScore:
    """Put models of any representations on one footing.

    That is the CRPS if all have draws or moments; else the weighted interval score on the levels
    that every stored grid has; else, with a point or no shared level, the MAE.
    """
    if not outputs:
        raise InputError("There are no outputs to score. Give a dict from model name to output.")
    held = {str(name): _Holdout.of(output, truth, str(name)) for name, output in outputs.items()}
    each = list(held.values())
    first = each[0].output
    for other in each[1:]:
        if other.output.period != first.period:
            raise InputError(
                f"{first.name} and {other.output.name} differ in their period. Give all one."
            )
    grids = [one.output.levels for one in each if one.output.representation in _ON_A_GRID]
    levels = grid.shared_levels(grids or [np.linspace(0.01, 0.99, 99)])
    has_points = any(one.output.representation is Representation.POINT for one in each)
    if all(one.has_crps for one in each):
        draws = [one.output.representation is Representation.DRAWS for one in each]
        fair = not all(draws) or len({one.stored().shape for one in each}) > 1
        score, values = "crps", [one.crps(fair=fair) for one in each]
    elif len(levels) and not has_points:
        score, values = "wis", [one.wis(levels) for one in each]
    elif all(one.has_point for one in each):
        score, values = "mae", [np.abs(one.errors()) for one in each]
    else:
        raise CapabilityError(
            f"{listing(held)} share neither a quantile level nor a point, so no score suits all. "
            "Predict the median with each."
        )
    means = np.array([np.mean(cells) for cells in values])
    order = np.lexsort((np.array(list(held)), means))
    return CommonScore(
        score,
        levels if score == "wis" else np.empty(0),
        tuple(list(held)[index] for index in order),
        means[order],
        tuple(note for one in each for note in one.notes()),
    )


def _interval_levels(output: Output, probability: float | None) -> Floats | None:
    rep = output.representation
    if probability is not None and not 0 < probability < 1:
        raise InputError(f"probability must be between 0 and 1; got {probability!r}.")
    central = Summary(f"eti_{100 * (probability or 0.9):g}", "eti", probability or 0.9)
    levels = np.array(central.levels)
    if rep is Representation.POINT:
        if probability is not None:
            raise CapabilityError("a 'point' output has no interval whose coverage to measure.")
        return None
    if rep is Representation.INTERVAL:
        if probability is not None and len(grid.shared_levels([levels, output.levels])) < 2:
            raise CapabilityError(
                f"an 'interval' output has only its own {1 - 2 * output.levels[0]:.0%} interval."
            )
        return output.levels
    if rep is Representation.QUANTILES and probability is not None:
        check_levels(output.name, output.levels, central)
    elif rep is Representation.QUANTILES:
        tail = max(0.05, output.levels[0], 1 - output.levels[-1])
        if tail < 0.5 - grid.TOLERANCE:
            return np.array([tail, 1 - tail])
        return output.levels[[0, -1]] if len(output.levels) > 1 else None
    return levels


@dataclass(frozen=True)
class _Holdout:
    """An output in original units beside its truth, both flattened to the cells that have one."""

    output: Output
    truth: Floats
    known: Any

    @classmethod
    def of(cls, source: Any, truth: Any, name: str | None = None) -> _Holdout:
        import pandas as pd
        import xarray as xr

        selected = select(source, OutputSelector(kind=_kind_of_truth(source)))
        if len(selected) > 1:
            names = listing(each.output.name for each in selected)
            raise InputError(f"Score one output at a time; got {names}.")
        output = steps.invert(selected[0])
        cells = output.values.isel(dict.fromkeys(output.core_dims, 0), drop=True)
        if isinstance(truth, pd.Series):
            if cells.ndim == 1 and any(set(i) == set(truth.index) for i in cells.indexes.values()):
                truth = truth.rename_axis(cells.dims)
            if set(truth.index.names) == set(cells.dims):
                truth = xr.DataArray(truth) if cells.ndim == 1 else truth.to_xarray()
        if isinstance(truth, xr.DataArray) and set(truth.dims) == set(cells.dims):
            truth = steps.same_cells(cells, truth)[1].transpose(*cells.dims)
        elif isinstance(truth, xr.DataArray) or np.shape(truth) != cells.shape:
            raise InputError(
                f"The truth must have the output's cells, {dict(cells.sizes)}; got "
                f"{dict(getattr(truth, 'sizes', {})) or np.shape(truth)}."
            )
        flat = as_floats("truth", truth).ravel()
        if np.isnan(flat).all():
            raise InputError("The truth has no values. Give at least one.")
        known = ~np.isnan(flat)
        return cls(replace(output, name=name or output.name), flat[known], known)

    @property
    def has_point(self) -> bool:
        quantiles = self.output.representation is Representation.QUANTILES
        return not quantiles or grid.spans(self.output.levels, 0.5)

    @property
    def has_crps(self) -> bool:
        if self.output.representation is Representation.MOMENTS:
            return self.output.transform.scale is not None
        return self.output.representation is Representation.DRAWS

    def _by_cell(self, array: xr.DataArray) -> Floats:
        values = array.transpose(*self.output.cell_dims, ...).to_numpy()
        return values.reshape(len(self.known), -1)[self.known].astype(float, copy=False)

    def _stats(self, *summaries: Summary) -> Floats:
        return self._by_cell(statistics(self.output, summaries)[0])

    def stored(self) -> Floats:
        return self._by_cell(self.output.values)

    def errors(self) -> Floats:
        point = self._stats(Summary("point", "point"))[:, 0]
        return scoring.error(point, self.truth, self.output.period)

    def quantiles(self, levels: Floats) -> Floats:
        return self._stats(*(Summary(f"q{level}", "q", level) for level in levels))

    def wis(self, levels: Floats) -> Floats:
        quantiles = self.quantiles(levels)
        return scoring.weighted_interval_score(quantiles, self.truth, levels, self.output.period)

    def crps(self, *, fair: bool = False) -> Floats:
        period = self.output.period
        if self.output.representation is Representation.DRAWS:
            return scoring.crps_of_draws(self.stored(), self.truth, period, fair=fair)
        mean, sd = self._stats(Summary("mean", "mean"), Summary("sd", "sd")).T
        return scoring.crps_of_normal(mean, sd, self.truth, period)

    def notes(self) -> tuple[Note, ...]:
        name, notes = self.output.name, list(self.output.notes)
        if self.output.representation in _ON_A_GRID:
            notes += statistics(self.output, [Summary("q", "q", self.output.levels[0])])[1]
        if missing := np.isnan(self.stored()).any(axis=1).sum():
            message = f"{name} lacks a whole prediction in {count(missing, 'cell')} with a truth"
            notes.append(Note("missing_predictions", f"{message}, so its scores are undefined."))
        if unknown := (~self.known).sum():
            notes.append(
                Note("no_truth", f"{name}: left out {count(unknown, 'cell')} with no truth.")
            )
        return tuple(notes)


def _kind_of_truth(source: Any) -> Any:
    """Held-out values have noise, so they are scored against predictive values if both exist."""
    if fits.groups_of(source):
        return "predictive"
    has_both = "kind" in getattr(source, "dims", ()) and "predictive" in source["kind"]
    return "predictive" if has_both else None
