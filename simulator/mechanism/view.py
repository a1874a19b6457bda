"""What the principal has to go on in one batch. It never sees a strategy, or any truth beyond gold."""

from collections.abc import Callable
from dataclasses import dataclass, field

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
    """What the principal knows about the tasks, apart from their labels."""

    features: Floats | None = None  # [D, T]
    gold: Gold = NO_GOLD
    # The answer [T] of the language model that workers may be copying, with −1 for none, and how sure it was [T].
    model_answer: Ints | None = None
    model_confidence: Floats | None = None
    # Given each task's chance of an audit [T], this draws the tasks to audit and buys their truth.
    audit: Callable[[Floats], Gold] | None = None
    auditable: Bools | None = None  # [T]: the tasks that an audit may draw, if that is not all of them
    # A learner's design depends on the features alone, so it is kept here for every batch on the same tasks.
    designs: dict[Design, Floats] = field(default_factory=dict, init=False)


@dataclass(frozen=True)
class PrincipalView:
    """Everything from which references may be built, once the crowd's errors have been estimated."""

    labels: Labels
    folds: Folds
    beliefs: Beliefs
    known: Knowledge
    learner: Learner
    l2: float
    gold_budget: int  # how many tasks an audit may buy, on average
    trains: Bools  # [F]: whether a fold's machine will be used, and so is worth training
    luck: Luck

    @property
    def design(self) -> Floats:
        """The tasks' features as the learner takes them [D, T]."""
        make_design = self.learner.design
        if make_design not in self.known.designs:
            features = self.known.features
            if features is None:
                features = np.empty((0, self.labels.tasks))
            self.known.designs[make_design] = make_design(features, self.luck)
        return self.known.designs[make_design]

    def machines(self, among: Bools | None = None) -> Machines:
        """Train each fold's machine on its others' corrected labels, or only on those that `among` [L] picks."""
        folds = self.folds
        label_rows = one_hot(self.labels.value, self.labels.classes)
        if among is not None:
            folds = folds.subset(among)
            label_rows = label_rows[among]
        return train(self.design, folds, label_rows, self.learner, self.l2, self.beliefs.targets, needed=self.trains)

    def unpermuted(self, votes: Floats) -> Floats:
        """Turn others' votes [L, K] into votes for the classes that they stand for, where the others permute."""
        if not self.beliefs.permuted.any():
            return votes
        return self.folds.times(votes, self.beliefs.meaning)
