"""The accuracy that `fit` forecasts, against that of the best answers when a real crowd is thinned.

Each subfolder of FOLDER has labels.csv, gold.csv for every task, and perhaps features.csv.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from simulator import fit
from simulator.answers.dawid_skene import infer
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.train import held_out
from simulator.tables.crowd.reading import Crowd, read_crowd
from simulator.tables.options import CrowdOptions
from simulator.world.labels import Labels

COPIES = (1, 2, 3, 5, 7, 9)
THINNINGS = 5


def thinned(labels: Labels, copies: int, seed: int) -> Labels:
    """Keep at most this many of each task's labels, at random."""
    shuffled_tasks = pd.Series(labels.task).sample(frac=1, random_state=seed)
    kept = shuffled_tasks.groupby(shuffled_tasks).head(copies).index
    return replace(labels, task=labels.task[kept], worker=labels.worker[kept], value=labels.value[kept])


def real_accuracy(crowd: Crowd, copies: int) -> float:
    machine = None
    if crowd.features is not None:
        learner = LEARNERS["logistic"]
        machine = held_out(crowd.features, learner, learner.default_l2, np.random.default_rng(0))
    answers = [infer(thinned(crowd.labels, copies, seed), machine).best for seed in range(THINNINGS)]
    return float(np.mean(np.array(answers)[:, crowd.gold.task] == crowd.gold.truth))


def forecasts(folder: Path, features: Path | None, gold_tasks: int, draws: int) -> Iterator[dict[str, object]]:
    """The draws of gold do not overlap, so that their luck mostly cancels and leaves the method's own bias."""
    crowd = read_crowd(folder / "labels.csv", CrowdOptions(gold=folder / "gold.csv", features=features))
    most_copies = round(crowd.labels.per_task.mean())
    real = {copies: real_accuracy(crowd, copies) for copies in COPIES if copies <= most_copies}

    all_gold = pd.read_csv(folder / "gold.csv", dtype=str).sample(frac=1, random_state=0)
    for draw in range(draws if gold_tasks else 1):
        gold = all_gold[draw * gold_tasks : (draw + 1) * gold_tasks] if gold_tasks else None
        curve = fit(folder / "labels.csv", features=features, gold=gold).tables["accuracy"].set_index("copies")
        for copies, accuracy in real.items():
            forecast, low, high = curve.loc[copies]
            yield {
                "crowd": folder.name if features is None else f"{folder.name}, features",
                "copies": copies,
                "too high by": 100 * (forecast - accuracy),
                "error": 100 * abs(forecast - accuracy),
                "covered": low <= accuracy <= high,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gold", type=int, default=200, help="gold tasks for each fit")
    parser.add_argument("--draws", type=int, default=3, help="fits of each crowd")
    parser.add_argument("--features", action="store_true", help="take the crowds that have features, and use those")
    options = parser.parse_args()

    rows: list[dict[str, object]] = []
    for path in sorted(options.folder.glob("*/features.csv" if options.features else "*/labels.csv")):
        rows += forecasts(path.parent, path if options.features else None, options.gold, options.draws)
    table = pd.DataFrame(rows)
    by_crowd = table.pivot_table("too high by", "crowd", "copies", margins=True, margins_name="all")
    print(f"Too high by, in points, by labels a task\n{by_crowd.round(1)}\n")
    print(table[["too high by", "error", "covered"]].mean().round(2).to_string())


if __name__ == "__main__":
    main()
