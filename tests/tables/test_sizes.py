"""Small files that stand for huge tables, and cells whose text must stay text."""

import gzip
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest

from simulator import InputError, limits
from simulator.report.figures.rendering import Drawing, render
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions
from tests.tables.reading import BASE, ROWS, answers, export, read, table


@pytest.mark.parametrize("stray_sheet", [0, 1])
def test_a_stray_cell_in_the_far_corner_is_passed_over(stray_sheet):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet()
    for row in [("task", "worker", "label"), *ROWS]:
        sheet.append(row)
    workbook.worksheets[stray_sheet]["XFD100000"] = "x"
    workbook.save("l.xlsx")
    assert answers(read_crowd("l.xlsx", CrowdOptions())) == BASE


def test_a_workbooks_numbers_truths_and_errors_are_read_as_text():
    workbook = openpyxl.Workbook()
    for row in [("task", "worker", "label"), (7.0, 1, True), (7, 2.5, False), (), (8, 1, "#DIV/0!")]:
        workbook.active.append(row)
    workbook.save("l.xlsx")
    assert answers(read_crowd("l.xlsx", CrowdOptions(skip="#N/A"))) == {("7", "1", 1), ("7", "2.5", 0)}


@pytest.mark.parametrize("name", ["l.parquet", "l.csv.gz", "l.jsonl.gz", "l.csv"])
def test_too_many_rows_are_refused_before_they_are_parsed(name, monkeypatch):
    frame = pd.DataFrame(ROWS, columns=["task", "worker", "label"]).assign(text="one\ntwo\nthree")
    if name == "l.jsonl.gz":
        frame.to_json(name, orient="records", lines=True)
    else:
        getattr(frame, "to_" + name.split(".")[1])(name, index=False)
    monkeypatch.setattr(limits, "TABLE_ROWS", 121)
    assert answers(read_crowd(name, CrowdOptions())) == BASE
    monkeypatch.setattr(limits, "TABLE_ROWS", 119)
    with pytest.raises(InputError, match="limit of 119 rows"):
        read_crowd(name, CrowdOptions())


def test_a_file_is_not_unpacked_beyond_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_ROWS", 1000)
    cut_short = gzip.compress(b"t,w,1\n" * 3_000_000, compresslevel=1)[:-4]
    Path("l.csv.gz").write_bytes(cut_short)
    with pytest.raises(InputError, match="limit of 1,000 rows"):
        read_crowd("l.csv.gz", CrowdOptions())


def test_a_cell_does_not_choose_the_encoding():
    assert "José" in export("charset_in_a_cell.csv").worker_ids
    Path("l.csv").write_text("task,worker,label,text\nt,José,1,charset=utf-8\nt,b,0,\n", encoding="cp1252")
    assert "José" in read_crowd("l.csv", CrowdOptions()).worker_ids


def test_thousands_are_not_decimals():
    def crowd_saying(*said):
        return read({"l.csv": table("task,worker,label", [(t, w, a) for t, a in enumerate(said) for w in "vw"])})

    crowd = crowd_saying("1", "1,0", "1000", "1,000", "1,000,000")
    assert list(crowd.class_counts.values()) == [4, 4, 2]
    assert crowd_saying("1,000", "0,000").labels.value.tolist() == [1, 1, 0, 0]
    assert "'10.000' and '10' count as one answer" in crowd_saying("10", "100", "10.000", "5").warnings[0]


def test_control_characters_leave_an_svg_valid():
    drawing = Drawing("ids", "", [lambda ax: ax.bar(["a\x1b[31m", "b\x00\ufffe", "c--d"], [1, 2, 3])])
    assert ElementTree.fromstring(render(drawing, ["svg"], None)["svg"]).tag.endswith("svg")
