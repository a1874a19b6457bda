"""What the principal has to go on in one batch."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from simulator.arrays import Bools, Floats, Ints, one_hot
from simulator.mechanism.estimate import Beliefs
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Design, Learner
from simulator.mechanism.train import Machines, train
from simulator.world.labels import NO_GOLD, Gold, Labels
from simulator.world.randomness import Luck


@dataclass(frozen=True)
class Knowledge:
    """Besides the labels. The principal never sees a strategy, or any truth beyond gold."""

    features: Floats | None = None  # [D, T]
    gold: Gold = NO_GOLD
    model_answer: Ints | None = None  # [T]: from the model that workers may be using; −1 where it gave none
    model_confidence: Floats | None = None
    # Draws the tasks to audit by their chances [T], and buys their truth.
    audit: Callable[[Floats], Gold] | None = None
    designs: dict[Design, Floats] = field(default_factory=dict, init=False)  # kept for every batch on these tasks


@dataclass(frozen=True)
class PrincipalView:
    labels: Labels
    folds: Folds
    beliefs: Beliefs
    known: Knowledge
    learner: Learner
    l2: float
    gold_budget: int
    trains: Bools  # [F]: the folds whose machine will be used
    luck: Luck

    @property
    def design(self) -> Floats:
        known, design = self.known, self.learner.design
        if design not in known.designs:
            features = np.empty((0, self.labels.tasks)) if known.features is None else known.features
            known.designs[design] = design(features, self.luck)
        return known.designs[design]

    def machines(self, among: Bools | None = None) -> Machines:
        """Trained on others' labels, or on those of them that are picked [L]."""
        folds, said = self.folds, one_hot(self.labels.value, self.labels.classes)
        if among is not None:
            folds, said = replace(folds, task=folds.task[among], fold=folds.fold[among]), said[among]
        return train(self.design, folds, said, self.learner, self.l2, self.beliefs.targets, self.trains)

    def unpermuted(self, votes: Floats) -> Floats:
        """Others' votes [L, K], turned back where they were found permuted."""
        return self.folds.times(votes, self.beliefs.meaning) if self.beliefs.permuted.any() else votes
