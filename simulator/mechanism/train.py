"""Training one classifier, or *machine*, for each fold, on everyone else's examples.

A classifier that is trained on noisy labels learns their bias. So each label is replaced by a soft *target*, its row
of T⁻¹, whose mean is the truth. The ordinary loss on those targets is the unbiased loss of Natarajan and others, and
of Patrini and others. `confusion.inverse_of` has a worked example, and docs/reference/mechanisms.md ("Learners") has
the losses.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Bools, Floats, Ints, bounded, likeliest, one_hot, shares_of, totals
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Learner, Predictor
from simulator.mechanism.solver.training_set import ZERO_TARGET, TrainingSet

_TASK_FOLDS = 10  # This is the customary number for cross-validation.


@dataclass(frozen=True)
class Machines:
    """Every fold's machine. A fold that trained none gives one answer to every task, from its mean target."""

    design: Floats  # [D, T]
    mean_target: Floats  # [F, K]
    trained: Bools  # [F]
    predict: Predictor | None = None  # This is None if no fold was trained.

    def logits(self, fold: int, tasks: Ints | None = None) -> Floats:
        """One fold's logits [n, K] for the n given tasks, or for all tasks."""
        columns = self.design if tasks is None else self.design.take(tasks, axis=1)
        (logits,) = self._logits_of_tiles(np.array([fold]), columns[None])
        return np.asarray(logits.T)

    def held_out_logits(self, folds: Folds) -> Floats:
        """For each example, the logits [N, K] on its task from the machine that never saw its fold."""
        by_block = []
        for _, block in folds.blocks():
            tiles = block.tiles
            logits = self._logits_of_tiles(tiles.fold, tiles.columns(self.design))
            by_block.append(tiles.gather(logits))
        return np.concatenate(by_block)

    def answer_shares(self) -> Floats:
        """How often each fold's machine gives each answer [F, K], over all tasks."""
        fold_count, classes = self.mean_target.shape
        counts = np.empty((fold_count, classes))
        for fold in range(fold_count):
            answers = likeliest(self.logits(fold))
            counts[fold] = totals(answers, None, classes)
        return shares_of(counts)

    def _logits_of_tiles(self, fold: Ints, columns: Floats) -> Floats:
        """The logits [P, K, n] for P tiles of the design's columns [P, D, n], each by the machine of its `fold` [P]."""
        trained = self.trained[fold]
        if self.predict is None or not trained.any() or columns.size == 0:
            return self._untrained_logits(fold, columns.shape[2])
        row = self.trained.cumsum()[fold] - 1  # The predictor numbers only the folds that were trained.
        if trained.all():
            return self.predict(row, columns)
        logits = self._untrained_logits(fold, columns.shape[2])
        logits[trained] = self.predict(row[trained], columns[trained])
        return logits

    def _untrained_logits(self, fold: Ints, width: int) -> Floats:
        """The logarithm of each fold's mean target [P, K, width]. A lone class is made likely, but not certain."""
        mean_target = self.mean_target[fold]
        classes = mean_target.shape[1]
        if_several = np.maximum(mean_target, ZERO_TARGET)
        if_lone = bounded(one_hot(mean_target.argmax(axis=1), classes))
        chances = np.where(_has_several_classes(mean_target)[:, None], if_several, if_lone)
        return np.asarray(np.log(chances)[:, :, None].repeat(width, axis=2))


def train(
    design: Floats,
    folds: Folds,
    label_rows: Floats,
    learner: Learner,
    l2: float,
    targets: Floats | None = None,
    needed: Bools | bool = True,
) -> Machines:
    """Train a machine for each `needed` fold [F] whose others have something to teach.

    `label_rows` [N, K] holds each example's label as a one-hot row, or as chances. A fold learns from those rows times
    its own `targets` [F, label, truth]. Without targets it learns from the rows as they stand.
    """
    classes = label_rows.shape[1]
    if targets is None:
        targets = np.broadcast_to(np.eye(classes), (folds.count, classes, classes))
    mean_target = _mean_target(folds, label_rows, targets)
    features = design[:-1]
    features_vary = (features != features[:, :1]).any()
    trained = needed & _has_several_classes(mean_target) & features_vary
    wanted = trained.nonzero()[0]
    if len(wanted) == 0:
        return Machines(design, mean_target, trained)
    predict = learner.fit(TrainingSet(design, folds, label_rows, wanted, targets[wanted], l2))
    return Machines(design, mean_target, trained, predict)


def _mean_target(folds: Folds, label_rows: Floats, targets: Floats) -> Floats:
    """The mean soft target of each fold's others [F, K]. Labels that all have one value are left uncorrected."""
    shares = shares_of(folds.others(label_rows))
    corrected_shares = (shares[:, None] @ targets)[:, 0]
    all_one_value = shares.max(axis=1, keepdims=True) == 1
    return np.where(all_one_value, shares, corrected_shares)


def _has_several_classes(mean_target: Floats) -> Bools:
    """Whether each fold's targets leave room for more than one class, without which there is nothing to learn."""
    classes_present = (mean_target > ZERO_TARGET).sum(axis=1)
    return np.asarray(classes_present > 1)


def train_on_all(
    design: Floats, task: Ints, label_rows: Floats, learner: Learner, l2: float, targets: Floats | None = None
) -> Floats:
    """Train one machine with nothing left out, and return its logits for every task [T, K].

    Example i is about `task[i]` and has the label `label_rows[i]`. `targets` [label, truth] corrects the labels.
    """
    # Gold covers few tasks, so training is much faster on the labelled tasks' columns alone.
    labelled_tasks, column_of_example = np.unique(task, return_inverse=True)
    folds = Folds.leaving_nothing_out(column_of_example, len(labelled_tasks))
    targets_by_fold = None if targets is None else np.array([targets, targets])
    only_fold_0 = np.array([True, False])
    machines = train(design[:, labelled_tasks], folds, label_rows, learner, l2, targets_by_fold, only_fold_0)
    return replace(machines, design=design).logits(0)


def held_out(features: Floats, learner: Learner, l2: float, rng: np.random.Generator) -> Callable[[Floats], Floats]:
    """Prepare to cross-validate over tasks with the features [D, T].

    The function that is returned takes every task's chances [T, K]. It gives each task's logits [T, K] from a machine
    that was trained on the other nine tenths of the tasks, so that no task's chances vouch for themselves.
    """
    design = learner.design(features, lambda: rng)
    task_count = features.shape[1]
    tasks = np.arange(task_count)
    folds = Folds(task=tasks, fold=tasks % _TASK_FOLDS, tasks=task_count, count=min(_TASK_FOLDS, task_count))

    def logits_from(chances: Floats) -> Floats:
        return train(design, folds, chances, learner, l2).held_out_logits(folds)

    return logits_from
