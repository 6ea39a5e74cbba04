"""The group and the weight of each cell, from a coordinate or matched by label."""

from __future__ import annotations

import datetime
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.errors import InputError, Setting
from holdsup.summaries.output import Output
from holdsup.summaries.selector import Aggregate
from holdsup.wording import listing

if TYPE_CHECKING:
    import xarray as xr


def groups_of(output: Output, request: Aggregate) -> tuple[xr.DataArray, np.ndarray]:
    """Each cell's index among the groups, and their labels: numbers by size, others as met."""
    import pandas as pd

    by = _of_cells(output, request, request.by, "group")
    if not by.ndim:
        by = by.expand_dims({output.over[0]: output.values.get_index(output.over[0])})
    if by.ndim > 1 or by.dims[0] not in output.over:
        raise InputError(
            f"{output.name}: {by.name!r} varies along {listing(by.dims)}, but groups divide one "
            f"of the dimensions that are aggregated ({listing(output.over)}). Correct it, or "
            "change ",
            Setting("over"),
            ". A dimension that is not aggregated stays without ",
            Setting("by"),
            ".",
        )
    given = by.to_numpy()
    texts = _texts(given)
    if (blank := texts == "").any():
        raise InputError(
            f"{output.name}: the group of {_cells(by, blank)} is empty or NA. Name a group for "
            "each."
        )
    codes, distinct = pd.factorize(texts)
    if not np.isnan(numbers := pd.to_numeric(distinct, errors="coerce")).any():
        codes = numbers.argsort(kind="stable").argsort()[codes]
    labels = given if len(set(map(type, given))) == 1 else texts
    firsts = pd.Index(labels[np.unique(codes, return_index=True)[1]], tupleize_cols=False)
    return by.copy(data=codes), firsts.infer_objects().to_numpy()


def weights_of(output: Output, request: Aggregate) -> xr.DataArray:
    """Finite weights, along some of the dimensions of the cells."""
    import pandas as pd

    given = _of_cells(output, request, request.weights, "weight")
    flat = pd.Series(given.to_numpy().ravel()).astype(object)
    weights = pd.to_numeric(flat, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (bad := ~np.isfinite(weights)).any():
        raise InputError(
            f"{output.name}: the weight of {_cells(given, bad)} is missing or not a finite "
            "number. Give each a number; 0 makes it count for nothing."
        )
    if request.how == "mean" and (weights < 0).any():
        raise InputError(
            f"{output.name}: the weight of {_cells(given, weights < 0)} is negative. Correct it, "
            "or ask for ",
            Setting("how", "sum"),
            ".",
        )
    return given.copy(data=weights.reshape(given.shape))


def sharing_groups(outputs: Sequence[Output]) -> list[Output]:
    """The groups become a dimension of the whole bundle, where nothing else may have its name."""
    for grouped, name in ((each, each.by) for each in outputs if each.by):
        labels = set(grouped.values.get_index(name))
        for other in outputs:
            if other.name == name or (
                name in other.values.dims and set(other.values.get_index(name)) != labels
            ):
                raise InputError(
                    f"The groups of {grouped.name} are named {name!r}, which is something else in "
                    f"{other.name}. Rename them, or summarize the two apart."
                )
    names = {each.by for each in outputs if each.by}
    return [
        replace(each, values=each.values.drop_vars(names - set(each.values.dims), errors="ignore"))
        for each in outputs
    ]


def _of_cells(output: Output, request: Aggregate, given: Any, what: str) -> xr.DataArray:
    if not isinstance(given, str):
        return _by_label(output, request, given, what)
    coords = {
        output.binding.get(str(name), name): coord
        for name, coord in output.values.coords.items()
        if set(coord.dims) <= set(output.cell_dims)
    }
    found = {coord.name: coord for coord in coords.values()} | coords
    if given not in found:
        raise InputError(
            f"{output.name} has no coordinate {given!r} to give each cell a {what}; it has "
            f"{listing(map(repr, coords), 12) or 'none'}. Add it, give the {what}s by label, or "
            "choose other outputs."
        )
    return found[given]


def _by_label(output: Output, request: Aggregate, given: Any, what: str) -> xr.DataArray:
    import pandas as pd
    import xarray as xr

    if isinstance(given, xr.DataArray) and given.ndim == 1:
        given = given.to_series()
    if isinstance(given, Mapping):
        given = pd.Series(list(given.values()), pd.Index(list(given), object, tupleize_cols=False))
    if not isinstance(given, pd.Series) or (
        given.dtype == object and any(map(pd.api.types.is_list_like, given))
    ):
        raise InputError(
            f"Give the {what}s as the name of a coordinate, or as a dict or Series from each "
            f"label along {request.over[0]!r} to one {what}."
        )
    asked = given.index.name if given.index.name in request.over else request.over[0]
    dim = next((d for d in output.over if asked in (d, output.binding.get(d))), None)
    if dim is None:
        raise InputError(
            f"{output.name} has no cells along {asked!r}, which the {what}s are for. Summarize it "
            "apart."
        )
    index = output.values.get_index(dim)
    ours, listed = pd.Index(_texts(index)), pd.Index(_texts(given.index))
    if listed.has_duplicates:
        twice = listing(map(repr, listed[listed.duplicated()].unique()))
        raise InputError(f"The {what}s list {asked} {twice} more than once. Keep one of each.")
    lacking, unknown = (
        listing(map(repr, one.difference(other, sort=False)))
        for one, other in ((ours, listed), (listed, ours))
    )
    if lacking and unknown:
        raise InputError(
            f"{output.name}: there is no {what} for {asked} {lacking}, and one for {unknown}, "
            "which it does not have. Spell the labels alike, with the same case and leading zeros."
        )
    if lacking:
        raise InputError(
            f"{output.name}: there is no {what} for {asked} {lacking}. Give each one, or filter "
            "the output."
        )
    if unknown:
        raise InputError(
            f"{output.name} has no {asked} {unknown}, so a total would lack it. Add it to the "
            f"output, or remove it from the {what}s."
        )
    values = given.to_numpy()[listed.get_indexer(ours)]
    name = what if given.name is None else str(given.name)
    return xr.DataArray(values, {dim: ours.to_numpy()}, [dim], name)


def _texts(labels: Iterable[Any]) -> np.ndarray:
    """Labels as they are matched: 1, 1.0 and '1' are one label, and '01' is another."""
    import pandas as pd

    def text(label: Any) -> str:
        if isinstance(label, str):
            return unicodedata.normalize("NFC", label.strip())
        if pd.isna(label) is True:
            return ""
        if isinstance(label, datetime.date | np.datetime64):
            return pd.Timestamp(label).isoformat().removesuffix("T00:00:00")
        return str(label).removesuffix(".0")

    return np.array(list(map(text, labels)), dtype=object)


def _cells(array: xr.DataArray, which: np.ndarray) -> str:
    """Such as "store 'a' and 'b'"."""
    if not array.ndim:
        return "every cell"
    places = np.nonzero(which.reshape(array.shape))
    labels = [_texts(array.get_index(dim)[at]) for dim, at in zip(array.dims, places, strict=True)]
    cells = (repr(" / ".join(cell)) for cell in zip(*labels, strict=True))
    return f"{' / '.join(map(str, array.dims))} {listing(cells)}"
