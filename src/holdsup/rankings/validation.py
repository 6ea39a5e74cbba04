"""What counts as an array of rankings."""

import numbers
import sys
from typing import Any

import numpy as np

from holdsup.arrays import Bools, Floats
from holdsup.errors import InputError


def _as_positions(y: Any, name: str) -> tuple[np.ndarray, Floats]:
    """The input in its own dtype, for messages, and as floats with NaN for unranked labels."""
    shape = f"Expected a dense 2-D array with at least one row and two labels in {name}"
    try:
        given = np.asarray(y)
    except (TypeError, ValueError):
        raise InputError(f"{shape}, got rows of different lengths.") from None
    if given.ndim != 2 or given.shape[0] < 1 or given.shape[1] < 2:
        raise InputError(f"{shape}, got {type(y).__name__} of shape {given.shape}.")
    if given.dtype == object:
        unranked = getattr(sys.modules.get("pandas"), "NA", np.nan)
        cells = [np.nan if cell is unranked else cell for cell in given.flat]
        if all(isinstance(cell, numbers.Real) and not isinstance(cell, bool) for cell in cells):
            given = np.array(cells).reshape(given.shape)
    if given.dtype.kind not in "iuf":
        raise InputError(
            f"Expected integer or floating point positions in {name}, got {given.dtype}."
        )
    positions = given.astype(np.float64)
    if np.ma.is_masked(y):
        positions[np.ma.getmaskarray(y)] = np.nan
        given = positions
    return given, positions


def _steps(positions: Floats) -> Floats:
    """The rise from each position to the next in order, starting from 0."""
    with np.errstate(invalid="ignore"):
        return np.diff(np.sort(positions, axis=1), axis=1, prepend=0)


def check_ranking(
    y: Any, *, allow_ties: bool = False, allow_incomplete: bool = False, input_name: str = "y"
) -> Floats:
    """`y` as a float64 array of rankings, or an error that shows the first invalid one.

    Args:
        y: (rows, labels), with at least one row and two labels. Each row holds positions from 1,
            the best, without gaps: 1, 1, 2 and not 1, 1, 3.
        allow_ties: Whether labels may share a position.
        allow_incomplete: Whether a label may be unranked: NaN, `pandas.NA` or masked.
        input_name: What an error calls `y`.

    Example:
        >>> from holdsup.rankings import check_ranking
        >>> check_ranking([[1, 1, 2]], allow_ties=True).tolist()
        [[1.0, 1.0, 2.0]]
    """
    given, positions = _as_positions(y, input_name)

    def refuse(bad: Bools, expected: str) -> None:
        if bad.any():
            row = int(bad.any(axis=1).argmax())
            raise InputError(f"Expected {expected}, got {input_name}[{row}] = {given[row]}.")

    steps = _steps(positions)
    dense = np.isnan(steps) | (steps == 1) | (steps == 0)
    refuse(~dense | (positions < 1), f"dense positions from 1, without gaps, in {input_name}")
    if not allow_incomplete:
        refuse(
            np.isnan(positions),
            f"complete rankings in {input_name}, without unranked labels (NaN)",
        )
    if not allow_ties:
        refuse(steps == 0, f"rankings without ties in {input_name}")
    return positions


def type_of_ranking(y: Any) -> str:
    """'label_ranking', 'partial_label_ranking' (some row has ties) or 'unknown'. Never raises.

    Args:
        y: Anything. Rankings are (rows, labels) dense positions from 1, and may hold NaN.

    Example:
        >>> from holdsup.rankings import type_of_ranking
        >>> [type_of_ranking([row]) for row in ([2, 1, 3], [1, 1, 2], [1, 1, 3])]
        ['label_ranking', 'partial_label_ranking', 'unknown']
    """
    try:
        positions = check_ranking(y, allow_ties=True, allow_incomplete=True)
    except InputError:
        return "unknown"
    return "partial_label_ranking" if (_steps(positions) == 0).any() else "label_ranking"
