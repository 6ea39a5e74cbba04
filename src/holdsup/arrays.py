"""Array types for results, and their way to strict JSON and back.

A frozen dataclass whose fields use these types is written by `plain` and read back by
pydantic's `TypeAdapter`, with `null` for NaN.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from holdsup.errors import InputError


@dataclasses.dataclass(frozen=True)
class _ReadBy:
    convert: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        def read(value: Any) -> Any:
            try:
                return self.convert(value)
            except (TypeError, OverflowError) as error:
                # Pydantic names the field only for a ValueError.
                raise ValueError(str(error)) from None

        return core_schema.no_info_plain_validator_function(read)


Floats = Annotated[NDArray[np.float64], _ReadBy(partial(np.asarray, dtype=float))]
Ints = Annotated[NDArray[np.int64], _ReadBy(partial(np.asarray, dtype=np.int64))]
Bools = Annotated[NDArray[np.bool_], _ReadBy(partial(np.asarray, dtype=bool))]
Number = Annotated[float, _ReadBy(lambda value: math.nan if value is None else float(value))]
"""A float that may be undefined."""

TIE = 1e-12
"""Values this close, relative to their size, are equal."""

LANES = 64
"""Draws in a block of resamples: a unit's counts fill one cache line."""
NODES = 6
"""Points that stand for a cell of rows where a smooth function is summed over them."""
Counts = NDArray[np.uint8]
"""Unit × LANES: how often each draw of a block takes each unit."""
Indices = NDArray[np.int32]
_SIMPLE = frozenset([str, int, bool, type(None)])


@cache
def _field_names(kind: type) -> tuple[str, ...] | None:
    return (
        tuple(f.name for f in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else None
    )


def plain(value: Any) -> Any:
    """Dicts, lists, strings and finite numbers, with None for an undefined number."""
    kind: type = type(value)
    if kind in _SIMPLE:
        return value
    if kind is float:
        return value if math.isfinite(value) else None
    if (names := _field_names(kind)) is not None:
        # What it holds, so that a field which is computed on demand stays out. A result can have
        # millions of fields, so the usual ones are settled without a call.
        held = vars(value)
        return {
            name: own
            if type(own := held[name]) in _SIMPLE or (type(own) is float and own - own == 0)
            else plain(own)
            for name in names
        }
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f" and not (finite := np.isfinite(value)).all():
            return np.where(finite, value, np.array(None)).tolist()
        return value.tolist()
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def ratio(numerator: Any, denominator: Any, otherwise: float = np.nan) -> Floats:
    """numerator / denominator, and `otherwise` where the denominator is 0."""
    out = np.full(np.broadcast(numerator, denominator).shape, float(otherwise))
    return np.divide(numerator, denominator, out=out, where=np.not_equal(denominator, 0))


def minus(a: Floats, b: Floats) -> Floats:
    """a − b, and 0 where they are equal but for rounding."""
    return np.where(np.abs(a - b) <= TIE * np.maximum(np.abs(a), np.abs(b)), 0.0, a - b)


def observed_mean(values: Floats, axis: Any = None, weights: Any = 1.0) -> Floats:
    """The weighted mean of what is not NaN; NaN, without a warning, where nothing is."""
    seen = ~np.isnan(values)
    return ratio((np.where(seen, values, 0.0) * weights).sum(axis), (seen * weights).sum(axis))


def rounding_slack(n_classes: int) -> float:
    """How far from 1 a row of probabilities may sum if it was stored with two decimals."""
    return min(max(0.005 * n_classes, 0.02), 0.05) + 1e-9


def as_floats(parameter: str, values: Any) -> Floats:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(
            f"{parameter} must be numbers in rows of equal length, with NaN for a gap."
        ) from None
