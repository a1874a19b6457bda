"""Whom a plan may hire, and how accurate their answers would be."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from simulator.answers.blocklist import LEAST_SKILL
from simulator.arrays import Floats, ratio, tally
from simulator.planning.accuracy import Accuracy, answer_accuracy, typical_batches
from simulator.runner import Runner
from simulator.scenario.scenario import Scenario

_LABELS = 50_000  # simulated to measure the groups' skill


@dataclass(frozen=True, eq=False)
class Hired:
    """A scenario's workers, less some groups."""

    scenario: Scenario
    left_out: tuple[str, ...] = ()
    accuracies: dict[tuple[float, int], Accuracy] = field(default_factory=dict)  # by overlap and copies

    def measure(self, runner: Runner, *assignments: tuple[float, int]) -> list[Accuracy]:
        new = [one for one in assignments if one not in self.accuracies]
        found = runner.each("Measuring accuracy", [(answer_accuracy, self.scenario, *one) for one in new])
        self.accuracies.update(zip(new, found, strict=True))
        return [self.accuracies[one] for one in assignments]


def crowds(scenario: Scenario) -> list[Hired]:
    """Everyone, and then without the least skilled groups in turn, as far as `pay`'s block list could find them."""
    game, found = scenario.game, [Hired(scenario)]
    if len(game.groups) == 1:
        return found
    skill, counts = _skills(scenario), [group.count for group in game.groups]
    typical, order = np.median(np.repeat(skill, counts)), np.argsort(skill, kind="stable")
    for dropped in range(1, len(order)):
        kept = np.sort(order[dropped:])
        listed = typical > 0 and skill[order[dropped - 1]] < LEAST_SKILL * typical
        if listed and game.free[kept].any() and np.take(counts, kept).sum() >= 2:
            names = tuple(game.groups[index].name for index in np.sort(order[:dropped]))
            found.append(Hired(_with_only(scenario, kept.tolist()), names))
    return found


def _skills(scenario: Scenario) -> Floats:
    """[G]: agreement with the truth beyond chance, from 0 for not looking to 1 for always being right."""
    game = scenario.game
    shape = (len(game.groups), game.world.classes, game.world.classes)
    batches = typical_batches(game, int(np.clip(_LABELS / game.label_count, 1, 50)))
    counts = np.sum([tally(shape, job.group[said.worker], job.truth, said.value) for job, said in batches], axis=0)
    joint = ratio(counts, counts.sum(axis=(1, 2), keepdims=True))
    truths, answers = joint.sum(axis=2), joint.sum(axis=1)
    return ratio(np.trace(joint, axis1=1, axis2=2) - np.vecdot(truths, answers), 1 - np.vecdot(truths, truths))


def _with_only(scenario: Scenario, kept: list[int]) -> Scenario:
    data, settings = scenario.draft.data, scenario.settings
    changes: dict[str, object] = {"workers": [data["workers"][index] for index in kept]}
    if (workers := sum(settings.workers[index].count for index in kept)) < settings.assignment.copies:
        changes["assignment.copies"] = workers
    if "profiles" in (data.get("equilibrium") or {}):
        # A profile that is given group by group names those who have gone.
        alike = [
            p for p in settings.equilibrium.profiles if not isinstance(p, Mapping) or set(p) <= set(scenario.game.names)
        ]
        changes["equilibrium.profiles"] = alike or ["effort"]
    return scenario.changed(changes)
