"""What a reader needs in order to tell two figures apart that differ by design."""

import numpy as np

from holdsup.comparison.figures import basis_of_leads
from holdsup.comparison.result import Comparison
from holdsup.inference.findings import COMPOSITE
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
        found["mean rank"] = f"A method's place, averaged over the {plural(result.unit)}; 1 is best"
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
    how = f"by {counted}" if counted else "as in the ranking"
    return f" The {plural(result.unit)} are weighted {how}." * _unequal(result)


def unweighted(result: Comparison, where: str = "") -> str:
    """For one in which they do not."""
    return f" Each {result.unit} counts once{where}." * _unequal(result)


def as_ranked(result: Comparison) -> str:
    """How the values that rank differ from each method's own."""
    if result.settings.get("evened_out"):
        return "with the series' scales evened out"
    return "adjusted for missing cases, by how a method stands to the others on shared ones" * (
        result.cases_differ
    )


def on_leads(result: Comparison, scope: str | None = None, whose: str = _LEAD) -> str:
    """For a lead that is not one value less the other."""
    typical = f"that of a typical {'series' if result.settings.get('over_series') else result.unit}"
    ways = [typical * result.has_typical_leads(scope), basis_of_leads(result, scope)]
    told = ", ".join(filter(None, [*ways, "in the composite" * (len(result.cards) > 1)]))
    return f" {whose} is {told}, so it need not be one mean less the other." * bool(told)


def on_points(result: Comparison) -> str:
    """For a table in the metric's units, of leads that the verdict gives in points."""
    return " A point is 0.01." * (in_points(result.compared) == 100)


def on_scopes(result: Comparison, scopes: list[str]) -> str:
    return "".join(
        f" {capital(scope)} is {result.where(scope)}.{on_leads(result, scope, 'That lead')}"
        for scope in scopes
    )


def on_local_leads(result: Comparison) -> str:
    """For leads on single datasets."""
    basis = basis_of_leads(result, HERE) if result.evidence else ""
    typical = result.has_typical_leads() and result.settings.get("over_series")
    told = ", ".join(filter(None, ["that of a typical series" * bool(typical), basis]))
    return f" {_LEAD} is {told}." * bool(told)
