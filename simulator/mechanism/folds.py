"""Leaving each worker's labels out of whatever is used to judge that worker.

Workers are dealt into folds, usually one to a fold, and a fold's *others* are all the labels outside it. Going
through the others once for every fold would be slow. So we sum over all labels once, and subtract each fold's part.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Floats, Ints, row_totals, sorted_with_places, totals
from simulator.mechanism.overlap import Overlap
from simulator.mechanism.tiles import Tiles
from simulator.world.labels import Labels

# These size a block of examples, and affect speed alone. A short block stays in the processor's cache, but each block
# costs some calls from Python, so a few folds get blocks as long as a hundred would.
_EXAMPLES_PER_FOLD_IN_BLOCK = 500
_LEAST_FOLDS_IN_BLOCK = 100


def outside(per_fold: Floats) -> Floats:
    """Turn each fold's own sum [F, …] into the sum over its others. For example, (1, 2, 4) becomes (6, 5, 3)."""
    return np.asarray(per_fold.sum(axis=0) - per_fold)


@dataclass(frozen=True)
class TaskFoldPairs:
    """Every pair of a task and a fold that has an example about that task, in order of task."""

    task: Ints
    fold: Ints
    share_outside: NDArray[np.float32]  # the share of the task's examples that lie outside the fold


@dataclass(frozen=True)
class Folds:
    """N examples, such as labels, each about one task and in one of F folds."""

    task: Ints  # [N]: the task that each example is about
    fold: Ints  # [N]: the fold that each example is in
    tasks: int  # T
    count: int  # F

    @classmethod
    def by_worker(cls, labels: Labels, most: int) -> "Folds":
        """Give each worker a fold, or deal the workers round `most` folds if there are more of them than that."""
        if labels.workers <= most:
            return cls(labels.task, labels.worker, labels.tasks, labels.workers)
        return cls(labels.task, labels.worker % most, labels.tasks, most)

    @classmethod
    def leaving_nothing_out(cls, task: Ints, tasks: int) -> "Folds":
        """Put every example in fold 1. Fold 0 is then empty, so its others are all the examples."""
        return cls(task, np.ones(len(task), dtype=int), tasks, count=2)

    def subset(self, examples: slice | NDArray[np.bool_]) -> "Folds":
        """The same folds, holding only the chosen examples."""
        return replace(self, task=self.task[examples], fold=self.fold[examples])

    def others(self, values: Floats) -> Floats:
        """For each fold, sum the values of the examples outside it: [N] gives [F], and [N, K] gives [F, K]."""
        if values.ndim == 2:
            return outside(row_totals(self.fold, values, self.count))
        return outside(totals(self.fold, values, self.count))

    def times(self, rows: Floats, matrices: Floats) -> Floats:
        """Multiply each example's row [N, K] by its own fold's matrix [F, K, K], giving [N, K]."""
        tiles = self.tiles
        products = matrices[tiles.fold].mT @ tiles.lay(rows)
        return tiles.gather(products)

    def blocks(self) -> Iterator[tuple[slice, "Folds"]]:
        """Go through the examples in blocks that stay in cache, giving each block's span and its part of the folds."""
        size = _EXAMPLES_PER_FOLD_IN_BLOCK * max(self.count, _LEAST_FOLDS_IN_BLOCK)
        if len(self.task) <= size:
            yield slice(0, size), self  # A copy would have to lay out its tiles again.
            return
        for start in range(0, len(self.task), size):
            span = slice(start, start + size)
            yield span, self.subset(span)

    @cached_property
    def per_task(self) -> Floats:
        """How many examples each task has [T]."""
        return totals(self.task, None, self.tasks)

    @cached_property
    def size_of_others(self) -> Floats:
        """How many examples lie outside each fold [F]."""
        return outside(self._sizes.astype(float))

    @cached_property
    def members(self) -> list[Ints]:
        """For each fold, the numbers of its own examples."""
        boundaries = self._sizes.cumsum()[:-1]
        return np.split(self._examples_by_fold, boundaries)

    @cached_property
    def tiles(self) -> Tiles:
        return Tiles(self.task, self._examples_by_fold, self._sizes)

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap(self.task, self.fold, self.per_task, has_others=self.size_of_others > 0)

    @cached_property
    def task_fold_pairs(self) -> TaskFoldPairs:
        # With the task in its high bits and the fold in its low bits, one integer sorts by both.
        fold_bits = self.count.bit_length()
        keys, _ = sorted_with_places((self.task << fold_bits) | self.fold)
        pair_starts = np.flatnonzero(np.diff(keys, prepend=-1))
        examples_in_pair = np.diff(pair_starts, append=len(keys))
        pair_keys = keys[pair_starts]
        task = pair_keys >> fold_bits
        fold = pair_keys & ((1 << fold_bits) - 1)
        share_outside = 1 - examples_in_pair / self.per_task[task]
        return TaskFoldPairs(task, fold, share_outside.astype(np.float32))

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.fold, minlength=self.count)

    @cached_property
    def _examples_by_fold(self) -> Ints:
        # NumPy sorts narrow integers in linear time.
        narrow_folds = self.fold.astype(np.min_scalar_type(self.count))
        return narrow_folds.argsort(kind="stable")
