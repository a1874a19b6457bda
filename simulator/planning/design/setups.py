"""A setup is every choice in a plan except the pay: whom to hire, the mechanism, the coverage and the gold."""

from dataclasses import dataclass, replace
from functools import cached_property

from simulator.errors import InputError
from simulator.planning.accuracy import has_features
from simulator.planning.design.workforces import Coverage, Workforce
from simulator.scenario.scenario import Scenario

# These are judgements. The amounts roughly double, so that a few of them span what a requester might buy.
_GOLD_AMOUNTS = (20, 40, 100, 200)
_TASKS_PER_GOLD_TASK = 10  # a large batch may also try a tenth of its tasks


@dataclass(frozen=True)
class Setup:
    """Most setups are ruled out by their count of labels alone, so the slow `scenario` is built only when needed."""

    workforce: Workforce
    preset: str
    coverage: Coverage
    gold: int  # the number of tasks whose truth is bought
    shares_gold: bool  # whether the preset has every worker label all the gold

    @cached_property
    def label_count(self) -> int:
        game = self.workforce.scenario.game
        redundancy = replace(
            game.world.redundancy,
            overlap=self.coverage.overlap,
            copies=self.coverage.copies,
            common=self.gold if self.shares_gold else 0,
        )
        return redundancy.label_count(game.world.tasks, game.worker_count)

    @cached_property
    def scenario(self) -> Scenario:
        return self.workforce.scenario.changed(
            {
                "mechanism.preset": self.preset,
                "mechanism.gold": self.gold,
                "assignment.overlap": self.coverage.overlap,
                "assignment.copies": self.coverage.copies,
            }
        )

    @cached_property
    def is_possible(self) -> bool:
        """Whether the choices go together, both in the simulator and in `pay`."""
        try:
            game = self.scenario.game
        except InputError:  # for example, the preset needs triples and the coverage gives only pairs
            return False
        # Without features `pay` scores only the labels that have a peer, where the simulator would score them all.
        needs_a_peer_for_every_label = game.mechanism.reference.needs_estimate and not has_features(game)
        return self.coverage.overlap == 1 or not needs_a_peer_for_every_label


def setups_by_gold(workforce: Workforce, preset: Scenario, coverages: list[Coverage]) -> list[list[Setup]]:
    """For each amount of gold that is worth trying under this preset, a setup for each coverage."""
    name = preset.settings.mechanism.preset
    shares_gold = preset.game.mechanism.reference.shares_gold
    setups = []
    for gold in _gold_amounts(preset):
        setups.append([Setup(workforce, name, coverage, gold, shares_gold) for coverage in coverages])
    return setups


def _gold_amounts(preset: Scenario) -> list[int]:
    if not preset.game.mechanism.needs_gold:
        return [0]
    tasks = preset.game.world.tasks
    largest = max(tasks // _TASKS_PER_GOLD_TASK, _GOLD_AMOUNTS[-1])
    return sorted({min(amount, tasks) for amount in (*_GOLD_AMOUNTS, largest)})
