"""Whom a plan may hire: all of a scenario's workers, or all but its least skilled groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simulator.answers.blocklist import LEAST_SKILL
from simulator.arrays import Floats, ratio, tally
from simulator.market.game import Game
from simulator.planning.accuracy import Accuracy, answer_accuracy
from simulator.planning.batches import typical_batches
from simulator.runner import Runner
from simulator.scenario.scenario import Scenario

# Groups' skills are measured on about this many labels. Both are judgements, which balance noise against time.
_LABELS_FOR_SKILL = 50_000
_MOST_BATCHES = 50


class Coverage(NamedTuple):
    """How many labels the tasks get: a share `overlap` of them get `copies` labels each, and the rest get one."""

    overlap: float
    copies: int

    @property
    def extra_labels_per_task(self) -> float:
        return self.overlap * (self.copies - 1)


@dataclass(frozen=True, eq=False)
class Workforce:
    """The workers who are hired. It remembers their accuracy at each coverage, which is slow to simulate."""

    scenario: Scenario  # with only the hired groups
    left_out: tuple[str, ...] = ()  # the names of the other groups
    accuracies: dict[Coverage, Accuracy] = field(default_factory=dict)

    def accuracy(self, coverage: Coverage, runner: Runner) -> Accuracy:
        if coverage not in self.accuracies:
            call = (answer_accuracy, self.scenario, coverage.overlap, coverage.copies)
            (self.accuracies[coverage],) = runner.each("Measuring accuracy", [call])
        return self.accuracies[coverage]

    def reaches(self, target: float, coverage: Coverage, runner: Runner) -> bool:
        """Whether the answers are at least as accurate as the target, by more than the simulation's noise."""
        return self.accuracy(coverage, runner).simulated_low >= target


def workforces_of(scenario: Scenario) -> list[Workforce]:
    """First everyone, then everyone but the least skilled group, then all but the two least skilled, and so on.

    A group may be left out only if `pay`'s block list would name its workers, since that is how a requester finds them.
    """
    game = scenario.game
    workforces = [Workforce(scenario)]
    if len(game.groups) == 1:
        return workforces

    skill = _group_skills(game)
    sizes = np.array([group.count for group in game.groups])
    median_skill = np.median(np.repeat(skill, sizes))
    weakest_first = np.argsort(skill, kind="stable")
    for cut in range(1, len(weakest_first)):
        dropped = np.sort(weakest_first[:cut])
        kept = np.sort(weakest_first[cut:])
        would_be_blocked = median_skill > 0 and skill[dropped].max() < LEAST_SKILL * median_skill
        still_a_game = game.free[kept].any() and sizes[kept].sum() >= 2
        if would_be_blocked and still_a_game:
            names = tuple(game.groups[index].name for index in dropped)
            workforces.append(Workforce(_with_only(scenario, kept.tolist()), names))
    return workforces


def _group_skills(game: Game) -> Floats:
    """Each group's agreement with the truth beyond chance, from 0 for not looking to 1 for always being right.

    With t the shares of the truths and a the shares of the group's labels, skill = (accuracy − t·a) / (1 − t·t).
    """
    shape = (len(game.groups), game.world.classes, game.world.classes)
    batch_count = int(np.clip(_LABELS_FOR_SKILL / game.label_count, 1, _MOST_BATCHES))
    counts = np.zeros(shape)  # [group, truth, label]
    for job, labels in typical_batches(game, batch_count):
        counts += tally(shape, job.group[labels.worker], job.truth, labels.value)

    joint = ratio(counts, counts.sum(axis=(1, 2), keepdims=True))
    truth_shares = joint.sum(axis=2)
    label_shares = joint.sum(axis=1)
    accuracy = np.trace(joint, axis1=1, axis2=2)
    return ratio(accuracy - np.vecdot(truth_shares, label_shares), 1 - np.vecdot(truth_shares, truth_shares))


def _with_only(scenario: Scenario, kept: list[int]) -> Scenario:
    """The scenario with only the groups at these positions, and with whatever else must change to stay valid."""
    written = scenario.written
    settings = scenario.settings
    changes: dict[str, object] = {"workers": [written["workers"][index] for index in kept]}

    worker_count = sum(settings.workers[index].count for index in kept)
    if worker_count < settings.assignment.copies:
        changes["assignment.copies"] = worker_count

    if "profiles" in (written.get("equilibrium") or {}):
        profiles = [profile for profile in settings.equilibrium.profiles if not _names_groups(profile, scenario.game)]
        changes["equilibrium.profiles"] = profiles or ["effort"]
    return scenario.changed(changes)


def _names_groups(profile: object, game: Game) -> bool:
    """Whether a profile is given group by group, in which case it names the groups that have gone."""
    return isinstance(profile, Mapping) and not set(profile) <= set(game.names)
