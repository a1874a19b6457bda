"""Leaving examples out: whatever a fold needs is a total less that fold's part."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Floats, Ints, row_totals, sorted_with_places, totals
from simulator.mechanism.overlap import Overlap
from simulator.mechanism.tiles import Tiles
from simulator.world.labels import Labels

_BLOCK = 500  # examples for each fold


@dataclass(frozen=True)
class Cells:
    """Each (task, fold) pair that holds examples, in order of task."""

    task: Ints
    fold: Ints
    kept: NDArray[np.float32]  # the share of the task's examples that lie outside the fold


@dataclass(frozen=True)
class Folds:
    """N examples, such as labels, each about one task and in one of F folds. A fold's *others* are all the rest."""

    task: Ints
    fold: Ints
    tasks: int
    count: int

    @classmethod
    def by_worker(cls, labels: Labels, most: int) -> "Folds":
        count = min(most, labels.workers)
        return cls(
            labels.task, labels.worker if count == labels.workers else labels.worker % count, labels.tasks, count
        )

    @classmethod
    def leaving_nothing_out(cls, task: Ints, tasks: int) -> "Folds":
        """Fold 0 is empty, so its others are all the examples."""
        return cls(task, np.ones(len(task), dtype=int), tasks, 2)

    def others(self, values: Floats) -> Floats:
        """For each fold, the sum of `values` [N] or [N, K] outside it."""
        return outside((row_totals if values.ndim == 2 else totals)(self.fold, values, self.count))

    def times(self, rows: Floats, matrices: Floats) -> Floats:
        """Each example's row [N, K] times its own fold's matrix [F, K, K]."""
        return self.tiles.gather(matrices[self.tiles.fold].mT @ self.tiles.lay(rows))

    def blocks(self) -> Iterator[tuple[slice, "Folds"]]:
        """The examples in stretches short enough for their [N, K] arrays to stay in cache."""
        size = _BLOCK * max(self.count, 100)
        for span in (slice(start, start + size) for start in range(0, max(len(self.task), 1), size)):
            yield span, self if size >= len(self.task) else replace(self, task=self.task[span], fold=self.fold[span])

    @cached_property
    def per_task(self) -> Floats:
        return totals(self.task, None, self.tasks)

    @cached_property
    def size_of_others(self) -> Floats:
        return outside(self._sizes.astype(float))

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.fold, minlength=self.count)

    @cached_property
    def _order(self) -> Ints:
        return self.fold.astype(np.min_scalar_type(self.count)).argsort(kind="stable")

    @cached_property
    def members(self) -> list[Ints]:
        """Each fold's own examples."""
        return np.split(self._order, self._sizes.cumsum()[:-1])

    @cached_property
    def tiles(self) -> Tiles:
        return Tiles(self.task, self._order, self._sizes)

    @cached_property
    def cells(self) -> Cells:
        bits = self.count.bit_length()
        key, _ = sorted_with_places(self.task << bits | self.fold)
        starts = np.flatnonzero(np.diff(key, prepend=-1))
        key, size = key[starts], np.diff(starts, append=len(key))
        task = key >> bits
        return Cells(task, key & ((1 << bits) - 1), (1 - size / self.per_task[task]).astype(np.float32))

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap(self.task, self.fold, self.per_task, self.size_of_others > 0)


def outside(own: Floats) -> Floats:
    """From each fold's own sum, along the first axis, to that of its others."""
    return np.asarray(own.sum(axis=0) - own)
