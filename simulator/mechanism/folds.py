"""Leaving labels out: whatever a fold needs is a total less that fold's part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats, Ints, totals
from simulator.world.labels import Labels


@dataclass(frozen=True)
class Cells:
    """Each (task, fold) pair that holds labels, in order of task."""

    task: Ints
    fold: Ints
    labels: Floats
    positive: Floats


@dataclass(frozen=True)
class Folds:
    labels: Labels
    of_label: Ints
    count: int

    @classmethod
    def by_worker(cls, labels: Labels, most: int) -> "Folds":
        count = min(most, labels.workers)
        return cls(labels, labels.worker % count, count)

    @classmethod
    def leaving_nothing_out(cls, labels: Labels) -> "Folds":
        """Fold 0 is empty, so its others are all the labels."""
        return cls(labels, np.ones(len(labels.task), dtype=int), 2)

    def others(self, values: ArrayLike | None = None, fold: Ints | None = None) -> Floats:
        """For each fold, the sum of `values` outside it. They go with the labels, or with `fold`."""
        own = totals(self.of_label if fold is None else fold, values, self.count)
        return np.asarray(own.sum() - own)

    @cached_property
    def size_of_others(self) -> Floats:
        return self.others()

    @cached_property
    def positive_of_others(self) -> Floats:
        return self.others(self.labels.value)

    @cached_property
    def order(self) -> Ints:
        """The labels' positions, fold by fold."""
        return np.argsort(self.of_label.astype(np.min_scalar_type(self.count)), kind="stable")

    @cached_property
    def parts(self) -> list[tuple[slice, Ints]]:
        """Each fold's stretch of `order`, and the tasks of its labels."""
        ends = np.cumsum(np.bincount(self.of_label, minlength=self.count)).tolist()
        tasks = self.labels.task[self.order]
        return [(slice(a, b), tasks[a:b]) for a, b in zip([0, *ends], ends, strict=False)]

    @cached_property
    def cells(self) -> Cells:
        labels, bits = self.labels, self.count.bit_length()
        # Sorting packed integers is several times faster than sorting positions by key.
        shift = len(labels.task).bit_length()
        packed = np.sort((labels.task << bits | self.of_label) << shift | np.arange(len(labels.task)))
        key, value = packed >> shift, labels.value[packed & ((1 << shift) - 1)].astype(float)
        size, opens = np.ones(len(key)), key[1:] != key[:-1]
        if not opens.all():
            first = np.flatnonzero(np.append(True, opens))
            key, size, value = key[first], np.add.reduceat(size, first), np.add.reduceat(value, first)
        return Cells(key >> bits, key & ((1 << bits) - 1), size, value)
