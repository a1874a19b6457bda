"""`crowdeq pay` on a million labels against crowd-kit's Dawid-Skene, each as a whole process on one thread.

    python benchmarks/pay_speed.py [PYTHON]

PYTHON is an interpreter that has crowd-kit, if this one does not. Times are of the CPU. It needs Linux or macOS.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

JOB = {"tasks.count": 200_000, "tasks.features": 10, "workers.count": 100, "assignment": {"overlap": 1, "copies": 5}}
CROWD_KIT = """
import sys, pandas
from crowdkit.aggregation import DawidSkene
DawidSkene().fit_predict(pandas.read_csv(sys.argv[1]))
"""
REPEATS = 5


def write_job(classes: int, labels: Path, features: Path) -> None:
    import pandas as pd

    from simulator import load
    from simulator.market import open_market

    with open_market(load("baseline" if classes == 2 else {"tasks": {"classes": classes}}, JOB).game) as market:
        market.seat("effort")
        batch = market.batch(0)
    columns = {"task": batch.labels.task, "worker": batch.labels.worker, "label": batch.labels.value}
    pd.DataFrame(columns).to_csv(labels, index=False)
    pd.DataFrame(batch.tasks.features.T.round(4)).add_prefix("f").to_csv(features, index_label="task")


def cost(command: list[object]) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def compare(classes: int, python: str, scratch: Path) -> None:
    labels, features = scratch / "labels.csv", scratch / "features.csv"
    with ProcessPoolExecutor(1) as pool:  # a child's peak memory counts its parent's, so this process stays small
        pool.submit(write_job, classes, labels, features).result()
    pay = [sys.executable, "-m", "simulator", "pay", labels, "--bonus", 0.01, "--out", scratch / "out"]
    commands = {
        "crowd-kit": [python, "-c", CROWD_KIT, labels],
        "pay": pay,
        "pay with 10 features": [*pay, "--features", features],
    }
    # They take turns, so that a busy spell slows all alike.
    costs = zip(*([cost(command) for command in commands.values()] for _ in range(REPEATS)), strict=True)
    medians = [list(map(statistics.median, zip(*runs, strict=True))) for runs in costs]
    for name, (seconds, megabytes) in zip(commands, medians, strict=True):
        speed = medians[0][0] / seconds
        print(f"{classes} classes, {name}: {seconds:.1f} s, {megabytes:.0f} MB, {speed:.2f} times as fast")


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # crowd-kit has its bytecode, as any installed package does
    for classes in (2, 10):
        with tempfile.TemporaryDirectory() as scratch:
            compare(classes, sys.argv[1] if len(sys.argv) > 1 else sys.executable, Path(scratch))
