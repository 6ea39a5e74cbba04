import csv
import shutil
import subprocess

import pytest

from holdsup import compare
from tests.helpers import wide

NAMES = ["<script>", "=1+1", "a_b & 50%", "[x]|y--z", r"\input{a}~^#$"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    compare(
        wide(**{name: [0.9 - i / 10] * 9 for i, name in enumerate(NAMES)}), "auc", quick=True
    ).export(folder)
    return folder


def test_each_figure_and_table_comes_in_three_formats(folder):
    for part, suffixes in (
        ("figures", {".pdf", ".png", ".svg"}),
        ("tables", {".csv", ".md", ".tex"}),
    ):
        files = list((folder / part).iterdir())
        assert len(files) == 3 * len({path.stem for path in files}) > 9
        assert {path.suffix for path in files} == suffixes


def test_text_stays_text(folder):
    rows = list(csv.reader((folder / "tables/ranking.csv").read_text().splitlines()))
    assert [row[1] for row in rows[1:]] == ["<script>", "'=1+1", *NAMES[2:]]
    assert r"| **\<script\>** |" in (folder / "tables/ranking.md").read_text()
    assert r"\textbf{0.9000}" in (folder / "tables/scores.tex").read_text()


def test_the_methods_paragraph_cites_only_what_was_done(folder):
    text = (folder / "methods.md").read_text()
    assert all(
        words in text
        for words in ("5 methods over 9 datasets", "Wilcoxon, F. (1945)", "Friedman, M.")
    )
    assert not any(words in text for words in ("Skillings", "Bayesian", "sign test"))


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX"
)
def test_the_latex_compiles_to_the_names_as_typed(folder):
    parts = "\n\n".join(
        rf"\input{{{path.relative_to(folder)}}}" for path in sorted(folder.rglob("*.tex"))
    )
    preamble = (
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}"
        r"\usepackage[paperwidth=40cm]{geometry}"
    )
    (folder / "paper.ltx").write_text(rf"{preamble}\begin{{document}}{parts}\end{{document}}")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.ltx"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    text = subprocess.run(
        ["pdftotext", "paper.pdf", "-"], cwd=folder, check=True, capture_output=True
    ).stdout.decode(errors="replace")
    assert all(name in text for name in NAMES)
