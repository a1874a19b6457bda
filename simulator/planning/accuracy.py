"""How often `pay`'s best answers would be right in a scenario, if everyone who is free to choose made an effort."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil, hypot, inf, sqrt
from statistics import NormalDist

import numpy as np

from simulator.answers.dawid_skene import infer
from simulator.answers.waves import in_waves
from simulator.arrays import Bools, Floats, ratio
from simulator.equilibrium.intervals import critical_value, standard_error, wilson
from simulator.market.game import Game
from simulator.mechanism.train import held_out
from simulator.planning.batches import typical_batches
from simulator.scenario.scenario import Scenario
from simulator.spelling import option
from simulator.world.randomness import Purpose, stream
from simulator.world.tasks import GaussianTasks

# These sizes are judgements, which balance the noise in a forecast against the time that it takes.
_TASKS_PER_FORECAST = 20_000  # independent answers on this many tasks have a standard error under 0.4 points
_FEWEST_BATCHES = 6  # the interval comes from the spread between batches, so it needs several
_MOST_BATCHES = 40
_LARGE_BATCH = 10_000  # tasks, past which the answers hardly improve
TASKS_PER_FEATURE = 100  # a machine with many features goes on improving for longer
_FEWEST_WORKERS = 200  # are kept when a crowd is scaled down, so that rounding hardly changes its mix of groups

# The advice to a user with little gold. At a typical accuracy, this much gold settles it to about five points.
_ADVISED_GOLD = 200
LITTLE_GOLD = _ADVISED_GOLD // 2
_TYPICAL_ACCURACY = 0.85


@dataclass(frozen=True)
class Accuracy:
    """A share of tasks that are answered rightly.

    The interval from `low` to `high` allows for the simulation's noise, and for how little gold stood behind a fit.
    """

    value: float
    low: float
    high: float
    simulated_low: float  # the lower bound that allows for the simulation's noise alone
    labels_per_task: float = inf  # the mean number that it takes; the ceiling takes endless labels


def answer_accuracy(
    scenario: Scenario, overlap: float | None = None, copies: int | None = None, lead: int | None = None
) -> Accuracy:
    """Forecast the accuracy with this overlap, these copies and this lead, which default to the scenario's.

    The scenario's mechanism matters through its learner, which supplies a machine's opinion of each task. Its shared
    gold is labelled by every worker only if the overlap is the scenario's own.
    """
    game = scenario.game
    redundancy = game.world.redundancy
    if overlap is not None:
        redundancy = replace(redundancy, overlap=overlap, common=0)
    if copies is not None:
        redundancy = replace(redundancy, copies=copies)
    game = replace(game, world=replace(game.world, redundancy=redundancy))

    if lead is None:
        lead = scenario.settings.assignment.lead

    by_batch, labels_per_task = _accuracy_by_batch(_resized(game), lead)
    accuracy = float(np.clip(by_batch.mean(), 0, 1))
    noise = float(critical_value(game.precision.confidence, len(by_batch)) * standard_error(by_batch))
    return replace(_with_interval(scenario, accuracy, noise), labels_per_task=labels_per_task)


def ceiling(scenario: Scenario, measured: Iterable[Accuracy] = ()) -> Accuracy:
    """The share of tasks that do not mislead, which is what endless labels would get right.

    A good machine can see through a few of the others, so any accuracy `measured` to be higher takes its place.
    """
    endless_labels = _with_interval(scenario, _share_not_misleading(scenario.game), noise=0.0)
    return max([endless_labels, *measured], key=lambda accuracy: accuracy.value)


def caveat(scenario: Scenario) -> str | None:
    """What a reader must know of the accuracy, if the scenario imitates a real crowd."""
    gold = scenario.settings.tasks.fitted_on_gold
    if gold is None:
        return None
    if gold == 0:
        return (
            "This accuracy is an upper bound. The crowd was fitted without gold, so errors that workers share could "
            f"not be seen, and those often cost 10 points or more. {advice_on_gold(scenario)}"
        )
    tasks = "task" if gold == 1 else "tasks"
    basis = f"This accuracy rests on {gold:,} gold {tasks}, and takes them to be typical of the rest."
    if gold < LITTLE_GOLD:
        return f"{basis} {advice_on_gold(scenario)}"
    return basis


def advice_on_gold(scenario: Scenario) -> str:
    quantile = NormalDist().inv_cdf((1 + scenario.game.precision.confidence) / 2)
    margin = quantile * sqrt(_TYPICAL_ACCURACY * (1 - _TYPICAL_ACCURACY) / _ADVISED_GOLD)
    return (
        f"Give fit {option('gold')} for {_ADVISED_GOLD} tasks chosen at random, "
        f"to settle it to about {round(100 * margin)} points."
    )


def has_features(game: Game) -> bool:
    """Whether the tasks have features from which a machine could learn anything."""
    source = game.world.source
    if isinstance(source, GaussianTasks):
        return source.predictability > 0
    return source.features > 0


def _resized(game: Game) -> Game:
    """The game with no more tasks than matter, about the same load on each worker, and enough workers for a task."""
    enough_tasks = max(_LARGE_BATCH, TASKS_PER_FEATURE * game.world.source.features)
    tasks = min(game.world.tasks, enough_tasks + game.world.redundancy.common)

    least_scale = min(_FEWEST_WORKERS / game.worker_count, 1)
    scale = max(tasks / game.world.tasks, least_scale)
    # Each copy of a task needs a different worker, so a crowd that is too small for that is multiplied.
    scale *= ceil(game.world.redundancy.copies / (scale * game.worker_count))

    groups = tuple(replace(group, count=ceil(scale * group.count)) for group in game.groups)
    return replace(game, world=replace(game.world, tasks=tasks), groups=groups)


def _accuracy_by_batch(game: Game, lead: int | None) -> tuple[Floats, float]:
    """Simulate some batches and infer their answers as `pay` does.

    Return each batch's share of right answers, and the mean number of labels a task.
    """
    labels_per_task = []
    right = []
    not_misleading = []
    for job, labels in typical_batches(game, _batch_count(game)):
        if lead is not None:
            labels = in_waves(labels, lead, stream(game.seed, Purpose.ASSIGNMENT, *job.key, 1))
        labels_per_task.append(labels.per_task.mean())
        tasks = job.tasks
        machine = None
        if has_features(game):
            rng = stream(game.seed, Purpose.MECHANISM, *job.key)
            machine = held_out(tasks.features, game.mechanism.learner, game.mechanism.l2, rng)
        right.append(infer(labels, machine).best == tasks.truth)
        looks = tasks.truth[None] if tasks.looks is None else tasks.looks
        not_misleading.append(np.mean(looks == tasks.truth, axis=0))
    by_batch = _without_luck(np.array(right), np.array(not_misleading), _share_not_misleading(game))
    return by_batch, float(np.mean(labels_per_task))


def _batch_count(game: Game) -> int:
    tasks = float(_TASKS_PER_FORECAST)
    if has_features(game):
        tasks /= game.world.classes  # each batch then trains a machine, which is slower the more classes there are
    return int(np.clip(tasks / game.world.tasks, _FEWEST_BATCHES, _MOST_BATCHES))


def _without_luck(right: Bools, not_misleading: Floats, usual_share: float) -> Floats:
    """Each batch's accuracy, as if the usual share of its tasks had not misled. Both arrays are [batches, T].

    This is a control variate: accuracy − gap × (the batch's share − the usual share), where the gap is how much more
    often a task is answered rightly if it does not mislead. A task with one true look and one false counts as a half.
    """
    centred = not_misleading - not_misleading.mean()
    gap = ratio(np.sum(centred * right), np.sum(centred**2))
    luck = not_misleading.mean(axis=1) - usual_share
    return np.asarray(right.mean(axis=1) - gap * luck)


def _share_not_misleading(game: Game) -> float:
    """The chance that a task looks like its true class."""
    misleading = game.world.misleading
    if misleading is None:
        return 1.0
    return float(game.world.source.prior @ np.diag(misleading))


def _with_interval(scenario: Scenario, accuracy: float, noise: float) -> Accuracy:
    """Combine the simulation's margin with the fit's. They are independent, so they add as squares."""
    fit_low, fit_high = _interval_of_fit(scenario, accuracy)
    low = accuracy - hypot(accuracy - fit_low, noise)
    high = accuracy + hypot(fit_high - accuracy, noise)
    return Accuracy(accuracy, low=max(low, 0.0), high=min(high, 1.0), simulated_low=max(accuracy - noise, 0.0))


def _interval_of_fit(scenario: Scenario, accuracy: float) -> tuple[float, float]:
    """A fitted crowd's accuracy is only as sure as if it had been measured on the fit's gold."""
    gold = scenario.settings.tasks.fitted_on_gold
    if gold is None:  # the scenario imitates no real crowd, so there is no fit to doubt
        return accuracy, accuracy
    if gold == 0:  # any number of errors might be shared, so nothing better than guessing is sure
        guessing = 1 / scenario.game.world.classes
        return min(guessing, accuracy), accuracy
    low, high = wilson(np.array(accuracy), gold, scenario.game.precision.confidence)
    return float(low), float(high)
