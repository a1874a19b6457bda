"""A made-up pilot, laid out as a platform would export it, to try `pay`, `fit` and `design` on."""

import numpy as np
import pandas as pd

from simulator.market import open_market
from simulator.scenario.scenario import load
from simulator.store.csv_files import to_csv
from simulator.tables.platforms.samples import sample_export

_SCENARIO = {
    "tasks": {"count": 600, "prior": 0.35, "predictability": 0.9},
    "workers": [
        {"name": "careful", "count": 12, "p_plus": 0.1, "p_minus": 0.05},
        {"name": "hasty", "count": 6, "p_plus": 0.3, "p_minus": 0.2},
        {"name": "guessing", "count": 2, "plays": "shirk"},
    ],
    "assignment": {"overlap": 0.5, "copies": 3},
}
_CLASSES = np.array(["no", "yes"])
_GOLD_TASKS = 100


def example_files(platform: str) -> dict[str, str]:
    """The text of the platform's export, of the tasks' features and of some gold, by file name."""
    with open_market(load(_SCENARIO).game) as market:
        batch = market.play_batch(0)
        # An id gives away the worker's group, so that a user can judge what the commands make of them.
        worker_ids = np.array([f"{worker.group}_{seat:02}" for seat, worker in enumerate(market.seated, 1)])
    labels = batch.labels
    task_ids = np.array([f"hit_{number:04}" for number in range(labels.tasks)])

    answers = pd.DataFrame(
        {"task": task_ids[labels.task], "worker": worker_ids[labels.worker], "label": _CLASSES[labels.value]}
    )
    export_name, export = sample_export(platform, answers)

    features = pd.DataFrame({"task": task_ids})
    for number, feature in enumerate(batch.tasks.features, 1):
        features[f"f{number}"] = feature.round(4)

    gold = pd.DataFrame({"task": task_ids, "label": _CLASSES[batch.tasks.truth]}).head(_GOLD_TASKS)
    return {export_name: export, "features.csv": to_csv(features), "gold.csv": to_csv(gold)}
