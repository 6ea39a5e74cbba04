"""Draws in CmdStan's CSV files, and columns named like `theta.1.2` or `theta[1,2]`."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr

from holdsup import limits
from holdsup.arrays import Floats
from holdsup.errors import InputError, Note
from holdsup.io.table import Table
from holdsup.wording import count

_SETTING = re.compile(r'^"?#\s*(\w+)\s*=\s*(\w+)', re.MULTILINE)
_ELEMENT = re.compile(r"(?P<name>.+?)(?:(?P<dotted>(?:\.[1-9]\d*)+)|\[(?P<bracketed>[^][]+)\])")


def settings_of(table: Table) -> dict[str, str]:
    """The `# name = value` lines of a file that CmdStan wrote; empty for any other table."""
    settings = dict(reversed(_SETTING.findall(table.sources[0].preamble)))
    return settings if "stan_version_major" in settings else {}


def read_chains(
    tables: Sequence[Table], settings: Sequence[Mapping[str, str]]
) -> tuple[dict[str, xr.DataArray], list[Note]]:
    """A chain from each file, without warm-up and the sampler's own columns."""
    names = [name for name in tables[0].columns if not name.endswith("__")]
    chains, notes = [], []
    for table, own in zip(tables, settings, strict=True):
        if own.get("method") in ("optimize", "diagnose"):
            raise InputError(f"{table.name}: method={own['method']} gives no draws. Run sample.")
        if [name for name in table.columns if not name.endswith("__")] != names:
            raise InputError(
                f"{table.name} has other columns than {tables[0].name}. Give chains of one model."
            )
        skipped, what = _leading_rows(own)
        if skipped:
            notes.append(Note("not_draws", f"{table.name}: left out {count(skipped, what)}."))
        chains.append({name: table.numbers(name)[skipped:] for name in names})
    lengths = {len(values) for chain in chains for values in chain.values()}
    join, dims = (np.stack, ["chain", "draw"]) if len(lengths) == 1 else (np.concatenate, ["draw"])
    if len(lengths) > 1:
        message = (
            f"The chains have from {min(lengths):,} to {max(lengths):,} draws; all are pooled."
        )
        notes.append(Note("unequal_chains", message))
    return gather({name: join([chain[name] for chain in chains]) for name in names}, dims), notes


def _leading_rows(settings: Mapping[str, str]) -> tuple[int, str]:
    if settings.get("method") == "variational":
        return 1, "row of means"
    if settings.get("save_warmup") in ("1", "true") and settings.get("algorithm") != "fixed_param":
        kept = int(settings.get("num_warmup", 0)) / int(settings.get("thin", 1))
        return math.ceil(kept), "warm-up draw"
    return 0, ""


def gather(columns: Mapping[str, Floats], dims: list[str]) -> dict[str, xr.DataArray]:
    """Join the columns of each variable's elements along `<name>_dim_0`, `<name>_dim_1`, ..."""
    elements: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
    for column in columns:
        found = _ELEMENT.fullmatch(column)
        if found is None:
            elements[column][()] = column
        else:
            index = (
                found["dotted"][1:].split(".") if found["dotted"] else found["bracketed"].split(",")
            )
            elements[found["name"]][tuple(part.strip() for part in index)] = column
    arrays: dict[str, xr.DataArray] = {}
    for name, own in elements.items():
        axes = [list(dict.fromkeys(labels)) for labels in zip(*own, strict=False)]
        if len({len(index) for index in own}) > 1 or math.prod(map(len, axes)) != len(own):
            # Not a whole array, so each column stands alone.
            arrays |= {column: xr.DataArray(columns[column], dims=dims) for column in own.values()}
            continue
        shape = (*columns[next(iter(own.values()))].shape, *map(len, axes))
        limits.check_size(f"{name}: values", math.prod(shape), limits.CELLS, "Thin the draws.")
        values = np.empty(shape)
        positions = [{label: at for at, label in enumerate(axis)} for axis in axes]
        for index, column in own.items():
            at = [position[label] for position, label in zip(positions, index, strict=True)]
            values.T[tuple(at[::-1])] = columns[column].T
        coords = {f"{name}_dim_{number}": axis for number, axis in enumerate(axes)}
        arrays[name] = xr.DataArray(values, dims=[*dims, *coords], coords=coords)
    return arrays
