"""`crowdeq pay` on a million labels against crowd-kit's Dawid-Skene, each as a whole process on one thread."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import crowdeq, interleaved

from simulator import load
from simulator.market import open_market

JOB = {"tasks.count": 200_000, "tasks.features": 10, "workers.count": 100, "assignment": {"overlap": 1, "copies": 5}}
CROWD_KIT = """
import sys, time, pandas
from crowdkit.aggregation import DawidSkene
start = time.perf_counter()
DawidSkene().fit_predict(pandas.read_csv(sys.argv[1]))
print(f"  (crowd-kit without its imports: {time.perf_counter() - start:.1f} s)")
"""

if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as scratch, open_market(load("baseline", JOB)) as market:
        market.seat({"effort": 1.0})
        batch, labels, features = market.batch(0), Path(scratch, "labels.csv"), Path(scratch, "features.csv")
        columns = {"task": batch.labels.task, "worker": batch.labels.worker, "label": batch.labels.value.astype(int)}
        pd.DataFrame(columns).to_csv(labels, index=False)
        pd.DataFrame(batch.tasks.features.T.round(4)).add_prefix("f").to_csv(features, index_label="task")
        pay = ("pay", labels, "--out", Path(scratch, "out"))
        plain, featured, theirs = interleaved(
            [
                lambda: crowdeq(*pay),
                lambda: crowdeq(*pay, "--features", features),
                lambda: subprocess.run([sys.executable, "-c", CROWD_KIT, labels], check=True),
            ],
            3,
        )
    print(f"crowd-kit: {theirs:.1f} s. pay: {plain:.1f} s, {theirs / plain:.2f} times as fast.")
    print(f"pay with 10 features: {featured:.1f} s, {theirs / featured:.2f} times as fast.")
