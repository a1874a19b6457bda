"""A setup is every choice in a plan except the pay: whom to hire, the mechanism, the coverage and the gold."""

import math
from dataclasses import dataclass
from functools import cached_property

from simulator.arrays import Ints
from simulator.errors import InputError
from simulator.planning.accuracy import has_features
from simulator.planning.design.coverage import Coverage, Coverages
from simulator.planning.design.workforces import Workforce
from simulator.scenario.scenario import Scenario
from simulator.world.assignment import Redundancy

# These are judgements. The amounts roughly double, so that a few of them span what a requester might buy.
_GOLD_AMOUNTS = (20, 40, 100, 200)
_TASKS_PER_GOLD_TASK = 10  # a large batch may also try a tenth of its tasks


@dataclass(frozen=True)
class Setup:
    """Most setups are ruled out by their count of labels alone, so the slow `scenario` is built only when needed."""

    coverages: Coverages  # of the workforce that is hired
    preset: str
    coverage: Coverage
    gold: int  # the number of the batch's tasks whose truth is bought
    shares_gold: bool  # whether the preset has every worker label all the gold

    @property
    def workforce(self) -> Workforce:
        return self.coverages.workforce

    @property
    def tasks(self) -> int:
        return self.workforce.pool.game.world.tasks

    @cached_property
    def redundancy(self) -> Redundancy:
        """How the tasks are dealt. Waves are stood in for by the overlap that gives as many labels."""
        overlap, copies, lead = self.coverage
        common = self.gold if self.shares_gold else 0
        if lead is not None:
            extra_labels = (self.coverages.labels_per_task(self.coverage) - 1) * (self.tasks - common)
            overlap = extra_labels / (copies - 1) / self.tasks
        return Redundancy(overlap, copies, common)

    @cached_property
    def workers(self) -> int:
        """The fewest who can do the work. More would each need a test and the shared gold, or be checked less often."""
        labels_besides_shared_gold = self.redundancy.label_count(self.tasks, workers=0)
        room_for_them = self.coverages.max_labels - self.redundancy.common
        needed = math.ceil(labels_besides_shared_gold / room_for_them)
        return max(needed, self.workforce.fewest_workers, self.coverage.copies)

    @cached_property
    def counts(self) -> Ints:
        """How many of the workers come from each group of the pool."""
        return self.workforce.counts(self.workers)

    @cached_property
    def label_count(self) -> int:
        """The labels of the batch itself, without those of a test."""
        return self.redundancy.label_count(self.tasks, self.workers)

    @property
    def keys(self) -> dict[str, object]:
        """The setup's choices as the keys of a scenario, apart from its workers and waves."""
        return {
            "mechanism.preset": self.preset,
            "mechanism.gold": self.gold,
            "assignment.overlap": self.coverage.overlap,
            "assignment.copies": self.coverage.copies,
        }

    @cached_property
    def scenario(self) -> Scenario:
        waves = {} if self.coverage.lead is None else {"assignment.lead": self.coverage.lead}
        return self.workforce.scenario(self.counts, self.keys | waves)

    @property
    def is_accurate(self) -> bool:
        return self.coverages.is_accurate(self.coverage)

    @property
    def test_is_too_long(self) -> bool:
        """Few would sit through a test that is longer than the work for which it qualifies them."""
        test = self.workforce.test
        return test is not None and test.length > self.label_count / self.workers

    @cached_property
    def is_possible(self) -> bool:
        """Whether the choices go together, both in the simulator and in `pay`."""
        if self.test_is_too_long:
            return False
        try:
            game = self.scenario.game
        except InputError:  # for example, the preset needs triples and the coverage gives only pairs
            return False
        # Without features `pay` scores only the labels that have a peer, where the simulator would score them all.
        needs_a_peer_for_every_label = game.mechanism.reference.needs_estimate and not has_features(game)
        return self.coverage.overlap == 1 or not needs_a_peer_for_every_label


def setups_by_gold(coverages: Coverages, preset: Scenario, chosen: list[Coverage]) -> list[list[Setup]]:
    """For each amount of gold that is worth trying under this preset, a setup for each of the chosen coverages."""
    name = preset.settings.mechanism.preset
    shares_gold = preset.game.mechanism.reference.shares_gold
    setups = []
    for gold in _gold_amounts(preset, coverages.max_labels):
        setups.append([Setup(coverages, name, coverage, gold, shares_gold) for coverage in chosen])
    return setups


def _gold_amounts(preset: Scenario, max_labels: int) -> list[int]:
    mechanism = preset.game.mechanism
    if not mechanism.needs_gold:
        return [0]
    tasks = preset.game.world.tasks
    largest = max(tasks // _TASKS_PER_GOLD_TASK, _GOLD_AMOUNTS[-1])
    # Gold that every worker labels may take up half of what a worker can do.
    most = min(tasks, max_labels // 2) if mechanism.reference.shares_gold else tasks
    return sorted({min(amount, most) for amount in (*_GOLD_AMOUNTS, largest)} - {0})
