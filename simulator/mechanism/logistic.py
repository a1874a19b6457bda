"""Logistic regression on soft targets, for all folds at once.

A fold minimises  Σ_t share_t·softplus(w·x_t) − w·pull + ½ Σ penalty·w²,  where share_t is task t's share
of its others' labels and pull is their mean of τ·x. The labels enter through `pull` alone.
"""

from collections import deque

import numpy as np

from simulator.arrays import Floats, Ints, logit, sigmoid
from simulator.mechanism.lesson import Lesson

# The shared start has seen every worker's labels, so each fold converges until that leaves no trace.
# Convergence is faster than linear: a last step this small leaves an error near 1e-7.
_TOLERANCE = 1e-5
_BLOCK = 50_000  # fold-task entries held at once: they stay in cache
_SHARED_STEPS = 40
_MEMORY = 4


def solve(lesson: Lesson) -> Floats:
    """Weights for each of the lesson's folds."""
    design, folds, pull, penalty = lesson.design, lesson.folds, lesson.pull(), lesson.penalty
    counts = folds.labels.per_task
    start: Floats = np.zeros(len(design))
    start[-1] = logit(pull[:, -1].mean())
    weights, unfinished = pull.copy(), [0]
    if len(pull) > 1:
        start, hessian = newton(design, counts / counts.sum(), pull.mean(axis=0), penalty, start, 0.05)
        weights, unfinished = _together(_Gradients(lesson, pull, start), hessian)
    for row in unfinished:
        others = counts - np.bincount(folds.parts[lesson.wanted[row]][1], minlength=len(counts))
        weights[row], _ = newton(design, others / others.sum(), pull[row], penalty, start, _TOLERANCE)
    return weights


def newton(
    design: Floats, share: Floats, pull: Floats, penalty: Floats, weights: Floats, tolerance: float
) -> tuple[Floats, Floats]:
    """Damped Newton for one problem: soft targets leave [0, 1], so full steps can diverge."""

    def evaluate(at: Floats) -> tuple[Floats, Floats]:
        chance = sigmoid(at @ design)
        weighted = share * chance
        return design @ weighted - pull + penalty * at, weighted * (1 - chance)

    gradient, curvature = evaluate(weights)
    floor = np.diag(penalty + 1e-12)
    for _ in range(200):
        hessian = (design * curvature) @ design.T + floor
        step = np.linalg.solve(hessian, gradient)
        if np.abs(step).max() < tolerance * max(1.0, 1e-3 * np.abs(weights).max()):
            return weights - step, hessian
        descent = gradient @ step
        for _ in range(60):
            gradient, curvature = evaluate(weights - step)
            overshoot = -(gradient @ step)
            if overshoot <= 0.01 * descent:
                break
            # Back off to where the slope along the step would vanish if it were linear.
            shrink = max(descent / (descent + overshoot), 0.1)
            step, descent = step * shrink, descent * shrink
        weights = weights - step
    return weights, hessian


class _Gradients:
    """Every fold's gradient near a shared centre, in one pass over the tasks.

    The gradient at the centre is exact. Only the change from it, which is small, is in single precision.
    """

    def __init__(self, lesson: Lesson, pull: Floats, centre: Floats) -> None:
        design, folds, wanted = lesson.design, lesson.folds, lesson.wanted
        counts, cells, rows = folds.labels.per_task, folds.cells, len(wanted)
        self.centre, self.penalty, self.sizes = centre, lesson.penalty, folds.size_of_others[wanted, None]
        log_odds = centre @ design
        chance = sigmoid(log_odds)
        self.at_centre = lesson.means(chance[folds.labels.task, None])[:, :, 0] - pull + self.penalty * centre
        row_of = np.full(folds.count, -1)
        row_of[wanted] = np.arange(rows)
        inside = np.flatnonzero(row_of[cells.fold] >= 0)
        task = cells.task[inside]
        kept = (1 - cells.labels[inside] / counts[task]).astype(np.float32)
        width = max(16, _BLOCK // rows)
        starts = range(0, len(counts), width)
        edges = [*np.searchsorted(task, starts).tolist(), len(task)]
        position = task % width + row_of[cells.fold[inside]] * np.minimum(width, len(counts) - task // width * width)
        negated = np.concatenate([design, log_odds[None]], dtype=np.float32)
        weighted = np.multiply(negated[:-1].T, counts[:, None], dtype=np.float32, order="C")
        np.negative(negated, out=negated)
        chance = chance.astype(np.float32)
        self.blocks = [
            (negated[:, s : s + width], weighted[s : s + width], chance[s : s + width], position[a:b], kept[a:b])
            for s, a, b in zip(starts, edges, edges[1:], strict=False)
        ]

    def __call__(self, shifts: Floats) -> Floats:
        """The gradients at centre + shifts."""
        extended = np.ones((len(shifts), shifts.shape[1] + 1), dtype=np.float32)
        extended[:, :-1] = shifts
        total = np.zeros_like(shifts)
        with np.errstate(over="ignore"):  # an infinite odds against is a chance of 0, as it should be
            for negated, weighted, at_centre, own, kept in self.blocks:
                change = extended @ negated
                np.exp(change, out=change)
                change += 1
                np.divide(1, change, out=change)
                change -= at_centre
                change.reshape(-1)[own] *= kept
                total += change @ weighted
        return np.asarray(self.at_centre + total / self.sizes + self.penalty * shifts)


def _together(gradients: _Gradients, hessian: Floats) -> tuple[Floats, list[int]]:
    """L-BFGS for all folds, from the all-labels solution and its Hessian. Also lists those unfinished."""
    inverse = np.linalg.inv(hessian)
    gradient: Floats = gradients.at_centre
    shifts = np.zeros(gradient.shape)
    step: Floats = gradient @ inverse
    history: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=_MEMORY)
    too_far = min(10 * np.abs(step).max(), 100.0) + _TOLERANCE
    strayed = np.zeros(len(shifts), dtype=bool)
    for _ in range(_SHARED_STEPS):
        size = np.abs(step).max(axis=1)
        strayed |= size > too_far
        step[strayed] = 0
        shifts -= step
        unfinished: Ints = np.flatnonzero((size >= _TOLERANCE) | strayed)
        if strayed[unfinished].all():
            break
        previous, gradient = gradient, gradients(shifts)
        change = previous - gradient
        # A step at the level of rounding says nothing about curvature.
        curvature = np.where(size > 0.1 * _TOLERANCE, np.vecdot(step, change), 0)
        history.append((step, change, 1 / np.where(curvature > 0, curvature, np.inf)[:, None]))
        step = _direction(gradient, inverse, history)
    return gradients.centre + shifts, unfinished.tolist()


def _direction(gradient: Floats, inverse: Floats, history: deque[tuple[Floats, Floats, Floats]]) -> Floats:
    direction, parts = gradient, []
    for step, change, scale in reversed(history):
        parts.append(scale * np.vecdot(step, direction)[:, None])
        direction = direction - parts[-1] * change
    direction = direction @ inverse
    for (step, change, scale), part in zip(history, reversed(parts), strict=True):
        direction += (part - scale * np.vecdot(change, direction)[:, None]) * step
    return direction
