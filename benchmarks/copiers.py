"""How often planted copiers are flagged in real crowds, and how often anyone else is.

Usage: copiers.py FOLDER [DRAWS], where each subfolder has labels.csv and gold.csv.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from simulator.answers.copying import find_copiers
from simulator.arrays import Bools, Ints
from simulator.world.labels import Labels

MODEL_ACCURACY = 0.8
GOOD_MODEL_ACCURACY = 0.95
NOISE = 0.05  # the share of their answers that noisy copiers change
LEAST_LABELS = 50  # of a regular worker
COPIERS = 0.2  # the share of the regular workers who copy the model
RING = 5  # newcomers, who hand in the same answers
RING_TASKS = 150


def read(folder: Path) -> tuple[Labels, Ints]:
    rows = pd.read_csv(folder / "labels.csv")
    gold = pd.read_csv(folder / "gold.csv", index_col="task")["label"]
    worker, names = pd.factorize(rows["worker"])
    task = gold.index.get_indexer(rows["task"])
    truth, classes = pd.factorize(gold, sort=True)
    return Labels(task, worker, classes.get_indexer(rows["label"]), len(gold), len(names), len(classes)), truth


def blurred(answers: Ints, share: float, classes: int, rng: np.random.Generator) -> Ints:
    """That share of them changed to another class."""
    return (answers + (rng.random(len(answers)) < share) * rng.integers(1, classes, len(answers))) % classes


def trials(labels: Labels, truth: Ints, rng: np.random.Generator) -> Iterator[tuple[str, Labels, Ints | None, Bools]]:
    """A name, the labels, the model's answers as far as they are known, and who copies."""
    classes = labels.classes
    everyone = np.arange(labels.workers)
    model = blurred(truth, 1 - MODEL_ACCURACY, classes, rng)
    nobody = np.zeros(labels.workers, dtype=bool)
    yield "untouched", labels, model, nobody
    yield "untouched, good model", labels, blurred(truth, 1 - GOOD_MODEL_ACCURACY, classes, rng), nobody

    regulars = everyone[labels.per_worker >= LEAST_LABELS]
    copies = np.isin(everyone, rng.choice(regulars, round(COPIERS * len(regulars)), replace=False))
    for kind, noise in (("exact", 0.0), ("noisy", NOISE)):
        copied = blurred(model[labels.task], noise, classes, rng)
        planted = replace(labels, value=np.where(copies[labels.worker], copied, labels.value))
        yield f"model known, {kind}", planted, model, copies
        yield f"model unknown, {kind}", planted, None, copies

        # Newcomers who all hand in one sheet of answers, the model's.
        task = np.tile(rng.choice(labels.tasks, RING_TASKS, replace=False), RING)
        joined = replace(
            labels,
            task=np.r_[labels.task, task],
            worker=np.r_[labels.worker, labels.workers + np.repeat(np.arange(RING), RING_TASKS)],
            value=np.r_[labels.value, blurred(model[task], noise, classes, rng)],
            workers=labels.workers + RING,
        )
        yield f"ring, {kind}", joined, None, np.arange(joined.workers) >= labels.workers


def measure(folder: Path, draws: int) -> Iterator[dict[str, object]]:
    labels, truth = read(folder)
    for draw in range(draws):
        for trial, planted, model, copies in trials(labels, truth, np.random.default_rng(draw)):
            found = find_copiers(planted, model)
            flagged = found.of_model | found.of_worker
            yield {
                "crowd": folder.name,
                "trial": trial,
                "copiers": copies.sum(),
                "caught": flagged[copies].sum(),
                "others": (~copies).sum(),
                "accused": flagged[~copies].sum(),
            }


if __name__ == "__main__":
    draws = int(sys.argv[2]) if len(sys.argv) > 2 else 10
    folders = sorted(path.parent for path in Path(sys.argv[1]).glob("*/labels.csv"))
    rows = pd.DataFrame(row for folder in folders for row in measure(folder, draws))
    sums = pd.concat([rows, rows.assign(crowd="all")]).groupby(["trial", "crowd"]).sum()
    for title, table in (
        ("Copiers flagged, %", 100 * sums["caught"] / sums["copiers"]),
        ("Other workers flagged, %", 100 * sums["accused"] / sums["others"]),
        ("Other workers flagged, in one job", (sums["accused"] / draws).drop("all", level="crowd")),
    ):
        print(f"\n{title}\n{table.dropna().unstack().round(1).to_string()}")
