"""The five representations, and one table of what each may be asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from holdsup.errors import InputError, check_choice
from holdsup.summaries import grid
from holdsup.summaries.names import match_summary, quantile_name
from holdsup.wording import listing

UNSUPPORTED = "CAPABILITY_UNSUPPORTED"


class CapabilityError(InputError):
    """A request that the output's representation cannot supply."""

    code = UNSUPPORTED

    def __str__(self) -> str:
        return f"{self.code} - {super().__str__()}"


class SummaryWarning(UserWarning):
    """A summary was given, but something about it is doubtful."""


class CapabilityWarning(SummaryWarning):
    """A circular output was summarized on a line."""

    code = UNSUPPORTED
    severity = "warning"


class Representation(StrEnum):
    """How an output holds its uncertainty.

    Draws lie along the dimension `draw`, quantiles along `quantile`, an interval along `bound` and
    moments along `moment`. A point has no such dimension.

    Example:
        >>> from holdsup.summaries import Representation
        >>> [rep.value for rep in Representation]
        ['draws', 'quantiles', 'interval', 'point', 'moments']
    """

    DRAWS = "draws"
    QUANTILES = "quantiles"
    INTERVAL = "interval"
    POINT = "point"
    MOMENTS = "moments"


@dataclass(frozen=True)
class Rule:
    """What a representation can supply.

    `dim` holds the uncertainty. `kinds` are those that an output may stand for if it does not say
    which it is. `reason` says why aggregating is refused or flagged.
    """

    dim: str | None
    families: tuple[str, ...]
    default: tuple[str, ...]
    kinds: tuple[str, ...]
    aggregations: tuple[str, ...] = ()
    reason: str = ""

    def spelled(self) -> str:
        patterns = {"hdi": "hdi_<p>", "eti": "eti_<p>", "q": "q<p>"}
        patterns |= {"p_above": "p_above_<x>", "p_below": "p_below_<x>"}
        return ", ".join(patterns.get(family, family) for family in self.families)


RULES: Mapping[Representation, Rule] = MappingProxyType(
    {
        Representation.DRAWS: Rule(
            dim="draw",
            families=("mean", "sd", "median", "hdi", "eti", "q", "point", "p_above", "p_below"),
            default=("mean", "hdi_90"),
            kinds=("expected",),
            aggregations=("sum", "mean", "min", "max"),
        ),
        Representation.QUANTILES: Rule(
            dim="quantile",
            families=("median", "q", "eti", "point", "p_above", "p_below"),
            default=("median", "q5", "q95"),
            kinds=("expected", "predictive"),
            reason="Quantiles are marginal per cell; summing quantiles is not a quantile of "
            "the sum.",
        ),
        Representation.INTERVAL: Rule(
            dim="bound",
            families=("interval", "point"),
            default=("point", "interval"),
            kinds=("expected", "predictive"),
            reason="An interval's coverage holds for its own cell; that of combined bounds is "
            "unknown.",
        ),
        Representation.POINT: Rule(
            dim=None,
            families=("mean", "point"),
            default=("point",),
            kinds=("expected",),
            aggregations=("sum", "mean"),
            reason="Point predictions were combined, so the result says nothing of its "
            "uncertainty.",
        ),
        Representation.MOMENTS: Rule(
            dim="moment",
            families=("mean", "sd", "eti", "point", "p_above", "p_below"),
            default=("mean", "sd"),
            kinds=("expected",),
            reason="The sd of a total depends on covariances between cells, which moments lack.",
        ),
    }
)


@dataclass(frozen=True)
class AggregationVerdict:
    allowed: bool
    flagged: bool = False
    reason: str = ""


def as_representation(name: Representation | str) -> Representation:
    check_choice("representation", name, list(Representation))
    return Representation(name)


def can_aggregate(
    rep: Representation | str, over: Sequence[str], how: str = "sum"
) -> AggregationVerdict:
    """Whether cells may be reduced over these dimensions, and if so whether that is flagged.

    Args:
        rep: A `Representation`, or its value.
        over: The names of the dimensions. Reducing over none is always allowed.
        how: 'sum', 'mean', 'min' or 'max'. Draws allow all, and points the first two, flagged.

    Returns:
        A verdict with `allowed`, `flagged`, and the `reason` for a refusal or a flag.

    Example:
        >>> from holdsup.summaries import can_aggregate
        >>> [can_aggregate(rep, ["store"]).allowed for rep in ("draws", "quantiles")]
        [True, False]
    """
    rule = RULES[as_representation(rep)]
    if not over:
        return AggregationVerdict(True)
    if how in rule.aggregations:
        return AggregationVerdict(True, bool(rule.reason), rule.reason)
    if rule.aggregations:
        allowed = listing(rule.aggregations)
        return AggregationVerdict(False, reason=f"Only {allowed} are allowed; got {how!r}.")
    return AggregationVerdict(False, reason=rule.reason)


def summary_allowed(rep: Representation | str, name: str) -> bool:
    """Whether `name` spells a summary that the representation can supply.

    Args:
        rep: A `Representation`, or its value.
        name: Such as 'mean', 'hdi_90', 'q97_5' or 'p_above_0'.

    Example:
        >>> from holdsup.summaries import summary_allowed
        >>> summary_allowed("draws", "hdi_90"), summary_allowed("quantiles", "mean")
        (True, False)
    """
    summary = match_summary(name)
    return summary is not None and summary.family in RULES[as_representation(rep)].families


def default_summary(rep: Representation | str, levels: ArrayLike | None = None) -> list[str]:
    """The summaries given when none is asked for; for quantiles, kept inside the fitted levels.

    Args:
        rep: A `Representation`, or its value.
        levels: The fitted levels, between 0 and 1. Only quantiles use them.

    Example:
        >>> from holdsup.summaries import default_summary
        >>> default_summary("quantiles", levels=[0.1, 0.5, 0.9])
        ['median', 'q10', 'q90']
    """
    rep = as_representation(rep)
    if rep is not Representation.QUANTILES or levels is None:
        return list(RULES[rep].default)
    fitted = np.sort(np.asarray(levels, dtype=float))
    ends = np.clip([0.05, 0.95], fitted[0], fitted[-1])
    if ends[0] == ends[1]:
        ends = fitted[[0, -1]]
    outer = dict.fromkeys(quantile_name(level) for level in ends)
    return ["median"] * grid.spans(fitted, 0.5) + [name for name in outer if name != "q50"]
