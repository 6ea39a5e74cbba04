"""The report in headless Chromium."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from holdsup import Scores, compare
from holdsup.report import to_html
from tests.helpers import random_scores, wide
from tests.kinds import KINDS, compared

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if path is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report. Any request or script error fails the test."""
    page, events = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "data:")) or events.append(request.url),
    )
    page.on("pageerror", lambda error: events.append(error))
    page.on("console", lambda message: events.append(message.text))

    def open_report(result):
        result.report(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert events == []


@pytest.mark.parametrize("kind", KINDS)
def test_verdict_first_and_no_sideways_scroll_on_a_phone(show, kind):
    result = compared(kind)
    page = show(result)
    assert page.locator(".verdict p").all_text_contents() == list(result.verdict.paragraphs)
    assert page.locator("header svg").bounding_box()["y"] < 200
    assert page.locator("figure").count() == page.locator("figcaption .reading").count() > 5
    assert page.evaluate(
        "[...document.querySelectorAll('nav a')].every(a => document.querySelector(a.hash))"
    )
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_sliders_give_the_ranking_that_python_gives(show):
    scores = random_scores(8, 15, failed=0.1, absent=0.1)
    page = show(compare(scores, quick=True))
    for weights in [50, 50, 50], [100, 0, 0], [5, 70, 25], [0, 1, 99]:
        for slider, weight in zip(page.locator("#sliders input").all(), weights, strict=True):
            slider.fill(str(weight))
        expected = compare(
            scores, quick=True, weights=dict(zip(scores.metrics, weights, strict=True))
        ).ranking
        rows = [row.split("\t") for row in page.locator("#sliders tbody tr").all_inner_texts()]
        found = {method: (int(rank), float(mean)) for rank, method, mean in rows}
        assert found == {
            line.method: (line.rank, pytest.approx(line.mean_rank, abs=6e-4)) for line in expected
        }


def test_sorting_hovering_and_names_as_typed(show):
    names = ["</script><script>throw 1</script>", "=1+1", "a_b & 50%"]
    page = show(
        compare(wide(**{name: [0.9 - i / 10, 0.8 - i / 10] for i, name in enumerate(names)}), "auc")
    )
    methods = page.locator("#table-ranking td:nth-child(2)")
    assert methods.all_text_contents() == names
    assert set(names) <= set(page.locator("#figure-ranks text").all_text_contents())
    page.locator("#table-ranking th").first.click(click_count=2)
    assert methods.all_text_contents() == names[::-1]
    cells = page.locator("#figure-ranks .cells")
    cells.scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    box = cells.bounding_box()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 0.5 * box["height"])
    assert page.locator("#tip").text_content() == "=1+1\nd1\nRank: 2"


def test_65_methods_on_128_datasets_stay_under_5_mb():
    values = np.random.default_rng(0).random((65, 128, 10)) + np.linspace(0, 1, 65)[:, None, None]
    result = compare(
        Scores.from_array(
            values / 2, ["accuracy", "auc", "f1", "mcc", "ari", "nmi", "mrr", "map", "dice", "npv"]
        )
    )
    assert len(to_html(result).encode()) < 5_000_000


def test_notebook_view_escapes_names():
    assert "&lt;b&gt;x" in compare(wide(**{"<b>x": [1], "y": [0]}), "auc")._repr_html_()
