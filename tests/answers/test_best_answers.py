import numpy as np
import pandas as pd
import pytest

import simulator
from tests.payroll.jobs import simulated_job
from tests.support import DATA, needs_data


def misled(classes, tasks=5000):
    world = {"tasks": {"count": tasks, "classes": classes, "misleading": 0.15}, "workers": {"error": 0.3}}
    labels, _, gold = simulated_job(world | {"assignment": {"overlap": 1, "copies": 7}})
    return labels, gold


def answers_of(labels, gold=None):
    result = simulator.pay(labels, gold=gold, overrides={"mechanism.preset": "dg13"})
    return result.tables["answers"].astype({"task": int, "label": int}).set_index("task").sort_index(), result


def confidence(answers, classes):
    return np.where((classes == 2) & (answers["label"] == 0), 1 - answers["probability"], answers["probability"])


@pytest.mark.parametrize("classes", [2, 4])
def test_gold_calibrates_the_probabilities_and_leaves_the_labels(classes):
    labels, gold = misled(classes)
    (plain, _), (answers, result) = answers_of(labels), answers_of(labels, gold.head(2500))
    assert answers["label"].tolist() == plain["label"].tolist()
    right = (answers["label"] == gold["label"]).to_numpy()
    assert confidence(plain, classes).mean() > right.mean() + 0.08
    sure = confidence(answers, classes)[2500:]
    for half in (sure < np.median(sure), sure >= np.median(sure)):
        assert sure[half].mean() == pytest.approx(right[2500:][half].mean(), abs=0.04)
    assert result.summary["calibration"]["accuracy"] == pytest.approx(right[:2500].mean())
    table, column = result.tables["calibration"], "positive" if classes == 2 else "right"
    assert table[column] @ table["tasks"] == pytest.approx((gold["label"] if classes == 2 else right)[:2500].sum())


def test_a_gold_tasks_probability_does_not_depend_on_its_own_truth():
    labels, gold = misled(2, 300)
    known = gold.head(40)
    changed = known.assign(label=known["label"] ^ (known["task"] == 7))
    moved = (answers_of(labels, known)[0]["probability"] - answers_of(labels, changed)[0]["probability"]).abs()
    assert moved[7] == 0 < moved[100:].mean()


def test_gold_that_contradicts_everything_warns_and_keeps_probabilities_on_the_labels_side():
    labels, gold = misled(2, 300)
    answers, result = answers_of(labels, gold.assign(label=1 - gold["label"]))
    assert ((answers["probability"] > 0.5) == answers["label"]).all()
    assert any("contradict the gold" in warning for warning in result.summary["warnings"])


def test_the_queue_has_the_least_sure_fifth_that_is_not_gold():
    labels, gold = misled(4, 1000)
    answers, result = answers_of(labels, gold.head(200))
    queue = result.tables["queue"].astype({"task": int, "label": int, "runner_up": int}).set_index("task")
    assert queue["confidence"].tolist() == pytest.approx(sorted(answers["probability"][200:])[:200])
    assert queue["label"].equals(answers["label"][queue.index])
    assert queue["gold"].isna().all()
    assert (queue["labels"] == 7).all()
    assert (queue["runner_up"] != queue["label"]).all()
    votes = pd.crosstab(labels["task"], labels["label"]).to_numpy()
    assert np.mean(votes[queue.index, queue["runner_up"]] >= np.sort(votes[queue.index])[:, -2]) > 0.9


@needs_data
@pytest.mark.parametrize(
    ("name", "least"),
    [("product_pairs", 0.955), ("music_genre", 0.955), ("medical_treat", 0.86), ("rte", 0.92), ("music_ten", 0.795)],
)
def test_answers_on_real_crowds(name, least):
    folder = DATA / "crowds" / name
    found = simulator.pay(folder / "labels.csv", features=folder / "features.csv", gold=folder / "gold.csv").summary
    assert found["calibration"]["accuracy"] >= least
    assert found["calibration"]["error"] < 0.04
    assert any("too weak" in warning for warning in found["warnings"]) == (name == "rte")


@pytest.mark.parametrize(("fooled", "warned"), [(0.42, True), (0.08, False)])
def test_gold_shows_when_features_make_the_answers_worse(fooled, warned):
    """Some negative tasks look positive, and fool this share of the workers. A machine can learn that look."""
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.standard_normal((600, 4))).add_prefix("f").reset_index(names="task")
    truth = (features["f0"] + 0.7 * rng.standard_normal(600) > 1.43).astype(int).to_numpy()
    says_positive = np.select([truth == 1, features["f1"] > 0.6], [0.7, fooled], 0.08)
    task = np.repeat(np.arange(600), 5)
    worker = rng.random((600, 25)).argsort(axis=1)[:, :5].ravel()
    labels = pd.DataFrame({"task": task, "worker": worker, "label": (rng.random(3000) < says_positive[task]) * 1})
    gold = pd.DataFrame({"task": range(600), "label": truth})

    result = simulator.pay(labels, gold=gold, features=features)
    alone = simulator.pay(labels, gold=gold).summary["calibration"]["accuracy"]
    lost = round(600 * (alone - result.summary["calibration"]["accuracy"]))
    found = [warning for warning in result.summary["warnings"] if "make the answers worse" in warning]
    assert [f"{lost} more of the 600 gold tasks" in warning for warning in found] == ([True] if warned else [])
