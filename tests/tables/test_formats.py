"""The same table as other kinds of file, and as a DataFrame."""

import gzip
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simulator import InputError, limits
from simulator.spelling import command_line
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions, result_name
from tests.tables.reading import BASE, ROWS, TASKS, answers, gold, read, table

FRAME = pd.DataFrame(ROWS, columns=["task", "worker", "label"])


@pytest.mark.parametrize(
    "name", ["l.csv.gz", "l.csv.bz2", "l.csv.xz", "l.csv.zip", "l.parquet", "l.jsonl", "l.jsonl.gz", "l.json", "l.xlsx"]
)
def test_a_file_is_read_by_its_extension(name):
    kind = name.split(".")[1]
    if kind.startswith("json"):
        FRAME.to_json(name, orient="records", lines=kind == "jsonl")
    else:
        getattr(FRAME, "to_" + kind.replace("xlsx", "excel"))(name, index=False)
    crowd = read_crowd(name, CrowdOptions())
    assert (answers(crowd), crowd.name) == (BASE, "l")


@pytest.mark.parametrize(
    "name", ["l.csv.gz", "l.csv.xz", "l.csv.bz2", "l.zst", "l.zip", "l.parquet", "l.jsonl", "l.json"]
)
def test_a_damaged_file_is_named(name):
    with pytest.raises(InputError, match=name):
        read({name: "task,worker,label\n"})


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 10_000)
    Path("l.csv.gz").write_bytes(gzip.compress(b"t,w,1\n" * 10_000))
    with pytest.raises(InputError, match="unpacks to over"):
        read_crowd("l.csv.gz", CrowdOptions())


def test_long_numbers_stay_apart_as_ids():
    ids = [2**62, 2**62 + 1]
    rows = [{"task": task, "worker": worker, "label": worker == 1} for task in ids for worker in (1, 2)]
    rows.append({"task": None, "worker": 1, "label": None})
    pd.DataFrame(rows, dtype=object).to_parquet("l.parquet")
    for crowd in read({"l.jsonl": "\n".join(map(json.dumps, rows))}), read_crowd("l.parquet", CrowdOptions()):
        assert answers(crowd) == {(str(task), worker, int(worker == "1")) for task in ids for worker in "12"}


def test_data_frames_for_everything():
    labels = pd.DataFrame({"task": [7, 7, 8, 8, 8], "worker": list("ababc"), "label": [1, 0, 0, 0, np.nan]})
    options = CrowdOptions(
        features=pd.DataFrame({"x": [0.1 + 0.2, 1.234], "y": [True, False]}, index=pd.Index([8.0, 7.0], name="task")),
        gold=pd.DataFrame({"task": ["7"], "label": [True]}),
        model_answers=pd.DataFrame({"task": [8], "label": [0], "confidence": [0.75]}),
    )
    before, crowd = labels.copy(), read_crowd(labels, options)
    assert answers(crowd) == {("7", "a", 1), ("7", "b", 0), ("8", "a", 0), ("8", "b", 0)}
    assert crowd.features.tolist() == [[1.234, 0.1 + 0.2], [1, 0], [0, 1]]
    assert (gold(crowd), crowd.model.answer.tolist(), crowd.model.confidence[1]) == ({"7": 1}, [-1, 0], 0.75)
    assert labels.equals(before)
    assert (result_name(labels), options.rerunnable("l.csv"), CrowdOptions().rerunnable([labels])) == ("labels", 0, 0)


def test_a_wide_data_frame():
    wide = FRAME.pivot(index="task", columns="worker", values="label")
    for frame in wide, wide.rename_axis(None), wide.T:
        assert answers(read_crowd(frame, CrowdOptions(wide=True))) == BASE


def test_a_fault_in_a_data_frame_names_its_row():
    with pytest.raises(InputError, match="the labels DataFrame, row 2: 'worker' is blank"):
        read_crowd(FRAME.assign(worker=FRAME["worker"].mask(FRAME.index == 1)), CrowdOptions())


def test_the_arguments_of_a_rerun():
    options = CrowdOptions(gold="truth", positive=["a", "b"], skip=0, wide=True, model_answers="m.csv")
    labels, model = (str(Path(name).absolute()) for name in ("l.csv", "m.csv"))
    flags = ["--gold", "truth", "--model-answers", model, "--positive", "a", "--positive", "b", "--skip", "0", "--wide"]
    assert shlex.split(command_line("pay", *options.for_rerun("l.csv"))) == ["crowdeq", "pay", labels, *flags]
    assert options.rerunnable("l.csv")


def with_texts(texts, separator):
    rows = [(task, texts.get(task, "plain"), worker, label) for task, worker, label in ROWS]
    return "".join(separator.join(row) + "\n" for row in [("task", "text", "worker", "label"), *rows])


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("texts", [{"t04": '"Well', "t08": 'there"'}, {"t30": '"Well'}, {"t02": '"Hi" I said'}])
def test_a_lone_quote_swallows_no_rows(texts, separator):
    assert answers(read({"l.txt": with_texts(texts, separator)})) == BASE


def test_a_lone_quote_among_quoted_cells_is_refused_at_its_row():
    texts = {"t01": '"one, two"', "t04": '"Well', "t08": 'there"'}
    with pytest.raises(InputError, match="row 14: a lone quote swallows"):
        read({"l.csv": with_texts(texts, ",")})
    with pytest.raises(InputError, match="row 122: a quote is never closed"):
        read({"l.csv": with_texts({"t01": '"one, two"'}, ",") + 't31,"Well,w1,no\n'})


def test_a_quoted_cell_may_hold_lines_of_prose():
    assert answers(read({"l.csv": with_texts({"t04": '"Well, then, I said\na, b, c, d\nand, so"'}, ",")})) == BASE


def test_side_tables_need_no_header_where_the_labels_have_none():
    files = {"l.tsv": "".join("\t".join(row) + "\n" for row in ROWS), "g.tsv": "t01\tyes\nt02\tno\n"}
    files["f.csv"] = table("task,1,2", [(task, number, 0) for number, task in enumerate(TASKS)])
    crowd = read(files, no_header=True, task=1, worker=2, label=3, gold="g.tsv", features="f.csv")
    assert (answers(crowd), gold(crowd)) == (BASE, {"t01": 1, "t02": 0})
    assert crowd.features.tolist() == [list(range(30)), [0] * 30]


def test_files_of_one_name_take_their_workers_from_their_folders():
    for worker in "ab":
        Path(worker).mkdir()
    files = {"a/l.jsonl": '{"id": 1, "label": ["yes"]}', "b/l.jsonl": '{"id": 1, "label": ["no"]}'}
    assert answers(read(files, worker_per_file=True)) == {("1", "a", 1), ("1", "b", 0)}
