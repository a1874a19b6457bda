"""Table 1 of Natarajan, Dhillon, Ravikumar and Tewari (NIPS 2013), with this project's learners.

Usage: noisy_labels.py FOLDER, where FOLDER has the six sets as f1…fn,label tables.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from simulator import load
from simulator.arrays import likeliest, one_hot
from simulator.mechanism.estimate import estimate_from_all, told, uncorrected
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.train import train_on_all
from simulator.world.labels import Labels
from simulator.world.tasks import Tasks

RATES = [(0.2, 0.2), (0.3, 0.1), (0.4, 0.4)]
PAPER = {
    "breast_cancer": (70.12, 70.07, 67.79),
    "diabetes": (76.04, 75.52, 65.89),
    "thyroid": (87.80, 80.34, 83.10),
    "german": (71.80, 71.40, 67.19),
    "heart": (82.96, 84.44, 57.04),
    "image": (82.45, 82.55, 63.47),
}
SPLITS, TRAINING_SHARE = 30, 0.7


def accuracies(tasks: Tasks, rates: tuple[float, float], rng: np.random.Generator) -> dict[str, float]:
    """One split. Estimating the rates takes a second label on each training task; training uses only the first."""
    count = len(tasks.truth)
    training, test = np.split(rng.permutation(count), [round(TRAINING_SHARE * count)])
    truth = tasks.truth[training]
    noisy = truth ^ (rng.random((2, len(truth))) < np.where(truth, *rates))
    twice = Labels(np.tile(training, 2), np.repeat([0, 1], len(truth)), noisy.ravel(), count, 2)
    estimated = estimate_from_all(twice, np.array([1 - truth.mean(), truth.mean()]))
    true = np.array([[1 - rates[1], rates[1]], [rates[0], 1 - rates[0]]])
    beliefs = {"true": told(estimated, np.array([true] * 2)), "estimated": estimated, "none": uncorrected(estimated)}
    found, said = {}, one_hot(noisy[0], 2)
    for name, learner in LEARNERS.items():
        design = learner.design(tasks.features, lambda: rng)
        for correction, belief in beliefs.items():
            logits = train_on_all(design, training, said, learner, learner.default_l2, belief.targets[0])
            found[f"{name} {correction}"] = 100 * np.mean(likeliest(logits[test]) == tasks.truth[test])
    return found


if __name__ == "__main__":
    rng, rows = np.random.default_rng(1), {}
    for name, published in PAPER.items():
        tasks = load({"tasks": {"source": str(Path(sys.argv[1], f"{name}.csv"))}}).game.world.source.rows
        for rates, paper in zip(RATES, published, strict=True):
            means = pd.DataFrame([accuracies(tasks, rates, rng) for _ in range(SPLITS)]).mean()
            rows[f"{name} {rates}"] = {"paper": paper, **means}
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())
