"""Nested exports, in the shapes that their makers' own code and documents give them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from simulator import InputError
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions
from tests.tables.reading import BASE, ROWS, WORKERS, answers, by_task, export, gold, read, spelled, table


def lines(records):
    return "\n".join(map(json.dumps, records))


def save(records, name):
    frame = pd.DataFrame(records)
    if name.endswith(".json"):
        frame.to_json(name, orient="records")
    elif name.endswith(".parquet"):
        frame.to_parquet(name)
    else:
        frame.to_csv(name, index=False)


def labelbox():
    def label(worker, said):
        ticks = [
            {"name": name, "value": name, "classifications": []} for name in ["sky", "boat"][: 1 + (said == "yes")]
        ]
        questions = [
            {"name": "Is it ok?", "value": "is_it_ok", "radio_answer": {"name": said, "value": said}},
            {"name": "Colour", "value": "colour", "radio_answer": {"name": "red", "value": "red"}},
            {"name": "Seen", "value": "seen", "checklist_answers": ticks},
        ]
        return {
            "label_details": {"created_by": worker, "reviews": [{"reviewed_by": "boss"}]},
            "performance_details": {"seconds_to_create": 9, "skipped": False},
            "annotations": {"objects": [], "classifications": questions},
        }

    records = []
    for number, (task, pairs) in enumerate(by_task().items()):
        labels = [label(*pair) | {"id": task + pair[0]} for pair in pairs]
        project = {"labels": labels, "project_details": {"workflow_history": [{"created_by": "boss"}]}}
        records.append({"data_row": {"id": task}, "projects": {f"project{number % 2}": project}})
    records.append({"data_row": {"id": "unlabelled"}, "projects": {"project0": {"labels": []}}})
    return {"l.ndjson": lines(records)}


@pytest.mark.parametrize(
    "options",
    [
        {"worker": "label_details.created_by", "label": "Is it ok?.radio_answer.name"},
        {"worker": "labels.created_by", "label": "Is it ok?.radio_answer.value", "task": "data_row.id"},
        {
            "worker": "projects.*.labels[].label_details.created_by",
            "label": "checklist_answers.name",
            "positive": "boat",
        },
    ],
)
def test_a_path_reaches_one_question_of_several(options):
    crowd = read(labelbox(), **options)
    assert (answers(crowd), set(crowd.seconds), crowd.warnings) == (BASE, {9}, [])
    assert "Colour" in crowd.accounts[0].unpaid_questions


def test_a_path_that_fits_two_questions_is_refused():
    with pytest.raises(InputError, match=r"any of Is it ok\?\.radio_answer\.name, Colour\.radio_answer\.name"):
        read(labelbox(), worker="label_details.created_by", label="radio_answer.name")


@pytest.mark.parametrize("name", ["l.json", "l.parquet", "l.csv"])
def test_any_nesting_needs_only_paths(name):
    records = [
        {
            "id": task,
            "label": "majority",
            "work": {"votes": [{"id": task + w, "by": {"name": w}, "said": {"a": a}} for w, a in pairs]},
        }
        for task, pairs in by_task().items()
    ]
    save(records, name)
    for task in (None, "id"):
        crowd = read_crowd(name, CrowdOptions(task=task, worker="work.votes.by.name", label="work.votes.said.a"))
        assert answers(crowd) == BASE


def test_a_record_may_be_a_worker_who_lists_their_tasks():
    records = [{"pid": w, "trials": [{"item": t, "said": a} for t, own, a in ROWS if own == w]} for w in WORKERS]
    for document in records, {"study": "pilot", "people": records}:
        assert answers(read({"l.json": json.dumps(document)}, worker="pid", task="trials.item", label="said")) == BASE


def test_of_two_lists_of_workers_the_other_is_named():
    def listed(pairs):
        return [{"worker": worker, "label": label} for worker, label in pairs]

    records = [
        {"id": task, "drafts": listed([("w1", "no")]), "votes": listed(pairs)} for task, pairs in by_task().items()
    ]
    files = {"l.jsonl": lines([record | {"drafts": record["drafts"] + listed([("w2", "yes")])} for record in records])}
    assert "and not those in 'votes'" in read(files).warnings[0]
    assert answers(read(files, label="votes.label")) == BASE


@pytest.mark.parametrize("place", ["job/iteration-1/{}/2026-02-01_10-00-00.json", "job/{}.json", "job/{}/output.json"])
def test_a_file_for_each_task(place):
    for task, pairs in by_task().items():
        content = [{"workerId": w, "answerContent": {"ok": {"yes": a == "yes", "no": a == "no"}}} for w, a in pairs]
        path = Path(place.format(task))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            json.dumps({"humanAnswers": content, "loop": "x"} if "output" in place else {"answers": content})
        )
    for label in ("ok", "answerContent.ok"):
        assert answers(read_crowd("job", CrowdOptions(label=label))) == BASE


def test_folders_of_one_name_in_two_jobs_are_two_tasks():
    for job in "ab":
        Path(job, "7").mkdir(parents=True)
        Path(job, "7/r.json").write_text(json.dumps({"answers": [{"workerId": w, "label": 1} for w in "vw"]}))
    assert read_crowd(["a", "b"], CrowdOptions()).task_ids.tolist() == ["a/7", "b/7"]
    assert set(export("sagemaker", label="crowd-classifier").seconds) == {12}


def argilla_flat(task, responses):
    users, values, statuses = map(list, zip(*responses, strict=True))
    lists = {"ok.responses": values, "ok.responses.users": users, "ok.responses.status": statuses}
    return {"id": task, "status": "completed", "ok.suggestion": "yes"} | lists


def argilla_listed(task, responses):
    listed = [{"user_id": user, "value": value, "status": status} for user, value, status in responses]
    return {"text": "x", "ok": listed, "ok-suggestion": "yes", "external_id": task, "metadata": "{}"}


def argilla_columnar(task, responses):
    return {
        "ok": dict(zip(["user_id", "value", "status"], map(list, zip(*responses, strict=True)), strict=True)),
        "external_id": task,
    }


def argilla_by_user(task, responses):
    listed = [
        {"user_id": user, "values": {"ok": {"value": value}}, "status": status} for user, value, status in responses
    ]
    return {"fields": {"text": "x"}, "responses": listed, "external_id": task}


@pytest.mark.parametrize("shape", [argilla_flat, argilla_listed, argilla_columnar, argilla_by_user])
@pytest.mark.parametrize("name", ["a.json", "a.parquet", "a.csv"])
def test_argillas_shapes_need_no_options_and_pay_no_drafts(shape, name):
    records = [shape(task, [(w, a, "submitted") for w, a in pairs]) for task, pairs in by_task().items()]
    records += [
        shape("t31", [("w1", "yes", "draft")]),
        shape("t32", [("w1", None, "discarded"), ("w2", "no", "draft")]),
    ]
    save(records, name)
    crowd = read_crowd(name, CrowdOptions())
    assert (answers(crowd), crowd.dropped["rejected"], crowd.platform) == (BASE, 3, "argilla")


def test_argilla_with_several_questions_and_no_ids():
    records = []
    for pairs in by_task().values():
        responses = {
            "ok": [{"value": a, "user_id": w} for w, a in pairs],
            "stars": [{"value": 3, "user_id": w} for w, _ in pairs],
        }
        records.append({"id": None, "fields": {"gold": pairs[0][1]}, "responses": responses, "suggestions": {}})
    with pytest.raises(InputError, match="Choose from: ok, stars"):
        read({"r.json": json.dumps(records)})
    crowd = read({"r.json": json.dumps(records)}, label="ok")
    assert {(f"t{int(task):02}", worker, value) for task, worker, value in answers(crowd)} == BASE
    assert (crowd.accounts[0].numbered, crowd.accounts[0].unpaid_questions, len(gold(crowd))) == ("task", ["stars"], 30)


@pytest.mark.parametrize("name", ["s.csv", "s.json"])
def test_label_studios_taxonomy_and_history(name):
    paths = {"yes": ["animal", "dog"], "no": ["plant"]}
    rows = [
        {"id": t, "annotator": w, "annotation_id": n, "kind": [{"taxonomy": [paths[a]]}], "history": [{"id": n}]}
        for n, (t, w, a) in enumerate(ROWS)
    ]
    cells = [[cell if isinstance(cell, str) else json.dumps(cell) for cell in row.values()] for row in rows]
    crowd = read(
        {name: table(",".join(rows[0]), cells) if name == "s.csv" else json.dumps(rows)}, positive="animal > dog"
    )
    assert spelled(crowd) == {(t, w, " > ".join(paths[a])) for t, w, a in ROWS}
    assert "export it as JSON" in crowd.notes[0]


def test_label_studio_takes_paths_into_its_json_too():
    by_path = export("studio_pairwise.json", worker="annotations.completed_by", label="result.value.selected")
    assert answers(by_path) == answers(export("studio_pairwise.json"))
    assert export("studio_pairwise.json", task="data.a").task_ids[0] == "x0"


@pytest.mark.parametrize(
    ("record", "options"),
    [
        (lambda t, w, a: {"task": t, "worker": w, "q1": a, "meta": {"q": "other"}}, {"label": "q"}),
        (lambda t, w, a: {"task": t, "worker1": w, "label1": a, "clicks": [{"x": 1}]}, {"label": "label1"}),
        (lambda t, w, a: {"task": t, "worker": w, "label": a, "meta": {"checks": [{"annotator": "model"}]}}, {}),
        (
            lambda t, w, a: {
                "subject_ids": t,
                "user_name": w,
                "annotations": [{"task": "T0", "task_label": "?", "value": a}],
            },
            {"label": "T0"},
        ),
    ],
)
def test_a_flat_record_stays_flat_whatever_else_it_nests(record, options):
    crowd = read({"l.jsonl": lines([record(*row) for row in ROWS])}, **options)
    assert {(task.removesuffix("#1"), worker, value) for task, worker, value in answers(crowd)} == BASE


def test_users_and_values_alone_are_not_argilla():
    votes = [{"user_id": "a", "value": 1, "status": "ok"}, {"user_id": "b", "value": 0, "status": "ok"}]
    votes.append({"user_id": "c", "value": 1, "status": "rejected"})
    crowd = read({"l.json": json.dumps([{"id": "t", "votes": votes}])}, worker="user_id", label="value")
    assert (answers(crowd), crowd.platform) == ({("t", "a", 1), ("t", "b", 0)}, None)


def test_where_each_record_is_a_worker_the_refusal_lists_the_path_to_the_task():
    records = [
        {"user": {"id": worker}, "answers": [{"item": t, "said": a} for t, w, a in ROWS if w == worker]}
        for worker in sorted({worker for _, worker, _ in ROWS})
    ]
    files = {"l.jsonl": lines(records)}
    with pytest.raises(InputError, match=r"where to find the task.*answers\.item"):
        read(files, worker="user.id", label="answers.said")
    assert answers(read(files, worker="user.id", label="answers.said", task="answers.item")) == BASE
