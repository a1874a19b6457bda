"""The softmax regressions of all folds at once. They differ little, so they share a start and its Hessian."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from simulator.arrays import Bools, Floats, Ints, pick
from simulator.mechanism import logistic
from simulator.mechanism.training_set import TrainingSet

# The shared start has seen every worker's labels, so each fold converges until that leaves no trace.
# Convergence is faster than linear: a last step this small leaves an error near 1e-6.
_TOLERANCE = 1e-5
_BLOCK = 50_000  # entries held at once: they stay in cache
_MOST_WEIGHTS = 2500  # beyond that, among many classes, the Hessian is too large to share
_SHARED_STEPS = 60


def solve(data: TrainingSet) -> Floats:
    """Weights [R, K − 1, D] for the wanted folds."""
    folds, pull = data.folds, data.pull()
    (count, classes, size), owner = pull.shape, data.wanted % folds.batches
    starts = [_SharedStart(data, pull, np.flatnonzero(owner == number), number) for number in np.unique(owner)]
    weights, unfinished = np.empty((count, classes - 1, size)), np.ones(count, dtype=bool)
    if count > 1 and (classes == 2 or weights[0].size <= _MOST_WEIGHTS):
        chances = np.zeros((classes - 1, folds.tasks))
        for start in starts:
            chances[:, start.tasks] = start.chances
        at_centre = data.means(lambda span: pick(chances.T, folds.task[span])) - pull[:, 1:]
        for start in starts:
            weights[start.rows], unfinished[start.rows] = _together(_Gradients(start, at_centre[start.rows]))
    for start in starts:
        for row in start.rows[unfinished[start.rows]]:
            weights[row] = start.fit_alone(data.wanted[row], pull[row, 1:])
    return weights


class _SharedStart:
    """The wanted folds of one batch, which are these `rows` of all, and the centre that they start from."""

    def __init__(self, data: TrainingSet, pull: Floats, rows: Ints, number: int) -> None:
        self.folds, self.penalty, self.rows, self.number = data.folds, data.penalty, rows, number
        self.wanted, self.tasks = data.wanted[rows], data.folds.each_batch[number]
        self.design, self.counts = np.ascontiguousarray(data.design[:, self.tasks]), data.folds.per_task[self.tasks]
        self.share, pull = self.counts / self.counts.sum(), pull[rows]
        mean = pull.mean(axis=0)
        self.centre: Floats = np.zeros(mean[1:].shape)
        self.centre[:, -1] = np.log(mean[1:, -1] / mean[0, -1])
        if len(rows) > 1:
            # The centre need be only nearer to the folds' middle than they are to each other.
            near = 0.25 * float(np.linalg.norm(pull[:, 1:] - mean[1:])) / len(rows) ** 0.5
            self.centre = logistic.fit(self.design, self.share, mean[1:], self.penalty, self.centre, 0.05, near)

    @cached_property
    def chances(self) -> Floats:
        return logistic.chances_of(self.centre @ self.design)

    def fit_alone(self, fold: int, pull: Floats) -> Floats:
        folds = self.folds
        others = self.counts - np.bincount(folds.task[folds.members[fold]], minlength=folds.tasks)[self.tasks]
        return logistic.fit(self.design, others / others.sum(), pull, self.penalty, self.centre, _TOLERANCE)


class _Gradients:
    """The gradient of each fold of a batch, in one pass over its tasks.

    The gradient at a shared centre is exact. Only the change from it, which is small, is summed in single precision.
    """

    def __init__(self, start: _SharedStart, at_centre: Floats) -> None:
        design, folds, wanted, chances = start.design, start.folds, start.wanted, start.chances
        counts, cells, rows = start.counts, folds.cells[start.number], len(wanted)
        self.centre, self.others = start.centre.ravel(), len(start.centre)
        self.shrinking = logistic.shrinkage(self.others, start.penalty)
        self.hessian = logistic.hessian_at(design, start.share, chances) + self.shrinking
        self.at_centre: Floats = at_centre.reshape(rows, -1) + self.shrinking @ self.centre
        self.sizes = folds.size_of_others[wanted, None]
        task, row, kept = cells.task, cells.fold // folds.batches, cells.kept
        if rows * folds.batches < folds.count:
            inside = np.isin(cells.fold, wanted)
            task, row, kept = task[inside], wanted.searchsorted(cells.fold[inside]), kept[inside]
        columns, level = design.astype(np.float32), chances.astype(np.float32)
        if self.others == 1:  # a chance is ½ + ½·tanh(½·logit), which takes fewer passes than by exp
            columns, level = columns / np.float32(2), 2 * level - 1
        weighted = (columns * counts.astype(np.float32)).T
        edges = [*range(0, len(counts), max(128, _BLOCK // (rows * self.others))), len(counts)]
        self.blocks = []
        for (first, stop), span in zip(pairwise(edges), pairwise(task.searchsorted(edges).tolist()), strict=True):
            t, own = slice(first, stop), slice(*span)
            places = row[own] * (self.others * (stop - first)) + (task[own] - first)
            self.blocks.append((columns[:, t], weighted[t], level[:, t], places, kept[own]))

    def __call__(self, shifts: Floats) -> Floats:
        """The gradients at centre + shifts, both [R, (K − 1)·D]."""
        weights = (self.centre + shifts).astype(np.float32).reshape(len(shifts) * self.others, -1)
        total = np.zeros(weights.shape)
        for columns, weighted, level, own, kept in self.blocks:
            flat = weights @ columns
            change = flat.reshape(len(shifts), *level.shape)
            if self.others == 1:
                np.tanh(change, out=change)
            else:
                np.exp(change, out=change)
                change /= change.sum(axis=1, keepdims=True) + 1
            change -= level
            for k in range(self.others):
                flat[k:].ravel()[own] *= kept
            total += flat @ weighted
        return np.asarray(self.at_centre + total.reshape(shifts.shape) / self.sizes + shifts @ self.shrinking)


@np.errstate(all="ignore")  # a fold that overflows has strayed, and is solved alone
def _together(gradients: _Gradients) -> tuple[Floats, Bools]:
    """Broyden's method for all folds' weights. Also marks the folds that it did not finish."""
    inverse = np.linalg.inv(gradients.hessian)
    step: Floats = gradients.at_centre @ inverse
    shifts, strayed = np.zeros(step.shape), np.zeros(len(step), dtype=bool)
    updates: list[tuple[Floats, Floats]] = []  # each multiplies a fold's inverse Hessian by 1 + u·vᵀ
    too_far, longest = min(10 * np.abs(step).max(), 100.0) + _TOLERANCE, 0.0
    for _ in range(_SHARED_STEPS):
        last, longest = longest, float(np.abs(step).max())
        if not longest <= too_far:
            strayed |= ~(np.abs(step).max(axis=1) <= too_far)
            step[strayed] = 0
            longest = float(np.abs(step).max())
        shifts -= step
        # A somewhat longer step is also the last, if steps are shrinking fast enough.
        if longest < _TOLERANCE or (longest < 5 * _TOLERANCE and longest**2 < 0.1 * _TOLERANCE * last):
            break
        plain = gradients(shifts) @ inverse
        for u, v in updates:
            plain += u * np.vecdot(v, plain)[:, None]
        # A step at the level of rounding says nothing about curvature.
        v = step / (np.vecdot(step, step) + (0.1 * _TOLERANCE) ** 2)[:, None]
        step = plain / (1 - np.vecdot(v, plain))[:, None]
        updates.append((step, v))
    else:
        strayed |= ~(np.abs(step).max(axis=1) < _TOLERANCE)
    return (gradients.centre + shifts).reshape(len(shifts), gradients.others, -1), strayed
