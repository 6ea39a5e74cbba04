"""The size of a lead, in words."""

from math import floor, isnan, log10, nan

from holdsup.cards import HIGHER, Card
from holdsup.inference.scopes import Lead


def turned(
    card: Card, difference: float, low: float, high: float, swapped: bool = False
) -> tuple[float, float, float]:
    """a less b with its ends, such that a's lead is above 0; or, if `swapped`, b's."""
    if (card.polarity == HIGHER) != swapped:
        return difference, low, high
    return 0.0 - difference, 0.0 - high, 0.0 - low


def as_lead(lead: Lead, card: Card) -> tuple[float, float, float]:
    return turned(card, lead.difference, lead.low, lead.high)


def in_points(card: Card) -> float | None:
    """The factor that gives a share of which more is better in points of a hundred."""
    shares = card.polarity == HIGHER and card.range in ((0, 1), (0, 100))
    return 100 / (card.range[1] or 1) if shares else None


def _spelt(card: Card, size: float, low: float, high: float) -> tuple[str, str]:
    """The size and its ends, if it has any, with the digits that the interval calls for."""
    factor = in_points(card)
    size, low, high = (x * (factor or 1) for x in (size, low, high))
    finest = high - low if high - low > 0 else abs(size) or 1
    # A lead that is clear of 0 never shows as 0, however wide its interval.
    least = abs(size) if low * high > 0 and size else max(abs(size), finest / 10)
    digits = max(1 - floor(log10(min(finest, least))), 0)
    spelt = "z.2g" if digits > 6 or abs(size) >= 1e12 else f"z,.{digits}f"

    def spell(x: float) -> str:
        text = f"{x:{spelt}}"
        lost = low * high > 0 and not text.strip("0.")
        return (f"{x:.1g}" if lost else text).replace("-", "−", int(x < 0))

    return spell(size), "" if isnan(low + high) else f"{spell(low)} to {spell(high)}"


def amount(
    card: Card, size: float, low: float = nan, high: float = nan, *, unit: bool = True
) -> str:
    """'4.1 points (2.2 to 6.0)'."""
    if isnan(size):
        return "–"
    shown, ends = _spelt(card, size, low, high)
    return shown + " points" * bool(unit and in_points(card)) + f" ({ends})" * bool(ends)


def ends_of(card: Card, size: float, low: float, high: float) -> str:
    """'2.2 to 6.0', as `amount` has them."""
    return _spelt(card, size, low, high)[1]
