"""Labelling in waves, against the rule as a person would follow it."""

from collections import Counter

import numpy as np
import pandas as pd

import simulator
from simulator.answers.waves import in_waves, labels_still_needed
from simulator.world.labels import Labels


def test_a_task_needs_what_would_give_it_the_lead_but_no_more_than_its_copies():
    votes = np.array(
        [[0, 0, 0], [1, 0, 0], [0, 2, 0], [1, 1, 1], [2, 0, 1], [3, 1, 1], [2, 2, 0], [2, 2, 1], [3, 3, 0]]
    )
    assert labels_still_needed(votes, lead=2, copies=5).tolist() == [2, 1, 0, 2, 1, 0, 1, 0, 0]


def test_waves_stop_at_the_lead_or_when_the_labels_run_out():
    rng = np.random.default_rng(0)
    task, worker = np.nonzero(rng.random((300, 8)) < 0.8)
    labels = Labels(task, worker, rng.integers(3, size=len(task)), 300, 8, 3)
    bought = in_waves(labels, 2, rng)
    for number in range(300):
        first, second, *_ = [*sorted(Counter(bought.value[bought.task == number]).values(), reverse=True), 0, 0]
        ran_out = bought.per_task[number] == labels.per_task[number]
        assert first - second == 2 or (ran_out and first - second < 2)
    assert bought.per_worker.min() > 0.75 * bought.per_worker.max()  # no worker always comes first


def test_pay_lists_the_open_tasks_in_more_csv():
    votes = {"settled": "aa", "tied": "ab", "close": "aab", "full": "aabbc", "lone": "c", "known": "ab"}
    votes |= {f"gold {number}": "abc"[number % 3] * 5 for number in range(12)}
    rows = [(task, f"w{worker}", label) for task, said in votes.items() for worker, label in enumerate(said)]
    gold = [(task, said[0]) for task, said in votes.items() if task.startswith(("gold", "known"))]
    files = {"labels": pd.DataFrame(rows, columns=["task", "worker", "label"])}
    files["gold"] = pd.DataFrame(gold, columns=["task", "label"])
    scenario = {"mechanism": {"preset": "shared_gold", "prior": [0.4, 0.3, 0.3]}, "assignment": {"copies": 5}}
    assert "more" not in simulator.pay(**files, scenario=scenario).tables

    result = simulator.pay(**files, scenario=scenario, overrides={"assignment.lead": 2})
    folder = simulator.save(result, "out", plots=False)
    assert pd.read_csv(folder / "more.csv").to_numpy().tolist() == [["close", 3, 1], ["lone", 1, 1], ["tied", 2, 2]]
    assert "the next wave needs 4 labels" in (folder / "report.html").read_text()
