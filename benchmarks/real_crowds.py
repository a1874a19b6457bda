"""How well each reference tracks real workers' quality, with gold used only for judging.

Usage: real_crowds.py FOLDER. Each subfolder with labels.csv, gold.csv and features.csv, of two classes, is a crowd.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from simulator import pay

LEAST_LABELS = 20  # in the whole crowd, for a worker to be judged
LEAST_WHEN_THINNED = 5
THINNINGS = 10


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"task": str, "worker": str})


def tracking(folder: Path, labels: pd.DataFrame, prior: float | None) -> pd.Series:
    """For each reference, the correlation over workers of agreement with it and agreement with gold.

    The spread is the standard deviation of agreement among equally accurate workers, about a straight line.
    """
    gold = read(folder / "gold.csv").set_index("task")["label"]
    loads = read(folder / "labels.csv")["worker"].value_counts()
    regulars = loads.index[loads >= LEAST_LABELS]
    found = {}
    for reference in ("machine", "peer", "blend"):
        rule = {"mechanism.reference": reference}
        rows = pay(labels, features=folder / "features.csv", prior=prior, overrides=rule).tables["references"]
        said = rows["label"].astype(int)
        rows = rows.assign(agrees=1 - (said - rows["reference"]).abs(), right=said == rows["task"].map(gold))
        by_worker = rows.groupby("worker")
        has_enough = by_worker.size() >= LEAST_WHEN_THINNED
        workers = by_worker[["agrees", "right"]].mean()[has_enough].reindex(regulars).dropna()
        line = np.polyfit(workers["right"], workers["agrees"], 1)
        found[f"r {reference}"] = workers["agrees"].corr(workers["right"])
        found[f"spread {reference}"] = (workers["agrees"] - np.polyval(line, workers["right"])).std()
    return pd.Series(found).sort_index()


def thinned(labels: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """One label for each task, and a second for a fifth of them."""
    shuffled = labels.sample(frac=1, random_state=rng)
    place = shuffled.groupby("task").cumcount()
    return pd.concat([shuffled[place == 0], shuffled[place == 1].head(round(0.2 * labels["task"].nunique()))])


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    with_all_labels = {}
    when_thinned = {}
    for folder in sorted(path.parent for path in Path(sys.argv[1]).glob("*/features.csv")):
        labels = read(folder / "labels.csv")
        if labels["label"].nunique() > 2:
            continue
        with_all_labels[folder.name] = tracking(folder, labels, prior=None)
        # Thinned labels have no triples, so the prior is the one that all the labels give.
        prior = pay(labels).summary["prior"]
        draws = [tracking(folder, thinned(labels, rng), prior) for _ in range(THINNINGS)]
        when_thinned[folder.name] = pd.DataFrame(draws).mean()
    for title, table in (("With all the labels", with_all_labels), ("At 1.2 labels a task", when_thinned)):
        print(f"\n{title}\n{pd.DataFrame(table).T.round(2).to_string()}")
