"""What each platform does to the same labels."""

import json

import numpy as np
import pandas as pd
import pytest

from simulator import InputError
from simulator.tables.platforms.samples import SAMPLE_PLATFORMS, sample_export
from tests.tables.reading import BASE, ROWS, TASKS, WORKERS, answers, gold, read, spelled, table

SAID = {(task, worker): label for task, worker, label in ROWS}
THREE = [(t, w, "maybe" if number % 5 == 0 else label) for number, (t, w, label) in enumerate(ROWS)]


def mturk(columns, cells, extra=()):
    rows = [(task, worker, *cells(label)) for task, worker, label in ROWS]
    return {"m.csv": table(f"HITId,WorkerId,{columns}", [*rows, *extra])}


def boxes(label):
    return str(label == "no").lower(), str(label == "yes").lower()


@pytest.mark.parametrize("platform", SAMPLE_PLATFORMS)
def test_a_sample_export_reads_back(platform):
    rows = pd.DataFrame(THREE[3:], columns=["task", "worker", "label"]).assign(seconds=7)
    crowd = read(dict([sample_export(platform, rows)]))
    assert (spelled(crowd), crowd.platform, crowd.dropped["blank"]) == (set(THREE[3:]), platform, 0)
    assert platform == "prolific" or set(crowd.seconds) == {7}


@pytest.mark.parametrize(
    "header",
    ["task,Worker Id,label", "Task ID,worker_id,Label", "HIT Id,Worker ID,Answer.x", "task,PROLIFIC_PID,label"],
)
def test_names_may_be_spaced_in_any_way(header):
    assert answers(read({"l.csv": table(header, ROWS)})) == BASE


@pytest.mark.parametrize("label", [None, "spam", "Answer.spam", "Answer.spam.1"])
def test_an_unanswered_hit_leaves_options_as_options(label):
    files = mturk("Answer.spam.0,Answer.spam.1", boxes, [("t01", "w6", "false", "false")])
    crowd = read(files, label=label)
    assert (answers(crowd), crowd.dropped["blank"]) == (BASE, 1)


@pytest.mark.parametrize("mark", [".", "_"])
def test_options_may_have_any_names(mark):
    names = ["maybe", "no", "yes"]
    rows = [(task, worker, *(int(label == name) for name in names)) for task, worker, label in THREE]
    header = "task,worker," + ",".join(f"kind{mark}{name}" for name in names)
    assert spelled(read({"l.csv": table(header, rows)}, label="kind")) == set(THREE)


def test_numbered_items_with_few_ticks_stay_items():
    ticks = np.random.default_rng(0).random((200, 3)) < 0.15
    rows = [(f"h{row // 2}", "ab"[row % 2], *map(int, ticked)) for row, ticked in enumerate(ticks)]
    crowd = read({"m.csv": table("HITId,WorkerId,Answer.spam_1,Answer.spam_2,Answer.spam_3", rows)})
    assert (len(crowd.labels.value), crowd.labels.value.sum()) == (600, ticks.sum())


def test_check_boxes_are_a_list_and_no_tick_is_an_answer():
    bird = iter(np.random.default_rng(0).random(len(ROWS)) < 0.5)
    files = mturk("Answer.seen.bird,Answer.seen.boat", lambda label: (next(bird), label == "yes"))
    assert answers(read(files, positive="boat")) == answers(read(files, label="seen.boat")) == BASE
    with pytest.raises(InputError, match="list of several"):
        read(files)


@pytest.mark.parametrize(
    ("form", "label"),
    [
        (lambda label: [{"spam": {"no": label == "no", "yes": label == "yes"}, "comments": "fine"}], None),
        (lambda label: [{"spam": {"0": label == "no", "1": label == "yes"}}], "Answer.taskAnswers"),
        (lambda label: [{"spam": {"label": label}, "rude": {"label": "no"}}], "spam"),
        (lambda label: {"spam": label, "rude": "no"}, "Answer.spam"),
        (lambda label: {"spam": label, "rude": "no"}, "Answer.taskAnswers.spam"),
    ],
)
def test_json_in_a_cell(form, label):
    assert answers(read(mturk("Answer.taskAnswers", lambda said: [json.dumps(form(said))]), label=label)) == BASE


def test_a_cell_of_json_that_is_cut_short_is_named():
    with pytest.raises(InputError, match=r"row 122: .* is not valid JSON"):
        read(mturk("Answer.taskAnswers", lambda said: [json.dumps([{"a": said}])], [("t01", "w6", '[{"a": "y')]))


def test_a_filled_reject_column_rejects():
    crowd = read(
        mturk("Answer.a,Approve,Reject", lambda label: (label, "x", ""), [("t01", "w6", "no", "", "careless")])
    )
    assert (answers(crowd), crowd.dropped["rejected"]) == (BASE, 1)


def test_a_rejected_row_loses_all_its_items():
    text = "HITId,WorkerId,Reject,Answer.q1,Answer.q2\nh,a,,1,0\nh,b,slow,1,1\nh,c,,0,0\n"
    assert answers(read({"m.csv": text})) == {("h#1", "a", 1), ("h#2", "a", 0), ("h#1", "c", 0), ("h#2", "c", 0)}


def test_numbered_tasks_keep_answers_as_items_though_one_is_always_ticked():
    rows = [(worker, f"p{hit}", f"q{hit}", hit % 2, 1 - hit % 2) for hit in range(20) for worker in "ab"]
    crowd = read({"l.csv": table("worker,task1,task2,label1,label2", rows)}, task="task")
    assert answers(crowd) == {label for w, p, q, first, second in rows for label in ((p, w, first), (q, w, second))}


@pytest.mark.parametrize(
    "header", ["id,annotator,seen,ground_truth", "subject_ids,user_name,annotations,gold_standard"]
)
def test_rows_marked_as_the_truth_are_gold_in_order_of_task(header):
    rows = [("t03", "expert", "no", True), *((*row, "") for row in ROWS), ("t01", "expert", "yes", True)]
    crowd = read({"l.csv": table(header, rows)})
    assert (answers(crowd), list(gold(crowd).items())) == (BASE, [("t01", 1), ("t03", 0)])


def test_picked_items_may_be_listed_by_their_ids():
    rows = [("h1", "a", "p", "q", "r", "r|p"), ("h1", "b", "p", "q", "r", "p"), ("h2", "a", "s", "t", "", "")]
    crowd = read({"m.csv": table("HITId,WorkerId,Input.id1,Input.id2,Input.id3,Answer.picked", rows)}, task="id")
    assert {(t, w) for t, w, picked in answers(crowd) if picked} == {("p", "a"), ("r", "a"), ("p", "b")}
    assert len(crowd.labels.value) == 8


def studio(choices, data=lambda task: {}):
    def annotation(worker, label):
        return {"completed_by": {"email": worker}, "result": [{"from_name": "c", "value": {"choices": choices(label)}}]}

    tasks = [
        {"id": task, "data": data(task), "annotations": [annotation(w, label) for t, w, label in ROWS if t == task]}
        for task in TASKS
    ]
    return {"s.json": json.dumps(tasks)}


def test_label_studio_keeps_gold_in_its_data():
    crowd = read(studio(lambda label: [label], lambda task: {"gold": {"t01": "yes", "t02": "no"}.get(task)}))
    assert (answers(crowd), gold(crowd)) == (BASE, {"t01": 1, "t02": 0})


def test_label_studio_with_several_choices():
    assert answers(read(studio(lambda label: ["cat, big", label]), positive="yes")) == BASE
    rows = [(t, w, label if w == "w2" else json.dumps({"choices": ["cat", label]})) for t, w, label in ROWS]
    assert answers(read({"s.csv": table("id,annotator,seen", rows)}, positive="yes")) == BASE


def test_a_task_column_called_ground_truth_marks_no_annotation():
    rows = [(task, worker, label, task == "t01") for task, worker, label in ROWS]
    assert answers(read({"s.csv": table("id,annotator,seen,ground_truth", rows)})) == BASE


def test_prolific_with_several_questions():
    header = "DataPoint_ID,Task_Type,Question,Annotator1_ID,Annotator1_Response,Annotator2_ID,Annotator2_Response"
    rows = [("d", "multiple_choice", "A boat?", "a", "yes", "b", "no"), ("d", "free_text", "Why?", "a", "hm", "b", "")]
    assert answers(read({"p.csv": table(header, rows)})) == {("d", "a", 1), ("d", "b", 0)}
    files = {"p.csv": table(header, [*rows, ("d", "multiple_choice", "A bird?", "a", "no", "b", "yes")])}
    assert answers(read(files, label="bird")) == {("d", "a", 0), ("d", "b", 1)}
    with pytest.raises(InputError, match=r"which question.*`label`.*A boat\?"):
        read(files)


def test_prodigy_with_options():
    rows = [{"_task_hash": t, "_annotator_id": w, "accept": [label], "answer": "accept"} for t, w, label in THREE]
    rows.append(rows[0] | {"_annotator_id": "w9", "answer": "reject"})
    assert spelled(read({"p.jsonl": "\n".join(map(json.dumps, rows))})) == set(THREE)


def test_a_survey_is_read_without_what_stands_beside_its_answers():
    header = "StartDate,Status,Duration (in seconds),Finished,Your Prolific ID,Country,consent," + ",".join(TASKS)
    rows = [["Start Date", *["Words"] * 36], ['{"ImportId":"startDate"}', *["{}"] * 36]]
    rows += [["2026-01-05", "0", 60, "1", w, "UK", "yes", *(SAID.get((t, w), "") for t in TASKS)] for w in WORKERS]
    crowd = read({"q.csv": table(header, rows)}, wide=True)
    assert (answers(crowd), crowd.platform, set(crowd.seconds)) == (BASE, "prolific", {3})
    assert "not paid: Finished, Country, consent." in crowd.warnings[0]


def test_a_survey_question_that_looks_like_a_task_is_warned_of():
    rows = [[worker, "yes", *(SAID.get((task, worker), "NA") for task in TASKS)] for worker in WORKERS]
    files = {"q.csv": table("who,fluent," + ",".join(TASKS), rows)}
    assert read(files, wide=True, worker="who").warnings[0].endswith("pass ignore=['fluent'].")
    assert answers(read(files, wide=True, worker="who", ignore="fluent")) == BASE
    assert answers(read(files, wide=True, worker="who", label="t")) == BASE


@pytest.mark.parametrize("key", ["", "picture", "id"])
def test_a_wide_table_keeps_its_ids_gold_and_texts(key):
    rows = [[t, *(SAID.get((t, w), "") for w in WORKERS), "yes" * (t == "t02"), f"about {t}"] for t in TASKS]
    crowd = read({"w.csv": table(f"{key},{','.join(WORKERS)},gold,body", rows)}, wide=True, texts="body")
    assert (answers(crowd), gold(crowd), crowd.features.shape[1], crowd.warnings) == (BASE, {"t02": 1}, 30, [])


def test_wide_json():
    document = {task: {worker: SAID.get((task, worker)) for worker in WORKERS} for task in TASKS}
    assert answers(read({"w.json": json.dumps(document)}, wide=True)) == BASE
    with pytest.raises(InputError, match="wide=True"):
        read({"w.json": json.dumps(document)})


@pytest.mark.parametrize(
    ("entry", "options"),
    [
        (lambda said: {"text": "x", **said}, {"wide": True}),
        (lambda said: {worker: {"label": label, "seconds": 3} for worker, label in said.items()}, {"wide": True}),
        (lambda said: {"annotators": ",".join(said), "annotations": said}, {"wide": True}),
        (lambda said: {"votes": [{"annotator_id": worker, "label": label} for worker, label in said.items()]}, {}),
        (lambda said: {"workers": list(said), "labels": list(said.values())}, {}),
        (lambda said: {"who": ",".join(said), "what": ",".join(said.values())}, {"worker": "who", "label": "what"}),
    ],
)
def test_answers_nested_in_each_task(entry, options):
    document = {task: entry({worker: label for t, worker, label in ROWS if t == task}) for task in TASKS}
    assert answers(read({"w.json": json.dumps(document)}, **options)) == BASE


def test_a_wide_table_that_could_lie_either_way_is_refused():
    files = {"w.csv": table("name," + ",".join(TASKS), [[w, *(SAID.get((t, w), "") for t in TASKS)] for w in WORKERS])}
    with pytest.raises(InputError, match="rows='worker' if 'w1', 'w2', 'w3' are workers"):
        read(files, wide=True)
    assert answers(read(files, rows="worker")) == BASE
    assert answers(read(files, wide=True, worker="name")) == BASE


def test_numbered_questions_with_different_answers_are_not_items():
    files = mturk("Answer.Q1,Answer.Q2", lambda label: (label, {"yes": "sure", "no": "unsure"}[label]))
    with pytest.raises(InputError, match=r"Choose from: Answer\.Q1, Answer\.Q2"):
        read(files)
    crowd = read(files, label="Q1")
    assert (answers(crowd), crowd.warnings) == (BASE, [])


@pytest.mark.parametrize("worker", [None, "worker", "worker_1"])
def test_a_worker_column_beside_each_answer(worker):
    rows = [[task, *(cell for t, *cells in ROWS if t == task for cell in cells)] for task in TASKS]
    header = "task," + ",".join(f"worker_{seat},label_{seat}" for seat in range(1, 5))
    assert answers(read({"l.csv": table(header, rows)}, worker=worker)) == BASE


def test_options_may_say_yes_and_no():
    assert (
        answers(read(mturk("Answer.a.0,Answer.a.1", lambda label: ({"yes": "no", "no": "yes"}[label], label)))) == BASE
    )


def test_lists_of_different_lengths_are_refused():
    with pytest.raises(InputError, match=r"row 2: .*different lengths"):
        read({"p.csv": table("task,annotators,labels", [("t", "a,b,c", "1,0")])})


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("task,worker,label,seconds\nt1,b,1,4.5\nt1,a,0,\nt2,a,0,0:01:02\n", [np.nan, 4.5, 62]),
        ("HITId,WorkerId,WorkTimeInSeconds,Answer.q1,Answer.q2\nh,a,30,1,0\nh,b,8,1,\n", [15, 8, 15]),
        ("task,worker,label,started,submitted\nt,a,1,46000.5,46000.75\nt,b,0,46000,46001\n", [21_600, 86_400]),
        ("id,annotator,lead_time,seen\n1,a,2.5,yes\n1,b,3,no\n", [2.5, 3]),
        (
            "HITId,WorkerId,AcceptTime,SubmitTime,Answer.q\n"
            "h,a,Sun Mar 10 01:59:50 PST 2019,Sun Mar 10 03:00:10 PDT 2019,1\nh,b,,,0\n",
            [20, np.nan],
        ),
        (
            "_unit_id,_worker_id,_started_at,_created_at,seen\n1,a,3/2/2016 17:56:00,3/2/2016 17:57:00,1\n"
            "1,b,3/2/2016 17:56:00,3/2/2016 17:56:10,0\n2,a,3/2/2016 17:56:00,3/2/2016 17:57:00,0\n",
            [30, 10, 30],
        ),
        (
            "ASSIGNMENT:task_id,ASSIGNMENT:worker_id,ASSIGNMENT:started,ASSIGNMENT:submitted,OUTPUT:x\n"
            "1,a,2023-09-29T06:44:05.5,2023-09-29T06:44:08,1\n1,b,2023-09-29T06:44:05,2023-09-29T06:45:05,0\n",
            [2.5, 60],
        ),
    ],
)
def test_time_is_shared_among_the_answers_of_a_row_or_a_page(text, seconds):
    np.testing.assert_allclose(read({"l.csv": text}).seconds, seconds)


def test_each_label_knows_its_assignment():
    crowd = read({"m.csv": "HITId,WorkerId,AssignmentId,Answer.q\nh2,a,A3,1\nh1,b,A1,0\nh1,a,A2,0\n"})
    assert (crowd.assignment_of.tolist(), crowd.seconds) == (["A2", "A1", "A3"], None)
    assert read({"m.csv": "HITId,WorkerId,Answer.q\nh,a,1\n", "p.csv": "task,worker,label\nh,b,0\n"}).platform is None


def test_the_last_answer_is_the_latest_across_files():
    header = "HITId,WorkerId,SubmitTime,Answer.q\n"
    files = {
        "new.csv": header + "h,a,Fri Mar 01 09:00:00 PST 2019,1\nh,b,Fri Mar 01 09:00:00 PST 2019,0\n",
        "old.csv": header + "h,a,Wed Feb 27 09:00:00 PST 2019,0\n",
    }
    assert answers(read(files, conflicts="last")) == {("h", "a", 1), ("h", "b", 0)}


@pytest.mark.parametrize("name", ["is_rude[{}]", "is_rude [{}]", "is_rude/{}", "is_rude={}", "is_rude ({})"])
@pytest.mark.parametrize("options", [("0", "1"), ("no", "yes")])
def test_options_may_be_set_off_by_any_usual_mark(name, options):
    rows = [(task, worker, int(label == "no"), int(label == "yes")) for task, worker, label in ROWS]
    files = {"l.csv": table("task,worker," + ",".join(map(name.format, options)), rows)}
    assert answers(read(files, label="is_rude")) == BASE


def lettered(no, yes):
    ticks = np.random.default_rng(0).integers(2, size=(40, 3))
    rows = [(f"h{row // 2}", "vw"[row % 2], *([no, yes][tick] for tick in own)) for row, own in enumerate(ticks)]
    items = {(f"h{row // 2}#{'abc'[item]}", "vw"[row % 2], tick) for (row, item), tick in np.ndenumerate(ticks)}
    return {"m.csv": table("HITId,WorkerId,Answer.q_a,Answer.q_b,Answer.q_c", rows)}, items


@pytest.mark.parametrize(("said", "positive"), [(("no", "yes"), None), (("cat", "dog"), "dog"), ((0, 1), "true")])
def test_items_may_have_letters(said, positive):
    files, items = lettered(*said)
    assert answers(read(files, label="q", positive=positive)) == items
    (warning,) = read(files, label="q_a", positive=positive).warnings
    assert "Answer.q_b, Answer.q_c are not paid." in warning
    assert warning.endswith("pass label='q'.")


def test_columns_that_may_be_items_or_options_are_asked_about():
    files, items = lettered("false", "true")
    with pytest.raises(InputError, match=r"a task, pass positive='true'.*positive='a'"):
        read(files, label="q")
    assert answers(read(files, label="q", positive="a")) == {(t[:-2], w, v) for t, w, v in items if t[-1] == "a"}


@pytest.mark.parametrize("name", ["model_pred", "gt", "Expected", "correct_answer", "y_true", "gpt-4o"])
def test_the_truth_or_a_models_column_is_no_worker(name):
    rows = [[t, *(SAID.get((t, w), "") for w in WORKERS), "yes"] for t in TASKS]
    crowd = read({"w.csv": table(f"task,{','.join(WORKERS)},{name}", rows)}, wide=True)
    assert answers(crowd) == BASE
    assert f"not paid: {name}." in crowd.warnings[0]


def test_a_full_column_among_sparse_ones_is_warned_of():
    rows = [[t, *("01"[t % 2] * (t % 3 == w) for w in range(3)), t % 2] for t in range(30)]
    (warning,) = read({"w.csv": table("task,ann,bob,cy,oracle", rows)}, wide=True).warnings
    assert "oracle counts as a worker" in warning
