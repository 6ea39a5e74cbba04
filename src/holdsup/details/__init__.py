"""The parts of a result that belong to one kind of comparison: one module for each."""

from holdsup.details import costs, coverage, curves, explanation, prevalence, shift, tasks, votes

DETAILS = tuple(
    module.DETAIL
    for module in (shift, curves, prevalence, coverage, tasks, votes, costs, explanation)
)
