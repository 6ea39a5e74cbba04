"""The numbers in a heat map's cells, as one artist: a Text for each takes several times as long."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from numpy.typing import ArrayLike

_DIGIT_HEIGHT = 0.73


class CellTexts(Artist):
    """Each of `texts` is centred on its place, in data units."""

    zorder = 3

    def __init__(self, places: ArrayLike, texts: Sequence[str], colours: Sequence[str]) -> None:
        super().__init__()
        self.places, self.texts, self.colours = np.asarray(places), texts, colours
        self.font = FontProperties(size=7)
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        x, y = self.get_transform().transform(self.places).T
        y = y - renderer.points_to_pixels(_DIGIT_HEIGHT * self.font.get_size_in_points()) / 2
        y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
        widths = {
            text: renderer.get_text_width_height_descent(text, self.font, False)[0]
            for text in set(self.texts)
        }
        pen = renderer.new_gc()
        for middle, base, text, colour in zip(x, y, self.texts, self.colours, strict=True):
            pen.set_foreground(colour)
            renderer.draw_text(pen, middle - widths[text] / 2, base, text, self.font, 0)
        pen.restore()
