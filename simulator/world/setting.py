"""The world that a mechanism is tried in: its tasks, and the groups of workers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from simulator.arrays import Floats, draw_classes, pick
from simulator.world.assignment import Redundancy
from simulator.world.costs import CostDistribution
from simulator.world.randomness import Purpose, stream
from simulator.world.shortcut import Shortcut, with_random_errors
from simulator.world.tasks import JointTasks, Tasks, TaskSource


@dataclass(frozen=True, eq=False)
class Group:
    """Workers who are alike.

    Entry [j, k] of a confusion matrix is the chance of seeing class k in a task that looks like class j.
    """

    name: str
    count: int
    confusion: Floats  # [K, K]: the confusion matrix with effort
    glance: Floats  # [K, K]: the confusion matrix without effort
    guess: Floats  # [K]: the chance of each report under the strategy `uninformative`
    cost: float  # of effort, per label; the mean, where costs are private
    risk_aversion: float = 0.0
    plays: str | None = None  # a strategy that the group never leaves; None leaves its workers free to choose
    private_cost: CostDistribution | None = None  # each worker draws a cost of their own from this
    outside_option: float | None = None  # the utility per label of staying away; None means that nobody may leave


@dataclass(frozen=True, eq=False)
class World:
    """Where the tasks come from, how they are dealt, and what else workers can use on them."""

    source: TaskSource
    tasks: int  # per batch
    redundancy: Redundancy
    # [truth, looks]: the chance that a task looks like each class. It looks so to everyone, so workers err together.
    misleading: Floats | None = None
    ambiguous: float = 0.0  # the share of tasks that draw two looks in that way. Each worker sees one of them at random
    shortcut: Shortcut | None = None
    opponents: Mapping[str, float] = field(default_factory=dict)  # further strategies on offer, each with its setting
    sees_features: bool = True  # whether workers can use the features that the machine learns from

    @property
    def classes(self) -> int:
        return len(self.source.names)

    @property
    def has_truth(self) -> bool:
        return not isinstance(self.source, JointTasks)

    @property
    def features_are_usable(self) -> bool:
        """Whether the tasks have features, and workers can see them."""
        return self.sees_features and self.source.features > 0

    def draw(self, seed: int, *key: int) -> Tasks:
        """Draw the tasks of the batch that has this key."""
        tasks = self.source.draw(self.tasks, stream(seed, Purpose.TASKS, *key))
        if self.shortcut is not None and self.shortcut.hidden_accuracy is not None:
            rng = stream(seed, Purpose.SHORTCUT, *key)
            model_answers = with_random_errors(tasks.truth, self.shortcut.hidden_accuracy, self.classes, rng)
            tasks = replace(tasks, shortcut=model_answers)
        if self.misleading is not None:
            chances = pick(self.misleading, tasks.truth)
            rng = stream(seed, Purpose.MISLEADING, *key)
            look = draw_classes(chances, rng.random(self.tasks))
            other_look = draw_classes(chances, rng.random(self.tasks))
            is_ambiguous = rng.random(self.tasks) < self.ambiguous
            tasks = replace(tasks, looks=np.array([look, np.where(is_ambiguous, other_look, look)]))
        return tasks
