"""One set of labels, in the shapes that platforms and data sets give it."""

import pytest

from simulator import InputError
from tests.tables.reading import BASE, CASES, answers, case, gold, in_order


@pytest.mark.parametrize(
    ("name", "options", "platform"),
    [
        ("base_plain.csv", {}, None),
        ("bare_quotes.tsv", {}, None),
        ("appen_ticks.csv", {"positive": "boat"}, "appen"),
        ("mturk_picked_list.csv", {"task": "pic"}, "mturk"),
        ("one_hot.csv", {"label": "rude"}, None),
        ("mturk_radio_items.csv", {"task": "id"}, "mturk"),
        ("mturk_radio_items.csv", {"task": "id", "label": "q"}, "mturk"),
        ("mturk_radio_items.csv", {"task": "Input.id", "label": "q.yes"}, "mturk"),
        ("prolific_tasks.csv", {}, "prolific"),
        ("prolific_tasks.csv", {"wide": True}, "prolific"),
        ("prolific_survey.csv", {"wide": True}, "prolific"),
        ("wide_header.csv", {"wide": True}, None),
        ("no_header.tsv", {"no_header": True, "worker": "1", "task": "2", "label": "3"}, None),
        ("rows.jsonl", {}, None),
        ("per_worker/*.csv", {"task": "id", "worker_per_file": True}, None),
        ("zooniverse.csv", {}, "zooniverse"),
        ("zooniverse.csv", {"label": "T0"}, "zooniverse"),
        ("zooniverse.csv", {"label": "annotations"}, "zooniverse"),
        ("task_annotator_label.csv", {}, None),
        ("parallel_lists.json", {}, None),
        ("parallel_lists.json", {"wide": True}, None),
    ],
)
def test_each_shape_gives_the_same_labels(name, options, platform):
    crowd = case(name, **options)
    assert answers(crowd) == BASE
    assert (crowd.platform, crowd.warnings, crowd.dropped["blank"]) == (platform, [], 0)


@pytest.mark.parametrize(
    ("name", "options", "dropped"),
    [
        ("mturk_picked_list.csv", {}, {}),
        ("mturk_radio_items.csv", {}, {}),
        ("mturk_items_checks.csv", {"label": "word"}, {}),
        ("mturk_unsure.csv", {"skip": "Cannot tell"}, {"skipped": 30}),
        ("mturk_unsure.csv", {"skip": ["cannot TELL"], "label": "has-boat"}, {"skipped": 30}),
        ("accept_reject.jsonl", {}, {"skipped": 10}),
    ],
)
def test_shapes_with_ids_of_their_own(name, options, dropped):
    crowd = case(name, **options)
    assert in_order(crowd) == BASE
    assert {reason: count for reason, count in crowd.dropped.items() if count} == dropped


def renamed(crowd):
    return {(f"t{int(t):02}", "w" + w.removeprefix("w"), v) for t, w, v in answers(crowd)}


def test_rows_and_columns_without_names_are_numbered_from_one():
    assert renamed(case("wide_no_header.csv", wide=True, no_header=True)) == BASE


def test_ground_truth_is_gold_and_its_author_is_no_worker():
    crowd = case("studio_ground_truth.json")
    assert renamed(crowd) == BASE
    assert (len(gold(crowd)), gold(crowd)["1"]) == (10, 1)


def test_first_and_last_go_by_the_time_of_an_annotation():
    assert renamed(case("studio_newest_first.json", conflicts="last")) == BASE
    assert ("t01", "w1", 0) in renamed(case("studio_newest_first.json", conflicts="first"))


def test_one_item_of_several_is_read_with_advice_that_reads_them_all():
    for label in ("Answer.q1.yes", "q1"):
        crowd = case("mturk_radio_items.csv", label=label, task="id")
        assert answers(crowd) == {label for label in BASE if int(label[0][1:]) % 5 == 1}
        assert crowd.warnings[0].endswith("pass label='q'.")


def test_an_abstention_is_a_class_with_a_warning_that_says_how_to_drop_it():
    crowd = case("mturk_unsure.csv")
    assert crowd.class_counts == {"Cannot tell": 30, "No": 70, "Yes": 50}
    assert "skip='Cannot tell'" in crowd.warnings[0]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("appen_ticks.csv", {}, r"row 3: 'boat\|bird' is a list of several options.*`positive`"),
        ("mturk_picked_list.csv", {"positive": "pic1"}, "are lists of the items.*Leave out `positive`"),
        ("mturk_items_checks.csv", {}, r"`label`. Choose from: Answer.word, Answer.check_yes"),
        ("mturk_items_checks.csv", {"label": "word", "task": "Answer.word"}, "cannot be both the task and the label"),
        ("mturk_items_checks.csv", {"label": "word", "task": "word", "conflicts": "first"}, "Leave out `task`"),
        ("base_plain.csv", {"gold": "label"}, "cannot be both the label and the gold"),
        ("base_plain.csv", {"wide": True}, "Leave out `wide`"),
        ("base_plain.csv", {"no_header": True}, "Leave out `no_header`"),
        ("wide_header.csv", {}, "wide=True"),
        ("prolific_survey.csv", {}, "wide=True"),
        ("wide_no_header.csv", {"wide": True}, "no_header=True"),
        ("no_header.tsv", {}, "no_header=True"),
        ("no_header.tsv", {"no_header": True}, "worker='1' task='2' label='3'"),
        ("per_worker/*.csv", {"task": "id"}, "worker_per_file=True"),
    ],
)
def test_a_refusal_names_the_way_out(name, options, message):
    with pytest.raises(InputError, match=message):
        case(name, **options)


def test_the_same_refusal_names_flags_on_the_command_line(crowdeq):
    outcome = crowdeq("pay", CASES / "no_header.tsv", "--no-header", "--bonus", 0.1)
    assert "as in --worker 1 --task 2 --label 3, or pass --wide" in " ".join(outcome.err.split())
