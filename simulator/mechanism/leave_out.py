"""The softmax regressions of all folds at once. They differ little, so they share a start and its Hessian."""

from collections import deque
from itertools import pairwise

import numpy as np

from simulator.arrays import Floats, pick
from simulator.mechanism import logistic
from simulator.mechanism.training_set import TrainingSet

# The shared start has seen every worker's labels, so each fold converges until that leaves no trace.
# Convergence is faster than linear: a last step this small leaves an error near 1e-7.
_TOLERANCE = 1e-5
_BLOCK = 50_000  # entries held at once: they stay in cache
_MOST_WEIGHTS = 2500  # beyond that, among many classes, the Hessian is too large to share
_SHARED_STEPS = 60
_MEMORY = 4

Pair = tuple[Floats, Floats, Floats]  # a step over its curvature, the step, and the change of gradient


def solve(data: TrainingSet) -> Floats:
    """Weights [R, K − 1, D] for the wanted folds."""
    design, folds, penalty, whole_pull = data.design, data.folds, data.penalty, data.pull()
    counts, pull, mean = folds.per_task, whole_pull[:, 1:], whole_pull.sum(axis=0) / len(whole_pull)
    centre: Floats = np.zeros(pull.shape[1:])
    centre[:, -1] = np.log(mean[1:, -1] / mean[0, -1])
    weights, unfinished = pull.copy(), list(range(len(pull)))
    if len(pull) > 1:
        share, apart = counts / len(folds.task), pull - mean[1:]
        # The centre need be only nearer to the folds' middle than they are to each other.
        near = 0.5 * (np.vdot(apart, apart) / len(pull)) ** 0.5
        centre = logistic.fit(design, share, mean[1:], penalty, centre, 0.05, near)
        if len(centre) == 1 or centre.size <= _MOST_WEIGHTS:
            chances = logistic.chances_of(centre @ design)
            gradients = _Gradients(data, pull, centre, chances)
            shifts, unfinished = _together(gradients, logistic.hessian_at(design, share, chances) + gradients.shrinking)
            weights = centre + shifts.reshape(pull.shape)
    for row in unfinished:
        others = counts - np.bincount(folds.task[folds.members[data.wanted[row]]], minlength=len(counts))
        weights[row] = logistic.fit(design, others / others.sum(), pull[row], penalty, centre, _TOLERANCE)
    return weights


class _Gradients:
    """Every fold's gradient, in one pass over the tasks.

    The gradient at a shared centre is exact. Only the change from it, which is small, is summed in single precision.
    """

    def __init__(self, data: TrainingSet, pull: Floats, centre: Floats, chances: Floats) -> None:
        design, folds, wanted = data.design, data.folds, data.wanted
        counts, cells, rows = folds.per_task, folds.cells, len(wanted)
        self.centre, self.shrinking = centre, logistic.shrinkage(len(centre), data.penalty)
        at_centre = (data.means(lambda span: pick(chances.T, folds.task[span])) - pull).reshape(rows, -1)
        self.at_centre: Floats = at_centre + self.shrinking @ centre.ravel()
        # Of two classes, a chance is ½ + ½·tanh(½·logit), which is twice as quick as by exp.
        self.scale = 0.5 if len(centre) == 1 else 1.0
        level = (2 * chances - 1 if len(centre) == 1 else chances).astype(np.float32)[:, None]
        self.sizes = folds.size_of_others[wanted, None] / self.scale
        task, row, kept = cells.task, cells.fold, cells.kept
        if rows < folds.count:
            inside = np.isin(row, wanted)
            task, row, kept = task[inside], wanted.searchsorted(row[inside]), kept[inside]
        columns = design.astype(np.float32)
        weighted = (columns * counts.astype(np.float32)).T
        edges = [*range(0, len(counts), max(128, _BLOCK // (rows * len(centre)))), len(counts)]
        self.blocks = []
        for (start, stop), span in zip(pairwise(edges), pairwise(task.searchsorted(edges).tolist()), strict=True):
            t, own = slice(start, stop), slice(*span)
            places = row[own] * (stop - start) + (task[own] - start)
            self.blocks.append((columns[:, t], weighted[t], level[..., t], places, kept[own]))

    def __call__(self, shifts: Floats) -> Floats:
        """The gradients at centre + shifts, both [R, (K − 1)·D]."""
        rows, (others, size) = len(shifts), self.centre.shape
        weights = (self.centre + shifts.reshape(rows, others, size)) * self.scale
        by_class = weights.swapaxes(0, 1).reshape(-1, size).astype(np.float32)
        total = np.zeros(by_class.shape)
        for columns, weighted, level, own, kept in self.blocks:
            change = (by_class @ columns).reshape(others, rows, -1)
            if others == 1:
                np.tanh(change, out=change)
            else:
                np.exp(change, out=change)
                change /= change.sum(axis=0) + 1
            change -= level
            for k in range(others):
                change[k].ravel()[own] *= kept
            total += change.reshape(len(total), -1) @ weighted
        moved = total.reshape(others, rows, size).swapaxes(0, 1).reshape(rows, -1) / self.sizes
        return np.asarray(self.at_centre + moved + shifts @ self.shrinking)


@np.errstate(over="ignore", invalid="ignore")  # a fold that overflows has strayed, and is solved alone
def _together(gradients: _Gradients, hessian: Floats) -> tuple[Floats, list[int]]:
    """L-BFGS for all folds' shifts from the centre. Also lists the folds that it did not finish."""
    inverse = np.asarray(np.linalg.inv(hessian), dtype=float)
    gradient = gradients.at_centre
    step: Floats = gradient @ inverse
    shifts, strayed, history = np.zeros(step.shape), np.zeros(len(step), dtype=bool), deque[Pair](maxlen=_MEMORY)
    too_far, longest = min(10 * np.abs(step).max(), 100.0) + _TOLERANCE, 0.0
    for _ in range(_SHARED_STEPS):
        size = np.abs(step).max(axis=1)
        last, longest = longest, float(size.max())
        if not longest <= too_far:
            strayed |= ~(size <= too_far)
            step[strayed] = size[strayed] = 0
            longest = float(size.max())
        shifts -= step
        # A somewhat longer step is also the last, if steps are shrinking fast enough.
        if longest < _TOLERANCE or (longest < 5 * _TOLERANCE and longest**2 < 0.1 * _TOLERANCE * last):
            return shifts, strayed.nonzero()[0].tolist()
        previous, gradient = gradient, gradients(shifts)
        change = previous - gradient
        curvature = np.vecdot(step, change)
        # A step at the level of rounding says nothing about curvature.
        curvature[(size <= 0.1 * _TOLERANCE) | (curvature <= 0)] = np.inf
        history.append((step / curvature[:, None], step, change))
        step = _direction(gradient, inverse, history)
    return shifts, np.flatnonzero(strayed | (size >= _TOLERANCE)).tolist()


def _direction(gradient: Floats, inverse: Floats, history: deque[Pair]) -> Floats:
    direction, parts = gradient, []
    for scaled, _, change in reversed(history):
        parts.append(np.vecdot(scaled, direction)[:, None])
        direction = direction - parts[-1] * change
    direction = direction @ inverse
    for (scaled, step, change), part in zip(history, reversed(parts), strict=True):
        direction += part * step - np.vecdot(change, direction)[:, None] * scaled
    return direction
