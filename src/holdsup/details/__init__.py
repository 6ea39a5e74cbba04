"""The parts of a result that belong to one kind of comparison: one module for each."""

from holdsup.details import (
    along,
    costs,
    coverage,
    curves,
    decisions,
    explanation,
    forecast_scores,
    gaps,
    prevalence,
    shift,
    tasks,
    validation,
    votes,
)

_OF_SITES = along, validation, curves, decisions, gaps, prevalence
DETAILS = tuple(
    module.DETAIL
    for module in (shift, *_OF_SITES, forecast_scores, coverage, tasks, votes, costs, explanation)
)
