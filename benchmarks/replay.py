"""Replaying a plan on labels that real workers have already given, for plans.py.

The tasks are split in two at random. Applicants are tested on their labels in one half, and the outcome is judged on
the other, so that a worker who passes by luck is not lucky again.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import simulator
from simulator.planning.design.workforces import FEWEST_WORKERS
from simulator.summaries.design import DesignSummary, PlanRow

REPLAYS = 20


@dataclass(frozen=True)
class RealCrowd:
    labels: pd.DataFrame
    features: Path | None
    gold: pd.DataFrame
    pilot_gold: pd.DataFrame  # the part of the gold that the fit sees


class Outcome(NamedTuple):
    accuracy: float
    pass_rate: float
    labels_per_task: float  # without the extra labels on shared gold
    bonus_per_label: float
    withheld: float  # the share of batches in which `pay` doubted the scores


def read_real_crowd(folder: Path, pilot_gold: int | None) -> RealCrowd:
    gold = pd.read_csv(folder / "gold.csv", dtype=str)
    features = folder / "features.csv"
    return RealCrowd(
        labels=pd.read_csv(folder / "labels.csv", dtype=str),
        features=features if features.exists() else None,
        gold=gold,
        pilot_gold=gold if pilot_gold is None else gold.sample(pilot_gold, random_state=1),
    )


def replay(crowd: RealCrowd, design: simulator.Result, winner: simulator.Scenario) -> dict[str, dict[str, float]]:
    """What was promised and what happened, as means over several replays."""
    summary = design.summary
    plan = summary["winner"]
    tasks = winner.game.world.tasks
    shared_gold = winner.game.world.redundancy.common
    labels = plan["labels_per_task"] * tasks
    promised = Outcome(
        accuracy=summary["confirmation"]["accuracy"],
        pass_rate=plan["workers"] / plan["applicants"] if plan["applicants"] else 1.0,
        labels_per_task=(labels - shared_gold * plan["workers"]) / (tasks - shared_gold),
        bonus_per_label=plan["bonus_total"] / labels,
        withheld=0.0,
    )
    outcomes = [replay_once(crowd, plan, winner, np.random.default_rng(seed)) for seed in range(REPLAYS)]
    happened = Outcome(*np.mean(outcomes, axis=0))

    # Only under waves do the workers decide how many labels are bought.
    if plan["lead"] is not None:
        labels += (happened.labels_per_task - promised.labels_per_task) * tasks
    return {
        "promised": promised._asdict() | {"cost": plan["cost"]},
        "happened": happened._asdict() | {"cost": real_cost(summary, plan, happened, labels)},
    }


def real_cost(summary: DesignSummary, plan: PlanRow, happened: Outcome, labels: float) -> float:
    test_labels = plan["workers"] / happened.pass_rate * plan["test_length"]
    pay = labels * (plan["fixed_pay"] + happened.bonus_per_label) + test_labels * (plan["test_pay"] or 0.0)
    return (1 + summary["fee"]) * pay + plan["gold_total"]


def replay_once(crowd: RealCrowd, plan: PlanRow, winner: simulator.Scenario, rng: np.random.Generator) -> Outcome:
    for_test = crowd.gold.sample(frac=0.5, random_state=rng)
    for_job = crowd.gold.drop(for_test.index)
    marked = crowd.labels.merge(for_test, on="task", suffixes=("", "_true"))
    marked["right"] = marked["label"] == marked["label_true"]

    hired = [worker for worker, own in marked.groupby("worker") if passes(own, plan, rng)]
    ranked = marked[marked["worker"].isin(hired)].groupby("worker")["right"].mean().sort_values().index
    labels = thinned(merged_into_few(crowd.labels, ranked), plan, rng)
    labels_per_task = len(labels) / labels["task"].nunique()

    labelled = for_job[for_job["task"].isin(labels["task"])]
    gold = labelled.sample(min(gold_to_draw(plan, winner, labels_per_task), len(labelled)), random_state=rng)
    terms = {"scenario": winner, "bonus": plan["bonus"], "gold": None if gold.empty else gold}
    paid = simulator.pay(labels, features=crowd.features, **terms)
    withheld = paid.summary["withheld"]
    if withheld:
        paid = simulator.pay(labels, features=crowd.features, force=True, **terms)

    if len(crowd.pilot_gold) < len(crowd.gold):
        labelled = labelled.drop(crowd.pilot_gold.index, errors="ignore")
    answers = paid.tables["answers"].set_index("task")["label"]
    return Outcome(
        accuracy=float(np.mean(answers[labelled["task"]].to_numpy() == labelled["label"].to_numpy())),
        pass_rate=len(hired) / marked["worker"].nunique(),
        labels_per_task=labels_per_task,
        bonus_per_label=paid.tables["payments"]["pay"].sum() / len(labels),
        withheld=float(withheld),
    )


def passes(own: pd.DataFrame, plan: PlanRow, rng: np.random.Generator) -> bool:
    """Few workers have labels enough for a test, so theirs are drawn with replacement, evenly from the classes."""
    if not plan["test_length"]:
        return True
    chance_right = own.groupby("label_true")["right"].mean().mean()
    return bool(rng.binomial(plan["test_length"], chance_right) >= plan["pass_mark"])


def merged_into_few(labels: pd.DataFrame, ranked: pd.Index) -> pd.DataFrame:
    """A plan has a few busy workers, where a real crowd has many idle ones. So neighbours in rank are made one."""
    loads = labels["worker"].value_counts()[ranked]
    place = (loads.cumsum() - loads / 2) / loads.sum()
    merged_name = (FEWEST_WORKERS * place).astype(int).astype(str)
    return labels.assign(worker=labels["worker"].map(merged_name)).dropna()


def thinned(labels: pd.DataFrame, plan: PlanRow, rng: np.random.Generator) -> pd.DataFrame:
    """Take each task's labels in a random order, until the plan would stop buying them or they run out."""
    shuffled = labels.sample(frac=1, random_state=rng).drop_duplicates(["task", "worker"])
    kept = []
    for _, own in shuffled.groupby("task"):
        most = plan["copies"] if rng.random() < plan["overlap"] else 1
        answers = list(own["label"][:most])
        bought = next((count for count in range(1, len(answers)) if is_settled(answers[:count], plan["lead"])), most)
        kept.extend(own.index[:bought])
    return shuffled.loc[kept]


def is_settled(answers: list[str], lead: int | None) -> bool:
    first, second, *_ = [*sorted(map(answers.count, set(answers)), reverse=True), 0]
    return lead is not None and first - second >= lead


def gold_to_draw(plan: PlanRow, winner: simulator.Scenario, labels_per_task: float) -> int:
    """Where gold checks workers directly, draw enough to give each as many checks on average as the plan does."""
    reference = winner.settings.mechanism.reference
    if reference == "shared_gold":
        return round(plan["gold"] * FEWEST_WORKERS / labels_per_task)
    if reference == "gold":
        return round(plan["gold"] * plan["labels_per_task"] / plan["workers"] * FEWEST_WORKERS / labels_per_task)
    if reference == "audited":
        return winner.game.world.tasks  # `pay` draws its own audit, and looks up the answers that it needs
    return plan["gold"]
