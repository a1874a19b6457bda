"""The choices besides pay: whom to hire, the mechanism, the assignment and the gold."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from simulator.errors import InputError
from simulator.market.game import Game
from simulator.planning.design.crowds import Hired
from simulator.runner import Runner
from simulator.scenario.scenario import Scenario
from simulator.world.tasks import GaussianTasks

MOST_COPIES = 9
_SOME_TASKS = {2: (0.05, 0.1, 0.2, 0.5), 3: (0.2, 0.5, 0.75)}  # overlaps, by copies
_GOLD = (20, 40, 100, 200)
Assignment = tuple[float, int]  # overlap and copies


@dataclass(frozen=True)
class Option:
    crowd: Hired
    preset: str
    shares_gold: bool
    overlap: float
    copies: int
    gold: int

    @cached_property
    def label_count(self) -> int:
        game, common = self.crowd.scenario.game, self.gold * self.shares_gold
        redundancy = replace(game.world.redundancy, overlap=self.overlap, copies=self.copies, common=common)
        return redundancy.label_count(game.world.tasks, game.worker_count)

    @cached_property
    def scenario(self) -> Scenario:
        chosen = {"mechanism.preset": self.preset, "mechanism.gold": self.gold}
        return self.crowd.scenario.changed(
            chosen | {"assignment.overlap": self.overlap, "assignment.copies": self.copies}
        )

    @cached_property
    def possible(self) -> bool:
        """It is not, for one, with a preset that needs triples on pairs."""
        try:
            game = self.scenario.game
        except InputError:
            return False
        # Without features `pay` scores only the labels that have a peer, where the simulator would score them all.
        return self.overlap == 1 or has_features(game) or not game.mechanism.reference.needs_estimate

    def row(self) -> dict[str, Any]:
        labels_per_task = self.label_count / self.crowd.scenario.game.world.tasks
        chosen = {"preset": self.preset, "gold": self.gold, "labels_per_task": labels_per_task}
        return assignment_row(self.crowd, (self.overlap, self.copies)) | chosen


def has_features(game: Game) -> bool:
    source = game.world.source
    return bool(source.predictability if isinstance(source, GaussianTasks) else source.features)


def assignment_row(crowd: Hired, assignment: Assignment) -> dict[str, Any]:
    (overlap, copies), measured = assignment, crowd.accuracies.get(assignment)
    return {
        "overlap": overlap,
        "copies": copies,
        "labels_per_task": 1 + overlap * (copies - 1),
        "accuracy": measured and measured.value,
        "workers": crowd.scenario.game.worker_count,
        "left_out": ", ".join(crowd.left_out) or None,
    }


def assignments(crowd: Hired, runner: Runner, target: float) -> tuple[list[Assignment], list[Assignment]]:
    """Those that may be accurate enough, and those that are not, each with the fewest labels first."""
    game = crowd.scenario.game
    own, most = game.world.redundancy, min(MOST_COPIES, game.worker_count)
    whole = [(0.0, min(own.copies, 2)), *((1.0, copies) for copies in range(2, most + 1))]
    whole += [(1.0, own.copies)] * (own.copies > most)

    def accurate(one: Assignment) -> bool:
        return crowd.measure(runner, one)[0].simulated_low >= target

    # Two labels may do no better than one, but from there on each helps.
    first = 0 if accurate(whole[0]) else bisect_left(whole, True, lo=1, key=accurate)
    some = [(overlap, copies) for copies, overlaps in _SOME_TASKS.items() for overlap in overlaps if copies <= most]
    tried = sorted(
        {*whole, *some, *[(own.overlap, own.copies)] * (own.overlap > 0)}, key=lambda a: (a[0] * (a[1] - 1), a)
    )
    # Labelling only some tasks that often is no more accurate than labelling them all so.
    short = {one for one in tried if first == len(whole) or (first and (not one[0] or one[1] < whole[first][1]))}
    # A few more labels than accuracy needs can make effort cheaper, but not many more.
    enough = max(5, whole[min(first, len(whole) - 1)][1] + 2)
    return [one for one in tried if one not in short and one[1] <= enough], [one for one in tried if one in short]


def options_of(crowd: Hired, preset: Scenario, usable: list[Assignment]) -> list[list[Option]]:
    """For each amount of gold, an option for each assignment."""
    name, mechanism, tasks = preset.settings.mechanism.preset, preset.game.mechanism, preset.game.world.tasks
    amounts = sorted({min(gold, tasks) for gold in (*_GOLD, max(tasks // 10, _GOLD[-1]))})
    return [
        [Option(crowd, name, mechanism.reference.shares_gold, overlap, copies, gold) for overlap, copies in usable]
        for gold in (amounts if mechanism.needs_gold else [0])
    ]
