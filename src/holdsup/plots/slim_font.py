"""The usual font, cut down to the usual characters.

A PDF embeds the part of a font that it uses. Cutting that from the whole font takes longer than
drawing the figure, so it is cut from this one, which is made once.
"""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text

_USUAL = frozenset([*map(chr, [*range(32, 127), *range(160, 256)]), *"–−←→≤≥…"])


@cache
def _slim(whole: str) -> tuple[Path, TemporaryDirectory]:
    """The folder lasts as long as it is kept here."""
    options = subset.Options(legacy_kern=True, glyph_names=True, name_IDs=["*"])
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "MATH", "FFTM"]
    folder, cutter = TemporaryDirectory(), subset.Subsetter(options)
    cutter.populate(text="".join(_USUAL))
    with subset.load_font(whole, options) as font:
        cutter.subset(font)
        font.save(path := Path(folder.name, Path(whole).name))
    return path, folder


def _slimmed(font: FontProperties) -> FontProperties:
    """A copy, since matplotlib knows the fonts that it has found by these objects."""
    whole, slim = findfont(FontProperties()), font.copy()
    if findfont(font) == whole and len(font.get_family()) == 1:
        slim.set_file(_slim(str(whole))[0])
    return slim


def use_slim_font(figure: Figure) -> None:
    """For each text that needs no more."""
    for text in figure.findobj(Text):
        if (letters := set(text.get_text()) - {"\n"}) and letters <= _USUAL - {"$"}:
            text.set_fontproperties(_slimmed(text.get_fontproperties()))
