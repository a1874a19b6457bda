"""The softmax regressions of all folds at once. They differ little, so they share a start and its Hessian."""

from itertools import pairwise

import numpy as np

from simulator.arrays import Floats, pick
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
    design, folds, penalty, whole_pull = data.design, data.folds, data.penalty, data.pull()
    counts, pull, mean = folds.per_task, whole_pull[:, 1:], whole_pull.mean(axis=0)
    centre: Floats = np.zeros(pull.shape[1:])
    centre[:, -1] = np.log(mean[1:, -1] / mean[0, -1])
    weights, unfinished = pull.copy(), list(range(len(pull)))
    if len(pull) > 1:
        share, apart = counts / len(folds.task), pull - mean[1:]
        # The centre need be only nearer to the folds' middle than they are to each other.
        near = 0.25 * (np.vdot(apart, apart) / len(pull)) ** 0.5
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
        self.centre, self.others = centre.ravel(), len(centre)
        self.shrinking = logistic.shrinkage(self.others, data.penalty)
        at_centre = (data.means(lambda span: pick(chances.T, folds.task[span])) - pull).reshape(rows, -1)
        self.at_centre: Floats = at_centre + self.shrinking @ self.centre
        self.sizes = folds.size_of_others[wanted, None]
        task, row, kept = cells.task, cells.fold, cells.kept
        if rows < folds.count:
            inside = np.isin(row, wanted)
            task, row, kept = task[inside], wanted.searchsorted(row[inside]), kept[inside]
        columns, level = design.astype(np.float32), chances.astype(np.float32)
        if self.others == 1:  # a chance is ½ + ½·tanh(½·logit), which takes fewer passes than by exp
            columns, level = columns / np.float32(2), 2 * level - 1
        weighted = (columns * counts.astype(np.float32)).T
        edges = [*range(0, len(counts), max(128, _BLOCK // (rows * self.others))), len(counts)]
        self.blocks = []
        for (start, stop), span in zip(pairwise(edges), pairwise(task.searchsorted(edges).tolist()), strict=True):
            t, own = slice(start, stop), slice(*span)
            places = row[own] * (self.others * (stop - start)) + (task[own] - start)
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
def _together(gradients: _Gradients, hessian: Floats) -> tuple[Floats, list[int]]:
    """Broyden's method for all folds' shifts from the centre. Also lists the folds that it did not finish."""
    inverse = np.linalg.inv(hessian)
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
            return shifts, strayed.nonzero()[0].tolist()
        plain = gradients(shifts) @ inverse
        for u, v in updates:
            plain += u * np.vecdot(v, plain)[:, None]
        # A step at the level of rounding says nothing about curvature.
        v = step / (np.vecdot(step, step) + (0.1 * _TOLERANCE) ** 2)[:, None]
        step = plain / (1 - np.vecdot(v, plain))[:, None]
        updates.append((step, v))
    return shifts, np.flatnonzero(strayed | ~(np.abs(step).max(axis=1) < _TOLERANCE)).tolist()
