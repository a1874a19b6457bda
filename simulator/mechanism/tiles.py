"""Examples laid out so that one stacked product serves every fold."""

import numpy as np

from simulator.arrays import Floats, Ints

_SLACK = 1.25  # a fold with up to this many times the mean number of examples fits one tile


class Tiles:
    """P rows of equal width, each holding examples of one fold. A fold's last row is padded."""

    def __init__(self, order: Ints, sizes: Ints) -> None:
        """`order` lists the N examples fold by fold, and `sizes` [F] counts them."""
        self._count, self._used = len(sizes), sizes.nonzero()[0]
        width = max(min(sizes.max(), int(_SLACK * len(order) / max(len(self._used), 1))), 1)
        rows = (sizes + (width - 1)) // width
        first = rows.cumsum() - rows
        self._first, self.fold = first[self._used], np.arange(len(sizes)).repeat(rows)
        # Each row has what its fold's earlier rows left over.
        left = (sizes + first * width)[self.fold] - np.arange(0, width * len(self.fold), width)
        self.filled = np.arange(width) < left[:, None]
        self.example, self._place = np.zeros(self.filled.shape, dtype=int), np.empty_like(order)
        self.example[self.filled], self._place[order] = order, self.filled.ravel().nonzero()[0]

    def lay(self, columns: Floats, of_example: Ints | None = None) -> Floats:
        """[P, J, width], from a column for each example [J, N], or from columns and each example's choice of them."""
        return columns.take(self.example if of_example is None else of_example[self.example], axis=1).swapaxes(0, 1)

    def gather(self, laid: Floats) -> Floats:
        """From [P, J, width] back to [N, J]."""
        return laid.swapaxes(0, 1).reshape(laid.shape[1], -1).take(self._place, axis=1).T

    def by_fold(self, values: Floats) -> Floats:
        """Sums [F, …] from [P, …]."""
        sums = np.zeros((self._count, *values.shape[1:]))
        sums[self._used] = np.add.reduceat(values, self._first)
        return sums
