"""Sizes past which input is refused before memory is taken. docs/limits.md explains them."""

from holdsup.errors import InputError, Part

FILE_BYTES = 4 * 2**30
TABLE_CELLS = 1_000_000_000
DOCUMENT_BYTES = 2**20
NESTING = 32
METHODS = 5_000
METHODS_WITH_ALL_PAIRS = 1_000
FILES = 100_000
MARKUP_BYTES = 2**21
DATASETS = 10_000
SERIES = 200_000
SERIES_COMPARED = 300
CELLS = 100_000_000
PAIRED_CELLS = 2_000_000_000
FIGURES = 30_000_000
NETCDF_VALUES = 250_000_000
# An array of draws with more than SPARSE_CELLS cells needs a row for every CELLS_FOR_A_ROW.
SPARSE_CELLS = 1_000_000
CELLS_FOR_A_ROW = 100


def check_size(what: str, size: int, limit: int, *remedy: Part) -> None:
    """Refuse a size above its limit."""
    if size > limit:
        raise InputError(f"{what}: {size:,} is above the limit of {limit:,}. ", *remedy)
