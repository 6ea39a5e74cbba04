"""Checking a request against the rules, before anything is computed."""

import math
from collections.abc import Sequence

from holdsup.arrays import Floats
from holdsup.errors import InputError
from holdsup.summaries import grid
from holdsup.summaries.names import Summary, parse_summary
from holdsup.summaries.output import Output
from holdsup.summaries.rules import (
    RULES,
    UNSUPPORTED,
    CapabilityError,
    Representation,
    can_aggregate,
    default_summary,
    summary_allowed,
)
from holdsup.summaries.selector import Aggregate, OutputSelector
from holdsup.summaries.steps import reduced_dims
from holdsup.wording import listing


def plan(outputs: Sequence[Output], selector: OutputSelector) -> list[list[Summary]]:
    """The summaries to give of each output, if the whole request can be met."""
    if selector.aggregate:
        _check_aggregate(outputs, selector.aggregate)
    if selector.draws:
        _check_thinning(outputs, selector.draws)
    return [_summaries(output, selector.summary) for output in outputs]


def check_levels(name: str, levels: Floats, summary: Summary) -> None:
    if not grid.spans(levels, summary.levels):
        raise CapabilityError(
            f"cannot give {summary.name!r} of 'quantiles' output {name}: its levels run from "
            f"{levels[0]:g} to {levels[-1]:g}, and quantiles are never extrapolated. Ask for "
            "levels in that range, or fit more."
        )


def _summaries(output: Output, names: list[str] | None) -> list[Summary]:
    rep, levels = output.representation, None
    if rep is Representation.QUANTILES:
        levels = 1 - output.levels[::-1] if output.transform.decreasing else output.levels
    skewed = rep is Representation.MOMENTS and output.transform.scale is None
    default = ["mean", "eti_90"] if skewed else default_summary(rep, levels)
    circular = output.period is not None or any(n.code == UNSUPPORTED for n in output.notes)
    summaries = [parse_summary(name) for name in names or default]
    for summary in summaries:
        refusal = f"cannot give {summary.name!r} of {rep.value!r} output {output.name}"
        if not summary_allowed(rep, summary.name):
            raise CapabilityError(f"{refusal}: it supplies {RULES[rep].spelled()}.")
        if skewed and summary.family == "sd":
            raise CapabilityError(
                f"{refusal}: an sd does not carry through its transform. Ask for eti_<p>, or for "
                "units='model'."
            )
        if summary.is_tail and circular:
            raise CapabilityError(
                f"{refusal}: it is circular, and no angle is above or below another. Ask for an "
                "interval."
            )
        if levels is not None and not summary.is_tail:
            check_levels(output.name, levels, summary)
    return summaries


def _check_aggregate(outputs: Sequence[Output], request: Aggregate) -> None:
    for output in outputs:
        verdict = can_aggregate(output.representation, reduced_dims(output, request), request.how)
        if not verdict.allowed:
            rep = output.representation.value
            raise CapabilityError(f"cannot aggregate {rep!r} output: {verdict.reason}")
    names = {dim: output.binding.get(dim, dim) for output in outputs for dim in output.cell_dims}
    if unknown := [dim for dim in request.over if dim not in (*names, *names.values())]:
        remedy = f"Use {listing(names.values(), 12, 'or')}." if names else "There is only one cell."
        raise InputError(f"There are no cells along {listing(unknown)} to aggregate. {remedy}")


def _check_thinning(outputs: Sequence[Output], n_draws: int) -> None:
    shapes = {
        tuple(output.values.sizes[dim] for dim in output.core_dims)
        for output in outputs
        if output.representation is Representation.DRAWS
    }
    if not shapes:
        rep = outputs[0].representation.value
        raise CapabilityError(f"cannot return draws of {rep!r} output: it has none.")
    if len(shapes) > 1:
        raise CapabilityError(
            f"cannot return joint draws of outputs whose chains and draws differ: "
            f"{listing(sorted(shapes))}. Summarize them apart."
        )
    if n_draws > (available := math.prod(*shapes)):
        raise CapabilityError(f"cannot return {n_draws:,} draws: there are only {available:,}.")
