"""Dealing tasks to workers."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Ints


@dataclass(frozen=True)
class Assignment:
    """One entry per label, in order of worker. Worker w has entries bounds[w] to bounds[w + 1]."""

    task: Ints
    worker: Ints
    is_extra: Ints  # 0 for a task's first worker, and 1 for the others
    bounds: list[int]


@dataclass(frozen=True)
class Redundancy:
    """Each task gets one worker, a random `overlap` share gets `copies`, and the first `common` get everyone."""

    overlap: float
    copies: int
    common: int = 0
    load_spread: float = 0.0  # the standard deviation of the logarithm of loads

    def shared_tasks(self, tasks: int) -> int:
        return min(round(self.overlap * tasks), tasks - self.common)

    def label_count(self, tasks: int, workers: int) -> int:
        return tasks + self.shared_tasks(tasks) * (self.copies - 1) + self.common * (workers - 1)

    def deal(self, tasks: int, workers: int, rng: np.random.Generator) -> Assignment:
        rest, copies = tasks - self.common, self.copies
        first = rng.permuted(np.resize(rng.permutation(workers), rest))
        shared = rng.permutation(rest)[: self.shared_tasks(tasks)]
        if self.load_spread:
            first, extra = _by_load(first, shared, copies - 1, self.load_spread * rng.standard_normal(workers), rng)
        else:
            extra = (first[shared, None] + 1 + _distinct(len(shared), copies - 1, workers - 1, rng)) % workers
        task = np.concatenate([np.arange(rest), np.repeat(shared, copies - 1)]) + self.common
        task = np.concatenate([task, np.repeat(np.arange(self.common), workers)])
        worker = np.concatenate([first, extra.ravel(), np.tile(np.arange(workers), self.common)])
        # NumPy sorts narrow integers by radix.
        order = np.argsort(worker.astype(np.min_scalar_type(workers)), kind="stable")
        worker = worker[order]
        bounds = np.searchsorted(worker, np.arange(workers + 1)).tolist()
        return Assignment(task[order], worker, (order >= rest).astype(int), bounds)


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


def _by_load(
    even: Ints, shared: Ints, extras: int, log_load: np.ndarray, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """First and extra workers, drawn in proportion to their loads. Everyone keeps one task of an even deal."""

    def draw(count: int, power: float = 1.0) -> Ints:
        loads = np.exp(power * (log_load - log_load.max()))
        return np.asarray(rng.choice(len(loads), count, p=loads / loads.sum()))

    first, kept = draw(len(even)), np.unique(even, return_index=True)[1]
    first[kept] = even[kept]
    chosen = np.column_stack([first[shared], np.zeros((len(shared), extras), dtype=int)])
    for column in range(1, extras + 1):
        waiting, attempt = np.arange(len(shared)), 0
        while len(waiting):
            # Late attempts flatten the loads, or a task that has all the busy workers could wait for ever.
            chosen[waiting, column], attempt = draw(len(waiting), 0.9 ** max(attempt - 10, 0)), attempt + 1
            waiting = waiting[(chosen[waiting, :column] == chosen[waiting, column, None]).any(axis=1)]
    return first, chosen[:, 1:]
