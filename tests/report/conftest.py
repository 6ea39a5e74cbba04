"""Reports in headless Chromium."""

import csv
import io
import shutil

import pytest
from playwright.sync_api import sync_playwright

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
    local = "file:", "data:", "blob:"
    page.on("request", lambda request: request.url.startswith(local) or events.append(request.url))
    page.on("pageerror", lambda error: events.append(error))
    page.on("console", lambda message: events.append(message.text))

    def open_report(result, unfolded=False):
        result.report(path := tmp_path / "report.html")
        page.goto(path.as_uri())
        page.wait_for_selector("body.ready")
        if unfolded:
            page.evaluate("document.querySelectorAll('main details').forEach(d => d.open = true)")
        return page

    yield open_report
    page.close()
    assert events == []


@pytest.fixture
def save():
    """Presses a button within some part of a page, and gives the file's name and bytes."""

    def saved(page, part, label):
        # Chromium drops downloads that come faster than ten a second.
        page.wait_for_timeout(110)
        with page.expect_download() as download:
            page.locator(part).get_by_role("button", name=label, exact=True).click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    return saved


@pytest.fixture
def rows_of(save):
    """A table of a page as its CSV has it."""

    def rows(page, part):
        return list(csv.DictReader(io.StringIO(save(page, part, "CSV")[1].decode("utf-8-sig"))))

    return rows
