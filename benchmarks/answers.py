"""The best answers on real crowds, what features do to them, and when a bloc is reported.

Usage: answers.py FOLDER. FOLDER/crowds has subfolders with labels.csv, gold.csv and perhaps features.csv.
FOLDER/opinions has offensiveness and chatbot_pairs.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from simulator import pay
from simulator.answers.blocs import find_bloc
from simulator.answers.dawid_skene import infer
from simulator.arrays import Floats, Ints
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.train import held_out
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions
from simulator.world.labels import Labels

SCALES = {"offensiveness": ["1", "2", "3", "4", "5"], "chatbot_pairs": ["left", "tie", "right"]}
DRAWS = 10


def accuracies(labels: Labels, truth: Ints, features: Floats | None) -> dict[str, float]:
    is_leading = labels.counts == labels.counts.max(axis=1, keepdims=True)
    found = {
        "majority vote": np.mean(is_leading[np.arange(labels.tasks), truth] / is_leading.sum(axis=1)),
        "labels alone": np.mean(infer(labels).best == truth),
    }
    if features is not None:
        learner = LEARNERS["logistic"]
        machine = held_out(features, learner, learner.default_l2, np.random.default_rng(0))
        found["with features"] = np.mean(infer(labels, machine).best == truth)
    return found


def real_crowd(folder: Path) -> dict[str, float]:
    features = next(folder.glob("features.csv"), None)
    crowd = read_crowd(folder / "labels.csv", CrowdOptions(gold=folder / "gold.csv", features=features))
    truth = crowd.gold.by_task(crowd.labels.tasks)
    return accuracies(crowd.labels, truth, crowd.features) | {"bloc": len(find_bloc(crowd.labels))}


def dealt(rng: np.random.Generator, tasks: int, workers: int, copies: int) -> tuple[Ints, Ints]:
    return np.repeat(np.arange(tasks), copies), rng.random((tasks, workers)).argsort(axis=1)[:, :copies].ravel()


def lured_crowd(lure: float, copies: int, seed: int) -> dict[str, float]:
    """Of 384 tasks, 12% are positive. One of 64 features predicts that, and another lures workers into saying so."""
    rng = np.random.default_rng(seed)
    features = rng.standard_normal((64, 384))
    truth = (0.8 * features[0] + 0.6 * rng.standard_normal(384) > 1.175).astype(int)
    task, worker = dealt(rng, 384, 20, copies)
    log_odds = rng.normal(-1.8, 0.7, 20)[worker] + 2.2 * truth[task] + lure * features[1, task]
    said = (rng.logistic(size=len(task)) < log_odds).astype(int)
    return accuracies(Labels(task, worker, said, 384, 20), truth, features)


def bloc_is_reported(tasks: int, other_view: float, seed: int) -> bool:
    """Ten of 40 workers hold the other view on a share of the tasks. Everyone errs one time in ten."""
    rng = np.random.default_rng(seed)
    task, worker = dealt(rng, tasks, 40, 5)
    view = rng.integers(2, size=tasks)[task] ^ ((worker < 10) & (rng.random(tasks) < other_view)[task])
    return len(find_bloc(Labels(task, worker, view ^ (rng.random(len(task)) < 0.1), tasks, 40))) > 0


def distances_to_held_out(folder: Path, scale: list[str], seed: int) -> dict[str, float]:
    """Hold out one rating of each task, and see how many steps of the scale the answers are from it."""
    labels = pd.read_csv(folder / "labels.csv", dtype=str).sample(frac=1, random_state=seed)
    step_of = {name: step for step, name in enumerate(scale)}
    labels["step"] = labels["label"].map(step_of)
    held_out_step = labels.drop_duplicates("task").set_index("task")["step"]
    rest = labels[labels.duplicated("task")]
    answers = pay(rest[["task", "worker", "label"]], order=scale).tables["answers"].set_index("task")
    return {
        "label": (answers["label"].map(step_of) - held_out_step).abs().mean(),
        "median": (rest.groupby("task")["step"].median() - held_out_step).abs().mean(),
    }


def show(title: str, columns: dict[str, object]) -> None:
    print(f"{title}\n{pd.DataFrame(columns).T.round(3).to_string()}\n")


def main(folder: Path) -> None:
    crowds = sorted(path.parent for path in folder.glob("crowds/*/labels.csv"))
    show("Real crowds", {crowd.name: real_crowd(crowd) for crowd in crowds})

    lured: dict[str, object] = {}
    for lure in (0.0, 0.9):
        for copies in (3, 10):
            draws = pd.DataFrame(lured_crowd(lure, copies, seed) for seed in range(DRAWS))
            lured[f"lure {lure}, {copies} labels"] = draws.mean()
    show("Simulated crowds whose mistakes follow the features", lured)

    distances: dict[str, object] = {}
    for name, scale in SCALES.items():
        draws = pd.DataFrame(distances_to_held_out(folder / "opinions" / name, scale, seed) for seed in range(3))
        distances[name] = draws.mean()
    show("Steps from a held-out rater", distances)

    reported: dict[str, object] = {}
    for tasks in (600, 2000, 20_000):
        reported[f"{tasks} tasks"] = {
            share: sum(bloc_is_reported(tasks, share, seed) for seed in range(DRAWS)) for share in (0, 0.1, 0.2, 0.3)
        }
    show(f"Jobs of {DRAWS} with a bloc reported, by the share of tasks with another view", reported)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
