"""How often `pay`'s best answers are right on real crowds, with gold used only for judging.

Usage: best_answers.py FOLDER, where each subfolder has labels.csv, gold.csv and perhaps features.csv. It needs the
extra `benchmarks`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from simulator import pay


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"task": str, "worker": str})


def majority_accuracy(labels: pd.DataFrame, gold: pd.Series) -> float:
    """A tie counts as a fair draw among the leading answers."""
    votes = pd.crosstab(labels["task"], labels["label"]).loc[gold.index]
    is_leading = votes.eq(votes.max(axis=1), axis=0).to_numpy()
    truth_leads = is_leading[np.arange(len(gold)), votes.columns.get_indexer(gold)]
    return float(np.mean(truth_leads / is_leading.sum(axis=1)))


def pay_accuracy(folder: Path, gold: pd.Series, features: Path | None) -> float:
    answers = pay(folder / "labels.csv", features=features).tables["answers"].set_index("task")
    return float((answers["label"][gold.index] == gold.astype(str)).mean())


def accuracies(folder: Path) -> dict[str, float]:
    labels = read(folder / "labels.csv")
    gold = read(folder / "gold.csv").set_index("task")["label"]
    found = {
        "majority vote": majority_accuracy(labels, gold),
        "Dawid-Skene": (DawidSkene().fit_predict(labels)[gold.index] == gold).mean(),
        "pay, no features": pay_accuracy(folder, gold, None),
    }
    if (folder / "features.csv").exists():
        found["pay"] = pay_accuracy(folder, gold, folder / "features.csv")
    return found


if __name__ == "__main__":
    folders = sorted(path.parent for path in Path(sys.argv[1]).glob("*/labels.csv"))
    print(pd.DataFrame({folder.name: accuracies(folder) for folder in folders}).T.round(3).to_string())
