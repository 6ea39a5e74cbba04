"""One output, validated once from its dimensions and attributes without touching its values."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.arrays import Floats
from holdsup.errors import InputError, Note
from holdsup.files import parse_yaml
from holdsup.summaries import fits, grid
from holdsup.summaries.rules import RULES, UNSUPPORTED, Representation, as_representation
from holdsup.summaries.transforms import IDENTITY, Transform, as_transform
from holdsup.wording import listing

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True)
class Output:
    """`values` have ascending levels, bounds as (lower, upper, point) and moments as (mean, sd).

    `transform` is still to be inverted. `signed` angles are differences, which lie around zero.
    Cells were aggregated `over` these dimensions, into groups along `by`.
    """

    name: str
    values: xr.DataArray
    representation: Representation
    binding: Mapping[str, str]
    transform: Transform = IDENTITY
    period: float | None = None
    signed: bool = False
    point_is: str | None = None
    over: tuple[str, ...] = ()
    by: str | None = None
    weighted_by: str | None = None
    notes: tuple[Note, ...] = ()

    @property
    def core_dims(self) -> list[str]:
        """The dimensions that hold the uncertainty."""
        rule = RULES[self.representation]
        names = ("chain", "draw") if rule.dim == "draw" else (rule.dim,)
        return [name for name in names if name in self.values.dims and name]

    @property
    def cell_dims(self) -> list[str]:
        return [str(dim) for dim in self.values.dims if dim not in self.core_dims]

    @property
    def levels(self) -> Floats:
        """The levels of the stored quantiles, or of an interval's two ends."""
        if self.representation is Representation.INTERVAL:
            alpha = float(self.values.attrs["alpha"])
            return np.array([alpha / 2, 1 - alpha / 2])
        return self.values["quantile"].to_numpy()

    def without_cells(self) -> Output:
        """The layout alone, which is light enough to send with each chunk's task."""
        empty = self.values.isel(dict.fromkeys(self.cell_dims, slice(0)))
        return replace(self, values=empty)


def representation_of(output: xr.DataArray) -> Representation:
    """The attribute `representation`, or else the one that the dimensions imply."""
    dims = (*output.dims, "draw") if fits.stacked_dim(output) else output.dims
    implied = [rep for rep, rule in RULES.items() if rule.dim in dims]
    if "representation" in output.attrs:
        declared = as_representation(output.attrs["representation"])
        if declared in implied or (declared is Representation.POINT and not implied):
            return declared
        needs = f"a dimension {RULES[declared].dim!r}" if RULES[declared].dim else "only cells"
        raise InputError(
            f"A {declared.value!r} output has {needs}, but this one has {tuple(output.dims)}. "
            "Rename the dimension or correct the attribute."
        )
    if len(implied) > 1:
        raise InputError(
            f"The dimensions {tuple(output.dims)} fit {listing(implied)}. Set the attribute "
            "'representation'."
        )
    if not implied and "chain" in output.dims:
        raise InputError("The output has a dimension 'chain' but no 'draw'. Rename its draws.")
    return implied[0] if implied else Representation.POINT


def declare(name: str, values: xr.DataArray, binding: Any) -> Output:
    """Validate an output, given the `binding` of its bundle."""
    values = fits.along_draw(values)
    representation = representation_of(values)
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {values.dtype} values, not numbers. Leave it out.")
    if "stat" in values.dims:
        raise InputError(f"{name} has a dimension 'stat', as summaries do. Rename it.")
    if representation is Representation.DRAWS and values.sizes["draw"] == 0:
        raise InputError(f"{name} has no draws. Check that sampling finished.")
    if not _is_count(divergences := values.attrs.get("divergences", 0)):
        raise InputError(f"The 'divergences' of {name} must be a count; got {divergences!r}.")
    if representation is Representation.QUANTILES:
        values = _by_level(name, values)
    elif representation is Representation.MOMENTS:
        values = _by_label(name, values, "moment", [("mean", "sd")])
    elif representation is Representation.INTERVAL:
        values = _by_label(name, values, "bound", [("lower", "upper"), ("lower", "upper", "point")])
        if not _is_between(alpha := values.attrs.get("alpha"), 0, 1):
            raise InputError(
                f"{name} needs an attribute 'alpha' between 0 and 1 (0.2 is an 80% interval); "
                f"got {alpha!r}."
            )
    period, notes = _period(name, values.attrs)
    return Output(
        name,
        values,
        representation,
        binding_of(values, binding),
        as_transform(values.attrs.get("transform", IDENTITY)),
        period,
        signed="difference_of" in values.attrs,
        notes=notes,
    )


def binding_of(values: xr.DataArray, of_bundle: Any) -> dict[str, str]:
    """The dataset's name for each canonical one. An output's own attribute adds to its bundle's."""
    return {**_as_binding(of_bundle), **_as_binding(values.attrs.get("binding"))}


def on_a_line(name: str, why: str) -> Note:
    return Note(UNSUPPORTED, f"{name} is circular but was summarized on a line: {why}")


def _is_between(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low < float(value) < high


def _is_count(value: Any) -> bool:
    """Judged by its type alone, since it may be lazy."""
    array = value if hasattr(value, "dtype") else np.asarray(value)
    return bool(array.ndim == 0 and array.dtype.kind in "iu")


def _period(name: str, attrs: Mapping[str, Any]) -> tuple[float | None, tuple[Note, ...]]:
    period = attrs.get("period")
    if _is_between(period, 0, math.inf):
        return float(attrs["period"]), ()
    if period is None and not attrs.get("circular"):
        return None, ()
    return None, (on_a_line(name, f"its 'period' must be a positive number; got {period!r}."),)


def _as_binding(declared: Any) -> Mapping[str, str]:
    binding = parse_yaml(declared, "binding") if isinstance(declared, str) else declared
    if not isinstance(binding, Mapping | None):
        raise InputError(f"'binding' must map canonical names to the dataset's; got {declared!r}.")
    return binding or {}


def _by_level(name: str, values: xr.DataArray) -> xr.DataArray:
    levels = values["quantile"].to_numpy()
    if levels.dtype.kind != "f" or not len(levels) or not ((levels > 0) & (levels < 1)).all():
        raise InputError(
            f"The 'quantile' coordinate of {name} must hold levels strictly between 0 and 1, such "
            f"as 0.05 for 5%; got {listing(levels) or 'none'}."
        )
    values = values.assign_coords(quantile=levels.astype(float)).sortby("quantile")
    if (np.diff(values["quantile"]) <= grid.TOLERANCE).any():
        raise InputError(f"{name} has a level twice among {listing(levels)}. Keep one of each.")
    return values


def _by_label(
    name: str, values: xr.DataArray, dim: str, layouts: list[tuple[str, ...]]
) -> xr.DataArray:
    labels = [str(label) for label in values[dim].to_numpy()]
    for layout in layouts:
        if sorted(labels) == sorted(layout):
            return values.isel({dim: [labels.index(label) for label in layout]})
    wanted = " or ".join(map(str, layouts))
    raise InputError(f"The {dim!r} coordinate of {name} must be {wanted}; got {listing(labels)}.")
