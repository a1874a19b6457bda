"""What `design` promises for real crowds, against what happens.

Usage: plans.py FOLDER=ACCURACY…, where each folder has labels.csv, gold.csv and perhaps features.csv.

The crowd is fitted on 200 gold tasks. Its real labels are then thinned to the winner's assignment, less those on
`pay`'s block list if the plan leaves a group out, and judged on the other gold. Pay is replayed on those labels and
on simulated ones, and the starts are played to their end, on a new seed.
"""

import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import simulator
from simulator.equilibrium.dynamics import end_state, play
from simulator.market import open_market
from simulator.runner import Runner

PILOT_GOLD = 200  # the gold tasks that `fit` is given, which is as many as it advises
EFFORT_COST = 0.02
REPLAYS = 20
STARTS = 20
NEW_SEED = 1000


@dataclass(frozen=True)
class RealCrowd:
    labels: pd.DataFrame
    features: Path | None
    gold: pd.DataFrame
    pilot_gold: pd.DataFrame  # the part of the gold that the fit sees; the rest judges the plan


@dataclass(frozen=True)
class Replay:
    """What happened on the real labels, as means over several thinnings of them."""

    workers_blocked: int
    accuracy: float
    pay_per_label: float


def read_real_crowd(folder: Path) -> RealCrowd:
    gold = pd.read_csv(folder / "gold.csv", dtype=str)
    features = folder / "features.csv"
    return RealCrowd(
        labels=pd.read_csv(folder / "labels.csv", dtype=str),
        features=features if features.exists() else None,
        gold=gold,
        pilot_gold=gold.sample(PILOT_GOLD, random_state=1),
    )


def pay_by_plan(
    winner: simulator.Scenario, labels: pd.DataFrame, gold: pd.DataFrame, features: Path | pd.DataFrame | None
) -> simulator.Result:
    return simulator.pay(
        labels, scenario=winner, bonus=winner.game.contract.bonus, gold=None if gold.empty else gold, features=features
    )


def thinned(labels: pd.DataFrame, overlap: float, copies: int, rng: np.random.Generator) -> pd.DataFrame:
    """Keep up to `copies` random labels on a share `overlap` of the tasks, and one label on each other task."""
    shuffled = labels.sample(frac=1, random_state=rng)
    tasks = labels["task"].unique()
    shared_tasks = rng.choice(tasks, round(overlap * len(tasks)), replace=False)
    labels_wanted = np.where(shuffled["task"].isin(shared_tasks), copies, 1)
    return shuffled[shuffled.groupby("task").cumcount() < labels_wanted]


def replay_on_real_labels(crowd: RealCrowd, design: simulator.Result, winner: simulator.Scenario) -> Replay:
    plan = design.summary["winner"]
    blocked = []
    if plan["left_out"]:
        blocked = list(simulator.pay(crowd.labels, features=crowd.features).tables["blocklist"]["worker"])
    hired_labels = crowd.labels[~crowd.labels["worker"].isin(blocked)]
    truth = crowd.gold.drop(crowd.pilot_gold.index).set_index("task")["label"]

    rng = np.random.default_rng(1)
    accuracies = []
    pay_per_label = []
    for _ in range(REPLAYS):
        labels = thinned(hired_labels, plan["overlap"], plan["copies"], rng)
        # No task went to every real worker, so under shared gold each is checked on the tasks that they did get.
        shares_gold = winner.game.world.redundancy.common > 0
        gold = crowd.gold if shares_gold else crowd.gold.sample(plan["gold"], random_state=rng)
        result = pay_by_plan(winner, labels, gold, crowd.features)
        answers = result.tables["answers"].set_index("task")["label"]
        accuracies.append((answers.reindex(truth.index) == truth).mean())
        pay_per_label.append(result.tables["payments"]["pay"].sum() / len(labels))
    return Replay(len(blocked), float(np.mean(accuracies)), float(np.mean(pay_per_label)))


def bonuses_on_simulated_labels(winner: simulator.Scenario, with_features: bool) -> float:
    """The mean total that `pay` hands out for a simulated batch."""
    totals = []
    with open_market(winner.game) as market:
        for number in range(REPLAYS):
            job = market.deal(number)
            reported = market.collect_labels(job)
            labels = pd.DataFrame({"task": reported.task, "worker": reported.worker, "label": reported.value})
            gold = pd.DataFrame({"task": job.known.gold.task, "label": job.known.gold.truth})
            features = None
            if with_features:
                features = pd.DataFrame(job.tasks.features.T).add_prefix("f").reset_index(names="task")
            totals.append(pay_by_plan(winner, labels, gold, features).tables["payments"]["pay"].sum())
    return float(np.mean(totals))


def ends_in_effort(winner: simulator.Scenario, number: int) -> bool:
    game = winner.game
    shares = np.random.default_rng(number).dirichlet(np.ones(len(game.deviations)))
    start = dict(zip(game.deviations, shares, strict=True))
    history = play(game, start, number, stop_early=True)
    return end_state(history.free_shares[-1], game.names) == "effort"


def promises_and_outcomes(crowd: RealCrowd, design: simulator.Result, winner: simulator.Scenario) -> dict[str, object]:
    plan = design.summary["winner"]
    reach = design.summary["reach"]
    replay = replay_on_real_labels(crowd, design, winner)
    with_features = crowd.features is not None and winner.settings.tasks.predictability > 0
    simulated_bonuses = bonuses_on_simulated_labels(winner, with_features)
    reached_effort = Runner().each("", [(ends_in_effort, winner, number) for number in range(STARTS)])

    choices = {key: plan[key] for key in ("preset", "overlap", "copies", "gold", "bonus", "left_out", "cost")}
    return choices | {
        "workers blocked": replay.workers_blocked,
        "accuracy promised": design.summary["confirmation"]["accuracy"],
        "accuracy on real labels": replay.accuracy,
        "bonuses promised": plan["bonus_total"],
        "bonuses paid, simulated labels": simulated_bonuses,
        "bonuses paid, real labels": replay.pay_per_label * winner.game.label_count,
        "starts promised": f"{reach['to_effort']} of {reach['starts']}",
        "new starts to effort": f"{sum(reached_effort)} of {STARTS}",
    }


def plan_and_replay(folder: Path, accuracy: float, scratch: Path) -> dict[str, object]:
    """Go from the pilot to a plan through saved files, as a user would, and then try the plan."""
    started = time.time()
    crowd = read_real_crowd(folder)
    fit = simulator.fit(crowd.labels, features=crowd.features, gold=crowd.pilot_gold, cost=EFFORT_COST)
    simulator.save(fit, scratch / "fit", plots=False)
    design = simulator.design(scratch / "fit" / "fitted.yaml", accuracy=accuracy)
    figures = {"seconds": time.time() - started, "ceiling": design.summary["ceiling"]}
    if design.summary["winner"] is None:
        return figures

    simulator.save(design, scratch / "plan", plots=False)
    winner = simulator.load(scratch / "plan" / "winner.yaml", {"seed": NEW_SEED})
    return figures | promises_and_outcomes(crowd, design, winner)


def main() -> None:
    for argument in sys.argv[1:]:
        folder, _, accuracy = argument.rpartition("=")
        with tempfile.TemporaryDirectory() as scratch:
            figures = plan_and_replay(Path(folder), float(accuracy), Path(scratch))
        print(f"\n{Path(folder).name} at {accuracy}\n{pd.Series(figures).to_string()}", flush=True)


if __name__ == "__main__":
    main()
