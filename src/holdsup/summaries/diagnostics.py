"""What an output's diagnostics were, and what they mean for its summary."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from holdsup.errors import Note
from holdsup.summaries import convergence
from holdsup.wording import count, listing

HIGHEST_RHAT = 1.01
ESS_FOR_A_CHAIN, ENOUGH_ESS = 100, 400
SHORT_CHAIN = ESS_FOR_A_CHAIN
"""Shorter chains often miss both limits even if their draws are independent."""
NOTE_CODES = ("high_rhat", "low_ess", "divergences", "short_chains", "cells_screened")

_FALSE_ALARMS = 1e-4


@dataclass(frozen=True)
class Diagnostics:
    """The worst values among an output's cells; None for what is unknown or undefined.

    `chains` were compared on `chain_length` draws each. Of the `cells`, `cells_checked` have an
    R-hat, and `worst_cell` the highest. The rest are constant, NaN or, if `screened`, less suspect.

    Example:
        >>> import xarray as xr
        >>> from holdsup.summaries import Diagnostics, summarize
        >>> draws = xr.DataArray([[1, 2, 3, 4] * 2] * 2, dims=["chain", "draw"])
        >>> found = Diagnostics.from_attrs(summarize(draws).attrs)
        >>> found.chains, found.chain_length, found.is_short
        (2, 8, True)
    """

    rhat: float | None = None
    ess_bulk: float | None = None
    ess_tail: float | None = None
    divergences: int | None = None
    chains: int | None = None
    chain_length: int | None = None
    cells: int | None = None
    cells_checked: int | None = None
    worst_cell: str | None = None
    screened: bool = False

    @classmethod
    def from_attrs(cls, attrs: Mapping[str, Any]) -> Self | None:
        """The diagnostics that a summary recorded, or None if it has none.

        Args:
            attrs: The attributes of an array that `summarize` returned.
        """
        found = {field.name: attrs[field.name] for field in fields(cls) if field.name in attrs}
        return replace(cls(**found), screened=bool(found.get("screened"))) if found else None

    def to_attrs(self) -> dict[str, Any]:
        """Plain text and numbers, since netCDF has neither None nor booleans."""
        values = vars(self) | {"screened": int(self.screened) or None}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def is_short(self) -> bool:
        return self.chain_length is not None and self.chain_length < SHORT_CHAIN

    @property
    def high_rhat(self) -> bool:
        if self.rhat is None or self.rhat <= HIGHEST_RHAT:
            return False
        if not (self.is_short and self.chains and self.chain_length and self.cells):
            return True
        chance = _FALSE_ALARMS / self.cells
        return self.rhat > convergence.rhat_by_chance(self.chains, self.chain_length, chance)

    @property
    def ess(self) -> float | None:
        return _worst(min, [self.ess_bulk, self.ess_tail])

    @property
    def ess_needed(self) -> int:
        return min(ESS_FOR_A_CHAIN * (self.chains or 1), ENOUGH_ESS)

    @property
    def low_ess(self) -> bool:
        return self.ess is not None and self.ess < self.ess_needed and not self.is_short


def headline(outputs: Collection[Diagnostics]) -> str:
    """'R-hat 1.0012, bulk ESS 3,120, tail ESS 2,480, 0 divergences': the worst of each."""
    parts = []
    if rated := [each for each in outputs if each.rhat is not None]:
        parts = [
            f"R-hat {_rhat_text(rated)}",
            f"bulk ESS {_worst(min, [each.ess_bulk for each in rated]):,.0f}",
            f"tail ESS {_worst(min, [each.ess_tail for each in rated]):,.0f}",
        ]
    elif any(each.chains for each in outputs):
        parts = ["no R-hat or ESS"]
    if (divergences := _worst(max, [each.divergences for each in outputs])) is not None:
        parts.append(count(divergences, "divergence"))
    return ", ".join(parts)


def alarms(outputs: Mapping[str, Diagnostics]) -> list[Note]:
    """A note for each way in which the draws of these outputs are poor."""
    notes = []
    if poor := {name: each for name, each in outputs.items() if each.high_rhat}:
        name, worst = max(poor.items(), key=lambda item: item[1].rhat or 0)
        place = f"{name}[{worst.worst_cell}]" if worst.worst_cell else name
        value = _rhat_text([worst]) + f" at {place}" * ([place] != list(poor))
        message = (
            f"R-hat is above {HIGHEST_RHAT} for {listing(poor)} ({value}). "
            "The chains disagree or still drift, so the summary may not describe the posterior. "
            "Run them longer, or reparameterize the model."
        )
        notes.append(Note("high_rhat", message))
    if poor := {name: each for name, each in outputs.items() if each.low_ess}:
        worst = min(poor.values(), key=lambda each: each.ess or 0)
        message = (
            f"ESS is below {worst.ess_needed} for {listing(poor)} (down to {worst.ess:.0f}). "
            "So few independent draws leave means and interval ends imprecise. Draw more."
        )
        notes.append(Note("low_ess", message))
    if divergences := _worst(max, [each.divergences for each in outputs.values()]):
        message = (
            f"The sampler had {count(divergences, 'divergence')}. It may have missed part of the "
            "posterior, which biases the summary. Raise the target acceptance rate (adapt_delta), "
            "or reparameterize the model."
        )
        notes.append(Note("divergences", message))
    return notes


def caveats(outputs: Mapping[str, Diagnostics]) -> list[Note]:
    """A note for each way in which the check of these outputs was incomplete."""
    notes = []
    if short := [name for name, each in outputs.items() if each.is_short]:
        message = (
            f"The chains of {listing(short)} have under {SHORT_CHAIN} draws, too few to show that "
            "they converged."
        )
        notes.append(Note("short_chains", message))
    for name, each in outputs.items():
        if each.screened:
            message = (
                f"{name}: R-hat and ESS are those of the {each.cells_checked:,} most suspect of "
                f"{each.cells:,} cells. Set diagnose to all to check every cell."
            )
            notes.append(Note("cells_screened", message))
    return notes


def _worst(pick: Callable[..., Any], values: Collection[float | None]) -> Any:
    return pick((value for value in values if value is not None), default=None)


def _rhat_text(outputs: Collection[Diagnostics]) -> str:
    rhat = _worst(max, [each.rhat for each in outputs])
    return "infinite" if rhat == float("inf") else f"{rhat:.{4 if rhat < 1.1 else 2}f}"
