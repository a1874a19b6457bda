"""Examples laid out so that one stacked product serves every fold."""

import numpy as np

from simulator.arrays import Floats, Ints

_SLACK = 1.25  # a fold with up to this many times the mean number of examples fits one tile


class Tiles:
    """P rows of equal width, each holding examples of one fold. A fold's last row is padded."""

    def __init__(self, task: Ints, order: Ints, sizes: Ints) -> None:
        """`order` lists the N examples fold by fold, and `sizes` [F] counts them."""
        self._count, self._used = len(sizes), sizes.nonzero()[0]
        width = max(min(sizes.max(), int(_SLACK * len(order) / max(len(self._used), 1))), 1)
        rows = (sizes + (width - 1)) // width
        first = rows.cumsum() - rows
        self._first, self.fold = first[self._used], np.arange(len(sizes)).repeat(rows)
        # Each row has what its fold's earlier rows left over.
        left = (sizes + first * width)[self.fold] - np.arange(0, width * len(self.fold), width)
        self.filled = np.arange(width) < left[:, None]
        self._example, self._place = np.zeros(self.filled.shape, dtype=int), np.empty_like(order)
        self._example[self.filled], self._place[order] = order, self.filled.ravel().nonzero()[0]
        self._task = task
        self._design = self._columns = np.empty(0)

    def lay(self, rows: Floats) -> Floats:
        """From [N, J] to [P, J, width]."""
        return rows.T.take(self._example, axis=1).swapaxes(0, 1)

    def columns(self, design: Floats) -> Floats:
        """[P, D, width]: each example's column of the design [D, T]. Training and predicting ask for the same."""
        if design is not self._design:
            self._design, self._columns = design, design.take(self._task[self._example], axis=1).swapaxes(0, 1)
        return self._columns

    def gather(self, laid: Floats) -> Floats:
        """From [P, J, width] back to [N, J]."""
        return laid.swapaxes(0, 1).reshape(laid.shape[1], -1).take(self._place, axis=1).T

    def by_fold(self, values: Floats) -> Floats:
        """Sums [F, …] from [P, …]."""
        sums = np.zeros((self._count, *values.shape[1:]))
        sums[self._used] = np.add.reduceat(values, self._first)
        return sums
