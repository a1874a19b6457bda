import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from simulator import InputError
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions
from simulator.tables.table import cleaned
from tests.support import DATA, needs_data
from tests.tables.reading import answers, read

EXPECTED = {("007", "NA", True), ("007", "b", False), ("7", "NA", False), ("7", "b", False)}
STUDIO = [
    {"id": task, "data": {"text": "t"}, "annotations": [
        {"completed_by": w, "result": [{"from_name": "spam", "value": {"choices": ["Yes" if v else "No"]}}]}
        for t, w, v in sorted(EXPECTED) if t == task
    ]}
    for task in ("007", "7")
]  # fmt: skip
EXPORTS = {
    "plain.csv": "Batch 3\n\nTask; WORKER ;Label\n007;NA;Yes\n007;b; no\n\n7;NA;NO\n7;b;no\n7;b;No\n7;c;\n",
    "floats.csv": "task,worker,label\n007,NA,1.0\n007,b,-1\n7,NA,-1.0\n7,b,-1\n",
    "mturk.csv": (
        "HITId,AssignmentId,WorkerId,AssignmentStatus,Answer.comment,Answer.spam,Approve,Reject\n"
        "007,a1,NA,Approved,hi,true\n007,a2,b,Submitted,,false\n7,a3,NA,Approved,,false\n7,a4,b,Approved,,false\n"
        "7,a5,c,Rejected,,true\n"
    ),
    "toloka.tsv": (
        "INPUT:text\tOUTPUT:spam\tGOLDEN:spam\tASSIGNMENT:task_id\tASSIGNMENT:worker_id\tASSIGNMENT:status\n"
        "a, b\t1\t1\t007\tNA\tAPPROVED\na, b\t0\t1\t007\tb\tAPPROVED\nc\t0\t\t7\tNA\tAPPROVED\nc\t0\t\t7\tb\tAPPROVED\n"
        "c\t1\t\t7\tc\tREJECTED\n"
    ),
    "appen.csv": (
        "_unit_id,_tainted,_worker_id,spam,long,spam_gold\n"
        "007,false,NA,TRUE,TRUE,\n007,false,b,FALSE,TRUE,\n7,false,NA,FALSE,FALSE,\n7,false,b,FALSE,FALSE,\n7,true,c,TRUE,FALSE,\n"
    ),
    "studio.csv": "annotation_id,annotator,id,lead_time,spam,text\n"
    "1,NA,007,1.5,yes,a\n2,b,007,2,no,a\n3,NA,7,3,no,b\n4,b,7,4,no,b\n",
    "studio.json": json.dumps(STUDIO),
}
PLAIN = "task,worker,label\nt1,a,1\nt1,b,0\nt2,a,0\nt2,b,0\n"


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_are_read_with_no_flags(name):
    assert answers(read({name: EXPORTS[name]})) == EXPECTED


def test_what_is_dropped_is_counted_across_files():
    crowd = read({name: EXPORTS[name] for name in ("plain.csv", "mturk.csv")}, conflicts="first")
    assert answers(crowd) == EXPECTED
    assert (crowd.dropped["blank"], crowd.dropped["rejected"]) == (1, 1)
    assert {worker: found.payable for worker, found in crowd.assignments.items()} == {"NA": "a1", "b": "a2"}


def test_gold_comes_from_the_export_and_from_a_file():
    crowd = read({"toloka.tsv": EXPORTS["toloka.tsv"], "g.csv": "task,label\n7,false\n99,true\n"}, gold="g.csv")
    assert dict(zip(crowd.task_ids[crowd.gold.task], crowd.gold.truth, strict=True)) == {"007": True, "7": False}
    assert crowd.warnings == ["Rows of g.csv that match no labelled task are not used: 1."]


def test_positive_keeps_its_usual_synonyms_and_the_rest_are_listed():
    crowd = read({"l.csv": "task,worker,label\nt,a,yes\nt,b,TRUE\nt,c,no\nt,d,unsure\n"}, positive="yes")
    assert crowd.labels.value.tolist() == [True, True, False, False]
    assert crowd.notes == ["These answers count as negative: no, unsure."]


def test_numbered_answers_become_tasks_of_their_own():
    text = "HITId,WorkerId,Input.id1,Input.id2,Answer.spam1,Answer.spam2\nh,NA,007,7,1,0\ng,b,7,007,0,0\n"
    assert answers(read({"m.csv": text}, task="Input.id")) == EXPECTED
    assert list(read({"m.csv": text}).task_ids) == ["g#1", "g#2", "h#1", "h#2"]


@pytest.mark.parametrize(("rule", "kept"), [("first", {True}), ("last", {False}), ("drop", set())])
def test_two_different_answers_are_an_error_until_an_option_settles_them(rule, kept):
    files = {"l.csv": PLAIN + "t1,a,0\n"}
    with pytest.raises(InputError, match=r"l\.csv, row 6: worker 'a'.*row 2.*conflicts='first'"):
        read(files)
    assert {
        value for task, worker, value in answers(read(files, conflicts=rule)) if (task, worker) == ("t1", "a")
    } == kept


def test_a_task_without_features_is_an_error_until_an_option_settles_it():
    files = {"l.csv": PLAIN, "f.csv": "task,x,label\nt1,2.5,1\nt9,7,0\n"}
    with pytest.raises(InputError, match=r"l\.csv, row 4: task 't2'.*missing_features='drop'"):
        read(files, features="f.csv")
    assert list(read(files, features="f.csv", missing_features="drop").task_ids) == ["t1"]
    assert read(files, features="f.csv", missing_features="mean").features.tolist() == [[2.5, 2.5]]


def test_texts_from_a_file_and_from_a_column_give_the_same_features():
    inline = "task,worker,label,body\nt1,a,1,red fish\nt1,b,0,red fish\nt2,a,0,blue fish\nt2,b,0,blue fish\n"
    apart = read({"l.csv": PLAIN, "t.csv": "task,text\nt2,blue fish\nt1,red fish\n"}, texts="t.csv").features
    assert apart.shape == (3, 2)
    assert apart.tolist() == read({"l.csv": inline}, texts="body").features.tolist()


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"m.csv": "HITId,WorkerId,Answer.a,Answer.b\nh,w,1,0\nh,v,0,0\n"}, {}, r"`label`.*Answer\.a, Answer\.b"),
        ({"l.csv": "item,worker,label\n1,a,1\n"}, {}, "no column 'task'.*`task`"),
        ({"l.csv": PLAIN + ",a,1\n"}, {}, "row 6: 'task' is blank"),
        ({"l.csv": PLAIN}, {"positive": "2"}, "no answer is '2'"),
        (
            {"l.csv": PLAIN, "g.csv": "task,label\nt1,1\nt1,0\n"},
            {"gold": "g.csv"},
            r"g\.csv, row 3: task 't1' appears again",
        ),
        ({"l.csv": PLAIN, "g.csv": "task,label\nt1,maybe\n"}, {"gold": "g.csv"}, r"g\.csv, row 2: 'maybe'"),
        ({"l.csv": PLAIN, "g.csv": "task,label\n1,1\n"}, {"gold": "g.csv"}, "none of its tasks"),
        ({"l.csv": PLAIN, "g.csv": "task,label\nt1,\n"}, {"gold": "g.csv"}, "every answer is blank"),
        ({"l.csv": PLAIN}, {"gold": "gone.csv"}, "no such file"),
        (
            {"a.csv": EXPORTS["mturk.csv"], "b.csv": EXPORTS["mturk.csv"].replace("Submitted", "Rejected")},
            {},
            r"a\.csv, row 3: assignment 'a2'",
        ),
        ({"s.json": '{"a": 1}'}, {}, "not a Label Studio export"),
    ],
)
def test_ambiguous_or_wrong_input_names_the_cause(files, options, message):
    with pytest.raises(InputError, match=message):
        read(files, **options)


def test_ids_that_only_look_alike_are_kept_apart_with_a_warning():
    crowd = read({"l.csv": PLAIN + "t3,A,1\nt3,é,1\nt2,e\u0301,1\n"})
    assert list(crowd.worker_ids) == ["A", "a", "b", "é"]
    assert "'A' and 'a'" in crowd.warnings[0]


@needs_data
@pytest.mark.parametrize(
    ("name", "counts"), [("toloka_assignments.tsv", (750, 24)), ("appen_full_report.csv", (45, 33))]
)
def test_real_exports(name, counts):
    labels = read_crowd(DATA / "exports" / name, CrowdOptions()).labels
    assert (len(labels.task), labels.workers) == counts


@pytest.mark.parametrize(
    ("column", "first_row", "second_row", "kept", "doubt"),
    [
        ("time", "2026-03-02 00:00", "2026-02-05 00:00", 1, None),
        ("updated_at", "2026-03-02", "2026-02-05", 1, None),
        ("date", "02/03/2026", "25/02/2026", 1, None),
        ("created_at", "02/03/2026 10:00", "02/03/2026 09:00", 1, None),
        ("created_at", "02/03/2026 10:00", "05/02/2026 10:00", 0, "may be day first"),
        ("time", "40", "12", 0, "order of rows"),
        ("timestamp", "2026-03-02", "2026-03-02", 0, "order of rows"),
        ("other", "", "", 0, "order of rows"),
    ],
)
def test_the_last_answer_goes_by_time_or_says_what_decided(column, first_row, second_row, kept, doubt):
    text = f"task,worker,label,{column}\nt,a,1,{first_row}\nt,a,0,{second_row}\nt,b,1,{first_row}\n"
    crowd = read({"l.csv": text}, conflicts="last")
    assert crowd.labels.value.tolist() == [kept, 1]
    assert [doubt in warning for warning in crowd.warnings] == ([True] if doubt else [])


def test_the_digest_that_protects_a_paid_folder_is_that_of_earlier_releases():
    crowd = read({"l.csv": "task,worker,label\nt2,é,1\nt1,é,0\nt2,a,0\n"})
    numbers = np.array([0, 1, 1, 1, 0, 1], dtype=np.int64)  # each label's task, and then its worker
    assert crowd.digest == hashlib.sha256("t1\0t2\0a\0é".encode() + numbers.tobytes()).hexdigest()


@pytest.mark.parametrize("written", ["a ", "\ta", "a\xa0", "\u200ba"])
def test_one_untidy_id_among_plain_ones_is_cleaned(written):
    crowd = read({"l.csv": f"task,worker,label\nt1,a,1\nt1,b,0\nt2,b,0\nt2,{written},1\n"})
    assert crowd.worker_ids.tolist() == ["a", "b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["Ж", "£5", "→≥", "标注", "a\u200eb"])
def test_odd_characters_do_not_make_a_file_pass_for_another_encoding(name, encoding):
    Path("l.csv").write_text("task,worker,label\n" + "".join(f"{t},{name},1\n{t},0,0\n" for t in range(50)), encoding)
    assert read_crowd(["l.csv"], CrowdOptions()).worker_ids.tolist() == ["0", cleaned(name)]


def test_an_answer_that_a_later_download_rejects_is_not_paid():
    later = "task,worker,label,status\nt1,a,1.0,rejected\nt1,b,0,ok\nt2,a,1,rejected\nt2,b,0,rejected\nt2,b,0,ok\n"
    crowd = read({"old.csv": PLAIN + "t3,b,1\n", "new.csv": later})
    # Task t2 was done again: by a with another answer, and by b within one file.
    assert answers(crowd) == {("t1", "b", 0), ("t2", "a", 0), ("t2", "b", 0), ("t3", "b", 1)}
    assert crowd.turned_down.to_numpy().tolist() == [["t1", "a", "rejected"]]
    assert "rejected in another" in crowd.warnings[0]
