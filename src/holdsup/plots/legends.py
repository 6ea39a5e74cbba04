"""Legends for many methods, whatever their names."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from holdsup.plots.base import label_inches


def named_lines(ax: Axes) -> list[Line2D]:
    """The lines with a label of their own; matplotlib calls the others _child0 and so on."""
    return [line for line in ax.lines if not str(line.get_label()).startswith("_child")]


def add_legend(ax: Axes, handles: Sequence[Any], outside: bool = False) -> None:
    """A legend that shows every label, also one that starts with an underscore."""
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)} if outside else {}
    columns = 1 + (len(handles) - 1) // 18
    legend = ax.legend(
        handles, [" "] * len(handles), frameon=False, fontsize=9, ncols=columns, **place
    )
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())


def legend_inches(methods: Sequence[str]) -> float:
    return (0.7 + label_inches(methods)) * (1 + (len(methods) - 1) // 18)
