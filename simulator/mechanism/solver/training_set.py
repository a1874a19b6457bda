"""What the folds' machines learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints, shares_of
from simulator.mechanism.folds import Folds

_LEAST_PENALTY = 1e-10  # This floor keeps the equations solvable in floating point when l2 is 0.
ZERO_TARGET = 1e-12  # A class whose mean target is no more than this is absent, but for rounding error.

# An absent class is given this mean target. It is a judgement: enough for a finite intercept, and too little to matter.
_TARGET_OF_ABSENT_CLASS = 1e-4


@dataclass(frozen=True)
class TrainingSet:
    """The examples of all folds, of which each of the R wanted folds learns from its others.

    To a fold, an example has the features x, which are its task's column of the design, and the soft target
    τ = its label row × that fold's targets.
    """

    design: Floats  # [D, T]; the last row is all ones, for the intercept
    folds: Folds
    label_rows: Floats  # [N, K]: each example's label as a one-hot row, or as chances
    wanted: Ints  # [R]: the folds to train, in rising order
    targets: Floats  # [R, label, truth]: each wanted fold's correction for noise
    l2: float

    @cached_property
    def penalty(self) -> Floats:
        """The penalty on the weight of each row of the design [D]. The intercept has none."""
        penalty = np.full(len(self.design), max(self.l2, _LEAST_PENALTY), dtype=float)
        penalty[-1] = 0
        return penalty

    def mean_times_features(self, values_in: Callable[[slice], Floats]) -> Floats:
        """The mean of v·xᵀ over each wanted fold's others [R, J, D], where v is a row of J values for an example.

        `values_in` gives the rows for a span of the examples, so that they need not all be held at once.
        """
        sums = np.zeros(())  # This grows to [F, J, D].
        for span, block in self.folds.blocks():
            tiles = block.tiles
            values = tiles.lay(values_in(span)) * tiles.filled[:, None]
            sums = sums + tiles.by_fold(values @ tiles.columns(self.design).mT)
        sums_of_others = sums.sum(axis=0) - sums[self.wanted]
        return np.asarray(sums_of_others / self.folds.size_of_others[self.wanted, None, None])

    def cross_moments(self) -> Floats:
        """The mean of τ·xᵀ over each wanted fold's others [R, K, D]. A linear fit depends on labels through this alone.

        The last feature is always 1, so the last column is each class's mean target. If that is not above 0, the
        class's intercept would run off to −∞. Such a class is given a sliver of every example, at the cost of the rest.
        """
        moments = self.targets.mT @ self.mean_times_features(lambda span: self.label_rows[span])
        mean_target = moments[:, :, -1]
        added = np.where(mean_target > ZERO_TARGET, 0, _TARGET_OF_ABSENT_CLASS - mean_target)
        if added.any():
            taken = added.sum(axis=1, keepdims=True) * shares_of(np.maximum(mean_target, 0))
            mean_features = self.mean_times_features(lambda span: np.ones_like(self.label_rows[span, :1]))
            moments += (added - taken)[:, :, None] * mean_features
        return np.asarray(moments)
