"""Pay for ratings and opinions: on real raters, on an invented minority, and in the simulator.

Usage: opinions.py FOLDER, where FOLDER has opinions/offensiveness, opinions/chatbot_pairs and crowds/product_pairs.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import simulator
from simulator.market import open_market
from simulator.payroll.scoring import CAP_AS_SHARE_OF_LEAD

SCALES = {"offensiveness": ["1", "2", "3", "4", "5"], "chatbot_pairs": ["left", "tie", "right"]}
CLICKERS = 20
LEAST_LABELS = 20  # for a rater to be judged
SEEDS = range(5)

# In the simulator, a rater who looks sees the true grade half of the time, and otherwise mostly a neighbouring one.
RATINGS = {
    "tasks": {"classes": 5, "prior": [0.4, 0.25, 0.15, 0.12, 0.08]},
    "workers": {
        "confusion": [
            [0.70, 0.22, 0.05, 0.02, 0.01],
            [0.22, 0.50, 0.21, 0.05, 0.02],
            [0.05, 0.20, 0.50, 0.20, 0.05],
            [0.02, 0.05, 0.21, 0.50, 0.22],
            [0.01, 0.02, 0.05, 0.22, 0.70],
        ]
    },
    "assignment": {"overlap": 1, "copies": 3},
    "mechanism": {"preset": "graded"},
}
BATCHES = 100
REPORTS = {  # the grade that is reported for each grade that is seen
    "honest": [1, 2, 3, 4, 5],
    "exaggerates": [1, 1, 3, 5, 5],
    "uses only the ends": [1, 1, 5, 5, 5],
    "merges toward the middle": [2, 2, 3, 4, 4],
    "merges 4 into 3": [1, 2, 3, 3, 5],
    "one step harsher": [2, 3, 4, 5, 5],
}


def with_clickers(labels: pd.DataFrame, answers: list[str], each: int, rng: np.random.Generator) -> pd.DataFrame:
    tasks = labels["task"].unique()
    clickers = [
        pd.DataFrame(
            {
                "task": rng.choice(tasks, each, replace=False),
                "worker": f"clicker{n}",
                "label": rng.choice(answers, each),
            }
        )
        for n in range(CLICKERS)
    ]
    return pd.concat([labels, *clickers])


def payments(labels: pd.DataFrame, **options: object) -> pd.DataFrame:
    tables = simulator.pay(labels, bonus=100, **options).tables
    table = tables["payments"].set_index("worker")
    return table.assign(
        rate=table["pay"] / table["labels"], block_listed=table.index.isin(tables["blocklist"]["worker"])
    )


def tracking(labels: pd.DataFrame, scale: list[str]) -> pd.Series:
    """For each rater, the correlation of their ratings with the mean of the others' on the same tasks."""
    step = labels["label"].map(scale.index)
    on_task = step.groupby(labels["task"])
    others = (on_task.transform("sum") - step) / (on_task.transform("size") - 1)
    rows = pd.DataFrame({"own": step, "others": others}).dropna()
    return rows.groupby(labels["worker"]).corr().unstack()["own", "others"]


def real_raters(labels: pd.DataFrame, scale: list[str], **options: object) -> pd.Series:
    alone = payments(labels, **options).query("labels >= @LEAST_LABELS")
    trials = []
    for seed in SEEDS:
        table = payments(with_clickers(labels, scale, 50, np.random.default_rng(seed)), **options)
        raters = table.loc[alone.index]
        clickers = table[table.index.str.startswith("clicker")]
        rater_wins = raters["score"].to_numpy()[:, None] > clickers["score"].to_numpy()
        trials.append({"AUC": rater_wins.mean(), "clickers' pay": clickers["rate"].mean() / raters["rate"].mean()})
    found = pd.DataFrame(trials).mean()
    found["rank correlation"] = alone["score"].corr(tracking(labels, scale), method="spearman")
    return found


def divided_crowd(rng: np.random.Generator, tasks: int, error: float) -> pd.DataFrame:
    """Forty workers at five labels a task, of whom ten hold the other view on 30% of the tasks."""
    view = rng.random(tasks) < 0.5
    is_disputed = rng.random(tasks) < 0.3
    task = np.repeat(np.arange(tasks), 5)
    worker = rng.random((tasks, 40)).argsort(axis=1)[:, :5].ravel()
    in_minority = worker < 10
    label = view[task] ^ (is_disputed[task] & in_minority) ^ (rng.random(len(task)) < error)
    names = np.char.add(np.where(in_minority, "minority", "majority"), worker.astype(str))
    return pd.DataFrame({"task": task.astype(str), "worker": names, "label": label.astype(int).astype(str)})


def minority(tasks: int, error: float, **options: object) -> pd.Series:
    rng = np.random.default_rng(1)
    labels = with_clickers(divided_crowd(rng, tasks, error), ["0", "1"], tasks // 8, rng)
    few_clickers = ~labels["worker"].isin([f"clicker{n}" for n in range(4, CLICKERS)])
    table = payments(labels[few_clickers], **options)
    by_kind = table.groupby(table.index.str.rstrip("0123456789"))
    rate = by_kind["rate"].mean()
    listed = by_kind["block_listed"].sum().add_suffix(" listed")
    return pd.concat([rate.drop("majority") / rate["majority"], listed])


def relabelling(changes: dict[str, object]) -> pd.Series:
    """What one rater earns for a label by each way of reporting, while the rest are honest."""
    game = simulator.load(RATINGS, changes).game
    earned = []
    with open_market(game) as market:
        market.seat("effort")
        for number in range(BATCHES):
            batch = market.play_batch(number)
            scores = {
                way: batch.assessment.scorer.scores(np.array(grades)[batch.labels.value] - 1)
                for way, grades in REPORTS.items()
            }
            earned.append({way: game.contract.pay(game.contract.counted(own)).mean() for way, own in scores.items()})
    return pd.DataFrame(earned).mean()


def relabelling_by_rule() -> dict[object, pd.Series]:
    """Pay over that of honesty. The cap is where `subjective` would put it, and the bonus is 1."""
    graded = relabelling({})
    earned = {
        "graded": graded,
        "with a cap": relabelling({"mechanism.cap": float(CAP_AS_SHARE_OF_LEAD * graded["honest"])}),
        "quadratic": relabelling({"mechanism.preset": "rf15_quadratic"}),
    }
    return {rule: pay / pay["honest"] for rule, pay in earned.items()}


def guessing_workers(folder: Path, **options: object) -> float:
    """The bonus a label of workers whom gold shows to be near guessing, over that of good ones."""
    labels = pd.read_csv(folder / "labels.csv", dtype=str)
    truth = labels["task"].map(pd.read_csv(folder / "gold.csv", dtype=str).set_index("task")["label"])
    by_class = (labels["label"] == truth).groupby([labels["worker"], truth]).mean().unstack()
    table = payments(labels, **options).assign(accuracy=by_class.mean(axis=1, skipna=False))
    table = table.query("labels >= @LEAST_LABELS")
    poor = table.query("accuracy < 0.55")
    good = table.query("accuracy > 0.75")
    return float((poor["pay"].sum() / poor["labels"].sum()) / (good["pay"].sum() / good["labels"].sum()))


def show(title: str, rows: dict[object, pd.Series]) -> None:
    print(f"\n{title}\n{pd.DataFrame(rows).T.round(3).to_string()}")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    real = {}
    for name, scale in SCALES.items():
        labels = pd.read_csv(data / "opinions" / name / "labels.csv", dtype=str)
        real[name, "no options"] = real_raters(labels, scale)
        real[name, "subjective"] = real_raters(labels, scale, subjective=True)
        real[name, "order"] = real_raters(labels, scale, order=scale)
        real[name, "order, subjective"] = real_raters(labels, scale, order=scale, subjective=True)
    show("Real raters against planted clickers", real)

    divided = {
        (tasks, error, subjective): minority(tasks, error, subjective=subjective)
        for tasks, error in [(20_000, 0.1), (20_000, 0.2), (400, 0.1)]
        for subjective in (False, True)
    }
    show("Pay a label over the majority's, by tasks, error rate and subjective", divided)
    show("Relabelling", relabelling_by_rule())

    for threshold in (None, "guess"):
        share = guessing_workers(data / "crowds/product_pairs", threshold=threshold)
        print(f"product_pairs, threshold {threshold}: workers near guessing earn {share:.0%} of good workers' rate.")
