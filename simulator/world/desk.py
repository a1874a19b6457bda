"""What workers can see of their tasks, and what a strategy makes of that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Bools, Floats, Ints, draw_classes, even_errors, pick
from simulator.world.setting import Group, World
from simulator.world.tasks import Tasks


@dataclass(frozen=True)
class Work:
    """The outcome of working through the tasks on a desk in some way: what is seen, and the effort that it takes.

    It holds chances and not classes, so that a worker's expected score can be worked out exactly.
    """

    chances: Floats  # of seeing each class: [L, K], or [K] if they are the same for every label
    effort: Floats | float = 0.0  # the share of the cost of effort that is paid: [L], or one number for every label


# A way of working, such as looking at every task or glancing at it.
Method = Callable[["Desk"], Work]


@dataclass(frozen=True, eq=False)
class Desk:
    """The tasks in front of one group of workers, with all that a strategy has to go on.

    Arrays have an entry for each of the L labels that the group is to give, in order of worker. The workers of a group
    are alike, so they share a desk, and one NumPy call serves them all.

    A user's own strategy may use `classes`, `look`, `glance`, `features`, `model_answer` and `worker`.
    """

    world: World
    group: Group
    tasks: Tasks  # all the tasks of the batch
    task: Ints  # which of those each label is about
    worker: Ints  # who gives each label
    looks_like: Ints  # the class that the task appears to be; a strategy may see it only through `look`
    is_gold: Bools
    # A uniform number that turns chances into the class seen. Every strategy uses the same one, so that luck does not
    # blur the differences between strategies.
    noise: Floats
    draw_luck: Callable[[], Floats]
    _work: dict[Method, Work] = field(default_factory=dict, init=False)
    _seen: dict[Method, Ints] = field(default_factory=dict, init=False)

    # What a strategy can use

    @property
    def classes(self) -> int:
        return self.world.classes

    def look(self, errors: ArrayLike | None = None) -> Floats:
        """Return the chances [L, K] of seeing each class with effort, or at this error rate or confusion matrix."""
        confusion = self.group.confusion if errors is None else np.asarray(errors, dtype=float)
        is_error_rate = confusion.ndim == 0
        if is_error_rate:
            confusion = even_errors(float(confusion), self.classes)
        return pick(confusion, self.looks_like)

    def glance(self) -> Floats:
        """Return the chances [L, K] of seeing each class without effort."""
        return self.look(self.group.glance)

    @property
    def features(self) -> Floats:
        """The features [L, D] of each label's task."""
        return self.tasks.features.take(self.task, axis=1).T

    @property
    def model_answer(self) -> Ints | None:
        """The shortcut model's answer [L] to each label's task, or None in a world without such a model."""
        if self.world.shortcut is None:
            return None
        return self.tasks.shortcut[self.task]

    @cached_property
    def luck(self) -> Floats:
        """A uniform number [L] for a strategy's own random choices, independent of what is seen."""
        return self.draw_luck()

    def lowest_share(self, values: Floats, share: float) -> Bools:
        """Mark [L] the `share` of each worker's labels that have the lowest values."""
        first_label = np.searchsorted(self.worker, self.worker, "left")
        load = np.searchsorted(self.worker, self.worker, "right") - first_label
        by_worker_then_value = np.lexsort((values, self.worker))
        rank_within_worker = np.argsort(by_worker_then_value) - first_label
        # Adding a half rounds the share to the nearest whole number of labels.
        return np.asarray(rank_within_worker + 0.5 < share * load)

    # Applying a strategy. The results are kept, since many workers and many profiles ask for the same ones.

    def work_by(self, method: Method) -> Work:
        """Work through the whole desk by this method."""
        if method not in self._work:
            self._work[method] = method(self)
        return self._work[method]

    def seen_by(self, method: Method) -> Ints:
        """Draw the class [L] that is seen in each task by this method."""
        if method not in self._seen:
            self._seen[method] = draw_classes(self.work_by(method).chances, self.noise)
        return self._seen[method]


@dataclass(slots=True)
class OwnTasks:
    """One worker's tasks: the entries from `start` up to `stop` of their group's desk."""

    desk: Desk
    start: int
    stop: int
