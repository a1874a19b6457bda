"""Examples laid out so that one stacked matrix product serves every fold, with no Python loop over the folds.

A stacked product needs pieces of equal size, and folds differ in size. So each fold's examples are cut into *tiles*
of one width, and its last tile is padded. With a width of 3, folds of 4 and 2 examples make three tiles:

    fold 0:  a b c
    fold 0:  d · ·
    fold 1:  e f ·
"""

import numpy as np

from simulator.arrays import Bools, Floats, Ints

# A tile is at most this many times as wide as the mean fold. It is a judgement: a wider tile lets more folds fit in
# one, and a narrower one wastes less on padding when a single fold is very large.
_WIDEST_OVER_MEAN = 1.25


class Tiles:
    """P tiles of equal width, each holding examples of one fold. J is any number of values for each example."""

    def __init__(self, task: Ints, examples_by_fold: Ints, fold_sizes: Ints) -> None:
        """`examples_by_fold` lists the numbers of the N examples fold by fold, and `fold_sizes` [F] counts them."""
        self._task = task
        self._fold_count = len(fold_sizes)
        self._occupied_folds = fold_sizes.nonzero()[0]

        widest = int(_WIDEST_OVER_MEAN * len(examples_by_fold) / max(len(self._occupied_folds), 1))
        width = max(min(fold_sizes.max(), widest), 1)
        tiles_per_fold = (fold_sizes + (width - 1)) // width
        first_tile = tiles_per_fold.cumsum() - tiles_per_fold
        self._first_tile = first_tile[self._occupied_folds]
        self.fold: Ints = np.arange(self._fold_count).repeat(tiles_per_fold)  # [P]: whose examples each tile holds

        earlier_tiles = np.arange(len(self.fold)) - first_tile[self.fold]
        examples_left = fold_sizes[self.fold] - width * earlier_tiles
        self.filled: Bools = np.arange(width) < examples_left[:, None]  # [P, width]: False where a slot is padding

        # Padding repeats example 0, so a sum over a tile must be masked by `filled`.
        self._example_in_slot = np.zeros(self.filled.shape, dtype=int)
        self._example_in_slot[self.filled] = examples_by_fold
        self._slot_of_example = np.empty_like(examples_by_fold)
        self._slot_of_example[examples_by_fold] = self.filled.ravel().nonzero()[0]

        self._last_design = np.empty(0)
        self._last_columns = np.empty(0)

    def lay(self, rows: Floats) -> Floats:
        """Lay out each example's row [N, J] in the tiles, giving [P, J, width]."""
        return rows.T.take(self._example_in_slot, axis=1).swapaxes(0, 1)

    def gather(self, tiled: Floats) -> Floats:
        """Undo `lay`: take [P, J, width] back to [N, J], and drop the padding."""
        by_slot = tiled.swapaxes(0, 1).reshape(tiled.shape[1], -1)
        return by_slot.take(self._slot_of_example, axis=1).T

    def columns(self, design: Floats) -> Floats:
        """Lay out each example's task's column of the design [D, T], giving [P, D, width].

        The last result is kept, because training and predicting ask for the same one.
        """
        if design is not self._last_design:
            task_in_slot = self._task[self._example_in_slot]
            self._last_columns = design.take(task_in_slot, axis=1).swapaxes(0, 1)
            self._last_design = design
        return self._last_columns

    def by_fold(self, per_tile: Floats) -> Floats:
        """Add up the tiles of each fold: [P, …] gives [F, …]."""
        sums = np.zeros((self._fold_count, *per_tile.shape[1:]))
        sums[self._occupied_folds] = np.add.reduceat(per_tile, self._first_tile)
        return sums
