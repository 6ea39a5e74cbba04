"""Names of summaries, such as `mean`, `hdi_90`, `q97_5` and `p_above_0`."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from holdsup.errors import InputError

_PLAIN = ("mean", "sd", "median", "point", "interval")
_INTERVAL = re.compile(r"(hdi|eti)_([1-9][0-9]?)")
_QUANTILE = re.compile(r"q(0|[1-9][0-9]?)(?:_([0-9]{1,12}))?")
# No '_' for the point, as quantiles have: 1_000 would be read as 1.
_TAIL = re.compile(r"(p_above|p_below)_(-?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?)")


@dataclass(frozen=True)
class Summary:
    """A parsed name. `probability` is a quantile's level or an interval's mass.

    `threshold` is the value that `p_above` and `p_below` compare with.
    """

    name: str
    family: str
    probability: float = 0.5
    threshold: float = math.inf

    @property
    def is_interval(self) -> bool:
        return self.family in ("hdi", "eti", "interval")

    @property
    def is_tail(self) -> bool:
        return self.family in ("p_above", "p_below")

    @property
    def stats(self) -> tuple[str, ...]:
        """The labels that this summary has along `stat`."""
        return (f"{self.name}_lower", f"{self.name}_upper") if self.is_interval else (self.name,)

    @property
    def levels(self) -> tuple[float, ...]:
        """The quantile levels behind a median, a quantile or an equal-tailed interval."""
        if self.family == "eti":
            return (1 - self.probability) / 2, (1 + self.probability) / 2
        return (self.probability,)


def match_summary(name: object) -> Summary | None:
    """The summary that `name` spells, if it spells one."""
    if not isinstance(name, str):
        return None
    if name in _PLAIN:
        return Summary(name, name)
    if found := _INTERVAL.fullmatch(name):
        return Summary(name, found[1], int(found[2]) / 100)
    if found := _QUANTILE.fullmatch(name):
        level = float(Decimal(f"{found[1]}.{found[2] or 0}") / 100)
        return Summary(name, "q", level) if level > 0 else None
    if (found := _TAIL.fullmatch(name)) and math.isfinite(threshold := float(found[2])):
        return Summary(name, found[1], threshold=threshold)
    return None


def parse_summary(name: object) -> Summary:
    """The summary that `name` spells, or an error that lists the spellings."""
    summary = match_summary(name)
    if summary is None:
        raise InputError(
            f"{name!r} is not the name of a summary. Use {', '.join(_PLAIN)}, hdi_P or eti_P with "
            "P from 1 to 99, a quantile such as q5 or q97_5, or a probability such as p_above_100 "
            "or p_below_-2.5."
        )
    return summary


def quantile_name(level: float) -> str:
    """0.975 is 'q97_5'. Six digits hide the rounding of a level stored as float32."""
    return "q" + format(Decimal(f"{level * 100:.6g}"), "f").replace(".", "_")
