"""Small pieces of English that messages and verdicts share."""

import re
import unicodedata
from collections.abc import Iterable
from math import floor, log10

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def listing(names: Iterable[object], most: int = 6, joiner: str = "and") -> str:
    """'a, b and c', cut to 'a, b and 7 more' past `most` names."""
    items = [str(name) for name in names]
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}"


def plural(noun: str) -> str:
    if noun.endswith("s"):
        return noun + "es" * noun.endswith(("ss", "us"))
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def singular(noun: str) -> str:
    return noun if noun == "series" else re.sub("ies$", "y", noun).removesuffix("s")


def count(number: int, noun: str, several: str | None = None) -> str:
    """'1 dataset', '1,200 datasets'."""
    return f"{number:,} {noun if number == 1 else several or plural(noun)}"


def p_value(p: float) -> str:
    """'p = 0.012' or 'p < 0.001'."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def printable(text: str) -> str:
    """Spell out control characters, so that a label cannot steer a terminal or break a figure."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def fold(name: object) -> str:
    """A name without its case, spaces and punctuation: 'Log Loss' is 'log_loss'."""
    return re.sub(r"[\s_\-:]+|[.,;]$", "", unicodedata.normalize("NFKC", str(name))).casefold()


def matches(pattern: str, names: Iterable[str]) -> list[str]:
    """The name itself or else those that match it in any case, where only `*` is special."""
    names = list(names)
    if pattern in names:
        return [pattern]
    regex = re.compile(".*".join(map(re.escape, fold(pattern).split("*"))), re.DOTALL)
    return [name for name in names if regex.fullmatch(fold(name))]


def percent(share: float) -> str:
    """A whole percentage that is 0% or 100% only if the share is."""
    if 1e-9 < share < 0.01 or 0.99 < share < 1 - 1e-9:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def confidence(alpha: float) -> str:
    """'95%', for 0.05."""
    return f"{100 * (1 - alpha):g}%"


def number(value: float, digits: int = 4) -> str:
    """A figure for reading: a dash if undefined, and no exponent for usual sizes."""
    if value != value:
        return "–"
    return (
        f"{value:,.0f}"
        if 10**digits <= abs(value) < 1e15
        else f"{value + 0.0:#.{digits}g}".rstrip(".")
    )


def preposition(unit: str) -> str:
    """On a dataset, in a band, at a site."""
    inside = unit in ("band", "category", "period", "range", "subgroup")
    return "on" if unit in ("dataset", "task", "series") else "in" if inside else "at"


def located(unit: str, names: Iterable[object], most: int = 4) -> str:
    """'at Leeds and York'. Bare numbers say what they are: 'at horizons 2 and 3'."""
    labels = [str(name) for name in names]
    bare = unit != "period" and all(re.fullmatch(r"-?\d+", label) for label in labels)
    noun = f"{unit if len(labels) == 1 else plural(unit)} " * bare
    return f"{preposition(unit)} {noun}{listing(labels, most)}"


def was(number: int) -> str:
    return "was" if number == 1 else "were"


def capital(text: str) -> str:
    """With its first letter in upper case, and the others as they are."""
    return text[:1].upper() + text[1:]


def with_ends(value: float, low: float, high: float, decimals: int | None = None) -> str:
    """'0.794 (0.764 to 0.821)': all three to the decimals that the interval's width calls for."""
    if value != value:
        return "–"
    if not low < high:
        return number(value) if decimals is None else f"{value:.{decimals}f}"
    if decimals is None:
        size = max(abs(value), high - low)
        decimals = max(1 - floor(log10(high - low)), 2 - floor(log10(size)) if size < 1e3 else 0, 0)
    spelt = "z.3g" if decimals > 7 or abs(value) >= 1e15 else f"z,.{decimals}f"
    return re.sub("(?<!e)-", "−", f"{value:{spelt}} ({low:{spelt}} to {high:{spelt}})")
