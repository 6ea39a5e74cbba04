"""The numbers in a heat map's cells, as one artist: a Text for each takes several times as long."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

_POINTS, _DIGIT_HEIGHT = 7, 0.73


@lru_cache(4096)
def _centred(text: str, font: FontProperties) -> tuple[Path, tuple[float, float]]:
    """Its outline about its centre, and where it starts from there, in points."""
    width = text_to_path.get_text_width_height_descent(text, font, False)[0]
    start = -width / 2, -_DIGIT_HEIGHT * _POINTS / 2
    return TextPath(start, text, prop=font), start


class CellTexts(Artist):
    """Each of `texts` is centred on its place, in data units.

    They are outlines, each made once, unless an SVG is to hold its text as text.
    """

    zorder = 3

    def __init__(self, places: ArrayLike, texts: Sequence[str], colours: Sequence[str]) -> None:
        super().__init__()
        self.font, self.places = FontProperties(size=_POINTS), defaultdict(list)
        for place, text, colour in zip(np.asarray(places), texts, colours, strict=True):
            self.places[text, colour].append(place)
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        pen, scale, to_pixels = (
            renderer.new_gc(),
            renderer.points_to_pixels(1),
            self.get_transform(),
        )
        pen.set_linewidth(0)
        pen.set_snap(False)
        for (text, colour), places in self.places.items() if self.get_visible() else ():
            outline, start = _centred(text, self.font)
            pen.set_foreground(colour)
            if matplotlib.rcParams["svg.fonttype"] != "none":
                sized = Affine2D().scale(scale)
                renderer.draw_markers(pen, outline, sized, Path(places), to_pixels, pen.get_rgb())
                continue
            for x, y in to_pixels.transform(places) + scale * np.array(start):
                y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
                renderer.draw_text(pen, x, y, text, self.font, 0)
        pen.restore()
