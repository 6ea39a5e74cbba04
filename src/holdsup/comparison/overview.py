"""The columns that say, beside a ranking, each method's value and how far it is behind."""

from math import isnan, nan

from holdsup.comparison.result import Comparison
from holdsup.inference.sizes import amount, as_lead, in_points
from holdsup.wording import capital, confidence, number


def behind_leader(result: Comparison) -> dict[str, tuple[float, float, float]]:
    """The leader's lead over each rival with which it was tested, and its interval."""
    scope, card = result.verdict.scope, result.compared
    own = (pair for pair in result.pairs if pair.a == result.verdict.leader)
    return {pair.b: as_lead(lead, card) for pair in own if (lead := pair.lead(scope))}


def _ends(low: float | None, high: float | None) -> str:
    return (
        f"{number(low)} to {number(high)}"
        if low is not None and high is not None and low < high
        else ""
    )


def is_by_dataset(result: Comparison) -> bool:
    """Whether a ranking counts datasets and first places: not for one task or category."""
    return not (result.evidence and result.evidence.basis and len(result.evidence.sites) == 1)


def sized_columns(result: Comparison) -> dict[str, list[float] | list[str]]:
    """The value is left out where the headline is that value."""
    lines, card = result.ranking, result.compared
    columns: dict[str, list[float] | list[str]] = {}
    if any(not isnan(r.value) and abs(r.value - r.score) > 1e-9 * abs(r.value) for r in lines):
        mean = "mean " * bool(result.table and len(result.table.datasets) > 1)
        which = "random-effects " if result.over_sites else "own " * bool(result.evidence)
        columns[capital(f"{which}{mean}{card.id}")] = [r.value for r in lines]
    level = f"{confidence(result.settings['alpha'])} interval"
    if result.evidence and result.evidence.basis and any(r.low < r.high for r in lines):
        columns[level] = [_ends(r.low, r.high) for r in lines]
    elif result.settings.get("anchor") and result.evidence is None:
        columns["Elo"] = [nan if r.elo is None else r.elo for r in lines]
        columns[f"Elo, {level}"] = [_ends(r.elo_low, r.elo_high) for r in lines]
    if behind := behind_leader(result):
        title = (
            ("Typically behind" if result.of_typical_leads else "Behind")
            + " the first"
            + ", in points" * bool(in_points(card))
        )
        columns[title] = [
            amount(card, *behind[r.method], unit=False) if r.method in behind else "" for r in lines
        ]
    return columns
