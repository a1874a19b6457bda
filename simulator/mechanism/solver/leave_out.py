"""The softmax regressions of all folds at once.

Any two folds learn from nearly the same labels, so their weights are nearly the same. That saves most of the work:

1. One rough fit to all the labels gives a *centre*, near to every fold's weights.
2. All folds step from the centre to their own minimum together. They share the centre's Hessian, and one pass over
   the tasks gives all their gradients.
3. A fold that does not settle in this way is fitted alone.

The centre has seen every worker's labels, and a worker's machine must not depend on their own. So each fold goes on
until it is at its own minimum, which is the same wherever it started.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Bools, Floats, Ints, pick
from simulator.mechanism.solver import logistic
from simulator.mechanism.solver.training_set import TrainingSet

Singles = NDArray[np.float32]

# A fold is finished at a step this small. Convergence is faster than linear, so the error left is near 1e-6.
_TOLERANCE = 1e-5
_ROUNDING_STEP = 0.1 * _TOLERANCE  # A step this small is mostly the rounding error of single precision.
_LONGEST_LAST_STEP = 5 * _TOLERANCE  # A step up to this long is the last, if the next would be mere rounding error.

# The centre need only be nearer to the folds' middle than they are to each other. So its fit stops at this step, or
# at a gradient of this share of the folds' spread. Both are judgements, which trade its steps against the folds'.
_CENTRE_TOLERANCE = 0.05
_CENTRE_GRADIENT_OVER_SPREAD = 0.25

# These decide when to fit a fold alone. They are judgements about speed, since it reaches the same minimum either way.
_MOST_SHARED_WEIGHTS = 2500  # Among many classes, the Hessian of more weights is too large to be worth inverting.
_MOST_SHARED_STEPS = 60
_MOST_STEP_GROWTH = 10  # A fold has strayed if its step is this many times the longest first step,
_LONGEST_STEP = 100.0  # or if it is longer than this.

# Gradients are summed over blocks of about this many entries, which stay in cache, and of at least this many tasks.
_ENTRIES_IN_BLOCK = 50_000
_LEAST_TASKS_IN_BLOCK = 128


def solve(data: TrainingSet) -> Floats:
    """The weights [R, K − 1, D] of each wanted fold's regression. logistic.py gives the loss."""
    all_moments = data.cross_moments()  # [R, K, D]
    mean_moment = all_moments.mean(axis=0)
    moments = all_moments[:, 1:]  # Class 0 has no weights.

    centre = _intercepts_only(mean_moment)
    weights = np.empty(moments.shape)
    finished: Bools = np.zeros(len(moments), dtype=bool)
    if len(moments) > 1:
        task_shares = data.folds.per_task / len(data.folds.task)
        pooled_loss = logistic.Loss(data.design, task_shares, mean_moment[1:], data.penalty)
        centre = _fit_centre(pooled_loss, moments, start=centre)
        if len(centre) == 1 or centre.size <= _MOST_SHARED_WEIGHTS:
            weights, finished = _fit_together(data, moments, pooled_loss, centre)
    for row in np.flatnonzero(~finished):
        weights[row] = _fit_alone(data, data.wanted[row], moments[row], start=centre)
    return weights


def _intercepts_only(cross_moment: Floats) -> Floats:
    """The best weights [K − 1, D] that ignore the features: each intercept is its class's log odds against class 0."""
    mean_target = cross_moment[:, -1]
    weights = np.zeros(cross_moment[1:].shape)
    weights[:, -1] = np.log(mean_target[1:] / mean_target[0])
    return weights


def _fit_centre(pooled_loss: logistic.Loss, moments: Floats, start: Floats) -> Floats:
    deviations = moments - pooled_loss.cross_moment
    spread = (np.vdot(deviations, deviations) / len(moments)) ** 0.5
    return logistic.fit(pooled_loss, start, _CENTRE_TOLERANCE, small_gradient=_CENTRE_GRADIENT_OVER_SPREAD * spread)


def _fit_alone(data: TrainingSet, fold: int, cross_moment: Floats, start: Floats) -> Floats:
    folds = data.folds
    inside_per_task = np.bincount(folds.task[folds.members[fold]], minlength=folds.tasks)
    others_per_task = folds.per_task - inside_per_task
    loss = logistic.Loss(data.design, others_per_task / others_per_task.sum(), cross_moment, data.penalty)
    return logistic.fit(loss, start, _TOLERANCE)


def _fit_together(
    data: TrainingSet, moments: Floats, pooled_loss: logistic.Loss, centre: Floats
) -> tuple[Floats, Bools]:
    """Every fold's weights [R, K − 1, D], and whether they reached its minimum [R]."""
    chances = pooled_loss.chances(centre)
    gradients = _Gradients(data, moments, centre, chances, pooled_loss.penalty_hessian)
    shifts, finished = _broyden(gradients, pooled_loss.hessian(chances))
    return centre + shifts.reshape(moments.shape), finished


@dataclass(frozen=True)
class _TaskBlock:
    """What the gradients need from n consecutive tasks, in single precision."""

    columns: Singles  # [D, n]: the tasks' columns of the design
    counted_rows: Singles  # [n, D]: the same, times each task's number of examples
    at_centre: Singles  # [K − 1, n]: the chances at the centre
    # Where a fold has examples of its own on a task, only a share of that task's examples count for it. These are the
    # places of such pairs in a flattened array [R, K − 1, n], at its first class, and those shares.
    left_out_places: Ints
    share_outside: Singles


class _Gradients:
    """Every fold's gradient, in one pass over the tasks.

    Apart from the penalty's, a fold's gradient is the mean of q·xᵀ over its others less its cross moment, where q are
    the chances. At the centre we work that out in double precision. Elsewhere we add the mean of (q − q at the
    centre)·xᵀ. That change is small, so the faster single precision is enough for it.
    """

    def __init__(
        self, data: TrainingSet, moments: Floats, centre: Floats, chances: Floats, penalty_hessian: Floats
    ) -> None:
        self._centre = centre.ravel()
        self._free_classes = len(centre)
        self._penalty_hessian = penalty_hessian
        self._size_of_others = data.folds.size_of_others[data.wanted, None]
        self._blocks = _task_blocks(data, chances)

        predicted_moments = data.mean_times_features(lambda span: pick(chances.T, data.folds.task[span]))
        of_cross_entropy = (predicted_moments - moments).reshape(len(moments), -1)
        self.at_centre: Floats = of_cross_entropy + penalty_hessian @ self._centre

    def at(self, shifts: Floats) -> Floats:
        """The gradients at the centre plus each fold's shift. Both are [R, (K − 1)·D]."""
        weights = (self._centre + shifts).astype(np.float32).reshape(len(shifts) * self._free_classes, -1)
        total_change = np.zeros(weights.shape)
        for block in self._blocks:
            total_change += self._change_in_chances(weights, block) @ block.counted_rows
        mean_change = total_change.reshape(shifts.shape) / self._size_of_others
        return np.asarray(self.at_centre + mean_change + shifts @ self._penalty_hessian)

    def _change_in_chances(self, weights: Singles, block: _TaskBlock) -> Singles:
        """q − q at the centre [R·(K − 1), n], scaled down on the tasks where a fold leaves examples out.

        Most of a batch's time is spent here, so one array turns from logits into chances and then into their change.
        """
        values = weights @ block.columns
        by_fold = values.reshape(-1, *block.at_centre.shape)  # This view [R, K − 1, n] writes to `values`.
        if self._free_classes == 1:
            np.tanh(by_fold, out=by_fold)  # `_task_blocks` has scaled the block to suit this.
        else:
            np.exp(by_fold, out=by_fold)
            by_fold /= by_fold.sum(axis=1, keepdims=True) + 1  # The 1 is the odds of class 0.
        by_fold -= block.at_centre
        for free_class in range(self._free_classes):
            from_this_class = values[free_class:].ravel()
            from_this_class[block.left_out_places] *= block.share_outside
        return values


def _task_blocks(data: TrainingSet, chances: Floats) -> list[_TaskBlock]:
    """Cut the tasks into blocks, given their chances at the centre [K − 1, T]."""
    free_classes, tasks = chances.shape
    columns = data.design.astype(np.float32)
    at_centre = chances.astype(np.float32)
    if free_classes == 1:
        # With two classes, 2q − 1 = tanh(logit / 2), which takes fewer passes than q by exp. Halving the columns
        # halves the logit, and it also cancels the 2 when the change in 2q − 1 is multiplied by `counted_rows`.
        columns = columns / np.float32(2)
        at_centre = 2 * at_centre - 1
    counted_rows = (columns * data.folds.per_task.astype(np.float32)).T

    pair_task, pair_row, share_outside = _pairs_of_wanted_folds(data)
    tasks_in_block = max(_LEAST_TASKS_IN_BLOCK, _ENTRIES_IN_BLOCK // (len(data.wanted) * free_classes))
    task_edges = [*range(0, tasks, tasks_in_block), tasks]
    pair_edges = pair_task.searchsorted(task_edges).tolist()

    blocks = []
    for (start, stop), (first_pair, end_pair) in zip(pairwise(task_edges), pairwise(pair_edges), strict=True):
        pairs = slice(first_pair, end_pair)
        entries_per_fold = free_classes * (stop - start)
        block = _TaskBlock(
            columns=columns[:, start:stop],
            counted_rows=counted_rows[start:stop],
            at_centre=at_centre[:, start:stop],
            left_out_places=pair_row[pairs] * entries_per_fold + (pair_task[pairs] - start),
            share_outside=share_outside[pairs],
        )
        blocks.append(block)
    return blocks


def _pairs_of_wanted_folds(data: TrainingSet) -> tuple[Ints, Ints, Singles]:
    """Wherever a wanted fold has examples on a task: the task, the fold's row among the R, and the share outside it."""
    pairs = data.folds.task_fold_pairs
    if len(data.wanted) == data.folds.count:
        return pairs.task, pairs.fold, pairs.share_outside
    is_wanted = np.isin(pairs.fold, data.wanted)
    rows = data.wanted.searchsorted(pairs.fold[is_wanted])
    return pairs.task[is_wanted], rows, pairs.share_outside[is_wanted]


class _BroydenSteps:
    """Newton-like steps for all folds, from one shared Hessian that each fold corrects as it goes.

    In Broyden's method, a step s followed by a step u multiplies the fold's inverse Hessian by I + u·sᵀ/‖s‖². We keep
    those pairs of vectors, so that no fold needs a matrix of its own.
    """

    def __init__(self, hessian: Floats) -> None:
        self._inverse = np.linalg.inv(hessian)
        self._corrections: list[tuple[Floats, Floats]] = []  # Each holds u and s/‖s‖².

    def first(self, gradients: Floats) -> Floats:
        return np.asarray(gradients @ self._inverse)

    def after(self, last_step: Floats, gradients: Floats) -> Floats:
        """The next step, given the gradients where the last one ended."""
        step = gradients @ self._inverse
        for later_step, scaled_step in self._corrections:
            step += later_step * np.vecdot(scaled_step, step)[:, None]
        # The added term mutes a step that is mere rounding error, which says nothing about curvature.
        squared_length = np.vecdot(last_step, last_step) + _ROUNDING_STEP**2
        scaled_last_step = last_step / squared_length[:, None]
        step /= (1 - np.vecdot(scaled_last_step, step))[:, None]
        self._corrections.append((step, scaled_last_step))
        return np.asarray(step)


@np.errstate(all="ignore")  # A fold that overflows has strayed, and is then fitted alone.
def _broyden(gradients: _Gradients, hessian: Floats) -> tuple[Floats, Bools]:
    """Every fold's shift from the centre [R, (K − 1)·D], and whether it reached its minimum [R]."""
    steps = _BroydenSteps(hessian)
    step = steps.first(gradients.at_centre)
    shifts = np.zeros(step.shape)
    strayed = np.zeros(len(step), dtype=bool)
    step_limit = min(_MOST_STEP_GROWTH * np.abs(step).max(), _LONGEST_STEP) + _TOLERANCE
    previous_length = 0.0
    for _ in range(_MOST_SHARED_STEPS):
        length = float(np.abs(step).max())
        # Each test asks whether a step is within the limit, so that a step of NaN fails it too.
        if not length <= step_limit:
            strayed |= ~(np.abs(step).max(axis=1) <= step_limit)
            step[strayed] = 0
            length = float(np.abs(step).max())
        shifts -= step
        if _is_last_step(length, previous_length):
            return shifts, ~strayed
        step = steps.after(step, gradients.at(shifts))
        previous_length = length
    settled = np.abs(step).max(axis=1) < _TOLERANCE
    return shifts, settled & ~strayed


def _is_last_step(length: float, previous_length: float) -> bool:
    """Whether to stop, which saves a pass over the tasks that would only confirm it.

    If steps go on shrinking at the same rate, the next one will have a length of length² / previous_length.
    """
    if length < _TOLERANCE:
        return True
    next_is_negligible = length**2 < _ROUNDING_STEP * previous_length
    return length < _LONGEST_LAST_STEP and next_is_negligible
