"""What every Display shares: colours, safe labels and the axes it draws on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from types import MappingProxyType
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from holdsup.plots.fonts import add_fallback_fonts, beyond_fonts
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
FAINT, GREY, INK = "#E8E8E8", "#8A8A8A", "#222222"
COLOURS = (BLUE, ORANGE, GREEN, RED, SKY, PINK, INK, GREY)
MARKERS = "osD^vPX*<>"
DASHES = ("-", "--", "-.", ":")


def as_typed(label: object) -> str:
    """A user's label that matplotlib shows as it is, not as mathematics."""
    return printable(str(label)).replace("$", r"\$")


_PLACES: ContextVar[Mapping[str, int]] = ContextVar("places", default=MappingProxyType({}))


@contextmanager
def coloured_by_place(best_first: Sequence[str]) -> Iterator[None]:
    """With more methods than colours, figures draw different ones. Let each keep its colour."""
    many = len(best_first) > len(COLOURS)
    token = _PLACES.set({method: index for index, method in enumerate(best_first) if many})
    try:
        yield
    finally:
        _PLACES.reset(token)


def series_style(index: int, method: str = "", **instead: Any) -> dict[str, Any]:
    """Colour, marker and dashes of the index-th method, distinct in grey print too."""
    index = _PLACES.get().get(method, index)
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[(index + index // len(COLOURS)) % len(DASHES)],
        **instead,
    }


def label_inches(labels: Iterable[object], size: float = 9) -> float:
    """Room enough for the longest label at this font size."""
    names = [str(label) for label in labels]
    # Whichever font draws these, in a browser too, none is much wider than a square.
    wide = beyond_fonts("".join(names))
    letters = (sum(2 if character in wide else 1 for character in name) for name in names)
    return max(letters, default=0) * size / 72 * 0.62


_DETACHED = ContextVar("detached", default=False)


@contextmanager
def detached() -> Iterator[None]:
    """Make new figures outside pyplot, so that writing a file opens no window."""
    token = _DETACHED.set(True)
    try:
        yield
    finally:
        _DETACHED.reset(token)


def _with_fallback_fonts(plot: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(plot)
    def plot_with_fonts(self: "Display", *args: Any, **options: Any) -> Any:
        display = plot(self, *args, **options)
        add_fallback_fonts(self.ax_)
        return display

    return plot_with_fonts


class Display:
    """Holds numbers. `from_*` computes them, and `plot(ax=)` draws them and returns the Display."""

    ax_: Axes
    figure_: Any

    def __init_subclass__(cls) -> None:
        if "plot" in vars(cls):
            cls.plot = _with_fallback_fonts(vars(cls)["plot"])  # type: ignore[attr-defined]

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
