import base64
import gzip
import re

import pytest

import simulator
from simulator.report import page_tables
from simulator.report.words.table_meanings import meaning_of
from tests.support import ROOT, small


@pytest.fixture(scope="module")
def result():
    return simulator.run(small({"dynamics.rounds": 0}), jobs=1)


def payoffs_in_the_page(result):
    """The page's part on payoffs.csv, what its link downloads, and the file in the folder."""
    folder = simulator.save(result, "out", plots=False)
    part = re.search(r"(?s)<summary>payoffs\.csv.*?</details>", (folder / "report.html").read_text("utf-8"))[0]
    link = re.search(r'base64,([^"]*)"', part)
    return part, link and base64.b64decode(link[1]), (folder / "payoffs.csv").read_bytes()


def test_a_table_is_shown_whole_and_downloads_as_the_file(result):
    part, download, file = payoffs_in_the_page(result)
    assert part.count("<tr>") == 1 + len(result.tables["payoffs"])
    assert download == file


def test_a_large_table_is_compressed_for_download_only(result, monkeypatch):
    monkeypatch.setattr(page_tables, "MOST_CELLS", result.tables["payoffs"].size - 1)
    part, download, file = payoffs_in_the_page(result)
    assert "<tr>" not in part
    assert gzip.decompress(download) == file


def test_the_page_says_where_a_huge_table_is(result, monkeypatch):
    monkeypatch.setattr(page_tables, "MOST_CELLS_EMBEDDED", result.tables["payoffs"].size - 1)
    part, download, _ = payoffs_in_the_page(result)
    assert download is None
    assert "It is in the result folder." in part


def test_every_released_table_is_explained():
    tables = [(path.parent.name, path.stem) for path in (ROOT / "tests/store/format_1").glob("*/*.csv")]
    assert [table for table in tables if not meaning_of(*table)] == [("pay", "prolific_bonuses")]
