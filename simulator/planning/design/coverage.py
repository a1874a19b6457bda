"""How many labels each task gets. The choices are narrowed with as few forecasts of accuracy as possible."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from simulator import limits
from simulator.planning.accuracy import Accuracy, answer_accuracy
from simulator.planning.design.workforces import Workforce
from simulator.runner import Runner

# These are judgements, which balance how finely the search looks against how long it takes.
_MOST_COPIES = 9
_PARTIAL_OVERLAPS = {2: (0.05, 0.1, 0.2, 0.5), 3: (0.2, 0.5, 0.75)}  # by copies
_LEADS = (2, 3, 4)
# A few more labels than accuracy needs can make effort cheaper, since each worker is then checked more often.
_SPARE_COPIES = 2
_COPIES_ALWAYS_TRIED = 5


class Coverage(NamedTuple):
    """A share `overlap` of the tasks get `copies` labels each, and the rest get one.

    With a `lead`, the labels come in waves, and a task gets no more once an answer leads by that many votes.
    """

    overlap: float
    copies: int
    lead: int | None = None


@dataclass(frozen=True, eq=False)
class Coverages:
    """The coverages open to one workforce. It remembers their accuracies, which are slow to simulate."""

    workforce: Workforce
    target: float
    max_labels: int
    runner: Runner
    accuracies: dict[Coverage, Accuracy] = field(default_factory=dict)

    def accuracy(self, coverage: Coverage) -> Accuracy:
        if coverage not in self.accuracies:
            scenario = self.workforce.scenario(self.workforce.counts(self._rough_worker_count(coverage)))
            call = (answer_accuracy, scenario, coverage.overlap, coverage.copies, coverage.lead)
            (self.accuracies[coverage],) = self.runner.each("Measuring accuracy", [call])
        return self.accuracies[coverage]

    def is_accurate(self, coverage: Coverage) -> bool:
        """Whether the answers are at least as accurate as the target, by more than the simulation's noise."""
        return self.accuracy(coverage).simulated_low >= self.target

    def labels_per_task(self, coverage: Coverage) -> float:
        if coverage.lead is None:
            return _most_labels_per_task(coverage)
        return self.accuracy(coverage).labels_per_task

    def promising(self, waves: bool) -> list[Coverage]:
        """The coverages that may be accurate enough, from the fewest labels to the most. Most are not yet measured."""
        least = self._least_uniform
        if least is None:
            return []
        most_copies = max(_COPIES_ALWAYS_TRIED, least.copies + _SPARE_COPIES)
        coverages = [each for each in self._fixed if each.copies <= most_copies and not self._has_too_few(each)]
        if waves:
            coverages += self.in_waves
        return sorted(coverages, key=self.labels_per_task)

    def inaccurate(self) -> list[Coverage]:
        """The coverages that are known by now to miss the target."""
        inferred = [coverage for coverage in self._fixed if self._has_too_few(coverage)]
        measured = [coverage for coverage in self.accuracies if not self.is_accurate(coverage)]
        return list(dict.fromkeys([*inferred, *measured]))

    @cached_property
    def in_waves(self) -> list[Coverage]:
        """The accurate coverage with the least lead, if there is one. A greater lead would take more labels."""
        least = self._least_uniform
        if least is None or least.overlap == 0:
            return []
        for lead in _LEADS:
            # Stopping early cannot be more accurate than buying every copy, so fewer copies need no trial.
            fewest_copies = max(least.copies, lead + 1)
            for copies in (fewest_copies, fewest_copies + _SPARE_COPIES):
                coverage = Coverage(1.0, copies, lead)
                if self.is_accurate(coverage):
                    return [coverage]
        return []

    @cached_property
    def _least_uniform(self) -> Coverage | None:
        """Two labels a task may do no better than one, but from there on each helps, so a binary search is enough."""
        uniform = self._uniform
        if self.is_accurate(uniform[0]):
            return uniform[0]
        position = bisect_left(uniform, True, lo=1, key=self.is_accurate)
        return uniform[position] if position < len(uniform) else None

    def _has_too_few(self, coverage: Coverage) -> bool:
        """If some number of copies of every task falls short, so does that number of copies of only some tasks."""
        least = self._least_uniform
        if least is None:
            return True
        one_label_is_enough = least.overlap == 0
        return not one_label_is_enough and (coverage.overlap == 0 or coverage.copies < least.copies)

    @cached_property
    def _uniform(self) -> list[Coverage]:
        """One label on every task, then two, and so on. The scenario's own number is always among them."""
        scenario_copies = self.workforce.pool.game.world.redundancy.copies
        one_label = Coverage(overlap=0.0, copies=min(scenario_copies, 2))  # without overlap, copies have no effect
        coverages = [one_label] + [Coverage(1.0, copies) for copies in range(2, _MOST_COPIES + 1)]
        if scenario_copies > _MOST_COPIES:
            coverages.append(Coverage(1.0, scenario_copies))
        return coverages

    @cached_property
    def _fixed(self) -> list[Coverage]:
        """Every coverage that is settled before the labels come in, which includes the scenario's own."""
        coverages = list(self._uniform)
        for copies, overlaps in _PARTIAL_OVERLAPS.items():
            coverages += [Coverage(overlap, copies) for overlap in overlaps]
        own = self.workforce.pool.game.world.redundancy
        if own.overlap > 0:
            coverages.append(Coverage(own.overlap, own.copies))
        return sorted(dict.fromkeys(coverages), key=_most_labels_per_task)

    def _rough_worker_count(self, coverage: Coverage) -> int:
        """Shared gold and waves change the number of workers a little, which hardly changes the accuracy."""
        labels = self.workforce.pool.game.world.tasks * _most_labels_per_task(coverage)
        workers = max(math.ceil(labels / self.max_labels), self.workforce.fewest_workers, coverage.copies)
        return min(workers, limits.WORKERS)


def _most_labels_per_task(coverage: Coverage) -> float:
    return 1 + coverage.overlap * (coverage.copies - 1)
