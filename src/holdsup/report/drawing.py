"""Figures as bytes, the same on every run."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import ceil
from typing import Any

import matplotlib.style

from holdsup.content import Figure
from holdsup.plots.base import detached
from holdsup.plots.fonts import all_truetype, no_font_warning
from holdsup.plots.slim_font import use_slim_font

_LEGIBLE_PIXELS = 10.1
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}, "png": {}}


def _pin_labels(figure: Any, placed: bool) -> None:
    """To place an axis' label, each drawing measures all its ticks' labels again.

    That is needless for an empty one, and for one that has been `placed`.
    """
    for ax in (each for host in figure.axes for each in (host, *host.child_axes)):
        for axis in (axis for axis in (ax.xaxis, ax.yaxis) if placed or not axis.label.get_text()):
            to_axes = axis.label.get_transform() - ax.transAxes
            axis.set_label_coords(*to_axes.transform(axis.label.get_position()))


@contextmanager
def _drawn(figure: Figure, **settings: Any) -> Iterator[Any]:
    """The user's own matplotlib settings, such as TeX for text, must not reach a report."""
    fixed = {"svg.hashsalt": figure.name}
    with matplotlib.style.context(["default", fixed | settings]), detached():
        display = figure.draw()
        _pin_labels(display.figure_, placed=False)
        # Laid out here, once. Each save would otherwise draw it all beforehand to do that.
        display.figure_.get_layout_engine().execute(display.figure_)
        display.figure_.set_layout_engine(None)
        yield display


def _saved(display: Any, suffix: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    display.figure_.savefig(buffer, format=suffix, metadata=_UNDATED[suffix], **options)
    return buffer.getvalue()


def as_files(figure: Figure) -> dict[str, bytes]:
    """PDF, SVG and PNG, by suffix."""
    with _drawn(figure) as display:
        # Publishers ask for type 42, but matplotlib writes a faulty PDF if it embeds others so.
        matplotlib.rcParams["pdf.fonttype"] = 42 if all_truetype(display.ax_) else 3
        dpi = min(200, 6000 / max(display.figure_.get_size_inches()))
        box = display.figure_.get_tightbbox().padded(0.1)
        _pin_labels(display.figure_, placed=True)
        save = partial(_saved, display, dpi=dpi, bbox_inches=box)
        files = {"svg": save("svg"), "png": save("png", pil_kwargs={"compress_level": 3})}
        use_slim_font(display.figure_)
        return files | {"pdf": save("pdf")}


def least_width(svg: str) -> int:
    """In pixels: the width at which its smallest text is still legible."""
    points = float(re.findall(r'viewBox="0 0 ([\d.]+)', svg)[0])
    sizes = re.findall(r'<(?:text|tspan) [^>]*?font(?:-size)?: [^;">]*?([\d.]+)px', svg)
    return ceil(points * _LEGIBLE_PIXELS / min(map(float, sizes), default=_LEGIBLE_PIXELS))


def as_inline_svg(figure: Figure) -> tuple[str, Any]:
    """An svg element whose text is text, and the Display. The axes' area has the class `cells`."""
    # The reader's browser draws the text, with its own fonts.
    with no_font_warning(), _drawn(figure, **{"svg.fonttype": "none"}) as display:
        display.ax_.patch.set_gid("cells")
        svg = _saved(display, "svg").decode()
    svg = svg[svg.index("<svg") :].replace('<g id="cells">', '<g class="cells">')
    svg = re.sub(
        r'<metadata>.*?</metadata>|<style.*?</style>|(?<=<g) id="[^"]*"|(?<=>)\n\s*(?=<)',
        "",
        svg,
        flags=re.S,
    )
    # One rule of the page sets the font, in place of a long list on every label.
    return re.sub(r"font-family: 'DejaVu Sans'[^;\"<>]*;? ?", "", svg), display
