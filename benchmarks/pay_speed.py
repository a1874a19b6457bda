"""`crowdeq pay` on a million labels, against an earlier release and against crowd-kit's Dawid-Skene.

    python benchmarks/pay_speed.py [PYTHON]

PYTHON is an interpreter that has crowd-kit, if this one does not. Each program runs as a whole process on one thread,
and times are of the CPU. It needs a git checkout, on Linux or macOS.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "141fcba"
JOB = {"tasks.count": 200_000, "tasks.features": 10, "workers.count": 100, "assignment": {"overlap": 1, "copies": 5}}
CROWD_KIT = """
import sys, pandas
from crowdkit.aggregation import DawidSkene
DawidSkene().fit_predict(pandas.read_csv(sys.argv[1]))
"""
REPEATS = 5


class Program(NamedTuple):
    command: list[object]
    folder: Path  # Python finds the package in the working folder first.


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak


def write_job(classes: int, labels: Path, features: Path) -> None:
    import pandas as pd

    from simulator import load
    from simulator.market import open_market

    with open_market(load("baseline" if classes == 2 else {"tasks": {"classes": classes}}, JOB).game) as market:
        market.seat("effort")
        batch = market.play_batch(0)
    columns = {"task": batch.labels.task, "worker": batch.labels.worker, "label": batch.labels.value}
    pd.DataFrame(columns).to_csv(labels, index=False)
    pd.DataFrame(batch.tasks.features.T.round(4)).add_prefix("f").to_csv(features, index_label="task")


def cost_of(program: Program) -> Cost:
    process = subprocess.Popen(list(map(str, program.command)), cwd=program.folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {program.command}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def compare(classes: int, crowd_kit_python: str, release: Path, scratch: Path) -> None:
    labels = scratch / "labels.csv"
    features = scratch / "features.csv"
    with ProcessPoolExecutor(1) as pool:  # A child's peak memory counts its parent's, so this process stays small.
        pool.submit(write_job, classes, labels, features).result()

    programs = {"crowd-kit": Program([crowd_kit_python, "-c", CROWD_KIT, labels], scratch)}
    for name, tree in (("pay", ROOT), (RELEASE, release)):
        pay = [sys.executable, "-m", "simulator", "pay", labels, "--bonus", 0.01, "--out", scratch / name]
        programs[name] = Program(pay, tree)
        programs[f"{name} with 10 features"] = Program([*pay, "--features", features], tree)

    # They take turns, so that a busy spell slows all alike.
    rounds = [{name: cost_of(program) for name, program in programs.items()} for _ in range(REPEATS)]
    for name in programs:
        seconds = statistics.median(costs[name].seconds for costs in rounds)
        megabytes = statistics.median(costs[name].megabytes for costs in rounds)
        print(f"{classes} classes, {name}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # crowd-kit has its bytecode, as any installed package does.
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        for classes in (2, 10):
            with tempfile.TemporaryDirectory() as scratch:
                compare(classes, sys.argv[1] if len(sys.argv) > 1 else sys.executable, Path(release), Path(scratch))
