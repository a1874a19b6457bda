"""Scenarios that are legal but deserve a warning."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simulator.market.game import Game
from simulator.mechanism.moments import MOST_CLASSES_FOR_TRIPLES
from simulator.scenario.schema import Settings, TaskSettings
from simulator.world.tasks import TableTasks, TaskSource

# A prior is close to even when its largest and smallest shares differ by less than this part of an even share.
# With two classes that is a prior between 0.4 and 0.6. It is a judgement of when the warning is worth its noise.
_LEAST_PRIOR_SPREAD = 0.4
_ROUNDING = 1e-9

_KEYS_OF_GAUSSIAN_TASKS = ("prior", "features", "predictability")
_KEYS_OF_TABLE_TASKS = ("label", "positive", "encoding")


def about_dropped_keys(dropped_keys: list[str]) -> Iterator[str]:
    if dropped_keys:
        yield f"The preset was chosen from outside the file, so the file's {', '.join(dropped_keys)} dropped out."


def about_design(settings: Settings, game: Game) -> Iterator[str]:
    yield from _about_groups(game)
    yield from _about_assignment(game)
    yield from _about_triples(game)
    if game.world.classes > 2 and any(group.guess_positive != 0.5 for group in settings.workers):
        yield "workers.guess_positive has no effect beyond two classes, where a guess is even."
    if any(group.private_cost is not None and group.is_set("cost") for group in settings.workers):
        yield "workers.cost has no effect in a group that has a private_cost."


def about_tasks(settings: Settings, source: TaskSource, written: dict[str, Any]) -> Iterator[str]:
    """Warn of keys that this kind of task ignores, and pass on what reading a table found."""
    kind, ignored_keys = _kind_and_ignored_keys(settings.tasks)
    written_tasks = written.get("tasks") or {}
    for key in ignored_keys:
        if key in written_tasks and written_tasks[key] != TaskSettings.model_fields[key].default:
            yield f"tasks.{key} has no effect on {kind} tasks."
    if isinstance(source, TableTasks):
        yield from source.warnings


def _kind_and_ignored_keys(tasks: TaskSettings) -> tuple[str, tuple[str, ...]]:
    if tasks.joint:
        return "joint", _KEYS_OF_GAUSSIAN_TASKS + _KEYS_OF_TABLE_TASKS
    if tasks.source == "gaussian":
        return "gaussian", _KEYS_OF_TABLE_TASKS
    return "table", _KEYS_OF_GAUSSIAN_TASKS


def _about_groups(game: Game) -> Iterator[str]:
    error_keys = ("workers.p_plus", "workers.p_minus") if game.world.classes == 2 else ("workers.error",)
    advice = f"Lower {' or '.join(error_keys)}."
    for group in game.groups:
        who = "The workers" if len(game.groups) == 1 else f"The workers of the group '{group.name}'"
        # A guess ignores the truth, so the rows of its confusion matrix are alike and the diagonal sums to 1.
        if np.trace(group.confusion) <= 1 + _ROUNDING:
            yield f"{who} do no better than a guess even with effort, but the mechanism assumes that they do. {advice}"


def _about_assignment(game: Game) -> Iterator[str]:
    mechanism = game.mechanism
    estimates_errors = mechanism.needs_estimate and mechanism.correction == "estimated"
    consequence = "so the requester cannot learn how often workers err, and takes their labels for noise"
    if game.labels_per_task == 1:
        advice = "Raise assignment.overlap."
        if mechanism.reference.needs_peers:
            yield f"With no overlap, no label has another to be compared with, so every score is 0. {advice}"
        elif estimates_errors:
            yield f"With no overlap, no two labels can be compared, {consequence}. {advice}"
    elif estimates_errors and game.worker_count == 2:
        yield f"With two workers, each has only one other, {consequence}. Raise workers.count."
    if game.world.tasks < game.worker_count:
        yield "There are fewer tasks than workers, and a worker with no label scores 0. Raise tasks.count."


def _about_triples(game: Game) -> Iterator[str]:
    classes = game.world.classes
    prior = game.mechanism.prior  # None if the principal estimates it, which is done from triples
    orients_by_triples = game.mechanism.orientation.needs_triples
    if orients_by_triples and prior is not None and np.ptp(prior) < _LEAST_PRIOR_SPREAD / classes:
        yield "Triples can hardly tell permuted labels from honest ones at a prior this close to even."
    if classes > MOST_CLASSES_FOR_TRIPLES and (prior is None or orients_by_triples):
        yield f"Triples are not used beyond {MOST_CLASSES_FOR_TRIPLES} classes, so labels are taken as they stand."
