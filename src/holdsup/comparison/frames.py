"""The parts of a result as pandas frames."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from math import nan
from typing import Any

import pandas as pd

from holdsup.comparison.records import Ranked, Upset, Verdict
from holdsup.errors import Note, check_choice, worded
from holdsup.inference.claims import Pair
from holdsup.inference.findings import ByDataset, Estimate, Findings, Reversal, as_frame
from holdsup.inference.scopes import HERE, SCOPES, Lead

_NONE = Lead(nan, nan, nan, nan, nan, False, None)


def _differences(
    pairs: Sequence[Pair], local: Findings | ByDataset | None, scope: str
) -> pd.DataFrame:
    rows = [
        {"a": pair.a, "b": pair.b, "scope": name, **vars(lead)}
        for name in SCOPES
        for pair in pairs
        if (lead := pair.lead(name))
    ]
    rows += [
        vars(r) | {"scope": scope, "dataset": r.site, "better": r.better if r.significant else None}
        for r in (local.differences if local else ())
        if not r.deciding
    ]
    return pd.DataFrame(
        rows, columns=["a", "b", "scope", "dataset", "metric", *(f.name for f in fields(Lead))]
    )


def frame_of(
    table: str,
    ranking: Sequence[Ranked],
    pairs: Sequence[Pair],
    verdict: Verdict,
    local: Findings | ByDataset | None,
    notes: Sequence[Note],
    further: Mapping[str, tuple[Any, Sequence[Any]]],
) -> pd.DataFrame:
    plain: dict[str, tuple[Any, Sequence[Any]]] = {
        "ranking": (Ranked, ranking),
        "exceptions": (Upset, verdict.exceptions),
        "estimates": (Estimate, local.estimates if local else ()),
        "reversals": (Reversal, local.reversals if local else ()),
        **further,
    }
    check_choice("table", table, [*plain, "pairs", "differences", "notes"])
    if table == "pairs":
        sizes = as_frame(Lead, [pair.lead(verdict.scope) or _NONE for pair in pairs])
        return (
            as_frame(Pair, pairs)
            .drop(columns=list(SCOPES))
            .join(sizes[["difference", "low", "high"]])
        )
    if table == "differences":
        # Forecasts keep the records of the scope that decides.
        own = verdict.scope if isinstance(local, Findings) and local.tested_by else None
        return _differences(pairs, local, own or HERE)
    if table == "notes":
        return (
            as_frame(Note, notes)
            .drop(columns="brief")
            .assign(advice=[worded(n.advice) for n in notes])
        )
    return as_frame(*plain[table])
