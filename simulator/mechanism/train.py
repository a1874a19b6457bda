"""One machine per fold, trained on everyone else's examples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats, Ints, bounded, likeliest, one_hot, shares_of, totals
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Learner, Predictor
from simulator.mechanism.training_set import TrainingSet

_TASK_FOLDS = 10


@dataclass(frozen=True)
class Machines:
    design: Floats
    predictors: dict[int, Predictor]
    constant: Floats  # [F, K]: the logits of each fold that trained nothing

    def logits(self, fold: int, tasks: Ints | None = None) -> Floats:
        """[n, K], for these tasks or for all."""
        return self._on(fold, self.design if tasks is None else self.design.take(tasks, axis=1)).T

    def on_own(self, folds: Folds) -> Floats:
        """[N, K]: for each example, the logits of the machine that never saw its fold."""
        columns = self.design.take(folds.task[folds.order], axis=1)
        return folds.in_order([self._on(fold, columns[:, part]) for fold, (part, _) in enumerate(folds.parts)])

    def _on(self, fold: int, columns: Floats) -> Floats:
        if fold in self.predictors and columns.shape[1]:
            return self.predictors[fold](columns)
        return self.constant[fold, :, None].repeat(columns.shape[1], axis=1)

    def answer_shares(self) -> Floats:
        """[F, K]: how often each fold's machine gives each answer, over all tasks."""
        folds, classes = self.constant.shape
        return shares_of(np.array([totals(likeliest(self.logits(fold)), None, classes) for fold in range(folds)]))


def train(
    design: Floats,
    folds: Folds,
    said: Floats,
    learner: Learner,
    l2: float,
    targets: Floats | None = None,
    needed: Bools | bool = True,
) -> Machines:
    """Train the needed folds on said [N, K] times their own targets [F, K, K], or on `said` as it stands."""
    classes, shares = said.shape[1], shares_of(folds.others(said))
    if targets is None:
        targets = np.broadcast_to(np.eye(classes), (folds.count, classes, classes))
    # Labels of one value teach nothing, and neither do targets that leave room for one class alone.
    mean = np.where(shares.max(axis=1, keepdims=True) == 1, shares, (shares[:, None] @ targets)[:, 0])
    mixed = np.count_nonzero(mean > 1e-12, axis=1) > 1
    constant = np.log(np.where(mixed[:, None], np.maximum(mean, 1e-12), bounded(one_hot(mean.argmax(axis=1), classes))))
    wanted = np.flatnonzero(needed & mixed)
    if not len(wanted) or not (design[:-1] != design[:-1, :1]).any():
        return Machines(design, {}, constant)
    predictors = learner.fit(TrainingSet(design, folds, said, wanted, targets[wanted], l2))
    return Machines(design, dict(zip(wanted.tolist(), predictors, strict=True)), constant)


def train_on_all(
    design: Floats, task: Ints, said: Floats, learner: Learner, l2: float, targets: Floats | None = None
) -> Floats:
    """[T, K]: every task's logits from one machine, trained on examples about the given tasks."""
    used, position = np.unique(task, return_inverse=True)
    folds, both = Folds.leaving_nothing_out(position, len(used)), None if targets is None else np.array([targets] * 2)
    trained = train(design[:, used], folds, said, learner, l2, both, np.array([True, False]))
    return Machines(design, trained.predictors, trained.constant).logits(0)


def held_out(features: Floats, learner: Learner, l2: float, rng: np.random.Generator) -> Callable[[Floats], Floats]:
    """A function from each task's chances [T, K] to its logits by a machine trained on the other nine tenths."""
    design, tasks = learner.design(features, rng), np.arange(features.shape[1])
    folds = Folds(tasks, tasks % _TASK_FOLDS, len(tasks), min(_TASK_FOLDS, len(tasks)))
    return lambda chances: train(design, folds, chances, learner, l2).on_own(folds)
