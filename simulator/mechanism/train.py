"""One machine per fold, trained on everyone else's examples."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Bools, Floats, Ints, bounded, likeliest, one_hot, shares_of, totals
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Learner, Predictor
from simulator.mechanism.training_set import TrainingSet

_TASK_FOLDS = 10


@dataclass(frozen=True)
class Machines:
    design: Floats
    mean: Floats  # [F, K]: each fold's mean target, which is all that a fold goes by if it trained nothing
    trained: Bools  # [F]
    predict: Predictor | None = None

    def logits(self, fold: int, tasks: Ints | None = None) -> Floats:
        """[n, K], for these tasks or for all."""
        columns = self.design if tasks is None else self.design.take(tasks, axis=1)
        return np.asarray(self._on(np.array([fold]), columns[None])[0].T)

    def on_own(self, folds: Folds) -> Floats:
        """[N, K]: for each example, the logits of the machine that never saw its fold."""
        blocks = (some.tiles for _, some in folds.blocks())
        return np.concatenate([tiles.gather(self._on(tiles.fold, tiles.columns(self.design))) for tiles in blocks])

    def _on(self, fold: Ints, columns: Floats) -> Floats:
        """[P, K, n], from columns [P, D, n] and the fold that is to answer each stack of them."""
        trained, row = self.trained[fold], self.trained.cumsum()[fold] - 1
        if self.predict and trained.all() and columns.size:
            return self.predict(row, columns)
        mean = self.mean[fold]
        sure = bounded(one_hot(mean.argmax(axis=1), mean.shape[1]))
        logits = np.log(np.where(_mixed(mean)[:, None], np.maximum(mean, 1e-12), sure))
        logits = logits[:, :, None].repeat(columns.shape[2], axis=2)
        if self.predict and trained.any() and columns.size:
            logits[trained] = self.predict(row[trained], columns[trained])
        return np.asarray(logits)

    def answer_shares(self) -> Floats:
        """[F, K]: how often each fold's machine gives each answer, over all tasks."""
        folds, classes = self.mean.shape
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
    trained = needed & _mixed(mean) & (design[:-1] != design[:-1, :1]).any()
    wanted = trained.nonzero()[0]
    if not len(wanted):
        return Machines(design, mean, trained)
    return Machines(design, mean, trained, learner.fit(TrainingSet(design, folds, said, wanted, targets[wanted], l2)))


def _mixed(mean: Floats) -> Bools:
    return np.asarray((mean > 1e-12).sum(axis=1) > 1)


def train_on_all(
    design: Floats, task: Ints, said: Floats, learner: Learner, l2: float, targets: Floats | None = None
) -> Floats:
    """[T, K]: every task's logits from one machine, trained on examples about the given tasks."""
    used, position = np.unique(task, return_inverse=True)
    folds, both = Folds.leaving_nothing_out(position, len(used)), None if targets is None else np.array([targets] * 2)
    trained = train(design[:, used], folds, said, learner, l2, both, np.array([True, False]))
    return replace(trained, design=design).logits(0)


def held_out(features: Floats, learner: Learner, l2: float, rng: np.random.Generator) -> Callable[[Floats], Floats]:
    """A function from each task's chances [T, K] to its logits by a machine trained on the other nine tenths."""
    design, tasks = learner.design(features, lambda: rng), np.arange(features.shape[1])
    folds = Folds(tasks, tasks % _TASK_FOLDS, len(tasks), min(_TASK_FOLDS, len(tasks)))
    return lambda chances: train(design, folds, chances, learner, l2).on_own(folds)
