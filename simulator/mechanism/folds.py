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
    """Each (task, fold) pair of one batch that holds examples, in order of task."""

    task: Ints  # numbered within the batch
    fold: Ints
    kept: NDArray[np.float32]  # the share of the task's examples that lie outside the fold


@dataclass(frozen=True)
class Folds:
    """N examples, such as labels, each about one task and in one of F folds.

    A fold's *others* are the rest of its batch. In a stack of B batches, task or fold n belongs to batch n % B.
    """

    task: Ints
    fold: Ints
    tasks: int
    count: int
    batches: int = 1

    @classmethod
    def by_worker(cls, labels: Labels, most: int, batches: int = 1) -> "Folds":
        count = min(most * batches, labels.workers)
        fold = labels.worker if count == labels.workers else labels.worker % count
        return cls(labels.task, fold, labels.tasks, count, batches)

    @classmethod
    def leaving_nothing_out(cls, task: Ints, tasks: int) -> "Folds":
        """Fold 0 is empty, so its others are all the examples."""
        return cls(task, np.ones(len(task), dtype=int), tasks, 2)

    @cached_property
    def each_batch(self) -> list[slice]:
        """Slices that pick one batch's tasks, its folds or its gold."""
        return [slice(batch, None, self.batches) for batch in range(self.batches)]

    def outside(self, own: Floats, whole: list[Floats] | None = None) -> Floats:
        """From each fold's part [F, …] to the rest of its batch's whole, which is by default the sum of its parts."""
        parts = own.reshape(-1, self.batches, *own.shape[1:])
        return ((parts.sum(axis=0) if whole is None else np.array(whole)) - parts).reshape(own.shape)

    def others(self, values: Floats) -> Floats:
        """For each fold, the sum of `values` [N] or [N, K] over its others."""
        return self.outside((row_totals if values.ndim == 2 else totals)(self.fold, values, self.count))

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
        return self.outside(self._sizes.astype(float))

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
    def cells(self) -> list[Cells]:
        """For each batch."""
        bits = self.count.bit_length()
        key, _ = sorted_with_places(self.task << bits | self.fold)
        starts = np.flatnonzero(np.diff(key, prepend=-1))
        key, size = key[starts], np.diff(starts, append=len(key))
        task, fold = key >> bits, key & ((1 << bits) - 1)
        kept, batch = (1 - size / self.per_task[task]).astype(np.float32), (np.arange(self.count) % self.batches)[fold]
        picks = ((batch == number).nonzero()[0] for number in range(self.batches))
        return [Cells(task[own] // self.batches, fold[own], kept[own]) for own in picks]

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap(self.task, self.fold, self.per_task, self.size_of_others > 0, self.batches)
