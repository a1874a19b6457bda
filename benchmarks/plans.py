"""What `design` promises for real crowds, against what happens when its plans are replayed on their labels.

DATA has a folder `crowds`, whose subfolders hold labels.csv, gold.csv and perhaps features.csv, and the scenario
cases/open/plan_medical.yaml. docs/findings/plans.md has the method and the results.
"""

import argparse
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from replay import RealCrowd, read_real_crowd, replay

import simulator
from simulator.runner import Runner

PILOT_GOLD = 200  # as many gold tasks as `fit` advises
NEW_SEED = 1000
MOST_LABELS = 5_000_000  # simulated to check that effort holds in the whole batch


@dataclass(frozen=True)
class Case:
    crowd: str
    options: dict[str, Any]  # for `design`
    cost: float = 0.02  # of effort
    pilot_gold: int | None = PILOT_GOLD  # None fits on all the gold
    scenario: str | None = None  # a scenario that has been fitted already
    overrides: dict[str, object] = field(default_factory=dict)


LARGE_JOB = {"wage": 12, "seconds": 6, "fee": 0.333, "waves": True}
CASES = {
    "medical_treat": Case("medical_treat", {"accuracy": 0.84}, scenario="cases/open/plan_medical.yaml"),
    "dog_breeds": Case(
        "dog_breeds", {"accuracy": 0.78, **LARGE_JOB}, cost=0.01, pilot_gold=None, overrides={"tasks.count": 20_000}
    ),
    "rte": Case("rte", {"accuracy": 0.87}),
    "music_genre": Case("music_genre", {"accuracy": 0.88}),
    "face_moods": Case("face_moods", {"accuracy": 0.6, **LARGE_JOB}, overrides={"tasks.count": 5_000}),
}


def scenario_of(case: Case, crowd: RealCrowd, data: Path) -> simulator.Scenario:
    if case.scenario is not None:
        return simulator.load(data / case.scenario, case.overrides)
    fit = simulator.fit(crowd.labels, features=crowd.features, gold=crowd.pilot_gold, cost=case.cost)
    return simulator.load(yaml.safe_load(fit.texts["fitted.yaml"]), case.overrides)


def report(case: Case, data: Path, jobs: int | None, out: Path | None) -> None:
    crowd = read_real_crowd(data / "crowds" / case.crowd, case.pilot_gold)
    scenario = scenario_of(case, crowd, data)
    started = time.perf_counter()
    processor_at_start = time.process_time()
    design = simulator.design(scenario, jobs=jobs, **case.options)
    seconds = time.perf_counter() - started
    print(f"The search took {seconds:.0f} s, and {time.process_time() - processor_at_start:.0f} s of this process.")
    if out is not None:
        simulator.save(design, out / case.crowd)

    plan = design.summary["winner"]
    if plan is None:
        print(f"There is no plan. The ceiling is {design.summary['ceiling']:.1%}.")
        return
    choices = ["preset", "workers", "test_length", "pass_mark", "overlap", "copies", "lead", "gold"]
    choices += ["bonus", "threshold", "cap", "cost", "effort_cost", "flat_cost"]
    print(", ".join(f"{key} {plan[key]}" for key in choices))

    winner = simulator.load(yaml.safe_load(design.texts["winner.yaml"]))
    replications = min(winner.game.precision.replications, MOST_LABELS // winner.game.label_count)
    whole_batch = winner.changed({"seed": NEW_SEED, "equilibrium.replications": replications})
    (effort,) = Runner(jobs).check_all("", [whole_batch], "effort")
    print(f"In the whole batch, on a new seed, the verdict on effort is: {effort.verdict}.")
    print(pd.DataFrame(replay(crowd, design, winner)).round(4).to_string(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=f"some of {', '.join(CASES)}")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path, help="a folder in which to keep each plan")
    arguments = parser.parse_args()
    for name in arguments.cases:
        print(f"\n{name}")
        report(CASES[name], arguments.data, arguments.jobs, arguments.out)


if __name__ == "__main__":
    main()
