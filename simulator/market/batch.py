"""One batch, labelled and settled, as an observer who knows everything sees it."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints, row_totals, shares_of
from simulator.market.job import Job
from simulator.mechanism.assess import Assessment
from simulator.mechanism.contract import Settlement
from simulator.mechanism.folds import Folds, outside
from simulator.world.labels import Labels
from simulator.world.tasks import Tasks


@dataclass(frozen=True)
class Batch:
    job: Job
    plays: Ints  # [W]
    relabelling: Ints  # [G, K]
    labels: Labels
    assessment: Assessment
    settlement: Settlement

    @property
    def tasks(self) -> Tasks:
        return self.job.tasks

    @property
    def earned(self) -> Floats:
        """[W]: each worker's score for the reports really made."""
        return self.settlement.score

    @property
    def label_accuracy(self) -> float:
        return self._accuracy(self.labels.value if self.job.game.world.has_truth else None)

    @property
    def machine_accuracy(self) -> float:
        return self._accuracy(self.assessment.references.machine)

    @property
    def machine_bias(self) -> float:
        """How much more often the machine says class 1 than the truth is."""
        machine, truth = self.assessment.references.machine, self.job.truth
        if machine is None:
            return np.nan
        return (np.count_nonzero(machine == 1) - np.count_nonzero(truth == 1)) / len(truth)

    def _accuracy(self, answers: Ints | None) -> float:
        return np.nan if answers is None else np.count_nonzero(answers == self.job.truth) / len(answers)


def true_confusion(job: Job, plays: Ints, relabelling: Ints, folds: Folds) -> Floats:
    """[F, K, K]: what each fold's others have by their strategies; even where a truth never came up."""
    classes, strategies = job.game.world.classes, list(job.game.strategies.values())
    chances = np.empty((len(job.truth), classes))
    for index in np.unique(plays):
        playing = plays[job.dealt.worker] == index
        for answer, row in enumerate(np.eye(classes)):
            asked = np.broadcast_to(row, chances.shape)
            chances[playing, answer] = job.expected(strategies[index], relabelling, asked)[playing]
    own = row_totals(folds.fold * classes + job.truth, chances, folds.count * classes).reshape(-1, classes, classes)
    others = outside(own)
    return shares_of(np.where(others.sum(axis=2, keepdims=True) > 1e-6, np.maximum(others, 0), 1))
