"""What a set of folds learns from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.mechanism.folds import Folds


@dataclass(frozen=True)
class Lesson:
    """For each wanted fold, its others' labels as the soft targets τ = offset + slope·label."""

    design: Floats  # a column per task; the last row is all ones
    folds: Folds
    wanted: Ints
    offset: Floats
    slope: Floats
    l2: float

    @cached_property
    def penalty(self) -> Floats:
        # The floor keeps the equations solvable in floating point; the intercept is free.
        return np.append(np.full(len(self.design) - 1, max(self.l2, 1e-10)), 0.0)

    def means(self, terms: Floats) -> Floats:
        """The mean of x·term over each fold's others, as [fold, feature, term], from terms [label, term]."""
        folds = self.folds
        terms = terms.take(folds.order, axis=0)
        own = np.array([self.design.take(tasks, axis=1) @ terms[part] for part, tasks in folds.parts])
        return np.asarray((own.sum(axis=0) - own[self.wanted]) / folds.size_of_others[self.wanted, None, None])

    def pull(self) -> Floats:
        """Each fold's mean of τ·x."""
        value = self.folds.labels.value
        means = self.means(np.stack([np.ones(len(value)), value], axis=1))
        return np.asarray(self.offset[:, None] * means[:, :, 0] + self.slope[:, None] * means[:, :, 1])
