"""What a set of folds learns from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints, shares_of
from simulator.mechanism.folds import Folds


@dataclass(frozen=True)
class TrainingSet:
    """For each wanted fold, its others' examples with the soft targets τ = said · targets."""

    design: Floats  # [D, T]; the last row is all ones
    folds: Folds
    said: Floats  # [N, K]: each example's label as a one-hot row, or chances
    wanted: Ints  # [R]
    targets: Floats  # [R, K, K]
    l2: float

    @cached_property
    def penalty(self) -> Floats:
        # The floor keeps the equations solvable in floating point; the intercept is free.
        return np.array([max(self.l2, 1e-10)] * (len(self.design) - 1) + [0.0])

    def means(self, terms: Callable[[slice], Floats]) -> Floats:
        """[R, J, D]: the mean of term·x over each fold's others. `terms` gives [n, J] for a stretch of examples."""
        folds, own = self.folds, np.zeros(())
        for span, some in folds.blocks():
            tiles = some.tiles
            laid = tiles.lay(terms(span)) * tiles.filled[:, None]
            own = own + tiles.by_fold(laid @ tiles.columns(self.design).mT)
        return np.asarray((own.sum(axis=0) - own[self.wanted]) / folds.size_of_others[self.wanted, None, None])

    def pull(self) -> Floats:
        """[R, K, D]: each fold's mean of τ·x. The labels enter a linear fit through this alone."""
        pull = self.targets.mT @ self.means(lambda span: self.said[span])
        # A class whose mean target is not above 0 would send its intercept to −∞, so it gets a sliver of every task.
        lacking = np.where(pull[:, :, -1] > 1e-12, 0, 1e-4 - pull[:, :, -1])
        if lacking.any():
            given = lacking - lacking.sum(axis=1, keepdims=True) * shares_of(np.maximum(pull[:, :, -1], 0))
            pull += given[:, :, None] * self.means(lambda span: np.ones_like(self.said[span, :1]))
        return np.asarray(pull)
