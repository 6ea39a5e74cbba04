"""What a reader needs in order to tell two figures apart that differ by design."""

import numpy as np

from holdsup.comparison.figures import basis_of_leads
from holdsup.comparison.result import Comparison
from holdsup.inference.findings import ALL, COMPOSITE, LEADER
from holdsup.inference.scopes import HERE
from holdsup.inference.sizes import in_points
from holdsup.wording import capital, listing, plural

_LEAD = "The lead of one method over another"


def glossary(result: Comparison) -> dict[str, str]:
    """Each metric that ranks, spelled out, with its direction."""
    cards = result.cards
    found = {card.id: card.spelt_out for card in cards}
    if len(cards) > 1 and result.table:
        found[COMPOSITE] = "These metrics on one scale, combined; higher is better"
    if result.headline == "mean rank":
        ragged = result.table is not None and np.isnan(result.table.ranks).any()
        found["mean rank"] = (
            "1 plus the share that a method loses to each rival, where both ran; 1 is best"
            if ragged
            else f"A method's place, averaged over the {plural(result.unit)}; 1 is best"
        )
    if result.evidence and result.evidence.relative and len(cards) == 1:
        found[result.headline] = (
            "A model's ratio to the others, by their geometric mean; lower is better"
        )
    return found


def _unequal(result: Comparison) -> bool:
    return result.table is not None and bool(np.ptp(result.table.dataset_weights))


def weighted(result: Comparison) -> str:
    """For a figure in which the datasets have their weights, if those differ."""
    counted = listing(dict.fromkeys(result.evidence.weighted_by)) if result.evidence else ""
    how = f"by {counted}" if counted else "as was asked"
    return f" The {plural(result.unit)} are weighted {how}." * _unequal(result)


def unweighted(result: Comparison, where: str = "") -> str:
    """For one in which they do not."""
    return f" Each {result.unit} counts once{where}." * _unequal(result)


def as_ranked(result: Comparison) -> str:
    """How the values that rank differ from each method's own."""
    if result.settings.get("evened_out"):
        return "with the series' scales evened out"
    if result.noted("skips_decide"):
        return "with missing predictions counted as errors"
    return "adjusted for missing cases, by how a method stands to the others on shared ones" * (
        result.cases_differ
    )


def on_leads(result: Comparison, scope: str | None = None, whose: str = _LEAD) -> str:
    """For a lead that is not one value less the other."""
    typical = f"that of a typical {'series' if result.settings.get('over_series') else result.unit}"
    ways = [typical * result.has_typical_leads(scope), basis_of_leads(result, scope)]
    told = ", ".join(filter(None, [*ways, "in the composite" * (len(result.cards) > 1)]))
    once = unweighted(result, " in it") * result.has_typical_leads(scope)
    return f" {whose} is {told}, so it need not be one mean less the other.{once}" * bool(told)


def on_skips(result: Comparison) -> str:
    """For an interval or a p of a lead."""
    told = " Intervals and tests also allow for missing predictions having been errors."
    return told * bool(result.settings.get("skips_charged"))


def on_stand_ins(result: Comparison) -> str:
    """For values that are not quite as they were measured."""
    if result.noted("not_asked"):
        return (
            " A model that lacks questions is placed by those that it shares, where it can be, so "
            "its value need not be its own mean."
        )
    failed = result.noted("failed_runs") or (result.table and result.table.failed.any())
    counted = result.evidence is None and result.settings["missing"] in ("auto", "worst")
    return " A failed run counts as the worst value of its dataset." * bool(failed and counted)


def on_kept(result: Comparison) -> str:
    """For the tests on single datasets."""
    kept = result.local.kept if result.local else ALL
    which = "the leader's pairs" if kept == LEADER else "those in which the leader is behind"
    return f" Of so many tests by {result.unit}, the result keeps only {which}." * (kept != ALL)


def on_points(result: Comparison) -> str:
    """For a table in the metric's units, of leads that the verdict gives in points."""
    return " A point is 0.01." * (in_points(result.compared) == 100)


def on_scopes(result: Comparison, scopes: list[str]) -> str:
    return "".join(
        f" {capital(scope)} is {result.where(scope)}.{on_leads(result, scope, 'That lead')}"
        for scope in scopes
    ) + on_skips(result)


def on_local_leads(result: Comparison) -> str:
    """For leads on single datasets."""
    basis = basis_of_leads(result, HERE) if result.evidence else ""
    typical = result.has_typical_leads() and result.settings.get("over_series")
    told = ", ".join(filter(None, ["that of a typical series" * bool(typical), basis]))
    if result.evidence is None and len(result.cards) > 1:
        return (
            " This composite has each metric on its own range, not on that of the methods' scores "
            "as in the ranking. Where the two order a pair differently, nothing is claimed."
        )
    return f" {_LEAD} is {told}." * bool(told) + on_skips(result) + on_stand_ins(result)
