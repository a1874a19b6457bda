"""How often `pay`'s answers would be right in a scenario, if everyone who is free to choose made an effort."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import ceil, sqrt
from statistics import NormalDist

import numpy as np

from simulator.answers.dawid_skene import infer
from simulator.arrays import Bools, Floats
from simulator.equilibrium.intervals import critical_value, standard_error
from simulator.market import open_market
from simulator.market.game import Game
from simulator.market.job import Job
from simulator.mechanism.train import held_out
from simulator.scenario.scenario import Scenario
from simulator.world.labels import Labels
from simulator.world.randomness import Purpose, stream
from simulator.world.tasks import GaussianTasks

_TASKS = 20_000  # simulated for one figure; fewer where each batch trains a machine
_BATCHES = (6, 40)
_LARGE = 10_000  # tasks in a batch, past which answers hardly improve
_DEALS = 8  # looked at for each batch that is kept, where loads are uneven
_SETTLING_GOLD = 200


@dataclass(frozen=True)
class Accuracy:
    value: float
    low: float  # the interval allows for the simulation's noise, and for how little gold stood behind a fit
    high: float
    simulated_low: float  # for that noise alone


def answer_accuracy(scenario: Scenario, overlap: float | None = None, copies: int | None = None) -> Accuracy:
    """Under the scenario's own assignment, or this one. Its mechanism matters only through the learner."""
    game, own = scenario.game, scenario.game.world.redundancy
    redundancy = replace(
        own, overlap=own.overlap if overlap is None else overlap, copies=copies or own.copies, common=0
    )
    seen = _by_batch(_resized(replace(game, world=replace(game.world, redundancy=redundancy))))
    noise = critical_value(game.precision.confidence, len(seen)) * standard_error(seen)
    return _with_interval(scenario, float(np.clip(seen.mean(), 0, 1)), float(noise))


def ceiling(scenario: Scenario, measured: Iterable[Accuracy] = ()) -> Accuracy:
    """The share of tasks that do not mislead, which is what endless labels would get right.

    A good machine can see through a few of the others, so any figure `measured` to be higher takes its place.
    """
    return max([_with_interval(scenario, _plain_share(scenario.game), 0.0), *measured], key=lambda found: found.value)


def caveat(scenario: Scenario) -> str | None:
    """What a reader must know of the accuracy in a scenario that imitates a real crowd."""
    gold = scenario.settings.tasks.fitted_on_gold
    if gold is None:
        return None
    margin = _margin(scenario, _SETTLING_GOLD)
    remedy = f"Give fit --gold for {_SETTLING_GOLD} tasks chosen at random, to settle it to about {margin} points."
    if not gold:
        return (
            "This accuracy is an upper bound. The crowd was fitted without gold, so errors that workers share could "
            f"not be seen, and those often cost 10 points or more. {remedy}"
        )
    told = f"This accuracy rests on {gold:,} gold task{'s' * (gold != 1)}, and takes them to be typical of the rest."
    return f"{told} {remedy}" if gold < _SETTLING_GOLD / 2 else told


def typical_batches(game: Game, count: int) -> Iterator[tuple[Job, Labels]]:
    """Under effort. With uneven loads, those in which good and poor workers give about their usual share of labels."""
    world, skill = game.world, np.concatenate([np.full(g.count, np.diag(g.confusion).mean()) for g in game.groups])

    def luck(number: int) -> float:
        """A batch's loads are the same whatever its overlap, so its first labels show them."""
        rng = stream(game.seed, Purpose.ASSIGNMENT, number)
        first = replace(world.redundancy, overlap=0.0, copies=1).deal(world.tasks, len(skill), rng).worker
        return float(abs(skill[first].mean() - skill.mean()))

    uneven = world.redundancy.load_spread and np.ptp(skill)
    with open_market(game) as market:
        for number in sorted(range(_DEALS * count), key=luck)[:count] if uneven else range(count):
            job = market.deal(number)
            yield job, market.collect_labels(job)


def _by_batch(game: Game) -> Floats:
    source, mechanism = game.world.source, game.mechanism
    learns = source.predictability > 0 if isinstance(source, GaussianTasks) else source.features > 0
    count = int(np.clip(_TASKS / (game.world.classes if learns else 1) / game.world.tasks, *_BATCHES))
    right, plain = [], []
    for job, labels in typical_batches(game, count):
        tasks, rng = job.tasks, stream(game.seed, Purpose.MECHANISM, *job.key)
        machine = held_out(tasks.features, mechanism.learner, mechanism.l2, rng) if learns else None
        right.append(infer(labels, machine).best == tasks.truth)
        plain.append(tasks.truth == (tasks.truth if tasks.looks is None else tasks.looks[0]))
    return _as_if_usual(np.array(right), np.array(plain), _plain_share(game))


def _as_if_usual(right: Bools, plain: Bools, usual: float) -> Floats:
    """Each batch's accuracy, less its luck in how many tasks misled. The arrays are [batches, T]."""
    gap = right[plain].mean() - right[~plain].mean() if 0 < plain.mean() < 1 else 0.0
    return np.asarray(right.mean(axis=1) - gap * (plain.mean(axis=1) - usual))


def _plain_share(game: Game) -> float:
    misleading = game.world.misleading
    return 1.0 if misleading is None else float(game.world.source.prior @ np.diag(misleading))


def _resized(game: Game) -> Game:
    """With no more tasks than matter, about the same loads, and enough workers for the copies."""
    tasks = min(game.world.tasks, max(_LARGE, 100 * game.world.source.features))
    scale = max(tasks / game.world.tasks, min(200 / game.worker_count, 1))
    scale *= ceil(game.world.redundancy.copies / (scale * game.worker_count))
    groups = tuple(replace(group, count=ceil(scale * group.count)) for group in game.groups)
    return replace(game, world=replace(game.world, tasks=tasks), groups=groups)


def _with_interval(scenario: Scenario, value: float, noise: float) -> Accuracy:
    """A fit's figure is as sure as if measured on its gold (Wilson's interval). With none, only guessing is sure."""
    gold, below, above = scenario.settings.tasks.fitted_on_gold, 0.0, 0.0
    if gold == 0:
        below = max(value - 1 / scenario.game.world.classes, 0)
    elif gold:
        added = _normal_quantile(scenario) ** 2
        centre = (value * gold + added / 2) / (gold + added)
        half = sqrt(added * (value * (1 - value) * gold + added / 4)) / (gold + added)
        below, above = value - centre + half, centre + half - value
    low, high = np.clip([value - np.hypot(below, noise), value + np.hypot(above, noise)], 0, 1).tolist()
    return Accuracy(value, low, high, max(value - noise, 0))


def _margin(scenario: Scenario, gold: int) -> int:
    """In points, for answers that are 85% right."""
    return round(100 * _normal_quantile(scenario) * sqrt(0.85 * 0.15 / gold))


def _normal_quantile(scenario: Scenario) -> float:
    return NormalDist().inv_cdf((1 + scenario.game.precision.confidence) / 2)
