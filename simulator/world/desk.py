"""What workers can see of their tasks, and what a strategy makes of that."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Bools, Floats, Ints, draw_classes, even_errors, pick
from simulator.errors import require
from simulator.world.lines import OwnLines
from simulator.world.setting import Group, World
from simulator.world.tasks import Tasks, standardise

Result = TypeVar("Result")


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

    A user's own strategy may use `classes`, `look`, `glance`, `signal`, `features`, `model_answer` and `worker`.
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
    _worked_out: dict[Hashable, Any] = field(default_factory=dict, init=False)

    # What a strategy can use

    @property
    def classes(self) -> int:
        return self.world.classes

    def look(self, errors: ArrayLike | None = None) -> Floats:
        """Return the chances [L, K] of seeing each class with effort, or at this error rate or confusion matrix.

        The strategy is trusted to declare the effort that such accuracy takes. It should return these chances or mix
        them with others, and not decide anything by them, since they give the truth away. To decide, use `signal`.
        """
        confusion = self.group.confusion if errors is None else np.asarray(errors, dtype=float)
        is_error_rate = confusion.ndim == 0
        if is_error_rate:
            confusion = even_errors(float(confusion), self.classes)
        return pick(confusion, self.looks_like)

    def glance(self) -> Floats:
        """Return the chances [L, K] of seeing each class without effort."""
        return self.look(self.group.glance)

    def signal(self) -> Ints:
        """Return the class [L] that the worker really sees in each task, if they make the effort on it."""
        return self.worked_out(_draw_signal).copy()

    @cached_property
    def glimpse(self) -> Ints:
        """The class [L] that is really seen without effort. It has the luck of `signal`, so a task may use only one."""
        return draw_classes(self.glance(), self.noise)

    @property
    def features(self) -> Floats:
        """The features [L, D] of each label's task."""
        require(self.world.sees_features, "opponents.sees_features is false, so a strategy cannot read the features.")
        return self.tasks.features.take(self.task, axis=1).T

    @property
    def model_answer(self) -> Ints | None:
        """The shortcut model's answer [L] to each label's task, or None in a world without such a model."""
        if self.world.shortcut is None:
            return None
        return self.tasks.shortcut[self.task]

    @property
    def model_confidence(self) -> Floats:
        """How sure the model is [L], on any scale. A model that does not say gets numbers that mean nothing."""
        return self.luck if self.tasks.confidence is None else self.tasks.confidence[self.task]

    @cached_property
    def own_lines(self) -> OwnLines:
        return OwnLines(standardise(self.tasks.features).take(self.task, axis=1), self.worker)

    @cached_property
    def luck(self) -> Floats:
        """A uniform number [L] for a strategy's own random choices, independent of what is seen."""
        return self.draw_luck()

    def lowest_share(self, values: Floats, share: float) -> Bools:
        """Mark [L] the `share` of each worker's labels that have the lowest values."""
        return self._within_share(self._ranks(values), share)

    def random_share(self, share: float) -> Bools:
        """Mark [L] a random `share` of each worker's labels. A larger share includes a smaller one."""
        return self._within_share(self._random_ranks, share)

    def _ranks(self, values: Floats) -> Ints:
        """Number each worker's labels from 0, in order of these values."""
        by_value = np.argsort(values)
        if not np.diff(values[by_value]).all():
            by_value = np.argsort(values, kind="stable")  # The fast sort breaks ties differently on each processor.
        # NumPy sorts narrow integers by radix, which is much faster than sorting by two keys at once.
        workers = self.worker[by_value].astype(np.min_scalar_type(self.worker.max(initial=0)))
        by_worker_then_value = by_value[np.argsort(workers, kind="stable")]
        places = np.empty_like(by_value)
        places[by_worker_then_value] = np.arange(len(values))
        return places - self._first_label

    def _within_share(self, ranks: Ints, share: float) -> Bools:
        # Adding a half rounds the share to the nearest whole number of labels.
        return np.asarray(ranks + 0.5 < share * self._load)

    @cached_property
    def _random_ranks(self) -> Ints:
        return self._ranks(self.luck)

    @cached_property
    def _first_label(self) -> Ints:
        return np.searchsorted(self.worker, self.worker, "left")

    @cached_property
    def _load(self) -> Ints:
        return np.searchsorted(self.worker, self.worker, "right") - self._first_label

    # Applying a strategy. The results are kept, since many workers and many profiles ask for the same ones.

    def work_by(self, method: Method) -> Work:
        """Work through the whole desk by this method."""
        return self.worked_out(method)

    def seen_by(self, method: Method) -> Ints:
        """Draw the class [L] that is seen in each task by this method."""
        return self.worked_out(_draw_seen, method)

    def worked_out(self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """Return function(desk, *arguments), which is called only the first time."""
        key = (function, *arguments)
        if key not in self._worked_out:
            self._worked_out[key] = function(self, *arguments)
        result: Result = self._worked_out[key]
        return result

    @property
    def signal_was_read(self) -> bool:
        return (_draw_signal,) in self._worked_out

    def forget(self) -> None:
        """Free the memory of what has been worked out. Working it out again gives the same results."""
        self._worked_out.clear()


def _draw_signal(desk: Desk) -> Ints:
    return draw_classes(desk.look(), desk.noise)


def _draw_seen(desk: Desk, method: Method) -> Ints:
    return draw_classes(desk.work_by(method).chances, desk.noise)


@dataclass(slots=True)
class OwnTasks:
    """One worker's tasks: the entries from `start` up to `stop` of their group's desk."""

    desk: Desk
    start: int
    stop: int
