"""Draws in CmdStan's and RStan's CSV files, and columns named like `theta.1.2` or `theta[1,2]`."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr

from holdsup import limits
from holdsup.arrays import Bools, Floats
from holdsup.errors import InputError, Note
from holdsup.tables.keys import first_of
from holdsup.tables.table import Table
from holdsup.wording import count

DIVERGENT = ("divergent__", "n_divergent__")
_SETTING = re.compile(r'^"?#\s*(\w+)\s*=\s*(\w+)', re.MULTILINE)
_ELEMENT = re.compile(r"(?P<name>.+?)(?:(?P<dotted>(?:\.[1-9]\d*)+)|\[(?P<bracketed>[^][]+)\])")
_RSTAN_NAMES = {"warmup": "num_warmup", "sampler_t": "algorithm"}
_METHOD_OF_ALGORITHM = {
    "meanfield": "variational",
    "fullrank": "variational",
    "lbfgs": "optimize",
    "bfgs": "optimize",
    "newton": "optimize",
}
_APPROXIMATE = ("variational", "pathfinder", "laplace")


def settings_of(table: Table) -> dict[str, str]:
    """The `# name = value` lines of a file that Stan wrote, in CmdStan's words; else empty."""
    found = _SETTING.findall("\n".join(table.origins[0].preamble.splitlines()))
    settings = {name: value.lower() for name, value in reversed(found)}
    if "stan_version_major" not in settings:
        return {}
    renamed = {ours: settings[name] for name, ours in _RSTAN_NAMES.items() if name in settings}
    # RStan names no method, but its algorithms each belong to one.
    method = _METHOD_OF_ALGORITHM.get(settings.get("algorithm", ""), "sample")
    return {"method": method, **renamed, **settings}


def divergent_rows(table: Table) -> Bools | None:
    """The rows that the sampler marked as divergent, if it kept such a record."""
    column = first_of(table, DIVERGENT)
    return None if column is None else table.numbers(column) > 0


def read_chains(
    tables: Sequence[Table], settings: Sequence[Mapping[str, str]]
) -> tuple[dict[str, xr.DataArray], list[Note]]:
    """A chain from each file, without warm-up and the sampler's own columns."""
    names = _variable_columns(tables[0])
    chains, lengths, divergences, notes = [], [], [], []
    for table, own in zip(tables, settings, strict=True):
        method = own.get("method")
        if method in ("optimize", "diagnose"):
            raise InputError(f"{table.name}: method={method} gives no draws. Run sample.")
        if _variable_columns(table) != names:
            raise InputError(
                f"{table.name} has other columns than {tables[0].name}. Give chains of one model."
            )
        skipped, what = _leading_rows(table, own)
        if skipped:
            left_out = count(min(skipped, len(table)), what)
            notes.append(Note("not_draws", f"{table.label}: left out {left_out}."))
        if method in _APPROXIMATE:
            message = f"{table.label}: method={method} approximates the posterior"
            notes.append(Note("approximate", f"{message}, and R-hat and ESS cannot say how well."))
        chains.append({name: table.numbers(name)[skipped:] for name in names})
        lengths.append(max(len(table) - skipped, 0))
        if (divergent := divergent_rows(table)) is not None:
            divergences.append(int(divergent[skipped:].sum()))
    equal = len(set(lengths)) == 1
    join, dims = (np.stack, ["chain", "draw"]) if equal else (np.concatenate, ["draw"])
    arrays = gather({name: join([chain[name] for chain in chains]) for name in names}, dims)
    return with_chains(arrays, lengths, sum(divergences) if divergences else None, notes), notes


def with_chains(
    arrays: dict[str, xr.DataArray], lengths: list[int], divergences: int | None, notes: list[Note]
) -> dict[str, xr.DataArray]:
    """The arrays with their count of divergences and, if chains were pooled, each draw's chain."""
    coords = {}
    if len(set(lengths)) > 1:
        coords["chain"] = ("draw", np.repeat(np.arange(len(lengths)), lengths))
        message = (
            f"The chains have from {min(lengths):,} to {max(lengths):,} draws; all are pooled. "
            "R-hat and ESS compare equally many from the start of each."
        )
        notes.append(Note("unequal_chains", message))
    attrs = {} if divergences is None else {"divergences": divergences}
    return {name: array.assign_coords(coords).assign_attrs(attrs) for name, array in arrays.items()}


def _variable_columns(table: Table) -> list[str]:
    return [name for name in table.columns if not name.endswith("__")]


def _leading_rows(table: Table, settings: Mapping[str, str]) -> tuple[int, str]:
    """How many rows come before the draws, and what they are."""
    if settings.get("method") == "variational":
        return 1, "row of means"
    if settings.get("save_warmup") not in ("1", "true") or _is_fixed_param(table, settings):
        return 0, ""
    return _rows_for("num_warmup", table, settings), "warm-up draw"


def _is_fixed_param(table: Table, settings: Mapping[str, str]) -> bool:
    """That sampler has no warm-up, whatever the settings say."""
    # For a model without parameters, some CmdStan versions switch to it and still write hmc.
    draws_only = len(table) == _rows_for("num_samples", table, settings)
    switched = draws_only and "stepsize__" not in table.columns
    return switched or settings.get("algorithm") == "fixed_param"


def _rows_for(iterations: str, table: Table, settings: Mapping[str, str]) -> int:
    """Stan saves the first iteration of each phase, and then every `thin`-th."""
    number, thin = settings.get(iterations, "0"), settings.get("thin", "1")
    if not (number.isdecimal() and thin.isdecimal() and int(thin)):
        raise InputError(
            f"{table.name}: cannot tell the warm-up from {iterations}={number} and thin={thin}. "
            "Give the file as Stan wrote it."
        )
    return -(-int(number) // int(thin))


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
