"""Photograph the demo's report for the README. Needs Chromium on the PATH."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import holdsup
from holdsup.report import to_html

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 800}, device_scale_factor=1.5)
    page.set_content(to_html(holdsup.compare(holdsup.example_path())))
    page.wait_for_selector("body.ready")
    height = page.locator("main").bounding_box()["y"]
    clip = {"x": 0, "y": 0, "width": 1200, "height": height}
    page.screenshot(path=Path(__file__).parents[1] / "docs" / "report.png", clip=clip)
