"""Legends for many methods, whatever their names."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from holdsup.plots.base import as_typed, label_inches

_ROWS = 18


def named_lines(ax: Axes) -> list[Line2D]:
    """The lines with a label of their own; matplotlib calls the others _child0 and so on."""
    return [line for line in ax.lines if not str(line.get_label()).startswith("_child")]


def _columns(entries: int) -> int:
    return 1 + (entries - 1) // _ROWS


def add_legend(
    ax: Axes, handles: Sequence[Any], names: Sequence[str] = (), outside: bool = False
) -> None:
    """By default the names are the handles' own labels."""
    labels = [*map(as_typed, names)] or [handle.get_label() for handle in handles]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)} if outside else {}
    ax.legend(handles, labels, frameon=False, fontsize=9, ncols=_columns(len(handles)), **place)


def legend_inches(methods: Sequence[str]) -> float:
    return (0.7 + label_inches(methods)) * _columns(len(methods))
