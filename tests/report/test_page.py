"""The page's layout, on a desk, on a phone and on paper."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup import Scores, compare
from holdsup.report import packing, to_html
from tests.helpers import random_scores, wide
from tests.kinds import KINDS, compared

SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll('svg text, svg tspan')]
    .filter(text => text.getBoundingClientRect().width)
    .map(text => parseFloat(getComputedStyle(text).fontSize)
        * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b)))"""
ALL_SCROLLING_IS_TOLD = """() => [...document.querySelectorAll('.scroll')].every(box =>
    box.scrollWidth <= box.clientWidth + 1 || box.previousElementSibling.checkVisibility())"""


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_screen_and_the_phone(show, kind):
    result = compared(kind)
    page = show(result)
    assert page.locator(".verdict p").all_text_contents() == list(result.verdict.paragraphs)
    for part in "#read-as", ".answer", ".other_scope", "header svg", "#glossary":
        box = page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 800
    assert {card.id for card in result.cards} <= set(page.locator("dt").all_text_contents())
    assert page.evaluate("document.documentElement.scrollHeight") < 4000
    assert page.locator("figure").count() == page.locator("figcaption .reading").count() > 5

    page.set_viewport_size({"width": 375, "height": 700})
    for link in page.locator("nav details a").all()[::-3]:
        page.locator("nav summary").click()
        link.click()
        assert page.locator(f"{link.get_attribute('href')}[open]").is_visible()
        assert page.locator("nav").bounding_box()["y"] == 0
    page.evaluate("document.querySelectorAll('main details').forEach(d => d.open = true)")
    page.wait_for_function(ALL_SCROLLING_IS_TOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate(SMALLEST_TEXT) >= 10


def test_labels_stay_while_a_table_scrolls(show):
    page = show(compared("sites"), unfolded=True)
    page.set_viewport_size({"width": 375, "height": 700})
    for table in "ranking", "pairs":
        box, cells = (page.locator(f"#table-{table} {part}") for part in (".scroll", "td"))
        page.locator(f"#table-{table} .cue").wait_for()
        before = [cells.nth(at).bounding_box()["x"] for at in range(3)]
        box.evaluate("box => box.scrollLeft = 150")
        after = [cells.nth(at).bounding_box()["x"] for at in range(3)]
        assert after == pytest.approx([*before[:2], before[2] - 150], abs=1)


def test_sorting_hovering_and_names_as_typed(show):
    names = ["</script><script>throw 1</script>", "=1+1", "a_b & 50%"]
    table = wide(**{name: [0.9 - i / 10, 0.8 - i / 10] for i, name in enumerate(names)})
    page = show(compare(table, "auc"), unfolded=True)
    methods = page.locator("#table-ranking td:nth-child(2)")
    assert methods.all_text_contents() == names
    assert page.locator("#one-dataset td:nth-child(2)").all_text_contents() == names
    assert set(names) <= set(page.locator("#figure-ranks text").all_text_contents())
    page.locator("#table-ranking th button").first.focus()
    for key, order in ("Enter", names), ("Space", names[::-1]), ("Enter", names):
        page.keyboard.press(key)
        assert methods.all_text_contents() == order
    cells = page.locator("#figure-ranks .cells")
    cells.scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    box = cells.bounding_box()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 0.5 * box["height"])
    assert page.locator("#tip").text_content() == "=1+1\nd1\nRank: 2"


def test_over_10000_scores_are_all_there_to_filter(show):
    scores = random_scores(26, 400, ["auc"])
    page = show(compare(scores, quick=True), unfolded=True)
    table = page.locator("#table-scores")
    assert "The first 50 of 400 rows" in table.locator(".status").text_content()
    table.get_by_role("button", name="Show more").click()
    assert table.locator("tbody tr").count() == 250
    table.get_by_role("searchbox").fill("400")
    assert table.locator("td").first.text_content() == scores.datasets[-1]
    cells = table.locator("td").all_text_contents()[1:]
    assert sorted(map(float, cells)) == pytest.approx(sorted(scores.values[:, -1].flat), abs=1e-4)


def test_a_table_without_room_says_so(show, save, monkeypatch):
    monkeypatch.setattr(packing.Store.offer, "__defaults__", (0,))
    page = show(compared("scores", metrics=["accuracy", "runtime"], quick=True), unfolded=True)
    assert "holds the first 50 of" in page.locator("#table-estimates .status").text_content()
    assert save(page, "#table-estimates", "CSV")[0] == "estimates-first-50-rows.csv"
    assert "too many for this page" in page.locator(".tally").text_content()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_print_has_every_figure_and_the_titles_of_folded_tables(show, tmp_path):
    page = show(compared("scores"))
    page.pdf(path=tmp_path / "page.pdf")
    text = subprocess.run(["pdftotext", tmp_path / "page.pdf", "-"], capture_output=True).stdout
    text = " ".join(text.decode().split())
    for title in page.locator("details.table summary, figure[id] b").all_text_contents():
        assert title in text
    assert "folded and not printed" in text


def test_without_scripts_the_verdict_and_the_tables_are_there(browser, tmp_path):
    (result := compared("evals")).report(tmp_path / "report.html")
    page = browser.new_page(java_script_enabled=False)
    page.goto((tmp_path / "report.html").as_uri())
    methods = page.locator("#table-ranking td:nth-child(2)").all_inner_texts()
    assert methods == [line.method for line in result.ranking]
    assert "needs JavaScript" in page.locator("#head-to-head").inner_text()


@pytest.mark.parametrize("kind", ["scores", "sites", "forecasts", "shift"])
def test_a_result_of_the_first_release_has_a_page(show, kind):
    result = holdsup.load(Path(__file__).parents[1] / "fixtures" / f"v1-{kind}.json")
    page = show(result, unfolded=True)
    assert page.locator(".verdict p").all_text_contents() == list(result.verdict.paragraphs)
    assert ("beats" in page.locator(".claims").text_content()) == result.pairs[0].significant


def test_65_methods_on_128_datasets_stay_under_5_mb():
    values = np.random.default_rng(0).random((65, 128, 10)) + np.linspace(0, 1, 65)[:, None, None]
    metrics = ["accuracy", "auc", "f1", "mcc", "ari", "nmi", "mrr", "map", "dice", "npv"]
    assert len(to_html(compare(Scores.from_array(values / 2, metrics))).encode()) < 5_000_000


def test_150_models_on_12_tasks_stay_under_5_mb():
    rng, names = np.random.default_rng(0), ["model", "task", "item"]
    labels = [[f"maker/model-{i}-instruct" for i in range(150)], list("abcdefghijkl"), range(50)]
    frame = pd.MultiIndex.from_product(labels, names=names).to_frame(index=False)
    frame["score"] = (rng.random((150, 600)) + rng.random((150, 1))).ravel() / 2
    page = to_html(holdsup.compare_evals(frame))
    assert len(page.encode()) < 5_000_000
    assert '"total":11175,"held":11175' in page


def test_notebook_view_escapes_names():
    assert "&lt;b&gt;x" in compare(wide(**{"<b>x": [1], "y": [0]}), "auc")._repr_html_()


def test_a_filter_finds_the_start_of_a_name_first(show):
    names = [f"site {i:02} in 2025" for i in range(14)]
    values = np.random.default_rng(0).random((2, 14))
    scores = Scores.from_array(values, ["auc"], methods=["in", "x(1"], datasets=names)
    table = show(compare(scores, quick=True), unfolded=True).locator("#table-scores")
    for words, rows, columns in ("02", 1, 3), ("25 SITE 1", 4, 3), ("x(", 14, 2), ("none", 0, 3):
        table.get_by_role("searchbox").fill(words)
        assert (table.locator("tbody tr").count(), table.locator("th").count()) == (rows, columns)
