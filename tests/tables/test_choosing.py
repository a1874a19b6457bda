"""The options that say which rows, columns and workers to read, and what identifies a task."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

from simulator import InputError
from simulator.report.words.reading import reading_section
from simulator.summaries.reading import reading_summary
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms.prodigy import sessions_of
from tests.tables.reading import BASE, CASES, ROWS, TASKS, WORKERS, answers, export, gold, read, table

SAID = {(task, worker): label for task, worker, label in ROWS}
PLAIN = table("task,worker,label", ROWS)
WITHOUT_W2 = {label for label in BASE if label[1] != "w2"}
IN_PARTS = table("page,line,worker,label", [(task[1], task[2], worker, label) for task, worker, label in ROWS])


def rejoined(crowd):
    return {("t" + task.replace("|", ""), worker, value) for task, worker, value in answers(crowd)}


@pytest.mark.parametrize("known", ["line,page,label\n1,0,yes\n2,1,no\n", "task,label\n0|1,yes\n1|2,no\n"])
def test_gold_is_matched_to_a_task_of_several_columns(known):
    crowd = read({"l.csv": IN_PARTS, "g.csv": known}, task=["page", "line"], gold="g.csv")
    assert (rejoined(crowd), gold(crowd)) == (BASE, {"0|1": 1, "1|2": 0})


def test_gold_that_has_only_a_part_of_the_task_is_refused():
    with pytest.raises(InputError, match=r"needs all the columns that identify a task \(page, line\)"):
        read({"l.csv": IN_PARTS, "g.csv": "page,label\n0,yes\n"}, task=["page", "line"], gold="g.csv")


def test_different_parts_never_make_one_id():
    rows = [(*parts, worker, 1) for parts in [("a|b", "c"), ("a", "b|c"), ("a", ""), ("", "a")] for worker in "vw"]
    assert read({"l.csv": table("x,y,worker,label", rows)}, task=["x", "y"]).labels.tasks == 4


def test_a_wide_table_and_a_row_of_items_may_have_tasks_in_parts():
    rows = [[task[1], task[2], *(SAID.get((task, worker), "") for worker in WORKERS)] for task in TASKS]
    assert (
        rejoined(read({"w.csv": table("page,line," + ",".join(WORKERS), rows)}, wide=True, task=["page", "line"]))
        == BASE
    )
    items = "book,id1,id2,worker,label1,label2\nA,p,q,v,1,0\nA,q,p,w,1,1\n"
    expected = {("A|p", "v", 1), ("A|q", "v", 0), ("A|q", "w", 1), ("A|p", "w", 1)}
    assert answers(read({"l.csv": items}, task=["book", "id"])) == expected


def test_tolokas_inputs_match_gold_too():
    Path("g.csv").write_text("story,ask,label\nStory 0,effect,1\n")
    assert gold(export("toloka_no_task_id.tsv", gold="g.csv")) == {"effect|Story 0": 1}


@pytest.mark.parametrize(
    "where", [["phase=main", "Phase = EXTRA"], ["phase!=practice", "phase!="], ["phase!=practice", "ok=1.0"]]
)
def test_conditions_on_one_column_mean_either_and_on_two_mean_both(where):
    rows = [(*row, "extra" if row[0] == "t05" else "main", 1) for row in ROWS]
    rows += [("p", "w1", "yes", "practice", 1), ("q", "w1", "yes", "", 0)]
    crowd = read({"l.csv": table("task,worker,label,phase,ok", rows)}, where=where)
    assert (answers(crowd), crowd.dropped["filtered"], crowd.warnings) == (BASE, 2, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "worker"}, "'worker' is no condition"),
        ({"where": "wroker=w1"}, "no column 'wroker'.*Did you mean 'worker'"),
        ({"where": "label=yse"}, "no row has 'yse' in 'label'.*Did you mean 'yes'"),
        ({"rows": "people"}, "'people' is not known"),
        ({"rows": "worker", "task": "id"}, "Leave out `task`"),
        ({"task": ["task", "label"]}, "cannot be both the task and the label"),
    ],
)
def test_a_mistaken_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        read({"l.csv": PLAIN}, **options)


def test_a_condition_or_a_pattern_that_catches_nothing_is_warned_of():
    first, second = read({"l.csv": PLAIN}, where="worker!=W 2", ignore="note*").warnings
    assert "no row has 'W 2' in 'worker'" in first
    assert "no column fits ignore='note*'" in second


def test_a_condition_may_leave_nothing_of_one_file():
    files = {"a.csv": PLAIN, "b.csv": "task,worker,label\nt01,guest,yes\n"}
    crowd = read(files, where="worker!=guest")
    assert (answers(crowd), crowd.dropped["filtered"], crowd.warnings) == (BASE, 1, [])


def test_a_survey_keeps_its_row_numbers_when_rows_are_left_out():
    rows = [["preview", "yes", "no", *["yes"] * 30]]
    rows += [["link", "yes", "no", *(SAID.get((task, worker), "") for task in TASKS)] for worker in WORKERS]
    files = {"s.csv": table("channel,warm-up [1],Warm-up [2]," + ",".join(TASKS), rows)}
    crowd = read(files, rows="worker", where="channel!=preview", ignore=["warm-up [*]", "channel"])
    assert answers(crowd) == {(task, str(WORKERS.index(worker) + 2), value) for task, worker, value in BASE}
    assert (crowd.accounts[0].numbered, crowd.warnings) == ("worker", [])


def test_json_that_could_lie_either_way_is_warned_of():
    people = dict(zip(WORKERS, ["ana", "bo", "cy", "di", "ed", "flo"], strict=True))
    document = {name: {t[1:]: label for t, w, label in ROWS if w == worker} for worker, name in people.items()}
    (warning,) = read({"k.json": json.dumps(document)}, wide=True).warnings
    assert "are taken for workers, and 'ana', 'bo', 'cy' for tasks" in warning
    crowd = read({"k.json": json.dumps(document)}, wide=True, rows="worker", ignore="3*")
    assert answers(crowd) == {(t[1:], people[w], value) for t, w, value in BASE if t != "t30"}
    assert not crowd.warnings


def test_workers_who_share_a_heading_are_refused():
    with pytest.raises(InputError, match=r"\['ann'\] are repeated"):
        read({"w.csv": "task,ann,ann,bob\nt1,1,0,1\nt2,0,1,1\n"}, wide=True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.txt", "w2"),
        ("x.txt", "w2\nw9\n"),
        ("x.txt", "w9, w2\n"),
        ("x.json", '["w2"]'),
        ("x.csv", "worker,labels,skill\nw2,30,0.1\n"),
        ("x.csv", "Submission id,Participant id,Status\ns1,w1,APPROVED\ns2,w2,REJECTED\ns3,w3,AWAITING REVIEW\n"),
    ],
)
def test_excluded_workers_are_neither_paid_nor_used(name, text):
    crowd = read({"l.csv": PLAIN, name: text}, exclude=name)
    assert (answers(crowd), crowd.dropped["excluded"], crowd.warnings) == (WITHOUT_W2, len(BASE - WITHOUT_W2), [])
    assert set(crowd.turned_down.itertuples(index=False)) == {(t, w, "excluded") for t, w, _ in BASE - WITHOUT_W2}


@pytest.mark.parametrize(
    ("text", "warning"), [("worker,labels\n", None), ("", None), ("W2\nw3", "differently: 'w2'"), ("x", "Nobody")]
)
def test_a_list_that_is_empty_or_misses_its_mark(text, warning):
    crowd = read({"l.csv": PLAIN, "x.csv": text}, exclude="x.csv")
    assert "w2" in crowd.worker_ids
    assert [warning in said for said in crowd.warnings] == ([True] if warning else [])


def test_an_id_that_our_own_block_list_guards_is_excluded():
    files = {"l.csv": PLAIN.replace("w2", "@bo"), "x.csv": "worker,labels\n'@bo,3\n"}
    assert answers(read(files, exclude="x.csv")) == WITHOUT_W2
    assert answers(read_crowd("l.csv", CrowdOptions(exclude=pd.DataFrame({"worker": ["@bo"]})))) == WITHOUT_W2


def test_a_status_that_describes_the_item_is_warned_of():
    files = {"l.csv": table("task,worker,label,status", [(*row, "rejected" * (row[0] < "t04")) for row in ROWS])}
    (warning,) = read(files).warnings
    assert warning.startswith("l.csv: 12 answers are dropped as rejected")
    assert warning.endswith("pass ignore='status'.")
    assert answers(read(files, ignore="status")) == BASE
    by_worker = read({"l.csv": table("task,worker,label,status", [(*r, "rejected" * (r[1] == "w2")) for r in ROWS])})
    assert (answers(by_worker), by_worker.warnings) == (WITHOUT_W2, [])


def test_files_that_share_ids_but_not_texts_are_warned_of():
    files = {}
    for worker in WORKERS:
        own = [(f"about {task}", label) for task, author, label in ROWS if author == worker]
        files[f"{worker}.csv"] = table("id,text,label", [(number, *row) for number, row in enumerate(own)])
    (warning,) = read(files, worker_per_file=True).warnings
    assert "ids whose texts differ" in warning
    assert warning.endswith("pass task='text'.")
    assert answers(read(files, worker_per_file=True, task="text")) == {(f"about {t}", w, v) for t, w, v in BASE}


def test_a_session_may_hold_hyphens_as_a_dataset_may():
    ids = ["ner-v2-ana", "ner-v2-bo", "ner-v2-mary-jo", "ner-ana", "ner-bo", "2026-02-01_10-00-00", "solo"]
    assert list(sessions_of(ids).values()) == ["ana", "bo", "mary-jo", "ana", "bo", "2026-02-01_10-00-00", "solo"]


def test_prolifics_ids_behind_a_dataset_are_warned_of():
    rows = [{"_task_hash": t, "_annotator_id": "set-" + w[1] * 24, "answer": label} for t, w, label in ROWS]
    files = {"p.jsonl": "\n".join(map(json.dumps, rows))}
    assert "Prolific will not know" in read(files).warnings[0]
    assert answers(read(files, session_only=True)) == {(t, w[1] * 24, value) for t, w, value in BASE}


def test_a_folder_stands_for_its_tables_but_not_for_the_side_tables():
    Path("job/more").mkdir(parents=True)
    Path("job/a.csv").write_text(table("task,worker,label", ROWS[:50]))
    Path("job/more/b.csv").write_text(table("task,worker,label", ROWS[50:]))
    for name in ("README.md", ".hidden.csv", "gold.csv"):
        Path("job", name).write_text("task,label\nt01,yes\n")
    crowd = read_crowd("job", CrowdOptions(gold="job/gold.csv"))
    assert (answers(crowd), gold(crowd), crowd.name) == (BASE, {"t01": 1}, "job")


def test_a_declared_scale_needs_no_positive_and_has_no_rare_class():
    Path("l.csv").write_text(PLAIN.replace("yes", "good").replace("no", "poor"))
    crowd = read_crowd("l.csv", CrowdOptions(), scale=["poor", "fair", "Good"])
    assert (crowd.class_counts, crowd.warnings) == ({"poor": 70, "fair": 0, "good": 50}, [])


def test_the_reading_is_told_in_words():
    rows = [(*row, number % 3, len(row[0])) for number, row in enumerate(ROWS)] + [("t01", "w9", "", 1, 3)]
    crowd = read({"l.csv": table("task,worker,label,sure,size", rows)})
    assert reading_section(reading_summary(crowd)).paragraphs == [
        "l.csv was read as a plain table. Workers come from 'worker', tasks from 'task', and answers from 'label'.",
        "Workers: 6, such as 'w1', 'w4' and 'w6'.",
        "Tasks: 30, such as 't01', 't16' and 't30'.",
        "Answers: 120, such as 'no' and 'yes'.",
        "Answers in each class: 'no' 70 and 'yes' 50.",
        "Dropped and not paid: 1 answer left blank.",
        "Other questions, which are not paid: 'sure'.",
    ]
    assert export("prolific_two_questions.csv", label="safer").accounts[0].unpaid_questions == ["Which is clearer"]
    assert export("studio_pairwise_and_rating.json", label="sure").accounts[0].unpaid_questions == ["pw"]


def test_the_rerun_command_reads_the_same_labels(crowdeq):
    Path("x.txt").write_text("flo")
    tasks = [word for column in ("question_id", "turn", "model_a", "model_b") for word in ("--task", column)]
    reading = [*tasks, "--worker", "judge", "--label", "winner", "--where", "judge!=ed", "--exclude", "x.txt"]
    first = crowdeq("pay", CASES / "exports/pairs_composite.jsonl", *reading, "--no-plots", "--out", "first")
    assert first.status == 0, first.err
    summary = json.loads(Path("first/summary.json").read_text())
    rerun = [word.replace("scenario.yaml", "first/scenario.yaml") for word in shlex.split(summary["rerun"])[1:]]
    assert crowdeq(*rerun, "--no-plots", "--out", "again").status == 0
    again = json.loads(Path("again/summary.json").read_text())
    assert again["counts"] == summary["counts"]
    assert (again["counts"]["workers"], again["counts"]["tasks"]) == (4, 30)
