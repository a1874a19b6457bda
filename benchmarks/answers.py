"""The best answers on real crowds, what features do to them, and when a bloc is reported.

Usage: answers.py FOLDER. FOLDER/crowds has subfolders with labels.csv, gold.csv and perhaps features.csv.
FOLDER/opinions has offensiveness and chatbot_pairs. Gold is used only for judging. It needs the extra `benchmarks`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from simulator import pay
from simulator.answers.blocs import find_bloc
from simulator.arrays import Ints
from simulator.world.labels import Labels

SCALES = {"offensiveness": ["1", "2", "3", "4", "5"], "chatbot_pairs": ["left", "tie", "right"]}
DRAWS = 10


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"task": str, "worker": str})


def majority_accuracy(labels: pd.DataFrame, truth: pd.Series) -> float:
    """A tie counts as a fair draw among the leading answers."""
    votes = pd.crosstab(labels["task"], labels["label"]).loc[truth.index]
    is_leading = votes.eq(votes.max(axis=1), axis=0).to_numpy()
    truth_leads = is_leading[np.arange(len(truth)), votes.columns.get_indexer(truth)]
    return float(np.mean(truth_leads / is_leading.sum(axis=1)))


def pay_accuracy(labels: pd.DataFrame, truth: pd.Series, features: pd.DataFrame | None) -> float:
    answers = pay(labels, features=features).tables["answers"].set_index("task")
    return float((answers["label"][truth.index] == truth.astype(str)).mean())


def accuracies(labels: pd.DataFrame, truth: pd.Series, features: pd.DataFrame | None) -> dict[str, float]:
    found = {
        "majority vote": majority_accuracy(labels, truth),
        "crowd-kit": (DawidSkene().fit_predict(labels)[truth.index] == truth).mean(),
        "labels alone": pay_accuracy(labels, truth, None),
    }
    if features is not None:
        found["with features"] = pay_accuracy(labels, truth, features)
    return found


def real_crowd(folder: Path) -> dict[str, float]:
    labels = read(folder / "labels.csv")
    truth = read(folder / "gold.csv").set_index("task")["label"]
    features = read(folder / "features.csv") if (folder / "features.csv").exists() else None
    return accuracies(labels, truth, features)


def block_list(folder: Path) -> dict[str, float]:
    """Who is listed or taken for a bloc, and how right the listed workers and the rest are, with classes equal."""
    labels = read(folder / "labels.csv")
    truth = labels["task"].map(read(folder / "gold.csv").set_index("task")["label"])
    result = pay(labels)
    listed = result.tables["blocklist"]["worker"]
    is_listed = labels["worker"].isin(listed)
    is_right = labels["label"] == truth
    return {
        "workers": labels["worker"].nunique(),
        "listed": len(listed),
        "their share of the labels": is_listed.mean(),
        "listed are right": is_right[is_listed].groupby(truth).mean().mean(),
        "the rest are right": is_right[~is_listed].groupby(truth).mean().mean(),
        "bloc": sum("bloc of" in warning for warning in result.summary["warnings"]),
    }


def dealt(rng: np.random.Generator, tasks: int, workers: int, copies: int) -> tuple[Ints, Ints]:
    return np.repeat(np.arange(tasks), copies), rng.random((tasks, workers)).argsort(axis=1)[:, :copies].ravel()


def lured_crowd(lure: str, copies: int, seed: int) -> dict[str, float]:
    """Of 384 tasks, 12% are positive. One of 64 features predicts that, and another may lure workers into saying so."""
    rng = np.random.default_rng(seed)
    features = rng.standard_normal((64, 384))
    truth = (0.8 * features[0] + 0.6 * rng.standard_normal(384) > 1.175).astype(int)
    task, worker = dealt(rng, 384, 20, copies)
    pull = {"none": np.zeros(384), "gradual": 0.9 * features[1], "look-alikes": 1.5 * (features[1] > 0.6) * (1 - truth)}
    log_odds = rng.normal(-1.8, 0.7, 20)[worker] + 2.2 * truth[task] + pull[lure][task]
    said = (rng.logistic(size=len(task)) < log_odds).astype(int)
    labels = pd.DataFrame({"task": task.astype(str), "worker": worker.astype(str), "label": said})
    task_ids = pd.Index(np.arange(384).astype(str), name="task")
    feature_table = pd.DataFrame(features.T, task_ids).add_prefix("f").reset_index()
    return accuracies(labels, pd.Series(truth, task_ids), feature_table)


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
    show("The block list", {crowd.name: block_list(crowd) for crowd in crowds})

    lured: dict[str, object] = {}
    for lure in ("none", "gradual", "look-alikes"):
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
