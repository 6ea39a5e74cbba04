"""The robustness section."""

from collections.abc import Callable, Iterator
from itertools import compress
from typing import Any

import numpy as np

from holdsup import plots
from holdsup.comparison.result import Comparison
from holdsup.content import Figure, ReportTable
from holdsup.mcda.pooling import POOLINGS, RAW_MEAN
from holdsup.report import captions
from holdsup.report.tables import best_cells
from holdsup.robustness import LeaveOneOut, Robustness, Transitivity
from holdsup.wording import capital, count, listing, plural


def fragility_items(result: Comparison, figure: Callable[..., Figure | None]) -> Iterator[Any]:
    if not (found := result.robustness):
        return
    yield figure(
        plots.SpecificationCurveDisplay,
        "specification",
        "Every defensible setting",
        "Each row runs from a method's best rank to its worst, over all combinations of choices. "
        "One shade is a firm rank.",
    )
    if found.leave_one_out:
        yield from _leave_one_out(found.leave_one_out, result.unit)
    yield figure(
        plots.ChoiceAgreementDisplay,
        "choices",
        "One choice at a time",
        "Each column changes one choice. A row of one shade does not depend on any of them.",
    )
    yield from _choices(found, result)
    yield figure(
        plots.SmaaDisplay,
        "smaa",
        "Ranks over random weights",
        "How often each method takes each rank when the metrics' weights are drawn at random.",
    )
    if smaa := found.smaa:
        rows = [
            [name, share, *weights]
            for name, share, weights in zip(
                smaa.methods, smaa.acceptability[:, 0], smaa.central_weights, strict=True
            )
            if share
        ]
        yield ReportTable(
            "central-weights",
            "Typical weights with which each method is first",
            ["Method", "Share first", *smaa.metrics],
            rows,
        )
    yield figure(
        plots.WeightChangeDisplay,
        "weight-change",
        "Smallest change of a weight",
        "From each metric's weight to the nearest at which the leader changes. A short arrow is "
        "a fragile lead.",
    )
    if influence := found.metric_influence:
        yield (
            "Not outdone on every metric by any rival (the Pareto front): "
            f"{listing(influence.pareto_front, 12)}."
        )
        firsts = [
            listing((m for m, rank in zip(influence.methods, ranks, strict=True) if rank == 1), 3)
            for ranks in influence.ranks.T
        ]
        rows = [list(row) for row in zip(influence.metrics, influence.tau, firsts, strict=True)]
        yield ReportTable(
            "metric-influence",
            "Each metric on its own",
            ["Metric", "Tau with the ranking", "First"],
            rows,
            folded=False,
        )
    if found.transitivity:
        yield _cycles(found.transitivity) + captions.unweighted(result)
    yield figure(
        plots.BayesianDisplay,
        "bayesian",
        f"Bayesian {found.bayesian.test if found.bayesian else ''} test",
        "The probability that the leader is better, practically equal or worse. Each rival is "
        "taken alone, with no correction for their number.",
    )
    yield figure(
        plots.VarianceSplitDisplay,
        "variance",
        "Where the variation comes from",
        f"A large interaction means that the best method depends on the {result.unit}."
        + captions.unweighted(result),
    )
    parts = {
        "specification": found.specification,
        "leave one out": found.leave_one_out,
        **found.agreements,
    }
    skipped = [[name.replace("_", " "), why] for name, why in found.skipped.items()]
    skipped += [
        [f"{name}: {setting}", why]
        for name, part in parts.items()
        if part
        for setting, why in list(part.skipped.items())[:20]
    ]
    yield ReportTable("not-run", "What did not run, and why", ["Analysis", "Reason"], skipped)


def _leave_one_out(left: LeaveOneOut, unit: str) -> Iterator[str | ReportTable]:
    kinds = {unit: left.datasets, "metric": left.metrics, "rival": left.rivals}
    rows = [
        [name, kind, listing(first, 3)]
        for kind, changes in kinds.items()
        for name, first in changes.items()
    ]
    if not rows and not left.skipped:
        yield f"No single {unit}, metric or rival decides that {left.leader} is first."
    yield ReportTable(
        "leave-one-out",
        f"What unseats {left.leader} when left out",
        ["Left out", "Kind", "Then first"],
        rows,
        folded=len(rows) > 10,
    )
    if len(left.fewest_datasets) > 1:
        least = "The fewest" if left.exact else "The fewest found"
        yield (
            f"{least} whose removal puts {listing(left.then_first)} first: "
            f"{count(len(left.fewest_datasets), unit)} ({listing(left.fewest_datasets, 12)})."
        )


def _choices(found: Robustness, result: Comparison) -> Iterator[ReportTable]:
    rows = [
        [choice, setting, listing(leaders, 3), min(taus, default=None)]
        for choice, part in found.agreements.items()
        for setting, leaders, taus in zip(part.settings, part.leaders, part.tau, strict=True)
    ]
    yield ReportTable(
        "choices",
        "Who leads under each choice",
        ["Choice", "Setting", "First", "Lowest tau with another"],
        rows,
    )
    if pooling := found.pooling:
        # From cases, the raw mean is the verdict's own figure, and the ranking has that.
        kept = [not (result.evidence and name == RAW_MEAN) for name in pooling.settings]
        rows = [[m, *own] for m, own in zip(pooling.methods, pooling.scores[kept].T, strict=True)]
        names = [_pooled_as(name, result) for name in compress(pooling.settings, kept)]
        reading = (
            f"The composite is the score scaled from 0 to 1 within each {result.unit}."
            f"{captions.weighted(result)}"
        )
        best = best_cells(-1.0 * pooling.ranks[kept].T, 0, 1)
        title = "The figures of other poolings"
        yield ReportTable("poolings", title, ["Method", *names], rows, best, reading)


def _pooled_as(pool: str, result: Comparison) -> str:
    assert result.table is not None
    one = len(result.table.metrics) == 1
    if pool == RAW_MEAN:
        whole = not np.isnan(result.table.values[~result.table.failed]).any()
        shared = f" on the {plural(result.unit)} that all have" * (not whole)
        return (f"Mean {result.compared.id}" if one else "Composite of means") + shared
    if pool == result.settings.get("pool"):
        return capital(result.headline)
    label = POOLINGS[pool].label
    if (
        pool == "iqm"
        and one
        and result.table.sd is not None
        and not result.settings["normalization"]
    ):
        label = f"interquartile mean {result.compared.id}"
    return capital("weighted " * bool(captions.weighted(result)) + label)


def _cycles(found: Transitivity) -> str:
    winner = found.condorcet_winner
    text = (
        f"{winner} has more wins than losses against every rival."
        if winner
        else "No method has more wins than losses against every rival."
    )
    if not found.cycles:
        return f"{text} The majorities form no cycle of three."
    a, b, c = found.cycles[0]
    return (
        f"{text} The majorities form {count(found.n_cycles, 'cycle')} of three, such as {a} over "
        f"{b} over {c} over {a}."
    )
