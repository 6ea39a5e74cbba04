"""`summarize` and `counterfactual`: select, invert, aggregate, summarize, thin, rename."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from holdsup.errors import InputError, Note
from holdsup.progress import progress_bar
from holdsup.summaries import chains, circular, groups, steps
from holdsup.summaries.bundle import select
from holdsup.summaries.diagnostics import Diagnostics, alarms, caveats
from holdsup.summaries.fits import InferenceData
from holdsup.summaries.names import Summary
from holdsup.summaries.output import Output
from holdsup.summaries.plan import plan
from holdsup.summaries.rules import RULES, UNSUPPORTED, Representation, can_aggregate
from holdsup.summaries.selector import OutputSelector, Selector, as_selector
from holdsup.summaries.statistics import statistics, warn
from holdsup.wording import printable

if TYPE_CHECKING:
    import xarray as xr

    Bundle = xr.Dataset | xr.DataTree | InferenceData | Mapping[str, xr.DataArray]

Planned = Sequence[tuple[Output, list[Summary]]]

_WARNED_OF = (UNSUPPORTED, "crossing", "no_mean_direction", "outside_quantiles")


@overload
def summarize(output: xr.DataArray, selector: Selector = None, **fields: Any) -> xr.DataArray: ...
@overload
def summarize(output: Bundle, selector: Selector = None, **fields: Any) -> xr.Dataset: ...
def summarize(output: Any, selector: Selector = None, **fields: Any) -> xr.DataArray | xr.Dataset:
    """Summaries of an output, or of each output of a bundle, along a leading `stat` dimension.

    Thinned draws, if asked for, are in each array's `attrs["draws"]`. A request that a
    representation cannot supply raises `CapabilityError` before anything is computed.

    Where chains are known, the attributes hold the worst `rhat`, `ess_bulk` and `ess_tail` among
    the cells, and the sampler's `divergences`. Poor values give a `SummaryWarning`.

    Args:
        output: A DataArray, such as `from_draws` makes, or a bundle of them: a Dataset, DataTree,
            InferenceData or dict. A bundle gives a Dataset.
        selector: An `OutputSelector`, or a dict or YAML text of its fields.
        **fields: Fields of `OutputSelector`, which take precedence over `selector`.

    Example:
        >>> from holdsup.summaries import from_draws, summarize
        >>> result = summarize(from_draws([1, 2, 3, 4, 10]), summary=["mean", "eti_50"])
        >>> result.to_series().to_dict()
        {'mean': 4.0, 'eti_50_lower': 2.0, 'eti_50_upper': 4.0}
    """
    import xarray as xr

    request = as_selector(selector, fields)
    results = _summarize_all(_prepare(output, request), request)
    if isinstance(output, xr.DataArray):
        return results[0]
    return _as_dataset(results, _stats_of(results))


def counterfactual(
    model: Callable[[Any, np.random.Generator], Any],
    baseline: Any,
    scenario: Any,
    selector: Selector = None,
    **fields: Any,
) -> xr.DataTree:
    """Summaries of `model(scenario, rng)`, with the groups `baseline/` and `delta/` beside them.

    Both runs get identically seeded generators, so their noise cancels in the delta. Only draws
    and points have a delta, which is taken in the asked units, after aggregating.

    Args:
        model: A function of inputs and a generator that returns what `summarize` takes.
        baseline, scenario: The inputs of the two runs. The delta is scenario − baseline.
        selector: An `OutputSelector`, or a dict or YAML text of its fields.
        **fields: Fields of `OutputSelector`, which take precedence over `selector`.

    Example:
        >>> from holdsup.summaries import counterfactual, from_draws
        >>> def demand(price, rng):
        ...     return from_draws(100 - 3 * price + rng.normal(0, 20, 50)).rename("sales")
        >>> effect = counterfactual(demand, 10, 12, summary=["mean", "sd"])
        >>> effect["delta/sales"].values.round(2).tolist()
        [-6.0, 0.0]
    """
    import xarray as xr

    request = as_selector(selector, fields)
    before, after = (
        _prepare(model(inputs, np.random.default_rng(request.seed)), request)
        for inputs in (baseline, scenario)
    )
    baselines = {output.name: output for output, _ in before}
    if {(out.name, out.representation, frozenset(out.values.dims)) for out, _ in before} != {
        (out.name, out.representation, frozenset(out.values.dims)) for out, _ in after
    }:
        raise InputError(
            "The model returned different outputs for the baseline and the scenario. Return the "
            "same names and dimensions for both."
        )
    deltas = [
        (_delta(output, baselines[output.name]), summaries)
        for output, summaries in after
        if RULES[output.representation].aggregations
    ]
    nodes = {
        path: _summarize_all(planned, request)
        for path, planned in {"/": after, "baseline": before, "delta": deltas}.items()
        if planned
    }
    stats = _stats_of([result for results in nodes.values() for result in results])
    scenario_cells = _as_dataset(nodes["/"], stats)
    return xr.DataTree.from_dict(
        {
            path: _as_dataset(results, stats).reindex_like(scenario_cells)
            for path, results in nodes.items()
        }
    )


def _prepare(source: Any, request: OutputSelector) -> Planned:
    selected = select(source, request)
    summaries = plan([each.output for each in selected], request)
    outputs = [steps.aggregate(steps.invert(each), request.aggregate) for each in selected]
    return list(zip(groups.sharing_groups(outputs), summaries, strict=True))


def _delta(scenario: Output, baseline: Output) -> Output:
    period = scenario.period
    subtract: Any = np.subtract if period is None else partial(circular.difference, period=period)
    return replace(
        scenario,
        values=steps.elementwise(subtract, scenario.values, baseline.values),
        signed=True,
        point_is=scenario.point_is and "difference of medians",
    )


@progress_bar("Summarizing")
def _summarize_all(planned: Planned, request: OutputSelector) -> list[xr.DataArray]:
    results = [_summarize_one(output, summaries, request) for output, summaries in planned]
    found = {str(result.name): Diagnostics.from_attrs(result.attrs) for result in results}
    for note in alarms({name: each for name, each in found.items() if each}):
        warn(note)
    return results


def _checked(
    output: Output, name: str, request: OutputSelector
) -> tuple[Output, Diagnostics, list[Note]]:
    """The output to summarize, its diagnostics and their notes. Lazy draws are checked later."""
    if request.diagnose == "none" or not chains.can_diagnose(output):
        return output, Diagnostics(), []
    if output.values.chunks:
        message = (
            f"{name} is lazy, so no diagnostics are saved; poor ones warn when it is "
            "computed. Load the draws to save them."
        )
        watched = replace(output, values=chains.warning_when_computed(output, request))
        return watched, Diagnostics(), [Note("diagnostics_deferred", message)]
    found = chains.diagnose(output, request)
    return output, found, [*alarms({name: found}), *caveats({name: found})]


def _summarize_one(
    output: Output, summaries: list[Summary], request: OutputSelector
) -> xr.DataArray:
    if output.point_is:
        # exp(mean of logs) is a median, and must not go out under the name of a mean.
        label = "median" if output.point_is == "median" else "point"
        relabelled = (Summary(label, "point") if s.name == "mean" else s for s in summaries)
        summaries = list(dict.fromkeys(relabelled))
    names = output.binding if request.names == "dataset" else {}
    checked, diagnostics, of_chains = _checked(output, names.get(output.name, output.name), request)
    result, found = statistics(checked, summaries, skipna=request.skipna)
    notes = [*of_chains, *output.notes, *found]
    for note in notes:
        if note.code in _WARNED_OF:
            warn(note)
    result = _renamed(result, output.name, names)
    result.attrs = _attributes(output, request, names) | diagnostics.to_attrs()
    result.attrs["stats"] = " ".join(result["stat"].to_numpy())
    if notes:
        result.attrs["notes"] = "\n".join(printable(f"{n.code}: {n.message}") for n in notes)
    if request.draws and output.representation is Representation.DRAWS:
        kept = _renamed(steps.thin(output, request.draws, request.seed), output.name, names)
        kept.attrs = {} if output.period is None else {"period": output.period}
        if output.period is not None:
            in_range = partial(circular.in_range, period=output.period, signed=output.signed)
            kept = steps.elementwise(in_range, kept)
        result.attrs["draws"] = kept
    return result


def _attributes(
    output: Output, request: OutputSelector, names: Mapping[str, str]
) -> dict[str, Any]:
    """Plain text and numbers, so that a summary can be saved as netCDF."""
    attrs: dict[str, Any] = {
        "representation": output.representation.value,
        "units": request.units,
        "kind": request.kind or output.values.attrs.get("kind"),
        "period": output.period,
        "point_is": output.point_is,
    }
    if output.representation is Representation.INTERVAL:
        attrs["alpha"] = float(output.values.attrs["alpha"])
    if request.aggregate and output.over:
        how = request.aggregate.how
        attrs["aggregated"] = f"{how} over {', '.join(names.get(d, d) for d in output.over)}"
        for words, name in (" by", output.by), (", weighted by", output.weighted_by):
            if name:
                attrs["aggregated"] += f"{words} {names.get(name, name)}"
        attrs["flagged"] = int(can_aggregate(output.representation, output.over, how).flagged)
    return {key: value for key, value in attrs.items() if value is not None}


def _renamed(array: xr.DataArray, name: str, names: Mapping[str, str]) -> xr.DataArray:
    own = {old: new for old, new in names.items() if old in (*array.dims, *array.coords)}
    return array.rename(own).rename(names.get(name, name))


def _stats_of(results: Sequence[xr.DataArray]) -> list[str]:
    return list(dict.fromkeys(stat for result in results for stat in result.attrs["stats"].split()))


def _as_dataset(results: Sequence[xr.DataArray], stats: list[str]) -> xr.Dataset:
    """A Dataset has one `stat` axis, so an output is NaN at statistics that only others have."""
    import xarray as xr

    if len({result.name for result in results}) < len(results):
        raise InputError("The binding gives two outputs the same name. Give each its own.")
    return xr.Dataset({result.name: result.reindex(stat=stats) for result in results})
