"""What every Display shares: colours, safe labels and the axes it draws on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from holdsup.wording import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, SKY, PINK = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
)
GREY, INK = "#8A8A8A", "#222222"
COLOURS = (BLUE, ORANGE, GREEN, RED, SKY, PINK, INK, GREY)
MARKERS = "osD^vPX*<>"
DASHES = ("-", "--", "-.", ":")


def as_typed(label: object) -> str:
    """A user's label that matplotlib shows as it is, not as mathematics."""
    return printable(str(label)).replace("$", r"\$")


def series_style(index: int, **instead: Any) -> dict[str, Any]:
    """Colour, marker and dashes of the index-th method, distinct in grey print too."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[(index + index // len(COLOURS)) % len(DASHES)],
        **instead,
    }


def label_inches(labels: Iterable[object], size: float = 9) -> float:
    """Room enough for the longest label at this font size."""
    return max((len(str(label)) for label in labels), default=0) * size / 72 * 0.62


_DETACHED = ContextVar("detached", default=False)


@contextmanager
def detached() -> Iterator[None]:
    """Make new figures outside pyplot, so that writing a file opens no window."""
    token = _DETACHED.set(True)
    try:
        yield
    finally:
        _DETACHED.reset(token)


class Display:
    """Holds numbers. `from_*` computes them, and `plot(ax=)` draws them and returns the Display."""

    ax_: Axes
    figure_: Any

    def _axes(self, ax: Axes | None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
        """Take the caller's axes, or make a figure of `size` inches."""
        if ax is None and _DETACHED.get():
            ax = Figure(size, layout="constrained").add_subplot()
        elif ax is None:
            import matplotlib.pyplot as plt

            _, ax = plt.subplots(figsize=size, layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
        self.ax_, self.figure_ = ax, ax.figure
        return ax
