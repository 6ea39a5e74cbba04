"""Each page's examples run from top to bottom in an empty folder, and show what really happens."""

import glob
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

from holdsup.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# A block is a file if the line before it ends with the file's name, as in "Save as `a.yaml`:".
BLOCK = re.compile(
    r"(?:[Ss]ave (?:it |this )?as `([\w.]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.M | re.S
)
# The first rows of a file that the examples make, as in "`a.csv` starts:".
FIRST_ROWS = re.compile(r"`([\w./-]+)`\s+starts:\n\n```csv\n(.*?)^```", re.M | re.S)
QUOTE = re.compile(r"(?:^>.*\n)+", re.M)


def pages(wanted):
    return pytest.mark.parametrize("page", wanted, ids=lambda page: str(page.relative_to(ROOT)))


def run_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith("holdsup "):
            words = shlex.split(line, comments=True)[1:]
            with pytest.raises(SystemExit) as stopped:
                main([name for word in words for name in sorted(glob.glob(word)) or [word]])
            assert stopped.value.code == int("# exits with 1" in line), line


def misquoted(page, output):
    """The quoted passages that are not in the output. A quote marks what it skips with "…"."""
    quotes = re.sub(r"^>|```\w*", "", "…".join(QUOTE.findall(page.read_text())), flags=re.M)
    passages = [" ".join(passage.split()) for passage in quotes.split("…")]
    return [passage for passage in passages if passage not in " ".join(output.split())]


@pages([page for page in PAGES if re.search("^(```python|holdsup )", page.read_text(), re.M)])
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for file, language, code in BLOCK.findall(page.read_text()):
        if file:
            Path(file).write_text(code)
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            run_commands(code)
    if page.parent.name == "guides":
        shown = FIRST_ROWS.findall(page.read_text())
        assert shown
        assert shown == [(file, Path(file).read_text()[: len(rows)]) for file, rows in shown]
        exported = "".join(file.read_text() for file in Path().glob("*/methods.md"))
        assert QUOTE.search(page.read_text())
        assert misquoted(page, capsys.readouterr().out + exported) == []


def test_the_readme_quotes_the_demos_verdict(capsys):
    run_commands("holdsup demo")
    assert QUOTE.search((ROOT / "README.md").read_text())
    assert misquoted(ROOT / "README.md", capsys.readouterr().out) == []


@pages(PAGES)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", BLOCK.sub("", page.read_text()))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*pytest.*$", (ROOT / "README.md").read_text(), re.M)
    assert command in (ROOT / ".ci" / "run").read_text()


def test_the_api_page_names_what_exists():
    page = (ROOT / "docs" / "api.md").read_text()
    rows = re.findall(r"^\| `(holdsup(?:\.\w+)+)` \|(.*)", page, re.M)
    assert rows
    for package, names in rows:
        assert set(re.findall(r"`(\w+)`", names)) <= set(dir(import_module(package)))
    assert set(re.findall(r"`(\w+Display)`", page)) == set(import_module("holdsup.plots").__all__)
