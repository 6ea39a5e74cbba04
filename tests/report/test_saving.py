"""What the page saves is what the export writes."""

import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pytest

from holdsup import compare
from holdsup.content import ReportTable
from holdsup.report import export
from holdsup.report.sections import sections
from holdsup.wording import number
from tests.helpers import wide
from tests.kinds import compared

NAMES = ["<script>", "=1+1", 'a_b, "50%"', "[x]|y--z (α)", r"\input{a}~^#$"]


def cells(text):
    def parsed(cell):
        try:
            return float(cell)
        except ValueError:
            return cell

    return [list(map(parsed, row)) for row in csv.reader(io.StringIO(text))]


def odd_names():
    scores = {name: [0.9 - i / 10, 0.5, 0.7 - i / 32] for i, name in enumerate(NAMES)}
    return compare(wide(**scores | {"broken": [0.1, np.nan, 0.3]}), "auc", quick=True)


@pytest.mark.parametrize("make", [odd_names, lambda: compared("sites", quick=True)])
def test_each_table_is_that_of_the_export(show, save, make):
    page = show(result := make(), unfolded=True)
    tables = [i for part in sections(result) for i in part.items if isinstance(i, ReportTable)]
    assert page.locator("details.table").count() == len(tables)
    for table in tables:
        part = f"#table-{table.name}"
        name, content = save(page, part, "CSV")
        assert (name, cells(content.decode())) == (f"{table.name}.csv", cells(export.to_csv(table)))
        assert save(page, part, "LaTeX")[1].decode() == export.to_latex(table)


def test_numbers_are_worded_alike(show, save, monkeypatch):
    rng = np.random.default_rng(0)
    values = [
        *(rng.normal(size=400) * 10.0 ** rng.integers(-9, 18, 400)).tolist(),
        *(np.arange(-200, 200) / 128).tolist(),
        *(0.0, -0.0, 9999.4, 9999.6, 0.99996, 1e-4, 9.9996e-5, 12344.5, 12345.5, 1234.5, np.inf),
    ]
    table = ReportTable("ranking", "Numbers", ["x"], [[value] for value in values], folded=False)
    monkeypatch.setattr("holdsup.report.tables.ranking", lambda result: replace(table))
    page = show(compare(wide(a=[1], b=[0]), "auc"))
    lines = save(page, "#table-ranking", "LaTeX")[1].decode().splitlines()[5:-2]
    assert [line.removesuffix(r" \\") for line in lines] == list(map(number, values))


@pytest.mark.parametrize("figure", ["#figure-values", "#figure-ranks", "#head-to-head figure"])
def test_a_figure_saves_as_svg_and_png(show, save, figure):
    page = show(odd_names(), unfolded=True)
    name, content = save(page, figure, "SVG")
    texts = ElementTree.fromstring(content).iter("{http://www.w3.org/2000/svg}text")
    assert name.endswith(".svg") and any(NAMES[0] in text.text for text in texts)
    name, content = save(page, figure, "PNG")
    pixels = matplotlib.image.imread(io.BytesIO(content))
    assert name.endswith(".png") and pixels.shape[1] > 900
    assert pixels[2:-2, 2:-2, 3].min() == 1 and 0.005 < (pixels[..., 0] < 0.5).mean() < 0.5
