"""One batch, labelled and scored, as an observer who knows everything sees it."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.market.dealt import DealtTasks
from simulator.mechanism.assess import Assessment
from simulator.mechanism.contract import Settlement
from simulator.world.labels import Labels
from simulator.world.strategies import Strategy
from simulator.world.tasks import Tasks


@dataclass(frozen=True)
class Batch:
    """What happened in one batch, in the order in which it happened."""

    dealt: DealtTasks
    strategies: list[Strategy]  # [S], with any searched strategy standing for the tactics that were in use
    plays: Ints  # [W]: each worker's strategy
    relabelling: Ints  # [G, K]: the map by which each group reports under `relabelled`
    labels: Labels
    assessment: Assessment
    settlement: Settlement

    @property
    def tasks(self) -> Tasks:
        return self.dealt.tasks

    @property
    def scores(self) -> Floats:
        """Each worker's score [W] for the reports that they really made."""
        return self.settlement.score

    @property
    def label_accuracy(self) -> float:
        """The share of labels that are true, or NaN in a world that has no truth."""
        if not self.dealt.game.world.has_truth:
            return np.nan
        return self._accuracy(self.labels.value)

    @property
    def machine_accuracy(self) -> float:
        """The share of the machine's answers that are true, or NaN if the mechanism has no machine."""
        machine = self.assessment.references.machine
        if machine is None:
            return np.nan
        return self._accuracy(machine)

    @property
    def machine_bias(self) -> float:
        """The share of the machine's answers that are class 1, less the share of truths that are."""
        machine = self.assessment.references.machine
        if machine is None:
            return np.nan
        truth = self.dealt.truth
        return (np.count_nonzero(machine == 1) - np.count_nonzero(truth == 1)) / len(truth)

    def _accuracy(self, answers: Ints) -> float:
        return np.count_nonzero(answers == self.dealt.truth) / len(answers)
