"""Dealing tasks to workers."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints

# Distinct numbers are drawn by shuffling them all if there are at most this many for each one wanted. With more,
# repeats are rare, and drawing those again is less work than a shuffle.
_SHUFFLE_UP_TO = 4

# A task that already has all the busy workers could wait for ever for one more. After this many draws, each further
# draw shrinks the logarithms of the loads by the factor below. That is late and slow enough to touch few tasks.
_DRAWS_AT_TRUE_LOADS = 10
_FLATTENING = 0.9


@dataclass(frozen=True)
class Assignment:
    """Who is to label which task. Each array has an entry for each label [L], in order of worker."""

    task: Ints
    worker: Ints
    is_extra: Ints  # 0 for a task's first worker, and 1 for its other workers
    bounds: list[int]  # Worker w has the entries from bounds[w] up to bounds[w + 1].


@dataclass(frozen=True)
class Redundancy:
    """How many workers each task gets. A task gets one, unless it is shared or common."""

    overlap: float  # the share of the tasks that are *shared*
    copies: int  # how many workers a shared task gets
    common: int = 0  # how many tasks are *common*, which means that every worker gets them. They are the first tasks
    load_spread: float = 0.0  # the standard deviation of the logarithm of workers' loads; 0 gives even loads

    def shared_tasks(self, tasks: int) -> int:
        return min(round(self.overlap * tasks), tasks - self.common)

    def label_count(self, tasks: int, workers: int) -> int:
        extra_on_shared = self.shared_tasks(tasks) * (self.copies - 1)
        extra_on_common = self.common * (workers - 1)
        return tasks + extra_on_shared + extra_on_common

    def deal(self, tasks: int, workers: int, rng: np.random.Generator) -> Assignment:
        """Deal the tasks at random. No worker gets a task twice."""
        ordinary = tasks - self.common  # the number of tasks that are not common
        extras = self.copies - 1
        in_turn = np.resize(rng.permutation(workers), ordinary)
        first_worker = rng.permuted(in_turn)
        shared = rng.permutation(ordinary)[: self.shared_tasks(tasks)]

        if self.load_spread:
            log_load = self.load_spread * rng.standard_normal(workers)
            first_worker = _first_workers_by_load(first_worker, log_load, rng)
            extra_workers = _extra_workers_by_load(first_worker[shared], extras, log_load, rng)
        else:
            # Counting onward from a task's first worker, round the crowd, never lands on that worker again.
            steps = 1 + _distinct(len(shared), extras, workers - 1, rng)
            extra_workers = (first_worker[shared, None] + steps) % workers

        # The labels are listed in three runs: first labels, extra labels on shared tasks, and labels on common tasks.
        task = np.concatenate(
            [
                np.arange(self.common, tasks),
                np.repeat(self.common + shared, extras),
                np.repeat(np.arange(self.common), workers),
            ]
        )
        worker = np.concatenate([first_worker, extra_workers.ravel(), np.tile(np.arange(workers), self.common)])

        # NumPy sorts narrow integers by radix, which is much faster.
        order = np.argsort(worker.astype(np.min_scalar_type(workers)), kind="stable")
        worker = worker[order]
        bounds = np.searchsorted(worker, np.arange(workers + 1)).tolist()
        return Assignment(task[order], worker, is_extra=(order >= ordinary).astype(int), bounds=bounds)


def _distinct(rows: int, each: int, below: int, rng: np.random.Generator) -> Ints:
    """Draw `each` different numbers under `below` for every row, uniformly, giving [rows, each]."""
    if below <= _SHUFFLE_UP_TO * each:
        all_numbers = np.tile(np.arange(below), (rows, 1))
        return rng.permuted(all_numbers, axis=1)[:, :each]
    chosen = rng.integers(below, size=(rows, each))
    while True:
        chosen.sort(axis=1)
        repeated = chosen[:, 1:] == chosen[:, :-1]
        if not repeated.any():
            return chosen
        chosen[:, 1:][repeated] = rng.integers(below, size=repeated.sum())


def _first_workers_by_load(even_deal: Ints, log_load: Floats, rng: np.random.Generator) -> Ints:
    """Draw each task's first worker by load. Every worker keeps one task of the even deal, so that none is idle."""
    first_worker = _draw_by_load(len(even_deal), log_load, rng)
    _, kept_tasks = np.unique(even_deal, return_index=True)
    first_worker[kept_tasks] = even_deal[kept_tasks]
    return first_worker


def _extra_workers_by_load(first_worker: Ints, extras: int, log_load: Floats, rng: np.random.Generator) -> Ints:
    """Draw further workers [task, extras] by load, drawing again wherever a task gets a worker that it has already."""
    chosen = np.zeros((len(first_worker), 1 + extras), dtype=int)
    chosen[:, 0] = first_worker
    for column in range(1, 1 + extras):
        waiting = np.arange(len(chosen))
        draws = 0
        while len(waiting):
            flattening = _FLATTENING ** max(draws - _DRAWS_AT_TRUE_LOADS, 0)
            drawn = _draw_by_load(len(waiting), flattening * log_load, rng)
            chosen[waiting, column] = drawn
            is_repeat = (chosen[waiting, :column] == drawn[:, None]).any(axis=1)
            waiting = waiting[is_repeat]
            draws += 1
    return chosen[:, 1:]


def _draw_by_load(count: int, log_load: Floats, rng: np.random.Generator) -> Ints:
    load = np.exp(log_load - log_load.max())
    return np.asarray(rng.choice(len(load), count, p=load / load.sum()))
