import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
import xarray as xr
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import fontManager

from holdsup import compare, plots
from holdsup.content import Figure
from holdsup.plots.fonts import MissingFontWarning
from holdsup.report.drawing import as_files
from holdsup.report.sections import sections
from tests.helpers import tidy
from tests.kinds import KINDS, compared

NAMES = ["随机森林", "ランダム", "서울 모델", "हिन्दी मॉडल", "ป่าสุ่ม"]


def holdsup(*arguments, folder, fonts):
    """What the command says on stderr, with a list of fonts that lasts as long as the folder."""
    hidden = {"MPLCONFIGDIR": str(folder), "MPL_IGNORE_SYSTEM_FONTS": "" if fonts else "1"}
    command = [sys.executable, "-c", "from holdsup.cli import main; main()", *arguments]
    run = subprocess.run(
        command, cwd=folder, env=os.environ | hidden, capture_output=True, text=True, check=True
    )
    return [line for line in run.stderr.splitlines() if not line.startswith(("Wrote", "Matplot"))]


@pytest.fixture
def folder(tmp_path):
    scores = np.random.default_rng(0).random((len(NAMES), 4))
    table = tidy(**dict(zip(NAMES, scores, strict=True)))
    # The first figures show no dataset, so this script turns up later.
    table.replace({"d0": "சென்னை"}).to_csv(tmp_path / "scores.csv", index=False)
    return tmp_path


def test_one_message_names_the_fonts_to_install(folder):
    outputs = "--export", "out", "--report", "page.html"
    (message,) = holdsup("rank", "scores.csv", "--quick", *outputs, folder=folder, fonts=False)
    for advice in "Noto Sans CJK", "Korean", "Noto Sans Devanagari", "Noto Sans Thai", "Tamil":
        assert advice in message


def test_a_page_needs_no_font(folder):
    outputs = "--report", "page.html"
    assert not holdsup("rank", "scores.csv", "--quick", *outputs, folder=folder, fonts=False)
    assert f">{NAMES[0]}</text>" in (folder / "page.html").read_text("utf-8")


def test_fonts_installed_after_the_message_are_used(folder):
    if not shutil.which("fc-list") or not all(
        subprocess.check_output(["fc-list", f":lang={language}"])
        for language in ("zh-cn", "ja", "ko", "hi", "th")
    ):
        pytest.skip("needs fonts for Chinese, Japanese, Korean, Hindi and Thai")
    draws = np.random.default_rng(0).normal(size=(len(NAMES), 1, 200))
    array = xr.DataArray(draws, {"model": NAMES}, ("model", "chain", "draw"), name="x")
    array.to_netcdf(folder / "draws.nc", engine="h5netcdf")

    def drawn(name, fonts):
        said = holdsup("summarize", "draws.nc", "--figure", name, folder=folder, fonts=fonts)
        return len(said), (folder / name).read_bytes()

    before, after, again = drawn("a.png", False), drawn("b.png", True), drawn("c.png", True)
    assert (before[0], after[0]) == (1, 0)
    assert before[1] != after[1] == again[1]


@pytest.mark.parametrize("kind", KINDS)
def test_no_display_leaves_a_glyph_to_matplotlibs_warning(kind):
    names = dict(zip(["alpha", "beta", "gamma", "north", "d1"], NAMES, strict=True))
    result = compared(kind, KINDS[kind][0]().replace(names))
    figures = [item for part in sections(result) for item in part.items if isinstance(item, Figure)]
    settings = dict(plt.rcParams)
    with warnings.catch_warnings(action="error", category=UserWarning):
        warnings.simplefilter("ignore", MissingFontWarning)
        for figure in figures:
            own = Canvas().add_subplot()
            figure.draw().plot(ax=own)
            own.figure.draw_without_rendering()
            plt.close()
    assert dict(plt.rcParams) == settings


def test_long_wide_names_leave_the_axes_their_room():
    def inches(name):
        result = compare(tidy(**{name: [0.1, 0.2, 0.3], "b": [0.3, 0.1, 0.2]}), quick=True)
        with warnings.catch_warnings(action="ignore", category=MissingFontWarning):
            display = plots.RankHeatmapDisplay.from_comparison(result)
        display.figure_.draw_without_rendering()
        return display.ax_.bbox.width / display.figure_.dpi

    assert inches("森" * 40) >= inches("a")


def make_font(path: Path, character: str, ink: bool) -> None:
    """A light font with PostScript outlines and one character."""
    pen = T2CharStringPen(600, None)
    if ink:
        pen.moveTo((0, 0))
        pen.lineTo((500, 0))
        pen.lineTo((250, 700))
        pen.closePath()
    glyphs = dict.fromkeys([".notdef", "only"], pen.getCharString())
    font = FontBuilder(1000, isTTF=False)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(character): "only"})
    font.setupCFF(path.stem, {}, glyphs, {})
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (600, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": path.stem, "styleName": "Light", "psName": path.stem})
    font.setupOS2(usWeightClass=300)
    font.setupPost()
    font.save(path)


def test_a_font_is_chosen_by_what_it_draws(tmp_path, monkeypatch, caplog):
    private = "\U0010abcd"
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    for name, ink in ("BlankSans", False), ("Inked", True):
        make_font(tmp_path / f"{name}.otf", private, ink)
        fontManager.addfont(tmp_path / f"{name}.otf")
    display = plots.CriticalDifferenceDisplay([private, "b"], [1, 2], [[private, "b"]])
    figure = Figure("x", "", "", display.plot)
    pdf = as_files(figure)["pdf"]
    assert b"+Inked" in pdf and b"BlankSans" not in pdf
    # Such outlines are not valid in a TrueType font.
    assert b"/CIDFontType2" not in pdf
    assert not caplog.records
