"""Timing shared by the benchmarks."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleaved(works: list[Callable[[], object]], repeats: int) -> list[float]:
    """Each work's median time. They take turns, so that a busy spell slows all alike."""
    times = [[seconds(work) for work in works] for _ in range(repeats)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def crowdeq(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "simulator", *map(str, arguments)], check=True, capture_output=True)
