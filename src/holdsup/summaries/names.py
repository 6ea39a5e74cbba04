"""Names of summaries, such as `mean`, `hdi_90` and `q97_5`."""

import re
from dataclasses import dataclass
from decimal import Decimal

from holdsup.errors import InputError

_PLAIN = ("mean", "sd", "median", "point", "interval")
_INTERVAL = re.compile(r"(hdi|eti)_([1-9][0-9]?)")
_QUANTILE = re.compile(r"q(0|[1-9][0-9]?)(?:_([0-9]{1,12}))?")


@dataclass(frozen=True)
class Summary:
    """A parsed name. `probability` is a quantile's level or an interval's mass."""

    name: str
    family: str
    probability: float = 0.5

    @property
    def is_interval(self) -> bool:
        return self.family in ("hdi", "eti", "interval")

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
    return None


def parse_summary(name: object) -> Summary:
    """The summary that `name` spells, or an error that lists the spellings."""
    summary = match_summary(name)
    if summary is None:
        raise InputError(
            f"{name!r} is not the name of a summary. Use {', '.join(_PLAIN)}, hdi_P or eti_P with "
            "P from 1 to 99, or a quantile such as q5 or q97_5."
        )
    return summary


def quantile_name(level: float) -> str:
    """0.975 is 'q97_5'. Six digits hide the rounding of a level stored as float32."""
    return "q" + format(Decimal(f"{level * 100:.6g}"), "f").replace(".", "_")
