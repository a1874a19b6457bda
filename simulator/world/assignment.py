"""Dealing tasks to workers."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Ints


@dataclass(frozen=True)
class Assignment:
    """One entry per label, in order of worker. Worker w has entries bounds[w] to bounds[w + 1]."""

    task: Ints
    worker: Ints
    bounds: list[int]


def shared_tasks(tasks: int, overlap: float) -> int:
    return round(overlap * tasks)


def label_count(tasks: int, overlap: float, copies: int) -> int:
    return tasks + shared_tasks(tasks, overlap) * (copies - 1)


def deal(tasks: int, workers: int, overlap: float, copies: int, rng: np.random.Generator) -> Assignment:
    """Give each task one worker in even loads, and a random `overlap` share `copies` workers in all."""
    first = rng.permuted(np.resize(rng.permutation(workers), tasks))
    shared = rng.permutation(tasks)[: shared_tasks(tasks, overlap)]
    extra = (first[shared, None] + 1 + _distinct(len(shared), copies - 1, workers - 1, rng)) % workers
    task = np.concatenate([np.arange(tasks), np.repeat(shared, copies - 1)])
    worker = np.concatenate([first, extra.ravel()])
    # NumPy sorts narrow integers by radix.
    order = np.argsort(worker.astype(np.min_scalar_type(workers)), kind="stable")
    worker = worker[order]
    return Assignment(task[order], worker, np.searchsorted(worker, np.arange(workers + 1)).tolist())


def _distinct(rows: int, each: int, below: int, rng: np.random.Generator) -> Ints:
    """For each row, a uniform choice of `each` different numbers under `below`."""
    if below <= 4 * each:
        return rng.permuted(np.tile(np.arange(below), (rows, 1)), axis=1)[:, :each]
    chosen = rng.integers(below, size=(rows, each))
    while True:
        chosen.sort(axis=1)
        repeated = chosen[:, 1:] == chosen[:, :-1]
        if not repeated.any():
            return chosen
        chosen[:, 1:][repeated] = rng.integers(below, size=repeated.sum())
