"""One machine per fold, trained on everyone else's labels."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats, Ints, logit, ratio
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Learner, Predictor
from simulator.mechanism.lesson import Lesson
from simulator.world.labels import Gold, Labels

_SURE = float(logit(0.99))


def says_positive(log_odds: Floats) -> Bools:
    # An exact tie is negative, whichever way rounding falls.
    return log_odds > 1e-9


@dataclass(frozen=True)
class Machines:
    design: Floats
    predictors: dict[int, Predictor]
    constant: Floats  # the log-odds of each fold that trained nothing

    def log_odds(self, fold: int, tasks: Ints | None = None) -> Floats:
        columns = self.design if tasks is None else self.design.take(tasks, axis=1)
        if fold in self.predictors and columns.shape[1]:
            return self.predictors[fold](columns)
        return np.full(columns.shape[1], self.constant[fold])

    def on_own_labels(self, folds: Folds) -> Floats:
        """For each label, the log-odds from the machine that never saw its fold."""
        result = np.empty(len(folds.of_label))
        result[folds.order] = np.concatenate([self.log_odds(f, tasks) for f, (_, tasks) in enumerate(folds.parts)])
        return result

    def positive_shares(self) -> Floats:
        """For each fold, the share of all tasks that its machine calls positive."""
        return np.array([says_positive(self.log_odds(fold)).mean() for fold in range(len(self.constant))])


def train(
    design: Floats, folds: Folds, target: tuple[Floats, Floats], needed: Bools, learner: Learner, l2: float
) -> Machines:
    """Train the needed folds on the soft targets offset + slope·label, where `target` is that pair."""
    offset, slope = target
    positive = ratio(folds.positive_of_others, folds.size_of_others)
    # Labels of one value teach nothing, and a mean target outside (0, 1) has no finite minimum.
    mean = np.where((positive == 0) | (positive == 1), positive, offset + slope * positive)
    mixed = (mean > 1e-12) & (mean < 1 - 1e-12)
    constant = np.where(mixed, logit(np.where(mixed, mean, 0.5)), np.where(mean > 0.5, _SURE, -_SURE))
    wanted = np.flatnonzero(needed & mixed)
    if not len(wanted) or not (design[:-1] != design[:-1, :1]).any():
        return Machines(design, {}, constant)
    predictors = learner.fit(Lesson(design, folds, wanted, offset[wanted], slope[wanted], l2))
    return Machines(design, dict(zip(wanted.tolist(), predictors, strict=True)), constant)


def log_odds_from_gold(design: Floats, gold: Gold, learner: Learner, l2: float) -> Floats:
    """Every task's log-odds from a machine trained on the gold tasks alone."""
    count = len(gold.task)
    folds = Folds.leaving_nothing_out(Labels(np.arange(count), np.zeros(count, int), gold.truth, count, 1))
    as_given = (np.zeros(2), np.ones(2))
    trained = train(design[:, gold.task], folds, as_given, np.array([True, False]), learner, l2)
    return Machines(design, trained.predictors, trained.constant).log_odds(0)
