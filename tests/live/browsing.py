"""Chromium for the tests, unable to reach any computer but this one."""

import shutil
from contextlib import contextmanager

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")

DESKTOP = {"width": 1400, "height": 820}
PHONE = {"width": 390, "height": 800}


@contextmanager
def browser_tab(window):
    with playwright.sync_playwright() as driver:
        only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=[only_here])
        page = browser.new_page(viewport=window)
        page.set_default_timeout(120_000)
        yield page


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
