"""One batch, labelled and settled, as an observer who knows everything sees it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints, row_totals, shares_of, tally
from simulator.market.job import Job
from simulator.mechanism.assess import Assessment
from simulator.mechanism.contract import Settlement
from simulator.mechanism.folds import Folds
from simulator.world.labels import Labels
from simulator.world.tasks import Tasks


@dataclass(frozen=True)
class Batch:
    """For a stack, accuracies have an entry for each of its batches."""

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
    def label_accuracy(self) -> Floats:
        return _accuracy(self.label_counts)

    @property
    def machine_accuracy(self) -> Floats:
        return _accuracy(self._machine_counts)

    @property
    def machine_bias(self) -> Floats:
        """How much more often the machine says class 1 than the truth is."""
        counts = self._machine_counts
        return np.asarray((counts[:, :, 1] - counts[:, 1]).sum(axis=1) / counts.sum(axis=(1, 2)))

    @cached_property
    def label_counts(self) -> Floats:
        return self._against_truth(self.labels.value if self.job.game.world.has_truth else None)

    @cached_property
    def _machine_counts(self) -> Floats:
        return self._against_truth(self.assessment.references.machine)

    def _against_truth(self, answers: Ints | None) -> Floats:
        """[batch, truth, answer]: counts, or NaN where there is nothing to compare."""
        job, shape = self.job, (self.job.batches, self.labels.classes, self.labels.classes)
        return np.full(shape, np.nan) if answers is None else tally(shape, job.batch_of_label, job.truth, answers)


def _accuracy(counts: Floats) -> Floats:
    return np.asarray(counts.trace(axis1=1, axis2=2) / counts.sum(axis=(1, 2)))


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
    others = folds.outside(own)
    return shares_of(np.where(others.sum(axis=2, keepdims=True) > 1e-6, np.maximum(others, 0), 1))
