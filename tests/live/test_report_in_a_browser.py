"""report.html as its reader uses it, with no other file beside it."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simulator
from tests.live.browsing import DESKTOP, PHONE, browser_tab, needs_chromium, scrolls_sideways

pytestmark = needs_chromium
HOSTILE = "<img src=x onerror=document.title=1>"
WORKERS = [HOSTILE, *(f"w{number}" for number in range(1, 286))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rng = np.random.default_rng(1)
    task = np.repeat(np.arange(4000), 4)
    worker = np.concatenate([rng.choice(WORKERS, 4, replace=False) for _ in range(4000)])
    label = (task % 2) ^ (rng.random(len(task)) < 0.15)
    labels = pd.DataFrame({"task": task, "worker": worker, "label": label})
    return simulator.save(simulator.pay(labels, bonus=7), tmp_path_factory.mktemp("paid"))


def opened(page, folder, table):
    page.goto(Path(shutil.copy(folder / "report.html", "alone.html")).resolve().as_uri())
    page.get_by_text(f"{table}.csv: ").click()
    return page.locator("details", has_text=f"{table}.csv: ")


def downloaded(page, table):
    with page.expect_download() as download:
        table.get_by_role("link").click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def test_every_worker_can_be_sorted_searched_and_downloaded(folder):
    payments = pd.read_csv(folder / "payments.csv")
    with browser_tab(DESKTOP) as page:
        table = opened(page, folder, "payments")
        shown_workers = table.locator("tbody tr:visible td:first-child")
        assert sorted(shown_workers.all_text_contents()) == sorted(WORKERS)

        table.get_by_role("columnheader", name="pay", exact=True).dblclick()
        pay = payments.set_index("worker")["pay"]
        assert pay[shown_workers.all_text_contents()].tolist() == sorted(pay, reverse=True)

        table.get_by_role("searchbox").fill("W284")
        assert shown_workers.all_text_contents() == ["w284"]
        assert downloaded(page, table) == ("payments.csv", (folder / "payments.csv").read_bytes())
        assert page.title() != "1"


def test_a_large_table_downloads_whole(folder):
    with browser_tab(DESKTOP) as page:
        table = opened(page, folder, "references")
        assert table.locator("table").count() == 0
        assert downloaded(page, table) == ("references.csv", (folder / "references.csv").read_bytes())


def test_on_a_phone_figures_enlarge_and_the_first_column_stays_in_view_after_a_reload(folder):
    with browser_tab(PHONE) as page:
        opened(page, folder, "payments")
        page.reload()
        picture = page.locator("figure img").first
        assert picture.bounding_box()["width"] <= PHONE["width"]
        picture.click()
        assert picture.bounding_box()["width"] >= 900
        page.keyboard.press("Escape")

        table = opened(page, folder, "payments")
        table.locator(".scroll").evaluate("box => box.scrollTo(box.scrollWidth, 0)")
        assert table.locator("td").first.bounding_box()["x"] >= 0
        assert not scrolls_sideways(page)


def test_printing_unfolds_every_table_and_cuts_none_off(folder):
    with browser_tab({"width": 700, "height": 1000}) as page:
        opened(page, folder, "payments")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        page.emulate_media(media="print")
        assert page.locator("details:not([open])").count() == 0
        fits = "box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight"
        assert all(box.evaluate(fits) for box in page.locator(".scroll").all())
