import pytest

from simulator import InputError
from tests.tables.reading import BASE, CASES, ROWS, answers, gold, read, table


def crowd_saying(said, truths=(), **options):
    """Two workers give each of these answers, to a task of its own."""
    rows = [(f"t{task:03}", worker, answer) for task, answer in enumerate(said) for worker in "ab"]
    files = {"l.csv": table("task,worker,label", rows)}
    if truths:
        files["g.csv"], options["gold"] = table("task,label", [(f"t{t:03}", v) for t, v in enumerate(truths)]), "g.csv"
    return read(files, **options)


@pytest.mark.parametrize(
    ("said", "names", "codes"),
    [
        (["10", "9", "-2", "9.0", "9"], ("-2", "9", "10"), [2, 1, 0, 1, 1]),
        (["fox", "Dog", "cat", "FOX", "fox"], ("cat", "Dog", "fox"), [2, 1, 0, 2, 2]),
        (["1.0e+00", "0.0e+00"], ("0.0e+00", "1.0e+00"), [1, 0]),
        (["1", "0", "-1"], ("-1", "0", "1"), [2, 1, 0]),
        (['["b"]', '["c"]', '["a"]'], ("a", "b", "c"), [1, 2, 0]),
        (["yes", "no", "1"], ("no", "1"), [1, 0, 1]),
        (["Yes, surely", "Yes, maybe", "No, maybe"], ("No, maybe", "Yes, maybe", "Yes, surely"), [2, 1, 0]),
    ],
)
def test_classes_are_in_order_and_spelled_as_given(said, names, codes):
    crowd = crowd_saying(said)
    assert (crowd.classes.names, crowd.labels.classes, crowd.warnings) == (names, len(names), [])
    assert crowd.labels.value[::2].tolist() == codes


@pytest.mark.parametrize(("odd", "doubt"), [("yse", "very rare"), ("N/A", "no answer"), ("Don't know", "no answer")])
def test_a_typo_or_an_abstention_is_warned_of_and_can_be_skipped(odd, doubt):
    files = {"l.csv": table("task,worker,label", [*ROWS, ("t01", "w6", odd)])}
    (warning,) = read(files).warnings
    assert doubt in warning
    assert warning.endswith(f"skip={odd!r}.")
    skipped = read(files, skip=odd)
    assert (answers(skipped), skipped.dropped["skipped"], skipped.warnings) == (BASE, 1, [])


def test_skipping_an_answer_that_nobody_gave_is_warned_of():
    assert "Did you mean 'unsure'" in crowd_saying(["yes", "no", "unsure"], skip="unsur").warnings[0]


def test_gold_may_know_a_class_that_nobody_reported():
    crowd = crowd_saying(["cat", "dog", "fox", "fox"], ["cat", "dog", "fox", "elk"])
    assert crowd.class_counts == {"cat": 2, "dog": 2, "elk": 0, "fox": 4}
    assert list(gold(crowd).values()) == [0, 1, 3, 2]
    assert "'elk' is a class that no label gives" in crowd.warnings[0]


@pytest.mark.parametrize("truths", [["cat", "dog", "foxx"], ["cat", "dog", "3"], ["cat", "dog", "NA"], ["x", "y", "z"]])
def test_gold_that_looks_mistaken_is_refused(truths):
    with pytest.raises(InputError, match=r"g\.csv, row \d: '\w+' in 'gold' is none of cat, dog, fox"):
        crowd_saying(["cat", "dog", "fox"], truths)


def test_skip_applies_to_gold_too():
    assert gold(crowd_saying(["yes", "no"], ["?", "no"], skip="?")) == {"t001": 0}


@pytest.mark.parametrize(
    "both", ["bird|boat", "bird, boat", "bird\nboat", "bird;boat;", "bird#boat", '["bird", "Boat"]', "['bird', 'boat']"]
)
def test_a_list_is_positive_if_it_holds_a_positive_answer(both):
    said = ["boat", both, "bird", "houseboat", "car"]
    crowd = crowd_saying(said, [both, "bird|car", "boat"], positive="boat")
    assert crowd.labels.value[::2].tolist() == [1, 1, 0, 0, 0]
    assert list(gold(crowd).values()) == [1, 0, 1]
    several = crowd_saying(said, positive=["car", "bird"])
    assert (several.labels.value[::2].tolist(), several.classes.names[1]) == ([0, 1, 1, 0, 1], "car or bird")
    with pytest.raises(InputError, match=r"row 4: .* is a list of several options.*`positive`"):
        crowd_saying(said)


def test_an_answer_that_may_be_a_list_is_a_class_with_a_warning():
    assert "'boat, bird' counts as a class" in crowd_saying(["boat", "boat, bird", "car"]).warnings[0]


def test_the_same_ticks_in_another_order_are_no_conflict():
    rows = [("t", "a", "x|y"), ("t", "a", "y|x"), ("t", "b", "y")]
    assert read({"l.csv": table("task,worker,label", rows)}, positive="x").dropped["repeated"] == 1


def test_a_hundred_classes_are_the_most():
    assert crowd_saying(range(100)).labels.classes == 100
    with pytest.raises(InputError, match=r"101 different answers.*limit of 100"):
        crowd_saying(range(101))


def test_the_stray_classes_of_a_row_of_totals_do_not_vouch_for_one_another():
    sheet = (CASES / "wide_header.csv").read_text() + "Total,8,9,7,7,9,10\n"
    assert "'7' is a very rare class" in read({"l.csv": sheet}, wide=True).warnings[0]
