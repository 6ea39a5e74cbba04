"""The columns that say, beside a ranking, each method's value and how far it is behind."""

from math import nan

from holdsup.cards import Card
from holdsup.comparison.result import Comparison
from holdsup.content import WithInterval
from holdsup.inference.sizes import amount, as_lead, in_points
from holdsup.wording import capital, confidence, number


def behind_leader(result: Comparison) -> dict[str, tuple[float, float, float]]:
    """The leader's lead over each rival with which it was tested, and its interval."""
    scope, card = result.verdict.scope, result.compared
    own = (pair for pair in result.pairs if pair.a == result.verdict.leader)
    return {pair.b: as_lead(lead, card) for pair in own if (lead := pair.lead(scope))}


def _interval(value: float | None, low: float | None, high: float | None) -> WithInterval:
    value, low, high = (nan if figure is None else figure for figure in (value, low, high))
    return WithInterval(value, low, high, text=f"{number(low)} to {number(high)}" * (low < high))


def _lead(card: Card, lead: tuple[float, float, float] | None) -> WithInterval:
    size, low, high = (figure * (in_points(card) or 1) for figure in lead or (nan,) * 3)
    return WithInterval(size, low, high, text=amount(card, *lead, unit=False) if lead else "")


def is_by_dataset(result: Comparison) -> bool:
    """Whether a ranking counts datasets and first places: not for one task or category."""
    return not (result.evidence and result.evidence.basis and len(result.evidence.sites) == 1)


def headline_is_value(result: Comparison) -> bool:
    return not any(abs(r.value - r.score) > 1e-9 * abs(r.value) for r in result.ranking)


def headline_name(result: Comparison) -> str:
    """That of the figure which ranks, set apart from a method's own mean if that differs."""
    if result.headline != f"mean {result.compared.id}" or headline_is_value(result):
        return result.headline
    if result.evidence is None:
        return f"{result.headline} on the datasets that all have"
    return "adjusted " * result.cases_differ + result.headline


def sized_columns(result: Comparison) -> dict[str, list[float]]:
    """The value is left out where the headline is that value."""
    lines, card = result.ranking, result.compared
    columns: dict[str, list[float]] = {}
    if not headline_is_value(result):
        mean = "mean " * bool(result.table and len(result.table.datasets) > 1)
        which = "random-effects " if result.over_sites else "own " * bool(result.evidence)
        columns[capital(f"{which}{mean}{card.id}")] = [r.value for r in lines]
    level = f"{confidence(result.settings['alpha'])} interval"
    if result.evidence and result.evidence.basis and any(r.low < r.high for r in lines):
        columns[level] = [_interval(r.value, r.low, r.high) for r in lines]
    elif result.settings.get("anchor") and result.evidence is None:
        columns["Elo"] = [nan if r.elo is None else r.elo for r in lines]
        columns[f"Elo, {level}"] = [_interval(r.elo, r.elo_low, r.elo_high) for r in lines]
    if behind := behind_leader(result):
        title = (
            ("Typically behind" if result.has_typical_leads() else "Behind")
            + " the first"
            + ", in points" * bool(in_points(card))
        )
        columns[title] = [_lead(card, behind.get(r.method)) for r in lines]
    return columns
