"""One batch of tasks, labelled and assessed, as an observer who knows everything sees it."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints, ratio
from simulator.mechanism.assess import Assessment
from simulator.mechanism.folds import Folds
from simulator.world.labels import Labels
from simulator.world.tasks import Tasks


@dataclass(frozen=True)
class Batch:
    tasks: Tasks
    labels: Labels
    assessment: Assessment
    earned: Floats  # each worker's score for the reports really made
    priced: Floats  # [worker, strategy]: the score that each strategy gets against the same references

    @property
    def label_accuracy(self) -> float:
        return float(np.mean(self.labels.value == self.tasks.truth[self.labels.task]))

    @property
    def machine_accuracy(self) -> float:
        machine = self.assessment.references.machine
        return np.nan if machine is None else float(np.mean(machine == self.tasks.truth[self.labels.task]))

    @property
    def machine_bias(self) -> float:
        """How much more often the machine says positive than the truth is."""
        machine = self.assessment.references.machine
        return np.nan if machine is None else float(machine.mean() - self.tasks.truth[self.labels.task].mean())


def true_rates(folds: Folds, kind: Ints, chance_of_positive: Floats) -> tuple[Floats, Floats]:
    """The flip rates that each fold's others have by their strategies; ½ where a truth never came up."""
    positive = kind >= 2
    p_plus = ratio(folds.others((1 - chance_of_positive) * positive), folds.others(positive), 0.5)
    return p_plus, ratio(folds.others(chance_of_positive * ~positive), folds.others(~positive), 0.5)
