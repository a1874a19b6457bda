"""Someone who does as each refusal and warning says must arrive at the right reading."""

import json
import re

import pytest

from simulator import InputError
from simulator.spelling import options_spelled
from tests.tables.reading import export

YES_NO = (120, 6, 30, {"no": 74, "yes": 46})
PREFERENCES = (120, 6, 30, {"A": 34, "B": 34, "tie": 52})
BATTLES = (120, 6, 30, {"model_a": 34, "model_b": 34, "tie": 52})
TRIALS = (120, 6, 20, {"0": 67, "1": 53})
BY_WORKER = (360, 12, 30, {"no": 149, "yes": 211})

# Each case has the options that the user starts with, and those that they choose if a message offers the choice.
CASES = [
    ("base_yes_no.csv", {}, {}, YES_NO),
    ("keyed_by_worker.json", {}, {"wide": True}, BY_WORKER),
    ("keyed_by_worker.json", {"wide": True, "rows": "worker"}, {}, BY_WORKER),
    ("qualtrics_list_choice.csv", {}, {"wide": True}, (192, 10, 24, {"1": 37, "2": 60, "3": 42, "4": 53})),
    ("argilla_hub.parquet", {}, {}, PREFERENCES),
    ("argilla_hub.parquet", {"worker": "better.responses.users", "label": "better.responses"}, {}, PREFERENCES),
    ("argilla_records.json", {}, {}, PREFERENCES),
    ("argilla_records.json", {"worker": "better.user_id", "label": "responses.better.value"}, {}, PREFERENCES),
    ("studio_pairwise_and_rating.json", {}, {"label": "pw"}, (80, 6, 20, {"left": 39, "right": 41})),
    ("studio_pairwise.json", {}, {}, (120, 6, 30, {"left": 65, "right": 55})),
    ("studio_pairwise.json", {"positive": "left"}, {}, (120, 6, 30, {"left": 65, "right": 55})),
    ("studio_min_ticks.json", {"positive": "boat"}, {}, (120, 6, 30, {"not boat": 74, "boat": 46})),
    ("jspsych_trials.csv", {}, {"label": "response"}, TRIALS),
    ("jspsych_trials.csv", {"task": "stimulus", "label": "response"}, {}, TRIALS),
    ("prodigy_two_datasets.jsonl", {}, {}, (120, 6, 30, {"reject": 74, "accept": 46})),
    ("charset_in_a_cell.csv", {}, {}, YES_NO),
    ("thousands.csv", {}, {}, (120, 6, 30, {"10": 30, "100": 8, "1,000": 51, "10,000": 31})),
    ("pairs_composite.jsonl", {}, {"worker": "judge", "task": "question_id", "label": "winner"}, BATTLES),
    ("pairs_composite.jsonl", {"worker": "judge", "label": "winner", "task": "turn", "conflicts": "last"}, {}, BATTLES),
    ("toloka_no_task_id.tsv", {}, {}, (120, 6, 30, {"0": 47, "1": 73})),
    ("studio_projects", {}, {}, (90, 3, 30, {"no": 51, "yes": 39})),
    ("prolific_two_questions.csv", {}, {"label": "Which is safer"}, YES_NO),
    ("sagemaker", {}, {"label": "answerContent.crowd-classifier.label"}, YES_NO),
    ("labelbox.ndjson", {}, {"worker": "label_details.created_by", "label": "ok.radio_answer.name"}, YES_NO),
    ("forms_same_title.csv", {}, {}, (160, 8, 20, {"No": 79, "Yes": 81})),
]  # fmt: skip


def marked(keyword, value):
    return f"«{json.dumps([keyword, value])}»"


def step_advised(message, choices):
    """The user's own choice where the message lists it, or else the first option that the message spells out."""
    named = [json.loads(text) for text in re.findall("«(.*?)»", message)]
    for keyword, _ in named:
        if keyword in choices and (choices[keyword] is True or choices[keyword] in message):
            return {keyword: choices[keyword]}
    return next({keyword: value} for keyword, value in named if value is not None)


def follow_advice(name, options, choices):
    """Read the file again and again, each time as the first message advises, until there is none."""
    for _ in range(6):
        try:
            with options_spelled(marked):
                crowd = export(name, **options)
        except InputError as refusal:
            message = str(refusal)
        else:
            if not crowd.warnings:
                return crowd
            message = crowd.warnings[0]
        options = options | step_advised(message, {key: choices[key] for key in choices if key not in options})
    pytest.fail(f"The advice goes round in circles: {message}")


@pytest.mark.parametrize(("name", "options", "choices", "right"), CASES, ids=[case[0] for case in CASES])
def test_advice_leads_to_the_right_reading(name, options, choices, right):
    crowd = follow_advice(name, options, choices)
    assert (len(crowd.labels.task), crowd.labels.workers, crowd.labels.tasks, crowd.class_counts) == right


def test_many_conflicts_are_never_met_with_a_rule_that_drops_labels():
    with pytest.raises(InputError, match="120 of 120 answers conflict") as refusal:
        export("pairs_composite.jsonl", worker="judge", label="winner", task="question_id")
    assert str(refusal.value).endswith("pass task=['question_id', 'model_a', 'model_b', 'turn'].")
