"""What `design` promises for real crowds, against what happens.

Usage: plans.py FOLDER=ACCURACY…, where each folder has labels.csv, gold.csv and perhaps features.csv.

The crowd is fitted on 200 gold tasks. Its real labels are then thinned to the winner's assignment, less those on
`pay`'s block list if the plan leaves a group out, and judged on the other gold. Pay is replayed on those labels and
on simulated ones, and the starts are played to their end, on a new seed.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import simulator
from simulator.equilibrium.dynamics import end_state, play
from simulator.market import open_market
from simulator.runner import Runner

GOLD, COST, BATCHES, STARTS = 200, 0.02, 20, 20


def paid(winner: simulator.Scenario, labels: pd.DataFrame, gold: pd.DataFrame, features: object) -> simulator.Result:
    given = {"gold": gold if len(gold) else None, "features": features}
    return simulator.pay(labels, scenario=winner, bonus=winner.game.contract.bonus, **given)


def simulated_totals(winner: simulator.Scenario, with_features: bool) -> list[float]:
    totals = []
    with open_market(winner.game) as market:
        for number in range(BATCHES):
            job = market.deal(number)
            said, gold = market.collect_labels(job), job.known.gold
            labels = pd.DataFrame({"task": said.task, "worker": said.worker, "label": said.value})
            features = pd.DataFrame(job.tasks.features.T).add_prefix("f").reset_index(names="task")
            known = pd.DataFrame({"task": gold.task, "label": gold.truth})
            result = paid(winner, labels, known, features if with_features else None)
            totals.append(result.tables["payments"]["pay"].sum())
    return totals


def thinned(labels: pd.DataFrame, overlap: float, copies: int, rng: np.random.Generator) -> pd.DataFrame:
    shuffled, tasks = labels.sample(frac=1, random_state=rng), labels["task"].unique()
    shared = shuffled["task"].isin(rng.choice(tasks, round(overlap * len(tasks)), replace=False))
    return shuffled[shuffled.groupby("task").cumcount() < np.where(shared, copies, 1)]


def ends_in_effort(winner: simulator.Scenario, number: int) -> bool:
    game = winner.game
    mix = np.random.default_rng(number).dirichlet(np.ones(len(game.deviations)))
    history = play(game, dict(zip(game.deviations, mix, strict=True)), number, stop_early=True)
    return end_state(history.free_shares[-1], game.names) == "effort"


def compare(folder: Path, target: float, scratch: Path) -> dict[str, object]:
    rng, started = np.random.default_rng(1), time.time()
    labels, gold = (pd.read_csv(folder / name, dtype=str) for name in ("labels.csv", "gold.csv"))
    features = path if (path := folder / "features.csv").exists() else None
    pilot = gold.sample(GOLD, random_state=1)
    simulator.save(simulator.fit(labels, features=features, gold=pilot, cost=COST), scratch / "fit", plots=False)
    design = simulator.design(scratch / "fit" / "fitted.yaml", accuracy=target)
    found = {"seconds": time.time() - started, "ceiling": design.summary["ceiling"]}
    if design.summary["winner"] is None:
        return found
    simulator.save(design, scratch / "plan", plots=False)
    return found | outcome(design, scratch / "plan" / "winner.yaml", labels, gold, pilot, features, rng)


def outcome(
    design: simulator.Result,
    path: Path,
    labels: pd.DataFrame,
    gold: pd.DataFrame,
    pilot: pd.DataFrame,
    features: Path | None,
    rng: np.random.Generator,
) -> dict[str, object]:
    plan, winner, reach = design.summary["winner"], simulator.load(path, {"seed": 1000}), design.summary["reach"]
    blocked = simulator.pay(labels, features=features).tables["blocklist"]["worker"] if plan["left_out"] else []
    truth, right, real_pay = gold.drop(pilot.index).set_index("task")["label"], [], []
    for _ in range(BATCHES):
        some = thinned(labels[~labels["worker"].isin(blocked)], plan["overlap"], plan["copies"], rng)
        # No task went to every real worker, so under shared gold each is checked on the tasks that they did get.
        checked = gold if winner.game.world.redundancy.common else gold.sample(plan["gold"], random_state=rng)
        result = paid(winner, some, checked, features)
        right.append((result.tables["answers"].set_index("task")["label"].reindex(truth.index) == truth).mean())
        real_pay.append(result.tables["payments"]["pay"].sum() / len(some))
    totals = simulated_totals(winner, features is not None and winner.settings.tasks.predictability > 0)
    ends = Runner().each("", [(ends_in_effort, winner, number) for number in range(STARTS)])
    return {key: plan[key] for key in ("preset", "overlap", "copies", "gold", "bonus", "left_out", "cost")} | {
        "workers blocked": len(blocked),
        "accuracy promised": design.summary["confirmation"]["accuracy"],
        "accuracy on real labels": np.mean(right),
        "bonuses promised": plan["bonus_total"],
        "bonuses paid, simulated labels": np.mean(totals),
        "bonuses paid, real labels": np.mean(real_pay) * winner.game.label_count,
        "starts promised": f"{reach['to_effort']} of {reach['starts']}",
        "new starts to effort": f"{sum(ends)} of {STARTS}",
    }


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        name, _, accuracy = argument.rpartition("=")
        with tempfile.TemporaryDirectory() as scratch:
            figures = compare(Path(name), float(accuracy), Path(scratch))
        print(f"\n{Path(name).name} at {accuracy}\n{pd.Series(figures).to_string()}", flush=True)
